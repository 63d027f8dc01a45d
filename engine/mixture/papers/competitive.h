/* Competitive learning: plain, frequency-sensitive, or with the rival penalised. */
#ifndef MIXTURE_PAPERS_COMPETITIVE_H
#define MIXTURE_PAPERS_COMPETITIVE_H

#include "mixture/papers/online.h"

/* Frequency-sensitive units at `means`, with no rival, in scratch memory. Takes the option `rate`.
 */
radial_status competitors_new(struct mixture_job *job, size_t k, const double *means,
                              struct competitors *out);
/* Learns up to step `end`, and adds the winners' squared distances to *error. */
radial_status compete(struct fit *fit, struct row_stream *stream, size_t end,
                      const struct competitors *units, double *error);
void competitors_means(const struct competitors *units, double *means);

#endif
