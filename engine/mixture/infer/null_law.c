#include "mixture/infer/null_law.h"

#include "core/linalg.h"
#include "core/random.h"
#include "core/sort.h"
#include "data/labels.h"
#include "kernels/gaussian.h"
#include "kernels/normal.h"
#include "kernels/pack.h"

#include <float.h>
#include <string.h>

/* The draws for each component and in all give an error of 0.01, and the fewest one of 0.03. Wide
 * models get only as many as these multiply-adds pay for: about 0.1 s, and 0.1 ms. */
enum { DRAWS_EACH = 1 << 12, MOST_DRAWS = 1 << 15, LEAST_DRAWS = 1024 };
#define MOST_WORK 4e9
#define LEAST_WORK 2e6
enum { MOST_KNOTS = 1024, MOST_KEPT = 128 }; /* laws, of up to 16 kB each */

struct drawing {
    radial_context *ctx;
    struct density density;
    struct components factors;
    size_t degrees; /* of the chi-squared: the inputs, or 2 if there is only text */
    const radial_mixture *mix;
    const bool *missing_texts; /* may be NULL */
    uint64_t seed;
    size_t count;
    size_t *labels; /* ascending */
    double *radii;
    struct keyed *own, *whole; /* each draw's level under its own component, and under all */
};

/* Half of the draws go by weight and half evenly, since a light component may own the far tail.
 * The radii are even in asinh(r - mode): dense in the bulk, and reaching a tail of about 1e-17.
 * With text alone they only lend a scale, and are the quantiles of equally weighted draws. */
static void plan_draws(struct drawing *g) {
    const struct components *c = &g->factors;
    double mode = sqrt((double)g->degrees - 1);
    double low = -asinh(fmin(mode, 3));
    double range = asinh(mode > 0 ? 7.5 : 8.5) - low;
    double share = 0;
    for (size_t j = 0, first = 0; j < c->k; j++) {
        share += (c->weights[j] + 1 / (double)c->k) / 2;
        size_t end =
            j + 1 < c->k ? min_size(g->count, (size_t)lround(share * (double)g->count)) : g->count;
        double sum = 0;
        double growth = exp(range / (double)(end - first));
        double e = exp(low) / sqrt(growth);
        for (size_t i = first; i < end; i++) {
            double place = ((double)(i - first) + 0.5) / (double)(end - first);
            e *= growth;
            double r = g->radii[i] = c->d > 0 ? mode + (e - 1 / e) / 2 : sqrt(-2 * log(place));
            double log_chi = mode > 0 ? mode * mode * (log(r / mode) + 0.5) : 0;
            g->labels[i] = j;
            g->own[i] = (struct keyed){g->density.peaks[j] - r * r / 2,
                                       {c->d > 0 ? exp(log_chi - r * r / 2) * (e + 1 / e) : 1}};
            sum += g->own[i].weight;
        }
        for (; first < end; first++)
            g->own[first].weight *= c->weights[j] / sum;
    }
}

/* Leaves the rows in z. Their directions come in opposite pairs. */
static void place_draws(const struct drawing *g, size_t first, double *z, double *x) {
    size_t d = g->factors.d;
    normal_kernels(g->ctx->isa)->draw(g->seed, first, TILE_ROWS / 2 * d, x);
    for (size_t t = 0; t < TILE_ROWS; t += 2) {
        const double *direction = x + t / 2 * d;
        double scale = 1 / sqrt(dot(d, direction, direction) + DBL_MIN);
        for (size_t a = 0; a < d; a++) {
            z[t * d + a] = direction[a] * scale * g->radii[first + t];
            z[(t + 1) * d + a] = -direction[a] * scale * g->radii[first + t + 1];
        }
    }
    const size_t *labels = g->labels + first;
    for (size_t t = 0, end = 0; t < TILE_ROWS; t = end) {
        while (end < TILE_ROWS && labels[end] == labels[t])
            end++;
        components_place(&g->factors, labels[t], end - t, z + t * d);
    }
}

/* Draws each row's levels from its component, and adds their deviances to q. */
static void add_levels(const struct drawing *g, size_t first, uint32_t *slots, double *q) {
    const struct categories *categories = &g->mix->categories;
    struct random random = random_stream(g->seed, ~(uint64_t)first);
    for (size_t i = 0; i < TILE_ROWS * categories->count; i++) {
        size_t c = i % categories->count;
        const radial_category *column = &categories->columns[c];
        const double *shares =
            column->shares + g->labels[first + i / categories->count] * column->level_count;
        double left = random_uniform(&random) / (1 - column->other);
        size_t l = 0;
        while (l < column->level_count && (left -= shares[l]) >= 0)
            l++;
        slots[i] = g->missing_texts && g->missing_texts[c]
                       ? MISSING_SLOT
                       : (uint32_t)(categories->first_slots[c] + l);
    }
    categorical_kernels(g->ctx->isa)
        ->add_entries(g->mix->components.k, categories->deviances, categories->count, TILE_ROWS,
                      slots, q);
}

