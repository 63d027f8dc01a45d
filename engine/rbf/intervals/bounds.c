/* Prediction intervals, by the formula in noise.h. */
#include "data/sweep.h"
#include "rbf/interpolate/surface.h"
#include "rbf/intervals/quantiles.h"
#include "rbf/model.h"

#include <string.h>

/* In standard deviations of the input that matters most. A tenth of an even input's range beyond
 * its end, an interval has gone a ninth of the way to its far width, on a log scale. */
static const double REACH = 1;
static const double LEAST_NEAR = 1e-3; /* of the far width: where that log scale starts at worst */

struct intervals {
    const radial_rbf *net;
    enum isa isa;
    double level, z;
    double **columns; /* lower and upper, for each output */
    struct metric balls;
};

/* Sets a column of variances for each output, and fills in the tile's missing cells. */
static void take_unknowns(const radial_rbf *net, const struct tile *tile, double *variances) {
    memset(variances, 0, net->layer.outputs * TILE_STRIDE * sizeof *variances);
    if (!tile->has_missing)
        return;
    for (struct walk w = walk_first(net->inputs); walk_goes_on(w); walk_next(&w)) {
        size_t i = (size_t)(w.field - net->inputs.fields);
        size_t flag = field_find_term(w.field, TERM_MISSING);
        size_t code = field_find_term(w.field, TERM_CODE);
        const double *known = tile->x + walk_place(w, code == SIZE_MAX ? 0 : code) * TILE_STRIDE;
        const double *blank = flag == SIZE_MAX ? NULL : tile->x + walk_place(w, flag) * TILE_STRIDE;
        for (size_t t = 0; !w.field->ignored && t < tile->rows; t++) {
            if (!isnan(known[t]) && !isnan(tile->x[w.first * TILE_STRIDE + t]))
                continue;
            for (size_t o = 0; o < net->layer.outputs; o++) {
                const struct output_noise *noise = &net->noise.outputs[o];
                double sd = blank && blank[t] > 0 ? noise->missing[i] : noise->unseen[i];
                variances[o * TILE_STRIDE + t] += sd * sd;
            }
        }
    }
    for (size_t a = 0; a < net->layer.d; a++)
        for (double *x = (double *)tile->x + a * TILE_STRIDE, *end = x + tile->rows; x < end; x++)
            *x = isnan(*x) ? 0 : *x;
}

/* s, for each row. Most rows lie in some ball, and need no square root. */
static void find_remoteness(const struct intervals *in, const struct tile *tile, double *s,
                            double *q) {
    const struct noise *noise = &in->net->noise;
    metric_distances(&in->balls, in->isa, 0, noise->balls, tile->padded, tile->x, q);
    for (size_t t = 0; t < tile->rows; t++)
        s[t] = INFINITY;
    for (size_t j = 0; j < noise->balls; j++) {
        double square = noise->radii[j] * noise->radii[j];
#pragma omp simd
        for (size_t t = 0; t < tile->rows; t++) {
            double excess = q[j * TILE_STRIDE + t] - square;
            s[t] = excess < s[t] ? excess : s[t];
        }
    }
    for (size_t t = 0; t < tile->rows; t++) {
        double beyond = s[t] > 0 ? INFINITY : 0;
        for (size_t j = 0; j < noise->balls && beyond > 0; j++)
            beyond = fmin(beyond, sqrt(q[j * TILE_STRIDE + t]) - noise->radii[j]);
        s[t] = beyond > 0 ? -expm1(-beyond * beyond / (REACH * REACH)) : 0;
    }
}

static double quantile_at(const struct output_noise *noise, double z) {
    size_t above = min_size((size_t)(z / QUANTILE_STEP), ERROR_QUANTILES - 1);
    double before = above ? noise->quantiles[above - 1] : 0;
    return before + (z / QUANTILE_STEP - (double)above) * (noise->quantiles[above] - before);
}

/* Turns the variances of the unknown inputs into half-widths. */
static void find_halves(const struct intervals *in, const struct tile *tile, const double *y,
                        double *halves, double *work) {
    size_t d = in->net->noise.curved;
    double s[TILE_ROWS];
    find_remoteness(in, tile, s, work);
    for (size_t o = 0; o < in->net->layer.outputs; o++, y += TILE_STRIDE, halves += TILE_STRIDE) {
        const struct output_noise *noise = &in->net->noise.outputs[o];
        double quantile = quantile_at(noise, in->z);
        double logs[TILE_ROWS] = {0};
        for (size_t a = 0; a <= d; a++)
            curve_add(&noise->curves[a], 1, tile->rows, a < d ? tile->x + a * TILE_STRIDE : y,
                      logs);
        for (size_t t = 0; t < tile->rows; t++) {
            double near = logs[t] == 0 ? quantile : quantile * exp(logs[t]);
            halves[t] = near = halves[t] > 0 ? hypot(near, in->z * sqrt(halves[t])) : near;
            double far = s[t] > 0 ? in->z * hypot(noise->sd, y[t] - noise->mean) : 0;
            double start = near > LEAST_NEAR * far ? near : LEAST_NEAR * far;
            if (far > near)
                halves[t] += start * expm1(s[t] * log(far / start));
        }
    }
}

