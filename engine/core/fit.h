/* What every fit shares: its limits, its callbacks and its report. */
#ifndef CORE_FIT_H
#define CORE_FIT_H

#include "core/value.h"

struct fit {
    radial_context *ctx;
    radial_fit_options options;
    const char *method;
    struct branch report, candidates, notes, note_codes; /* a method adds to these as it goes */
    size_t iterations;
    radial_step latest;
    bool converged; /* for the method to set */
    bool stopped;   /* by time_limit or on_step: return the best model so far */
    double started;
    double *history;
    size_t history_count, history_capacity;
};

/* The report is built in `pool`, the model's own. */
radial_status fit_begin(radial_context *ctx, struct pool *pool, const char *method,
                        const radial_fit_options *options, struct fit *fit);
radial_status fit_end(struct fit *fit);

/* Counts an iteration, adds its score to the history, tells the callbacks, and polls. */
radial_status fit_step(struct fit *fit, size_t size, double score);
/* For work between steps: shows progress, fails if cancelled, and sets `stopped` in due time. */
radial_status fit_poll(struct fit *fit);

/* The time on the clock at which `time_limit` runs out. 0 if there is none, or if there are other
 * ranks, which stop only where all agree. */
double fit_deadline(const struct fit *fit);
/* For a method whose single steps may be long: makes the rest of the call fail once it has overrun
 * the limit by a third, or by a third of a second if that is more. */
radial_status fit_enforce_limit(struct fit *fit);

/* A sentence for people. Programs go by `code`, such as "time_limit", and by the column that it is
 * about, if there is just one. */
void fit_note(struct fit *fit, const char *code, const char *column, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The user's choice, or else the method's usual one. */
size_t fit_iterations(const struct fit *fit, size_t usual);
double fit_tolerance(const struct fit *fit, double usual);
bool fit_scales(const struct fit *fit, bool usual);

/* The report of a model that was given or derived rather than fitted. */
radial_status report_unfitted(radial_context *ctx, struct pool *pool, const char *method,
                              const radial_value **out);

#endif
