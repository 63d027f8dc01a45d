/*
 * A rough additive model, target = the sum of a curve in each feature. What it leaves shows more
 * clearly than the target itself what a date or a level has to add.
 */
#ifndef FEATURES_ADDITIVE_H
#define FEATURES_ADDITIVE_H

#include "features/curve.h"
#include "features/schema.h"

struct additive {
    struct view view;   /* all rows, with missing cells filled in */
    struct view sample; /* gathered, with the rows' places in `rows` */
    size_t *rows;
    size_t responses;     /* the targets, or random sums of them if they are many */
    struct curve *curves; /* responses x inputs */
    double *residuals;    /* responses x the sample's rows */
};

/* How many there are for the dataset's targets. One that is skewed and never negative gets a
 * second, its logarithm, since effects on such an amount often multiply. */
radial_status additive_responses(radial_context *ctx, const radial_dataset *data,
                                 struct schema targets, size_t *count);

/* A date's trend is held to a line, so that it cannot take up the seasons. What levels and codes
 * add is not taken off by additive_residuals. */
radial_status additive_fit(radial_context *ctx, struct schema inputs, const struct view *view,
                           size_t responses, struct additive *out);
/* responses x all rows, in scratch memory; and for each row a hash of its inputs. */
radial_status additive_residuals(radial_context *ctx, const struct additive *model,
                                 double **residuals, uint64_t **hashes);
/* Which of a field's effects each row has, from the field's first feature; -1 if none. In scratch
 * memory, or NULL on failure. */
int32_t *effect_places(radial_context *ctx, const radial_field *field, struct feature first,
                       size_t rows);

#endif
