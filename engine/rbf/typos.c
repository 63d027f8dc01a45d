#include "rbf/typos.h"

#include "features/gross.h"
#include "rbf/train/outputs.h"

enum {
    FEW_TYPOS = 3,
    ROWS_FOR_A_TYPO = 300, /* more frequent outliers are part of the target, as large claims are */
    MOST_NAMED = 5,
    /* With fewer rows, errors are mostly the network's; among more, a modest typo does no harm. */
    FEWEST_CHECKED = 30,
    MOST_CHECKED = 1 << 16
};

struct suspects {
    size_t count, *rows; /* rising */
};

/* Whether one input sets the suspects apart: then they are a rare kind of row, and no accident. */
static bool is_explained_by(const struct column *input, size_t rows, struct suspects s) {
    double low = INFINITY, high = -INFINITY;
    size_t within = 0;
    for (size_t i = 0; i < s.count; i++) {
        double cell = column_number(input, s.rows[i]);
        if (isnan(cell))
            return false;
        low = fmin(low, cell);
        high = fmax(high, cell);
    }
    for (size_t t = 0; t < rows && within < 2 * s.count; t++) {
        double cell = column_number(input, t);
        within += cell >= low && cell <= high;
    }
    return s.count > 1 && within < 2 * s.count && (input->type != RADIAL_TEXT || low == high);
}

/* The rows where `measure` is gross and at least `least` in size. A code for "unknown", such as
 * 99999, is the same in all of them, and may be more frequent than a typo. */
static radial_status find_suspects(radial_context *ctx, const struct column *measure,
                                   const struct column *target, size_t rows, double least,
                                   struct suspects *out) {
    struct gross gross;
    bool all_equal = true;
    TRY(find_gross(ctx, measure, rows, -INFINITY, INFINITY, &gross));
    *out = (struct suspects){0, SCRATCH(ctx, size_t, gross.count)};
    TRY(ctx->status);
    for (size_t t = 0; t < rows && gross.count > 0; t++) {
        double cell = column_number(measure, t);
        if ((cell < gross.low || cell > gross.high) && fabs(cell) >= least && isfinite(cell)) {
            out->rows[out->count++] = t;
            all_equal &= column_number(target, t) == column_number(target, out->rows[0]);
        }
    }
    if (out->count > max_size(FEW_TYPOS, rows / ROWS_FOR_A_TYPO) && !all_equal)
        out->count = 0;
    return RADIAL_OK;
}

static void name_typos(struct fit *fit, const struct column *target, struct suspects s,
                       const char *far_from) {
    for (size_t i = 0; i < min_size(s.count, MOST_NAMED); i++)
        fit_note(fit, "target_typo", target->name, "%s is far from %s, so its row was skipped",
                 cell_place(fit->ctx, target, s.rows[i]), far_from);
    if (s.count > MOST_NAMED)
        fit_note(fit, "target_typo", target->name, "so were %zu more rows like it",
                 s.count - MOST_NAMED);
}

radial_status skip_gross_targets(struct fit *fit, const radial_dataset *data,
                                 const radial_dataset **out) {
    radial_context *ctx = fit->ctx;
    struct pool mark = ctx->scratch;
    bool *skipped = NULL;
    for (size_t o = 0; o < data->roles[RADIAL_TARGET].count; o++) {
        const struct column *target = role_column(data, RADIAL_TARGET, o);
        struct suspects s = {0};
        if (target->type != RADIAL_TEXT && !target->series)
            TRY(find_suspects(ctx, target, target, data->rows, 0, &s));
        for (size_t a = 0; a < data->roles[RADIAL_INPUT].count && s.count > 1; a++)
            s.count =
                is_explained_by(role_column(data, RADIAL_INPUT, a), data->rows, s) ? 0 : s.count;
        name_typos(fit, target, s, "all other targets");
        skipped = s.count && !skipped ? SCRATCH(ctx, bool, data->rows) : skipped;
        for (size_t i = 0; i < s.count && skipped; i++)
            skipped[s.rows[i]] = true;
    }
    if (!skipped) {
        *out = data;
        pool_rewind(&ctx->scratch, mark);
        return ctx->status;
    }
    size_t *kept = SCRATCH(ctx, size_t, data->rows), count = 0;
    TRY(ctx->status);
    for (size_t t = 0; t < data->rows; t++)
        if (!skipped[t])
            kept[count++] = t;
    *out = dataset_select(ctx, data, kept, count);
    return ctx->status;
}

radial_status skip_gross_errors(struct rbf_job *job, const struct network *net, bool *found) {
    const double NO_WEIGHT = 1e-12; /* as a job's weights must be positive */
    radial_context *ctx = job->fit.ctx;
    struct view *view = &job->view;
    struct column errors, *weights = SCRATCH(ctx, struct column, 1);
    double *outputs = NULL;
    if (view->rows < FEWEST_CHECKED || view->rows > MOST_CHECKED || job->fit.stopped)
        return ctx->status;
    TRY(network_outputs(ctx, net, view, &outputs));
    double *error = column_new(ctx, "error", RADIAL_FLOAT64, view->rows, &errors);
    double *weight = column_new(ctx, "weight", RADIAL_FLOAT64, view->rows, weights);
    TRY(ctx->status);
    for (size_t t = 0; t < view->rows; t++)
        weight[t] = view_weight(view, t);
    for (size_t o = 0; o < view->targets; o++) {
        const struct feature *target = &view->features[view->inputs + o];
        struct suspects s;
        for (size_t t = 0; t < view->rows; t++)
            error[t] = (column_number(target->column, t) - target->shift) * target->scale -
                       outputs[t * view->targets + o];
        TRY(find_suspects(ctx, &errors, target->column, view->rows, 1, &s));
        for (size_t a = 0; a < view->inputs && s.count > 1; a++)
            s.count = is_explained_by(view->features[a].column, view->rows, s) ? 0 : s.count;
        name_typos(&job->fit, target->column, s, "what the other rows predict");
        for (size_t i = 0; i < s.count; i++)
            weight[s.rows[i]] *= NO_WEIGHT;
        *found |= s.count > 0;
    }
    return *found ? view_weigh_by(ctx, weights, view) : ctx->status;
}
