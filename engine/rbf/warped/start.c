/* Where a learner starts: the layout of its parameters, their rates and priors, and first values.
 */
#include "core/random.h"
#include "rbf/warped/discriminant.h"
#include "rbf/warped/screen.h"

/* A step of Adam moves a parameter by about its rate. A precision is that of a normal prior about
 * 0. Both were chosen on public and generated tables, where a factor of 2 changes the loss by 1%.
 */
struct pace {
    double rate, precision;
};

static const struct pace CENTERS = {0.05, 0}, LOG_RISES = {0.05, 0.5}, LOG_GAINS = {0.03, 0};
static const struct pace SCALES = {0.05, 0}; /* like FIRST_SCALE, over the radius of the rows */

/* For the parameters that are in the unit of the outputs. */
struct output_paces {
    struct pace weights, slopes, curves;
    struct pace alone; /* the slopes of a learner without units */
};

static const struct output_paces OF_QUANTITIES = {{0.03, 2}, {0.009, 22}, {0.007, 4}, {0.02, 4}},
                                 OF_TWO_CLASSES = {{0.1, 1.2},
                                                   {0.03, 12},
                                                   {0.024, 4},
                                                   {0.08, 0.25}},
                                 /* A unit speaks for few of many classes, and must do so loudly. */
    OF_MANY_CLASSES = {{0.1, 0.0125}, {0.03, 0.125}, {0, 0}, {0.08, 0.25}};

/* Scales start log-normal, so that the units differ in the inputs that they heed. */
static const double FIRST_SCALE = 2, FIRST_SCALE_SD = 0.5;
/* A unit starts this far from its row, so that no model holds a row. */
static const double CENTER_SD = 0.1;

enum { FEWEST_BATCHES = 16 }; /* in a pass, below which they are made smaller */

/* How one learner starts. */
struct start {
    const struct layout *layout;
    double *heed;  /* for each axis */
    double radius; /* the root of the variance of heed z, summed over the axes */
    float *values, *rates, *penalties;
    struct random random;
};

/* For parameters that are expected to be `size` times as large as usual. */
static void set_pace(const struct start *s, size_t first, size_t count, struct pace pace,
                     double size) {
    double part = (double)s->layout->batch / (double)s->layout->rows; /* of the prior, in a step */
    for (size_t i = first; i < first + count; i++) {
        s->rates[i] = (float)(pace.rate * size);
        s->penalties[i] = (float)(pace.precision / (size * size) * part);
    }
}

static void set_paces(const struct start *s) {
    const struct layout *l = s->layout;
    size_t d = l->axes.d, units = l->padded_units;
    struct output_paces paces = !l->loss->is_joint ? OF_QUANTITIES
                                : l->outputs == 1  ? OF_TWO_CLASSES
                                                   : OF_MANY_CLASSES;
    set_pace(s, 0, l->scales, CENTERS, 1);
    for (size_t a = 0; a < d; a++)
        set_pace(s, l->scales + a * units, units, SCALES, s->heed[a] / s->radius);
    for (size_t o = 0, first = l->weights; o < l->outputs; o++, first += l->padded_terms) {
        for (size_t a = 0; a < d; a++)
            set_pace(s, first + a, 1, l->units ? paces.slopes : paces.alone, s->heed[a]);
        set_pace(s, first + d, 1, (struct pace){paces.weights.rate}, 1);
        set_pace(s, first + d + 1, l->units, paces.weights, 1);
    }
    set_pace(s, l->log_rises, l->axes.curved * MOST_SEGMENTS, LOG_RISES, 1);
    set_pace(s, l->log_gains, l->axes.curved, LOG_GAINS, 1);
    for (size_t a = 0; a < l->axes.curved; a++)
        set_pace(s, l->curves + a * MOST_SEGMENTS, MOST_SEGMENTS, paces.curves, s->heed[a]);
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
        .table = SCRATCH(ctx, segment, (curved * MOST_SEGMENTS)),
        .by_table = SCRATCH(ctx, segment, (curved * MOST_SEGMENTS))};
    TRY(ctx->status);
    for (size_t t = 0; t < BATCH_ROWS; t++)
        out->powers[(powers - 1) * BATCH_STRIDE + t] = 1;
    return RADIAL_OK;
}

static void start_unit(struct start *s, const segment *table, const float *row, size_t j) {
    const struct layout *l = s->layout;
    for (size_t a = 0, i = j; a < l->axes.d; a++, i += l->padded_units) {
        double z = row[a];
        if (a < l->axes.curved) {
            segment own = table[a * MOST_SEGMENTS + (size_t)z];
            z = own[Z_START] + (z - floor(z)) * own[Z_RISE];
        }
        s->values[i] = (float)(z + CENTER_SD * random_normal(&s->random));
        if (l->axes.variances[a] == 0) /* a scale of 0 has no gradient, and so stays */
            continue;
        s->values[l->scales + i] =
            (float)(FIRST_SCALE * s->heed[a] / s->radius *
                    exp(FIRST_SCALE_SD * (random_normal(&s->random) - FIRST_SCALE_SD)));
    }
    if (l->loss->is_joint && l->outputs > 1) /* it speaks for the class of its row */
        s->values[l->weights + (size_t)row[l->axes.d] * l->padded_terms + l->axes.d + 1 + j] = 1;
}

radial_status learner_new(radial_context *ctx, const struct layout *l, const float *cells,
                          const uint32_t *rows, size_t count, uint64_t seed,
                          const struct workspace *work, struct learner *out) {
    struct start s = {l, .values = SCRATCH(ctx, float, l->count),
                      .rates = SCRATCH(ctx, float, l->count),
                      .penalties = SCRATCH(ctx, float, l->count), .random = random_stream(seed, 0)};
    TRY(screen_axes(ctx, l, cells, rows, count, &s.heed));
    for (size_t a = 0; a < l->axes.d; a++)
        s.radius += s.heed[a] * s.heed[a] * l->axes.variances[a];
    s.radius = s.radius > 0 ? sqrt(s.radius) : 1;
    set_paces(&s);
    learner_tabulate(l, s.values, work->table);
    for (size_t j = 0; j < l->units; j++)
        start_unit(&s, work->table, cells + rows[j % count] * l->axes.width, j);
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
