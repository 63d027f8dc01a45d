/* The engine's hash table: open addressing, from a key's hash to its code. The keys themselves are
 * the caller's, who numbers them from 0 in order of arrival. */
#ifndef CORE_HASH_TABLE_H
#define CORE_HASH_TABLE_H

#include "core/context.h"

enum { MAX_KEYS = 1 << 30 };

struct hash_slot {
    uint32_t hash; /* spares a look at the key, which is seldom in the cache */
    int32_t code;  /* -1 in an empty slot */
};

struct hash_table {
    struct hash_slot *slots;
    size_t mask;
};

/* An empty table, which is never to hold more than `most` keys. */
radial_status hash_table_new(radial_context *ctx, struct pool *pool, size_t most,
                             struct hash_table *out);
void hash_table_clear(struct hash_table table);
/* Puts all that `from` holds into an empty table. */
void hash_table_copy(struct hash_table from, struct hash_table to);

/* The slot of the key, or else the empty one for the caller to fill. `is_key` says whether a code
 * that has this hash stands for the key. */
static inline struct hash_slot *hash_table_slot(struct hash_table table, uint32_t hash,
                                                bool (*is_key)(const void *key, int32_t code),
                                                const void *key) {
    for (size_t i = hash;; i++) {
        struct hash_slot *slot = &table.slots[i & table.mask];
        if (slot->code < 0 || (slot->hash == hash && is_key(key, slot->code)))
            return slot;
    }
}

/* Distinct 64-bit hashes, such as those of rows, and how often each has come. */
struct hash_tally {
    struct hash_table table;
    size_t distinct;
    uint64_t *hashes; /* by code */
    size_t *counts;
};

/* In scratch memory, for at most `most` distinct hashes. */
radial_status hash_tally_new(radial_context *ctx, size_t most, struct hash_tally *out);
void hash_tally_clear(struct hash_tally *tally);
/* Returns the hash's code. */
size_t hash_tally_add(struct hash_tally *tally, uint64_t hash);

#endif
