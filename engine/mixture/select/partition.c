#include "mixture/select/partition.h"

static void sort_rows(size_t rows, size_t k, struct partition *t) {
    for (size_t i = 0; i < rows; i++)
        t->firsts[t->assignments[i].owner]++;
    for (size_t j = 1; j <= k + 1; j++)
        t->firsts[j] += t->firsts[j - 1];
    for (size_t i = rows; i-- > 0;)
        t->rows[--t->firsts[t->assignments[i].owner]] = i;
}

static double entropy_at(float margin) {
    if (margin > 12)
        return 0;
    float odds = expf(-margin);
    return logf(1 + odds) + margin * odds / (1 + odds);
}

/* Those of component j begin at starts[j]. */
static void add_adjacency(struct partition *t, const size_t *starts, size_t j, size_t other,
                          double entropy) {
    for (size_t i = starts[other]; other < j && i < starts[other + 1]; i++)
        if (t->adjacencies[i].sides[1] == j) {
            t->adjacencies[i].entropy += entropy;
            return;
        }
    t->adjacencies[t->adjacency_count++] = (struct adjacency){{j, other}, entropy};
}

/* What one component's rows say of each rival. All but the listed are 0. */
struct rivalry {
    size_t count, *list;
    double *entropies;
    double *interest; /* also in a frequent rival that is never a close one */
};

static void count_rivals(const struct subsample *sample, const struct partition *t, size_t j,
                         size_t k, struct rivalry *r) {
    double each = 4 * SLIGHT_ENTROPY / (double)max_size(1, t->firsts[j + 1] - t->firsts[j]);
    while (r->count > 0) {
        size_t rival = r->list[--r->count];
        r->entropies[rival] = r->interest[rival] = 0;
    }
    for (size_t i = t->firsts[j]; i < t->firsts[j + 1]; i++) {
        struct assignment row = t->assignments[t->rows[i]];
        double entropy = sample->weights[t->rows[i]] * entropy_at(row.margin);
        if (row.rival == j || row.rival == k)
            continue;
        if (r->interest[row.rival] == 0)
            r->list[r->count++] = row.rival;
        r->entropies[row.rival] += entropy;
        r->interest[row.rival] += entropy + each;
    }
    if (r->count == 0) /* every component has a neighbour, if only for the sake of an heir */
        r->list[r->count++] = j == 0;
}

radial_status partition_map(radial_context *ctx, struct pool *pool, const struct subsample *sample,
                            size_t k, struct partition *t) {
    struct pool mark = ctx->scratch;
    t->rows = pool_raw(ctx, pool, sample->view.rows, sizeof *t->rows);
    t->firsts = NEW(ctx, pool, size_t, k + 2);
    t->adjacencies = NEW(ctx, pool, struct adjacency, ADJACENT_EACH * k);
    t->adjacency_count = 0;
    size_t *starts = SCRATCH(ctx, size_t, k + 1);
    struct rivalry r = {0, SCRATCH(ctx, size_t, k), SCRATCH(ctx, double, k),
                        SCRATCH(ctx, double, k)};
    TRY(ctx->status);
    sort_rows(sample->view.rows, k, t);
    for (size_t j = 0; j < k && k > 1; starts[++j] = t->adjacency_count) {
        count_rivals(sample, t, j, k, &r);
        for (size_t taken = 0; taken < ADJACENT_EACH; taken++) {
            size_t other = r.list[0];
            for (size_t i = 1; i < r.count; i++)
                other = r.interest[r.list[i]] > r.interest[other] ? r.list[i] : other;
            if (taken > 0 && r.interest[other] < SLIGHT_ENTROPY)
                break;
            add_adjacency(t, starts, j, other, r.entropies[other]);
            r.interest[other] = 0;
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
