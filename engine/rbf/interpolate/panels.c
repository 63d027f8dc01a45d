#include "rbf/interpolate/panels.h"

#include "core/linalg.h"
#include "core/parallel.h"

#include <math.h>
#include <string.h>

enum {
    CACHED_ROWS = 64,     /* of two panels, which fit in the nearest cache */
    LARGEST_GROUP = 8,    /* a pass over a panel then costs little beside its products */
    PANELS_PER_THREAD = 6 /* with fewer, a thread costs more than it saves */
};

radial_status panels_new(radial_context *ctx, size_t n, struct panels *out) {
    size_t count = (n + PANEL - 1) / PANEL;
    *out = (struct panels){
        count, pool_raw(ctx, &ctx->scratch, count * (count + 1) / 2, sizeof(double[PANEL][PANEL]))};
    return ctx->status;
}

size_t panels_threads(const radial_context *ctx, const struct panels *panels) {
    return min_size(ctx->threads, 1 + panels->count / PANELS_PER_THREAD);
}

/* How many panels are carried into another in one pass over it, to spare the memory's bandwidth. */
static size_t group_size(const struct panels *panels) {
    return min_size(LARGEST_GROUP, 1 + panels->count / 16);
}

/* Turns the rows of a panel B that belong to panels `first` .. `end` - 1 into those of U'^-1 B. Its
 * earlier rows are done, and begin at row `top`, above which they are 0. */
static void substitute(enum isa isa, const struct panels *panels, size_t top, size_t first,
                       size_t end, double *b) {
    const struct panel_kernels *kernels = panel_kernels(isa);
    for (size_t row = top, step = 0; row < end * PANEL; row += step) {
        double *own = b + (row - top) * PANEL;
        size_t panel = row / PANEL;
        step = panel < first ? min_size(CACHED_ROWS, first * PANEL - row) : PANEL;
        if (panel >= first)
            kernels->substitute(panel_row(panels, panel, row), own);
        for (size_t i = max_size(first, panel + 1); i < end; i++)
            kernels->subtract(step, panel_row(panels, i, row), own, b + (i * PANEL - top) * PANEL);
    }
}

struct factoring {
    const radial_context *ctx;
    const struct panels *panels;
    size_t newest, done, next; /* panels from `newest` to `done` were completed last */
};

/* Carries the newest complete panels into a later one. The first task completes the next group. */
static void advance(void *job, size_t index, size_t worker) {
    const struct factoring *f = job;
    (void)worker;
    for (size_t j = index ? f->next + index - 1 : f->done; j < f->next + index; j++) {
        double *cells = panel_row(f->panels, j, 0);
        if (f->done > 0 && !must_stop(f->ctx))
            substitute(f->ctx->isa, f->panels, 0, f->newest, f->done, cells);
        if (index == 0)
            substitute(f->ctx->isa, f->panels, 0, f->done, j + 1, cells);
    }
}

radial_status panels_factor(struct fit *fit, const struct panels *panels, bool *definite) {
    struct factoring f = {fit->ctx, panels};
    for (*definite = true; f.done < panels->count && *definite && !must_stop(fit->ctx);) {
        f.next = min_size(panels->count, f.done + group_size(panels));
        parallel_for(panels_threads(fit->ctx, panels), f.done ? 1 + panels->count - f.next : 1,
                     advance, &f);
        *definite = isfinite(*panels_diagonal(panels, f.next * PANEL - 1));
        f.newest = f.done;
        f.done = f.next;
    }
    return fit_poll(fit);
}

void panels_solve(const struct panels *panels, size_t count, double *b, double *energies) {
    for (size_t i = 0; i < panels->count; i++) {
        double *own = b + i * PANEL * count;
        multiply(PANEL, count, i * PANEL, -1, panel_row(panels, i, 0), true, b, false, 1, own);
        lower_solve(PANEL, panel_row(panels, i, i * PANEL), false, count, own);
    }
    for (size_t i = 0; i < panels->count * PANEL; i++)
        for (size_t o = 0; o < count; o++)
            energies[o] += b[i * count + o] * b[i * count + o];
    for (size_t i = panels->count; i-- > 0;) {
        double *own = b + i * PANEL * count;
        lower_solve(PANEL, panel_row(panels, i, i * PANEL), true, count, own);
        multiply(i * PANEL, count, PANEL, -1, panel_row(panels, i, 0), false, own, false, 1, b);
    }
}

struct inverting {
    const radial_context *ctx;
    const struct panels *panels;
    size_t first_panel, work_count;
    double *work, *diagonal;
};

/* An entry of the diagonal is the squared length of a column of U'^-1, which starts there. */
static void invert_columns(void *job, size_t index, size_t worker) {
    const struct inverting *in = job;
    size_t panel = in->first_panel + index, count = in->panels->count;
    size_t rows = (count - panel) * PANEL;
    double *columns = in->work + worker * in->work_count;
    double sums[PANEL] = {0};
    memset(columns, 0, rows * PANEL * sizeof *columns);
    for (size_t i = 0; i < PANEL; i++)
        columns[i * PANEL + i] = 1;
    for (size_t i = panel; i < count && !must_stop(in->ctx); i++)
        substitute(in->ctx->isa, in->panels, panel * PANEL, i, i + 1, columns);
    for (size_t t = 0; t < rows; t++, columns += PANEL)
#pragma omp simd
        for (size_t i = 0; i < PANEL; i++)
            sums[i] += columns[i] * columns[i];
    memcpy(in->diagonal + panel * PANEL, sums, sizeof sums);
}

radial_status panels_inverse_diagonal(struct fit *fit, const struct panels *panels, size_t first,
                                      double *out) {
    radial_context *ctx = fit->ctx;
    size_t threads = panels_threads(ctx, panels), count = panels->count - first / PANEL;
    struct inverting in = {ctx, panels, first / PANEL, count * PANEL * PANEL, .diagonal = out};
    in.work = pool_raw(ctx, &ctx->scratch, threads * in.work_count, sizeof *in.work);
    TRY(ctx->status);
    parallel_for(threads, count, invert_columns, &in);
    return fit_poll(fit);
}
