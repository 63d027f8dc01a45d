/* From a dataset and options to a method's job, and from its result to a mixture. */
#include "mixture/job.h"

#include "core/options.h"
#include "data/copies.h"
#include "mixture/clusters.h"
#include "mixture/text/text.h"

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
    bool takes_missing;
    bool places_centres; /* and so works in the data's own units unless told otherwise */
    bool needs_k;        /* which the default search supplies if the user does not */
} methods[] = {
    {"harmony", fit_harmony, ANY "init criterion starts ridge", .takes_missing = true},
    {"em", fit_em, ANY "init criterion starts ridge", .takes_missing = true},
    {"byy", fit_byy, ONLINE "start_k prune ridge clip safeguards"},
    {"kmeans", fit_kmeans, ANY "init criterion starts", .places_centres = true, .needs_k = true},
    {"cl", fit_competitive, ONLINE "criterion", .places_centres = true, .needs_k = true},
    {"fscl", fit_competitive, ONLINE "criterion", .places_centres = true, .needs_k = true},
    {"rpcl", fit_competitive, ONLINE "start_k prune rival_rate", .places_centres = true},
    {"sbc", fit_sbc, ONLINE "starts", .places_centres = true},
    {"lbfc", fit_lbfc, ANY "prune", .places_centres = true},
};

