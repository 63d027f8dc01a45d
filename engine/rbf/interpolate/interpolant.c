#include "rbf/interpolate/interpolant.h"

#include "core/linalg.h"
#include "core/parallel.h"
#include "kernels/pack.h"
#include "kernels/products.h"

#include <float.h>
#include <string.h>

enum { ROWS_AT_ONCE = 8 };

/* n^3 over the seconds that LAPACK takes for an LU factorisation, on a modest core. */
static const double LU_RATE = 2e10;

/* With G the Lagrange values and H = K_FA - G K_AA / 2, the matrix is K_FF - G H' - H G'. */
struct assembly {
    const struct interpolation *problem;
    double sign, ridge;
    double *x;            /* the sites in the rows' order, over the width */
    double *ones;         /* ROWS_AT_ONCE x d */
    double *anchor_rows;  /* all sites x anchors: that part of K */
    double *left, *right; /* free x 2 anchors: [G H] and [H G] */
    double *work;
    size_t work_count;
};

static bool is_indefinite(const struct interpolation *p) {
    return p->tail < basis_rows[p->basis].least_tail;
}

radial_status interpolation_prepare(struct interpolation *p, const size_t *chosen, size_t count,
                                    size_t held) {
    size_t terms = network_terms(&(struct network){.d = p->sites->d, .tail = p->tail});
    TRY(sites_anchor(p->fit->ctx, p->sites, chosen, count, terms, &p->rows));
    p->held = min_size(held, p->rows.free);
    return panels_new(p->fit->ctx, p->rows.free, is_indefinite(p), &p->matrix);
}

double kernel_size(enum basis basis, double reach) {
    switch (basis) {
    case BASIS_MULTIQUADRIC: return sqrt(1 + reach * reach);
    case BASIS_THIN_PLATE: return reach * reach * fmax(0.5, fabs(log(reach)));
    case BASIS_CUBIC: return reach * reach * reach;
    default: return 1;
    }
}

bool choosing_is_over(const struct fit *fit) {
    return fit->stopped || fit->iterations >= fit_iterations(fit, SIZE_MAX);
}

radial_status fail_overflow(radial_context *ctx) {
    return fail(ctx, RADIAL_NUMERIC,
                "the kernel overflows at this width and these inputs: try scale = true");
}

/* Columns `first` on of the signed kernel with its ridge, down to the end of their diagonal. */
static void fill_kernel(const struct assembly *s, struct panel panel, double *work) {
    const struct interpolation *p = s->problem;
    enum isa isa = p->fit->ctx->isa;
    size_t d = p->sites->d;
    size_t rows = panel.first + panel.width;
    double *tile = work + ROWS_AT_ONCE * TILE_STRIDE;
    for (size_t column = 0; column < panel.width; column += TILE_ROWS) {
        size_t count = min_size(TILE_ROWS, panel.width - column);
        size_t padded = round_up(count, TILE_PADDING);
        memset(tile, 0, d * TILE_STRIDE * sizeof *tile);
        pack_kernels(isa)->to_columns(d, count, s->x + (panel.first + column) * d, d, tile);
        for (size_t row = 0; row < rows; row += ROWS_AT_ONCE) {
            size_t height = min_size(ROWS_AT_ONCE, rows - row);
            products_kernels(isa)->distances(height, d, s->ones, s->x + row * d, padded, tile,
                                             work);
            basis_kernels(isa)->activate(p->basis, height, padded, work, NULL);
            for (size_t i = 0; i < height; i++)
                pack_kernels(isa)->standardise(count, work + i * TILE_STRIDE, 0, s->sign,
                                               panel.cells + (row + i) * panel.width + column);
        }
    }
    for (size_t i = panel.first; i < rows; i++)
        panel.cells[i * panel.width + i - panel.first] +=
            s->ridge / p->sites->weights[p->rows.order[i]];
}

static void fill_panel(void *job, size_t index, size_t worker) {
    const struct assembly *s = job;
    const struct panels *matrix = &s->problem->matrix;
    struct panel panel = panel_at(matrix, matrix->count - 1 - index); /* the tallest first */
    size_t rank = 2 * s->problem->rows.anchors;
    if (must_stop(s->problem->fit->ctx))
        return;
    fill_kernel(s, panel, s->work + worker * s->work_count);
    multiply(panel.first + panel.width, panel.width, rank, -1, s->left, false,
             s->right + panel.first * rank, true, 1, panel.cells);
}

static radial_status assemble(const struct interpolation *p, double width, struct assembly *s) {
    radial_context *ctx = p->fit->ctx;
    size_t d = p->sites->d;
    size_t free = p->rows.free;
    size_t anchors = p->rows.anchors;
    size_t threads = panels_threads(ctx, &p->matrix);
    s->work_count = (ROWS_AT_ONCE + d) * TILE_STRIDE;
    s->work = pool_raw(ctx, &ctx->scratch, threads * s->work_count, sizeof(double));
    s->x = SCRATCH(ctx, double, (free + anchors) * d);
    s->ones = SCRATCH(ctx, double, (ROWS_AT_ONCE * d));
    s->anchor_rows = SCRATCH(ctx, double, (free + anchors) * anchors);
    s->left = SCRATCH(ctx, double, 2 * free * anchors);
    s->right = SCRATCH(ctx, double, 2 * free * anchors);
    double *halves = SCRATCH(ctx, double, (free * anchors));
    TRY(ctx->status);
    for (size_t i = 0; i < ROWS_AT_ONCE * d; i++)
        s->ones[i] = 1;
    for (size_t i = 0; i < free + anchors; i++)
        for (size_t a = 0; a < d; a++)
            s->x[i * d + a] = p->sites->x[p->rows.order[i] * d + a] / (p->units[a] * width);
    fill_kernel(s, (struct panel){free, anchors, s->anchor_rows}, s->work);
    multiply(free, anchors, anchors, 0.5, p->rows.lagrange, false, s->anchor_rows + free * anchors,
             false, 0, halves);
    for (size_t i = 0; i < free; i++)
        for (size_t a = 0; a < anchors; a++) {
            size_t from = i * anchors + a;
            size_t to = from + i * anchors;
            s->left[to] = s->right[to + anchors] = p->rows.lagrange[from];
            s->right[to] = s->left[to + anchors] = s->anchor_rows[from] - halves[from];
        }
    parallel_for(threads, p->matrix.count, fill_panel, s);
    return fit_poll(p->fit);
}

