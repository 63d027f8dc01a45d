#include "features/cycles.h"

static const double YEAR = 365.2425;
static const double LEAST_EVIDENCE = 2.5; /* standard deviations: chance passes once in 160 */
static const double FEWEST_TURNS = 1.5;   /* with fewer, a cycle cannot be told from a trend */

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
        encoding_add(encoding, TERM_SINE, period);
        encoding_add(encoding, TERM_COSINE, period);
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
        times[t] = feature_value(days, model->rows[t]);
        first = fmin(first, times[t]);
        last = fmax(last, times[t]);
        /* A missing date borrows another row's, which puts it at no particular time. */
        times[t] = !isnan(times[t]) ? times[t] : t > 0 ? times[t / 2] : floor(days->shift);
    }
    if (last - first >= FEWEST_TURNS * YEAR)
        try_cycle(model, times, YEAR, x, encoding);
    if (last - first >= FEWEST_TURNS * 7)
        try_week(model, times, x, encoding);
    if (last - first >= FEWEST_TURNS)
        explains(model, times, CURVE_KNOTS); /* the bends of the trend could hide a weaker cycle */
    try_cycle(model, times, 1, x, encoding);
    return check_cancelled(ctx);
}
