/*
 * A sample of the cells tries every setting. From their scores a short menu is picked greedily,
 * as in facility location, and each cell then takes the best on it.
 */
#include "rbf/interpolate/patches.h"

#include "core/sort.h"
#include "rbf/interpolate/interpolant.h"

#include <string.h>

enum {
    SAMPLE = 96,        /* cells: half evenly among the sites, and half evenly over the space */
    LARGE_CELLS = 256,  /* a cell with more than one part in this many of the space tries all */
    LONGEST_MENU = 6,   /* each setting costs as much as the first */
    MOST_RATIOS = 16384 /* the errors that calibrate the intervals */
};
/* The gain in score for each site that earns a setting its place: about the share of the error
 * that it saves. */
static const double LEAST_GAIN = 0.01;

/* What a patch reports. */
struct outcome {
    struct setting setting;
    bool is_solved, smooths;
    double squares, weight; /* the weighted sums of its squared leave-one-out errors, and of 1 */
    size_t held;
};

struct fitting {
    struct rbf_job *job;
    const struct site_tree *tree;
    size_t sample[SAMPLE];
    double (*scores)[MOST_SETTINGS]; /* for each of the sample */
    struct menu menu;
    struct surface *surface;
    struct outcome *outcomes;
    size_t ratio_step; /* one patch in this many keeps its errors over their deviations: */
    double *ratios;    /* those patches x PATCH_HELD x outputs */
};

static double share_of_space(const struct site_tree *tree, size_t cell) {
    const struct box *box = &tree->cells[cell].box;
    const struct box *root = &tree->partition.root;
    double share = 1;
    for (size_t a = 0; a < tree->sites.d; a++)
        if (root->high[a] > root->low[a])
            share *= (box->high[a] - box->low[a]) / (root->high[a] - root->low[a]);
    return share;
}

static struct local_task cell_task(const void *user, size_t index) {
    const struct site_tree *tree = ((const struct fitting *)user)->tree;
    const struct cell *cell = &tree->cells[index];
    return (struct local_task){{cell->box, tree->shape.thinning},
                               cell->first,
                               cell->count,
                               .tries_all = share_of_space(tree, index) * LARGE_CELLS > 1};
}

static struct local_task sample_task(const void *user, size_t index) {
    return cell_task(user, ((const struct fitting *)user)->sample[index]);
}

static void keep_scores(const void *user, size_t index, const struct local_fit *fit) {
    memcpy(((const struct fitting *)user)->scores[index], fit->scores, sizeof fit->scores);
}

static void draw_sample(struct fitting *f) {
    size_t cells = f->tree->partition.cell_count;
    size_t half = SAMPLE / 2;
    double passed = share_of_space(f->tree, 0);
    for (size_t i = 0, cell = 0; i < half; i++) {
        while (passed * (double)half < (double)i + 0.5 && cell + 1 < cells)
            passed += share_of_space(f->tree, ++cell);
        f->sample[i] = cell;
        f->sample[half + i] = (2 * i + 1) * cells / SAMPLE;
    }
}

/* The mean amount by which the sample's scores exceed their best, if `setting` joins a menu on
 * which they are `reached`. No one cell may decide it. */
static double regret(const struct fitting *f, size_t settings, const double *reached,
                     size_t setting) {
    double unit = (double)(f->tree->shape.size * f->tree->sites.outputs);
    double sum = 0;
    for (size_t i = 0; i < SAMPLE; i++) {
        double best = INFINITY;
        for (size_t j = 0; j < settings; j++)
            best = fmin(best, f->scores[i][j]);
        sum += fmin((fmin(reached[i], f->scores[i][setting]) - best) / unit, 10);
    }
    return sum / SAMPLE;
}

