/*
 * The constants of the search for clusters, in the order of doc/choosing-k.md. Each has its origin:
 *
 *     [D] derived, as it says       [C] a bound on cost, which ordinary tables do not reach
 *     [F] fitted to generated data  [S] set by judgement, and checked with `make quality`
 */
#ifndef MIXTURE_SELECT_CONSTANTS_H
#define MIXTURE_SELECT_CONSTANTS_H

/* ---- Samples ---- */

enum {
    FIRST_ROWS = 8192,       /* [S] of the first sample: a pass takes well under a millisecond */
    GROWTH = 8,              /* [S] from one sample to the next */
    MOST_CELLS = 1 << 21,    /* [C] of a sample: 16 MB */
    ROWS_PER_COMPONENT = 24, /* [S] at the least, where k is given */
    STARVED_ROWS = 32,       /* [S] for each component, below which many are still missing */
    AMPLE_ROWS = 256,        /* [S] for each cluster, with which more rows would show no more */
    FEWEST_LOCAL = 12,       /* [D] components, from which the E-step gains by sorted rows */
    DONORS = 128,            /* [C] random rows, the nearest of which fills a missing cell */
    ROWS_PER_DRAW = 16       /* [C] that are filled from the same ones */
};
#define BROAD_SHARE 0.05 /* [S] of the rows, in one of hundreds of components: it hides more */

/* ---- Awkward columns and weights ---- */

enum {
    STEP_ROWS = 1024,        /* [C] in which a column's step is measured, */
    NARROW_INPUTS = 8,       /* [C] or a quarter as many beyond so many inputs */
    FEW_VALUES = 12,         /* [S] a column of no more, such as months, is not continuous */
    FEW_DISTINCT = 4,        /* [S] rows for each of k components: those rows are the clusters */
    MOST_ATOMS = 3,          /* [S] of a column: two caps and a zero */
    MOST_MASKED_INPUTS = 12, /* [C] beyond which incomplete rows cost ten times as much as others */
    MOST_FAULTY_INPUTS = 64, /* [C] up to which a few such rows are still cheap */
    DERIVED_ROWS = 256,      /* [C] in which derived inputs are looked for, */
    MOST_DERIVED_INPUTS = 40, /* [D] which is enough for so many, at ROWS_PER_TERM */
    ROWS_PER_TERM = 6,        /* [S] of a regression, so that chance explains little */
    SKEW_ROWS = 1024,         /* [C] in which a logarithm is judged */
    MOST_ROOTS = 2            /* [S] of the weights: rows of next to no weight must stay so */
};
#define RARE_ATOM 0.02        /* [S] a share of the rows, below which they may be faults */
#define ATOM_FLOOR 0.25       /* [S] of the variance within the components, in the final model */
#define MOST_UNEXPLAINED 2e-3 /* [S] of a derived input's variance: three digits leave less */
#define MOST_OF_LINEAR 0.05   /* [S] of what a line leaves, as thin parallel clusters do too */
#define LEAST_LOG_GAIN 0.1    /* [S] for each row: a log-normal shows it from a sigma of 0.45 */
#define MOST_SKEWNESS 0.5     /* [S] of the logs: small clusters beside a large one leave more */
#define MOST_KURTOSIS 3.8     /* [S] likewise */
#define MOST_LOG_FLOOR 0.05   /* [S] of the logs' variance: those of small counts lie far apart */
#define ENOUGH_ROWS 1000.0    /* [S] effective rows, with which weights are left as they are, */
#define ENOUGH_SHARE 0.125    /* [S] or this share of the rows */
#define TEMPERED_ROWS 4.0     /* [S] that the tempered moments are worth in the final model */

/* ---- The score ---- */

