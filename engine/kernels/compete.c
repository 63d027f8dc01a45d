#include "kernels/across.h"
#include "kernels/online.h"

/* A key is a score whose lowest bits are replaced by the unit's number. No two are equal, and the
 * least key names its unit. */
enum { UNIT_MASK = 0xffff, ROWS_AHEAD = 6 };
enum { IDLE, WON, PUSHED };

INLINE vec distances(size_t d, const double *units, const double *x) {
    vec sums[STRIP] = {0};
    size_t a = 0;
    for (; a + STRIP <= d; a += STRIP)
        UNROLLED (i, STRIP) {
            vec z = x[a + i] - load(units + (a + i) * MAX_LANES);
            sums[i] += z * z;
        }
    vec sum = d < STRIP ? sums[0] : (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; a < d; a++) {
        vec z = x[a] - load(units + a * MAX_LANES);
        sum += z * z;
    }
    return sum;
}

/* The lanes past the last unit. */
INLINE bits absent(size_t first, size_t k) {
    return -((k - 1 - first - lane_numbers()) >> 63);
}

/* Absent units get a key above every real one. */
INLINE vec keys(vec scores, size_t first, size_t k) {
    bits kept = ~absent(first, k) & ~(uint64_t)UNIT_MASK;
    bits names = (absent(first, k) & (bits)splat(0x1p1023)) | (lane_numbers() + first);
    return (vec)(((bits)scores & kept) | names);
}

/* Leaves the least and the second least of each 2^stages lanes in all of them. */
INLINE void two_least(size_t stages, bool has_rival, vec *least, vec *second) {
    UNROLLED (stage, STAGES) {
        if (stage >= stages)
            break;
        vec other = exchanged(*least, stage);
        if (has_rival)
            *second = vmin(vmin(*second, exchanged(*second, stage)), vmax(*least, other));
        *least = vmin(*least, other);
    }
}

INLINE void move(size_t d, double *units, const double *x, vec rates) {
    for (size_t a = 0; a < d; a++) {
        vec centre = load(units + a * MAX_LANES);
        store(units + a * MAX_LANES, centre + rates * (x[a] - centre));
    }
}

/* For values below 2^63. SSE2 cannot compare such integers. */
INLINE mask same(bits a, bits b) {
    return LANES > 2 ? (mask)(a == b) : (mask)((a ^ b) - 1) >> 63;
}

INLINE vec only(mask chosen, vec value) {
    return (vec)(chosen & (mask)value);
}

struct outcome {
    mask winner, rival;
};

/* Among units that fit in the first 2^stages lanes of one vector. */
INLINE struct outcome contest(size_t stages, bool has_rival, vec key, double reach) {
    vec least = key;
    vec second = splat(reach); /* which is no unit's key */
    two_least(stages, has_rival, &least, &second);
    return (struct outcome){same((bits)key, (bits)least),
                            has_rival ? same((bits)key, (bits)second) : (mask){0}};
}

INLINE vec by_outcome(struct outcome outcome, const vec values[3]) {
    return vselect(outcome.winner, values[WON],
                   vselect(outcome.rival, values[PUSHED], values[IDLE]));
}

INLINE double learn_few(size_t d, bool has_rival, struct competitors c, struct step_batch batch) {
    vec wins = load(c.units + d * MAX_LANES);
    vec error = {0};
    for (size_t t = 0; t < batch.count; t++) {
        vec squares = distances(d, c.units, batch.rows[t]);
        struct outcome outcome = contest(STAGES, has_rival, keys(squares * wins, 0, c.k), c.reach);
        vec rates[] = {splat(0), splat(c.rate * batch.decays[t]),
                       splat(-c.rival_rate * batch.decays[t])};
        move(d, c.units, batch.rows[t], by_outcome(outcome, rates));
        wins += only(outcome.winner, splat(c.win));
        error += only(outcome.winner, squares);
    }
    store(c.units + d * MAX_LANES, wins);
    return vsum(error);
}

/* With few inputs too, a step is all waiting. So while one contest is decided, the next row is
 * scored for each outcome that a unit may have in it. */
