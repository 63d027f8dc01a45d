#include "mixture/select/subsample.h"

#include "core/linalg.h"
#include "core/random.h"
#include "data/duplicates.h"
#include "data/neighbours.h"

#include <stdlib.h>
#include <string.h>

/* The mean square difference over the cells that both have, counting one more that is typical. */
static double unlikeness(size_t d, const double *row, const double *donor) {
    double sum = 1;
    double shared = 1;
    for (size_t a = 0; a < d; a++) {
        double square = (row[a] - donor[a]) * (row[a] - donor[a]);
        sum += isnan(square) ? 0 : square;
        shared += !isnan(square);
    }
    return sum / shared;
}

/* Each missing cell comes from the most similar of some random rows, or else is the mean. */
static radial_status fill_missing(radial_context *ctx, size_t rows, size_t d, uint64_t seed,
                                  double *cells) {
    struct pool mark = ctx->scratch;
    const double *given = pool_copy(ctx, &ctx->scratch, cells, rows * d, sizeof *cells);
    double *nearest = SCRATCH(ctx, double, d);
    struct random random = random_stream(seed, rows);
    for (size_t t = 0; t < rows; t++) {
        TRY(check_cancelled(ctx));
        const double *row = given + t * d;
        if (all_finite(d, row))
            continue;
        for (size_t a = 0; a < d; a++) {
            nearest[a] = isnan(row[a]) ? INFINITY : 0;
            cells[t * d + a] = isnan(row[a]) ? 0 : row[a];
        }
        size_t first = random_below(&random, rows);
        for (size_t i = 0; i < DONORS; i++) {
            const double *donor = given + (first + i * rows / DONORS + i % 7) % rows * d;
            double distance = unlikeness(d, row, donor);
            for (size_t a = 0; a < d; a++)
                if (distance < nearest[a] && !isnan(donor[a])) {
                    nearest[a] = distance;
                    cells[t * d + a] = donor[a];
                }
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static void copy_rows(struct subsample *s) {
    size_t d = s->view.inputs;
    size_t rows = s->view.rows;
    for (size_t t = 0; t < rows; t++)
        s->weights[t] = gathered_weight(&s->view, t);
    for (size_t first = 0; first < rows; first += TILE_PADDING)
        for (size_t a = 0; a < d; a++) {
            const double *column = gathered_cells(&s->view, a);
            for (size_t t = first; t < min_size(first + TILE_PADDING, rows); t++)
                s->cells[t * d + a] = column[t];
        }
}

/* Reorders the gathered view, and leaves the copy of its rows undefined. */
static radial_status sort_in_space(radial_context *ctx, struct subsample *s) {
    struct pool mark = ctx->scratch;
    size_t d = s->view.inputs;
    uint32_t *order = NULL;
    copy_rows(s);
    TRY(spatial_order(ctx, s->view.rows, d, s->cells, TILE_ROWS / 2, &order));
    double *spare = s->cells;
    for (size_t a = 0; a < d + (s->view.weights != NULL); a++) {
        double *column =
            a < d ? (double *)gathered_cells(&s->view, a) : (double *)s->view.weights->cells;
        memcpy(spare, column, s->view.rows * sizeof *column);
        for (size_t t = 0; t < s->view.rows; t++)
            column[t] = spare[order[t]];
    }
    pool_rewind(&ctx->scratch, mark);
    return check_cancelled(ctx);
}

radial_status subsample_draw(radial_context *ctx, const struct view *view, size_t rows,
                             size_t distinct, uint64_t seed, struct subsample *out) {
    size_t d = view->inputs;
    TRY(view_sample_distinct(ctx, view, rows, distinct, seed, &out->view));
    rows = out->view.rows;
    out->cells = pool_raw(ctx, &ctx->scratch, rows * (d + 1), sizeof(double));
    TRY(ctx->status);
    out->weights = out->cells + rows * d;
    out->local = !view->has_missing && rows > 2 * TILE_ROWS;
    if (out->local)
        TRY(sort_in_space(ctx, out));
    if (out->conditioning)
        TRY(condition_sample(ctx, out->conditioning, &out->view));
    copy_rows(out);
    out->filled = out->view;
    if (!out->view.has_missing)
        return RADIAL_OK;
    TRY(fill_missing(ctx, rows, d, seed, out->cells));
    struct column *columns = SCRATCH(ctx, struct column, d);
    out->filled.features = SCRATCH(ctx, struct feature, d);
    out->filled.has_missing = false;
    TRY(ctx->status);
    for (size_t a = 0; a < d; a++) {
        columns[a] = (struct column){.name = view->features[a].column->name,
                                     .cells = (const char *)(out->cells + a),
                                     .stride = (ptrdiff_t)(d * sizeof(double))};
        out->filled.features[a] = plain_feature(&columns[a]);
    }
    return RADIAL_OK;
}

static int compare_numbers(const void *first, const void *second) {
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The distance from a value to the nearest other one: its median or, among few values, its greatest
 * for any that is common. Infinite if all are equal. Destroys the sorted values. */
static double typical_step(size_t count, double *values) {
    double below = INFINITY;
    double widest = 0;
    size_t distinct = 0;
    size_t steps = 0;
    for (size_t first = 0, end = 0; first < count; distinct++) {
        while (end < count && values[end] == values[first])
            end++;
        double above = end < count ? values[end] - values[first] : INFINITY;
        if (end - first > 2 + count / 100)
            widest = fmax(widest, fmin(below, above));
        for (size_t i = 0; i < end - first && i < 2 + count / 32;
             i++) /* an atom must not sway it */
            values[steps++] = fmin(below, above);
        first = end;
        below = above;
    }
    qsort(values, steps, sizeof *values, compare_numbers);
    return count > 0 ? fmax(values[(steps - 1) / 2], distinct <= FEW_VALUES ? widest : 0)
                     : INFINITY;
}

radial_status rounding_floors(radial_context *ctx, const struct view *view,
                              const struct profile *profiles, double *floors) {
    struct pool mark = ctx->scratch;
    struct view few;
    size_t rows = view->inputs > NARROW_INPUTS ? STEP_ROWS / 4 : STEP_ROWS;
    double *values = SCRATCH(ctx, double, rows);
    TRY(view_sample(ctx, view, rows, 0, &few));
    for (size_t a = 0; a < few.inputs; a++) {
        size_t count = 0;
        for (size_t t = 0; t < few.rows; t++) {
            values[count] = gathered_cells(&few, a)[t];
            count += !isnan(values[count]);
        }
        double range = profiles[a].max - profiles[a].min;
        qsort(values, count, sizeof *values, compare_numbers);
        double step = fmax(fmin(typical_step(count, values), range), 1e-13 * range);
        floors[a] = step * step / 4;
        TRY(check_cancelled(ctx));
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status subsample_moments(radial_context *ctx, const struct subsample *sample,
                                const size_t *rows, size_t count, struct moments *out, size_t j) {
    struct pool mark = ctx->scratch;
    size_t d = out->d;
    double *mean = memset(out->means + j * d, 0, d * sizeof *mean);
    double *scatter = memset(scatter_of(out, j), 0, scatter_size(out) * sizeof *scatter);
    double *z = pool_raw(ctx, &ctx->scratch, count * d, sizeof *z);
    TRY(check_cancelled(ctx));
    out->counts[j] = 0;
    for (size_t i = 0; i < count; i++)
        out->counts[j] += sample->weights[rows[i]];
    for (size_t i = 0; i < count; i++) {
        double share = sample->weights[rows[i]] / fmax(out->counts[j], 1e-300);
        for (size_t a = 0; a < d; a++)
            mean[a] += share * sample->cells[rows[i] * d + a];
    }
    for (size_t i = 0; i < count; i++) {
        double root = sqrt(sample->weights[rows[i]]);
        for (size_t a = 0; a < d; a++)
            z[i * d + a] = root * (sample->cells[rows[i] * d + a] - mean[a]);
        for (size_t a = 0; out->diagonal && a < d; a++)
            scatter[a] += z[i * d + a] * z[i * d + a];
    }
    if (!out->diagonal) {
        multiply(d, d, count, 1, z, true, z, false, 0, scatter);
        mirror_lower(d, scatter);
    }
    moments_blur(out, j, sample->floors);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
