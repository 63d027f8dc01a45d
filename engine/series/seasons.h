/* The seasons of a series: their lengths, and their shapes. */
#ifndef SERIES_SEASONS_H
#define SERIES_SEASONS_H

#include "series/values.h"

enum { MOST_SEASONS = 3, MOST_PHASES = 2048 };

/* In steps, ascending. A length need not be whole: a year has 52.18 weeks. */
struct seasons {
    double periods[MOST_SEASONS];
    size_t count;
};

/* A season can be told from the trend once a third of it has come round again. One of hundreds of
 * steps is too like a wandering level until all of it has. */
static inline bool season_fits(double period, size_t n) {
    return (double)n >= period + (period > 200 ? period : fmax(3, period / 3));
}

/* Of at most so many steps; 0 if there is none. */
static inline size_t longest_whole_season(const struct seasons *seasons, size_t most) {
    size_t period = 0;
    for (size_t i = 0; i < seasons->count && seasons->periods[i] <= (double)most; i++)
        period = seasons->periods[i] == floor(seasons->periods[i]) ? (size_t)seasons->periods[i]
                                                                   : period;
    return period;
}

/* Those that n values can show. */
static inline struct seasons fitting_seasons(struct seasons seasons, size_t n) {
    while (seasons.count > 0 && !season_fits(seasons.periods[seasons.count - 1], n))
        seasons.count--;
    return seasons;
}

/* Which of a season's equal parts step t falls in. */
static inline size_t season_phase(double period, size_t phases, size_t t) {
    if (period == (double)phases)
        return (uint32_t)t % (uint32_t)phases;
    double cycles = ((double)t + 0.5) / period;
    return (size_t)((cycles - (double)(size_t)cycles) * (double)phases);
}

/* Drops the seasons that x is too short for, and adds those that it shows plainly: of any length,
 * or only weeks and years of those given. Takes 2 n + MOST_PHASES of the workspace. */
void find_seasons(struct workspace work, size_t n, const double *x, bool any_length,
                  struct seasons *seasons);

/* Takes the seasons out of x, and sets what they add at each of the steps after it. Returns the
 * number of parameters that this cost. Takes 4 n + 11 MOST_PHASES of the workspace. */
double remove_seasons(struct workspace work, const struct seasons *seasons, size_t n, double *x,
                      size_t steps, double *ahead);

#endif
