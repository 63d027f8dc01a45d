/* The E-step, on every path and instruction set, against the textbook's formulas row by row. */
#include "support.h"

#include "core/linalg.h"
#include "core/random.h"
#include "mixture/em/expect.h"

#include <string.h>

enum { ROWS = 300, MOST = 18, MOST_K = 10 };

struct problem {
    struct components c;
    double x[ROWS * MOST];
};

static void draw(radial_context *ctx, struct problem *p, double apart, double missing) {
    struct random random = random_stream(p->c.k, p->c.d);
    struct components *c = &p->c;
    size_t d = c->d;
    components_allocate(ctx, &ctx->scratch, c);
    for (size_t j = 0; j < c->k; j++) {
        c->weights[j] = 2 * (double)(j + 1) / (double)(c->k * (c->k + 1));
        double tilt = random_uniform(&random);
        for (size_t a = 0; a < d; a++) {
            c->means[j * d + a] = apart * random_normal(&random);
            for (size_t b = c->diagonal ? a : 0; b < (c->diagonal ? a + 1 : d); b++)
                covariance_of(c, j)[c->diagonal ? a : a * d + b] =
                    (a == b) * (1 + (double)(a * j % 3) / 4) + tilt * cos((double)a - (double)b);
        }
    }
    for (size_t t = 0, j = 0; t < ROWS; t++, j = j + 1 < c->k ? j + 1 : 0)
        for (size_t a = 0; a < d; a++)
            p->x[t * d + a] = random_uniform(&random) < missing
                                  ? NAN
                                  : c->means[j * d + a] + random_normal(&random);
}

/* Returns the row's log density under component j, and gives its conditional mean and covariance.
 */
static double condition(const struct components *c, size_t j, const double *x, double *mean,
                        double *spread) {
    size_t d = c->d;
    double log_density = 0;
    for (size_t i = 0; i < d * d; i++)
        spread[i] = covariance_entry(c, j, i / d, i % d);
    memcpy(mean, c->means + j * d, d * sizeof *mean);
    for (size_t a = 0; a < d; a++) { /* one cell at a time, by the chain rule */
        if (isnan(x[a]))
            continue;
        double column[MOST];
        double surprise = x[a] - mean[a];
        memcpy(column, spread + a * d, d * sizeof *column);
        log_density -= (log(2 * M_PI * column[a]) + surprise * surprise / column[a]) / 2;
        for (size_t b = 0; b < d; b++) {
            mean[b] += column[b] / column[a] * surprise;
            for (size_t i = 0; i < d; i++)
                spread[b * d + i] -= column[b] * column[i] / column[a];
        }
    }
    return log_density;
}

/* Takes the row's share of everything off `m`, which should end as zeros. */
static void take_off_row(const struct components *c, const double *x, struct moments *m,
                         double *drift) {
    static double means[MOST_K][MOST];
    static double spreads[MOST_K][MOST * MOST];
    size_t d = c->d;
    long double joint[MOST_K] = {0};
    long double sum = 0;
    for (size_t j = 0; j < c->k; j++)
        sum += joint[j] = c->weights[j] * expl(condition(c, j, x, means[j], spreads[j]));
    m->log_likelihood -= (double)logl(sum);
    for (size_t j = 0; j < c->k; j++) {
        double r = (double)(joint[j] / sum);
        m->entropy += r > 0 ? r * log(r) : 0;
        m->counts[j] -= r;
        for (size_t a = 0; a < d; a++)
            drift[j * d + a] += r * (means[j][a] -= m->means[j * d + a]);
        for (size_t i = 0; i < d * d; i += m->diagonal ? d + 1 : 1)
            m->scatters[m->diagonal ? j * d + i / d : j * d * d + i] -=
                r * (means[j][i / d] * means[j][i % d] + spreads[j][i]);
    }
}

static radial_status view_of(radial_context *ctx, const struct problem *p, struct view *view) {
    size_t d = p->c.d;
    struct column *columns = SCRATCH(ctx, struct column, d);
    TRY(view_new(ctx, ROWS, d, 0, view));
    for (size_t a = 0; a < d; a++) {
        columns[a] = (struct column){.cells = (const char *)(p->x + a),
                                     .stride = (ptrdiff_t)(d * sizeof(double))};
        view->features[a] = plain_feature(&columns[a]);
    }
    return RADIAL_OK;
}

