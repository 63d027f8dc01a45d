/* The column, or columns, that tell each row's time. */
#ifndef SERIES_CLOCK_H
#define SERIES_CLOCK_H

#include "data/dataset.h"
#include "features/dates.h"

enum clock_kind {
    CLOCK_NONE,
    CLOCK_COUNTER,       /* plain numbers */
    CLOCK_YEARS,         /* plain numbers, whose fractions are parts of a year */
    CLOCK_MONTH_NUMBERS, /* such as 202003; this kind and the later ones count seconds from 1970 */
    CLOCK_EPOCH,         /* seconds, milliseconds, or a spreadsheet's days */
    CLOCK_DATES,
};

/* A year may come with a quarter, a week, or a month and a day, and a day with a time or an hour.
 */
enum clock_part {
    PART_MAIN,
    PART_QUARTER,
    PART_WEEK,
    PART_MONTH,
    PART_DAY,
    PART_TIME,
    CLOCK_PARTS
};

struct clock {
    enum clock_kind kind;
    const struct column *parts[CLOCK_PARTS];
    const char *name; /* of the column in a forecast */
    bool is_guess;    /* numbers, such as a "day", that may be something else */
    double tick;      /* in milliseconds */
    double epoch;     /* the number that stands for the start of 1970 */
    struct dates dates;
    /* For each row; NaN where there is none. They differ only where the texts' zones do. */
    double *local, *universal;
};

/* `name` may be NULL. The columns that `taken` marks are passed over. */
radial_status clock_find(radial_context *ctx, const radial_dataset *data, const char *name,
                         const bool *taken, struct clock *out);
/* The same clock in other rows; of kind CLOCK_NONE if they lack a column. */
radial_status clock_find_like(radial_context *ctx, const radial_dataset *data,
                              const struct clock *like, struct clock *out);

/* Such as "week" or "hour". */
bool is_named_as_time(const struct column *column);

static inline bool clock_has_calendar(const struct clock *clock) {
    return clock->kind >= CLOCK_MONTH_NUMBERS;
}

/* A column of `rows` times, as numbers or ISO 8601. `zoned_like` is the row whose zone they are in
 * and show, or SIZE_MAX for none. */
radial_status clock_write(radial_context *ctx, const struct clock *clock, size_t rows,
                          const double *times, size_t zoned_like, struct column *out);

#endif
