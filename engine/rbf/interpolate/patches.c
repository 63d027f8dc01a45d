#include "rbf/interpolate/patches.h"

#include "core/sort.h"

#include <string.h>

enum {
    SAMPLE = 64,         /* cells, spread evenly among them all, that try every setting */
    LONGEST_MENU = 5,    /* each setting costs as much as the first */
    MOST_RATIOS = 16384, /* which fix the quantile at 0.99 to a few percent */
    /* The cells that weigh most in the error try the full menu: one in CELLS_PER_HARD, or
     * LEAST_HARD if that is more, provided that they weigh HARDNESS times the mean. */
    CELLS_PER_HARD = 128,
    LEAST_HARD = 64,
    HARDNESS = 4
};

/* The gain in score for each site that earns a setting its place: about the share of the error
 * that it saves. */
static const double LEAST_GAIN = 0.01;

struct sample {
    const struct site_tree *tree;
    double (*scores)[MOST_SETTINGS]; /* for each of the cells */
};

static struct local_task sample_task(const void *user, size_t index) {
    const struct site_tree *tree = ((const struct sample *)user)->tree;
    return cell_task(tree, (2 * index + 1) * tree->partition.cell_count / SAMPLE / 2);
}

static void keep_scores(const void *user, size_t index, const struct local_fit *fit) {
    memcpy(((const struct sample *)user)->scores[index], fit->scores, sizeof fit->scores);
}

/* Turns each score into its regret: by how much, for each site, it exceeds the cell's best. That is
 * capped, so that no one cell decides. */
static void find_regrets(const struct sample *sample, size_t settings) {
    const double MOST_REGRET = 10;
    double sites = (double)(sample->tree->shape.size * sample->tree->sites.outputs);
    for (size_t i = 0; i < SAMPLE; i++) {
        double best = INFINITY;
        for (size_t j = 0; j < settings; j++)
            best = fmin(best, sample->scores[i][j]);
        for (size_t j = 0; j < settings; j++)
            sample->scores[i][j] = fmin((sample->scores[i][j] - best) / sites, MOST_REGRET);
    }
}

/* The setting that leaves the least mean regret, given the cells' regrets so far. */
static size_t best_addition(const struct sample *sample, size_t settings, const double *regrets,
                            double *least) {
    size_t best = 0;
    *least = INFINITY;
    for (size_t j = 0; j < settings; j++) {
        double mean = 0;
        for (size_t i = 0; i < SAMPLE; i++)
            mean += fmin(regrets[i], sample->scores[i][j]) / SAMPLE;
        best = mean < *least - 1e-6 ? j : best; /* rounding is not to choose between equals */
        *least = best == j ? mean : *least;
    }
    return best;
}

/* A sample of the cells tries every setting. From their scores a short menu is picked greedily, as
 * in facility location, for each cell to take the best on it. */
static radial_status choose_menu(struct fit *fit, const struct site_tree *tree,
                                 const struct local_rules *rules, struct menu *out) {
    struct menu full = full_menu(rules);
    struct sample sample = {
        tree, .scores = pool_raw(fit->ctx, &fit->ctx->scratch, SAMPLE, sizeof *sample.scores)};
    double regrets[SAMPLE];
    double before = INFINITY;
    TRY(fit->ctx->status);
    TRY(local_fits(
        fit, &(struct local_job){tree, rules, NULL, SAMPLE, sample_task, keep_scores, &sample}));
    find_regrets(&sample, full.count);
    for (size_t i = 0; i < SAMPLE; i++)
        regrets[i] = INFINITY;
    for (out->count = 0;
         out->count < LONGEST_MENU && (out->count == 0 || !choosing_is_over(fit));) {
        double least = 0;
        size_t best = best_addition(&sample, full.count, regrets, &least);
        if (before - least <= fit_tolerance(fit, LEAST_GAIN))
            break;
        for (size_t i = 0; i < SAMPLE; i++)
            regrets[i] = fmin(regrets[i], sample.scores[i][best]);
        before = least;
        out->settings[out->count++] = full.settings[best];
        TRY(fit_step(fit, tree->sites.count, least));
    }
    return RADIAL_OK;
}

struct fitting {
    const struct site_tree *tree;
    const struct patches *out;
    size_t ratio_step;        /* one patch in this many keeps its ratios */
    const struct keyed *hard; /* the cells to fit; NULL: all */
};

static size_t cell_of(const struct fitting *f, size_t index) {
    return f->hard ? f->hard[index].index : index;
}

static struct local_task patch_task(const void *user, size_t index) {
    const struct fitting *f = user;
    return cell_task(f->tree, cell_of(f, index));
}

