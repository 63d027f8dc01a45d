#include "data/dictionary.h"

#include <string.h>

enum { CACHED_TEXTS = 4096 };

/* FNV-1a, with the high bits folded in because the table looks at the low ones. */
static uint32_t hash_of(const char *text, size_t length) {
    uint64_t h = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        h = (h ^ (unsigned char)text[i]) * 0x100000001b3;
    return (uint32_t)(h ^ h >> 32);
}

struct wanted {
    const char *const *texts, *text;
    size_t length;
};

static bool is_wanted(const void *key, int32_t code) {
    const struct wanted *wanted = key;
    const char *held = wanted->texts[code];
    return strncmp(held, wanted->text, wanted->length) == 0 && held[wanted->length] == '\0';
}

static struct hash_slot *slot_of(const struct dictionary *dictionary, uint32_t hash,
                                 const char *text, size_t length) {
    return hash_table_slot(dictionary->table, hash, is_wanted,
                           &(struct wanted){dictionary->texts, text, length});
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

int32_t dictionary_add(radial_context *ctx, struct dictionary *dictionary, const char *text,
                       size_t length) {
    if (dictionary->count == dictionary->capacity && grow(ctx, dictionary) != RADIAL_OK)
        return -1;
    uint32_t hash = hash_of(text, length);
    struct hash_slot *slot = slot_of(dictionary, hash, text, length);
    if (slot->code < 0) {
        const char *copy = keep_text(ctx, dictionary, text, length);
        if (!copy)
            return -1;
        dictionary->texts[dictionary->count] = copy;
        *slot = (struct hash_slot){hash, (int32_t)dictionary->count++};
    }
    return slot->code;
}

void dictionary_expect(const struct dictionary *dictionary, const char *text, size_t length) {
    if (dictionary->count > CACHED_TEXTS)
        __builtin_prefetch(
            &dictionary->table.slots[hash_of(text, length) & dictionary->table.mask]);
}

int32_t dictionary_find(const struct dictionary *dictionary, const char *text) {
    size_t length = strlen(text);
    return slot_of(dictionary, hash_of(text, length), text, length)->code;
}
