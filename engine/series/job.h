/* One call of radial_forecast_make, and its stages. */
#ifndef SERIES_JOB_H
#define SERIES_JOB_H

#include "series/forecaster.h"
#include "series/panel.h"
#include "series/screening.h"

struct radial_forecast {
    struct object object;
    const radial_dataset *rows, *history;
    const radial_value *report;
    const radial_rbf *model;
};

struct forecast_job {
    struct fit fit;
    radial_forecast_options options;
    bool in_order; /* the rows are the steps of one series, whatever their times */
    struct panel panel;
    struct series *series; /* for each member; n is 0 for one without any value */
    struct forecaster forecaster;
    const radial_rbf *net;
};

/* Runs a task for each series, on all threads, with a workspace of that many doubles. */
typedef void series_task(void *user, struct series *s, struct workspace work);
radial_status for_each_series(struct forecast_job *job, size_t doubles, series_task *task,
                              void *user);

/* Each series' own forecast. The job's fit, options and in_order must be set. */
radial_status forecast_locally(struct forecast_job *job, const radial_dataset *data);
/* Trains a network, or takes the option `model`, and blends its forecasts in. Sets `net`. */
radial_status forecast_with_units(struct forecast_job *job);
/* For one series, and a network that has not seen its backtest: sets the forecaster's blend. */
radial_status forecast_backtest(struct forecast_job *job, const radial_rbf *net,
                                struct screening screening);
/* Makes the datasets and the report. */
radial_status forecast_result(struct forecast_job *job, radial_forecast *out);
void forecast_report(struct forecast_job *job);

/* A saved network without the record of a forecast stands alone, on the values as they were read.
 */
static inline bool is_bare_network(const struct forecast_job *job) {
    return job->options.model && !job->forecaster.present;
}

#endif
