#include "rbf/interpolate/batch.h"

#include <string.h>

/* A slope across sites that lie within this share of their radius from a line or a plane is left
 * out of the tail: rounding would decide it. */
static const double FLAT = 1e-6;
/* Of the targets' spread. */
static const double ROUNDING = 1e-13;

radial_status patch_batch_new(radial_context *ctx, const struct sites *sites, size_t size,
                              size_t terms, struct patch_batch *out) {
    const struct patch_kernels *kernels = patch_kernels(ctx->isa);
    size_t column = size * kernels->lanes;
    *out = (struct patch_batch){
        kernels,
        sites,
        {size, sites->d, terms, .x = SCRATCH(ctx, double, sites->d *column),
         .noise = SCRATCH(ctx, double, column), .inert = SCRATCH(ctx, double, column),
         .lagrange = SCRATCH(ctx, double, (terms * column)),
         .columns = SCRATCH(ctx, double, (terms * column)),
         .halves = SCRATCH(ctx, double, (terms * column)),
         .lower = SCRATCH(ctx, double, patch_triangle(size) * kernels->lanes),
         .pivots = SCRATCH(ctx, double, column)},
        SCRATCH(ctx, double, sites->outputs *column),
        SCRATCH(ctx, bool, sites->outputs * kernels->lanes)};
    return ctx->status;
}

/* The tail's terms at the members, as tail_lagrange takes them. Returns the members' radius. */
static double fill_terms(const struct sites *sites, const uint32_t *members, size_t count,
                         size_t terms, double *basis) {
    size_t length = count + terms;
    double variance = 0;
    memset(basis, 0, terms * length * sizeof *basis);
    for (size_t a = 0; a < sites->d; a++) {
        double sum = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            double step = sites->x[members[i] * sites->d + a] - sites->x[members[0] * sites->d + a];
            sum += step;
            squares += step * step;
            if (terms > 1)
                basis[(1 + a) * length + i] = step;
        }
        variance += (squares - sum * sum / (double)count) / (double)count;
    }
    for (size_t i = 0; terms > 0 && i < count; i++)
        basis[i] = 1;
    for (size_t c = 0; c < terms; c++)
        basis[c * length + count + c] = 1;
    return variance > 0 ? sqrt(variance) : 1;
}

/* For each slot, its place among the members; `count` for a spare one. Returns the number held. */
static size_t arrange(const struct lane *lane, const uint32_t *members, const size_t *pivots,
                      size_t own_first, size_t own_count, size_t size, size_t *places) {
    bool is_anchor[PATCH_SIZE] = {0};
    size_t front = 0;
    size_t held = 0;
    for (; front < lane->anchors; front++)
        is_anchor[places[front] = pivots[front]] = true;
    for (size_t i = 0; i < lane->count; i++) {
        bool is_held = (members[i] - own_first < own_count) & (held < PATCH_HELD) & (front > 0);
        if (is_anchor[i])
            continue;
        places[is_held ? size - 1 - held : front] = i;
        held += is_held;
        front += !is_held;
    }
    while (front < size - held)
        places[front++] = lane->count;
    return held;
}

/* Moves the tail's origin from one site to the lane's first. */
static void set_coefficients(const struct sites *sites, size_t terms, const double *basis,
                             size_t origin, struct lane *lane) {
    const double *from = sites->x + origin * sites->d;
    const double *to = sites->x + lane->members[0] * sites->d;
    memset(lane->coefficients, 0, sizeof lane->coefficients);
    for (size_t a = 0; a < lane->anchors; a++)
        for (size_t c = 0; c < terms; c++) {
            double value = basis[a * (lane->count + terms) + lane->count + c];
            lane->coefficients[c][a] = value;
            lane->coefficients[0][a] += c ? value * (to[c - 1] - from[c - 1]) : 0;
        }
}

static void fill_targets(const struct patch_batch *batch, size_t index) {
    const struct sites *sites = batch->sites;
    const struct lane *lane = &batch->lanes[index];
    size_t size = batch->system.size;
    size_t lanes = batch->kernels->lanes;
    for (size_t o = 0; o < sites->outputs; o++) {
        double *y = batch->targets + o * size * lanes + index;
        bool varies = false;
        for (size_t i = 0; i < size; i++) {
            double rest = sites->y[lane->members[i] * sites->outputs + o];
            for (size_t a = 0; a < lane->anchors; a++)
                rest -= batch->system.lagrange[(a * size + i) * lanes + index] *
                        sites->y[lane->members[a] * sites->outputs + o];
            y[i * lanes] = batch->system.inert[i * lanes + index] > 0 ? 0 : rest;
            varies |= fabs(y[i * lanes]) > ROUNDING;
        }
        batch->varies[o * lanes + index] = varies;
    }
}

void patch_batch_load(struct patch_batch *batch, size_t index, const uint32_t *members,
                      size_t count, size_t own_first, size_t own_count) {
    const struct sites *sites = batch->sites;
    const struct patch_system *s = &batch->system;
    struct lane *lane = &batch->lanes[index];
    size_t lanes = batch->kernels->lanes;
    double basis[PATCH_TERMS * (PATCH_SIZE + PATCH_TERMS)];
    double trust[PATCH_SIZE];
    double negligible[PATCH_TERMS] = {0};
    size_t pivots[PATCH_TERMS];
    size_t places[PATCH_SIZE];
    lane->count = count;
    lane->radius = fill_terms(sites, members, count, s->terms, basis);
    for (size_t c = 1; c < s->terms; c++)
        negligible[c] = FLAT * lane->radius;
    for (size_t i = 0; i < count; i++) /* an anchor cannot be left out */
        trust[i] =
            sqrt(sites->weights[members[i]]) * (members[i] - own_first < own_count ? 0.5 : 1);
    lane->anchors = tail_lagrange(basis, count, s->terms, trust, negligible, pivots);
    lane->held = arrange(lane, members, pivots, own_first, own_count, s->size, places);
    double noise = 0;
    for (size_t i = 0; i < s->size; i++) {
        bool is_spare = places[i] == count;
        size_t site = lane->members[i] = members[places[is_spare ? 0 : i]];
        for (size_t a = 0; a < s->d; a++)
            s->x[(a * s->size + i) * lanes + index] = sites->x[site * s->d + a];
        for (size_t a = 0; a < s->terms; a++)
            s->lagrange[(a * s->size + i) * lanes + index] =
                is_spare || a >= lane->anchors ? 0 : basis[a * (count + s->terms) + places[i]];
        noise += s->noise[i * lanes + index] = 1 / sites->weights[site];
        s->inert[i * lanes + index] = is_spare || i < lane->anchors ? INERT : 0;
    }
    lane->weight = (double)s->size / noise;
    set_coefficients(sites, s->terms, basis, members[0], lane);
    fill_targets(batch, index);
}
