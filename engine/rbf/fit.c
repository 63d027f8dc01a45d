/* From a dataset and options to a method's job, and from its result to a network. */
#include "rbf/job.h"

#include "core/options.h"
#include "data/duplicates.h"
#include "features/survey.h"
#include "mixture/model.h"
#include "rbf/encoding.h"
#include "rbf/interpolate/points.h"
#include "rbf/interpolate/surface.h"
#include "rbf/intervals/fit.h"
#include "rbf/select/resume.h"
#include "rbf/train/calibrate.h"
#include "rbf/typos.h"
#include "rbf/warp.h"

#include <string.h>

const radial_option radial_rbf_option_table[] = {
    FIT_OPTIONS(radial_rbf_options),
    OPTION(radial_rbf_options, TEXT, method, 0),
    OPTION(radial_rbf_options, TEXT, kernel, 0),
    OPTION(radial_rbf_options, TEXT, tail, 0),
    OPTION(radial_rbf_options, TEXT, task, 0),
    OPTION(radial_rbf_options, SIZE, units, 0, 1, RADIAL_MAX_SIZE),
    OPTION(radial_rbf_options, SIZE, max_units, 0, 1, RADIAL_MAX_SIZE),
    OPTION(radial_rbf_options, MATRIX, centers, 0),
    NAMED_OPTION("centers", radial_rbf_options, MIXTURE, center_mixture, 0),
    NAMED_OPTION("centers", radial_rbf_options, TEXT, center_rule, 0),
    OPTION(radial_rbf_options, MATRIX, width, 0),
    OPTION(radial_rbf_options, NUMBER, ridge, NAN, 0, DBL_MAX),
    OPTION(radial_rbf_options, NUMBER, rate, NAN, 0, DBL_MAX),
    OPTION(radial_rbf_options, RBF, init, 0),
    {0}};

#define EVERY_METHOD "method seed iterations tolerance time_limit scale on_step tail task "
#define WITH_UNITS EVERY_METHOD "kernel units max_units centers width "

static const struct method {
    const char *name;
    rbf_method *train;
    const char *options; /* those that it accepts */
    bool own_units;      /* its published formulas assume that the inputs are not scaled */
} methods[] = {
    {"auto", train_auto, WITH_UNITS "ridge init"},
    {"lms", train_lms, WITH_UNITS "rate init", true},
    {"linear", train_linear, WITH_UNITS "ridge init"},
    {"ols", train_ols, WITH_UNITS "ridge"},
    {"lm", train_lm, WITH_UNITS "ridge init"},
    {"lbfgs", train_lbfgs, WITH_UNITS "ridge init"},
    {"tail", train_tail, EVERY_METHOD "ridge"},
};

/* It checks its own options. */
static const struct method center_rules[] = {{"all", train_interpolant, NULL, true}};

radial_rbf_options radial_rbf_defaults(void) {
    radial_rbf_options options = {0};
    options_reset(radial_rbf_option_table, &options);
    return options;
}

/* For an option with a value for each input: where each feature's is. The option may also have
 * values for the inputs that were left out. */
static size_t *option_places(radial_context *ctx, const char *option, struct schema inputs,
                             size_t given) {
    size_t d = schema_width(inputs);
    size_t *places = SCRATCH(ctx, size_t, d);
    size_t next = 0;
    for (size_t i = 0, a = 0; places && i < inputs.count; i++) {
        next += inputs.fields[i].ignored && given != d;
        for (size_t level = 0; level < field_width(&inputs.fields[i]); level++)
            places[a++] = next++;
    }
    if (next != given)
        fail(ctx, RADIAL_INVALID, "option '%s' has %zu values to a row, but there are %zu inputs",
             option, given, d);
    return places;
}

static radial_status prepare_width(struct rbf_job *job, struct schema inputs) {
    radial_context *ctx = job->fit.ctx;
    radial_matrix width = job->options.width;
    size_t given = width.rows * width.columns;
    const size_t *places = given > 1 ? option_places(ctx, "width", inputs, given) : NULL;
    job->width = SCRATCH(ctx, double, job->view.inputs);
    TRY(ctx->status);
    for (size_t a = 0; a < job->view.inputs; a++) {
        job->width[a] = width.values[places ? places[a] : 0] * job->view.features[a].scale;
        if (!(job->width[a] > 0))
            return fail(ctx, RADIAL_INVALID, "option 'width' must be positive");
    }
    return RADIAL_OK;
}

/* Where each feature is among the mixture's inputs; SIZE_MAX for the levels of a text. */
static size_t *mixture_places(const struct rbf_job *job, const radial_mixture *mix,
                              const radial_dataset *data) {
    radial_context *ctx = job->fit.ctx;
    struct view theirs;
    size_t *places = SCRATCH(ctx, size_t, job->view.inputs);
    if (mixture_view(ctx, mix, data, 0, &theirs) != RADIAL_OK)
        fail_within(ctx, "option 'centers'");
    for (size_t a = 0; a < job->view.inputs && ctx->status == RADIAL_OK; a++) {
        places[a] = SIZE_MAX;
        for (size_t b = 0; b < theirs.inputs; b++)
            if (strcmp(theirs.features[b].column->name, job->view.features[a].column->name) == 0)
                places[a] = b;
    }
    return places;
}