/* The full menu's first setting always joins, for cells unlike any in the sample. */
static radial_status choose_menu(struct fitting *f, const struct local_rules *rules) {
    struct fit *fit = &f->job->fit;
    struct menu full = full_menu(rules);
    double reached[SAMPLE];
    double before = INFINITY;
    bool has_first = false;
    f->scores = pool_raw(fit->ctx, &fit->ctx->scratch, SAMPLE, sizeof *f->scores);
    TRY(fit->ctx->status);
    draw_sample(f);
    TRY(local_fits(fit,
                   &(struct local_job){f->tree, rules, NULL, SAMPLE, sample_task, keep_scores, f}));
    for (size_t i = 0; i < SAMPLE; i++)
        reached[i] = INFINITY;
    while (f->menu.count < min_size(LONGEST_MENU, fit_iterations(fit, SIZE_MAX)) && !fit->stopped) {
        size_t best = 0;
        double least = INFINITY;
        for (size_t j = 0; j < full.count; j++) {
            double value = regret(f, full.count, reached, j);
            best = value < least ? j : best;
            least = fmin(least, value);
        }
        if (before - least <= fit_tolerance(fit, LEAST_GAIN))
            break;
        for (size_t i = 0; i < SAMPLE; i++)
            reached[i] = fmin(reached[i], f->scores[i][best]);
        before = least;
        has_first |= best == 0;
        f->menu.settings[f->menu.count++] = full.settings[best];
        TRY(fit_step(fit, f->tree->sites.count, least));
    }
    if (!has_first)
        f->menu.settings[f->menu.count++] = full.settings[0];
    return RADIAL_OK;
}

static void keep_patch(const void *user, size_t index, const struct local_fit *fit) {
    const struct fitting *f = user;
    const struct surface *s = f->surface;
    const struct feature *targets = f->job->view.features + s->d;
    size_t length = patch_length(s->size, s->d);
    struct outcome *outcome = &f->outcomes[index];
    if (isinf(fit->score))
        return;
    *outcome = (struct outcome){fit->setting, true, fit->smooths, .held = fit->held};
    s->patches[index] = fit->patch;
    memcpy(s->members + index * s->size, fit->members, s->size * sizeof *s->members);
    for (size_t o = 0; o < s->outputs; o++) {
        double unit = 1 / targets[o].scale;
        for (size_t i = o * length; i < (o + 1) * length; i++)
            s->weights[index * s->outputs * length + i] = fit->weights[i] * unit;
        s->deviations[index * s->outputs + o] = fit->deviations[o] * unit;
        for (size_t i = 0; i < fit->held; i++) {
            double miss = fit->misses[i * s->outputs + o];
            double weight = f->tree->sites.weights[fit->members[s->size - 1 - i]] *
                            f->tree->cells[index].count / (double)fit->held;
            outcome->squares += weight * miss * miss;
            outcome->weight += weight;
            if (index % f->ratio_step == 0)
                f->ratios[(index / f->ratio_step * PATCH_HELD + i) * s->outputs + o] =
                    miss / (fit->deviations[o] * sqrt(fit->miss_variances[i]));
        }
    }
}

/* Errors at the sites say little of those across gaps, so there the probes' take their place. */
static radial_status calibrate_intervals(const struct fitting *f,
                                         const struct probe_errors *between) {
    const struct surface *s = f->surface;
    size_t kept = (s->partition.cell_count - 1) / f->ratio_step + 1;
    size_t most = between ? between->count : kept * PATCH_HELD;
    struct keyed *sizes = SCRATCH(f->job->fit.ctx, struct keyed, most);
    TRY(f->job->fit.ctx->status);
    for (size_t o = 0; o < s->outputs; o++) {
        size_t count = 0;
        for (size_t i = 0; i < most; i++) {
            double size = fabs((between ? between->ratios : f->ratios)[i * s->outputs + o]);
            if (size > 0 && isfinite(size))
                sizes[count++].key = size;
        }
        TRY(sort_keyed(f->job->fit.ctx, sizes, count));
        for (size_t q = 0; q < QUANTILES && count > 0; q++) { /* a new error would be one more */
            size_t rank = (size_t)(quantile_levels[q] * (double)(count + 1));
            s->quantiles[o * QUANTILES + q] = sizes[min_size(count - 1, rank)].key;
        }
    }
    return RADIAL_OK;
}

static bool same_setting(struct setting a, struct setting b) {
    return a.basis == b.basis && a.width == b.width && a.softness == b.softness;
}

