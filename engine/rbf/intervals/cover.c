/* How much each input matters to a network, and where its training rows lie. */
#include "core/argmax.h"
#include "features/survey.h"
#include "kmeans/kmeans.h"
#include "rbf/intervals/fit.h"

#include <string.h>

enum {
    /* A probe takes the whole network, so probing every feature would cost their square. Past this
     * many, those that it relies on least count through its tail alone. */
    MOST_PROBED = 64,
    MOST_PROBES = 256,
    FEWEST_PROBES = 32,
    PROBE_BUDGET = 50000000, /* multiply-adds */
    ROWS_FOR_A_BALL = 16,
    BALL_CELLS = 1024,    /* balls x inputs: among many inputs, more balls hardly fit closer */
    FEWEST_IN_A_BALL = 3, /* a saved model is to give no row away */
    KMEANS_STEPS = 3
};
/* Where training had this many cells missing, the held-out errors show half of what that costs. */
static const double MISSING_TO_LEARN = 20;
static const double LEAST_RELEVANCE =
    0.2; /* an input may matter beyond the rows, if not among them */
static const double FLAG_SCALE = 0.5;

/* Of the span of the training times: how far beyond it a drift has its full size. The units of the
 * default network resolve about so much. */
static const double DRIFT_SPAN = 1.0 / 32;

void mark_largest(double *scores, size_t count, size_t most, bool *marks) {
    for (size_t i = 0; i < min_size(count, most); i++) {
        size_t top = argmax(scores, count, 1);
        marks[top] = true;
        scores[top] = -1;
    }
}

struct probes {
    struct view rows;
    double *y; /* outputs x rows */
};

/* outputs x rows changes in the prediction, when the field's first `terms` are filled in. */
static radial_status probe(radial_context *ctx, const radial_rbf *net, const struct probes *p,
                           struct walk w, size_t terms, double **changes) {
    for (size_t i = 0; i < terms; i++)
        p->rows.features[walk_place(w, i)].scale = field_term(w.field, i).kind == TERM_MISSING;
    TRY(predict_rows(ctx, net, &p->rows, changes));
    for (size_t i = 0; i < terms; i++)
        p->rows.features[walk_place(w, i)].scale = 1;
    for (size_t i = 0; i < net->layer.outputs * p->rows.rows; i++)
        (*changes)[i] -= p->y[i];
    return RADIAL_OK;
}

static double mean_product(const struct view *rows, const double *a, const double *b) {
    double sum = 0;
    for (size_t t = 0; t < rows->rows; t++)
        sum += gathered_weight(rows, t) * a[t] * b[t];
    return sum / fmax(rows->weight, 1e-300);
}

/* Held-out rows lie among the training rows in time, so their errors lack the drift that later rows
 * meet: twice the mean square by which the prediction departs from a straight trend. `variances`
 * holds the drifts of earlier columns, so that they add up. */
static radial_status add_drift(const struct rbf_job *job, const struct probes *p, struct walk w,
                               double *variances, radial_rbf *net) {
    const struct feature *time = &job->view.features[w.first];
    const double *x = gathered_cells(&p->rows, w.first);
    double origin = time->shift - net->centre[w.first], xx = mean_product(&p->rows, x, x);
    double first = job->profiles[w.first].min / time->scale + origin;
    double last = job->profiles[w.first].max / time->scale + origin;
    double *y = NULL;
    TRY(probe(job->fit.ctx, net, p, w, 1, &y));
    for (size_t o = 0; o < net->layer.outputs && first < last; o++, y += p->rows.rows) {
        struct output_noise *noise = &net->noise.outputs[o];
        double drift =
            2 * (mean_product(&p->rows, y, y) - pow(mean_product(&p->rows, x, y), 2) / xx);
        double before = variances[o] + noise->error * noise->error;
        if (!(drift > 0 && before > 0))
            continue;
        curve_raise_ends(&noise->curves[w.first], first, last, DRIFT_SPAN * (last - first),
                         log1p(drift / before) / 2);
        variances[o] += drift;
    }
    return RADIAL_OK;
}

