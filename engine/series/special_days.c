/*
 * A day's departure is measured from the median of the same weekday in the nearest weeks. Let the m
 * days of a class, but for f = m / 4 of them, depart at least as far one way as a share p of all
 * days do. The class is special if chance would seldom do that to any of the rule's C classes,
 * under any of the R rules, in either direction:
 *
 *     2 R C binomial(m, f) p^(m - f) < the share of series that may have a false alarm.
 *
 * This rests on ranks, so a series that is often 0 or often leaps is not taken in.
 */
#include "series/special_days.h"

#include <string.h>

enum {
    NEAR_WEEKS = 6, /* the days that a day is compared with, */
    FAR_WEEKS = 8,  /* which are sought so far to either side */
    FEWEST_WEEKS = 12,
    MOST_DAYS = 48, /* of a class: the latest */
    FEWEST_MONTHS = 4,
    FEWEST_YEARS = 2,
    FAILING_PART = 4,
    BEFORE_EASTER = 48, /* from Shrove Monday */
    AFTER_EASTER = 60,  /* to Corpus Christi */
    MOST_CLASSES = 12 * 5 * 7
};

#define FALSE_ALARMS 0.02
/* Two years show a holiday only twice, which ranks alone cannot tell from chance. A class that is
 * beyond all noise passes if chance would give its rule fewer than so many like it. */
#define GROSS_CHANCE 0.2
#define GROSS_DEVIATIONS 5.0
#define MEDIAN_DEVIATIONS 0.6745 /* of a normal distribution's absolute values */

enum { CLOSED_CYCLES = 4 }; /* the latest, in all of which a closed step was 0 */
/* Of the open steps. With more, over one phase in 10,000 would seem closed by chance. */
#define CHANCE_ZEROS 0.1

/* The Gregorian computus, in Gauss's form. */
static double easter_sunday(int year) {
    int century = year / 100, golden = year % 19;
    int moon = (19 * golden + 15 + century - century / 4 - (8 * century + 13) / 25) % 30;
    moon -= moon == 29 || (moon == 28 && golden > 10);
    int to_sunday = 7 - (year + year / 4 - century + century / 4 + moon + 2) % 7;
    return date_seconds((struct date_day){year, 3, 21 + moon + to_sunday});
}

/* From 1, counting from the week `before` the one that starts on the feast or up to six days ahead
 * of it. */
static uint16_t week_class(double time, double feast, int before, int after) {
    double weeks = ceil(floor((time - feast) / DAY_SECONDS) / 7);
    return (uint16_t)(weeks >= -before && weeks <= after ? 1 + before + weeks : 0);
}

/* Weeks are counted from Christmas, Easter and November's fourth Thursday, which Black Friday
 * follows. */
static struct day_classes classify_week(double time) {
    int year = date_day_of(time).year;
    double easter = easter_sunday(year), christmas = date_seconds((struct date_day){year, 12, 25});
    double thursday = date_seconds((struct date_day){year, 11, 28});
    thursday -= fmod(thursday - easter - 4 * DAY_SECONDS, 7 * DAY_SECONDS);
    uint16_t november = week_class(time, thursday, 0, 1);
    if (time > christmas) /* the week of New Year's Day is the next year's first */
        christmas = date_seconds((struct date_day){year + 1, 12, 25});
    return (struct day_classes){{
        [DAY_OF_YEAR] = november ? 0 : week_class(time, christmas, 52, 0),
        [DAYS_FROM_EASTER] = week_class(time, easter, 1, 1),
        [NTH_WEEKDAY_OF_MONTH] = november,
    }};
}

