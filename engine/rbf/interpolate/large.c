#include "rbf/interpolate/large.h"

#include "core/linalg.h"
#include "core/sort.h"
#include "rbf/interpolate/patches.h"
#include "rbf/interpolate/pooling.h"

#include <float.h>

/* How far a hundred errors may overstate the variance of noise. */
static const double NOISE_MARGIN = 1.3;

/* The ratios, but for zeros, are first scaled up to a mean square of 1: a flat kernel's least ridge
 * inflates the deviations at the sites, but not in holes or at the edges. */
static radial_status set_quantiles(radial_context *ctx, const struct patches *patches,
                                   const struct surface *s) {
    const double *ratios = patches->ratios;
    size_t count = patches->ratio_count;
    struct keyed *sizes = SCRATCH(ctx, struct keyed, count);
    TRY(ctx->status);
    for (size_t o = 0; o < s->outputs; o++) {
        size_t known = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            sizes[known].key = fabs(ratios[i * s->outputs + o]);
            if (sizes[known].key > 0 && isfinite(sizes[known].key))
                squares += pow(sizes[known++].key, 2);
        }
        TRY(sort_keyed(ctx, sizes, known));
        for (size_t q = 0; q < QUANTILES && known > 0; q++) { /* a new error would be one more */
            size_t rank = (size_t)(quantile_levels[q] * (double)(known + 1));
            s->quantiles[o * QUANTILES + q] =
                sizes[min_size(known - 1, rank)].key * fmax(1, sqrt((double)known / squares));
        }
    }
    return RADIAL_OK;
}

/* Of the kriging variances at the probes. */
struct averages {
    double mean, median;
};

static radial_status average_variances(radial_context *ctx, const struct surface *s,
                                       const struct probes *probes, struct averages *out) {
    size_t cells = probes->count * s->outputs;
    double *deviations = SCRATCH(ctx, double, cells);
    struct keyed *sorted = SCRATCH(ctx, struct keyed, cells);
    TRY(surface_deviations(ctx, s, probes->x, probes->count, deviations));
    for (size_t i = 0; i < cells; i++)
        sorted[i].key = fmin(deviations[i] * deviations[i], DBL_MAX);
    TRY(sort_keyed(ctx, sorted, cells));
    *out = (struct averages){dot(cells, deviations, deviations) / (double)cells,
                             sorted[cells / 2].key};
    return RADIAL_OK;
}

static bool same_setting(struct setting a, struct setting b) {
    return a.basis == b.basis && a.width == b.width && a.softness == b.softness;
}

/* Lists the settings that were taken, and gives the commonest kernel. */
static enum basis report_settings(struct fit *fit, const struct patches *patches,
                                  const struct local_rules *rules) {
    struct menu full = full_menu(rules);
    size_t counts[MOST_SETTINGS] = {0};
    size_t by_basis[BASIS_COUNT] = {0};
    enum basis commonest = full.settings[0].basis;
    for (size_t p = 0; p < patches->surface->partition.cell_count; p++) {
        size_t j = 0;
        while (!same_setting(full.settings[j], patches->outcomes[p].setting))
            j++;
        counts[j]++;
        if (++by_basis[full.settings[j].basis] > by_basis[commonest])
            commonest = full.settings[j].basis;
    }
    for (size_t j = 0; j < full.count; j++) {
        if (counts[j] == 0)
            continue;
        struct branch candidate = add_record(fit->candidates, NULL);
        add_text(candidate, "kernel", basis_rows[full.settings[j].basis].name);
        add_number(candidate, "relative_width", full.settings[j].width);
        add_number(candidate, "relative_ridge", full.settings[j].softness);
        add_count(candidate, "patches", counts[j]);
    }
    return commonest;
}

static radial_status report_ridges(struct fit *fit, const struct patches *patches,
                                   const struct local_rules *rules) {
    size_t count = patches->surface->partition.cell_count;
    size_t smoothing = 0;
    struct keyed *ridges = SCRATCH(fit->ctx, struct keyed, count);
    TRY(fit->ctx->status);
    for (size_t p = 0; p < count; p++) {
        smoothing += patches->outcomes[p].smooths;
        ridges[p].key = patches->outcomes[p].smooths ? patches->surface->patches[p].ridge
                                                     : fmax(rules->ridge, 0);
    }
    TRY(sort_keyed(fit->ctx, ridges, count));
    add_count(fit->report, "patches", count);
    add_number(fit->report, "ridge", ridges[count / 2].key);
    if (!isnan(rules->ridge) && smoothing > 0)
        fit_note(fit, "ridge_raised", NULL,
                 "the width or ridge left %zu of %zu patches ill-conditioned: there the ridge was "
                 "raised",
                 smoothing, count);
    return RADIAL_OK;
}

