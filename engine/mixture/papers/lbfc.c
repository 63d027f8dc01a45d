/*
 * Least biased fuzzy clustering, after Beni and Liu. Centroids start on the rows and each moves to
 * the mean under memberships exp(-beta |x - c|_1) until it rests. As beta falls they merge, and the
 * number of clusters is the count that lasts longest.
 */
#include "core/parallel.h"
#include "kernels/membership.h"
#include "kernels/products.h"
#include "mixture/kmeans.h"
#include "mixture/papers/online.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_ROWS = 4096,
    SEEDS = 512,
    USUAL_MOVES = 300,
    LEVELS_PER_OCTAVE = 4,
    USUAL_LEVELS = 25,
    MOST_LEVELS = 64,
    STABLE_RUN = 5,
    PARALLEL_COST = 1 << 19
};
/* Lengths are in units of 1 / beta. */
static const double resting_move = 1e-3, merging_distance = 0.5;
static const double usual_least_mass = 0.02, least_seeds = 2, least_counted_mass = 0.9;

struct centroid {
    double mass, *place;
};

struct level {
    double beta;
    size_t count;  /* of centroids */
    size_t k;      /* of those with mass enough to count; 0 if together they have too little */
    double *means; /* count x d, the heaviest first */
};

struct mean_shift {
    radial_context *ctx;
    size_t d, tile_count, count, moves;
    struct tile *tiles;
    struct centroid *centroids;
    double beta, tolerance;
    double *work; /* for each thread, work_size */
    size_t work_size;
};

static void settle(void *job, size_t index, size_t worker) {
    const struct mean_shift *s = job;
    double *place = s->centroids[index].place;
    double *u = s->work + worker * s->work_size;
    double *sums = u + TILE_STRIDE;
    for (size_t i = 0; i < s->moves && !s->ctx->cancelled; i++) {
        double total = 0;
        double move = 0;
        memset(sums, 0, s->d * sizeof *sums);
        for (const struct tile *tile = s->tiles; tile < s->tiles + s->tile_count; tile++) {
            total += membership_kernels(s->ctx->isa)->weigh(s->d, place, s->beta, tile, u);
            products_kernels(s->ctx->isa)
                ->gram(1, s->d, tile->padded, u, tile->x, false, sums, s->d);
        }
        for (size_t a = 0; a < s->d && total > 0; a++) {
            move += fabs(sums[a] / total - place[a]);
            place[a] = sums[a] / total;
        }
        if (move * s->beta <= s->tolerance)
            return;
    }
}

static int heaviest_first(const void *first, const void *second) {
    const struct centroid *p = first;
    const struct centroid *q = second;
    if (p->mass != q->mass)
        return p->mass > q->mass ? -1 : 1;
    return (p->place > q->place) - (p->place < q->place);
}

static bool are_near(const struct mean_shift *s, const double *p, const double *q) {
    double left = merging_distance / s->beta;
    for (size_t a = 0; a < s->d && left > 0; a++)
        left -= fabs(p[a] - q[a]);
    return left > 0;
}

/* Each joins the heaviest that is near it. They are in order of mass before and after. */
static void merge(struct mean_shift *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++) {
        size_t j = 0;
        while (j < kept && !are_near(s, s->centroids[i].place, s->centroids[j].place))
            j++;
        if (j < kept)
            s->centroids[j].mass += s->centroids[i].mass;
        else
            s->centroids[kept++] = s->centroids[i];
    }
    s->count = kept;
    qsort(s->centroids, kept, sizeof *s->centroids, heaviest_first);
}

static radial_status mean_shift_new(struct mixture_job *job, struct mean_shift *s) {
    radial_context *ctx = job->fit.ctx;
    size_t d = job->view.inputs;
    size_t seeds = max_size(SEEDS, min_size(4 * job->k, SAMPLE_ROWS));
    struct view rows = job->view;
    struct view starts;
    if (rows.rows > SAMPLE_ROWS)
        TRY(even_sample(job, SAMPLE_ROWS, &rows));
    TRY(even_sample(job, seeds, &starts));
    *s = (struct mean_shift){ctx,
                             d,
                             (rows.rows + TILE_ROWS - 1) / TILE_ROWS,
                             starts.rows,
                             fit_iterations(&job->fit, USUAL_MOVES),
                             .tolerance = fit_tolerance(&job->fit, resting_move),
                             .work_size = TILE_STRIDE + round_up(d, MAX_LANES)};
    size_t tile_size = view_width(&rows) * TILE_STRIDE;
    double *cells = pool_raw(ctx, &ctx->scratch, s->tile_count * tile_size, sizeof *cells);
    double *places = SCRATCH(ctx, double, (s->count * d));
    s->tiles = SCRATCH(ctx, struct tile, s->tile_count);
    s->centroids = SCRATCH(ctx, struct centroid, s->count);
    s->work = SCRATCH(ctx, double, ctx->threads * s->work_size);
    TRY(ctx->status);
    for (size_t i = 0; i < s->tile_count; i++)
        view_pack(&rows, ctx->isa, i * TILE_ROWS, min_size(TILE_ROWS, rows.rows - i * TILE_ROWS),
                  cells + i * tile_size, &s->tiles[i]);
    for (size_t i = 0; i < s->count; i++)
        s->centroids[i] = (struct centroid){view_row(&starts, i, places + i * d), places + i * d};
    return RADIAL_OK;
}

