#include "features/terms.h"

#include <float.h>
#include <math.h>

static const double TURN = 6.283185307179586;

#define IS_NINES(v)                                                                                \
    (fabs((v) + 99) < 0.5 || fabs(fabs(v) - 999) < 0.5 || fabs(fabs(v) - 9999) < 0.5 ||            \
     fabs(fabs(v) - 99999) < 0.5)
#define QUOTED(code) #code
#define SOURCE_OF(code) QUOTED(code)

/* Infinity is let through, for the caller to refuse. */
static inline bool is_known(const struct term *term, double v) {
    return (v >= term->low && v <= term->high) || isinf(v);
}

double phase_of(double days, double period) {
    return days / period - floor(days / period);
}

/* 1970 began on a Thursday. */
double weekday_of(double days) {
    double day = floor(days) + 3;
    return day - 7 * floor(day / 7);
}

static void apply_number(const struct term *term, size_t count, const double *from, double *to) {
    double low = fmax(term->low, term->far_below), high = fmin(term->high, term->far_above);
    double outside = 0;
#pragma omp simd reduction(+ : outside)
    for (size_t t = 0; t < count; t++) {
        to[t] = from[t];
        outside += isless(to[t], low) | isgreater(to[t], high) ? 1 : 0;
    }
    for (size_t t = 0; outside > 0 && t < count; t++)
        if (!is_known(term, to[t]) || ((to[t] < low || to[t] > high) && IS_NINES(to[t])))
            to[t] = NAN;
}

static void apply_missing(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++)
        to[t] = !is_known(term, from[t]);
}

static void apply_level(const struct term *term, size_t count, const double *from, double *to) {
    double level = term->parameter;
    double last = term->high;
#pragma omp simd
    for (size_t t = 0; t < count; t++) {
        double flag = from[t] == level ? 1 : 0;
        to[t] = isgreaterequal(from[t], 0) & islessequal(from[t], last) ? flag : NAN;
    }
}

static void apply_effect(const struct term *term, size_t count, const double *from, double *to) {
    const double *effects = term->effects;
    double last = term->high;
    for (size_t t = 0; t < count; t++)
        to[t] = from[t] >= 0 && from[t] <= last ? effects[(int32_t)from[t]] : NAN;
}

double code_place(struct labels codes, double v) {
    size_t place = label_index(codes, v);
    return place < codes.count && codes.values[place] == v ? (double)place : NAN;
}

static void apply_code(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++) {
        double place = code_place(term->codes, from[t]);
        to[t] = isnan(place) ? NAN : term->effects[(size_t)place];
    }
}

static void apply_sine(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++)
        to[t] = is_known(term, from[t]) ? sin(TURN * phase_of(from[t], term->parameter)) : NAN;
}

static void apply_cosine(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++)
        to[t] = is_known(term, from[t]) ? cos(TURN * phase_of(from[t], term->parameter)) : NAN;
}

static void apply_weekday(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++)
        to[t] = is_known(term, from[t]) ? (double)(weekday_of(from[t]) == term->parameter) : NAN;
}

static void apply_weekend(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++)
        to[t] = is_known(term, from[t]) ? (double)(weekday_of(from[t]) >= 5) : NAN;
}

static double slope_of_sine(const struct term *term, double v) {
    return isnan(v) ? 0 : TURN / term->parameter * cos(TURN * phase_of(v, term->parameter));
}

static double slope_of_cosine(const struct term *term, double v) {
    return isnan(v) ? 0 : -TURN / term->parameter * sin(TURN * phase_of(v, term->parameter));
}

const struct term_row term_rows[TERM_KINDS] = {
    [TERM_NUMBER] = {"number", OF_NUMBERS | OF_DATES, false, apply_number, NULL,
                     "(v < term[6] || v > term[7]) && " SOURCE_OF(IS_NINES(v)) " ? NAN : v"},
    [TERM_MISSING] = {"missing", OF_NUMBERS | OF_LEVELS | OF_DATES, true, apply_missing, NULL, "0"},
    [TERM_LEVEL] = {"level", OF_LEVELS, true, apply_level, NULL, "!(v < p || v > p)"},
    [TERM_EFFECT] = {"effect", OF_LEVELS, false, apply_effect, NULL, "effect[(long)v]"},
    [TERM_SINE] = {"sine", OF_NUMBERS | OF_DATES, false, apply_sine, slope_of_sine,
                   "sin(6.283185307179586 * (v / p - floor(v / p)))"},
    [TERM_COSINE] = {"cosine", OF_NUMBERS | OF_DATES, false, apply_cosine, slope_of_cosine,
                     "cos(6.283185307179586 * (v / p - floor(v / p)))"},
    [TERM_WEEKDAY] = {"weekday", OF_DATES, true, apply_weekday, NULL,
                      "v + 3 - p - 7 * floor((v + 3 - p) / 7) < 1"},
    [TERM_WEEKEND] = {"weekend", OF_DATES, true, apply_weekend, NULL,
                      "v + 3 - 7 * floor((v + 3) / 7) >= 5"},
    [TERM_CODE] = {"code", OF_NUMBERS, false, apply_code, NULL, "code_effect(effect, v)"},
};

