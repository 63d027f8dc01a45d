#include "kmeans/lloyd.h"

#include "core/linalg.h"
#include "data/sweep.h"
#include "kernels/pack.h"

#include <float.h>
#include <string.h>

enum { MOST_BOUNDED_ROWS = 1 << 23 }; /* 64 MB */
enum { CLOCKED_ROWS = 8 * TILE_ROWS };

/* Sums kept by adding and taking off rows are begun anew once they have shrunk by this much. */
#define MOST_SHRINKAGE 1e-3

radial_status centres_new(radial_context *ctx, size_t k, size_t d, const double *means,
                          struct centres *out) {
    *out = (struct centres){k, SCRATCH(ctx, double, (k * d)), SCRATCH(ctx, double, k)};
    if (means && out->means)
        memcpy(out->means, means, k * d * sizeof *means);
    return ctx->status;
}

radial_status screen_prepare(radial_context *ctx, size_t k, size_t d, const double *centres,
                             struct screen *out) {
    size_t lanes = round_up(k, MAX_LANES);
    double *exact = SCRATCH(ctx, double, (d * lanes + k * (d + 1) / 2 + 1));
    TRY(ctx->status);
    float *singles = (float *)(exact + d * lanes);
    float *halves = singles + k * d;
    double largest = 1e-150;
    for (size_t i = 0; i < k * d; i++)
        largest = fabs(centres[i]) > largest ? fabs(centres[i]) : largest;
    *out = (struct screen){k,       d,      1 / largest, (float)(d + 12) * FLT_EPSILON / 2,
                           singles, halves, lanes,       exact};
    for (size_t j = 0; j < k; j++) {
        double squares = 0;
        for (size_t a = 0; a < d; a++) {
            double scaled = centres[j * d + a] * out->unit;
            exact[a * lanes + j] = centres[j * d + a];
            singles[j * d + a] = (float)scaled;
            squares += scaled * scaled;
        }
        halves[j] = (float)(squares * (0.5 - out->rounding));
    }
    return RADIAL_OK;
}

struct row_bounds {
    bool filled;
    uint32_t *labels;
    float *leads;    /* how much nearer each row's centre is than any other, at the least */
    double *means;   /* the centres that those hold for */
    double unit;     /* of the leads */
    double *largest; /* since the sums were begun: each centre's weight, then the error */
};

struct row_bounds *row_bounds_new(radial_context *ctx, const struct view *view, size_t k) {
    if (view->rows > MOST_BOUNDED_ROWS)
        return NULL;
    struct row_bounds bounds = {.labels =
                                    pool_raw(ctx, &ctx->scratch, view->rows, sizeof(uint32_t)),
                                .leads = pool_raw(ctx, &ctx->scratch, view->rows, sizeof(float)),
                                .means = SCRATCH(ctx, double, (k * view->inputs)),
                                .largest = SCRATCH(ctx, double, k + 1)};
    return pool_copy(ctx, &ctx->scratch, &bounds, 1, sizeof bounds);
}

/* The sums are k x width shifts, k weights, and the error. */
struct step {
    enum isa isa;
    struct screen screen;
    size_t width;
    double *means; /* k x width */
    struct row_bounds *bounds;
    float kept, *losses; /* a lead is now at least kept x lead - its centre's loss */
    bool changes_only;   /* the sums are to be of the rows that change centre */
    double deadline;
    atomic_bool *late;
};

static void add_rows(const struct step *s, size_t count, const double *rows, const double *w,
                     const uint32_t *labels, double *sums) {
    double *weights = sums + s->screen.k * s->width;
    weights[s->screen.k] +=
        nearest_kernels(s->isa)->gather(s->width, s->means, count, rows, w, labels, weights, sums);
}

static void move_row(const struct step *s, const struct tile *tile, size_t t, uint32_t from,
                     uint32_t to, double *sums, double *row) {
    for (size_t a = 0; a < s->width; a++)
        row[a] = a < s->screen.d ? tile->x[a * TILE_STRIDE + t] : 0;
    add_rows(s, 1, row, &(double){-tile->w[t]}, &from, sums);
    add_rows(s, 1, row, tile->w + t, &to, sums);
}

/* Labels again the rows whose lead may be gone. */
static void revise_labels(const struct step *s, const struct tile *tile, double *sums,
                          double *work) {
    uint32_t *labels = s->bounds->labels + tile->first;
    float *leads = s->bounds->leads + tile->first;
    uint32_t list[TILE_ROWS];
    size_t count = 0;
    float kept = s->kept;
    const float *losses = s->losses;
    for (size_t t = 0; t < tile->rows; t++) {
        float lead = leads[t] = kept * leads[t] - losses[labels[t]];
        list[count] = (uint32_t)t; /* with no branch, which would mispredict */
        count += !(lead > 0);
    }
    /* Picking a row out costs about as much as trying 16 centres on it. */
    bool all = count * (s->screen.k + 16) > tile->rows * s->screen.k;
    count = all ? tile->rows : count;
    uint32_t new_labels[TILE_ROWS];
    float new_leads[TILE_ROWS];
    nearest_kernels(s->isa)->label(&s->screen, count, all ? NULL : list, tile->x, new_labels,
                                   new_leads, work);
    for (size_t i = 0; i < count; i++) {
        size_t t = all ? i : list[i];
        if (s->changes_only && new_labels[i] != labels[t])
            move_row(s, tile, t, labels[t], new_labels[i], sums, work);
        labels[t] = new_labels[i];
        leads[t] = new_leads[i];
    }
}

