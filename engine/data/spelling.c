#include "data/spelling.h"

#include <math.h>
#include <string.h>

const char *const missing_markers[MARKER_COUNT] = {"",    "NA",  "N/A",  "n/a",  "#N/A", "<NA>",
                                                   "NaN", "nan", "NULL", "null", "?"};

const double powers_of_ten[EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                            1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                            1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static uint64_t scale_to_whole(double value, int power) {
    bool exact = power >= 0 && power < EXACT_POWERS;
    return (uint64_t)(fabs(value) * (exact ? powers_of_ten[power] : pow(10, power)) + 0.5);
}

union spelling spelling_from_usual(struct usual_spelling usual, double value) {
    if (isnan(value))
        return marker_spelling(usual.marker);
    int whole = 1;
    while (fabs(value) >= powers_of_ten[whole] && whole < EXACT_DIGITS)
        whole++;
    int decimals = usual.decimals;
    uint64_t mantissa = scale_to_whole(value, decimals);
    while (whole + decimals < EXACT_DIGITS &&
           (double)mantissa / powers_of_ten[decimals] != fabs(value))
        mantissa = scale_to_whole(value, ++decimals);
    return (union spelling){.notation = FIXED,
                            .place = whole,
                            .decimals = (unsigned)decimals,
                            .last_digits = mantissa % LAST_DIGITS_MODULUS};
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
static uint64_t print_digits(char *end, int count, uint64_t digits) {
    for (; count >= 2; count -= 2, digits /= 100) {
        unsigned pair = digits % 100;
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    if (count == 0)
        return digits;
    end[-1] = (char)('0' + digits % 10);
    return digits / 10;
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

char *use_decimal_point(char *text, const char *end) {
    char *to = text;
    for (; text < end; text++)
        if (*text != '.' && *text != ' ')
            *to++ = (char)(*text == ',' ? '.' : *text);
    return to;
}
