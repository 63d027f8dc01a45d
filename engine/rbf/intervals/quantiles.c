#include "rbf/intervals/quantiles.h"

#include "core/sort.h"

enum { MOST_FREEDOM = 60, NEWTON_STEPS = 64, ROWS_TO_SHOW_A_TAIL = 50 };
static const double PI = 3.141592653589793;
static const double TRUSTED_TAIL = 3; /* errors beyond a quantile, for it to count as much as t's */

/* P(|T| < sqrt(freedom) tan(angle)), by the finite series for whole degrees of freedom. Its slope
 * is a multiple of the last term. */
static double student_within(double angle, int freedom, double *slope) {
    double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (int power = freedom % 2; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    *slope = (freedom % 2 ? 2 / PI : 1) * freedom * term / cosine;
    return freedom % 2 ? 2 / PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

/* Both probabilities are concave, so Newton's steps from 0 never overshoot. */
double student_quantile(double level, double freedom) {
    bool is_normal = freedom > MOST_FREEDOM;
    int whole = is_normal || !(freedom >= 1) ? 1 : (int)freedom;
    double x = 0;
    double step = 1;
    for (int i = 0; i < NEWTON_STEPS && step > 1e-14 * x; i++) {
        double slope = sqrt(2 / PI) * exp(-x * x / 2);
        double short_by =
            is_normal ? erfc(x / sqrt(2)) - (1 - level) : level - student_within(x, whole, &slope);
        x += step = short_by / slope;
    }
    return is_normal ? x : sqrt(whole) * tan(x);
}

/* Where few errors lie beyond a quantile, Student's t stands in for it. */
radial_status tabulate_quantiles(radial_context *ctx, const struct errors *errors, double freedom,
                                 double quantiles[ERROR_QUANTILES]) {
    struct keyed *sorted = SCRATCH(ctx, struct keyed, errors->rows);
    double total = 0;
    double squares = 0;
    TRY(ctx->status);
    for (size_t t = 0; t < errors->rows; t++) {
        sorted[t] = (struct keyed){errors->sizes[t], .weight = errors->weights[t]};
        total += errors->weights[t];
        squares += errors->weights[t] * errors->sizes[t] * errors->sizes[t];
    }
    TRY(sort_keyed(ctx, sorted, errors->rows));
    double passed = 0, before = 0, t_before = 1;
    for (size_t j = 0, rank = 0; j < ERROR_QUANTILES; j++) {
        double level = erf((double)(j + 1) * QUANTILE_STEP / sqrt(2));
        /* A new row would be one more in the ranking. */
        for (; rank < errors->rows && passed < level * total * (1 + 1 / errors->count); rank++)
            passed += sorted[rank].weight;
        double t = student_quantile(level, freedom);
        double smooth = t * sqrt(squares / total);
        if (errors->count >= ROWS_TO_SHOW_A_TAIL)
            smooth = fmax(smooth, before * t / t_before);
        double beyond = errors->count * (1 - level) / TRUSTED_TAIL;
        double trust = beyond * beyond / (beyond * beyond + 1);
        double seen = sorted[max_size(rank, 1) - 1].key;
        quantiles[j] = before = fmax(before, trust * seen + (1 - trust) * smooth);
        t_before = t;
    }
    return RADIAL_OK;
}
