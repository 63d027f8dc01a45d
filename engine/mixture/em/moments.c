/*
 * Moments are gathered in one of two ways. About each component's own mean they are exact anywhere,
 * and rows with no responsibility can be skipped. Raw, about the origin, they are one matrix
 * product of the responsibilities with the inputs' products, which is fastest where components
 * overlap; that loses digits only for a component far from the origin, so it is not used then.
 */
#include "mixture/em/moments.h"

#include "kernels/gaussian.h"
#include "kernels/pack.h"
#include "mixture/em/regroup.h"

#include <math.h>

/* Rows weigh about 1, so responsibilities below this are lost in the rounding of the sums anyway.
 */
#define NEGLIGIBLE 0x1p-46
#define MOST_RAW_REMOTENESS 1e3
enum { FEWEST_RAW_COMPONENTS = 3, MOST_RAW_INPUTS = 48, PRODUCTS_AT_ONCE = 12 };

radial_status moments_new(radial_context *ctx, size_t k, size_t d, bool diagonal,
                          struct moments *out) {
    *out = (struct moments){k, d, diagonal};
    return moments_allocate(ctx, &ctx->scratch, out);
}

static bool by_rows(const struct density *density, bool diagonal) {
    return !diagonal && density->d > FEW_INPUTS;
}

/* The terms 1, then x_a, then x_a^2 or x_a x_b for b <= a; 0 if raw moments are not to be used. */
static size_t raw_terms(const struct density *density, bool diagonal) {
    size_t d = density->d;
    if (density->k < FEWEST_RAW_COMPONENTS || density->remoteness > MOST_RAW_REMOTENESS ||
        d <= FEW_INPUTS || (!diagonal && d > MOST_RAW_INPUTS))
        return 0;
    return 1 + d + (diagonal ? d : d * (d + 1) / 2);
}

/* The sums are a block for each component, then those of the incomplete rows, then the raw ones. */
struct block {
    double *first, *second, *count;
};

static size_t block_size(const struct density *density, bool diagonal) {
    size_t second_rows = diagonal ? 1 : by_rows(density, diagonal) ? density->width : density->d;
    return (1 + second_rows) * density->width + MAX_LANES;
}

static struct block block_of(const struct density *density, bool diagonal, double *sums, size_t j) {
    double *first = sums + j * block_size(density, diagonal);
    return (struct block){first, first + density->width,
                          first + block_size(density, diagonal) - MAX_LANES};
}

static struct block gap_block(const struct density *density, bool diagonal, double *sums) {
    double *count = sums + density->k * block_size(density, diagonal);
    size_t lanes = density->missing.k;
    return (struct block){count + lanes, count + lanes + density->d * lanes, count};
}

static size_t raw_start(const struct density *density, bool diagonal) {
    size_t d = density->d;
    return density->k * block_size(density, diagonal) +
           density->missing.k * (1 + d + (diagonal ? d : d * d));
}

size_t moment_sum_count(const struct density *density, bool diagonal) {
    return raw_start(density, diagonal) + raw_terms(density, diagonal) * density->k;
}

size_t moment_work_count(const struct density *density, bool diagonal) {
    size_t rows =
        by_rows(density, diagonal) ? (TILE_ROWS + MOMENT_BATCH) * batch_stride(density->width) : 0;
    return max_size(rows, PRODUCTS_AT_ONCE * TILE_STRIDE) +
           (density->missing.k ? density->d * TILE_STRIDE + missing_work_count(&density->missing)
                               : 0);
}

size_t moment_cost(const struct density *density, bool diagonal) {
    return density->k * density->d * (diagonal ? 3 : 2 + density->d / 4);
}

/* Adds the incomplete rows, and copies the tile to `x` with zeros for its missing cells. */
static void add_gaps(const struct density *density, bool diagonal, enum isa isa,
                     const struct tile *tile, double *r, struct block sums, double *x) {
    size_t d = density->d;
    for (size_t t = 0; t < tile->rows; t++) {
        if (!row_is_incomplete(tile, d, t))
            continue;
        missing_kernels(isa)->moments(&density->missing, density->k, tile->x + t, r + t, !diagonal,
                                      sums.count, sums.first, sums.second, x + d * TILE_STRIDE);
        for (size_t j = 0; j < density->k; j++)
            r[j * TILE_STRIDE + t] = 0;
    }
    for (size_t a = 0; a < d; a++)
        for (size_t i = a * TILE_STRIDE; i < a * TILE_STRIDE + tile->padded; i++)
            x[i] = isnan(tile->x[i]) ? 0 : tile->x[i];
}

/* Compares the two ways' work for a row, in multiply-adds, judging the overlap by the first rows.
 */
static bool raw_is_faster(const struct density *density, bool diagonal, const double *r) {
    size_t terms = raw_terms(density, diagonal);
    if (terms == 0 || diagonal)
        return terms > 0;
    size_t shares = 0;
    for (size_t j = 0; j < density->k; j++)
        for (size_t t = 0; t < MAX_LANES; t++)
            shares += r[j * TILE_STRIDE + t] > NEGLIGIBLE;
    size_t width = density->width;
    return terms * (round_up(density->k, 4) + 2) <
           shares * (width * (width + 20) / 2 + 64) / MAX_LANES;
}