static void keep_patch(const void *user, size_t index, const struct local_fit *fit) {
    const struct fitting *f = user;
    const struct surface *s = f->out->surface;
    size_t cell = cell_of(f, index);
    size_t length = s->outputs * patch_length(s->size, s->d);
    struct outcome *outcome = &f->out->outcomes[cell];
    if (isinf(fit->score))
        return;
    *outcome = (struct outcome){fit->setting, true, fit->smooths, fit->leverage};
    s->patches[cell] = fit->patch;
    memcpy(s->members + cell * s->size, fit->members, s->size * sizeof *s->members);
    memcpy(s->weights + cell * length, fit->weights, length * sizeof(double));
    memcpy(s->deviations + cell * s->outputs, fit->deviations, s->outputs * sizeof(double));
    for (size_t i = 0; i < fit->held; i++) {
        double weight = s->site_weights[fit->members[s->size - 1 - i]] *
                        f->tree->cells[cell].count / (double)fit->held;
        for (size_t o = 0; o < s->outputs; o++) {
            double miss = fit->misses[i * s->outputs + o];
            double variance = fit->deviations[o] * fit->deviations[o] * fit->miss_variances[i];
            outcome->weight += weight;
            outcome->squares += weight * miss * miss;
            outcome->variances += weight * variance;
            if (cell % f->ratio_step == 0 && variance > 0)
                f->out->ratios[(cell / f->ratio_step * PATCH_HELD + i) * s->outputs + o] =
                    miss / sqrt(variance);
        }
    }
}

static radial_status begin(radial_context *ctx, const struct fitting *f, size_t terms,
                           struct patches *out) {
    const struct site_tree *tree = f->tree;
    const struct sites *sites = &tree->sites;
    size_t cells = tree->partition.cell_count;
    out->ratio_count = (cells / f->ratio_step + 1) * PATCH_HELD;
    out->ratios = SCRATCH(ctx, double, out->ratio_count * sites->outputs);
    out->outcomes = SCRATCH(ctx, struct outcome, cells);
    out->owner = object_new(ctx, sizeof *out->owner);
    TRY(ctx->status);
    struct surface *s = out->surface = NEW(ctx, &out->owner->pool, struct surface, 1);
    TRY(ctx->status);
    *s = (struct surface){sites->d,         sites->outputs, sites->count,
                          tree->shape.size, terms,          .partition = tree->partition,
                          .inflation = 1};
    for (size_t a = 0; a < s->d; a++)
        s->scales[a] = 1;
    TRY(surface_allocate(ctx, &out->owner->pool, s));
    memcpy(s->partition.nodes, tree->partition.nodes,
           s->partition.node_count * sizeof(struct node));
    partition_measure(&s->partition);
    memcpy(s->sites, sites->x, sites->count * s->d * sizeof(double));
    memcpy(s->site_weights, sites->weights, sites->count * sizeof(double));
    return RADIAL_OK;
}

static radial_status find_hard_cells(radial_context *ctx, struct fitting *f, size_t *count) {
    size_t cells = f->tree->partition.cell_count;
    struct keyed *hard = SCRATCH(ctx, struct keyed, cells);
    double squares = 0;
    TRY(ctx->status);
    for (size_t c = 0; c < cells; c++)
        squares += f->out->outcomes[c].squares;
    *count = 0;
    for (size_t c = 0; c < cells; c++) {
        double share = squares > 0 ? f->out->outcomes[c].squares / squares : 0;
        if (share * (double)cells > HARDNESS || cells <= LEAST_HARD)
            hard[(*count)++] = (struct keyed){-share, .index = c};
    }
    TRY(sort_keyed(ctx, hard, *count));
    *count = min_size(*count, max_size(LEAST_HARD, cells / CELLS_PER_HARD));
    f->hard = hard;
    return RADIAL_OK;
}

radial_status fit_patches(struct fit *fit, const struct site_tree *tree,
                          const struct local_rules *rules, struct patches *out) {
    size_t cells = tree->partition.cell_count;
    struct fitting f = {tree, out, 1 + cells * PATCH_HELD / MOST_RATIOS};
    struct menu menu;
    struct local_job job = {tree, rules, &menu, cells, patch_task, keep_patch, &f};
    TRY(choose_menu(fit, tree, rules, &menu));
    TRY(begin(fit->ctx, &f, rules->terms, out));
    TRY(local_fits(fit, &job));
    for (size_t c = 0; c < cells; c++)
        if (!out->outcomes[c].is_solved)
            return fail_overflow(fit->ctx);
    if (choosing_is_over(fit))
        return RADIAL_OK;
    job.menu = NULL;
    TRY(find_hard_cells(fit->ctx, &f, &job.count));
    return local_fits(fit, &job);
}
