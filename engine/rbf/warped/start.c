/* Where a learner starts: the layout of its parameters, their rates and priors, and first values.
 */
#include "core/random.h"
#include "rbf/warped/discriminant.h"
#include "rbf/warped/screen.h"

/* How one learner starts. */
struct start {
    const struct layout *layout;
    double *relevance; /* for each axis */
    double radius;     /* the root of the variance of relevance z, summed over the axes */
    float *values, *rates, *penalties;
    struct random random;
};

/* For parameters that are expected to be `size` times as large as usual. */
static void apply_setting(const struct start *s, size_t first, size_t count, struct setting setting,
                          double size) {
    double part = (double)s->layout->batch / (double)s->layout->rows; /* of the prior, in a step */
    for (size_t i = first; i < first + count; i++) {
        s->rates[i] = (float)(setting.rate * size);
        s->penalties[i] = (float)(setting.precision / (size * size) * part);
    }
}

static void apply_settings(const struct start *s) {
    const struct layout *l = s->layout;
    size_t d = l->axes.d, units = l->padded_units;
    struct output_settings settings = !l->loss->is_joint ? OF_QUANTITIES
                                      : l->outputs == 1  ? OF_TWO_CLASSES
                                                         : OF_MANY_CLASSES;
    apply_setting(s, 0, l->scales, CENTERS, 1);
    for (size_t a = 0; a < d; a++)
        apply_setting(s, l->scales + a * units, units, SCALES, s->relevance[a] / s->radius);
    for (size_t o = 0, first = l->weights; o < l->outputs; o++, first += l->padded_terms) {
        for (size_t a = 0; a < d; a++)
            apply_setting(s, first + a, 1, l->units ? settings.slopes : settings.alone,
                          s->relevance[a]);
        apply_setting(s, first + d, 1, (struct setting){settings.weights.rate}, 1);
        apply_setting(s, first + d + 1, l->units, settings.weights, 1);
    }
    apply_setting(s, l->log_rises, l->axes.curved * MOST_SEGMENTS, LOG_RISES, 1);
    apply_setting(s, l->log_gains, l->axes.curved, LOG_GAINS, 1);
    for (size_t a = 0; a < l->axes.curved; a++)
        apply_setting(s, l->curves + a * MOST_SEGMENTS, MOST_SEGMENTS, settings.curves,
                      s->relevance[a]);
}

radial_status layout_finish(const struct rbf_job *job, size_t units, size_t rows,
                            struct layout *l) {
    radial_context *ctx = job->fit.ctx;
    size_t d = l->axes.d, segments = l->axes.curved * MOST_SEGMENTS;
    l->loss = job->classifies ? &softmax_loss : &squared_loss;
    l->isa = ctx->isa;
    l->units = units;
    l->rows = rows;
    l->columns = job->view.targets;
    l->outputs = job->classifies && l->columns == 2 ? 1 : l->columns;
    l->batch = rows < FEWEST_BATCHES * BATCH_ROWS ? BATCH_PADDING : BATCH_ROWS;
    l->has_curves = l->outputs == 1 && l->axes.curved > 0;
    l->padded_units = round_up(units, SINGLES_PADDING);
    l->padded_terms = round_up(d + 1 + units, SINGLES_PADDING);
    l->scales = d * l->padded_units;
    l->weights = 2 * l->scales;
    l->log_rises = l->weights + l->outputs * l->padded_terms;
    l->log_gains = l->log_rises + segments;
    l->curves = l->log_gains + round_up(l->axes.curved, SINGLES_PADDING);
    l->count = l->curves + segments;
    l->baselines = SCRATCH(ctx, float, l->columns);
    TRY(ctx->status);
    for (size_t o = 0; o < l->columns; o++)
        l->baselines[o] = job->classifies ? (float)job->profiles[job->view.inputs + o].mean : 1;
    return RADIAL_OK;
}

radial_status workspace_new(radial_context *ctx, const struct layout *l, struct workspace *out) {
    size_t curved = l->axes.curved, powers = curved + l->axes.d + 1;
    *out = (struct workspace){
        .powers = SCRATCH(ctx, float, (powers + l->units + SINGLES_PADDING) * BATCH_STRIDE),
        .targets = SCRATCH(ctx, float, (l->axes.targets + 1) * BATCH_STRIDE),
        .outputs = SCRATCH(ctx, float, (l->columns * BATCH_STRIDE)),
        .by_powers = SCRATCH(ctx, float, 2 * curved * BATCH_STRIDE),
        .coefficients = SCRATCH(ctx, float, (powers * l->padded_units)),
        .by_coefficients = SCRATCH(ctx, float, (powers * l->padded_units)),
        .gradient = SCRATCH(ctx, float, l->count),
        .lines = SCRATCH(ctx, struct lines, curved),
        .places = SCRATCH(ctx, float, (curved * BATCH_STRIDE))};
    TRY(ctx->status);
    for (size_t t = 0; t < BATCH_ROWS; t++)
        out->powers[(powers - 1) * BATCH_STRIDE + t] = 1;
    return RADIAL_OK;
}

