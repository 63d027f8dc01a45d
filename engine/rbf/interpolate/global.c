/*
 * One system for all the sites, whose setting has the greatest restricted likelihood (see
 * interpolant.h). A grid on a few sites starts a compass search, which is carried over to four
 * times as many, and so on.
 */
#include "rbf/interpolate/global.h"

#include "core/linalg.h"
#include "core/random.h"

#include <string.h>

enum {
    GRID_SITES = 64, /* enough to show a surface's kind; up to half as many again are taken */
    GROWTH = 4,      /* the solves on fewer sites then cost little beside those on all */
    MOST_ATTEMPTS = 40,
    /* At least this many are left out in the end, which costs less than one solve or one search. */
    HELD_AFTER_SOLVE = 128,
    HELD_AFTER_SEARCH = 600
};

/* A relative fall in the variance that is not worth another step: about 1.5% of the error. */
static const double LEAST_GAIN = 0.03;
/* Of the pivots: a ridge below this changes next to nothing. */
static const double IDLE_RIDGE = 0.03;
/* The factors of a move. Finer ones gained nothing on generated surfaces and terrain. */
static const double WIDTH_STEP = M_SQRT2, RIDGE_STEP = 5;
/* The Gaussian that is most like a multiquadric has about these multiples of its setting. */
static const double GAUSSIAN_WIDTH = 0.5, GAUSSIAN_SOFTNESS = 100;
/* Of the targets' variance: above this, there may be detail that fewer sites took for noise. */
static const double UNEXPLAINED = 0.03;
/* In multiply-adds: a few seconds, which limit the attempts on thousands of sites. */
static const double SEARCH_WORK = 6e10;

struct search {
    struct rbf_job *job;
    struct interpolation problem;
    struct choices chooses;
    size_t held;
    bool is_preliminary;           /* its attempts are not reported */
    struct interpolant best, last; /* on the current sites */
    double *spare;                 /* room for the next weights */
    bool holds_best;               /* the problem's matrix is the best one's factor */
    bool met_rounding;             /* some setting was passed over for it */
    double magnitude;              /* of the targets, which without a tail are not centred */
};

static size_t site_count(const struct search *s) {
    return s->problem.rows.free + s->problem.rows.anchors;
}

static radial_status record(struct search *s) {
    struct rbf_job *job = s->job;
    struct branch candidate = add_record(job->fit.candidates, NULL);
    add_count(candidate, "units", site_count(s));
    add_text(candidate, "kernel", basis_rows[s->last.setting.basis].name);
    add_number(candidate, "width",
               s->last.setting.width * s->problem.units[0] / job->view.features[0].scale);
    add_number(candidate, "ridge", s->last.ridge);
    add_number(candidate, "score", s->last.variance * job->error_scale);
    return fit_step(&job->fit, site_count(s), s->last.variance * job->error_scale);
}

/* Keeps the setting if it is the best. */
static radial_status try_setting(struct search *s, struct setting setting, double rounding) {
    struct interpolant *last = &s->last;
    *last = (struct interpolant){setting, .weights = s->spare};
    s->problem.basis = setting.basis;
    TRY(interpolant_solve(&s->problem, last));
    if (!(last->rounding <= rounding * s->magnitude)) {
        last->variance = INFINITY;
        s->met_rounding |= site_count(s) == s->problem.sites->count;
    }
    if (setting.softness > 0)
        last->variance *= exp(2.0 * SMOOTHING_PENALTY / (double)site_count(s));
    s->holds_best = last->variance < s->best.variance;
    if (s->holds_best) {
        s->spare = s->best.weights;
        s->best = *last;
    }
    return s->is_preliminary || isinf(last->variance) ? fit_poll(&s->job->fit) : record(s);
}

/* How far apart that many sites would be if they were spread evenly. */
static double spacing(const struct interpolation *p, size_t count) {
    double d = (double)p->sites->d;
    return 2 * p->radius / sqrt(d) * pow((double)count, -1 / d);
}

/* Without a ridge, and then with greater ones until the variance rises by a fifth. */
static radial_status try_width(struct search *s, double width) {
    static const double softnesses[] = {0, 1e-10, 1e-7, 1e-5, 1e-3, 1e-1};
    struct interpolant before = {.variance = INFINITY};
    for (size_t i = 0; i < (s->chooses.ridge ? COUNT_OF(softnesses) : 1); i++) {
        if (softnesses[i] < IDLE_RIDGE * before.pivot || choosing_is_over(&s->job->fit))
            continue;
        TRY(try_setting(s, (struct setting){s->job->basis, width, softnesses[i]}, CHOSEN_ROUNDING));
        if (s->last.variance > 1.2 * before.variance)
            break;
        before = s->last;
    }
    return RADIAL_OK;
}

/* From half the spacing to three radii, by factors of at most 4. A preliminary search has some
 * sites that are as close as all of them are. */
