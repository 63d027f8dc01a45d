/*
 * One system for all the sites, whose width and ridge are chosen by leave-one-out error. Two
 * searches run side by side, one through the data and one that smooths it. A grid on a few hundred
 * sites starts them, and a compass search carries them over to three times as many, and so on.
 */
#include "rbf/interpolate/global.h"

#include "core/linalg.h"
#include "core/random.h"
#include "rbf/interpolate/interpolant.h"

#include <float.h>
#include <string.h>

enum { GRID_SITES = 300, GROWTH = 3, MOST_ATTEMPTS = 40 };
enum { EXACT, SMOOTH, MODES };

/* Of the targets' spread: the rounding that chosen settings may cause, and that given ones may. */
static const double CHOSEN_ROUNDING = 2e-11, GIVEN_ROUNDING = 1e-6;

/* The ridge is the option's on the exact mode, and else `softness` times the kernel's size. */
struct setting {
    double width, softness;
};

struct search {
    struct rbf_job *job;
    struct interpolation problem;
    bool chooses_width, chooses_ridge;
    bool is_preliminary; /* its attempts are not reported */
    struct setting settings[MODES];
    struct interpolant best[MODES], spare; /* on the current sites */
    double last_error;
    bool met_rounding; /* some setting was passed over for it */
    double magnitude;  /* of the targets, which without a tail are not centred */
};

static size_t site_count(const struct search *s) {
    return s->problem.rows.free + s->problem.rows.anchors;
}

static double given_ridge(const struct search *s) {
    return s->chooses_ridge ? 0 : s->job->options.ridge;
}

static radial_status record(struct search *s, const struct interpolant *attempt) {
    struct rbf_job *job = s->job;
    struct branch candidate = add_record(job->fit.candidates, NULL);
    add_count(candidate, "units", site_count(s));
    add_number(candidate, "width",
               attempt->width * s->problem.units[0] / job->view.features[0].scale);
    add_number(candidate, "ridge", attempt->ridge);
    add_number(candidate, "score", attempt->error * job->error_scale);
    return fit_step(&job->fit, site_count(s), attempt->error * job->error_scale);
}

/* Keeps the setting if it is the best of its mode. */
static radial_status try_setting(struct search *s, size_t mode, struct setting setting,
                                 double rounding) {
    struct interpolant attempt = s->spare;
    attempt.width = setting.width;
    double size = kernel_size(s->problem.basis, 2 * s->problem.radius / setting.width);
    attempt.ridge = given_ridge(s) + setting.softness * size;
    TRY(interpolant_solve(&s->problem, &attempt));
    s->last_error = attempt.rounding <= rounding * s->magnitude ? attempt.error : INFINITY;
    s->met_rounding |= !isfinite(s->last_error) && site_count(s) == s->problem.sites->count;
    if (!isfinite(s->last_error))
        return fit_poll(&s->job->fit);
    if (attempt.error < s->best[mode].error) {
        s->spare = s->best[mode];
        s->best[mode] = attempt;
        s->settings[mode] = setting;
    }
    return s->is_preliminary ? RADIAL_OK : record(s, &attempt);
}

/* How far apart that many sites would be if they were spread evenly. */
static double spacing(const struct interpolation *p, size_t count) {
    double d = (double)p->sites->d;
    return 2 * p->radius / sqrt(d) * pow((double)count, -1 / d);
}

static radial_status try_grid(struct search *s, size_t mode) {
    static const double softnesses[] = {1, 1e-2, 1e-4, 1e-7, 1e-11};
    double apart = spacing(&s->problem, site_count(s));
    size_t widths = s->chooses_width ? (size_t)(6 + log2(s->problem.radius / apart)) : 1;
    for (size_t i = 0; i < widths; i++) {
        double softer = INFINITY;
        for (size_t j = 0;
             j < (mode == SMOOTH ? COUNT_OF(softnesses) : 1) && !choosing_is_over(&s->job->fit);
             j++) {
            struct setting setting = {s->chooses_width ? ldexp(apart, (int)i - 1) : 1,
                                      mode == SMOOTH ? softnesses[j] : 0};
            TRY(try_setting(s, mode, setting, CHOSEN_ROUNDING));
            if (s->last_error > 1.1 * softer) /* it has begun to follow the noise */
                break;
            softer = s->last_error;
        }
    }
    return RADIAL_OK;
}

/* Takes a mode's setting over to more sites, which may call for a narrower or softer one. Detail
 * that looked like noise on fewer may now be within reach of narrow units. */
