/*
 * Moments are gathered in one of two ways. About each component's own mean they are exact anywhere,
 * and rows with no responsibility can be skipped. Raw, about the origin, they are one matrix
 * product of the responsibilities with the inputs' products, which is fastest where components
 * overlap; that loses digits only for a component far from the origin, so it is not used then.
 */
#include "mixture/em/moments.h"

#include "kernels/gaussian.h"
#include "kernels/moments.h"
#include "kernels/pack.h"
#include "mixture/em/regroup.h"

#include <float.h>
#include <math.h>

/* Rows weigh about 1, so less responsibility than this is lost in the rounding of the sums. */
#define NEGLIGIBLE 0x1p-46
#define NEGLIGIBLE_IN_SINGLE 0x1p-26
#define MOST_RAW_REMOTENESS 1e3 /* which costs three digits */
/* Of a covariance, from single precision. It costs a row d / 4 times its square in likelihood. */
#define MOST_SINGLE_ERROR 3e-4
enum { FEWEST_RAW_COMPONENTS = 3, MOST_RAW_INPUTS = 48 }; /* as timed */

radial_status moments_new(radial_context *ctx, size_t k, size_t d, bool diagonal,
                          struct moments *out) {
    *out = (struct moments){k, d, diagonal};
    return moments_allocate(ctx, &ctx->scratch, out);
}

/* The sums are a block for each component, then the raw ones. */
struct layout {
    const struct density *density;
    bool diagonal;
    bool by_rows; /* the centred kernel takes row-major tiles */
    size_t block_size;
    size_t raw_stride; /* 0 if raw moments are not to be used */
    /* If raw moments are in single precision, exceeds their rounding, relative to the diagonal. */
    double rounding;
};

static struct layout layout_of(const struct density *density, bool diagonal) {
    size_t d = density->d;
    struct layout l = {density, diagonal, !diagonal && d > FEW_INPUTS};
    size_t second_rows = diagonal ? 1 : l.by_rows ? density->width : d;
    l.block_size = (1 + second_rows) * density->width + MAX_LANES;
    if (density->k < FEWEST_RAW_COMPONENTS || density->remoteness > MOST_RAW_REMOTENESS ||
        d <= FEW_INPUTS || (l.by_rows && d > MOST_RAW_INPUTS))
        return l;
    l.raw_stride = raw_stride(d, diagonal);
    double rounding = 4 * FLT_EPSILON * sqrt((double)d);
    if (density->condition > 0 && density->condition * rounding < MOST_SINGLE_ERROR)
        l.rounding = rounding;
    return l;
}

struct block {
    double *first, *second, *count;
};

static struct block block_of(const struct layout *l, double *sums, size_t j) {
    double *first = sums + j * l->block_size;
    return (struct block){first, first + l->density->width, first + l->block_size - MAX_LANES};
}

size_t moment_sum_count(const struct density *density, bool diagonal) {
    struct layout l = layout_of(density, diagonal);
    return density->k * l.block_size + l.raw_stride * round_up(density->k, RAW_GROUP);
}

size_t moment_work_count(const struct density *density, bool diagonal) {
    size_t rows = (TILE_ROWS + (diagonal ? 0 : MOMENT_BATCH)) * batch_stride(density->width);
    return max_size(rows, (density->d + RAW_WORK) * TILE_STRIDE) +
           missing_work_count(&density->missing);
}

size_t moment_cost(const struct density *density, bool diagonal) {
    return density->k * density->d * (diagonal ? 3 : 2 + density->d / 4);
}

static double negligible(const struct layout *l) {
    return l->density->narrow_factors ? NEGLIGIBLE_IN_SINGLE : NEGLIGIBLE;
}

/* Compares the two ways' multiply-adds for a row, judging the overlap by the first rows. */
static bool raw_is_faster(const struct layout *l, const double *r) {
    if (l->raw_stride == 0 || l->diagonal)
        return l->raw_stride > 0;
    size_t k = l->density->k;
    size_t width = l->density->width;
    size_t counted = 0;
    for (size_t j = 0; j < k; j++)
        for (size_t t = 0; t < MAX_LANES; t++)
            counted += r[j * TILE_STRIDE + t] > negligible(l);
    return l->raw_stride * (k + 2) / (l->rounding > 0 ? 2 : 1) <
           counted * (width * (width + 20) / 2 + 64) / MAX_LANES;
}

static void add_raw(const struct layout *l, enum isa isa, size_t rows, const double *x, double *r,
                    double *sums, double *work) {
    const struct gaussian_kernels *kernels = gaussian_kernels(isa);
    size_t k = l->density->k;
    size_t d = l->density->d;
    double *narrow = work + RAW_WORK * TILE_STRIDE;
    for (size_t j = 0; j < k; j++) {
        double count = kernels->total(rows, r + j * TILE_STRIDE);
        block_of(l, sums, j).count[0] += count;
        block_of(l, sums, j).count[1] += count; /* of the raw rows alone */
    }
    bool single = l->rounding > 0 && kernels->narrow(d, rows, x, narrow);
    if (single)
        kernels->narrow(k, rows, r, r);
    moments_kernels(isa)->raw(single, k, d, l->diagonal, rows, single ? narrow : x, r,
                              sums + k * l->block_size, work);
}

