/*
 * A level's effect is the mean residual of its rows, shrunk as in a random-effects model:
 *
 *     effect = sum of w r / (sum of w + sigma^2 / tau^2),
 *
 * with the variances within and between levels from the analysis of variance. Several texts are
 * backfitted. A training row is given the effects from the other folds alone, so that its features
 * hold nothing of its own target, and validation on it stays honest.
 */
#include "features/effects.h"

#include "core/random.h"

enum { FOLDS = 5, ROUNDS = 3 };
static const double LEAST_BETWEEN = 1e-3; /* tau^2 / sigma^2 */

struct text {
    const radial_field *field;
    int32_t *levels; /* of each row; negative where it has none, or has a flag of its own */
    double *held_out, *effects;
};

struct estimation {
    size_t rows, count;
    struct text *texts;
    unsigned char *folds;
    double *weights, *left; /* of each row */
    double *sums, *totals;  /* of each level */
};

static double prior_weight(const struct estimation *e, size_t level_count, double squares) {
    double weight = 0, weight_squares = 0, between = 0, levels = 0;
    for (size_t l = 0; l < level_count; l++)
        if (e->totals[l] > 0) {
            weight += e->totals[l];
            weight_squares += e->totals[l] * e->totals[l];
            between += e->sums[l] * e->sums[l] / e->totals[l];
            levels++;
        }
    if (!(weight > levels + 1))
        return 1;
    double within = fmax(squares - between, 1e-12 * squares) / (weight - levels);
    double spread = (between - levels * within) / fmax(1, weight - weight_squares / weight);
    return within > 0 ? within / fmax(spread, LEAST_BETWEEN * within) : 1;
}

/* One step of backfitting, on the rows outside `fold`. */
static void refit(struct estimation *e, struct text *text, unsigned fold) {
    size_t count = text->field->level_count;
    double squares = 0;
    memset(e->sums, 0, count * sizeof *e->sums);
    memset(e->totals, 0, count * sizeof *e->totals);
    for (size_t t = 0; t < e->rows; t++) {
        int32_t level = text->levels[t];
        if (level < 0)
            continue;
        double w = e->folds[t] == fold ? 0 : e->weights[t];
        double r = e->left[t] += text->effects[level];
        e->sums[level] += w * r;
        e->totals[level] += w;
        squares += w * r * r;
    }
    double prior = prior_weight(e, count, squares);
    for (size_t l = 0; l < count; l++)
        text->effects[l] = e->sums[l] / (e->totals[l] + prior);
    for (size_t t = 0; t < e->rows; t++)
        e->left[t] -= text->levels[t] < 0 ? 0 : text->effects[text->levels[t]];
}

/* The last round leaves out no fold, and its effects are the model's. */
static radial_status estimate(radial_context *ctx, struct estimation *e, size_t response,
                              const double *residuals) {
    struct text *end = e->texts + e->count;
    for (unsigned fold = 0; fold <= FOLDS; fold++) {
        memcpy(e->left, residuals, e->rows * sizeof *e->left);
        for (struct text *text = e->texts; text < end; text++) {
            text->effects = text->field->encoding->effects + response * text->field->level_count;
            memset(text->effects, 0, text->field->level_count * sizeof(double));
        }
        for (size_t step = 0; step < (e->count > 1 ? ROUNDS * e->count : 1); step++) {
            refit(e, &e->texts[step % e->count], fold);
            TRY(check_cancelled(ctx));
        }
        for (struct text *text = e->texts; text < end; text++)
            for (size_t t = 0; t < e->rows; t++)
                if (e->folds[t] == fold && text->levels[t] >= 0)
                    text->held_out[response * e->rows + t] = text->effects[text->levels[t]];
    }
    return RADIAL_OK;
}

/* The pairs of a level and a fold that have rows. */
static size_t count_cells(const struct estimation *e, const struct text *text) {
    unsigned char *seen = memset(e->sums, 0, text->field->level_count);
    size_t cells = 0;
    for (size_t t = 0; t < e->rows; t++)
        if (text->levels[t] >= 0) {
            cells += !(seen[text->levels[t]] >> e->folds[t] & 1);
            seen[text->levels[t]] |= (unsigned char)(1 << e->folds[t]);
        }
    return cells;
}

static size_t deal(struct estimation *e, const uint64_t *hashes) {
    size_t cells = 0;
    for (size_t t = 0; t < e->rows; t++)
        e->folds[t] = (unsigned char)(scramble(hashes ? hashes[t] : t) % FOLDS);
    for (size_t i = 0; i < e->count; i++)
        cells += count_cells(e, &e->texts[i]);
    return cells;
}

/* Rows with equal inputs share a fold, so that a duplicate cannot give its twin's target away;
 * unless the inputs are so few that most levels would then lie in one fold. */
static void choose_folds(struct estimation *e, uint64_t *hashes) {
    for (size_t i = 0; i < e->count; i++)
        for (size_t t = 0; t < e->rows; t++)
            hashes[t] = hash_number(hashes[t], e->texts[i].levels[t]);
    size_t by_row = deal(e, NULL);
    if (3 * deal(e, hashes) < 2 * by_row)
        deal(e, NULL);
}

static radial_status read_text(radial_context *ctx, const struct additive *model, struct walk w,
                               struct text *text) {
    size_t rows = model->view.rows;
    struct feature places = model->view.features[w.first];
    bool *has_flag = SCRATCH(ctx, bool, w.field->level_count);
    *text = (struct text){w.field, SCRATCH(ctx, int32_t, rows),
                          SCRATCH(ctx, double, (model->responses * rows))};
    TRY(ctx->status);
    for (size_t i = 0; i < field_term_count(w.field); i++)
        if (w.field->encoding->kinds[i] == TERM_LEVEL)
            has_flag[(size_t)w.field->encoding->parameters[i]] = true;
    places.transform = NULL;
    for (size_t t = 0; t < rows; t++) {
        double place = feature_value(&places, t);
        text->levels[t] = place >= 0 && !has_flag[(size_t)place] ? (int32_t)place : -1;
        for (size_t r = 0; !(place >= 0) && r < model->responses; r++)
            text->held_out[r * rows + t] = NAN;
    }
    return RADIAL_OK;
}

radial_status effects_fit(radial_context *ctx, const struct additive *model, struct schema inputs,
                          double **held_out) {
    struct estimation e = {model->view.rows, .texts = SCRATCH(ctx, struct text, inputs.count)};
    size_t most_levels = 0;
    TRY(ctx->status);
    for (struct walk w = walk_first(inputs); walk_goes_on(w); walk_next(&w), held_out++)
        if (field_effect_count(w.field) > 0) {
            TRY(read_text(ctx, model, w, &e.texts[e.count]));
            *held_out = e.texts[e.count++].held_out;
            most_levels = max_size(most_levels, w.field->level_count);
        }
    if (e.count == 0)
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    double *residuals = NULL;
    uint64_t *hashes = NULL;
    e.folds = SCRATCH(ctx, unsigned char, e.rows);
    e.weights = SCRATCH(ctx, double, e.rows);
    e.left = SCRATCH(ctx, double, e.rows);
    e.sums = SCRATCH(ctx, double, most_levels);
    e.totals = SCRATCH(ctx, double, most_levels);
    TRY(additive_residuals(ctx, model, &residuals, &hashes));
    for (size_t t = 0; t < e.rows; t++)
        e.weights[t] = view_weight(&model->view, t);
    choose_folds(&e, hashes);
    for (size_t r = 0; r < model->responses; r++)
        TRY(estimate(ctx, &e, r, residuals + r * e.rows));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
