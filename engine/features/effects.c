/*
 * A level's effect is the mean residual of its rows, shrunk as in a random-effects model:
 *
 *     effect = sum of w r / (sum of w + sigma^2 / tau^2),
 *
 * with the variances within and between levels from the analysis of variance. Several texts are
 * backfitted. A training row is given the effects from the other folds alone, so that its features
 * hold nothing of its own target, and validation on it stays honest. The exception is a level that
 * is common enough for a flag: beside that, effects that vary by fold would give the fold's mean
 * away.
 */
#include "features/effects.h"

#include "core/hash_table.h"
#include "core/random.h"

enum { FOLDS = 5, NO_FOLD = FOLDS, ROUNDS = 3, MOST_DUPLICATES = 8 /* of a row, on average */ };
static const double LEAST_AGREEMENT = 0.9;
static const double LEAST_BETWEEN = 1e-3; /* tau^2 / sigma^2 */

struct text {
    const radial_field *field;
    size_t length;   /* its levels, or codes */
    int32_t *levels; /* of each row; negative where it has none */
    bool *has_flag;  /* for each level */
    double *held_out, *effects;
    double prior; /* sigma^2 / tau^2 */
};

struct estimation {
    size_t rows, count;
    struct text *texts;
    unsigned char *folds;
    double *weights, *left; /* of each row; NULL weights are 1 */
    double *sums, *totals;  /* of each level */
};

static double weight_of(const struct estimation *e, size_t row) {
    return e->weights ? e->weights[row] : 1;
}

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
    size_t count = text->length;
    double squares = 0;
    memset(e->sums, 0, count * sizeof *e->sums);
    memset(e->totals, 0, count * sizeof *e->totals);
    for (size_t t = 0; t < e->rows; t++) {
        int32_t level = text->levels[t];
        if (level < 0)
            continue;
        double w = e->folds[t] == fold ? 0 : weight_of(e, t);
        double r = e->left[t] += text->effects[level];
        e->sums[level] += w * r;
        e->totals[level] += w;
        squares += w * r * r;
    }
    if (fold == NO_FOLD)
        text->prior = prior_weight(e, count, squares);
    for (size_t l = 0; l < count; l++)
        text->effects[l] = e->sums[l] / (e->totals[l] + text->prior);
    for (size_t t = 0; t < e->rows; t++)
        e->left[t] -= text->levels[t] < 0 ? 0 : text->effects[text->levels[t]];
}

static radial_status backfit(radial_context *ctx, struct estimation *e, const double *residuals,
                             unsigned fold) {
    memcpy(e->left, residuals, e->rows * sizeof *e->left);
    for (struct text *text = e->texts; text < e->texts + e->count; text++)
        memset(text->effects, 0, text->length * sizeof(double));
    for (size_t step = 0; step < (e->count > 1 ? ROUNDS * e->count : 1) && !ctx->cancelled; step++)
        refit(e, &e->texts[step % e->count], fold);
    return check_cancelled(ctx);
}

/* A single text needs no backfitting, so one pass gives the sums of all folds. */
static radial_status hold_out_alone(radial_context *ctx, const struct estimation *e,
                                    const double *residuals, double *held_out) {
    const struct text *text = e->texts;
    struct cell {
        double sum, total;
    } *cells = SCRATCH(ctx, struct cell, text->length * FOLDS);
    TRY(ctx->status);
    for (size_t t = 0; t < e->rows; t++)
        if (text->levels[t] >= 0) {
            struct cell *cell = &cells[text->levels[t] * FOLDS + e->folds[t]];
            cell->sum += weight_of(e, t) * residuals[t];
            cell->total += weight_of(e, t);
        }
    double *effects = SCRATCH(ctx, double, text->length *FOLDS);
    TRY(ctx->status);
    for (size_t level = 0; level < text->length; level++)
        for (size_t fold = 0; fold < FOLDS; fold++) {
            struct cell others = {0, text->prior};
            for (size_t i = 1; i < FOLDS; i++) {
                others.sum += cells[level * FOLDS + (fold + i) % FOLDS].sum;
                others.total += cells[level * FOLDS + (fold + i) % FOLDS].total;
            }
            effects[level * FOLDS + fold] =
                text->has_flag[level] ? text->effects[level] : others.sum / others.total;
        }
    for (size_t t = 0; t < e->rows; t++)
        held_out[t] = text->levels[t] < 0 ? NAN : effects[text->levels[t] * FOLDS + e->folds[t]];
    return check_cancelled(ctx);
}

/* The folds are shrunk as all the rows are, so that training and new rows meet effects of one size.
 */
