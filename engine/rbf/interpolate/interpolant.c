#include "rbf/interpolate/interpolant.h"

#include "core/linalg.h"
#include "core/parallel.h"
#include "kernels/patch.h"

#include <float.h>
#include <string.h>

/* n^3 over the seconds that LAPACK takes for an LU factorisation, on a modest core. */
static const double LU_RATE = 2e10;

/* With G the Lagrange values and H = K_FA - G K_AA / 2, the matrix is K_FF - G H' - H G'. The
 * arrays go on to a whole number of panels. */
struct assembly {
    const struct interpolation *problem;
    double sign, ridge;
    double *x;            /* the sites in the rows' order, over the width */
    double *anchor_rows;  /* all sites x anchors: that part of K, signed and with the ridge */
    double *left, *right; /* free x 2 anchors: [G H] and [H G] */
    double *columns;      /* for each panel, its rows of x transposed */
};

static bool is_indefinite(const struct interpolation *p) {
    return p->tail < basis_rows[p->basis].least_tail;
}

radial_status interpolation_prepare(struct interpolation *p, const size_t *chosen, size_t count,
                                    size_t held) {
    size_t terms = network_terms(&(struct network){.d = p->sites->d, .tail = p->tail});
    TRY(sites_anchor(p->fit->ctx, p->sites, chosen, count, terms, &p->rows));
    p->held = min_size(held, p->rows.free);
    p->diagonal = SCRATCH(p->fit->ctx, double, round_up(p->rows.free, PANEL));
    return panels_new(p->fit->ctx, p->rows.free, &p->matrix);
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

static double ridge_at(const struct assembly *s, size_t row) {
    return s->ridge / s->problem->sites->weights[s->problem->rows.order[row]];
}

static void fill_panel(void *job, size_t index, size_t worker) {
    const struct assembly *s = job;
    const struct interpolation *p = s->problem;
    enum isa isa = p->fit->ctx->isa;
    size_t panel = p->matrix.count - 1 - index; /* the tallest first */
    size_t first = panel * PANEL, d = p->sites->d, rank = 2 * p->rows.anchors;
    (void)worker;
    if (must_stop(p->fit->ctx))
        return;
    transpose(PANEL, d, s->x + first * d, s->columns + first * d);
    for (size_t row = 0; row <= first; row += PANEL) {
        double *block = panel_row(&p->matrix, panel, row);
        panel_kernels(isa)->distances(PANEL, d, s->x + row * d, s->columns + first * d, block);
        basis_kernels(isa)->activate(p->basis, 1, (size_t)PANEL * PANEL, block, NULL);
    }
    multiply(first + PANEL, PANEL, rank, -1, s->left, false, s->right + first * rank, true, s->sign,
             panel_row(&p->matrix, panel, 0));
    for (size_t i = first; i < first + PANEL; i++)
        *panels_diagonal(&p->matrix, i) += i < p->rows.free ? ridge_at(s, i) : INERT;
}

static radial_status assemble(const struct interpolation *p, double width, struct assembly *s) {
    radial_context *ctx = p->fit->ctx;
    size_t d = p->sites->d;
    size_t free = p->rows.free;
    size_t anchors = p->rows.anchors;
    size_t room = round_up(free + anchors, PANEL);
    s->x = SCRATCH(ctx, double, (room * d));
    s->columns = pool_raw(ctx, &ctx->scratch, room * d, sizeof(double));
    s->anchor_rows = SCRATCH(ctx, double, (room * anchors));
    s->left = SCRATCH(ctx, double, 2 * room * anchors);
    s->right = SCRATCH(ctx, double, 2 * room * anchors);
    double *halves = SCRATCH(ctx, double, (free * anchors));
    TRY(ctx->status);
    for (size_t i = 0; i < free + anchors; i++)
        for (size_t a = 0; a < d; a++)
            s->x[i * d + a] = p->sites->x[p->rows.order[i] * d + a] / (p->units[a] * width);
    for (size_t i = 0; i < free + anchors; i++)
        for (size_t a = 0; a < anchors; a++)
            s->anchor_rows[i * anchors + a] =
                squared_distance(d, s->x + i * d, s->x + (free + a) * d);
    basis_kernels(ctx->isa)->activate(p->basis, 1, room * anchors, s->anchor_rows, NULL);
    for (size_t i = 0; i < room * anchors; i++)
        s->anchor_rows[i] *= s->sign;
    for (size_t a = 0; a < anchors; a++)
        s->anchor_rows[(free + a) * anchors + a] += ridge_at(s, free + a);
    multiply(free, anchors, anchors, 0.5, p->rows.lagrange, false, s->anchor_rows + free * anchors,
             false, 0, halves);
    for (size_t i = 0; i < free; i++)
        for (size_t a = 0; a < anchors; a++) {
            size_t from = i * anchors + a;
            size_t to = from + i * anchors;
            s->left[to] = s->right[to + anchors] = p->rows.lagrange[from];
            s->right[to] = s->left[to + anchors] = s->anchor_rows[from] - halves[from];
        }
    parallel_for(panels_threads(ctx, &p->matrix), p->matrix.count, fill_panel, s);
    return fit_poll(p->fit);
}

/* For a tail shorter than the kernel calls for. The held sites' unit vectors ride along. */
static radial_status solve_indefinite(const struct interpolation *p, double *y, bool *solved) {
    size_t outputs = p->sites->outputs;
    size_t free = p->rows.free;
    size_t count = outputs + p->held;
    double *sides = SCRATCH(p->fit->ctx, double, (free * count));
    double *square = SCRATCH(p->fit->ctx, double, (free * free));
    TRY(p->fit->ctx->status);
    for (size_t i = 0; i < free; i++) {
        for (size_t j = 0; j <= i; j++)
            square[i * free + j] = square[j * free + i] =
                panel_row(&p->matrix, i / PANEL, j)[i % PANEL];
        memcpy(sides + i * count, y + i * outputs, outputs * sizeof *y);
        if (i + p->held >= free)
            sides[i * count + count - (free - i)] = 1;
    }
    double deadline = p->fit->ctx->deadline; /* which LAPACK would not heed */
    if (deadline > 0 && radial_clock() + pow((double)free, 3) / LU_RATE > deadline)
        return fail_because(p->fit->ctx, "time_limit", "time_limit",
                            "'time_limit' is too short to solve for %zu rows with so short a tail",
                            free);
    TRY(general_solve(p->fit->ctx, free, square, count, sides, solved));
    for (size_t i = 0; i < free; i++) {
        memcpy(y + i * outputs, sides + i * count, outputs * sizeof *y);
        if (i + p->held >= free)
            p->diagonal[i] = sides[i * count + count - (free - i)];
    }
    return RADIAL_OK;
}

static double mean_log_pivot(const struct interpolation *p, size_t first) {
    double sum = 0;
    for (size_t i = first; i < p->rows.free; i++)
        sum += 2 * log(*panels_diagonal(&p->matrix, i));
    return sum / (double)(p->rows.free - first);
}

/* Replaces y by A^-1 y, and sets the variance and the pivot. */
static radial_status solve_free(const struct interpolation *p, double *y, struct interpolant *out,
                                bool *solved) {
    size_t n = p->rows.free, outputs = p->sites->outputs;
    out->variance = 1;
    if (is_indefinite(p) && n > 0)
        return solve_indefinite(p, y, solved);
    TRY(panels_factor(p->fit, &p->matrix, solved));
    if (!*solved || n == 0)
        return RADIAL_OK;
    double *padded = SCRATCH(p->fit->ctx, double, round_up(n, PANEL) * outputs);
    double *energies = SCRATCH(p->fit->ctx, double, outputs);
    TRY(p->fit->ctx->status);
    memcpy(padded, y, n * outputs * sizeof *y);
    panels_solve(&p->matrix, outputs, padded, energies);
    memcpy(y, padded, n * outputs * sizeof *y);
    double logarithm = mean_log_pivot(p, 0);
    for (size_t o = 0; o < outputs; o++) /* a target that the tail explains has no say */
        logarithm += energies[o] > 0 ? log(energies[o] / (double)n) / (double)outputs : 0;
    out->variance = exp(logarithm);
    out->pivot = exp(mean_log_pivot(p, n * 7 / 8));
    return RADIAL_OK;
}

radial_status interpolant_solve(const struct interpolation *p, struct interpolant *out) {
    radial_context *ctx = p->fit->ctx;
    struct pool mark = ctx->scratch;
    const struct anchored *rows = &p->rows;
    size_t outputs = p->sites->outputs;
    size_t count = rows->free + rows->anchors;
    double size = kernel_size(p->basis, 2 * p->radius / out->setting.width);
    out->ridge = p->ridge + out->setting.softness * size;
    struct assembly s = {p, basis_sign(p->basis), out->ridge};
    double *a = out->weights;
    double *anchors_a = a + rows->free * outputs;
    double *anchors_y = SCRATCH(ctx, double, (rows->anchors * outputs));
    TRY(assemble(p, out->setting.width, &s));
    for (size_t i = 0; i < count; i++)
        memcpy(a + i * outputs, p->sites->y + rows->order[i] * outputs, outputs * sizeof *a);
    memcpy(anchors_y, anchors_a, rows->anchors * outputs * sizeof *a);
    multiply(rows->free, outputs, rows->anchors, -1, rows->lagrange, false, anchors_y, false, 1, a);
    bool solved = false;
    TRY(solve_free(p, a, out, &solved));
    out->rounding = INFINITY;
    if (solved) {
        multiply(rows->anchors, outputs, rows->free, -1, rows->lagrange, true, a, false, 0,
                 anchors_a);
        multiply(rows->anchors, outputs, count, -1, s.anchor_rows, true, a, false, 1, anchors_y);
        multiply(rows->terms, outputs, rows->anchors, 1, rows->coefficients, false, anchors_y,
                 false, 0, a + count * outputs);
        out->pivot /= size;
        out->rounding = DBL_EPSILON * size * sqrt(dot(count * outputs, a, a) / (double)outputs);
        for (size_t i = 0; i < count * outputs; i++)
            a[i] *= s.sign;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status interpolant_leave_out(const struct interpolation *p, const struct interpolant *solved,
                                    double **misses, double *error) {
    size_t outputs = p->sites->outputs, first = p->rows.free - p->held;
    double *miss = SCRATCH(p->fit->ctx, double, (p->held * outputs));
    double sum = 0, total = 0;
    TRY(p->fit->ctx->status);
    if (!is_indefinite(p))
        TRY(panels_inverse_diagonal(p->fit, &p->matrix, first, p->diagonal));
    for (size_t i = first; i < p->rows.free; i++) {
        double weight = p->sites->weights[p->rows.order[i]];
        misses[p->rows.order[i]] = miss;
        for (size_t o = 0; o < outputs; o++, miss++) {
            *miss = basis_sign(p->basis) * solved->weights[i * outputs + o] / p->diagonal[i];
            *miss += copysign(solved->rounding, *miss); /* which the formula does not see */
            sum += weight * *miss * *miss;
            total += weight;
        }
    }
    *error = p->held ? sum / total : NAN;
    return RADIAL_OK;
}
