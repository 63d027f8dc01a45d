/*
 * The inputs, in order of their standard deviations, are cut into groups, and each group takes the
 * largest of its deviations for its unit. One group leaves the data's own units; two might be a
 * map's coordinates and a depth. Each way of cutting is judged by its error on left-out sites.
 */
#include "rbf/interpolate/scaling.h"

#include "core/sort.h"
#include "rbf/interpolate/global.h"
#include "rbf/interpolate/probes.h"

enum { PROBES = 64, LARGEST_PATCH = 64, MENU_STEP = 3 };

/* Deviations within this factor of each other are never cut apart: it would change little. */
static const double LEAST_RATIO = 2;
/* Up to this one, the inputs may well be the sides of a map, and a cut must divide the mean squared
 * error by MAP_MARGIN. Beyond it they seldom are, and a cut need only do about as well. */
static const double MAP_RATIO = 20, MAP_MARGIN = 8, MARGIN = 0.7;

double scales_of_units(const struct rbf_job *job, const double *units, double *scales) {
    double radius = 0;
    for (size_t a = 0; a < job->view.inputs; a++)
        radius = hypot(radius, sqrt(job->profiles[a].variance) / units[a]);
    double factor = radius > 0 ? 1 / radius : 1;
    for (size_t a = 0; a < job->view.inputs; a++)
        scales[a] = factor / units[a];
    return factor;
}

/* The geometric mean of the calibrated kriging variance at the probes. A comparison needs neither
 * large patches nor every setting. */
static radial_status local_error(struct rbf_job *job, const struct sites *sites,
                                 struct local_rules rules, const double *units, double *error) {
    struct menu menu = full_menu(&rules);
    double scales[PATCH_INPUTS];
    struct site_tree tree;
    struct probes probes;
    struct left_out left_out;
    double *variances = NULL;
    size_t count = 0;
    menu.count = (menu.count + MENU_STEP - 1) / MENU_STEP;
    for (size_t i = 0; i < menu.count; i++)
        menu.settings[i] = menu.settings[i * MENU_STEP];
    rules.width *= scales_of_units(job, units, scales);
    TRY(site_tree_build(&job->fit, sites, scales, &tree));
    tree.shape.size = min_size(tree.shape.size, LARGEST_PATCH);
    TRY(probes_place(&job->fit, &tree, sites, scales, PROBES, &probes));
    TRY(probes_leave_out(&job->fit, &tree, &rules, &menu, &probes, &left_out));
    TRY(probes_variances(&job->fit, &tree, &rules, &menu, &probes, &variances, &count));
    double logarithms = 0;
    for (size_t i = 0; i < count * sites->outputs; i++)
        logarithms += variances[i] > 0 ? log(variances[i]) : INFINITY;
    /* So few sites do not show a variance to be too small by less than a factor of 2. */
    *error = exp(logarithms / (double)(count * sites->outputs)) * fmax(1, left_out.typical / 2);
    return RADIAL_OK;
}

/* A cut can be made below any of these deviations, which descend. */
struct cuts {
    size_t count;
    double *above, *below; /* the deviations on either side */
    double largest;
};

static radial_status find_cuts(const struct rbf_job *job, struct cuts *out) {
    size_t d = job->view.inputs;
    struct keyed *sorted = SCRATCH(job->fit.ctx, struct keyed, d);
    *out = (struct cuts){0, SCRATCH(job->fit.ctx, double, d), SCRATCH(job->fit.ctx, double, d)};
    TRY(job->fit.ctx->status);
    for (size_t a = 0; a < d; a++)
        sorted[a].key = sqrt(job->profiles[a].variance);
    TRY(sort_keyed(job->fit.ctx, sorted, d));
    out->largest = sorted[d - 1].key;
    for (size_t i = d - 1; i > 0 && sorted[i - 1].key > 0; i--)
        if (sorted[i].key > LEAST_RATIO * sorted[i - 1].key) {
            out->above[out->count] = sorted[i].key;
            out->below[out->count++] = sorted[i - 1].key;
        }
    return RADIAL_OK;
}

/* Makes the cuts whose bits are set, and gives the margin that they must win by. */
static double cut_units(const struct rbf_job *job, const struct cuts *cuts, uint64_t chosen,
                        double *units) {
    double margin = 1;
    for (size_t a = 0; a < job->view.inputs; a++)
        units[a] = 1;
    for (size_t c = 0; c < cuts->count; c++) {
        if (!(chosen >> c % 64 & 1))
            continue;
        margin *= cuts->above[c] > MAP_RATIO * cuts->below[c] ? MARGIN : MAP_MARGIN;
        for (size_t a = 0; a < job->view.inputs; a++)
            if (sqrt(job->profiles[a].variance) <= cuts->below[c])
                units[a] = cuts->below[c] / cuts->largest;
    }
    return fmax(fmin(margin, MAP_MARGIN), MARGIN * MARGIN);
}

radial_status choose_units(struct rbf_job *job, const struct sites *sites,
                           const struct local_rules *rules, double *units) {
    radial_context *ctx = job->fit.ctx;
    struct cuts cuts;
    TRY(find_cuts(job, &cuts));
    if (cuts.count == 0)
        return RADIAL_OK;
    /* With many inputs, only all the cuts are tried against none. */
    size_t ways = cuts.count < PATCH_INPUTS ? (size_t)1 << cuts.count : 2;
    uint64_t best = 0;
    double least = INFINITY;
    for (size_t way = 0; way < ways && !job->fit.stopped; way++) {
        struct pool mark = ctx->scratch;
        uint64_t chosen = way + 1 < ways ? way : UINT64_MAX;
        double margin = cut_units(job, &cuts, chosen, units);
        double error = 0;
        TRY(rules ? local_error(job, sites, *rules, units, &error)
                  : global_sample_error(job, sites, units, &error));
        pool_rewind(&ctx->scratch, mark);
        best = error * margin < least ? chosen : best;
        least = fmin(least, error * margin);
    }
    if (isinf(least) || job->fit.stopped) /* too few sites or too little time to tell */
        for (size_t c = 0; c < min_size(cuts.count, 64); c++)
            best |= (uint64_t)(cuts.above[c] > MAP_RATIO * cuts.below[c]) << c;
    cut_units(job, &cuts, best, units);
    if (best != 0)
        fit_note(&job->fit, "inputs_scaled", NULL,
                 "the inputs seem to be in different units, and were scaled; scale = false "
                 "keeps them as they are");
    return ctx->status;
}
