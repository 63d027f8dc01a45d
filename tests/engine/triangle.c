/* The factor and its inverse, on every instruction set and with every ragged edge. */
#include "support.h"

#include "core/linalg.h"
#include "core/random.h"
#include "core/triangle.h"

#include <stdlib.h>

/* Each matrix is allocated at its size, so that a sanitizer sees any overrun. */
static void check_order(enum isa isa, size_t n) {
    struct random random = random_stream(n, 0);
    double *known = calloc(n * n, sizeof *known);
    double *a = malloc(n * n * sizeof *a);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            known[i * n + j] = j < i ? random_normal(&random) / 4 : 1 + random_uniform(&random);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            a[i * n + j] = j > i ? NAN : dot(n, known + i * n, known + j * n);
    triangle_kernels(isa)->cholesky(n, a);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            a[i * n + j] = j > i ? 0 : a[i * n + j];
            assert_close(known[i * n + j], a[i * n + j], 1e-12);
        }
    triangle_kernels(isa)->invert(n, a);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double product = 0;
            for (size_t p = 0; p < n; p++)
                product += known[i * n + p] * a[p * n + j];
            assert_close(i == j, product, 1e-12);
        }
    free(known);
    free(a);
}

static void recovers_a_known_factor(void **state) {
    (void)state;
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++)
        for (size_t n = 8; n < 52; n++)
            check_order(isa, n);
}

static void refuses_any_bad_pivot(void **state) {
    enum { N = 27 };
    const double pivots[] = {0, -1, NAN, INFINITY};
    (void)state;
    for (size_t i = 0; i < N * COUNT_OF(pivots); i++) {
        double a[N * N] = {0};
        for (size_t j = 0; j < N; j++)
            a[j * N + j] = j == i % N ? pivots[i / N] : 1;
        assert_false(cholesky(N, a));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(recovers_a_known_factor),
                                       cmocka_unit_test(refuses_any_bad_pivot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
