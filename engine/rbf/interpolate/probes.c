#include "rbf/interpolate/probes.h"

#include "core/random.h"
#include "core/sort.h"

#include <string.h>

/* Of the upper quartiles of the two distances. It is 1 for random sites and 0.5 on a grid, and
 * reaches this where tracks are 4 times as far apart as the sites along them. */
static const double GAP_RATIO = 1.6;
/* Three standard errors below that, for MOST_FITS probes. */
static const double HINT_RATIO = 1.15;
/* Below this share of the targets' variance, errors are rounding and say nothing. */
static const double LEAST_VARIANCE = 1e-22;

enum {
    LEAST_SITES_FOR_GAPS = 64, /* with fewer, chance alone leaves such gaps */
    MOST_FITS = 96,
    PROBE_STREAM = 5
};

static struct neighbourhood around_point(size_t d, const double *x, double thinning) {
    struct neighbourhood around = {.thinning = thinning};
    memcpy(around.box.low, x, d * sizeof *x);
    memcpy(around.box.high, x, d * sizeof *x);
    return around;
}

/* The two sites nearest to a point, by their squared distances. */
struct nearest {
    double first, second;
    uint32_t site; /* the first */
};

static void approach(const struct site_tree *tree, size_t index, const double *x,
                     struct nearest *found) {
    const struct node *node = &tree->partition.nodes[index];
    if (node->axis != LEAF) {
        double step = x[node->axis] - node->cut;
        approach(tree, node->next + (step >= 0), x, found);
        if (step * step < found->second)
            approach(tree, node->next + (step < 0), x, found);
        return;
    }
    size_t d = tree->sites.d;
    struct span span = tree->spans[index];
    struct nearest n = *found;
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        double square = square_between(d, x, tree->sites.x + i * d);
        double loser = square < n.first ? n.first : square;
        n.second = loser < n.second ? loser : n.second;
        n.site = square < n.first ? i : n.site;
        n.first = square < n.first ? square : n.first;
    }
    *found = n;
}

static struct nearest nearest_sites(const struct site_tree *tree, const double *x) {
    struct nearest found = {INFINITY, INFINITY};
    approach(tree, 0, x, &found);
    return found;
}

static radial_status place(struct fit *fit, const struct site_tree *tree, const struct sites *sites,
                           const double *scales, size_t count, double ratio, struct probes *out) {
    struct random random = random_stream(fit->options.seed, PROBE_STREAM);
    size_t d = sites->d;
    struct keyed *gaps = SCRATCH(fit->ctx, struct keyed, count);
    struct keyed *spacings = SCRATCH(fit->ctx, struct keyed, count);
    *out = (struct probes){count, SCRATCH(fit->ctx, double, (count * d))};
    TRY(fit->ctx->status);
    for (size_t i = 0; i < count; i++) {
        const double *from = sites->x + random_below(&random, sites->count) * d;
        const double *to = sites->x + random_below(&random, sites->count) * d;
        double share = random_uniform(&random);
        double start[PATCH_INPUTS];
        for (size_t a = 0; a < d; a++) {
            start[a] = from[a] * scales[a];
            out->x[i * d + a] = (from[a] + share * (to[a] - from[a])) * scales[a];
        }
        spacings[i].key = sqrt(nearest_sites(tree, start).second);
        gaps[i].key = sqrt(nearest_sites(tree, out->x + i * d).first);
    }
    TRY(sort_keyed(fit->ctx, gaps, count));
    TRY(sort_keyed(fit->ctx, spacings, count));
    out->median_distance = gaps[count / 2].key;
    out->finds_gaps = sites->count >= LEAST_SITES_FOR_GAPS &&
                      gaps[count * 3 / 4].key > ratio * spacings[count * 3 / 4].key;
    return RADIAL_OK;
}

/* Among few sites the probes would cost more than the solve, so the first ones look for a hint. */
radial_status probes_place(struct fit *fit, const struct site_tree *tree, const struct sites *sites,
                           const double *scales, size_t count, struct probes *out) {
    if (sites->count < count && count > MOST_FITS) {
        TRY(place(fit, tree, sites, scales, MOST_FITS, HINT_RATIO, out));
        if (!out->finds_gaps)
            return RADIAL_OK;
    }
    return place(fit, tree, sites, scales, count, GAP_RATIO, out);
}

struct probing {
    const struct site_tree *tree;
    enum isa isa;
    size_t terms;
    struct local_task tasks[MOST_FITS];
    const double *targets[MOST_FITS]; /* of the sites that are left out */
    double *variances, *misses;       /* fits x outputs; a variance is 0 if there was no fit */
};

static struct local_task probe_task(const void *user, size_t index) {
    return ((const struct probing *)user)->tasks[index];
}

