#include "data/duplicates.h"

#include "core/hash_table.h"
#include "core/random.h"
#include "data/sweep.h"

enum {
    FEWEST_RECORDS = 20,  /* fewer distinct rows are the cells of a design */
    MOST_DUPLICATES = 16, /* a row that comes this much more often than most is a common case */
    SCREENED_ROWS =
        1 << 17, /* beyond these, only duplicates that a sample shows can mislead a search */
    SAMPLE_ROWS = 1 << 13,
    MOST_ROWS = 1 << 23, /* whose tally takes 500 MB */
    RARE_DUPLICATES = 50 /* one duplicate in so many rows misleads nobody */
};

/* Rows are told apart by their hashes: 64 bits hardly ever collide. */
radial_status view_count_distinct(radial_context *ctx, const struct view *view, size_t enough,
                                  size_t *count) {
    struct pool mark = ctx->scratch;
    struct hash_tally tally;
    double *row = SCRATCH(ctx, double, view_width(view));
    TRY(hash_tally_new(ctx, min_size(enough, view->rows), &tally));
    for (size_t t = 0; t < view->rows && tally.distinct < enough; t++) {
        TRY(check_cancelled(ctx));
        double weight = view_row(view, t, row);
        uint64_t hash = 0;
        for (size_t a = 0; a < view->inputs; a++)
            hash = hash_number(hash, row[a]);
        if (weight > 0)
            hash_tally_add(&tally, hash);
    }
    *count = tally.distinct;
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}

radial_status view_sample_distinct(radial_context *ctx, const struct view *view, size_t rows,
                                   size_t distinct, uint64_t seed, struct view *out) {
    for (;; rows *= 8) {
        size_t found = 0;
        TRY(view_sample(ctx, view, rows, seed, out));
        TRY(view_count_distinct(ctx, out, distinct, &found));
        if (found == distinct || rows >= view->rows)
            return RADIAL_OK;
    }
}

struct hashing {
    size_t columns;
    uint64_t *hashes;
};

static void hash_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct hashing *h = job;
    uint64_t *hashes = h->hashes + tile->first;
    (void)sums, (void)work;
    for (size_t a = 0; a < h->columns; a++)
        for (size_t t = 0; t < tile->rows; t++)
            hashes[t] = hash_number(hashes[t], tile->x[a * TILE_STRIDE + t]);
}

/* Chance would leave no pair equal among m rows if the columns' collision entropies summed to 2 ln
 * m. Two continuous columns just reach that, so a little less is asked. */
static bool beyond_chance(const struct view *view, const size_t *rows, size_t count,
                          struct hash_tally *tally) {
    double wanted = 1.75 * log((double)count);
    for (size_t a = 0; a < view->inputs + view->targets && wanted > 0; a++) {
        double pairs = 0;
        if (view->features[a].indicator)
            continue;
        hash_tally_clear(tally);
        for (size_t i = 0; i < count; i++) {
            double value = column_number(view->features[a].column, rows[i]);
            pairs += 2 * (double)tally->counts[hash_tally_add(tally, hash_number(0, value))] - 1;
        }
        wanted += log(pairs / (double)count / (double)count);
    }
    return wanted <= 0;
}

/* The view of `count` of its rows, with these weights. */
static radial_status narrow(radial_context *ctx, const size_t *rows, size_t count,
                            const double *weights, struct view *view) {
    size_t features = view->inputs + view->targets;
    struct column *columns = SCRATCH(ctx, struct column, features + 1);
    view->features =
        pool_copy(ctx, &ctx->scratch, view->features, features, sizeof(struct feature));
    TRY(ctx->status);
    for (size_t a = 0; a < features; a++) {
        columns[a] = *view->features[a].column;
        view->features[a].column = &columns[a];
    }
    TRY(columns_select(ctx, columns, features, rows, count));
    columns[features] =
        (struct column){.name = "copies", .cells = (const char *)weights, .stride = sizeof(double)};
    view->rows = count;
    return view_weigh_by(ctx, &columns[features], view);
}

/* The harmonic mean, which a few large counts hardly move. */
static double typical_count(const struct hash_tally *tally) {
    double inverses = 0;
    for (size_t code = 0; code < tally->distinct; code++)
        inverses += 1 / (double)tally->counts[code];
    return (double)tally->distinct / inverses;
}

static radial_status sample_has_duplicates(radial_context *ctx, const struct view *view,
                                           bool *found) {
    struct pool mark = ctx->scratch;
    struct view sample;
    size_t distinct = 0;
    TRY(view_sample(ctx, view, SAMPLE_ROWS, 0, &sample));
    sample.inputs += sample.targets; /* a copy has the same targets too */
    sample.targets = 0;
    TRY(view_count_distinct(ctx, &sample, SAMPLE_ROWS, &distinct));
    *found = (SAMPLE_ROWS - distinct) * RARE_DUPLICATES >= SAMPLE_ROWS;
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status merge_duplicates(struct fit *fit, struct view *view) {
    radial_context *ctx = fit->ctx;
    struct pool mark = ctx->scratch;
    size_t n = view->rows;
    bool common = true;
    if (n > SCREENED_ROWS)
        TRY(sample_has_duplicates(ctx, view, &common));
    if (n <= FEWEST_RECORDS || n > MOST_ROWS || !common)
        return ctx->status;

    struct hashing job = {view->inputs + view->targets, SCRATCH(ctx, uint64_t, n)};
    struct hash_tally tally;
    size_t *codes = SCRATCH(ctx, size_t, n);
    size_t *places = SCRATCH(ctx, size_t, n); /* by code, from 1 */
    size_t *rows = SCRATCH(ctx, size_t, n);
    double *weights = SCRATCH(ctx, double, n);
    TRY(hash_tally_new(ctx, n, &tally));
    TRY(sweep(ctx, &(struct sweep){view, hash_tile, &job, .cost = 32 * job.columns}, NULL));
    for (size_t t = 0; t < n; t++)
        codes[t] = hash_tally_add(&tally, job.hashes[t]);
    size_t kept = 0;
    double most = MOST_DUPLICATES * typical_count(&tally);
    for (size_t t = 0; t < n; t++) {
        if (places[codes[t]] == 0 || (double)tally.counts[codes[t]] > most) {
            rows[kept++] = t;
            places[codes[t]] = kept;
        }
        weights[places[codes[t]] - 1] += view_weight(view, t);
    }
    if (kept < FEWEST_RECORDS || (n - kept) * RARE_DUPLICATES < n ||
        !beyond_chance(view, rows, kept, &tally)) {
        pool_rewind(&ctx->scratch, mark);
        return RADIAL_OK;
    }
    fit_note(fit, "duplicates", NULL, "%zu rows are copies of others, and only add to their weight",
             n - kept);
    return narrow(ctx, rows, kept, weights, view);
}
