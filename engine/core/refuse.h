/* An option that a method cannot honour is an error, not something to ignore. */
#ifndef CORE_REFUSE_H
#define CORE_REFUSE_H

#include "core/options.h"

/* Fails if one of the options in `names`, which end in NULL, has been set. */
radial_status options_refuse(radial_context *ctx, const radial_option *table, const void *options,
                             const char *method, const char *const *names);

/* Fails if an option has been set that the words of `accepted`, such as "k init", do not name. */
radial_status options_accept(radial_context *ctx, const radial_option *table, const void *options,
                             const char *method, const char *accepted);

#define REFUSE(fit, table, options, ...)                                                           \
    options_refuse((fit)->ctx, table, options, (fit)->method,                                      \
                   (const char *const[]){__VA_ARGS__, NULL})

#endif
