/* The parts of the search for K, each against a slower route to the same answer. */
#include "support.h"

#include "core/linalg.h"
#include "core/random.h"
#include "data/neighbours.h"
#include "mixture/em/em.h"
#include "mixture/select/subsample.h"

#include <string.h>

enum { D = 3, K = 2, EACH = 12, MANY = 3000, MANY_K = 60 };

/* The log density of z under Student's t with `dof` degrees of freedom and the matrix psi / dof. */
static double log_t(size_t d, const double *z, const double *psi, double dof) {
    double factor[D * D];
    double solved[D];
    memcpy(factor, psi, d * d * sizeof *psi);
    memcpy(solved, z, d * sizeof *z);
    assert_true(cholesky(d, factor));
    cholesky_solve(d, factor, 1, solved);
    double power = (dof + (double)d) / 2;
    return lgamma(power) - lgamma(dof / 2) - (double)d / 2 * log(M_PI) -
           cholesky_log_determinant(d, factor) / 2 - power * log1p(dot(d, z, solved));
}

/* Predicts each of Helmert's contrasts of the rows from those before it, under an inverse Wishart
 * law with the mean `shared` that is worth `strength` rows. The rows are D apart. */
static double chain_rule(size_t d, const double *x, const double *shared, double strength) {
    double psi[D * D] = {0};
    double sum = 0;
    for (size_t i = 0; i < d * d; i++)
        psi[i] = strength * shared[i];
    for (size_t t = 1; t < EACH; t++) {
        double z[D] = {0};
        for (size_t a = 0; a < d; a++)
            for (size_t before = 0; before < t; before++)
                z[a] += (x[t * D + a] - x[before * D + a]) / sqrt((double)(t * (t + 1)));
        sum += log_t(d, z, psi, strength + 1 + (double)t);
        for (size_t a = 0; a < d; a++)
            for (size_t b = 0; b < d; b++)
                psi[a * d + b] += z[a] * z[b];
    }
    return sum;
}

static radial_status compare_evidence(radial_context *ctx, bool diagonal, double strength) {
    struct random random = random_stream(1, 0);
    double x[K * EACH * D];
    double weights[K * EACH];
    size_t rows[K * EACH];
    for (size_t t = 0; t < K * EACH; t++) {
        weights[rows[t] = t] = 1;
        for (size_t a = 0; a < D; a++)
            x[t * D + a] = random_normal(&random) + (a > 0 ? x[t * D] / 2 : t < EACH ? -1 : 1);
    }
    const struct profile profiles[D] = {{.variance = 2}, {.variance = 3}, {.variance = 4}};
    struct subsample sample = {.cells = x, .weights = weights, .floors = (double[D]){0}};
    struct prior prior = {.profiles = profiles,
                          .choices = {diagonal, false, {log(strength), log(strength)}, 3},
                          .d = D};
    struct moments m;
    TRY(shape_choose(ctx, NULL, D, true, &prior.shape));
    TRY(prior_allocate(ctx, &ctx->scratch, &prior));
    TRY(moments_new(ctx, K, D, false, &m));
    for (size_t j = 0; j < K; j++)
        TRY(subsample_moments(ctx, &sample, rows + j * EACH, EACH, &m, j));
    TRY(prior_fit(ctx, &prior, &m, false));
    for (size_t j = 0; j < K; j++) { /* the formula in doc/choosing-k.md */
        const double *own = x + j * EACH * D;
        double expected = EACH * log(1.0 / K) - (D + 1) * log(K * EACH) / 2 +
                          (diagonal ? 0 : chain_rule(D, own, prior.shared, strength));
        for (size_t a = 0; a < D; a++) {
            double mean = m.means[j * D + a];
            expected +=
                (diagonal ? chain_rule(1, own + a, prior.shared + a, strength) : 0) -
                (log(2 * M_PI * profiles[a].variance) + mean * mean / profiles[a].variance) / 2;
        }
        assert_close(expected, prior_evidence(&prior, &m, j), 1e-9);
    }
    return RADIAL_OK;
}

static void evidence_follows_the_chain_rule(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    for (int form = 0; form < 6; form++)
        assert_ok(ctx, CALL(ctx, compare_evidence(ctx, form % 2, pow(20, form % 3) / 2)));
    radial_context_free(ctx);
}

