/* centers = "all": chooses between one global solve and a surface of patches, and reports the error
 * that is to be expected between the sites. */
#include "core/options.h"
#include "core/random.h"
#include "rbf/interpolate/large.h"
#include "rbf/interpolate/patches.h"
#include "rbf/interpolate/scaling.h"

#include <string.h>

enum {
    /* The sites that a global solve takes in about a second: with a search, and once. */
    QUICK_SEARCH = 2000,
    QUICK_SOLVE = 4000,
    MOST_GLOBAL_SITES = 20000, /* 1.6 GB */
    MOST_SITES = 200000000,    /* the cells of a tree are numbered in 32 bits */
    MISS_STREAM = 6,
    VALIDATION_ROWS = 4096
};

struct plan {
    struct rbf_job *job;
    struct sites sites;
    struct global_job global;
    struct local_rules rules;
    /* Only with few enough inputs: */
    double scales[PATCH_INPUTS], tree_unit; /* the latter is a width of 1 in the tree */
    struct site_tree tree;
    struct probes probes;
};

/* What rules out patches, or NULL. */
static const char *why_global(const struct rbf_job *job) {
    if (job->view.inputs > PATCH_INPUTS)
        return "with more than 4 inputs";
    if (job->classifies)
        return "for a classifier";
    if (job->tail < basis_rows[job->basis].least_tail)
        return "with so short a tail";
    if (job->options.method && strcmp(job->options.method, "linear") == 0)
        return "with method = \"linear\"";
    return NULL;
}

static size_t tail_terms(const struct rbf_job *job, enum tail tail) {
    return network_terms(&(struct network){.d = job->view.inputs, .tail = tail});
}

/* A width, a ridge or a short tail belongs to a kernel, which is then the Gaussian. */
static struct local_rules rules_of_options(const struct rbf_job *job) {
    const struct basis_row *basis = &basis_rows[job->basis];
    bool has_ridge = job->options.ridge > 0;
    enum tail tail =
        job->tail == TAIL_COUNT || job->tail < basis->least_tail ? TAIL_LINEAR : job->tail;
    bool has_kernel = job->options.kernel || job->width || has_ridge || tail != TAIL_LINEAR;
    return (struct local_rules){has_kernel ? job->basis : BASIS_COUNT, tail_terms(job, tail),
                                job->width || (has_ridge && !basis->has_width), job->options.ridge};
}

static radial_status find_sites(struct plan *plan) {
    struct rbf_job *job = plan->job;
    const char *reason = why_global(job);
    size_t most = reason ? MOST_GLOBAL_SITES : MOST_SITES;
    TRY(sites_of_view(&job->fit, &job->view, most, &plan->sites));
    size_t count = plan->sites.count;
    if (count > most)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "centers = \"all\" takes at most %zu distinct rows%s%s: leave the option out, "
                    "or fit to fewer rows",
                    most, reason ? " " : "", reason ? reason : "");
    if ((job->options.units && job->options.units != count) ||
        (job->options.max_units && job->options.max_units < count))
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "centers = \"all\" makes %zu units, which option '%s' does not allow", count,
                    job->options.units ? "units" : "max_units");
    if (count < job->view.rows)
        fit_note(&job->fit, "duplicates", NULL,
                 "%zu rows repeat the inputs of others, and were averaged with them",
                 job->view.rows - count);
    return RADIAL_OK;
}

static bool searches(const struct plan *plan) {
    return plan->global.chooses.width || plan->global.chooses.ridge;
}

static radial_status lay_out(struct plan *plan) {
    struct rbf_job *job = plan->job;
    double *units = plan->global.units = SCRATCH(job->fit.ctx, double, plan->sites.d);
    TRY(job->fit.ctx->status);
    for (size_t a = 0; a < plan->sites.d; a++)
        units[a] = job->width ? job->width[a] : 1;
    if (!job->width && job->options.fit.scale < 0 && searches(plan))
        TRY(choose_units(&plan->global));
    if (plan->sites.d > PATCH_INPUTS)
        return RADIAL_OK;
    plan->tree_unit = 1 / radius_in_units(job, units);
    for (size_t a = 0; a < plan->sites.d; a++)
        plan->scales[a] = plan->tree_unit / units[a];
    plan->rules.width *= plan->tree_unit;
    TRY(site_tree_build(&job->fit, &plan->sites, plan->scales, &plan->tree));
    TRY(probes_place(&job->fit, &plan->tree, &plan->probes));
    if (plan->probes.finds_gaps)
        site_tree_reach_across_gaps(&plan->tree);
    return RADIAL_OK;
}

/* Along tracks, only patches have intervals that widen with the distance from them. */
static bool takes_patches(const struct plan *plan) {
    return !why_global(plan->job) &&
           (plan->sites.count > (searches(plan) ? QUICK_SEARCH : QUICK_SOLVE) ||
            (plan->probes.finds_gaps && plan->global.chooses.width && plan->sites.d > 1));
}

