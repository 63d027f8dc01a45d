/* Inputs that have no bearing on the target, which smooth units would use to fit noise. */
#ifndef RBF_SELECT_RELEVANCE_H
#define RBF_SELECT_RELEVANCE_H

#include "rbf/select/search.h"

/* A committee of smooth units, and the inputs that it reads. */
struct smooth {
    size_t *inputs; /* of the job's, rising; NULL: all */
    struct view view;
    struct profile *profiles;
    struct committee committee;
};

/* Grows `first` into the best committee. If many inputs then look idle, searches again without
 * them, and keeps the better, which it fine-tunes. Of very many inputs, it reads only those that
 * `guide` uses most; `guide` may be NULL. */
radial_status search_smooth(struct rbf_job *job, const struct plan *plan,
                            const struct committee *first, const struct network *guide,
                            struct smooth *out);

/* For job->is_read. */
bool *inputs_read(const struct rbf_job *job, const struct smooth *smooth);

/* Its network, refitted, on all the job's inputs. */
radial_status smooth_network(struct rbf_job *job, const struct plan *plan, struct smooth *smooth,
                             struct network *out);

#endif
