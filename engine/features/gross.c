/*
 * Let d_1 >= d_2 >= ... be the cells' distances from the median. The first k are gross if
 *
 *     d_k > LEAST_GAP d_(k+1)    and    k ln(d_k / d_(k+1)) > LEAST_SURPRISE gamma,
 *
 * where gamma is Hill's (1975) estimate of the tail index from the next distances. In a Pareto tail
 * the left side is gamma times an exponential variable, so a column that is merely heavy-tailed
 * keeps its largest values.
 */
#include "features/gross.h"

#include "data/labels.h"
#include "data/origin.h"
#include "kernels/tile.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SAMPLED_ROWS = 63,
    BINS = 1 << 13, /* of the distances: the exponent and two more bits, so four to an octave */
    FEWEST_OTHERS = 5,
    TAIL_ROWS = 20,
    PRIOR_ROWS = 2, /* pull a tail index towards UNKNOWN_TAIL */
    ROWS_FOR_TWO = 20
};
static const double LEAST_GAP = 8;
static const double LEAST_SURPRISE = 9; /* one heavy-tailed column in 8,000 would pass */
static const double UNKNOWN_TAIL = 1;   /* Cauchy's index, where too few distances show one */
static const double MOST_GROSS = 0.02;  /* of the rows */

static size_t bin_of(double distance) {
    uint64_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return bits >> 50 & (BINS - 1);
}

static double bin_start(size_t bin) {
    uint64_t bits = (uint64_t)bin << 50;
    double distance = 0;
    memcpy(&distance, &bits, sizeof distance);
    return distance;
}

/* The median of a sample, and a distance from it that well over MOST_GROSS of the cells reach. */
static double sample_median(const struct column *column, size_t rows, double *reach) {
    double cells[SAMPLED_ROWS];
    size_t count = 0;
    for (size_t t = 0; t < rows && count < SAMPLED_ROWS; t++)
        if (!isnan(cells[count] = column_number(column, t)))
            t = max_size(t, ++count * (rows / SAMPLED_ROWS) - (rows >= SAMPLED_ROWS));
    sort_numbers(cells, count);
    double median = count ? cells[count / 2] : 0;
    size_t inner = 2 + count / 10;
    *reach = count > 2 * inner ? fmax(median - cells[inner], cells[count - 1 - inner] - median) : 0;
    return median;
}

/* From about `wanted` of the distances in the bins up to `top`. */
static double tail_index(const size_t *bins, size_t top, double wanted) {
    double rows = 0;
    double logs = 0;
    double last = 0;
    for (size_t bin = top; bin > 0 && rows < wanted; bin--)
        if (bins[bin]) {
            last = log(bin_start(bin));
            rows += (double)bins[bin];
            logs += (double)bins[bin] * last;
        }
    return rows < FEWEST_OTHERS
               ? UNKNOWN_TAIL
               : (logs - rows * last + PRIOR_ROWS * UNKNOWN_TAIL) / (rows + PRIOR_ROWS);
}

/* The distance halfway, on a log scale, across the innermost gap that passes; 0 if none does. */
static double find_gap(const size_t *bins, size_t rows) {
    double bound = 0;
    double beyond = 0;
    double wanted = fmin(TAIL_ROWS, fmax(FEWEST_OTHERS, (double)rows / 3));
    for (size_t bin = BINS - 1, outer = 0; bin > 0; bin--) {
        if (!bins[bin])
            continue;
        double gap = beyond > 0 ? bin_start(outer) / bin_start(bin) : 0;
        if (gap > LEAST_GAP && beyond * log(gap) > LEAST_SURPRISE * tail_index(bins, bin, wanted))
            bound = sqrt(bin_start(outer)) * sqrt(bin_start(bin + 1));
        beyond += (double)bins[bin];
        outer = bin;
        if (beyond > fmax(rows < ROWS_FOR_TWO ? 1 : 2, MOST_GROSS * (double)rows))
            break;
    }
    return bound;
}

radial_status find_gross(radial_context *ctx, const struct column *column, size_t rows, double min,
                         double max, struct gross *out) {
    double reach = 0;
    double median = sample_median(column, rows, &reach);
    *out = (struct gross){.low = -DBL_MAX, .high = DBL_MAX};
    if (!(fmax(max - median, median - min) > LEAST_GAP * reach))
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    size_t *bins = SCRATCH(ctx, size_t, BINS);
    TRY(ctx->status);
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, cells);
        for (size_t t = 0; t < count; t++)
            bins[isnan(cells[t]) ? 0 : bin_of(cells[t] - median)]++;
    }
    double bound = find_gap(bins, rows);
    pool_rewind(&ctx->scratch, mark);
    if (bound == 0 || !isfinite(fabs(median) + bound))
        return check_cancelled(ctx);
    *out = (struct gross){.low = median - bound, .high = median + bound};
    for (size_t t = 0; t < rows; t++) {
        double cell = column_number(column, t);
        if ((cell < out->low || cell > out->high) && out->count++ == 0)
            out->first_row = t;
    }
    return check_cancelled(ctx);
}

const char *cell_place(radial_context *ctx, const struct column *column, size_t row) {
    struct pool *pool = &ctx->scratch;
    size_t line = column_line(column, row);
    const char *text = column_text(column, row);
    const char *cell = text ? pool_format(ctx, pool, "'%.40s'", text)
                            : pool_format(ctx, pool, "%.15g", column_number(column, row));
    const char *where = line ? pool_format(ctx, pool, " (line %zu)", line) : "";
    const char *place = ctx->status == RADIAL_OK
                            ? pool_format(ctx, pool, "row %zu%s, column '%.60s': %s", row + 1,
                                          where, column->name, cell)
                            : NULL;
    return place ? place : "";
}