static radial_status compare(radial_context *ctx, struct components shape, bool diagonal,
                             double apart, double missing, bool single) {
    static struct problem p;
    size_t d = shape.d;
    p.c = shape;
    draw(ctx, &p, apart, missing);
    struct view view;
    struct moments m;
    TRY(view_of(ctx, &p, &view));
    view.has_missing = missing > 0;
    TRY(moments_new(ctx, shape.k, d, diagonal, &m));
    TRY(expect(ctx, &view, &p.c, (struct expect_options){.single = single}, &m));
    double drift[MOST_K * MOST] = {0};
    for (size_t t = 0; t < ROWS; t++)
        take_off_row(&p.c, p.x + t * d, &m, drift);
    size_t scatter_cells = shape.k * (diagonal ? d : d * d);
    double left = dot(shape.k, m.counts, m.counts) + dot(shape.k * d, drift, drift) +
                  dot(scatter_cells, m.scatters, m.scatters);
    double error = sqrt(left) + fabs(m.log_likelihood) + fabs(m.entropy);
    bool rounds = single && d > 5 && apart < 100;
    assert_close(0, error, rounds ? 3e-4 * ROWS : 1e-10 * (1 + apart));
    if (rounds && !shape.shared && missing == 0)
        assert_true(error > 1e-8); /* or single precision was not tested */
    return RADIAL_OK;
}

static void matches_the_formulas(void **state) {
    (void)state;
    const size_t sizes[][2] = {{1, 1}, {3, 2}, {9, 5}, {2, 7}, {10, 8}, {3, 6}, {5, MOST}};
    const double aparts[] = {0.5, 4, 1e4}; /* overlapping, apart, and far from the origin */
    radial_context *ctx = radial_context_new(NULL);
    for (ctx->isa = ISA_BASELINE; ctx->isa <= isa_detect(); ctx->isa++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            for (unsigned form = 0; form < 32; form++) {
                struct components shape = {sizes[i][0], sizes[i][1], .shared = form & 1,
                                           .diagonal = form & 2};
                assert_ok(ctx,
                          CALL(ctx, compare(ctx, shape, form & 4, aparts[(form + i + ctx->isa) % 3],
                                            form & 8 ? 0.2 : 0, form & 16)));
            }
    radial_context_free(ctx);
}

/* The model is well conditioned, so it cannot warn that the rows lie in a plane. */
static radial_status collapse(radial_context *ctx) {
    static struct problem p;
    p.c = (struct components){8, 12};
    draw(ctx, &p, 0.5, 0);
    for (size_t i = 0; i < ROWS * p.c.d; i++)
        p.x[i] = i % p.c.d < 2 ? p.x[i]
                 : i % 2       ? 1.1
                               : 0.3 * p.x[i - 2] - 0.9 * p.x[i / p.c.d * p.c.d + 1];
    struct view view;
    struct moments m;
    TRY(view_of(ctx, &p, &view));
    TRY(moments_new(ctx, p.c.k, p.c.d, false, &m));
    TRY(expect(ctx, &view, &p.c, (struct expect_options){.single = true}, &m));
    for (size_t j = 0; j < m.k; j++) {
        for (size_t a = 0; a < m.d; a++)
            *squares_of(&m, j, a) += 1e-10;
        assert_true(cholesky(m.d, scatter_of(&m, j)));
    }
    return RADIAL_OK;
}

/* A float could not hold its square. */
static radial_status meet_huge_cell(radial_context *ctx) {
    static struct problem p;
    p.c = (struct components){4, 7};
    draw(ctx, &p, 0.5, 0);
    p.x[100] = 1e25;
    struct view view;
    struct moments m;
    TRY(view_of(ctx, &p, &view));
    TRY(moments_new(ctx, p.c.k, p.c.d, false, &m));
    TRY(expect(ctx, &view, &p.c, (struct expect_options){.single = true}, &m));
    assert_true(m.rounded && all_finite(m.k * m.d * m.d, m.scatters));
    return RADIAL_OK;
}

static void single_precision_leaves_every_scatter_usable(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    for (ctx->isa = ISA_BASELINE; ctx->isa <= isa_detect(); ctx->isa++) {
        assert_ok(ctx, CALL(ctx, collapse(ctx)));
        assert_ok(ctx, CALL(ctx, meet_huge_cell(ctx)));
    }
    radial_context_free(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_formulas),
        cmocka_unit_test(single_precision_leaves_every_scatter_usable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
