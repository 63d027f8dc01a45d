#include "kernels/across.h"
#include "kernels/online.h"

/* A key is a score whose lowest bits are replaced by the unit's number. No two are equal, and the
 * least key names its unit. */
enum { UNIT_MASK = 0xffff, ROWS_AHEAD = 6 };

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

/* Lanes past the last unit get a key above every real one. */
INLINE vec keys(vec scores, size_t first, size_t k) {
    bits units = lane_numbers() + first;
    bits absent = -((k - 1 - units) >> 63);
    bits kept = ~absent & ~(uint64_t)UNIT_MASK;
    return (vec)(((bits)scores & kept) | ((absent & (bits)splat(0x1p1023)) | units));
}

/* Leaves the least and the second least of all lanes in every lane. */
INLINE void two_least(bool has_rival, vec *least, vec *second) {
    UNROLLED (stage, STAGES) {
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

/* For values below 2^63. With a comparison here, gcc 12 fails to compile for SSE2. */
INLINE mask same(bits a, bits b) {
    return (mask)((a ^ b) - 1) >> 63;
}

INLINE vec only(mask chosen, vec value) {
    return (vec)(chosen & (mask)value);
}

/* All units fit in one vector, so no address depends on who wins. */
INLINE double learn_few(size_t d, bool has_rival, struct competitors c, struct lesson lesson) {
    vec wins = load(c.units + d * MAX_LANES);
    vec error = {0};
    for (size_t t = 0; t < lesson.count; t++) {
        const double *x = lesson.rows[t];
        vec squares = distances(d, c.units, x);
        vec key = keys(squares * wins, 0, c.k);
        vec least = key;
        vec second = splat(c.reach); /* which is no unit's key */
        two_least(has_rival, &least, &second);
        mask won = same((bits)key, (bits)least);
        vec rates = only(won, splat(c.rate * lesson.paces[t]));
        if (has_rival)
            rates -= only(same((bits)key, (bits)second), splat(c.rival_rate * lesson.paces[t]));
        move(d, c.units, x, rates);
        wins += only(won, splat(c.win));
        error += only(won, squares);
    }
    store(c.units + d * MAX_LANES, wins);
    return vsum(error);
}

/* The vector that holds the unit of a key, and that unit's lane. */
INLINE double *find(const struct competitors *c, size_t d, vec key, mask *lane) {
    size_t unit = ((bits)key)[0] & UNIT_MASK;
    *lane = same(lane_numbers(), (bits)key & (LANES - 1));
    return c->units + unit_place(unit - unit % LANES, d + 1);
}

INLINE double learn_many(size_t d, bool has_rival, struct competitors c, struct lesson lesson) {
    vec error = {0};
    for (size_t t = 0; t < lesson.count; t++) {
        const double *x = lesson.rows[t];
        vec least = splat(INFINITY);
        vec second = least;
        __builtin_prefetch(lesson.rows[t + ROWS_AHEAD < lesson.count ? t + ROWS_AHEAD : t]);
        for (size_t j = 0; j < c.k; j += LANES) {
            const double *units = c.units + unit_place(j, d + 1);
            vec key = keys(distances(d, units, x) * load(units + d * MAX_LANES), j, c.k);
            second = vmin(second, vmax(least, key));
            least = vmin(least, key);
        }
        two_least(has_rival, &least, &second);
        if (!(least[0] < 0x1p1023)) /* overflow: the key names no unit */
            return INFINITY;
        mask lane;
        double *winner = find(&c, d, least, &lane);
        vec wins = load(winner + d * MAX_LANES);
        error += only(lane, least / wins);
        store(winner + d * MAX_LANES, wins + only(lane, splat(c.win)));
        move(d, winner, x, only(lane, splat(c.rate * lesson.paces[t])));
        if (has_rival && second[0] < c.reach) {
            double *rival = find(&c, d, second, &lane);
            move(d, rival, x, only(lane, splat(-c.rival_rate * lesson.paces[t])));
        }
    }
    return vsum(error);
}

INLINE double learn_in(size_t d, const struct competitors *c, const struct lesson *lesson) {
    if (c->k > LANES)
        return c->rival_rate > 0 ? learn_many(d, true, *c, *lesson)
                                 : learn_many(d, false, *c, *lesson);
    return c->rival_rate > 0 ? learn_few(d, true, *c, *lesson) : learn_few(d, false, *c, *lesson);
}

static double learn(const struct competitors *c, const struct lesson *lesson) {
    UNROLLED (d, STRIP)
        if (c->d == d + 1)
            return learn_in(d + 1, c, lesson);
    return learn_in(c->d, c, lesson);
}

DEFINE_KERNELS(compete) = {learn};