static void keep_probe(const void *user, size_t index, const struct local_fit *fit) {
    const struct probing *p = user;
    const struct sites *sites = &p->tree->sites;
    double *misses = p->misses + index * sites->outputs;
    if (isinf(fit->score) || fit->count < p->terms + 2)
        return;
    struct patch_point point = {p->tree->shape.size,       sites->d, fit->patch.basis,
                                pow(fit->patch.width, -2), sites->x, fit->members,
                                p->tasks[index].probe};
    patch_kernels(p->isa)->evaluate(&point, sites->outputs, fit->weights, misses, NULL);
    for (size_t o = 0; o < sites->outputs; o++) {
        p->variances[index * sites->outputs + o] =
            fit->probe_variance * pow(fit->deviations[o], 2) + LEAST_VARIANCE;
        misses[o] = p->targets[index] ? p->targets[index][o] - misses[o] : 0;
    }
}

static radial_status run(struct fit *fit, const struct local_rules *rules, const struct menu *menu,
                         size_t count, struct probing *p) {
    p->isa = fit->ctx->isa;
    p->terms = rules->terms;
    p->variances = SCRATCH(fit->ctx, double, count * p->tree->sites.outputs);
    p->misses = SCRATCH(fit->ctx, double, count * p->tree->sites.outputs);
    TRY(fit->ctx->status);
    return local_fits(fit,
                      &(struct local_job){p->tree, rules, menu, count, probe_task, keep_probe, p});
}

static struct local_task task_at(const struct site_tree *tree, const double *x) {
    return (struct local_task){around_point(tree->sites.d, x, tree->shape.thinning), .probe = x};
}

/* Only the farther probes show which way a track runs. */
static size_t choose_left_out(const struct probes *probes, struct probing *p) {
    const struct sites *sites = &p->tree->sites;
    size_t count = 0;
    for (size_t i = 0; i < probes->count && count < MOST_FITS; i++) {
        const double *probe = probes->x + i * sites->d;
        struct nearest nearest = nearest_sites(p->tree, probe);
        size_t site = nearest.site;
        double distance = sqrt(nearest.first);
        if (probes->finds_gaps && distance <= probes->median_distance)
            continue;
        const double *x = sites->x + site * sites->d;
        struct local_task *task = &p->tasks[count];
        *task = task_at(p->tree, x);
        task->around.leaves_out = probes->finds_gaps ? LEAVES_OUT_SLAB : LEAVES_OUT_POINT;
        for (size_t a = 0; a < sites->d && probes->finds_gaps; a++)
            task->around.normal[a] = (probe[a] - x[a]) / (distance * distance);
        p->targets[count++] = sites->y + site * sites->outputs;
    }
    return count;
}

radial_status probes_leave_out(struct fit *fit, const struct site_tree *tree,
                               const struct local_rules *rules, const struct menu *menu,
                               const struct probes *probes, struct left_out *out) {
    struct probing p = {tree};
    size_t count = choose_left_out(probes, &p);
    double known = 0, squares = 0, variances = 0, ratios = 0;
    TRY(run(fit, rules, menu, count, &p));
    for (size_t i = 0; i < count * tree->sites.outputs; i++) {
        if (p.variances[i] == 0)
            continue;
        known++;
        squares += p.misses[i] * p.misses[i];
        variances += p.variances[i];
        ratios += fabs(p.misses[i]) / sqrt(p.variances[i]);
    }
    /* The mean absolute value of a normal number is sqrt(2 / pi) deviations. */
    *out = known > 0 ? (struct left_out){squares / known, squares / variances,
                                         M_PI / 2 * pow(ratios / known, 2)}
                     : (struct left_out){0, 1, 1};
    return RADIAL_OK;
}

radial_status probes_variances(struct fit *fit, const struct site_tree *tree,
                               const struct local_rules *rules, const struct menu *menu,
                               const struct probes *probes, double **variances, size_t *count) {
    struct probing p = {tree};
    *count = min_size(probes->count, MOST_FITS);
    for (size_t i = 0; i < *count; i++)
        p.tasks[i] = task_at(tree, probes->x + i * tree->sites.d);
    TRY(run(fit, rules, menu, *count, &p));
    *variances = p.variances;
    return RADIAL_OK;
}

/* Leaving a track out doubles the gap. Halving it again can at best square the error, as a share of
 * the targets' spread, even on an analytic surface: so if tracks do not predict each other, then
 * nothing is known between them, whatever the kernel makes of the smoothness along them. */
double error_across_gaps(const struct left_out *left_out, double variance) {
    double least = pow(fmin(left_out->squares, 1), 2);
    return fmax(least, variance * fmax(left_out->calibration, 1));
}