/* For a tail shorter than the kernel calls for. The held sites' unit vectors ride along. */
static radial_status solve_indefinite(const struct interpolation *p, double *y, double *diagonal,
                                      bool *solved) {
    size_t outputs = p->sites->outputs;
    size_t free = p->rows.free;
    size_t count = outputs + p->held;
    double *sides = SCRATCH(p->fit->ctx, double, (free * count));
    TRY(p->fit->ctx->status);
    for (size_t i = 0; i < free; i++) {
        memcpy(sides + i * count, y + i * outputs, outputs * sizeof *y);
        if (i + p->held >= free)
            sides[i * count + count - (free - i)] = 1;
    }
    double deadline = p->fit->ctx->deadline; /* which LAPACK would not heed */
    if (deadline > 0 && radial_clock() + pow((double)free, 3) / LU_RATE > deadline)
        return fail_because(p->fit->ctx, "time_limit", "time_limit",
                            "'time_limit' is too short to solve for %zu rows with so short a tail",
                            free);
    TRY(general_solve(p->fit->ctx, free, p->matrix.cells, count, sides, solved));
    for (size_t i = 0; i < free; i++) {
        memcpy(y + i * outputs, sides + i * count, outputs * sizeof *y);
        if (i + p->held >= free)
            diagonal[i] = sides[i * count + count - (free - i)];
    }
    return RADIAL_OK;
}

static radial_status solve_free(const struct interpolation *p, double *y, double *diagonal,
                                bool *solved) {
    if (is_indefinite(p) && p->rows.free > 0)
        return solve_indefinite(p, y, diagonal, solved);
    TRY(panels_factor(p->fit, &p->matrix, solved));
    if (!*solved)
        return RADIAL_OK;
    panels_solve(&p->matrix, p->sites->outputs, y);
    return panels_inverse_diagonal(p->fit, &p->matrix, p->rows.free - p->held, diagonal);
}

static void judge(const struct interpolation *p, const double *diagonal, struct interpolant *out) {
    size_t outputs = p->sites->outputs;
    size_t cells = (p->rows.free + p->rows.anchors) * outputs;
    double sum = 0;
    double total = DBL_MIN;
    for (size_t i = p->rows.free - p->held, t = 0; i < p->rows.free; i++)
        for (size_t o = 0; o < outputs; o++, t++) {
            double weight = p->sites->weights[p->rows.order[i]];
            out->misses[t] = out->weights[i * outputs + o] / diagonal[i];
            sum += weight * out->misses[t] * out->misses[t];
            total += weight;
        }
    out->error = sum / total;
    out->rounding = DBL_EPSILON * kernel_size(p->basis, 2 * p->radius / out->width) *
                    sqrt(dot(cells, out->weights, out->weights) / (double)outputs);
}

radial_status interpolant_solve(const struct interpolation *p, struct interpolant *out) {
    radial_context *ctx = p->fit->ctx;
    struct pool mark = ctx->scratch;
    const struct anchored *rows = &p->rows;
    size_t outputs = p->sites->outputs;
    size_t count = rows->free + rows->anchors;
    struct assembly s = {p, p->basis == BASIS_MULTIQUADRIC ? -1 : 1, out->ridge};
    double *a = out->weights;
    double *anchors_a = a + rows->free * outputs;
    double *anchors_y = SCRATCH(ctx, double, (rows->anchors * outputs));
    double *diagonal = SCRATCH(ctx, double, rows->free);
    TRY(assemble(p, out->width, &s));
    for (size_t i = 0; i < count; i++)
        memcpy(a + i * outputs, p->sites->y + rows->order[i] * outputs, outputs * sizeof *a);
    memcpy(anchors_y, anchors_a, rows->anchors * outputs * sizeof *a);
    multiply(rows->free, outputs, rows->anchors, -1, rows->lagrange, false, anchors_y, false, 1, a);
    bool solved = false;
    TRY(solve_free(p, a, diagonal, &solved));
    out->error = out->rounding = INFINITY;
    if (solved) {
        multiply(rows->anchors, outputs, rows->free, -1, rows->lagrange, true, a, false, 0,
                 anchors_a);
        multiply(rows->anchors, outputs, count, -1, s.anchor_rows, true, a, false, 1, anchors_y);
        multiply(rows->terms, outputs, rows->anchors, 1, rows->coefficients, false, anchors_y,
                 false, 0, a + count * outputs);
        judge(p, diagonal, out);
        for (size_t i = 0; i < count * outputs; i++)
            a[i] *= s.sign;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