static radial_status take_level(struct mixture_job *job, struct mean_shift *s, struct level *out) {
    radial_context *ctx = s->ctx;
    bool worth_threads = s->count * s->tile_count * TILE_ROWS * (s->d + 8) > PARALLEL_COST;
    parallel_for(worth_threads ? ctx->threads : 1, s->count, settle, s);
    merge(s);
    *out = (struct level){s->beta, s->count, 0, SCRATCH(ctx, double, s->count * s->d)};
    TRY(ctx->status);
    double total = 0;
    double squares = 0;
    double counted = 0;
    for (size_t i = 0; i < s->count; i++) {
        memcpy(out->means + i * s->d, s->centroids[i].place, s->d * sizeof(double));
        total += s->centroids[i].mass;
        squares += s->centroids[i].mass * s->centroids[i].mass;
    }
    double typical = squares / total; /* the mass of the centroid that a seed ends in */
    double least = fmax(fmin(usual_least_mass * total, typical / 5), least_seeds);
    least = isnan(job->options.prune) ? least : job->options.prune * total;
    for (; out->k < s->count && s->centroids[out->k].mass >= least; out->k++)
        counted += s->centroids[out->k].mass;
    out->k = counted >= least_counted_mass * total ? out->k : 0;
    return fit_step(&job->fit, out->k, (double)out->k);
}

struct run {
    size_t first, length;
};

/* The longest run of levels with one k that the options allow; of equals, the last. One cluster
 * lasts for ever, so its run is measured to the end of the usual levels, and wins only over a
 * far shorter one that is not stable. */
static struct run longest_run(struct mixture_job *job, const struct level *levels, size_t count) {
    size_t most = job->options.max_k ? job->options.max_k : SIZE_MAX;
    struct run best = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t k = levels[first].k;
        while (end < count && levels[end].k == k)
            end++;
        struct run run = {first, end - first};
        size_t lasts = k == 1 && end == count ? max_size(end, USUAL_LEVELS) - first : run.length;
        if (k == 0)
            continue;
        struct branch candidate = add_record(job->fit.candidates, NULL);
        add_count(candidate, "k", k);
        add_count(candidate, "score", lasts);
        add_number(candidate, "beta", levels[first].beta);
        bool outlasts = best.length < STABLE_RUN && lasts >= 3 * best.length;
        bool allowed = job->k ? k == job->k : k <= most && (k > 1 || outlasts);
        if (allowed && lasts >= best.length)
            best = (struct run){first, lasts};
    }
    return best;
}

/* Without a run, the last level that has centroids enough. */
static radial_status choose_level(struct mixture_job *job, const struct level *levels, size_t count,
                                  struct level *out) {
    struct run run = longest_run(job, levels, count);
    size_t index = run.length ? min_size(run.first + run.length / 2, count - 1) : count - 1;
    size_t k = job->k ? job->k : max_size(1, run.length ? levels[index].k : 1);
    while (index > 0 && levels[index].count < k)
        index--;
    if (levels[index].count < k)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "k is %zu, but method 'lbfc' finds at most %zu centroids", k, levels[0].count);
    if (!job->k && (k == 1 || run.length < STABLE_RUN))
        fit_note(&job->fit, "no_clear_k", NULL,
                 "no division into clusters is stable across scales");
    job->fit.converged = job->k || run.length >= STABLE_RUN;
    *out = levels[index];
    out->k = k;
    return RADIAL_OK;
}

radial_status fit_lbfc(struct mixture_job *job, struct components *out) {
    radial_context *ctx = job->fit.ctx;
    struct mean_shift s;
    TRY(mean_shift_new(job, &s));
    /* City-block distances grow with the inputs. */
    double sd = sqrt(total_variance(job->profiles, job->view.inputs) / (double)s.d);
    double first_beta = 64 / (double)max_size(2, s.d) / (sd > 0 ? sd : 1);
    struct level levels[MOST_LEVELS];
    size_t count = 0;
    do {
        s.beta = first_beta * exp2(-(double)count / LEVELS_PER_OCTAVE);
        TRY(take_level(job, &s, &levels[count++]));
    } while (count < MOST_LEVELS && s.count > 1 && !job->fit.stopped);
    struct level chosen = {0};
    double error = 0;
    TRY(choose_level(job, levels, count, &chosen));
    add_text(job->fit.report, "criterion", "stability");
    TRY(measure_centres(ctx, &job->view, chosen.k, chosen.means, NULL, &error));
    return finish_centres(job, chosen.k, chosen.means, error, out);
}
