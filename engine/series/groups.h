/* Sorting a table's rows into series, each in order of time. */
#ifndef SERIES_GROUPS_H
#define SERIES_GROUPS_H

#include "series/clock.h"

enum { MOST_KEYS = 8, ROWS_PER_KEY = 3 /* on average, at the least */ };

/* The columns that tell series apart. */
struct keys {
    const struct column *columns[MOST_KEYS];
    size_t count;
};

struct groups {
    size_t count;
    size_t *starts;      /* count + 1 places in `rows` */
    size_t *rows;        /* those that have a time */
    size_t repeats;      /* rows that have the time of the one before, but for a clock put back */
    size_t first_repeat; /* its place in `rows` */
};

radial_status groups_make(radial_context *ctx, size_t rows, struct keys keys,
                          const struct clock *clock, struct groups *out);
/* Sets the group of each row of another dataset, by its keys; beyond the count where it has none.
 */
radial_status groups_match(radial_context *ctx, const struct groups *groups, struct keys own,
                           size_t rows, struct keys other, size_t *numbers);

/* Text or whole numbers. */
bool holds_labels(const struct column *column, size_t rows);

/* Where times repeat in `groups`: gives the first two columns that would each tell the series apart
 * alone, or failing those some that do so together. Those that `taken` marks are passed over. */
radial_status find_keys(radial_context *ctx, const radial_dataset *data, const bool *taken,
                        const struct clock *clock, const struct groups *groups, struct keys *alone,
                        struct keys *together);

#endif
