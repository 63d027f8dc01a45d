/*
 * textbook METHOD FILE K COUNT: the papers' rules in plain C, where no library has them.
 * Each takes as many steps as the engine does for `iterations` = COUNT, on no more rows.
 */
#include "radial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_ROWS = 8192, MOST_K = 1024, MOST_D = 256, MOST_FULL = 16, MOST_BYY = 64 };

static size_t n, d;
static double *x, *y; /* n x d; n */
static double centres[MOST_K][MOST_D];
static uint64_t state = 1;

static size_t below(size_t bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) * bound >> 32;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static double square(const double *p, const double *q) {
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum += (p[a] - q[a]) * (p[a] - q[a]);
    return sum;
}

static void start_on_rows(size_t k) {
    for (size_t j = 0; j < k; j++)
        memcpy(centres[j], x + j * d, d * sizeof *x);
}

/* The squared distances of some rows to their nearest centres. */
static double assign(size_t k, size_t rows) {
    double sum = 0;
    for (size_t t = 0; t < rows; t++) {
        double nearest = INFINITY;
        for (size_t j = 0; j < k; j++) {
            double distance = square(x + t * d, centres[j]);
            nearest = distance < nearest ? distance : nearest;
        }
        sum += nearest;
    }
    return sum;
}

static void compete(size_t k, size_t steps, double win, double rival_rate) {
    double wins[MOST_K] = {0};
    for (size_t j = 0; j < k; j++)
        wins[j] = 1;
    for (size_t step = 0; step < steps; step++) {
        const double *row = x + below(least(n, SAMPLE_ROWS)) * d;
        size_t winner = 0, rival = 0;
        double first = INFINITY, second = INFINITY;
        for (size_t j = 0; j < k; j++) {
            double score = wins[j] * square(row, centres[j]);
            if (score < first)
                rival = winner, second = first, winner = j, first = score;
            else if (score < second)
                rival = j, second = score;
        }
        wins[winner] += win;
        for (size_t a = 0; a < d; a++)
            centres[winner][a] += 0.05 * (row[a] - centres[winner][a]);
        for (size_t a = 0; rival_rate > 0 && a < d; a++)
            centres[rival][a] -= rival_rate * (row[a] - centres[rival][a]);
    }
}

static double competitive(size_t k, size_t epochs, double win, double rival_rate) {
    start_on_rows(k);
    compete(k, epochs * least(n, SAMPLE_ROWS), win, rival_rate);
    return assign(k, n);
}

static double cl(size_t k, size_t epochs) {
    return competitive(k, epochs, 0, 0);
}

static double fscl(size_t k, size_t epochs) {
    return competitive(k, epochs, 1, 0);
}

static double rpcl(size_t k, size_t epochs) {
    return competitive(k, epochs, 1, 1e-4);
}

static double sbc(size_t most, size_t epochs) {
    double sum = 0;
    for (size_t k = 1; k <= most + 1; k++)
        for (size_t start = 0; start < (k == 1 ? 1 : 3); start++) {
            start_on_rows(k);
            compete(k, epochs * least(n, SAMPLE_ROWS), 1, 0);
            sum += assign(k, least(n, SAMPLE_ROWS));
        }
    return sum + assign(most / 2, n);
}

struct gaussian {
    double beta, log_determinant, mean[MOST_FULL], z[MOST_FULL];
    double b[MOST_FULL][MOST_FULL], inverse[MOST_FULL][MOST_FULL];
};

static void invert(struct gaussian *g) {
    double determinant = 1;
    for (size_t a = 0; a < d; a++)
        memcpy(g->inverse[a], g->b[a], d * sizeof(double));
    for (size_t p = 0; p < d; p++) {
        double reciprocal = 1 / g->inverse[p][p];
        determinant *= g->inverse[p][p];
        g->inverse[p][p] = 1;
        for (size_t b = 0; b < d; b++)
            g->inverse[p][b] *= reciprocal;
        for (size_t a = 0; a < d; a++) {
            double factor = a == p ? 0 : g->inverse[a][p];
            g->inverse[a][p] -= factor;
            for (size_t b = 0; b < d; b++)
                g->inverse[a][b] -= factor * g->inverse[p][b];
        }
    }
    g->log_determinant = log(fabs(determinant));
}

