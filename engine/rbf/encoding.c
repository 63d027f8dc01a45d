#include "rbf/encoding.h"

#include "core/options.h"
#include "data/labels.h"
#include "features/inputs.h"
#include "features/levels.h"
#include "features/survey.h"

#include <string.h>

enum { MAX_CLASSES = 1024 };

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
    radial_field field = net->targets.fields[0];
    field.level_count = classes.count;
    if (column->type != RADIAL_TEXT) {
        field.level_values = classes.values;
    } else if (classes.count > 0) {
        size_t *counts = level_counts_new(ctx, column, data->rows);
        TRY(ctx->status);
        TRY(levels_collect(ctx, column, counts,
                           classes.count > 2 && !asks_for_plain_network(&job->options), &field));
    }
    if (field.level_count < 2)
        return fail(ctx, RADIAL_INVALID,
                    "the target '%.100s' must have from 2 to %d classes, but has %s", column->name,
                    MAX_CLASSES, classes.count ? "one" : "more");
    if (field.level_count < classes.count)
        note_columns(&job->fit, "spellings", SPELLINGS_NOTE, &column->name, 1);
    return schema_copy(ctx, pool, (struct schema){&field, 1}, &net->targets);
}

bool asks_for_plain_network(const radial_rbf_options *o) {
    return o->kernel || o->units || o->centers.values || o->center_mixture || o->center_rule ||
           o->width.values || (o->method && strcmp(o->method, "auto") != 0);
}

/* Centres and widths are given in terms of the columns, and a forecast feeds columns back. */
static enum encoding_style choose_style(const struct rbf_job *job) {
    const radial_rbf_options *o = &job->options;
    if (job->is_series || o->centers.values || o->center_mixture || o->center_rule ||
        o->width.values)
        return ENCODE_AS_GIVEN;
    return asks_for_plain_network(o) ? ENCODE_PLAINLY : ENCODE_FREELY;
}

static radial_status describe(struct rbf_job *job, const radial_dataset *data, radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    struct pool *pool = &net->object.pool;
    const radial_rbf *init = job->options.init;
    if (init) {
        TRY(schema_copy(ctx, pool, init->inputs, &net->inputs));
        TRY(schema_copy(ctx, pool, init->targets, &net->targets));
    } else {
        TRY(describe_targets(job, data, net));
    }
    job->classifies = rbf_classifies(net);
    job->is_series = net->targets.fields[0].series != NULL;
    struct training_table table = {data, net->inputs, net->targets};
    TRY(init ? inputs_reuse(&job->fit, &table)
             : inputs_fit(&job->fit, pool, choose_style(job), &table));
    net->inputs = table.inputs;
    job->view = table.view;
    job->profiles = table.profiles;
    const char *target = role_column(data, RADIAL_TARGET, 0)->name;
    if (net->targets.count == 1 && job->view.features[job->view.inputs].column->name != target)
        return fail(ctx, RADIAL_INVALID, "the target is '%.100s', but 'init' predicts '%.100s'",
                    target, net->targets.fields[0].name);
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
    struct view *view = &job->view;
    for (size_t a = 0; a < view->inputs; a++) {
        struct feature *feature = &view->features[a];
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
