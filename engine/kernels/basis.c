#include "kernels/basis.h"

#include "kernels/vector.h"

/* The power of 2 by which a Gaussian or a Matern decays. */
INLINE vec decay_exponent(enum basis basis, vec q) {
    return basis == BASIS_GAUSSIAN ? q * (-M_LOG2E / 2)
                                   : -vsqrt(5 * vmin(splat(1e300), q)) * M_LOG2E;
}

INLINE vec phi(enum basis basis, vec q, vec decay, vec *slope) {
    switch (basis) {
    case BASIS_GAUSSIAN: *slope = -0.5 * decay; return decay;
    case BASIS_MULTIQUADRIC: {
        vec value = vsqrt(1 + q);
        *slope = 0.5 / value;
        return value;
    }
    case BASIS_INVERSE_MULTIQUADRIC: {
        vec value = 1 / vsqrt(1 + q);
        *slope = -0.5 * value * value * value;
        return value;
    }
    case BASIS_THIN_PLATE: {
        vec log_q = vlog(vmax(splat(1e-300), q)); /* finite at a centre, where it meets a zero */
        *slope = 0.5 * (log_q + 1);
        return 0.5 * q * log_q;
    }
    case BASIS_CUBIC: {
        vec r = vsqrt(q);
        *slope = 1.5 * r;
        return q * r;
    }
    default: {
        vec s = vsqrt(5 * vmin(splat(1e300), q));
        *slope = -5.0 / 6 * (1 + s) * decay;
        return (1 + s + s * s * (1.0 / 3)) * decay;
    }
    }
}

INLINE void phi_strip(enum basis basis, vec q[STRIP], vec slopes[STRIP]) {
    vec decay[STRIP] = {0};
    if (basis == BASIS_GAUSSIAN || basis == BASIS_MATERN) {
        UNROLLED (v, STRIP)
            decay[v] = decay_exponent(basis, q[v]);
        exp2_each(STRIP, decay);
    }
    UNROLLED (v, STRIP)
        q[v] = phi(basis, q[v], decay[v], &slopes[v]);
}

INLINE void activate_with(enum basis basis, size_t count, size_t rows, double *q, double *slopes) {
    for (size_t j = 0; j < count; j++)
        for (size_t t = j * TILE_STRIDE; t < j * TILE_STRIDE + rows; t += STRIP_ROWS) {
            vec values[STRIP];
            vec slope[STRIP];
            UNROLLED (v, STRIP)
                values[v] = load(q + t + v * LANES);
            phi_strip(basis, values, slope);
            UNROLLED (v, STRIP) {
                store(q + t + v * LANES, values[v]);
                if (slopes)
                    store(slopes + t + v * LANES, slope[v]);
            }
        }
}

static void activate(enum basis basis, size_t count, size_t rows, double *q, double *slopes) {
    UNROLLED (each, BASIS_COUNT) {
        if (basis == each && slopes)
            activate_with((enum basis)each, count, rows, q, slopes);
        else if (basis == each)
            activate_with((enum basis)each, count, rows, q, NULL);
    }
}

static void add_row(const struct unit_lanes *layer, const double *x, const double *fill,
                    double *out) {
    size_t units = layer->units;
    for (size_t j = 0; j < units; j += STRIP_ROWS) {
        vec q[STRIP] = {0};
        for (size_t a = 0; a < layer->d; a++) {
            double xa = isnan(x[a]) ? fill[a] : x[a];
            UNROLLED (v, STRIP) {
                size_t cell = a * units + j + v * LANES;
                vec z = (xa - load(layer->centers + cell)) * load(layer->scales + cell);
                q[v] += z * z;
            }
        }
        vec slopes[STRIP];
        phi_strip(layer->basis, q, slopes);
        for (size_t o = 0; o < layer->outputs; o++) {
            vec sum = {0};
            UNROLLED (v, STRIP)
                sum += q[v] * load(layer->weights + o * units + j + v * LANES);
            out[o] += vsum(sum);
        }
    }
}

static void softmax(size_t count, size_t rows, double *values, double *log_sum) {
    for (size_t t = 0; t < rows; t += LANES) {
        double *end = values + count * TILE_STRIDE;
        vec top = splat(-INFINITY);
        vec sum = {0};
        for (double *cell = values + t; cell < end; cell += TILE_STRIDE)
            top = vmax(top, load(cell));
        for (double *cell = values + t; cell < end; cell += TILE_STRIDE) {
            store(cell, vexp(load(cell) - top));
            sum += load(cell);
        }
        vec inverse = 1 / sum;
        for (double *cell = values + t; cell < end; cell += TILE_STRIDE)
            store(cell, load(cell) * inverse);
        if (log_sum)
            store(log_sum + t, top + vlog(sum));
    }
}

DEFINE_KERNELS(basis) = {activate, add_row, softmax};
