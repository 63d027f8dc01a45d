/*
 * The clusters of the numbers stand, and are divided where their text shows latent classes. Text
 * that depends on nothing therefore changes nothing. Since the numbers may have been cut in the
 * wrong places, the classes of all rows together are a rival, and the better BIC wins.
 * Last, each cluster gets the further components that its text's density needs.
 */
#include "mixture/text/text.h"

#include "mixture/clusters.h"
#include "mixture/select/subsample.h"
#include "mixture/text/divide.h"
#include "mixture/text/family.h"

#include <string.h>

/* The priors' strengths are chosen before the text has had a say in the responsibilities, since a
 * column of many levels would go on to confirm itself. */
static radial_status add_tables(radial_context *ctx, struct classes *c) {
    double evidence = 0;
    TRY(classes_expect(ctx, c, NULL));
    TRY(classes_log_evidence(ctx, c, &evidence));
    return classes_iterate(ctx, c, TABLE_STEPS, TOLERANCE);
}

static size_t count_parameters(const struct classes *c, const struct components *numbers) {
    struct components one = {1, c->gaussians.d, .diagonal = c->gaussians.diagonal};
    size_t each = components_free_parameters(&one) + 1;
    size_t tables = 0;
    size_t moving = 0;
    for (size_t j = 0; j < c->k; j++) {
        tables += c->tables[j] == j;
        moving += c->moves[j];
    }
    size_t count = moving ? c->k * each - 1 : components_free_parameters(numbers);
    for (size_t text = 0; text < c->rows->texts; text++)
        count += (c->rows->first_slots[text + 1] - c->rows->first_slots[text] - 2) *
                 (isinf(c->strengths[text]) ? 1 : tables);
    return count;
}

/* On the scale of a log-likelihood. */
static radial_status measure_bic(radial_context *ctx, struct classes *c,
                                 const struct components *numbers, double *out) {
    TRY(classes_expect(ctx, c, NULL));
    *out =
        c->log_likelihood - (double)count_parameters(c, numbers) / 2 * log1p(c->rows->view.weight);
    return RADIAL_OK;
}

static radial_status try_rival(struct mixture_job *job, const struct components *numbers,
                               struct class_goal goal, struct classes *c) {
    radial_context *ctx = job->fit.ctx;
    struct components pooled = {1, numbers->d, .diagonal = numbers->diagonal};
    struct classes rival;
    bool supported = false;
    double scores[2];
    TRY(components_allocate(ctx, &ctx->scratch, &pooled));
    components_pool(numbers, 0, numbers->k - numbers->background, &pooled, 0);
    pooled.weights[0] = 1;
    TRY(classes_anchor(ctx, c->rows, &pooled, c->floors, false, &rival));
    TRY(classes_divide(job, goal, &rival, &supported));
    if (!supported || (job->k && classes_cluster_count(&rival) != job->k))
        return RADIAL_OK;
    TRY(measure_bic(ctx, c, numbers, &scores[0]));
    TRY(measure_bic(ctx, &rival, numbers, &scores[1]));
    if (scores[1] > scores[0])
        *c = rival;
    return RADIAL_OK;
}

static radial_status search(struct mixture_job *job, const struct components *numbers,
                            struct classes *c) {
    size_t most = job->options.max_k ? job->options.max_k : RADIAL_MAX_SIZE;
    size_t found = classes_cluster_count(c);
    struct class_goal goal = {job->k ? job->k : 1, job->k ? job->k : most, .clusters = true,
                              .among_others = found > 1, .whole = numbers->d == 0};
    bool supported = false;
    TRY(add_tables(job->fit.ctx, c));
    if (found < goal.most && (!job->k || found == 1))
        TRY(classes_divide(job, goal, c, &supported));
    if (found > 1 && (job->k || supported))
        TRY(try_rival(job, numbers, goal, c));
    if (classes_cluster_count(c) < job->k && found == 1)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "k is %zu, but the rows could be divided into only %zu", job->k,
                    classes_cluster_count(c));
    return classes_divide(job, (struct class_goal){1}, c, &supported);
}

