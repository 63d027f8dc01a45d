/*
 * The loss on new rows of the mean of k networks is about a + b / k: averaging divides the part
 * that they do not share. A validation row has two networks that never saw it, which give the loss
 * L(1) of one and L(2) of their mean. So
 *
 *     L(k) = L(2) - (1 - 2 / k) (L(1) - L(2))
 *
 * For squared error that is exact in expectation (Krogh and Vedelsby 1995).
 */
#ifndef RBF_SELECT_SCORE_H
#define RBF_SELECT_SCORE_H

#include "rbf/select/folds.h"
#include "rbf/train/loss.h"

struct score {
    const struct loss *loss;
    const struct view *rows; /* the validation rows */
    double *outputs;         /* rows x outputs: the mean of the two networks */
    /* L(2) and L(k), at the first of the outputs that share them. */
    double *of_pair, *of_all;
    double value; /* L(k); of several, the geometric mean */
};

/* Room for a score, in scratch memory. */
radial_status score_new(radial_context *ctx, const struct loss *loss, const struct view *rows,
                        struct score *out);
/* For the mean of `averaged` networks like those that gave the two rows x outputs matrices. */
void score_pair(struct score *score, const double *first, const double *second, size_t averaged);
/* The same score, if every loss of the mean were `factor` times as large. */
void score_scale(struct score *score, double factor);

double row_loss(const struct score *score, const double *outputs, size_t row);
/* By how much `challenger` raises the log likelihood of the validation rows. */
double score_gain(const struct score *challenger, const struct score *holder);
/* By how many standard errors `challenger` has the lower loss. */
double score_margin(const struct score *challenger, const struct score *holder);

/* Scores (1 - s) a + s b, where s in `shares` is the best for each output. It is 0 or 1 unless a
 * mixture raises the log likelihood of the validation rows by more than `price`. */
radial_status score_blend(radial_context *ctx, const struct score *a, const struct score *b,
                          double price, double *shares, struct score *out);

/* The outputs, with a quantity's moved as near to the targets as those of the whole mean would be.
 * Spoils the score. */
struct held_out score_predictions(struct score *score);

/* Gives those to the job, as its predictions for the folds' validation rows. */
radial_status set_held_out(struct rbf_job *job, const struct folds *folds, struct score *score);

/* Lists a network among the report's candidates. Returns its loss in the data's units. */
double report_candidate(struct rbf_job *job, size_t units, const struct score *score);

#endif
