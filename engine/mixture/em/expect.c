/*
 * With l_j = ln(weight_j density_j(x)), a row's responsibilities are r = softmax(l), and the sums
 * are log-likelihood = the sum of w ln sum exp(l)      entropy = -the sum of w r . ln r and each
 * component's moments under the weights w r_j; for Student's t, w r_j (dof + d) / (dof + q_j).
 */
#include "mixture/em/expect.h"

#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "kernels/products.h"
#include "kernels/tails.h"
#include "mixture/em/nearby.h"
#include "mixture/em/student.h"

#include <string.h>

/* Heavy tails give every component a sliver of every row, which is not worth its moments. */
#define NEGLIGIBLE_RESPONSIBILITY 1e-6
#define OUTLIER_WEIGHT 0.1 /* a row that a t weighs by less than this is a gross outlier */
#define MOST_STRAYS 0.99   /* so that the components keep a finite height */

/* With fewer components, finding the nearby ones saves less than it costs. */
enum { FEWEST_SCREENED = 12, TYPICAL_NEARBY = 24 };

struct expectation {
    struct expect_options options;
    struct density density;
    struct nearby nearby; /* its density is NULL if every tile meets every component */
    bool diagonal, has_background;
    enum isa isa;
    double *heights; /* k + 1: the log of each weight times the peak density; then the background's
                        weight */
    double *log_ranges;      /* with a background: of each input, then their sum */
    double *offsets;         /* k: what the blur adds to q */
    double *peaks, *misfits; /* of the t, by the number of cells present */
};

/* The sums: these, then each component's count, then the moments. */
enum { LOG_LIKELIHOOD, ENTROPY, EXCESS_MISFIT, STRAYS, COUNTS };

static size_t head_count(size_t k) {
    return round_up(COUNTS + k, MAX_LANES);
}

/* Columns with a value for each row of a tile. */
enum { LOG_DENSITY, ROW_ENTROPY, PRESENT, OWNER, RIVAL, MARGIN, ROW_COLUMNS };

/* The components that compete for a tile's rows. A background comes after them, as number k. */
struct tile_state {
    const struct tile *tile;
    size_t count, rivals; /* without and with the background */
    uint32_t *list;
    double *heights;
    double *columns;
    /* A column for each rival: its q, which becomes its responsibility. A t adds the others. */
    double *q, *u, *misfits, *volumes;
    double *work;
};

static size_t list_count(const struct expectation *e) {
    return round_up(e->density.k + 1, MAX_LANES);
}

/* The doubles of q and the arrays after it. */
static size_t rival_cells(const struct expectation *e) {
    return (!e->options.dof ? 1 : e->density.missing.k ? 4 : 3) * (e->density.k + 1) * TILE_STRIDE;
}

static size_t tile_work_count(const struct expectation *e) {
    return 2 * list_count(e) + ROW_COLUMNS * TILE_STRIDE + rival_cells(e) +
           max_size(max_size(density_work_count(&e->density), nearby_work_count(&e->density)),
                    moment_work_count(&e->density, e->diagonal));
}

/* The q at which the components' formula gives the uniform density of the cells that are present.
 */
static void background_distances(const struct expectation *e, const struct tile *tile, double *q) {
    size_t d = e->density.d;
    for (size_t t = 0; t < tile->padded; t++) {
        size_t present = d;
        double log_volume = e->log_ranges[d];
        for (size_t a = 0; tile->has_missing && a < d; a++)
            if (isnan(tile->x[a * TILE_STRIDE + t])) {
                present--;
                log_volume -= e->log_ranges[a];
            }
        q[t] = 2 * (log_volume + e->peaks[present]);
    }
}

static struct tile_state measure_tile(const struct expectation *e, const struct tile *tile,
                                      double *memory) {
    size_t k = e->density.k;
    struct tile_state c = {tile, k, .list = (uint32_t *)memory, .heights = memory + list_count(e),
                           .columns = memory + 2 * list_count(e)};
    c.q = c.columns + ROW_COLUMNS * TILE_STRIDE;
    c.work = c.q + rival_cells(e);
    if (e->options.dof && tile->has_missing)
        c.volumes = c.work - k * TILE_STRIDE;
    if (e->nearby.density)
        c.count = nearby_distances(&e->nearby, e->isa, tile, c.list, c.q, c.work);
    else
        density_distances_apart(&e->density, e->isa, tile, c.q, c.volumes, c.work);
    c.rivals = c.count + e->has_background;
    for (size_t i = 0; i < c.rivals; i++) {
        c.list[i] = (uint32_t)(i == c.count ? k : e->nearby.density ? c.list[i] : i);
        c.heights[i] = e->heights[c.list[i]];
    }
    if (e->has_background)
        background_distances(e, tile, c.q + c.count * TILE_STRIDE);
    if (e->options.dof) {
        c.u = c.q + c.rivals * TILE_STRIDE;
        c.misfits = c.u + c.rivals * TILE_STRIDE;
    }
    return c;
}

