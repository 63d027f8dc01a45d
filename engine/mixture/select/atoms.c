/* Atoms: values that many rows share exactly in a column that is otherwise continuous, such as a
 * cap, a stuck sensor or 0 for "none". A Gaussian on one would have no bound to its likelihood. */
#include "mixture/select/condition.h"

#include "core/hash_table.h"
#include "core/random.h"

#include <string.h>

struct common {
    double value;
    size_t count;
};

/* Fills `top`, commonest first. `values` has room for one for each row. */
static void count_values(size_t rows, const double *cells, struct hash_tally *tally, double *values,
                         struct common top[MOST_ATOMS + 1]) {
    hash_tally_clear(tally);
    for (size_t t = 0; t < rows; t++)
        if (!isnan(cells[t]))
            values[hash_tally_add(tally, hash_number(0, cells[t]))] = cells[t];
    for (size_t code = 0; code < tally->distinct; code++)
        for (size_t i = MOST_ATOMS + 1; i-- > 0 && tally->counts[code] > top[i].count;) {
            if (i < MOST_ATOMS)
                top[i + 1] = top[i];
            top[i] = (struct common){values[code], tally->counts[code]};
        }
}

/* A quick look, which clears most continuous columns: an atom fills its bucket with six rows. */
static bool may_have_atom(size_t rows, const double *cells, uint8_t *buckets) {
    memset(buckets, 0, 4 * rows);
    for (size_t t = 0; t < rows; t++)
        if (!isnan(cells[t]) && ++buckets[(hash_number(0, cells[t]) >> 32) * 4 * rows >> 32] == 6)
            return true;
    return false;
}

/* How often the next value below or above comes, whichever is more. */
static double neighbour_count(size_t rows, const double *cells, double value) {
    double gaps[2] = {INFINITY, INFINITY};
    double counts[2] = {0};
    for (size_t t = 0; t < rows; t++) {
        double gap = fabs(cells[t] - value);
        size_t side = cells[t] > value;
        if (gap > 0 && gap <= gaps[side]) {
            counts[side] = gap < gaps[side] ? 1 : counts[side] + 1;
            gaps[side] = gap;
        }
    }
    return fmax(counts[0], counts[1]);
}

/* So many times as common as another value, and three standard errors more. */
static bool stands_out(size_t count, double times, double usual) {
    return (double)count > times * usual + 3 * sqrt(usual);
}

/* An atom stands out from the next commonest value, as a lattice's values do not, and from its
 * neighbours, as a mode does not. */
static bool is_atom(size_t rows, const double *cells, struct common value, struct common next) {
    return stands_out(value.count, 2, fmax((double)next.count, 1)) &&
           stands_out(value.count, 4, neighbour_count(rows, cells, value.value));
}

/* The floor for a step as wide as the root mean square distance of the other values. */
static double blurring_floor(size_t rows, const double *cells, double value) {
    double squares = 0;
    double others = 0;
    for (size_t t = 0; t < rows; t++)
        if (cells[t] != value && !isnan(cells[t])) {
            squares += (cells[t] - value) * (cells[t] - value);
            others++;
        }
    return squares / others / 4;
}

radial_status hide_atoms(radial_context *ctx, struct view *view, double *shares, double *floors) {
    struct pool mark = ctx->scratch;
    struct hash_tally tally;
    double masked = 0;
    double *values = pool_raw(ctx, &ctx->scratch, view->rows, sizeof *values);
    TRY(hash_tally_new(ctx, view->rows, &tally));
    for (size_t a = 0; a < view->inputs; a++) {
        TRY(check_cancelled(ctx));
        double *cells = (double *)gathered_cells(view, a);
        struct common top[MOST_ATOMS + 1] = {0};
        shares[a] = 0;
        if (!may_have_atom(view->rows, cells, (uint8_t *)values))
            continue;
        count_values(view->rows, cells, &tally, values, top);
        if (tally.distinct <= FEW_VALUES)
            continue;
        for (const struct common *atom = top; atom < top + MOST_ATOMS; atom++) {
            if (!is_atom(view->rows, cells, *atom, top[MOST_ATOMS]))
                continue;
            double share = (double)atom->count / (double)view->rows;
            if (share > 0.5 ||
                (view->inputs > MOST_MASKED_INPUTS &&
                 (view->inputs > MOST_FAULTY_INPUTS || masked + share > RARE_ATOM))) {
                if (share > RARE_ATOM)
                    floors[a] = fmax(floors[a], blurring_floor(view->rows, cells, atom->value));
                continue;
            }
            for (size_t t = 0; t < view->rows; t++)
                cells[t] = cells[t] == atom->value ? NAN : cells[t];
            shares[a] += share;
            masked += share;
            view->has_missing = true;
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
