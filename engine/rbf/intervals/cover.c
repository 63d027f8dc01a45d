/* How much each input matters to a network, and where its training rows lie. */
#include "core/argmax.h"
#include "kmeans/kmeans.h"
#include "rbf/intervals/fit.h"

#include <string.h>

enum {
    MOST_PROBES = 256,
    FEWEST_PROBES = 32,
    PROBE_BUDGET = 50000000, /* multiply-adds */
    ROWS_FOR_A_BALL = 16,
    BALL_CELLS = 1024,    /* balls x inputs: among many inputs, more balls hardly fit closer */
    FEWEST_IN_A_BALL = 3, /* a saved model is to give no row away */
    KMEANS_STEPS = 5
};
/* Where training had this many cells missing, the held-out errors show half of what that costs. */
static const double MISSING_TO_LEARN = 20;
static const double LEAST_RELEVANCE =
    0.2; /* an input may matter beyond the rows, if not among them */
static const double FLAG_SCALE = 0.5;

static void describe_targets(const struct rbf_job *job, struct noise *noise) {
    for (size_t o = 0, a = job->view.inputs; o < job->view.targets; o++, a++) {
        const struct feature *target = &job->view.features[a];
        noise->outputs[o].mean = target->shift;
        noise->outputs[o].sd = profile_varies(&job->profiles[a]) ? 1 / target->scale : 0;
    }
}

/* A probe takes the whole network, so probing every input would cost their square. Past this many,
 * only those that it relies on most are probed so, and the others through its tail alone. */
enum { MOST_PROBED = 64 };

void mark_largest(double *scores, size_t count, size_t most, bool *marks) {
    for (size_t i = 0; i < min_size(count, most); i++) {
        size_t top = argmax(scores, count, 1);
        marks[top] = true;
        scores[top] = -1;
    }
}

static bool *choose_probed(const struct rbf_job *job, const radial_rbf *net) {
    size_t d = net->network.d;
    double *uses = SCRATCH(job->fit.ctx, double, d);
    bool *is_probed = SCRATCH(job->fit.ctx, bool, d);
    for (size_t a = 0; is_probed && a < d; a++)
        uses[a] = network_reliance(&net->network, a) * job->profiles[a].variance /
                  pow(job->view.features[a].scale, 2);
    if (is_probed)
        mark_largest(uses, d, MOST_PROBED, is_probed);
    return is_probed;
}

/* An unknown input is filled in, so it adds the mean square change that filling it in makes. */
static radial_status probe_fields(const struct rbf_job *job, const struct view *rows,
                                  radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    const struct layer *layer = &net->layer;
    size_t affordable = PROBE_BUDGET / (net->inputs.count * (layer_cost(layer) + 1));
    struct view probes;
    struct tile tile;
    TRY(view_sample(ctx, rows, min_size(MOST_PROBES, max_size(FEWEST_PROBES, affordable)), 0,
                    &probes));
    double *cells = SCRATCH(ctx, double, view_width(&probes) * TILE_STRIDE);
    double *y = SCRATCH(ctx, double, 2 * layer->outputs * TILE_STRIDE);
    double *work = pool_raw(ctx, &ctx->scratch, layer_work_count(layer), sizeof *work);
    const bool *is_probed = choose_probed(job, net);
    TRY(ctx->status);
    double *filled = y + layer->outputs * TILE_STRIDE;
    view_pack(&probes, ctx->isa, 0, probes.rows, cells, &tile);
    layer_outputs(layer, ctx->isa, &tile, y, work);
    for (struct walk w = walk_first(net->inputs); walk_goes_on(w); walk_next(&w)) {
        size_t i = (size_t)(w.field - net->inputs.fields);
        if (w.field->ignored)
            continue;
        bool is_whole = net->inputs.count <= MOST_PROBED;
        memcpy(filled, y, layer->outputs * TILE_STRIDE * sizeof *y);
        for (size_t term = 0; term < field_term_count(w.field); term++) {
            size_t a = walk_place(w, term);
            if (field_term(w.field, term).kind == TERM_MISSING)
                continue;
            is_whole |= is_probed[a];
            for (size_t o = 0; o < layer->outputs; o++)
                for (size_t t = 0; t < tile.rows; t++)
                    filled[o * TILE_STRIDE + t] -=
                        layer->slopes[o * layer->d + a] * cells[a * TILE_STRIDE + t];
            memset(cells + a * TILE_STRIDE, 0, tile.rows * sizeof *cells);
        }
        if (is_whole)
            layer_outputs(layer, ctx->isa, &tile, filled, work);
        double known =
            MISSING_TO_LEARN / (MISSING_TO_LEARN + (double)job->profiles[w.first].missing);
        for (size_t o = 0; o < layer->outputs; o++) {
            double squares = 0;
            for (size_t t = 0, cell = o * TILE_STRIDE; t < tile.rows; t++, cell++)
                squares += tile.w[t] * (filled[cell] - y[cell]) * (filled[cell] - y[cell]);
            net->noise.outputs[o].unseen[i] = sqrt(squares / fmax(probes.weight, 1e-300));
            net->noise.outputs[o].missing[i] = net->noise.outputs[o].unseen[i] * sqrt(known);
        }
        for (size_t term = 0; term < field_term_count(w.field); term++)
            memcpy(cells + walk_place(w, term) * TILE_STRIDE,
                   gathered_cells(&probes, walk_place(w, term)), tile.rows * sizeof *cells);
        TRY(check_cancelled(ctx));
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
    describe_targets(job, &net->noise);
    TRY(probe_fields(job, rows, net));
    set_scales(job, net);
    return place_balls(job, *rows, &net->noise);
}
