#include "mixture/papers/online.h"

#include "core/linalg.h"
#include "core/options.h"
#include "data/duplicates.h"
#include "kernels/pack.h"
#include "kmeans/kmeans.h"

#include <string.h>

enum {
    USUAL_START = 8,
    SAMPLE_ROWS = 8192,
    ROWS_PER_UNIT = 20,
    DRAWS_PER_WEIGHTED_ROW = 8,
    BATCH_COST = 1 << 24
};

/* One draw from each of `count` equal parts of the total weight. */
static size_t *draw_by_weight(struct mixture_job *job, size_t count) {
    const struct view *view = &job->view;
    struct random random = random_stream(job->options.fit.seed, count);
    size_t *rows = SCRATCH(job->fit.ctx, size_t, count);
    double passed = 0;
    for (size_t i = 0, next = 0; rows && i < count; i++) {
        double place = ((double)i + random_uniform(&random)) * view->weight / (double)count;
        while (next == 0 || (passed < place && next < view->rows))
            passed += column_number(view->weights, next++) * view->weight_scale;
        rows[i] = next - 1;
    }
    return rows;
}

radial_status even_sample(struct mixture_job *job, size_t most, struct view *out) {
    radial_context *ctx = job->fit.ctx;
    struct view even = job->view;
    even.weights = NULL;
    even.weight = (double)even.rows;
    *out = even;
    if (job->view.weight > (double)even.rows * (1 - 1e-12)) /* all weights are alike */
        return even.rows <= most ? RADIAL_OK
                                 : view_sample(ctx, &even, most, job->options.fit.seed, out);
    size_t count = min_size(most, DRAWS_PER_WEIGHTED_ROW * even.rows);
    const size_t *rows = draw_by_weight(job, count);
    TRY(ctx->status);
    return view_gather(ctx, &even, rows, count, out);
}

radial_status stream_new(struct mixture_job *job, size_t k, enum schedule usual,
                         struct row_stream *out) {
    static const struct {
        const char *name;
    } schedules[] = {{"constant"}, {"linear"}, {"epoch"}, {"sample"}};
    radial_context *ctx = job->fit.ctx;
    size_t d = job->view.inputs;
    size_t schedule = usual;
    if (job->options.schedule)
        TRY(CHOOSE(ctx, "schedule", job->options.schedule, schedules, &schedule));
    *out = (struct row_stream){.random = random_stream(job->options.fit.seed, 0),
                               .schedule = (enum schedule)schedule,
                               .rows = SCRATCH(ctx, const double *, BATCH_STEPS),
                               .decays = SCRATCH(ctx, double, BATCH_STEPS)};
    TRY(even_sample(job, max_size(SAMPLE_ROWS, ROWS_PER_UNIT * k), &out->sample));
    size_t rows = out->sample.rows;
    out->epoch_steps = min_size(rows, job->view.rows);
    out->width = round_up(d, MAX_LANES);
    out->cells =
        pool_raw(ctx, &ctx->scratch, round_up(rows, TILE_PADDING) * out->width, sizeof(double));
    double *columns = pool_raw(ctx, &ctx->scratch, (d + 1) * TILE_STRIDE, sizeof(double));
    TRY(ctx->status);
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        struct tile tile;
        view_pack(&out->sample, ctx->isa, first, min_size(TILE_ROWS, rows - first), columns, &tile);
        pack_kernels(ctx->isa)->to_rows(d, tile.padded, tile.x, out->width,
                                        out->cells + first * out->width);
    }
    return check_cancelled(ctx);
}