/* Intervals and a classifier's probabilities are calibrated on the rows of the sites left out. */
static radial_status set_validation(const struct plan *plan, double **misses) {
    struct rbf_job *job = plan->job;
    radial_context *ctx = job->fit.ctx;
    size_t outputs = plan->sites.outputs;
    size_t most = min_size(job->view.rows, VALIDATION_ROWS);
    size_t *rows = SCRATCH(ctx, size_t, most);
    double *predictions = SCRATCH(ctx, double, (most * outputs));
    TRY(ctx->status);
    size_t count = 0;
    for (size_t t = 0; t < job->view.rows && count < most; t++) {
        size_t site = plan->sites.of_row[t];
        const double *miss = misses[site];
        for (size_t o = 0; miss && o < outputs; o++)
            predictions[count * outputs + o] = plan->sites.y[site * outputs + o] - miss[o];
        rows[count] = t;
        count += miss != NULL;
    }
    job->held_out.outputs = count > 1 ? predictions : NULL;
    return view_gather(ctx, &job->view, rows, count, &job->held_out.view);
}

/* By more than the few probes could make it seem. */
static bool is_worse_between(struct expected_errors errors) {
    return errors.between > 1.5 * errors.at_sites;
}

/* The kriging variance of patches with the global one's settings stands in for its own. If the
 * error between the sites is the greater, their misses are replaced by a draw of that size. */
static radial_status look_between(const struct plan *plan, const struct network *net,
                                  const struct global_fit *result, struct expected_errors *errors) {
    struct fit *fit = &plan->job->fit;
    enum tail tail = net->tail < basis_rows[net->basis].least_tail ? TAIL_LINEAR : net->tail;
    struct local_rules rules = {net->basis, tail_terms(plan->job, tail),
                                result->width * plan->tree_unit, result->ridge};
    struct patches patches;
    TRY(fit_patches(fit, &plan->tree, &rules, &patches));
    TRY(allow_for_gaps(fit, &plan->tree, &rules, &plan->probes, patches.surface, &errors->between));
    if (!is_worse_between(*errors) || plan->job->classifies)
        return RADIAL_OK;
    struct random random = random_stream(fit->options.seed, MISS_STREAM);
    for (size_t site = 0; site < plan->sites.count; site++)
        for (size_t o = 0; result->misses[site] && o < net->outputs; o++)
            result->misses[site][o] = sqrt(errors->between) * random_normal(&random);
    return RADIAL_OK;
}

static radial_status solve_globally(const struct plan *plan, struct network *out,
                                    struct expected_errors *errors) {
    struct global_fit result;
    TRY(fit_global(&plan->global, out, &result));
    errors->at_sites = result.error;
    if (plan->probes.finds_gaps)
        TRY(look_between(plan, out, &result, errors));
    return set_validation(plan, result.misses);
}

static void report_errors(const struct plan *plan, struct expected_errors errors) {
    enum { LEAST_SITES_TO_JUDGE = 12 };
    struct rbf_job *job = plan->job;
    double error = is_worse_between(errors) ? errors.between : errors.at_sites;
    add_number(job->fit.report, "leave_one_out", error * job->error_scale);
    if (is_worse_between(errors))
        add_number(job->fit.report, "leave_one_out_at_rows", errors.at_sites * job->error_scale);
    if (error > 10 * errors.at_sites && error > 1e-6)
        fit_note(&job->fit, "gaps_between_rows", NULL,
                 "the rows leave gaps: expect errors of about %.2g across the area, against %.2g "
                 "close to the rows",
                 sqrt(error * job->error_scale), sqrt(errors.at_sites * job->error_scale));
    if (error > 0.9 && plan->sites.count >= LEAST_SITES_TO_JUDGE)
        fit_note(&job->fit, "poor_fit", NULL,
                 "rows that are left out are predicted no better than by their mean%s",
                 job->width ? ": the width does not suit the data" : "");
}

radial_status train_interpolant(struct rbf_job *job, struct network *out) {
    struct plan plan = {job, .rules = rules_of_options(job)};
    struct choices chooses = {plan.rules.basis == BASIS_COUNT,
                              basis_rows[job->basis].has_width && !job->width,
                              isnan(job->options.ridge)};
    plan.global = (struct global_job){job, &plan.sites, .chooses = chooses};
    struct expected_errors errors = {0};
    TRY(options_accept(job->fit.ctx, radial_rbf_option_table, &job->options, "centers = \"all\"",
                       "seed iterations tolerance time_limit scale on_step method kernel tail task "
                       "units max_units centers width ridge"));
    if (chooses.kernel) /* narrow, it suits rough surfaces, and wide, smooth ones */
        job->basis = BASIS_MULTIQUADRIC;
    TRY(fit_enforce_limit(&job->fit));
    TRY(find_sites(&plan));
    TRY(lay_out(&plan));
    TRY(takes_patches(&plan)
            ? fit_surface(job, &plan.tree, plan.scales, &plan.rules, &plan.probes, out, &errors)
            : solve_globally(&plan, out, &errors));
    report_errors(&plan, errors);
    return job->fit.ctx->status;
}
