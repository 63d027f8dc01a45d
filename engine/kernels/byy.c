/*
 * With l_j = ln(alpha_j N(x | m_j, B_j B_j')), p = softmax(l) and a row's harmony J = p . l,
 * let h_j = p_j (1 + l_j - J) and z = B^-1 (x - m). The gradient of J is then
 *     h - alpha for beta,    h B^-T z for m,    h B^-T (z z' - I) for B.
 * Only A = B^-1 is kept: a step takes B to B (I + M), and so A to (I + M)^-1 A.
 */
#include "kernels/across.h"
#include "kernels/online.h"

enum { FEW = 4 };
static const double negligible = 1e-12;

/* What a vector of components keeps between the two halves of a step. */
enum { LOG_JOINT, JOINT, ALPHA, Z };

/* A loop over the inputs, which is unrolled whole when they are few. */
#define EACH(index, first, end)                                                                    \
    _Pragma("GCC unroll 4") for (size_t index = first; (index) < (end); (index)++)

INLINE vec field(const double *units, size_t index) {
    return load(units + index * MAX_LANES);
}

INLINE void set_field(double *units, size_t index, vec value) {
    store(units + index * MAX_LANES, value);
}

INLINE vec log_size(vec v) {
    return vlog(vmax(v, -v));
}

INLINE vec clipped(vec g, vec square, double clip) {
    vec most = clip / vsqrt(square + 1e-300);
    return vmax(vmin(most, g), -most);
}

/* Fills z, and returns |z|^2. */
INLINE vec whiten(size_t d, bool diagonal, const double *units, const double *x, vec *z) {
    const double *inverse = units + (BYY_MEAN + d) * MAX_LANES;
    vec square = {0};
    EACH (a, 0, d) {
        vec sum = {0};
        if (diagonal)
            sum = field(inverse, a) * (x[a] - field(units, BYY_MEAN + a));
        else
            EACH (b, 0, d)
                sum += field(inverse, a * d + b) * (x[b] - field(units, BYY_MEAN + b));
        z[a] = sum;
        square += sum * sum;
    }
    return square;
}

INLINE void climb_diagonal(size_t d, double *units, const vec *z, vec g, double clip) {
    double *inverse = units + (BYY_MEAN + d) * MAX_LANES;
    vec square = {0};
    for (size_t a = 0; a < d; a++) {
        vec precision = field(inverse, a) * field(inverse, a);
        vec excess = z[a] * z[a] - 1;
        square += precision * precision * (z[a] * z[a] + excess * excess);
    }
    g = clipped(g, square, clip);
    vec determinant = splat(1);
    for (size_t a = 0; a < d; a++) {
        vec ga = g * field(inverse, a);
        vec stretch = 1 + ga * field(inverse, a) * (z[a] * z[a] - 1);
        set_field(units, BYY_MEAN + a, field(units, BYY_MEAN + a) + ga * z[a]);
        set_field(inverse, a, field(inverse, a) / stretch);
        determinant *= stretch;
    }
    set_field(units, BYY_LOG_DETERMINANT,
              field(units, BYY_LOG_DETERMINANT) + log_size(determinant));
}

/* Replaces A by G^-1 A and returns |G|. G is near I, so the elimination needs no pivoting. */
INLINE vec divide(size_t d, vec *g, double *inverse) {
    vec determinant = splat(1);
    EACH (p, 0, d) {
        vec reciprocal = 1 / g[p * d + p];
        determinant *= g[p * d + p];
        EACH (b, p + 1, d)
            g[p * d + b] *= reciprocal;
        EACH (b, 0, d)
            set_field(inverse, p * d + b, field(inverse, p * d + b) * reciprocal);
        EACH (a, 0, d) {
            if (a == p)
                continue;
            vec factor = g[a * d + p];
            EACH (b, p + 1, d)
                g[a * d + b] -= factor * g[p * d + b];
            EACH (b, 0, d)
                set_field(inverse, a * d + b,
                          field(inverse, a * d + b) - factor * field(inverse, p * d + b));
        }
    }
    return determinant;
}

