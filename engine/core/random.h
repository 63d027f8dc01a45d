/* Counter-based random numbers: a draw depends on the seed, the stream and its place alone. */
#ifndef CORE_RANDOM_H
#define CORE_RANDOM_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct random {
    uint64_t seed, stream, counter;
    uint64_t words[4];
    unsigned words_left;
    double spare_normal;
    bool has_spare;
};

static inline struct random random_stream(uint64_t seed, uint64_t stream) {
    return (struct random){.seed = seed, .stream = stream};
}

/* The number that SplitMix64 draws from this state: a cheap hash that loses nothing. */
static inline uint64_t scramble(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Mixes a number into a hash. Both zeros count as one, and NaN as infinity. */
static inline uint64_t hash_number(uint64_t hash, double value) {
    value = isnan(value) ? INFINITY : value + 0.0;
    uint64_t word = 0;
    memcpy(&word, &value, sizeof word);
    return scramble(hash ^ word);
}

uint64_t random_bits(struct random *random);
/* In [0, 1). */
double random_uniform(struct random *random);
double random_normal(struct random *random);
size_t random_below(struct random *random, size_t bound);
/* Fills `order` with a permutation of 0 .. count - 1. */
void random_order(struct random *random, size_t *order, size_t count);

#endif
