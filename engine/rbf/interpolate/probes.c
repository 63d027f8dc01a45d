#include "rbf/interpolate/probes.h"

#include "core/random.h"
#include "core/sort.h"

#include <string.h>

/* Of the upper quartiles of the two distances. It is 1 for random sites and 0.5 on a grid, and
 * reaches 2 where tracks are 5 times as far apart as the sites along them. */
static const double GAP_RATIO = 2;
/* With fewer sites, chance alone leaves such gaps. */
enum { LEAST_SITES_FOR_GAPS = 64, PROBE_STREAM = 5 };
/* Below this share of the targets' variance, errors are rounding and say nothing. */
static const double LEAST_VARIANCE = 1e-22;

static struct neighbourhood around_point(size_t d, const double *x, double thinning) {
    struct neighbourhood around = {.thinning = thinning};
    memcpy(around.box.low, x, d * sizeof *x);
    memcpy(around.box.high, x, d * sizeof *x);
    return around;
}

radial_status probes_place(struct fit *fit, const struct site_tree *tree, const struct sites *sites,
                           const double *scales, size_t count, struct probes *out) {
    struct random random = random_stream(fit->options.seed, PROBE_STREAM);
    size_t d = sites->d;
    struct keyed *gaps = SCRATCH(fit->ctx, struct keyed, count);
    struct keyed *spacings = SCRATCH(fit->ctx, struct keyed, count);
    *out = (struct probes){count, SCRATCH(fit->ctx, struct probe, count)};
    TRY(fit->ctx->status);
    for (size_t i = 0; i < count; i++) {
        struct probe *probe = &out->probes[i];
        const double *from = sites->x + random_below(&random, sites->count) * d;
        const double *to = sites->x + random_below(&random, sites->count) * d;
        double share = random_uniform(&random);
        double start[PATCH_INPUTS];
        uint32_t pair[2];
        for (size_t a = 0; a < d; a++) {
            start[a] = from[a] * scales[a];
            probe->x[a] = (from[a] + share * (to[a] - from[a])) * scales[a];
        }
        site_tree_select(tree, around_point(d, start, 0), 2, pair, &spacings[i].key);
        site_tree_select(tree, around_point(d, probe->x, 0), 1, &probe->nearest, &gaps[i].key);
        probe->distance = gaps[i].key;
    }
    TRY(sort_keyed(fit->ctx, gaps, count));
    TRY(sort_keyed(fit->ctx, spacings, count));
    out->finds_gaps = sites->count >= LEAST_SITES_FOR_GAPS &&
                      gaps[count * 3 / 4].key > GAP_RATIO * spacings[count * 3 / 4].key;
    return RADIAL_OK;
}

/* Fit 2 i is at probe i, and fit 2 i + 1 at the site that is left out for it. */
struct probing {
    const struct site_tree *tree;
    const struct probes *probes;
    const struct patch_kernels *kernels;
    size_t terms;
    double *variances, *misses; /* fits x outputs; a variance is 0 if there was no fit */
};

static struct local_task probe_task(const void *user, size_t index) {
    const struct probing *p = user;
    const struct probe *probe = &p->probes->probes[index / 2];
    size_t d = p->tree->sites.d;
    const double *x = index % 2 ? p->tree->sites.x + probe->nearest * d : probe->x;
    struct local_task task = {around_point(d, x, p->tree->shape.thinning), .probe = x};
    task.around.excluded = index % 2 ? fmax(probe->distance, 1e-150) : 0;
    return task;
}

static void keep_probe(const void *user, size_t index, const struct local_fit *fit) {
    const struct probing *p = user;
    const struct sites *sites = &p->tree->sites;
    size_t site = p->probes->probes[index / 2].nearest;
    double *misses = p->misses + index * sites->outputs;
    if (isinf(fit->score) || fit->count < p->terms + 2)
        return;
    p->kernels->evaluate(&(struct patch_point){p->tree->shape.size, sites->d, fit->patch.basis,
                                               pow(fit->patch.width, -2), sites->x, fit->members,
                                               sites->x + site * sites->d},
                         sites->outputs, fit->weights, misses, NULL);
    for (size_t o = 0; o < sites->outputs; o++) {
        misses[o] = sites->y[site * sites->outputs + o] - misses[o];
        p->variances[index * sites->outputs + o] =
            fit->probe_variance * pow(fit->deviations[o], 2) + LEAST_VARIANCE;
    }
}

static void summarise_output(const struct probing *p, size_t o, struct probe_errors *out) {
    size_t outputs = p->tree->sites.outputs;
    double variance = 0, log_variance = 0, left_out_variance = 0, squares = 0, ratios = 0;
    out->count = 0;
    for (size_t i = 0; i < p->probes->count; i++) {
        const double *pair = p->variances + 2 * i * outputs + o;
        double miss = p->misses[(2 * i + 1) * outputs + o];
        if (!(pair[0] > 0 && pair[outputs] > 0))
            continue;
        double ratio = out->ratios[out->count * outputs + o] = miss / sqrt(pair[outputs]);
        out->misses[out->count++ * outputs + o] = ratio * sqrt(pair[0]);
        variance += pair[0];
        log_variance += log(pair[0]);
        left_out_variance += pair[outputs];
        squares += miss * miss;
        ratios += fabs(ratio);
    }
    double count = (double)out->count;
    /* So few errors do not show a miscalibration of less than a factor of 2. */
    double calibration = M_PI / 2 * pow(ratios / count, 2);
    calibration = fmax(1, calibration / 2);
    out->mean += variance / count * squares / left_out_variance / (double)outputs;
    out->geometric *= pow(exp(log_variance / count) * calibration, 1 / (double)outputs);
}

radial_status probes_measure(struct fit *fit, const struct site_tree *tree,
                             const struct local_rules *rules, const struct probes *probes,
                             struct probe_errors *out) {
    radial_context *ctx = fit->ctx;
    size_t cells = probes->count * tree->sites.outputs;
    struct probing p = {tree,
                        probes,
                        patch_kernels(ctx->isa),
                        rules->terms,
                        SCRATCH(ctx, double, 2 * cells),
                        SCRATCH(ctx, double, 2 * cells)};
    *out = (struct probe_errors){0, SCRATCH(ctx, double, cells), SCRATCH(ctx, double, cells),
                                 .geometric = 1};
    TRY(ctx->status);
    TRY(local_fits(fit, &(struct local_job){tree, rules, NULL, 2 * probes->count, probe_task,
                                            keep_probe, &p}));
    for (size_t o = 0; o < tree->sites.outputs; o++)
        summarise_output(&p, o, out);
    return RADIAL_OK;
}
