#include "data/copies.h"

#include "core/random.h"
#include "data/sweep.h"

#include <string.h>

enum {
    FEWEST_RECORDS = 20, /* fewer distinct rows are the cells of a design */
    MOST_COPIES = 16,    /* a row that comes this much more often than most is a common case */
    MOST_ROWS = 1 << 17, /* beyond these, a search's sample holds few copies */
    RARE_COPIES = 50     /* one copy in so many rows misleads nobody */
};

/* Rows are told apart by their hashes: 64 bits hardly ever collide. */
struct tally {
    uint64_t hash;
    uint32_t count, place;
};

/* `size` is a power of two, and more than the number of hashes. */
static struct tally *count_hash(struct tally *table, size_t size, uint64_t hash) {
    size_t slot = hash & (size - 1);
    while (table[slot].count > 0 && table[slot].hash != hash)
        slot = (slot + 1) & (size - 1);
    table[slot].hash = hash;
    table[slot].count++;
    return &table[slot];
}

static size_t table_size(size_t hashes) {
    size_t size = 2;
    while (size < 2 * hashes)
        size *= 2;
    return size;
}

radial_status view_count_distinct(radial_context *ctx, const struct view *view, size_t enough,
                                  size_t *count) {
    struct pool mark = ctx->scratch;
    size_t size = table_size(min_size(enough, view->rows));
    struct tally *table = SCRATCH(ctx, struct tally, size);
    double *row = SCRATCH(ctx, double, view_width(view));
    *count = 0;
    for (size_t t = 0; t < view->rows && *count < enough; t++) {
        TRY(check_cancelled(ctx));
        double weight = view_row(view, t, row);
        uint64_t hash = 0;
        for (size_t a = 0; a < view->inputs; a++)
            hash = hash_number(hash, row[a]);
        *count += weight > 0 && count_hash(table, size, hash)->count == 1;
    }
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
                          struct tally *table, size_t size) {
    double wanted = 1.75 * log((double)count);
    for (size_t a = 0; a < view->inputs + view->targets && wanted > 0; a++) {
        double pairs = 0;
        if (view->features[a].indicator)
            continue;
        memset(table, 0, size * sizeof *table);
        for (size_t i = 0; i < count; i++) {
            double value = column_number(view->features[a].column, rows[i]);
            pairs += 2 * (double)count_hash(table, size, hash_number(0, value))->count - 1;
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
static double typical_count(const struct tally *table, size_t size) {
    double distinct = 0;
    double inverses = 0;
    for (const struct tally *tally = table; tally < table + size; tally++) {
        distinct += tally->count > 0;
        inverses += tally->count > 0 ? 1 / (double)tally->count : 0;
    }
    return distinct / inverses;
}

radial_status merge_copies(struct fit *fit, struct view *view) {
    radial_context *ctx = fit->ctx;
    struct pool mark = ctx->scratch;
    size_t n = view->rows;
    if (n <= FEWEST_RECORDS || n > MOST_ROWS)
        return ctx->status;
    size_t size = table_size(n);
    struct hashing job = {view->inputs + view->targets, SCRATCH(ctx, uint64_t, n)};
    struct tally *table = SCRATCH(ctx, struct tally, size);
    struct tally **tallies = SCRATCH(ctx, struct tally *, n);
    size_t *rows = SCRATCH(ctx, size_t, n);
    double *weights = SCRATCH(ctx, double, n);
    TRY(sweep(ctx, &(struct sweep){view, hash_tile, &job, .cost = 32 * job.columns}, NULL));
    for (size_t t = 0; t < n; t++)
        tallies[t] = count_hash(table, size, job.hashes[t]);
    size_t kept = 0;
    double most = MOST_COPIES * typical_count(table, size);
    for (size_t t = 0; t < n; t++) {
        struct tally *tally = tallies[t];
        if (tally->place == 0 || tally->count > most) {
            rows[kept++] = t;
            tally->place = (uint32_t)kept;
        }
        weights[tally->place - 1] += view_weight(view, t);
    }
    if (kept < FEWEST_RECORDS || (n - kept) * RARE_COPIES < n ||
        !beyond_chance(view, rows, kept, table, size)) {
        pool_rewind(&ctx->scratch, mark);
        return RADIAL_OK;
    }
    fit_note(fit, "duplicates", NULL, "%zu rows are copies of others, and only add to their weight",
             n - kept);
    return narrow(ctx, rows, kept, weights, view);
}
