#include "series/clock.h"

#include "core/random.h"

#include <stdio.h>
#include <strings.h>

enum {
    FIRST_YEAR = 1800,
    LAST_YEAR = 2200,
    FEWEST_EVEN_STEPS = 2,
    CACHED_TIMES = 1 << 14,
    ZONE_TEXT_SIZE = 16
};

#define YEAR_10000 253402300800.0
#define EPOCH_FROM 1e8 /* 1973 in seconds; a thousand times as much is taken for milliseconds */
#define SERIAL_1970 25569.0 /* a spreadsheet counts days from the end of 1899 */
#define SERIAL_FROM 30000.0 /* 1982; twice as much is 2064 */

static const char *const sure_names[] = {"year", "date", "timestamp", NULL};
static const char *const likely_names[] = {"time",  "t",    "ds",  "period", "step", "quarter",
                                           "month", "week", "day", "hour",   NULL};

static bool is_named(const struct column *column, const char *const *names) {
    while (*names && strcasecmp(column->name, *names) != 0)
        names++;
    return *names;
}

bool is_named_as_time(const struct column *column) {
    return is_named(column, sure_names) || is_named(column, likely_names);
}

static const struct column *find_named(const radial_dataset *data, const bool *taken,
                                       const char *const *names, bool numbers_only) {
    for (; *names; names++)
        for (size_t j = 0; j < data->count; j++)
            if (!taken[j] && strcasecmp(data->columns[j].name, *names) == 0 &&
                !(numbers_only && data->columns[j].type == RADIAL_TEXT))
                return &data->columns[j];
    return NULL;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A fiscal year such as FY19 or 2019/20 as 2019, or a quarter such as 2019/20 Q2 as 20190401; NaN
 * if it is neither. */
static double read_period(const char *text) {
    char plain[DATE_TEXT_SIZE];
    struct date_text date;
    snprintf(plain, sizeof plain, "%s", text);
    for (char *at = plain; (at = strchr(at, '_'));)
        *at = ' ';
    if (!date_scan(plain, &date) || date.has_time || date.week || date.digits[0] < 2)
        return NAN;
    int year = date.numbers[0] + (date.digits[0] == 4 ? 0 : date.numbers[0] < 69 ? 2000 : 1900);
    bool spans = date.count == 2 && date.digits[1] > 1 && date.numbers[1] % 100 == (year + 1) % 100;
    if ((date.count > 1 && !spans) || year < 1600 || year >= 2200)
        return NAN;
    if (date.unit == UNIT_QUARTER)
        return 10000 * year + 100 * date.month + 1;
    return !date.month && (spans || strcasestr(text, "FY")) ? (double)year : NAN;
}

/* Any column but one of such years or of quarters comes back as it is. */
static radial_status respell_fiscal(radial_context *ctx, const struct column *column, size_t rows,
                                    const struct column **out) {
    const char *first = NULL;
    bool is_sure = false;   /* one text alone, such as 2002-03, may as well be a month */
    size_t counts[2] = {0}; /* of years, and of quarters */
    *out = column;
    for (size_t row = 0; row < rows && column->type == RADIAL_TEXT; row++) {
        const char *text = column_text(column, row);
        double period = text ? read_period(text) : 0;
        counts[period > 9999] += period > 0;
        if (isnan(period) || (counts[0] && counts[1]))
            return RADIAL_OK;
        first = first ? first : text;
        is_sure |= text && (text != first || strpbrk(text, "FfQq/"));
    }
    struct column *plain = is_sure ? SCRATCH(ctx, struct column, 1) : NULL;
    double *cells = plain ? column_new(ctx, column->name, RADIAL_FLOAT64, rows, plain) : NULL;
    for (size_t row = 0; cells && row < rows; row++)
        cells[row] = column_text(column, row) ? read_period(column_text(column, row)) : NAN;
    *out = cells ? plain : column;
    return ctx->status;
}

/* A text such as Q1 or W05 has its own letter. */
static int put_cell(char *text, size_t size, enum clock_part part, const struct column *column,
                    size_t row) {
    static const char *const joints[] = {"", "-Q", "-W", "-", "-"};
    const char *cell = column_text(column, row);
    if (cell)
        return snprintf(text, size, "%.*s%.12s", date_is_digit(cell[0]) ? 2 : 1, joints[part],
                        cell);
    return snprintf(text, size, "%s%0*.6g", joints[part], part > PART_QUARTER ? 2 : 1,
                    column_number(column, row));
}

static bool has_joined_parts(const struct clock *clock) {
    return clock->parts[PART_QUARTER] || clock->parts[PART_WEEK] || clock->parts[PART_MONTH];
}

/* Joins a year and its further parts into texts such as 2020-Q1 or 2020-Mar-05. */
static const struct column *join_parts(radial_context *ctx, const struct clock *clock,
                                       size_t rows) {
    struct column *joined = SCRATCH(ctx, struct column, 1);
    int32_t *codes = joined ? column_new(ctx, clock->name, RADIAL_TEXT, rows, joined) : NULL;
    struct dictionary *texts = dictionary_new(ctx);
    for (size_t row = 0; row < rows && ctx->status == RADIAL_OK; row++) {
        char text[64];
        size_t length = 0;
        for (enum clock_part i = PART_MAIN; i <= PART_DAY; i++)
            if (clock->parts[i])
                length +=
                    (size_t)put_cell(text + length, sizeof text - length, i, clock->parts[i], row);
        codes[row] = dictionary_add(ctx, texts, text, length);
    }
    if (ctx->status != RADIAL_OK)
        return NULL;
    joined->levels = texts;
    return joined;
}

static radial_status add_time_of_day(radial_context *ctx, size_t rows, struct clock *clock) {
    const struct column *column = clock->parts[PART_TIME];
    struct dates times = {.unit = UNIT_MINUTE};
    if (column->type == RADIAL_TEXT)
        TRY(dates_read_like(ctx, column, rows, ANY_ORDER, 0, &times));
    for (size_t row = 0; row < rows; row++)
        clock->local[row] +=
            times.column ? date_at(&times, row) : 3600 * column_number(column, row);
    clock->dates.unit = times.unit;
    return RADIAL_OK;
}

/* NaN unless the number is a month such as 202003. */
static double month_of_number(double number) {
    return date_of_number(100 * number + 1);
}

static radial_status read_times(radial_context *ctx, size_t rows, struct clock *clock) {
    const struct column *column = clock->parts[PART_MAIN];
    bool has_zones = clock->kind == CLOCK_DATES && clock->dates.zones;
    clock->local = SCRATCH(ctx, double, rows);
    clock->universal = has_zones ? SCRATCH(ctx, double, rows) : clock->local;
    TRY(ctx->status);
    if (clock->kind != CLOCK_DATES)
        column_read(column, 0, rows, clock->local);
    for (size_t row = 0; row < rows; row++) {
        double *time = &clock->local[row];
        if (isinf(*time))
            return fail_infinite(ctx, column->name, row);
        if (clock->kind == CLOCK_DATES) {
            clock->universal[row] = date_at(&clock->dates, row);
            *time = date_local_at(&clock->dates, row);
        } else if (clock->kind == CLOCK_EPOCH) {
            *time = (*time - clock->epoch) * clock->tick / 1000;
            *time = clock->epoch > 0 ? round(*time) : *time; /* a spreadsheet rounds its days */
        } else if (clock->kind == CLOCK_MONTH_NUMBERS) {
            *time = month_of_number(*time);
        }
    }
    return clock->parts[PART_TIME] ? add_time_of_day(ctx, rows, clock) : RADIAL_OK;
}

static void classify_numbers(size_t rows, struct clock *clock) {
    const struct column *column = clock->parts[PART_MAIN];
    double least = INFINITY, most = -INFINITY;
    bool are_months = true;
    for (size_t row = 0; row < rows; row++) {
        double number = column_number(column, row);
        least = fmin(least, number);
        most = fmax(most, number);
        are_months = are_months && (isnan(number) || !isnan(month_of_number(number)));
    }
    clock->tick = least >= 1000 * EPOCH_FROM ? 1 : 1000;
    bool is_epoch = least >= EPOCH_FROM && most * clock->tick < 1e6 * EPOCH_FROM;
    bool is_serial = least >= SERIAL_FROM && most < 2 * SERIAL_FROM &&
                     is_named(column, NAMES("date", "timestamp"));
    bool are_years = is_named(column, NAMES("year")) ||
                     (least >= FIRST_YEAR && most < LAST_YEAR && !is_named_as_time(column));
    if (is_serial)
        clock->epoch = SERIAL_1970, clock->tick = 1000 * DAY_SECONDS;
    clock->kind = are_months              ? CLOCK_MONTH_NUMBERS
                  : is_epoch || is_serial ? CLOCK_EPOCH
                  : are_years             ? CLOCK_YEARS
                                          : CLOCK_COUNTER;
}

/* Takes the parts beside a year, if together they make dates. A fiscal year takes only a quarter,
 * since its January may come after its December. */
static radial_status complete_year(radial_context *ctx, const radial_dataset *data,
                                   const bool *taken, bool is_fiscal, struct clock *clock) {
    struct clock whole = *clock;
    whole.name = "date";
    whole.parts[PART_MONTH] = is_fiscal ? NULL : find_named(data, taken, NAMES("month"), false);
    if (whole.parts[PART_MONTH])
        whole.parts[PART_DAY] = find_named(data, taken, NAMES("day"), false);
    if (!whole.parts[PART_DAY] && !is_fiscal)
        whole.parts[PART_WEEK] = find_named(data, taken, NAMES("week"), false);
    if (whole.parts[PART_WEEK])
        whole.parts[PART_MONTH] = NULL;
    else if (!whole.parts[PART_MONTH])
        whole.parts[PART_QUARTER] = find_named(data, taken, NAMES("quarter"), false);
    if (!has_joined_parts(&whole))
        return RADIAL_OK;
    const struct column *joined = join_parts(ctx, &whole, data->rows);
    TRY(ctx->status);
    TRY(dates_read(ctx, joined, data->rows, &whole.dates));
    whole.kind = CLOCK_DATES;
    *clock = whole.dates.column ? whole : *clock;
    return RADIAL_OK;
}

static radial_status complete_day(radial_context *ctx, const radial_dataset *data,
                                  const bool *taken, struct clock *clock) {
    clock->parts[PART_TIME] = find_named(data, taken, NAMES("hour"), true);
    const struct column *column = find_named(data, taken, NAMES("time", "hour"), false);
    struct dates times = {0};
    if (column && column->type == RADIAL_TEXT)
        TRY(dates_read(ctx, column, data->rows, &times));
    if (times.column && !times.has_day)
        clock->parts[PART_TIME] = column;
    return RADIAL_OK;
}

/* Whole numbers that often change by the same step, as years, months, days or seconds from 1970 do.
 * Seconds that come less than a minute apart may as well be serial numbers. */
static bool runs_evenly(const struct column *column, size_t rows) {
    double step = 0;
    size_t changes = 0, even = 0;
    for (size_t row = 1; row < rows; row++) {
        double x = column_number(column, row), change = x - column_number(column, row - 1);
        if (x != floor(x) || x < FIRST_YEAR)
            return false;
        changes += change != 0;
        even += change != 0 && change == step && (x < EPOCH_FROM || fmod(change, 60) == 0);
        step = change != 0 ? change : step;
    }
    return even >= FEWEST_EVEN_STEPS && 3 * even >= changes;
}

static radial_status find_main_part(radial_context *ctx, const radial_dataset *data,
                                    const char *name, const bool *taken, struct clock *clock) {
    size_t named = 0;
    if (name)
        TRY(dataset_find(ctx, data, name, &named));
    for (size_t j = named; j < (name ? named + 1 : data->count) && !clock->parts[PART_MAIN]; j++) {
        const struct column *column = &data->columns[j];
        bool may_be =
            name || (!taken[j] && (column->type == RADIAL_TEXT || is_named_as_time(column)));
        if (!may_be)
            continue;
        TRY(respell_fiscal(ctx, column, data->rows, &column));
        TRY(dates_read(ctx, column, data->rows, &clock->dates));
        clock->dates.unit = column != &data->columns[j] ? UNIT_QUARTER : clock->dates.unit;
        clock->kind = clock->dates.column && clock->dates.has_day ? CLOCK_DATES
                      : column != &data->columns[j]               ? CLOCK_YEARS
                                                                  : CLOCK_NONE;
        clock->parts[PART_MAIN] = clock->kind == CLOCK_NONE ? NULL : column;
    }
    if (clock->kind != CLOCK_NONE)
        return RADIAL_OK;
    if (name && data->columns[named].type == RADIAL_TEXT)
        return fail(ctx, RADIAL_INVALID,
                    "option 'time': column '%.100s' holds neither dates nor numbers", name);
    const struct column *sure =
        name ? &data->columns[named] : find_named(data, taken, sure_names, true);
    clock->is_guess = !sure;
    clock->parts[PART_MAIN] = sure ? sure : find_named(data, taken, likely_names, true);
    if (clock->parts[PART_MAIN])
        classify_numbers(data->rows, clock);
    return RADIAL_OK;
}

radial_status clock_find(radial_context *ctx, const radial_dataset *data, const char *name,
                         const bool *taken, struct clock *out) {
    *out = (struct clock){0};
    TRY(find_main_part(ctx, data, name, taken, out));
    out->is_guess &= out->kind == CLOCK_COUNTER;
    for (size_t j = 0; j < data->count && out->kind == CLOCK_NONE; j++)
        if (!taken[j] && data->columns[j].type != RADIAL_TEXT &&
            runs_evenly(&data->columns[j], data->rows)) {
            TRY(find_main_part(ctx, data, data->columns[j].name, taken, out));
            out->is_guess = true;
            *out = out->kind == CLOCK_COUNTER ? (struct clock){0} : *out;
        }
    if (out->kind == CLOCK_NONE)
        return RADIAL_OK;
    out->name = out->parts[PART_MAIN]->name;
    bool is_fiscal =
        out->parts[PART_MAIN] != &data->columns[dictionary_find(data->names, out->name)];
    if (out->kind == CLOCK_YEARS)
        TRY(complete_year(ctx, data, taken, is_fiscal, out));
    if (out->kind == CLOCK_DATES && out->dates.unit == UNIT_DAY)
        TRY(complete_day(ctx, data, taken, out));
    return read_times(ctx, data->rows, out);
}

radial_status clock_find_like(radial_context *ctx, const radial_dataset *data,
                              const struct clock *like, struct clock *out) {
    *out = *like;
    for (size_t i = 0; i < CLOCK_PARTS && like->kind != CLOCK_NONE; i++) {
        int32_t place = like->parts[i] ? dictionary_find(data->names, like->parts[i]->name) : 0;
        out->parts[i] = like->parts[i] && place >= 0 ? &data->columns[place] : NULL;
        out->kind = place < 0 ? CLOCK_NONE : out->kind;
    }
    if (out->kind == CLOCK_NONE)
        return RADIAL_OK;
    TRY(respell_fiscal(ctx, out->parts[PART_MAIN], data->rows, &out->parts[PART_MAIN]));
    const struct column *column = out->parts[PART_MAIN];
    if (has_joined_parts(out))
        column = join_parts(ctx, out, data->rows);
    TRY(ctx->status);
    if (out->kind == CLOCK_DATES)
        TRY(dates_read_like(ctx, column, data->rows, like->dates.order, like->dates.zone,
                            &out->dates));
    else if (column->type == RADIAL_TEXT)
        return fail(ctx, RADIAL_INVALID, "column '%.100s' holds text, not numbers", column->name);
    return read_times(ctx, data->rows, out);
}

static radial_status write_numbers(radial_context *ctx, const struct clock *clock, size_t rows,
                                   const double *times, struct column *out) {
    double *cells = column_new(ctx, clock->name, RADIAL_FLOAT64, rows, out);
    for (size_t row = 0; cells && row < rows; row++) {
        cells[row] = clock->kind == CLOCK_EPOCH ? clock->epoch + 1000 * times[row] / clock->tick
                                                : times[row];
        if (clock->kind == CLOCK_MONTH_NUMBERS) {
            struct date_day day = date_day_of(times[row]);
            cells[row] = 100.0 * day.year + day.month;
        }
    }
    return ctx->status;
}

static void write_zone(const struct clock *clock, size_t row, char text[ZONE_TEXT_SIZE]) {
    const char *cell = column_text(clock->dates.column, row);
    int minutes = (int)(clock->dates.zone + clock->local[row] - clock->universal[row]) / 60;
    int size = minutes < 0 ? -minutes : minutes;
    if (minutes == 0 && cell[strlen(cell) - 1] == 'Z')
        snprintf(text, ZONE_TEXT_SIZE, "Z");
    else
        snprintf(text, ZONE_TEXT_SIZE, "%c%02d:%02d", minutes < 0 ? '-' : '+', size / 60,
                 size % 60);
}

/* Whether a T stands between the day and the time, as the data have it. */
static bool joins_with_t(const struct clock *clock) {
    const struct column *column = clock->dates.column;
    const char *cell = column->type == RADIAL_TEXT ? column->levels->texts[0] : "";
    return strlen(cell) > 10 && cell[10] == 'T';
}

radial_status clock_write(radial_context *ctx, const struct clock *clock, size_t rows,
                          const double *times, size_t zoned_like, struct column *out) {
    for (size_t row = 0; row < rows && clock_has_calendar(clock); row++)
        if (!(times[row] < YEAR_10000))
            return fail(ctx, RADIAL_INVALID, "option 'steps' leads beyond the year 9999");
    if (clock->kind != CLOCK_DATES)
        return write_numbers(ctx, clock, rows, times, out);
    /* Many series share their dates, which need writing only once. */
    struct written {
        double time;
        int32_t code; /* from 1 */
    } *cache = SCRATCH(ctx, struct written, min_size(rows, CACHED_TIMES) + 1);
    int32_t *codes = column_new(ctx, clock->name, RADIAL_TEXT, rows, out);
    struct dictionary *texts = dictionary_new(ctx);
    char zone[ZONE_TEXT_SIZE] = "", text[DATE_TEXT_SIZE + ZONE_TEXT_SIZE];
    bool has_time = clock->dates.unit >= UNIT_MINUTE, has_t = has_time && joins_with_t(clock);
    if (zoned_like != SIZE_MAX && clock->dates.has_zone && has_time)
        write_zone(clock, zoned_like, zone);
    out->levels = texts;
    for (size_t row = 0; row < rows && ctx->status == RADIAL_OK; row++) {
        struct written *slot = &cache[hash_number(0, times[row]) % min_size(rows, CACHED_TIMES)];
        if (!slot->code || slot->time != times[row]) {
            date_write(times[row], clock->dates.unit, text);
            size_t length = strlen(text);
            if (has_t)
                text[10] = 'T';
            length += (size_t)snprintf(text + length, sizeof text - length, "%s", zone);
            *slot = (struct written){times[row], dictionary_add(ctx, texts, text, length) + 1};
        }
        codes[row] = slot->code - 1;
    }
    return ctx->status;
}
