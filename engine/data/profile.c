#include "data/profile.h"

#include "data/labels.h"
#include "data/sweep.h"
#include "kernels/pack.h"

struct tally {
    struct spread spread;
    double missing;
};

enum { TALLY_SIZE = sizeof(struct tally) / sizeof(double) };

struct tallying {
    const struct pack_kernels *pack;
    size_t count;
};

/* Chan's update, which has no cancellation at any offset. */
static void add_tally(struct tally *tally, struct tally more) {
    struct spread *a = &tally->spread;
    struct spread b = more.spread;
    tally->missing += more.missing;
    if (a->weight == 0 || b.weight == 0) {
        *a = a->weight == 0 ? b : *a;
        return;
    }
    double step = b.mean - a->mean;
    double share = b.weight / (a->weight + b.weight);
    *a = (struct spread){.weight = a->weight + b.weight,
                         .mean = a->mean + share * step,
                         .scatter = a->scatter + b.scatter + a->weight * share * step * step,
                         .min = fmin(a->min, b.min),
                         .max = fmax(a->max, b.max)};
}

static void tally_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct tallying *tallying = job;
    (void)work;
    for (size_t a = 0; a < tallying->count; a++) {
        const double *x = tile->x + a * TILE_STRIDE;
        size_t missing = 0;
        for (size_t t = 0; tile->has_missing && t < tile->rows; t++)
            missing += isnan(x[t]) != 0;
        add_tally(
            (struct tally *)sums + a,
            (struct tally){tallying->pack->summarise(tile->padded, x, tile->w), (double)missing});
    }
}

static void merge_tallies(const void *job, double *sums, const double *later) {
    for (size_t a = 0; a < ((const struct tallying *)job)->count; a++)
        add_tally((struct tally *)sums + a, ((const struct tally *)later)[a]);
}

radial_status view_profile(radial_context *ctx, const struct view *view, struct profile **out) {
    size_t count = view->inputs + view->targets;
    struct tallying job = {pack_kernels(ctx->isa), count};
    struct tally *tallies = SCRATCH(ctx, struct tally, count);
    *out = SCRATCH(ctx, struct profile, count);
    TRY(sweep(ctx,
              &(struct sweep){view, tally_tile, &job, .sum_count = count * TALLY_SIZE,
                              .cost = 16 * count, .merge = merge_tallies},
              (double *)tallies));
    for (size_t a = 0; a < count; a++) {
        struct spread spread = tallies[a].spread;
        (*out)[a] = spread.weight > 0
                        ? (struct profile){spread.mean, spread.scatter / spread.weight, spread.min,
                                           spread.max, spread.weight}
                        : (struct profile){NAN, NAN, INFINITY, -INFINITY};
        (*out)[a].missing = (size_t)tallies[a].missing;
    }
    return RADIAL_OK;
}

radial_status feature_standardise(radial_context *ctx, struct feature *feature,
                                  struct profile *profile, bool scale) {
    bool varies = profile_varies(profile);
    if (varies && !(profile->variance > 1e-280 && profile->variance < 1e280))
        return fail(ctx, RADIAL_INVALID,
                    "column '%.100s': the standard deviation must be from 1e-140 to 1e140",
                    feature->column->name);
    feature->shift = profile->mean;
    feature->scale = scale && varies ? 1 / sqrt(profile->variance) : 1;
    profile->min = (profile->min - feature->shift) * feature->scale;
    profile->max = (profile->max - feature->shift) * feature->scale;
    profile->variance *= feature->scale * feature->scale;
    profile->mean = 0;
    return RADIAL_OK;
}

/* Lists the usable rows in `kept`, unless that is NULL, and counts them. */
static size_t list_usable(const radial_dataset *data, const struct column *weights,
                          const size_t *needed, size_t count, size_t *kept, size_t *incomplete) {
    size_t usable = 0;
    *incomplete = 0;
    for (size_t first = 0; first < data->rows; first += TILE_ROWS) {
        size_t rows = min_size(TILE_ROWS, data->rows - first);
        double cells[TILE_ROWS];
        bool is_incomplete[TILE_ROWS] = {0};
        for (size_t i = 0; i < count; i++) {
            column_read(&data->columns[needed[i]], first, rows, cells);
            for (size_t t = 0; t < rows; t++)
                is_incomplete[t] |= isnan(cells[t]) != 0;
        }
        if (weights)
            column_read(weights, first, rows, cells);
        for (size_t t = 0; t < rows; t++) {
            bool weighs = !weights || cells[t] > 0;
            *incomplete += weighs && is_incomplete[t];
            if (kept && weighs && !is_incomplete[t])
                kept[usable] = first + t;
            usable += weighs && !is_incomplete[t];
        }
    }
    return usable;
}

radial_status usable_rows(radial_context *ctx, const radial_dataset *data, const size_t *needed,
                          size_t count, const radial_dataset **out, size_t *incomplete) {
    *out = data;
    *incomplete = 0;
    if (data->rows == 0)
        return fail(ctx, RADIAL_INVALID, "the dataset is empty: it has no rows");
    struct view weighed = {data->rows};
    TRY(view_weigh(ctx, data, &weighed));
    if (!weighed.weights && count == 0)
        return RADIAL_OK;
    size_t usable = list_usable(data, weighed.weights, needed, count, NULL, incomplete);
    if (usable == data->rows)
        return RADIAL_OK;
    if (usable == 0)
        return fail(ctx, RADIAL_INVALID, "every row has a missing value in column '%.100s'%s",
                    data->columns[needed[0]].name, count > 1 ? " or another that is needed" : "");
    size_t *kept = pool_raw(ctx, &ctx->scratch, usable, sizeof *kept);
    TRY(ctx->status);
    list_usable(data, weighed.weights, needed, count, kept, incomplete);
    *out = dataset_select(ctx, data, kept, usable);
    return ctx->status;
}

static radial_status count_levels(radial_context *ctx, const struct column *column, size_t rows,
                                  radial_summary *out) {
    const size_t *counts = level_counts_new(ctx, column, rows);
    TRY(ctx->status);
    out->missing = rows;
    for (size_t code = 0; code < column->levels->count; code++) {
        out->levels += counts[code] > 0;
        out->missing -= counts[code];
    }
    return RADIAL_OK;
}

static radial_status summarise(radial_context *ctx, const radial_dataset *data, size_t column,
                               radial_summary *out) {
    *out = (radial_summary){.mean = NAN, .sd = NAN, .min = NAN, .max = NAN};
    if (column >= data->count)
        return fail(ctx, RADIAL_INVALID, "there is no column %zu: the dataset has %zu", column + 1,
                    data->count);
    if (data->columns[column].type == RADIAL_TEXT)
        return count_levels(ctx, &data->columns[column], data->rows, out);
    struct feature feature = plain_feature(&data->columns[column]);
    struct profile *profile = NULL;
    TRY(view_profile(ctx, &(struct view){data->rows, 1, 0, &feature}, &profile));
    double present = (double)(data->rows - profile->missing);
    out->missing = profile->missing;
    if (present > 0)
        *out = (radial_summary){
            profile->missing, 0,
            profile->mean,    present > 1 ? sqrt(profile->variance * present / (present - 1)) : 0,
            profile->min,     profile->max};
    return RADIAL_OK;
}

radial_status radial_column_summary(radial_context *ctx, const radial_dataset *data, size_t column,
                                    radial_summary *out) {
    return CALL(ctx, summarise(ctx, data, column, out));
}
