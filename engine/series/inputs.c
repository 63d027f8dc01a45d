/* A panel's outside inputs, past and future. */
#include "series/panel.h"

#include <string.h>

static const struct wave {
    const char *name;
    double seconds;
    double (*of_angle)(double);
} waves[] = {{"year_sine", 365.2425 * DAY_SECONDS, sin},
             {"year_cosine", 365.2425 * DAY_SECONDS, cos},
             {"day_sine", DAY_SECONDS, sin},
             {"day_cosine", DAY_SECONDS, cos}};

enum { MOST_FLAGGED_LEVELS = 12 };

/* Gives a row of the future to a series, at its time or else at the next free step. */
static void place_ahead(struct panel *p, size_t index, const double *times, size_t row,
                        size_t *next) {
    const struct member *m = &p->members[index];
    double step =
        times ? calendar_steps(&p->calendar, m->last_time, times[row]) : (double)++next[index];
    if (fabs(step - round(step)) < 0.4 && round(step) >= 1 && round(step) <= (double)p->steps)
        p->sources[m->first + m->length - 1 + (size_t)round(step)] = row;
}

/* A future without the keys holds for all series. */
static radial_status place_future(radial_context *ctx, const radial_dataset *future,
                                  struct panel *p) {
    struct clock clock;
    struct keys keys = {0};
    size_t *next = SCRATCH(ctx, size_t, p->count), *owners = SCRATCH(ctx, size_t, future->rows + 1);
    TRY(clock_find_like(ctx, future, &p->layout.clock, &clock));
    TRY(ctx->status);
    for (size_t i = 0; i < p->layout.keys.count; i++) {
        int32_t place = dictionary_find(future->names, p->layout.keys.columns[i]->name);
        if (place >= 0)
            keys.columns[keys.count++] = &future->columns[place];
    }
    if (keys.count && keys.count < p->layout.keys.count)
        return fail(ctx, RADIAL_INVALID, "it has only some of the columns of option 'by'");
    const double *times = clock.kind == CLOCK_NONE            ? NULL
                          : p->times == p->layout.clock.local ? clock.local
                                                              : clock.universal;
    if (keys.count)
        TRY(groups_match(ctx, &p->layout.groups, p->layout.keys, future->rows, keys, owners));
    for (size_t row = 0; row < future->rows; row++)
        for (size_t i = owners[row]; i < p->count && (i == owners[row] || !keys.count); i++)
            place_ahead(p, i, times, row, next);
    p->future_has_times = times;
    p->known_ahead = p->steps;
    for (const struct member *m = p->members; m < p->members + p->count; m++)
        for (size_t h = 0; h < p->known_ahead; h++)
            p->known_ahead = p->sources[m->first + m->length + h] == SIZE_MAX ? h : p->known_ahead;
    return RADIAL_OK;
}

/* A text of the future is given as its code in the past. */
static radial_status read_cell(radial_context *ctx, const struct column *past,
                               const struct column *column, size_t row, double *cell) {
    const char *text = column == past ? NULL : column_text(column, row);
    *cell = text ? dictionary_find(past->levels, text) : column_number(column, row);
    if (text && *cell < 0)
        return fail(
            ctx, RADIAL_INVALID,
            "option 'future': column '%.100s' has '%.40s' in row %zu, which the past has not",
            past->name, text, row + 1);
    return isinf(*cell) ? fail_infinite(ctx, past->name, row) : RADIAL_OK;
}

static radial_status gather(radial_context *ctx, const struct panel *p, const struct column *past,
                            const radial_dataset *future, double *cells) {
    size_t place = 0;
    if (future && dataset_find(ctx, future, past->name, &place) != RADIAL_OK)
        return fail_within(ctx, "option 'future'");
    const struct column *ahead = future ? &future->columns[place] : NULL;
    if (ahead && (ahead->type == RADIAL_TEXT) != (past->type == RADIAL_TEXT))
        return fail(ctx, RADIAL_INVALID, "option 'future': column '%.100s' must hold %s",
                    past->name, past->type == RADIAL_TEXT ? "text" : "numbers");
    for (const struct member *m = p->members; m < p->members + p->count; m++)
        for (size_t t = 0; t < m->length + p->steps; t++) {
            size_t row = m->first + t;
            cells[row] = NAN;
            if (p->sources[row] != SIZE_MAX)
                TRY(read_cell(ctx, past, t < m->length ? past : ahead, p->sources[row],
                              &cells[row]));
        }
    return RADIAL_OK;
}

