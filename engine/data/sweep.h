/*
 * The sweep: one pass that pushes a view's tiles through a visitor into a block of sums.
 * It owns packing, threads, ranks, cancellation and the order of summation. The rows are cut into
 * leaves by their number and cost alone, and the leaves are combined in a fixed binary tree, so
 * neither threads nor ranks change a bit.
 */
#ifndef DATA_SWEEP_H
#define DATA_SWEEP_H

#include "data/view.h"

struct sweep {
    const struct view *view;
    /* Runs on any thread, and so must not allocate or fail. `work` is aligned and not cleared. */
    void (*visit)(const void *job, const struct tile *tile, double *sums, double *work);
    const void *job;
    size_t sum_count, work_count;
    size_t cost; /* roughly, the multiply-adds for one row */
    /* Folds the sums of later rows into `sums`; NULL adds them. All start as zeros. */
    void (*merge)(const void *job, double *sums, const double *later);
    /* The visitor writes a result for each row, so every rank must see them all. A sweep without
     * sums is taken to be of this kind. */
    bool every_row;
};

/* Overwrites `sums`, which may be NULL if there are none. */
radial_status sweep(radial_context *ctx, const struct sweep *pass, double *sums);

#endif
