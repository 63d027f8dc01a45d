/*
 * With m the shares of a column's L levels over all rows, each class's shares come from a Dirichlet
 * law with parameters a_l = strength L m_l. For counts n_l that sum to n, and A = sum a_l:
 *
 *     share_l  = (n_l + a_l) / (n + A)
 *     evidence = ln G(A) - ln G(n + A) + sum_l [ln G(n_l + a_l) - ln G(a_l)]
 *
 * At infinite strength every class has the shares m, and the column is irrelevant.
 */
#include "mixture/text/family.h"

#include <float.h>
#include <string.h>

/* Four-fold steps, from nearly pure classes to nearly none. */
static const double STRENGTHS[] = {USUAL_STRENGTH / 4, USUAL_STRENGTH, 2, 8, 32};

static const uint32_t *slots_of(const struct class_pass *pass, const struct tile *tile) {
    return pass->classes->rows->slots + tile->first * pass->classes->rows->texts;
}

static void add_deviances(const struct class_pass *pass, const struct tile *tile, double *q,
                          double *work) {
    const struct classes *c = pass->classes;
    (void)work;
    categorical_kernels(pass->isa)->add_entries(c->k, c->deviances, c->rows->texts, tile->padded,
                                                slots_of(pass, tile), q);
}

static size_t sum_count(const struct class_pass *pass) {
    return slot_count(pass->classes->rows) * slot_width(pass->classes->k);
}

static void accumulate(const struct class_pass *pass, const struct tile *tile, const double *r,
                       double *sums, double *work) {
    const struct classes *c = pass->classes;
    (void)work;
    categorical_kernels(pass->isa)->count(c->k, r, c->rows->texts, tile->padded,
                                          slots_of(pass, tile), sums);
}

/* Classes that share a table leave their joint counts with the first of them. */
static void collect(const struct class_pass *pass, double *sums, struct classes *c) {
    size_t count = sum_count(pass);
    for (double *row = sums; c->tables && row < sums + count; row += slot_width(c->k))
        for (size_t j = 0; j < c->k; j++)
            if (c->tables[j] != j) {
                row[c->tables[j]] += row[j];
                row[j] = 0;
            }
    memcpy(c->level_counts, sums, count * sizeof *sums);
}

/* One column's part of the tables. */
struct column_counts {
    size_t k, width, levels, first;
    const double *counts;
    double *overall; /* m */
    double *totals;  /* n of each class */
    double present;  /* L: the levels that some row has */
};

static struct column_counts count_column(const struct classes *c, size_t text, double *work) {
    const size_t *first_slots = c->rows->first_slots + text;
    size_t width = slot_width(c->k);
    struct column_counts column = {c->k,
                                   width,
                                   first_slots[1] - first_slots[0] - 1,
                                   first_slots[0] * width,
                                   c->level_counts + first_slots[0] * width,
                                   work + c->k,
                                   work};
    double all = 0;
    memset(work, 0, (c->k + column.levels) * sizeof *work);
    for (size_t l = 0; l < column.levels; l++) {
        for (size_t j = 0; j < c->k; j++) {
            column.overall[l] += column.counts[l * width + j];
            column.totals[j] += column.counts[l * width + j];
        }
        column.present += column.overall[l] > 0;
        all += column.overall[l] = fmax(column.overall[l], TRACE);
    }
    for (size_t l = 0; l < column.levels; l++)
        column.overall[l] /= all;
    column.present = fmax(column.present, 1);
    return column;
}

static radial_status estimate(radial_context *ctx, struct classes *c) {
    double *work = pool_raw(ctx, &ctx->scratch, c->k + slot_count(c->rows), sizeof *work);
    TRY(ctx->status);
    for (size_t text = 0; text < c->rows->texts; text++) {
        struct column_counts column = count_column(c, text, work);
        double prior = c->strengths[text] * column.present;
        for (size_t l = 0; l < column.levels; l++)
            for (size_t j = 0; j < c->k; j++) {
                size_t table = c->tables ? c->tables[j] : j;
                size_t cell = column.first + l * column.width + j;
                double count = column.counts[l * column.width + table];
                c->shares[cell] = isinf(prior) ? column.overall[l]
                                               : (count + prior * column.overall[l]) /
                                                     (column.totals[table] + prior);
                c->deviances[cell] = -2 * log(c->shares[cell]);
            }
    }
    return RADIAL_OK;
}

/* ln G(a + n) - ln G(a). */
static double log_rising(double a, double n) {
    int sign = 0;
    return n < TRACE ? n * log(a + n) : lgamma_r(a + n, &sign) - lgamma_r(a, &sign);
}

static double column_evidence(const struct column_counts *column, double strength) {
    double prior = strength * column->present;
    double sum = 0;
    for (size_t l = 0; l < column->levels; l++)
        for (size_t j = 0; j < column->k; j++) {
            double count = column->counts[l * column->width + j];
            if (count > FLT_EPSILON)
                sum += isinf(prior) ? count * log(column->overall[l])
                                    : log_rising(prior * column->overall[l], count);
        }
    for (size_t j = 0; j < column->k && !isinf(prior); j++)
        sum -= log_rising(prior, column->totals[j]);
    return sum;
}

static radial_status log_evidence(radial_context *ctx, struct classes *c, double *out) {
    double *work = pool_raw(ctx, &ctx->scratch, c->k + slot_count(c->rows), sizeof *work);
    TRY(ctx->status);
    *out = 0;
    for (size_t text = 0; text < c->rows->texts; text++) {
        struct column_counts column = count_column(c, text, work);
        double best = column_evidence(&column, INFINITY);
        double bar = best + LEAST_RELEVANCE;
        c->strengths[text] = INFINITY;
        for (size_t i = 0; i < COUNT_OF(STRENGTHS) && c->k > 1; i++) {
            double evidence = column_evidence(&column, STRENGTHS[i]);
            if (evidence > bar) {
                bar = best = evidence;
                c->strengths[text] = STRENGTHS[i];
            }
        }
        *out += best;
    }
    return RADIAL_OK;
}

const struct family categorical_family = {add_deviances, sum_count, accumulate,
                                          collect,       estimate,  log_evidence};