static float *weight_of(const struct layout *l, float *values, size_t unit, size_t output) {
    return values + l->weights + output * l->padded_terms + l->axes.d + 1 + unit;
}

/* Along one axis, for a unit that starts near a packed row. */
static float center_near(const struct layout *l, const struct lines *lines, const float *row,
                         size_t axis, struct random *random) {
    double z = row[axis];
    if (axis < l->axes.curved)
        z = lines[axis].z.starts[(size_t)z] + (z - floor(z)) * lines[axis].z.rises[(size_t)z];
    return (float)(z + CENTER_SD * random_normal(random));
}

static void start_unit(struct start *s, const struct lines *lines, const float *row, size_t j) {
    const struct layout *l = s->layout;
    for (size_t a = 0, i = j; a < l->axes.d; a++, i += l->padded_units) {
        s->values[i] = center_near(l, lines, row, a, &s->random);
        if (l->axes.variances[a] == 0) /* a scale of 0 has no gradient, and so stays */
            continue;
        s->values[l->scales + i] =
            (float)(FIRST_SCALE * s->relevance[a] / s->radius *
                    exp(FIRST_SCALE_SD * (random_normal(&s->random) - FIRST_SCALE_SD)));
    }
    if (l->loss->is_joint && l->outputs > 1) /* it speaks for the class of its row */
        *weight_of(l, s->values, j, (size_t)row[l->axes.d]) = 1;
}

radial_status learner_new(radial_context *ctx, const struct layout *l, const float *cells,
                          const uint32_t *rows, size_t count, uint64_t seed,
                          const struct workspace *work, struct learner *out) {
    struct start s = {l, .values = SCRATCH(ctx, float, l->count),
                      .rates = SCRATCH(ctx, float, l->count),
                      .penalties = SCRATCH(ctx, float, l->count), .random = random_stream(seed, 0)};
    TRY(screen_axes(ctx, l, cells, rows, count, &s.relevance));
    for (size_t a = 0; a < l->axes.d; a++)
        s.radius += s.relevance[a] * s.relevance[a] * l->axes.variances[a];
    s.radius = s.radius > 0 ? sqrt(s.radius) : 1;
    apply_settings(&s);
    learner_tabulate(l, s.values, work->lines);
    for (size_t j = 0; j < l->units; j++)
        start_unit(&s, work->lines, cells + rows[j % count] * l->axes.width, j);
    for (size_t o = 0; o < l->outputs && l->loss->is_joint && !l->axes.offsets; o++)
        s.values[l->weights + o * l->padded_terms + l->axes.d] =
            logf((l->baselines[o] + 1e-9F) / (l->baselines[l->columns - 1] + 1e-9F));
    if (l->loss->is_joint && l->outputs > 1 && l->units == 0 && !l->axes.offsets)
        TRY(start_at_discriminant(ctx, l, cells, rows, count, s.values));
    *out = (struct learner){
        l,
        {l->count, s.rates, s.penalties, s.values, .means = SCRATCH(ctx, float, l->count),
         .squares = SCRATCH(ctx, float, l->count),
         .averages = pool_copy(ctx, &ctx->scratch, s.values, l->count, sizeof *s.values)},
        pool_copy(ctx, &ctx->scratch, l->baselines, l->columns, sizeof(float))};
    return ctx->status;
}

void learner_revive(struct learner *learner, const float *cells, const uint32_t *rows,
                    const struct workspace *work) {
    const struct layout *l = learner->layout;
    struct random random = random_stream(rows[0], learner->steps);
    float *values = learner->adam.values, *averages = learner->adam.averages;
    double sizes[MOST_LEARNER_UNITS] = {0}, mean = 0;
    for (size_t j = 0; j < l->units; mean += sizes[j++] / (double)l->units)
        for (size_t o = 0; o < l->outputs; o++)
            sizes[j] += fabsf(*weight_of(l, values, j, o));
    for (size_t j = 0; j < l->units; j++) {
        if (!(sizes[j] < WEAK_UNIT * mean))
            continue;
        const float *row = cells + rows[j % l->batch] * l->axes.width;
        size_t strong = j;
        while (sizes[strong] < mean)
            strong = random_below(&random, l->units);
        for (size_t a = 0, i = 0; a < l->axes.d; a++, i += l->padded_units) {
            averages[i + j] = values[i + j] = center_near(l, work->lines, row, a, &random);
            averages[l->scales + i + j] = values[l->scales + i + j] =
                values[l->scales + i + strong];
        }
        for (size_t o = 0; o < l->outputs; o++)
            *weight_of(l, averages, j, o) = *weight_of(l, values, j, o) = 0;
    }
}
