/* What the engine's tests share. Each .c file in this folder is a cmocka program of its own. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "radial.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#undef fail /* the engine has a function of this name */

/* Unlike assert_float_equal, keeps double precision and rejects NaN. Relative above 1. */
#define assert_close(expected, actual, tolerance)                                                  \
    check_close(expected, actual, tolerance, __FILE__, __LINE__)

#define assert_ok(ctx, call) check_ok(ctx, call, __FILE__, __LINE__)

static inline void check_close(double expected, double actual, double tolerance, const char *file,
                               int line) {
    if (fabs(expected - actual) <= tolerance * fmax(1, fabs(expected)))
        return;
    print_error("expected %.17g, got %.17g\n", expected, actual);
    _fail(file, line);
}

static inline void check_ok(const radial_context *ctx, radial_status status, const char *file,
                            int line) {
    if (status == RADIAL_OK)
        return;
    print_error("%s\n", radial_message(ctx));
    _fail(file, line);
}

#endif
