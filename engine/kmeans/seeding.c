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
struct seed_tile {
    struct tile tile;
    double *nearest, *trials;         /* a column, and one for each trial */
    double total, totals[MAX_TRIALS]; /* their weighted sums */
};

struct seeding {
    enum isa isa;
    size_t d, threads, tile_count, trials;
    struct seed_tile *tiles;
    double *ones, *candidates; /* trials x d */
};

static radial_status pack_tiles(radial_context *ctx, const struct view *view, size_t trials,
                                struct seeding *s) {
    size_t d = view->inputs;
    size_t size = (view_width(view) + 1 + trials) * TILE_STRIDE;
    *s = (struct seeding){ctx->isa, d, view->rows * d * trials > PARALLEL_COST ? ctx->threads : 1,
                          (view->rows + TILE_ROWS - 1) / TILE_ROWS};
    s->tiles = SCRATCH(ctx, struct seed_tile, s->tile_count);
    s->ones = SCRATCH(ctx, double, (trials * d));
    s->candidates = SCRATCH(ctx, double, (trials * d));
    double *cells = pool_raw(ctx, &ctx->scratch, s->tile_count * size, sizeof *cells);
    TRY(ctx->status);
    for (size_t i = 0; i < trials * d; i++)
        s->ones[i] = 1;
    for (size_t i = 0; i < s->tile_count; i++) {
        struct seed_tile *part = &s->tiles[i];
        view_pack(view, ctx->isa, i * TILE_ROWS, min_size(TILE_ROWS, view->rows - i * TILE_ROWS),
                  cells + i * size, &part->tile);
        part->nearest = cells + i * size + view_width(view) * TILE_STRIDE;
        part->trials = part->nearest + TILE_STRIDE;
        for (size_t t = 0; t < part->tile.padded; t++) {
            part->nearest[t] = 1e290; /* all alike, so the first draw goes by weight */
            part->total += part->tile.w[t] * part->nearest[t];
        }
    }
    return RADIAL_OK;
}

/* Returns the tile that holds the row, at `place`. */
static struct seed_tile *draw_row(const struct seeding *s, double uniform, double *row,
                                  size_t *place) {
    double left = 0;
    for (size_t i = 0; i < s->tile_count; i++)
        left += s->tiles[i].total;
    left *= uniform;
    struct seed_tile *part = s->tiles;
    for (; part + 1 < s->tiles + s->tile_count && left >= part->total; part++)
        left -= part->total;
    size_t t = 0;
    while (t + 1 < part->tile.rows && (left -= part->tile.w[t] * part->nearest[t]) >= 0)
        t++;
    for (size_t a = 0; a < s->d; a++)
        row[a] = part->tile.x[a * TILE_STRIDE + t];
    *place = t;
    return part;
}

static void try_on_tile(void *job, size_t index, size_t worker) {
    const struct seeding *s = job;
    struct seed_tile *part = &s->tiles[index];
    (void)worker;
    products_kernels(s->isa)->distances(s->trials, s->d, s->ones, s->candidates, part->tile.padded,
                                        part->tile.x, part->trials);
    for (size_t i = 0; i < s->trials; i++)
        part->totals[i] = nearest_kernels(s->isa)->lower(
            part->tile.padded, part->tile.w, part->nearest, part->trials + i * TILE_STRIDE);
}

/* Makes a centre of the candidate that leaves the least error. */
static const double *keep_best(struct seeding *s) {
    parallel_for(s->threads, s->tile_count, try_on_tile, s);
    double totals[MAX_TRIALS] = {0};
    size_t best = 0;
    for (size_t i = 0; i < s->trials; i++) {
        for (size_t j = 0; j < s->tile_count; j++)
            totals[i] += s->tiles[j].totals[i];
        best = totals[i] < totals[best] ? i : best;
    }
    for (struct seed_tile *part = s->tiles; part < s->tiles + s->tile_count; part++) {
        memcpy(part->nearest, part->trials + best * TILE_STRIDE,
               part->tile.padded * sizeof(double));
        part->total = part->totals[best];
    }
    return s->candidates + best * s->d;
}

/* Draws a row by its squared distance, and only makes sure that it is not drawn again. */
static void draw_in_haste(struct seeding *s, struct random *random, double *centre) {
    size_t t = 0;
    struct seed_tile *part = draw_row(s, random_uniform(random), centre, &t);
    part->total = fmax(part->total - part->tile.w[t] * part->nearest[t], 0);
    part->nearest[t] = 0;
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
    TRY(pack_tiles(ctx, view, trials, &s));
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
    for (size_t i = 0; i < s.tile_count; i++)
        out->error += s.tiles[i].total;
    for (j = max_size(j, placed); j < k; j++)
        draw_in_haste(&s, random, centres + j * d);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
