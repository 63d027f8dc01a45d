#include "mixture/select/partition.h"

#include <string.h>

enum { BORDERS_EACH = 8 };

#define SLIGHT 0.5 /* an entropy that makes no border */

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
static void add_border(struct partition *t, const size_t *starts, size_t j, size_t other,
                       double entropy) {
    for (size_t i = starts[other]; other < j && i < starts[other + 1]; i++)
        if (t->borders[i].sides[1] == j) {
            t->borders[i].entropy += entropy;
            return;
        }
    t->borders[t->border_count++] = (struct border){{j, other}, entropy};
}

radial_status partition_map(radial_context *ctx, struct pool *pool, const struct subsample *sample,
                            size_t k, struct partition *t) {
    struct pool mark = ctx->scratch;
    t->rows = pool_raw(ctx, pool, sample->view.rows, sizeof *t->rows);
    t->firsts = NEW(ctx, pool, size_t, k + 2);
    t->borders = NEW(ctx, pool, struct border, BORDERS_EACH * k);
    t->border_count = 0;
    size_t *starts = SCRATCH(ctx, size_t, k + 1);
    double *entropies = SCRATCH(ctx, double, 2 * (k + 1));
    TRY(ctx->status);
    double *interest = entropies + k + 1; /* also in a frequent rival that is never a close one */
    sort_rows(sample->view.rows, k, t);
    for (size_t j = 0; j < k && k > 1; starts[++j] = t->border_count) {
        memset(entropies, 0, 2 * (k + 1) * sizeof *entropies);
        double each = 4 * SLIGHT / (double)max_size(1, t->firsts[j + 1] - t->firsts[j]);
        for (size_t i = t->firsts[j]; i < t->firsts[j + 1]; i++) {
            struct assignment assignment = t->assignments[t->rows[i]];
            double entropy = sample->weights[t->rows[i]] * entropy_at(assignment.margin);
            entropies[assignment.rival] += entropy;
            interest[assignment.rival] += entropy + each;
        }
        for (size_t taken = 0; taken < BORDERS_EACH; taken++) {
            size_t other = j == 0;
            for (size_t i = 0; i < k; i++)
                other = i != j && interest[i] > interest[other] ? i : other;
            if (taken > 0 && interest[other] < SLIGHT)
                break;
            add_border(t, starts, j, other, entropies[other]);
            interest[other] = 0;
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
