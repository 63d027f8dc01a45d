/* One row at a time, on the stack alone. Results may differ from a batch's in the last bits. */
#include "core/linalg.h"
#include "mixture/model.h"

#include <string.h>

#define LOG_TWO_PI 1.8378770664093453

struct row {
    const radial_mixture *mix;
    double x[RADIAL_MAX_INPUTS]; /* less the centre; 0 where the input is missing or common */
    uint32_t slots[RADIAL_MAX_INPUTS];
    uint16_t missing[RADIAL_MAX_INPUTS];
    size_t missing_count;
    double common; /* what the common inputs add to every q */
    double factor; /* by which the row must be drawn in; see FARTHEST */
};

/* False if too many cells are missing. */
static bool read_row(const radial_mixture *mix, const double *x, const char *const *levels,
                     struct row *row) {
    const struct components *c = &mix->components;
    row->mix = mix;
    row->missing_count = 0;
    row->common = 0;
    row->factor = 1;
    for (size_t a = 0; a < c->d; a++) {
        double z = field_is_far(mix->fields[a], x[a]) ? NAN : x[a] - mix->centre[a];
        row->x[a] = isnan(z) || mix->common[a] ? 0 : z;
        if (mix->common[a]) {
            double variance = covariance_entry(c, 0, a, a);
            row->common += isnan(z) ? -log(variance) - LOG_TWO_PI : z * z / variance;
        } else if (isnan(z)) {
            row->missing[row->missing_count++] = (uint16_t)a;
        } else if (fabs(z) * row->factor > FARTHEST * mix->deviations[a]) {
            row->factor = FARTHEST * mix->deviations[a] / fabs(z);
        }
    }
    for (size_t i = 0; i < mix->categories.count; i++)
        row->slots[i] = category_slot(&mix->categories, i, levels ? levels[i] : NULL);
    return c->diagonal || row->missing_count <= RADIAL_MAX_ROW_MISSING;
}

/* Integrates the missing inputs out of u = F x - offsets. Givens rotations turn the rows of F, in
 * the missing columns, into a triangle; what they leave of u lies outside those columns. */
static double marginal_distance(const struct row *row, const double *factor,
                                const double *offsets) {
    double triangle[RADIAL_MAX_ROW_MISSING + 1][RADIAL_MAX_ROW_MISSING + 1];
    double line[RADIAL_MAX_ROW_MISSING + 1];
    size_t d = row->mix->components.d;
    size_t m = row->missing_count;
    double q = 0;
    memset(triangle, 0, (m + 1) * sizeof *triangle);
    for (size_t a = 0; a < d; a++, factor += d) {
        line[0] = dot(a + 1, factor, row->x) - offsets[a];
        for (size_t i = 0; i < m; i++)
            line[i + 1] = row->missing[i] <= a ? factor[row->missing[i]] : 0;
        for (size_t i = m; i > 0; i--) {
            if (line[i] == 0)
                continue;
            double *pivot = triangle[i];
            double length = hypot(pivot[i], line[i]);
            double cosine = pivot[i] / length;
            double sine = line[i] / length;
            for (size_t b = 0; b <= i; b++) {
                double kept = pivot[b];
                pivot[b] = cosine * kept + sine * line[b];
                line[b] = cosine * line[b] - sine * kept;
            }
        }
        q += line[0] * line[0];
    }
    for (size_t i = 1; i <= m; i++)
        q += 2 * log(triangle[i][i]) - LOG_TWO_PI;
    return q;
}

static double distance(const struct row *row, size_t j) {
    const struct density *density = &row->mix->density;
    size_t d = density->d;
    const double *factor = density_factor(density, j);
    const double *offsets = density->offsets + j * d;
    if (!density->diagonal && row->missing_count > 0)
        return marginal_distance(row, factor, offsets);
    double q = 0;
    for (size_t a = 0, next = 0; a < d; a++) {
        double u = -offsets[a];
        for (size_t b = density->diagonal ? a : 0; b <= a; b++)
            u += factor[density->diagonal ? a : a * d + b] * row->x[b];
        bool missing = next < row->missing_count && row->missing[next] == a;
        q += missing ? 2 * log(factor[a]) - LOG_TWO_PI : u * u;
        next += missing;
    }
    return q;
}

/* ln(weight density) of component j, but for the common inputs. */
static double score(const struct row *row, size_t j) {
    const radial_mixture *mix = row->mix;
    double q = distance(row, j);
    for (size_t c = 0; c < mix->categories.count; c++)
        q += mix->categories.deviances[row->slots[c] * slot_width(mix->components.k) + j];
    return fmax(mix->density.peaks[j] - q / 2, -1e300);
}

static double log_add(double a, double b) {
    return fmax(a, b) + (fabs(a - b) < 37 ? log1p(exp(-fabs(a - b))) : 0);
}

/* Of the cluster that starts at component *j, which moves on to the next. */
static double score_cluster(const struct row *row, size_t *j) {
    const size_t *cluster_of = row->mix->cluster_of;
    double sum = score(row, *j);
    while (++*j < row->mix->members.k && cluster_of[*j] == cluster_of[*j - 1])
        sum = log_add(sum, score(row, *j));
    return sum;
}

static void draw_in(struct row *row) {
    for (size_t a = 0; a < row->mix->components.d && row->factor < 1; a++)
        row->x[a] *= row->factor;
}

size_t radial_mixture_assign_row(const radial_mixture *mix, const double *x,
                                 const char *const *levels) {
    struct row row;
    if (!read_row(mix, x, levels, &row))
        return 0;
    draw_in(&row);
    size_t best = 0;
    double top = -INFINITY;
    for (size_t cluster = 1, j = 0; j < mix->members.k; cluster++) {
        double value = score_cluster(&row, &j);
        best = value > top ? cluster : best;
        top = value > top ? value : top;
    }
    return best;
}

/* Returns the log of the sum over the clusters. `out` may be NULL. */
static double score_clusters(const struct row *row, double *out) {
    double sum = -INFINITY;
    for (size_t cluster = 0, j = 0; j < row->mix->members.k; cluster++) {
        double value = score_cluster(row, &j);
        sum = log_add(sum, value);
        if (out)
            out[cluster] = value;
    }
    return sum;
}

double radial_mixture_posterior_row(const radial_mixture *mix, const double *x,
                                    const char *const *levels, double *posterior) {
    struct row row;
    if (!read_row(mix, x, levels, &row)) {
        for (size_t j = 0; posterior && j < mix->clusters.k; j++)
            posterior[j] = NAN;
        return NAN;
    }
    double sum = score_clusters(&row, posterior);
    double log_density =
        mix->components.background ? log_add(sum, score(&row, mix->members.k)) : sum;
    if (posterior && row.factor < 1) {
        draw_in(&row);
        sum = score_clusters(&row, posterior);
    }
    for (size_t j = 0; posterior && j < mix->clusters.k; j++)
        posterior[j] = exp(posterior[j] - sum);
    return log_density - row.common / 2;
}
