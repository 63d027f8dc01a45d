/*
 * The constants of warped units. Unless another reason is given, a value was chosen on public and
 * generated tables, where a factor of 2 changes the loss by under 1%.
 */
#ifndef RBF_WARPED_CONSTANTS_H
#define RBF_WARPED_CONSTANTS_H

/* ---- Size. Early stopping makes spare units harmless, so it is a matter of time. ---- */

enum {
    UNITS_FOR_QUANTITIES = 160,
    UNITS_FOR_TWO_CLASSES = 128, /* labels say less than quantities do */
    UNITS_FOR_A_CLASS = 32,      /* beyond two */
    MOST_LEARNER_UNITS = 320,
    /* The most units times inputs. Among many inputs, more units gain nothing. */
    CELLS_FOR_QUANTITIES = 4000,
    CELLS_FOR_TWO_CLASSES = 6400,
    CELLS_FOR_MANY_CLASSES = 12800,
    FEWEST_UNITS = 16 /* however few the rows; twice that, however many the inputs */
};

/* ---- Axes ---- */

enum {
    SEGMENT_ROWS = 8,    /* the fewest that a segment should hold */
    QUANTILE_ROWS = 2048 /* place a knot to about a tenth of a segment */
};

/* Between the two values of a flag. Less than a number's range, since flags come by the dozen. */
static const double FLAG_STEP = 0.7;

/* ---- The start ---- */

enum { SCREENING_BINS = 6, SCREENING_ROWS = 4096 };
/* The axes that show nothing in screening weigh together as much as this many that do. */
static const double IDLE_WEIGHT = 4;
/* Scales start log-normal, so that the units differ in the inputs that they follow. This is their
 * root mean square, over the radius of the rows, and the standard deviation of their log. */
static const double FIRST_SCALE = 2, FIRST_SCALE_SD = 0.8;
/* A unit starts this far from its row, so that no model holds a row. */
static const double CENTER_SD = 0.1;

/* ---- Rates and priors ---- */

/* A step of Adam moves a parameter by about its rate. A precision is that of a normal prior about
 * 0. */
struct setting {
    double rate, precision;
};

static const struct setting CENTERS = {0.05, 0}, LOG_RISES = {0.05, 0.5}, LOG_GAINS = {0.03, 0};
static const struct setting SCALES = {0.05, 0}; /* like FIRST_SCALE, over the radius of the rows */

/* For the parameters that are in the unit of the outputs. */
struct output_settings {
    struct setting weights, slopes, curves;
    struct setting alone; /* the slopes of a learner without units */
};

static const struct output_settings OF_QUANTITIES = {{0.03, 2}, {0.009, 22}, {0.007, 4}, {0.02, 4}};
static const struct output_settings OF_TWO_CLASSES = {
    {0.1, 1.2}, {0.03, 12}, {0.024, 4}, {0.08, 0.25}};
/* A unit speaks for few of many classes, and must do so loudly. */
static const struct output_settings OF_MANY_CLASSES = {
    {0.1, 0.0125}, {0.03, 0.125}, {0, 0}, {0.08, 0.25}};

/* ---- Steps ---- */

static const double MOMENTUM = 0.9, MEMORY = 0.99; /* Adam's beta_1 and beta_2 */
static const double WARM_UP_STEPS = 20;
static const double AVERAGED_PART = 0.1; /* of the steps so far, whose parameters are averaged */

/* Unless it stops early, a learner takes USUAL_STEPS (rows / USUAL_ROWS)^ROWS_POWER steps, and no
 * fewer on fewer rows; but within these passes over the rows. Beyond USUAL_AXES axes and outputs,
 * the steps are fewer by the root of their number. */
static const double USUAL_STEPS = 1300, USUAL_ROWS = 5000, ROWS_POWER = 0.4, USUAL_AXES = 128;
static const double LEAST_EPOCHS = 1, MOST_EPOCHS = 100;
/* A validation loss within so many standard errors of the least is as good. */
static const double BY_CHANCE = 0.7;
/* Of the mean size of the units' weights. A unit below it starts anew, while the rate holds. */
static const double WEAK_UNIT = 0.5;
/* Of the steps that validation accepted: those that follow on all the rows. */
static const double REFIT_PART = 0.25;

enum {
    FEWEST_STEPS = 320,  /* in which the parameters can get anywhere, however few the rows */
    FEWEST_BATCHES = 16, /* in a pass, below which they are made smaller */
    REVIVAL_STEPS = 100, /* between two looks for weak units */
    ROUND_STEPS = 16,    /* the fewest between two validations */
    SPARE_ROUNDS = 5     /* without a gain, beyond half as many as led to the best */
};

#endif
