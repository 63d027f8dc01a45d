#include "series/layout.h"

#include "data/names.h"
#include "data/origin.h"
#include "features/survey.h"

#include <stdio.h>

const char *layout_place(radial_context *ctx, const struct series_layout *layout, size_t row) {
    size_t line =
        column_line(layout->target ? layout->target : layout->clock.parts[PART_MAIN], row);
    const char *text =
        pool_format(ctx, &ctx->scratch, line ? "line %zu" : "row %zu", line ? line : row + 1);
    return text ? text : "";
}

static size_t count_names(const char *const *names) {
    size_t count = 0;
    while (names && names[count])
        count++;
    return count;
}

/* Finds the columns that an option names, and marks them as taken. */
static radial_status take_named(radial_context *ctx, const radial_dataset *data, const char *option,
                                const char *const *names, bool *taken, const struct column **out) {
    for (size_t i = 0, j = 0; names && names[i]; i++) {
        if (dataset_find(ctx, data, names[i], &j) != RADIAL_OK)
            return fail_within(ctx, "option '%s'", option);
        if (taken[j])
            return fail(ctx, RADIAL_INVALID, "option '%s': column '%.100s' has another use already",
                        option, names[i]);
        taken[j] = true;
        out[i] = &data->columns[j];
    }
    return RADIAL_OK;
}

static size_t count_numbers(const radial_dataset *data, const bool *taken, size_t *first) {
    size_t count = 0;
    for (size_t j = data->count; j-- > 0;)
        if (!taken[j] && data->columns[j].type != RADIAL_TEXT)
            *first = j, count++;
    return count;
}

/* Takes the only column of numbers that is left, if there is just one. */
static void take_lone_target(struct series_layout *l, bool *taken) {
    size_t column = 0;
    if (!l->target && count_numbers(l->data, taken, &column) == 1) {
        l->target = &l->data->columns[column];
        taken[column] = true;
    }
}

static radial_status pass_over_identifiers(radial_context *ctx, const struct series_layout *l,
                                           bool *taken) {
    for (size_t j = 0; j < l->data->count && !l->target; j++) {
        struct survey survey = {0};
        if (!taken[j] && l->data->columns[j].type != RADIAL_TEXT)
            TRY(column_survey_undated(ctx, &l->data->columns[j], l->data->rows, &survey));
        taken[j] |= survey.kind == COLUMN_IDENTIFIER;
    }
    return RADIAL_OK;
}

static radial_status fail_without_target(radial_context *ctx, const struct series_layout *l,
                                         bool *taken) {
    size_t first = 0, second = 0, count = count_numbers(l->data, taken, &first);
    if (count == 0)
        return fail(ctx, RADIAL_INVALID, "there is no column of numbers to forecast");
    taken[first] = true;
    count_numbers(l->data, taken, &second);
    return fail(ctx, RADIAL_INVALID,
                "%zu columns hold numbers, such as '%.100s' and '%.100s': name the series with "
                "option 'target'",
                count, l->data->columns[first].name, l->data->columns[second].name);
}

static radial_status take_given(radial_context *ctx, const radial_forecast_options *o,
                                struct series_layout *l, bool *taken) {
    const radial_dataset *data = l->data;
    const char *target = o->target;
    const struct column *time = NULL;
    if (!target && data->roles[RADIAL_TARGET].count > 1)
        return fail(ctx, RADIAL_INVALID,
                    "there are several targets: name one with option 'target'");
    if (!target && data->roles[RADIAL_TARGET].count)
        target = role_column(data, RADIAL_TARGET, 0)->name;
    l->keys.count = count_names(o->by);
    l->input_count = count_names(o->inputs);
    l->inputs = SCRATCH(ctx, const struct column *, l->input_count + 1);
    TRY(ctx->status);
    if (l->keys.count > MOST_KEYS)
        return fail(ctx, RADIAL_INVALID, "option 'by' takes at most %d columns", MOST_KEYS);
    TRY(take_named(ctx, data, "target", (const char *[]){target, NULL}, taken, &l->target));
    TRY(take_named(ctx, data, "time", (const char *[]){o->time, NULL}, taken, &time));
    TRY(take_named(ctx, data, "by", o->by, taken, l->keys.columns));
    TRY(take_named(ctx, data, "inputs", o->inputs, taken, l->inputs));
    if (l->target && l->target->type == RADIAL_TEXT)
        return fail(ctx, RADIAL_INVALID, "the target '%.100s' holds text, not numbers", target);
    /* Ignored columns play no part, but listing the inputs does not ignore the time. */
    bool has_list = data->roles[RADIAL_INPUT].count && role_column(data, RADIAL_INPUT, 0)->named;
    bool *is_input = SCRATCH(ctx, bool, data->count);
    for (size_t i = 0; is_input && i < data->roles[RADIAL_INPUT].count; i++)
        is_input[data->roles[RADIAL_INPUT].columns[i]] = true;
    for (size_t j = 0; is_input && j < data->count; j++)
        taken[j] |= !is_input[j] && !has_list;
    return ctx->status;
}

