/*
 * Local fits. Each tries some settings on its few sites, and keeps the one with the greatest
 * restricted likelihood, at which, for n sites beyond the tail's anchors and K = L L',
 *
 *     score = sum over outputs of (n / 2) ln(y' K^-1 y / n) + ln |L|
 *
 * is least. Unlike the leave-one-out error, this also counts how well one survey track predicts
 * the next, and it varies less from patch to patch.
 */
#ifndef RBF_INTERPOLATE_LOCAL_H
#define RBF_INTERPOLATE_LOCAL_H

#include "rbf/interpolate/interpolant.h"
#include "rbf/interpolate/site_tree.h"
#include "rbf/interpolate/surface.h"

/* What the options fix. */
struct local_rules {
    enum basis basis; /* BASIS_COUNT: to be chosen */
    size_t terms;
    double width; /* in the tree's units; 0: to be chosen */
    double ridge; /* NAN: to be chosen */
};

enum { MOST_SETTINGS = 64 };

struct menu {
    size_t count;
    struct setting settings[MOST_SETTINGS];
};

/* Everything that the rules allow. */
struct menu full_menu(const struct local_rules *rules);

struct local_task {
    struct neighbourhood around;
    size_t own_first, own_count; /* the sites to leave out in turn */
};

/* That of the patch on a cell. */
struct local_task cell_task(const struct site_tree *tree, size_t cell);

struct local_fit {
    const uint32_t *members;
    size_t count;
    double scores[MOST_SETTINGS]; /* of the settings that were tried last */
    double score;                 /* the least; INFINITY if none had a solution */
    struct setting setting;
    struct patch patch;
    bool smooths;       /* by more than the rules' own ridge */
    double *weights;    /* outputs x patch_length */
    double *deviations; /* outputs: the process's standard deviation */
    size_t held;        /* the last of the patch's slots, counted from the end */
    double *misses;     /* held x outputs: the target less its prediction from the other sites */
    double leverage;    /* the mean share that those sites have in their own fitted values */
    double miss_variances[PATCH_HELD]; /* for a process variance of 1 */
};

struct local_job {
    const struct site_tree *tree;
    const struct local_rules *rules;
    const struct menu *menu; /* NULL: the full one */
    size_t count;
    /* Both run on any thread. */
    struct local_task (*task)(const void *user, size_t index);
    void (*keep)(const void *user, size_t index, const struct local_fit *fit);
    const void *user;
};

/* Once the fit has been stopped, only the menu's first setting is tried where that has a solution.
 */
radial_status local_fits(struct fit *fit, const struct local_job *job);

#endif
