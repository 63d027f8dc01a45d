/* Option tables, and choosing a variant by name. */
#ifndef CORE_OPTIONS_H
#define CORE_OPTIONS_H

#include "core/context.h"
#include "radial/options.h"

#include <float.h>
#include <math.h>

/* The most rows or iterations that can be asked for. */
#define MAX_COUNT 1e12

/* Rows of a table for the struct `type`. After the field come its initial, least and most. */
#define OPTION(type, kind, field, ...) NAMED_OPTION(#field, type, kind, field, __VA_ARGS__)
#define NAMED_OPTION(label, type, kind, field, ...)                                                \
    { label, RADIAL_OPTION_##kind, offsetof(type, field), .initial = __VA_ARGS__ }

/* The rows for the member `fit`. */
#define FIT_OPTIONS(type)                                                                          \
    NAMED_OPTION("seed", type, SEED, fit.seed, 1),                                                 \
        NAMED_OPTION("iterations", type, SIZE, fit.iterations, -1, 0, MAX_COUNT),                  \
        NAMED_OPTION("tolerance", type, NUMBER, fit.tolerance, NAN, 0, DBL_MAX),                   \
        NAMED_OPTION("time_limit", type, NUMBER, fit.time_limit, NAN, 0, INFINITY),                \
        NAMED_OPTION("scale", type, FLAG, fit.scale, -1),                                          \
        NAMED_OPTION("on_step", type, CALLBACK, fit.on_step, 0)

/* Sets the sizes, seeds, numbers and flags of a cleared struct to their initial values. */
void options_reset(const radial_option *table, void *options);
/* Each size and number must be in range or still at its initial value, each matrix finite. */
radial_status options_check(radial_context *ctx, const radial_option *table, const void *options);

/* An option that a method cannot honour is an error, not something to ignore: fails if one has been
 * set that the words of `accepted`, such as "k init", do not name. */
radial_status options_accept(radial_context *ctx, const radial_option *table, const void *options,
                             const char *method, const char *accepted);

radial_status option_store_number(radial_context *ctx, const radial_option *option, void *options,
                                  double value);

radial_status choose(radial_context *ctx, const char *what, const char *name,
                     const char *const *names, size_t count, size_t stride, size_t *index);
/* Finds a row in an array of structs by its member `name`. */
#define CHOOSE(ctx, what, wanted, table, index)                                                    \
    choose(ctx, what, wanted, &(table)[0].name, COUNT_OF(table), sizeof *(table), index)

radial_status check_finite(radial_context *ctx, const char *what, const double *values,
                           size_t count);

#endif
