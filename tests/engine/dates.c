/* Dates in many spellings, against the C library's own writing of them. */
#include "support.h"

#include "core/random.h"
#include "data/dataset.h"
#include "features/dates.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROWS = 200, NOT_DATES = -1, IN_DOUBT = -2 };

/* The seconds of each text, or in seconds[0] why there are none. */
static void read_all(const char *const *texts, size_t count, double *seconds) {
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *data;
    struct dates dates;
    assert_ok(ctx, radial_dataset_wrap(ctx, count, &(radial_column){"when", RADIAL_TEXT, texts}, 1,
                                       &data));
    call_begin(ctx);
    bool is_read = dates_read(ctx, data->columns, count, &dates) == RADIAL_OK;
    seconds[0] = is_read ? NOT_DATES : IN_DOUBT;
    for (size_t t = 0; is_read && dates.column && t < count; t++)
        seconds[t] = date_at(&dates, t);
    call_end(ctx);
    assert_true(is_read || strstr(radial_message(ctx), "option 'dates'"));
    radial_dataset_release(data);
    radial_context_free(ctx);
}

#define FIRST_OF(...) first_of((const char *[]){__VA_ARGS__, NULL})
static double first_of(const char *const *texts) {
    double seconds[ROWS];
    size_t count = 0;
    while (texts[count])
        count++;
    read_all(texts, count, seconds);
    return seconds[0];
}

static void check_spelling(const char *format, const time_t *times, size_t count) {
    char cells[ROWS][64];
    const char *texts[ROWS] = {0};
    double seconds[ROWS];
    for (size_t t = 0; t < count; t++) {
        struct tm parts;
        strftime(cells[t], sizeof cells[t], format, gmtime_r(&times[t], &parts));
        texts[t] = cells[t];
    }
    read_all(texts, count, seconds);
    for (size_t t = 0; t < count; t++)
        if (seconds[t] != (double)times[t]) {
            print_error("%s gave %.0f\n", texts[t], seconds[t]);
            _fail(__FILE__, __LINE__);
        }
}

static void every_spelling_gives_the_same_times(void **state) {
    static const struct {
        const char *format;
        time_t step;
    } spellings[] = {
        {"%Y-%m-%d", 86400},         {"%Y/%-m/%-d", 86400},     {"%Y%m%d", 86400},
        {"%d/%m/%Y", 86400},         {"%-m/%-d/%y", 86400},     {"%d.%m.%y", 86400},
        {"%-d. %-m. %Y", 86400},     {"%y-%m-%d", 86400},       {"%d-%b-%y", 86400},
        {"%A, %B %-d, %Y", 86400},   {"%d%^b%Y", 86400},        {"%G-W%V-%u", 86400},
        {"%Y年%-m月%-d日", 86400},   {"%Y-%m-%dT%H:%M:%SZ", 1}, {"%Y%m%dT%H%M%S", 1},
        {"%m/%d/%Y %I:%M:%S %p", 1}, {"%d/%m/%Y %-H:%M", 60},   {"%b %-d %Y %-I%P", 3600},
        {"%a, %d %b %Y %T GMT", 1},  {"%a %b %e %T %Y", 1},     {"%d/%b/%Y:%T +0000", 1},
        {"%F %T.000+05:30", 1}};
    struct random random = random_stream(1, 0);
    (void)state;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        time_t times[ROWS];
        time_t step = spellings[i].step;
        for (size_t t = 0; t < ROWS; t++)
            times[t] = (1500000000 + (time_t)random_below(&random, 200000000)) / step * step;
        check_spelling(spellings[i].format, times, ROWS);
    }
}

static void months_are_told_from_days_by_their_steps(void **state) {
    static const char *const formats[] = {"%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%Y-%m",
                                          "%m/%Y",    "%b-%y",    "%B %Y",    "%YM%m"};
    time_t times[30];
    (void)state;
    for (int t = 0; t < 30; t++)
        times[t] = timegm(&(struct tm){.tm_year = 115, .tm_mon = t, .tm_mday = 1});
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        check_spelling(formats[i], times, 30);
}

static void doubt_is_an_error_and_other_text_is_left_alone(void **state) {
    (void)state;
    assert_true(FIRST_OF("01/02/2020", "01/03/2020", "01/04/2020") == IN_DOUBT);
    assert_true(FIRST_OF("03/04/2020", "11/02/2021", "05/09/2020") == IN_DOUBT);
    assert_true(FIRST_OF("13/04/2020", "04/13/2020") == IN_DOUBT);
    assert_true(FIRST_OF("03.04.2020", "11.02.2021") == FIRST_OF("3 avril 2020"));
    assert_true(FIRST_OF("1.2.10", "1.3.11") == NOT_DATES);
    assert_true(FIRST_OF("10-14", "15-19") == NOT_DATES);
    assert_true(FIRST_OF("may", "june") == NOT_DATES);
    assert_true(FIRST_OF("2021-02-29") == NOT_DATES);
    assert_true(FIRST_OF("555-12-3456") == NOT_DATES);
}

static void zones_share_a_clock_whatever_the_hosts(void **state) {
    char text[DATE_TEXT_SIZE];
    (void)state;
    setenv("TZ", "EST5EDT", 1);
    tzset();
    assert_true(FIRST_OF("2020-Q3") == 1593561600);
    static const char *const quarters[] = {"FY2020 Q3", "Q3 FY20", "3Q20",
                                           "3Q 2020",   "Q3-20",   "Q3 '20"};
    for (size_t i = 0; i < COUNT_OF(quarters); i++)
        assert_true(FIRST_OF(quarters[i]) == 1593561600);
    assert_true(FIRST_OF("1:30 pm") == 48600);
    date_write(FIRST_OF("2020-01-31T23:30:00.25+01:00", "2020-07-01 00:00 CEST"), UNIT_SECOND,
               text);
    assert_string_equal(text, "2020-02-01 00:30:00.250");
    date_write(date_of_number(19690720), UNIT_DAY, text);
    assert_string_equal(text, "1969-07-20");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_times),
        cmocka_unit_test(months_are_told_from_days_by_their_steps),
        cmocka_unit_test(doubt_is_an_error_and_other_text_is_left_alone),
        cmocka_unit_test(zones_share_a_clock_whatever_the_hosts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
