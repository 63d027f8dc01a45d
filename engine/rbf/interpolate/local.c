#include "rbf/interpolate/local.h"

#include "core/linalg.h"
#include "core/parallel.h"
#include "rbf/interpolate/batch.h"

#include <float.h>
#include <string.h>

/* Of the targets' spread: a patch that misses its sites by more than this smooths. */
static const double MISFIT = 1e-9;
/* Added to the score for smoothing more than a given ridge does, which is the last resort. */
static const double DISOBEYING_PENALTY = 1e8;
/* Of settings that score within this of each other, the earlier is kept. */
static const double SAME_SCORE = 1e-3;
/* The least that lets a flat kernel be factored. */
static const double JITTER = 1e-14;

/* Of the targets' spread: a leave-one-out error that no other setting need improve on. */
static const double SMALL_ERROR = 1e-8;

enum { FITS_PER_POLL = 4096 };

static void add_settings(struct menu *menu, enum basis basis, double width,
                         const double *softnesses, size_t count) {
    for (size_t i = 0; i < count; i++)
        menu->settings[menu->count++] = (struct setting){basis, width, softnesses[i]};
}

/* Steps of 10 in the ridge and of 1.4 in the width lose a few percent of accuracy at most. */
static void add_basis(struct menu *menu, const struct local_rules *rules, enum basis basis) {
    static const double ridges[] = {0, 1e-11, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 100};
    static const double wide_ridges[] = {1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2};
    static const double widths[] = {0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 8};
    static const double smoothing_widths[] = {0.7, 1.4, 2.8};
    if (rules->width > 0 || !basis_rows[basis].has_width) {
        add_settings(menu, basis, 1, ridges, COUNT_OF(ridges));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        add_settings(menu, basis, widths[i], &JITTER, 1);
    for (size_t i = 0; i < COUNT_OF(smoothing_widths); i++)
        add_settings(menu, basis, smoothing_widths[i], wide_ridges, COUNT_OF(wide_ridges));
    if (rules->basis == basis) /* else the splines smooth that much */
        add_settings(menu, basis, 1.4, ridges + COUNT_OF(ridges) - 3, 3);
}

struct menu full_menu(const struct local_rules *rules) {
    static const enum basis usual[] = {BASIS_THIN_PLATE, BASIS_CUBIC, BASIS_GAUSSIAN};
    struct menu menu = {0};
    if (rules->basis != BASIS_COUNT) {
        add_basis(&menu, rules, rules->basis);
        return menu;
    }
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        add_basis(&menu, rules, usual[i]);
    add_settings(&menu, BASIS_MATERN, 4, (const double[]){JITTER, 1e-9, 1e-6}, 3);
    for (int power = -4; power <= 2; power++) /* the narrowest are rougher than any spline */
        add_settings(&menu, BASIS_MULTIQUADRIC, exp2(power), &JITTER, 1);
    return menu;
}

struct local_task cell_task(const struct site_tree *tree, size_t cell) {
    const struct cell *own = &tree->cells[cell];
    return (struct local_task){{own->box, tree->shape.thinning}, own->first, own->count};
}

/* What one setting gave, with the lane as the last index. */
struct attempt {
    double *weights;    /* outputs x size */
    double *energies;   /* outputs */
    double *at_anchors; /* outputs x terms */
    double widths[MAX_LANES], sizes[MAX_LANES], log_determinants[MAX_LANES];
    double lengths[MAX_LANES]; /* the greatest a'a among the outputs */
    double diagonal[PATCH_HELD * MAX_LANES];
};

struct worker {
    struct patch_batch batch;
    struct attempt attempt;
    struct local_fit fits[MAX_LANES];
};

struct run {
    const struct fit *fit;
    const struct local_job *job;
    struct menu usual, full;
    size_t first, end; /* the fits of this round */
    struct worker *workers;
};

static void solve(const struct run *run, struct worker *w, struct setting setting,
                  unsigned wanted) {
    const struct local_rules *rules = run->job->rules;
    struct patch_batch *batch = &w->batch;
    struct patch_system *s = &batch->system;
    struct attempt *t = &w->attempt;
    size_t lanes = batch->kernels->lanes;
    size_t outputs = batch->sites->outputs;
    s->basis = setting.basis;
    for (size_t l = 0; l < lanes; l++) {
        double radius = wanted >> l & 1 ? batch->lanes[l].radius : 1;
        t->widths[l] = rules->width > 0 ? rules->width : setting.width * radius;
        t->sizes[l] = kernel_size(setting.basis, 2 * radius / t->widths[l]);
        t->lengths[l] = 0;
        s->rates[l] = 1 / (t->widths[l] * t->widths[l]);
        s->ridges[l] =
            fmax(rules->ridge, 0) + setting.softness * t->sizes[l] * batch->lanes[l].weight;
    }
    batch->kernels->factor(s, t->log_determinants);
    memcpy(t->weights, batch->targets, outputs * s->size * lanes * sizeof(double));
    for (size_t o = 0; o < outputs; o++) {
        double lengths[MAX_LANES];
        batch->kernels->solve(s, t->weights + o * s->size * lanes, t->energies + o * lanes, lengths,
                              t->at_anchors + o * s->terms * lanes);
        for (size_t l = 0; l < lanes; l++)
            t->lengths[l] = lengths[l] <= t->lengths[l] ? t->lengths[l] : lengths[l];
    }
}

static double free_sites(const struct lane *lane) {
    return (double)max_size(1, lane->count - lane->anchors);
}

static bool smooths(const struct attempt *t, size_t l, struct setting setting) {
    return setting.softness * t->sizes[l] * sqrt(t->lengths[l]) > MISFIT;
}

/* With its penalty. */
static double score(const struct run *run, const struct worker *w, size_t l,
                    struct setting setting) {
    const struct attempt *t = &w->attempt;
    bool chooses_ridge = isnan(run->job->rules->ridge);
    size_t lanes = w->batch.kernels->lanes;
    double n = free_sites(&w->batch.lanes[l]);
    double rounding = DBL_EPSILON * t->sizes[l] * sqrt(t->lengths[l]);
    double sum = !smooths(t, l, setting) ? 0
                 : chooses_ridge         ? SMOOTHING_PENALTY
                                         : DISOBEYING_PENALTY;
    for (size_t i = l; i < w->batch.sites->outputs * lanes; i += lanes)
        if (w->batch.varies[i]) /* a target that is flat here has no say */
            sum += n / 2 * log(t->energies[i] / n + DBL_MIN) + t->log_determinants[l];
    return rounding <= (chooses_ridge ? CHOSEN_ROUNDING : GIVEN_ROUNDING) && isfinite(sum)
               ? sum
               : INFINITY;
}

/* Makes the attempt the lane's fit. */
static void adopt(struct worker *w, size_t l, struct setting setting) {
    const struct attempt *t = &w->attempt;
    const struct patch_system *s = &w->batch.system;
    const struct sites *sites = w->batch.sites;
    const struct lane *lane = &w->batch.lanes[l];
    struct local_fit *fit = &w->fits[l];
    size_t lanes = w->batch.kernels->lanes;
    double sign = basis_sign(setting.basis);
    fit->setting = setting;
    fit->patch = (struct patch){setting.basis, t->widths[l], s->ridges[l]};
    fit->smooths = smooths(t, l, setting);
    fit->leverage = 1;
    for (size_t i = 0; i < lane->held; i++) {
        double diagonal = t->diagonal[(PATCH_HELD - 1 - i) * lanes + l];
        fit->miss_variances[i] = 1 / diagonal;
        fit->leverage -=
            s->ridges[l] * s->noise[(s->size - 1 - i) * lanes + l] * diagonal / (double)lane->held;
    }
    for (size_t o = 0; o < sites->outputs; o++) {
        double *weights = fit->weights + o * patch_length(s->size, s->d);
        for (size_t i = 0; i < s->size; i++)
            weights[i] = t->weights[(o * s->size + i) * lanes + l];
        for (size_t i = lane->count - lane->held; i < s->size - lane->held; i++)
            weights[i] = 0;
        memset(weights + s->size, 0, (1 + s->d) * sizeof *weights);
        for (size_t a = 0; a < lane->anchors; a++) {
            double tail = sites->y[lane->members[a] * sites->outputs + o] -
                          t->at_anchors[(o * s->terms + a) * lanes + l];
            for (size_t c = 0; c < s->terms; c++)
                weights[s->size + c] += lane->coefficients[c][a] * tail;
        }
        fit->deviations[o] = sqrt(t->energies[o * lanes + l] / free_sites(lane));
        for (size_t i = 0; i < lane->held; i++)
            fit->misses[i * sites->outputs + o] =
                sign * weights[s->size - 1 - i] * fit->miss_variances[i];
    }
}

static bool is_close_enough(const struct local_fit *fit, size_t outputs) {
    size_t count = fit->held * outputs;
    return fit->held >= PATCH_HELD / 4 &&
           dot(count, fit->misses, fit->misses) < SMALL_ERROR * SMALL_ERROR * (double)count;
}

/* Tries a menu in the lanes whose bits are set. Returns those in which no setting had a solution
 * that keeps to the rules. */
static unsigned try_menu(const struct run *run, struct worker *w, const struct menu *menu,
                         unsigned wanted) {
    const struct patch_batch *batch = &w->batch;
    unsigned unserved = wanted;
    for (size_t i = 0; i < menu->count && wanted; i++) {
        bool has_diagonal = false;
        solve(run, w, menu->settings[i], wanted);
        for (size_t l = 0; l < batch->kernels->lanes; l++) {
            struct local_fit *fit = &w->fits[l];
            if (!(wanted >> l & 1))
                continue;
            fit->scores[i] = score(run, w, l, menu->settings[i]);
            if (fit->scores[i] >= fit->score - SAME_SCORE)
                continue;
            if (!has_diagonal)
                batch->kernels->held_diagonal(&batch->system, w->attempt.diagonal);
            has_diagonal = true;
            fit->score = fit->scores[i];
            adopt(w, l, menu->settings[i]);
            if (fit->score > DISOBEYING_PENALTY / 2)
                continue;
            unserved &= ~(1U << l);
            if (menu == &run->usual && is_close_enough(fit, batch->sites->outputs))
                wanted &= ~(1U << l);
        }
    }
    return unserved;
}

static void fit_batch(void *user, size_t index, size_t worker) {
    const struct run *run = user;
    const struct local_job *job = run->job;
    struct worker *w = &run->workers[worker];
    size_t first = run->first + index * w->batch.kernels->lanes;
    size_t count = min_size(w->batch.kernels->lanes, run->end - first);
    unsigned loaded = 0;
    if (must_stop(run->fit->ctx))
        return;
    for (size_t l = 0; l < count; l++) {
        struct local_task task = job->task(job->user, first + l);
        struct local_fit *fit = &w->fits[l];
        uint32_t members[PATCH_SIZE];
        fit->count = site_tree_select(job->tree, task.around, job->tree->shape.size, members);
        fit->score = INFINITY;
        if (fit->count == 0)
            continue;
        patch_batch_load(&w->batch, l, members, fit->count, task.own_first, task.own_count);
        fit->held = w->batch.lanes[l].held;
        loaded |= 1U << l;
    }
    try_menu(run, w, &run->full, try_menu(run, w, &run->usual, loaded));
    for (size_t l = 0; l < count; l++)
        job->keep(job->user, first + l, &w->fits[l]);
}

static radial_status worker_new(radial_context *ctx, const struct local_job *job,
                                struct worker *w) {
    const struct sites *sites = &job->tree->sites;
    size_t size = job->tree->shape.size;
    size_t cells = sites->outputs * MAX_LANES;
    TRY(patch_batch_new(ctx, sites, size, job->rules->terms, &w->batch));
    w->attempt.weights = SCRATCH(ctx, double, (cells * size));
    w->attempt.energies = SCRATCH(ctx, double, cells);
    w->attempt.at_anchors = SCRATCH(ctx, double, (cells * PATCH_TERMS));
    for (size_t l = 0; l < MAX_LANES; l++)
        w->fits[l] = (struct local_fit){
            w->batch.lanes[l].members,
            .weights = SCRATCH(ctx, double, sites->outputs *patch_length(size, sites->d)),
            .deviations = SCRATCH(ctx, double, sites->outputs),
            .misses = SCRATCH(ctx, double, sites->outputs *PATCH_HELD)};
    return ctx->status;
}

radial_status local_fits(struct fit *fit, const struct local_job *job) {
    radial_context *ctx = fit->ctx;
    struct pool mark = ctx->scratch;
    size_t lanes = patch_kernels(ctx->isa)->lanes;
    size_t threads = min_size(ctx->threads, 1 + job->count / (2 * lanes));
    struct run run = {fit, job, job->menu ? *job->menu : (struct menu){0}, full_menu(job->rules),
                      .workers = SCRATCH(ctx, struct worker, threads)};
    TRY(ctx->status);
    for (size_t i = 0; i < threads; i++)
        TRY(worker_new(ctx, job, &run.workers[i]));
    for (; run.first < job->count; run.first = run.end) {
        run.end = min_size(job->count, run.first + FITS_PER_POLL);
        if (fit->stopped)
            run.usual.count = min_size(run.usual.count, 1);
        parallel_for(threads, (run.end - run.first + lanes - 1) / lanes, fit_batch, &run);
        TRY(fit_poll(fit));
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
