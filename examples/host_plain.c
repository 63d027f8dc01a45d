/*
 * A host with no Lua: it lends radial its own array, and predicts into its own buffer.
 *     cc host_plain.c $(pkg-config --cflags --libs radial)
 * This file is C++ as well.
 */
#include <radial.h>

#include <math.h>
#include <stdio.h>

enum { ROWS = 400 };

struct reading {
    double angle;
    float load;
    double torque;
};

static double true_torque(double angle, double load) {
    return load * sin(angle);
}

static radial_status train(radial_context *ctx, const radial_dataset *table, radial_rbf **net) {
    static const char *const target[] = {"torque", NULL};
    radial_roles roles = {target, NULL, NULL};
    radial_dataset *data;
    radial_status status = radial_dataset_with(ctx, table, roles, &data);
    if (status != RADIAL_OK)
        return status;
    radial_rbf_options options = radial_rbf_defaults();
    options.max_units = 16;
    status = radial_rbf_fit(ctx, data, &options, net);
    radial_dataset_release(data);
    return status;
}

static void report(const radial_rbf *net, const struct reading *readings, const double *predicted) {
    double worst = 0;
    for (int i = 0; i < ROWS; i++)
        worst = fmax(worst, fabs(predicted[i] - readings[i].torque));
    printf("%zu units, worst error %.4f\n", radial_rbf_get(net).units, worst);

    /* This needs no context, allocates nothing, and may run on any number of threads. */
    double x[] = {1, 1.5}, torque;
    radial_rbf_predict_row(net, x, &torque);
    printf("torque %.2f, truly %.2f\n", torque, true_torque(x[0], x[1]));
}

int main(void) {
    static struct reading readings[ROWS];
    static double predicted[ROWS];
    for (int i = 0; i < ROWS; i++) {
        readings[i].angle = 6.0 * i / ROWS;
        readings[i].load = 1 + (float)(i * 7 % 20) / 20;
        readings[i].torque = true_torque(readings[i].angle, readings[i].load);
    }
    const radial_column columns[] = {
        {"angle", RADIAL_FLOAT64, &readings[0].angle, sizeof *readings},
        {"load", RADIAL_FLOAT32, &readings[0].load, sizeof *readings},
        {"torque", RADIAL_FLOAT64, &readings[0].torque, sizeof *readings}};

    radial_context *ctx = radial_context_new(NULL);
    if (!ctx)
        return 1;
    radial_dataset *table = NULL;
    radial_rbf *net = NULL;
    bool ok = radial_dataset_wrap(ctx, ROWS, columns, 3, &table) == RADIAL_OK &&
              train(ctx, table, &net) == RADIAL_OK &&
              radial_rbf_predict_into(ctx, net, table, predicted) == RADIAL_OK;
    if (ok)
        report(net, readings, predicted);
    else
        fprintf(stderr, "%s\n", radial_message(ctx));
    radial_rbf_release(net);
    radial_dataset_release(table);
    radial_context_free(ctx);
    return ok ? 0 : 1;
}
