#include "rbf/typos.h"

#include "core/argmax.h"
#include "features/gross.h"
#include "rbf/train/outputs.h"

#include <string.h>

enum {
    FEW_TYPOS = 3,
    ROWS_FOR_A_TYPO = 300, /* more frequent outliers are part of the target, as large claims are */
    MOST_NAMED = 5,
    /* With fewer rows, errors are mostly the network's; among more, a modest typo does no harm. */
    FEWEST_CHECKED = 30,
    MOST_CHECKED = 1 << 16,
    MANY_ROWS = 3000, /* where a typo spoils few other errors, and so stands out twice as far */
    USUAL_RANK = 6,
    ROWS_FOR_A_RANK = 500
};
/* An error this many times the one of that rank is worth a second fit, to judge it fairly. */
static const double STANDS_OUT = 4;
/* In standard deviations: a row that lies g > EDGE_GAP beyond all others in an input may be missed
 * by EDGE_ERROR (1 + g). */
static const double EDGE_GAP = 0.25, EDGE_ERROR = 6;
static const double NO_WEIGHT = 1e-12; /* as a job's weights must be positive */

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

/* The rows where `measure` is gross and at least `least` in size. Codes for "unknown", such as
 * 99999, or any one value in all of them, may be more frequent than a typo. */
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
    if (out->count > max_size(FEW_TYPOS, rows / ROWS_FOR_A_TYPO) && !all_equal && !gross.is_code)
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

/* A network's errors, in standard deviations, on the job's rows: for each target in turn. */
static radial_status find_errors(const struct rbf_job *job, const struct network *net,
                                 double **out) {
    const struct view *view = &job->view;
    double *outputs = NULL;
    *out = SCRATCH(job->fit.ctx, double, (view->rows * view->targets));
    TRY(network_outputs(job->fit.ctx, net, view, &outputs));
    for (size_t o = 0; o < view->targets; o++) {
        const struct feature *y = &view->features[view->inputs + o];
        for (size_t t = 0; t < view->rows; t++)
            (*out)[o * view->rows + t] = (column_number(y->column, t) - y->shift) * y->scale -
                                         outputs[t * view->targets + o];
    }
    return RADIAL_OK;
}

/* Whether the other rows can only extrapolate to this one, so that its error says little. */
static bool is_on_the_edge(const struct rbf_job *job, size_t row, double error) {
    for (size_t a = 0; a < job->view.inputs; a++) {
        const struct feature *input = &job->view.features[a];
        double cell = feature_value(input, row),
               sd = sqrt(job->profiles[a].variance) / input->scale;
        double gap = sd * fmax(EDGE_GAP, fabs(error) / EDGE_ERROR - 1);
        bool is_least = !input->indicator && gap > 0 && !isnan(cell), is_greatest = is_least;
        for (size_t t = 0; t < job->view.rows && (is_least || is_greatest); t++) {
            double other = t == row ? NAN : feature_value(input, t);
            is_least &= !(other < cell + gap);
            is_greatest &= !(other > cell - gap);
        }
        if (is_least || is_greatest)
            return true;
    }
    return false;
}

/* A row whose error stands out, or SIZE_MAX. A network may bend to meet a typo, so
 * held-out errors count where there are any. */
static radial_status find_worst(const struct rbf_job *job, const struct network *net,
                                const double *weights, size_t *row) {
    size_t rows = job->view.rows, rank = max_size(USUAL_RANK, rows / ROWS_FOR_A_RANK);
    double *errors = NULL, *sizes = SCRATCH(job->fit.ctx, double, rows);
    double factor = rows > MANY_ROWS ? 2 * STANDS_OUT : STANDS_OUT;
    TRY(find_errors(job, net, &errors));
    *row = SIZE_MAX;
    for (size_t o = 0; o < job->view.targets; o++, errors += rows) {
        for (size_t t = 0; job->held_rows && t < job->held_out.view.rows; t++)
            errors[job->held_rows[t]] = held_out_error(&job->held_out, t, o);
        for (size_t t = 0; t < rows; t++)
            sizes[t] = weights[t] > NO_WEIGHT ? fabs(errors[t]) : 0;
        size_t top = argmax(sizes, rows, 1), near = 0;
        while (sizes[top] > 1 && is_on_the_edge(job, top, sizes[top])) {
            sizes[top] = 0;
            top = argmax(sizes, rows, 1);
        }
        for (size_t t = 0; t < rows; t++)
            near += sizes[t] * factor > sizes[top];
        *row = sizes[top] > 1 && near < rank ? top : *row;
    }
    return RADIAL_OK;
}

/* Names the rows with gross errors that are not yet skipped, and skips them. */
static radial_status confirm(struct rbf_job *job, const struct network *net, double *weights,
                             bool *found) {
    const struct view *view = &job->view;
    double *errors = NULL;
    TRY(find_errors(job, net, &errors));
    for (size_t o = 0; o < view->targets; o++, errors += view->rows) {
        const struct column *target = view->features[view->inputs + o].column;
        struct column column = {"error", RADIAL_FLOAT64, (const char *)errors, sizeof *errors};
        struct suspects s, fresh;
        TRY(find_suspects(job->fit.ctx, &column, target, view->rows, 1, &s));
        for (size_t a = 0; a < view->inputs && s.count > 1; a++)
            s.count = is_explained_by(view->features[a].column, view->rows, s) ? 0 : s.count;
        fresh = (struct suspects){0, s.rows};
        for (size_t i = 0; i < s.count; i++)
            if (weights[s.rows[i]] > NO_WEIGHT &&
                !is_on_the_edge(job, s.rows[i], errors[s.rows[i]]))
                weights[fresh.rows[fresh.count++] = s.rows[i]] = NO_WEIGHT;
        name_typos(&job->fit, target, fresh, "what the other rows predict");
        *found |= fresh.count > 0;
    }
    return job->fit.ctx->status;
}

radial_status train_without_typos(struct rbf_job *job, rbf_method *train, struct network *out) {
    radial_context *ctx = job->fit.ctx;
    size_t rows = job->view.rows;
    TRY(train(job, out));
    if (rows < FEWEST_CHECKED || rows > MOST_CHECKED)
        return RADIAL_OK;
    double *weights = SCRATCH(ctx, double, rows);
    TRY(ctx->status);
    for (size_t t = 0; t < rows; t++)
        weights[t] = view_weight(&job->view, t);
    for (size_t round = 0, worst = 0; round < FEW_TYPOS && !job->fit.stopped; round++) {
        TRY(find_worst(job, out, weights, &worst));
        if (worst == SIZE_MAX)
            break;
        struct rbf_job without = *job;
        struct network net;
        struct column *column = SCRATCH(ctx, struct column, 1);
        bool found = false;
        TRY(ctx->status);
        double *cells = column_new(ctx, "weight", RADIAL_FLOAT64, rows, column);
        TRY(ctx->status);
        memcpy(cells, weights, rows * sizeof *cells);
        cells[worst] = NO_WEIGHT;
        TRY(view_weigh_by(ctx, column, &without.view));
        TRY(train(&without, &net));
        if (!without.fit.stopped)
            TRY(confirm(&without, &net, weights, &found));
        job->fit = without.fit;
        if (!found)
            break;
        *job = without;
        *out = net;
    }
    return RADIAL_OK;
}
