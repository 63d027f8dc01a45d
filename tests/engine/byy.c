/* One step of the adaptive gradient, against central differences of a row's harmony. */
#include "support.h"

#include "core/linalg.h"
#include "core/random.h"
#include "kernels/online.h"

#include <string.h>

enum { MOST_K = 11, MOST_D = 6 };

/* Each component's parameters are beta, the mean, then B by rows. */
struct mixture {
    size_t k, d;
    bool diagonal;
    double parameters[MOST_K][1 + MOST_D + MOST_D * MOST_D];
    double x[MOST_D];
};

/* Through Sigma = B B' and its Cholesky factor, which the kernel never forms. */
static double log_joint(const struct mixture *m, size_t j, double *log_determinant) {
    size_t d = m->d;
    const double *mean = m->parameters[j] + 1;
    double sigma[MOST_D * MOST_D];
    double z[MOST_D];
    double normaliser = 0;
    for (size_t i = 0; i < m->k; i++)
        normaliser += exp(m->parameters[i][0]);
    multiply(d, d, d, 1, mean + d, false, mean + d, true, 0, sigma);
    assert_true(cholesky(d, sigma));
    for (size_t a = 0; a < d; a++)
        z[a] = m->x[a] - mean[a];
    lower_solve(d, sigma, false, 1, z);
    *log_determinant = cholesky_log_determinant(d, sigma) / 2;
    return m->parameters[j][0] - log(normaliser) - *log_determinant -
           (dot(d, z, z) + (double)d * log(2 * M_PI)) / 2;
}

static double harmony(const struct mixture *m) {
    double sum = 0, density = 0, unused = 0;
    for (size_t j = 0; j < m->k; j++) {
        double l = log_joint(m, j, &unused);
        sum += exp(l) * l;
        density += exp(l);
    }
    return sum / density;
}

static void invert(radial_context *ctx, size_t d, const double *from, double *to) {
    double copy[MOST_D * MOST_D];
    bool solved = false;
    memcpy(copy, from, d * d * sizeof *from);
    for (size_t i = 0; i < d * d; i++)
        to[i] = i % (d + 1) == 0;
    assert_ok(ctx, CALL(ctx, general_solve(ctx, d, copy, d, to, &solved)));
    assert_true(solved);
}

/* Copies a component to the kernel's layout, or back. */
static void exchange(radial_context *ctx, struct mixture *m, size_t j, double *units, bool back) {
    size_t d = m->d;
    double *unit = units + unit_place(j, byy_fields(d, m->diagonal));
    double *b = m->parameters[j] + 1 + d;
    double inverse[MOST_D * MOST_D];
    invert(ctx, d, b, inverse);
    for (size_t i = 0, field = 0; i < 1 + d + d * d; i++) {
        size_t cell = i - 1 - d;
        if (i > d && m->diagonal && cell % (d + 1) != 0)
            continue;
        field += i == 0 ? BYY_BETA : i == 1 ? BYY_MEAN : 1;
        double *ours = i > d ? &inverse[cell] : &m->parameters[j][i];
        *(back ? ours : &unit[field * MAX_LANES]) = back ? unit[field * MAX_LANES] : *ours;
    }
    if (back)
        invert(ctx, d, inverse, b);
    else
        log_joint(m, j, &unit[BYY_LOG_DETERMINANT * MAX_LANES]);
}

