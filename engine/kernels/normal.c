#include "kernels/normal.h"

#include "kernels/vector.h"

#include <Random123/philox.h>
#include <string.h>

/* In [1, 2), from the upper 52 bits. */
INLINE vec above_one(bits word) {
    return (vec)(word >> 12 | (bits)splat(1));
}

/* Taylor's series, for |x| <= pi / 4. */
INLINE vec vsin(vec x) {
    vec sum = splat(1);
    UNROLLED (i, 8)
        sum = 1 - sum * (x * x) * (1 / (double)((16 - 2 * i) * (17 - 2 * i)));
    return sum * x;
}

/* Box and Muller's pair, from the sine and cosine of a quarter of its angle. */
INLINE void normal_pair(double *first, double *second) {
    vec radius = vsqrt(-2 * vlog(2 - above_one((bits)load(first))));
    vec s = vsin((above_one((bits)load(second)) - 1.5) * M_PI_2);
    vec c = vsqrt(1 - s * s);
    vec sine = 2 * s * c;
    vec cosine = 1 - 2 * s * s;
    store(first, radius * 2 * sine * cosine);
    store(second, radius * (1 - 2 * sine * sine));
}

static void normals(uint64_t seed, uint64_t stream, size_t count, double *out) {
    size_t rounded = (count + NORMALS_AT_ONCE - 1) / NORMALS_AT_ONCE * NORMALS_AT_ONCE;
    for (size_t i = 0; i < rounded; i += 4) {
        philox4x64_ctr_t counter = {{i, 1}};
        philox4x64_key_t key = {{seed, stream}};
        philox4x64_ctr_t words = philox4x64(counter, key);
        memcpy(out + i, words.v, sizeof words.v);
    }
    for (size_t i = 0; i < rounded; i += NORMALS_AT_ONCE)
        UNROLLED (v, MAX_LANES / LANES)
            normal_pair(out + i + v * LANES, out + i + MAX_LANES + v * LANES);
}

/* exp(y^2) erfc(y) for y >= 0, to 1e-12: Chebyshev's interpolant of (y + 3) times it. */
INLINE vec scaled_erfc(vec y) {
    static const double terms[] = {
        -8.701802774642904e-08, -2.2884008406739062e-07, 7.69219493829749e-07,
        2.450742562763885e-06,  -4.53781093609804e-06,   -1.7163773526994595e-05,
        3.0280358743084438e-05, 0.00010738470912170012,  -0.00027673850021929053,
        -0.0005482493848024067, 0.003034054529987914,    -0.0012124282422258442,
        -0.026827233908506533,  0.11952776241195946,     -0.31046726192706964,
        0.5902283570620483,     -0.8833944531697246,     1.0740069070885991};
    vec inverse = 1 / (y + 3);
    vec sum = {0};
    UNROLLED (i, sizeof terms / sizeof *terms)
        sum = sum * ((y - 3) * inverse) + terms[i];
    return sum * inverse;
}

/* The upper incomplete gamma function is x^(a - 1) exp(-x) R_a, with R_a = 1 + R_(a-1) (a - 1) / x,
 * R_1 = 1 and R_(1/2) = sqrt(pi x) exp(x) erfc(sqrt x). Here a = d / 2. */
INLINE vec gamma_tail(size_t d, double log_gamma, vec x) {
    vec inverse = 1 / x;
    vec ratio = splat(1);
    if (d % 2) {
        vec root = vsqrt(x);
        ratio = root * scaled_erfc(root) * (2 / M_2_SQRTPI);
    }
    for (size_t twice = 2 - d % 2; twice < d; twice += 2)
        ratio = 1 + ratio * (inverse * ((double)twice / 2));
    return ratio * vexp(((double)d / 2 - 1) * vlog(x) - x - log_gamma);
}

static void tails(size_t d, size_t k, const double *peaks, const double *weights, size_t count,
                  double *levels) {
    int sign = 0;
    double a = (double)d / 2;
    double log_gamma = lgamma_r(a, &sign);
    /* Below this the tail is within exp(-40) of 1, and R would go on to overflow. */
    vec least = splat(fmax(a - 9 * sqrt(a), a * exp(-1 - 40 / a)));
    for (size_t t = 0; t < count; t += LANES) {
        vec sum = {0};
        for (size_t j = 0; j < k; j++) {
            vec x = vmax(vmin(peaks[j] - load(levels + t), splat(1e9)), least);
            sum += weights[j] * vselect(x > least, gamma_tail(d, log_gamma, x), splat(1));
        }
        store(levels + t, vmin(sum, splat(1)));
    }
}

DEFINE_KERNELS(normal) = {normals, tails};
