#include "series/calendar.h"

#define HOUR 3600.0
#define DAY ((double)DAY_SECONDS)
#define WEEK (7 * DAY)
#define YEAR (365.2425 * DAY)
#define MONTH (YEAR / 12)

#define SHORT_GAP_SHARE 0.1 /* the step is this quantile of the gaps, so that a few may be odd */
#define EVEN_SHARE 0.9      /* of the gaps must be whole steps */
#define ROUND_WITHIN 0.02   /* an uneven step this near to a round one is taken to be that */

enum {
    SATURDAY = 5,
    SUNDAY = 6,
    CLOSED_AFTER_WEEKS = 4, /* a day that is absent so often is closed; a weekend, at once */
    CLOSED_AFTER_DAYS = 3,  /* likewise for the hours of the night */
    ANCHOR_TIMES = 400,
};

/* 1970 began on a Thursday. */
static double days_from_monday(double time) {
    return floor(time / DAY) + 3;
}

static int weekday(double time) {
    return (int)(days_from_monday(time) - 7 * floor(days_from_monday(time) / 7));
}

static double time_of_day(double time) {
    return time - DAY * floor(time / DAY);
}

/* The start of the day on which a monthly step falls, in a month that may run over its year. */
static double monthly_day(const struct calendar *c, int year, int month) {
    double first = date_seconds((struct date_day){year, month, 1});
    double last = date_seconds((struct date_day){year, month + 1, 0});
    double day = fmin(first + DAY * (c->day - 1), last);
    while (c->on_working_days && weekday(day) >= SATURDAY)
        day += c->day == 1 ? DAY : -DAY;
    return day;
}

/* Chooses the rule that gives the most of the times, and returns their share. */
static double anchor_months(struct calendar *c, size_t count, const double *times) {
    const struct {
        int day;
        bool on_working_days;
    } rules[] = {{31}, {date_day_of(times[count - 1]).day}, {30}, {29}, {31, true}, {1, true}};
    size_t best = 0, tried = min_size(count, ANCHOR_TIMES);
    struct calendar rule = *c;
    for (size_t i = 0; i < COUNT_OF(rules) && best < tried; i++) {
        size_t hits = 0;
        rule.day = rules[i].day, rule.on_working_days = rules[i].on_working_days;
        for (size_t t = count - tried; t < count; t++) {
            struct date_day day = date_day_of(times[t]);
            hits += monthly_day(&rule, day.year, day.month) == times[t] - time_of_day(times[t]);
        }
        *c = hits > best ? rule : *c;
        best = max_size(best, hits);
    }
    return (double)best / (double)tried;
}

/* The start of the day of the given half, from 0, of a month that may run over its year. */
static double half_monthly_day(const int days[2], int year, int month, int half) {
    return monthly_day(&(struct calendar){.day = days[half]}, year, month);
}

/* As wages are paid: on the 1st and the 15th or 16th, or on the 15th and the last. */
static bool anchor_half_months(struct calendar *c, size_t count, const double *times) {
    static const int rules[][2] = {{1, 15}, {1, 16}, {15, 31}};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        size_t t = 0;
        for (; t < min_size(count, ANCHOR_TIMES); t++) {
            struct date_day day = date_day_of(times[t]);
            if (half_monthly_day(rules[i], day.year, day.month, day.day != rules[i][0]) !=
                times[t] - time_of_day(times[t]))
                break;
        }
        if (t == min_size(count, ANCHOR_TIMES)) {
            c->twice_on[0] = rules[i][0], c->twice_on[1] = rules[i][1];
            return true;
        }
    }
    return false;
}

static double share_of_multiples(size_t count, const double *gaps, double step, double tolerance) {
    double whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += gaps[i] > step / 2 && fabs(gaps[i] / step - round(gaps[i] / step)) <= tolerance;
    return whole / (double)count;
}