/* A standardised copy with none missing: of the numbers, or unless `level` is NaN of its flag. */
static void add_regressor(radial_context *ctx, struct panel *p, const double *cells, double level) {
    double *x = p->regressors.count < MOST_REGRESSORS - 1 ? SCRATCH(ctx, double, p->rows) : NULL;
    if (!x)
        return;
    for (size_t row = 0; row < p->rows; row++)
        x[row] = isnan(level) ? cells[row] : cells[row] == level;
    standardise(p->rows, x, x);
    for (const struct member *m = p->members; m < p->members + p->count; m++)
        fill_missing(m->length + p->steps, x + m->first);
    p->regressors.columns[p->regressors.count++] = x;
}

static radial_status add_input(radial_context *ctx, const struct column *past,
                               const radial_dataset *future, struct panel *p) {
    struct column *column = &p->inputs[p->input_count++];
    double *cells = column_new(ctx, past->name, RADIAL_FLOAT64, p->rows, column);
    TRY(ctx->status);
    TRY(gather(ctx, p, past, future, cells));
    if (past->type != RADIAL_TEXT) {
        double code = code_for_no_data(past, p->layout.data->rows);
        for (size_t row = 0; row < p->rows; row++)
            cells[row] = cells[row] == code ? NAN : cells[row];
        add_regressor(ctx, p, cells, NAN);
        return ctx->status;
    }
    for (size_t level = 0; level < min_size(past->levels->count, MOST_FLAGGED_LEVELS); level++)
        add_regressor(ctx, p, cells, (double)level);
    int32_t *codes = column_new(ctx, past->name, RADIAL_TEXT, p->rows, column);
    column->levels = past->levels;
    for (size_t row = 0; codes && row < p->rows; row++)
        codes[row] = isnan(cells[row]) ? -1 : (int32_t)cells[row];
    return ctx->status;
}

radial_status panel_add_inputs(radial_context *ctx, const radial_dataset *future, struct panel *p) {
    const struct series_layout *l = &p->layout;
    p->inputs = SCRATCH(ctx, struct column, l->input_count + COUNT_OF(waves));
    TRY(ctx->status);
    if (future && l->input_count && place_future(ctx, future, p) != RADIAL_OK)
        return fail_within(ctx, "option 'future'");
    for (size_t i = 0; i < l->input_count; i++)
        TRY(add_input(ctx, l->inputs[i], future, p));
    return RADIAL_OK;
}

const struct wave *find_wave(const char *name) {
    for (size_t i = 0; i < COUNT_OF(waves); i++)
        if (strcmp(waves[i].name, name) == 0)
            return &waves[i];
    return NULL;
}

radial_status panel_add_wave(radial_context *ctx, const char *name, struct panel *p) {
    const struct wave *wave = find_wave(name);
    for (size_t i = 0; wave && i < p->input_count; i++)
        wave = strcmp(p->inputs[i].name, name) == 0 ? NULL : wave;
    if (!wave)
        return RADIAL_OK;
    if (!clock_has_calendar(&p->layout.clock))
        return fail(ctx, RADIAL_INVALID, "the network needs dates, for its input '%s'", name);
    double *cells = column_new(ctx, name, RADIAL_FLOAT64, p->rows, &p->inputs[p->input_count++]);
    for (const struct member *m = p->members; cells && m < p->members + p->count; m++)
        for (size_t row = m->first; row < m->first + m->length + p->steps; row++)
            cells[row] = wave->of_angle(2 * M_PI * panel_time(p, m, row) / wave->seconds);
    return ctx->status;
}
