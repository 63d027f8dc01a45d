#include "data/dictionary.h"

#include <string.h>

enum { MAX_TEXTS = 1 << 30, CACHED_TEXTS = 4096 };

struct dictionary_slot {
    uint32_t hash; /* spares a look at the text, which is seldom in the cache */
    int32_t code;  /* plus 1, so that 0 is an empty slot */
};

/* FNV-1a, with the high bits folded in because the table looks at the low ones. */
static uint32_t hash_of(const char *text, size_t length) {
    uint64_t h = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        h = (h ^ (unsigned char)text[i]) * 0x100000001b3;
    return (uint32_t)(h ^ h >> 32);
}

static struct dictionary_slot *slot_at(const struct dictionary *dictionary, size_t i) {
    return &dictionary->slots[i & (2 * dictionary->capacity - 1)];
}

/* The slot that holds the text, or the empty one where it belongs. A NULL text is not held. */
static struct dictionary_slot *slot_of(const struct dictionary *dictionary, uint32_t hash,
                                       const char *text, size_t length) {
    for (size_t i = hash;; i++) {
        struct dictionary_slot *slot = slot_at(dictionary, i);
        if (slot->code == 0)
            return slot;
        const char *held = text && slot->hash == hash ? dictionary->texts[slot->code - 1] : NULL;
        if (held && strncmp(held, text, length) == 0 && held[length] == '\0')
            return slot;
    }
}

static radial_status grow(radial_context *ctx, struct dictionary *dictionary) {
    size_t capacity = max_size(16, 2 * dictionary->capacity);
    if (capacity > MAX_TEXTS)
        return fail(ctx, RADIAL_INVALID, "a column may hold at most %d distinct texts", MAX_TEXTS);
    struct pool pool = {0};
    const char **texts = pool_raw(ctx, &pool, capacity, sizeof *texts);
    struct dictionary_slot *slots = NEW(ctx, &pool, struct dictionary_slot, 2 * capacity);
    if (slots) {
        struct dictionary old = {.capacity = dictionary->capacity, .slots = dictionary->slots};
        for (size_t i = 0; i < dictionary->count; i++)
            texts[i] = dictionary->texts[i];
        dictionary->texts = texts;
        dictionary->slots = slots;
        dictionary->capacity = capacity;
        for (size_t i = 0; i < 2 * old.capacity; i++)
            if (old.slots[i].code != 0)
                *slot_of(dictionary, old.slots[i].hash, NULL, 0) = old.slots[i];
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
    struct dictionary_slot *slot = slot_of(dictionary, hash, text, length);
    if (slot->code == 0) {
        const char *copy = keep_text(ctx, dictionary, text, length);
        if (!copy)
            return -1;
        dictionary->texts[dictionary->count++] = copy;
        *slot = (struct dictionary_slot){hash, (int32_t)dictionary->count};
    }
    return slot->code - 1;
}

void dictionary_expect(const struct dictionary *dictionary, const char *text, size_t length) {
    if (dictionary->count > CACHED_TEXTS)
        __builtin_prefetch(slot_at(dictionary, hash_of(text, length)));
}

int32_t dictionary_find(const struct dictionary *dictionary, const char *text) {
    size_t length = strlen(text);
    return slot_of(dictionary, hash_of(text, length), text, length)->code - 1;
}