/* Tilted clusters of many sizes, and a few strays. */
static radial_status draw_field(radial_context *ctx, struct components *c, struct view *view) {
    struct random random = random_stream(2, 0);
    double *x = SCRATCH(ctx, double, (MANY * D));
    struct column *columns = SCRATCH(ctx, struct column, D);
    TRY(components_allocate(ctx, &ctx->scratch, c));
    TRY(view_new(ctx, MANY, D, 0, view));
    for (size_t j = 0; j < c->k; j++) {
        c->weights[j] = 1.0 / MANY_K;
        double size = exp(random_normal(&random));
        for (size_t a = 0; a < D; a++) {
            c->means[j * D + a] = 100 * random_uniform(&random);
            for (size_t b = c->diagonal ? a : 0; b < (c->diagonal ? a + 1 : D); b++)
                covariance_of(c, j)[c->diagonal ? a : a * D + b] = size * (a == b ? 1 : 0.9);
        }
    }
    for (size_t i = 0; i < MANY * D; i++)
        x[i] = c->means[i % (MANY_K * D)] + random_normal(&random) * (i / D % 500 ? 1 : 30);
    for (size_t a = 0; a < D; a++) {
        columns[a] =
            (struct column){.name = "x", .cells = (const char *)(x + a), .stride = D * sizeof *x};
        view->features[a] = plain_feature(&columns[a]);
    }
    return RADIAL_OK;
}

static radial_status compare_steps(radial_context *ctx, bool diagonal, double dof, double share) {
    struct components c = {MANY_K, D, .diagonal = diagonal};
    struct view view;
    struct subsample sample = {0};
    struct profile *profiles = NULL;
    struct moments m[2];
    TRY(draw_field(ctx, &c, &view));
    TRY(view_profile(ctx, &view, &profiles));
    TRY(subsample_draw(ctx, &view, MANY, 1, 0, &sample));
    for (int local = 0; local < 2; local++) {
        double tails = dof;
        struct background background = {share, profiles, (double[D]){0}};
        struct expect_options options = {dof > 0 ? &tails : NULL, .costs = (double[MANY_K]){0},
                                         .background = &background, .local = local};
        TRY(moments_new(ctx, MANY_K, D, diagonal, &m[local]));
        TRY(expect(ctx, local ? &sample.view : &view, &c, options, &m[local]));
    }
    assert_close(m[0].log_likelihood, m[1].log_likelihood, 1e-8);
    for (size_t i = 0; i < MANY_K * scatter_size(m); i++)
        assert_close(m[0].scatters[i], m[1].scatters[i], 1e-5);
    return RADIAL_OK;
}

static void nearby_components_give_the_whole_step(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    for (int form = 0; form < 8; form++)
        assert_ok(ctx,
                  CALL(ctx, compare_steps(ctx, form & 1, form & 2 ? 10 : 0, form & 4 ? 0.01 : 0)));
    radial_context_free(ctx);
}

static radial_status compare_neighbours(radial_context *ctx) {
    enum { COUNT = 500, WANTED = 5 };
    struct random random = random_stream(3, 0);
    double x[COUNT * D];
    struct kd_tree tree;
    for (size_t i = 0; i < COUNT * D; i++)
        x[i] = (double)random_below(&random, 12); /* with ties and duplicates */
    TRY(kd_tree_new(ctx, COUNT, D, x, &tree));
    for (size_t i = 0; i < COUNT; i++) {
        struct neighbour found[WANTED];
        kd_tree_nearest(&tree, i, WANTED, found);
        double farthest = squared_distance(D, x + i * D, x + found[WANTED - 1].index * D);
        size_t nearer = 0;
        size_t as_near = 0;
        for (size_t other = 0; other < COUNT; other++) {
            nearer += other != i && squared_distance(D, x + i * D, x + other * D) < farthest;
            as_near += other != i && squared_distance(D, x + i * D, x + other * D) <= farthest;
        }
        assert_true(nearer < WANTED && as_near >= WANTED);
    }
    return RADIAL_OK;
}

static void the_tree_finds_the_nearest(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    assert_ok(ctx, CALL(ctx, compare_neighbours(ctx)));
    radial_context_free(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(evidence_follows_the_chain_rule),
                                       cmocka_unit_test(nearby_components_give_the_whole_step),
                                       cmocka_unit_test(the_tree_finds_the_nearest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
