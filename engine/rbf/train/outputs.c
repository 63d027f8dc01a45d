#include "rbf/train/outputs.h"

#include "data/sweep.h"
#include "rbf/layer.h"

#include <string.h>

struct evaluation {
    struct layer layer;
    enum isa isa;
    double *matrix;
    size_t rows;
};

static void evaluate_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct evaluation *e = job;
    size_t outputs = e->layer.outputs;
    double *out = work + layer_work_count(&e->layer);
    (void)sums;
    layer_outputs(&e->layer, e->isa, tile, out, work);
    for (size_t o = 0; o < outputs; o++)
        for (size_t t = 0; t < tile->rows; t++)
            e->matrix[(tile->first + t) * outputs + o] = out[o * TILE_STRIDE + t];
}

radial_status network_outputs(radial_context *ctx, const struct network *net,
                              const struct view *view, double **out) {
    struct evaluation e = {.isa = ctx->isa,
                           .matrix = SCRATCH(ctx, double, view->rows * net->outputs)};
    *out = e.matrix;
    TRY(layer_prepare(ctx, &ctx->scratch, net, NULL, &e.layer));
    return sweep(
        ctx,
        &(struct sweep){view, evaluate_tile, &e,
                        .work_count = layer_work_count(&e.layer) + net->outputs * TILE_STRIDE,
                        .cost = layer_cost(&e.layer)},
        NULL);
}

static void activate_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct evaluation *e = job;
    (void)sums;
    for (size_t run = 0; run <= e->layer.warps.count; run++) {
        struct layer_run units = layer_run(&e->layer, e->isa, run, tile, NULL, work);
        for (size_t j = units.first; j < units.end; j++) {
            layer_activations(&e->layer, e->isa, j, 1, &units.tile, work, NULL);
            memcpy(e->matrix + j * e->rows + tile->first, work, tile->rows * sizeof *work);
        }
    }
}

radial_status network_activations(radial_context *ctx, const struct network *net,
                                  const struct view *view, double **out) {
    struct evaluation e = {.isa = ctx->isa,
                           .matrix = *out = SCRATCH(ctx, double, (view->rows * net->units)),
                           .rows = view->rows};
    TRY(layer_prepare(ctx, &ctx->scratch, net, NULL, &e.layer));
    return sweep(ctx,
                 &(struct sweep){view, activate_tile, &e, .work_count = layer_work_count(&e.layer),
                                 .cost = layer_cost(&e.layer)},
                 NULL);
}

radial_status stand_in_training_rows(struct rbf_job *job, const struct network *net) {
    radial_context *ctx = job->fit.ctx;
    TRY(view_sample(ctx, &job->view, 4096, job->options.fit.seed, &job->held_out.view));
    return network_outputs(ctx, net, &job->held_out.view, &job->held_out.outputs);
}
