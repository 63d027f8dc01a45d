/* Drawing rows from a mixture. Each block of rows has a random stream of its own. */
#include "core/parallel.h"
#include "core/random.h"
#include "data/labels.h"
#include "kernels/normal.h"
#include "mixture/dates.h"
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
    const struct categories *categories;
    double **level_bounds; /* for each text column, the running sums of each component's shares */
    int32_t **codes;
    size_t cell_count, index_count; /* for each worker */
    double *cells;
    size_t *indices;
};

static void running_sums(size_t count, const double *values, double *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = values[i] + (i ? out[i - 1] : 0);
}

/* From a hash of the row's number, which unlike a stream's next draw waits for no other. */
static size_t draw_index(struct labels bounds, uint64_t key, size_t row) {
    double uniform =
        (double)(int64_t)((scramble(key + row * 0x9e3779b97f4a7c15) >> 11) + 1) * 0x1p-53;
    return label_index(bounds, uniform * bounds.values[bounds.count - 1]);
}

/* Draws each row's component, and gives it a place among the rows sorted by component.
 * Leaves in `ends` where each component's rows end. */
static void deal(const struct sampling *s, size_t block, size_t rows, size_t *places,
                 size_t *ends) {
    struct random random = random_stream(s->seed, block);
    uint64_t key = random_bits(&random);
    struct labels bounds = s->bounds;
    size_t k = s->factors.k;
    memset(ends, 0, (k + 1) * sizeof *ends);
    for (size_t t = 0; t < rows; t++)
        places[t] = draw_index(bounds, key, t);
    for (size_t t = 0; t < rows; t++)
        ends[places[t] + 1]++;
    for (size_t j = 1; j < k; j++)
        ends[j] += ends[j - 1];
    for (size_t t = 0; t < rows; t++)
        places[t] = ends[places[t]]++;
}

/* `sorted` has room for the block's rows. */
static void draw_levels(const struct sampling *s, size_t block, size_t rows, const size_t *places,
                        const size_t *ends, size_t *sorted) {
    struct random random = random_stream(s->seed, ~(uint64_t)block);
    for (size_t c = 0; c < s->categories->count; c++) {
        struct labels bounds = {s->level_bounds[c], s->categories->columns[c].level_count};
        uint64_t key = random_bits(&random);
        for (size_t j = 0, t = 0; j < s->factors.k; j++, bounds.values += bounds.count)
            for (; t < ends[j]; t++)
                sorted[t] = draw_index(bounds, key, t);
        for (size_t t = 0; t < rows; t++)
            s->codes[c][block * s->block + t] = (int32_t)sorted[places[t]];
    }
}

static void draw_block(void *job, size_t block, size_t worker) {
    const struct sampling *s = job;
    size_t d = s->factors.d;
    size_t rows = min_size(s->block, s->rows - block * s->block);
    size_t *places = s->indices + worker * s->index_count;
    size_t *ends = places + rows;
    double *x = s->cells + worker * s->cell_count;
    if (s->ctx->cancelled)
        return;
    deal(s, block, rows, places, ends);
    draw_levels(s, block, rows, places, ends, ends + s->factors.k + 1);
    normal_kernels(s->ctx->isa)->draw(s->seed, block, rows * d, x);
    for (size_t j = 0, first = 0; j < s->factors.k; first = ends[j++])
        components_place(&s->factors, j, ends[j] - first, x + first * d);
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
    running_sums(c->k, c->weights, s->bounds.values);
    for (size_t a = 0; a < c->d; a++)
        for (size_t j = 0; j < covariance_count(c) && mix->constant[a]; j++)
            covariance_of(c, j)[c->diagonal ? a : a * c->d + a] = 0;
    return RADIAL_OK;
}

/* The numeric inputs, then the text columns. */
static struct column *new_columns(radial_context *ctx, const radial_mixture *mix,
                                  struct sampling *s) {
    size_t d = mix->components.d;
    size_t texts = mix->categories.count;
    struct column *columns = SCRATCH(ctx, struct column, d + texts);
    s->columns = SCRATCH(ctx, double *, d);
    s->level_bounds = SCRATCH(ctx, double *, texts);
    s->codes = SCRATCH(ctx, int32_t *, texts);
    for (size_t a = 0; s->codes && a < d; a++)
        s->columns[a] = column_new(ctx, mix->names[a], RADIAL_FLOAT64, s->rows, &columns[a]);
    for (size_t c = 0; s->codes && c < texts; c++) {
        const radial_category *text = &mix->categories.columns[c];
        size_t count = text->level_count;
        s->codes[c] = column_new(ctx, text->name, RADIAL_TEXT, s->rows, &columns[d + c]);
        columns[d + c].levels = mix->categories.levels[c];
        s->level_bounds[c] = SCRATCH(ctx, double, (mix->components.k * count));
        for (size_t j = 0; s->level_bounds[c] && j < mix->components.k; j++)
            running_sums(count, text->shares + j * count, s->level_bounds[c] + j * count);
    }
    return columns;
}

static radial_status sample(radial_context *ctx, const radial_mixture *mix, size_t rows,
                            uint64_t seed, radial_dataset **out) {
    size_t d = mix->components.d;
    struct sampling s = {ctx, .seed = seed, .rows = rows, .categories = &mix->categories,
                         .block = max_size(LEAST_BLOCK, BLOCK_CELLS / (d + mix->categories.count))};
    struct column *columns = new_columns(ctx, mix, &s);
    TRY(prepare(ctx, mix, &s));
    size_t blocks = (rows + s.block - 1) / s.block;
    size_t threads = min_size(ctx->threads, max_size(1, rows / s.block));
    s.cell_count = round_up(min_size(rows, s.block) * d, NORMALS_AT_ONCE);
    s.index_count = round_up(2 * min_size(rows, s.block) + s.factors.k + 1, MAX_LANES);
    s.cells = pool_raw(ctx, &ctx->scratch, threads * s.cell_count, sizeof *s.cells);
    s.indices = pool_raw(ctx, &ctx->scratch, threads * s.index_count, sizeof *s.indices);
    TRY(ctx->status);
    parallel_for(threads, blocks, draw_block, &s);
    TRY(check_cancelled(ctx));
    for (size_t a = 0; a < d; a++)
        if (mix->fields[a]->is_date)
            TRY(days_to_texts(ctx, mix, a, NULL, rows, &columns[a]));
    *out = dataset_new(ctx, rows, columns, d + mix->categories.count);
    return ctx->status;
}

radial_status radial_mixture_sample(radial_context *ctx, const radial_mixture *mix, size_t rows,
                                    uint64_t seed, radial_dataset **out) {
    return CALL_MAKING(ctx, out, sample(ctx, mix, rows, seed, out));
}