static void deal_rows(struct row_stream *c, size_t count) {
    size_t rows = c->sample.rows;
    size_t width = c->width;
    for (size_t t = 0; c->order && t < count; t++) {
        size_t place = (c->step + t) % rows;
        if (place == 0)
            random_order(&c->random, c->order, rows);
        c->rows[t] = c->cells + c->order[place] * width;
    }
    /* Knuth's congruential generator, seeded anew for each batch: a step is worth few cycles. */
    uint64_t state = random_bits(&c->random);
    const double **dealt = c->rows, *cells = c->cells;
    for (size_t t = 0, end = c->order ? 0 : count; t < end; t++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        dealt[t] = cells + ((state >> 32) * rows >> 32) * width;
    }
}

struct step_batch stream_next(struct row_stream *c, size_t end, size_t cost) {
    size_t count = min_size(end - c->step, min_size(BATCH_STEPS, 1 + BATCH_COST / cost));
    size_t epoch = c->step / c->epoch_steps + 1;
    double first = (double)c->step;
    double fall =
        c->schedule == SCHEDULE_LINEAR ? 1 / ((double)c->epochs * (double)c->epoch_steps) : 0;
    double top = c->schedule == SCHEDULE_EPOCH ? 1 / (double)epoch : 1;
    double *decays = c->decays;
#pragma omp simd
    for (int t = 0; t < (int)count; t++)
        decays[t] = top - fall * (first + t);
    for (int t = 0; c->schedule == SCHEDULE_SAMPLE && t < (int)count; t++)
        decays[t] = 1 / (first + t + 1);
    deal_rows(c, count);
    c->step += count;
    return (struct step_batch){count, c->rows, c->decays};
}

radial_status choose_surplus(struct mixture_job *job, double usual_share, struct surplus *out) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture_options *options = &job->options;
    if (options->k && (options->start_k || !isnan(options->prune)))
        return fail(ctx, RADIAL_INVALID,
                    "option 'k' fixes the number of components, so '%s' does not apply",
                    options->start_k ? "start_k" : "prune");
    if (job->k && options->start_k && options->start_k != job->k)
        return fail(ctx, RADIAL_INVALID, "option 'init' has %zu means, but start_k is %zu", job->k,
                    options->start_k);
    size_t wanted = job->k             ? job->k
                    : options->start_k ? options->start_k
                    : options->max_k   ? options->max_k
                                       : USUAL_START;
    if (options->max_k && wanted > options->max_k)
        return fail(ctx, RADIAL_INVALID, "the start has %zu components, but max_k is %zu", wanted,
                    options->max_k);
    TRY(view_count_distinct(ctx, &job->view, wanted, &out->k));
    out->least_share = options->k              ? 0
                       : isnan(options->prune) ? usual_share * fmin(1, USUAL_START / (double)out->k)
                                               : options->prune;
    return RADIAL_OK;
}

void note_surplus(struct mixture_job *job, struct surplus surplus, size_t kept) {
    if (kept == surplus.k && surplus.least_share > 0)
        fit_note(&job->fit, "none_pruned", NULL,
                 "none of the %zu components was dropped: there may be more clusters", kept);
}

radial_status start_means(struct mixture_job *job, size_t k, struct random *random, double **out) {
    radial_context *ctx = job->fit.ctx;
    if ((*out = job->init.means))
        return RADIAL_OK;
    struct view sample;
    *out = SCRATCH(ctx, double, k * job->view.inputs);
    TRY(seeding_sample(ctx, &job->view, k, job->options.fit.seed, &sample));
    return seed_centres(ctx, &sample, 0, k, random, *out);
}

radial_status measure_centres(radial_context *ctx, const struct view *view, size_t k,
                              const double *means, double *weights, double *error) {
    struct pool mark = ctx->scratch;
    size_t d = view->inputs;
    struct centres moved;
    TRY(centres_new(ctx, k, d, means, &moved));
    TRY(lloyd_step(ctx, view, NULL, &moved));
    *error = moved.error;
    for (size_t j = 0; j < k; j++)
        *error += moved.weights[j] * squared_distance(d, means + j * d, moved.means + j * d);
    if (weights)
        memcpy(weights, moved.weights, k * sizeof *weights);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
