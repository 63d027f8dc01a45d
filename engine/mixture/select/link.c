/*
 * A seam is open unless it has a significant dip or is clearly one between Gaussians. Open seams
 * join components into groups, and a group is one shape if its seams' log odds (seam.h) sum to more
 * than
 *
 *     1.5 (1 + ln((1 + seams with odds against) / (1 + seams with odds for)) + min(d - 2, 4)).
 *
 * So a field of Gaussians takes more convincing than a table full of shapes; and so do many inputs,
 * in which a few real clusters often grade into each other.
 */
#include "mixture/select/link.h"

#include "core/linalg.h"
#include "core/sets.h"
#include "core/sort.h"
#include "mixture/select/seam.h"

struct linking {
    radial_context *ctx;
    const struct subsample *sample;
    const struct components *model;
    const struct partition *partition;
    struct seam *seams; /* the open ones */
    size_t seam_count;
    struct seam *dips; /* those with a significant dip */
    size_t dip_count;
    double votes[2]; /* the seams with odds against and for a shape */
    double *radii;   /* squared, of the ball about each mean that holds BALL_ROWS rows */
};

static radial_status find_seams(struct linking *l) {
    size_t k = l->model->k;
    struct pair pair;
    l->seams = SCRATCH(l->ctx, struct seam, SEAMS_EACH * k);
    l->dips = SCRATCH(l->ctx, struct seam, SEAMS_EACH * k);
    TRY(pair_new(l->ctx, l->model, &pair));
    for (size_t j = 0; j < k; j++)
        for (size_t i = 0; i < j && l->seam_count < SEAMS_EACH * k; i++) {
            if (!may_touch(l->model, i, j))
                continue;
            struct seam seam = {{i, j}};
            TRY(check_cancelled(l->ctx));
            TRY(seam_examine(l->ctx, &pair, l->sample, l->partition, &seam));
            l->votes[seam.shape > 0] += isfinite(seam.dip) != 0;
            bool even = seam.dip < CHANCE_DIP + log((double)k);
            if (even && seam.shape > HOPELESS_ODDS)
                l->seams[l->seam_count++] = seam;
            else if (!even && isfinite(seam.dip) && l->dip_count < SEAMS_EACH * k)
                l->dips[l->dip_count++] = seam;
        }
    return RADIAL_OK;
}

static radial_status sort_seams(struct linking *l,
                                double (*key)(const struct linking *, const struct seam *)) {
    radial_context *ctx = l->ctx;
    struct keyed *order = SCRATCH(ctx, struct keyed, l->seam_count);
    struct seam *seams = pool_copy(ctx, &ctx->scratch, l->seams, l->seam_count, sizeof *seams);
    TRY(ctx->status);
    for (size_t i = 0; i < l->seam_count; i++)
        order[i] = (struct keyed){key(l, &seams[i]), .index = i};
    TRY(sort_keyed(ctx, order, l->seam_count));
    for (size_t i = 0; i < l->seam_count; i++)
        l->seams[i] = seams[order[i].index];
    return RADIAL_OK;
}

static double by_dip(const struct linking *l, const struct seam *seam) {
    (void)l;
    return seam->dip;
}

static double by_doubt(const struct linking *l, const struct seam *seam) {
    (void)l;
    return -seam->shape;
}

/* A doubtful seam between two groups that elsewhere meet across a dip is where that dip happens to
 * be shallow. */
static radial_status close_necks(struct linking *l) {
    size_t *groups = sets_new(l->ctx, l->model->k);
    bool *joined = SCRATCH(l->ctx, bool, l->model->k);
    TRY(sort_seams(l, by_doubt));
    size_t open = 0;
    for (const struct seam *seam = l->seams; seam < l->seams + l->seam_count; seam++) {
        size_t a = sets_root(groups, seam->sides[0]);
        size_t b = sets_root(groups, seam->sides[1]);
        bool neck = seam->shape <= GAUSSIAN_ODDS && !(joined[a] && joined[b]);
        for (size_t i = 0; i < l->dip_count && a != b && seam->shape < 0; i++) {
            size_t first = sets_root(groups, l->dips[i].sides[0]);
            size_t second = sets_root(groups, l->dips[i].sides[1]);
            neck |= (first == a && second == b) || (first == b && second == a);
        }
        if (neck)
            continue;
        groups[b] = a;
        joined[a] = true;
        l->seams[open++] = *seam;
    }
    l->seam_count = open;
    return RADIAL_OK;
}

/* Closes the seams of groups that are not shapes. A group's odds are summed over a spanning tree.
 */
static radial_status test_groups(struct linking *l) {
    size_t *groups = sets_new(l->ctx, l->model->k);
    double *odds = SCRATCH(l->ctx, double, l->model->k);
    TRY(sort_seams(l, by_dip));
    for (const struct seam *seam = l->seams; seam < l->seams + l->seam_count; seam++) {
        size_t a = sets_root(groups, seam->sides[0]);
        size_t b = sets_root(groups, seam->sides[1]);
        odds[a] += a != b ? odds[b] + seam->shape : 0;
        groups[b] = a;
    }
    double needed = ODDS_STEP * (1 + log((l->votes[0] + 1) / (l->votes[1] + 1)) +
                                 fmin(fmax((double)l->model->d - 2, 0), MOST_WARY_INPUTS));
    size_t open = 0;
    for (const struct seam *seam = l->seams; seam < l->seams + l->seam_count; seam++)
        if (odds[sets_root(groups, seam->sides[0])] > needed)
            l->seams[open++] = *seam;
    l->seam_count = open;
    return RADIAL_OK;
}

/* ---- Bridges ---- */

