/* Whether rows thin out between two places on a line. */
#ifndef MIXTURE_SELECT_DIP_H
#define MIXTURE_SELECT_DIP_H

/* The stretch between the places is DIP_SPAN bins, with half as many on either side. */
enum { DIP_SPAN = 24, DIP_BINS = 2 * DIP_SPAN + 1 };

struct dip {
    double from, to; /* the places */
    double rounding; /* the sd of the noise that hides the steps between rounded values */
    double bins[DIP_BINS];
};

/* By how many standard errors the density dips, for clusters whose spread is `sd`. The rows are
 * smoothed by at least `rounding`, so that the gaps between rounded values are no dips. */
double dip_depth(const struct dip *dip, double sd);
/* The log-likelihood ratio for the density falling, somewhere between the places, below `ratio`
 * times that on both sides, against its not doing so: a scan over stretches of Poisson counts. */
double dip_evidence(const struct dip *dip, double ratio);
/* The log-likelihood ratio for the density being level, sloping or stepped between the places,
 * against its being that of two Gaussians on them, scaled down to at most `most_rows` rows. */
double level_evidence(const struct dip *dip, const double weights[2], const double sds[2],
                      double most_rows);

#endif
