#include "rbf/interpolate/probes.h"

#include "core/linalg.h"
#include "core/random.h"
#include "core/sort.h"

#include <string.h>

/* Of the upper quartiles of the two distances. It is 1 for random sites and 0.5 on a grid, and
 * reaches this where tracks are 4 times as far apart as the sites along them. */
static const double GAP_RATIO = 1.6;
/* Three standard errors below that, for MOST_FITS probes. */
static const double HINT_RATIO = 1.15;

enum {
    LEAST_SITES_FOR_GAPS = 64, /* with fewer, chance alone leaves such gaps */
    PROBES = 512,
    MOST_FITS = 96,
    PROBE_STREAM = 5
};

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

static radial_status place(struct fit *fit, const struct site_tree *tree, size_t count,
                           double ratio, struct probes *out) {
    const struct sites *sites = &tree->sites;
    const struct box *root = &tree->partition.root;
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
        for (size_t a = 0; a < d; a++) {
            /* An input with two values is a flag, and nothing lies between them. */
            bool leaps = fabs(to[a] - from[a]) == root->high[a] - root->low[a];
            out->x[i * d + a] = from[a] + (leaps ? 0 : share) * (to[a] - from[a]);
        }
        spacings[i].key = sqrt(nearest_sites(tree, from).second);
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
radial_status probes_place(struct fit *fit, const struct site_tree *tree, struct probes *out) {
    if (tree->sites.count < PROBES) {
        TRY(place(fit, tree, MOST_FITS, HINT_RATIO, out));
        if (!out->finds_gaps)
            return RADIAL_OK;
    }
    return place(fit, tree, PROBES, GAP_RATIO, out);
}

/* Each local fit predicts a site without its track. */
struct probing {
    const struct site_tree *tree;
    enum isa isa;
    struct local_task tasks[MOST_FITS];
    size_t sites[MOST_FITS];
    double *misses; /* fits x outputs; 0 where there was no fit */
};

static struct local_task probe_task(const void *user, size_t index) {
    return ((const struct probing *)user)->tasks[index];
}

static void keep_misses(const void *user, size_t index, const struct local_fit *fit) {
    const struct probing *p = user;
    const struct sites *sites = &p->tree->sites;
    double *misses = p->misses + index * sites->outputs;
    if (isinf(fit->score))
        return;
    struct patch_point point = {p->tree->shape.size,
                                sites->d,
                                fit->patch.basis,
                                pow(fit->patch.width, -2),
                                sites->x,
                                fit->members,
                                sites->x + p->sites[index] * sites->d};
    patch_kernels(p->isa)->evaluate(&point, sites->outputs, fit->weights, misses, NULL);
    for (size_t o = 0; o < sites->outputs; o++)
        misses[o] -= sites->y[p->sites[index] * sites->outputs + o];
}

radial_status probes_least_error(struct fit *fit, const struct site_tree *tree,
                                 const struct local_rules *rules, const struct probes *probes,
                                 double *out) {
    const struct sites *sites = &tree->sites;
    struct probing p = {tree, fit->ctx->isa,
                        .misses = SCRATCH(fit->ctx, double, (MOST_FITS * sites->outputs))};
    size_t count = 0;
    TRY(fit->ctx->status);
    for (size_t i = 0; i < probes->count && count < MOST_FITS; i++) {
        const double *probe = probes->x + i * sites->d;
        struct nearest nearest = nearest_sites(tree, probe);
        if (sqrt(nearest.first) <= probes->median_distance)
            continue; /* only the farther probes show which way a track runs */
        struct neighbourhood *around = &p.tasks[count].around;
        *around = (struct neighbourhood){.thinning = tree->shape.thinning, .leaves_out = true};
        for (size_t a = 0; a < sites->d; a++) {
            around->box.low[a] = around->box.high[a] = sites->x[nearest.site * sites->d + a];
            around->normal[a] = (probe[a] - around->box.low[a]) / nearest.first;
        }
        p.sites[count++] = nearest.site;
    }
    TRY(local_fits(fit,
                   &(struct local_job){tree, rules, NULL, count, probe_task, keep_misses, &p}));
    size_t cells = count * sites->outputs;
    *out = pow(fmin(dot(cells, p.misses, p.misses) / (double)cells, 1), 2);
    return RADIAL_OK;
}
