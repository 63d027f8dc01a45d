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
static const double CODE_RANGES = 2;    /* between a code and the other cells, in ranges of those */
static const double FILL_FROM = 1e30;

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

static struct gross cells_beyond(const struct column *column, size_t rows, double low,
                                 double high) {
    struct gross gross = {.low = low, .high = high};
    for (size_t t = 0; t < rows; t++) {
        double cell = column_number(column, t);
        if ((cell < low || cell > high) && gross.count++ == 0)
            gross.first_row = t;
    }
    return gross;
}

static radial_status find_beyond_gap(radial_context *ctx, const struct column *column, size_t rows,
                                     double min, double max, struct gross *out) {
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
    *out = cells_beyond(column, rows, median - bound, median + bound);
    return check_cancelled(ctx);
}

struct extent {
    double least, most;
};

/* Of the cells other than `except`. */
static struct extent extent_of(const struct column *column, size_t rows, double except) {
    double least = INFINITY, most = -INFINITY;
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, cells);
        for (size_t t = 0; t < count; t++) {
            least = cells[t] < least && cells[t] != except ? cells[t] : least;
            most = cells[t] > most && cells[t] != except ? cells[t] : most;
        }
    }
    return (struct extent){least, most};
}

/* Nines, also with decimals as in -999.25; the ends of 16 bits; or the fill value of floats. */
static bool looks_like_a_code(double value) {
    double size = floor(fabs(value));
    return isfinite(size) &&
           (size >= FILL_FROM || size == 32767 || size == 32768 ||
            (size >= (value < 0 ? 99 : 999) && size + 1 == pow(10, round(log10(size)))));
}

/* The distance from a code to the other cells; 0 if it is none, or is not far enough. */
static double gap_to_code(const struct column *column, size_t rows, double value) {
    if (!looks_like_a_code(value))
        return 0;
    struct extent rest = extent_of(column, rows, value);
    double gap = fmax(value - rest.most, rest.least - value);
    return rest.most > rest.least && gap > CODE_RANGES * (rest.most - rest.least) ? gap : 0;
}

double find_missing_code(const struct column *column, size_t rows) {
    struct extent all = extent_of(column, rows, NAN);
    return gap_to_code(column, rows, all.least) > 0  ? all.least
           : gap_to_code(column, rows, all.most) > 0 ? all.most
                                                     : NAN;
}

/* Only a negative code is sure enough here: a price may well be 999 again and again. */
radial_status find_gross(radial_context *ctx, const struct column *column, size_t rows, double min,
                         double max, struct gross *out) {
    TRY(find_beyond_gap(ctx, column, rows, min, max, out));
    if (out->count > 0)
        return RADIAL_OK;
    double least = isfinite(min) ? min : extent_of(column, rows, NAN).least;
    double gap = least < 0 ? gap_to_code(column, rows, least) : 0;
    struct gross coded = gap > 0 ? cells_beyond(column, rows, least + gap / 2, DBL_MAX) : *out;
    coded.is_code = true;
    *out = coded.count > 1 ? coded : *out;
    return RADIAL_OK;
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
