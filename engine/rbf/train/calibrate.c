/* logit = sharpness (output + shift), by greatest likelihood on the trial. */
#include "rbf/train/calibrate.h"

#include "core/linalg.h"
#include "core/minimise.h"
#include "rbf/train/outputs.h"

#include <string.h>

struct calibration {
    const struct trial *trial;
    double *odds;
};

/* Of the shifts' prior: they move a boundary only on good evidence. */
static const double SHIFT_SD = 0.15;

/* x holds ln sharpness, then the shifts in units of SHIFT_SD. One row's worth of doubt is spread
 * over the labels, or classes that never overlap would make the sharpness infinite. */
static double surprise(void *user, const double *x, double *gradient) {
    const struct calibration *c = user;
    const struct view *view = &c->trial->view;
    size_t classes = view->targets;
    double sharpness = 1 + exp(x[0]), doubt = 1 / (view->weight + 2);
    double total = dot(classes, x + 1, x + 1) / 2;
    memcpy(gradient, x, (1 + classes) * sizeof *x);
    gradient[0] = 0;
    for (size_t t = 0; t < view->rows; t++) {
        const double *outputs = c->trial->outputs + t * classes;
        double weight = gathered_weight(view, t);
        double top = -INFINITY, sum = 0;
        for (size_t k = 0; k < classes; k++)
            top = fmax(top, outputs[k] + SHIFT_SD * x[1 + k]);
        for (size_t k = 0; k < classes; k++)
            sum += c->odds[k] = exp(sharpness * (outputs[k] + SHIFT_SD * x[1 + k] - top));
        total += weight * log(sum);
        for (size_t k = 0; k < classes; k++) {
            double label =
                (1 - doubt) * gathered_cells(view, view->inputs + k)[t] + doubt / (double)classes;
            double score = outputs[k] + SHIFT_SD * x[1 + k] - top;
            double excess = weight * (c->odds[k] / sum - label);
            total -= weight * label * sharpness * score;
            gradient[0] += excess * score * (sharpness - 1);
            gradient[1 + k] += excess * sharpness * SHIFT_SD;
        }
    }
    return total;
}

static radial_status least_surprise(radial_context *ctx, const struct trial *trial, double **x,
                                    double *least) {
    size_t classes = trial->view.targets;
    struct calibration c = {trial, SCRATCH(ctx, double, classes)};
    double *gradient = SCRATCH(ctx, double, 1 + classes);
    *x = SCRATCH(ctx, double, 1 + classes);
    TRY(ctx->status);
    (*x)[0] = 1;
    TRY(minimise(ctx, &(struct objective){1 + classes, surprise, NULL, &c}, 25, *x));
    *least = surprise(&c, *x, gradient);
    return RADIAL_OK;
}

radial_status calibrated_loss(radial_context *ctx, const struct trial *trial, double *loss) {
    double *x = NULL;
    return least_surprise(ctx, trial, &x, loss);
}

/* Outputs fitted to 0-or-1 columns sum to 1 everywhere, and the shifts to 0. */
void uncalibrate(struct network *net) {
    double sharpness = 0;
    for (size_t k = 0; k < net->outputs; k++)
        sharpness += net->bias[k];
    for (size_t i = 0; i < (net->units + 1 + net->d) * net->outputs; i++)
        net->weights[i] = sharpness >= 1 ? net->weights[i] / sharpness : 0;
}

radial_status calibrate(struct rbf_job *job, struct network *net) {
    double *x = NULL;
    double loss = 0;
    if (!job->trial.outputs)
        TRY(trial_on_training_rows(job, net));
    TRY(least_surprise(job->fit.ctx, &job->trial, &x, &loss));
    for (size_t k = 0; k < net->outputs; k++)
        net->bias[k] += SHIFT_SD * x[1 + k];
    for (size_t i = 0; i < (net->units + 1 + net->d) * net->outputs; i++)
        net->weights[i] *= 1 + exp(x[0]);
    return RADIAL_OK;
}
