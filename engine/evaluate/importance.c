/*
 * Permutation importance. With L(i, j) the loss of row i when it takes the column's cell from row
 * j, importance = the mean of L(i, j) - L(i, i) over pairs i != j, weighted by the weight of i. The
 * rows are put in a random ring, and j is each of the next few after i. The standard error is that
 * of a mean of rows, each with the pairs in which it takes a cell or gives one.
 * Several targets are each scaled to their mean variance, so that their units do not decide.
 */
#include "core/options.h"
#include "core/sort.h"
#include "evaluate/probe.h"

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
    struct probe probe; /* of the ring's rows */
    struct truth truth;
    size_t rows, laps;
    size_t *twice;   /* 0 .. rows - 1, and again */
    double *targets; /* targets x rows */
    double *scales;  /* of each target's squared error */
    double *own_losses, *losses, *influences;
};

/* At most `most` rows that can be scored, in a random order. */
static radial_status choose_rows(radial_context *ctx, const radial_rbf *net,
                                 const radial_dataset *data, size_t most, uint64_t seed,
                                 const radial_dataset **out) {
    struct truth truth;
    TRY(truth_open(ctx, net, data, &truth));
    size_t *chosen = SCRATCH(ctx, size_t, min_size(most, data->rows));
    TRY(ctx->status);
    struct random random = random_stream(seed, 0);
    size_t seen = 0;
    for (size_t first = 0; first < data->rows; first += TILE_ROWS) {
        struct known tile = {0};
        bool lacks[TILE_ROWS] = {0};
        for (size_t o = 0; o < truth.targets; o++) {
            TRY(truth_read(ctx, &truth, o, first, &tile));
            for (size_t t = 0; t < tile.count; t++)
                lacks[t] |= tile.weights[t] == 0;
        }
        for (size_t t = 0; t < tile.count; t++) { /* a reservoir that shuffles as it fills */
            size_t place = lacks[t] ? most : random_below(&random, ++seen);
            if (place < most && seen <= most)
                chosen[seen - 1] = chosen[place];
            if (place < most)
                chosen[place] = first + t;
        }
    }
    if (seen < 2)
        return fail(ctx, RADIAL_INVALID, "importance needs at least 2 rows that have the target");
    *out = dataset_select(ctx, data, chosen, min_size(seen, most));
    return ctx->status;
}

/* The losses when each row takes a column's cell from the row `lap` places on. */
static radial_status find_losses(radial_context *ctx, const struct ring *ring, size_t column,
                                 size_t lap, double *losses) {
    const struct probe *probe = &ring->probe;
    const struct truth *truth = &ring->truth;
    TRY(probe_predict(ctx, probe, column, probe->data->columns[column], ring->twice + lap));
    for (size_t t = 0; t < ring->rows; t++) {
        const double *outputs = probe->predictions + t * probe->outputs;
        losses[t] = truth->classes ? log_loss_of(outputs[(size_t)ring->targets[t]]) : 0;
        for (size_t o = 0; !truth->classes && o < truth->targets; o++) {
            double error = outputs[o] - ring->targets[o * ring->rows + t];
            losses[t] += ring->scales[o] * error * error;
        }
    }
    return RADIAL_OK;
}

static void scale_targets(struct ring *ring) {
    size_t targets = ring->truth.targets;
    double mean_variance = 0;
    for (size_t o = 0; o < targets; o++) {
        const double *values = ring->targets + o * ring->rows;
        double shift = 0; /* of the mean from the first value */
        for (size_t t = 0; t < ring->rows; t++)
            shift += ring->probe.weights[t] * (values[t] - values[0]);
        for (size_t t = 0; t < ring->rows; t++)
            ring->scales[o] += ring->probe.weights[t] * pow(values[t] - values[0] - shift, 2);
        mean_variance += ring->scales[o] / (double)targets;
    }
    for (size_t o = 0; o < targets; o++)
        ring->scales[o] =
            (ring->scales[o] > 0 ? mean_variance / ring->scales[o] : 1) / (double)targets;
}

