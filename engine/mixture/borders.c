#include "mixture/borders.h"

#include "core/linalg.h"
#include "mixture/valley.h"

#include <string.h>

enum { BORDERS_EACH = 8 };

#define SLIGHT 0.5       /* an entropy or a charge that is not worth a closer look */
#define VALLEY_DEPTH 3.0 /* waives a charge; from one standard error less, a part of it */
#define HALO_DISTANCE 3.0
#define HALO_WIDTH 2.0 /* the ratio of the variances */

static void sort_rows(size_t rows, size_t k, struct territory *t) {
    for (size_t i = 0; i < rows; i++)
        t->firsts[t->claims[i].owner]++;
    for (size_t j = 1; j <= k; j++)
        t->firsts[j] += t->firsts[j - 1];
    for (size_t i = rows; i-- > 0;)
        t->rows[--t->firsts[t->claims[i].owner]] = i;
}

static double entropy_at(float margin) {
    if (margin > 12)
        return 0;
    float odds = expf(-margin);
    return logf(1 + odds) + margin * odds / (1 + odds);
}

/* Those of component j begin at starts[j]. */
static void add_border(struct territory *t, const size_t *starts, size_t j, size_t other,
                       double entropy) {
    for (size_t i = starts[other]; other < j && i < starts[other + 1]; i++)
        if (t->borders[i].sides[1] == j) {
            t->borders[i].entropy += entropy;
            return;
        }
    t->borders[t->border_count++] = (struct border){{j, other}, entropy};
}

radial_status territory_map(radial_context *ctx, struct pool *pool, const struct subsample *sample,
                            size_t k, struct territory *t) {
    struct pool mark = ctx->scratch;
    t->rows = pool_raw(ctx, pool, sample->view.rows, sizeof *t->rows);
    t->firsts = NEW(ctx, pool, size_t, k + 1);
    t->borders = NEW(ctx, pool, struct border, BORDERS_EACH * k);
    t->border_count = 0;
    size_t *starts = SCRATCH(ctx, size_t, k + 1);
    double *entropies = SCRATCH(ctx, double, 2 * k);
    TRY(ctx->status);
    double *interest = entropies + k; /* also in a frequent rival that is never a close one */
    sort_rows(sample->view.rows, k, t);
    for (size_t j = 0; j < k && k > 1; starts[++j] = t->border_count) {
        memset(entropies, 0, 2 * k * sizeof *entropies);
        double each = 4 * SLIGHT / (double)max_size(1, t->firsts[j + 1] - t->firsts[j]);
        for (size_t i = t->firsts[j]; i < t->firsts[j + 1]; i++) {
            struct claim claim = t->claims[t->rows[i]];
            double entropy = sample->weights[t->rows[i]] * entropy_at(claim.margin);
            entropies[claim.rival] += entropy;
            interest[claim.rival] += entropy + each;
        }
        for (size_t taken = 0; taken < BORDERS_EACH; taken++) {
            size_t other = j == 0;
            for (size_t i = 0; i < k; i++)
                other = i != j && interest[i] > interest[other] ? i : other;
            if (taken > 0 && interest[other] < SLIGHT)
                break;
            add_border(t, starts, j, other, entropies[other]);
            interest[other] = 0;
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

/* Fisher's discriminant between the two sides, and each one's mean and variance along it. */
struct discriminant {
    double *direction, *work;
    double places[2], variances[2];
};

static bool discriminate(const struct components *c, const size_t sides[2],
                         struct discriminant *f) {
    size_t d = c->d;
    for (size_t i = 0; i < covariance_size(c); i++)
        f->work[i] = (covariance_of(c, sides[0])[i] + covariance_of(c, sides[1])[i]) / 2;
    for (size_t a = 0; a < d; a++)
        f->direction[a] = (c->means[sides[1] * d + a] - c->means[sides[0] * d + a]) /
                          (c->diagonal ? f->work[a] : 1);
    if (!c->diagonal && !cholesky(d, f->work))
        return false;
    if (!c->diagonal)
        cholesky_solve(d, f->work, 1, f->direction);
    for (size_t side = 0; side < 2; side++) {
        const double *covariance = covariance_of(c, sides[side]);
        f->places[side] = dot(d, f->direction, c->means + sides[side] * d);
        f->variances[side] = 0;
        for (size_t a = 0; a < d; a++)
            f->variances[side] +=
                f->direction[a] * (c->diagonal ? covariance[a] * f->direction[a]
                                               : dot(d, covariance + a * d, f->direction));
    }
    return true;
}

static bool one_is_wider(const struct components *c, const size_t sides[2]) {
    double log_ratio = 0;
    for (size_t a = 0; a < c->d; a++)
        log_ratio += log(covariance_entry(c, sides[0], a, a) / covariance_entry(c, sides[1], a, a));
    return fabs(log_ratio) > (double)c->d * log(HALO_WIDTH);
}

static double depth_between(const struct subsample *sample, const struct territory *t,
                            const size_t sides[2], const struct discriminant *f) {
    size_t d = sample->view.inputs;
    struct valley valley = {f->places[0], f->places[1]};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = t->firsts[sides[side]]; i < t->firsts[sides[side] + 1]; i++)
            valley_add(&valley, dot(d, f->direction, sample->cells + t->rows[i] * d),
                       sample->weights[t->rows[i]]);
    return valley_depth(&valley, sqrt(fmin(f->variances[0], f->variances[1])));
}

radial_status charge_overlaps(radial_context *ctx, const struct subsample *sample,
                              const struct components *model, struct territory *t) {
    struct pool mark = ctx->scratch;
    struct discriminant f = {SCRATCH(ctx, double, model->d),
                             SCRATCH(ctx, double, covariance_size(model))};
    for (struct border *b = t->borders; b < t->borders + t->border_count; b++) {
        TRY(check_cancelled(ctx));
        if (!discriminate(model, b->sides, &f))
            continue;
        /* Bhattacharyya's overlap; the rest makes it the entropy of equal sides, to 2%. */
        double squared_distance = f.places[1] - f.places[0];
        b->charge = 2 * M_LN2 * sample->view.weight * exp(-squared_distance / 8) *
                    sqrt(model->weights[b->sides[0]] * model->weights[b->sides[1]] /
                         (1 + squared_distance / 11));
        bool nested =
            squared_distance < HALO_DISTANCE * HALO_DISTANCE && one_is_wider(model, b->sides);
        if (!nested && b->charge < SLIGHT)
            continue;
        double depth = depth_between(sample, t, b->sides, &f);
        b->charge *= nested && depth < 1 ? INFINITY : fmin(fmax(VALLEY_DEPTH - depth, 0), 1);
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
