/*
 * A cut through a share s of the rows, at which the two means explain a share R of a line's
 * variance, gains -ln(1 - R) / 2 in log-likelihood for each row, and costs the entropy of s. These
 * figures only choose the moves to try; the criterion judges them after EM.
 */
#include "mixture/select/cut.h"

#include "core/linalg.h"

#include <string.h>

enum {
    BINS = 32,          /* the places on a line at which a cut is tried */
    LEAST_ROWS = 4,     /* of a piece that is cut again */
    POWER_STEPS = 8,    /* of a power iteration: the axis need only be roughly right */
    ROWS_PER_INPUT = 8, /* with fewer, whitening makes clusters of noise */
    MOST_WHITENED = 64  /* inputs, beyond which whitening costs more than EM */
};

/* Cutting a Gaussian anywhere gains about this share of the entropy of the two sides. */
#define GAUSSIAN_GAIN 0.7
#define GAUSSIAN_SLACK 0.03 /* by which that share varies with the place of the cut */
#define SHARPER 0.005       /* a gain in excess that is worth another turn */

/* Standard errors of the excess: for cutting a piece again, and for calling a component a misfit.
 */
#define WORTH_CUTTING 2.0
#define CLEAR_MISFIT 3.0

struct cut {
    double threshold;
    double entropy; /* of the two sides' shares */
    /* Per row: the log-likelihood gained by giving each side a mean, beyond a Gaussian's gain. */
    double excess;
};

struct pursuit {
    size_t n, d;
    const double *floors;
    double *z, *w; /* the centred rows, an input after another, and their weights */
    double weight;
    double *variances;
    double *whitener; /* F, with F'F the inverse covariance; NULL: the variances serve */
    double *direction, *spare;
    double *line, *best_line; /* a number for each row */
    struct cut best;
};

static double weighted_dot(size_t n, const double *w, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += w[i] * a[i] * b[i];
    return sum;
}

static radial_status pursuit_begin(radial_context *ctx, const struct subsample *sample,
                                   const size_t *rows, size_t n, struct pursuit *p) {
    size_t d = sample->view.inputs;
    double *memory = pool_raw(ctx, &ctx->scratch, (d + 3) * n + 3 * d, sizeof *memory);
    TRY(check_cancelled(ctx));
    double *vectors = memory + (d + 3) * n;
    *p = (struct pursuit){n,
                          d,
                          sample->floors,
                          .w = memory,
                          .line = memory + n,
                          .best_line = memory + 2 * n,
                          .z = memory + 3 * n,
                          .variances = vectors,
                          .direction = vectors + d,
                          .spare = vectors + 2 * d,
                          .best.excess = -INFINITY};
    for (size_t i = 0; i < n; i++) {
        p->weight += p->w[i] = sample->weights[rows[i]];
        p->line[i] = 1;
        for (size_t a = 0; a < d; a++)
            p->z[a * n + i] = sample->cells[rows[i] * d + a];
    }
    for (size_t a = 0; a < d; a++) {
        double *z = p->z + a * n;
        double mean = weighted_dot(n, p->w, z, p->line) / p->weight;
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            z[i] -= mean;
        p->variances[a] = weighted_dot(n, p->w, z, z) / p->weight + p->floors[a];
    }
    return RADIAL_OK;
}

/* Finds the best threshold on a centred line, and keeps it if it is the best so far. */
static void try_line(struct pursuit *p, const double *line, double floor) {
    double low = 0;
    double high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < p->n; i++) {
        low = line[i] < low ? line[i] : low;
        high = line[i] > high ? line[i] : high;
    }
    double per_bin = (BINS - 1e-6) / (high - low);
    double variance = weighted_dot(p->n, p->w, line, line) / p->weight + floor;
    if (!(per_bin < INFINITY && variance < INFINITY))
        return;
    double weights[BINS] = {0};
    double sums[BINS] = {0};
    for (size_t i = 0; i < p->n; i++) {
        int bin = (int)((line[i] - low) * per_bin);
        weights[bin] += p->w[i];
        sums[bin] += p->w[i] * line[i];
    }
    struct cut best = p->best;
    double share = 0;
    double sum = 0;
    for (int bin = 0; bin < BINS - 1; bin++) {
        share += weights[bin] / p->weight;
        sum += sums[bin] / p->weight;
        double explained = sum * sum / (share * (1 - share) * variance);
        /* Bounds on the two logarithms spare most of them. */
        if (weights[bin] == 0 || share > 1 - 1e-9 ||
            explained / sqrt(1 - explained) / 2 - GAUSSIAN_GAIN * 4 * M_LN2 * share * (1 - share) <
                best.excess)
            continue;
        double entropy = -share * log(share) - (1 - share) * log(1 - share);
        double excess = -log(fmax(1 - explained, 1e-12)) / 2 - GAUSSIAN_GAIN * entropy;
        if (excess > best.excess)
            best = (struct cut){low + (bin + 1) / per_bin, entropy, excess};
    }
    if (best.excess > p->best.excess)
        memcpy(p->best_line, line, p->n * sizeof *line);
    p->best = best;
}

