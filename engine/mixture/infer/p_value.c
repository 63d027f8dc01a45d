/* Tail probabilities. A row is compared with draws that lack the same cells as it does. */
#include "core/hash_table.h"
#include "core/random.h"
#include "mixture/infer/null_law.h"
#include "mixture/infer/query.h"

#include <string.h>

struct p_values {
    struct query query;
    struct null_law complete;
    double *values;     /* for an incomplete row, at first its log density */
    uint64_t *patterns; /* a hash of which cells are missing; 0 if none is */
};

static void p_value_tile(const struct query *query, const struct scored_tile *scored) {
    const struct p_values *job = query->job;
    const struct tile *tile = &scored->tile;
    size_t d = query->density.d;
    size_t texts = query->mix->categories.count;
    uint64_t *patterns = job->patterns + tile->first;
    double *tails = scored->row + TILE_STRIDE;
    to_responsibilities(query, scored, query->mix->members.k);
    memcpy(tails, scored->row, tile->padded * sizeof *tails);
    null_law_apply(&job->complete, query->isa, tile->rows, tails);
    memset(patterns, 0, tile->rows * sizeof *patterns);
    for (size_t a = 0; a < d && tile->has_missing; a++) {
        uint64_t hash = scramble(a);
        for (size_t t = 0; t < tile->rows; t++)
            patterns[t] += hash & -(uint64_t)(isnan(tile->x[a * TILE_STRIDE + t]) != 0);
    }
    for (size_t t = 0; t < tile->rows; t++) {
        for (size_t c = 0; c < texts; c++)
            if (query->slots[(tile->first + t) * texts + c] == MISSING_SLOT)
                patterns[t] += scramble(d + c);
        job->values[tile->first + t] = patterns[t] ? scored->row[t] : tails[t];
    }
}

/* `next` chains the rows of a pattern, each plus 1, from `head` on. */
static radial_status finish_pattern(radial_context *ctx, const struct p_values *job, size_t head,
                                    const size_t *next) {
    struct pool mark = ctx->scratch;
    struct null_law law;
    size_t d = job->query.view.inputs;
    size_t texts = job->query.mix->categories.count;
    bool *missing = SCRATCH(ctx, bool, d + texts);
    TRY(ctx->status);
    for (size_t a = 0; a < job->query.view.inputs; a++)
        missing[a] = isnan(column_number(job->query.view.features[a].column, head - 1));
    for (size_t c = 0; c < texts; c++)
        missing[d + c] = job->query.slots[(head - 1) * texts + c] == MISSING_SLOT;
    TRY(null_law_find(ctx, job->query.mix, job->patterns[head - 1], missing, &law));
    while (head) {
        double levels[TILE_ROWS] = {0};
        size_t count = 0;
        for (size_t row = head; row && count < TILE_ROWS; row = next[row - 1])
            levels[count++] = job->values[row - 1];
        null_law_apply(&law, ctx->isa, count, levels);
        for (size_t t = 0; t < count; t++, head = next[head - 1])
            job->values[head - 1] = levels[t];
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static radial_status finish_patterns(radial_context *ctx, const struct p_values *job) {
    size_t rows = job->query.view.rows;
    size_t incomplete = 0;
    for (size_t t = 0; t < rows; t++)
        incomplete += job->patterns[t] != 0;
    if (incomplete == 0)
        return RADIAL_OK;
    struct hash_tally patterns;
    size_t *heads = SCRATCH(ctx, size_t, incomplete);
    size_t *next = pool_raw(ctx, &ctx->scratch, rows, sizeof *next);
    TRY(hash_tally_new(ctx, incomplete, &patterns));
    for (size_t t = 0; t < rows; t++) {
        if (!job->patterns[t])
            continue;
        size_t pattern = hash_tally_add(&patterns, job->patterns[t]);
        next[t] = heads[pattern];
        heads[pattern] = t + 1;
    }
    for (size_t pattern = 0; pattern < patterns.distinct; pattern++)
        TRY(finish_pattern(ctx, job, heads[pattern], next));
    return RADIAL_OK;
}

/* A constant input is no degree of freedom: within its rounding it counts for nothing, and beyond
 * that the probability falls as its density does. */
static void discount_moves(const struct p_values *job, size_t a) {
    const struct components *c = &job->query.mix->components;
    double scale = 1 / sqrt(covariance_entry(c, 0, a, a));
    for (size_t t = 0; t < job->query.view.rows; t++) {
        double z = (column_number(job->query.view.features[a].column, t) - c->means[a]) * scale;
        if (fabs(z) > 1)
            job->values[t] *= exp((1 - z * z) / 2);
    }
}

static radial_status tail_probability(radial_context *ctx, const radial_mixture *mix,
                                      const radial_dataset *data, radial_dataset **out) {
    struct p_values job = {0};
    TRY(query_open(ctx, mix, data, 0, &job.query));
    for (size_t a = 0; a < job.query.view.inputs; a++)
        job.query.view.features[a].scale = mix->constant[a] ? 0 : 1;
    TRY(null_law_find(ctx, mix, 0, NULL, &job.complete));
    job.patterns = pool_raw(ctx, &ctx->scratch, data->rows, sizeof *job.patterns);
    *out =
        dataset_of_numbers(ctx, data->rows, (const char *[]){"tail_probability"}, 1, &job.values);
    TRY(query_sweep(ctx, &job.query, &(struct query_pass){p_value_tile, &job}, NULL));
    TRY(finish_patterns(ctx, &job));
    for (size_t a = 0; a < job.query.view.inputs; a++)
        if (mix->constant[a])
            discount_moves(&job, a);
    return RADIAL_OK;
}

radial_status radial_mixture_tail_probability(radial_context *ctx, const radial_mixture *mix,
                                              const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, tail_probability(ctx, mix, data, out));
}
