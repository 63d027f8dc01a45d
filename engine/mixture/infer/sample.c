/* Drawing rows from a mixture. Each block of rows has a random stream of its own. */
#include "core/parallel.h"
#include "core/random.h"
#include "data/labels.h"
#include "kernels/chance.h"
#include "mixture/infer/derive.h"
#include "mixture/model.h"

#include <string.h>

enum { BLOCK_CELLS = 1 << 14, LEAST_BLOCK = 512 };

struct sampling {
    radial_context *ctx;
    struct components factors;
    struct labels bounds; /* the running sums of the weights */
    uint64_t seed;
    size_t rows, block;
    double **columns;
    size_t cell_count, index_count; /* for each worker */
    double *cells;
    size_t *indices;
};

/* Draws each row's component, and gives it a place among the rows sorted by component.
 * Leaves in `ends` where each component's rows end. */
static void deal(const struct sampling *s, size_t block, size_t rows, size_t *places,
                 size_t *ends) {
    struct random random = random_stream(s->seed, block);
    size_t k = s->factors.k;
    memset(ends, 0, (k + 1) * sizeof *ends);
    for (size_t t = 0; t < rows; t++) {
        places[t] = label_index(s->bounds, (1 - random_uniform(&random)) * s->bounds.values[k - 1]);
        ends[places[t] + 1]++;
    }
    for (size_t j = 1; j < k; j++)
        ends[j] += ends[j - 1];
    for (size_t t = 0; t < rows; t++)
        places[t] = ends[places[t]]++;
}

static void draw_block(void *job, size_t block, size_t worker) {
    const struct sampling *s = job;
    size_t d = s->factors.d;
    size_t rows = min_size(s->block, s->rows - block * s->block);
    size_t *places = s->indices + worker * s->index_count;
    size_t *ends = places + rows;
    double *z = s->cells + worker * s->cell_count;
    double *x = z + s->cell_count / 2;
    if (s->ctx->cancelled)
        return;
    deal(s, block, rows, places, ends);
    chance_kernels(s->ctx->isa)->normals(s->seed, block, rows * d, z);
    for (size_t j = 0, first = 0; j < s->factors.k; first = ends[j++])
        components_place(&s->factors, j, ends[j] - first, z + first * d, x + first * d);
    for (size_t a = 0; a < d; a++) {
        double *column = s->columns[a] + block * s->block;
        for (size_t t = 0; t < rows; t++)
            column[t] = x[places[t] * d + a];
    }
}

static radial_status prepare(radial_context *ctx, const radial_mixture *mix, struct sampling *s) {
    struct components *c = &s->factors;
    *c = mix->components;
    c->covariances = pool_copy(ctx, &ctx->scratch, c->covariances,
                               covariance_count(c) * covariance_size(c), sizeof(double));
    s->bounds = (struct labels){SCRATCH(ctx, double, c->k), c->k};
    TRY(ctx->status);
    TRY(components_factorise(ctx, c));
    for (size_t j = 0; j < c->k; j++)
        s->bounds.values[j] = c->weights[j] + (j ? s->bounds.values[j - 1] : 0);
    for (size_t a = 0; a < c->d; a++)
        for (size_t j = 0; j < covariance_count(c) && mix->constant[a]; j++)
            covariance_of(c, j)[c->diagonal ? a : a * c->d + a] = 0;
    return RADIAL_OK;
}

static radial_status sample(radial_context *ctx, const radial_mixture *mix, size_t rows,
                            uint64_t seed, radial_dataset **out) {
    size_t d = mix->components.d;
    struct sampling s = {ctx, .seed = seed, .rows = rows, .columns = SCRATCH(ctx, double *, d),
                         .block = max_size(LEAST_BLOCK, BLOCK_CELLS / d)};
    *out = dataset_of_numbers(ctx, rows, mix->names, d, s.columns);
    TRY(prepare(ctx, mix, &s));
    size_t blocks = (rows + s.block - 1) / s.block;
    size_t threads = min_size(ctx->threads, max_size(1, rows / s.block));
    s.cell_count = 2 * round_up(min_size(rows, s.block) * d, NORMALS_AT_ONCE);
    s.index_count = round_up(min_size(rows, s.block) + s.factors.k + 1, MAX_LANES);
    s.cells = pool_raw(ctx, &ctx->scratch, threads * s.cell_count, sizeof *s.cells);
    s.indices = pool_raw(ctx, &ctx->scratch, threads * s.index_count, sizeof *s.indices);
    TRY(ctx->status);
    parallel_for(threads, blocks, draw_block, &s);
    return check_cancelled(ctx);
}

radial_status radial_mixture_sample(radial_context *ctx, const radial_mixture *mix, size_t rows,
                                    uint64_t seed, radial_dataset **out) {
    return CALL_MAKING(ctx, out, sample(ctx, mix, rows, seed, out));
}