static void climb(struct gaussian *g, double rate) {
    double step[MOST_FULL][MOST_FULL + 1], length = 0; /* of B, then of the mean */
    for (size_t a = 0; a < d; a++) {
        step[a][d] = 0;
        for (size_t b = 0; b < d; b++)
            step[a][d] += g->inverse[b][a] * g->z[b];
        for (size_t b = 0; b < d; b++)
            step[a][b] = step[a][d] * g->z[b] - g->inverse[b][a];
    }
    for (size_t a = 0; a < d; a++)
        for (size_t b = 0; b <= d; b++) {
            double own = 0;
            for (size_t c = 0; c < d; c++)
                own += g->inverse[a][c] * step[c][b];
            length += own * own;
        }
    rate = copysign(fmin(fabs(rate), 0.02 / sqrt(length)), rate);
    for (size_t a = 0; a < d; a++) {
        g->mean[a] += rate * step[a][d];
        for (size_t b = 0; b < d; b++)
            g->b[a][b] += rate * step[a][b];
    }
    invert(g);
}

static void byy_step(struct gaussian *units, size_t k, const double *row, double rate) {
    double l[MOST_BYY], p[MOST_BYY], alpha[MOST_BYY];
    double top = -INFINITY, sum = 0, alphas = 0, harmony = 0;
    for (size_t j = 0; j < k; j++) {
        struct gaussian *g = &units[j];
        l[j] = g->beta - g->log_determinant;
        for (size_t a = 0; a < d; a++) {
            g->z[a] = 0;
            for (size_t b = 0; b < d; b++)
                g->z[a] += g->inverse[a][b] * (row[b] - g->mean[b]);
            l[j] -= g->z[a] * g->z[a] / 2;
        }
        top = l[j] > top ? l[j] : top;
    }
    for (size_t j = 0; j < k; j++) {
        sum += p[j] = exp(l[j] - top);
        harmony += p[j] * l[j];
        alphas += alpha[j] = exp(units[j].beta);
    }
    for (size_t j = 0; j < k; j++) {
        double h = p[j] / sum * (1 + l[j] - harmony / sum);
        units[j].beta += rate * (h - alpha[j] / alphas);
        if (p[j] > 1e-12)
            climb(&units[j], rate * h);
    }
}

static double byy(size_t k, size_t epochs) {
    static struct gaussian units[MOST_BYY];
    for (size_t j = 0; j < k; j++) {
        units[j] = (struct gaussian){0};
        memcpy(units[j].mean, x + j * d, d * sizeof *x);
        for (size_t a = 0; a < d; a++)
            units[j].b[a][a] = 1;
        invert(&units[j]);
    }
    for (size_t step = 0, rows = least(n, SAMPLE_ROWS); step < epochs * rows; step++)
        byy_step(units, k, x + below(rows) * d, 0.002);
    return units[0].beta;
}

static double city_block(const double *p, const double *q) {
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum += fabs(p[a] - q[a]);
    return sum;
}

static void settle(double *centre, double beta, size_t moves) {
    for (double move = INFINITY; move * beta > 1e-3 && moves-- > 0;) {
        double mean[MOST_D] = {0}, total = 0;
        for (size_t t = 0; t < least(n, SAMPLE_ROWS / 2); t++) {
            double u = exp(-beta * city_block(x + t * d, centre));
            total += u;
            for (size_t a = 0; a < d; a++)
                mean[a] += u * x[t * d + a];
        }
        for (size_t a = 0; a < d; a++)
            mean[a] /= total;
        move = city_block(mean, centre);
        memcpy(centre, mean, d * sizeof *mean);
    }
}

