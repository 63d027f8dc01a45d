/* A table's series laid end to end on even steps, each followed by room for the steps ahead. */
#ifndef SERIES_PANEL_H
#define SERIES_PANEL_H

#include "series/calendar.h"
#include "series/effects.h"
#include "series/layout.h"

struct member {
    size_t first, length; /* its rows in the panel, without those ahead */
    size_t last_row;      /* in the table */
    double last_time;
};

struct panel {
    struct series_layout layout;
    struct calendar calendar;
    const double *times; /* the clock's local or universal ones; NULL without a clock */
    size_t count, rows, steps;
    struct member *members;
    double *values;
    double missing_code; /* the target's */
    size_t *sources; /* each row's in the table, or if it lies ahead in the future; or SIZE_MAX */
    /* After panel_add_inputs. */
    struct column *inputs;
    size_t input_count;
    size_t known_ahead; /* the steps for which all series have their inputs */
    bool future_has_times;
    struct regressors regressors;
};

/* Such as -999; NaN for none. */
double code_for_no_data(const struct column *column, size_t rows);

/* The layout must be set. */
radial_status panel_place(struct fit *fit, size_t steps, struct panel *panel);

/* `future` may be NULL. */
radial_status panel_add_inputs(radial_context *ctx, const radial_dataset *future,
                               struct panel *panel);
/* Adds the input year_sine, year_cosine, day_sine or day_cosine, if that is its name. Networks in
 * model files of format 1 read them. */
radial_status panel_add_wave(radial_context *ctx, const char *name, struct panel *panel);
const struct wave *find_wave(const char *name); /* NULL for any other name */

static inline double panel_time(const struct panel *panel, const struct member *member,
                                size_t row) {
    return calendar_advance(&panel->calendar, member->last_time,
                            (double)row - (double)(member->first + member->length - 1));
}

#endif
