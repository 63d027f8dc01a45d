#include "kernels/tails.h"

#include "kernels/vector.h"

static void bend(double dof, double offset, size_t rows, const double *present, double *q,
                 double *u, double *misfit) {
    double inverse = 1 / dof;
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        UNROLLED (v, STRIP) {
            size_t i = t + v * LANES;
            vec z = vmin((load(q + i) + offset) * inverse + 1, splat(1e300));
            vec log_z = vlog(z);
            vec power = load(present + i) + dof;
            vec weight = power * inverse / z;
            store(q + i, power * log_z);
            store(u + i, weight);
            store(misfit + i, log_z + weight);
        }
}

static double weigh(size_t rows, double negligible, double most, const double *u,
                    const double *misfit, double *r, double *count) {
    vec total = {0};
    vec sum = {0};
    for (size_t t = 0; t < rows; t += LANES) {
        vec kept = vselect(load(r + t) > negligible, load(r + t), splat(0));
        total += kept;
        sum += kept * load(misfit + t);
        store(r + t, kept * vmin(load(u + t), splat(most)));
    }
    *count += vsum(total);
    return vsum(sum);
}

static void rank(size_t k, const double *peaks, size_t rows, const double *q, double *out) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS) {
        vec top[STRIP];
        vec next[STRIP];
        vec best[STRIP] = {0};
        vec second[STRIP] = {0};
        vec label = {0};
        UNROLLED (v, STRIP)
            top[v] = next[v] = splat(-1e300);
        for (size_t j = 0; j < k; j++, label += 1)
            UNROLLED (v, STRIP) {
                vec l = peaks[j] - load(q + j * TILE_STRIDE + t + v * LANES) / 2;
                second[v] = vselect(l > top[v], best[v], vselect(l > next[v], label, second[v]));
                best[v] = vselect(l > top[v], label, best[v]);
                next[v] = vmax(vmin(l, top[v]), next[v]);
                top[v] = vmax(l, top[v]);
            }
        UNROLLED (v, STRIP) {
            store(out + t + v * LANES, best[v]);
            store(out + TILE_STRIDE + t + v * LANES, second[v]);
            store(out + 2 * TILE_STRIDE + t + v * LANES, top[v] - next[v]);
        }
    }
}

static bool compete(size_t rows, double shift, double scale, double ratio, const double *q,
                    double *best) {
    unsigned near = 0;
    for (size_t t = 0; t < rows; t += LANES) {
        vec remoteness = (load(q + t) + shift) * scale;
        near |= lanes_above(load(best + t) * ratio, remoteness);
        store(best + t, vmin(remoteness, load(best + t)));
    }
    return near != 0;
}

static void span(size_t rows, const double *x, double *middle, double *radius) {
    vec lows = splat(x[0]);
    vec highs = lows;
    size_t t = 0;
    for (; t + LANES <= rows; t += LANES) {
        lows = vmin(load(x + t), lows);
        highs = vmax(load(x + t), highs);
    }
    for (; t < rows; t++) {
        lows = vmin(splat(x[t]), lows);
        highs = vmax(splat(x[t]), highs);
    }
    double low = x[0];
    double high = x[0];
    UNROLLED (i, LANES) {
        low = lows[i] < low ? lows[i] : low;
        high = highs[i] > high ? highs[i] : high;
    }
    *middle = (low + high) / 2;
    *radius = (high - low) / 2;
}

DEFINE_KERNELS(tails) = {bend, weigh, rank, compete, span};
