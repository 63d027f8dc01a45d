#include "rbf/interpolate/sites.h"

#include "core/hash_table.h"
#include "core/linalg.h"
#include "core/random.h"

#include <string.h>

enum { ROWS_PER_POLL = 64 * TILE_ROWS };

radial_status sites_new(radial_context *ctx, size_t room, size_t d, size_t outputs,
                        struct sites *out) {
    *out = (struct sites){0,
                          d,
                          outputs,
                          SCRATCH(ctx, double, (room * d)),
                          SCRATCH(ctx, double, (room * outputs)),
                          SCRATCH(ctx, double, room)};
    return ctx->status;
}

struct site_key {
    const struct sites *sites;
    const double *x;
};

static bool is_site(const void *key, int32_t code) {
    const struct site_key *k = key;
    return memcmp(k->sites->x + (size_t)code * k->sites->d, k->x, k->sites->d * sizeof *k->x) == 0;
}

static void add_rows(const struct tile *rows, struct hash_table table, size_t most,
                     struct sites *sites) {
    uint32_t hashes[TILE_ROWS];
    for (size_t t = 0; t < rows->rows; t++) {
        uint64_t hash = 0;
        for (size_t a = 0; a < sites->d; a++)
            hash = hash_number(hash, rows->x[a * TILE_STRIDE + t]);
        hashes[t] = (uint32_t)hash;
        __builtin_prefetch(&table.slots[hashes[t] & table.mask]);
    }
    for (size_t t = 0; t < rows->rows && sites->count <= most; t++) {
        double *x = sites->x + sites->count * sites->d;
        for (size_t a = 0; a < sites->d; a++)
            x[a] = rows->x[a * TILE_STRIDE + t] + 0.0; /* -0 would have other bytes than 0 */
        struct hash_slot *slot =
            hash_table_slot(table, hashes[t], is_site, &(struct site_key){sites, x});
        if (slot->code < 0)
            *slot = (struct hash_slot){hashes[t], (int32_t)sites->count++};
        size_t site = sites->of_row[rows->first + t] = (size_t)slot->code;
        double weight = fmax(rows->w[t], 1e-100);
        sites->weights[site] += weight;
        for (size_t o = 0; o < sites->outputs; o++) {
            double *mean = &sites->y[site * sites->outputs + o];
            *mean += (rows->y[o * TILE_STRIDE + t] - *mean) * (weight / sites->weights[site]);
        }
    }
}

radial_status sites_of_view(struct fit *fit, const struct view *view, size_t most,
                            struct sites *out) {
    radial_context *ctx = fit->ctx;
    size_t room = min_size(view->rows, most + 1);
    TRY(sites_new(ctx, room, view->inputs, view->targets, out));
    out->of_row = SCRATCH(ctx, size_t, view->rows);
    double *tile = SCRATCH(ctx, double, view_width(view) * TILE_STRIDE);
    struct hash_table table;
    TRY(hash_table_new(ctx, &ctx->scratch, room, &table));
    for (size_t first = 0; first < view->rows && out->count <= most; first += TILE_ROWS) {
        struct tile rows;
        if (first % ROWS_PER_POLL == 0)
            TRY(fit_poll(fit));
        if (!view_pack(view, ctx->isa, first, min_size(TILE_ROWS, view->rows - first), tile, &rows))
            return view_fail_infinite(ctx, view);
        add_rows(&rows, table, most, out);
    }
    return RADIAL_OK;
}

/* The site at which a term is largest, preferring heavy ones; `count` if it is all but zero. */
static size_t find_pivot(const double *term, const double *trust, size_t count, double negligible) {
    size_t best = count;
    double top = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(term[i]) > negligible && fabs(term[i]) * trust[i] > top) {
            top = fabs(term[i]) * trust[i];
            best = i;
        }
    return best;
}

/* By Gauss-Jordan elimination. */
size_t tail_lagrange(double *basis, size_t count, size_t terms, const double *trust,
                     const double *negligible, size_t *pivots) {
    size_t length = count + terms;
    size_t anchors = 0;
    for (size_t c = 0; c < terms; c++) {
        size_t pivot = find_pivot(basis + c * length, trust, count, negligible[c]);
        if (pivot == count)
            continue;
        double *term =
            memmove(basis + anchors * length, basis + c * length, length * sizeof *basis);
        double peak = term[pivot];
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            term[i] /= peak;
        for (double *other = basis; other < basis + terms * length; other += length) {
            double share = other == term ? 0 : other[pivot];
#pragma omp simd
            for (size_t i = 0; i < length; i++)
                other[i] -= share * term[i];
        }
        pivots[anchors++] = pivot;
    }
    return anchors;
}

radial_status sites_anchor(radial_context *ctx, const struct sites *sites, const size_t *chosen,
                           size_t count, size_t terms, struct anchored *out) {
    size_t length = count + terms;
    *out = (struct anchored){.terms = terms,
                             .order = SCRATCH(ctx, size_t, count),
                             .lagrange = SCRATCH(ctx, double, (count * terms)),
                             .coefficients = SCRATCH(ctx, double, (terms * terms))};
    double *basis = SCRATCH(ctx, double, (terms * length));
    double *negligible = SCRATCH(ctx, double, terms);
    double *trust = SCRATCH(ctx, double, count);
    size_t *pivots = SCRATCH(ctx, size_t, terms);
    bool *is_anchor = SCRATCH(ctx, bool, count);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++)
        trust[i] = sqrt(sites->weights[chosen[i]]);
    for (size_t c = 0; c < terms; c++) {
        basis[c * length + count + c] = 1;
        for (size_t i = 0; i < count; i++) {
            basis[c * length + i] = c ? sites->x[chosen[i] * sites->d + c - 1] : 1;
            negligible[c] = fmax(negligible[c], 1e-9 * fabs(basis[c * length + i]));
        }
    }
    size_t anchors = out->anchors = tail_lagrange(basis, count, terms, trust, negligible, pivots);
    for (size_t a = 0; a < anchors; a++) {
        is_anchor[pivots[a]] = true;
        out->order[count - anchors + a] = chosen[pivots[a]];
        for (size_t c = 0; c < terms; c++)
            out->coefficients[c * anchors + a] = basis[a * length + count + c];
    }
    for (size_t i = 0; i < count; i++) {
        if (is_anchor[i])
            continue;
        for (size_t a = 0; a < anchors; a++)
            out->lagrange[out->free * anchors + a] = basis[a * length + i];
        out->order[out->free++] = chosen[i];
    }
    return check_cancelled(ctx);
}
