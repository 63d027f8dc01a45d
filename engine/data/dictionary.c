#include "data/dictionary.h"

#include <string.h>

enum { MAX_TEXTS = 1 << 30 };

/* FNV-1a, with the high bits folded in because the table looks at the low ones. */
static size_t hash(const char *text, size_t length) {
    uint64_t h = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        h = (h ^ (unsigned char)text[i]) * 0x100000001b3;
    return (size_t)(h ^ h >> 32);
}

/* The slot that holds the text, or the empty one where it belongs. */
static int32_t *slot_of(const struct dictionary *dictionary, const char *text, size_t length) {
    for (size_t i = hash(text, length);; i++) {
        int32_t *slot = &dictionary->slots[i & (2 * dictionary->capacity - 1)];
        if (*slot == 0)
            return slot;
        const char *held = dictionary->texts[*slot - 1];
        if (strncmp(held, text, length) == 0 && held[length] == '\0')
            return slot;
    }
}

static radial_status grow(radial_context *ctx, struct dictionary *dictionary) {
    size_t capacity = max_size(16, 4 * dictionary->capacity);
    if (capacity > MAX_TEXTS)
        return fail(ctx, RADIAL_INVALID, "a column may hold at most %d distinct texts", MAX_TEXTS);
    const char **texts = pool_raw(ctx, &dictionary->object.pool, capacity, sizeof *texts);
    int32_t *slots = NEW(ctx, &dictionary->object.pool, int32_t, 2 * capacity);
    TRY(ctx->status);
    for (size_t i = 0; i < dictionary->count; i++)
        texts[i] = dictionary->texts[i];
    dictionary->texts = texts;
    dictionary->slots = slots;
    dictionary->capacity = capacity;
    for (size_t i = 0; i < dictionary->count; i++)
        *slot_of(dictionary, texts[i], strlen(texts[i])) = (int32_t)i + 1;
    return RADIAL_OK;
}

struct dictionary *dictionary_new(radial_context *ctx) {
    struct dictionary *dictionary = object_new(ctx, sizeof *dictionary);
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
    int32_t *slot = slot_of(dictionary, text, length);
    if (*slot == 0) {
        const char *copy = keep_text(ctx, dictionary, text, length);
        if (!copy)
            return -1;
        dictionary->texts[dictionary->count++] = copy;
        *slot = (int32_t)dictionary->count;
    }
    return *slot - 1;
}

int32_t dictionary_find(const struct dictionary *dictionary, const char *text) {
    return *slot_of(dictionary, text, strlen(text)) - 1;
}
