/*
 * Hennig's clusterwise stability. The same number of clusters is fitted to a random half of each
 * cluster's rows, and a cluster C scores the largest |C and D| / |C or D| among the new clusters D.
 * Its stability is the mean of that over the resamples.
 */
#include "evaluate/stability.h"

#include "core/sort.h"

enum {
    FEWEST_TO_HALVE = 4,
    MOST_SURVEYED = 1 << 17, /* rows in which the clusters are looked for */
    MOST_COMPARED = 4000,    /* of those, so that a refit takes a few milliseconds... */
    FEWEST_OF_CLUSTER = 100  /* ...but a small cluster of a large table is still to be seen */
};

radial_status assign_rows(radial_context *ctx, const radial_mixture *mix,
                          const radial_dataset *data, size_t first, size_t count, size_t *out) {
    struct pool mark = ctx->scratch;
    const radial_dataset *rows = dataset_slice(ctx, data, first, count);
    radial_dataset *assigned = NULL;
    NESTED(ctx, radial_mixture_assign(ctx, mix, rows, &assigned));
    TRY(release_later(ctx, assigned));
    for (size_t done = 0; done < count; done += TILE_ROWS) {
        double clusters[TILE_ROWS];
        size_t length = min_size(TILE_ROWS, count - done);
        column_read(assigned->columns, done, length, clusters);
        for (size_t t = 0; t < length; t++)
            out[done + t] = clusters[t] >= 1 ? (size_t)clusters[t] - 1 : 0;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

/* Rows, cluster by cluster. */
struct members {
    const radial_dataset *data;
    size_t k;
    size_t *starts; /* k + 1 */
};

static radial_status choose_members(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, uint64_t seed,
                                    struct members *out) {
    data = rows_sample(ctx, data, MOST_SURVEYED, seed);
    TRY(ctx->status);
    size_t *rows = SCRATCH(ctx, size_t, data->rows);
    struct keyed *sorted = SCRATCH(ctx, struct keyed, data->rows);
    out->starts = SCRATCH(ctx, size_t, out->k + 1);
    TRY(assign_rows(ctx, mix, data, 0, data->rows, rows));
    for (size_t t = 0; t < data->rows; t++)
        sorted[t] = (struct keyed){(double)rows[t], .index = t};
    TRY(sort_keyed(ctx, sorted, data->rows));
    for (size_t j = 0, first = 0, end = 0; j < out->k; j++, first = end) {
        while (end < data->rows && sorted[end].key == (double)j)
            end++;
        size_t size = end - first;
        size_t due = size * MOST_COMPARED / max_size(data->rows, 1);
        size_t count = min_size(max_size(due, FEWEST_OF_CLUSTER), size);
        for (size_t i = 0; i < count; i++)
            rows[out->starts[j] + i] = sorted[first + sampled_row(size, count, i, seed)].index;
        out->starts[j + 1] = out->starts[j] + count;
    }
    out->data = dataset_select(ctx, data, rows, out->starts[out->k]);
    return ctx->status;
}

static const radial_dataset *draw_half(radial_context *ctx, const struct members *members,
                                       struct random *random) {
    size_t *rows = SCRATCH(ctx, size_t, members->data->rows);
    size_t count = 0;
    for (size_t j = 0; rows && j < members->k; j++) {
        size_t size = members->starts[j + 1] - members->starts[j];
        random_order(random, rows + count, size);
        for (size_t i = 0; i < (size + 1) / 2; i++)
            rows[count++] += members->starts[j];
    }
    return rows ? dataset_select(ctx, members->data, rows, count) : NULL;
}

static radial_status add_overlaps(radial_context *ctx, const struct members *members,
                                  const radial_mixture *refit, double *sums) {
    size_t k = radial_mixture_get(refit).k;
    size_t *assigned = SCRATCH(ctx, size_t, members->data->rows);
    size_t *sizes = SCRATCH(ctx, size_t, k);
    size_t *shared = SCRATCH(ctx, size_t, k);
    TRY(assign_rows(ctx, refit, members->data, 0, members->data->rows, assigned));
    for (size_t t = 0; t < members->data->rows; t++)
        sizes[assigned[t]]++;
    for (size_t j = 0; j < members->k; j++) {
        size_t size = members->starts[j + 1] - members->starts[j];
        const size_t *own = assigned + members->starts[j];
        double best = NAN;
        for (size_t t = 0; t < size; t++) {
            size_t both = ++shared[own[t]];
            best = fmax(best, (double)both / (double)(size + sizes[own[t]] - both));
        }
        for (size_t t = 0; t < size; t++)
            shared[own[t]] = 0;
        sums[j] += size >= FEWEST_TO_HALVE ? best : NAN;
    }
    return RADIAL_OK;
}

static radial_mixture_options refit_options(const radial_mixture *mix,
                                            radial_describe_options options) {
    radial_mixture_options refit = options.fit ? *options.fit : radial_mixture_defaults();
    const radial_value *method = radial_value_get(radial_mixture_report(mix), "method");
    /* Naming the default method would ask for one Gaussian to a cluster. */
    if (!options.fit && method && method->text && strcmp(method->text, "harmony") != 0 &&
        strcmp(method->text, "given") != 0)
        refit.method = method->text;
    refit.k = radial_mixture_get(mix).k;
    refit.max_k = 0;
    refit.fit.time_limit /= (double)options.resamples;
    return refit;
}

radial_status find_stability(radial_context *ctx, const radial_mixture *mix,
                             const radial_dataset *data, radial_describe_options options,
                             double *out) {
    struct members members = {.k = radial_mixture_get(mix).k};
    size_t done = 0;
    memset(out, 0, members.k * sizeof *out);
    if (members.k > 1 && options.resamples > 0)
        TRY(choose_members(ctx, mix, data, options.seed, &members));
    for (size_t resample = 0; members.data && resample < options.resamples; resample++) {
        struct pool mark = ctx->scratch;
        struct random random = random_stream(options.seed, resample);
        const radial_dataset *half = draw_half(ctx, &members, &random);
        radial_mixture_options settings = refit_options(mix, options);
        settings.fit.seed = random_bits(&random);
        radial_mixture *refit = NULL;
        TRY(ctx->status);
        /* Half the rows may be too few for so many clusters, which is no fault of the caller's. */
        radial_status status = radial_mixture_fit(ctx, half, &settings, &refit);
        ctx->status = status == RADIAL_INVALID || status == RADIAL_NUMERIC ? RADIAL_OK : status;
        TRY(release_later(ctx, refit));
        if (refit)
            TRY(add_overlaps(ctx, &members, refit, out));
        done += refit != NULL;
        pool_rewind(&ctx->scratch, mark);
    }
    for (size_t j = 0; j < members.k; j++)
        out[j] = done > 0 ? out[j] / (double)done : NAN;
    return RADIAL_OK;
}
