#include "rbf/encoding.h"

#include "core/options.h"
#include "data/labels.h"

#include <stdlib.h>
#include <string.h>

/* Text with more levels than this, or nearly one for each row, identifies rows. */
enum { MAX_LEVELS = 64, MAX_CLASSES = 1024 };

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static radial_status set_levels(radial_context *ctx, struct pool *pool, const struct column *column,
                                struct labels labels, radial_field *field) {
    field->level_count = labels.count;
    if (column->type != RADIAL_TEXT) {
        field->level_values = pool_copy(ctx, pool, labels.values, labels.count, sizeof(double));
        return ctx->status;
    }
    const char **levels = NEW(ctx, pool, const char *, labels.count + 1);
    for (size_t i = 0; levels && i < labels.count; i++)
        levels[i] = pool_text(ctx, pool, column->levels->texts[(size_t)labels.values[i]]);
    TRY(ctx->status);
    qsort(levels, labels.count, sizeof *levels, compare_texts);
    field->levels = levels;
    return RADIAL_OK;
}

/* A network needs one input, so the last hope of one may be constant. */
static radial_status describe_input(struct fit *fit, struct pool *pool, const struct column *column,
                                    size_t rows, bool last_hope, radial_field *field) {
    bool text = column->type == RADIAL_TEXT;
    struct labels labels;
    TRY(labels_find(fit->ctx, column, rows, text ? min_size(MAX_LEVELS, max_size(2, rows / 2)) : 1,
                    false, &labels));
    const char *flaw = column_is_empty(column, rows)     ? "holds no values"
                       : labels.count == 1 && !last_hope ? "is constant"
                       : text && labels.count == 0       ? "holds too many different texts"
                                                         : NULL;
    if (flaw && last_hope)
        return fail(fit->ctx, RADIAL_INVALID, "no input is of use: column '%.100s' %s", field->name,
                    flaw);
    field->ignored = flaw != NULL;
    if (flaw)
        fit_note(fit, "column_left_out", field->name, "column '%.100s' %s and was left out",
                 field->name, flaw);
    if (flaw || !text)
        return fit->ctx->status;
    fit_note(fit, "levels", field->name, "column '%.100s' was encoded as %zu levels", field->name,
             labels.count);
    return set_levels(fit->ctx, pool, column, labels, field);
}

static radial_status describe_targets(struct rbf_job *job, const radial_dataset *data,
                                      radial_rbf *net) {
    static const struct { const char *name; } tasks[] = {{"regress"}, {"classify"}};
    radial_context *ctx = job->fit.ctx;
    struct pool *pool = &net->object.pool;
    TRY(schema_of_role(ctx, pool, data, RADIAL_TARGET, &net->targets));
    const struct column *column = role_column(data, RADIAL_TARGET, 0);
    size_t classifies = column->type == RADIAL_TEXT;
    if (job->options.task)
        TRY(CHOOSE(ctx, "task", job->options.task, tasks, &classifies));
    if (!classifies)
        return RADIAL_OK;
    if (net->targets.count > 1)
        return fail(ctx, RADIAL_INVALID, "a classifier has one target, not %zu",
                    net->targets.count);
    struct labels classes;
    TRY(labels_find(ctx, column, data->rows, MAX_CLASSES, false, &classes));
    if (classes.count < 2)
        return fail(ctx, RADIAL_INVALID,
                    "the target '%.100s' must have from 2 to %d classes, but has %s", column->name,
                    MAX_CLASSES, classes.count ? "one" : "more");
    return set_levels(ctx, pool, column, classes, net->targets.fields);
}

static radial_status describe(struct rbf_job *job, const radial_dataset *data, radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    struct pool *pool = &net->object.pool;
    const radial_rbf *init = job->options.init;
    if (init) {
        TRY(schema_copy(ctx, pool, init->inputs, &net->inputs));
        return schema_copy(ctx, pool, init->targets, &net->targets);
    }
    TRY(describe_targets(job, data, net));
    TRY(schema_of_role(ctx, pool, data, RADIAL_INPUT, &net->inputs));
    size_t d = 0;
    for (size_t i = 0; i < net->inputs.count; i++) {
        TRY(describe_input(&job->fit, pool, role_column(data, RADIAL_INPUT, i), data->rows,
                           d == 0 && i + 1 == net->inputs.count, &net->inputs.fields[i]));
        d += field_width(&net->inputs.fields[i]);
    }
    if (d < 1 || d > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID, "a network needs from 1 to %d inputs, not %zu",
                    RADIAL_MAX_INPUTS, d);
    return RADIAL_OK;
}

radial_status encode(struct rbf_job *job, const radial_dataset *data, bool scale, radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    const struct role *targets = &data->roles[RADIAL_TARGET];
    size_t skipped = 0;
    if (targets->count == 0)
        return fail(ctx, RADIAL_INVALID,
                    "the dataset has no target: name one with data:with{ target = ... }");
    TRY(usable_rows(ctx, data, targets->columns, targets->count, &data, &skipped));
    if (skipped > 0)
        fit_note(&job->fit, "rows_skipped", NULL, "%zu %s skipped", skipped,
                 skipped == 1 ? "row without a target was" : "rows without a target were");
    TRY(describe(job, data, net));
    job->classifies = rbf_classifies(net);
    job->is_series = net->targets.fields[0].series != NULL;

    struct view *view = &job->view;
    TRY(view_new(ctx, data->rows, schema_width(net->inputs), schema_width(net->targets), view));
    TRY(schema_features(ctx, net->inputs, data, RADIAL_INPUT, view->features));
    TRY(schema_features(ctx, net->targets, data, RADIAL_TARGET, view->features + view->inputs));
    const struct column *target = role_column(data, RADIAL_TARGET, 0);
    if (net->targets.count == 1 && view->features[view->inputs].column != target)
        return fail(ctx, RADIAL_INVALID, "the target is '%.100s', but 'init' predicts '%.100s'",
                    target->name, net->targets.fields[0].name);
    TRY(view_weigh(ctx, data, view));
    TRY(view_profile(ctx, view, &job->profiles));
    for (size_t a = 0; a < view->inputs; a++) {
        struct feature *feature = &view->features[a];
        if (job->profiles[a].missing > 0 && (a == 0 || feature[-1].column != feature->column))
            fit_note(&job->fit, "missing_values", feature->column->name,
                     "column '%.100s' was filled in where missing (%zu of %zu rows)",
                     feature->column->name, job->profiles[a].missing, view->rows);
        TRY(feature_standardise(ctx, feature, &job->profiles[a], scale && !feature->indicator));
        feature->fill = 0;
        if (job->options.init) /* which keeps what it takes a missing value to be */
            feature->shift = job->options.init->centre[a];
    }
    job->error_scale = 1;
    for (size_t a = view->inputs; a < view->inputs + view->targets && !job->classifies; a++) {
        TRY(feature_standardise(ctx, &view->features[a], &job->profiles[a], true));
        if (job->tail == TAIL_NONE)
            view->features[a].shift = 0;
        job->error_scale *= pow(view->features[a].scale, -2 / (double)view->targets);
    }
    return ctx->status;
}
