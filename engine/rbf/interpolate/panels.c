/* With A = L L', a factored panel holds its columns of L' above the diagonal block, and L within.
 */
#include "rbf/interpolate/panels.h"

#include "core/linalg.h"
#include "core/parallel.h"

#include <string.h>

radial_status panels_new(radial_context *ctx, size_t n, bool whole, struct panels *out) {
    size_t width = whole ? max_size(n, 1) : n > 3000 ? 192 : n > 1200 ? 128 : n > 400 ? 64 : 32;
    size_t count = (n + width - 1) / width;
    *out = (struct panels){
        n, width, count,
        pool_raw(ctx, &ctx->scratch, width * width * count * (count + 1) / 2, sizeof(double))};
    return ctx->status;
}

struct panel panel_at(const struct panels *panels, size_t index) {
    size_t first = index * panels->width;
    return (struct panel){first, min_size(panels->width, panels->n - first),
                          panels->cells + first * (first + panels->width) / 2};
}

size_t panels_threads(const radial_context *ctx, const struct panels *panels) {
    return min_size(ctx->threads, 1 + panels->n / 192);
}

static double *panel_row(struct panel panel, size_t row) {
    return panel.cells + row * panel.width;
}

/* Takes what the rows from `top` on contribute off the panel's own rows of B, which start at `top`
 * too and are `count` wide. */
static void eliminate(struct panel panel, size_t top, size_t count, double *b) {
    multiply(panel.width, count, panel.first - top, -1, panel_row(panel, top), true, b, false, 1,
             b + (panel.first - top) * count);
}

static void substitute(struct panel panel, size_t top, size_t count, double *b) {
    eliminate(panel, top, count, b);
    lower_solve(panel.width, panel_row(panel, panel.first), false, count,
                b + (panel.first - top) * count);
}

struct factoring {
    const struct fit *fit;
    const struct panels *panels;
    size_t done; /* panels that are complete */
    bool definite;
};

/* Carries the newest complete panel into a later one. The next in line is then completed too. */
static void advance(void *job, size_t index, size_t worker) {
    struct factoring *f = job;
    struct panel panel = panel_at(f->panels, f->done + index);
    (void)worker;
    if (f->done > 0 && !must_stop(f->fit->ctx))
        substitute(panel_at(f->panels, f->done - 1), 0, panel.width, panel.cells);
    if (index == 0) {
        eliminate(panel, 0, panel.width, panel.cells);
        f->definite = cholesky(panel.width, panel_row(panel, panel.first));
    }
}

radial_status panels_factor(struct fit *fit, const struct panels *panels, bool *definite) {
    struct factoring f = {fit, panels, .definite = true};
    for (; f.done < panels->count && f.definite && !must_stop(fit->ctx); f.done++)
        parallel_for(panels_threads(fit->ctx, panels), f.done ? panels->count - f.done : 1, advance,
                     &f);
    *definite = f.definite;
    return fit_poll(fit);
}

void panels_solve(const struct panels *panels, size_t count, double *b) {
    for (size_t i = 0; i < panels->count; i++)
        substitute(panel_at(panels, i), 0, count, b);
    for (size_t i = panels->count; i-- > 0;) {
        struct panel panel = panel_at(panels, i);
        double *own = b + panel.first * count;
        lower_solve(panel.width, panel_row(panel, panel.first), true, count, own);
        multiply(panel.first, count, panel.width, -1, panel.cells, false, own, false, 1, b);
    }
}

struct inverting {
    const struct fit *fit;
    const struct panels *panels;
    size_t first_panel, work_count;
    double *work, *diagonal;
};

/* An entry of the diagonal is the squared length of a column of L^-1, which starts there. */
static void invert_columns(void *job, size_t index, size_t worker) {
    const struct inverting *in = job;
    struct panel panel = panel_at(in->panels, in->first_panel + index);
    size_t rows = in->panels->n - panel.first;
    double *columns = in->work + worker * in->work_count;
    double *diagonal = in->diagonal + panel.first;
    memset(columns, 0, rows * panel.width * sizeof *columns);
    for (size_t i = 0; i < panel.width; i++) {
        columns[i * panel.width + i] = 1;
        diagonal[i] = 0;
    }
    for (size_t i = in->first_panel + index; i < in->panels->count && !must_stop(in->fit->ctx); i++)
        substitute(panel_at(in->panels, i), panel.first, panel.width, columns);
    for (size_t t = 0; t < rows; t++, columns += panel.width)
#pragma omp simd
        for (size_t i = 0; i < panel.width; i++)
            diagonal[i] += columns[i] * columns[i];
}

radial_status panels_inverse_diagonal(struct fit *fit, const struct panels *panels, size_t first,
                                      double *out) {
    radial_context *ctx = fit->ctx;
    size_t threads = panels_threads(ctx, panels);
    struct inverting in = {fit, panels, first / panels->width,
                           (panels->n - first + panels->width) * panels->width, .diagonal = out};
    in.work = pool_raw(ctx, &ctx->scratch, threads * in.work_count, sizeof *in.work);
    TRY(ctx->status);
    parallel_for(threads, panels->count - in.first_panel, invert_columns, &in);
    return fit_poll(fit);
}
