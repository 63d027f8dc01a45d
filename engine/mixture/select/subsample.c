#include "mixture/select/subsample.h"

#include "core/linalg.h"
#include "core/random.h"
#include "data/duplicates.h"
#include "data/labels.h"
#include "data/neighbours.h"

#include <string.h>

/* Of those that have the cell; DONORS if none has. */
static size_t nearest_donor(const double *differences, const double *present) {
    size_t nearest = DONORS;
    double least = INFINITY;
    for (size_t i = 0; i < DONORS; i++)
        if (differences[i] < least && present[i] > 0)
            least = differences[nearest = i];
    return nearest;
}

/* Compares by the mean square difference over the cells that both have, counting one more that is
 * typical. Donors lie an input after another; a missing cell is 0 both there and in `present`. */
static void fill_row(size_t d, const double *donors, const double *present, double *row) {
    double differences[DONORS] = {0};
    double shared[DONORS] = {0};
    for (size_t a = 0; a < d; a++) {
        double x = row[a];
        if (isnan(x))
            continue;
        for (size_t i = 0; i < DONORS; i++) {
            double z = (x - donors[a * DONORS + i]) * present[a * DONORS + i];
            differences[i] += z * z;
            shared[i] += present[a * DONORS + i];
        }
    }
    for (size_t i = 0; i < DONORS; i++)
        differences[i] = (differences[i] + 1) / (shared[i] + 1);
    for (size_t a = 0; a < d; a++)
        if (isnan(row[a])) {
            size_t nearest = nearest_donor(differences, present + a * DONORS);
            row[a] = nearest < DONORS ? donors[a * DONORS + nearest] : 0;
        }
}

/* Each missing cell comes from the most similar of some random rows, or else is the mean. These
 * donors are drawn anew every so often, so that no value is repeated into a cluster. */
static radial_status fill_missing(radial_context *ctx, size_t rows, size_t d, uint64_t seed,
                                  double *cells) {
    struct pool mark = ctx->scratch;
    const double *given = pool_copy(ctx, &ctx->scratch, cells, rows * d, sizeof *cells);
    double *donors = SCRATCH(ctx, double, 2 * d * DONORS);
    struct random random = random_stream(seed, rows);
    for (size_t t = 0, filled = 0; t < rows; t++) {
        TRY(check_cancelled(ctx));
        if (all_finite(d, given + t * d))
            continue;
        double *present = donors + d * DONORS;
        for (size_t i = 0; i < DONORS && filled % ROWS_PER_DRAW == 0; i++) {
            const double *donor = given + random_below(&random, rows) * d;
            for (size_t a = 0; a < d; a++) {
                present[a * DONORS + i] = !isnan(donor[a]);
                donors[a * DONORS + i] = isnan(donor[a]) ? 0 : donor[a];
            }
        }
        fill_row(d, donors, present, cells + t * d);
        filled++;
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
    out->local = !out->unsorted && !view->has_missing && rows > 2 * TILE_ROWS;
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
    sort_numbers(values, steps);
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
        sort_numbers(values, count);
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
