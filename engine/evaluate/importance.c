/*
 * Permutation importance. With L(i, j) the loss of row i when it takes the column's cell from row
 * j, importance = the mean of L(i, j) - L(i, i) over pairs i != j, weighted by the weight of i. The
 * rows are put in a random ring, and j is each of the next few after i. The standard error is that
 * of a mean of rows, each with the pairs in which it takes a cell or gives one.
 */
#include "core/options.h"
#include "core/sort.h"
#include "evaluate/truth.h"
#include "features/schema.h"
#include "radial/evaluate.h"

/* Predictions. The whole should cost well under the fit; a column needs a thousand for its error
 * to be a few per cent of the loss. */
enum { PAIRS_IN_ALL = 1 << 17, FEWEST_PAIRS = 1024, MOST_PAIRS = 8192 };
enum { FEWEST_LAPS_IF_ASKED = 5, MOST_LAPS = 20 };

const radial_option radial_explain_option_table[] = {
    OPTION(radial_explain_options, SIZE, rows, 0, 2, MAX_COUNT),
    OPTION(radial_explain_options, SEED, seed, 1),
    {0}};

radial_explain_options radial_explain_defaults(void) {
    radial_explain_options options = {0};
    options_reset(radial_explain_option_table, &options);
    return options;
}

struct ring {
    const radial_rbf *net;
    struct truth truth;
    const radial_dataset *data; /* the ring's rows */
    size_t rows, laps;
    size_t *twice;   /* 0 .. rows - 1, and again */
    double *targets; /* targets x rows */
    double *weights; /* which sum to 1 */
    double *outputs, *own_losses, *losses, *influences;
};

/* At most `most` rows that can be scored, in a random order. */
static radial_status choose_rows(radial_context *ctx, const radial_dataset *data, size_t most,
                                 uint64_t seed, struct ring *ring) {
    TRY(truth_open(ctx, ring->net, data, &ring->truth));
    size_t *chosen = SCRATCH(ctx, size_t, min_size(most, data->rows));
    TRY(ctx->status);
    struct random random = random_stream(seed, 0);
    size_t seen = 0;
    for (size_t first = 0; first < data->rows; first += TILE_ROWS) {
        double y[TILE_ROWS];
        double w[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, data->rows - first);
        rows_weights(&ring->truth.weighed, first, count, w);
        for (size_t o = 0; o < ring->truth.targets; o++) {
            TRY(truth_read(ctx, &ring->truth, o, first, count, y));
            for (size_t t = 0; t < count; t++)
                w[t] = isnan(y[t]) ? 0 : w[t];
        }
        for (size_t t = 0; t < count; t++) { /* a reservoir that shuffles as it fills */
            size_t place = w[t] > 0 ? random_below(&random, ++seen) : most;
            if (place < most && seen <= most)
                chosen[seen - 1] = chosen[place];
            if (place < most)
                chosen[place] = first + t;
        }
    }
    if (seen < 2)
        return fail(ctx, RADIAL_INVALID, "importance needs at least 2 rows that have the target");
    ring->rows = min_size(seen, most);
    ring->data = dataset_select(ctx, data, chosen, ring->rows);
    return ctx->status;
}

static radial_status find_losses(radial_context *ctx, const struct ring *ring,
                                 const radial_dataset *data, double *losses) {
    const struct truth *truth = &ring->truth;
    TRY(predict_rows(ctx, ring->net, data, 0, ring->rows, ring->outputs));
    for (size_t t = 0; t < ring->rows; t++) {
        const double *outputs = ring->outputs + t * truth->outputs;
        losses[t] = truth->classes ? log_loss_of(outputs[(size_t)ring->targets[t]]) : 0;
        for (size_t o = 0; !truth->classes && o < truth->targets; o++) {
            double error = outputs[o] - ring->targets[o * ring->rows + t];
            losses[t] += error * error / (double)truth->targets;
        }
    }
    return RADIAL_OK;
}

