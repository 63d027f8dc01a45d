#include "kmeans/seeding.h"

#include "core/parallel.h"
#include "data/duplicates.h"
#include "kernels/nearest.h"
#include "kernels/products.h"

#include <string.h>

enum { SAMPLE_ROWS = 8192, ROWS_PER_CENTRE = 20, MAX_TRIALS = 16, PARALLEL_COST = 1 << 19 };
enum { UNHURRIED_CENTRES = 16 }; /* are placed well even with no time left */

radial_status seeding_sample(radial_context *ctx, const struct view *view, size_t k, uint64_t seed,
                             struct view *out) {
    struct view inputs = *view;
    inputs.targets = 0;
    return view_sample_distinct(ctx, &inputs, max_size(SAMPLE_ROWS, ROWS_PER_CENTRE * k), k, seed,
                                out);
}

/* A packed tile, with the squared distance from each row to the nearest centre so far. */
struct shelf {
    struct tile tile;
    double *nearest, *trials;         /* a column, and one for each trial */
    double total, totals[MAX_TRIALS]; /* their weighted sums */
};

struct seeding {
    enum isa isa;
    size_t d, threads, shelf_count, trials;
    struct shelf *shelves;
    double *ones, *candidates; /* trials x d */
};

static radial_status shelve(radial_context *ctx, const struct view *view, size_t trials,
                            struct seeding *s) {
    size_t d = view->inputs;
    size_t size = (view_width(view) + 1 + trials) * TILE_STRIDE;
    *s = (struct seeding){ctx->isa, d, view->rows * d * trials > PARALLEL_COST ? ctx->threads : 1,
                          (view->rows + TILE_ROWS - 1) / TILE_ROWS};
    s->shelves = SCRATCH(ctx, struct shelf, s->shelf_count);
    s->ones = SCRATCH(ctx, double, (trials * d));
    s->candidates = SCRATCH(ctx, double, (trials * d));
    double *cells = pool_raw(ctx, &ctx->scratch, s->shelf_count * size, sizeof *cells);
    TRY(ctx->status);
    for (size_t i = 0; i < trials * d; i++)
        s->ones[i] = 1;
    for (size_t i = 0; i < s->shelf_count; i++) {
        struct shelf *shelf = &s->shelves[i];
        view_pack(view, ctx->isa, i * TILE_ROWS, min_size(TILE_ROWS, view->rows - i * TILE_ROWS),
                  cells + i * size, &shelf->tile);
        shelf->nearest = cells + i * size + view_width(view) * TILE_STRIDE;
        shelf->trials = shelf->nearest + TILE_STRIDE;
        for (size_t t = 0; t < shelf->tile.padded; t++) {
            shelf->nearest[t] = 1e290; /* all alike, so the first draw goes by weight */
            shelf->total += shelf->tile.w[t] * shelf->nearest[t];
        }
    }
    return RADIAL_OK;
}

/* Returns the shelf that holds the row, at `place`. */
static struct shelf *draw_row(const struct seeding *s, double uniform, double *row, size_t *place) {
    double left = 0;
    for (size_t i = 0; i < s->shelf_count; i++)
        left += s->shelves[i].total;
    left *= uniform;
    struct shelf *shelf = s->shelves;
    for (; shelf + 1 < s->shelves + s->shelf_count && left >= shelf->total; shelf++)
        left -= shelf->total;
    size_t t = 0;
    while (t + 1 < shelf->tile.rows && (left -= shelf->tile.w[t] * shelf->nearest[t]) >= 0)
        t++;
    for (size_t a = 0; a < s->d; a++)
        row[a] = shelf->tile.x[a * TILE_STRIDE + t];
    *place = t;
    return shelf;
}

static void try_on_shelf(void *job, size_t index, size_t worker) {
    const struct seeding *s = job;
    struct shelf *shelf = &s->shelves[index];
    (void)worker;
    products_kernels(s->isa)->distances(s->trials, s->d, s->ones, s->candidates, shelf->tile.padded,
                                        shelf->tile.x, shelf->trials);
    for (size_t i = 0; i < s->trials; i++)
        shelf->totals[i] = nearest_kernels(s->isa)->lower(
            shelf->tile.padded, shelf->tile.w, shelf->nearest, shelf->trials + i * TILE_STRIDE);
}

/* Makes a centre of the candidate that leaves the least error. */
static const double *keep_best(struct seeding *s) {
    parallel_for(s->threads, s->shelf_count, try_on_shelf, s);
    double totals[MAX_TRIALS] = {0};
    size_t best = 0;
    for (size_t i = 0; i < s->trials; i++) {
        for (size_t j = 0; j < s->shelf_count; j++)
            totals[i] += s->shelves[j].totals[i];
        best = totals[i] < totals[best] ? i : best;
    }
    for (struct shelf *shelf = s->shelves; shelf < s->shelves + s->shelf_count; shelf++) {
        memcpy(shelf->nearest, shelf->trials + best * TILE_STRIDE,
               shelf->tile.padded * sizeof(double));
        shelf->total = shelf->totals[best];
    }
    return s->candidates + best * s->d;
}

/* Draws a row by its squared distance, and only makes sure that it is not drawn again. */
static void draw_in_haste(struct seeding *s, struct random *random, double *centre) {
    size_t t = 0;
    struct shelf *shelf = draw_row(s, random_uniform(random), centre, &t);
    shelf->total = fmax(shelf->total - shelf->tile.w[t] * shelf->nearest[t], 0);
    shelf->nearest[t] = 0;
}

radial_status seed_centres(radial_context *ctx, const struct view *view, size_t placed, size_t k,
                           struct random *random, double *centres) {
    return seed_in_time(ctx, view, placed, random, &(struct centres){k, centres});
}

radial_status seed_in_time(radial_context *ctx, const struct view *view, size_t placed,
                           struct random *random, struct centres *out) {
    size_t k = out->k;
    double *centres = out->means;
    struct pool mark = ctx->scratch;
    size_t d = view->inputs;
    size_t trials = min_size(MAX_TRIALS, 2 + (size_t)log((double)k));
    struct seeding s;
    TRY(shelve(ctx, view, trials, &s));
    size_t j = 0;
    for (; j < k && !out->late; j++) {
        TRY(check_cancelled(ctx));
        s.trials = j < placed || j == 0 ? 1 : trials;
        if (j < placed)
            memcpy(s.candidates, centres + j * d, d * sizeof *centres);
        for (size_t i = 0; j >= placed && i < s.trials; i++)
            draw_row(&s, random_uniform(random), s.candidates + i * d, &(size_t){0});
        memcpy(centres + j * d, keep_best(&s), d * sizeof *centres);
        out->late = out->deadline > 0 && j >= UNHURRIED_CENTRES && radial_clock() > out->deadline;
    }
    out->error = 0;
    for (size_t i = 0; i < s.shelf_count; i++)
        out->error += s.shelves[i].total;
    for (j = max_size(j, placed); j < k; j++)
        draw_in_haste(&s, random, centres + j * d);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
