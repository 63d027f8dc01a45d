/* What all of this folder needs: samples of rows, and the models' public calls. */
#ifndef EVALUATE_ROWS_H
#define EVALUATE_ROWS_H

#include "core/random.h"
#include "data/view.h"
#include "radial/evaluate.h"

/* Makes a public call within this one, and keeps its failure. */
#define NESTED(ctx, call) ((ctx)->status == RADIAL_OK ? (ctx)->status = (call) : (ctx)->status)

/* A row from run `run` of `runs` equal ones, so that a sample covers a sorted table evenly. */
static inline size_t sampled_row(size_t rows, size_t runs, size_t run, uint64_t seed) {
    double length = (double)rows / (double)runs;
    size_t first = (size_t)(length * (double)run);
    size_t end = run + 1 < runs ? (size_t)(length * (double)(run + 1)) : rows;
    return first + scramble(scramble(seed) + run) % max_size(end - first, 1);
}

/* At most `most` of the rows, in their order. NULL on failure. */
const radial_dataset *rows_sample(radial_context *ctx, const radial_dataset *data, size_t most,
                                  uint64_t seed);

/* Checks that there are rows, and their weights. The view has no features. */
radial_status rows_weigh(radial_context *ctx, const radial_dataset *data, struct view *out);
void rows_weights(const struct view *weighed, size_t first, size_t count, double *out);

/* A number for each row by which a column sorts: its own, or a date's seconds. Other texts give
 * their codes, and `is_ordered` false. In scratch memory; NaN where missing. */
radial_status rows_keys(radial_context *ctx, const struct column *column, size_t rows,
                        double **keys, bool *is_ordered);

/* Releases an object that a public call made when the present call returns. */
static inline radial_status release_later(radial_context *ctx, void *object) {
    return object ? pool_defer(ctx, &ctx->scratch, object_release, object) : ctx->status;
}

#endif