static radial_status check_options(radial_context *ctx, const struct method *method,
                                   const radial_mixture_options *options) {
    const char *shape = options->covariance;
    const char *idle = NULL;
    TRY(options_accept(ctx, radial_mixture_option_table, options, method->name, method->options));
    if (method->places_centres && shape && strcmp(shape, "auto") != 0 &&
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

/* The model's inputs, and which of them the method sees. */
struct inputs {
    struct view view;
    struct profile *profiles;
    size_t *columns; /* in the dataset */
    size_t *seen;    /* the input behind each of the job's features */
    struct text_columns texts;
};

static radial_status view_inputs(radial_context *ctx, const radial_dataset *data,
                                 struct inputs *in) {
    for (size_t a = 0; a < in->view.inputs; a++)
        in->view.features[a] = plain_feature(&data->columns[in->columns[a]]);
    in->view.rows = data->rows;
    in->view.weight = (double)data->rows;
    TRY(view_weigh(ctx, data, &in->view));
    return view_profile(ctx, &in->view, &in->profiles);
}

/* A warm start keeps its own inputs. Otherwise all are taken that hold numbers. */
static radial_status list_inputs(struct mixture_job *job, const radial_dataset *data,
                                 radial_mixture *mix, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture *init = job->options.init;
    if (init)
        TRY(schema_copy(ctx, &mix->object.pool, init->inputs, &mix->inputs));
    else
        TRY(schema_of_role(ctx, &mix->object.pool, data, RADIAL_INPUT, &mix->inputs));
    const struct column **columns = SCRATCH(ctx, const struct column *, mix->inputs.count);
    in->columns = SCRATCH(ctx, size_t, mix->inputs.count);
    in->seen = SCRATCH(ctx, size_t, mix->inputs.count);
    in->texts.columns = SCRATCH(ctx, const struct column *, mix->inputs.count);
    TRY(ctx->status);
    TRY(schema_match(ctx, mix->inputs, data, RADIAL_INPUT, columns));
    size_t d = 0;
    for (size_t i = 0; i < mix->inputs.count; i++) {
        if (!columns[i])
            continue;
        bool text = columns[i]->type == RADIAL_TEXT;
        const char *flaw = text                                      ? "text"
                           : column_is_empty(columns[i], data->rows) ? "no values"
                                                                     : NULL;
        if (flaw && init)
            return fail(ctx, RADIAL_INVALID, "column '%.100s' holds %s, but 'init' needs it",
                        columns[i]->name, flaw);
        if (text && !job->plain && !column_is_empty(columns[i], data->rows) &&
            columns[i]->levels->count * 2 < data->rows + 10)
            in->texts.columns[in->texts.count++] = columns[i];
        else if (flaw)
            fit_note(&job->fit, "column_left_out", columns[i]->name,
                     "column '%.100s' holds %s and was left out", columns[i]->name, flaw);
        else
            in->columns[d++] = (size_t)(columns[i] - data->columns);
        mix->inputs.fields[i].ignored = flaw != NULL;
    }
    for (size_t c = 0; init && !job->plain && c < init->categories.count; c++) {
        size_t place = 0;
        if (dataset_find(ctx, data, init->categories.columns[c].name, &place) != RADIAL_OK)
            return fail_within(ctx, "option 'init'");
        in->texts.columns[in->texts.count++] = &data->columns[place];
    }
    if (d + in->texts.count < 1 || d > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID,
                    "a mixture needs from 1 to %d input columns of numbers, not %zu",
                    RADIAL_MAX_INPUTS, d);
    return view_new(ctx, data->rows, d, 0, &in->view);
}

static radial_status prepare_view(struct mixture_job *job, const struct method *method,
                                  const radial_dataset *data, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    size_t d = in->view.inputs;
    size_t missing = 0;
    TRY(view_inputs(ctx, data, in));
    for (size_t a = 0; a < d; a++)
        missing += in->profiles[a].missing;
    if (missing > 0 && !method->takes_missing) {
        TRY(usable_rows(ctx, data, in->columns, d, &data, &missing));
        fit_note(&job->fit, "rows_skipped", NULL, "%zu rows with missing values were skipped",
                 missing);
        TRY(view_inputs(ctx, data, in));
    } else if (missing > 0) {
        fit_note(&job->fit, "missing_values", NULL, "%zu missing values were marginalised out",
                 missing);
    }
    job->view = in->view;
    job->view.inputs = 0;
    job->view.has_missing = missing > 0 && method->takes_missing;
    job->view.features = SCRATCH(ctx, struct feature, d);
    job->profiles = SCRATCH(ctx, struct profile, d);
    TRY(ctx->status);
    for (size_t a = 0; a < d; a++) {
        struct feature *feature = &in->view.features[a];
        TRY(feature_standardise(ctx, feature, &in->profiles[a],
                                fit_scales(&job->fit, !method->places_centres)));
        bool dropped = !profile_varies(&in->profiles[a]) && !method->places_centres;
        job->log_jacobian +=
            log(dropped ? 1 / sqrt(2 * M_PI * constant_variance(feature->shift)) : feature->scale) *
            (in->profiles[a].missing ? in->profiles[a].weight / in->view.weight : 1);
        if (dropped) {
            fit_note(&job->fit, "column_constant", feature->column->name,
                     "column '%.100s' is constant", feature->column->name);
            continue;
        }
        in->seen[job->view.inputs] = a;
        job->profiles[job->view.inputs] = in->profiles[a];
        job->view.features[job->view.inputs++] = *feature;
    }
    return ctx->status;
}

static radial_status prepare_init(struct mixture_job *job, const struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    radial_matrix means = job->options.init_means;
    const radial_mixture *mix = job->options.init;
    struct components given =
        mix ? (job->plain ? mix->clusters : mix->components)
            : (struct components){means.rows, means.columns, .means = (double *)means.values,
                                  .diagonal = true};
    if (!given.means)
        return RADIAL_OK;
    if (given.d != in->view.inputs)
        return fail(ctx, RADIAL_INVALID,
                    "option 'init' has %zu columns, but the data has %zu inputs", given.d,
                    in->view.inputs);
    size_t clusters = mix ? mix->clusters.k : given.k;
    if (given.k > RADIAL_MAX_SIZE || (job->k && job->k != clusters))
        return fail(ctx, RADIAL_INVALID, "option 'init' has %zu means, but k is %s%zu", clusters,
                    job->k ? "" : "at most ", job->k ? job->k : RADIAL_MAX_SIZE);
    struct components *init = &job->init;
    const struct feature *features = job->view.features;
    size_t d = job->view.inputs;
    *init = (struct components){job->k = given.k, d, .shared = given.shared,
                                .diagonal = given.diagonal};
    TRY(components_allocate(ctx, &ctx->scratch, init));
    init->covariances = given.covariances ? init->covariances : NULL;
    for (size_t j = 0; j < init->k; j++) {
        init->weights[j] = given.weights ? given.weights[j] : 1 / (double)init->k;
        for (size_t a = 0; a < d; a++) {
            init->means[j * d + a] =
                (given.means[j * given.d + in->seen[a]] - features[a].shift) * features[a].scale;
            for (size_t b = 0; b < d && init->covariances && j < covariance_count(init); b++)
                if (!init->diagonal || a == b)
                    covariance_of(init, j)[init->diagonal ? a : a * d + b] =
                        covariance_entry(&given, j, in->seen[a], in->seen[b]) * features[a].scale *
                        features[b].scale;
        }
    }
    return RADIAL_OK;
}

/* Takes the components in the given order. */
static radial_status to_data_units(const struct mixture_job *job, const struct inputs *in,
                                   const struct components *found, const size_t *order,
                                   struct components *out) {
    radial_context *ctx = job->fit.ctx;
    size_t d = in->view.inputs;
    *out = (struct components){found->k, d, .shared = found->shared, .diagonal = found->diagonal,
                               .free_parameters = components_free_parameters(found)};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    for (size_t j = 0; j < out->k; j++) {
        size_t from = order[j];
        double *covariance = covariance_of(out, j);
        out->weights[j] = found->weights[from];
        for (size_t a = 0; a < d; a++) {
            double value = out->means[j * d + a] = in->view.features[a].shift;
            covariance[out->diagonal ? a : a * d + a] = constant_variance(value);
        }
        for (size_t a = 0; a < found->d; a++) {
            const struct feature *features = job->view.features;
            out->means[j * d + in->seen[a]] +=
                found->means[from * found->d + a] / features[a].scale;
            for (size_t b = out->diagonal ? a : 0; b < (out->diagonal ? a + 1 : found->d); b++)
                covariance[out->diagonal ? in->seen[a] : in->seen[a] * d + in->seen[b]] =
                    covariance_entry(found, from, a, b) / (features[a].scale * features[b].scale);
        }
    }
    return RADIAL_OK;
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
    TRY(list_inputs(&job, data, mix, &in));
    TRY(prepare_view(&job, method, data, &in));
    TRY(prepare_init(&job, &in));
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
