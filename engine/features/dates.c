/*
 * The order of a column such as 03/04/20 is settled in three steps:
 *  1. An order that reads fewer of the texts than another is out.
 *  2. Dots mean that the day comes first.
 *  3. Each reading puts the n distinct days on a grid of equal steps, in days or in months. The
 *     one with far fewer grid points wins: 01/01/2015, 01/02/2015, ... 01/06/2017 fill 30 months,
 *     but hardly any of 737 days.
 */
#include "features/dates.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

_Static_assert((int)YEAR_FIRST == RADIAL_YEAR_FIRST && (int)DAY_FIRST == RADIAL_DAY_FIRST,
               "the two lists of orders agree");

enum { GLANCED_ROWS = 64 };
static const double LEAST_DATES = 0.9;    /* of a column's cells, or of its distinct texts */
static const double MOST_CONTRARY = 0.05; /* texts in the other order that pass for typos */
static const double LEAST_FILL = 0.8;     /* of its grid, for a reading to count as regular */
static const double GRID_RATIO = 2;       /* of the grid points of two readings, to decide */

double date_seconds(struct date_day day) {
    int years = (int)floor((day.month - 1) / 12.0);
    return DAY_SECONDS *
           date_days((struct date_day){day.year + years, day.month - 12 * years, day.day});
}

/* By way of noon, since under a TZ such as right/UTC the C library counts leap seconds. */
struct date_day date_day_of(double seconds) {
    time_t noon =
        (time_t)(DAY_SECONDS * (floor(fmax(-1e15, fmin(seconds, 1e15)) / DAY_SECONDS) + 0.5));
    struct tm day = {0};
    gmtime_r(&noon, &day);
    return (struct date_day){day.tm_year + 1900, day.tm_mon + 1, day.tm_mday};
}

void date_write(double seconds, enum date_unit unit, char text[DATE_TEXT_SIZE]) {
    static const char *const formats[] = {[UNIT_QUARTER] = "%04d-Q%d",
                                          [UNIT_MONTH] = "%04d-%02d",
                                          [UNIT_WEEK] = "%04d-%02d-%02d",
                                          [UNIT_DAY] = "%04d-%02d-%02d",
                                          [UNIT_MINUTE] = "%04d-%02d-%02d %02d:%02d",
                                          [UNIT_SECOND] = "%04d-%02d-%02d %02d:%02d:%02d"};
    double thousandths = round(1000 * seconds);
    struct date_day day = date_day_of(thousandths / 1000);
    int time = (int)fmax(0, fmin(thousandths - 1000 * date_seconds(day), 1000 * DAY_SECONDS));
    int length = snprintf(text, DATE_TEXT_SIZE, formats[unit], day.year,
                          unit == UNIT_QUARTER ? (day.month + 2) / 3 : day.month, day.day,
                          time / 3600000, time / 60000 % 60, time / 1000 % 60);
    if (unit == UNIT_SECOND && time % 1000)
        snprintf(text + length, DATE_TEXT_SIZE - (size_t)length, ".%03d", time % 1000);
}

double date_of_number(double number) {
    return DAY_SECONDS * date_number_days(number);
}

double date_at(const struct dates *dates, size_t row) {
    double cell = column_number(dates->column, row);
    return !dates->seconds ? date_of_number(cell)
           : isnan(cell)   ? NAN
                           : dates->seconds[(size_t)cell];
}

double date_local_at(const struct dates *dates, size_t row) {
    double seconds = date_at(dates, row);
    if (!dates->zones || isnan(seconds))
        return seconds;
    return seconds - dates->zone + dates->zones[(size_t)column_number(dates->column, row)];
}

static bool is_date(const char *text) {
    struct date_text date;
    struct date_day day;
    return date_scan(text, &date) &&
           (date_resolve(&date, DAY_FIRST, &day) || date_resolve(&date, MONTH_FIRST, &day) ||
            date_resolve(&date, YEAR_FIRST, &day));
}

/* 0, -1 or 99991231 among numbers such as 20200331. */
static bool is_placeholder(double number) {
    return number == 0 || number == -1 || (number >= 99990000 && number < 1e8);
}

/* A look at a few distinct cells, so that other columns cost next to nothing. Numbers have no
 * spelling to vouch for them, so all but placeholders must be dates. */
static bool may_hold_dates(const struct column *column, size_t rows) {
    double seen[2 * GLANCED_ROWS];
    size_t count = 0, dates = 0;
    for (size_t t = 0; t < rows && count < COUNT_OF(seen); t++) {
        double cell = column_number(column, t);
        bool is_new = !isnan(cell), is_text = column->type == RADIAL_TEXT;
        for (size_t i = 0; i < count && is_new; i++)
            is_new = seen[i] != cell;
        if (is_new) {
            bool is_one =
                is_text ? is_date(column_text(column, t)) : !isnan(date_number_days(cell));
            if (!is_one && !is_text && !is_placeholder(cell))
                return false;
            seen[count++] = cell;
            dates += is_one;
        }
        t += isnan(cell) ? 0 : rows / GLANCED_ROWS;
    }
    return 2 * dates > count;
}