static void project(struct pursuit *p) {
    double *restrict line = memset(p->line, 0, p->n * sizeof *line);
    for (size_t a = 0; a < p->d; a++) {
        double along = p->direction[a];
#pragma omp simd
        for (size_t i = 0; i < p->n; i++)
            line[i] += along * p->z[a * p->n + i];
    }
}

static void try_direction(struct pursuit *p) {
    project(p);
    try_line(p, p->line, weighted_dot(p->d, p->floors, p->direction, p->direction));
}

/* direction = F' whitened */
static void unwhiten(struct pursuit *p, const double *whitened) {
    for (size_t a = 0; a < p->d; a++) {
        p->direction[a] = 0;
        for (size_t b = a; b < p->d; b++)
            p->direction[a] += p->whitener[b * p->d + a] * whitened[b];
    }
}

/* The direction along which the rows best predict `line`. */
static void regress(struct pursuit *p) {
    size_t d = p->d;
    for (size_t a = 0; a < d; a++)
        p->direction[a] = weighted_dot(p->n, p->w, p->z + a * p->n, p->line) / p->weight /
                          (p->whitener ? 1 : p->variances[a]);
    for (size_t a = 0; p->whitener && a < d; a++)
        p->spare[a] = dot(a + 1, p->whitener + a * d, p->direction);
    if (p->whitener)
        unwhiten(p, p->spare);
}

/* Turns the best cut towards the discriminant of its own two sides. */
static void sharpen(struct pursuit *p, int steps) {
    for (double before = -INFINITY; steps-- > 0 && p->best.excess > before + SHARPER;) {
        before = p->best.excess;
        for (size_t i = 0; i < p->n; i++)
            p->line[i] = p->best_line[i] > p->best.threshold;
        regress(p);
        try_direction(p);
    }
}

static void try_principal_axis(struct pursuit *p) {
    for (size_t i = 0; i < p->n; i++)
        p->line[i] = (double)(i * i * 2654435761U % 4093) - 2000; /* any start will do */
    for (int step = 0; step < POWER_STEPS; step++) {
        if (step > 0)
            project(p);
        regress(p);
    }
    try_direction(p);
    sharpen(p, 2);
}

/* A power iteration on the third moments. Unequal halves can have a Gaussian's kurtosis. */
static void try_skew_axis(struct pursuit *p) {
    for (int step = 0; step < POWER_STEPS; step++) {
        regress(p);
        project(p);
        double scale = p->weight / (weighted_dot(p->n, p->w, p->line, p->line) + 1e-300);
        for (size_t i = 0; i < p->n; i++)
            p->line[i] *= p->line[i] * scale;
    }
    try_direction(p);
}

/* Clusters that lie side by side hide from the variance, but not from the fourth moments of the
 * whitened rows (Cardoso 1989): the least kurtosis shows halves, the greatest a small group. */
static radial_status try_whitened_axes(radial_context *ctx, struct pursuit *p) {
    size_t n = p->n;
    size_t d = p->d;
    double *factor = SCRATCH(ctx, double, (2 * d + 1) * d);
    double *y = pool_raw(ctx, &ctx->scratch, 2 * n * d, sizeof *y);
    TRY(check_cancelled(ctx));
    double *weighted = y + n * d;
    double *axes = factor + d * d;
    for (size_t a = 0; a < d; a++)
        for (size_t i = 0; i < n; i++)
            weighted[a * n + i] = p->w[i] * p->z[a * n + i];
    multiply(d, d, n, 1 / p->weight, weighted, false, p->z, true, 0, factor);
    for (size_t a = 0; a < d; a++)
        factor[a * d + a] = p->variances[a] * (1 + 1e-9);
    if (!cholesky(d, factor))
        return RADIAL_OK;
    lower_invert(d, p->whitener = factor);
    multiply(d, n, d, 1, factor, false, p->z, false, 0, y);
    memset(p->line, 0, n * sizeof *p->line);
    for (size_t a = 0; a < d; a++)
        for (size_t i = 0; i < n; i++)
            p->line[i] += y[a * n + i] * y[a * n + i];
    for (size_t a = 0; a < d; a++)
        for (size_t i = 0; i < n; i++)
            weighted[a * n + i] = p->w[i] * p->line[i] * y[a * n + i];
    multiply(d, d, n, 1 / p->weight, weighted, false, y, true, 0, axes);
    TRY(symmetric_eigen(ctx, d, axes, axes + d * d));
    if (d > 2)
        try_skew_axis(p);
    for (size_t i = 0; i < d; i++)
        if (i < 2 || i == d - 1) {
            unwhiten(p, axes + i * d);
            try_direction(p);
        }
    sharpen(p, 4);
    return RADIAL_OK;
}