static struct mixture after_step(radial_context *ctx, enum isa isa, struct mixture m, double rate,
                                 double clip) {
    enum { ROOM = 2 * MAX_LANES * (BYY_MEAN + MOST_D + MOST_D * MOST_D) };
    _Alignas(64) double units[ROOM], work[ROOM];
    size_t fields = byy_fields(m.d, m.diagonal);
    assert_true(MAX_LANES * byy_work_vectors(m.k, m.d, m.diagonal) <= ROOM);
    for (size_t i = 0; i < ROOM; i++)
        units[i] = i / MAX_LANES % fields == BYY_BETA ? NO_COMPONENT : 1;
    for (size_t j = 0; j < m.k; j++)
        exchange(ctx, &m, j, units, false);
    struct byy_state h = {m.k, m.d, m.diagonal, units, rate, rate, clip, work};
    struct step_batch batch = {1, &(const double *){m.x}, &(double){1}};
    assert_close(harmony(&m), byy_kernels(isa)->learn(&h, &batch), 1e-12);
    for (size_t j = 0; j < m.k; j++) {
        double log_determinant = 0;
        exchange(ctx, &m, j, units, true);
        log_joint(&m, j, &log_determinant);
        assert_close(log_determinant,
                     units[unit_place(j, fields) + BYY_LOG_DETERMINANT * MAX_LANES], 1e-11);
    }
    return m;
}

/* A full B is not symmetric, or the gradient's transpose would pass too. */
static struct mixture draw(uint64_t seed) {
    struct random random = random_stream(seed, 0);
    struct mixture m = {2 + seed % (MOST_K - 1), 1 + seed % MOST_D, seed % 7 == 0};
    for (size_t a = 0; a < m.d; a++)
        m.x[a] = random_normal(&random);
    for (size_t j = 0; j < m.k; j++) {
        for (size_t i = 0; i <= m.d; i++)
            m.parameters[j][i] = 0.5 * random_normal(&random);
        for (size_t i = 0; i < m.d * m.d; i++)
            m.parameters[j][1 + m.d + i] = i % (m.d + 1) == 0 ? 1 + random_uniform(&random)
                                           : m.diagonal       ? 0
                                                              : 0.6 * random_uniform(&random) - 0.3;
    }
    return m;
}

static double slope(struct mixture m, size_t j, size_t i) {
    const double step = 1e-5;
    m.parameters[j][i] += step;
    double above = harmony(&m);
    m.parameters[j][i] -= 2 * step;
    return (above - harmony(&m)) / (2 * step);
}

static void step_is_the_gradient(void **state) {
    radial_context *ctx = *state;
    const double rate = 0.01;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct mixture m = draw(seed);
        struct mixture moved =
            after_step(ctx, (enum isa)(seed / 2 % (ctx->isa + 1)), m, rate, INFINITY);
        double miss = 0, size = 0;
        for (size_t j = 0; j < m.k; j++)
            for (size_t i = 0; i < 1 + m.d + m.d * m.d; i++) {
                if (m.diagonal && i > m.d && (i - 1 - m.d) % (m.d + 1) != 0)
                    continue;
                double expected = slope(m, j, i);
                miss += pow((moved.parameters[j][i] - m.parameters[j][i]) / rate - expected, 2);
                size += expected * expected;
            }
        assert_close(0, sqrt(miss / size), 1e-8);
    }
}

static void clip_bounds_the_step_in_the_components_own_units(void **state) {
    radial_context *ctx = *state;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct mixture m = draw(seed);
        struct mixture moved = after_step(ctx, ctx->isa, m, 1e3, 0.1);
        size_t d = m.d;
        double longest = 0;
        for (size_t j = 0; j < m.k; j++) {
            double inverse[MOST_D * MOST_D], change[MOST_D * (MOST_D + 1)],
                own[MOST_D * (MOST_D + 1)];
            for (size_t i = 0; i < d + d * d; i++)
                change[i] = moved.parameters[j][1 + i] - m.parameters[j][1 + i];
            invert(ctx, d, m.parameters[j] + 1 + d, inverse);
            multiply(d, 1, d, 1, inverse, false, change, false, 0, own);
            multiply(d, d, d, 1, inverse, false, change + d, false, 0, own + d);
            longest = fmax(longest, sqrt(dot(d + d * d, own, own)));
        }
        assert_close(0.1, longest, 1e-10);
    }
}

int main(void) {
    radial_context *ctx = radial_context_new(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(step_is_the_gradient, ctx),
        cmocka_unit_test_prestate(clip_bounds_the_step_in_the_components_own_units, ctx)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    radial_context_free(ctx);
    return failures;
}