/* With `by_rows`, x is row-major. */
static void add_component(const struct layout *l, enum isa isa, size_t j, size_t rows,
                          const double *x, const double *r, double *sums, double *work) {
    const struct moments_kernels *kernels = moments_kernels(isa);
    size_t width = l->density->width;
    struct block to = block_of(l, sums, j);
    const double *mean = l->density->means + j * width;
    if (l->by_rows) {
        *to.count +=
            kernels->full(width, mean, rows, x, r, negligible(l), to.first, to.second, work);
        return;
    }
    *to.count += gaussian_kernels(isa)->total(rows, r);
    (l->diagonal ? kernels->diagonal : kernels->few)(l->density->d, mean, rows, x, r, to.first,
                                                     to.second);
}

/* A NULL list means the first `count` components. */
static void add_centred(const struct layout *l, enum isa isa, size_t rows, const double *x,
                        size_t count, const uint32_t *list, const double *r, double *sums,
                        double *work) {
    size_t width = l->density->width;
    if (l->by_rows)
        pack_kernels(isa)->to_rows(l->density->d, rows, x, width, work);
    for (size_t i = 0; i < count; i++)
        add_component(l, isa, list ? list[i] : i, rows, l->by_rows ? work : x, r + i * TILE_STRIDE,
                      sums, work + width * TILE_ROWS);
}

/* Each component takes the rows as it would complete them. Clears their responsibilities, and
 * returns their number. */
static size_t add_incomplete(const struct layout *l, enum isa isa, const struct tile *tile,
                             double *r, double *sums, double *memory) {
    const struct density *density = l->density;
    size_t width = density->width;
    double *work = memory + missing_work_count(&density->missing);
    struct uncertainty to = {r, block_of(l, sums, 0).second, l->block_size,
                             l->diagonal ? 0 : width};
    struct incomplete rows;
    double own[TILE_ROWS] = {0};
    missing_kernels(isa)->gather(density->d, tile, memory, &rows);
    double *x = l->by_rows ? work : rows.x;
    if (l->by_rows)
        pack_kernels(isa)->to_rows(density->d, rows.padded, rows.x, width, x);
    for (size_t i = 0; l->by_rows && i < rows.starts[rows.count]; i++)
        rows.cells[i] = rows.cells[i] % TILE_STRIDE * (uint32_t)width + rows.inputs[i];
    for (size_t j = 0; j < density->k; j++, r += TILE_STRIDE) {
        if (j % MAX_LANES == 0)
            missing_kernels(isa)->complete(&density->missing, j, density->k, &rows, &to);
        for (size_t i = 0; i < rows.count; i++) {
            own[i] = r[rows.places[i]];
            r[rows.places[i]] = 0;
        }
        incomplete_fill(&rows, j % MAX_LANES, x);
        add_component(l, isa, j, rows.padded, x, own, sums, work + width * TILE_ROWS);
    }
    return rows.count;
}

void moments_add(const struct density *density, bool diagonal, enum isa isa,
                 const struct tile *tile, double *r, double *sums, double *work) {
    struct layout l = layout_of(density, diagonal);
    const double *x = tile->x;
    if (tile->has_missing) {
        if (add_incomplete(&l, isa, tile, r, sums, work) == tile->rows)
            return;
        for (size_t a = 0; a < density->d; a++) /* or a responsibility of 0 would give NaN */
#pragma omp simd
            for (size_t i = a * TILE_STRIDE; i < a * TILE_STRIDE + tile->padded; i++)
                work[i] = isnan(x[i]) ? 0 : x[i];
        x = work;
        work += density->d * TILE_STRIDE;
    }
    if (raw_is_faster(&l, r))
        add_raw(&l, isa, tile->padded, x, r, sums, work);
    else
        add_centred(&l, isa, tile->padded, x, density->k, NULL, r, sums, work);
}

void moments_add_listed(const struct density *density, bool diagonal, enum isa isa,
                        const struct tile *tile, size_t count, const uint32_t *list,
                        const double *r, double *sums, double *work) {
    struct layout l = layout_of(density, diagonal);
    add_centred(&l, isa, tile->padded, tile->x, count, list, r, sums, work);
}

/* The diagonal gains the bound on its rounding, or a scatter that collapses in this very pass might
 * come out indefinite. */
static void fold_in_raw(const struct layout *l, double *sums, size_t j) {
    struct block to = block_of(l, sums, j);
    const double *mean = l->density->means + j * l->density->width;
    const double *term = sums + l->density->k * l->block_size + raw_place(l->raw_stride, j, 0);
    double firsts[MOST_RAW_INPUTS];
    for (size_t a = 0; a < l->density->d && to.count[1] > 0; a++, term += RAW_GROUP) {
        size_t before = l->diagonal ? 0 : a;
        double *row = to.second + before * l->density->width;
        double first = firsts[before] = term[(before + 1) * RAW_GROUP];
        double deviation = first - to.count[1] * mean[a];
        to.first[a] += deviation;
        row[a] += l->rounding * term[before * RAW_GROUP];
        for (size_t i = 0, b = a - before; b <= a; i++, b++, term += RAW_GROUP)
            row[b] += *term - mean[a] * firsts[i] - deviation * mean[b];
    }
}

void moments_finish(const struct density *density, double *sums, struct moments *out) {
    struct layout l = layout_of(density, out->diagonal);
    size_t d = out->d = density->d;
    out->k = density->k;
    out->rounded = density->narrow_factors || l.rounding > 0;
    for (size_t j = 0; j < density->k; j++) {
        if (l.raw_stride > 0)
            fold_in_raw(&l, sums, j);
        struct block from = block_of(&l, sums, j);
        double *scatter = scatter_of(out, j);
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
