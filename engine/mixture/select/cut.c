/*
 * A cut through a share s of the rows, at which the two means explain a share R of a line's
 * variance, gains -ln(1 - R) / 2 in log-likelihood for each row, and costs the entropy of s. These
 * figures only choose the moves to try; the criterion judges them after EM.
 */
#include "mixture/select/cut.h"

#include "core/linalg.h"
#include "kernels/gaussian.h"
#include "kernels/pack.h"
#include "kernels/products.h"
#include "kernels/tails.h"

#include <string.h>

struct cut {
    double threshold;
    double entropy; /* of the two sides' shares */
    /* Per row: the log-likelihood gained by giving each side a mean, beyond a Gaussian's gain. */
    double excess;
};

/* A number for each row is padded to a whole number of TILE_PADDING, whose weights are 0. */
struct pursuit {
    size_t n, d;
    enum isa isa;
    const double *floors;
    double *z, *w; /* the centred rows, in tiles, and their weights */
    double weight;
    double *variances;
    double *covariance; /* NULL unless the rows are to be whitened */
    double *whitener;   /* F, with F'F the inverse covariance; NULL: the variances serve */
    double *direction, *spare;
    double *line, *best_line; /* a number for each row */
    double *weighted;         /* room for a tile */
    struct cut best;
};

/* The tile that starts at row t, and its padded rows. */
static double *tile_at(const struct pursuit *p, size_t t) {
    return p->z + t / TILE_ROWS * p->d * TILE_STRIDE;
}

static size_t rows_at(const struct pursuit *p, size_t t) {
    return round_up(min_size(p->n - t, TILE_ROWS), TILE_PADDING);
}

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
    size_t padded = round_up(n, TILE_PADDING);
    size_t tiles = round_up(n, TILE_ROWS) / TILE_ROWS;
    *p = (struct pursuit){n, d, ctx->isa, sample->floors, .best.excess = -INFINITY};
    p->weighted = pool_raw(ctx, &ctx->scratch, (tiles + 1) * d * TILE_STRIDE, sizeof(double));
    p->w = SCRATCH(ctx, double, 3 * (padded + d));
    TRY(check_cancelled(ctx));
    p->z = p->weighted + d * TILE_STRIDE;
    p->line = p->w + padded;
    p->best_line = p->line + padded;
    p->variances = p->best_line + padded;
    p->direction = p->variances + d;
    p->spare = p->direction + d;
    for (size_t i = 0; i < n; i++)
        p->weight += p->w[i] = sample->weights[rows[i]];
    const struct products_kernels *products = products_kernels(p->isa);
    for (size_t t = 0; t < n; t += TILE_ROWS) {
        for (size_t i = 0; i < rows_at(p, t); i++) /* the padding weighs nothing */
            memcpy(p->weighted + i * d, sample->cells + rows[min_size(t + i, n - 1)] * d,
                   d * sizeof(double));
        pack_kernels(p->isa)->to_columns(d, rows_at(p, t), p->weighted, d, tile_at(p, t));
        products->gram(1, d, rows_at(p, t), p->w + t, tile_at(p, t), false, p->spare, d);
    }
    for (size_t a = 0; a < d; a++) {
        p->variances[a] = p->floors[a];
        for (size_t t = 0; t < n; t += TILE_ROWS) {
            double *z = tile_at(p, t) + a * TILE_STRIDE;
            pack_kernels(p->isa)->standardise(rows_at(p, t), z, p->spare[a] / p->weight, 1, z);
            p->variances[a] += weighted_dot(rows_at(p, t), p->w + t, z, z) / p->weight;
        }
    }
    return RADIAL_OK;
}

/* Adds to `out` the mean of z z', in which each row counts by its `weights`. */
static void add_second_moments(const struct pursuit *p, const double *weights, double *out) {
    const struct products_kernels *kernels = products_kernels(p->isa);
    for (size_t t = 0; t < p->n; t += TILE_ROWS) {
        kernels->weigh(p->d, rows_at(p, t), weights + t, tile_at(p, t), p->weighted);
        kernels->gram(p->d, p->d, rows_at(p, t), p->weighted, tile_at(p, t), true, out, p->d);
    }
    mirror_lower(p->d, out);
    for (size_t i = 0; i < p->d * p->d; i++)
        out[i] /= p->weight;
}

