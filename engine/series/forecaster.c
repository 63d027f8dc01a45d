#include "series/forecaster.h"

#include "core/options.h"
#include "core/value.h"
#include "rbf/model.h"

#include <float.h>

static void add_names(struct branch parent, const char *name, const char *const *names) {
    struct branch list = add_list(parent, name);
    for (; names && *names; names++)
        add_text(list, NULL, *names);
}

radial_status forecaster_attach(radial_context *ctx, const struct forecaster *f, radial_rbf *net) {
    struct branch report = {ctx, &net->object.pool, (radial_value *)net->report};
    struct branch record = add_record(report, "forecaster");
    add_numbers(record, "shares", f->blend.shares, f->blend.horizon);
    add_numbers(record, "error_ratios", f->blend.error_ratios, f->blend.horizon);
    add_flag(record, "pooled", f->pooled);
    add_numbers(record, "range", (double[]){f->least, f->most}, f->values ? 2 : 0);
    add_count(record, "values", f->values);
    add_numbers(record, "seasons", f->seasons.periods, f->seasons.count);
    add_flag(record, "any_season", f->any_season);
    add_flag(record, "same_step", f->same_step);
    if (f->time)
        add_text(record, "time", f->time);
    add_names(record, "by", f->by);
    add_names(record, "inputs", f->inputs);
    return ctx->status;
}

struct reading {
    radial_context *ctx;
    const radial_value *record;
};

static void fail_on(struct reading r, const char *name) {
    fail(r.ctx, RADIAL_INVALID, "the network's report.forecaster.%s is damaged", name);
}

/* An empty array may have been read as a list or as numbers. */
static const radial_value *get(struct reading r, const char *name, radial_value_kind kind) {
    static const radial_value nothing;
    const radial_value *value = radial_value_get(r.record, name);
    bool is_array = kind == RADIAL_VALUE_LIST || kind == RADIAL_VALUE_NUMBERS;
    if (value &&
        (value->kind == kind || (kind == RADIAL_VALUE_COUNT && value->kind == RADIAL_VALUE_NUMBER)))
        return value;
    if (!value || !is_array || value->count > 0)
        fail_on(r, name);
    return &nothing;
}

static size_t get_numbers(struct reading r, const char *name, size_t room, double least,
                          double most, double *out) {
    const radial_value *value = get(r, name, RADIAL_VALUE_NUMBERS);
    for (size_t i = 0; i < value->count; i++) {
        if (i == room || !(value->numbers[i] >= least && value->numbers[i] <= most)) {
            fail_on(r, name);
            return 0;
        }
        out[i] = value->numbers[i];
    }
    return value->count;
}

/* NULL if there are none. */
static const char *const *get_names(struct reading r, const char *name) {
    const radial_value *list = get(r, name, RADIAL_VALUE_LIST);
    const char **names = list->count ? SCRATCH(r.ctx, const char *, list->count + 1) : NULL;
    size_t i = 0;
    for (const radial_value *item = list->first; names && item; item = item->next) {
        if (item->kind != RADIAL_VALUE_TEXT)
            fail_on(r, name);
        names[i++] = item->text;
    }
    return names;
}

radial_status forecaster_read(radial_context *ctx, const radial_rbf *net, struct forecaster *f) {
    struct reading r = {ctx, radial_value_get(net->report, "forecaster")};
    struct blend *blend = &f->blend;
    double range[2] = {INFINITY, -INFINITY};
    *f = (struct forecaster){r.record != NULL, .any_season = true};
    if (!f->present) {
        blend_whole(blend, 1);
        return RADIAL_OK;
    }
    if (r.record->kind != RADIAL_VALUE_RECORD)
        return fail(ctx, RADIAL_INVALID, "the network's report.forecaster is damaged");
    blend->horizon = get_numbers(r, "shares", LONGEST_HORIZON, 0, 1, blend->shares);
    if (get_numbers(r, "error_ratios", LONGEST_HORIZON, 0, 1, blend->error_ratios) !=
        blend->horizon)
        fail_on(r, "error_ratios");
    f->pooled = get(r, "pooled", RADIAL_VALUE_FLAG)->number != 0;
    double values = get(r, "values", RADIAL_VALUE_COUNT)->number;
    if (values >= 0 && values <= MAX_COUNT)
        f->values = (size_t)values;
    else
        fail_on(r, "values");
    get_numbers(r, "range", 2, -DBL_MAX, DBL_MAX, range);
    f->least = range[0], f->most = range[1];
    if (f->values && f->least > f->most)
        fail_on(r, "range");
    f->seasons.count = get_numbers(r, "seasons", MOST_SEASONS, 2, DBL_MAX, f->seasons.periods);
    for (size_t i = 1; i < f->seasons.count; i++)
        if (f->seasons.periods[i] <= f->seasons.periods[i - 1])
            fail_on(r, "seasons");
    f->any_season = get(r, "any_season", RADIAL_VALUE_FLAG)->number != 0;
    f->same_step = get(r, "same_step", RADIAL_VALUE_FLAG)->number != 0;
    f->time = radial_value_get(r.record, "time") ? get(r, "time", RADIAL_VALUE_TEXT)->text : NULL;
    f->by = get_names(r, "by");
    f->inputs = get_names(r, "inputs");
    return ctx->status;
}
