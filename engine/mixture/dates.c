#include "mixture/dates.h"

#include "features/dates.h"

#include <string.h>

#define FEW_DAYS 3.0 /* a standard deviation */
/* The days of the years 1 and 9999, beyond which a date has no ISO text. */
#define FIRST_DAY (-719162.0)
#define LAST_DAY 2932896.0

radial_status input_numbers(radial_context *ctx, const radial_field *field,
                            const struct column *column, size_t rows, struct column *out) {
    if ((!field->is_date && !field_has_far(field)) || column->type == RADIAL_TEXT)
        return field_cells(ctx, field, column, rows, out);
    struct column given = *column;
    double *days = column_new(ctx, given.name, RADIAL_FLOAT64, rows, out);
    TRY(ctx->status);
    column_read(&given, 0, rows, days);
    for (size_t t = 0; t < rows; t++) {
        double seconds = field->is_date ? date_of_number(days[t]) : NAN;
        days[t] = !isnan(seconds)                ? seconds / DAY_SECONDS
                  : field_is_far(field, days[t]) ? NAN
                                                 : days[t];
    }
    return RADIAL_OK;
}

radial_status days_to_texts(radial_context *ctx, const radial_mixture *mix, size_t a,
                            const struct column *given, size_t rows, struct column *column) {
    const double *days = (const double *)column->cells;
    bool whole_days = mix->deviations[a] > FEW_DAYS;
    struct dictionary *texts = dictionary_new(ctx);
    int32_t *codes = column_new(ctx, column->name, RADIAL_TEXT, rows, column);
    column->levels = texts;
    for (size_t t = 0; t < rows && ctx->status == RADIAL_OK; t++) {
        char spelling[SPELLING_BYTES];
        char iso[DATE_TEXT_SIZE];
        const char *text = given ? cell_as_level(given, t, spelling) : NULL;
        if (!text) {
            double day = fmin(fmax(days[t], FIRST_DAY), LAST_DAY);
            date_write(whole_days ? round(day) * DAY_SECONDS : round(day * DAY_SECONDS),
                       whole_days ? UNIT_DAY : UNIT_SECOND, iso);
            text = iso;
        }
        codes[t] = dictionary_add(ctx, texts, text, strlen(text));
    }
    return check_cancelled(ctx);
}
