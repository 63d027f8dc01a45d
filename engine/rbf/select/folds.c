#include "rbf/select/folds.h"

#include "core/random.h"

size_t folds_sample_size(size_t rows, size_t width) {
    return min_size(
        rows, min_size(MOST_SAMPLE_ROWS, max_size(LEAST_SAMPLE_ROWS, MOST_SAMPLE_CELLS / width)));
}

/* No member loses more than a quarter of the rows. */
static size_t count_validation_rows(const struct rbf_job *job, size_t rows, size_t members) {
    size_t affordable = job->is_series || members <= 2 ? rows / 5 : rows * members / 8;
    size_t wanted = min_size(rows / 8, MOST_SAMPLE_CELLS / job->view.targets);
    return max_size(1, min_size(affordable, max_size(VALIDATION_ROWS, wanted)));
}

radial_status folds_new(const struct rbf_job *job, size_t count, size_t members,
                        struct folds *out) {
    radial_context *ctx = job->fit.ctx;
    struct random random = random_stream(job->options.fit.seed, 0);
    size_t held = count_validation_rows(job, count, members);
    size_t *order = SCRATCH(ctx, size_t, count); /* the validation rows come first */
    size_t *listed = SCRATCH(ctx, size_t, count);
    *out = (struct folds){
        members, job->is_series, count, SCRATCH(ctx, size_t, count), SCRATCH(ctx, bool, count),
        order};
    for (size_t m = 0; m < members; m++)
        out->places[m] = SCRATCH(ctx, uint32_t, count);
    TRY(ctx->status);
    random_order(&random, order, count);
    for (size_t i = 0, rows = job->view.rows; i < count; i++) {
        size_t start = run_start(rows, count, i), run = run_start(rows, count, i + 1) - start;
        out->rows[i] = start + (run > 1 ? random_below(&random, run) : 0);
        order[i] = job->is_series ? (count - held + i) % count : order[i];
    }
    for (size_t t = 0; t < held; t++) {
        listed[t] = out->rows[order[t]];
        out->is_held[order[t]] = true;
    }
    TRY(view_gather(ctx, &job->view, listed, held, &out->validation));
    for (size_t m = 0; m < members; m++) {
        random_order(&random, listed, count);
        for (size_t i = 0; i < count; i++)
            if (listed[i] >= held || !is_held_from(out, listed[i], m) || count == 1)
                out->places[m][out->sizes[m]++] = (uint32_t)order[listed[i]];
    }
    return RADIAL_OK;
}

radial_status folds_gather(const struct rbf_job *job, struct folds *folds) {
    radial_context *ctx = job->fit.ctx;
    size_t *places = SCRATCH(ctx, size_t, folds->count);
    struct view sample = job->view;
    TRY(ctx->status);
    if (folds->count < sample.rows) /* in order first, as the rows may be far apart */
        TRY(view_gather(ctx, &job->view, folds->rows, folds->count, &sample));
    for (size_t m = 0; m < folds->members; m++) {
        for (size_t t = 0; t < folds->sizes[m]; t++)
            places[t] = folds->places[m][t];
        TRY(view_gather(ctx, &sample, places, folds->sizes[m], &folds->training[m]));
    }
    return RADIAL_OK;
}