/* The mean of the gaps that are about as long as the median one. */
static double uneven_step(enum clock_kind kind, size_t count, double *gaps) {
    static const double round_steps[] = {
        1,        2,        5,        10,       15,        20,   30,   60,
        120,      300,      600,      900,      1200,      1800, HOUR, 2 * HOUR,
        3 * HOUR, 4 * HOUR, 6 * HOUR, 8 * HOUR, 12 * HOUR, DAY,  WEEK, 2 * WEEK};
    double median = select_quantile(count, gaps, 0.5), span = 0, steps = 0;
    for (size_t i = 0; i < count; i++)
        if (gaps[i] < 1.5 * median)
            span += gaps[i], steps += gaps[i] > median / 2;
    for (size_t i = 0; i < COUNT_OF(round_steps) && kind >= CLOCK_MONTH_NUMBERS; i++)
        if (fabs(span / steps / round_steps[i] - 1) < ROUND_WITHIN)
            return round_steps[i];
    return span / steps;
}

static void find_step(struct calendar *c, size_t count, const double *times, size_t gap_count,
                      double *gaps) {
    double shortest = select_quantile(gap_count, gaps, SHORT_GAP_SHARE);
    double even = share_of_multiples(gap_count, gaps, shortest, 1e-6);
    double months = round(shortest / MONTH);
    bool is_dated = c->kind >= CLOCK_MONTH_NUMBERS;
    c->step = shortest;
    if (is_dated && round(2 * shortest / MONTH) == 1 && even < 1 &&
        anchor_half_months(c, count, times)) {
        c->step = MONTH / 2;
    } else if (is_dated && months >= 1 &&
               share_of_multiples(gap_count, gaps, months * MONTH, 0.2 / months) >= EVEN_SHARE &&
               (anchor_months(c, count, times) == 1 || even < EVEN_SHARE)) {
        c->months = (int)months;
        c->step = months * MONTH;
    } else if (even < EVEN_SHARE) {
        bool in_days =
            is_dated && shortest >= DAY && share_of_multiples(gap_count, gaps, DAY, 0) == 1;
        c->step = uneven_step(c->kind, gap_count, gaps);
        c->step = in_days && c->step < WEEK ? DAY : c->step;
    }
    if (c->kind == CLOCK_YEARS && c->step < 1 &&
        fabs(c->step * round(1 / c->step) - 1) < ROUND_WITHIN)
        c->step = 1 / round(1 / c->step);
}

static void find_opening_times(struct calendar *c, size_t count, const double *times) {
    bool seen[7] = {0};
    double first = INFINITY, last = -INFINITY, opens = DAY, closes = 0;
    for (size_t t = 0; t < count; t++) {
        seen[weekday(times[t])] = true;
        first = fmin(first, times[t]), last = fmax(last, times[t]);
        opens = fmin(opens, time_of_day(times[t])), closes = fmax(closes, time_of_day(times[t]));
    }
    bool skips_weekend = !seen[SATURDAY] && !seen[SUNDAY] &&
                         floor(days_from_monday(last) / 7) > floor(days_from_monday(first) / 7);
    for (int day = 0; day < 7; day++) {
        bool closed =
            last - first >= CLOSED_AFTER_WEEKS * WEEK || (skips_weekend && day >= SATURDAY);
        c->open_before[day + 1] = c->open_before[day] + (seen[day] || !closed);
    }
    double whole_day = round(DAY / c->step), hours = round((closes - opens) / c->step) + 1;
    bool skips_nights =
        last - first >= (CLOSED_AFTER_DAYS - 1) * DAY && (whole_day - hours) * c->step >= 2 * HOUR;
    if (c->open_before[7] == 7 && !skips_nights)
        return;
    c->days_open = c->open_before[7];
    c->steps_per_day = skips_nights ? hours : whole_day;
    c->opens_at = skips_nights ? opens : fmod(time_of_day(times[count - 1]), c->step);
}

struct calendar calendar_fit(enum clock_kind kind, size_t count, const double *times,
                             size_t gap_count, double *gaps) {
    struct calendar c = {kind, kind >= CLOCK_MONTH_NUMBERS ? DAY : 1};
    if (gap_count > 0)
        find_step(&c, count, times, gap_count, gaps);
    if (gap_count > 0 && kind >= CLOCK_MONTH_NUMBERS && fmod(DAY, c.step) == 0)
        find_opening_times(&c, count, times);
    return c;
}

