#include "rbf/interpolate/pooling.h"

#include "data/neighbours.h"

#include <string.h>

enum { GROUP = 4, NOISE_SITES = 8 };

/* A patch is pooled if its sites have less leverage than this, so that it has few degrees of
 * freedom to lose, and if its noise is more than this share of the targets' spread. */
static const double MOST_LEVERAGE = 0.12, LEAST_NOISE = 1e-4;
/* A round must leave at most this share of the sites. */
static const double MOST_LEFT = 0.8;

struct pooling {
    enum isa isa;
    const struct sites *from;
    const struct surface *surface;
    size_t cell;
    double *values; /* outputs */
    struct sites to;
};

/* Adds that much of the cell's patch at x to y. */
static void add_fitted(struct pooling *p, const double *x, double share, double *y) {
    patch_values(p->surface, p->isa, p->cell, x, 0, p->to.outputs, p->values, NULL);
    for (size_t o = 0; o < p->to.outputs; o++)
        y[o] += share * p->values[o];
}

/* The group lies at its members' weighted mean. Its target is the patch's value there plus their
 * mean residual, since their mean target would be off by the surface's curvature. */
static void add_group(struct pooling *p, const uint32_t *members, size_t count) {
    const struct sites *from = p->from;
    size_t site = p->to.count++;
    double *x = p->to.x + site * from->d;
    double *y = p->to.y + site * from->outputs;
    for (size_t i = 0; i < count; i++)
        p->to.weights[site] += from->weights[members[i]];
    for (const uint32_t *member = members; member < members + count; member++) {
        double share = from->weights[*member] / p->to.weights[site];
        for (size_t a = 0; a < from->d; a++)
            x[a] += share * from->x[*member * from->d + a];
        for (size_t o = 0; o < from->outputs; o++)
            y[o] += share * from->y[*member * from->outputs + o];
        if (count > 1)
            add_fitted(p, from->x + *member * from->d, -share, y);
    }
    if (count > 1)
        add_fitted(p, x, 1, y);
}

static bool is_noisy(const struct patches *patches, size_t cell) {
    const struct surface *s = patches->surface;
    bool noisy = patches->outcomes[cell].leverage < MOST_LEVERAGE;
    for (size_t o = 0; o < s->outputs; o++)
        noisy &= s->deviations[cell * s->outputs + o] * sqrt(s->patches[cell].ridge) > LEAST_NOISE;
    return noisy;
}

/* Gives no sites unless enough are pooled. */
static radial_status pool_sites(struct fit *fit, const struct site_tree *tree,
                                const struct patches *patches, struct sites *out) {
    radial_context *ctx = fit->ctx;
    const struct sites *sites = &tree->sites;
    size_t kept = 0;
    *out = (struct sites){0};
    for (size_t c = 0; c < tree->partition.cell_count; c++)
        kept += is_noisy(patches, c) ? 0 : tree->cells[c].count;
    if ((double)kept > MOST_LEFT * (double)sites->count)
        return RADIAL_OK;
    struct pooling p = {ctx->isa, sites, patches->surface,
                        .values = SCRATCH(ctx, double, sites->outputs)};
    TRY(sites_new(ctx, sites->count, sites->d, sites->outputs, &p.to));
    for (; p.cell < tree->partition.cell_count; p.cell++) {
        const struct cell *cell = &tree->cells[p.cell];
        struct pool mark = ctx->scratch;
        size_t step = is_noisy(patches, p.cell) ? GROUP : 1;
        uint32_t *members = NULL;
        TRY(spatial_order(ctx, cell->count, sites->d, sites->x + cell->first * sites->d, GROUP,
                          &members));
        for (size_t i = 0; i < cell->count; i++)
            members[i] += cell->first;
        for (size_t i = 0; i < cell->count; i += step)
            add_group(&p, members + i, min_size(step, cell->count - i));
        pool_rewind(&ctx->scratch, mark);
        if (p.cell % 4096 == 0)
            TRY(fit_poll(fit));
    }
    if ((double)p.to.count <= MOST_LEFT * (double)sites->count)
        *out = p.to;
    return RADIAL_OK;
}

/* Few pooled sites tell noise from signal poorly, and a patch may even pass through them. So for
 * its intervals, which alone use its ridge and deviations from here on, a patch of pooled sites
 * takes the noise that single rows showed around some of them: by a greater ridge, or else less
 * deviation. */
static radial_status restore_noise(radial_context *ctx, struct surface first,
                                   const struct surface *s) {
    size_t patches = s->partition.cell_count, count = patches * NOISE_SITES;
    double *points = SCRATCH(ctx, double, count * s->d);
    double *noise = SCRATCH(ctx, double, count * s->outputs);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++) { /* the last slots hold the sites of the patch's own cell */
        size_t site = s->members[(i / NOISE_SITES + 1) * s->size - 1 - i % NOISE_SITES];
        memcpy(points + i * s->d, s->sites + site * s->d, s->d * sizeof(double));
    }
    first.inflation = 0; /* which leaves the noise alone */
    TRY(surface_deviations(ctx, &first, points, count, noise));
    for (size_t p = 0; p < patches; p++)
        for (size_t o = 0; o < s->outputs && s->site_weights[s->members[p * s->size]] > GROUP / 2.0;
             o++) {
            double *deviation = &s->deviations[p * s->outputs + o], mean = 0;
            for (size_t i = p * NOISE_SITES; i < (p + 1) * NOISE_SITES; i++)
                mean += noise[i * s->outputs + o] / NOISE_SITES;
            if (o == 0 && *deviation > 0)
                s->patches[p].ridge = fmax(s->patches[p].ridge, pow(mean / *deviation, 2));
            *deviation = s->patches[p].ridge > 0 ? mean / sqrt(s->patches[p].ridge) : *deviation;
        }
    return RADIAL_OK;
}

/* A round takes under half the time so far, and running out of time in it would lose the surface.
 */
static bool has_time_for_round(struct fit *fit) {
    double now = radial_clock();
    if (fit_deadline(fit) > 0 && now + (now - fit->started) / 2 > fit->ctx->deadline) {
        fit->stopped = true;
        fit_note(fit, "time_limit", NULL, "stopped at the time limit");
    }
    return !fit->stopped;
}

radial_status pool_noise(struct fit *fit, const struct site_tree *tree,
                         const struct local_rules *rules, struct patches *patches) {
    static const double ones[PATCH_INPUTS] = {1, 1, 1, 1};
    const struct surface *first = patches->surface;
    struct site_tree latest = *tree;
    while (latest.sites.count > 4 * tree->shape.size && !choosing_is_over(fit)) {
        struct sites pooled;
        TRY(pool_sites(fit, &latest, patches, &pooled));
        if (pooled.count == 0 || !has_time_for_round(fit))
            break;
        TRY(site_tree_build(fit, &pooled, ones, &latest));
        latest.shape = tree->shape;
        TRY(fit_patches(fit, &latest, rules, patches));
    }
    return patches->surface == first ? RADIAL_OK
                                     : restore_noise(fit->ctx, *first, patches->surface);
}
