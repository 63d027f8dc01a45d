/*
 * Who trains on which rows. Each trial row is kept from two members of a committee. The product of
 * their errors there estimates the part that all members share; averaging divides the rest.
 */
#ifndef RBF_SELECT_FOLDS_H
#define RBF_SELECT_FOLDS_H

#include "rbf/train/draft.h"

enum { MOST_MEMBERS = 8 };
/* An error below this, of a standardised target, is rounding. */
static const double EXACT_ERROR = 1e-14;

struct folds {
    size_t members;
    bool is_series;
    struct view training[MOST_MEMBERS]; /* each in random order */
    struct view trial;                  /* of a series, its last rows, kept from every member */
};

/* The rows that a search looks at. */
size_t folds_rows(const struct view *view);
radial_status folds_new(const struct rbf_job *job, size_t members, struct folds *out);

struct verdict {
    /* The mean squared error of an average of networks on new rows; of several targets, the
     * geometric mean. */
    double error;
    double *outputs; /* trial rows x outputs: the mean of the two members kept from the row */
    double ratio;    /* of `error` to the error of those outputs */
};

/* For an average of `averaged` networks like these, one for each member. */
radial_status folds_judge(const struct rbf_job *job, const struct folds *folds,
                          const struct draft *drafts, size_t averaged, struct verdict *out);
/* By how many standard errors `challenger` has the lower error. */
double folds_margin(const struct folds *folds, const struct verdict *challenger,
                    const struct verdict *holder);

/* The squared error of a network that saw only the first member's rows, over the verdict's: the
 * geometric mean over rows, since a plain mean of tiny errors is that of one or two outlying rows.
 */
radial_status folds_ratio(radial_context *ctx, const struct folds *folds, const struct network *net,
                          const struct verdict *verdict, double *ratio);
/* The verdict's outputs, moved as far from the targets as those of the whole average would be. */
struct trial folds_trial(const struct rbf_job *job, const struct folds *folds,
                         struct verdict *verdict);

/* Moves a verdict towards `base` as far as that helps, by the same for each `sharing` outputs.
 * Gives the share that it keeps of each output. */
void folds_blend(const struct folds *folds, const struct verdict *base, size_t sharing,
                 struct verdict *verdict, double *shares);

#endif