static void add_raw(const struct density *density, bool diagonal, enum isa isa, size_t rows,
                    const double *x, const double *r, double *sums, double *work) {
    const struct products_kernels *products = products_kernels(isa);
    size_t k = density->k;
    size_t d = density->d;
    for (size_t j = 0; j < k; j++)
        sums[j] += gaussian_kernels(isa)->total(rows, r + j * TILE_STRIDE);
    products->gram(d, k, rows, x, r, false, sums + k, k);
    sums += (1 + d) * k;
    for (size_t a = 0, made = 0; a < d; a++)
        for (size_t b = diagonal ? a : 0; b <= a; b++) {
            products->weigh(1, rows, x + a * TILE_STRIDE, x + b * TILE_STRIDE,
                            work + made * TILE_STRIDE);
            if (++made == PRODUCTS_AT_ONCE || b + 1 == d) {
                products->gram(made, k, rows, work, r, false, sums, k);
                sums += made * k;
                made = 0;
            }
        }
}

/* A NULL list means the first `count` components. */
static void add_centred(const struct density *density, bool diagonal, enum isa isa, size_t rows,
                        const double *x, size_t count, const uint32_t *list, const double *r,
                        double *sums, double *work) {
    const struct gaussian_kernels *kernels = gaussian_kernels(isa);
    size_t d = density->d;
    size_t width = density->width;
    if (by_rows(density, diagonal))
        pack_kernels(isa)->to_rows(d, rows, x, width, work);
    for (size_t i = 0; i < count; i++, r += TILE_STRIDE) {
        size_t j = list ? list[i] : i;
        struct block to = block_of(density, diagonal, sums, j);
        const double *mean = density->means + j * width;
        if (diagonal)
            kernels->diagonal_moments(d, mean, rows, x, r, to.count, to.first, to.second);
        else if (!by_rows(density, diagonal))
            kernels->few_moments(d, mean, rows, x, r, to.count, to.first, to.second);
        else
            kernels->full_moments(width, mean, rows, work, r, NEGLIGIBLE, to.count, to.first,
                                  to.second, work + width * TILE_ROWS);
    }
}

void moments_add(const struct density *density, bool diagonal, enum isa isa,
                 const struct tile *tile, double *r, double *sums, double *work) {
    const double *x = tile->x;
    if (tile->has_missing) {
        add_gaps(density, diagonal, isa, tile, r, gap_block(density, diagonal, sums), work);
        x = work;
        work += density->d * TILE_STRIDE;
    }
    if (raw_is_faster(density, diagonal, r))
        add_raw(density, diagonal, isa, tile->padded, x, r, sums + raw_start(density, diagonal),
                work);
    else
        add_centred(density, diagonal, isa, tile->padded, x, density->k, NULL, r, sums, work);
}

void moments_add_listed(const struct density *density, bool diagonal, enum isa isa,
                        const struct tile *tile, size_t count, const uint32_t *list,
                        const double *r, double *sums, double *work) {
    add_centred(density, diagonal, isa, tile->padded, tile->x, count, list, r, sums, work);
}

static void fold_in_gaps(const struct density *density, bool diagonal, double *sums, size_t j) {
    struct block from = gap_block(density, diagonal, sums);
    struct block to = block_of(density, diagonal, sums, j);
    size_t d = density->d;
    size_t lanes = density->missing.k;
    *to.count += from.count[j];
    for (size_t a = 0; a < d; a++) {
        to.first[a] += from.first[a * lanes + j];
        if (diagonal)
            to.second[a] += from.second[a * lanes + j];
        for (size_t b = 0; !diagonal && b <= a; b++)
            to.second[a * density->width + b] += from.second[(a * d + b) * lanes + j];
    }
}

static void fold_in_raw(const struct density *density, bool diagonal, double *sums, size_t j) {
    struct block to = block_of(density, diagonal, sums, j);
    size_t k = density->k;
    const double *mean = density->means + j * density->width;
    const double *count = sums + raw_start(density, diagonal) + j;
    const double *first = count + k;
    const double *second = first + density->d * k;
    *to.count += *count;
    for (size_t a = 0; a < density->d; a++) {
        double deviation = first[a * k] - *count * mean[a];
        to.first[a] += deviation;
        for (size_t b = diagonal ? a : 0; b <= a; b++, second += k)
            to.second[diagonal ? a : a * density->width + b] +=
                *second - mean[a] * first[b * k] - deviation * mean[b];
    }
}

void moments_finish(const struct density *density, double *sums, struct moments *out) {
    size_t d = out->d = density->d;
    out->k = density->k;
    for (size_t j = 0; j < density->k; j++) {
        if (density->missing.k > 0)
            fold_in_gaps(density, out->diagonal, sums, j);
        if (raw_terms(density, out->diagonal) > 0)
            fold_in_raw(density, out->diagonal, sums, j);
        struct block from = block_of(density, out->diagonal, sums, j);
        double *scatter = out->scatters + j * (out->diagonal ? d : d * d);
        out->counts[j] = *from.count;
        for (size_t a = 0; a < d; a++) {
            double step = *from.count > 0 ? from.first[a] / *from.count : 0;
            out->means[j * d + a] = density->means[j * density->width + a] + step;
            if (out->diagonal)
                scatter[a] = from.second[a] - step * from.first[a];
            for (size_t b = 0; !out->diagonal && b <= a; b++)
                scatter[a * d + b] = scatter[b * d + a] =
                    from.second[a * density->width + b] - step * from.first[b];
        }
    }
}
