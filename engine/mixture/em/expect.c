#include "mixture/em/expect.h"

#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "kernels/products.h"
#include "kernels/tails.h"
#include "mixture/em/student.h"

#include <string.h>

/* Heavy tails give every component a sliver of every row, which is not worth its moments. */
#define NEGLIGIBLE_RESPONSIBILITY 1e-6
#define OUTLIER_WEIGHT 0.1
#define MOST_STRAYS 0.99

struct expectation {
    struct expect_options options;
    struct density density;
    bool diagonal;
    enum isa isa;
    size_t rivals;           /* the components, and the background if there is one */
    double *heights;         /* of each of those: the log of its weight times its peak density */
    double *log_ranges;      /* d, with a background */
    double *offsets;         /* k: what the blur adds to q */
    double *peaks, *misfits; /* of the tails, by the number of cells present */
};

/* The sums: these, then each component's count, then the moments. */
enum { LOG_LIKELIHOOD, ENTROPY, EXCESS_MISFIT, STRAYS, COUNTS };

static size_t head_count(size_t k) {
    return round_up(COUNTS + k, MAX_LANES);
}

/* A tile's work: these columns, then k each of r and, with tails, of u and the misfit. */
enum { LOG_DENSITY, ROW_ENTROPY, PRESENT, OWNER, RIVAL, MARGIN, RESPONSIBILITIES };

static size_t work_columns(const struct expectation *e) {
    return RESPONSIBILITIES + e->rivals * (!e->options.dof ? 1 : e->density.gaps.k ? 4 : 3);
}

/* The q of an incomplete row holds a volume besides its distance. Moves those to `volumes`. */
static void count_present(const struct expectation *e, const struct tile *tile, double *present,
                          double *q, double *volumes, double *work) {
    const struct density *density = &e->density;
    for (size_t t = 0; t < tile->padded; t++)
        present[t] = (double)density->d;
    if (!tile->has_missing)
        return;
    memset(volumes, 0, density->k * TILE_STRIDE * sizeof *volumes);
    for (size_t t = 0; t < tile->rows; t++) {
        for (size_t a = 0; a < density->d; a++)
            present[t] -= isnan(tile->x[a * TILE_STRIDE + t]) != 0;
        if (present[t] < (double)density->d)
            gaps_kernels(e->isa)->volumes(&density->gaps, density->k, tile->x + t, volumes + t,
                                          work);
    }
    for (size_t i = 0; i < density->k * TILE_STRIDE; i += TILE_STRIDE)
        for (size_t t = 0; t < tile->rows; t++)
            q[i + t] -= volumes[i + t];
}

/* Changes the distances so that the Gaussian formula gives the density of the t. */
static void bend_distances(const struct expectation *e, const struct tile *tile, double *columns,
                           double *work) {
    size_t size = e->rivals * TILE_STRIDE;
    double *present = columns + PRESENT * TILE_STRIDE;
    double *q = columns + RESPONSIBILITIES * TILE_STRIDE;
    double *volumes = q + 3 * size;
    count_present(e, tile, present, q, volumes, work);
    for (size_t i = 0; i < e->density.k * TILE_STRIDE; i += TILE_STRIDE) {
        tails_kernels(e->isa)->bend(*e->options.dof, e->offsets[i / TILE_STRIDE], tile->padded,
                                    present, q + i, q + size + i, q + 2 * size + i);
        for (size_t t = 0; tile->has_missing && t < tile->rows; t++)
            q[i + t] += volumes[i + t];
    }
}

/* Adds the t's normalising constant, and takes off the misfit that its own rows would have. */
static void add_tail_terms(const struct expectation *e, const struct tile *tile, double *sums,
                           const double *columns) {
    const double *present = columns + PRESENT * TILE_STRIDE;
    const double *strays = columns + (RESPONSIBILITIES + e->density.k) * TILE_STRIDE;
    double peaks = 0;
    double misfits = 0;
    for (size_t t = 0; t < tile->rows; t++) {
        peaks += tile->w[t] * e->peaks[(int)present[t]];
        misfits +=
            (tile->w[t] - (e->rivals > e->density.k ? strays[t] : 0)) * e->misfits[(int)present[t]];
    }
    sums[LOG_LIKELIHOOD] += peaks;
    sums[EXCESS_MISFIT] -= misfits;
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
        q[t] = 2 * (log_volume + (e->options.dof ? e->peaks[present] : 0));
    }
}

static void record_assignments(const struct expectation *e, const struct tile *tile,
                               double *columns) {
    const double *q = columns + RESPONSIBILITIES * TILE_STRIDE;
    const double *u = q + e->rivals * TILE_STRIDE;
    tails_kernels(e->isa)->rank(e->rivals, e->heights, tile->padded, q,
                                columns + OWNER * TILE_STRIDE);
    for (size_t t = 0; t < tile->rows; t++) {
        uint32_t owner = (uint32_t)columns[OWNER * TILE_STRIDE + t];
        double margin = columns[MARGIN * TILE_STRIDE + t];
        e->options.assignments[tile->first + t] = (struct assignment){
            owner, (uint32_t)columns[RIVAL * TILE_STRIDE + t],
            margin < 1e30 ? (float)margin : 1e30F,
            e->options.dof && owner < e->density.k ? (float)u[(size_t)owner * TILE_STRIDE + t] : 1};
    }
}

