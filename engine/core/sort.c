/* A radix sort from the most significant digit, which starts at the highest bit in which the keys
 * differ, so that it seldom needs to see all 64. */
#include "core/sort.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, MOST_INSERTED = 48 };

/* Bits that order as the number does. Both zeros are one. */
static inline uint64_t ordered_bits(double key) {
    uint64_t bits = 0;
    key += 0.0;
    memcpy(&bits, &key, sizeof bits);
    return bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

static void insertion_sort(struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Recurs at most 64 / DIGIT_BITS deep. */
static void radix_sort(struct keyed *items, struct keyed *spare, size_t count) {
    if (count <= MOST_INSERTED) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= ordered_bits(items[i].key) ^ ordered_bits(items[0].key);
    if (differing == 0)
        return;
    int shift = 64 - __builtin_clzll(differing | (DIGITS - 1)) - DIGIT_BITS;
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(ordered_bits(items[i].key) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[places[(ordered_bits(items[i].key) >> shift) % DIGITS]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t digit = 0, first = 0; digit < DIGITS; first = places[digit++])
        if (places[digit] > first + 1)
            radix_sort(items + first, spare, places[digit] - first);
}

radial_status sort_keyed(radial_context *ctx, struct keyed *items, size_t count) {
    struct pool mark = ctx->scratch;
    struct keyed *spare = pool_raw(ctx, &ctx->scratch, count, sizeof *spare);
    TRY(check_cancelled(ctx));
    radix_sort(items, spare, count);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
