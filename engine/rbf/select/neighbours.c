#include "rbf/select/neighbours.h"

#include "rbf/select/constants.h"
#include "rbf/train/outputs.h"

#include <string.h>

static size_t nearest_row(const struct view *rows, size_t row, double *distances) {
    size_t nearest = 0;
    memset(distances, 0, rows->rows * sizeof *distances);
    for (size_t a = 0; a < rows->inputs; a++) {
        const double *x = gathered_cells(rows, a);
        double own = x[row];
#pragma omp simd
        for (size_t t = 0; t < rows->rows; t++)
            distances[t] += (x[t] - own) * (x[t] - own);
    }
    double least = distances[row] = INFINITY;
    for (size_t t = 0; t < rows->rows; t++)
        if (distances[t] < least)
            least = distances[nearest = t];
    return nearest;
}

radial_status errors_cluster(const struct rbf_job *job, const struct view *rows,
                             const struct network *net, bool *out) {
    radial_context *ctx = job->fit.ctx;
    struct pool mark = ctx->scratch;
    struct held_out fitted;
    double products = 0, squares = 0, product_squares = 0;
    double *distances = SCRATCH(ctx, double, NEIGHBOUR_ROWS);
    TRY(view_slice(ctx, rows, 0, min_size(rows->rows, NEIGHBOUR_ROWS), &fitted.view));
    TRY(network_outputs(ctx, net, &fitted.view, &fitted.outputs));
    for (size_t t = 0; t < min_size(rows->rows, NEIGHBOUR_PAIRS); t++) {
        size_t other = nearest_row(&fitted.view, t, distances);
        double product = 0;
        for (size_t o = 0; o < rows->targets; o++) {
            double own = held_out_error(&fitted, t, o), theirs = held_out_error(&fitted, other, o);
            product += own * theirs;
            squares += (own * own + theirs * theirs) / 2;
        }
        products += product;
        product_squares += product * product;
    }
    /* A pair of mutual neighbours counts twice. */
    *out = products > LEAST_CORRELATION * squares &&
           products > CORRELATION_ERRORS * sqrt(2 * product_squares);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