static radial_status estimate(radial_context *ctx, struct estimation *e, size_t response,
                              const double *residuals) {
    struct text *end = e->texts + e->count;
    TRY(backfit(ctx, e, residuals, NO_FOLD));
    for (struct text *text = e->texts; text < end; text++) {
        memcpy(text->field->encoding->effects + response * text->length, text->effects,
               text->length * sizeof(double));
        if (e->count == 1)
            return hold_out_alone(ctx, e, residuals, text->held_out + response * e->rows);
        for (size_t t = 0; t < e->rows; t++)
            text->held_out[response * e->rows + t] =
                text->levels[t] < 0 ? NAN : text->effects[text->levels[t]];
    }
    for (unsigned fold = 0; fold < FOLDS; fold++) {
        TRY(backfit(ctx, e, residuals, fold));
        for (struct text *text = e->texts; text < end; text++)
            for (size_t t = 0; t < e->rows; t++)
                if (e->folds[t] == fold && text->levels[t] >= 0 && !text->has_flag[text->levels[t]])
                    text->held_out[response * e->rows + t] = text->effects[text->levels[t]];
    }
    return RADIAL_OK;
}

/* A duplicate shares its twin's fold, or it would give that one's target away. Rows that agree are
 * taken for duplicates if the other inputs are varied, and if their targets then agree too. */
static radial_status choose_folds(radial_context *ctx, struct estimation *e, const uint64_t *hashes,
                                  const double *residuals) {
    struct hash_tally tally;
    size_t agreeing = 0;
    TRY(hash_tally_new(ctx, e->rows / MOST_DUPLICATES + 1, &tally));
    for (size_t t = 0; t < e->rows && tally.distinct * MOST_DUPLICATES < e->rows; t++)
        hash_tally_add(&tally, hashes[t]);
    bool is_varied = tally.distinct * MOST_DUPLICATES >= e->rows;
    size_t *firsts = SCRATCH(ctx, size_t, is_varied ? e->rows : 0);
    TRY(hash_tally_new(ctx, is_varied ? e->rows : 0, &tally));
    for (size_t t = 0; t < e->rows && is_varied; t++) {
        uint64_t hash = hashes[t];
        for (size_t i = 0; i < e->count; i++)
            hash = hash_number(hash, e->texts[i].levels[t]);
        size_t code = hash_tally_add(&tally, hash);
        firsts[code] = tally.counts[code] == 1 ? t : firsts[code];
        agreeing += firsts[code] < t && residuals[firsts[code]] == residuals[t];
        e->folds[t] = (unsigned char)(scramble(firsts[code]) % FOLDS);
    }
    bool has_duplicates = (double)agreeing > LEAST_AGREEMENT * (double)(e->rows - tally.distinct);
    for (size_t t = 0; t < e->rows && !has_duplicates; t++)
        e->folds[t] = (unsigned char)(scramble(t) % FOLDS);
    return check_cancelled(ctx);
}

static radial_status read_text(radial_context *ctx, const struct additive *model, struct walk w,
                               struct text *text) {
    size_t rows = model->view.rows;
    size_t length = field_effect_length(w.field);
    bool *has_flag = SCRATCH(ctx, bool, length);
    *text = (struct text){w.field,
                          length,
                          SCRATCH(ctx, int32_t, rows),
                          has_flag,
                          SCRATCH(ctx, double, (model->responses * rows)),
                          SCRATCH(ctx, double, length)};
    TRY(ctx->status);
    for (size_t i = 0; i < field_term_count(w.field); i++)
        if (w.field->encoding->kinds[i] == TERM_LEVEL)
            has_flag[(size_t)w.field->encoding->parameters[i]] = true;
    for (size_t t = 0; t < rows; t++) {
        double place = effect_place(w.field, &model->view.features[w.first], t);
        text->levels[t] = place >= 0 ? (int32_t)place : -1;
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
            most_levels = max_size(most_levels, field_effect_length(w.field));
        }
    if (e.count == 0)
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    double *residuals = NULL;
    uint64_t *hashes = NULL;
    e.folds = SCRATCH(ctx, unsigned char, e.rows);
    e.weights = model->view.weights ? SCRATCH(ctx, double, e.rows) : NULL;
    e.left = SCRATCH(ctx, double, e.rows);
    e.sums = SCRATCH(ctx, double, most_levels);
    e.totals = SCRATCH(ctx, double, most_levels);
    TRY(additive_residuals(ctx, model, &residuals, &hashes));
    for (size_t t = 0; e.weights && t < e.rows; t++)
        e.weights[t] = view_weight(&model->view, t);
    TRY(choose_folds(ctx, &e, hashes, residuals));
    for (size_t r = 0; r < model->responses; r++)
        TRY(estimate(ctx, &e, r, residuals + r * e.rows));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