void classify_days(const struct calendar *calendar, double first, size_t count,
                   struct day_classes *out) {
    if (calendar->step > DAY_SECONDS) {
        for (size_t t = 0; t < count; t++)
            out[t] = classify_week(calendar_advance(calendar, first, (double)t));
        return;
    }
    struct date_day before = date_day_of(calendar_advance(calendar, first, -1));
    struct date_day day = date_day_of(first);
    double easter = easter_sunday(day.year);
    for (size_t t = 0; t < count; t++) {
        double time = calendar_advance(calendar, first, (double)t);
        struct date_day next = date_day_of(calendar_advance(calendar, first, (double)t + 1));
        easter = day.year == before.year ? easter : easter_sunday(day.year);
        int from_easter = (int)floor((time - easter) / DAY_SECONDS);
        int weekday = 7 * (day.month - 1) + (from_easter % 7 + 7) % 7;
        bool is_last = date_day_of(time + 7 * DAY_SECONDS).month != day.month;
        bool is_movable = from_easter >= -BEFORE_EASTER && from_easter <= AFTER_EASTER;
        out[t] = (struct day_classes){{
            [FIRST_OR_LAST_OF_MONTH] =
                day.month != before.month ? 1 : 2 * (day.month != next.month),
            [DAY_OF_MONTH] = (uint16_t)day.day,
            [DAY_OF_YEAR] = (uint16_t)(31 * (day.month - 1) + day.day),
            [DAYS_FROM_EASTER] = (uint16_t)(is_movable ? 1 + BEFORE_EASTER + from_easter : 0),
            [NTH_WEEKDAY_OF_MONTH] = (uint16_t)(1 + 5 * weekday + (day.day - 1) / 7),
            [LAST_WEEKDAY_OF_MONTH] = (uint16_t)(is_last ? 1 + weekday : 0),
        }};
        before = day, day = next;
    }
}

struct search {
    size_t n, week;
    bool multiplies;
    double *x;          /* without the effects found so far */
    double *usual;      /* what the nearest weeks suggest */
    double *departures; /* NaN where a day says nothing, as a closed Sunday does */
    double *spare;
    double count, noise; /* of the departures */
    double classes;      /* of the rule at hand, that have days */
};

static double median_of_near_weeks(const struct search *s, size_t t) {
    double near[NEAR_WEEKS];
    size_t count = 0;
    for (size_t i = 0; i < 2 * FAR_WEEKS && count < NEAR_WEEKS; i++) {
        size_t lag = (i / 2 + 1) * s->week, other = i % 2 ? t + lag : t - lag; /* may wrap round */
        count = insert_sorted(count, near, other < s->n ? s->x[other] : NAN);
    }
    return count > 2 ? (near[(count - 1) / 2] + near[count / 2]) / 2 : NAN;
}

static void measure_departures(struct search *s) {
    size_t count = 0;
    for (size_t t = 0; t < s->n; t++) {
        double usual = s->usual[t] = median_of_near_weeks(s, t), change = s->x[t] - usual;
        s->departures[t] = !s->multiplies ? change : usual > 0 ? change / (s->x[t] + usual) : NAN;
        s->spare[count] = fabs(s->departures[t]);
        count += !isnan(s->departures[t]);
    }
    s->count = (double)count;
    s->noise = count ? select_quantile(count, s->spare, 0.5) / MEDIAN_DEVIATIONS : 0;
}

/* Whether a class's departures, which it reorders, are beyond chance. */
static bool stands_out(const struct search *s, size_t m, double *departures) {
    size_t failing = m / FAILING_PART, rising = 0, as_far = 0;
    for (size_t i = 0; i < m; i++)
        rising += departures[i] > 0;
    double sign = 2 * rising > m ? 1 : -1, chance = s->classes;
    for (size_t i = 0; i < m; i++)
        departures[i] *= sign;
    double least = select_quantile(m, departures, ((double)failing + 0.5) / (double)m);
    if (!(least > s->noise / 2 + 1e-9))
        return false;
    for (size_t t = 0; t < s->n; t++)
        as_far += sign * s->departures[t] >= least;
    for (size_t i = 0; i < failing; i++)
        chance *= (double)(m - i) / (double)(i + 1);
    chance *= pow((double)as_far / s->count, (double)(m - failing));
    return chance <
           (least > GROSS_DEVIATIONS * s->noise ? GROSS_CHANCE : FALSE_ALARMS / (2 * DAY_RULES));
}

/* The median effect of the class whose latest day is t, or NaN if it is ordinary. Each day's place
 * in `spare` has the one before it in its class, or -1. */
static double class_effect(const struct search *s, enum day_rule rule, double latest) {
    double departures[MOST_DAYS], effects[MOST_DAYS];
    size_t m = 0;
    for (; latest >= 0 && m < MOST_DAYS; m++) {
        size_t t = (size_t)latest;
        departures[m] = s->departures[t];
        effects[m] = s->multiplies ? s->x[t] / s->usual[t] : s->x[t] - s->usual[t];
        latest = s->spare[t];
    }
    if (m < (rule <= DAY_OF_MONTH ? FEWEST_MONTHS : FEWEST_YEARS) || !stands_out(s, m, departures))
        return NAN;
    return (select_quantile(m, effects, 0.499) + select_quantile(m, effects, 0.501)) / 2;
}

