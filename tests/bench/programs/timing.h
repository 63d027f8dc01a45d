/* The timing rule of bench.lua. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "radial.h"

#include <math.h>

static inline double least_seconds(void (*run)(void)) {
    double least = INFINITY, spent = 0;
    for (int calls = 0; calls < 1 || (calls < 3 && spent < 0.5) || (calls < 1000 && spent < 0.1);
         calls++) {
        double started = radial_clock();
        run();
        double seconds = radial_clock() - started;
        least = fmin(least, seconds);
        spent += seconds;
    }
    return least;
}

#endif