/* An unknown input is filled in, so it adds the mean square change that filling it in makes. */
static radial_status probe_field(const struct rbf_job *job, const struct probes *p, struct walk w,
                                 const bool *is_probed, radial_rbf *net) {
    size_t i = (size_t)(w.field - net->inputs.fields), n = p->rows.rows;
    double known = MISSING_TO_LEARN / (MISSING_TO_LEARN + (double)job->profiles[w.first].missing);
    double *changes = NULL;
    bool is_whole = net->inputs.count <= MOST_PROBED;
    for (size_t term = 0; term < field_term_count(w.field); term++)
        is_whole |= is_probed[walk_place(w, term)];
    if (is_whole)
        TRY(probe(job->fit.ctx, net, p, w, field_term_count(w.field), &changes));
    for (size_t o = 0; o < net->layer.outputs; o++) {
        double squares = is_whole ? mean_product(&p->rows, changes + o * n, changes + o * n) : 0;
        for (size_t term = 0; !is_whole && term < field_term_count(w.field); term++) {
            size_t a = walk_place(w, term);
            squares +=
                job->profiles[a].variance *
                pow(net->layer.slopes[o * net->layer.d + a] / job->view.features[a].scale, 2);
        }
        net->noise.outputs[o].unseen[i] = sqrt(squares);
        net->noise.outputs[o].missing[i] = sqrt(squares * known);
    }
    return RADIAL_OK;
}

static radial_status probe_fields(const struct rbf_job *job, const struct view *rows,
                                  radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    size_t d = net->layer.d;
    size_t affordable = PROBE_BUDGET / (net->inputs.count * (layer_cost(&net->layer) + 1));
    double *uses = SCRATCH(ctx, double, d), *drifts = SCRATCH(ctx, double, net->layer.outputs);
    bool *is_probed = SCRATCH(ctx, bool, d);
    struct probes p;
    TRY(view_sample(ctx, rows, min_size(MOST_PROBES, max_size(FEWEST_PROBES, affordable)), 0,
                    &p.rows));
    TRY(predict_rows(ctx, net, &p.rows, &p.y));
    for (size_t a = 0; a < d; a++)
        uses[a] = network_reliance(&net->network, a) * job->profiles[a].variance /
                  pow(job->view.features[a].scale, 2);
    mark_largest(uses, d, MOST_PROBED, is_probed);
    for (struct walk w = walk_first(net->inputs); walk_goes_on(w); walk_next(&w)) {
        struct pool mark = ctx->scratch;
        bool is_time = field_is_time(w.field) || is_named_like_a_time(w.field->name);
        if (!w.field->ignored)
            TRY(probe_field(job, &p, w, is_probed, net));
        if (is_time && field_has_far(w.field) && w.first < net->noise.curved && !job->is_series)
            TRY(add_drift(job, &p, w, drifts, net));
        pool_rewind(&ctx->scratch, mark);
    }
    return RADIAL_OK;
}

static double relevance(const radial_rbf *net, size_t field) {
    double most = 0;
    for (size_t o = 0; o < net->layer.outputs; o++)
        most = fmax(most, net->noise.outputs[o].unseen[field] / net->noise.outputs[o].sd);
    return most;
}

static void set_scales(const struct rbf_job *job, radial_rbf *net) {
    double top = 0;
    for (size_t i = 0; i < net->inputs.count; i++)
        top = fmax(top, relevance(net, i));
    for (struct walk w = walk_first(net->inputs); walk_goes_on(w); walk_next(&w)) {
        double share = top > 0 ? relevance(net, (size_t)(w.field - net->inputs.fields)) / top : 1;
        for (size_t term = 0; term < field_term_count(w.field); term++) {
            size_t a = walk_place(w, term);
            const struct feature *feature = &job->view.features[a];
            double unit = feature->indicator ? FLAG_SCALE
                          : profile_varies(&job->profiles[a])
                              ? feature->scale / sqrt(job->profiles[a].variance)
                              : 1;
            net->noise.scales[a] = unit * fmax(share, LEAST_RELEVANCE);
        }
    }
}

