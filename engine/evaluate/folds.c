/* Dividing rows for validation: at random within each class, by group, or in order of time. */
#include "core/options.h"
#include "core/sort.h"
#include "data/labels.h"
#include "evaluate/rows.h"

enum {
    USUAL_FOLDS = 5,
    MOST_NUMBERED_CLASSES = 32, /* a target with more whole numbers than this is a quantity */
    MOST_NAMED_CLASSES = 4096
};

const radial_option radial_fold_option_table[] = {
    OPTION(radial_fold_options, SIZE, folds, 0, 2, MAX_COUNT),
    OPTION(radial_fold_options, NUMBER, hold_out, NAN, 0, 1),
    OPTION(radial_fold_options, SEED, seed, 1),
    OPTION(radial_fold_options, TEXT, groups, 0),
    OPTION(radial_fold_options, FLAG, ordered, -1),
    OPTION(radial_fold_options, TEXT, time, 0),
    {0}};

radial_fold_options radial_fold_defaults(void) {
    radial_fold_options options = {0};
    options_reset(radial_fold_option_table, &options);
    return options;
}

size_t radial_fold_count(const radial_fold_options *options) {
    return !isnan(options->hold_out) ? 1 : options->folds ? options->folds : USUAL_FOLDS;
}

/* A hold-out is the first of two parts of unequal size. */
struct division {
    const radial_dataset *data;
    radial_fold_options options;
    size_t parts;
    size_t *class_of; /* for each row; a missing target is a class of its own */
    size_t classes;
    size_t *part_of; /* for each row */
};

static double share_of(const struct division *d, size_t part) {
    double held = d->options.hold_out;
    return isnan(held) ? 1 / (double)d->parts : part == 0 ? held : 1 - held;
}

static size_t held_rows(const struct division *d, size_t rows) {
    return (size_t)fmin(fmax(round(d->options.hold_out * (double)rows), 1), (double)rows - 1);
}

static radial_status find_classes(radial_context *ctx, struct division *d) {
    d->class_of = SCRATCH(ctx, size_t, d->data->rows);
    d->classes = 1;
    if (d->data->roles[RADIAL_TARGET].count != 1 || !d->class_of)
        return ctx->status;
    const struct column *target = role_column(d->data, RADIAL_TARGET, 0);
    size_t most = target->type == RADIAL_TEXT ? MOST_NAMED_CLASSES : MOST_NUMBERED_CLASSES;
    struct labels labels;
    TRY(labels_find(ctx, target, d->data->rows, most, true, &labels));
    d->classes = labels.count + 2;
    for (size_t t = 0; t < d->data->rows; t++) {
        double cell = column_number(target, t);
        d->class_of[t] = isnan(cell)    ? d->classes - 1
                         : labels.count ? label_index(labels, cell)
                                        : 0;
    }
    return RADIAL_OK;
}

/* The numbers below `count` at random, with keys for the caller to set. NULL on failure. */
static struct keyed *shuffled(radial_context *ctx, size_t count, uint64_t seed) {
    size_t *order = SCRATCH(ctx, size_t, count);
    struct keyed *items = SCRATCH(ctx, struct keyed, count);
    if (!items)
        return NULL;
    struct random random = random_stream(seed, 0);
    random_order(&random, order, count);
    for (size_t i = 0; i < count; i++)
        items[i].index = order[i];
    return items;
}

/* Lines the rows up class by class, and deals them out like cards. */
static radial_status deal_rows(radial_context *ctx, struct division *d) {
    size_t rows = d->data->rows;
    struct keyed *line = shuffled(ctx, rows, d->options.seed);
    TRY(ctx->status);
    for (size_t t = 0; t < rows; t++)
        line[t].key = (double)d->class_of[line[t].index];
    TRY(sort_keyed(ctx, line, rows));
    size_t held = isnan(d->options.hold_out) ? 0 : held_rows(d, rows);
    for (size_t t = 0, owed = rows / 2; t < rows; t++) {
        owed = owed % rows + held;
        d->part_of[line[t].index] = held ? owed < rows : t % d->parts;
    }
    return RADIAL_OK;
}

/* The rows in the order of a column. Names the first row that has no place in it. */
static radial_status sort_rows(radial_context *ctx, const radial_dataset *data, const char *name,
                               bool is_time, struct keyed **out) {
    size_t place = 0;
    double *keys = NULL;
    bool is_ordered = false;
    TRY(dataset_find(ctx, data, name, &place));
    const struct column *column = &data->columns[place];
    if (is_time)
        TRY(rows_keys(ctx, column, data->rows, &keys, &is_ordered));
    if (is_time && !is_ordered)
        return fail(ctx, RADIAL_INVALID, "column '%.100s' holds neither numbers nor dates", name);
    *out = SCRATCH(ctx, struct keyed, data->rows);
    TRY(ctx->status);
    for (size_t t = 0; t < data->rows; t++) {
        double key = is_time ? keys[t] : column_number(column, t);
        if (isnan(key) && is_time)
            return fail(ctx, RADIAL_INVALID, "row %zu, column '%.100s': there is no time", t + 1,
                        name);
        (*out)[t] = (struct keyed){isnan(key) ? INFINITY : key, .index = t};
    }
    return sort_keyed(ctx, *out, data->rows);
}

