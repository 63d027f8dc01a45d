#include "mixture/select/strays.h"

#include "core/argmax.h"
#include "mixture/em/student.h"
#include "mixture/select/pair.h"

#include <string.h>

#define SPARSE 1.0       /* by so much, in logs, a component is below the box's mean density */
#define FIRST_SHARE 0.02 /* for the strays that the tails have held; EM corrects it */

/* The mean of ln(weight density) over the component's own rows. */
static double typical_log_density(const struct components *c, size_t j, double *work) {
    memcpy(work, covariance_of(c, j), covariance_size(c) * sizeof *work);
    return log(c->weights[j]) - (factorise_like(c, work) + (double)c->d * log(2 * M_PI * M_E)) / 2;
}

radial_status propose_background(struct search *s, const struct candidate *parent,
                                 struct candidate **out, bool *needed) {
    const struct em *em = &parent->em;
    const struct components *model = &em->model;
    double *work = SCRATCH(s->job->fit.ctx, double, covariance_size(model));
    TRY(candidate_new(s, parent, model->k, out));
    double sparse = background_log_density(&em->background, model->d) - SPARSE;
    double share = 0;
    size_t heaviest = argmax(model->weights, model->k, 1);
    for (size_t j = 0; j < model->k; j++)
        *needed |= j != heaviest && em->moments.counts[j] < fewest_rows(em);
    for (size_t j = 0; j < model->k; j++) {
        if (j == heaviest || !(*needed ? em->moments.counts[j] < fewest_rows(em)
                                       : typical_log_density(model, j, work) < sparse))
            continue;
        share += model->weights[j];
        (*out)->em.moments.counts[j] = -1;
    }
    (*out)->em.background.share = fmin(em->background.share + share + FIRST_SHARE, 0.5);
    (*out)->em.dof = fmax(em->dof, USUAL_DOF);
    bool tails = em->background.share == 0 && tails_matter(em->dof, model->d, em->view->weight);
    *out = share > 0 || tails ? *out : NULL;
    return RADIAL_OK;
}
