/*
 * The members of an object in a model file, each checked for its kind and size. A failure stays in
 * the context, and what is returned with it is NULL or the least allowed. A NULL parent has no
 * members.
 */
#ifndef IO_MODEL_READER_H
#define IO_MODEL_READER_H

#include "core/context.h"

/* NULL if there is none. */
const radial_value *member(const radial_value *parent, const char *name);

long long member_whole(radial_context *ctx, const radial_value *parent, const char *name,
                       long long least, long long most);
/* Any number that write_number writes, and so perhaps not finite. */
double member_number(radial_context *ctx, const radial_value *parent, const char *name);
bool member_flag(radial_context *ctx, const radial_value *parent, const char *name);
const char *member_text(radial_context *ctx, const radial_value *parent, const char *name);
/* Exactly `count` finite numbers, in scratch memory. */
const double *member_numbers(radial_context *ctx, const radial_value *parent, const char *name,
                             size_t count);
const double *member_numbers_if_any(radial_context *ctx, const radial_value *parent,
                                    const char *name, size_t count);
const radial_value *member_record(radial_context *ctx, const radial_value *parent,
                                  const char *name);
/* An array of `least` to `most` items that are not all numbers. They run from its `first` on. */
const radial_value *member_list(radial_context *ctx, const radial_value *parent, const char *name,
                                size_t least, size_t most);

/* Copies the member "report" to `pool`. */
radial_status member_report(radial_context *ctx, const radial_value *parent, struct pool *pool,
                            const radial_value **out);

#endif
