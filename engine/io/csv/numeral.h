/* Reading a number and its spelling in one pass. This runs for nearly every cell. */
#ifndef IO_CSV_NUMERAL_H
#define IO_CSV_NUMERAL_H

#include "data/spelling.h"
#include "io/number.h"

#include <math.h>
#include <string.h>

#define EACH_BYTE(byte) (0x0101010101010101 * (uint64_t)(byte))

/* Of eight digits, one in each byte and the first in the lowest: joins pairs, fours, then all. */
static inline uint64_t join_digits(uint64_t digits) {
    digits = (digits * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (digits * (10000ULL << 32 | 1)) >> 32;
}

/* Eight bytes, in which a digit is its value. */
static inline uint64_t load_digits(const char *p) {
    uint64_t bytes = 0;
    memcpy(&bytes, p, sizeof bytes);
    return bytes ^ EACH_BYTE('0');
}

/* Sets the top bit of the first byte that is no digit, and of none before it. */
static inline uint64_t non_digits(uint64_t bytes) {
    return (bytes | (bytes + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
}

/* Appends a run of digits to `number`, eight at a time, so that its length is seldom a branch.
 * `digits` stands for the eight bytes at `p`. */
static inline __attribute__((always_inline)) const char *take_digits(const char *p, uint64_t digits,
                                                                     uint64_t *number) {
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    for (; !non_digits(digits); digits = load_digits(p += 8))
        *number = *number * 100000000 + join_digits(digits);
    unsigned count = (unsigned)__builtin_ctzll(non_digits(digits)) / 8;
    *number = *number * scales[count] + join_digits(digits << (56 - 8 * count) << 8);
    return p + count;
}

struct digits {
    const char *first, *end;
    size_t whole, decimals;
    uint64_t mantissa; /* wraps around beyond MOST_DIGITS */
};

static inline __attribute__((always_inline)) struct digits take_mantissa(const char *first,
                                                                         char point) {
    struct digits taken = {first};
    uint64_t digits = load_digits(first);
    uint64_t others = non_digits(digits);
    taken.whole = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;
    if (others && first[taken.whole] == point) { /* closes the gap, to take both parts as one run */
        uint64_t before = (others ^ (others - 1)) >> 8;
        digits = (digits & before) | (load_digits(first + 1) & ~before);
        taken.end = take_digits(first + 1, digits, &taken.mantissa);
        taken.decimals = (size_t)(taken.end - first) - 1 - taken.whole;
        return taken;
    }
    if (others) {
        taken.end = first + taken.whole;
        taken.mantissa = join_digits(digits << (56 - 8 * taken.whole) << 8);
        return taken;
    }
    taken.end = take_digits(first, digits, &taken.mantissa);
    taken.whole = (size_t)(taken.end - first);
    if (*taken.end == point) {
        taken.end = take_digits(taken.end + 1, load_digits(taken.end + 1), &taken.mantissa);
        taken.decimals = (size_t)(taken.end - first) - 1 - taken.whole;
    }
    return taken;
}

/* The quickest case: up to 7 digits with no zero in front, then the separator. Else NULL. */
static inline const char *count_read(const char *text, int separator, double *value) {
    uint64_t digits = load_digits(text);
    unsigned count = (unsigned)__builtin_ctzll(non_digits(digits) | 1ULL << 63) / 8;
    if (text[count] != separator || count == 0 || ((*text == '0') & (count > 1)))
        return NULL;
    *value = (double)(int64_t)join_digits(digits << (56 - 8 * count) << 8);
    return text + count;
}

static inline bool has_too_many_digits(struct digits taken) {
    size_t count = taken.whole + taken.decimals;
    if (count <= MOST_DIGITS)
        return false;
    for (const char *p = taken.first; p < taken.end && *p <= '0'; p++)
        count -= *p == '0';
    return count > MOST_DIGITS || taken.whole > MOST_PLACES || taken.decimals > MOST_PLACES;
}

/* Only in the form that C prints, e+00 to E-99. Returns false for any other. */
static inline bool take_exponent(const char *p, int *exponent) {
    unsigned tens = (unsigned)(p[2] - '0');
    unsigned units = (unsigned)(p[3] - '0');
    *exponent = (int)(10 * tens + units) * (p[1] == '-' ? -1 : 1);
    return (p[1] == '+' || (p[1] == '-' && *exponent != 0)) && tens <= 9 && units <= 9;
}

/* The text lies in an input's window. Returns the number's end, or NULL if no spelling but a
 * verbatim one would fit. */
static inline __attribute__((always_inline)) const char *numeral_read(const char *text, char point,
                                                                      size_t usual_decimals,
                                                                      double *value,
                                                                      union spelling *spelling) {
    static const double signs[] = {1, -1};
    bool minus = *text == '-';
    bool plus = *text == '+';
    struct digits taken = take_mantissa(text + (minus | plus), point);
    const char *end = taken.end;
    size_t count = taken.whole + taken.decimals;
    bool scientific = (*end | 32) == 'e';
    int exponent = 0;
    if (count - 1 < EXACT_DIGITS && !scientific) { /* a quotient of two exact doubles */
        *value = (double)(int64_t)taken.mantissa * signs[minus] / powers_of_ten[taken.decimals];
        *spelling = (union spelling){0};
        bool padded = (taken.decimals > usual_decimals) & (end[-1] == '0');
        bool leads = (taken.whole == 1) | (*taken.first > '0');
        if (taken.decimals >= usual_decimals && !padded && leads && !plus && end[-1] != point)
            return end;
    } else if (count == 0 || has_too_many_digits(taken) ||
               (scientific &&
                (taken.whole != 1 || end[-1] == point || !take_exponent(end, &exponent))) ||
               isnan(*value = number_compose(taken.mantissa, exponent - (int)taken.decimals) *
                              signs[minus])) {
        return NULL;
    }
    *spelling = (union spelling){.notation = scientific ? SCIENTIFIC : FIXED,
                                 .last_digits = taken.mantissa % LAST_DIGITS_MODULUS,
                                 .decimals = taken.decimals,
                                 .place = scientific ? exponent : (int)taken.whole,
                                 .plus = plus,
                                 .variant = scientific ? *end == 'E' : end[-1] == point};
    return scientific ? end + strlen("e+00") : end;
}

#endif