static radial_status try_grid(struct search *s) {
    size_t count = s->is_preliminary ? s->problem.sites->count : site_count(s);
    double least = spacing(&s->problem, count) / 2, span = 3 * s->problem.radius / least;
    size_t steps = s->chooses.width ? 1 + (size_t)(log2(span) / 2) : 0;
    for (size_t i = 0; i <= steps; i++)
        TRY(try_width(s, steps ? least * pow(span, (double)i / (double)steps) : 1));
    return RADIAL_OK;
}

/* Solves anew for the best setting, raising the ridge or else narrowing the units until the
 * rounding is bearable. */
static radial_status settle(struct search *s, bool softens, double rounding) {
    struct setting next = s->best.setting;
    s->best.variance = INFINITY;
    for (size_t i = 0; i < MOST_ATTEMPTS / 3 && isinf(s->best.variance); i++) {
        TRY(try_setting(s, next, rounding));
        next.softness = softens ? 30 * fmax(next.softness, 1e-15) : 0;
        next.width /= softens ? 1 : 2;
    }
    return RADIAL_OK;
}

static bool is_among(struct setting setting, const struct setting *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (setting.basis == others[i].basis &&
            fabs(setting.width - others[i].width) <= 1e-9 * setting.width &&
            fabs(setting.softness - others[i].softness) <= 1e-9 * setting.softness)
            return true;
    return false;
}

/* Wider units need less of a ridge for the same smoothing, hence the diagonal moves. */
static const struct move {
    int width, softness;
    bool swaps_kernel;
} MOVES[] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, 1}, {.swaps_kernel = true}};

/* The ridge leaps between 0 and where it begins to matter. */
static struct setting moved(const struct search *s, struct move move) {
    struct setting next = s->best.setting;
    double idle = IDLE_RIDGE * s->best.pivot;
    if (move.swaps_kernel && s->chooses.kernel) {
        double way = next.basis == BASIS_GAUSSIAN ? -1 : 1;
        return (struct setting){way > 0 ? BASIS_GAUSSIAN : BASIS_MULTIQUADRIC,
                                next.width * pow(GAUSSIAN_WIDTH, way),
                                next.softness * pow(GAUSSIAN_SOFTNESS, way)};
    }
    if (s->chooses.width)
        next.width *= pow(WIDTH_STEP, move.width);
    if (move.width == 0 && move.softness < 0 && next.softness < 3 * idle)
        next.softness = 0;
    else if (s->chooses.ridge && move.softness != 0 && (next.softness > 0 || move.width >= 0))
        next.softness = fmin(fmax(next.softness, idle) * pow(RIDGE_STEP, move.softness), 1e3);
    return next;
}

/* Repeats a move while it gains, and ends when none does. */
static radial_status refine(struct search *s) {
    double affordable = 3 + SEARCH_WORK / (pow((double)site_count(s), 3) / 6);
    size_t attempts = (size_t)fmin(MOST_ATTEMPTS, affordable);
    struct setting seen[MOST_ATTEMPTS + 1] = {s->best.setting};
    for (size_t move = 0, failures = 0, count = 1;
         count <= attempts && failures < COUNT_OF(MOVES) && !choosing_is_over(&s->job->fit);) {
        double before = s->best.variance;
        struct setting next = moved(s, MOVES[move]);
        if (!is_among(next, seen, count))
            TRY(try_setting(s, seen[count++] = next, CHOSEN_ROUNDING));
        bool gains = s->best.variance < before * (1 - fit_tolerance(&s->job->fit, LEAST_GAIN));
        failures = gains ? 0 : failures + 1;
        move = (move + !gains) % COUNT_OF(MOVES);
    }
    return RADIAL_OK;
}

/* On the first `count` in that order. The best variance is infinite if none was solved on them. */
static radial_status search_sites(struct search *s, const size_t *order, size_t count) {
    struct fit *fit = &s->job->fit;
    bool is_first = count <= GRID_SITES * 3 / 2;
    if (!is_first) {
        struct pool mark = fit->ctx->scratch;
        TRY(search_sites(s, order, max_size(GRID_SITES, count / GROWTH)));
        pool_rewind(&fit->ctx->scratch, mark);
    }
    s->best.variance = INFINITY;
    s->holds_best = false;
    if (choosing_is_over(fit))
        return RADIAL_OK;
    TRY(interpolation_prepare(&s->problem, order, count, s->held));
    TRY(is_first ? try_grid(s) : settle(s, s->chooses.ridge, CHOSEN_ROUNDING));
    struct setting narrow = {s->chooses.kernel ? BASIS_GAUSSIAN : s->job->basis,
                             1.5 * spacing(&s->problem, count), s->chooses.ridge ? 1e-4 : 0};
    if (!is_first && s->chooses.width && s->best.variance > UNEXPLAINED && !choosing_is_over(fit))
        TRY(try_setting(s, narrow, CHOSEN_ROUNDING));
    return isinf(s->best.variance) ? RADIAL_OK : refine(s);
}

