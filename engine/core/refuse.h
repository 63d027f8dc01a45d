/* An option that a method cannot honour is an error, not something to ignore. */
#ifndef CORE_REFUSE_H
#define CORE_REFUSE_H

#include "core/options.h"

/* Fails if an option has been set that the words of `accepted`, such as "k init", do not name. */
radial_status options_accept(radial_context *ctx, const radial_option *table, const void *options,
                             const char *method, const char *accepted);

#endif
