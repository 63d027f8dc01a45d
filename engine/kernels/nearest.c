#include "kernels/nearest.h"

#include "kernels/single.h"

#include <string.h>

enum { BAND = STRIP * SINGLES };

/* The rows in flight. A score is x . centre - its half, and so greatest at the nearest. */
struct band {
    singles top[STRIP], next[STRIP];
    wholes where[STRIP];
    singles x[][STRIP];
};

static void fill_band(const struct screen *screen, size_t count, const uint32_t *list,
                      const double *x, struct band *band) {
    for (size_t a = 0; a < screen->d; a++, x += TILE_STRIDE) {
        float *to = (float *)band->x[a];
        if (count < BAND)
            memset(to, 0, sizeof band->x[a]);
        for (size_t t = 0; list && t < count; t++)
            to[t] = (float)(x[list[t]] * screen->unit);
        for (size_t t = 0; !list && t < count; t += LANES)
            *(float_vec *)(to + t) = __builtin_convertvector(load(x + t) * screen->unit, float_vec);
    }
    UNROLLED (v, STRIP) {
        band->top[v] = band->next[v] = splat_single(-INFINITY);
        band->where[v] = (wholes){0};
    }
}

INLINE void try_centres(const struct screen *screen, size_t first, size_t count,
                        struct band *band) {
    size_t d = screen->d;
    const float *centres = screen->centres + first * d;
    singles score[BLOCK][STRIP];
    UNROLLED (j, count)
        UNROLLED (v, STRIP)
            score[j][v] = splat_single(-screen->halves[first + j]);
    for (size_t a = 0; a < d; a++)
        UNROLLED (v, STRIP) {
            singles xa = (singles)held((vec)band->x[a][v]);
            UNROLLED (j, count)
                score[j][v] += centres[j * d + a] * xa;
        }
    UNROLLED (v, STRIP) {
        singles top = band->top[v];
        singles next = band->next[v];
        wholes where = band->where[v];
        UNROLLED (j, count) {
            wholes better = score[j][v] > top;
            where = (where & ~better) | (better & (int32_t)(first + j));
            next = max_single(min_single(score[j][v], top), next);
            top = max_single(score[j][v], top);
        }
        band->top[v] = top;
        band->next[v] = next;
        band->where[v] = where;
    }
}

/* The least that the next centre's distance can be, less the most that the nearest's can. A score's
 * error is at most rounding (|x|^2 / 2 + 2 half). Overflow gives NaN. */
static void bound_leads(const struct screen *screen, const struct band *band, uint32_t *labels,
                        float *leads) {
    singles squares[STRIP] = {0};
    for (size_t a = 0; a < screen->d; a++)
        UNROLLED (v, STRIP)
            squares[v] += band->x[a][v] * band->x[a][v];
    memcpy(labels, band->where, sizeof band->where);
    UNROLLED (v, STRIP) {
        singles half = {0};
        UNROLLED (i, SINGLES)
            half[i] = screen->halves[labels[v * SINGLES + i]];
        singles error = 2 * screen->rounding * squares[v] + 1e-30F;
        singles nearest = squares[v] - 2 * band->top[v] + error + 9 * screen->rounding * half;
        singles next = squares[v] - 2 * band->next[v] - error;
        singles lead = sqrt_single(next) * (1 - screen->rounding) - sqrt_single(nearest);
        memcpy(leads + v * SINGLES, &lead, sizeof lead);
    }
}

static void label_exactly(const struct screen *screen, const double *x, uint32_t *label,
                          float *lead, double *q) {
    memset(q, 0, screen->lanes * sizeof *q);
    for (size_t a = 0; a < screen->d; a++)
        for (size_t j = 0; j < screen->k; j += LANES) {
            vec z = load(screen->exact + a * screen->lanes + j) - x[a * TILE_STRIDE];
            store(q + j, load(q + j) + z * z);
        }
    double nearest = INFINITY;
    double next = INFINITY;
    *label = 0;
    for (size_t j = 0; j < screen->k; j++) {
        if (q[j] >= next)
            continue;
        *label = q[j] < nearest ? (uint32_t)j : *label;
        next = q[j] < nearest ? nearest : q[j];
        nearest = q[j] < nearest ? q[j] : nearest;
    }
    *lead = (float)((sqrt(next) * (1 - 1e-12) - sqrt(nearest)) * screen->unit);
}

static void label(const struct screen *screen, size_t count, const uint32_t *list, const double *x,
                  uint32_t *labels, float *leads, double *work) {
    struct band *band = (struct band *)(work + screen->lanes);
    for (size_t t = 0; t < count; t += BAND) {
        fill_band(screen, count - t < BAND ? count - t : BAND, list ? list + t : NULL,
                  list ? x : x + t, band);
        IN_BLOCKS(j, size, screen->k, BLOCK, try_centres(screen, j, size, band));
        bound_leads(screen, band, labels + t, leads + t);
    }
    for (size_t t = 0; t < count; t++)
        if (!(leads[t] > 0))
            label_exactly(screen, x + (list ? list[t] : t), labels + t, leads + t, work);
}

static double gather(size_t width, const double *centres, size_t count, const double *x,
                     const double *w, const uint32_t *labels, double *weights, double *shifts) {
    vec error = {0};
    for (size_t t = 0; t < count; t++) {
        size_t j = labels[t];
        vec squares = {0};
        weights[j] += w[t];
        for (size_t a = 0; a < width; a += LANES) {
            vec z = load(x + t * width + a) - load(centres + j * width + a);
            store(shifts + j * width + a, load(shifts + j * width + a) + w[t] * z);
            squares += z * z;
        }
        error += w[t] * squares;
    }
    return vsum(error);
}

static double lower(size_t rows, const double *w, const double *nearest, double *q) {
    vec sum = {0};
    for (size_t t = 0; t < rows; t += LANES) {
        vec least = vmin(load(q + t), load(nearest + t));
        store(q + t, least);
        sum += load(w + t) * least;
    }
    return vsum(sum);
}

DEFINE_KERNELS(nearest) = {label, gather, lower};