/* Such as 'a', 'b' and 'c'. */
static const char *list_names(radial_context *ctx, struct keys keys) {
    const char *list = "";
    for (size_t i = 0; i < keys.count && list; i++)
        list = pool_format(ctx, &ctx->scratch, "%s%s'%.30s'", list,
                           i == 0               ? ""
                           : i + 1 < keys.count ? ", "
                                                : " and ",
                           keys.columns[i]->name);
    return list ? list : "";
}

static radial_status fail_on_repeat(radial_context *ctx, const struct series_layout *l,
                                    struct keys fits, struct keys together) {
    const size_t *rows = l->groups.rows + l->groups.first_repeat - 1;
    const char *advice =
        l->keys.count    ? "in one series: combine such rows, or add to option 'by'"
        : fits.count     ? pool_format(ctx, &ctx->scratch,
                                       "and either '%.60s' or '%.60s' could tell the series "
                                           "apart: choose with option 'by'",
                                       fits.columns[0]->name, fits.columns[1]->name)
        : together.count ? pool_format(ctx, &ctx->scratch,
                                       "and no one column tells several series apart, but "
                                       "%s do: give them as option 'by'",
                                       list_names(ctx, together))
                         : "and no one column tells several series apart: combine such rows, "
                           "or name the columns with option 'by'";
    return fail(ctx, RADIAL_INVALID, "column '%.100s' repeats the time of %s in %s, %s",
                l->clock.name, layout_place(ctx, l, rows[0]), layout_place(ctx, l, rows[1]),
                advice ? advice : "");
}

/* A counter runs one way through each series, or else has few holes. A duration does neither. */
static bool counts_steps(const struct series_layout *l) {
    const struct groups *g = &l->groups;
    for (size_t i = 0; i < g->count; i++) {
        const size_t *rows = g->rows + g->starts[i];
        size_t count = g->starts[i + 1] - g->starts[i], rising = 0, by_one = 0;
        for (size_t t = 1; t < count; t++) {
            rising += rows[t] > rows[t - 1];
            by_one += l->clock.local[rows[t]] - l->clock.local[rows[t - 1]] == 1;
        }
        if (rising > 0 && rising < count - 1 && 2 * by_one < count - 1)
            return false;
    }
    return true;
}

static radial_status sort_rows(radial_context *ctx, struct series_layout *l, bool *taken) {
    size_t rows = l->data->rows;
    struct keys given = l->keys, fits = {0}, together = {0};
    TRY(groups_make(ctx, rows, l->keys, &l->clock, &l->groups));
    if (l->groups.repeats && !l->keys.count)
        TRY(find_keys(ctx, l->data, taken, &l->clock, &l->groups, &fits, &together));
    if (fits.count == 1) {
        l->keys = fits;
        TRY(groups_make(ctx, rows, l->keys, &l->clock, &l->groups));
    }
    /* A counter that repeats, as days do within weeks, is no time; but a "t" has no such cycle. */
    bool is_no_time = l->groups.repeats
                          ? fits.count + together.count == 0 && strcmp(l->clock.name, "t") != 0
                          : l->clock.is_guess && !counts_steps(l);
    if (l->clock.is_guess && is_no_time) {
        l->clock = (struct clock){0};
        l->keys = given;
        return groups_make(ctx, rows, l->keys, &l->clock, &l->groups);
    }
    if (fits.count == 1)
        taken[fits.columns[0] - l->data->columns] = true;
    return l->groups.repeats ? fail_on_repeat(ctx, l, fits, together) : RADIAL_OK;
}

/* Such as "store", "ProductID" or "city name", but not "store_open" or "holiday_name". */
static bool is_named_as_key(const char *name) {
    static const char *const endings[] = {"", "id", "name", "code", "no", "nbr", "number"};
    const char *things =
        "series unique key id name variable metric store shop branch site location region country "
        "city station product item sku brand dept department company ticker symbol customer "
        "account user patient subject sensor device meter machine server host ";
    for (char key[32]; *things; things = strchr(things, ' ') + 1)
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            snprintf(key, sizeof key, "%.*s%s", (int)strcspn(things, " "), things, endings[i]);
            if (names_agree(name, key) || strcasecmp(name, key) == 0)
                return true;
        }
    return false;
}