static double lbfc(size_t seeds, size_t moves) {
    size_t count = least(n, seeds);
    double variance = 0;
    for (size_t t = 1; t < count; t++)
        variance += square(x + t * d, x + below(count) * d) / (double)(2 * count * d);
    start_on_rows(count);
    for (int level = 0; count > 1; level++) {
        double beta = 64 / fmax(2, (double)d) / sqrt(variance) * exp2(-level / 4.0);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            size_t j = 0;
            settle(centres[i], beta, moves);
            while (j < kept && city_block(centres[i], centres[j]) * beta >= 0.5)
                j++;
            if (j == kept)
                memmove(centres[kept++], centres[i], d * sizeof *x);
        }
        count = kept;
    }
    return centres[0][0];
}

static double lms(size_t k, size_t epochs) {
    static double sums[MOST_K][MOST_D + 2]; /* for the centre, the weight and the width */
    double weights[MOST_K] = {0}, widths[MOST_K], q[MOST_K], phi[MOST_K], rate = 0.01 / (double)n;
    start_on_rows(k);
    double width = sqrt(assign(k, n) / (double)n);
    for (size_t j = 0; j < k; j++)
        weights[j] = 1 / (double)k, widths[j] = width;
    for (size_t epoch = 0; epoch < epochs; epoch++) {
        for (size_t j = 0; j < k; j++)
            memset(sums[j], 0, (d + 2) * sizeof(double));
        for (size_t t = 0; t < n; t++) {
            double error = y[t];
            for (size_t j = 0; j < k; j++) {
                q[j] = square(x + t * d, centres[j]) / (widths[j] * widths[j]);
                error -= weights[j] * (phi[j] = exp(-q[j] / 2));
            }
            for (size_t j = 0; j < k; j++) {
                for (size_t a = 0; a < d; a++)
                    sums[j][a] += error * phi[j] * (x[t * d + a] - centres[j][a]);
                sums[j][d] += error * phi[j];
                sums[j][d + 1] += error * phi[j] * q[j];
            }
        }
        for (size_t j = 0; j < k; j++) {
            for (size_t a = 0; a < d; a++)
                centres[j][a] += rate * sums[j][a] * weights[j] / (widths[j] * widths[j]);
            widths[j] += rate * sums[j][d + 1] * weights[j] / widths[j];
            weights[j] += rate * sums[j][d];
        }
    }
    return weights[0];
}

/* The last column is the target. */
static bool load(const char *path) {
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *data = NULL;
    if (radial_read(ctx, path, NULL, &data) != RADIAL_OK)
        return false;
    n = radial_row_count(data);
    d = radial_column_count(data) - 1;
    x = malloc(n * (d + 1) * sizeof *x);
    y = x + n * d;
    for (size_t a = 0; a <= d; a++) {
        radial_column_numbers(data, a, 0, n, y);
        for (size_t t = 0; a < d && t < n; t++)
            x[t * d + a] = y[t];
    }
    return true;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        double (*run)(size_t k, size_t count);
    } methods[] = {{"cl", cl},   {"fscl", fscl}, {"rpcl", rpcl}, {"sbc", sbc},
                   {"byy", byy}, {"lbfc", lbfc}, {"lms", lms},   {0}};
    size_t i = 0;
    while (count == 5 && methods[i].name && strcmp(methods[i].name, arguments[1]) != 0)
        i++;
    if (count != 5 || !methods[i].name || !load(arguments[2]))
        return 1;
    double best = INFINITY, spent = 0, result = 0;
    for (int calls = 0; calls < 1 || (calls < 3 && spent < 0.5) || (calls < 1000 && spent < 0.1);
         calls++) {
        double started = radial_clock();
        result += methods[i].run(strtoul(arguments[3], NULL, 10), strtoul(arguments[4], NULL, 10));
        double seconds = radial_clock() - started;
        best = fmin(best, seconds);
        spent += seconds;
    }
    printf("plain C %g\n", best);
    return !isfinite(result);
}