INLINE double learn_ahead(size_t d, size_t stages, bool has_rival, struct competitors c,
                          struct step_batch batch) {
    vec centre[STRIP] = {0};
    vec wins = load(c.units + d * MAX_LANES);
    vec squares = distances(d, c.units, batch.rows[0]);
    vec key = keys(squares * wins, 0, c.k);
    vec error = {0};
    UNROLLED (a, d)
        centre[a] = load(c.units + a * MAX_LANES);
    for (size_t t = 0; t < batch.count; t++) {
        const double *x = batch.rows[t], *next = batch.rows[t + 1 < batch.count ? t + 1 : t];
        struct outcome outcome = contest(stages, has_rival, key, c.reach);
        vec sums[3] = {0}, next_keys[3];
        UNROLLED (a, d) {
            vec z = x[a] - centre[a];
            vec moved[] = {centre[a], centre[a] + c.rate * batch.decays[t] * z,
                           centre[a] - c.rival_rate * batch.decays[t] * z};
            UNROLLED (i, 3)
                sums[i] = (next[a] - moved[i]) * (next[a] - moved[i]) + (a ? sums[i] : splat(-0.0));
            centre[a] = by_outcome(outcome, moved);
        }
        UNROLLED (i, 3)
            next_keys[i] = keys(sums[i] * (i == WON ? wins + c.win : wins), 0, c.k);
        key = by_outcome(outcome, next_keys);
        error += only(outcome.winner, squares);
        squares = by_outcome(outcome, sums);
        wins = vselect(outcome.winner, wins + c.win, wins);
    }
    UNROLLED (a, d)
        store(c.units + a * MAX_LANES, centre[a]);
    store(c.units + d * MAX_LANES, wins);
    return vsum((vec)((bits)error & ~absent(0, c.k)));
}

/* The vector that holds the unit of a key. */
INLINE double *find(const struct competitors *c, size_t d, vec key) {
    size_t unit = ((bits)key)[0] & UNIT_MASK;
    return c->units + unit_place(unit - unit % LANES, d + 1);
}

INLINE vec in_lane_of(vec key, vec value) {
    return only(same(lane_numbers(), (bits)key & (LANES - 1)), value);
}

INLINE double learn_many(size_t d, bool has_rival, struct competitors c, struct step_batch batch) {
    vec error = {0};
    for (size_t t = 0; t < batch.count; t++) {
        const double *x = batch.rows[t];
        vec least = splat(INFINITY);
        vec second = least;
        __builtin_prefetch(batch.rows[t + ROWS_AHEAD < batch.count ? t + ROWS_AHEAD : t]);
        for (size_t j = 0; j < c.k; j += LANES) {
            const double *units = c.units + unit_place(j, d + 1);
            vec key = keys(distances(d, units, x) * load(units + d * MAX_LANES), j, c.k);
            second = vmin(second, vmax(least, key));
            least = vmin(least, key);
        }
        two_least(STAGES, has_rival, &least, &second);
        if (!(least[0] < 0x1p1023)) /* overflow: the key names no unit */
            return INFINITY;
        double *winner = find(&c, d, least);
        vec wins = load(winner + d * MAX_LANES);
        error += in_lane_of(least, least / wins);
        store(winner + d * MAX_LANES, wins + in_lane_of(least, splat(c.win)));
        move(d, winner, x, in_lane_of(least, splat(c.rate * batch.decays[t])));
        if (has_rival && second[0] < c.reach) {
            double *rival = find(&c, d, second);
            move(d, rival, x, in_lane_of(second, splat(-c.rival_rate * batch.decays[t])));
        }
    }
    return vsum(error);
}

INLINE double learn_by(bool has_rival, const struct competitors *c,
                       const struct step_batch *batch) {
    UNROLLED (i, STRIP) {
        UNROLLED (stage, STAGES)
            if (c->d == i + 1 && c->k <= (size_t)2 << stage)
                return learn_ahead(i + 1, stage + 1, has_rival, *c, *batch);
        if (c->d == i + 1)
            return learn_many(i + 1, has_rival, *c, *batch);
    }
    return c->k <= LANES ? learn_few(c->d, has_rival, *c, *batch)
                         : learn_many(c->d, has_rival, *c, *batch);
}

static double learn(const struct competitors *c, const struct step_batch *batch) {
    return c->rival_rate > 0 ? learn_by(true, c, batch) : learn_by(false, c, batch);
}

DEFINE_KERNELS(compete) = {learn};