static inline double bound(const radial_rbf *net, size_t o, size_t side, double y, double step) {
    if (net->ranges && net->noise.outputs &&
        fabs(y - net->ranges[2 * o + side]) <= net->noise.outputs[o].margins[side])
        return net->ranges[2 * o + side];
    return in_range(net, o, y + step);
}

static void bound_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct intervals *in = job;
    const radial_rbf *net = in->net;
    size_t outputs = net->layer.outputs;
    double *middles = work;
    double *halves = middles + outputs * TILE_STRIDE;
    (void)sums;
    work = halves + outputs * TILE_STRIDE;
    if (net->noise.outputs)
        take_unknowns(net, tile, halves);
    layer_outputs(&net->layer, in->isa, tile, middles, work);
    keep_in_range(net, tile->rows, TILE_STRIDE, middles);
    if (net->noise.outputs)
        find_halves(in, tile, middles, halves, work);
    else
        spread_halves(&net->spread, in->isa, in->level, tile, middles, halves, work);
    for (size_t o = 0; o < outputs; o++)
        for (size_t t = 0, cell = o * TILE_STRIDE; t < tile->rows; t++, cell++) {
            in->columns[2 * o][tile->first + t] = bound(net, o, 0, middles[cell], -halves[cell]);
            in->columns[2 * o + 1][tile->first + t] = bound(net, o, 1, middles[cell], halves[cell]);
        }
}

/* "lower" and "upper"; with several targets, "mass_lower" and so on. */
static const char **bound_names(radial_context *ctx, const radial_rbf *net) {
    size_t outputs = net->network.outputs;
    const char **names = SCRATCH(ctx, const char *, 2 * outputs);
    for (size_t i = 0; names && i < 2 * outputs; i++) {
        const char *side = i % 2 ? "upper" : "lower";
        names[i] = outputs == 1
                       ? side
                       : pool_format(ctx, &ctx->scratch, "%s_%s", net->target_names[i / 2], side);
    }
    return names;
}

static radial_status interval(radial_context *ctx, const radial_rbf *net,
                              const radial_dataset *data, double level, radial_dataset **out) {
    size_t outputs = net->network.outputs;
    if (rbf_classifies(net))
        return fail(ctx, RADIAL_INVALID, "a classifier has probabilities, not intervals");
    if (!(level > 0 && level < 1))
        return fail(ctx, RADIAL_INVALID, "the level must lie between 0 and 1, such as 0.9, not %g",
                    level);
    bool has_spread = net->spread.network.outputs > 0;
    if (!net->noise.outputs && !has_spread && !net->layer.surface)
        return fail(ctx, RADIAL_INVALID,
                    "this network has no intervals: it was given, or fitted to too few rows");
    struct intervals in = {net, ctx->isa, level, student_quantile(level, INFINITY),
                           SCRATCH(ctx, double *, 2 * outputs)};
    const char **names = bound_names(ctx, net);
    struct view view;
    TRY(rbf_view(ctx, net, data, 0, &view));
    for (size_t a = 0; a < view.inputs && net->noise.outputs; a++)
        view.features[a].fill = NAN;
    *out = dataset_of_numbers(ctx, data->rows, names, 2 * outputs, in.columns);
    TRY(ctx->status);
    if (net->layer.surface)
        return surface_bounds(ctx, net, data, level, in.columns);
    size_t work = max_size(layer_work_count(&net->layer),
                           has_spread ? spread_work_count(&net->spread) : MOST_BALLS * TILE_STRIDE);
    if (net->noise.outputs)
        TRY(ball_metric(ctx, &net->noise, view.inputs, &in.balls));
    return sweep(ctx,
                 &(struct sweep){&view, bound_tile, &in,
                                 .work_count = work + 2 * outputs * TILE_STRIDE,
                                 .cost = layer_cost(&net->layer) + net->noise.balls * view.inputs},
                 NULL);
}

radial_status radial_rbf_interval(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double level, radial_dataset **out) {
    return CALL_MAKING(ctx, out, interval(ctx, net, data, level, out));
}
