/* The constants of the search for latent classes, with origins as in select/constants.h. */
#ifndef MIXTURE_TEXT_CONSTANTS_H
#define MIXTURE_TEXT_CONSTANTS_H

/* ---- The model ---- */

enum { MOST_LEVELS = 1024 }; /* [C] of a column; the rarer ones count as `other` */
#define USUAL_STRENGTH 0.5   /* [D] Jeffreys's, until the evidence has chosen a column's own */
#define LEAST_RELEVANCE 3.0  /* [D] nats: strong evidence, on Kass and Raftery's scale */
#define TRACE 1e-3 /* [S] of a row: what an absent level has, and what is too little to count */

/* ---- Screening the columns ---- */

enum {
    MOST_SCREENED_ROWS = 2048, /* [C] and as few as */
    LEAST_SCREENED_ROWS = 128, /* [C] these, to keep within */
    CELL_BUDGET = 4000000,     /* [C] pairs times rows: some 20 ms */
    MOST_PAIRED = 128,         /* [C] text columns; any further ones are taken to be related */
    MOST_NUMBERS = 24, /* [C] each costs every class a parameter; the work grows as the square */
    MOST_TWINS = 3,    /* [S] as a city has in its county, state and country */
    COARSE_BINS = 4,   /* [S] of a number, to find any dependence, */
    FINE_BINS = 32     /* [S] and to find a text that is its band */
};
#define FAINT 0.03   /* [S] nats a row: a pair with less makes no clusters, and may be chance */
#define DERIVED 0.85 /* [S] the part of a text's entropy that makes it a restatement */

/* ---- Choosing the size: see search.h ---- */

/* [F] True classes come above this, and those that mend a local dependence below. */
#define PRICE 0.5
/* [F] Where no size fits. From 0.67 to 0.75 and from 2 to 4 did about equally well, on classes with
 * subtypes, with chains of columns, and with a continuous trait. */
#define DIFFUSE_PRICE 0.7
#define OVERLAP_PRICE 3.0
#define LEAST_GAIN 0.1       /* [S] in evidence, for each nat added to H */
#define LEAST_LONE_GAIN 0.25 /* [D] the same for one text: it parts the numbers by 1.5 sds */
#define PAIR_MARGIN 1.1      /* [S] over the strongest pair's information, for its sampling error */

/* ---- Proposing and refitting ---- */

enum {
    MOST_SAMPLE = 8192,     /* [C] rows that the search reads, and as few as */
    LEAST_SAMPLE = 2048,    /* [C] these, to keep within */
    SAMPLE_CELLS = 160000,  /* [C] so many cells of text; */
    ROWS_FOR_EACH = 16,     /* [S] but so many for each class, where k is given */
    MOST_CLASSES = 100,     /* [C] in one cluster, unless `k` asks for more */
    MOST_SUBCLASSES = 6,    /* [C] that refine a cluster's density, */
    MOST_REFINED = 8,       /* [C] if it has no more Gaussians than this */
    LEAST_DIVIDED_ROWS = 8, /* [S] of a cluster that is searched */
    LEAST_SPLIT_ROWS = 4,   /* [S] of a class that is split */
    LEAST_PIECE_ROWS = 2,   /* [S] of a Gaussian within a class */
    FIRST_STARTS = 6,       /* [S] of the first split, on which all others build */
    STARTS = 2,             /* [S] of a later one */
    SPLITS_TOGETHER = 8,    /* [C] one for every so many classes */
    PATIENCE = 2,           /* [S] sizes tried beyond the best */
    SPLIT_STEPS = 15,       /* [S] of EM: for a proposal, */
    CLASS_STEPS = 30,       /* [S] for a candidate, */
    TABLE_STEPS = 10,       /* [S] for the shares of the numbers' clusters, */
    WARM_STEPS = 100        /* [C] and from `init` */
};
#define FIRST_RESPONSIBILITY 0.85 /* [S] of a split's nearer half, so that EM can turn it */
#define SEARCH_TOLERANCE 3e-4     /* [S] of EM, in nats a row */
#define TOLERANCE 1e-4            /* [S] the same outside the search */

#endif