/* The squared distance of a row from component j's mean; or any number over `bound`, if it is. */
static inline double distance_to(const struct linking *l, size_t j, size_t row, double bound) {
    size_t d = l->model->d;
    const double *mean = l->model->means + j * d;
    const double *x = l->sample->cells + row * d;
    double sum = 0;
    for (size_t a = 0; a < d && sum <= bound; a++)
        sum += (mean[a] - x[a]) * (mean[a] - x[a]);
    return sum;
}

/* Begins at the component's own rows, after which few others come near enough to matter. */
static double ball_radius(const struct linking *l, size_t j) {
    size_t rows = l->sample->view.rows;
    double nearest[BALL_ROWS];
    for (size_t i = 0; i < BALL_ROWS; i++)
        nearest[i] = INFINITY;
    for (size_t seen = 0, place = l->partition->firsts[j]; seen < rows; seen++, place++) {
        size_t row = l->partition->rows[place < rows ? place : place - rows];
        size_t i = BALL_ROWS - 1;
        double squared = distance_to(l, j, row, nearest[i]);
        if (squared >= nearest[i])
            continue;
        for (; i > 0 && nearest[i - 1] > squared; i--)
            nearest[i] = nearest[i - 1];
        nearest[i] = squared;
    }
    return nearest[BALL_ROWS - 1];
}

static double weight_within(const struct linking *l, size_t j, double squared_radius) {
    double sum = 0;
    for (size_t row = 0; row < l->sample->view.rows; row++)
        sum +=
            distance_to(l, j, row, squared_radius) <= squared_radius ? l->sample->weights[row] : 0;
    return sum;
}

static size_t sparser(const struct linking *l, size_t a, size_t b) {
    return l->radii[b] > l->radii[a] ? b : a;
}

static double by_sparseness(const struct linking *l, const struct seam *seam) {
    return l->radii[sparser(l, seam->sides[0], seam->sides[1])];
}

/* A sparse piece between two dense clusters is a dip too. So clusters grow from their densest seams
 * down, as in a cluster tree, and such a piece joins only the first that reaches it. Densities are
 * compared as counts in equal balls, which needs no guess at a shape's dimension. */
static radial_status close_bridges(struct linking *l) {
    size_t *peaks = sets_new(l->ctx, l->model->k);
    l->radii = SCRATCH(l->ctx, double, l->model->k);
    for (size_t i = 0; i < 2 * l->seam_count; i++) {
        TRY(check_cancelled(l->ctx));
        size_t j = l->seams[i / 2].sides[i % 2];
        l->radii[j] = l->radii[j] > 0 ? l->radii[j] : ball_radius(l, j);
    }
    TRY(sort_seams(l, by_sparseness));
    size_t open = 0;
    for (const struct seam *seam = l->seams; seam < l->seams + l->seam_count; seam++) {
        size_t a = sets_root(peaks, seam->sides[0]);
        size_t b = sets_root(peaks, seam->sides[1]);
        size_t lower = sparser(l, a, b);
        size_t piece = sparser(l, seam->sides[0], seam->sides[1]);
        double radius = l->radii[piece];
        if (a != b && lower != piece &&
            weight_within(l, lower, radius) > BRIDGE_RATIO * weight_within(l, piece, radius))
            continue;
        peaks[lower] = lower == a ? b : a;
        l->seams[open++] = *seam;
    }
    l->seam_count = open;
    return RADIAL_OK;
}

radial_status link_components(radial_context *ctx, const struct subsample *sample,
                              const struct components *model, const struct partition *partition,
                              size_t least, struct linkage *out) {
    *out = (struct linkage){sets_new(ctx, model->k), model->k};
    struct pool mark = ctx->scratch;
    struct linking l = {ctx, sample, model, partition};
    TRY(find_seams(&l));
    TRY(close_necks(&l));
    TRY(test_groups(&l));
    TRY(close_bridges(&l));
    TRY(sort_seams(&l, by_dip));
    for (size_t i = 0; i < l.seam_count && out->count > least; i++) {
        size_t a = sets_root(out->clusters, l.seams[i].sides[0]);
        size_t b = sets_root(out->clusters, l.seams[i].sides[1]);
        out->count -= a != b;
        out->clusters[b] = a;
    }
    for (size_t j = 0; j < model->k; j++)
        out->clusters[j] = sets_root(out->clusters, j);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status limit_clusters(radial_context *ctx, const struct components *c, size_t most,
                             double least_weight, struct linkage *linkage) {
    size_t *clusters = linkage->clusters;
    double *weights = SCRATCH(ctx, double, c->k);
    TRY(ctx->status);
    for (size_t j = 0; j < c->k; j++)
        weights[clusters[j]] += c->weights[j];
    for (; linkage->count > 1; linkage->count--) {
        TRY(check_cancelled(ctx));
        size_t lightest = clusters[0];
        for (size_t j = 0; j < c->k; j++)
            lightest = weights[clusters[j]] < weights[lightest] ? clusters[j] : lightest;
        if (linkage->count <= most && weights[lightest] >= least_weight)
            break;
        size_t nearest = lightest;
        double least = INFINITY;
        for (size_t j = 0; j < c->k; j++)
            for (size_t i = 0; clusters[j] == lightest && i < c->k; i++) {
                double squared = squared_distance(c->d, c->means + j * c->d, c->means + i * c->d);
                if (clusters[i] != lightest && squared < least) {
                    least = squared;
                    nearest = clusters[i];
                }
            }
        weights[nearest] += weights[lightest];
        for (size_t j = 0; j < c->k; j++)
            clusters[j] = clusters[j] == lightest ? nearest : clusters[j];
    }
    return RADIAL_OK;
}