static void count_present(size_t d, const struct tile *tile, double *present) {
    for (size_t t = 0; t < tile->padded; t++)
        present[t] = (double)d;
    for (size_t a = 0; a < d && tile->has_missing; a++) {
        const double *x = tile->x + a * TILE_STRIDE;
#pragma omp simd
        for (size_t t = 0; t < tile->padded; t++)
            present[t] -= isnan(x[t]) ? 1.0 : 0.0;
    }
}

/* Changes the distances so that the Gaussian formula gives the density of the t. */
static void student_distances(const struct expectation *e, const struct tile_state *c) {
    const struct tile *tile = c->tile;
    double *present = c->columns + PRESENT * TILE_STRIDE;
    count_present(e->density.d, tile, present);
    for (size_t i = 0; i < c->count * TILE_STRIDE; i += TILE_STRIDE) {
        tails_kernels(e->isa)->bend(*e->options.dof, e->offsets[c->list[i / TILE_STRIDE]],
                                    tile->padded, present, c->q + i, c->u + i, c->misfits + i);
        if (!c->volumes)
            continue;
#pragma omp simd
        for (size_t t = i; t < i + tile->padded; t++)
            c->q[t] += c->volumes[t];
    }
}

/* Adds the t's normalising constant and the rows' misfit, less that of rows that do follow it, and
 * weighs the responsibilities by u. */
static void add_student_terms(const struct expectation *e, const struct tile_state *c,
                              double *sums) {
    const struct tile *tile = c->tile;
    const double *present = c->columns + PRESENT * TILE_STRIDE;
    const double *strays = c->q + c->count * TILE_STRIDE;
    double peaks = 0;
    double misfit = 0;
    for (size_t t = 0; t < tile->rows; t++) {
        peaks += tile->w[t] * e->peaks[(int)present[t]];
        misfit -= (tile->w[t] - (e->has_background ? strays[t] : 0)) * e->misfits[(int)present[t]];
    }
    double most = e->options.plain_moments ? OUTLIER_WEIGHT : INFINITY;
    for (size_t i = 0; i < c->count * TILE_STRIDE; i += TILE_STRIDE)
        misfit += tails_kernels(e->isa)->weigh(tile->padded, NEGLIGIBLE_RESPONSIBILITY, most,
                                               c->u + i, c->misfits + i, c->q + i,
                                               sums + COUNTS + c->list[i / TILE_STRIDE]);
    sums[LOG_LIKELIHOOD] += peaks;
    sums[EXCESS_MISFIT] += misfit;
}

static void record_assignments(const struct expectation *e, const struct tile_state *c) {
    const struct tile *tile = c->tile;
    tails_kernels(e->isa)->rank(c->rivals, c->heights, tile->padded, c->q,
                                c->columns + OWNER * TILE_STRIDE);
    for (size_t t = 0; t < tile->rows; t++) {
        size_t owner = (uint32_t)c->columns[OWNER * TILE_STRIDE + t];
        double margin = c->columns[MARGIN * TILE_STRIDE + t];
        e->options.assignments[tile->first + t] = (struct assignment){
            c->list[owner], c->list[(uint32_t)c->columns[RIVAL * TILE_STRIDE + t]],
            margin < 1e30 ? (float)margin : 1e30F,
            c->u && owner < c->count ? (float)c->u[owner * TILE_STRIDE + t] : 1};
    }
}

static void expect_tile(const void *job, const struct tile *tile, double *sums, double *memory) {
    const struct expectation *e = job;
    const struct gaussian_kernels *kernels = gaussian_kernels(e->isa);
    struct tile_state c = measure_tile(e, tile, memory);
    if (e->options.dof)
        student_distances(e, &c);
    if (e->options.assignments)
        record_assignments(e, &c);
    kernels->softmax(c.rivals, c.heights, tile->padded, tile->w, c.q,
                     c.columns + LOG_DENSITY * TILE_STRIDE, c.columns + ROW_ENTROPY * TILE_STRIDE);
    products_kernels(e->isa)->gram(1, 2, tile->padded, tile->w, c.columns, false, sums, 2);
    if (e->has_background)
        sums[STRAYS] += kernels->total(tile->padded, c.q + c.count * TILE_STRIDE);
    if (e->options.dof)
        add_student_terms(e, &c, sums);
    if (e->options.no_moments)
        return;
    sums += head_count(e->density.k);
    if (e->nearby.density)
        moments_add_listed(&e->density, e->diagonal, e->isa, tile, c.count, c.list, c.q, sums,
                           c.work);
    else
        moments_add(&e->density, e->diagonal, e->isa, tile, c.q, sums, c.work);
}

