#include "rbf/interpolate/sites.h"

#include "core/linalg.h"
#include "core/random.h"

#include <string.h>

/* Also turns -0 into 0, so that equal rows have equal bytes. */
static uint64_t row_hash(size_t d, double *row) {
    uint64_t hash = 0;
    for (size_t a = 0; a < d; a++)
        hash = hash_number(hash, row[a] += 0.0);
    return hash;
}

radial_status sites_of_view(radial_context *ctx, const struct view *view, struct sites *out) {
    size_t d = view->inputs;
    size_t outputs = view->targets;
    size_t most = min_size(view->rows, MAX_SITES);
    *out = (struct sites){0,
                          d,
                          outputs,
                          SCRATCH(ctx, double, (most * d)),
                          SCRATCH(ctx, double, (most * outputs)),
                          SCRATCH(ctx, double, most),
                          SCRATCH(ctx, size_t, view->rows)};
    size_t *slots = SCRATCH(ctx, size_t, 2 * most + 1); /* a hash table of sites, each plus 1 */
    double *row = SCRATCH(ctx, double, d + outputs);
    for (size_t t = 0; t < view->rows; t++) {
        TRY(check_cancelled(ctx));
        double weight = view_row(view, t, row);
        size_t slot = row_hash(d, row) % (2 * most + 1);
        while (slots[slot] && memcmp(out->x + (slots[slot] - 1) * d, row, d * sizeof *row) != 0)
            slot = (slot + 1) % (2 * most + 1);
        if (!slots[slot] && out->count == MAX_SITES)
            return fail(ctx, RADIAL_INVALID,
                        "centers = \"all\" takes at most %d distinct rows: leave the option out, "
                        "or fit to fewer rows",
                        MAX_SITES);
        if (!slots[slot]) {
            memcpy(out->x + out->count * d, row, d * sizeof *row);
            slots[slot] = ++out->count;
        }
        size_t site = out->of_row[t] = slots[slot] - 1;
        weight = fmax(weight, 1e-100);
        out->weights[site] += weight;
        for (size_t o = 0; o < outputs; o++) {
            double *mean = &out->y[site * outputs + o];
            *mean += (row[d + o] - *mean) * (weight / out->weights[site]);
        }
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

/*
 * Gauss-Jordan elimination turns the terms into Lagrange's basis: 1 at one anchor and 0 at the
 * others. A term is its `count` values followed by its coefficients. Dependent ones, as on sites in
 * a line or among the levels of a text, get no anchor and drop out.
 */
static size_t eliminate(double *basis, size_t count, size_t terms, const double *trust,
                        const double *sizes, size_t *pivots) {
    size_t length = count + terms;
    size_t anchors = 0;
    for (size_t c = 0; c < terms; c++) {
        size_t pivot = find_pivot(basis + c * length, trust, count, 1e-9 * sizes[c]);
        if (pivot == count)
            continue;
        double *term =
            memmove(basis + anchors * length, basis + c * length, length * sizeof *basis);
        double peak = term[pivot];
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
    double *sizes = SCRATCH(ctx, double, terms);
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
            sizes[c] = fmax(sizes[c], fabs(basis[c * length + i]));
        }
    }
    size_t anchors = out->anchors = eliminate(basis, count, terms, trust, sizes, pivots);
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
