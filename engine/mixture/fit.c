/* From a dataset and options to a method's job, and from its result to a mixture. */
#include "mixture/job.h"

#include "core/options.h"
#include "data/duplicates.h"
#include "mixture/clusters.h"
#include "mixture/inputs.h"

#include <string.h>

const radial_option radial_mixture_option_table[] = {
    FIT_OPTIONS(radial_mixture_options),
    OPTION(radial_mixture_options, TEXT, method, 0),
    OPTION(radial_mixture_options, TEXT, covariance, 0),
    OPTION(radial_mixture_options, TEXT, criterion, 0),
    OPTION(radial_mixture_options, SIZE, k, 0, 1, RADIAL_MAX_SIZE),
    OPTION(radial_mixture_options, SIZE, max_k, 0, 1, RADIAL_MAX_SIZE),
    OPTION(radial_mixture_options, SIZE, start_k, 0, 1, RADIAL_MAX_SIZE),
    OPTION(radial_mixture_options, SIZE, starts, 0, 1, 1e6),
    NAMED_OPTION("init", radial_mixture_options, MATRIX, init_means, 0),
    OPTION(radial_mixture_options, MIXTURE, init, 0),
    OPTION(radial_mixture_options, NUMBER, ridge, NAN, 0, DBL_MAX),
    OPTION(radial_mixture_options, NUMBER, rate, NAN, 0, DBL_MAX),
    OPTION(radial_mixture_options, NUMBER, rival_rate, NAN, 0, DBL_MAX),
    OPTION(radial_mixture_options, NUMBER, prune, NAN, 0, 1),
    OPTION(radial_mixture_options, NUMBER, clip, NAN, 0, DBL_MAX),
    OPTION(radial_mixture_options, TEXT, schedule, 0),
    OPTION(radial_mixture_options, FLAG, safeguards, -1),
    {0}};

#define ANY "seed iterations tolerance time_limit scale on_step method covariance k max_k "
#define ONLINE ANY "init rate schedule "

static const struct method {
    const char *name;
    mixture_method *fit;
    const char *options; /* those that it accepts */
    struct input_needs needs;
    bool needs_k; /* which the default search supplies if the user does not */
} methods[] = {
    {"harmony", fit_harmony, ANY "init criterion starts ridge", {.takes_missing = true}},
    {"em", fit_em, ANY "init criterion starts ridge", {.takes_missing = true}},
    {"byy", fit_byy, ONLINE "start_k prune ridge clip safeguards"},
    {"kmeans", fit_kmeans, ANY "init criterion starts", {.places_centres = true}, .needs_k = true},
    {"cl", fit_competitive, ONLINE "criterion", {.places_centres = true}, .needs_k = true},
    {"fscl", fit_competitive, ONLINE "criterion", {.places_centres = true}, .needs_k = true},
    {"rpcl", fit_competitive, ONLINE "start_k prune rival_rate", {.places_centres = true}},
    {"sbc", fit_sbc, ONLINE "starts", {.places_centres = true}},
    {"lbfc", fit_lbfc, ANY "prune", {.places_centres = true}},
};

static radial_status check_options(radial_context *ctx, const struct method *method,
                                   const radial_mixture_options *options) {
    const char *shape = options->covariance;
    const char *idle = NULL;
    TRY(options_accept(ctx, radial_mixture_option_table, options, method->name, method->options));
    if (method->needs.places_centres && shape && strcmp(shape, "auto") != 0 &&
        strcmp(shape, "spherical") != 0)
        idle = "covariance";
    if (method->needs_k && options->k && options->criterion)
        idle = "criterion";
    if (idle)
        return fail(ctx, RADIAL_INVALID, "option '%s' does not apply to method '%s'%s", idle,
                    method->name, options->k ? " with k" : "");
    if (options->max_k && options->k > options->max_k)
        return fail(ctx, RADIAL_INVALID, "k is %zu, but max_k is %zu", options->k, options->max_k);
    return RADIAL_OK;
}

radial_mixture_options radial_mixture_defaults(void) {
    radial_mixture_options options = {0};
    options_reset(radial_mixture_option_table, &options);
    return options;
}

/* Components keep the order and the clusters of `init`, and otherwise ascend by their means. */
static radial_status finish(const struct mixture_job *job, const struct inputs *in,
                            const struct components *found, radial_mixture *mix) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture *init = job->options.init;
    size_t *order = SCRATCH(ctx, size_t, found->k);
    size_t *cluster_of = SCRATCH(ctx, size_t, found->k);
    struct components result;
    TRY(components_arrange(ctx, found, !init && !job->options.init_means.values, order,
                           cluster_of));
    TRY(to_data_units(job, in, found, order, &result));
    radial_mixture_parameters parameters = components_parameters(&result);
    for (size_t c = 0; c < in->texts.count; c++) {
        radial_category *category = &in->texts.categories[c];
        size_t count = category->level_count;
        double *shares = SCRATCH(ctx, double, (found->k * count));
        TRY(ctx->status);
        for (size_t j = 0; j < found->k; j++)
            memcpy(shares + j * count, category->shares + order[j] * count, count * sizeof *shares);
        category->shares = shares;
    }
    parameters.category_count = in->texts.count;
    parameters.categories = in->texts.categories;
    bool inherits = init && !job->plain && init->components.k == found->k;
    parameters.clusters = inherits ? init->cluster_of : cluster_of;
    return mixture_finish(ctx, mix, &parameters);
}

