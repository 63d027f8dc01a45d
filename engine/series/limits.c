/*
 * Values from 0 to 1 or 100 need not be shares: sales may be on their way through 100. They are
 * taken for shares if their name says so, or if they press on the bound B, in that their own
 * changes d should have carried them over it by now. The crossings to expect are
 *
 *     the sum, over the values x but the last, of the share of the changes with x + d > B.
 *
 * Few other quantities stay below 1, so there it is enough to come near.
 */
#include "series/limits.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_VALUES = 200 }; /* the latest */

/* A noisy line that ends just short of B has so many once in 50 times. */
#define PRESSING_CROSSINGS 1.5
#define NEAR_ONE 0.9

/* The bound that the last word of a name implies, of values up to `most`; else 0. */
static double bound_by_name(const char *name, double most) {
    static const char *const words[] = {"percent",  "percentage", "pct",        "share",
                                        "fraction", "proportion", "probability"};
    enum { PERCENT_WORDS = 3 };
    size_t start = strlen(name);
    while (start > 0 && isalpha((unsigned char)name[start - 1]))
        start--;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(name + start, words[i]) == 0)
            return i < PERCENT_WORDS || most > 1 ? 100 : 1;
    return strchr(name, '%') ? 100 : 0;
}

static double expected_crossings(size_t n, const double *x, double bound) {
    double changes[MOST_VALUES], largest = 0;
    size_t count = 0, crossings = 0;
    for (size_t t = 1; t < n; t++) {
        changes[count] = x[t] - x[t - 1];
        largest = changes[count] > largest ? changes[count] : largest;
        count += !isnan(changes[count]);
    }
    for (size_t t = 0; t + 1 < n; t++)
        for (size_t i = 0; i < count && x[t] + largest > bound; i++)
            crossings += x[t] + changes[i] > bound * (1 + 1e-9);
    return (double)crossings / (double)max_size(count, 1);
}

struct limits limits_of(const char *name, size_t n, const double *x) {
    struct summary all = summarise(n, x);
    if (all.least < 0 || all.most > 100)
        return (struct limits){all.least < 0 ? -INFINITY : 0, INFINITY};
    double named = bound_by_name(name, all.most), bound = all.most > 1 ? 100 : 1;
    size_t used = min_size(n, MOST_VALUES);
    bool is_line =
        fabs(line_slope(n, x)) * sqrt((square((double)n) - 1) / 12) > (1 - 1e-9) * all.sd;
    bool presses = (bound == 1 && all.most >= NEAR_ONE && !is_line) ||
                   expected_crossings(used, x + n - used, bound) >= PRESSING_CROSSINGS;
    return (struct limits){0, named > 0 ? named : presses ? bound : INFINITY};
}
