/* logit = inverse temperature x (output + shift), by greatest posterior on the held-out rows. */
#include "rbf/train/calibrate.h"

#include "core/linalg.h"
#include "core/minimise.h"
#include "rbf/train/outputs.h"

#include <string.h>

/* The normal priors of the log of the inverse temperature, and of the shifts. */
struct prior {
    double log_mean, log_sd, shift_sd;
};

/* A fit to 0-or-1 columns may need any steepening; logits are about right as they are. */
static const struct prior OF_SQUARES = {1.5, 3, 0.15};
static const struct prior OF_LOGITS = {0.03, 0.3, 0.03};

struct calibration {
    const struct held_out *held_out;
    struct prior prior;
    double *odds;
};

static double inverse_temperature(const struct calibration *c, const double *x) {
    return exp(c->prior.log_mean + c->prior.log_sd * x[0]);
}

/* x is in the priors' standard deviations. One row's worth of label smoothing keeps classes that
 * never overlap from making the temperature 0. */
static double negative_log_posterior(void *user, const double *x, double *gradient) {
    const struct calibration *c = user;
    const struct view *view = &c->held_out->view;
    size_t classes = view->targets;
    double steepness = inverse_temperature(c, x), smoothing = 1 / (view->weight + 2);
    double total = dot(1 + classes, x, x) / 2, sd = c->prior.shift_sd;
    memcpy(gradient, x, (1 + classes) * sizeof *x);
    for (size_t t = 0; t < view->rows; t++) {
        const double *outputs = c->held_out->outputs + t * classes;
        double weight = gathered_weight(view, t);
        double top = -INFINITY, sum = 0;
        for (size_t k = 0; k < classes; k++)
            top = outputs[k] + sd * x[1 + k] > top ? outputs[k] + sd * x[1 + k] : top;
        for (size_t k = 0; k < classes; k++)
            sum += c->odds[k] = exp(steepness * (outputs[k] + sd * x[1 + k] - top));
        total += weight * log(sum);
        for (size_t k = 0; k < classes; k++) {
            double label = (1 - smoothing) * gathered_cells(view, view->inputs + k)[t] +
                           smoothing / (double)classes;
            double logit = steepness * (outputs[k] + sd * x[1 + k] - top);
            double excess = weight * (c->odds[k] / sum - label);
            total -= weight * label * logit;
            gradient[0] += excess * logit * c->prior.log_sd;
            gradient[1 + k] += excess * steepness * sd;
        }
    }
    return total;
}

radial_status scale_temperature(radial_context *ctx, bool are_logits, struct held_out *held_out,
                                struct network *net) {
    enum { ITERATIONS = 15 };
    size_t classes = net->outputs;
    struct calibration c = {held_out, are_logits ? OF_LOGITS : OF_SQUARES,
                            SCRATCH(ctx, double, classes)};
    double *x = SCRATCH(ctx, double, 1 + classes);
    TRY(ctx->status);
    TRY(minimise(ctx, &(struct objective){1 + classes, negative_log_posterior, NULL, &c},
                 ITERATIONS, x));
    double steepness = inverse_temperature(&c, x);
    for (size_t k = 0; k < classes; k++) {
        double shift = c.prior.shift_sd * x[1 + k];
        net->bias[k] += shift;
        c.odds[k] = steepness;
        for (size_t i = k; i < held_out->view.rows * classes; i += classes)
            held_out->outputs[i] = steepness * (held_out->outputs[i] + shift);
    }
    network_scale(net, c.odds);
    return RADIAL_OK;
}

radial_status calibrate(struct rbf_job *job, struct network *net) {
    if (!job->held_out.outputs)
        TRY(stand_in_training_rows(job, net));
    return scale_temperature(job->fit.ctx, job->gives_logits, &job->held_out, net);
}
