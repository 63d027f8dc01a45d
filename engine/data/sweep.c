#include "data/sweep.h"

#include "core/parallel.h"
#include "core/ranks.h"

#include <string.h>

/* In multiply-adds, of which a core does some tens of thousands in a microsecond. */
enum {
    CELL_COST = 8,         /* of packing a cell, or of clearing and merging a sum */
    LEAF_COST = 1 << 17,   /* the least that is worth a leaf */
    THREAD_COST = 1 << 20, /* the least that is worth another thread */
    RANK_COST = 1 << 22
};

enum { MAX_LEAVES = 256, TASKS_PER_THREAD = 16, SUMS_IN_FLIGHT = 1 << 21 };

/* Each of these counts is a power of two, and each task and part is a subtree. */
struct plan {
    radial_context *ctx;
    const struct sweep *pass;
    size_t tiles, leaves;
    size_t tasks, first_task, end_task; /* this rank runs first_task .. end_task - 1 */
    size_t parts;                       /* the subtrees that ranks exchange; 1: none */
    size_t threads;
    size_t sum_stride, worker_stride;
    double *task_sums, *workers;
    atomic_bool infinite;
};

static double total_cost(const struct sweep *pass) {
    return (double)pass->view->rows * (double)(pass->cost + CELL_COST * view_width(pass->view));
}

static size_t count_leaves(const struct sweep *pass, size_t tiles) {
    double affordable = total_cost(pass) / (double)(LEAF_COST + 32 * CELL_COST * pass->sum_count);
    size_t most = pass->sum_count > SUMS_IN_FLIGHT / 8 ? 16 : MAX_LEAVES;
    size_t leaves = 1;
    while (2 * leaves <= min_size(tiles, most) && (double)(2 * leaves) <= affordable)
        leaves *= 2;
    return leaves;
}

static void share_out(struct plan *plan) {
    const struct sweep *pass = plan->pass;
    radial_ranks ranks = plan->ctx->ranks;
    double cost = total_cost(pass);
    if (pass->every_row || pass->sum_count == 0 || cost < RANK_COST || plan->leaves < ranks.count)
        ranks = (radial_ranks){.count = 1};
    plan->parts = 1;
    while (plan->parts < plan->leaves && plan->parts % ranks.count != 0 &&
           plan->parts < 8 * ranks.count)
        plan->parts *= 2;
    double useful = 1 + cost / (double)ranks.count / THREAD_COST;
    plan->threads = useful < (double)plan->ctx->threads ? (size_t)useful : plan->ctx->threads;
    size_t workers = plan->threads * ranks.count;
    size_t spare = plan->threads > 1 ? min_size(TASKS_PER_THREAD * workers,
                                                SUMS_IN_FLIGHT / (pass->sum_count + 1))
                                     : 0;
    plan->tasks = plan->parts;
    while (plan->tasks < min_size(plan->leaves, max_size(workers, spare)))
        plan->tasks *= 2;
    size_t part_tasks = plan->tasks / plan->parts;
    plan->first_task = plan->parts * ranks.rank / ranks.count * part_tasks;
    plan->end_task = plan->parts * (ranks.rank + 1) / ranks.count * part_tasks;
    plan->threads = min_size(plan->threads, plan->end_task - plan->first_task);
}

static void merge(const struct sweep *pass, double *restrict sums, const double *restrict later) {
    if (pass->merge) {
        pass->merge(pass->job, sums, later);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < pass->sum_count; i++)
        sums[i] += later[i];
}

/* Combines `count` blocks pairwise into the first. */
static void merge_tree(const struct plan *plan, double *blocks, size_t count) {
    for (size_t gap = 1; gap < count; gap *= 2)
        for (size_t i = 0; i < count; i += 2 * gap)
            merge(plan->pass, blocks + i * plan->sum_stride, blocks + (i + gap) * plan->sum_stride);
}

static void sum_leaf(struct plan *plan, size_t leaf, double *sums, double *memory) {
    const struct sweep *pass = plan->pass;
    const struct view *view = pass->view;
    double *work = memory + view_width(view) * TILE_STRIDE;
    memset(sums, 0, pass->sum_count * sizeof *sums);
    size_t end = plan->tiles * (leaf + 1) / plan->leaves;
    for (size_t i = plan->tiles * leaf / plan->leaves; i < end && !must_stop(plan->ctx); i++) {
        struct tile tile;
        size_t rows = min_size(TILE_ROWS, view->rows - i * TILE_ROWS);
        if (!view_pack(view, plan->ctx->isa, i * TILE_ROWS, rows, memory, &tile)) {
            plan->infinite = true;
            return;
        }
        pass->visit(pass->job, &tile, sums, work);
    }
}

