#include "rbf/train/centers.h"

#include "kmeans/kmeans.h"
#include "rbf/train/outputs.h"

#include <string.h>

static radial_status first_rows(radial_context *ctx, const struct view *view, size_t units,
                                struct view *out) {
    return view_slice(ctx, view, 0, min_size(view->rows, max_size(2048, 32 * units)), out);
}

/* Leaves each row's weighted squared error at the start of `outputs`, and returns their sum. */
static double square_errors(const struct view *view, double *outputs, double *row) {
    double total = 0;
    for (size_t t = 0; t < view->rows; t++) {
        double weight = view_row(view, t, row);
        double error = 1e-300;
        for (size_t o = 0; o < view->targets; o++) {
            double miss = outputs[t * view->targets + o] - row[view->inputs + o];
            error += weight * miss * miss;
        }
        total += outputs[t] = error;
    }
    return total;
}

/* Moves the shared scales, with which new units start, towards what the old units have learnt. */
static void share_scales(struct draft *draft, size_t units) {
    for (size_t a = 0; a < draft->net.d && units > 0; a++) {
        double shift = 0;
        for (size_t j = 0; j < units; j++)
            shift += 0.5 * draft_scales(draft, j)[a] / (double)units;
        draft->nonlinear[a] += shift;
        for (size_t j = 0; j < units; j++)
            draft_scales(draft, j)[a] -= shift;
    }
}

/* The log of the factor by which the shared scales must grow for the units just to tile the inputs,
 * counting only the dimensions that those scales give weight to. */
static double crowding(const struct rbf_job *job, const struct draft *draft) {
    double sum = 0;
    double squares = 0;
    for (size_t a = 0; a < draft->net.d; a++) {
        double extent = exp(2 * draft->nonlinear[a]) * job->profiles[a].variance;
        sum += extent;
        squares += extent * extent;
    }
    return log((double)draft->net.units) * squares / (sum * sum) + log(0.6 / sqrt(sum));
}

radial_status centers_on_errors(struct rbf_job *job, const struct view *view, size_t units,
                                struct random *random, struct draft *draft) {
    radial_context *ctx = job->fit.ctx;
    struct network old = draft->net;
    TRY(draft_copy(ctx, draft, units, draft));
    struct pool mark = ctx->scratch;
    struct view rows;
    double *errors = NULL;
    double *row = SCRATCH(ctx, double, view_width(view));
    TRY(first_rows(ctx, view, units, &rows));
    TRY(network_outputs(ctx, &old, &rows, &errors));
    double per_unit = square_errors(&rows, errors, row) / (double)(units - old.units);
    share_scales(draft, old.units);
    bool narrows = old.units > 0 && !job->width;
    double least = narrows ? 0.5 : 0;
    double most = narrows ? fmax(least, crowding(job, draft)) : 0;
    /* A row that is owed several units passes them on to the next, which is as good as random. */
    double owed = random_uniform(random);
    for (size_t t = 0, j = old.units; j < units; t = (t + 1) % rows.rows) {
        owed += errors[t] / per_unit;
        if (owed < 1)
            continue;
        view_row(&rows, t, row);
        double narrowing = least + (most - least) * random_uniform(random);
        for (size_t a = 0; a < old.d; a++) {
            draft_center(draft, j)[a] = row[a];
            draft_scales(draft, j)[a] = narrowing;
        }
        owed -= 1;
        j++;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status centers_on_clusters(struct rbf_job *job, const struct view *view, size_t units,
                                  struct random *random, struct draft *draft) {
    radial_context *ctx = job->fit.ctx;
    size_t d = view->inputs;
    TRY(draft_copy(ctx, draft, units, draft));
    struct pool mark = ctx->scratch;
    struct view rows;
    struct centres centres;
    /* The scales that suited fewer units are too uneven for more, so go half way back. */
    struct draft fresh;
    TRY(draft_new(job, units, &fresh));
    for (size_t a = 0; a < d; a++)
        draft->nonlinear[a] = (draft->nonlinear[a] + fresh.nonlinear[a]) / 2;
    TRY(first_rows(ctx, view, units, &rows));
    for (size_t a = 0; a < d; a++)
        rows.features[a].scale = exp(draft->nonlinear[a]);
    TRY(centres_new(ctx, units, d, NULL, &centres));
    TRY(kmeans(ctx, &rows, 10, random, &centres));
    for (size_t j = 0; j < units; j++)
        for (size_t a = 0; a < d; a++)
            draft_center(draft, j)[a] = centres.means[j * d + a] / rows.features[a].scale;
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status centers_as_given(struct rbf_job *job, struct draft *out) {
    const struct network *init = job->centers.means ? NULL : &job->init;
    size_t units = init ? init->units : job->centers.k, d = job->view.inputs;
    TRY(draft_new(job, units, out));
    TRY(draft_copy(job->fit.ctx, out, units, out));
    for (size_t j = 0; j < units; j++) {
        memcpy(draft_center(out, j), (init ? init->centers : job->centers.means) + j * d,
               d * sizeof(double));
        for (size_t a = 0; a < d && init && !job->width; a++)
            draft_scales(out, j)[a] = -log(init->widths[j * d + a]) - out->nonlinear[a];
    }
    if (init && !job->width && init->basis == job->basis)
        out->ridge.prior = init->weights;
    return RADIAL_OK;
}