static radial_status check_k(const struct mixture_job *job, const struct text_columns *texts) {
    radial_context *ctx = job->fit.ctx;
    size_t d = job->view.inputs;
    size_t distinct = 0;
    struct view whole = job->view;
    whole.inputs += texts->count;
    whole.features = SCRATCH(ctx, struct feature, whole.inputs);
    TRY(ctx->status);
    for (size_t a = 0; a < whole.inputs; a++)
        whole.features[a] = a < d ? job->view.features[a] : plain_feature(texts->columns[a - d]);
    TRY(view_count_distinct(ctx, &whole, job->k, &distinct));
    if (distinct < job->k)
        return fail(ctx, RADIAL_INVALID, "k is %zu, but the data has only %zu distinct row%s",
                    job->k, distinct, distinct == 1 ? "" : "s");
    return RADIAL_OK;
}

/* The method sees the numbers alone. Where they are too few for k, the text must make all k. */
static radial_status run_method(struct mixture_job *job, const struct method *method,
                                struct text_columns *texts, struct components *out) {
    radial_context *ctx = job->fit.ctx;
    size_t k = job->k;
    size_t distinct = k;
    struct view whole = job->view; /* the method may join duplicates */
    if (texts->count > 0 && job->options.init) {
        *out = job->init;
        return fit_text(job, texts, out);
    }
    *out = (struct components){1, 0, .diagonal = true};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    out->weights[0] = 1;
    job->fit.converged = whole.inputs == 0;
    if (texts->count > 0 && whole.inputs > 0 && !job->init.means)
        TRY(view_count_distinct(ctx, &whole, k, &distinct));
    job->k = distinct < k ? 1 : k;
    if (whole.inputs > 0)
        TRY(method->fit(job, out));
    job->k = k;
    job->view = whole;
    return texts->count > 0 ? fit_text(job, texts, out) : RADIAL_OK;
}

static radial_status fit_mixture(radial_context *ctx, const radial_dataset *data,
                                 radial_mixture_options options, radial_mixture **out);

/* Starts a method that cannot choose K from the means that the default search finds. */
static radial_status borrow_start(radial_context *ctx, const radial_dataset *data,
                                  radial_mixture_options *options) {
    radial_mixture_options search = radial_mixture_defaults();
    search.fit.seed = options->fit.seed;
    search.fit.time_limit = options->fit.time_limit;
    search.method = methods[0].name;
    search.max_k = options->max_k;
    search.criterion = options->criterion;
    radial_mixture *found = NULL;
    TRY(fit_mixture(ctx, data, search, &found));
    options->init = found;
    return RADIAL_OK;
}

static void repeat_notes(struct fit *fit, const radial_value *report, const char *code) {
    const radial_value *note = radial_value_get(report, "notes")->first;
    for (const radial_value *entry = radial_value_get(report, "note_codes")->first; entry;
         entry = entry->next, note = note->next) {
        const radial_value *column = radial_value_get(entry, "column");
        if (strcmp(radial_value_get(entry, "code")->text, code) == 0)
            fit_note(fit, code, column ? column->text : NULL, "%s", note->text);
    }
}

static radial_status fit_mixture(radial_context *ctx, const radial_dataset *data,
                                 radial_mixture_options options, radial_mixture **out) {
    size_t index = 0;
    size_t skipped = 0;
    TRY(options_check(ctx, radial_mixture_option_table, &options));
    TRY(CHOOSE(ctx, "method", options.method ? options.method : methods[0].name, methods, &index));
    const struct method *method = &methods[index];
    TRY(usable_rows(ctx, data, NULL, 0, &data, &skipped));
    bool borrowed = method->needs_k && !options.k && !options.init && !options.init_means.values;
    double started = radial_clock();
    TRY(check_options(ctx, method, &options));
    if (borrowed)
        TRY(borrow_start(ctx, data, &options));

    radial_mixture *mix = *out = object_new(ctx, sizeof *mix);
    TRY(ctx->status);
    struct mixture_job job = {options, .k = options.k,
                              .plain = options.method || options.covariance || options.criterion};
    struct inputs in = {0};
    TRY(fit_begin(ctx, &mix->object.pool, method->name, &options.fit, &job.fit));
    job.fit.started = started;
    mix->report = job.fit.report.value;
    if (borrowed)
        repeat_notes(&job.fit, options.init->report, "column_left_out");
    TRY(prepare_inputs(&job, method->needs, data, mix, &in));
    TRY(check_k(&job, &in.texts));
    struct components found;
    TRY(run_method(&job, method, &in.texts, &found));
    TRY(finish(&job, &in, &found, mix));
    return fit_end(&job.fit);
}

radial_status radial_mixture_fit(radial_context *ctx, const radial_dataset *data,
                                 const radial_mixture_options *options, radial_mixture **out) {
    return CALL_MAKING(ctx, out,
                       fit_mixture(ctx, data, options ? *options : radial_mixture_defaults(), out));
}
