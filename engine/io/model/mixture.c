/* A mixture, to and from its file. */
#include "core/linalg.h"
#include "core/options.h"
#include "io/model/fields.h"
#include "mixture/model.h"

#include <string.h>

static void write_lower_triangles(struct writer *w, const struct components *c) {
    size_t count = covariance_count(c) * c->d * (c->d + 1) / 2;
    double *packed = pool_raw(w->printer.ctx, &w->printer.ctx->scratch, count, sizeof *packed);
    double *to = packed;
    for (size_t row = 0; packed && row < covariance_count(c) * c->d; row++)
        to = mempcpy(to, c->covariances + row * c->d, (row % c->d + 1) * sizeof *to);
    write_array(w, "covariances", packed, count, 1, c->d);
}

void write_mixture(struct writer *w, const radial_mixture *mix) {
    const struct components *c = &mix->components;
    write_schema(w, "inputs", mix->inputs);
    write_whole(w, "k", (long long)c->k);
    write_flag(w, "shared", c->shared);
    write_flag(w, "diagonal", c->diagonal);
    write_whole(w, "free_parameters", (long long)components_free_parameters(c));
    write_matrix(w, "weights", c->weights, 1, c->k);
    write_matrix(w, "means", c->means, c->k, c->d);
    if (c->diagonal)
        write_matrix(w, "covariances", c->covariances, covariance_count(c), c->d);
    else
        write_lower_triangles(w, c);
}

/* The file has only their lower triangles. */
static const double *read_full_covariances(radial_context *ctx, const radial_value *root,
                                           size_t count, size_t d) {
    const double *from = member_numbers(ctx, root, "covariances", count * d * (d + 1) / 2);
    double *full = pool_raw(ctx, &ctx->scratch, count * d * d, sizeof *full);
    for (size_t j = 0; full && j < count; j++) {
        for (size_t a = 0; a < d; from += ++a)
            memcpy(full + (j * d + a) * d, from, (a + 1) * sizeof *full);
        mirror_lower(d, full + j * d * d);
    }
    return full;
}

radial_status read_mixture(radial_context *ctx, const radial_value *root, radial_mixture **out) {
    radial_mixture *mix = *out = object_new(ctx, sizeof *mix);
    bool shared = member_flag(ctx, root, "shared");
    bool diagonal = member_flag(ctx, root, "diagonal");
    TRY(ctx->status);
    TRY(read_schema(ctx, root, "inputs", &mix->object.pool, &mix->inputs));
    TRY(member_report(ctx, root, &mix->object.pool, &mix->report));
    for (size_t i = 0; i < mix->inputs.count; i++)
        if (mix->inputs.fields[i].level_count > 0)
            return fail(ctx, RADIAL_INVALID, "a mixture's inputs cannot have 'levels'");
    radial_mixture_parameters p = {(size_t)member_whole(ctx, root, "k", 1, RADIAL_MAX_SIZE),
                                   schema_width(mix->inputs), .shared = shared,
                                   .diagonal = diagonal};
    size_t count = shared ? 1 : p.k;
    p.free_parameters = (size_t)member_whole(ctx, root, "free_parameters", 0, (long long)MAX_COUNT);
    p.weights = member_numbers(ctx, root, "weights", p.k);
    p.means = member_numbers(ctx, root, "means", p.k * p.inputs);
    p.covariances = diagonal ? member_numbers(ctx, root, "covariances", count * p.inputs)
                             : read_full_covariances(ctx, root, count, p.inputs);
    TRY(ctx->status);
    return mixture_finish(ctx, mix, &p);
}
