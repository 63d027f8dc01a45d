/* Distinct texts, numbered in order of arrival: the names of columns, or the levels of one. */
#ifndef DATA_DICTIONARY_H
#define DATA_DICTIONARY_H

#include "core/hash_table.h"

struct dictionary {
    struct object object;
    size_t count, capacity;
    size_t longest; /* text, in bytes */
    const char **texts;
    struct hash_table table;
    struct pool tables; /* owns `texts` and `table`, which move as they grow */
    char *spare;        /* the unused end of the newest block of text */
    size_t spare_size, text_size;
};

struct substring {
    const char *start;
    size_t length;
};

enum { DICTIONARY_BATCH = 32 };

struct dictionary *dictionary_new(radial_context *ctx);
/* The code of `length` bytes without a NUL among them, added if new; -1 on failure. */
int32_t dictionary_add(radial_context *ctx, struct dictionary *dictionary, const char *text,
                       size_t length);
/* The same for up to DICTIONARY_BATCH texts, whose waits for memory then overlap. One that starts
 * at NULL gets the code -1. */
radial_status dictionary_add_batch(radial_context *ctx, struct dictionary *dictionary,
                                   const struct substring *texts, size_t count, int32_t *codes);
/* -1 if absent. */
int32_t dictionary_find(const struct dictionary *dictionary, const char *text);

#endif
