/* tables_from_c JOB TABLE TARGET [QUERIES]: the least seconds that a job takes through radial.h, on
 * tables that have been read. */
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORECAST_STEPS = 18 };

static radial_context *ctx;
static radial_dataset *table, *queries;
static radial_mixture *clusters;

static void check(radial_status status) {
    if (status != RADIAL_OK) {
        fprintf(stderr, "tables_from_c failed: %s\n", radial_message(ctx));
        exit(1);
    }
}

static radial_dataset *read_table(const char *path, const char *target) {
    radial_read_options options = radial_read_defaults();
    radial_dataset *cells = NULL, *data = NULL;
    check(radial_read(ctx, path, &options, &cells));
    check(radial_dataset_with(ctx, cells, (radial_roles){.target = (const char *[]){target, NULL}},
                              &data));
    radial_dataset_release(cells);
    return data;
}

static radial_mixture *find_clusters(void) {
    radial_mixture_options options = radial_mixture_defaults();
    radial_mixture *mix = NULL;
    check(radial_mixture_fit(ctx, table, &options, &mix));
    return mix;
}

static void line(void) {
    radial_rbf_options options = radial_rbf_defaults();
    radial_rbf *net = NULL;
    options.method = "tail";
    check(radial_rbf_fit(ctx, table, &options, &net));
    radial_rbf_release(net);
}

static void interpolate(void) {
    radial_rbf_options options = radial_rbf_defaults();
    radial_rbf *net = NULL;
    radial_dataset *values = NULL;
    options.center_rule = "all";
    check(radial_rbf_fit(ctx, table, &options, &net));
    check(radial_rbf_predict(ctx, net, queries, &values));
    radial_dataset_release(values);
    radial_rbf_release(net);
}

static void anomalies(void) {
    radial_mixture *mix = find_clusters();
    radial_dataset *scores = NULL;
    check(radial_mixture_anomaly(ctx, mix, table, &scores));
    radial_dataset_release(scores);
    radial_mixture_release(mix);
}

static void describe(void) {
    radial_describe_options options = radial_describe_defaults();
    radial_description *description = NULL;
    options.resamples = 0;
    check(radial_mixture_describe(ctx, clusters, table, &options, &description));
    radial_description_release(description);
}

static void forecast(void) {
    radial_forecast_options options = radial_forecast_defaults();
    radial_forecast *made = NULL;
    options.steps = FORECAST_STEPS;
    options.level = 0.9;
    check(radial_forecast_make(ctx, table, &options, &made));
    radial_forecast_release(made);
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } jobs[] = {{"line", line},
                {"interpolate", interpolate},
                {"anomalies", anomalies},
                {"describe", describe},
                {"forecast", forecast}};
    if (count < 4 || !(ctx = radial_context_new(NULL)))
        return 2;
    table = read_table(arguments[2], arguments[3]);
    queries = count > 4 ? read_table(arguments[4], arguments[3]) : table;
    if (strcmp(arguments[1], "describe") == 0)
        clusters = find_clusters();
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(arguments[1], jobs[i].name) == 0)
            return printf("radial %g\n", least_seconds(jobs[i].run)) < 0;
    return 2;
}
