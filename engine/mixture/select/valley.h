/* Whether rows thin out between two places on a line. */
#ifndef MIXTURE_SELECT_VALLEY_H
#define MIXTURE_SELECT_VALLEY_H

/* The stretch between the places is VALLEY_SPAN bins, with half as many on either side. */
enum { VALLEY_SPAN = 24, VALLEY_BINS = 2 * VALLEY_SPAN + 1 };

struct valley {
    double from, to; /* the places: set these, and clear the rest */
    double bins[VALLEY_BINS];
};

static inline void valley_add(struct valley *valley, double position, double weight) {
    double bin =
        ((position - valley->from) / (valley->to - valley->from) + 0.5) * VALLEY_SPAN + 0.5;
    if (bin >= 0 && bin < VALLEY_BINS)
        valley->bins[(int)bin] += weight;
}

/* By how many standard errors the density dips, for clusters whose spread is `sd`. The rows are
 * smoothed by at least `rounding`, so that the gaps between rounded values are no valleys. */
double valley_depth(const struct valley *valley, double sd, double rounding);

#endif
