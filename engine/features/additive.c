#include "features/additive.h"

#include "core/random.h"
#include "data/profile.h"
#include "data/sweep.h"

#include <float.h>

enum {
    MOST_ROWS = 16384,
    FEWEST_ROWS = 2048,
    MOST_CELLS = 1 << 19,
    ROUNDS = 4,
    ROWS_FOR_A_KNOT = 30
};

static const double SKEWED = 3;       /* the range above the mean, over that below it */
static const double LOG_OFFSET = 0.1; /* of the mean, so that zeros have a logarithm */

radial_status additive_responses(radial_context *ctx, const radial_dataset *data,
                                 struct schema targets, size_t *count) {
    size_t classes = targets.fields[0].level_count;
    *count = classes == 2 ? 1 : min_size(schema_width(targets), MOST_EFFECTS);
    if (classes > 0 || targets.count > 1)
        return RADIAL_OK;
    struct feature target = plain_feature(role_column(data, RADIAL_TARGET, 0));
    struct profile *p = NULL;
    TRY(view_profile(ctx, &(struct view){data->rows, 1, 0, &target}, &p));
    *count += p->min >= 0 && p->max - p->mean > SKEWED * (p->mean - p->min);
    return RADIAL_OK;
}

static void apply_logarithm(const struct term *term, size_t count, const double *from, double *to) {
    for (size_t t = 0; t < count; t++)
        to[t] = log(from[t] + term->parameter);
}

int32_t *effect_places(radial_context *ctx, const radial_field *field, struct feature first,
                       size_t rows) {
    int32_t *places = pool_raw(ctx, &ctx->scratch, rows, sizeof *places);
    first.transform = NULL;
    for (size_t start = 0; places && start < rows; start += TILE_ROWS) {
        double values[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - start);
        feature_values(&first, start, count, values);
        for (size_t t = 0; t < count; t++) {
            double place =
                field->level_count ? values[t] : code_place(field->encoding->codes, values[t]);
            places[start + t] = place >= 0 ? (int32_t)place : -1;
        }
    }
    return places;
}

/* Adds response r of the targets to `out`, which lie `stride` apart. */
static void add_response(const struct additive *model, size_t r, const double *targets,
                         size_t stride, size_t rows, double *out) {
    bool is_sum = model->view.targets > MOST_EFFECTS;
    for (size_t o = is_sum ? 0 : r; o < (is_sum ? model->view.targets : r + 1); o++) {
        double sign = is_sum && scramble(o * MOST_EFFECTS + r) & 1 ? -1 : 1;
        for (size_t t = 0; t < rows; t++)
            out[t] += sign * targets[o * stride + t];
    }
}

/* Centres every feature and fills it in. */
static radial_status complete(radial_context *ctx, bool adds_logarithm, struct view *view) {
    struct view given = *view;
    struct profile *profiles = NULL;
    size_t count = given.inputs + given.targets + adds_logarithm;
    view->targets += adds_logarithm;
    view->features = SCRATCH(ctx, struct feature, count);
    struct term *offset = SCRATCH(ctx, struct term, 1);
    TRY(ctx->status);
    for (size_t a = 0; a < count; a++)
        view->features[a] = given.features[min_size(a, given.inputs + given.targets - 1)];
    if (adds_logarithm) {
        struct feature *target = &view->features[count - 1];
        TRY(view_profile(ctx, &(struct view){view->rows, 1, 0, target}, &profiles));
        offset->parameter = LOG_OFFSET * profiles->mean + DBL_MIN;
        target->term = offset;
        target->transform = apply_logarithm;
    }
    TRY(view_profile(ctx, view, &profiles));
    for (size_t a = 0; a < count; a++) {
        TRY(feature_standardise(ctx, &view->features[a], &profiles[a],
                                !view->features[a].indicator));
        view->features[a].fill = 0;
    }
    return RADIAL_OK;
}

/* The levels or codes of a field with effects, in the sample. They are fitted along, roughly, so
 * that a curve does not take up the effects of the levels that go with it. */
struct grouping {
    size_t count;
    int32_t *places; /* of each row; `count` where it has none */
    double *means, *weights;
};

static radial_status group_rows(radial_context *ctx, const struct additive *model, struct walk w,
                                struct grouping *out) {
    size_t count = field_effect_length(w.field);
    struct feature first = model->view.features[w.first];
    struct column sampled = *first.column;
    TRY(columns_select(ctx, &sampled, 1, model->rows, model->sample.rows));
    first.column = &sampled;
    *out = (struct grouping){count, effect_places(ctx, w.field, first, model->sample.rows),
                             SCRATCH(ctx, double, count + 1), SCRATCH(ctx, double, count + 1)};
    TRY(ctx->status);
    for (size_t t = 0; t < model->sample.rows; t++) {
        out->places[t] = out->places[t] < 0 ? (int32_t)count : out->places[t];
        out->weights[out->places[t]] += gathered_weight(&model->sample, t);
    }
    return RADIAL_OK;
}

