/* The state of the search for K, and the fitting and scoring of one candidate. */
#ifndef MIXTURE_SELECT_CANDIDATE_H
#define MIXTURE_SELECT_CANDIDATE_H

#include "mixture/em/em.h"
#include "mixture/select/criterion.h"
#include "mixture/select/link.h"
#include "mixture/select/partition.h"

struct candidate {
    struct pool pool;
    struct em em;
    struct partition partition;
    double dof; /* under which the rows were assigned; that of `em` is a step further */
    double score;
};

/* The best candidate of one size. */
struct record {
    double score;
    const char *covariance; /* NULL: none was tried */
};

struct search {
    struct mixture_job *job;
    const struct criterion *criterion;
    struct view view;   /* all the rows, as the search weighs them */
    struct em settings; /* what a first candidate starts from */
    size_t least, most; /* the sizes that may be returned */
    size_t step_limit;  /* of the fit's steps; 0: the search counts none */
    bool any_shape;     /* clusters may be several components, beside a background */
    struct subsample sample;
    struct candidate slots[4];     /* room for these two, a parent and its child */
    struct candidate *best, *kept; /* kept: the best by another criterion */
    struct linkage linkage;        /* of the best, once the search on a sample has ended */
    struct components rough; /* k-means centres, if the time ran out before there was a best */
    struct record *records;  /* by size */
    double record_rows;      /* the weight of the sample on which they were scored */
    size_t reached;          /* the size that the last splits reached */
    size_t overshoot;        /* the same if they gained nothing, or else 0 */
    double exhausted;        /* the score of a best whose splits were made, and gained nothing */
    bool misfit;             /* the last splits proposed met a component that is not Gaussian */
    double work;             /* multiply-adds so far */
    bool enlarged; /* the sample is not the first, and too large for moves that promise nothing */
};

static inline size_t candidate_size(const struct candidate *c) {
    return c->em.moments.k;
}

/* Room for k components. It starts with the moments and choices of the parent, if there is one.
 * Every candidate but the parent, the best and the kept is gone after this. */
radial_status candidate_new(struct search *s, const struct candidate *parent, size_t k,
                            struct candidate **out);
/* Refits by EM from the moments, dropping empty components, and scores the result. Accepts it as
 * the best if no other has scored as high. The best is never changed, only replaced. */
radial_status candidate_try(struct search *s, struct candidate *c, size_t passes);

/* How many times as much a pass costs for the missing cells. */
double missing_cost(const struct search *s);
/* The multiply-adds of a pass in which every row meets every component. */
double pass_work(const struct search *s, const struct em *em);
/* How much a score wanders from pass to pass as the prior and the tails are fitted anew. */
double score_noise(const struct em *em);
/* Beside a background, a component of fewer rows than this is a few strays. */
double fewest_rows(const struct em *em);

/* A stop was asked for, or the steps are used up. */
bool search_is_over(const struct search *s);

#endif
