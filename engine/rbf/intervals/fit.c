/*
 * The curves of noise.h are a gamma regression of the held-out errors' sizes u, with a log link,
 * by backfitting: each step fits a curve to u / its expectation - 1.
 */
#include "rbf/intervals/fit.h"

#include "core/sort.h"
#include "data/sweep.h"
#include "rbf/intervals/quantiles.h"

#include <string.h>

enum {
    MOST_ROWS = 8192,
    COVERED_ROWS = 1024,
    /* Of training rows that stand in for held-out ones, beyond COVERED_ROWS. */
    MOST_CELLS = 1 << 18,
    FEWEST_FOR_CURVES = 30,
    ROWS_FOR_A_KNOT = 100, /* in the prediction; an input has half as many knots */
    MOST_TRIED = 24,       /* inputs, for a curve */
    ROUNDS = 4
};
static const double LARGEST_RATIO = 6;    /* an error counts as at most this many times the usual */
static const double LEAST_EVIDENCE = 2.5; /* standard deviations, for a curve in an input */
static const double LARGEST_CUT = 0.8;    /* of the scale, in one step */

/* Takes rows that were just gathered to the finished network's units, in place. */
static void restore_units(const struct rbf_job *job, const radial_rbf *net, struct view *rows) {
    for (size_t a = 0; a < rows->inputs + rows->targets; a++) {
        const struct feature *trained = &job->view.features[a];
        double shift = ((a < rows->inputs ? net->centre[a] : 0) - trained->shift) * trained->scale;
        double scale = 1 / trained->scale, *cells = (double *)gathered_cells(rows, a);
        for (size_t t = 0; t < rows->rows; t++)
            cells[t] = (cells[t] - shift) * scale;
    }
}

static radial_status training_rows(const struct rbf_job *job, const radial_rbf *net, size_t most,
                                   struct view *out) {
    TRY(view_sample(job->fit.ctx, &job->view, most, job->options.fit.seed, out));
    restore_units(job, net, out);
    return RADIAL_OK;
}

/* At most MOST_ROWS of the held-out rows, and outputs x rows predictions. */
static radial_status held_out_rows(const struct rbf_job *job, const radial_rbf *net,
                                   struct view *rows, double **predictions) {
    radial_context *ctx = job->fit.ctx;
    const struct view *all = &job->held_out.view;
    size_t count = min_size(all->rows, MOST_ROWS);
    size_t *picked = SCRATCH(ctx, size_t, count);
    *predictions = SCRATCH(ctx, double, (count * all->targets));
    TRY(ctx->status);
    for (size_t t = 0; t < count; t++) {
        picked[t] = t * all->rows / count;
        for (size_t o = 0; o < all->targets; o++) {
            const struct feature *target = &job->view.features[all->inputs + o];
            double y = job->held_out.outputs[picked[t] * all->targets + o];
            (*predictions)[o * count + t] = in_range(net, o, y / target->scale + target->shift);
        }
    }
    TRY(view_gather(ctx, all, picked, count, rows));
    restore_units(job, net, rows);
    return RADIAL_OK;
}

struct predicting {
    const radial_rbf *net;
    enum isa isa;
    size_t rows;
    double *out;
};

static void predict_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct predicting *p = job;
    double *y = work + layer_work_count(&p->net->layer);
    (void)sums;
    layer_outputs(&p->net->layer, p->isa, tile, y, work);
    for (size_t o = 0; o < p->net->layer.outputs; o++)
        for (size_t t = 0; t < tile->rows; t++)
            p->out[o * p->rows + tile->first + t] = in_range(p->net, o, y[o * TILE_STRIDE + t]);
}

radial_status predict_rows(radial_context *ctx, const radial_rbf *net, const struct view *rows,
                           double **out) {
    const struct layer *layer = &net->layer;
    *out = SCRATCH(ctx, double, (rows->rows * layer->outputs));
    TRY(ctx->status);
    return sweep(
        ctx,
        &(struct sweep){rows, predict_tile, &(struct predicting){net, ctx->isa, rows->rows, *out},
                        .work_count = layer_work_count(layer) + layer->outputs * TILE_STRIDE,
                        .cost = layer_cost(layer)},
        NULL);
}

static double weighted_mean(const struct errors *errors, const double *values) {
    double sum = 0;
    double total = 0;
    for (size_t t = 0; t < errors->rows; t++) {
        sum += errors->weights[t] * values[t];
        total += errors->weights[t];
    }
    return sum / total;
}