/* Lists the settings that were taken, and gives the commonest kernel. */
static enum basis report_settings(const struct fitting *f, const struct local_rules *rules) {
    struct menu full = full_menu(rules);
    size_t counts[MOST_SETTINGS] = {0};
    size_t by_basis[BASIS_COUNT] = {0};
    enum basis commonest = full.settings[0].basis;
    for (size_t p = 0; p < f->tree->partition.cell_count; p++) {
        size_t j = 0;
        while (!same_setting(full.settings[j], f->outcomes[p].setting))
            j++;
        counts[j]++;
        if (++by_basis[full.settings[j].basis] > by_basis[commonest])
            commonest = full.settings[j].basis;
    }
    for (size_t j = 0; j < full.count; j++) {
        if (counts[j] == 0)
            continue;
        struct branch candidate = add_record(f->job->fit.candidates, NULL);
        add_text(candidate, "kernel", basis_rows[full.settings[j].basis].name);
        add_number(candidate, "relative_width", full.settings[j].width);
        add_number(candidate, "relative_ridge", full.settings[j].softness);
        add_count(candidate, "patches", counts[j]);
    }
    return commonest;
}

static radial_status report_outcomes(const struct fitting *f, const struct local_rules *rules,
                                     double *error) {
    struct fit *fit = &f->job->fit;
    size_t patches = f->tree->partition.cell_count;
    size_t smoothing = 0;
    double squares = 0;
    double weight = 0;
    for (const struct outcome *outcome = f->outcomes; outcome < f->outcomes + patches; outcome++) {
        if (!outcome->is_solved)
            return fail_overflow(fit->ctx);
        smoothing += outcome->smooths;
        squares += outcome->squares;
        weight += outcome->weight;
    }
    *error = squares / weight;
    add_count(fit->report, "patches", patches);
    add_number(fit->report, "smoothed", (double)smoothing / (double)patches);
    if (!isnan(rules->ridge))
        add_number(fit->report, "ridge", rules->ridge);
    if (!isnan(rules->ridge) && smoothing > 0)
        fit_note(fit, "ridge_raised", NULL,
                 "the width or ridge left %zu of %zu patches ill-conditioned: there the ridge was "
                 "raised",
                 smoothing, patches);
    return RADIAL_OK;
}

static radial_status begin_surface(struct fitting *f, const double *scales, size_t terms) {
    radial_context *ctx = f->job->fit.ctx;
    struct pool *pool = f->job->fit.report.pool; /* the model's own */
    const struct site_tree *tree = f->tree;
    const struct sites *sites = &tree->sites;
    size_t patches = tree->partition.cell_count;
    struct surface *s = f->job->surface = f->surface = NEW(ctx, pool, struct surface, 1);
    TRY(ctx->status);
    *s = (struct surface){sites->d,         sites->outputs, sites->count,
                          tree->shape.size, terms,          .partition = tree->partition};
    f->ratio_step = 1 + patches * PATCH_HELD / MOST_RATIOS;
    f->ratios = SCRATCH(ctx, double, (patches / f->ratio_step + 1) * PATCH_HELD * s->outputs);
    f->outcomes = SCRATCH(ctx, struct outcome, patches);
    TRY(surface_allocate(ctx, pool, s));
    for (size_t a = 0; a < s->d; a++)
        s->scales[a] = scales[a] * f->job->view.features[a].scale;
    memcpy(s->partition.nodes, tree->partition.nodes,
           s->partition.node_count * sizeof(struct node));
    memcpy(s->sites, sites->x, sites->count * s->d * sizeof(double));
    memcpy(s->site_weights, sites->weights, sites->count * sizeof(double));
    return RADIAL_OK;
}

radial_status fit_patches(struct rbf_job *job, const struct site_tree *tree, const double *scales,
                          const struct local_rules *rules, const struct probe_errors *between,
                          struct network *out, double *error) {
    struct fitting f = {job, tree};
    TRY(choose_menu(&f, rules));
    TRY(begin_surface(&f, scales, rules->terms));
    TRY(local_fits(&job->fit, &(struct local_job){tree, rules, &f.menu, tree->partition.cell_count,
                                                  cell_task, keep_patch, &f}));
    TRY(report_outcomes(&f, rules, error));
    TRY(calibrate_intervals(&f, between));
    job->fit.converged = job->fit.iterations < fit_iterations(&job->fit, SIZE_MAX);
    enum tail tail = rules->terms > 1 ? TAIL_LINEAR : rules->terms ? TAIL_CONSTANT : TAIL_NONE;
    *out =
        (struct network){0, tree->sites.d, tree->sites.outputs, report_settings(&f, rules), tail};
    return network_allocate(job->fit.ctx, &job->fit.ctx->scratch, out);
}
