/* The even steps in which a series' times advance. */
#ifndef SERIES_CALENDAR_H
#define SERIES_CALENDAR_H

#include "series/clock.h"
#include "series/seasons.h"

struct calendar {
    enum clock_kind kind;
    double step;
    /* Steps of whole months, if not 0, fall on this day or the nearest working day in its month. */
    int months, day;
    bool on_working_days;
    int twice_on[2]; /* unless 0, two steps to a month fall on these days; 31 is its end */
    /* Unless days_open is 0, there are steps only on some days of the week or hours of the day. */
    int days_open, open_before[8]; /* the days that are open before each, from Monday */
    double opens_at, steps_per_day;
};

/* For the times of any number of series, and the gaps within each, which it reorders. */
struct calendar calendar_fit(enum clock_kind kind, size_t count, const double *times,
                             size_t gap_count, double *gaps);

/* From one time to another; not quite whole where times are uneven, or months are. */
double calendar_steps(const struct calendar *calendar, double from, double to);
double calendar_advance(const struct calendar *calendar, double from, double steps);

struct seasons calendar_seasons(const struct calendar *calendar);
/* Such as "month" or "15 minutes", in scratch memory; NULL for a counter. */
const char *calendar_step_name(radial_context *ctx, const struct calendar *calendar);

#endif