static radial_status score_draws(struct drawing *g) {
    radial_context *ctx = g->ctx;
    const struct density *density = &g->density;
    size_t d = density->d;
    double *z =
        pool_raw(ctx, &ctx->scratch,
                 (2 * d + density->k + 2) * TILE_STRIDE + density_work_count(density), sizeof *z);
    size_t texts = g->mix->categories.count;
    uint32_t *slots = SCRATCH(ctx, uint32_t, TILE_ROWS * texts);
    TRY(ctx->status);
    double *x = z + d * TILE_STRIDE;
    double *q = x + d * TILE_STRIDE;
    double *work = q + density->k * TILE_STRIDE;
    for (size_t first = 0; first < g->count; first += TILE_ROWS) {
        place_draws(g, first, z, x);
        pack_kernels(ctx->isa)->to_columns(d, TILE_ROWS, z, d, x);
        density_distances(density, ctx->isa, &(struct tile){first, TILE_ROWS, TILE_ROWS, x}, q,
                          work);
        if (texts > 0) /* a background's column falls in `work`, and is not used */
            add_levels(g, first, slots, q);
        gaussian_kernels(ctx->isa)->softmax(density->k, density->peaks, TILE_ROWS, NULL, q, work,
                                            work + TILE_STRIDE);
        for (size_t t = 0; t < TILE_ROWS; t++) {
            struct keyed own = g->own[first + t];
            double least = texts > 0 ? own.key - 1e6 : own.key;
            g->whole[first + t] =
                (struct keyed){fmax(least, fmin(work[t], own.key + 1e6)), {own.weight}};
        }
        TRY(check_cancelled(ctx));
    }
    return RADIAL_OK;
}

/* Drops the draws without weight, sorts the rest, and replaces each weight by the weight below the
 * middle of that draw. Returns how many are left. */
static size_t rank_draws(radial_context *ctx, struct keyed *draws, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (draws[i].weight > 0)
            draws[kept++] = draws[i];
    sort_keyed(ctx, draws, kept);
    double below = 0;
    for (size_t i = 0; i < kept; i++) {
        below += draws[i].weight;
        draws[i].weight = below - draws[i].weight / 2;
    }
    return kept;
}

static void match_quantiles(const struct keyed *whole, const struct keyed *own, size_t count,
                            struct null_law *law) {
    law->knots = min_size(count, MOST_KNOTS);
    for (size_t knot = 0, next = 1; knot < law->knots; knot++) {
        struct keyed draw = whole[knot * (count - 1) / (law->knots - 1)];
        while (next + 1 < count && own[next].weight < draw.weight)
            next++;
        struct keyed low = own[next - 1];
        double part =
            fmin(1, fmax(0, (draw.weight - low.weight) / (own[next].weight - low.weight)));
        law->levels[knot] = knot ? fmax(draw.key, law->levels[knot - 1]) : draw.key;
        law->drops[knot] = draw.key - low.key - part * (own[next].key - low.key);
    }
}

static radial_status measure_overlap(struct drawing *g, struct null_law *law) {
    radial_context *ctx = g->ctx;
    g->labels = pool_raw(ctx, &ctx->scratch, g->count, sizeof *g->labels);
    g->radii = pool_raw(ctx, &ctx->scratch, g->count, sizeof *g->radii);
    g->own = pool_raw(ctx, &ctx->scratch, 2 * g->count, sizeof *g->own);
    TRY(components_factorise(ctx, &g->factors));
    g->whole = g->own + g->count;
    plan_draws(g);
    TRY(score_draws(g));
    size_t count = rank_draws(ctx, g->own, g->count);
    rank_draws(ctx, g->whole, g->count);
    TRY(ctx->status);
    if (count > 1)
        match_quantiles(g->whole, g->own, count, law);
    return RADIAL_OK;
}

/* The patterns with as many missing cells share a budget. Each gets the same whatever else is in
 * the data, so that a row's answer depends on that row alone. */
static size_t count_draws(const struct density *density, size_t absent, size_t columns) {
    double cost = (double)density_cost(density);
    double most = fmin((double)min_size(MOST_DRAWS, DRAWS_EACH * density->k), MOST_WORK / cost);
    double share = 4 * most;
    for (size_t i = 1; i <= absent; i++)
        share *= (double)i / (double)(columns + i);
    double least = fmin(LEAST_DRAWS, LEAST_WORK / cost);
    return round_up((size_t)ceil(fmax(least, fmin(most, share))), TILE_ROWS);
}

