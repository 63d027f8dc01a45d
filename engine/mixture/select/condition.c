#include "mixture/select/condition.h"

radial_status conditioning_new(struct mixture_job *job, const double *floors,
                               struct conditioning **out) {
    radial_context *ctx = job->fit.ctx;
    struct pool *scratch = &ctx->scratch;
    size_t d = job->view.inputs;
    struct conditioning c = {pool_copy(ctx, scratch, floors, d, sizeof *floors),
                             pool_copy(ctx, scratch, job->profiles, d, sizeof *job->profiles),
                             pool_copy(ctx, scratch, floors, d, sizeof *floors),
                             SCRATCH(ctx, double, d), SCRATCH(ctx, bool, d)};
    TRY(ctx->status);
    TRY(find_derived(ctx, &job->view, job->options.fit.seed, c.derived));
    for (size_t a = 0; a < d; a++) {
        const char *name = job->view.features[a].column->name;
        if (!c.derived[a])
            continue;
        c.floors[a] = c.profiles[a].variance;
        c.reshaped = true;
        fit_note(&job->fit, "column_derived", name,
                 "column '%.100s' follows from earlier columns, so it had no say in the clusters",
                 name);
    }
    *out = pool_copy(ctx, scratch, &c, 1, sizeof c);
    return ctx->status;
}

radial_status condition_sample(radial_context *ctx, struct conditioning *c, struct view *sample) {
    bool first = !c->warps;
    double *blurs = SCRATCH(ctx, double, sample->inputs);
    c->warps = first ? SCRATCH(ctx, struct warp, sample->inputs) : c->warps;
    TRY(hide_atoms(ctx, sample, c->atoms, blurs));
    for (size_t a = 0; a < sample->inputs; a++) {
        TRY(check_cancelled(ctx));
        if (c->warps[a].scale == 0)
            c->floors[a] = fmax(c->floors[a], blurs[a]);
        c->final_floors[a] = fmax(c->final_floors[a], blurs[a]);
        if (first && !c->derived[a] && blurs[a] == 0)
            c->warps[a] = choose_warp(sample, a, &c->profiles[a], &c->floors[a]);
        apply_warp(c->warps[a], sample, a);
        c->reshaped |= c->warps[a].scale > 0;
    }
    return RADIAL_OK;
}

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
