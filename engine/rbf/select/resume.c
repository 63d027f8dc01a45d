#include "rbf/select/resume.h"

#include "rbf/select/search.h"
#include "rbf/train/outputs.h"
#include "rbf/warped/committee.h"

/* A job whose inputs are the terms of the network on a sample of the rows, centred. `means` has
 * what was taken off. */
static radial_status job_on_terms(const struct rbf_job *job, const struct view *sample,
                                  struct rbf_job *out, double **means) {
    radial_context *ctx = job->fit.ctx;
    const struct network *net = &job->init;
    size_t terms = net->units + (net->tail == TAIL_LINEAR ? net->d : 0), outputs = net->outputs;
    struct column *columns = SCRATCH(ctx, struct column, net->units);
    double *activations = NULL;
    *means = SCRATCH(ctx, double, terms);
    *out = *job;
    out->view = *sample;
    out->view.inputs = terms;
    out->view.features = SCRATCH(ctx, struct feature, terms + outputs);
    TRY(network_activations(ctx, net, sample, &activations));
    for (size_t i = 0; i < net->units * sample->rows; i++) /* too small to have a variance */
        activations[i] = fabs(activations[i]) < 1e-30 ? 0 : activations[i];
    for (size_t i = 0; i < terms + outputs; i++) {
        if (i < net->units)
            columns[i] =
                (struct column){"unit", RADIAL_FLOAT64,
                                (const char *)(activations + i * sample->rows), sizeof(double)};
        out->view.features[i] = i < net->units ? plain_feature(&columns[i])
                                : i < terms    ? sample->features[i - net->units]
                                               : sample->features[net->d + i - terms];
    }
    TRY(view_profile(ctx, &out->view, &out->profiles));
    for (size_t i = 0; i < terms; i++) {
        TRY(feature_standardise(ctx, &out->view.features[i], &out->profiles[i], false));
        (*means)[i] = out->view.features[i].shift;
    }
    return RADIAL_OK;
}

static void add_correction(const struct network *correction, const double *means,
                           struct network *net) {
    size_t outputs = net->outputs;
    for (size_t o = 0; o < outputs; o++) {
        net->bias[o] += correction->bias[o];
        for (size_t i = 0; i < correction->d; i++) {
            double slope = correction->slopes[i * outputs + o];
            net->weights[(i < net->units ? i : i + 1) * outputs + o] += slope; /* over the bias */
            net->bias[o] -= slope * means[i];
        }
    }
}

static radial_status resume(struct rbf_job *job, struct network *out) {
    radial_context *ctx = job->fit.ctx;
    const radial_rbf_options *options = &job->options;
    size_t rows = folds_sample_size(job->view.rows, job->init.units + view_width(&job->view));
    struct rbf_job on_terms;
    struct view sample;
    struct folds folds;
    struct network correction;
    struct warped *learners = NULL;
    double *means = NULL, *outputs = NULL;
    struct plan plan;
    TRY(plan_new(job, &plan)); /* which checks the sizes */
    TRY(view_sample(ctx, &job->view, rows, options->fit.seed, &sample));
    TRY(network_outputs(ctx, &job->init, &sample, &outputs));
    TRY(job_on_terms(job, &sample, &on_terms, &means));
    on_terms.is_series = false;
    TRY(folds_new(&on_terms, rows, MOST_MEMBERS, &folds));
    TRY(warped_search(&on_terms, &folds, (struct warped_plan){0, MOST_MEMBERS, outputs},
                      &learners));
    TRY(warped_network(learners, &correction));
    struct score score = warped_score(learners);
    job->fit = on_terms.fit;
    TRY(network_copy(ctx, &ctx->scratch, &job->init, out));
    add_correction(&correction, means, out);
    double loss = report_candidate(job, out->units, &score);
    job->held_out = score_predictions(&score);
    TRY(view_gather(ctx, &sample, folds.held, folds.validation.rows, &job->held_out.view));
    job->gives_logits = job->fit.converged = true;
    return fit_step(&job->fit, out->units, loss);
}

rbf_method *resume_or_restart(struct rbf_job *job, rbf_method *asked) {
    const radial_rbf_options *o = &job->options;
    struct network *net = &job->init;
    if (!job->classifies && net->warps.count == 0)
        return asked;
    if (asked == train_auto && !o->kernel && !o->tail && !o->width.values && !o->centers.values &&
        !o->center_mixture && isnan(o->ridge))
        return resume;
    /* Outputs fitted to 0-or-1 columns sum to 1, so their biases give away the temperature. Without
     * their warps, units keep only their places. */
    double steepness = 0;
    for (size_t k = 0; k < net->outputs && net->warps.count == 0; k++)
        steepness += net->bias[k];
    for (size_t i = 0; i < network_weight_rows(net) * net->outputs; i++)
        net->weights[i] = steepness >= 1 ? net->weights[i] / steepness : 0;
    net->warps.count = 0;
    return asked;
}