/* Three numbers without a long year in front, such as 03/04/2020, need an order. */
static bool date_needs_order(const struct date_text *date) {
    return date->count == 3 && date->digits[0] <= 2;
}

/* What one order makes of the texts that need an order. */
struct reading {
    size_t read;
    const char *unread; /* a text that another order reads */
    double first, last, first_month, last_month;
    long long day_step, month_step; /* greatest common divisors of the differences */
    double origin, origin_month;
    int day; /* of the month, if all have the same; else 0 */
};

static long long common_divisor(long long a, long long b) {
    return a == 1 || b == 0 ? a : common_divisor(b, a % b);
}

static void reading_add(struct reading *r, struct date_day day) {
    double days = date_days(day);
    double month = 12 * day.year + day.month;
    if (r->read++ == 0)
        *r = (struct reading){1, r->unread, days, days, month, month, 0, 0, days, month, day.day};
    r->first = fmin(r->first, days);
    r->last = fmax(r->last, days);
    r->first_month = fmin(r->first_month, month);
    r->last_month = fmax(r->last_month, month);
    r->day_step = common_divisor(r->day_step, (long long)fabs(days - r->origin));
    r->month_step = common_divisor(r->month_step, (long long)fabs(month - r->origin_month));
    r->day = r->day == day.day ? r->day : 0;
}

static double grid_points(const struct reading *r) {
    return 1 + (r->day ? (r->last_month - r->first_month) / fmax(1, (double)r->month_step)
                       : (r->last - r->first) / fmax(1, (double)r->day_step));
}

struct evidence {
    struct reading readings[YEAR_FIRST + 1];
    size_t days, dotted;  /* distinct days that need an order; those written with dots */
    const char *doubtful; /* a text whose day and month differ */
};

static radial_status weigh_orders(radial_context *ctx, const struct dictionary *texts,
                                  struct evidence *out) {
    bool *seen = SCRATCH(ctx, bool, 100 * 100 * 100);
    TRY(ctx->status);
    *out = (struct evidence){0};
    for (size_t i = 0; i < texts->count; i++) {
        struct date_text date;
        if (!date_scan(texts->texts[i], &date) || !date_needs_order(&date))
            continue;
        bool *day_seen =
            &seen[(date.numbers[0] * 100 + date.numbers[1] % 100) * 100 + date.numbers[2] % 100];
        if (*day_seen)
            continue;
        struct date_day days[YEAR_FIRST + 1];
        bool reads[YEAR_FIRST + 1] = {0};
        for (enum date_order order = DAY_FIRST; order <= YEAR_FIRST; order++)
            *day_seen |= reads[order] = date_resolve(&date, order, &days[order]);
        for (enum date_order order = DAY_FIRST; *day_seen && order <= YEAR_FIRST; order++)
            if (reads[order])
                reading_add(&out->readings[order], days[order]);
            else
                out->readings[order].unread = texts->texts[i];
        out->days += *day_seen;
        out->dotted += *day_seen && date.separator == '.';
        if (*day_seen && !out->doubtful && date.numbers[0] != date.numbers[1])
            out->doubtful = texts->texts[i];
    }
    return check_cancelled(ctx);
}

static bool is_far_more_regular(const struct reading *r, const struct reading *other) {
    return (double)r->read >= LEAST_FILL * grid_points(r) &&
           GRID_RATIO * grid_points(r) <= grid_points(other);
}

static const char ORDER_ADVICE[] = "give the option 'dates' as \"day-first\" or \"month-first\"";

static radial_status settle_order(radial_context *ctx, const struct column *column,
                                  enum date_order usual, enum date_order *order) {
    struct evidence evidence;
    TRY(weigh_orders(ctx, column->levels, &evidence));
    const struct reading *day = &evidence.readings[DAY_FIRST];
    const struct reading *month = &evidence.readings[MONTH_FIRST];
    const struct reading *year = &evidence.readings[YEAR_FIRST];
    const struct reading *best = month->read > day->read ? month : day;
    const struct reading *other = best == day ? month : day;
    *order = usual;
    if (usual != ANY_ORDER && evidence.readings[usual].read >= max_size(best->read, year->read))
        return RADIAL_OK;
    double grid =
        fmin(grid_points(best), other->read == best->read ? grid_points(other) : INFINITY);
    *order = YEAR_FIRST;
    if (year->read > best->read || (year->read == best->read && !evidence.dotted &&
                                    year->read > 12 && GRID_RATIO * grid_points(year) <= grid))
        return RADIAL_OK;
    *order = best == day ? DAY_FIRST : MONTH_FIRST;
    if ((double)(evidence.days - best->read) >
        MOST_CONTRARY * (double)(evidence.days - other->read))
        return fail_because(ctx, "date_order", column->name,
                            "column '%.100s' has both '%.40s' and '%.40s': mend its dates, or %s",
                            column->name, month->unread, day->unread, ORDER_ADVICE);
    if (best->read > other->read || evidence.dotted || !evidence.doubtful ||
        is_far_more_regular(day, month))
        return RADIAL_OK;
    *order = MONTH_FIRST;
    if (is_far_more_regular(month, day))
        return RADIAL_OK;
    return fail_because(
        ctx, "date_order", column->name,
        "column '%.100s': in dates such as '%.40s' either the day or the month could come "
        "first; %s",
        column->name, evidence.doubtful, ORDER_ADVICE);
}

