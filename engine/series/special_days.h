/* Days or weeks that the calendar sets apart: holidays, paydays, the month's end, closing times. */
#ifndef SERIES_SPECIAL_DAYS_H
#define SERIES_SPECIAL_DAYS_H

#include "series/calendar.h"

/* The ways of naming a day. They are tried in this order, each on what the earlier ones leave. */
enum day_rule {
    FIRST_OR_LAST_OF_MONTH, /* of the days that are steps */
    DAY_OF_MONTH,
    DAY_OF_YEAR,
    DAYS_FROM_EASTER,
    NTH_WEEKDAY_OF_MONTH, /* such as the fourth Thursday of November */
    LAST_WEEKDAY_OF_MONTH,
    DAY_RULES
};

/* A day's class under each rule, from 1; 0 for none. */
struct day_classes {
    uint16_t of[DAY_RULES];
};

/* For `count` steps of a daily or weekly calendar, from the time `first` on. */
void classify_days(const struct calendar *calendar, double first, size_t count,
                   struct day_classes *out);

struct special_days {
    size_t count;    /* among the values */
    bool multiplies; /* the effects are factors, and not terms */
    double *effects; /* at each value, and at the steps after them; NULL for none */
};

/* Sets `ordinary` to the n values without the effects. A week has `week` steps. `classes` may be
 * NULL. Takes 3 n of the workspace. */
void find_special_days(struct workspace work, const struct day_classes *classes, size_t week,
                       size_t n, const double *values, size_t steps, double *ordinary,
                       struct special_days *out);

/* Steps of a season that are always 0, as a shop's Sundays are, get a factor of 0. They become
 * missing in x, so that the rest may be taken in logarithms. */
void set_closed_steps_apart(const struct seasons *seasons, size_t n, double *x, size_t steps,
                            double *factors);

/* What step t comes to, if an ordinary day would have this value. */
static inline double on_special_day(const struct special_days *days, size_t t, double value) {
    return !days->effects     ? value
           : days->multiplies ? value * days->effects[t]
                              : value + days->effects[t];
}

#endif
