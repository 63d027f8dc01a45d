#include "mixture/select/overlap.h"

#include "core/linalg.h"
#include "mixture/select/valley.h"

enum { MOST_WALLS = 8 };

#define SLIGHT_CHARGE 0.5 /* is not worth a look at the rows */
#define FAR_WALL 2.5      /* standard deviations */

/* Were the charge unbounded by the actual entropy, clusters that cross would dodge it in pieces. */
#define MOST_OVER_ACTUAL 3.0

/* A halo lies this near its core, with this many times its variance, and no dip of this depth. */
#define HALO_DISTANCE 3.0
#define HALO_WIDTH 2.0
#define HALO_DEPTH 1.0

/* The two sides of a border, in the metric of their mean covariance. */
struct pair {
    const struct components *model;
    const size_t *sides;
    double *factor;    /* of that covariance; itself if diagonal */
    double *direction; /* Fisher's discriminant */
    double squared_distance;
    double *middle, *offset;
    /* Rows beyond a wall, where normal . x > bound, do not count towards a valley. */
    double *normals, bounds[MOST_WALLS];
    size_t walls;
};

/* out = covariance^-1 offset, for the offset of a component's mean from the middle. Returns their
 * product, the squared distance. */
static double towards(struct pair *p, size_t j, double *out) {
    const struct components *c = p->model;
    for (size_t a = 0; a < c->d; a++) {
        p->offset[a] = c->means[j * c->d + a] - p->middle[a];
        out[a] = p->offset[a] / (c->diagonal ? p->factor[a] : 1);
    }
    if (!c->diagonal)
        cholesky_solve(c->d, p->factor, 1, out);
    return dot(c->d, out, p->offset);
}

static bool pair_begin(struct pair *p, const size_t sides[2]) {
    const struct components *c = p->model;
    p->sides = sides;
    for (size_t i = 0; i < covariance_size(c); i++)
        p->factor[i] = (covariance_of(c, sides[0])[i] + covariance_of(c, sides[1])[i]) / 2;
    for (size_t a = 0; a < c->d; a++)
        p->middle[a] = (c->means[sides[0] * c->d + a] + c->means[sides[1] * c->d + a]) / 2;
    if (!c->diagonal && !cholesky(c->d, p->factor))
        return false;
    p->squared_distance = 4 * towards(p, sides[1], p->direction);
    return true;
}

/* A third component takes more rows from between the two than from their sides, which would look
 * like a valley. So a wall runs along the pair, through the point where all three meet. */
static void add_wall(struct pair *p, size_t third) {
    size_t d = p->model->d;
    double *normal = p->normals + p->walls * d;
    double half = p->squared_distance / 4;
    double squared = towards(p, third, normal);
    double along = dot(d, p->direction, p->offset);
    double across = sqrt(fmax(squared - along * along / half, 0));
    double bound = fmax((squared - half) / 2, across / 2);
    if (!(bound < FAR_WALL * across))
        return;
    for (size_t a = 0; a < d; a++)
        normal[a] -= along / half * p->direction[a];
    bound += dot(d, normal, p->middle);
    for (size_t i = 0; i < p->walls; i++)
        if (p->bounds[i] == bound) /* it borders both sides */
            return;
    p->bounds[p->walls++] = bound;
}

static double variance_along(const struct components *c, size_t j, const double *direction) {
    const double *covariance = covariance_of(c, j);
    double sum = 0;
    for (size_t a = 0; a < c->d; a++)
        sum += direction[a] * (c->diagonal ? covariance[a] * direction[a]
                                           : dot(c->d, covariance + a * c->d, direction));
    return sum;
}

static double depth_between(struct pair *p, const struct subsample *sample,
                            const struct territory *t) {
    const struct components *c = p->model;
    const size_t *sides = p->sides;
    p->walls = 0;
    for (const struct border *b = t->borders; b < t->borders + t->border_count; b++) {
        bool first = b->sides[0] == sides[0] || b->sides[0] == sides[1];
        bool second = b->sides[1] == sides[0] || b->sides[1] == sides[1];
        if (first != second && p->walls < MOST_WALLS)
            add_wall(p, b->sides[first]);
    }
    struct valley valley = {dot(c->d, p->direction, c->means + sides[0] * c->d),
                            dot(c->d, p->direction, c->means + sides[1] * c->d)};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = t->firsts[sides[side]]; i < t->firsts[sides[side] + 1]; i++) {
            const double *x = sample->cells + t->rows[i] * c->d;
            double weight = sample->weights[t->rows[i]];
            for (size_t wall = 0; wall < p->walls; wall++)
                weight *= dot(c->d, p->normals + wall * c->d, x) <= p->bounds[wall];
            valley_add(&valley, dot(c->d, p->direction, x), weight);
        }
    double rounding = 0;
    for (size_t a = 0; a < c->d; a++)
        rounding += p->direction[a] * p->direction[a] * sample->floors[a];
    return valley_depth(&valley,
                        sqrt(fmin(variance_along(c, sides[0], p->direction),
                                  variance_along(c, sides[1], p->direction))),
                        sqrt(rounding));
}

/* One side is wider than the other in a typical input, or else both in all and along the pair. */
static bool is_nested(const struct pair *p) {
    const struct components *c = p->model;
    if (p->squared_distance >= HALO_DISTANCE * HALO_DISTANCE)
        return false;
    double in_all = 0;
    for (size_t a = 0; a < c->d; a++)
        in_all +=
            log(covariance_entry(c, p->sides[0], a, a) / covariance_entry(c, p->sides[1], a, a));
    double along = log(variance_along(c, p->sides[in_all < 0], p->direction) /
                       variance_along(c, p->sides[in_all >= 0], p->direction));
    return fabs(in_all) > log(HALO_WIDTH) * (along > log(HALO_WIDTH) ? 1 : (double)c->d);
}

static double charge(struct pair *p, const struct subsample *sample, const struct territory *t,
                     double actual) {
    const double *weights = p->model->weights;
    /* Bhattacharyya's overlap; the rest makes it the entropy of equal sides, to 2%. */
    double entropy =
        2 * M_LN2 * sample->view.weight * exp(-p->squared_distance / 8) *
        sqrt(weights[p->sides[0]] * weights[p->sides[1]] / (1 + p->squared_distance / 11));
    entropy = fmin(entropy, MOST_OVER_ACTUAL * actual);
    bool nested = is_nested(p);
    if (!nested && entropy < SLIGHT_CHARGE)
        return entropy;
    double depth = p->squared_distance > 0 ? depth_between(p, sample, t) : 0;
    if (nested && depth < HALO_DEPTH)
        return INFINITY;
    /* The search tries many borders, so the more is at stake, the rarer a valley must be by chance.
     */
    double needed = sqrt(2 * log(fmax(entropy, 10)));
    return entropy * fmin(fmax(needed + 0.5 - depth, 0), 1);
}

radial_status charge_overlaps(radial_context *ctx, const struct subsample *sample,
                              const struct components *model, struct territory *t) {
    struct pool mark = ctx->scratch;
    size_t d = model->d;
    struct pair pair = {model,
                        .factor = SCRATCH(ctx, double, covariance_size(model)),
                        .direction = SCRATCH(ctx, double, d),
                        .middle = SCRATCH(ctx, double, d),
                        .offset = SCRATCH(ctx, double, d),
                        .normals = SCRATCH(ctx, double, (MOST_WALLS * d))};
    for (struct border *b = t->borders; b < t->borders + t->border_count; b++) {
        TRY(check_cancelled(ctx));
        b->charge = pair_begin(&pair, b->sides) ? charge(&pair, sample, t, b->entropy) : 0;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
