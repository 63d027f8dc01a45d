#include "mixture/select/pair.h"

#include "core/linalg.h"

enum { BALANCING_STEPS = 3 }; /* of a fixed-point iteration that settles quickly */

double factorise_like(const struct components *c, double *matrix) {
    if (!c->diagonal)
        return cholesky(c->d, matrix) ? cholesky_log_determinant(c->d, matrix) : NAN;
    double sum = 0;
    for (size_t a = 0; a < c->d; a++)
        sum += log(matrix[a]);
    return sum;
}

double solve_like(const struct components *c, const double *factor, const double *x,
                  double *solved) {
    for (size_t a = 0; a < c->d; a++)
        solved[a] = c->diagonal ? x[a] / factor[a] : x[a];
    if (!c->diagonal)
        cholesky_solve(c->d, factor, 1, solved);
    return dot(c->d, x, solved);
}

radial_status pair_new(radial_context *ctx, const struct components *model, struct pair *out) {
    *out = (struct pair){model, .offset = SCRATCH(ctx, double, model->d),
                         .factor = SCRATCH(ctx, double, covariance_size(model)),
                         .direction = SCRATCH(ctx, double, model->d)};
    return ctx->status;
}

static bool blend_covariances(struct pair *p, double second_share) {
    const struct components *c = p->model;
    const double *first = covariance_of(c, p->sides[0]);
    const double *second = covariance_of(c, p->sides[1]);
    for (size_t i = 0; i < covariance_size(c); i++)
        p->factor[i] = (1 - second_share) * first[i] + second_share * second[i];
    if (isnan(p->log_determinant = factorise_like(c, p->factor)))
        return false;
    p->squared_distance = solve_like(c, p->factor, p->offset, p->direction);
    return true;
}

bool pair_set(struct pair *p, const size_t sides[2]) {
    const struct components *c = p->model;
    p->sides[0] = sides[0];
    p->sides[1] = sides[1];
    for (size_t a = 0; a < c->d; a++)
        p->offset[a] = c->means[sides[1] * c->d + a] - c->means[sides[0] * c->d + a];
    return blend_covariances(p, 0.5);
}

bool pair_balance(struct pair *p) {
    bool regular = p->squared_distance > 0;
    for (int step = 0; step < BALANCING_STEPS && regular && !p->model->shared; step++)
        regular = blend_covariances(p, 1 / (1 + sqrt(pair_variance(p, 1) / pair_variance(p, 0))));
    return regular;
}

double pair_variance(const struct pair *p, size_t side) {
    const struct components *c = p->model;
    const double *direction = p->direction;
    const double *covariance = covariance_of(c, p->sides[side]);
    double sum = 0;
    for (size_t a = 0; a < c->d; a++)
        sum += direction[a] * (c->diagonal ? covariance[a] * direction[a]
                                           : dot(c->d, covariance + a * c->d, direction));
    return sum;
}

struct dip pair_histogram(const struct pair *p, const struct subsample *sample,
                          const struct partition *t) {
    const struct components *c = p->model;
    struct dip dip = {dot(c->d, p->direction, c->means + p->sides[0] * c->d),
                      dot(c->d, p->direction, c->means + p->sides[1] * c->d)};
    double per_bin = DIP_SPAN / (dip.to - dip.from);
    for (const size_t *j = p->sides; j < p->sides + 2; j++)
        for (size_t i = t->firsts[*j]; i < t->firsts[*j + 1]; i++) {
            const double *x = sample->cells + t->rows[i] * c->d;
            double position = 0;
            for (size_t a = 0; a < c->d; a++) /* a call of dot would cost more than most rows */
                position += p->direction[a] * x[a];
            double bin = (position - dip.from) * per_bin + (DIP_SPAN + 1) / 2.0;
            if (bin >= 0 && bin < DIP_BINS)
                dip.bins[(int)bin] += sample->weights[t->rows[i]];
        }
    for (size_t a = 0; a < c->d; a++)
        dip.rounding += p->direction[a] * p->direction[a] * sample->floors[a];
    dip.rounding = sqrt(dip.rounding);
    return dip;
}
