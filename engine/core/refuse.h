/* An option that a method cannot honour is an error, not something to ignore. */
#ifndef CORE_REFUSE_H
#define CORE_REFUSE_H

#include "core/options.h"

/* Fails if one of the options in `names`, which end in NULL, has been set. */
radial_status options_refuse(radial_context *ctx, const radial_option *table, const void *options,
                             const char *method, const char *const *names);

#define REFUSE(fit, table, options, ...)                                                           \
    options_refuse((fit)->ctx, table, options, (fit)->method,                                      \
                   (const char *const[]){__VA_ARGS__, NULL})

#endif
