/*
 * How odd a row is, from the mixture's parameters alone. With deviance D = -2 ln density, and its
 * mean and standard deviation over the model's typical rows:
 *
 *     local   = (D - mean) / sd   under the clusters' components, the light ones discounted
 *     global  = (D - mean) / sd   under one Gaussian, and one table of levels, for all clusters
 *     anomaly = max(local, c ln(1 + global / c))
 *
 * The local score finds rows that fit no cluster. A tight group of faults may have earned a
 * component of its own, and so needs the discount or the global score. A missing cell adds its
 * expected deviance, and so makes a row neither odd nor usual.
 */
#include "core/argmax.h"
#include "core/linalg.h"
#include "kernels/gaussian.h"
#include "mixture/clusters.h"
#include "mixture/infer/query.h"

#include <string.h>

/* Chosen on generated faults, and on public tables with one class thinned to 4%. The mean AUC there
 * changes by under 0.01 for discounts from 2 to 8, and for ridges from 0.1 to 1. */
static const struct {
    double light,
        light_part;  /* a component is light below this weight and this part of the median */
    double discount; /* deviations added for each factor of e that it is lighter */
    double ridge;    /* part of each variance added to the one Gaussian's */
    double knee;     /* c */
} ANOMALY = {0.1, 0.5, 6, 0.3, 5};

/* A density against which rows are measured. */
struct yardstick {
    size_t k;
    double *peaks;
    const double *deviances; /* by slot and component */
    double *expected;        /* the mean deviance of each text column, by component */
    double mean, sd;
};

struct anomaly {
    struct yardstick local, global;
    struct density pooled;
    double *scores;
};

/* A running mean and variance, of a mixture of distributions. */
struct spread {
    double weight, mean, squares;
};

static void spread_add(struct spread *s, double weight, double mean, double variance) {
    if (!(weight > 0))
        return;
    double step = mean - s->mean;
    s->weight += weight;
    s->mean += step * weight / s->weight;
    s->squares += weight * (variance + step * (mean - s->mean));
}

/* No less than that of one degree of freedom: a column of equal shares has no spread of its own. */
static void calibrate(struct spread s, struct yardstick *y) {
    y->mean = s.mean;
    y->sd = sqrt(fmax(s.squares / s.weight, 2));
}

/* Adds the mean and variance of the text's deviance in column `own` of the yardstick, for rows of
 * component j. Also adds `part` of each column's mean to what is expected of it. */
static void add_text_moments(const radial_mixture *mix, size_t j, struct yardstick *y, size_t own,
                             size_t width, double part, double moments[2]) {
    for (size_t c = 0; c < mix->categories.count; c++) {
        const radial_category *column = &mix->categories.columns[c];
        const double *deviances = y->deviances + mix->categories.first_slots[c] * width + own;
        struct spread s = {0};
        for (size_t l = 0; l < column->level_count; l++)
            spread_add(&s, (1 - column->other) * column->shares[j * column->level_count + l],
                       deviances[l * width], 0);
        spread_add(&s, column->other, deviances[column->level_count * width], 0);
        y->expected[c * y->k + own] += part * s.mean;
        moments[0] += s.mean;
        moments[1] += s.squares;
    }
}

/* The weight below which a component is light. The median is that of the rows' components. */
static double light_weight(const struct components *c) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        double below = 0;
        for (size_t j = 0; j < c->k; j++)
            below += c->weights[j] <= middle ? c->weights[j] : 0;
        *(below < 0.5 ? &low : &high) = middle;
    }
    return fmin(ANOMALY.light, ANOMALY.light_part * high);
}

/* `typical` receives the components' weights among the typical rows. */
static radial_status prepare_local(radial_context *ctx, const radial_mixture *mix, double *typical,
                                   struct yardstick *y) {
    const struct components *c = &mix->members;
    *y = (struct yardstick){c->k, SCRATCH(ctx, double, c->k), mix->categories.deviances,
                            SCRATCH(ctx, double, (mix->categories.count * c->k))};
    double *centres = SCRATCH(ctx, double, c->k); /* the mean deviance of each one's own rows */
    TRY(ctx->status);
    double light = light_weight(c);
    double varying = 0;
    for (size_t a = 0; a < c->d; a++)
        varying += !mix->constant[a];
    struct spread s = {0};
    for (size_t j = 0; j < c->k; j++) {
        double moments[2] = {varying - 2 * mix->density.peaks[j], 2 * varying};
        add_text_moments(mix, j, y, j, slot_width(mix->components.k), 1, moments);
        typical[j] = c->weights[j] * pow(fmin(1, c->weights[j] / light), 2);
        spread_add(&s, typical[j], centres[j] = moments[0], moments[1]);
    }
    calibrate(s, y);
    for (size_t j = 0; j < c->k; j++) {
        double lightness = log(light / c->weights[j]);
        y->peaks[j] = mix->density.peaks[j];
        if (lightness > 0) /* nor does it gain by being tight */
            y->peaks[j] -= (fmin(1, lightness) * fmax(0, y->mean - centres[j]) +
                            ANOMALY.discount * lightness * y->sd) /
                           2;
        typical[j] /= s.weight;
    }
    return RADIAL_OK;
}

