#include "io/model/checksum.h"

#include "core/random.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t mix(uint64_t hash, uint64_t word) {
    return scramble(hash ^ word);
}

uint64_t place_of_member(uint64_t object, const char *name) {
    do
        object = mix(object, (unsigned char)*name);
    while (*name++);
    return object;
}

uint64_t place_of_item(uint64_t array, size_t index) {
    return mix(array, index);
}

/* Not every JSON tool keeps the sign of a zero. */
uint64_t checksum_number(uint64_t place, double number) {
    return hash_number(place, number);
}

uint64_t checksum_text(uint64_t place, const char *text) {
    return place_of_member(checksum_other(place, '"'), text);
}

uint64_t checksum_other(uint64_t place, char first) {
    return mix(place, (unsigned char)first);
}

uint64_t checksum_numbers(uint64_t array, const double *numbers, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += checksum_number(place_of_item(array, i), numbers[i]);
    return sum;
}

void checksum_spell(uint64_t sum, char digits[CHECKSUM_DIGITS + 1]) {
    snprintf(digits, CHECKSUM_DIGITS + 1, "%016" PRIx64, sum);
}
