#include "data/dictionary.h"

#include "core/random.h"

#include <string.h>

static uint32_t hash_of(struct substring text) {
    uint64_t hash = text.length, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.start + at, sizeof word);
        hash = scramble(hash ^ word);
    }
    for (word = 0; at < text.length; at++)
        word = word << 8 | (unsigned char)text.start[at];
    return (uint32_t)scramble(hash ^ word);
}

struct wanted {
    const char *const *texts;
    struct substring text;
};

static bool is_wanted(const void *key, int32_t code) {
    const struct wanted *wanted = key;
    const char *held = wanted->texts[code];
    return strlen(held) == wanted->text.length &&
           memcmp(held, wanted->text.start, wanted->text.length) == 0;
}

static struct hash_slot *slot_of(const struct dictionary *dictionary, uint32_t hash,
                                 struct substring text) {
    return hash_table_slot(dictionary->table, hash, is_wanted,
                           &(struct wanted){dictionary->texts, text});
}

static radial_status grow(radial_context *ctx, struct dictionary *dictionary) {
    size_t capacity = max_size(16, 2 * dictionary->capacity);
    struct pool pool = {0};
    struct hash_table table = {0};
    hash_table_new(ctx, &pool, capacity, &table);
    const char **texts = pool_raw(ctx, &pool, capacity, sizeof *texts);
    if (texts) {
        for (size_t i = 0; i < dictionary->count; i++)
            texts[i] = dictionary->texts[i];
        hash_table_copy(dictionary->table, table);
        dictionary->texts = texts;
        dictionary->table = table;
        dictionary->capacity = capacity;
        struct pool outgrown = dictionary->tables;
        dictionary->tables = pool;
        pool = outgrown;
    }
    pool_rewind(&pool, (struct pool){0});
    return ctx->status;
}

static void free_tables(void *dictionary) {
    pool_rewind(&((struct dictionary *)dictionary)->tables, (struct pool){0});
}

struct dictionary *dictionary_new(radial_context *ctx) {
    struct dictionary *dictionary = object_new(ctx, sizeof *dictionary);
    if (dictionary)
        pool_defer(ctx, &dictionary->object.pool, free_tables, dictionary);
    return dictionary && grow(ctx, dictionary) == RADIAL_OK ? dictionary : NULL;
}

static char *keep_text(radial_context *ctx, struct dictionary *dictionary, const char *text,
                       size_t length) {
    if (dictionary->spare_size <= length) {
        size_t size = length + 256 + dictionary->text_size / 4;
        char *block = pool_raw(ctx, &dictionary->object.pool, size, 1);
        if (!block)
            return NULL;
        dictionary->spare = block;
        dictionary->spare_size = size;
        dictionary->text_size += size;
    }
    char *copy = memcpy(dictionary->spare, text, length);
    copy[length] = '\0';
    dictionary->spare += length + 1;
    dictionary->spare_size -= length + 1;
    return copy;
}

static int32_t add(radial_context *ctx, struct dictionary *dictionary, uint32_t hash,
                   struct substring text) {
    if (dictionary->count == dictionary->capacity && grow(ctx, dictionary) != RADIAL_OK)
        return -1;
    struct hash_slot *slot = slot_of(dictionary, hash, text);
    if (slot->code < 0) {
        const char *copy = keep_text(ctx, dictionary, text.start, text.length);
        if (!copy)
            return -1;
        dictionary->texts[dictionary->count] = copy;
        dictionary->longest = max_size(dictionary->longest, text.length);
        *slot = (struct hash_slot){hash, (int32_t)dictionary->count++};
    }
    return slot->code;
}

int32_t dictionary_add(radial_context *ctx, struct dictionary *dictionary, const char *text,
                       size_t length) {
    struct substring wanted = {text, length};
    return add(ctx, dictionary, hash_of(wanted), wanted);
}

radial_status dictionary_add_batch(radial_context *ctx, struct dictionary *dictionary,
                                   const struct substring *texts, size_t count, int32_t *codes) {
    uint32_t hashes[DICTIONARY_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(texts[i]);
        __builtin_prefetch(&dictionary->table.slots[hashes[i] & dictionary->table.mask]);
    }
    for (size_t i = 0; i < count; i++)
        codes[i] = texts[i].start ? add(ctx, dictionary, hashes[i], texts[i]) : -1;
    return ctx->status;
}

int32_t dictionary_find(const struct dictionary *dictionary, const char *text) {
    struct substring wanted = {text, strlen(text)};
    return slot_of(dictionary, hash_of(wanted), wanted)->code;
}
