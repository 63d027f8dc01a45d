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

enum {
    FOLDS = 5,
    ALL =
        FOLDS, /* the estimates without each fold, and then from all rows, are made side by side */
    ESTIMATES,
    AHEAD = 16,         /* rows, for the sums of many levels to reach the cache */
    ROUNDS = 3,         /* of backfitting */
    MOST_DUPLICATES = 8 /* of a row, on average */
};
static const double LEAST_AGREEMENT = 0.9; /* of the targets of rows that have the same inputs */
static const double LEAST_BETWEEN = 1e-3;  /* tau^2 / sigma^2 */

struct text {
    const radial_field *field;
    size_t length;   /* its levels, or codes */
    int32_t *levels; /* of each row; negative where it has none */
    double (*effects)[ESTIMATES];
    double *held_out;
};

struct level_sums {
    double residuals[ESTIMATES], weights[ESTIMATES];
};

struct estimation {
    const struct view *view;
    size_t rows, count;
    struct text *texts;
    unsigned char *folds;
    double (*left)[ESTIMATES]; /* of each row, after all texts' effects; NULL for a single text */
    struct level_sums *sums;
};

/* sigma^2 / tau^2 */
static double prior_weight(const struct level_sums *sums, size_t level_count, double squares) {
    double weight = 0, weight_squares = 0, between = 0, levels = 0;
    for (const struct level_sums *s = sums; s < sums + level_count; s++)
        if (s->weights[ALL] > 0) {
            weight += s->weights[ALL];
            weight_squares += s->weights[ALL] * s->weights[ALL];
            between += s->residuals[ALL] * s->residuals[ALL] / s->weights[ALL];
            levels++;
        }
    if (!(weight > levels + 1))
        return 1;
    double within = fmax(squares - between, 1e-12 * squares) / (weight - levels);
    double spread = (between - levels * within) / fmax(1, weight - weight_squares / weight);
    return within > 0 ? within / fmax(spread, LEAST_BETWEEN * within) : 1;
}

static void add_effects(const struct estimation *e, const struct text *text, double sign) {
    for (size_t t = 0; e->left && t < e->rows; t++)
        for (size_t i = 0; text->levels[t] >= 0 && i < ESTIMATES; i++)
            e->left[t][i] += sign * text->effects[text->levels[t]][i];
}

/* One step of backfitting. The folds are shrunk as all the rows are, so that training and new rows
 * meet effects of one size. */
static void refit(const struct estimation *e, const struct text *text, const double *residuals) {
    static const double counts[FOLDS][ESTIMATES] = {{0, 1, 1, 1, 1, 1},
                                                    {1, 0, 1, 1, 1, 1},
                                                    {1, 1, 0, 1, 1, 1},
                                                    {1, 1, 1, 0, 1, 1},
                                                    {1, 1, 1, 1, 0, 1}};
    double squares = 0;
    memset(e->sums, 0, text->length * sizeof *e->sums);
    add_effects(e, text, 1);
    for (size_t t = 0; t < e->rows; t++) {
        if (t + AHEAD < e->rows && text->levels[t + AHEAD] >= 0) {
            __builtin_prefetch(e->sums[text->levels[t + AHEAD]].residuals, 1);
            __builtin_prefetch(&e->sums[text->levels[t + AHEAD]].weights[ALL], 1);
        }
        if (text->levels[t] < 0)
            continue;
        struct level_sums *sums = &e->sums[text->levels[t]];
        double w = e->view->weights ? view_weight(e->view, t) : 1, r[ESTIMATES];
        const double *count = counts[e->folds[t]];
        for (size_t i = 0; i < ESTIMATES; i++)
            r[i] = e->left ? e->left[t][i] : residuals[t];
#pragma omp simd
        for (size_t i = 0; i < ESTIMATES; i++) {
            sums->residuals[i] += w * count[i] * r[i];
            sums->weights[i] += w * count[i];
        }
        squares += w * r[ALL] * r[ALL];
    }
    double prior = prior_weight(e->sums, text->length, squares);
    for (size_t l = 0; l < text->length; l++)
        for (size_t i = 0; i < ESTIMATES; i++)
            text->effects[l][i] = e->sums[l].residuals[i] / (e->sums[l].weights[i] + prior);
    add_effects(e, text, -1);
}