static double encoded_covariance(const struct rbf_job *job, const size_t *places, size_t j,
                                 size_t a, size_t b) {
    if (places[a] == SIZE_MAX || places[b] == SIZE_MAX)
        return a == b ? job->profiles[a].variance : 0;
    return covariance_entry(&job->options.center_mixture->components, j, places[a], places[b]) *
           job->view.features[a].scale * job->view.features[b].scale;
}

/* An input that the mixture does not know gets its overall mean and variance. */
static radial_status prepare_centers(struct rbf_job *job, const radial_dataset *data,
                                     struct schema inputs) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture *mix = job->options.center_mixture;
    radial_matrix rows =
        mix ? (radial_matrix){mix->components.means, mix->components.k, mix->components.d}
            : job->options.centers;
    size_t d = job->view.inputs;
    if (rows.rows > RADIAL_MAX_SIZE || (job->options.units && job->options.units != rows.rows))
        return fail(ctx, RADIAL_INVALID,
                    "option 'centers' has %zu rows, but there are to be %zu units", rows.rows,
                    job->options.units ? job->options.units : RADIAL_MAX_SIZE);
    const size_t *places =
        mix ? mixture_places(job, mix, data) : option_places(ctx, "centers", inputs, rows.columns);
    struct components *c = &job->centers;
    *c = (struct components){rows.rows, d, .diagonal = !mix || mix->components.diagonal};
    TRY(components_allocate(ctx, &ctx->scratch, c));
    for (size_t j = 0; j < c->k; j++)
        for (size_t a = 0; a < d; a++) {
            const struct feature *feature = &job->view.features[a];
            if (places[a] != SIZE_MAX)
                c->means[j * d + a] =
                    (rows.values[j * rows.columns + places[a]] - feature->shift) * feature->scale;
            for (size_t b = c->diagonal ? a : 0; mix && b < (c->diagonal ? a + 1 : d); b++)
                covariance_of(c, j)[c->diagonal ? a : a * d + b] =
                    encoded_covariance(job, places, j, a, b);
        }
    c->weights = mix ? mix->components.weights : NULL;
    c->covariances = mix ? c->covariances : NULL;
    return RADIAL_OK;
}

/* The option `init`, in the job's units. */
static radial_status prepare_init(struct rbf_job *job) {
    const radial_rbf *init = job->options.init;
    const struct network *old = &init->network;
    struct network *n = &job->init;
    const struct feature *inputs = job->view.features;
    const struct feature *targets = inputs + old->d;
    TRY(network_copy(job->fit.ctx, &job->fit.ctx->scratch, old, n));
    network_pack_inputs(inputs, n);
    for (size_t o = 0; o < n->outputs; o++) {
        for (size_t i = o; i < n->units * n->outputs; i += n->outputs)
            n->weights[i] = old->weights[i] * targets[o].scale;
        n->bias[o] = (old->bias[o] - targets[o].shift) * targets[o].scale;
        for (size_t a = 0, i = o; a < n->d; a++, i += n->outputs) {
            double slope = old->slopes[i] * targets[o].scale;
            n->slopes[i] = slope / inputs[a].scale;
            n->bias[o] += slope * (inputs[a].shift - (init->origin ? init->origin[a] : 0));
        }
    }
    for (size_t i = 0; i < n->warps.count * n->d * n->outputs; i++)
        n->warps.slopes[i] *= targets[i % n->outputs].scale;
    return RADIAL_OK;
}

static radial_status finish_network(const struct rbf_job *job, struct network *n, radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    const struct feature *inputs = job->view.features;
    const struct feature *targets = inputs + n->d;
    double *origin = SCRATCH(ctx, double, n->d);
    TRY(ctx->status);
    network_unpack_inputs(inputs, n);
    for (size_t a = 0; a < n->d; a++) {
        origin[a] = inputs[a].shift;
        for (size_t o = 0; o < n->outputs; o++)
            n->slopes[a * n->outputs + o] *= inputs[a].scale / targets[o].scale;
    }
    for (size_t o = 0; o < n->outputs; o++) {
        for (size_t j = 0; j < n->units; j++)
            n->weights[j * n->outputs + o] /= targets[o].scale;
        n->bias[o] = n->bias[o] / targets[o].scale + targets[o].shift;
        if (n->tail == TAIL_NONE && n->bias[o] != 0)
            n->tail = TAIL_CONSTANT;
    }
    for (size_t i = 0; i < n->warps.count * n->d * n->outputs; i++)
        n->warps.slopes[i] /= targets[i % n->outputs].scale;
    radial_rbf_parameters parameters = network_parameters(n);
    parameters.origin = origin;
    return rbf_finish(ctx, net, &parameters);
}