static radial_status warm_start(struct mixture_job *job, const struct categories *start,
                                struct classes *c) {
    struct fit *fit = &job->fit;
    size_t limit = fit_iterations(fit, WARM_STEPS);
    memcpy(c->deviances, start->deviances, slot_count(c->rows) * slot_width(c->k) * sizeof(double));
    for (size_t j = 0; j < c->k; j++)
        c->tables[j] = j;
    TRY(classes_expect(fit->ctx, c, NULL));
    for (size_t i = 0; i < limit && !fit->stopped && !fit->converged; i++) {
        double before = c->log_likelihood;
        double evidence = 0;
        if (i == 0)
            TRY(classes_log_evidence(fit->ctx, c, &evidence));
        TRY(classes_iterate(fit->ctx, c, 1, 0));
        fit->converged = i > 0 && fabs(c->log_likelihood - before) <
                                      fit_tolerance(fit, TOLERANCE) * job->view.weight;
        TRY(fit_step(fit, c->k, c->log_likelihood / job->view.weight + job->log_jacobian));
    }
    return RADIAL_OK;
}

/* One step of EM on all rows, if the search had only a sample. */
static radial_status take_all_rows(struct mixture_job *job, const struct mixed_rows *all,
                                   struct classes *c) {
    double evidence = 0;
    if (c->rows->view.rows == all->view.rows || job->fit.stopped)
        return RADIAL_OK;
    c->rows = all;
    TRY(classes_expect(job->fit.ctx, c, NULL));
    TRY(classes_log_evidence(job->fit.ctx, c, &evidence));
    return classes_estimate(job->fit.ctx, c);
}

static radial_status write_shares(radial_context *ctx, const struct classes *c,
                                  struct text_columns *texts) {
    for (size_t text = 0; text < texts->count; text++) {
        radial_category *category = &texts->categories[text];
        size_t levels = category->level_count;
        const double *from = c->shares + c->rows->first_slots[text] * slot_width(c->k);
        double *shares = SCRATCH(ctx, double, (c->k * levels));
        TRY(ctx->status);
        for (size_t j = 0; j < c->k; j++)
            for (size_t l = 0; l < levels; l++)
                shares[j * levels + l] = from[l * slot_width(c->k) + j];
        category->shares = shares;
    }
    return RADIAL_OK;
}

/* A warm start keeps its own levels. */
static radial_status choose_levels(struct mixture_job *job, struct text_columns *texts,
                                   struct categories *out) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture *init = job->options.init;
    texts->categories = SCRATCH(ctx, radial_category, texts->count);
    TRY(ctx->status);
    for (size_t text = 0; text < texts->count; text++)
        if (init)
            texts->categories[text] = init->categories.columns[text];
        else
            TRY(category_of_column(ctx, texts->columns[text], &job->view,
                                   &texts->categories[text]));
    radial_mixture_parameters given = {init ? init->components.k : 1,
                                       .category_count = texts->count,
                                       .categories = texts->categories};
    return categories_prepare(ctx, &ctx->scratch, &given, (const char *[]){NULL}, out);
}

radial_status fit_text(struct mixture_job *job, struct text_columns *texts, struct components *c) {
    radial_context *ctx = job->fit.ctx;
    struct categories categories;
    struct mixed_rows all = {job->view, texts->count};
    struct mixed_rows sample;
    struct classes classes;
    double *floors = SCRATCH(ctx, double, c->d);
    TRY(fit_enforce_limit(&job->fit));
    TRY(choose_levels(job, texts, &categories));
    TRY(categories_encode(ctx, &categories, texts->columns, all.view.rows, &all.slots));
    all.first_slots = categories.first_slots;
    if (c->d > 0)
        TRY(rounding_floors(ctx, &job->view, job->profiles, floors));
    if (job->options.init) {
        TRY(classes_anchor(ctx, &all, c, floors, true, &classes));
        TRY(warm_start(job, &categories, &classes));
        if (job->fit.iterations == 0)
            return RADIAL_OK;
    } else {
        size_t rows = min_size(MOST_SAMPLE, max_size(LEAST_SAMPLE, SAMPLE_CELLS / texts->count));
        TRY(mixed_rows_sample(ctx, &all, max_size(rows, ROWS_FOR_EACH * job->k),
                              job->options.fit.seed, &sample));
        TRY(classes_anchor(ctx, &sample, c, floors, false, &classes));
        TRY(job->init.means ? add_tables(ctx, &classes) : search(job, c, &classes));
        TRY(take_all_rows(job, &all, &classes));
    }
    classes.gaussians.free_parameters = count_parameters(&classes, c);
    *c = classes.gaussians;
    return write_shares(ctx, &classes, texts);
}
