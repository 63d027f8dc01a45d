/* Reading one date or time. This is plain C99 and stands alone, as exported models carry it too. */
#ifndef FEATURES_DATE_TEXT_H
#define FEATURES_DATE_TEXT_H

#include <math.h>
#include <string.h>

enum date_order { ANY_ORDER, DAY_FIRST, MONTH_FIRST, YEAR_FIRST };
/* The finest unit that a text gives. */
enum date_unit { UNIT_QUARTER, UNIT_MONTH, UNIT_WEEK, UNIT_DAY, UNIT_MINUTE, UNIT_SECOND };

/* A text as it is written, before the order of its numbers is known. */
struct date_text {
    int numbers[3], digits[3], count;
    int month, month_place; /* of a month's name or a quarter; the count of numbers before it */
    int week;
    char separator; /* after the first number or the month's name */
    enum date_unit unit;
    int has_time, has_zone;
    double time, zone; /* seconds after midnight; seconds east of UTC */
};

/* The day may lie outside the month by a week number's worth. */
struct date_day {
    int year, month, day;
};

static inline int date_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline int date_is_letter(char c) {
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c & 128);
}

static inline int date_number(const char **at, int *digits) {
    int value = 0;
    for (*digits = 0; date_is_digit(**at) && *digits < 8; ++*digits)
        value = 10 * value + *(*at)++ - '0';
    return value;
}

/* The place, from 1, of the word in a list of words that each end in a space; else 0. A word of
 * `shortest` letters or more may be the start of one. */
static inline int date_word_in(const char *list, const char *word, size_t shortest) {
    size_t length = strlen(word);
    for (int place = 1; *list; list = strchr(list, ' ') + 1, place++)
        if (*list == *word && !strncmp(list, word, length) &&
            (length >= shortest || list[length] == ' '))
            return place;
    return 0;
}

/* hh:mm:ss.fff or hhmmss, which may stop after the hour or the minutes. */
static inline int date_clock(const char **at, struct date_text *date) {
    int digits, parts[3] = {0, 0, 0}, value = date_number(at, &digits), count = (digits + 1) / 2;
    if (date->has_time++ || digits > 6 || (digits > 2 && digits % 2))
        return 0;
    for (int i = count; i-- > 0; value /= 100)
        parts[i] = value % 100;
    for (; count < 3 && **at == ':' && date_is_digit((*at)[1]); count++) {
        ++*at;
        parts[count] = date_number(at, &digits);
        if (digits != 2)
            return 0;
    }
    double fraction = 0, scale = 1;
    if (count == 3 && (**at == '.' || **at == ',') && date_is_digit((*at)[1]))
        for (++*at; date_is_digit(**at); ++*at)
            if (scale < 1e9) {
                fraction = 10 * fraction + (**at - '0');
                scale *= 10;
            }
    date->time = 3600 * parts[0] + 60 * parts[1] + parts[2] + fraction / scale;
    date->unit = count == 3 ? UNIT_SECOND : UNIT_MINUTE;
    return date->time <= 86400 && parts[1] < 60 && parts[2] <= 60;
}

/* +hh, +hhmm or +hh:mm */
static inline int date_zone(const char **at, struct date_text *date) {
    int sign = *(*at)++ == '-' ? -1 : 1, digits, hours = date_number(at, &digits), minutes = 0;
    if (digits > 2) {
        minutes = hours % 100;
        hours /= 100;
    } else if (**at == ':') {
        ++*at;
        minutes = date_number(at, &digits);
    }
    date->has_zone = 1;
    date->zone = sign * (3600.0 * hours + 60.0 * minutes);
    return hours <= 14 && minutes < 60;
}

/* A word after the time of day: am, pm or a zone. */
static inline int date_clock_word(const char *word, struct date_text *date) {
    static const signed char hours[] = {0, 0,  0,  0,  1,  1,  1,  2,  2,  3,  3,
                                        9, 10, 11, -5, -4, -6, -5, -7, -6, -8, -7};
    int zone = date_word_in("z utc gmt wet west bst cet cest eet eest msk jst "
                            "aest aedt est edt cst cdt mst mdt pst pdt ",
                            word, 9);
    int half = zone ? 0 : date_word_in("am pm a p ", word, 9);
    if (zone && !date->has_zone) {
        date->has_zone = 1;
        date->zone = 3600 * hours[zone - 1];
    }
    if (half && date->time < 13 * 3600)
        date->time += 43200 * (half % 2 == 0) - 43200 * (date->time >= 43200);
    return zone || half;
}

