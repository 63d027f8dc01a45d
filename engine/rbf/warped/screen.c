/*
 * The rows are sorted into a few bins along an axis. Pearson's chi-squared then asks whether the
 * classes differ between the bins, or the mean of a target, or of its size: an input that acts
 * only through an interaction still changes the spread.
 */
#include "rbf/warped/screen.h"

/* The responses are the classes' 0-or-1 columns, or each target and its absolute value. */
struct tally {
    size_t responses;
    double *sums;   /* d x SCREENING_BINS x (responses + 1), the last being the rows */
    double *totals; /* the sum of each response, and of its square */
};

static void add_response(const struct layout *l, const uint8_t *bins, size_t response, double value,
                         const struct tally *t) {
    size_t width = t->responses + 1;
    for (size_t a = 0; a < l->axes.d; a++)
        t->sums[(a * SCREENING_BINS + bins[a]) * width + response] += value;
    t->totals[2 * response] += value;
    t->totals[2 * response + 1] += value * value;
}

static void add_row(const struct layout *l, const float *row, uint8_t *bins,
                    const struct tally *t) {
    const struct axes *axes = &l->axes;
    for (size_t a = 0; a < axes->d; a++)
        bins[a] = a < axes->curved
                      ? (uint8_t)((size_t)(2 * row[a]) * SCREENING_BINS / (2 * axes->segments[a]))
                      : 2 * row[a] > axes->low[a] + axes->high[a];
    add_response(l, bins, t->responses, 1, t);
    if (l->loss->is_joint)
        add_response(l, bins, (size_t)row[axes->d], 1, t);
    for (size_t o = 0; o < axes->targets && !l->loss->is_joint; o++) {
        add_response(l, bins, 2 * o, row[axes->d + o], t);
        add_response(l, bins, 2 * o + 1, fabsf(row[axes->d + o]), t);
    }
}

/* Chi-squared as a normal score (Wilson and Hilferty 1931). */
static double association(const struct layout *l, const struct tally *t, size_t axis, double rows) {
    double squares = 0, bins = 0;
    for (size_t bin = 0; bin < SCREENING_BINS; bin++) {
        const double *sums = t->sums + (axis * SCREENING_BINS + bin) * (t->responses + 1);
        double count = sums[t->responses];
        bins += count > 0;
        for (size_t r = 0; r < t->responses && count > 0; r++) {
            double mean = t->totals[2 * r] / rows, excess = sums[r] - count * mean;
            double variance = l->loss->is_joint ? mean : t->totals[2 * r + 1] / rows - mean * mean;
            squares += variance > 0 ? excess * excess / (count * variance) : 0;
        }
    }
    double freedom = fmax(1, (bins - 1) * (double)(t->responses - l->loss->is_joint));
    return (cbrt(squares / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
}

radial_status screen_axes(radial_context *ctx, const struct layout *l, const float *cells,
                          const uint32_t *rows, size_t count, double **relevance) {
    size_t d = l->axes.d, responses = l->loss->is_joint ? l->columns : 2 * l->columns;
    double least = l->units ? fmin(1, IDLE_WEIGHT / (double)d) : 1;
    *relevance = SCRATCH(ctx, double, d);
    struct pool mark = ctx->scratch;
    struct tally tally = {responses, SCRATCH(ctx, double, (d * SCREENING_BINS * (responses + 1))),
                          SCRATCH(ctx, double, 2 * (responses + 1))};
    uint8_t *bins = SCRATCH(ctx, uint8_t, d);
    TRY(ctx->status);
    count = least < 1 ? min_size(count, SCREENING_ROWS) : 0;
    for (size_t t = 0; t < count; t++)
        add_row(l, cells + rows[t] * l->axes.width, bins, &tally);
    for (size_t a = 0; a < d; a++) {
        /* The chance that the axis matters, from prior odds of 1 in d. */
        double score = fmax(0, association(l, &tally, a, (double)count));
        double chance = 1 / (1 + exp(-score * score / 2) * (double)d);
        (*relevance)[a] = sqrt(least + (1 - least) * chance);
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