static void step_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct step *s = job;
    struct row_bounds *bounds = s->bounds;
    uint32_t labels[TILE_ROWS];
    float leads[TILE_ROWS];
    if (s->deadline > 0 && tile->first % CLOCKED_ROWS == CLOCKED_ROWS - TILE_ROWS &&
        radial_clock() > s->deadline)
        *s->late = true;
    if (*s->late)
        return;
    if (bounds && bounds->filled) {
        revise_labels(s, tile, sums, work);
    } else {
        nearest_kernels(s->isa)->label(&s->screen, tile->rows, NULL, tile->x, labels, leads, work);
        if (bounds) {
            memcpy(bounds->labels + tile->first, labels, tile->rows * sizeof *labels);
            memcpy(bounds->leads + tile->first, leads, tile->rows * sizeof *leads);
        }
    }
    for (size_t t = 0; t < tile->rows && !s->changes_only; t += TILE_PADDING) {
        pack_kernels(s->isa)->to_rows(s->screen.d, TILE_PADDING, tile->x + t, s->width, work);
        add_rows(s, min_size(TILE_PADDING, tile->rows - t), work, tile->w + t,
                 (bounds ? bounds->labels + tile->first : labels) + t, sums);
    }
}

/* A lead loses at most what its own centre has moved, and the most that any other has. */
static void bound_losses(struct step *s, const double *means) {
    size_t d = s->screen.d;
    double unit = s->screen.unit;
    float most[2] = {0};
    for (size_t j = 0; j < s->screen.k; j++) {
        double moved = sqrt(squared_distance(d, means + j * d, s->bounds->means + j * d));
        float loss = s->losses[j] = (float)(moved * unit * (1 + 4 * FLT_EPSILON));
        most[1] = loss > most[0] ? most[0] : loss > most[1] ? loss : most[1];
        most[0] = loss > most[0] ? loss : most[0];
    }
    for (size_t j = 0; j < s->screen.k; j++)
        s->losses[j] += most[s->losses[j] == most[0]];
    s->kept = (float)(unit / s->bounds->unit * (1 - 4 * FLT_EPSILON));
}

static radial_status sum_rows(radial_context *ctx, const struct view *view, struct step *s,
                              const double *means, double *sums) {
    size_t k = s->screen.k;
    size_t d = view->inputs;
    if (s->bounds && s->bounds->filled)
        bound_losses(s, means);
    TRY(sweep(ctx,
              &(struct sweep){view, step_tile, s, .sum_count = k * (s->width + 1) + 1,
                              .work_count =
                                  max_size(screen_work_count(&s->screen), TILE_PADDING * s->width),
                              .cost = k * (d + 6) / 4 + 4 * s->width},
              sums));
    if (s->bounds) {
        memcpy(s->bounds->means, means, k * d * sizeof *means);
        s->bounds->unit = s->screen.unit;
        s->bounds->filled = true;
    }
    return RADIAL_OK;
}

/* Adds the last step's weights and error to their changes. Its shifts were zero. False if too many
 * digits would be lost, as they are when a centre loses its last row. */
static bool add_last_step(const struct centres *centres, const struct row_bounds *bounds,
                          double *totals) {
    bool accurate = true;
    for (size_t j = 0; j <= centres->k; j++) {
        totals[j] += j < centres->k ? centres->weights[j] : centres->error;
        accurate &= totals[j] >= MOST_SHRINKAGE * bounds->largest[j];
    }
    return accurate;
}

static void move_centres(const struct step *s, const double *sums, struct centres *centres) {
    size_t k = centres->k;
    size_t d = s->screen.d;
    const double *totals = sums + k * s->width;
    for (size_t j = 0; s->bounds && j <= k; j++) {
        double *largest = &s->bounds->largest[j];
        *largest = s->changes_only && *largest > totals[j] ? *largest : totals[j];
    }
    centres->error = totals[k];
    centres->moved = 0;
    for (size_t j = 0; j < k; j++) {
        double weight = centres->weights[j] = totals[j];
        for (size_t a = 0; a < d && weight > 0; a++) {
            double step = sums[j * s->width + a] / weight;
            centres->means[j * d + a] += step;
            centres->moved += step * step;
            centres->error -= weight * step * step;
        }
    }
    centres->error = fmax(centres->error, 0);
}

radial_status lloyd_step(radial_context *ctx, const struct view *view, struct row_bounds *bounds,
                         struct centres *centres) {
    struct pool mark = ctx->scratch;
    size_t k = centres->k;
    size_t d = view->inputs;
    size_t width = round_up(d, MAX_LANES);
    atomic_bool late = false;
    struct step s = {ctx->isa,
                     .width = width,
                     SCRATCH(ctx, double, (k * width)),
                     bounds,
                     .losses = SCRATCH(ctx, float, k),
                     .changes_only = bounds && bounds->filled,
                     centres->deadline,
                     &late};
    double *sums = pool_raw(ctx, &ctx->scratch, k * (width + 1) + 1, sizeof *sums);
    TRY(screen_prepare(ctx, k, d, centres->means, &s.screen));
    for (size_t j = 0; j < k; j++)
        memcpy(s.means + j * width, centres->means + j * d, d * sizeof *s.means);
    TRY(sum_rows(ctx, view, &s, centres->means, sums));
    if (s.changes_only && !add_last_step(centres, bounds, sums + k * width)) {
        s.changes_only = false;
        TRY(sum_rows(ctx, view, &s, centres->means, sums));
    }
    centres->late |= late;
    if (!late)
        move_centres(&s, sums, centres);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