static radial_status ring_prepare(radial_context *ctx, struct ring *ring) {
    size_t rows = ring->rows;
    TRY(truth_open(ctx, ring->net, ring->data, &ring->truth));
    ring->twice = SCRATCH(ctx, size_t, 2 * rows);
    ring->targets = SCRATCH(ctx, double, ring->truth.targets *rows);
    ring->outputs = SCRATCH(ctx, double, ring->truth.outputs *rows);
    ring->weights = SCRATCH(ctx, double, rows);
    ring->own_losses = SCRATCH(ctx, double, rows);
    ring->losses = SCRATCH(ctx, double, rows);
    ring->influences = SCRATCH(ctx, double, rows);
    TRY(ctx->status);
    for (size_t o = 0; o < ring->truth.targets; o++)
        TRY(truth_read(ctx, &ring->truth, o, 0, rows, ring->targets + o * rows));
    rows_weights(&ring->truth.weighed, 0, rows, ring->weights);
    for (size_t t = 0; t < rows; t++) {
        ring->twice[t] = ring->twice[rows + t] = t;
        ring->weights[t] /= ring->truth.weighed.weight;
    }
    return find_losses(ctx, ring, ring->data, ring->own_losses);
}

/* The losses when each row takes a column's cell from the row `lap` places on. */
static radial_status find_permuted_losses(radial_context *ctx, const struct ring *ring,
                                          size_t column, size_t lap) {
    const radial_dataset *data = ring->data;
    struct pool mark = ctx->scratch;
    struct column *columns =
        pool_copy(ctx, &ctx->scratch, data->columns, data->count, sizeof *columns);
    TRY(ctx->status);
    TRY(columns_select(ctx, &columns[column], 1, ring->twice + lap, ring->rows));
    const radial_dataset *permuted = dataset_like(ctx, data, ring->rows, columns, data->count);
    TRY(ctx->status);
    TRY(find_losses(ctx, ring, permuted, ring->losses));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static radial_status measure(radial_context *ctx, const struct ring *ring, size_t column,
                             radial_importance *out) {
    size_t rows = ring->rows;
    double laps = (double)ring->laps;
    memset(ring->influences, 0, rows * sizeof *ring->influences);
    for (size_t lap = 1; lap <= ring->laps; lap++) {
        TRY(find_permuted_losses(ctx, ring, column, lap));
        for (size_t t = 0; t < rows; t++) {
            double rise = ring->weights[t] * (ring->losses[t] - ring->own_losses[t]) / laps;
            out->importance += rise;
            ring->influences[t] += rise;
            ring->influences[ring->twice[t + lap]] += rise;
        }
    }
    for (size_t t = 0; t < rows; t++) {
        double expected = (ring->weights[t] + 1 / (double)rows) * out->importance;
        out->sd = hypot(out->sd, ring->influences[t] - expected);
    }
    return RADIAL_OK;
}

static radial_status importance(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, radial_explain_options options,
                                radial_importance *out) {
    TRY(options_check(ctx, radial_explain_option_table, &options));
    struct schema inputs = {0};
    inputs.fields = (radial_field *)radial_rbf_inputs(net, &inputs.count);
    size_t pairs = PAIRS_IN_ALL / max_size(inputs.count, 1);
    pairs = min_size(max_size(pairs, FEWEST_PAIRS), MOST_PAIRS);
    struct ring ring = {net};
    TRY(choose_rows(ctx, data, options.rows ? options.rows : pairs, options.seed, &ring));
    /* A further lap is worth less than as many further rows. */
    ring.laps = max_size(pairs / 2 / ring.rows, options.rows ? FEWEST_LAPS_IF_ASKED : 1);
    ring.laps = min_size(min_size(ring.laps, MOST_LAPS), ring.rows - 1);
    const struct column **columns = SCRATCH(ctx, const struct column *, inputs.count);
    radial_importance *found = SCRATCH(ctx, radial_importance, inputs.count);
    struct keyed *order = SCRATCH(ctx, struct keyed, inputs.count);
    TRY(ring_prepare(ctx, &ring));
    TRY(schema_match(ctx, inputs, ring.data, RADIAL_INPUT, columns));
    for (size_t i = 0; i < inputs.count; i++) {
        found[i].name = inputs.fields[i].name;
        if (columns[i])
            TRY(measure(ctx, &ring, (size_t)(columns[i] - ring.data->columns), &found[i]));
        double rise = found[i].importance;
        order[i] = (struct keyed){isnan(rise) ? INFINITY : -rise, .index = i};
    }
    TRY(sort_keyed(ctx, order, inputs.count));
    for (size_t i = 0; i < inputs.count; i++)
        out[i] = found[order[i].index];
    return RADIAL_OK;
}

radial_status radial_rbf_importance(radial_context *ctx, const radial_rbf *net,
                                    const radial_dataset *data,
                                    const radial_explain_options *options, radial_importance *out) {
    return CALL(ctx,
                importance(ctx, net, data, options ? *options : radial_explain_defaults(), out));
}