/* u / its mean - 1, with no u counting as more than LARGEST_RATIO times that mean. */
static void find_ratios(const struct errors *errors, double *ratios) {
    double largest = LARGEST_RATIO * weighted_mean(errors, errors->sizes);
    for (size_t t = 0; t < errors->rows; t++)
        ratios[t] = errors->sizes[t] < largest ? errors->sizes[t] : largest;
    double mean = weighted_mean(errors, ratios);
    for (size_t t = 0; t < errors->rows; t++)
        ratios[t] = mean > 0 ? ratios[t] / mean - 1 : 0;
}

/* Fits a step to the ratios, and moves that much from the errors into the curve. */
static bool scale_step(struct errors *errors, const double *x, double *ratios,
                       double least_evidence, struct curve *curve) {
    struct curve step = *curve;
    find_ratios(errors, ratios);
    if (!(curve_fit(&step, errors->rows, x, ratios, errors->weights) > least_evidence))
        return false;
    for (size_t k = 0; k < step.count; k++)
        curve->values[k] += step.values[k] = log1p(fmax(step.values[k], -LARGEST_CUT));
    memset(ratios, 0, errors->rows * sizeof *ratios);
    curve_add(&step, -1, errors->rows, x, ratios);
    for (size_t t = 0; t < errors->rows; t++)
        errors->sizes[t] *= exp(ratios[t]);
    return true;
}

/* How far the errors' sizes go with x or with x^2, as n times the larger squared correlation. */
static double screen(const struct errors *errors, const double *x, const double *ratios) {
    double n = (double)errors->rows, x1 = 0, x2 = 0, x4 = 0, linear = 0, quadratic = 0;
#pragma omp simd reduction(+ : x1, x2, x4, linear, quadratic)
    for (size_t t = 0; t < errors->rows; t++) {
        double square = x[t] * x[t];
        x1 += x[t], x2 += square, x4 += square * square;
        linear += x[t] * ratios[t], quadratic += square * ratios[t];
    }
    return fmax(
        0, fmax(linear * linear / (x2 - x1 * x1 / n), quadratic * quadratic / (x4 - x2 * x2 / n)));
}

static radial_status fit_curves(radial_context *ctx, const struct view *rows, size_t d,
                                const double *y, struct errors *errors,
                                struct output_noise *noise) {
    size_t n = rows->rows;
    size_t knots = min_size(CURVE_KNOTS, 2 + (size_t)errors->count / ROWS_FOR_A_KNOT);
    /* The greatest that chance gives among d inputs is about sqrt(2 ln d). */
    double evidence = fmax(LEAST_EVIDENCE, sqrt(2 * log((double)d + 1)));
    double *ratios = SCRATCH(ctx, double, n), *scores = SCRATCH(ctx, double, d);
    bool *matters = SCRATCH(ctx, bool, d);
    TRY(ctx->status);
    noise->curves[d] = curve_over(n, y, knots);
    for (size_t round = 0; round < ROUNDS; round++)
        scale_step(errors, y, ratios, 1, &noise->curves[d]);
    find_ratios(errors, ratios);
    for (size_t a = 0; d > MOST_TRIED && a < d; a++)
        scores[a] = screen(errors, gathered_cells(rows, a), ratios);
    mark_largest(scores, d, MOST_TRIED, matters);
    for (size_t round = 0; round < ROUNDS && !ctx->cancelled; round++) {
        for (size_t a = 0; a < d; a++) {
            if (!matters[a])
                continue;
            struct curve curve =
                round ? noise->curves[a] : curve_over(n, gathered_cells(rows, a), 1 + knots / 2);
            if (scale_step(errors, gathered_cells(rows, a), ratios, round ? 1 : evidence, &curve))
                noise->curves[a] = curve;
            else if (round == 0)
                matters[a] = false;
        }
        scale_step(errors, y, ratios, 1, &noise->curves[d]);
    }
    return check_cancelled(ctx);
}

static double root_mean_square(const struct errors *errors, const double *a, const double *b) {
    for (size_t t = 0; t < errors->rows; t++)
        errors->sizes[t] = (a[t] - b[t]) * (a[t] - b[t]);
    return sqrt(weighted_mean(errors, errors->sizes));
}

/* The network that is continued may have seen these rows. Then it errs less on them than it did on
 * its own held-out rows, and its successor's errors are too small by as much. */
static double optimism_of_init(const struct rbf_job *job, size_t o, double error_here) {
    const radial_rbf *init = job->options.init;
    double scale = job->view.features[job->view.inputs + o].scale;
    double expected = init->noise.outputs            ? init->noise.outputs[o].error
                      : init->spread.network.outputs ? sqrt(init->spread.layer.bias[2 * o] / scale)
                                                     : 0;
    return error_here > 0 ? fmin(1e6, fmax(1, expected / error_here)) : 1;
}

