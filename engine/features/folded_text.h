/* Texts without regard to case, or to spaces at their ends. This is plain C99 and stands alone, as
 * exported models carry it too. */
#ifndef FEATURES_FOLDED_TEXT_H
#define FEATURES_FOLDED_TEXT_H

/* The next byte in lower case, for ASCII and the accented letters of Latin-1; 0 where only spaces
 * are left. */
static inline int next_folded(const char **text, int previous) {
    const char *rest = *text;
    while (*rest == ' ')
        rest++;
    int c = *rest ? (unsigned char)*(*text)++ : 0;
    return (c >= 'A' && c <= 'Z') || (previous == 0xc3 && c >= 0x80 && c <= 0x9e) ? c + 32 : c;
}

static inline int compare_folded(const char *a, const char *b) {
    while (*a == ' ')
        a++;
    while (*b == ' ')
        b++;
    while (*a == *b && *a > ' ' && *a <= '~')
        a++, b++;
    for (int previous = 0;;) {
        int x = next_folded(&a, previous), y = next_folded(&b, previous);
        if (x != y || x == 0)
            return x - y;
        previous = x;
    }
}

/* The place of the level that is spelt so; else of the only one that folds so; else -1. The places
 * in `order`, or without it the levels themselves, are sorted by compare_folded. */
static inline long find_folded(const char *const *levels, const unsigned *order, long count,
                               const char *text) {
    long first = 0, alike = 0, place = -1;
    for (long end = count; first < end;) {
        long middle = (first + end) / 2;
        if (compare_folded(levels[order ? (long)order[middle] : middle], text) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (long i = first; i < count; i++, alike++) {
        long next = order ? (long)order[i] : i;
        const char *a = levels[next], *b = text;
        if (compare_folded(a, b) != 0)
            break;
        while (*a && *a == *b)
            a++, b++;
        if (*a == *b)
            return next;
        place = next;
    }
    return alike == 1 ? place : -1;
}

#endif
