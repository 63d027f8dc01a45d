/*
 * How a field's number v becomes features. v is the cell of a column of numbers, the days from 1970
 * of a date, or the place of a level, which is -1 for one that was not seen in training. Each
 * feature is one term: a kind from the table, and a parameter.
 */
#ifndef FEATURES_TERMS_H
#define FEATURES_TERMS_H

#include "data/labels.h"
#include "radial/fields.h"

enum term_kind {
    TERM_NUMBER, /* with a `parameter` p > 0, missing outside p times the field's `far` span */
    TERM_MISSING,
    TERM_LEVEL,  /* 1 at the level `parameter` */
    TERM_EFFECT, /* the level's entry in row `parameter` of the field's effects */
    TERM_SINE,   /* of a cycle of length `parameter` */
    TERM_COSINE,
    TERM_WEEKDAY, /* 1 on the day `parameter`, from 0 for Monday */
    TERM_WEEKEND,
    TERM_CODE, /* like TERM_EFFECT, for a number that is among the field's codes */
    TERM_KINDS
};

enum {
    MOST_LEVEL_FLAGS = 64,
    MOST_EFFECTS = 8,
    MAX_FIELD_LEVELS = 1 << 18,
    MAX_FIELD_TERMS = MOST_LEVEL_FLAGS + MOST_EFFECTS + 1
};

/* A field without one has a flag for each of its levels, or else is its number. */
struct radial_encoding {
    double low, high; /* a number outside these is taken as missing */
    double day;       /* while a field of times is being fitted: a day in its numbers; else 0 */
    size_t count;
    enum term_kind kinds[MAX_FIELD_TERMS];
    double parameters[MAX_FIELD_TERMS];
    struct labels codes;
    double *effects; /* a row for each term that has one, with an entry for each level or code */
};

struct term {
    enum term_kind kind;
    double parameter, low, high;
    double far_below, far_above; /* outside these, nines such as 999 are missing too */
    const double *effects;
    struct labels codes;
};

enum { OF_NUMBERS = 1, OF_LEVELS = 2, OF_DATES = 4 };

extern const struct term_row {
    const char *name; /* in model files */
    unsigned of;      /* the fields that may have it */
    bool is_flag;
    /* `to` may be `from`. NaN stands for missing on both sides. */
    void (*apply)(const struct term *term, size_t count, const double *from, double *to);
    double (*slope)(const struct term *term, double v); /* NULL: 1 for a number, and else 0 */
    /* The same as `apply` in exported C, of a known v, the parameter p, the row `effect` and the
     * `term`. */
    const char *source;
} term_rows[TERM_KINDS];

static inline size_t field_width(const radial_field *field) {
    bool is_flags =
        field->level_count && (!field->encoding || field->encoding->kinds[0] == TERM_LEVEL);
    return field->ignored ? 0 : is_flags ? field->level_count : 1;
}

static inline size_t field_term_count(const radial_field *field) {
    return field->encoding && !field->ignored ? field->encoding->count : field_width(field);
}

static inline bool field_is_time(const radial_field *field) {
    return field->encoding && field->encoding->day > 0;
}

struct term field_term(const radial_field *field, size_t i);
/* The place of the field's first term of that kind, or SIZE_MAX. */
size_t field_find_term(const radial_field *field, enum term_kind kind);
static inline bool has_effects(enum term_kind kind) {
    return kind == TERM_EFFECT || kind == TERM_CODE;
}

/* The rows of a field's effects, and their length. */
size_t field_effect_count(const radial_field *field);
static inline size_t field_effect_length(const radial_field *field) {
    return field->level_count ? field->level_count
           : field->encoding  ? field->encoding->codes.count
                              : 0;
}

/* The place of a number among the codes; NaN if it has none. */
double code_place(struct labels codes, double v);
/* Such as "mass", "sex=female" or "sold:weekend". */
const char *term_name(radial_context *ctx, struct pool *pool, const radial_field *field, size_t i);

/* While a field is being fitted: its encoding, which is made in scratch memory if there is none,
 * with the terms that the field had without. NULL on failure. */
struct radial_encoding *encoding_open(radial_context *ctx, radial_field *field);
/* Does nothing to NULL. */
void encoding_add(struct radial_encoding *encoding, enum term_kind kind, double parameter);
struct radial_encoding *encoding_copy(radial_context *ctx, struct pool *pool,
                                      const radial_field *field);
/* Fails unless the terms suit the field. */
radial_status encoding_check(radial_context *ctx, const radial_field *field);

/* The place in a cycle of `period` days, from 0 to 1; and in the week, from 0 to 6. */
double phase_of(double days, double period);
double weekday_of(double days);

#endif