/* For x from N(m, S), and P the pooled precision, (x - mean)' P (x - mean) has mean tr PS + e'Pe
 * and variance 2 tr (PS)^2 + 4 e'PSPe, where e = m - mean. `work` holds d + 1 rows of P's size. */
static void add_quadratic_moments(const struct components *c, size_t j,
                                  const struct components *precision, double *work,
                                  double moments[2]) {
    size_t d = c->d;
    bool diagonal = precision->diagonal;
    const double *mean = c->means + j * d;
    double *u = work;
    double *product = work + d;
    if (!c->diagonal)
        multiply(d, d, d, 1, precision->covariances, false, covariance_of(c, j), false, 0, product);
    for (size_t a = 0; a < d; a++) {
        u[a] = 0;
        for (size_t b = diagonal ? a : 0; b < (diagonal ? a + 1 : d); b++)
            u[a] += covariance_entry(precision, 0, a, b) * (mean[b] - precision->means[b]);
        moments[0] += u[a] * (mean[a] - precision->means[a]);
    }
    for (size_t a = 0; a < d; a++)
        for (size_t b = diagonal ? a : 0; b < (diagonal ? a + 1 : d); b++) {
            double p = covariance_entry(precision, 0, a, b);
            double ab = c->diagonal ? p * covariance_of(c, j)[b] : product[a * d + b];
            double ba = c->diagonal ? p * covariance_of(c, j)[a] : product[b * d + a];
            moments[0] += a == b ? ab : 0;
            moments[1] += 2 * ab * ba + 4 * u[a] * covariance_entry(c, j, a, b) * u[b];
        }
}

static radial_status pool_levels(radial_context *ctx, const radial_mixture *mix,
                                 struct yardstick *y) {
    const struct categories *categories = &mix->categories;
    size_t slots = categories->count ? categories->first_slots[categories->count] : 0;
    double *deviances = SCRATCH(ctx, double, (slots * slot_width(1)));
    *y = (struct yardstick){1, SCRATCH(ctx, double, 1), deviances,
                            SCRATCH(ctx, double, categories->count)};
    TRY(ctx->status);
    for (size_t slot = MISSING_SLOT + 1; slot < slots; slot++) {
        const double *own = categories->deviances + slot * slot_width(mix->components.k);
        double p = 0;
        for (size_t j = 0; j < mix->members.k; j++)
            p += mix->members.weights[j] * exp(-own[j] / 2);
        deviances[slot * slot_width(1)] = -2 * log(p);
    }
    return RADIAL_OK;
}

static radial_status prepare_global(radial_context *ctx, const radial_mixture *mix,
                                    const double *typical, struct anomaly *job) {
    const struct components *c = &mix->members;
    size_t d = c->d;
    struct components one = {1, d, .diagonal = pools_to_diagonal(c)};
    double *work = SCRATCH(ctx, double, d + covariance_size(&one));
    TRY(components_allocate(ctx, &ctx->scratch, &one));
    components_pool(c, 0, c->k, &one, 0);
    for (size_t a = 0; a < d; a++)
        one.covariances[one.diagonal ? a : a * d + a] *= 1 + ANOMALY.ridge;
    TRY(density_prepare(ctx, &ctx->scratch, &one, mix->centre, &job->pooled));
    if (d > 0)
        TRY(density_allow_missing(ctx, &job->pooled));
    for (size_t i = 0; i < covariance_size(&one); i++)
        one.covariances[i] = job->pooled.missing.precisions[i * job->pooled.missing.k];
    TRY(pool_levels(ctx, mix, &job->global));
    struct spread s = {0};
    for (size_t j = 0; j < c->k && !ctx->cancelled; j++) {
        double moments[2] = {0};
        add_quadratic_moments(c, j, &one, work, moments);
        add_text_moments(mix, j, &job->global, 0, slot_width(1), typical[j], moments);
        spread_add(&s, typical[j], moments[0], moments[1]);
    }
    calibrate(s, &job->global);
    return check_cancelled(ctx);
}