struct term field_term(const radial_field *field, size_t i) {
    const struct radial_encoding *encoding = field->encoding;
    struct term term = {field->level_count ? TERM_LEVEL : TERM_NUMBER, (double)i, -DBL_MAX,
                        DBL_MAX};
    if (encoding)
        term = (struct term){encoding->kinds[i], encoding->parameters[i], encoding->low,
                             encoding->high};
    if (field->level_count && term.kind != TERM_MISSING) { /* an unseen level is not a blank */
        term.low = 0;
        term.high = (double)field->level_count - 1;
    }
    term.far_below = -DBL_MAX, term.far_above = DBL_MAX;
    if (term.kind == TERM_NUMBER && term.parameter > 0) {
        term.far_below = field->far_below, term.far_above = field->far_above;
        double margin = (term.parameter - 1) * (field->far_above / 2 - field->far_below / 2);
        term.low = fmax(term.low, field->far_below - margin);
        term.high = fmin(term.high, field->far_above + margin);
    }
    if (has_effects(term.kind)) {
        term.effects = encoding->effects + (size_t)term.parameter * field_effect_length(field);
        term.codes = encoding->codes;
    }
    if (term.kind == TERM_CODE) /* one that lies far from the others is a code all the same */
        term.low = -DBL_MAX, term.high = DBL_MAX;
    return term;
}

size_t field_find_term(const radial_field *field, enum term_kind kind) {
    for (size_t i = 0; i < field_term_count(field); i++)
        if (field_term(field, i).kind == kind)
            return i;
    return SIZE_MAX;
}

size_t field_effect_count(const radial_field *field) {
    size_t count = 0;
    for (size_t i = 0; field->encoding && i < field->encoding->count; i++)
        count += has_effects(field->encoding->kinds[i]);
    return count;
}

const char *term_name(radial_context *ctx, struct pool *pool, const radial_field *field, size_t i) {
    struct term term = field_term(field, i);
    if (term.kind == TERM_LEVEL && field->levels)
        return pool_format(ctx, pool, "%s=%s", field->name, field->levels[(size_t)term.parameter]);
    if (term.kind == TERM_LEVEL)
        return pool_format(ctx, pool, "%s=%.17g", field->name,
                           field->level_values[(size_t)term.parameter]);
    if (i == 0)
        return field->name;
    bool has_parameter = term.kind != TERM_MISSING && term.kind != TERM_WEEKEND;
    return pool_format(ctx, pool, has_parameter ? "%s:%s(%.0f)" : "%s:%s", field->name,
                       term_rows[term.kind].name, term.parameter);
}

struct radial_encoding *encoding_open(radial_context *ctx, radial_field *field) {
    if (field->encoding)
        return (struct radial_encoding *)field->encoding;
    struct radial_encoding *encoding = SCRATCH(ctx, struct radial_encoding, 1);
    if (!encoding)
        return NULL;
    *encoding = (struct radial_encoding){-DBL_MAX, DBL_MAX};
    for (size_t i = 0; i < min_size(field_width(field), MAX_FIELD_TERMS); i++)
        encoding_add(encoding, field_term(field, i).kind, (double)i);
    field->encoding = encoding;
    return encoding;
}

void encoding_add(struct radial_encoding *encoding, enum term_kind kind, double parameter) {
    if (!encoding || encoding->count == MAX_FIELD_TERMS)
        return;
    encoding->kinds[encoding->count] = kind;
    encoding->parameters[encoding->count++] = parameter;
}

struct radial_encoding *encoding_copy(radial_context *ctx, struct pool *pool,
                                      const radial_field *field) {
    struct radial_encoding *copy = pool_copy(ctx, pool, field->encoding, 1, sizeof *copy);
    if (copy && copy->effects)
        copy->effects =
            pool_copy(ctx, pool, copy->effects,
                      field_effect_count(field) * field_effect_length(field), sizeof(double));
    if (copy && copy->codes.count)
        copy->codes.values =
            pool_copy(ctx, pool, copy->codes.values, copy->codes.count, sizeof(double));
    return copy;
}

static bool is_index(double value, size_t count) {
    return value >= 0 && value < (double)count && value == floor(value);
}

static bool term_suits(const radial_field *field, size_t i) {
    enum term_kind kind = field->encoding->kinds[i];
    double parameter = field->encoding->parameters[i];
    unsigned of = field->level_count ? OF_LEVELS : field->is_date ? OF_DATES : OF_NUMBERS;
    if (!(term_rows[kind].of & of))
        return false;
    if (field->encoding->kinds[0] == TERM_LEVEL) /* a row has these flags, and no level's place */
        return i < field->level_count ? kind == TERM_LEVEL && parameter == (double)i
                                      : kind == TERM_MISSING;
    switch (kind) {
    case TERM_NUMBER:
        return i == 0 &&
               (parameter == 0 || (parameter >= 1 && field->far_below < field->far_above));
    case TERM_EFFECT: return is_index(parameter, field_effect_count(field));
    case TERM_CODE:
        return field->encoding->codes.count > 0 && is_index(parameter, field_effect_count(field));
    case TERM_LEVEL: return is_index(parameter, field->level_count);
    case TERM_WEEKDAY: return i > 0 && is_index(parameter, 7);
    case TERM_SINE:
    case TERM_COSINE: return i > 0 && parameter >= 1e-6;
    default: return i > 0;
    }
}

radial_status encoding_check(radial_context *ctx, const radial_field *field) {
    const struct radial_encoding *encoding = field->encoding;
    if (encoding->count < field_width(field) || !(encoding->low < encoding->high))
        return fail(ctx, RADIAL_INVALID, "its 'terms' are too few, or its 'bounds' are empty");
    for (size_t i = 1; i < encoding->codes.count; i++)
        if (encoding->codes.values[i] <= encoding->codes.values[i - 1])
            return fail(ctx, RADIAL_INVALID, "its 'codes' must ascend");
    for (size_t i = 0; i < encoding->count; i++)
        if (!term_suits(field, i))
            return fail(ctx, RADIAL_INVALID, "term %zu does not suit the column", i + 1);
    return RADIAL_OK;
}
