/* What kind of thing a column holds. */
#ifndef FEATURES_SURVEY_H
#define FEATURES_SURVEY_H

#include "core/fit.h"
#include "features/dates.h"
#include "radial/fields.h"

enum { FEWEST_CODES = 25 }; /* units can tell fewer values of a number apart */

enum column_kind {
    COLUMN_NUMBERS,
    COLUMN_LEVELS,
    COLUMN_DATES,
    COLUMN_CODES, /* like COLUMN_IDENTIFIER, but the numbers repeat, as those of customers do */
    COLUMN_EMPTY,
    COLUMN_CONSTANT,
    COLUMN_IDENTIFIER, /* distinct whole numbers under a name like "id", unless `inputs` named it */
    COLUMN_FREE_TEXT   /* nearly every row has a text of its own */
};

struct survey {
    enum column_kind kind;
    struct dates dates;
    size_t missing; /* of a text, or of a constant */
    size_t levels;  /* of a text, with the rows of each of its codes */
    size_t *counts;
};

radial_status column_survey(radial_context *ctx, const struct column *column, size_t rows,
                            struct survey *out);
/* The same, with dates taken for texts or numbers like any other. */
radial_status column_survey_undated(radial_context *ctx, const struct column *column, size_t rows,
                                    struct survey *out);

/* Whether a word of the name is "date", "time", "week" or the like. */
bool is_named_like_a_time(const char *name);

static inline void field_of_dates(const struct dates *dates, radial_field *field) {
    field->is_date = true;
    field->date_order = (radial_date_order)dates->order;
    field->zone = dates->zone;
}

/* One note, "what: 'a', 'b' and 3 more", unless there are no names. NULL names are passed over. */
void note_columns(struct fit *fit, const char *code, const char *what, const char *const *names,
                  size_t count);
/* A note for each kind among the surveys that makes a column useless, naming the ignored fields. */
void note_left_out(struct fit *fit, const radial_field *fields, const struct survey *surveys,
                   size_t count);

#endif
