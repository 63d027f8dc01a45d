/*
 * A sample of the cells tries every setting. From their scores a short menu is picked greedily,
 * as in facility location, for each cell to take the best on it.
 */
#include "rbf/interpolate/menu.h"

#include <string.h>

enum {
    SAMPLE = 64,     /* cells, spread evenly among them all */
    LONGEST_MENU = 5 /* each setting costs as much as the first */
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

radial_status choose_menu(struct fit *fit, const struct site_tree *tree,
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