static inline int date_word(const char **at, struct date_text *date) {
    char word[16] = {0};
    for (size_t length = 0; date_is_letter(**at); ++*at) {
        if (length == sizeof word - 1)
            return 0;
        word[length++] = (char)(**at & 128 ? **at : **at | 32);
    }
    int digits, letter = !word[1] && date_is_digit(**at) ? word[0] : 0;
    if (letter == 't' && date->count > 0)
        return date_clock(at, date);
    if (word[0] == 'q' && !word[1] && date->count == 1 && date->digits[0] == 1) { /* 1Q19 */
        date->unit = UNIT_QUARTER;
        date->month = 3 * date->numbers[--date->count] - 2;
        return date->month >= 1 && date->month <= 10;
    }
    if (letter == 'q' || letter == 'w') {
        int value = date_number(at, &digits);
        date->unit = letter == 'q' ? UNIT_QUARTER : UNIT_WEEK;
        *(letter == 'q' ? &date->month : &date->week) = letter == 'q' ? 3 * value - 2 : value;
        return value >= 1 && value <= (letter == 'q' ? 4 : 53);
    }
    if (date->has_time && date_clock_word(word, date))
        return 1;
    int month = date_word_in(
        "january february march april may june july august september october november december "
        "januar februar m\303\244rz april mai juni juli august september oktober november dezember "
        "janvier f\303\251vrier mars avril mai juin juillet ao\303\273t septembre octobre novembre "
        "d\303\251cembre enero febrero marzo abril mayo junio julio agosto septiembre octubre "
        "noviembre diciembre ",
        word, 3);
    if (month && !date->month) {
        date->month = (month - 1) % 12 + 1;
        date->month_place = date->count;
        if (!date->separator)
            date->separator = **at;
        return 1;
    }
    /* Words that add nothing, the last being the marks of year, month and day in East Asia. */
    return date_word_in("monday tuesday wednesday thursday friday saturday sunday fy ", word, 3) ||
           (date->count + date->month > 0 &&
            date_word_in("st nd rd th er of de at m \345\271\264 \346\234\210 \346\227\245 ", word,
                         9));
}

/* Whether the number has the shape of 20200331. */
static inline int date_split(double number, struct date_text *date) {
    int whole = number >= 18000000 && number < 22000000 ? (int)number : 0;
    memset(date, 0, sizeof *date);
    date->unit = UNIT_DAY;
    date->count = 3;
    for (int i = 2, rest = whole; i >= 0; i--, rest /= 100) {
        date->numbers[i] = i > 0 ? rest % 100 : rest;
        date->digits[i] = i > 0 ? 2 : 4;
    }
    return whole > 0 && !(number > whole);
}

static inline int date_part(const char **at, struct date_text *date) {
    const char *start = *at;
    int digits, value = date_number(at, &digits);
    const char *word = *at + (**at == ' ');
    int is_hour = ((*word | 32) == 'a' || (*word | 32) == 'p') && (word[1] | 32) == 'm';
    if (digits <= 2 && (**at == ':' || is_hour)) {
        *at = start;
        return date_clock(at, date);
    }
    if (digits == 8 && date->count == 0 && !date->month && !date->has_time)
        return date_split(value, date) && (!date_is_digit(**at) || date_clock(at, date));
    if (date->count == 3 || (digits > 2 && digits != 4))
        return 0;
    if (!date->separator)
        date->separator = **at;
    date->numbers[date->count] = value;
    date->digits[date->count++] = digits;
    return 1;
}

/* Whether the text is made of the parts of a date or a time. */
static inline int date_scan(const char *at, struct date_text *date) {
    memset(date, 0, sizeof *date);
    date->unit = UNIT_DAY;
    for (int ok = 1; *at;) {
        if (date_is_digit(*at))
            ok = date_part(&at, date);
        else if (date_is_letter(*at))
            ok = date_word(&at, date);
        else if (date->has_time && (*at == '+' || *at == '-') && date_is_digit(at[1]))
            ok = date_zone(&at, date);
        else if (*at == '-' || *at == '/' || *at == ' ')
            at++;
        else
            ok = strchr(".,:'()", *at++) != NULL;
        if (!ok)
            return 0;
    }
    if (date->unit == UNIT_DAY && date->count + (date->month > 0) == 2)
        date->unit = UNIT_MONTH;
    return date->count > 0 || (date->has_time && !date->month);
}

