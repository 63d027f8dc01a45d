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

/* `value` where a = b, both below 2^63, and 0 elsewhere. SSE2 cannot compare such integers. */
INLINE vec where_same(bits a, bits b, vec value) {
    return (vec)((LANES > 2 ? (mask)(a == b) : (mask)((a ^ b) - 1) >> 63) & (mask)value);
}

/* All units fit in the first 2^stages lanes of a vector, and with few inputs in registers. */
INLINE double learn_few(size_t d, size_t stages, bool has_rival, struct competitors c, struct lesson lesson) {
    vec held[STRIP] = {0};
    vec wins = load(c.units + d * MAX_LANES);
    vec error = {0};
    size_t held_count = d <= STRIP ? d : 0;
    UNROLLED (a, STRIP)
        held[a] = load(c.units + (a < held_count ? a : 0) * MAX_LANES);
    for (size_t t = 0; t < lesson.count; t++) {
        const double *x = lesson.rows[t];
        vec squares = held_count ? splat(-0.0) : distances(d, c.units, x);
        UNROLLED (a, STRIP)
            if (a < held_count)
                squares += (x[a] - held[a]) * (x[a] - held[a]);
        vec key = keys(squares * wins, 0, c.k);
        vec least = key;
        vec second = splat(c.reach); /* which is no unit's key */
        two_least(stages, has_rival, &least, &second);
        vec rates = where_same((bits)key, (bits)least, splat(c.rate * lesson.paces[t]));
        if (has_rival)
            rates -= where_same((bits)key, (bits)second, splat(c.rival_rate * lesson.paces[t]));
        UNROLLED (a, STRIP)
            if (a < held_count)
                held[a] += rates * (x[a] - held[a]);
        move(d - held_count, c.units, x, rates);
        wins += where_same((bits)key, (bits)least, splat(c.win));
        error += where_same((bits)key, (bits)least, squares);
    }
    UNROLLED (a, STRIP)
        if (a < held_count)
            store(c.units + a * MAX_LANES, held[a]);
    store(c.units + d * MAX_LANES, wins);
    return vsum((vec)((bits)error & ~absent(0, c.k)));
}

/* The vector that holds the unit of a key. */
INLINE double *find(const struct competitors *c, size_t d, vec key) {
    size_t unit = ((bits)key)[0] & UNIT_MASK;
    return c->units + unit_place(unit - unit % LANES, d + 1);
}

INLINE vec in_lane_of(vec key, vec value) {
    return where_same(lane_numbers(), (bits)key & (LANES - 1), value);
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
        two_least(STAGES, has_rival, &least, &second);
        if (!(least[0] < 0x1p1023)) /* overflow: the key names no unit */
            return INFINITY;
        double *winner = find(&c, d, least);
        vec wins = load(winner + d * MAX_LANES);
        error += in_lane_of(least, least / wins);
        store(winner + d * MAX_LANES, wins + in_lane_of(least, splat(c.win)));
        move(d, winner, x, in_lane_of(least, splat(c.rate * lesson.paces[t])));
        if (has_rival && second[0] < c.reach) {
            double *rival = find(&c, d, second);
            move(d, rival, x, in_lane_of(second, splat(-c.rival_rate * lesson.paces[t])));
        }
    }
    return vsum(error);
}

INLINE double learn_by(size_t d, bool has_rival, const struct competitors *c, const struct lesson *lesson) {
    UNROLLED (stage, STAGES)
        if (c->k <= (size_t)2 << stage)
            return learn_few(d, stage + 1, has_rival, *c, *lesson);
    return learn_many(d, has_rival, *c, *lesson);
}

INLINE double learn_in(size_t d, const struct competitors *c, const struct lesson *lesson) {
    return c->rival_rate > 0 ? learn_by(d, true, c, lesson) : learn_by(d, false, c, lesson);
}

static double learn(const struct competitors *c, const struct lesson *lesson) {
    UNROLLED (d, STRIP)
        if (c->d == d + 1)
            return learn_in(d + 1, c, lesson);
    return learn_in(c->d, c, lesson);
}

DEFINE_KERNELS(compete) = {learn};