static radial_status ring_open(radial_context *ctx, const radial_rbf *net,
                               const radial_dataset *data, struct ring *ring) {
    size_t rows = ring->rows = data->rows;
    TRY(probe_open(ctx, net, data, &ring->probe));
    TRY(truth_open(ctx, net, data, &ring->truth));
    size_t targets = ring->truth.targets;
    ring->twice = SCRATCH(ctx, size_t, 2 * rows);
    ring->targets = SCRATCH(ctx, double, rows *targets);
    ring->scales = SCRATCH(ctx, double, targets);
    ring->own_losses = SCRATCH(ctx, double, rows);
    ring->losses = SCRATCH(ctx, double, rows);
    ring->influences = SCRATCH(ctx, double, rows);
    TRY(ctx->status);
    for (size_t o = 0; o < targets; o++)
        for (size_t first = 0; first < rows; first += TILE_ROWS) {
            struct known tile;
            TRY(truth_read(ctx, &ring->truth, o, first, &tile));
            memcpy(ring->targets + o * rows + first, tile.values, tile.count * sizeof(double));
        }
    for (size_t t = 0; t < rows; t++)
        ring->twice[t] = ring->twice[rows + t] = t;
    scale_targets(ring);
    return find_losses(ctx, ring, 0, 0, ring->own_losses);
}

static radial_status measure(radial_context *ctx, const struct ring *ring, size_t column,
                             radial_importance *out) {
    size_t rows = ring->rows;
    double laps = (double)ring->laps;
    memset(ring->influences, 0, rows * sizeof *ring->influences);
    for (size_t lap = 1; lap <= ring->laps; lap++) {
        TRY(find_losses(ctx, ring, column, lap, ring->losses));
        for (size_t t = 0; t < rows; t++) {
            double rise = ring->probe.weights[t] * (ring->losses[t] - ring->own_losses[t]) / laps;
            out->importance += rise;
            ring->influences[t] += rise;
            ring->influences[ring->twice[t + lap]] += rise;
        }
    }
    for (size_t t = 0; t < rows; t++) {
        double expected = (ring->probe.weights[t] + 1 / (double)rows) * out->importance;
        out->sd = hypot(out->sd, ring->influences[t] - expected);
    }
    return RADIAL_OK;
}

static radial_status importance(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, radial_explain_options options,
                                radial_importance *out) {
    TRY(options_check(ctx, radial_explain_option_table, &options));
    size_t inputs = 0;
    const radial_field *fields = radial_rbf_inputs(net, &inputs);
    size_t pairs = min_size(max_size(PAIRS_IN_ALL / max_size(inputs, 1), FEWEST_PAIRS), MOST_PAIRS);
    TRY(choose_rows(ctx, net, data, options.rows ? options.rows : pairs, options.seed, &data));
    struct ring ring = {0};
    radial_importance *found = SCRATCH(ctx, radial_importance, inputs);
    struct keyed *order = SCRATCH(ctx, struct keyed, inputs);
    TRY(ring_open(ctx, net, data, &ring));
    /* A further lap is worth less than as many further rows. */
    ring.laps = max_size(pairs / 2 / ring.rows, options.rows ? FEWEST_LAPS_IF_ASKED : 1);
    ring.laps = min_size(min_size(ring.laps, MOST_LAPS), ring.rows - 1);
    for (size_t i = 0; i < inputs; i++) {
        found[i].name = fields[i].name;
        if (ring.probe.places[i] != UNUSED_INPUT)
            TRY(measure(ctx, &ring, ring.probe.places[i], &found[i]));
        double rise = found[i].importance;
        order[i] = (struct keyed){isnan(rise) ? INFINITY : -rise, .index = i};
    }
    TRY(sort_keyed(ctx, order, inputs));
    for (size_t i = 0; i < inputs; i++)
        out[i] = found[order[i].index];
    return RADIAL_OK;
}

radial_status radial_rbf_importance(radial_context *ctx, const radial_rbf *net,
                                    const radial_dataset *data,
                                    const radial_explain_options *options, radial_importance *out) {
    return CALL(ctx,
                importance(ctx, net, data, options ? *options : radial_explain_defaults(), out));
}