static radial_status finish(struct rbf_job *job, struct network *trained, radial_rbf *net) {
    if (job->surface) {
        TRY(finish_network(job, trained, net));
        return rbf_set_surface(job->fit.ctx, net, job->surface);
    }
    if (job->classifies)
        TRY(calibrate(job, trained));
    TRY(finish_network(job, trained, net));
    return job->classifies ? RADIAL_OK : intervals_fit(job, net);
}

/* A column may give several of the inputs, and is named if the units read none of them. */
static void note_idle_inputs(struct rbf_job *job) {
    const struct feature *inputs = job->view.features;
    const char **names = SCRATCH(job->fit.ctx, const char *, job->view.inputs);
    size_t count = 0;
    for (size_t a = 0; names && job->is_read && a < job->view.inputs; a++) {
        bool is_named = true;
        names[count] = inputs[a].column->name;
        for (size_t b = 0; b < job->view.inputs; b++)
            is_named &= inputs[b].column->name != names[count] || (b >= a && !job->is_read[b]);
        count += is_named;
    }
    note_columns(&job->fit, "no_effect", "the units ignore what showed no effect", names, count);
}

static radial_status choose_method(radial_context *ctx, const radial_rbf_options *options,
                                   struct method *out) {
    size_t index = 0, rule = 0;
    TRY(CHOOSE(ctx, "method", options->method ? options->method : methods->name, methods, &index));
    *out = methods[index];
    if (options->center_rule) {
        TRY(CHOOSE(ctx, "value of 'centers'", options->center_rule, center_rules, &rule));
        out->own_units = true;
        if (out->train == train_auto || out->train == train_linear) {
            *out = (struct method){"linear", center_rules[rule].train, .own_units = true};
            return RADIAL_OK;
        }
        if (out->train != train_ols)
            return fail_because(ctx, "option", "centers",
                                "method '%s' takes a mixture or rows as 'centers'", out->name);
    }
    return options_accept(ctx, radial_rbf_option_table, options, out->name, out->options);
}

/* The network that is continued has settled its task. */
static radial_status check_init(radial_context *ctx, const radial_rbf_options *options) {
    const char *task = rbf_classifies(options->init) ? "classify" : "regress";
    if (options->init->layer.surface)
        return fail_because(ctx, "option", "init", "option 'init' cannot be a surface of patches");
    if (options->task && strcmp(options->task, task) != 0)
        return fail_because(ctx, "option", "task",
                            "option 'task' is '%.100s', but 'init' was trained to %s",
                            options->task, task);
    return RADIAL_OK;
}

radial_status rbf_fit(radial_context *ctx, const radial_dataset *data,
                      const radial_rbf_options *given, radial_rbf **out) {
    radial_rbf_options options = *given;
    size_t basis = options.init ? options.init->network.basis : BASIS_GAUSSIAN;
    size_t tail = options.init ? options.init->network.tail : TAIL_COUNT;
    struct method method;
    TRY(options_check(ctx, radial_rbf_option_table, &options));
    TRY(choose_method(ctx, &options, &method));
    if (options.init)
        TRY(check_init(ctx, &options));
    if (options.kernel)
        TRY(CHOOSE(ctx, "kernel", options.kernel, basis_rows, &basis));
    if (options.tail)
        TRY(CHOOSE(ctx, "tail", options.tail, tail_rows, &tail));

    radial_rbf *net = *out = object_new(ctx, sizeof *net);
    TRY(ctx->status);
    struct rbf_job job = {options, .basis = (enum basis)basis, .tail = (enum tail)tail};
    TRY(fit_begin(ctx, &net->object.pool, method.name, &options.fit, &job.fit));
    net->report = job.fit.report.value;
    bool is_robust = !asks_for_plain_network(&options) && isnan(options.ridge) &&
                     !(options.task && strcmp(options.task, "classify") == 0) &&
                     !(options.init && rbf_classifies(options.init));
    if (is_robust)
        TRY(skip_gross_targets(&job.fit, data, &data));
    else if (options.center_rule)
        TRY(keep_usable_points(&job, data, &data));
    TRY(encode(&job, data, fit_scales(&job.fit, !method.own_units && !options.width.values), net));
    bool spelt_out = method.own_units || options.units ||
                     (!isnan(options.ridge) && (options.centers.values || options.center_mixture));
    if (!spelt_out && !job.is_series)
        TRY(merge_duplicates(&job.fit, &job.view));
    if (options.width.values)
        TRY(prepare_width(&job, net->inputs));
    if (options.centers.values || options.center_mixture)
        TRY(prepare_centers(&job, data, net->inputs));
    if (options.init) {
        TRY(prepare_init(&job));
        method.train = resume_or_restart(&job, method.train);
    }
    struct network trained;
    TRY(is_robust && !job.classifies && !job.is_series
            ? train_without_typos(&job, method.train, &trained)
            : method.train(&job, &trained));
    note_idle_inputs(&job);
    TRY(finish(&job, &trained, net));
    return fit_end(&job.fit);
}