static void regroup(const struct view *sample, const struct grouping *g, bool is_first,
                    double *left) {
    for (size_t t = 0; t < sample->rows && !is_first; t++)
        left[t] += g->means[g->places[t]];
    memset(g->means, 0, (g->count + 1) * sizeof *g->means);
    for (size_t t = 0; t < sample->rows; t++)
        g->means[g->places[t]] +=
            gathered_weight(sample, t) * left[t] / (g->weights[g->places[t]] + 1);
    for (size_t t = 0; t < sample->rows; t++)
        left[t] -= g->means[g->places[t]];
}

static void backfit(struct additive *model, size_t r, const struct grouping *groupings,
                    size_t count) {
    const struct view *sample = &model->sample;
    size_t n = sample->rows;
    double *left = model->residuals + r * n;
    const double *w = sample->weights ? (const double *)sample->weights->cells : NULL;
    add_response(model, r, gathered_cells(sample, sample->inputs), round_up(n, MAX_LANES), n, left);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t a = 0; a < sample->inputs; a++) {
            struct curve *curve = &model->curves[r * sample->inputs + a];
            curve_add(curve, 1, n, gathered_cells(sample, a), left);
            curve_fit(curve, n, gathered_cells(sample, a), left, w);
            curve_add(curve, -1, n, gathered_cells(sample, a), left);
        }
        for (size_t i = 0; i < count; i++)
            regroup(sample, &groupings[i], round == 0, left);
    }
}

radial_status additive_fit(radial_context *ctx, struct schema inputs, const struct view *view,
                           size_t responses, struct additive *out) {
    size_t d = view->inputs;
    *out = (struct additive){*view, .responses = responses};
    TRY(complete(ctx, responses > view->targets, &out->view));
    size_t affordable = max_size(FEWEST_ROWS, MOST_CELLS / view_width(&out->view));
    size_t n = min_size(view->rows, min_size(MOST_ROWS, affordable));
    out->rows = sample_rows(ctx, view->rows, n, 0);
    TRY(view_gather(ctx, &out->view, out->rows, n, &out->sample));
    out->curves = SCRATCH(ctx, struct curve, (responses * d));
    out->residuals = SCRATCH(ctx, double, (responses * n));
    TRY(ctx->status);
    for (struct walk w = walk_first(inputs); walk_goes_on(w); walk_next(&w))
        for (size_t i = 0; i < field_term_count(w.field); i++) {
            size_t a = walk_place(w, i);
            size_t knots =
                field_is_time(w.field) ? 2 : min_size(CURVE_KNOTS, 2 + n / ROWS_FOR_A_KNOT);
            enum term_kind kind = field_term(w.field, i).kind;
            if (!has_effects(kind) && !(kind == TERM_LEVEL && field_effect_count(w.field)))
                out->curves[a] = curve_over(n, gathered_cells(&out->sample, a), knots);
        }
    struct grouping *groupings = SCRATCH(ctx, struct grouping, inputs.count);
    size_t count = 0;
    TRY(ctx->status);
    for (struct walk w = walk_first(inputs); walk_goes_on(w); walk_next(&w))
        if (field_effect_count(w.field) > 0)
            TRY(group_rows(ctx, out, w, &groupings[count++]));
    for (size_t i = d; i < responses * d; i++)
        out->curves[i] = out->curves[i - d];
    for (size_t r = 0; r < responses; r++) {
        backfit(out, r, groupings, count);
        TRY(check_cancelled(ctx));
    }
    return RADIAL_OK;
}

struct subtraction {
    const struct additive *model;
    double *residuals;
    uint64_t *hashes;
};

static void subtract_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct subtraction *s = job;
    const struct view *view = &s->model->view;
    (void)sums, (void)work;
    for (size_t r = 0; r < s->model->responses; r++) {
        double *left = s->residuals + r * view->rows + tile->first;
        add_response(s->model, r, tile->y, TILE_STRIDE, tile->rows, left);
        for (size_t a = 0; a < view->inputs; a++)
            curve_add(&s->model->curves[r * view->inputs + a], -1, tile->rows,
                      tile->x + a * TILE_STRIDE, left);
    }
    /* Rounded, so that the last bits of a mean, which vary with the processor, play no part. */
    for (size_t a = 0; a < view->inputs; a++)
        for (size_t t = 0; s->model->curves[a].count > 0 && t < tile->rows; t++)
            s->hashes[tile->first + t] = hash_number(s->hashes[tile->first + t],
                                                     round(0x1p16 * tile->x[a * TILE_STRIDE + t]));
}

radial_status additive_residuals(radial_context *ctx, const struct additive *model,
                                 double **residuals, uint64_t **hashes) {
    const struct view *view = &model->view;
    *residuals = SCRATCH(ctx, double, (model->responses * view->rows));
    *hashes = SCRATCH(ctx, uint64_t, view->rows);
    TRY(ctx->status);
    return sweep(ctx,
                 &(struct sweep){view, subtract_tile,
                                 &(struct subtraction){model, *residuals, *hashes},
                                 .cost = 64 * view->inputs * model->responses},
                 NULL);
}