/* `spare` has a block of sums for each level below this one. */
static void sum_subtree(struct plan *plan, size_t first, size_t leaves, double *sums, double *spare,
                        double *memory) {
    if (leaves == 1 || must_stop(plan->ctx)) {
        sum_leaf(plan, first, sums, memory);
        return;
    }
    sum_subtree(plan, first, leaves / 2, sums, spare, memory);
    sum_subtree(plan, first + leaves / 2, leaves / 2, spare, spare + plan->sum_stride, memory);
    merge(plan->pass, sums, spare);
}

static size_t tile_memory(const struct sweep *pass) {
    return view_width(pass->view) * TILE_STRIDE + round_up(pass->work_count, MAX_LANES);
}

static void run_task(void *job, size_t index, size_t worker) {
    struct plan *plan = job;
    size_t leaves = plan->leaves / plan->tasks;
    double *memory = plan->workers + worker * plan->worker_stride;
    sum_subtree(plan, (plan->first_task + index) * leaves, leaves,
                plan->task_sums + index * plan->sum_stride, memory + tile_memory(plan->pass),
                memory);
}

/* Each part is nonzero on one rank alone, so adding them up rounds nothing. Two flags ride along,
 * so that the ranks fail together. */
static radial_status exchange(struct plan *plan) {
    radial_context *ctx = plan->ctx;
    size_t part_tasks = plan->tasks / plan->parts;
    size_t size = plan->parts * plan->sum_stride;
    double *parts = SCRATCH(ctx, double, size + 2);
    TRY(ctx->status);
    for (size_t task = plan->first_task; task < plan->end_task; task += part_tasks) {
        double *sums = plan->task_sums + (task - plan->first_task) * plan->sum_stride;
        merge_tree(plan, sums, part_tasks);
        memcpy(parts + task / part_tasks * plan->sum_stride, sums,
               plan->pass->sum_count * sizeof *sums);
    }
    parts[size] = plan->infinite;
    parts[size + 1] = ctx->cancelled;
    ctx->ranks.all_reduce(ctx->ranks.user, parts, size + 2);
    plan->infinite = parts[size] > 0;
    plan->task_sums = parts;
    plan->tasks = plan->parts;
    return parts[size + 1] > 0 ? fail(ctx, RADIAL_CANCELLED, "cancelled") : RADIAL_OK;
}

radial_status sweep(radial_context *ctx, const struct sweep *pass, double *sums) {
    struct pool mark = ctx->scratch;
    struct plan plan = {.ctx = ctx,
                        .pass = pass,
                        .tiles = (pass->view->rows + TILE_ROWS - 1) / TILE_ROWS,
                        .sum_stride = round_up(pass->sum_count, MAX_LANES)};
    plan.leaves = count_leaves(pass, plan.tiles);
    share_out(&plan);
    if (plan.parts > 1)
        TRY(ranks_check_arithmetic(ctx));
    size_t own_tasks = plan.end_task - plan.first_task;
    size_t levels = (size_t)__builtin_ctzll(plan.leaves / plan.tasks);
    plan.worker_stride = tile_memory(pass) + levels * plan.sum_stride;
    plan.workers =
        pool_raw(ctx, &ctx->scratch,
                 plan.threads * plan.worker_stride + own_tasks * plan.sum_stride, sizeof(double));
    TRY(ctx->status);
    plan.task_sums = plan.workers + plan.threads * plan.worker_stride;

    parallel_for(plan.threads, own_tasks, run_task, &plan);
    if (plan.parts > 1)
        TRY(exchange(&plan));
    TRY(check_cancelled(ctx));
    if (plan.infinite)
        return view_fail_infinite(ctx, pass->view);
    merge_tree(&plan, plan.task_sums, plan.tasks);
    if (pass->sum_count > 0)
        memcpy(sums, plan.task_sums, pass->sum_count * sizeof *sums);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