struct halves {
    struct cut cut;
    size_t left; /* rows; 0 if they were not parted */
    double weights[2];
};

static void part_rows(const struct pursuit *p, size_t *rows, struct halves *out) {
    double *line = p->best_line;
    for (size_t i = 0; i < p->n; i++) {
        out->weights[line[i] > p->best.threshold] += p->w[i];
        size_t row = rows[i];
        if (line[i] <= p->best.threshold) {
            rows[i] = rows[out->left];
            rows[out->left++] = row;
        }
    }

    out->left = out->left < p->n ? out->left : 0;
}

static radial_status halve(radial_context *ctx, const struct subsample *sample, size_t *rows,
                           size_t n, struct halves *out) {
    struct pool mark = ctx->scratch;
    struct pursuit p;
    TRY(pursuit_begin(ctx, sample, rows, n, &p));
    if (p.d > 1)
        try_principal_axis(&p);
    TRY(check_cancelled(ctx));
    for (size_t a = 0; a < p.d; a++)
        try_line(&p, p.z + a * n, p.floors[a]);
    if (p.d > 1 && p.d <= MOST_WHITENED && n > ROWS_PER_INPUT * p.d && p.weight > 0)
        TRY(try_whitened_axes(ctx, &p));
    *out = (struct halves){p.best};
    if (p.best.excess > -INFINITY)
        part_rows(&p, rows, out);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

/* Chance gives a Gaussian an excess too, the more so with many directions to choose from. */
static bool beyond_chance(struct cut cut, double n, double d, double errors) {
    return n * (cut.excess - GAUSSIAN_SLACK * cut.entropy) >
           errors * sqrt(n * cut.entropy / M_LN2) + d / 2;
}

/* What the cut adds to the harmony, less the cost of a second mean. */
static double cut_gain(const struct halves *h, double n, double d) {
    double gain = n * (h->cut.excess - (1 - GAUSSIAN_GAIN) * h->cut.entropy);
    return gain - log(n) - d / 2 * log1p(h->weights[0] * h->weights[1] / n);
}

struct tree {
    radial_context *ctx;
    const struct subsample *sample;
    struct pieces *pieces;
};

/* A field of many clusters gains nothing from its first cuts, so each is judged with all those
 * below it. */
static radial_status descend(const struct tree *tree, size_t first, size_t end, size_t depth,
                             bool forced, double *gain) {
    struct pieces *pieces = tree->pieces;
    size_t before = pieces->count;
    struct halves h = {0};
    *gain = 0;
    if (depth > 0 && end - first >= LEAST_ROWS)
        TRY(halve(tree->ctx, tree->sample, pieces->rows + first, end - first, &h));
    double n = h.weights[0] + h.weights[1];
    double d = (double)tree->sample->view.inputs;
    pieces->misfit |= forced && h.left > 0 && beyond_chance(h.cut, n, d, CLEAR_MISFIT);
    if (h.left > 0 && (forced || beyond_chance(h.cut, n, d, WORTH_CUTTING))) {
        double below[2];
        TRY(descend(tree, first, first + h.left, depth - 1, false, &below[0]));
        TRY(descend(tree, first + h.left, end, depth - 1, false, &below[1]));
        *gain = cut_gain(&h, n, d) + below[0] + below[1];
        if (forced || *gain > 0)
            return RADIAL_OK;
    }
    *gain = 0;
    pieces->ends[before] = end;
    pieces->count = before + 1;
    return RADIAL_OK;
}

radial_status cut_into_pieces(radial_context *ctx, const struct subsample *sample, size_t rows,
                              size_t depth, struct pieces *pieces) {
    double gain = 0;
    pieces->count = 0;
    TRY(descend(&(struct tree){ctx, sample, pieces}, 0, rows, depth, true, &gain));
    pieces->promising = gain > 0;
    return RADIAL_OK;
}
