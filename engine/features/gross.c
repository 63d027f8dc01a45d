/*
 * Let d_1 >= d_2 >= ... be the cells' distances from the median. The first k are gross if
 *
 *     d_k > LEAST_GAP d_(k+1)    and    k ln(d_k / d_(k+1)) > LEAST_EVIDENCE gamma,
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
static const double LEAST_EVIDENCE = 9; /* one heavy-tailed column in 8,000 would pass */
static const double UNKNOWN_TAIL = 1;   /* Cauchy's index, where too few distances show one */
/* Between a code and the other cells, in ranges of those. More is asked of a positive one, since a
 * price may well be 999 again and again. */
static const double CODE_RANGES = 2, POSITIVE_CODE_RANGES = 10;
static const double FILL_FROM = 1e30; /* netCDF and others fill empty cells with such numbers */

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

static bool is_within(const struct gross *bounds, double cell) {
    return cell >= bounds->low && cell <= bounds->high;
}

/* The median of a sample, and a distance from it that well over MOST_GROSS of the cells reach. */
static double sample_median(const struct column *column, size_t rows, const struct gross *bounds,
                            double *reach) {
    double cells[SAMPLED_ROWS];
    size_t count = 0;
    for (size_t t = 0; t < rows && count < SAMPLED_ROWS; t++)
        if (is_within(bounds, cells[count] = column_number(column, t)))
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
        if (gap > LEAST_GAP && beyond * log(gap) > LEAST_EVIDENCE * tail_index(bins, bin, wanted))
            bound = sqrt(bin_start(outer)) * sqrt(bin_start(bin + 1));
        beyond += (double)bins[bin];
        outer = bin;
        if (beyond > fmax(rows < ROWS_FOR_TWO ? 1 : 2, MOST_GROSS * (double)rows))
            break;
    }
    return bound;
}

struct extent {
    double least, most;
};

/* Narrows the bounds to the gap, if there is one among the cells within them. */
static radial_status bound_by_gap(radial_context *ctx, const struct column *column, size_t rows,
                                  struct extent extent, struct gross *bounds) {
    double reach = 0;
    double median = sample_median(column, rows, bounds, &reach);
    if (!(fmax(extent.most - median, median - extent.least) > LEAST_GAP * reach))
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    size_t *bins = SCRATCH(ctx, size_t, BINS);
    TRY(ctx->status);
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, cells);
        for (size_t t = 0; t < count; t++)
            bins[is_within(bounds, cells[t]) ? bin_of(cells[t] - median) : 0]++;
    }
    double distance = find_gap(bins, rows);
    pool_rewind(&ctx->scratch, mark);
    if (distance > 0 && isfinite(fabs(median) + distance)) {
        bounds->low = fmax(bounds->low, median - distance);
        bounds->high = fmin(bounds->high, median + distance);
    }
    return check_cancelled(ctx);
}

/* Of the cells that lie strictly between the two. */
static struct extent extent_between(const struct column *column, size_t rows, double low,
                                    double high) {
    double least = INFINITY, most = -INFINITY;
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, cells);
#ifndef __clang__ /* which vectorises no minimum of doubles, and would warn */
#pragma omp simd reduction(min : least) reduction(max : most)
#endif
        for (size_t t = 0; t < count; t++) {
            double above = isgreater(cells[t], low) ? cells[t] : INFINITY;
            double below = isless(cells[t], high) ? cells[t] : -INFINITY;
            least = above < least ? above : least;
            most = below > most ? below : most;
        }
    }
    return (struct extent){least, most};
}

bool looks_like_a_code(double value) {
    double size = floor(fabs(value));
    return isfinite(size) &&
           (size >= FILL_FROM || size == 32767 || size == 32768 ||
            (size >= (value < 0 ? 99 : 999) && size + 1 == pow(10, round(log10(size)))));
}

/* The distance from a code to the other cells; 0 if it is none, or is not far enough. */
static double gap_to_code(double value, struct extent rest, double ranges) {
    double gap = fmax(value - rest.most, rest.least - value), range = rest.most - rest.least;
    return looks_like_a_code(value) && range > 0 && gap > ranges * range ? gap : 0;
}

/* Without the ends that look like codes. */
static struct extent extent_of_rest(const struct column *column, size_t rows, struct extent all) {
    bool is_low = looks_like_a_code(all.least), is_high = looks_like_a_code(all.most);
    if (!is_low && !is_high)
        return all;
    return extent_between(column, rows, is_low ? all.least : nextafter(all.least, -INFINITY),
                          is_high ? all.most : nextafter(all.most, INFINITY));
}

double find_missing_code(const struct column *column, size_t rows) {
    struct extent all = extent_between(column, rows, -INFINITY, INFINITY);
    struct extent rest = extent_of_rest(column, rows, all);
    return gap_to_code(all.least, rest, CODE_RANGES) > 0  ? all.least
           : gap_to_code(all.most, rest, CODE_RANGES) > 0 ? all.most
                                                          : NAN;
}

/* Narrows the bounds to shut out a code at either end of the cells within them. */
static void bound_by_codes(const struct column *column, size_t rows, struct extent *extent,
                           struct gross *bounds) {
    struct extent all = *extent, rest = extent_of_rest(column, rows, all);
    double below = all.least < 0 ? gap_to_code(all.least, rest, CODE_RANGES) : 0;
    double above = all.most > 0 ? gap_to_code(all.most, rest, POSITIVE_CODE_RANGES) : 0;
    /* Halfway across the gap on a log scale, as for other gross cells. */
    double range = rest.most - rest.least;
    if (below > 0)
        bounds->low = (extent->least = rest.least) - sqrt(below) * sqrt(range);
    if (above > 0)
        bounds->high = (extent->most = rest.most) + sqrt(above) * sqrt(range);
    bounds->is_code |= below > 0 || above > 0;
}

static void count_beyond(const struct column *column, size_t rows, struct gross *gross) {
    for (size_t t = 0; t < rows && (gross->low > -DBL_MAX || gross->high < DBL_MAX); t++) {
        double cell = column_number(column, t);
        if ((cell < gross->low || cell > gross->high) && gross->count++ == 0)
            gross->first_row = t;
    }
}

/* Codes may hide a typo, and a typo may hide codes, so each is sought without the other. */
radial_status find_gross(radial_context *ctx, const struct column *column, size_t rows, double min,
                         double max, struct gross *out) {
    struct extent extent = isfinite(min) ? (struct extent){min, max}
                                         : extent_between(column, rows, -INFINITY, INFINITY);
    *out = (struct gross){.low = -DBL_MAX, .high = DBL_MAX};
    bound_by_codes(column, rows, &extent, out);
    TRY(bound_by_gap(ctx, column, rows, extent, out));
    if (!is_within(out, extent.least) || !is_within(out, extent.most)) {
        extent = extent_between(column, rows, out->low, out->high);
        bound_by_codes(column, rows, &extent, out);
    }
    count_beyond(column, rows, out);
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
