/* from_c JOB DATA.npy CENTRES.npy ROWS INPUTS K: the least seconds that a job takes through
 * radial.h, on a host's own row-major array. */
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EM_ITERATIONS = 20 };

static radial_context *ctx;
static const char *job;
static radial_dataset *data;
static radial_matrix rows, centres;
static radial_mixture *mix;
static radial_rbf *net;
static double *predictions;

static void check(bool ok) {
    if (!ok) {
        fprintf(stderr, "from_c failed: %s\n", radial_message(ctx));
        exit(1);
    }
}

static double *filled(size_t count, double value) {
    double *values = malloc(count * sizeof *values);
    check(values != NULL);
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

/* The cells are the end of the file. */
static radial_matrix read_npy(const char *path, size_t count, size_t d) {
    double *cells = filled(count * d, 0);
    FILE *file = fopen(path, "rb");
    check(file && fseek(file, -(long)(count * d * sizeof *cells), SEEK_END) == 0 &&
          fread(cells, sizeof *cells, count * d, file) == count * d && fclose(file) == 0);
    return (radial_matrix){cells, count, d};
}

static radial_mixture *fit(const char *method, size_t iterations) {
    radial_mixture_options options = radial_mixture_defaults();
    options.method = method;
    options.k = method ? centres.rows : 0;
    if (iterations > 0) {
        options.init_means = centres;
        options.fit.iterations = iterations;
        options.fit.tolerance = 0;
    }
    radial_mixture *fitted = NULL;
    check(radial_mixture_fit(ctx, data, &options, &fitted) == RADIAL_OK);
    return fitted;
}

static void run(void) {
    radial_dataset *result = NULL;
    if (strcmp(job, "em") == 0)
        radial_mixture_release(fit(job, EM_ITERATIONS));
    else if (strcmp(job, "kmeans") == 0)
        radial_mixture_release(fit(job, 0));
    else if (strcmp(job, "choose") == 0)
        radial_mixture_release(fit(NULL, 0));
    else if (strcmp(job, "log_density") == 0)
        check(radial_mixture_log_density(ctx, mix, data, &result) == RADIAL_OK);
    else
        check(radial_rbf_predict_into(ctx, net, data, predictions) == RADIAL_OK);
    radial_dataset_release(result);
}

int main(int count, char **arguments) {
    if (count != 7 || !(ctx = radial_context_new(NULL)))
        return 2;
    size_t d = strtoul(arguments[5], NULL, 10);
    rows = read_npy(arguments[2], strtoul(arguments[4], NULL, 10), d + 1);
    for (size_t t = 0; t < rows.rows; t++) /* drops the labels */
        memmove((double *)rows.values + t * d, rows.values + t * (d + 1), d * sizeof(double));
    rows.columns = d;
    centres = read_npy(arguments[3], strtoul(arguments[6], NULL, 10), d);
    predictions = filled(rows.rows, 0);
    check(radial_dataset_wrap_matrix(ctx, rows, NULL, &data) == RADIAL_OK);
    mix = fit("em", 1);
    static radial_rbf_parameters parameters;
    parameters = (radial_rbf_parameters){centres.rows,
                                         d,
                                         1,
                                         .centers = centres.values,
                                         .widths = filled(centres.rows * d, sqrt((double)d)),
                                         .weights = filled(centres.rows, 1)};
    check(radial_rbf_new(ctx, &parameters, &net) == RADIAL_OK);

    job = arguments[1];
    double least = least_seconds(run);
    printf("radial %g\n", strcmp(job, "em") == 0 ? least / EM_ITERATIONS : least);
    return 0;
}