static radial_status carry_over(struct search *s, size_t mode, size_t attempts) {
    struct setting setting = s->settings[mode];
    for (size_t i = 0;
         i < attempts && isinf(s->best[mode].error) && !choosing_is_over(&s->job->fit); i++) {
        TRY(try_setting(s, mode, setting, CHOSEN_ROUNDING));
        setting.softness *= 10;
        setting.width /= mode == EXACT ? 2 : 1;
        if (mode == EXACT && !s->chooses_width)
            break;
    }
    if (mode == EXACT || s->best[SMOOTH].error < 1e-3 || choosing_is_over(&s->job->fit))
        return RADIAL_OK;
    struct setting narrow = {2 * spacing(&s->problem, site_count(s)), 1e-3};
    if (s->chooses_width)
        return try_setting(s, mode, narrow, CHOSEN_ROUNDING);
    bool too_soft = isinf(s->best[EXACT].error) || s->best[SMOOTH].error > s->best[EXACT].error;
    return too_soft ? try_grid(s, mode) : RADIAL_OK;
}

static bool is_among(struct setting setting, const struct setting *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabs(setting.width - others[i].width) <= 1e-9 * setting.width &&
            fabs(setting.softness - others[i].softness) <= 1e-9 * setting.softness)
            return true;
    return false;
}

/* Wider units need less of a ridge for the same smoothing, hence the diagonal moves. */
static radial_status refine(struct search *s, size_t mode, size_t attempts) {
    static const struct {
        int width, softness;
    } moves[] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}, {1, -1}, {-1, 1}};
    struct setting seen[MOST_ATTEMPTS + 1] = {s->settings[mode]};
    double step = 1;
    for (size_t move = 0, failures = 0, count = 1;
         count <= attempts && step > 0.2 && !choosing_is_over(&s->job->fit);) {
        double before = s->best[mode].error;
        struct setting next = s->settings[mode];
        next.width *= s->chooses_width ? pow(1.5, step * moves[move].width) : 1;
        double softness = next.softness * pow(10, step * moves[move].softness);
        next.softness = mode == EXACT ? 0 : fmin(fmax(softness, DBL_EPSILON), 1e3);
        if (!is_among(next, seen, count))
            TRY(try_setting(s, mode, seen[count++] = next, CHOSEN_ROUNDING));
        if (s->best[mode].error < before * (1 - fit_tolerance(&s->job->fit, 2e-3))) {
            failures = 0;
            continue;
        }
        move = (move + 1) % COUNT_OF(moves);
        if (++failures % COUNT_OF(moves) == 0)
            step /= site_count(s) > GRID_SITES ? 3 : 2;
    }
    return RADIAL_OK;
}

static radial_status search_sites(struct search *s, const size_t *shuffled, size_t count) {
    radial_context *ctx = s->job->fit.ctx;
    bool chooses = s->chooses_width || s->chooses_ridge;
    if (count > GRID_SITES && chooses) {
        struct pool mark = ctx->scratch;
        TRY(search_sites(s, shuffled, count / GROWTH));
        pool_rewind(&ctx->scratch, mark);
    }
    TRY(interpolation_prepare(&s->problem, shuffled, count,
                              chooses ? max_size(600, count / 3) : max_size(128, count / 8)));
    size_t attempts = (size_t)fmin(MOST_ATTEMPTS, 3 + 2e11 / pow((double)count, 3));
    s->best[EXACT].error = s->best[SMOOTH].error = INFINITY;
    size_t modes = !chooses ? 0 : s->chooses_ridge ? MODES : 1;
    for (size_t mode = 0; mode < modes; mode++)
        TRY(count > GRID_SITES ? carry_over(s, mode, attempts) : try_grid(s, mode));
    for (size_t mode = modes; mode-- > 0;) {
        double rival = count > GRID_SITES ? s->best[1 - mode].error : INFINITY;
        if (s->best[mode].error < 2 * rival || (mode == SMOOTH && isfinite(s->best[mode].error)))
            TRY(refine(s, mode, attempts));
    }
    return RADIAL_OK;
}

/* Smoothing must do better than chance alone would let it, or the data is passed through. */
static size_t better_mode(const struct search *s) {
    double margin = 1 + 2 / sqrt((double)s->problem.held + 1);
    return s->best[SMOOTH].error * margin < s->best[EXACT].error ? SMOOTH : EXACT;
}

/* For settings that were given, or that the search had no time to try on all the sites. */
static radial_status insist(struct search *s, size_t mode) {
    struct setting setting = s->settings[mode];
    TRY(try_setting(s, mode, setting, GIVEN_ROUNDING));
    if (isfinite(s->best[mode].error))
        return RADIAL_OK;
    setting.softness = fmax(setting.softness, 1e-15);
    while (isinf(s->best[mode].error) && setting.softness < 1e3) {
        setting.softness *= 30;
        TRY(try_setting(s, mode, setting, GIVEN_ROUNDING));
    }
    if (isinf(s->best[mode].error))
        return fail_overflow(s->job->fit.ctx);
    fit_note(&s->job->fit, "ridge_raised", NULL,
             "the width or ridge left the system ill-conditioned: the ridge was raised to %.3g",
             s->best[mode].ridge);
    return RADIAL_OK;
}

