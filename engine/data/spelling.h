/*
 * How a cell was written, in 32 bits that give its text back from its value.
 *
 * A number of up to 19 digits is m x 10^(exponent - decimals) for a whole m < 10^19. Its double
 * gives m to within 5,000, as each of three roundings is off by about 2^-53 m at most, so the
 * last four digits of m settle the rest.
 */
#ifndef DATA_SPELLING_H
#define DATA_SPELLING_H

#include "core/context.h"

enum notation {
    USUAL,      /* as the column's `struct usual_spelling` says; all the bits are 0 */
    FIXED,      /* -012.50 */
    SCIENTIFIC, /* 1.250e+01 */
    MARKER      /* one of `missing_markers`, or NO_MARKER */
};

enum {
    EXACT_DIGITS = 15, /* any so many survive in a double */
    EXACT_POWERS = 23, /* of ten, from 1, that a double holds */
    MOST_DIGITS = 19,
    MOST_PLACES = 31, /* on either side of the point */
    LAST_DIGITS_MODULUS = 10000,
    SPELLING_BYTES = 2 * MOST_PLACES + 4
};

union spelling {
    uint32_t bits;
    struct {
        uint32_t last_digits : 14; /* of m */
        uint32_t decimals : 5;
        int32_t place : 8; /* FIXED: digits before the point; else the exponent, or the marker */
        uint32_t plus : 1;
        uint32_t variant : 1; /* FIXED: a point with no decimals; SCIENTIFIC: a capital E */
        uint32_t notation : 2;
        uint32_t
            cleared : 1; /* lies over `verbatim`, and has a name so that initialisers reach it */
    };
    struct {
        uint32_t code : 31;    /* of the text, among the column's */
        uint32_t verbatim : 1; /* no notation fits, so the text itself is kept */
    };
};

enum { EMPTY_MARKER, NA_MARKER, MARKER_COUNT = 12, NO_MARKER = -1 };
extern const double powers_of_ten[EXACT_POWERS];
extern const char *const missing_markers[MARKER_COUNT];

/* What most cells of a column look like, so that most columns need no spelling for each. */
struct usual_spelling {
    unsigned char decimals; /* a number has more only if it needs them, and EXACT_DIGITS at most */
    unsigned char marker;
};

/* With NO_MARKER, a cell has no text of its own, whether it is missing or not. */
static inline union spelling marker_spelling(int marker) {
    return (union spelling){.notation = MARKER, .place = marker};
}

static inline union spelling verbatim_spelling(ptrdiff_t code) {
    return (union spelling){.verbatim = true, .code = (uint32_t)code};
}

static inline bool is_numeral(union spelling spelling) {
    return !spelling.verbatim && (spelling.notation == FIXED || spelling.notation == SCIENTIFIC);
}

/* What USUAL stands for, in a cell of this value. */
union spelling spelling_from_usual(struct usual_spelling usual, double value);
/* Of a whole number with up to MOST_DIGITS. */
union spelling spelling_of_integer(uint64_t magnitude);

/* These take a numeral. The first gives m; the second writes under SPELLING_BYTES, and no NUL. */
uint64_t spelling_mantissa(union spelling spelling, double value);
char *spelling_print(char *to, union spelling spelling, double value, char point);

/* The same for a number that is USUAL, with a point. */
char *spelling_print_usual(char *to, struct usual_spelling usual, double value);

/* The bytes of the mark between thousands that the text starts with, other than '.' and ','; 0 if
 * there is none. */
size_t group_mark_length(const char *text, size_t length);
/* Copies 1.234,5 as 1234.5, with no NUL, and returns the end of the copy. */
char *use_decimal_point(char *to, const char *text);

#endif