/* Each ball just holds the rows that are nearest to its centre. `varied` counts those that do not
 * lie on the centre. */
static radial_status measure_balls(radial_context *ctx, const struct view *rows,
                                   struct noise *noise, size_t *varied, size_t *counts) {
    struct metric metric;
    double *q =
        pool_raw(ctx, &ctx->scratch, (noise->balls + view_width(rows)) * TILE_STRIDE, sizeof *q);
    TRY(ball_metric(ctx, noise, rows->inputs, &metric));
    for (size_t j = 0; j < noise->balls; j++)
        noise->radii[j] = 0, varied[j] = counts[j] = 0;
    for (size_t first = 0; first < rows->rows; first += TILE_ROWS) {
        struct tile tile;
        view_pack(rows, ctx->isa, first, min_size(TILE_ROWS, rows->rows - first),
                  q + noise->balls * TILE_STRIDE, &tile);
        metric_distances(&metric, ctx->isa, 0, noise->balls, tile.padded, tile.x, q);
        for (size_t t = 0; t < tile.rows; t++) {
            size_t nearest = 0;
            double least = q[t];
            for (size_t j = 1; j < noise->balls; j++) {
                nearest = q[j * TILE_STRIDE + t] < least ? j : nearest;
                least = q[j * TILE_STRIDE + t] < least ? q[j * TILE_STRIDE + t] : least;
            }
            noise->radii[nearest] = fmax(noise->radii[nearest], sqrt(fmax(least, 0)));
            varied[nearest] += least > 1e-10;
            counts[nearest]++;
        }
    }
    return RADIAL_OK;
}

static radial_status place_balls(const struct rbf_job *job, struct view rows, struct noise *noise) {
    radial_context *ctx = job->fit.ctx;
    struct random random = random_stream(job->options.fit.seed, 3);
    size_t d = rows.inputs;
    size_t varied[MOST_BALLS], counts[MOST_BALLS];
    struct centres centres;
    struct view scaled = {rows.rows,        d, 0, SCRATCH(ctx, struct feature, d), NULL, 1,
                          (double)rows.rows};
    noise->balls = min_size(MOST_BALLS, 1 + min_size(rows.rows / ROWS_FOR_A_BALL, BALL_CELLS / d));
    TRY(centres_new(ctx, noise->balls, d, NULL, &centres));
    for (size_t a = 0; a < d; a++) {
        scaled.features[a] = rows.features[a];
        scaled.features[a].scale = noise->scales[a];
    }
    TRY(kmeans(ctx, &scaled, KMEANS_STEPS, &random, &centres));
    memcpy(noise->centres, centres.means, noise->balls * d * sizeof(double));
    TRY(measure_balls(ctx, &rows, noise, varied, counts));
    size_t kept = 0;
    for (size_t j = 0; j < noise->balls; j++)
        if (varied[j] >= FEWEST_IN_A_BALL || counts[j] >= ROWS_FOR_A_BALL / 2)
            memcpy(noise->centres + kept++ * d, centres.means + j * d, d * sizeof(double));
    if (kept == noise->balls)
        return RADIAL_OK;
    if (kept == 0)
        memset(noise->centres, 0, d * sizeof(double));
    noise->balls = max_size(kept, 1);
    return measure_balls(ctx, &rows, noise, varied, counts);
}

radial_status cover_fit(const struct rbf_job *job, const struct view *rows, radial_rbf *net) {
    TRY(probe_fields(job, rows, net));
    set_scales(job, net);
    return place_balls(job, *rows, &net->noise);
}