/* Dividing by a small factor would blow the noise up, so what it took away is added instead. */
static double without_effect(const struct search *s, size_t t, double effect) {
    if (!s->multiplies)
        return s->x[t] - effect;
    if (effect >= 1)
        return s->x[t] / effect;
    return isnan(s->usual[t]) ? s->x[t] : s->x[t] + (1 - effect) * s->usual[t];
}

/* Returns whether any class is special. */
static bool apply_rule(struct search *s, const struct day_classes *classes, enum day_rule rule,
                       size_t steps, double *effects) {
    double by_class[MOST_CLASSES + 1]; /* first the latest day, and then the effect */
    bool found = false;
    s->classes = 0;
    for (size_t c = 0; c <= MOST_CLASSES; c++)
        by_class[c] = -1;
    for (size_t t = 0; t < s->n; t++)
        if (!isnan(s->departures[t])) {
            s->spare[t] = by_class[classes[t].of[rule]];
            s->classes += s->spare[t] < 0;
            by_class[classes[t].of[rule]] = (double)t;
        }
    for (size_t c = 0; c <= MOST_CLASSES; c++) {
        by_class[c] = c > 0 ? class_effect(s, rule, by_class[c]) : NAN;
        found |= !isnan(by_class[c]);
    }
    for (size_t t = 0; found && t < s->n + steps; t++) {
        double effect = by_class[classes[t].of[rule]];
        if (isnan(effect))
            continue;
        effects[t] = s->multiplies ? effects[t] * effect : effects[t] + effect;
        if (t < s->n)
            s->x[t] = without_effect(s, t, effect);
    }
    return found;
}

void find_special_days(struct workspace work, const struct day_classes *classes, size_t week,
                       size_t n, const double *values, size_t steps, double *ordinary,
                       struct special_days *out) {
    struct search s = {n, week, summarise(n, values).least >= 0, ordinary};
    s.usual = workspace_take(&work, n);
    s.departures = workspace_take(&work, n);
    s.spare = workspace_take(&work, n);
    memcpy(ordinary, values, n * sizeof *values);
    double none = out->multiplies = s.multiplies;
    for (size_t t = 0; t < n + steps; t++)
        out->effects[t] = none;
    bool changed = true;
    for (enum day_rule rule = 0; classes && rule < DAY_RULES && n >= FEWEST_WEEKS * week; rule++) {
        if (changed)
            measure_departures(&s);
        changed = apply_rule(&s, classes, rule, steps, out->effects);
    }
    for (size_t t = 0; t < n; t++)
        out->count += out->effects[t] != none;
}

/* Among the latest values that are present at the phase of step n + ahead. */
static size_t count_zeros(size_t n, const double *x, size_t period, size_t ahead) {
    size_t zeros = 0, seen = 0;
    for (size_t t = n + ahead; t >= period && seen < CLOSED_CYCLES;) {
        t -= period;
        seen += !isnan(x[t]);
        zeros += x[t] == 0;
    }
    return zeros;
}

void set_closed_steps_apart(const struct seasons *seasons, size_t n, double *x, size_t steps,
                            double *factors) {
    size_t period = longest_whole_season(seasons, n / CLOSED_CYCLES), open = 0, chance = 0;
    for (size_t ahead = 0; ahead < period; ahead++) {
        size_t zeros = count_zeros(n, x, period, ahead);
        open += zeros < CLOSED_CYCLES;
        chance += zeros < CLOSED_CYCLES ? zeros : 0;
    }
    if ((double)chance >= CHANCE_ZEROS * CLOSED_CYCLES * (double)open)
        return;
    for (size_t ahead = 0; ahead < period; ahead++) {
        bool is_closed = count_zeros(n, x, period, ahead) == CLOSED_CYCLES;
        for (size_t t = (n + ahead) % period; is_closed && t < n + steps; t += period)
            if (t >= n || x[t] == 0) {
                factors[t] = 0;
                if (t < n)
                    x[t] = NAN;
            }
    }
}