/* Sets the seconds of each text on its own clock, and its zone or NaN. While the order is only a
 * guess, stops with false at a text that needs one and does not read in that. */
static bool read_texts(struct dates *dates, bool is_guess, double *seconds, double *zones) {
    const struct dictionary *texts = dates->column->levels;
    for (size_t i = 0; i < texts->count; i++) {
        struct date_text date;
        struct date_day day;
        bool scanned = date_scan(texts->texts[i], &date);
        seconds[i] = zones[i] = NAN;
        bool is_read = scanned && date_resolve(&date, dates->order, &day);
        if (!is_read && scanned && is_guess && date_needs_order(&date))
            return false;
        if (!is_read)
            continue;
        seconds[i] = DAY_SECONDS * date_days(day) + date.time;
        zones[i] = date.has_zone ? date.zone : NAN;
        dates->unit = date.unit > dates->unit ? date.unit : dates->unit;
        dates->has_day |= date.count > 0;
    }
    return true;
}

/* Puts all texts on one clock: `zone`, or if that is NaN the largest of theirs. */
static void join_zones(struct dates *dates, double zone, double *seconds, double *zones) {
    size_t count = dates->column->levels->count;
    double largest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        largest = zones[i] > largest ? zones[i] : largest;
    dates->has_zone = isfinite(largest);
    dates->zone = !isnan(zone) ? zone : dates->has_zone ? largest : 0;
    for (size_t i = 0; dates->has_zone && i < count; i++) {
        zones[i] = isnan(zones[i]) ? dates->zone : zones[i];
        seconds[i] += dates->zone - zones[i];
        if (zones[i] != dates->zone)
            dates->zones = zones;
    }
}

/* Counts the cells that are not dates, and says whether they are few, or of few kinds, as "open"
 * or 0000-00-00 are. */
static bool count_unread(radial_context *ctx, struct dates *dates, size_t rows) {
    bool *seen = SCRATCH(ctx, bool, dates->seconds ? dates->column->levels->count : 0);
    double present = 0, kinds = 0, unread_kinds = 0;
    bool has_other_numbers = false;
    for (size_t t = 0; t < rows && ctx->status == RADIAL_OK; t++) {
        double cell = column_number(dates->column, t);
        if (isnan(cell))
            continue;
        present++;
        bool is_read =
            dates->seconds ? !isnan(dates->seconds[(size_t)cell]) : !isnan(date_number_days(cell));
        if (!is_read)
            dates->first_unread = dates->unread++ ? dates->first_unread : t;
        has_other_numbers |= !is_read && !dates->seconds && !is_placeholder(cell);
        if (dates->seconds && !seen[(size_t)cell]) {
            seen[(size_t)cell] = true;
            kinds++;
            unread_kinds += !is_read;
        }
    }
    if (!dates->seconds)
        return !has_other_numbers;
    return fmin((double)dates->unread / present, unread_kinds / kinds) <= 1 - LEAST_DATES + 1e-9;
}

static radial_status read_column(radial_context *ctx, const struct column *column,
                                 enum date_order usual, double zone, struct dates *out) {
    *out = (struct dates){column, .has_day = true, .unit = UNIT_DAY};
    if (column->type != RADIAL_TEXT)
        return RADIAL_OK;
    double *seconds = SCRATCH(ctx, double, column->levels->count);
    double *zones = SCRATCH(ctx, double, column->levels->count);
    TRY(ctx->status);
    enum date_order given = (enum date_order)column->date_order;
    *out = (struct dates){column, seconds, .order = given ? given : usual};
    if (!read_texts(out, !given, seconds, zones)) {
        TRY(settle_order(ctx, column, usual, &out->order));
        read_texts(out, false, seconds, zones);
    }
    join_zones(out, zone, seconds, zones);
    return check_cancelled(ctx);
}

radial_status dates_read(radial_context *ctx, const struct column *column, size_t rows,
                         struct dates *out) {
    *out = (struct dates){0};
    if (!may_hold_dates(column, rows))
        return RADIAL_OK;
    TRY(read_column(ctx, column, ANY_ORDER, NAN, out));
    if (!count_unread(ctx, out, rows))
        *out = (struct dates){0};
    return ctx->status;
}

radial_status dates_read_like(radial_context *ctx, const struct column *column, size_t rows,
                              enum date_order order, double zone, struct dates *out) {
    TRY(read_column(ctx, column, order, zone, out));
    count_unread(ctx, out, rows);
    return ctx->status;
}
