/*
 * The inputs, in order of their standard deviations, are cut into groups wherever those leap: a
 * map's coordinates and a depth, say. At each cut, all the inputs below it may be stretched by one
 * factor. The factors are chosen in turn, by the likelihood on a sample.
 */
#include "rbf/interpolate/scaling.h"

#include "core/random.h"
#include "core/sort.h"

#include <float.h>

enum {
    SAMPLE = 192,   /* sites: twice as many chose little better, and half as many clearly worse */
    MOST_STEPS = 3, /* of a factor, beyond the one that levels the deviations */
    MOST_CUTS = 8   /* that are searched; any others keep their first guess */
};

/* Deviations within this factor of each other are never cut apart: it would change little. */
static const double LEAST_RATIO = 2;
/* Up to this one, the inputs may well be the sides of a map, so the first guess is no stretch. */
static const double MAP_RATIO = 20;
/* A change must divide the variance by a margin, which chance seldom does. A step away from the
 * levelling factor needs more, since one corner of a surface often has a grain of its own. */
static const double LEVELLING_MARGIN = 1.2, STEP_MARGIN = 2, STEP = 2.5;

/* Random sites show what changes across the whole, and one site's nearest show the finest detail.
 */
static radial_status draw_sample(struct rbf_job *job, const struct sites *sites, size_t count,
                                 size_t *chosen) {
    radial_context *ctx = job->fit.ctx;
    struct pool mark = ctx->scratch;
    struct random random = random_stream(job->options.fit.seed, 0);
    struct keyed *near = SCRATCH(ctx, struct keyed, sites->count);
    TRY(ctx->status);
    const double *middle = sites->x + random_below(&random, sites->count) * sites->d;
    for (size_t i = 0; i < sites->count; i++) {
        near[i].index = i;
        for (size_t a = 0; a < sites->d; a++)
            near[i].key += pow(sites->x[i * sites->d + a] - middle[a], 2) /
                           (job->profiles[a].variance + DBL_MIN);
    }
    TRY(sort_keyed(ctx, near, sites->count));
    for (size_t i = 0; i < count; i++) {
        size_t place = i < count / 2 ? i : i + random_below(&random, sites->count - i);
        chosen[i] = near[place].index;
        near[place] = near[i];
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

struct cut {
    double below;         /* the greatest deviation under it */
    double ratio;         /* of the next one to that */
    double stretch, best; /* of the inputs under it: on trial, and so far */
};

struct scaling {
    const struct global_job *job;
    size_t cut_count, sample_count, sample[SAMPLE];
    struct cut *cuts; /* from the top */
    double least;     /* the variance with their best stretches */
};

static radial_status find_cuts(struct scaling *s) {
    const struct rbf_job *job = s->job->job;
    size_t d = job->view.inputs;
    struct keyed *sorted = SCRATCH(job->fit.ctx, struct keyed, d);
    s->cuts = SCRATCH(job->fit.ctx, struct cut, d);
    TRY(job->fit.ctx->status);
    for (size_t a = 0; a < d; a++)
        sorted[a].key = sqrt(job->profiles[a].variance);
    TRY(sort_keyed(job->fit.ctx, sorted, d));
    for (size_t i = d - 1; i > 0 && sorted[i - 1].key > 0; i--) {
        double ratio = sorted[i].key / sorted[i - 1].key;
        if (ratio > LEAST_RATIO)
            s->cuts[s->cut_count++] =
                (struct cut){sorted[i - 1].key, ratio, ratio > MAP_RATIO ? ratio : 1};
    }
    return RADIAL_OK;
}

/* Returns whether any input is stretched. */
static bool set_units(const struct scaling *s) {
    bool is_stretched = false;
    for (size_t a = 0; a < s->job->sites->d; a++) {
        s->job->units[a] = 1;
        for (const struct cut *cut = s->cuts; cut < s->cuts + s->cut_count; cut++)
            if (sqrt(s->job->job->profiles[a].variance) <= cut->below)
                s->job->units[a] /= cut->stretch;
        is_stretched |= s->job->units[a] != 1;
    }
    return is_stretched;
}

/* Keeps the stretches on trial if they win by the margin, and else goes back to the best. */
static radial_status try_stretches(struct scaling *s, double margin) {
    radial_context *ctx = s->job->job->fit.ctx;
    struct pool mark = ctx->scratch;
    double variance = 0;
    set_units(s);
    TRY(global_variance(s->job, s->sample, s->sample_count, &variance));
    pool_rewind(&ctx->scratch, mark);
    bool wins = s->cuts->best == 0 || variance * margin < s->least; /* the first guess does */
    s->least = wins ? variance : s->least;
    for (struct cut *cut = s->cuts; cut < s->cuts + s->cut_count; cut++)
        cut->stretch = cut->best = wins ? cut->stretch : cut->best;
    return RADIAL_OK;
}

/* Tries the other of 1 and the levelling factor, and steps down or up from the latter. */
static radial_status choose_stretch(struct scaling *s, struct cut *cut) {
    cut->stretch = cut->best == 1 ? cut->ratio : 1;
    TRY(try_stretches(s, LEVELLING_MARGIN));
    double first = cut->best;
    for (int way = -1; way <= (first == 1 ? -1 : 1) && cut->best == first; way += 2)
        for (int steps = 1; steps <= MOST_STEPS; steps++) {
            double next = cut->ratio * pow(STEP, way * steps);
            if (next < LEAST_RATIO)
                break;
            cut->stretch = next;
            TRY(try_stretches(s, STEP_MARGIN));
            if (cut->best != next)
                break;
        }
    return RADIAL_OK;
}

radial_status choose_units(const struct global_job *job) {
    struct fit *fit = &job->job->fit;
    struct scaling s = {job, .sample_count = min_size(SAMPLE, job->sites->count)};
    TRY(find_cuts(&s));
    if (s.cut_count == 0)
        return RADIAL_OK;
    TRY(draw_sample(job->job, job->sites, s.sample_count, s.sample));
    TRY(try_stretches(&s, 1));
    if (s.cut_count > 1) { /* no one cut may gain until all are level */
        for (size_t c = 0; c < s.cut_count; c++)
            s.cuts[c].stretch = s.cuts[c].ratio;
        TRY(try_stretches(&s, LEVELLING_MARGIN));
    }
    for (size_t c = 0; c < min_size(s.cut_count, MOST_CUTS); c++)
        TRY(choose_stretch(&s, &s.cuts[c]));
    if (set_units(&s))
        fit_note(fit, "inputs_scaled", NULL,
                 "the inputs seem to be in different units, and were scaled; scale = false "
                 "keeps them as they are");
    return fit->ctx->status;
}