#define TIED_STRENGTH 10.0   /* [C] a prior worth e^10 rows is taken to be infinitely strong, */
#define WEAKEST (-20.0)      /* [C] and one worth e^-20 to be none */
#define VOLUME_DOF 4.0       /* [S] of the inverse gamma law of the volumes */
#define WARY_INPUTS 10       /* [S] entries of a mean that pay as if all rows had served */
#define SLIGHT_ENTROPY 0.5   /* [S] nats: too little for an adjacency or a look at the rows */
#define MOST_OVER_ACTUAL 3.0 /* [S] of a penalty, or crossing clusters would dodge it */
#define HALO_DISTANCE 3.0    /* [S] a halo lies this near its core, */
#define HALO_WIDTH 2.0       /* [S] with this many times its variance, */
#define HALO_DEPTH 1.0       /* [S] and no dip of so many standard errors */
enum { ADJACENT_EACH = 8 };  /* [C] neighbours of a component */

/* ---- Proposing ---- */

enum {
    CUT_BINS = 32,      /* [S] the places on a line at which a cut is tried */
    LEAST_CUT_ROWS = 4, /* [S] of a piece that is cut again */
    MOST_DEPTH = 16,    /* [C] of the cuts of one split */
    POWER_STEPS = 8,    /* [S] of a power iteration: the axis need only be roughly right */
    ROWS_PER_INPUT = 8, /* [S] with fewer, whitening makes clusters of noise */
    MOST_WHITENED = 64, /* [C] inputs, beyond which whitening costs more than EM */
    KMEANS_STEPS = 10   /* [S] of a start, which EM then improves */
};
#define GAUSSIAN_GAIN 0.7   /* [D] cutting a Gaussian gains about this share of the cut's entropy */
#define GAUSSIAN_SLACK 0.03 /* [D] by which that share varies with the place of the cut */
#define SHARPER 0.005       /* [S] a gain in excess that is worth turning the cut again */
#define WORTH_CUTTING 2.0   /* [S] standard errors of the excess, for cutting a piece again, */
#define CLEAR_MISFIT 3.0    /* [S] and for calling a component not Gaussian */
#define FEWEST_ROWS 4.5     /* [S] of a component beside a background; fewer are strays */
#define SPARSE 1.0          /* [S] nats below the box's density, at which a component is strays */
#define FIRST_STRAYS 0.02   /* [S] the background's share of what the tails held; EM corrects it */

/* ---- Refitting and stopping ---- */

enum {
    FEWEST_PASSES = 2,    /* [C] of EM, whatever they cost */
    FEW_PASSES = 5,       /* [S] for a look */
    MANY_PASSES = 20,     /* [S] for a verdict */
    LOOK_AHEAD = 3,       /* [S] rounds of splits that may pass with no gain */
    SINGLE_TRIES = 3,     /* [S] of the removals, and of the splits, that promise none */
    TILED_ROWS = 2048,    /* [F] with fewer, spirals are linked better after those tries */
    MOST_ROUNDS = 64,     /* [C] which only a creeping score reaches */
    BACKGROUND_ROUNDS = 3 /* [S] for strays, for noise, and for what that uncovers */
};
#define SETTLED 0.002             /* [S] a pass's gain, for each row of a typical component */
#define EMPTY 0.5                 /* [S] rows, with which a component is dropped */
#define NOISE_PER_PARAMETER 0.002 /* [S] by which a score wanders from pass to pass, */
#define QUIET_PARAMETERS 500.0    /* [S] beyond so many: a smaller model is cheap to wait for */
#define CLEAR 0.005 /* [S] an entropy for each row, at which one in a thousand is in doubt, */
#define CROWDED 0.1 /* [S] and one at which the score has many local maxima */
/* [F] Multiply-adds after which only moves that promise a gain are tried. On sets of up to 200
 * clusters, seven times as much left the mean ARI within 0.001. */
#define EXPLORING_BUDGET 3e9
#define CANDIDATE_BUDGET 1e9 /* [S] after which its EM stops */
#define COSTLY_MISSING 4.0   /* [F] cells in a typical row, which double the time of a pass */
#define WORK_BUDGET 2e10     /* [C] about a second's worth */

/* ---- Linking ---- */

