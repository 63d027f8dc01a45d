/*
 * The constants of the search for a network; those of warped units are in warped/constants.h.
 * "Tables" marks a value that was chosen on public tables, and "cost" one that only bounds time.
 */
#ifndef RBF_SELECT_CONSTANTS_H
#define RBF_SELECT_CONSTANTS_H

/* ---- Validation ---- */

enum {
    /* A search's sample: enough rows for 512 units, in 32 MB unless the rows are very wide. */
    MOST_SAMPLE_ROWS = 1 << 16,
    LEAST_SAMPLE_ROWS = 1 << 12,
    MOST_SAMPLE_CELLS = 1 << 22,
    /* These tell a mean squared error to 3%, and the difference of two far more closely. */
    VALIDATION_ROWS = 2000,
    /* With fewer rows a validation loss says nothing. A quantity needs more: one row can sway it.
     */
    FEWEST_VALIDATED = 12,
    FEWEST_FOR_A_QUANTITY = 24,
    /* Among fewer rows, normal noise too may give one of them half the squared error. */
    FEWEST_TO_OUTVOTE = 20
};

/* A squared error below this, of a standardised target, is rounding. */
static const double EXACT_LOSS = 1e-14;

/* ---- Committees (cost) ---- */

enum {
    MOST_MEMBERS = 8,
    /* Summed over the members. Small data affords the most of them, and gains the most. */
    SMOOTH_CELLS = 400000,
    LEARNER_ROWS = 26000,
    LEARNER_CELLS = 1 << 22,
    FEW_CLASSES = 32, /* whose learners mostly stop early, and so afford twice the rows */
    /* A solve costs the cube of the inputs, so beyond these the tail is left to learners. */
    MOST_SOLVED_INPUTS = 1000,
    MOST_SOLVED_COLUMNS = 128, /* of inputs and classes, for a classifier's second line */
    /* The error that the weights add is terms / rows, so more rows for each term gain nothing. */
    ROWS_FOR_A_TERM = 512,
    MOST_SOLVED_CELLS = 1 << 23
};

/* ---- Acceptance: gains in the log likelihood of the validation rows ---- */

enum { SHARE_STEPS = 16 }; /* near its least, a blend's loss is flat */
/* For a blend of two, over the better one: what one fitted parameter gains by chance. */
static const double PRICE_OF_BLEND = 0.5;
/* For any units, over the tail. Chance gives it on about 1 in 20 noisy lines. */
static const double PRICE_OF_UNITS = 3;
/* The same on too few rows to hold some out, where chance gives it about once in 100 times. */
static const double PRICE_ON_FEW_ROWS = 5;

/* ---- The growth of smooth units ---- */

enum {
    FIRST_UNITS = 4,
    MOST_UNITS = 256, /* of a member (cost); twice that for fine structure, or from AMPLE_ROWS on */
    AMPLE_ROWS = 1 << 15,
    ROWS_FOR_A_UNIT = 5,
    STAGE_STEPS = 30, /* of Adam; twice as many gain under 1% (tables) */
    MOST_STAGES = 8,  /* for given units */
    PATIENCE = 2,     /* stages in a row without a gain, that end the growth */
    /* It goes on to these all the same, unless the rival shows that little is left to find. */
    CHEAP_UNITS = 32,
    /* A classifier gains from smooth units only on small tables, and there they are cheap. */
    SMALL_ROWS = 1000,
    SMALL_CELLS = 20000
};

/* The share of the loss that more units must save, unless `tolerance` is given. Beyond
 * TOLERANCE_ROWS it falls as the variance that a unit adds does. */
static const double TOLERANCE = 0.005, TOLERANCE_ROWS = 10000;
/* From this many units times rows on (cost), growth goes on only while it promises PROMISE of the
 * rival's loss. */
static const double DEAR_STAGE = 30000, PROMISE = 0.85;
/* Within this many times its rival's loss, a committee has found about all that there is. */
static const double NEAR_RIVAL = 1.05;

/* ---- Fine structure ---- */

/* With this share of the tail's loss left, the units have found little. */
static const double UNEXPLAINED = 0.6;
/* So many pairs of nearest rows, among so many, tell the correlation of their errors to 0.06. */
enum { NEIGHBOUR_PAIRS = 256, NEIGHBOUR_ROWS = 4096 };
/* It must be this large, and this many standard errors from 0. */
static const double LEAST_CORRELATION = 0.5, CORRELATION_ERRORS = 3;
/* Added to the log scales, of which centers_on_clusters keeps half: a unit's width is then about
 * half their spacing. */
static const double NARROWING = 1.2;

/* ---- Idle inputs ---- */

enum { MOST_SMOOTH_INPUTS = 32 }; /* smooth units on more seldom beat a line (tables) */
/* An input is idle unless permuting it raises the validation loss by this many standard errors. */
static const double IDLE_ERRORS = 2;
/* With over this many times its rival's loss, a committee is not worth a second search (cost). */
static const double FAR_BEHIND = 1.2;

/* ---- Fine-tuning ---- */

/* Of a standardised target. With more noise than this, fine-tuning fits the noise. */
static const double SMALL_LOSS = 1e-3;
static const double TUNING_WORK = 4e9; /* the multiply-adds that each descent may spend */
/* Of a step on all the rows: a tenth of what the noise in the parameters costs. */
static const double LEAST_STEP_GAIN = 20;

enum {
    ADAM_STEPS = 500,
    MARQUARDT_STEPS = 60,
    FEWEST_ADAM_STEPS = 50, /* fewer than these two would not get far */
    FEWEST_MARQUARDT_STEPS = 25,
    MOST_TUNED = 6, /* members; each costs about as much as the whole search */
    /* With so many rows, one network of so many parameters cannot fit the noise, and is worth
     * training to the end. A step then takes about 30 ms. */
    MANY_ROWS = 20000,
    MOST_PARAMETERS = 420,
    MOST_GROWTH = 4, /* of its units, which a search on batches of rows stops short of */
    STEPS_ON_SAMPLE = 20,
    STEPS_ON_ALL = 6
};

#endif