/* Whether the labels come in blocks or take turns, and are no words such as Mon, March or Q1. */
static bool may_be_key(const struct column *column, const struct groups *g) {
    size_t words = 0;
    for (size_t i = 0; i < g->count; i++) {
        const size_t *rows = g->rows + g->starts[i], last = g->starts[i + 1] - g->starts[i] - 1;
        const char *text = column_text(column, rows[0]);
        words += text && date_word(&text, &(struct date_text){0});
        if (last + 1 < ROWS_PER_KEY || rows[last] - rows[0] != last * (rows[1] - rows[0]))
            return false;
    }
    return 2 * words <= g->count;
}

/* Without times, only a column's name can show that it tells series apart: by their values, two
 * shops in turn are like a day's two shifts, and one after the other like a change of regime.
 * So unless `by_name`, a text that may be a further key is an error. */
static radial_status split_untimed(radial_context *ctx, struct series_layout *l, bool *taken,
                                   bool by_name) {
    size_t rows = l->data->rows;
    for (size_t j = 0; j < l->data->count && l->keys.count < MOST_KEYS; j++) {
        const struct column *column = &l->data->columns[j];
        if (taken[j] ||
            !(by_name ? is_named_as_key(column->name) && holds_labels(column, rows)
                      : column->type == RADIAL_TEXT && !is_named_like_a_time(column->name)))
            continue;
        struct pool mark = ctx->scratch;
        struct keys keys = l->keys;
        struct groups split;
        keys.columns[keys.count++] = column;
        TRY(groups_make(ctx, rows, keys, &l->clock, &split));
        bool divides = split.count > l->groups.count && ROWS_PER_KEY * split.count <= rows;
        if (divides && by_name)
            l->keys = keys, l->groups = split, taken[j] = true;
        else if (divides && may_be_key(column, &split))
            return fail(
                ctx, RADIAL_INVALID,
                "no column holds times, and '%.100s' may tell several series apart or label "
                "the steps of one: add it to option 'by', or leave that column out",
                column->name);
        else
            pool_rewind(&ctx->scratch, mark);
    }
    return RADIAL_OK;
}

static void note_unplaced(struct fit *fit, const struct series_layout *l, const bool *taken) {
    size_t count = 0, first = 0;
    for (size_t row = 0; l->clock.local && row < l->data->rows; row++)
        if (isnan(l->clock.local[row]) && !isnan(column_number(l->target, row)))
            first = count++ ? first : row;
    if (count)
        fit_note(fit, "no_time", l->clock.name,
                 "rows without a time in '%.100s' were left out: %zu, from %s on", l->clock.name,
                 count, layout_place(fit->ctx, l, first));
    for (size_t j = 0; j < l->data->count && !l->clock.local && !l->keys.count; j++)
        if (!taken[j] && l->data->columns[j].type == RADIAL_TEXT) {
            fit_note(fit, "rows_in_order", l->data->columns[j].name,
                     "no column holds times, so the rows are one series, oldest first; if '%.100s' "
                     "tells several apart, give it as option 'by'",
                     l->data->columns[j].name);
            return;
        }
}

radial_status series_layout_find(struct fit *fit, const radial_dataset *data,
                                 const radial_forecast_options *options, bool in_order,
                                 struct series_layout *l) {
    radial_context *ctx = fit->ctx;
    bool *taken = SCRATCH(ctx, bool, data->count);
    TRY(ctx->status);
    *l = (struct series_layout){data};
    TRY(take_given(ctx, options, l, taken));
    take_lone_target(l, taken);
    if (!in_order)
        TRY(clock_find(ctx, data, options->time, taken, &l->clock));
    for (size_t i = 0; i < CLOCK_PARTS; i++)
        if (l->clock.parts[i])
            taken[dictionary_find(data->names, l->clock.parts[i]->name)] = true;
    take_lone_target(l, taken);
    TRY(sort_rows(ctx, l, taken));
    if (!in_order && !l->clock.local && !options->by) {
        TRY(split_untimed(ctx, l, taken, true));
        TRY(split_untimed(ctx, l, taken, false));
    }
    take_lone_target(l, taken);
    TRY(pass_over_identifiers(ctx, l, taken));
    take_lone_target(l, taken);
    if (!l->target)
        return fail_without_target(ctx, l, taken);
    if (!in_order)
        note_unplaced(fit, l, taken);
    return ctx->status;
}