static void hand_over(const struct estimation *e, const struct text *text, size_t response) {
    const struct radial_encoding *encoding = text->field->encoding;
    double *held_out = text->held_out + response * e->rows;
    for (size_t l = 0; l < text->length; l++)
        encoding->effects[response * text->length + l] = text->effects[l][ALL];
    for (size_t term = 0; term < encoding->count; term++)
        for (size_t i = 0; encoding->kinds[term] == TERM_LEVEL && i < FOLDS; i++) {
            double *effects = text->effects[(size_t)encoding->parameters[term]];
            effects[i] = effects[ALL];
        }
    for (size_t t = 0; t < e->rows; t++)
        held_out[t] = text->levels[t] < 0 ? NAN : text->effects[text->levels[t]][e->folds[t]];
    memset(text->effects, 0, text->length * sizeof *text->effects);
}

static radial_status estimate(radial_context *ctx, const struct estimation *e, size_t response,
                              const double *residuals) {
    for (size_t t = 0; e->left && t < e->rows; t++)
        for (size_t i = 0; i < ESTIMATES; i++)
            e->left[t][i] = residuals[t];
    for (size_t step = 0; step < (e->count > 1 ? ROUNDS * e->count : 1) && !ctx->cancelled; step++)
        refit(e, &e->texts[step % e->count], residuals);
    for (size_t i = 0; i < e->count; i++)
        hand_over(e, &e->texts[i], response);
    return check_cancelled(ctx);
}

/* A duplicate shares its twin's fold, or it would give that one's target away. Rows that agree are
 * taken for duplicates if the other inputs are varied, and if their targets then agree too. */
static radial_status choose_folds(radial_context *ctx, struct estimation *e, const uint64_t *hashes,
                                  const double *residuals) {
    struct hash_tally tally;
    size_t agreeing = 0;
    TRY(hash_tally_new(ctx, e->rows / MOST_DUPLICATES + 1, &tally));
    for (size_t t = 0; t < e->rows && tally.distinct * MOST_DUPLICATES < e->rows; t++)
        if (t == 0 || hashes[t] != hashes[t - 1])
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

radial_status effects_fit(radial_context *ctx, const struct additive *model, struct schema inputs,
                          double **held_out) {
    size_t rows = model->view.rows, most_levels = 0;
    struct estimation e = {&model->view, rows, .texts = SCRATCH(ctx, struct text, inputs.count)};
    for (size_t i = 0; i < inputs.count; i++)
        if (field_effect_count(&inputs.fields[i]) > 0)
            held_out[i] = pool_raw(ctx, &ctx->scratch, model->responses * rows, sizeof(double));
    struct pool mark = ctx->scratch;
    TRY(ctx->status);
    for (struct walk w = walk_first(inputs); walk_goes_on(w); walk_next(&w), held_out++)
        if (field_effect_count(w.field) > 0) {
            size_t length = field_effect_length(w.field);
            e.texts[e.count++] = (struct text){
                w.field, length, effect_places(ctx, w.field, model->view.features[w.first], rows),
                (void *)SCRATCH(ctx, double, (length * ESTIMATES)), *held_out};
            most_levels = max_size(most_levels, length);
        }
    if (e.count == 0)
        return RADIAL_OK;
    double *residuals = NULL;
    uint64_t *hashes = NULL;
    e.folds = SCRATCH(ctx, unsigned char, rows);
    e.left = e.count > 1 ? pool_raw(ctx, &ctx->scratch, rows, sizeof *e.left) : NULL;
    e.sums = pool_raw(ctx, &ctx->scratch, most_levels, sizeof *e.sums);
    TRY(additive_residuals(ctx, model, &residuals, &hashes));
    TRY(choose_folds(ctx, &e, hashes, residuals));
    for (size_t r = 0; r < model->responses; r++)
        TRY(estimate(ctx, &e, r, residuals + r * rows));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