/* What noise of these variances adds, on average, to a row's q under component j. */
static double blur_offset(const struct density *density, size_t j, const double *variances) {
    size_t d = density->d;
    size_t rows = density->diagonal ? 1 : d;
    const double *factor = density_factor(density, j);
    double sum = 0;
    for (size_t row = 0; row < rows; row++, factor += d)
        for (size_t a = 0; a < (density->diagonal ? d : row + 1); a++)
            sum += factor[a] * factor[a] * variances[a];
    return sum;
}

static double log_range(const struct background *b, size_t a) {
    return log(b->profiles[a].max - b->profiles[a].min + sqrt(2 * M_PI * M_E * b->floors[a]));
}

double background_log_density(const struct background *background, size_t d) {
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum -= log_range(background, a);
    return sum;
}

static radial_status add_background(radial_context *ctx, const struct background *background,
                                    struct expectation *e) {
    size_t k = e->density.k;
    e->has_background = true;
    size_t d = e->density.d;
    e->heights = SCRATCH(ctx, double, k + 1);
    e->log_ranges = SCRATCH(ctx, double, d + 1);
    TRY(ctx->status);
    for (size_t j = 0; j < k; j++)
        e->heights[j] = e->density.peaks[j] + log1p(-background->share);
    e->heights[k] = log(background->share);
    for (size_t a = 0; a < d; a++)
        e->log_ranges[d] += e->log_ranges[a] = log_range(background, a);
    return RADIAL_OK;
}

static radial_status prepare(radial_context *ctx, const struct view *view,
                             const struct components *c, struct expectation *e) {
    const struct expect_options *options = &e->options;
    e->offsets = SCRATCH(ctx, double, c->k + 2 * (c->d + 1));
    TRY(density_prepare(ctx, &ctx->scratch, c, NULL, &e->density));
    if (options->single)
        TRY(density_allow_single(ctx, c, &e->density));
    e->peaks = e->offsets + c->k;
    e->misfits = e->peaks + c->d + 1;
    for (size_t j = 0; options->blur && j < c->k; j++) {
        e->offsets[j] = blur_offset(&e->density, j, options->blur);
        e->density.peaks[j] -= options->dof ? 0 : e->offsets[j] / 2;
    }
    for (size_t cells = view->has_missing ? 0 : c->d; options->dof && cells <= c->d; cells++) {
        e->peaks[cells] = tails_peak(*options->dof, cells);
        e->misfits[cells] = tails_misfit(*options->dof, cells);
    }
    e->heights = e->density.peaks;
    if (options->background && options->background->share > 0)
        TRY(add_background(ctx, options->background, e));
    if (view->has_missing)
        return density_allow_missing(ctx, &e->density);
    if (!options->local || c->k < FEWEST_SCREENED)
        return RADIAL_OK;
    double floor =
        e->has_background ? e->heights[c->k] - e->log_ranges[c->d] - e->peaks[c->d] : -INFINITY;
    return nearby_prepare(ctx, c, &e->density, options->dof ? *options->dof : 0, e->heights,
                          e->offsets, floor, &e->nearby);
}

radial_status expect(radial_context *ctx, const struct view *view, const struct components *c,
                     struct expect_options options, struct moments *out) {
    struct pool mark = ctx->scratch;
    struct expectation job = {options, .diagonal = out->diagonal, .isa = ctx->isa};
    const struct density *density = &job.density;
    TRY(prepare(ctx, view, c, &job));
    size_t cost =
        density_cost(density) + moment_cost(density, job.diagonal) + (options.dof ? 40 * c->k : 0);
    struct sweep pass = {view,
                         expect_tile,
                         &job,
                         .sum_count = head_count(c->k) + moment_sum_count(density, job.diagonal),
                         .work_count = tile_work_count(&job),
                         .cost = job.nearby.density
                                     ? cost / c->k * min_size(c->k, TYPICAL_NEARBY + c->k / 16)
                                     : cost,
                         .every_row = options.assignments != NULL};
    double *sums = pool_raw(ctx, &ctx->scratch, pass.sum_count, sizeof *sums);
    TRY(sweep(ctx, &pass, sums));
    out->log_likelihood = sums[LOG_LIKELIHOOD];
    out->entropy = sums[ENTROPY];
    if (job.has_background)
        options.background->share = fmin(sums[STRAYS] / view->weight, MOST_STRAYS);
    if (!options.no_moments)
        moments_finish(density, sums + head_count(c->k), out);
    if (options.dof) {
        /* Dividing the scatter by the sum of r u, not of r, has the same fixed point and gets
         * there sooner (Kent, Tyler and Vardi 1994). */
        for (size_t j = 0; j < c->k; j++) {
            if (out->counts[j] > sums[COUNTS + j])
                options.costs[j] += (double)c->d / 2 * log(out->counts[j] / sums[COUNTS + j]);
            moments_recount(out, j, sums[COUNTS + j]);
        }
        *options.dof = tails_improve(
            *options.dof, c->d, sums[EXCESS_MISFIT] / fmax(view->weight - sums[STRAYS], 1e-300));
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