/* Rows that agree in the column, as runs of `rows`. Those that lack a value make one group. */
struct groups {
    struct keyed *rows;
    size_t *starts; /* count + 1 */
    size_t count;
};

static radial_status find_groups(radial_context *ctx, const struct division *d,
                                 struct groups *out) {
    size_t rows = d->data->rows;
    *out = (struct groups){.starts = SCRATCH(ctx, size_t, rows + 1)};
    TRY(sort_rows(ctx, d->data, d->options.groups, false, &out->rows));
    for (size_t t = 0; t < rows; t++)
        if (t == 0 || out->rows[t].key != out->rows[t - 1].key)
            out->starts[out->count++] = t;
    out->starts[out->count] = rows;
    if (out->count < d->parts)
        return fail(ctx, RADIAL_INVALID, "cannot make %zu folds: column '%.100s' has %zu group%s",
                    d->parts, d->options.groups, out->count, out->count == 1 ? "" : "s");
    return RADIAL_OK;
}

/* What each part has so far, and the group that is to be placed: counts of rows by class. */
struct loads {
    double *parts, *sizes, *totals, *group;
    size_t *present, present_count; /* the group's classes */
};

/* Sets the group that is to be placed. Gives the sum of its squared shares of the classes. */
static double count_group(const struct division *d, const struct groups *groups, size_t group,
                          struct loads *loads) {
    double size = 0;
    while (loads->present_count > 0)
        loads->group[loads->present[--loads->present_count]] = 0;
    for (size_t t = groups->starts[group]; t < groups->starts[group + 1]; t++) {
        size_t c = d->class_of[groups->rows[t].index];
        if (loads->group[c] == 0)
            loads->present[loads->present_count++] = c;
        size += (2 * loads->group[c]++ + 1) / loads->totals[c] / loads->totals[c];
    }
    return size;
}

/* The part where the group adds least to the sum of (count / total)^2 / share over the parts and
 * classes, which is smallest when every part has its share of every class. */
static size_t lightest_part(const struct division *d, const struct loads *loads) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t part = 0; part < d->parts; part++) {
        double rise = 0;
        for (size_t i = 0; i < loads->present_count; i++) {
            size_t c = loads->present[i];
            double added = loads->group[c] / loads->totals[c];
            rise += (2 * loads->parts[part * d->classes + c] / loads->totals[c] + added) * added;
        }
        rise /= share_of(d, part);
        if (rise < least || (rise == least && loads->sizes[part] < loads->sizes[best])) {
            best = part;
            least = rise;
        }
    }
    return best;
}

/* Places the groups from the largest down, so that the small ones even out what is left. */
static radial_status deal_groups(radial_context *ctx, struct division *d) {
    struct groups groups;
    TRY(find_groups(ctx, d, &groups));
    struct keyed *order = shuffled(ctx, groups.count, d->options.seed);
    struct loads loads = {SCRATCH(ctx, double, d->parts * d->classes),
                          SCRATCH(ctx, double, d->parts), SCRATCH(ctx, double, d->classes),
                          SCRATCH(ctx, double, d->classes), SCRATCH(ctx, size_t, d->classes)};
    TRY(ctx->status);
    for (size_t t = 0; t < d->data->rows; t++)
        loads.totals[d->class_of[t]]++;
    for (size_t g = 0; g < groups.count; g++)
        order[g].key = -count_group(d, &groups, order[g].index, &loads);
    TRY(sort_keyed(ctx, order, groups.count));
    for (size_t g = 0; g < groups.count; g++) {
        const struct keyed *first = groups.rows + groups.starts[order[g].index];
        const struct keyed *end = groups.rows + groups.starts[order[g].index + 1];
        count_group(d, &groups, order[g].index, &loads);
        bool last_for_hold_out = g + 1 == groups.count && !(loads.sizes[0] && loads.sizes[1]);
        size_t part = last_for_hold_out ? loads.sizes[0] > 0 : lightest_part(d, &loads);
        for (const struct keyed *row = first; row < end; row++) {
            d->part_of[row->index] = part;
            loads.parts[part * d->classes + d->class_of[row->index]]++;
            loads.sizes[part]++;
        }
        TRY(check_cancelled(ctx));
    }
    return RADIAL_OK;
}

