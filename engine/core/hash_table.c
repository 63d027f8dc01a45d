#include "core/hash_table.h"

#include <string.h>

radial_status hash_table_new(radial_context *ctx, struct pool *pool, size_t most,
                             struct hash_table *out) {
    if (most > MAX_KEYS)
        return fail(ctx, RADIAL_INVALID, "at most %d distinct values can be told apart", MAX_KEYS);
    size_t size = 2;
    while (size < 2 * most)
        size *= 2;
    *out = (struct hash_table){pool_raw(ctx, pool, size, sizeof *out->slots), size - 1};
    TRY(ctx->status);
    hash_table_clear(*out);
    return RADIAL_OK;
}

void hash_table_clear(struct hash_table table) {
    memset(table.slots, -1, (table.mask + 1) * sizeof *table.slots);
}

static bool is_never(const void *key, int32_t code) {
    (void)key, (void)code;
    return false;
}

void hash_table_copy(struct hash_table from, struct hash_table to) {
    for (size_t i = 0; from.slots && i <= from.mask; i++)
        if (from.slots[i].code >= 0)
            *hash_table_slot(to, from.slots[i].hash, is_never, NULL) = from.slots[i];
}

radial_status hash_tally_new(radial_context *ctx, size_t most, struct hash_tally *out) {
    *out = (struct hash_tally){.hashes = pool_raw(ctx, &ctx->scratch, most, sizeof *out->hashes),
                               .counts = pool_raw(ctx, &ctx->scratch, most, sizeof *out->counts)};
    return hash_table_new(ctx, &ctx->scratch, most, &out->table);
}

void hash_tally_clear(struct hash_tally *tally) {
    tally->distinct = 0;
    hash_table_clear(tally->table);
}

struct wanted {
    const uint64_t *hashes;
    uint64_t hash;
};

static bool is_wanted(const void *key, int32_t code) {
    const struct wanted *wanted = key;
    return wanted->hashes[code] == wanted->hash;
}

size_t hash_tally_add(struct hash_tally *tally, uint64_t hash) {
    struct hash_slot *slot = hash_table_slot(tally->table, (uint32_t)hash, is_wanted,
                                             &(struct wanted){tally->hashes, hash});
    if (slot->code < 0) {
        *slot = (struct hash_slot){(uint32_t)hash, (int32_t)tally->distinct++};
        tally->hashes[slot->code] = hash;
        tally->counts[slot->code] = 0;
    }
    tally->counts[slot->code]++;
    return (size_t)slot->code;
}