/* With u = A'z and t = A u, the step is g u for the mean, and M = g (t z' - A A'). */
INLINE void climb_full(size_t d, double *units, const vec *z, vec g, double clip, vec *work) {
    double *inverse = units + (BYY_MEAN + d) * MAX_LANES;
    vec *u = work, *t = u + d, *m = t + d;
    vec square = {0};
    EACH (b, 0, d) {
        vec sum = {0};
        EACH (a, 0, d)
            sum += field(inverse, a * d + b) * z[a];
        u[b] = sum;
    }
    EACH (a, 0, d) {
        vec sum = {0};
        EACH (b, 0, d)
            sum += field(inverse, a * d + b) * u[b];
        t[a] = sum;
        square += sum * sum;
        EACH (b, 0, a + 1) {
            vec product = {0};
            EACH (c, 0, d)
                product += field(inverse, a * d + c) * field(inverse, b * d + c);
            vec below = m[a * d + b] = t[a] * z[b] - product;
            vec above = m[b * d + a] = t[b] * z[a] - product;
            square += b < a ? below * below + above * above : below * below;
        }
    }
    g = clipped(g, square, clip);
    EACH (a, 0, d) {
        set_field(units, BYY_MEAN + a, field(units, BYY_MEAN + a) + g * u[a]);
        EACH (b, 0, d)
            m[a * d + b] = g * m[a * d + b] + (double)(a == b);
    }
    set_field(units, BYY_LOG_DETERMINANT,
              field(units, BYY_LOG_DETERMINANT) + log_size(divide(d, m, inverse)));
}

/* Returns the row's harmony, less its constant. */
INLINE vec step(size_t d, bool diagonal, const struct byy_state *c, const double *x, double decay,
                vec *work) {
    size_t fields = byy_fields(d, diagonal);
    vec top = splat(-INFINITY), top_beta = top;
    vec *kept = (vec *)c->work;
    for (size_t j = 0; j < c->k; j += LANES, kept += Z + d) {
        const double *units = c->units + unit_place(j, fields);
        kept[LOG_JOINT] = field(units, BYY_BETA) - field(units, BYY_LOG_DETERMINANT) -
                          0.5 * whiten(d, diagonal, units, x, kept + Z);
        top = vmax(top, kept[LOG_JOINT]);
        top_beta = vmax(top_beta, field(units, BYY_BETA));
    }
    top = greatest(top);
    top_beta = greatest(top_beta);
    vec joint = {0}, harmony = {0}, alpha = {0};
    kept = (vec *)c->work;
    for (size_t j = 0; j < c->k; j += LANES, kept += Z + d) {
        kept[LOG_JOINT] -= top;
        joint += kept[JOINT] = vexp(kept[LOG_JOINT]);
        harmony += kept[JOINT] * kept[LOG_JOINT];
        alpha += kept[ALPHA] = vexp(field(c->units + unit_place(j, fields), BYY_BETA) - top_beta);
    }
    vec inverse_total = 1 / total(joint);
    harmony = total(harmony) * inverse_total;
    alpha = total(alpha);
    kept = (vec *)c->work;
    for (size_t j = 0; j < c->k; j += LANES, kept += Z + d) {
        double *units = c->units + unit_place(j, fields);
        vec h = kept[JOINT] * inverse_total * (1 + kept[LOG_JOINT] - harmony);
        set_field(units, BYY_BETA,
                  field(units, BYY_BETA) + decay * c->beta_rate * (h - kept[ALPHA] / alpha));
        if (!lanes_above(kept[JOINT], splat(negligible)))
            continue;
        if (diagonal)
            climb_diagonal(d, units, kept + Z, decay * c->rate * h, c->clip);
        else
            climb_full(d, units, kept + Z, decay * c->rate * h, c->clip, work);
    }
    return harmony + top - top_beta - vlog(alpha);
}

INLINE double learn_in(size_t d, bool diagonal, struct byy_state c, const struct step_batch *batch,
                       vec *work) {
    vec sum = {0};
    for (size_t t = 0; t < batch->count; t++)
        sum += step(d, diagonal, &c, batch->rows[t], batch->decays[t], work);
    return sum[0] - (double)(batch->count * d) * log(2 * M_PI) / 2;
}

static double learn(const struct byy_state *c, const struct step_batch *batch) {
    if (c->diagonal)
        return learn_in(c->d, true, *c, batch, NULL);
    UNROLLED (d, FEW) {
        vec registers[FEW * (FEW + 2)];
        if (c->d == d + 1)
            return learn_in(d + 1, false, *c, batch, registers);
    }
    vec *work = (vec *)c->work + (c->k + LANES - 1) / LANES * (Z + c->d);
    return learn_in(c->d, false, *c, batch, work);
}

DEFINE_KERNELS(byy) = {learn};
