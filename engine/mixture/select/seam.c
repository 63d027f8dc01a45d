#include "mixture/select/seam.h"

#include "core/linalg.h"

#include <string.h>

/* At unit variance, the log of a density proportional to exp(-(z / 1.72)^4), less the Gaussian's,
 * has the mean FLAT_GAIN - FLAT_SLOPE kurtosis. */
#define FLAT_GAIN 0.2817
#define FLAT_SLOPE 0.1142

static double bounded(double x, double most) {
    return fmin(fmax(x, -most), most);
}

bool may_touch(const struct components *c, size_t first, size_t second) {
    for (size_t a = 0; a < c->d; a++)
        if (fabs(c->means[first * c->d + a] - c->means[second * c->d + a]) >
            MOST_REACH *
                (sqrt(covariance_entry(c, first, a, a)) + sqrt(covariance_entry(c, second, a, a))))
            return false;
    return true;
}

/* The log of the angular Gaussian density of the offset's direction, over a uniform one, for each
 * input across it. */
static double alignment(const struct pair *p) {
    double stretch = dot(p->model->d, p->offset, p->offset) / p->squared_distance;
    return ((double)p->model->d * log(stretch) - p->log_determinant) / 2 /
           (double)max_size(p->model->d - 1, 1);
}

/* One side's rows along the pair's direction. */
struct projection {
    size_t count;
    const size_t *rows;
    double *t, *w; /* the centred positions, and the weights */
    double weight, variance, fourth;
};

static radial_status project(radial_context *ctx, const struct pair *p, size_t j,
                             const struct subsample *sample, const struct partition *partition,
                             struct projection *out) {
    size_t d = p->model->d;
    size_t count = partition->firsts[j + 1] - partition->firsts[j];
    *out = (struct projection){count, partition->rows + partition->firsts[j],
                               pool_raw(ctx, &ctx->scratch, 2 * count, sizeof(double))};
    TRY(ctx->status);
    out->w = out->t + count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = out->rows[i];
        out->w[i] = sample->weights[row] * fmin(partition->assignments[row].weight, 1);
        out->t[i] = dot(d, p->direction, sample->cells + row * d);
        out->weight += out->w[i];
        sum += out->w[i] * out->t[i];
    }
    for (size_t i = 0; i < count; i++) {
        double t = out->t[i] -= sum / out->weight;
        double term = out->w[i] / out->weight * t * t;
        out->variance += term;
        out->fourth += term * t * t;
    }
    return RADIAL_OK;
}

static double flatness(const struct projection *p) {
    double kurtosis = p->fourth / (p->variance * p->variance);
    return p->weight * (FLAT_GAIN - FLAT_SLOPE * fmin(kurtosis, 3));
}

/* Whether some of the other side's rows come near component j. Along one line, a thin piece may
 * seem to meet a thick one that it only passes. */
static bool is_reached(const struct components *c, size_t j, const struct subsample *sample,
                       const struct projection *other, double *work) {
    double *offset = work + c->d;
    double *factor = memcpy(offset + c->d, covariance_of(c, j), covariance_size(c) * sizeof *work);
    if (isnan(factorise_like(c, factor)))
        return false;
    for (size_t i = 0; i < other->count; i++) {
        for (size_t a = 0; a < c->d; a++)
            offset[a] = sample->cells[other->rows[i] * c->d + a] - c->means[j * c->d + a];
        if (solve_like(c, factor, offset, work) < CONTACT + 2 * (double)c->d)
            return true;
    }
    return false;
}

static radial_status weigh_evidence(radial_context *ctx, const struct pair *p,
                                    const struct subsample *sample, const struct partition *t,
                                    struct seam *seam) {
    const struct components *c = p->model;
    struct projection lines[2];
    double *work = pool_raw(ctx, &ctx->scratch, 2 * c->d + covariance_size(c), sizeof *work);
    TRY(project(ctx, p, p->sides[0], sample, t, &lines[0]));
    TRY(project(ctx, p, p->sides[1], sample, t, &lines[1]));
    double sds[2];
    double weights[2];
    double extent = 0;
    for (size_t i = 0; i < 2; i++) {
        sds[i] = sqrt(pair_variance(p, i));
        weights[i] = c->weights[p->sides[i]];
        extent += fmax(sds[i], sqrt(lines[i].variance));
    }
    if (!(p->squared_distance < MOST_REACH * extent))
        return RADIAL_OK;
    double flat = 0;
    for (size_t i = 0; i < 2; i++) {
        if (!is_reached(c, p->sides[i], sample, &lines[!i], work))
            return RADIAL_OK;
        flat += lines[i].variance > 0 ? flatness(&lines[i]) : 0;
    }
    /* Each of two Gaussians that meet in one mode owns rows that are cut off on one side, whose
     * form is no sign that they are Gaussian. */
    double reach = p->squared_distance / extent;
    bool one_mode = reach > CROSSING_REACH && reach < ONE_MODE_REACH;
    double form = bounded(FLATNESS_WEIGHT * flat, MOST_FLATNESS) +
                  bounded(ALIGNMENT_WEIGHT * alignment(p), MOST_ALIGNMENT);
    struct dip dip = pair_histogram(p, sample, t);
    seam->dip = dip_evidence(&dip, DIP_RATIO);
    seam->shape = level_evidence(&dip, weights, sds, LEVEL_ROWS) +
                  (one_mode ? fmax(form, 0) : form) + INTERCEPT;
    return RADIAL_OK;
}

radial_status seam_examine(radial_context *ctx, struct pair *p, const struct subsample *sample,
                           const struct partition *partition, struct seam *seam) {
    struct pool mark = ctx->scratch;
    seam->dip = INFINITY;
    /* The sum of the sds is at most twice their root mean square, and tails may add to it. */
    if (pair_set(p, seam->sides) && p->squared_distance < 8 * MOST_REACH * MOST_REACH &&
        pair_balance(p))
        TRY(weigh_evidence(ctx, p, sample, partition, seam));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