static radial_status finish(struct search *s, const struct interpolant *best, struct network *out,
                            struct global_fit *result) {
    const struct interpolation *p = &s->problem;
    struct fit *fit = &s->job->fit;
    size_t count = p->sites->count;
    size_t d = p->sites->d;
    size_t outputs = p->sites->outputs;
    *out = (struct network){count, d, outputs, p->basis, p->tail};
    *result = (struct global_fit){best->width, best->ridge, p->held ? best->error : NAN,
                                  SCRATCH(fit->ctx, const double *, count)};
    TRY(network_allocate(fit->ctx, &fit->ctx->scratch, out));
    memcpy(out->centers, p->sites->x, count * d * sizeof(double));
    for (size_t i = 0; i < count * d; i++)
        out->widths[i] = best->width * p->units[i % d];
    for (size_t i = 0; i < network_terms(out); i++)
        memcpy(out->weights + (i < count ? p->rows.order[i] : i) * outputs,
               best->weights + i * outputs, outputs * sizeof(double));
    for (size_t i = 0; i < p->held; i++)
        result->misses[p->rows.order[p->rows.free - p->held + i]] = best->misses + i * outputs;
    add_number(fit->report, "ridge", best->ridge);
    if (s->job->options.ridge == 0 && s->chooses_width && s->met_rounding && best->error > 1e-3)
        fit_note(fit, "ill_conditioned", NULL,
                 "with ridge = 0, rounding may have kept the units too narrow: leave the "
                 "ridge out, or take kernel = \"matern\"");
    fit->converged = !choosing_is_over(&s->job->fit);
    return fit->ctx->status;
}

/* Searches on `count` of the sites, drawn at random. */
static radial_status run_search(struct rbf_job *job, const struct sites *sites, const double *units,
                                size_t count, struct search *s) {
    radial_context *ctx = job->fit.ctx;
    const struct basis_row *basis = &basis_rows[job->basis];
    enum tail usual_tail = basis->least_tail > TAIL_CONSTANT ? basis->least_tail : TAIL_CONSTANT;
    struct random random = random_stream(job->options.fit.seed, 0);
    size_t *shuffled = SCRATCH(ctx, size_t, sites->count);
    s->job = job;
    s->problem = (struct interpolation){&job->fit, sites, job->basis,
                                        job->tail == TAIL_COUNT ? usual_tail : job->tail, units};
    s->chooses_width = basis->has_width && !job->width;
    s->chooses_ridge = isnan(job->options.ridge);
    for (size_t mode = 0; mode <= MODES; mode++) {
        struct interpolant *room = mode < MODES ? &s->best[mode] : &s->spare;
        room->weights = SCRATCH(ctx, double, (count + 1 + sites->d) * sites->outputs);
        room->misses = SCRATCH(ctx, double, (count * sites->outputs));
    }
    TRY(ctx->status);
    for (size_t a = 0; a < sites->d; a++)
        s->problem.radius = hypot(s->problem.radius, sqrt(job->profiles[a].variance) / units[a]);
    size_t cells = sites->count * sites->outputs;
    s->magnitude = fmax(1, sqrt(dot(cells, sites->y, sites->y) / (double)cells));
    s->problem.radius = s->problem.radius > 0 ? s->problem.radius : 1;
    double width = s->chooses_width ? 2 * spacing(&s->problem, count) : 1;
    s->settings[EXACT] = (struct setting){width, 0};
    s->settings[SMOOTH] = (struct setting){width, 1e-6};
    random_order(&random, shuffled, sites->count);
    return search_sites(s, shuffled, count);
}

radial_status global_sample_error(struct rbf_job *job, const struct sites *sites,
                                  const double *units, double *error) {
    struct search s = {.is_preliminary = true};
    TRY(run_search(job, sites, units, min_size(sites->count, GRID_SITES), &s));
    *error = s.best[better_mode(&s)].error;
    return RADIAL_OK;
}

radial_status fit_global(struct rbf_job *job, const struct sites *sites, const double *units,
                         struct network *out, struct global_fit *result) {
    struct search s = {0};
    TRY(run_search(job, sites, units, sites->count, &s));
    size_t mode = better_mode(&s);
    if (isinf(s.best[mode].error)) {
        mode = s.chooses_ridge ? SMOOTH : EXACT;
        TRY(insist(&s, mode));
    }
    return finish(&s, &s.best[mode], out, result);
}
