#include "mixture/em/regroup.h"

#include <math.h>
#include <string.h>

radial_status moments_allocate(radial_context *ctx, struct pool *pool, struct moments *m) {
    m->counts = NEW(ctx, pool, double, m->k);
    m->means = NEW(ctx, pool, double, m->k * m->d);
    m->scatters = NEW(ctx, pool, double, (m->k * scatter_size(m)));
    return ctx->status;
}

void moments_copy(struct moments *to, size_t j, const struct moments *from, size_t i) {
    to->counts[j] = from->counts[i];
    memmove(to->means + j * to->d, from->means + i * to->d, to->d * sizeof(double));
    memmove(scatter_of(to, j), scatter_of(from, i), scatter_size(to) * sizeof(double));
}

void moments_join(struct moments *to, size_t j, const struct moments *from, size_t i) {
    size_t d = to->d;
    double *mean = to->means + j * d;
    const double *other = from->means + i * d;
    double *scatter = scatter_of(to, j);
    const double *more = scatter_of(from, i);
    double share = from->counts[i] > 0 ? from->counts[i] / (to->counts[j] + from->counts[i]) : 0;
    for (size_t a = 0; a < d; a++)
        for (size_t b = to->diagonal ? a : 0; b < (to->diagonal ? a + 1 : d); b++)
            *scatter++ +=
                *more++ + to->counts[j] * share * ((other[a] - mean[a]) * (other[b] - mean[b]));
    for (size_t a = 0; a < d; a++)
        mean[a] += share * (other[a] - mean[a]);
    to->counts[j] += from->counts[i];
}

void moments_recount(struct moments *m, size_t j, double count) {
    double factor = m->counts[j] > 0 ? count / m->counts[j] : 0;
    double *scatter = scatter_of(m, j);
    for (size_t i = 0; i < scatter_size(m); i++)
        scatter[i] *= factor;
    m->counts[j] = count;
}

void moments_blur(struct moments *m, size_t j, const double *variances) {
    for (size_t a = 0; a < m->d; a++)
        *squares_of(m, j, a) = fmax(*squares_of(m, j, a), 0) + m->counts[j] * variances[a];
}
