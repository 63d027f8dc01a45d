#include "features/cycles.h"

#include "features/survey.h"

static const double YEAR = 365.2425;
/* The years 1985 to 2052 in seconds from 1970, and 1941 to 2105 in a spreadsheet's days. */
static const double EPOCH_FROM = 4.7e8, EPOCH_TO = 2.6e9, SERIAL_FROM = 15000, SERIAL_TO = 75000;
static const double LEAST_EVIDENCE = 2.5; /* standard deviations: chance passes once in 160 */
static const double FEWEST_TURNS = 1.5;   /* with fewer, a cycle cannot be told from a trend */
static const double FEWEST_MONTHS = 6;    /* in fewer, a month is too like four weeks */

double day_in_numbers(const char *name, const struct profile *profile) {
    static const double ticks[] = {1, 1e3, 1e6, 1e9}; /* in a second */
    for (size_t i = 0; i < COUNT_OF(ticks); i++)
        if (profile->min > EPOCH_FROM * ticks[i] && profile->max < EPOCH_TO * ticks[i])
            return DAY_SECONDS * ticks[i];
    if (!isnan(date_of_number(100 * profile->min + 1) + date_of_number(100 * profile->max + 1)))
        return 100 / YEAR; /* months such as 202003, in which a year is 100 */
    return profile->min > SERIAL_FROM && profile->max < SERIAL_TO && is_named_like_a_time(name);
}

/* Fits a curve in x to each response's residuals, and takes it off them if it is beyond chance. */
static bool explains(struct additive *model, const double *x, size_t knots) {
    size_t n = model->sample.rows;
    const double *w = model->sample.weights ? (const double *)model->sample.weights->cells : NULL;
    struct curve curve = curve_over(n, x, min_size(knots, 3 + n / 4));
    bool found = false;
    for (double *left = model->residuals; left < model->residuals + model->responses * n; left += n)
        if (curve_fit(&curve, n, x, left, w) > LEAST_EVIDENCE) {
            curve_add(&curve, -1, n, x, left);
            found = true;
        }
    return found;
}

static void try_cycle(struct additive *model, const double *days, double period, double *x,
                      struct radial_encoding *encoding) {
    for (size_t t = 0; t < model->sample.rows; t++)
        x[t] = round(1e6 * phase_of(days[t], period));
    if (explains(model, x, CURVE_KNOTS)) {
        encoding_add(encoding, TERM_SINE, period * encoding->day);
        encoding_add(encoding, TERM_COSINE, period * encoding->day);
    }
}

static void try_week(struct additive *model, const double *days, double *x,
                     struct radial_encoding *encoding) {
    for (size_t t = 0; t < model->sample.rows; t++)
        x[t] = weekday_of(days[t]) >= 5;
    if (explains(model, x, 2))
        encoding_add(encoding, TERM_WEEKEND, 0);
    for (size_t t = 0; t < model->sample.rows; t++)
        x[t] = weekday_of(days[t]);
    bool days_differ = explains(model, x, CURVE_KNOTS);
    for (int day = 0; days_differ && day < 7; day++)
        encoding_add(encoding, TERM_WEEKDAY, day);
}

radial_status cycles_choose(radial_context *ctx, struct additive *model, const struct feature *days,
                            radial_field *field) {
    size_t n = model->sample.rows;
    double *times = SCRATCH(ctx, double, n);
    double *x = SCRATCH(ctx, double, n);
    struct radial_encoding *encoding = encoding_open(ctx, field);
    TRY(ctx->status);
    double first = INFINITY;
    double last = -INFINITY;
    for (size_t t = 0; t < n; t++) {
        times[t] = feature_value(days, model->rows[t]) / encoding->day;
        first = fmin(first, times[t]);
        last = fmax(last, times[t]);
        /* A missing date borrows another row's, which puts it at no particular time. */
        times[t] = !isnan(times[t]) ? times[t]
                   : t > 0          ? times[t / 2]
                                    : floor(days->shift / encoding->day);
    }
    if (last - first >= FEWEST_TURNS * YEAR)
        try_cycle(model, times, YEAR, x, encoding);
    if (encoding->day < 1)
        return check_cancelled(ctx);
    if (last - first >= FEWEST_TURNS * 7 && field->is_date)
        try_week(model, times, x, encoding);
    else if (last - first >= FEWEST_TURNS * 7)
        try_cycle(model, times, 7, x, encoding);
    if (last - first >= FEWEST_TURNS)
        explains(model, times, CURVE_KNOTS); /* the bends of the trend could hide a weaker cycle */
    try_cycle(model, times, 1, x, encoding);
    if (last - first >= FEWEST_MONTHS * YEAR / 12)
        try_cycle(model, times, YEAR / 12, x, encoding);
    return check_cancelled(ctx);
}
