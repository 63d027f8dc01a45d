/* Filling each missing cell with its mean under the mixture, given the rest of its row. */
#include "kernels/gaussian.h"
#include "mixture/infer/score.h"

struct imputation {
    const struct view *view;
    double **columns; /* NULL for an input without gaps */
};

static void impute_tile(const struct scoring *scoring, const struct tile *tile, double *q,
                        double *work) {
    const struct imputation *job = scoring->job;
    const struct density *density = scoring->density;
    if (tile->has_missing)
        gaussian_kernels(scoring->isa)
            ->softmax(density->k, density->peaks, tile->padded, NULL, q, work, work + TILE_STRIDE);
    for (size_t t = 0; tile->has_missing && t < tile->rows; t++)
        if (row_has_gap(tile, density->d, t))
            gaps_kernels(scoring->isa)
                ->impute(&density->gaps, density->k, tile->x + t, q + t, job->columns,
                         tile->first + t, work);
    for (size_t a = 0; a < density->d; a++) {
        const struct feature *feature = &job->view->features[a];
        if (!job->columns[a])
            continue;
        double *cells = job->columns[a] + tile->first;
        column_read(feature->column, tile->first, tile->rows, work);
        for (size_t t = 0; t < tile->rows; t++)
            cells[t] = isnan(work[t]) ? cells[t] + feature->shift : work[t];
    }
}

static bool has_gap(const struct column *column, size_t rows) {
    for (size_t t = 0; t < rows; t++)
        if (isnan(column_number(column, t)))
            return true;
    return false;
}

static radial_status impute(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, radial_dataset **out) {
    struct view view;
    TRY(mixture_view(ctx, mix, data, 0, &view));
    mute_common_inputs(mix, &view);
    struct imputation job = {&view, SCRATCH(ctx, double *, view.inputs)};
    struct column *columns =
        pool_copy(ctx, &ctx->scratch, data->columns, data->count, sizeof *columns);
    TRY(ctx->status);
    for (size_t a = 0; a < view.inputs; a++) {
        const struct column *old = view.features[a].column;
        struct column *filled = &columns[old - data->columns];
        if (!has_gap(old, data->rows))
            continue;
        job.columns[a] = column_new(ctx, old->name, RADIAL_FLOAT64, data->rows, filled);
        filled->series = old->series;
        filled->offset = old->offset;
    }
    *out = dataset_like(ctx, data, data->rows, columns, data->count);
    return mixture_score(ctx, mix, &view, impute_tile, &job, 0);
}

radial_status radial_mixture_impute(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, impute(ctx, mix, data, out));
}