static radial_status fold_at_random(radial_context *ctx, struct division *d, size_t index,
                                    radial_dataset **train, radial_dataset **test) {
    size_t rows = d->data->rows;
    d->part_of = SCRATCH(ctx, size_t, rows);
    size_t *kept = SCRATCH(ctx, size_t, rows);
    size_t *held = SCRATCH(ctx, size_t, rows);
    TRY(find_classes(ctx, d));
    TRY(d->options.groups ? deal_groups(ctx, d) : deal_rows(ctx, d));
    size_t held_count = 0;
    for (size_t t = 0; t < rows; t++) {
        if (d->part_of[t] == index)
            held[held_count++] = t;
        else
            kept[t - held_count] = t;
    }
    *train = dataset_select(ctx, d->data, kept, rows - held_count);
    *test = dataset_select(ctx, d->data, held, held_count);
    return ctx->status;
}

/* Moves a cut back to where its time begins, so that no time lies on both sides. */
static size_t between_times(const struct keyed *sorted, size_t rows, size_t cut) {
    while (sorted && cut > 0 && cut < rows && sorted[cut].key == sorted[cut - 1].key)
        cut--;
    return cut;
}

/* A table often ends in the rows that are still to be predicted, which would fill the last fold. */
static size_t rows_to_last_target(const radial_dataset *data) {
    size_t end = data->roles[RADIAL_TARGET].count > 0 ? data->rows : 0;
    while (end > 0 && isnan(column_number(role_column(data, RADIAL_TARGET, 0), end - 1)))
        end--;
    return end > 1 ? end : data->rows;
}

/* The rows fall into parts + 1 runs. Each but the first is tested on all that came before it. */
static radial_status fold_in_order(radial_context *ctx, const struct division *d, size_t index,
                                   radial_dataset **train, radial_dataset **test) {
    const radial_dataset *data = d->data;
    struct keyed *sorted = NULL;
    if (d->options.time) {
        size_t *order = SCRATCH(ctx, size_t, data->rows);
        TRY(sort_rows(ctx, data, d->options.time, true, &sorted));
        for (size_t t = 0; t < data->rows; t++)
            order[t] = sorted[t].index;
        data = dataset_select(ctx, data, order, data->rows);
        TRY(ctx->status);
    }
    size_t rows = rows_to_last_target(data);
    bool once = !isnan(d->options.hold_out);
    size_t first = once ? rows - held_rows(d, rows) : rows * (index + 1) / (d->parts + 1);
    size_t end = once ? rows : rows * (index + 2) / (d->parts + 1);
    first = between_times(sorted, rows, first);
    end = between_times(sorted, rows, end);
    if (first == 0 || first == end)
        return fail(ctx, RADIAL_INVALID,
                    "the rows with a target have too few different times for %s",
                    once ? "some to be held out" : "so many folds");
    *train = dataset_slice(ctx, data, 0, first);
    *test = dataset_slice(ctx, data, first, end - first);
    return ctx->status;
}

static radial_status fold(radial_context *ctx, const radial_dataset *data,
                          radial_fold_options options, size_t index, radial_dataset **train,
                          radial_dataset **test) {
    TRY(options_check(ctx, radial_fold_option_table, &options));
    bool once = !isnan(options.hold_out);
    bool ordered = options.ordered > 0 || options.time;
    struct division d = {data, options, once ? 2 : radial_fold_count(&options)};
    size_t most = data->rows - (ordered && !once && data->rows > 0);
    if (once && options.folds)
        return fail(ctx, RADIAL_INVALID, "give a number of folds or a share to hold out, not both");
    if (options.hold_out == 0 || options.hold_out == 1)
        return fail(ctx, RADIAL_INVALID, "the share to hold out must be above 0 and below 1");
    if (ordered && options.groups)
        return fail(ctx, RADIAL_INVALID, "folds can keep groups together or follow time, not both");
    if (most < 2)
        return fail(ctx, RADIAL_INVALID, "too few rows to hold some out: %zu", data->rows);
    if (d.parts > most)
        return fail(ctx, RADIAL_INVALID, "the folds must be from 2 to %zu for these rows, not %zu",
                    most, d.parts);
    if (index >= radial_fold_count(&options))
        return fail(ctx, RADIAL_INVALID, "there is no fold %zu", index + 1);
    radial_dataset *held = NULL;
    TRY((ordered ? fold_in_order(ctx, &d, index, train, &held)
                 : fold_at_random(ctx, &d, index, train, &held)));
    *test = call_keep(ctx, held);
    return RADIAL_OK;
}

radial_status radial_validation_fold(radial_context *ctx, const radial_dataset *data,
                                     const radial_fold_options *options, size_t index,
                                     radial_dataset **train, radial_dataset **test) {
    *test = NULL;
    radial_fold_options chosen = options ? *options : radial_fold_defaults();
    return CALL_MAKING(ctx, train, fold(ctx, data, chosen, index, train, test));
}