/* Finds the best threshold on the line, and keeps it if it is the best so far. */
static void try_line(struct pursuit *p, double floor) {
    const double *line = p->line;
    double middle = 0;
    double radius = 0;
    tails_kernels(p->isa)->span(p->n, line, &middle, &radius);
    double low = middle - radius;
    double per_bin = (CUT_BINS - 1e-6) / (2 * radius);
    double variance = weighted_dot(p->n, p->w, line, line) / p->weight + floor;
    if (!(per_bin < INFINITY && variance < INFINITY))
        return;
    struct bin {
        double weight, sum;
    } bins[CUT_BINS] = {0};
    for (size_t i = 0; i < p->n; i++) {
        struct bin *bin = &bins[(int)((line[i] - low) * per_bin) & (CUT_BINS - 1)];
        *bin = (struct bin){bin->weight + p->w[i], bin->sum + p->w[i] * line[i]};
    }
    struct cut best = p->best;
    double share = 0;
    double sum = 0;
    for (int bin = 0; bin < CUT_BINS - 1; bin++) {
        share += bins[bin].weight / p->weight;
        sum += bins[bin].sum / p->weight;
        double explained = sum * sum / (share * (1 - share) * variance);
        /* Bounds on the two logarithms spare most of them. */
        if (bins[bin].weight == 0 || share > 1 - 1e-9 ||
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

static void try_inputs(struct pursuit *p) {
    for (size_t a = 0; a < p->d; a++) {
        for (size_t t = 0; t < p->n; t += TILE_ROWS)
            memcpy(p->line + t, tile_at(p, t) + a * TILE_STRIDE, rows_at(p, t) * sizeof *p->line);
        try_line(p, p->floors[a]);
    }
}

static void project(struct pursuit *p) {
    for (size_t t = 0; t < p->n; t += TILE_ROWS)
        products_kernels(p->isa)->combine(1, p->d, p->direction, p->d, rows_at(p, t), tile_at(p, t),
                                          false, p->line + t);
}

static void try_direction(struct pursuit *p) {
    project(p);
    try_line(p, weighted_dot(p->d, p->floors, p->direction, p->direction));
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
    const struct products_kernels *kernels = products_kernels(p->isa);
    memset(p->direction, 0, d * sizeof *p->direction);
    for (size_t t = 0; t < p->n; t += TILE_ROWS) {
        kernels->weigh(1, rows_at(p, t), p->w + t, p->line + t, p->weighted);
        kernels->gram(1, d, rows_at(p, t), p->weighted, tile_at(p, t), false, p->direction, d);
    }
    for (size_t a = 0; a < d; a++)
        p->direction[a] /= p->weight * (p->whitener ? 1 : p->variances[a]);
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

/* Projects and regresses, which the covariance can do without the rows. */
static void turn_to_principal_axis(struct pursuit *p) {
    if (!p->covariance) {
        project(p);
        regress(p);
        return;
    }
    for (size_t a = 0; a < p->d; a++)
        p->spare[a] = dot(p->d, p->covariance + a * p->d, p->direction) / p->variances[a];
    memcpy(p->direction, p->spare, p->d * sizeof *p->spare);
}

static void try_principal_axis(struct pursuit *p) {
    for (size_t i = 0; i < p->n; i++)
        p->line[i] = (double)(i * i * 2654435761U % 4093) - 2000; /* any start will do */
    regress(p);
    for (int step = 1; step < POWER_STEPS; step++)
        turn_to_principal_axis(p);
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
    size_t d = p->d;
    double *factor = p->covariance;
    double *axes = SCRATCH(ctx, double, (2 * d + 2) * d);
    TRY(check_cancelled(ctx));
    double *half_whitened = axes + (d + 1) * d;
    const double *origin = half_whitened + d * d;
    for (size_t a = 0; a < d; a++)
        factor[a * d + a] = p->variances[a] * (1 + 1e-9);
    if (!cholesky(d, factor))
        return RADIAL_OK;
    lower_invert(d, p->whitener = factor);
    for (size_t t = 0; t < p->n; t += TILE_ROWS) {
        gaussian_kernels(p->isa)->mahalanobis(d, factor, origin, rows_at(p, t), tile_at(p, t),
                                              p->line + t);
        products_kernels(p->isa)->weigh(1, rows_at(p, t), p->w + t, p->line + t, p->line + t);
    }
    add_second_moments(p, p->line, axes);
    multiply(d, d, d, 1, factor, false, axes, false, 0, half_whitened);
    multiply(d, d, d, 1, half_whitened, false, factor, true, 0, axes);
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
    if (p.d > 1 && p.d <= MOST_WHITENED && n > ROWS_PER_INPUT * p.d && p.weight > 0)
        p.covariance = SCRATCH(ctx, double, p.d *p.d);
    TRY(check_cancelled(ctx));
    if (p.covariance)
        add_second_moments(&p, p.w, p.covariance);
    if (p.d > 1)
        try_principal_axis(&p);
    try_inputs(&p);
    if (p.covariance)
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
    if (depth > 0 && end - first >= LEAST_CUT_ROWS)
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