/* The open steps from the first Monday of 1970. A closed time lies between two of them. */
static double open_steps(const struct calendar *c, double time) {
    int day = weekday(time);
    double days = floor(days_from_monday(time) / 7) * c->days_open + c->open_before[day];
    double in_day = c->step < DAY ? (time_of_day(time) - c->opens_at) / c->step : 0;
    bool is_open = c->open_before[day + 1] > c->open_before[day];
    return days * c->steps_per_day + (is_open ? clamp(in_day, -0.5, c->steps_per_day - 0.5) : -0.5);
}

double calendar_steps(const struct calendar *c, double from, double to) {
    return c->days_open ? open_steps(c, to) - open_steps(c, from) : (to - from) / c->step;
}

double calendar_advance(const struct calendar *c, double from, double steps) {
    if (c->months && fabs(steps) * c->months < 12 * 10000) {
        struct date_day day = date_day_of(from);
        struct calendar own = *c; /* a series may keep to another day than the rest */
        if (fabs(monthly_day(c, day.year, day.month) - from) > 4 * DAY)
            own.day = day.day, own.on_working_days = false;
        return monthly_day(&own, day.year, day.month + (int)steps * c->months) + time_of_day(from);
    }
    if (c->twice_on[0] && fabs(steps) < 24 * 10000) {
        struct date_day day = date_day_of(from);
        double halves = steps + (day.day > c->twice_on[0] + 7), months = floor(halves / 2);
        return half_monthly_day(c->twice_on, day.year, day.month + (int)months,
                                halves != 2 * months) +
               time_of_day(from);
    }
    if (!c->days_open)
        return from + steps * c->step;
    double place = round(open_steps(c, from)) + steps;
    double days = floor(place / c->steps_per_day), weeks = floor(days / c->days_open);
    int day = 0;
    while (c->open_before[day + 1] <= days - weeks * c->days_open)
        day++;
    return (7 * weeks + day - 3) * DAY + c->opens_at + (place - days * c->steps_per_day) * c->step;
}

struct seasons calendar_seasons(const struct calendar *c) {
    double day = c->days_open ? c->steps_per_day : DAY / c->step;
    double week = day * (c->days_open ? c->days_open : 7);
    double year = c->months ? 12.0 / c->months : week * YEAR / WEEK;
    const double periods[MOST_SEASONS] = {day, week, c->kind == CLOCK_YEARS ? 1 / c->step : year};
    struct seasons seasons = {0};
    for (size_t i = c->kind == CLOCK_YEARS ? 2 : 0; i < MOST_SEASONS && c->kind >= CLOCK_YEARS;
         i++) {
        double period =
            fabs(periods[i] - round(periods[i])) < 1e-6 ? round(periods[i]) : periods[i];
        if (period >= 2 && (seasons.count == 0 || period > seasons.periods[seasons.count - 1]))
            seasons.periods[seasons.count++] = period;
    }
    return seasons;
}

const char *calendar_step_name(radial_context *ctx, const struct calendar *c) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"year", YEAR}, {"quarter", 3 * MONTH}, {"month", MONTH}, {"week", WEEK},
                 {"day", DAY},   {"hour", HOUR},         {"minute", 60},   {"second", 1}};
    double seconds = c->step * (c->kind == CLOCK_YEARS ? YEAR : 1);
    size_t i = 0;
    if (c->kind < CLOCK_YEARS || c->twice_on[0])
        return c->twice_on[0] ? "half month" : NULL;
    while (i + 1 < COUNT_OF(units) && (seconds < units[i].seconds / 2 ||
                                       fabs(remainder(seconds / units[i].seconds, 1)) > 1e-6))
        i++;
    for (bool is_odd = i + 1 == COUNT_OF(units) && seconds != floor(seconds);
         is_odd && i > 0 && seconds >= units[i - 1].seconds;)
        i--;
    double count = seconds / units[i].seconds;
    const char *kind = c->days_open ? "working " : "";
    return fabs(count - 1) < 1e-6
               ? pool_format(ctx, &ctx->scratch, "%s%s", kind, units[i].name)
               : pool_format(ctx, &ctx->scratch, "%.4g %s%ss", count, kind, units[i].name);
}
