/* An input that is a formula of the others, such as a ratio, bends the rows into a thin sheet,
 * which Gaussians can only tile. It tells nothing new, so the search does without it. */
#include "mixture/select/condition.h"

#include "core/linalg.h"

#include <string.h>

#define REDUNDANT 1e-10 /* a term with no more variance of its own is left out */

/* Orthonormal terms, by Gram and Schmidt. */
struct basis {
    size_t rows, count;
    double *terms; /* with room for one more */
};

static double *next_term(const struct basis *b) {
    return b->terms + b->count * b->rows;
}

/* Leaves of the next term what the others do not explain, and returns its share of the variance. */
static double unexplained(const struct basis *b) {
    double *x = next_term(b);
    double total = 0;
    for (size_t i = 0; i < b->count; i++) {
        const double *term = b->terms + i * b->rows;
        double along = dot(b->rows, term, x);
        for (size_t t = 0; t < b->rows; t++)
            x[t] -= along * term[t];
        total = i == 0 ? dot(b->rows, x, x) : total; /* the first term is the constant */
    }
    return b->count > 0 ? dot(b->rows, x, x) / total : 1;
}

/* Takes what unexplained has left, unless that is nothing or not a number. */
static void keep_term(struct basis *b, double share) {
    double *x = next_term(b);
    double length = sqrt(dot(b->rows, x, x));
    for (size_t t = 0; t < b->rows; t++)
        x[t] /= length;
    b->count += share > REDUNDANT;
}

static radial_status basis_new(radial_context *ctx, size_t rows, size_t most, struct basis *b) {
    *b = (struct basis){rows, 0, SCRATCH(ctx, double, ((most + 2) * rows))};
    TRY(ctx->status);
    for (size_t t = 0; t < rows; t++)
        b->terms[t] = 1;
    keep_term(b, 1);
    return RADIAL_OK;
}

/* The complete rows of a sample, an input after another. */
static radial_status complete_rows(radial_context *ctx, const struct view *view, uint64_t seed,
                                   double **cells, size_t *rows) {
    struct view few;
    double *row = SCRATCH(ctx, double, view_width(view));
    *cells = SCRATCH(ctx, double, (DERIVED_ROWS * view->inputs));
    TRY(view_sample(ctx, view, DERIVED_ROWS, seed, &few));
    for (size_t t = 0; t < few.rows; t++) {
        view_row(&few, t, row);
        for (size_t a = 0; a < few.inputs; a++)
            (*cells)[a * DERIVED_ROWS + *rows] = row[a];
        *rows += all_finite(few.inputs, row);
    }
    return RADIAL_OK;
}

radial_status find_derived(radial_context *ctx, const struct view *view, uint64_t seed,
                           bool *derived) {
    struct pool mark = ctx->scratch;
    size_t d = view->inputs;
    size_t n = 0;
    double *cells = NULL;
    struct basis lines;
    struct basis logs;
    if (d < 2 || d > MOST_DERIVED_INPUTS)
        return ctx->status;
    TRY(complete_rows(ctx, view, seed, &cells, &n));
    TRY(basis_new(ctx, n, d, &lines));
    TRY(basis_new(ctx, n, d, &logs));
    for (size_t a = 0; a < d && ROWS_PER_TERM * lines.count < n; a++) {
        const struct feature *feature = &view->features[a];
        const double *x = cells + a * DERIVED_ROWS;
        memcpy(next_term(&lines), x, n * sizeof *x);
        for (size_t t = 0; t < n; t++)
            next_term(&logs)[t] = log(fabs(x[t] / feature->scale + feature->shift));
        double by_line = unexplained(&lines);
        double by_logs = unexplained(&logs);
        derived[a] =
            by_line > REDUNDANT && by_logs < fmin(MOST_UNEXPLAINED, MOST_OF_LINEAR * by_line);
        if (derived[a])
            continue;
        keep_term(&lines, by_line);
        keep_term(&logs, by_logs);
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
