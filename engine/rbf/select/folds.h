/* Who trains on which rows. Each validation row is held out from two members of a committee. */
#ifndef RBF_SELECT_FOLDS_H
#define RBF_SELECT_FOLDS_H

#include "rbf/job.h"
#include "rbf/select/constants.h"

struct folds {
    size_t members;
    bool is_series; /* then the validation rows are the last, and held out from every member */
    /* The sample that a search looks at: one of the job's rows from each of `count` equal runs. */
    size_t count, *rows;
    bool *is_held;                  /* for each of those */
    size_t *held;                   /* the places in the sample of the validation rows */
    uint32_t *places[MOST_MEMBERS]; /* in the sample, of a member's rows, in random order */
    size_t sizes[MOST_MEMBERS];
    struct view validation;
    struct view training[MOST_MEMBERS]; /* after folds_gather */
};

/* The size of the sample, for rows of `width` numbers. */
size_t folds_sample_size(size_t rows, size_t width);
radial_status folds_new(const struct rbf_job *job, size_t count, size_t members, struct folds *out);
radial_status folds_gather(const struct rbf_job *job, struct folds *folds);

static inline size_t run_start(size_t rows, size_t runs, size_t run) {
    return rows / runs * run + rows % runs * run / runs;
}

/* The validation rows form a block for each member, which is held out from it and from the next. */
static inline size_t block_start(const struct folds *folds, size_t block) {
    return run_start(folds->validation.rows, folds->members, block);
}

static inline bool is_held_from(const struct folds *folds, size_t row, size_t member) {
    size_t before = (member + folds->members - 1) % folds->members;
    return folds->is_series ||
           (row >= block_start(folds, member) && row < block_start(folds, member + 1)) ||
           (row >= block_start(folds, before) && row < block_start(folds, before + 1));
}

#endif
