#include "mixture/infer/query.h"

#include "core/linalg.h"
#include "kernels/gaussian.h"

#include <string.h>

/* By name alone. A column that stands for a numeric input by its position is not a text. */
static const struct column *find_text(const struct view *view, const radial_dataset *data,
                                      const char *name) {
    int32_t place = dictionary_find(data->names, name);
    const struct column *column = place < 0 ? NULL : &data->columns[place];
    for (size_t a = 0; column && a < view->inputs; a++)
        if (view->features[a].column == column)
            return NULL;
    return column;
}

radial_status query_open(radial_context *ctx, const radial_mixture *mix, const radial_dataset *data,
                         size_t targets, struct query *out) {
    const struct categories *categories = &mix->categories;
    *out = (struct query){mix, ctx->isa, .density = mix->density};
    TRY(mixture_view(ctx, mix, data, targets, &out->view));
    if (categories->count == 0)
        return RADIAL_OK;
    out->texts = SCRATCH(ctx, const struct column *, categories->count);
    TRY(ctx->status);
    size_t found = out->view.inputs;
    for (size_t c = 0; c < categories->count; c++)
        found += (out->texts[c] = find_text(&out->view, data, categories->columns[c].name)) != NULL;
    if (found == 0)
        return fail(ctx, RADIAL_INVALID,
                    "the data has none of the model's columns, such as '%.100s'",
                    categories->columns[0].name);
    return categories_encode(ctx, categories, out->texts, data->rows, &out->slots);
}

struct scorer {
    const struct query *query;
    const struct query_pass *pass;
    size_t flag; /* the place among the sums of a count of tiles with missing cells; 0: none */
    atomic_bool *met_missing;
};

static bool has_far_row(const struct tile *tile, const double *q) {
    int far = 0;
#pragma omp simd reduction(| : far)
    for (size_t t = 0; t < tile->padded; t++)
        far |= !(q[t] < FARTHEST * FARTHEST);
    return far;
}

/* Copies the tile's inputs to `x`, with the far rows drawn in. */
static void draw_in(const radial_mixture *mix, const struct tile *tile, double *x) {
    size_t d = mix->components.d;
    memcpy(x, tile->x, d * TILE_STRIDE * sizeof *x);
    for (size_t t = 0; t < tile->rows; t++) {
        double factor = 1;
        for (size_t a = 0; a < d; a++)
            factor = fmin(factor, FARTHEST * mix->deviations[a] / fabs(x[a * TILE_STRIDE + t]));
        for (size_t a = 0; a < d; a++)
            x[a * TILE_STRIDE + t] *= factor;
    }
}

static void score_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct scorer *scorer = job;
    const struct query *query = scorer->query;
    const struct density *density = &query->density;
    const struct categories *categories = &query->mix->categories;
    double *row = work + density->k * TILE_STRIDE;
    struct scored_tile scored = {*tile, work, row, sums, row + 2 * TILE_STRIDE};
    if (tile->has_missing && query->view.targets > 0) {
        scored.tile.has_missing = false;
        for (size_t a = 0; a < density->d; a++)
            scored.tile.has_missing |= !all_finite(tile->rows, tile->x + a * TILE_STRIDE);
    }
    if (scored.tile.has_missing && density->missing.k == 0) {
        *scorer->met_missing = true;
        if (scorer->flag)
            sums[scorer->flag]++;
    }
    if (*scorer->met_missing)
        return;
    density_distances(density, query->isa, &scored.tile, scored.q, scored.work);
    if (scorer->pass->odds_only && has_far_row(tile, scored.q)) {
        struct tile nearer = scored.tile;
        nearer.x = scored.work;
        draw_in(query->mix, tile, scored.work);
        density_distances(density, query->isa, &nearer, scored.q,
                          scored.work + density->d * TILE_STRIDE);
    }
    if (categories->count > 0)
        categorical_kernels(query->isa)
            ->add_entries(density->k, categories->deviances, categories->count, tile->padded,
                          query->slots + tile->first * categories->count, scored.q);
    scorer->pass->visit(query, &scored);
}

/* Most data is complete, so what missing cells need is prepared only once one has been met. Ranks
 * that share the rows hear of it through the sums. */
radial_status query_sweep(radial_context *ctx, struct query *query, const struct query_pass *pass,
                          double **sums) {
    struct density *density = &query->density;
    query->job = pass->job;
    for (;;) {
        atomic_bool met_missing = false;
        struct scorer scorer = {query, pass, .met_missing = &met_missing};
        struct sweep plan = {&query->view, score_tile, &scorer,
                             .cost = density_cost(density) +
                                     query->mix->categories.count * slot_width(density->k)};
        if (pass->size)
            pass->size(query, &plan);
        size_t nearer = pass->odds_only ? density->d * TILE_STRIDE : 0;
        plan.work_count = (density->k + 2) * TILE_STRIDE +
                          max_size(plan.work_count, nearer + density_work_count(density));
        if (sums) {
            scorer.flag = plan.sum_count++;
            *sums = pool_raw(ctx, &ctx->scratch, plan.sum_count, sizeof **sums);
        }
        TRY(sweep(ctx, &plan, sums ? *sums : NULL));
        if (sums ? (*sums)[scorer.flag] == 0 : !met_missing)
            return RADIAL_OK;
        TRY(density_allow_missing(ctx, density));
    }
}

void to_responsibilities(const struct query *query, const struct scored_tile *scored,
                         size_t count) {
    gaussian_kernels(query->isa)
        ->softmax(count, query->density.peaks, scored->tile.padded, NULL, scored->q, scored->row,
                  scored->row + TILE_STRIDE);
}

void sum_by_cluster(const radial_mixture *mix, size_t rows, const double *r, double *out) {
    for (size_t j = 0; j < mix->members.k; j++, r += TILE_STRIDE) {
        double *to = out + (mix->cluster_of[j] - 1) * TILE_STRIDE;
        if (j == 0 || mix->cluster_of[j] != mix->cluster_of[j - 1]) {
            memmove(to, r, rows * sizeof *r);
            continue;
        }
#pragma omp simd
        for (size_t t = 0; t < rows; t++)
            to[t] += r[t];
    }
}

void find_largest(const struct query *query, const struct scored_tile *scored, size_t count,
                  const double *columns) {
    gaussian_kernels(query->isa)
        ->best(count, query->mix->zeros, 1, scored->tile.padded, columns, scored->row,
               scored->row + TILE_STRIDE);
}
