/*
 * Typos in a target. The loss is squared, so that a heavy-tailed target keeps an unbiased mean,
 * but for a few rows that lie beyond a wide gap (features/gross.h): those it skips, with a note.
 */
#ifndef RBF_TYPOS_H
#define RBF_TYPOS_H

#include "rbf/job.h"

/* Before encoding: the rows whose targets are not far from all others. */
radial_status skip_gross_targets(struct fit *fit, const radial_dataset *data,
                                 const radial_dataset **out);
/* Trains; then, while an error stands out, trains without its row. That network is kept if some of
 * its errors are far from all others. */
radial_status train_without_typos(struct rbf_job *job, rbf_method *train, struct network *out);

#endif