static radial_status make_law(radial_context *ctx, const radial_mixture *mix, uint64_t pattern,
                              const bool *missing, struct null_law *out) {
    const struct components *c = &mix->members;
    struct drawing g = {ctx, .mix = mix, .missing_texts = missing ? missing + c->d : NULL};
    *out = (struct null_law){c->k, .weights = c->weights, .pattern = pattern};
    out->peaks = pool_raw(ctx, &ctx->scratch, c->k + 2 * MOST_KNOTS, sizeof(double));
    size_t *present = SCRATCH(ctx, size_t, c->d);
    TRY(ctx->status);
    out->levels = out->peaks + c->k;
    out->drops = out->levels + MOST_KNOTS;
    size_t absent = 0;
    double muted = 0; /* what the constant inputs add to every level */
    for (size_t a = 0; a < c->d; a++) {
        bool lacking = missing && missing[a];
        if (mix->constant[a]) {
            muted -= lacking ? 0 : log(2 * M_PI * covariance_entry(c, 0, a, a)) / 2;
        } else if (lacking) {
            absent++;
            g.seed = g.seed * (RADIAL_MAX_INPUTS + 1) + a + 1;
        } else {
            present[out->d++] = a;
        }
    }
    size_t texts = 0;
    for (size_t i = 0; i < mix->categories.count; i++)
        texts += !missing || !missing[c->d + i];
    if (out->d + texts == 0)
        return RADIAL_OK;
    TRY(components_select(ctx, c, present, out->d, &g.factors));
    g.factors.diagonal |= out->d == 0;
    for (size_t i = 0; i < c->k * out->d; i++)
        g.factors.means[i] -= mix->centre[present[i % out->d]];
    g.degrees = out->d = out->d > 0 ? out->d : 2;
    /* Rows are scored with the weights that the components have beside the background. */
    muted += mix->components.background ? log1p(-mix->components.weights[c->k]) : 0;
    /* Text alone makes many rows equally likely. They all count, whatever their rounding. */
    muted -= g.factors.d == 0 ? 1e-6 : 0;
    TRY(density_prepare(ctx, &ctx->scratch, &g.factors, NULL, &g.density));
    g.count = count_draws(&g.density, absent + mix->categories.count - texts,
                          g.factors.d + mix->categories.count);
    if (c->k > 1 || texts > 0)
        TRY(measure_overlap(&g, out));
    for (size_t j = 0; j < c->k; j++)
        out->peaks[j] = g.density.peaks[j] + muted;
    for (size_t knot = 0; knot < out->knots; knot++)
        out->levels[knot] += muted;
    return RADIAL_OK;
}

static const struct null_law *find_kept(const radial_mixture *mix, uint64_t pattern,
                                        size_t *count) {
    const struct null_law *law = mix->null_laws;
    for (*count = 0; law && law->pattern != pattern; ++*count)
        law = law->next;
    return law;
}

/* Threads may share the mixture. A law is the same whoever makes it, so one that finds the flag
 * taken just goes without keeping it. Nothing else changes a finished mixture's pool. */
static void keep(radial_context *ctx, radial_mixture *mix, struct null_law law) {
    struct pool *pool = &mix->object.pool;
    size_t count = 0;
    radial_context maker = {.heap = mix->heap}; /* a guest's allocator may not last as long */
    ctx = ctx->heap == mix->heap ? ctx : &maker;
    if (atomic_exchange(&mix->adding_null_law, true))
        return;
    if (!find_kept(mix, law.pattern, &count) && count < MOST_KEPT) {
        struct pool mark = *pool;
        law.peaks = pool_copy(ctx, pool, law.peaks, law.d ? law.k : 0, sizeof(double));
        law.levels = pool_copy(ctx, pool, law.levels, law.knots, sizeof(double));
        law.drops = pool_copy(ctx, pool, law.drops, law.knots, sizeof(double));
        law.next = mix->null_laws;
        const struct null_law *kept = pool_copy(ctx, pool, &law, 1, sizeof law);
        if (kept)
            mix->null_laws = kept;
        else
            pool_rewind(pool, mark);
    }
    mix->adding_null_law = false;
}

radial_status null_law_find(radial_context *ctx, const radial_mixture *mix, uint64_t pattern,
                            const bool *missing, struct null_law *out) {
    size_t count = 0;
    const struct null_law *kept = find_kept(mix, pattern, &count);
    if (kept)
        *out = *kept;
    else if (make_law(ctx, mix, pattern, missing, out) == RADIAL_OK)
        keep(ctx, (radial_mixture *)mix, *out);
    return ctx->status;
}

static double drop_at(const struct null_law *law, double level) {
    size_t above = label_index((struct labels){law->levels, law->knots}, level);
    if (above == 0 || above == law->knots)
        return law->drops[above - (above > 0)];
    const double *levels = law->levels + above - 1;
    const double *drops = law->drops + above - 1;
    return drops[0] + (drops[1] - drops[0]) * (level - levels[0]) / (levels[1] - levels[0]);
}

void null_law_apply(const struct null_law *law, enum isa isa, size_t count, double *levels) {
    for (size_t t = 0; t < count && law->knots > 0; t++)
        levels[t] -= drop_at(law, levels[t]);
    if (law->d > 0)
        normal_kernels(isa)->chi_squared_tails(law->d, law->k, law->peaks, law->weights, count,
                                               levels);
    for (size_t t = 0; t < count && law->d == 0; t++)
        levels[t] = 1;
}
