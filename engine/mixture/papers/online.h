/* What the rules that learn one row at a time share. They run alike on every thread and rank. */
#ifndef MIXTURE_PAPERS_ONLINE_H
#define MIXTURE_PAPERS_ONLINE_H

#include "core/random.h"
#include "kernels/online.h"
#include "mixture/job.h"

/* At most `most` rows that all weigh 1, drawn in proportion to their weights. */
radial_status even_sample(struct mixture_job *job, size_t most, struct view *out);

/* The share of the first rate that is left at a step. */
enum schedule {
    SCHEDULE_CONSTANT,
    SCHEDULE_LINEAR, /* falls to 0 at the last step */
    SCHEDULE_EPOCH,  /* 1 / the epoch's number */
    SCHEDULE_SAMPLE  /* 1 / the step's number */
};

enum { BATCH_STEPS = 512 }; /* at most */

/* Deals out the rows of a sample, a batch at a time. */
struct row_stream {
    struct view sample;
    double *cells; /* the sample, row by row */
    size_t width;  /* of a row there */
    struct random random;
    size_t *order; /* NULL: rows are drawn with replacement; else each pass is shuffled */
    enum schedule schedule;
    size_t epoch_steps, epochs;
    size_t step; /* taken so far */
    const double **rows;
    double *decays;
};

/* Takes a sample that is enough for k units, and the option `schedule`. An epoch is one pass. */
radial_status stream_new(struct mixture_job *job, size_t k, enum schedule usual,
                         struct row_stream *out);
/* The next steps, up to step `end`; fewer if, at `cost` each, they would delay a cancellation. */
struct step_batch stream_next(struct row_stream *stream, size_t end, size_t cost);

/* A rule that starts with surplus units, and drops those whose share falls below `least_share`. */
struct surplus {
    size_t k;
    double least_share; /* 0 where the option `k` fixes their number */
};

/* `usual_share` suits the usual number of units, and is lowered for more. */
radial_status choose_surplus(struct mixture_job *job, double usual_share, struct surplus *out);
/* Says so if a surplus was all kept. */
void note_surplus(struct mixture_job *job, struct surplus surplus, size_t kept);

/* The option `init`, or else k-means++ seeds, in scratch memory. */
radial_status start_means(struct mixture_job *job, size_t k, struct random *random, double **out);

/* One sweep: the weight of the rows nearest to each centre, which may be NULL, and the weighted
 * sum of their squared distances. */
radial_status measure_centres(radial_context *ctx, const struct view *view, size_t k,
                              const double *means, double *weights, double *error);

#endif