/* Where the year, the month and the day stand among the numbers; -1 for one that is not there. */
static inline int date_places(const struct date_text *date, enum date_order order, int places[3]) {
    int year_leads = date->digits[0] == 4, last = date->count - 1;
    places[0] = year_leads ? 0 : last;
    places[1] = places[2] = -1;
    if (date->week)
        return year_leads && date->count <= 2 && !date->month;
    if (date->month) {
        if (date->count == 2)
            places[2] = 1 - places[0];
        /* Mar-20 is a spreadsheet's month, whereas Mar 20 and 20-Mar are days of no year. */
        int is_month = year_leads || date->unit == UNIT_QUARTER ||
                       (!date->month_place && date->separator == '-');
        return date->count == 2 ? date->unit != UNIT_QUARTER : date->count == 1 && is_month;
    }
    if (date->count == 2) {
        places[1] = 1 - places[0];
        return date->numbers[places[0]] >= 1600 && date->numbers[places[0]] < 2200;
    }
    year_leads |= order == YEAR_FIRST && date->digits[2] <= 2;
    places[0] = year_leads ? 0 : 2;
    places[1] = year_leads || order != MONTH_FIRST;
    places[2] = year_leads ? 2 : order == MONTH_FIRST;
    /* 1.2.10 is the version of a program. */
    if (date->separator == '.' && date->digits[0] + date->digits[1] + date->digits[2] < 6)
        return 0;
    return date->count == 3 && (year_leads || order == DAY_FIRST || order == MONTH_FIRST);
}

/* Whether the text is a day of the calendar in that order. A time alone falls on 1970-01-01. */
static inline int date_resolve(const struct date_text *date, enum date_order order,
                               struct date_day *out) {
    int places[3], year = 1970, month = 1, day = 1;
    if (date->count > 0) {
        if (!date_places(date, order, places) || date->digits[places[0]] < 2)
            return 0;
        year = date->numbers[places[0]];
        year += date->digits[places[0]] == 4 ? 0 : year < 69 ? 2000 : 1900; /* as POSIX has it */
        month = places[1] >= 0 ? date->numbers[places[1]] : date->month + (date->week > 0);
        day = places[2] >= 0 ? date->numbers[places[2]] : 1;
    }
    int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (year < 1000 || month < 1 || month > 12 || day < 1 ||
        day > (month == 2 ? 28 + leap : 30 + (month + month / 8) % 2))
        return 0;
    if (date->week) { /* ISO 8601: week 1 holds 4 January, and day 1 is Monday */
        int before = year - 1, weekday = date->count == 2 ? date->numbers[1] : 1;
        if (weekday < 1 || weekday > 7)
            return 0;
        day = 7 * date->week + weekday - 4 -
              (before + before / 4 - before / 100 + before / 400 + 3) % 7;
    }
    out->year = year;
    out->month = month;
    out->day = day;
    return 1;
}

/* From 1970, for a month from 1 to 12. Years start in March here, so that leap days come last. */
static inline double date_days(struct date_day day) {
    long year = day.year - (day.month < 3), month = (day.month + 9) % 12;
    long leap_days = year / 4 - year / 100 + year / 400;
    long days = 365 * year + leap_days + (153 * month + 2) / 5 + day.day - 719469;
    return (double)days;
}

/* The days of a text without a column to settle its order, on the clock of `zone`: in `order` if
 * that reads it, and else in whichever of day first and month first does. NaN if none does, or if
 * they give different days. */
static inline double date_text_days(const char *text, enum date_order order, double zone) {
    struct date_text date;
    struct date_day day, other;
    if (!date_scan(text, &date))
        return NAN;
    if (!date_resolve(&date, order, &day)) {
        int by_day = date_resolve(&date, DAY_FIRST, &day);
        int by_month = date_resolve(&date, MONTH_FIRST, by_day ? &other : &day);
        if (by_day ? by_month && other.day != day.day : !by_month)
            return NAN;
    }
    return (86400 * date_days(day) + date.time + (date.has_zone ? zone - date.zone : 0)) / 86400;
}

/* NaN unless the number is a date such as 20200331. */
static inline double date_number_days(double number) {
    struct date_text date;
    struct date_day day;
    return date_split(number, &date) && date_resolve(&date, ANY_ORDER, &day) ? date_days(day) : NAN;
}

#endif