/* The distance from an end of the range within which most predictions have their targets on that
 * end, as amounts that are often 0 do. An interval that stopped just short would miss them all. */
static radial_status find_margin(radial_context *ctx, const struct errors *errors,
                                 const double *truth, const double *y, double end, double rounding,
                                 double *margin) {
    struct keyed *votes = SCRATCH(ctx, struct keyed, errors->rows);
    bool is_met = false;
    TRY(ctx->status);
    for (size_t t = 0; t < errors->rows; t++) {
        /* Standardising and restoring a target may have changed its last bits. */
        bool is_on_it = fabs(truth[t] - end) <= rounding;
        votes[t] = (struct keyed){fabs(y[t] - end),
                                  .weight = is_on_it ? errors->weights[t] : -errors->weights[t]};
        is_met |= is_on_it;
    }
    TRY(sort_keyed(ctx, votes, is_met ? errors->rows : 0));
    double lead = 0, best = 0;
    for (size_t t = 0; is_met && t < errors->rows; t++)
        if ((lead += votes[t].weight) > best) {
            best = lead;
            *margin = votes[t].key;
        }
    return RADIAL_OK;
}

static struct errors errors_new(radial_context *ctx, const struct view *rows) {
    double *weights = SCRATCH(ctx, double, rows->rows);
    double sum = 0;
    double squares = 0;
    for (size_t t = 0; weights && t < rows->rows; t++) {
        sum += gathered_weight(rows, t);
        squares += gathered_weight(rows, t) * gathered_weight(rows, t);
    }
    for (size_t t = 0; weights && t < rows->rows; t++)
        weights[t] = gathered_weight(rows, t) * sum / squares;
    return (struct errors){rows->rows, SCRATCH(ctx, double, rows->rows), weights,
                           sum * sum / squares};
}

radial_status intervals_fit(struct rbf_job *job, radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    size_t d = net->layer.d, outputs = net->layer.outputs;
    double fitted = job->held_out.outputs ? 0 : (double)(network_terms(&net->network) + job->moved);
    struct view rows;
    double *y = NULL, *y_of_init = NULL;
    TRY(ranges_fit(job, net));
    if (fitted >= job->view.weight)
        return RADIAL_OK;
    TRY(noise_new(ctx, &net->object.pool, net->inputs.count, d, outputs, MOST_BALLS, &net->noise));
    TRY(training_rows(job, net, COVERED_ROWS, &rows));
    struct view covered = rows;
    if (job->held_out.outputs) {
        TRY(held_out_rows(job, net, &rows, &y));
    } else {
        size_t most = min_size(job->view.rows, min_size(MOST_ROWS / 2, MOST_CELLS / d));
        if (most > rows.rows)
            TRY(training_rows(job, net, most, &rows));
        TRY(predict_rows(ctx, net, &rows, &y));
    }
    if (job->options.init)
        TRY(predict_rows(ctx, job->options.init, &rows, &y_of_init));
    struct errors errors = errors_new(ctx, &rows);
    TRY(ctx->status);
    /* Held-out errors too owe something to a line's two parameters, and to the choice of model. */
    double freedom = fmin(errors.count - 2, job->view.weight - fitted) + 1e-6;
    for (size_t o = 0; o < outputs; o++, y += rows.rows) {
        struct output_noise *noise = &net->noise.outputs[o];
        const double *truth = gathered_cells(&rows, d + o);
        noise->mean = job->view.features[d + o].shift;
        noise->sd = profile_varies(&job->profiles[d + o]) ? 1 / job->view.features[d + o].scale : 0;
        /* Akaike's final prediction error, for errors on the training rows. */
        double optimism = sqrt((job->view.weight + fitted) / (job->view.weight - fitted));
        if (y_of_init)
            optimism *= optimism_of_init(
                job, o, root_mean_square(&errors, truth, y_of_init + o * rows.rows));
        noise->error = optimism * root_mean_square(&errors, truth, y);
        for (size_t t = 0; t < rows.rows; t++)
            errors.sizes[t] = optimism * fmax(fabs(truth[t] - y[t]), 1e-14 * noise->sd);
        for (size_t side = 0; net->ranges && side < 2; side++)
            TRY(find_margin(ctx, &errors, truth, y, net->ranges[2 * o + side],
                            1e-12 * fabs(noise->mean), &noise->margins[side]));
        if (errors.count >= FEWEST_FOR_CURVES)
            TRY(fit_curves(ctx, &rows, net->noise.curved, y, &errors, noise));
        TRY(tabulate_quantiles(ctx, &errors, freedom, noise->quantiles));
    }
    return cover_fit(job, &covered, net);
}