/* Gives missing cells their expected deviance. `work` holds what the density needs. */
static void expect_missing(const struct query *query, const struct density *density,
                           const struct yardstick *y, const struct tile *tile, double *q,
                           double *work) {
    size_t texts = query->mix->categories.count;
    struct incomplete rows;
    if (tile->has_missing)
        missing_kernels(query->isa)->gather(density->d, tile, work, &rows);
    for (size_t j = 0; j < y->k && tile->has_missing; j++) {
        if (j % MAX_LANES == 0)
            missing_kernels(query->isa)->complete(&density->missing, j, y->k, &rows, NULL);
        for (size_t i = 0; i < rows.count; i++)
            q[j * TILE_STRIDE + rows.places[i]] +=
                rows.starts[i + 1] - rows.starts[i] - rows.volumes[i * MAX_LANES + j % MAX_LANES];
    }
    for (size_t t = 0; t < tile->rows && texts > 0; t++)
        for (size_t c = 0; c < texts; c++)
            if (query->slots[(tile->first + t) * texts + c] == MISSING_SLOT)
                for (size_t j = 0; j < y->k; j++)
                    q[j * TILE_STRIDE + t] += y->expected[c * y->k + j];
}

static double combine(const struct anomaly *job, double local_deviance, double global_deviance) {
    double local = (local_deviance - job->local.mean) / job->local.sd;
    double global = (global_deviance - job->global.mean) / job->global.sd;
    if (global > 0 && global > local)
        global = ANOMALY.knee * log1p(global / ANOMALY.knee);
    return global > local && global < INFINITY ? global : local;
}

static void anomaly_tile(const struct query *query, const struct scored_tile *scored) {
    const struct anomaly *job = query->job;
    const struct tile *tile = &scored->tile;
    size_t texts = query->mix->categories.count;
    double *pooled = scored->q;
    expect_missing(query, &query->density, &job->local, tile, scored->q, scored->work);
    gaussian_kernels(query->isa)
        ->softmax(job->local.k, job->local.peaks, tile->padded, NULL, scored->q, scored->row,
                  scored->row + TILE_STRIDE);
    density_distances(&job->pooled, query->isa, tile, pooled, scored->work);
    if (texts > 0)
        categorical_kernels(query->isa)
            ->add_entries(1, job->global.deviances, texts, tile->padded,
                          query->slots + tile->first * texts, pooled);
    expect_missing(query, &job->pooled, &job->global, tile, pooled, scored->work);
    for (size_t t = 0; t < tile->rows; t++)
        job->scores[tile->first + t] = combine(job, -2 * scored->row[t], pooled[t]);
}

static void size_anomaly(const struct query *query, struct sweep *pass) {
    const struct anomaly *job = query->job;
    pass->work_count =
        max_size(density_work_count(&query->density), density_work_count(&job->pooled));
    pass->cost += 2 * job->pooled.d * job->pooled.d;
}

static radial_status score_rows(radial_context *ctx, struct query *query, struct anomaly *job) {
    return query_sweep(ctx, query, &(struct query_pass){anomaly_tile, job, size_anomaly}, NULL);
}

static radial_status prepare(radial_context *ctx, const radial_mixture *mix,
                             const radial_dataset *data, struct query *query, struct anomaly *job) {
    double *typical = SCRATCH(ctx, double, mix->members.k);
    TRY(query_open(ctx, mix, data, 0, query));
    TRY(prepare_local(ctx, mix, typical, &job->local));
    return prepare_global(ctx, mix, typical, job);
}

static radial_status anomaly(radial_context *ctx, const radial_mixture *mix,
                             const radial_dataset *data, radial_dataset **out) {
    struct query query;
    struct anomaly job;
    TRY(prepare(ctx, mix, data, &query, &job));
    *out = dataset_of_numbers(ctx, data->rows, (const char *[]){"anomaly"}, 1, &job.scores);
    return score_rows(ctx, &query, &job);
}

/* ---- Blame ---- */

/* Copies component j's precision matrix, and makes it that of the cells which the row has. */
static void present_precision(const struct missing_model *model, size_t j, const double *x,
                              double *p) {
    size_t d = model->d;
    for (size_t i = 0; i < (model->diagonal ? d : d * d); i++)
        p[i] = model->precisions[i * model->k + j];
    for (size_t m = 0; m < d && !model->diagonal; m++)
        for (size_t a = 0; a < d && isnan(x[m]); a++) {
            double factor = a > m || !isnan(x[a]) ? p[a * d + m] / p[m * d + m] : 0;
            for (size_t b = 0; b < d && a != m; b++)
                p[a * d + b] -= factor * p[m * d + b];
        }
}

/* For each column, inputs first: the row's q under component j, if that cell had its expected
 * deviance. With precision P and z = x - mean, input a adds (Pz)_a^2 / P_aa to z'Pz, and is
 * expected to add 1. `work` has room for z and P. */
