#include "mixture/moments.h"

#include "kernels/gaussian.h"
#include "kernels/pack.h"

#include <math.h>

/* Rows weigh about 1, so shares below this are lost in the rounding of the sums anyway. */
#define NEGLIGIBLE 0x1p-46

radial_status moments_new(radial_context *ctx, size_t k, size_t d, bool diagonal,
                          struct moments *out) {
    *out = (struct moments){k,
                            d,
                            diagonal,
                            .counts = SCRATCH(ctx, double, k),
                            .means = SCRATCH(ctx, double, k *d),
                            .scatters = SCRATCH(ctx, double, k *(diagonal ? d : d * d))};
    return ctx->status;
}

/* The sums are a block for each component, then the sums of the incomplete rows. */
struct block {
    double *first, *second, *count;
};

static size_t second_rows(const struct density *density, bool diagonal) {
    return diagonal ? 1 : density->d <= FEW_INPUTS ? density->d : density->width;
}

static size_t block_size(const struct density *density, bool diagonal) {
    return (1 + second_rows(density, diagonal)) * density->width + MAX_LANES;
}

static struct block block_of(const struct density *density, bool diagonal, double *sums, size_t j) {
    double *first = sums + j * block_size(density, diagonal);
    return (struct block){first, first + density->width,
                          first + block_size(density, diagonal) - MAX_LANES};
}

static struct block gap_block(const struct density *density, bool diagonal, double *sums) {
    double *count = sums + density->k * block_size(density, diagonal);
    size_t lanes = density->gaps.k;
    return (struct block){count + lanes, count + lanes + density->d * lanes, count};
}

size_t moment_sum_count(const struct density *density, bool diagonal) {
    size_t d = density->d;
    return density->k * block_size(density, diagonal) +
           density->gaps.k * (1 + d + (diagonal ? d : d * d));
}

static bool by_rows(const struct density *density, bool diagonal) {
    return !diagonal && density->d > FEW_INPUTS;
}

size_t moment_work_count(const struct density *density, bool diagonal) {
    return (by_rows(density, diagonal) ? 3 * density->width * TILE_ROWS : 0) +
           (density->gaps.k ? density->d * TILE_STRIDE + gap_work_count(&density->gaps) : 0);
}

size_t moment_cost(const struct density *density, bool diagonal) {
    return density->k * density->d * (diagonal ? 3 : 2 + density->d / 4);
}

/* Adds the incomplete rows, and copies the tile to `x` with zeros for its missing cells. */
static void add_gaps(const struct density *density, bool diagonal, enum isa isa,
                     const struct tile *tile, double *r, struct block sums, double *x) {
    size_t d = density->d;
    for (size_t t = 0; t < tile->rows; t++) {
        if (!row_has_gap(tile, d, t))
            continue;
        gaps_kernels(isa)->moments(&density->gaps, density->k, tile->x + t, r + t, !diagonal,
                                   sums.count, sums.first, sums.second, x + d * TILE_STRIDE);
        for (size_t j = 0; j < density->k; j++)
            r[j * TILE_STRIDE + t] = 0;
    }
    for (size_t a = 0; a < d; a++)
        for (size_t i = a * TILE_STRIDE; i < a * TILE_STRIDE + tile->padded; i++)
            x[i] = isnan(tile->x[i]) ? 0 : tile->x[i];
}

void moments_add(const struct density *density, bool diagonal, enum isa isa,
                 const struct tile *tile, double *r, double *sums, double *work) {
    const struct gaussian_kernels *kernels = gaussian_kernels(isa);
    size_t d = density->d;
    size_t width = density->width;
    size_t rows = tile->padded;
    const double *x = tile->x;
    if (tile->has_missing) {
        add_gaps(density, diagonal, isa, tile, r, gap_block(density, diagonal, sums), work);
        x = work;
        work += d * TILE_STRIDE;
    }
    if (by_rows(density, diagonal))
        pack_kernels(isa)->to_rows(d, rows, x, width, work);
    for (size_t j = 0; j < density->k; j++, r += TILE_STRIDE) {
        struct block to = block_of(density, diagonal, sums, j);
        const double *mean = density->means + j * width;
        if (diagonal)
            kernels->diagonal_moments(d, mean, rows, x, r, to.count, to.first, to.second);
        else if (!by_rows(density, diagonal))
            kernels->few_moments(d, mean, rows, x, r, to.count, to.first, to.second);
        else
            kernels->full_moments(d, width, mean, rows, work, r, NEGLIGIBLE, to.count, to.first,
                                  to.second, work + width * TILE_ROWS);
    }
}

static void fold_in_gaps(const struct density *density, bool diagonal, double *sums, size_t j) {
    struct block from = gap_block(density, diagonal, sums);
    struct block to = block_of(density, diagonal, sums, j);
    size_t d = density->d;
    size_t lanes = density->gaps.k;
    *to.count += from.count[j];
    for (size_t a = 0; a < d; a++) {
        to.first[a] += from.first[a * lanes + j];
        if (diagonal)
            to.second[a] += from.second[a * lanes + j];
        for (size_t b = 0; !diagonal && b <= a; b++)
            to.second[a * density->width + b] += from.second[(a * d + b) * lanes + j];
    }
}

void moments_finish(const struct density *density, double *sums, struct moments *out) {
    size_t d = out->d = density->d;
    out->k = density->k;
    for (size_t j = 0; j < density->k; j++) {
        if (density->gaps.k > 0)
            fold_in_gaps(density, out->diagonal, sums, j);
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