/* Reach is the distance between two means over the sum of their sds along that line. */
#define MOST_REACH 2.7     /* [S] flat pieces abut at sqrt(3); this allows a chance gap */
#define ONE_MODE_REACH 1.6 /* [S] below this, two Gaussians meet in a single mode, */
#define CROSSING_REACH 0.7 /* [S] and below this they cross */
#define CONTACT 100        /* [S] a q, beyond 2 d, within which each side has a row of the other */
#define DIP_RATIO 0.6      /* [S] a shallower dip is only unevenness */
#define CHANCE_DIP 3.0   /* [S] with ln k, more than the deepest of k level seams is likely to be */
#define LEVEL_ROWS 200.0 /* [S] no shape is exactly level, so more rows tell no more */
#define FLATNESS_WEIGHT 0.6  /* [F] by logistic regression on shapes and overlapping Gaussians */
#define ALIGNMENT_WEIGHT 2.0 /* [F] likewise */
#define INTERCEPT 2.0        /* [F] likewise: EM puts seams where the rows happen to be thin */
#define MOST_FLATNESS 4.0    /* [S] as weighted, so that it cannot outweigh the rest */
#define MOST_ALIGNMENT 3.0   /* [S] likewise */
#define GAUSSIAN_ODDS (-2.0) /* [S] below these, a seam is closed whatever its group is, */
#define HOPELESS_ODDS (-8.0) /* [S] or below these, between two groups of several pieces */
#define ODDS_STEP 1.5 /* [S] that a group needs, and needs again for each input beyond two, */
#define MOST_WARY_INPUTS 4.0 /* [S] up to so many */
#define BRIDGE_RATIO 2.5     /* [S] of two clusters' density to a piece's that does not join them */
enum {
    BALL_ROWS = 24,  /* [S] from which those densities are estimated */
    SEAMS_EACH = 16, /* [C] open ones, on average: more than connect any shape */
    PIECES_EACH = 64 /* [C] of a cluster, on average, where `k` or `max_k` limits the clusters */
};

/* ---- Patches ---- */

enum {
    NEIGHBOURS = 5,           /* [S] of a row, for its density and in the graph */
    MOST_QUERIES = 1024,      /* [C] rows whose density is estimated */
    MOST_PATCHED_INPUTS = 4,  /* [S] with more inputs, */
    LEAST_PATCHED_ROWS = 100, /* [S] or fewer rows, neighbours say too little of the density */
    SMALL_SAMPLE = 1024,      /* [C] rows, up to which patches have a second start for a rival */
    SMALLEST_PATCH = 4,       /* [S] rows */
    CLOUD_PATCH_ROWS = 14,    /* [S] or, in a large sample, as many as give */
    CLOUD_PATCHES = 64,       /* [S] so many patches */
    CURVE_PATCH_ROWS = 9,     /* [S] the same on curves, where they must be short */
    CURVE_PATCHES = 128
};
#define MISFIT 0.1   /* [D] in mean log density: three standard errors at 100 rows */
#define ALIGNED 0.75 /* [D] halfway from the neighbours' alignment in a plane to that on a line */
#define CURVE_MISFIT (-0.4)  /* [S] a model so far above the neighbours has found the curves */
#define PATCH_STRAYS 0.03    /* [S] the background's share, to start with */
#define STRADDLING_ROWS 10.0 /* [S] a component straddles clusters that each have so many rows, */
#define STRADDLING_SHARE 0.1 /* [S] and such a share, of its own; */
#define MISPLACED_SHARE 0.02 /* [S] or this one, where no cluster is added */

/* ---- The last EM, on all rows. Tolerances are gains still to come in the mean log-likelihood. */

#define SHRUNK_TOLERANCE 1e-4  /* [S] */
#define PLAIN_TOLERANCE 2.5e-8 /* [S] times k squared, as some pair is always creeping, */
#define LOOSEST_TOLERANCE 1e-3 /* [S] up to this */
enum {
    SHRUNK_ITERATIONS = 100,    /* [C] */
    PLAIN_ITERATIONS = 1000,    /* [C] */
    BRIEF_ITERATIONS = 2,       /* [S] where pieces would go on sliding along a shape or a tail */
    FINAL_PASSES = 4,           /* [D] at the least: they must fit in a time limit */
    FEWEST_SORTED = 40,         /* [S] components, with which sorting costs less than it saves */
    MOST_SORTED_CELLS = 1 << 23 /* [C] two copies take 128 MB */
};

#endif
