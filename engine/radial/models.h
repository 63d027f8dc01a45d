/* Saving, loading and exporting models. */
#ifndef RADIAL_MODELS_H
#define RADIAL_MODELS_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

radial_status radial_mixture_save(radial_context *ctx, const radial_mixture *mix, const char *path);
radial_status radial_rbf_save(radial_context *ctx, const radial_rbf *net, const char *path);
/* Sets one of the two, and the other to NULL. */
radial_status radial_load(radial_context *ctx, const char *path, radial_mixture **mix,
                          radial_rbf **net);

/* The same bytes as in a file. Saving sets *size, and fails if that is more than `capacity`;
 * with NULL for `bytes` it only measures. */
radial_status radial_mixture_to_memory(radial_context *ctx, const radial_mixture *mix, void *bytes,
                                       size_t capacity, size_t *size);
radial_status radial_rbf_to_memory(radial_context *ctx, const radial_rbf *net, void *bytes,
                                   size_t capacity, size_t *size);
radial_status radial_from_memory(radial_context *ctx, const void *bytes, size_t size,
                                 radial_mixture **mix, radial_rbf **net);

radial_status radial_mixture_export(radial_context *ctx, const radial_mixture *mix,
                                    const char *path);
radial_status radial_rbf_export(radial_context *ctx, const radial_rbf *net, const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
