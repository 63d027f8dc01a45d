#include "mixture/em/shape.h"

#include "core/options.h"

#include <string.h>

/* Beyond this many inputs, "auto" does not pay for factorising full matrices. */
enum { MOST_FULL_INPUTS = 512 };

#define NO_ROWS 1e-100

enum { AUTO, FULL, TIED, DIAGONAL, SPHERICAL };

static const struct shape shapes[] = {
    [AUTO] = {"auto", .may_be_diagonal = true, .may_be_full = true},
    [FULL] = {"full", .may_be_full = true},
    [TIED] = {"tied", .may_be_full = true, .shared = true},
    [DIAGONAL] = {"diagonal", .may_be_diagonal = true},
    [SPHERICAL] = {"spherical", .may_be_diagonal = true, .round = true},
};

radial_status shape_choose(radial_context *ctx, const char *name, size_t d, bool shrunk,
                           const struct shape **out) {
    size_t index = AUTO;
    if (name)
        TRY(CHOOSE(ctx, "covariance", name, shapes, &index));
    *out = &shapes[index != AUTO ? index : d > MOST_FULL_INPUTS ? DIAGONAL : shrunk ? AUTO : FULL];
    return RADIAL_OK;
}

const struct shape *shape_of(const struct components *c) {
    return &shapes[c->diagonal ? DIAGONAL : c->shared ? TIED : FULL];
}

size_t shape_free_parameters(const struct shape *shape, size_t k, size_t d) {
    size_t each = shape->round ? 1 : shape->may_be_full ? d * (d + 1) / 2 : d;
    return shape == &shapes[AUTO] ? 0 : k * (1 + d) - 1 + (shape->shared ? 1 : k) * each;
}

void average_out(size_t count, double *values) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    for (size_t i = 0; i < count; i++)
        values[i] = sum / (double)count;
}

static double total_count(const struct moments *m) {
    double total = 0;
    for (size_t j = 0; j < m->k; j++)
        total += m->counts[j];
    return total;
}

void estimate_locations(const struct moments *m, struct components *out) {
    double total = total_count(m);
    out->k = m->k;
    memcpy(out->means, m->means, m->k * m->d * sizeof *m->means);
    for (size_t j = 0; j < m->k; j++)
        out->weights[j] = fmax(m->counts[j] / total, NO_ROWS);
}

void estimate_covariances(const struct shape *shape, const struct moments *m,
                          struct components *out) {
    size_t size = scatter_size(m);
    out->shared = shape->shared;
    out->diagonal = m->diagonal;
    out->free_parameters = shape_free_parameters(shape, m->k, m->d);
    for (size_t j = 0; j < covariance_count(out); j++) {
        bool pooled = shape->shared || m->counts[j] < NO_ROWS;
        double share = 1 / (pooled ? total_count(m) : m->counts[j]);
        double *covariance = memset(covariance_of(out, j), 0, size * sizeof(double));
        for (size_t from = pooled ? 0 : j; from < (pooled ? m->k : j + 1); from++)
            for (size_t i = 0; i < size; i++)
                covariance[i] += share * m->scatters[from * size + i];
        if (shape->round)
            average_out(size, covariance);
    }
}
