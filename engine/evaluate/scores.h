/* What the scores of regression and of classification share. */
#ifndef EVALUATE_SCORES_H
#define EVALUATE_SCORES_H

#include "evaluate/truth.h"

#define NO_SCORES ((radial_rbf_scores){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

radial_status score_regression(radial_context *ctx, const struct truth *truth,
                               struct predictions *predictions, radial_assessment *out);
radial_status score_classes(radial_context *ctx, const struct truth *truth,
                            struct predictions *predictions, radial_decision decision,
                            radial_assessment *out, double *confusion);

/* Fails unless the network is a classifier to which the decision applies. */
radial_status decision_check(radial_context *ctx, const radial_rbf *net, radial_decision decision);
/* The class that one row's probabilities give. */
size_t decide(radial_decision decision, const double *probabilities, size_t classes);
/* As radial_rbf_class takes it. In scratch memory; NULL on failure. */
const char *class_name(radial_context *ctx, const radial_field *target, size_t place);

#endif
