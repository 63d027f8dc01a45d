/* A network's outputs, for a dataset or for one row. */
#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "rbf/interpolate/surface.h"
#include "rbf/model.h"
#include "rbf/warp.h"

#include <string.h>

/* Exactly one of the destinations is set. */
struct prediction {
    const radial_rbf *net;
    enum isa isa;
    double *matrix;
    double **columns;
    void *classes; /* int32_t codes of texts, or the classes' numbers */
    const double *zeros;
};

static void write_classes(const struct prediction *p, const struct tile *tile, const double *out,
                          double *work) {
    const radial_field *target = p->net->targets.fields;
    gaussian_kernels(p->isa)->best(target->level_count, p->zeros, 1, tile->padded, out, work,
                                   work + TILE_STRIDE);
    for (size_t t = 0; t < tile->rows; t++) {
        if (target->levels)
            ((int32_t *)p->classes)[tile->first + t] = (int32_t)work[t];
        else
            ((double *)p->classes)[tile->first + t] = target->level_values[(int32_t)work[t]];
    }
}

static void predict_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct prediction *p = job;
    size_t outputs = p->net->layer.outputs;
    double *out = work + layer_work_count(&p->net->layer);
    (void)sums;
    layer_outputs(&p->net->layer, p->isa, tile, out, work);
    if (p->classes) {
        write_classes(p, tile, out, work);
        return;
    }
    keep_in_range(p->net, tile->rows, TILE_STRIDE, out);
    if (rbf_classifies(p->net))
        basis_kernels(p->isa)->softmax(outputs, tile->padded, out, NULL);
    for (size_t o = 0; o < outputs; o++, out += TILE_STRIDE) {
        if (p->columns)
            memcpy(p->columns[o] + tile->first, out, tile->rows * sizeof *out);
        for (size_t t = 0; p->matrix && t < tile->rows; t++)
            p->matrix[(tile->first + t) * outputs + o] = out[t];
    }
}

static radial_status run(radial_context *ctx, const radial_dataset *data, struct prediction job) {
    const struct layer *layer = &job.net->layer;
    struct view view;
    job.isa = ctx->isa;
    TRY(rbf_view(ctx, job.net, data, 0, &view));
    return sweep(
        ctx,
        &(struct sweep){&view, predict_tile, &job,
                        .work_count = layer_work_count(layer) + layer->outputs * TILE_STRIDE,
                        .cost = layer_cost(layer)},
        NULL);
}

static radial_status predict_columns(radial_context *ctx, const radial_rbf *net,
                                     const radial_dataset *data, const char *const *names,
                                     radial_dataset **out) {
    double **columns = SCRATCH(ctx, double *, net->layer.outputs);
    *out = dataset_of_numbers(ctx, data->rows, names, net->layer.outputs, columns);
    return run(ctx, data, (struct prediction){net, .columns = columns});
}

static radial_status predict(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                             radial_dataset **out) {
    if (!rbf_classifies(net))
        return predict_columns(ctx, net, data, net->target_names, out);
    const radial_field *target = net->targets.fields;
    struct column column;
    void *classes = column_new(ctx, target->name, target->levels ? RADIAL_TEXT : RADIAL_FLOAT64,
                               data->rows, &column);
    struct dictionary *levels = target->levels ? dictionary_new(ctx) : NULL;
    for (size_t i = 0; levels && i < target->level_count; i++)
        if (dictionary_add(ctx, levels, target->levels[i], strlen(target->levels[i])) != (int32_t)i)
            return fail(ctx, RADIAL_INVALID, "the class '%.100s' is named twice",
                        target->levels[i]);
    column.levels = levels;
    *out = dataset_new(ctx, data->rows, &column, 1);
    return run(ctx, data,
               (struct prediction){net, .classes = classes,
                                   .zeros = SCRATCH(ctx, double, target->level_count)});
}

static radial_status probabilities(radial_context *ctx, const radial_rbf *net,
                                   const radial_dataset *data, radial_dataset **out) {
    const radial_field *target = net->targets.fields;
    if (!rbf_classifies(net))
        return fail(ctx, RADIAL_INVALID,
                    "only a classifier has probabilities: fit with task = \"classify\"");
    const char **names = SCRATCH(ctx, const char *, target->level_count);
    TRY(ctx->status);
    for (size_t i = 0; i < target->level_count; i++)
        names[i] = net->target_names[i] + strlen(target->name) + 1; /* after "target=" */
    return predict_columns(ctx, net, data, names, out);
}

radial_status radial_rbf_predict(radial_context *ctx, const radial_rbf *net,
                                 const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, predict(ctx, net, data, out));
}

radial_status radial_rbf_probabilities(radial_context *ctx, const radial_rbf *net,
                                       const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, probabilities(ctx, net, data, out));
}

radial_status radial_rbf_predict_into(radial_context *ctx, const radial_rbf *net,
                                      const radial_dataset *data, double *out) {
    return CALL(ctx, run(ctx, data, (struct prediction){net, .matrix = out}));
}

static void softmax(size_t count, double *values) {
    double top = values[0];
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        top = values[i] > top ? values[i] : top;
    for (size_t i = 0; i < count; i++)
        sum += values[i] = exp(values[i] - top);
    for (size_t i = 0; i < count; i++)
        values[i] /= sum;
}

static void add_warps(const radial_rbf *net, const double *x, double *out) {
    const struct network *n = &net->network;
    const double *slopes = n->warps.slopes;
    double moved[RADIAL_MAX_INPUTS];
    for (size_t i = 0; i < n->warps.count; i++) {
        for (size_t a = 0; a < n->d; a++, slopes += n->outputs) {
            double value = isnan(x[a]) ? net->centre[a] : x[a], derivative = 0;
            double shift = warp_shift(&n->warps, n->d, i, a, value, &derivative);
            moved[a] = value + shift;
            for (size_t o = 0; o < n->outputs && shift != 0; o++)
                out[o] += slopes[o] * shift;
        }
        basis_kernels(net->isa)->add_row(&net->lanes[1 + i], moved, net->centre, out);
    }
}

void rbf_features_row(const radial_rbf *net, const double *x, double *out) {
    const struct layer *layer = &net->layer;
    for (size_t o = 0; o < layer->outputs; o++) {
        out[o] = layer->bias[o];
        for (size_t a = 0; a < layer->d && layer->tail == TAIL_LINEAR; a++)
            out[o] += isnan(x[a]) ? 0 : layer->slopes[o * layer->d + a] * (x[a] - net->centre[a]);
    }
    if (layer->surface)
        surface_add_row(net, x, out);
    basis_kernels(net->isa)->add_row(net->lanes, x, net->centre, out);
    if (layer->warps.count > 0)
        add_warps(net, x, out);
    keep_in_range(net, 1, 1, out);
    if (rbf_classifies(net))
        softmax(layer->outputs, out);
}

/* Not inlined, so that other networks pay nothing for its large frame. */
static __attribute__((noinline)) void predict_encoded(const radial_rbf *net, const double *x,
                                                      double *out) {
    double features[RADIAL_MAX_INPUTS];
    schema_encode_row(net->inputs, x, features);
    rbf_features_row(net, features, out);
}

void radial_rbf_predict_row(const radial_rbf *net, const double *x, double *out) {
    (net->encodes ? predict_encoded : rbf_features_row)(net, x, out);
}