static void leave_each_out(const struct density *density, const struct yardstick *y, size_t j,
                           const double *x, size_t texts, const uint32_t *slots, size_t width,
                           double *work, double *out) {
    size_t d = density->d;
    double *z = work;
    double *p = work + d;
    double q = 0;
    if (d > 0)
        present_precision(&density->missing, j, x, p);
    for (size_t a = 0; a < d; a++) /* the bound keeps q finite */
        z[a] = isnan(x[a])
                   ? 0
                   : fmin(fmax(x[a] - density->means[j * density->width + a], -1e100), 1e100);
    for (size_t a = 0; a < d; a++) {
        double u = density->diagonal ? p[a] * z[a] : dot(d, p + a * d, z);
        q += isnan(x[a]) ? 1 : u * z[a];
        out[a] = 1 - u / p[density->diagonal ? a : a * d + a] * u;
    }
    for (size_t c = 0; c < texts; c++) {
        double expected = y->expected[c * y->k + j];
        double own = slots[c] == MISSING_SLOT ? expected : y->deviances[slots[c] * width + j];
        q += own;
        out[d + c] = expected - own;
    }
    for (size_t i = 0; i < d + texts; i++)
        out[i] += q;
}

/* The column whose removal leaves the lowest score; -1 if the row has none. `q` has room for all
 * columns under each member and under the pooled Gaussian. */
static int32_t blame_row(const struct query *query, const struct anomaly *job, size_t row,
                         double *q, double *x) {
    size_t d = query->view.inputs;
    size_t texts = query->mix->categories.count;
    size_t k = job->local.k;
    size_t count = d + texts;
    const uint32_t *slots = texts ? query->slots + row * texts : NULL;
    double *work = x + view_width(&query->view);
    view_row(&query->view, row, x);
    for (size_t j = 0; j < k; j++) {
        leave_each_out(&query->density, &job->local, j, x, texts, slots,
                       slot_width(query->density.k), work, q + j * count);
        for (size_t i = j * count; i < (j + 1) * count; i++)
            q[i] = job->local.peaks[j] - q[i] / 2;
    }
    leave_each_out(&job->pooled, &job->global, 0, x, texts, slots, slot_width(1), work,
                   q + k * count);
    int32_t blamed = -1;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (i < d ? isnan(x[i]) : slots[i - d] == MISSING_SLOT)
            continue;
        double most = q[argmax(q + i, k, count) * count + i];
        double sum = 0;
        for (size_t j = 0; j < k; j++)
            sum += q[j * count + i] > most - 40 ? exp(q[j * count + i] - most) : 0;
        double score = combine(job, -2 * (most + log(sum)), q[k * count + i]);
        if (score < least) {
            least = score;
            blamed = (int32_t)i;
        }
    }
    return blamed;
}

static radial_status blame(radial_context *ctx, const radial_mixture *mix,
                           const radial_dataset *data, radial_dataset **out) {
    size_t d = mix->components.d;
    struct query query;
    struct anomaly job;
    struct column column;
    TRY(prepare(ctx, mix, data, &query, &job));
    struct dictionary *names = dictionary_new(ctx);
    int32_t *blamed = column_new(ctx, "blame", RADIAL_TEXT, data->rows, &column);
    size_t count = d + mix->categories.count;
    size_t matrix = query.density.diagonal && job.pooled.diagonal ? d : d * d;
    double *q = SCRATCH(ctx, double, (job.local.k + 1) * count);
    double *work = SCRATCH(ctx, double, view_width(&query.view) + d + matrix);
    job.scores = SCRATCH(ctx, double, data->rows);
    if (d > 0)
        TRY(density_allow_missing(ctx, &query.density));
    TRY(score_rows(ctx, &query, &job)); /* which refuses infinite cells */
    for (size_t a = 0; a < count; a++) {
        const char *name = a < d ? mix->names[a] : mix->categories.columns[a - d].name;
        dictionary_add(ctx, names, name, strlen(name));
    }
    for (size_t t = 0; t < data->rows; t++) {
        TRY(check_cancelled(ctx));
        blamed[t] = blame_row(&query, &job, t, q, work);
    }
    column.levels = names;
    *out = dataset_new(ctx, data->rows, &column, 1);
    return ctx->status;
}

radial_status radial_mixture_anomaly(radial_context *ctx, const radial_mixture *mix,
                                     const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, anomaly(ctx, mix, data, out));
}

radial_status radial_mixture_blame(radial_context *ctx, const radial_mixture *mix,
                                   const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, blame(ctx, mix, data, out));
}
