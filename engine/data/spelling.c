#include "data/spelling.h"

#include <math.h>
#include <string.h>

const char *const missing_markers[MARKER_COUNT] = {"",    "NA",  "N/A",  "n/a",  "#N/A", "<NA>",
                                                   "NaN", "nan", "-nan", "NULL", "null", "?"};

const double powers_of_ten[EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                            1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                            1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static uint64_t scale_to_whole(double value, int power) {
    bool exact = power >= 0 && power < EXACT_POWERS;
    return (uint64_t)(fabs(value) * (exact ? powers_of_ten[power] : pow(10, power)) + 0.5);
}

struct usual_digits {
    int whole, decimals;
    int64_t mantissa;
};

/* Adds decimals until they give the value back. */
static inline struct usual_digits find_digits(struct usual_spelling usual, double size) {
    struct usual_digits digits = {1 + (size >= 10) + (size >= 100) + (size >= 1000),
                                  usual.decimals};
    while (size >= powers_of_ten[digits.whole] && digits.whole < EXACT_DIGITS)
        digits.whole++;
    for (;; digits.decimals++) {
        double scale = powers_of_ten[digits.decimals];
        digits.mantissa = (int64_t)(size * scale + 0.5);
        if ((double)digits.mantissa / scale == size ||
            digits.whole + digits.decimals >= EXACT_DIGITS)
            return digits;
    }
}

union spelling spelling_from_usual(struct usual_spelling usual, double value) {
    if (isnan(value))
        return marker_spelling(usual.marker);
    struct usual_digits digits = find_digits(usual, fabs(value));
    return (union spelling){.notation = FIXED,
                            .place = digits.whole,
                            .decimals = (unsigned)digits.decimals,
                            .last_digits = digits.mantissa % LAST_DIGITS_MODULUS};
}

union spelling spelling_of_integer(uint64_t magnitude) {
    union spelling spelling = {.notation = FIXED, .last_digits = magnitude % LAST_DIGITS_MODULUS};
    do
        spelling.place++;
    while ((magnitude /= 10) > 0);
    return spelling;
}

uint64_t spelling_mantissa(union spelling spelling, double value) {
    enum { MODULUS = LAST_DIGITS_MODULUS };
    int exponent = spelling.notation == SCIENTIFIC ? spelling.place : 0;
    uint64_t near = scale_to_whole(value, spelling.decimals - exponent);
    uint64_t above = (MODULUS + spelling.last_digits - near % MODULUS) % MODULUS;
    return above < MODULUS / 2 ? near + above : near + above - MODULUS;
}

/* Writes the last `count` digits before `end`, and returns the digits that are left. */
static inline uint64_t print_digits(char *end, int count, uint64_t digits) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, digits /= 100)
        memcpy(end -= 2, pairs + digits % 100 * 2, 2);
    if (count == 0)
        return digits;
    end[-1] = (char)('0' + digits % 10);
    return digits / 10;
}

char *spelling_print_usual(char *to, struct usual_spelling usual, double value) {
    struct usual_digits digits = find_digits(usual, fabs(value));
    *to = '-';
    to += (signbit(value) != 0) + digits.whole;
    *to = '.';
    char *end = to + (digits.decimals > 0) + digits.decimals;
    print_digits(to, digits.whole, print_digits(end, digits.decimals, (uint64_t)digits.mantissa));
    return end;
}

char *spelling_print(char *to, union spelling spelling, double value, char point) {
    bool fixed = spelling.notation == FIXED;
    int whole = fixed ? spelling.place : 1;
    *to = spelling.plus ? '+' : '-';
    to += spelling.plus || signbit(value);
    to += whole;
    *to = point;
    char *end = to + (spelling.decimals > 0 || (fixed && spelling.variant)) + spelling.decimals;
    print_digits(to, whole,
                 print_digits(end, spelling.decimals, spelling_mantissa(spelling, value)));
    if (fixed)
        return end;
    *end++ = spelling.variant ? 'E' : 'e';
    *end++ = spelling.place < 0 ? '-' : '+';
    print_digits(end + 2, 2, (uint64_t)(spelling.place < 0 ? -spelling.place : spelling.place));
    return end + 2;
}

size_t group_mark_length(const char *text, size_t length) {
    /* A space, an apostrophe, and no-break, narrow and curly ones. */
    static const char *const marks[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strlen(marks[i]) <= length && memcmp(text, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    return 0;
}

char *use_decimal_point(char *to, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        size_t dropped =
            *text == '.' || *text == '\t' ? 1 : group_mark_length(text, (size_t)(end - text));
        if (dropped == 0)
            *to++ = (char)(*text == ',' ? '.' : *text);
        text += max_size(dropped, 1);
    }
    return to;
}
