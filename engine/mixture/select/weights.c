#include "mixture/select/weights.h"

/* The effective rows suffice if they are this many, or this share of the rows. */
#define ENOUGH_ROWS 1000.0
#define ENOUGH_SHARE 0.125
enum { MOST_ROOTS = 2 }; /* rows of next to no weight must stay so */

radial_status temper_weights(struct fit *fit, struct view *view) {
    radial_context *ctx = fit->ctx;
    double effective = view->weight;
    double enough = fmin(ENOUGH_ROWS, ENOUGH_SHARE * (double)view->rows);
    for (int root = 0; root < MOST_ROOTS && view->weight < enough; root++) {
        double *weights = SCRATCH(ctx, double, view->rows);
        struct column *column = SCRATCH(ctx, struct column, 1);
        TRY(ctx->status);
        for (size_t t = 0; t < view->rows; t++)
            weights[t] = sqrt(view_weight(view, t));
        *column = (struct column){
            .name = view->weights->name, .cells = (const char *)weights, .stride = sizeof *weights};
        TRY(view_weigh_by(ctx, column, view));
    }
    if (effective < enough)
        fit_note(fit, "weights_tempered", view->weights->name,
                 "the weights are so unequal that the rows count as %.0f; the clusters were looked "
                 "for with a root of them",
                 effective);
    return ctx->status;
}
