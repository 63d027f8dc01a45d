/* Sweeping new rows through a finished mixture. */
#ifndef MIXTURE_INFER_QUERY_H
#define MIXTURE_INFER_QUERY_H

#include "data/sweep.h"
#include "mixture/model.h"

/* A dataset as a mixture reads it. */
struct query {
    const radial_mixture *mix;
    enum isa isa;
    struct view view;            /* the numeric inputs, less the mixture's centre */
    const struct column **texts; /* for each category; NULL where the data lacks it */
    uint32_t *slots;             /* of their cells */
    struct density density;
    const void *job; /* the visitor's own */
};

/* The view has room for `targets` more features. */
radial_status query_open(radial_context *ctx, const radial_mixture *mix, const radial_dataset *data,
                         size_t targets, struct query *out);

/* One tile. Every array has a column of TILE_STRIDE for each item, and may be overwritten. */
struct scored_tile {
    struct tile tile; /* has_missing is about the numeric inputs alone */
    double *q;        /* ln(weight density)_j = peak_j - q_j / 2, text included */
    double *row;      /* two spare columns */
    double *sums, *work;
};

struct query_pass {
    void (*visit)(const struct query *query, const struct scored_tile *scored);
    const void *job;
    /* Adds what the visitor needs to the counts and the cost, given the query's density. */
    void (*size)(const struct query *query, struct sweep *pass);
    /* Only the odds between components matter. Rows so far out that rounding would hide those are
     * then drawn in, along their line to the centre. */
    bool odds_only;
};

/* A tile may be visited twice. Leaves any sums in scratch memory. */
radial_status query_sweep(radial_context *ctx, struct query *query, const struct query_pass *pass,
                          double **sums);

/* Replaces the first `count` columns of q by responsibilities, and sets the spare columns to the
 * log density under those components and to the entropy. */
void to_responsibilities(const struct query *query, const struct scored_tile *scored, size_t count);
/* Sums the members' responsibilities into a column for each cluster. `out` may be `r`. */
void sum_by_cluster(const radial_mixture *mix, size_t rows, const double *r, double *out);
/* Sets the first spare column to the place of the largest of `count` columns. */
void find_largest(const struct query *query, const struct scored_tile *scored, size_t count,
                  const double *columns);

#endif
