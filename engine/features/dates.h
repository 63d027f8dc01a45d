/* Columns of dates and times, and the calendar. Neither the locale nor TZ has any effect. */
#ifndef FEATURES_DATES_H
#define FEATURES_DATES_H

#include "data/column.h"
#include "features/date_text.h"

enum { DAY_SECONDS = 86400, DATE_TEXT_SIZE = 40 };

/* Times are seconds from 1970 on the clock of `zone`, which is also that of texts without one. */
struct dates {
    const struct column *column; /* NULL if the column does not hold dates */
    const double *seconds;       /* for each text of the column; NULL for numbers like 20200331 */
    const double *zones;         /* for each text, where they differ, as summer time makes them */
    double zone;                 /* seconds east of UTC: the largest among the texts */
    bool has_zone, has_day;      /* a column of times of day has no day */
    enum date_order order;       /* ANY_ORDER if no text needs one */
    enum date_unit unit;
    size_t unread, first_unread; /* the rows that are neither dates nor missing */
};

/* A column holds dates if nine tenths of its cells or of its distinct texts are. It is an error if
 * their order is in doubt and the dataset gives none. */
radial_status dates_read(radial_context *ctx, const struct column *column, size_t rows,
                         struct dates *out);
/* Reads a column that should hold dates, however few do, as a model's training column was read:
 * on the same clock, and in the same order unless the column shows another. */
radial_status dates_read_like(radial_context *ctx, const struct column *column, size_t rows,
                              enum date_order order, double zone, struct dates *out);

/* NaN where the cell is missing or is not a date. */
double date_at(const struct dates *dates, size_t row);
/* The same on the cell's own clock, which summer time moves. */
double date_local_at(const struct dates *dates, size_t row);
/* NaN unless the number is a date such as 20200331. */
double date_of_number(double number);

/* The start of a day, whose month and day may run over their ends. */
double date_seconds(struct date_day day);
struct date_day date_day_of(double seconds);
/* ISO 8601 as far as the unit goes, such as 2020-Q1, 2020-03 or 2020-03-31 12:30. Weeks are days.
 */
void date_write(double seconds, enum date_unit unit, char text[DATE_TEXT_SIZE]);

#endif