static void expect_tile(const void *job, const struct tile *tile, double *sums, double *columns) {
    const struct expectation *e = job;
    size_t k = e->density.k;
    double *r = columns + RESPONSIBILITIES * TILE_STRIDE;
    double *work = columns + work_columns(e) * TILE_STRIDE;
    density_distances(&e->density, e->isa, tile, r, work);
    if (e->options.dof)
        bend_distances(e, tile, columns, work);
    if (e->rivals > k)
        background_distances(e, tile, r + k * TILE_STRIDE);
    if (e->options.assignments)
        record_assignments(e, tile, columns);
    gaussian_kernels(e->isa)->softmax(e->rivals, e->heights, tile->padded, tile->w, r,
                                      columns + LOG_DENSITY * TILE_STRIDE,
                                      columns + ROW_ENTROPY * TILE_STRIDE);
    products_kernels(e->isa)->gram(1, 2, tile->padded, tile->w, columns, false, sums, 2);
    if (e->rivals > k)
        sums[STRAYS] += gaussian_kernels(e->isa)->total(tile->padded, r + k * TILE_STRIDE);
    if (e->options.dof)
        add_tail_terms(e, tile, sums, columns);
    double most = e->options.plain_moments ? OUTLIER_WEIGHT : INFINITY;
    for (size_t j = 0; e->options.dof && j < k; j++)
        sums[EXCESS_MISFIT] += tails_kernels(e->isa)->weigh(
            tile->padded, NEGLIGIBLE_RESPONSIBILITY, most, r + (e->rivals + j) * TILE_STRIDE,
            r + (2 * e->rivals + j) * TILE_STRIDE, r + j * TILE_STRIDE, sums + COUNTS + j);
    if (!e->options.no_moments)
        moments_add(&e->density, e->diagonal, e->isa, tile, r, sums + head_count(k), work);
}

/* What noise of these variances adds, on average, to a row's q under component j. */
static double blur_offset(const struct density *density, size_t j, const double *variances) {
    size_t d = density->d;
    size_t rows = density->diagonal ? 1 : d;
    const double *factor = density->factors + (density->shared ? 0 : j) * rows * d;
    double sum = 0;
    for (size_t row = 0; row < rows; row++, factor += d)
        for (size_t a = 0; a < (density->diagonal ? d : row + 1); a++)
            sum += factor[a] * factor[a] * variances[a];
    return sum;
}

double background_log_density(const struct background *background, size_t d) {
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum -= log(background->profiles[a].max - background->profiles[a].min);
    return sum;
}

static radial_status add_background(radial_context *ctx, const struct background *background,
                                    struct expectation *e) {
    size_t k = e->rivals++;
    size_t d = e->density.d;
    e->heights = SCRATCH(ctx, double, k + 1);
    e->log_ranges = SCRATCH(ctx, double, d + 1);
    TRY(ctx->status);
    for (size_t j = 0; j < k; j++)
        e->heights[j] = e->density.peaks[j] + log1p(-background->share);
    e->heights[k] = log(background->share);
    for (size_t a = 0; a < d; a++)
        e->log_ranges[d] += e->log_ranges[a] =
            log(background->profiles[a].max - background->profiles[a].min);
    return RADIAL_OK;
}

static radial_status prepare(radial_context *ctx, const struct view *view,
                             const struct components *c, struct expectation *e) {
    const struct expect_options *options = &e->options;
    e->offsets = SCRATCH(ctx, double, c->k + 2 * (c->d + 1));
    TRY(density_prepare(ctx, &ctx->scratch, c, NULL, &e->density));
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
    e->rivals = c->k;
    if (options->background && options->background->share > 0)
        TRY(add_background(ctx, options->background, e));
    return view->has_missing ? density_allow_gaps(ctx, &e->density) : RADIAL_OK;
}

radial_status expect(radial_context *ctx, const struct view *view, const struct components *c,
                     struct expect_options options, struct moments *out) {
    struct pool mark = ctx->scratch;
    struct expectation job = {options, .diagonal = out->diagonal, .isa = ctx->isa};
    const struct density *density = &job.density;
    TRY(prepare(ctx, view, c, &job));
    struct sweep pass = {view,
                         expect_tile,
                         &job,
                         .sum_count = head_count(c->k) + moment_sum_count(density, job.diagonal),
                         .work_count = work_columns(&job) * TILE_STRIDE +
                                       max_size(density_work_count(density),
                                                moment_work_count(density, job.diagonal)),
                         .cost = density_cost(density) + moment_cost(density, job.diagonal) +
                                 (options.dof ? 40 * c->k : 0),
                         .every_row = options.assignments != NULL};
    double *sums = pool_raw(ctx, &ctx->scratch, pass.sum_count, sizeof *sums);
    TRY(sweep(ctx, &pass, sums));
    out->log_likelihood = sums[LOG_LIKELIHOOD];
    out->entropy = sums[ENTROPY];
    if (job.rivals > c->k)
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