/* The last solve, of the setting that was given or found. */
static radial_status insist(struct search *s) {
    double wanted = s->best.setting.softness;
    s->is_preliminary = isfinite(s->best.variance); /* it has been reported */
    TRY(settle(s, true, GIVEN_ROUNDING));
    if (isinf(s->best.variance))
        return fail_overflow(s->job->fit.ctx);
    if (s->best.setting.softness > wanted)
        fit_note(&s->job->fit, "ridge_raised", NULL,
                 "the width or ridge left the system ill-conditioned: the ridge was raised to %.3g",
                 s->best.ridge);
    return RADIAL_OK;
}

static radial_status finish(struct search *s, struct network *out, struct global_fit *result) {
    const struct interpolation *p = &s->problem;
    const struct interpolant *best = &s->best;
    struct fit *fit = &s->job->fit;
    size_t count = p->sites->count;
    size_t d = p->sites->d;
    size_t outputs = p->sites->outputs;
    *out = (struct network){count, d, outputs, p->basis, p->tail};
    *result = (struct global_fit){best->setting.width, best->ridge,
                                  .misses = SCRATCH(fit->ctx, double *, count)};
    TRY(network_allocate(fit->ctx, &fit->ctx->scratch, out));
    TRY(interpolant_leave_out(p, best, result->misses, &result->error));
    memcpy(out->centers, p->sites->x, count * d * sizeof(double));
    for (size_t i = 0; i < count; i++)
        for (size_t a = 0; a < d; a++)
            out->widths[i * d + a] = result->width * p->units[a];
    for (size_t i = 0; i < network_terms(out); i++)
        memcpy(out->weights + (i < count ? p->rows.order[i] : i) * outputs,
               best->weights + i * outputs, outputs * sizeof(double));
    add_number(fit->report, "ridge", best->ridge);
    if (s->job->options.ridge == 0 && s->chooses.width && s->met_rounding && result->error > 1e-3 &&
        p->basis != BASIS_MULTIQUADRIC)
        fit_note(fit, "ill_conditioned", NULL,
                 "with ridge = 0, rounding may have kept the units too narrow: leave the "
                 "ridge out, or take kernel = \"multiquadric\"");
    fit->converged = !choosing_is_over(fit);
    return fit->ctx->status;
}

/* The search takes a tail as long as the kernel needs, without which there is no likelihood. */
static radial_status search_new(const struct global_job *given, size_t count, struct search *s) {
    struct rbf_job *job = given->job;
    const struct sites *sites = given->sites;
    radial_context *ctx = job->fit.ctx;
    enum tail tail = job->tail == TAIL_COUNT ? TAIL_CONSTANT : job->tail;
    enum tail least_tail = basis_rows[job->basis].least_tail;
    size_t cells = sites->count * sites->outputs, room = (count + 1 + sites->d) * sites->outputs;
    *s = (struct search){job,
                         {&job->fit, sites, job->basis, tail < least_tail ? least_tail : tail,
                          given->units, radius_in_units(job, given->units),
                          fmax(job->options.ridge, 0)},
                         given->chooses};
    s->magnitude = fmax(1, sqrt(dot(cells, sites->y, sites->y) / (double)cells));
    s->spare = SCRATCH(ctx, double, room);
    s->best =
        (struct interpolant){{job->basis, s->chooses.width ? 2 * spacing(&s->problem, count) : 1,
                              s->chooses.ridge ? 1e-6 : 0},
                             .weights = SCRATCH(ctx, double, room),
                             .variance = INFINITY};
    return ctx->status;
}

double radius_in_units(const struct rbf_job *job, const double *units) {
    double radius = 0;
    for (size_t a = 0; a < job->view.inputs; a++)
        radius = hypot(radius, sqrt(job->profiles[a].variance) / units[a]);
    return radius > 0 ? radius : 1;
}

radial_status global_variance(const struct global_job *job, const size_t *chosen, size_t count,
                              double *variance) {
    struct search s;
    TRY(search_new(job, count, &s));
    s.is_preliminary = true;
    TRY(search_sites(&s, chosen, count));
    *variance = s.best.variance;
    return RADIAL_OK;
}

radial_status fit_global(const struct global_job *given, struct network *out,
                         struct global_fit *result) {
    struct rbf_job *job = given->job;
    radial_context *ctx = job->fit.ctx;
    size_t count = given->sites->count;
    bool searches = given->chooses.width || given->chooses.ridge;
    struct random random = random_stream(job->options.fit.seed, 0);
    size_t *order = SCRATCH(ctx, size_t, count);
    struct search s;
    TRY(search_new(given, count, &s));
    random_order(&random, order, count);
    s.held =
        searches ? max_size(HELD_AFTER_SEARCH, count / 3) : max_size(HELD_AFTER_SOLVE, count / 8);
    struct pool mark = ctx->scratch;
    if (searches)
        TRY(search_sites(&s, order, count));
    if (job->tail < s.problem.tail || isinf(s.best.variance)) {
        pool_rewind(&ctx->scratch, mark);
        s.problem.tail = job->tail < s.problem.tail ? job->tail : s.problem.tail;
        s.holds_best = false;
        TRY(interpolation_prepare(&s.problem, order, count, s.held));
    }
    if (!s.holds_best)
        TRY(insist(&s));
    return finish(&s, out, result);
}
