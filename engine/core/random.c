#include "core/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

uint64_t random_bits(struct random *random) {
    if (random->words_left == 0) {
        philox4x64_ctr_t counter = {{random->counter++}};
        philox4x64_key_t key = {{random->seed, random->stream}};
        philox4x64_ctr_t words = philox4x64(counter, key);
        memcpy(random->words, words.v, sizeof random->words);
        random->words_left = 4;
    }
    return random->words[--random->words_left];
}

double random_uniform(struct random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

/* Marsaglia's polar method, which yields two at a time. */
double random_normal(struct random *random) {
    random->has_spare = !random->has_spare;
    if (!random->has_spare)
        return random->spare_normal;
    for (;;) {
        double u = 2 * random_uniform(random) - 1;
        double v = 2 * random_uniform(random) - 1;
        double square = u * u + v * v;
        if (square > 0 && square < 1) {
            double factor = sqrt(-2 * log(square) / square);
            random->spare_normal = v * factor;
            return u * factor;
        }
    }
}

size_t random_below(struct random *random, size_t bound) {
    return (size_t)(random_uniform(random) * (double)bound);
}

void random_order(struct random *random, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t j = random_below(random, i + 1);
        order[i] = j < i ? order[j] : i;
        order[j] = i;
    }
}