static void restore_units(const struct view *view, const double *scales, struct surface *s) {
    size_t length = patch_length(s->size, s->d);
    for (size_t a = 0; a < s->d; a++)
        s->scales[a] = scales[a] * view->features[a].scale;
    for (size_t row = 0; row < s->partition.cell_count * s->outputs; row++) {
        double unit = 1 / view->features[s->d + row % s->outputs].scale;
        s->deviations[row] *= unit;
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            s->weights[row * length + i] *= unit;
    }
}

/* The least error may lie anywhere, so the typical place must allow for it, whatever a few doubtful
 * ones add to the mean. And a patch learns how the surface varies across the tracks from its
 * half dozen gaps alone, so no quantile is less than that of Student's t with 6 degrees of freedom.
 */
radial_status allow_for_gaps(struct fit *fit, const struct site_tree *tree,
                             const struct local_rules *rules, const struct probes *probes,
                             struct surface *s, double *error) {
    static const double student[QUANTILES] = {0.334, 0.718, 1.440, 1.943, 2.447, 3.707};
    double least = 0;
    struct averages variance, noise;
    TRY(probes_least_error(fit, tree, rules, probes, &least));
    TRY(average_variances(fit->ctx, s, probes, &variance));
    s->inflation = 0;
    TRY(average_variances(fit->ctx, s, probes, &noise));
    *error = fmax(least, variance.mean);
    /* Where nearly all is noise, chance must not make a great factor of the little that is not. */
    double factor =
        (least - NOISE_MARGIN * noise.median) / (variance.median - noise.median + DBL_MIN);
    s->inflation = fmin(fmax(factor, 1), 1 / DBL_EPSILON / DBL_EPSILON);
    for (size_t i = 0; i < s->outputs * QUANTILES; i++)
        s->quantiles[i] = fmax(s->quantiles[i], student[i % QUANTILES]);
    return RADIAL_OK;
}

/* The errors of single rows are known only before any pooling, and so come from `first`. */
static radial_status estimate_errors(struct fit *fit, const struct site_tree *tree,
                                     const struct local_rules *rules, const struct probes *probes,
                                     const struct patches *first, struct surface *s,
                                     struct expected_errors *errors) {
    struct outcome sum = {0};
    for (size_t c = 0; c < tree->partition.cell_count; c++) {
        sum.weight += first->outcomes[c].weight;
        sum.squares += first->outcomes[c].squares;
        sum.variances += first->outcomes[c].variances;
    }
    errors->at_sites = sum.squares / sum.weight;
    if (probes->finds_gaps)
        return allow_for_gaps(fit, tree, rules, probes, s, &errors->between);
    struct averages variance;
    TRY(average_variances(fit->ctx, s, probes, &variance));
    double excess = fmax(variance.mean - sum.variances / sum.weight, 0); /* as in a hole */
    errors->between = errors->at_sites + excess * fmax(sum.squares / sum.variances, 1);
    return RADIAL_OK;
}

radial_status fit_surface(struct rbf_job *job, const struct site_tree *tree, const double *scales,
                          const struct local_rules *rules, const struct probes *probes,
                          struct network *out, struct expected_errors *errors) {
    struct fit *fit = &job->fit;
    struct patches first;
    TRY(fit_patches(fit, tree, rules, &first));
    struct patches last = first;
    if (isnan(rules->ridge) && rules->width == 0 && !job->options.units)
        TRY(pool_noise(fit, tree, rules, &last));
    struct surface *s = job->surface = last.surface;
    if (s->site_count < tree->sites.count)
        fit_note(fit, "rows_pooled", NULL,
                 "noise outweighs the differences between neighbouring rows, which were averaged "
                 "into %zu units",
                 s->site_count);
    TRY(set_quantiles(fit->ctx, &first, s));
    TRY(estimate_errors(fit, tree, rules, probes, &first, s, errors));
    TRY(report_ridges(fit, &last, rules));
    restore_units(&job->view, scales, s);
    fit->converged = !choosing_is_over(fit);
    enum tail tail = rules->terms > 1 ? TAIL_LINEAR : rules->terms ? TAIL_CONSTANT : TAIL_NONE;
    *out = (struct network){0, s->d, s->outputs, report_settings(fit, &last, rules), tail};
    TRY(pool_hold(fit->ctx, fit->report.pool, last.owner)); /* that pool is the model's own */
    return network_allocate(fit->ctx, &fit->ctx->scratch, out);
}
