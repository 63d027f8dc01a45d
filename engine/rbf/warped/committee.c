#include "rbf/warped/committee.h"

#include "core/parallel.h"
#include "core/random.h"
#include "rbf/warped/unwarp.h"

#include <string.h>

/* Unless it stops early, a learner takes this many steps on up to USUAL_ROWS, and more by the root
 * of the rows beyond; but within these passes over the rows. Thrice the steps gain under 1%. */
static const double USUAL_STEPS = 1600, USUAL_ROWS = 5000, LEAST_EPOCHS = 2, MOST_EPOCHS = 100;
/* Beyond these axes and outputs, the steps are fewer by the root of their number. */
static const double USUAL_AXES = 128;
static const double BY_CHANCE = 0.7; /* standard errors */
enum {
    FEWEST_STEPS = 320,  /* in which the parameters can get anywhere, however few the rows */
    ROUND_STEPS = 16,    /* the fewest between two validations */
    PATIENCE = 5,        /* rounds without a gain, beyond half as many as led to the best */
    SLICE_COST = 1 << 28 /* multiply-adds of a learner between two looks at the clock */
};

struct member {
    struct learner learner;
    uint32_t *rows; /* of the cells, shuffled anew for each pass */
    size_t count, next;
    uint64_t draws; /* the state of its shuffles */
    float *kept;    /* the parameters that validation has accepted last */
};

struct training {
    struct rbf_job *job;
    const struct folds *folds;
    struct layout layout;
    struct member members[MOST_MEMBERS];
    struct workspace work[MOST_MEMBERS]; /* for each thread */
    size_t threads;
    float *cells, *validation; /* packed rows */
    size_t *listed;            /* the job's rows in `cells`, where it has more than those hold */
    size_t steps, slice;       /* of each member: in all, and in the next call */
    struct score latest, least;
    double *outputs[2]; /* of the two members that each validation row is held out from */
};

static void shuffle(struct member *m) {
    for (size_t i = m->count; i > 1; i--) {
        size_t j = (scramble(m->draws++) >> 32) * i >> 32;
        uint32_t row = m->rows[j];
        m->rows[j] = m->rows[i - 1];
        m->rows[i - 1] = row;
    }
    m->next = 0;
}

static void train_slice(void *job, size_t index, size_t worker) {
    struct training *t = job;
    struct member *m = &t->members[index];
    uint32_t rows[BATCH_ROWS];
    for (size_t step = 0; step < t->slice; step++) {
        for (size_t i = 0; i < t->layout.batch; i++) {
            if (m->next == m->count)
                shuffle(m);
            rows[i] = m->rows[m->next++];
            __builtin_prefetch(t->cells + rows[i] * t->layout.axes.width);
        }
        learner_step(&m->learner, t->cells, rows, (double)m->learner.steps / (double)t->steps,
                     &t->work[worker]);
    }
}

static void validate_member(void *job, size_t index, size_t worker) {
    struct training *t = job;
    const struct layout *l = &t->layout;
    for (size_t which = 0; which < 2; which++) {
        size_t block = (index + t->folds->members - which) % t->folds->members;
        size_t first = block_start(t->folds, block);
        learner_outputs(l, t->members[index].learner.adam.averages,
                        t->validation + first * l->axes.width,
                        block_start(t->folds, block + 1) - first, &t->work[worker],
                        t->outputs[which] + first * l->columns);
    }
}

/* The rounds that it takes to load every row once. */
static size_t rounds_in_a_pass(const struct training *t) {
    return (t->job->view.rows + t->folds->count - 1) / t->folds->count;
}

/* Where the rows outnumber the sample, each round loads another row from each of its runs. */
static radial_status load_rows(struct training *t, size_t round) {
    const struct folds *folds = t->folds;
    size_t rows = t->job->view.rows, longest = rounds_in_a_pass(t), count = 0;
    for (size_t i = 0, start = 0, end = 0; i < folds->count; i++, start = end) {
        size_t row = start + (round + (scramble(i) >> 40)) % longest;
        end = run_start(rows, folds->count, i + 1);
        if (row < end && !(folds->is_held[i] && row == folds->rows[i]))
            t->listed[count++] = row;
    }
    for (size_t m = 0; m < folds->members; m++) {
        t->members[m].next = t->members[m].count = count;
        for (size_t i = 0; i < count; i++)
            t->members[m].rows[i] = (uint32_t)i;
    }
    return axes_pack(t->job->fit.ctx, &t->layout.axes, &t->job->view, t->listed, count, t->cells);
}

static void set_offsets(const struct axes *axes, const double *offsets, size_t rows, float *cells) {
    for (size_t i = 0; i < rows * axes->offsets; i++)
        cells[(i / axes->offsets + 1) * axes->width - axes->offsets + i % axes->offsets] =
            (float)offsets[i];
}

static radial_status pack_rows(struct training *t, const double *offsets) {
    radial_context *ctx = t->job->fit.ctx;
    const struct folds *folds = t->folds;
    const struct axes *axes = &t->layout.axes;
    size_t held = folds->validation.rows;
    t->cells = SCRATCH(ctx, float, (folds->count * axes->width));
    t->validation = SCRATCH(ctx, float, (held * axes->width));
    TRY(axes_pack(ctx, axes, &t->job->view, folds->count < t->job->view.rows ? folds->rows : NULL,
                  folds->count, t->cells));
    set_offsets(axes, offsets, folds->count, t->cells);
    for (size_t i = 0; i < held; i++)
        memcpy(t->validation + i * axes->width, t->cells + folds->held[i] * axes->width,
               axes->width * sizeof(float));
    return RADIAL_OK;
}

static size_t count_steps(const struct layout *l) {
    double epoch = (double)l->rows / (double)l->batch;
    double steps = USUAL_STEPS * sqrt(fmax(1, (double)l->rows / USUAL_ROWS));
    steps = fmin(MOST_EPOCHS * epoch, steps) *
            sqrt(fmin(1, USUAL_AXES / (double)(l->axes.d + l->outputs)));
    steps = fmax(LEAST_EPOCHS * epoch, steps);
    return max_size(FEWEST_STEPS, (size_t)steps);
}

static radial_status begin(struct training *t, struct warped_plan plan) {
    struct rbf_job *job = t->job;
    radial_context *ctx = job->fit.ctx;
    const struct folds *folds = t->folds;
    struct layout *l = &t->layout;
    size_t rows =
        (plan.is_pilot ? folds->count : job->view.rows) - (folds->count - folds->sizes[0]);
    TRY(axes_new(job, plan.units > 0, plan.offsets != NULL, &l->axes));
    TRY(layout_finish(job, plan.units, rows, l));
    TRY(pack_rows(t, plan.offsets));
    t->steps = plan.is_pilot ? (size_t)USUAL_STEPS : count_steps(l);
    t->threads = min_size(ctx->threads, folds->members);
    t->listed =
        rounds_in_a_pass(t) > 1 && !plan.is_pilot ? SCRATCH(ctx, size_t, folds->count) : NULL;
    for (size_t i = 0; i < 2; i++)
        t->outputs[i] = SCRATCH(ctx, double, (folds->validation.rows * l->columns));
    for (size_t i = 0; i < t->threads; i++)
        TRY(workspace_new(ctx, l, &t->work[i]));
    struct random random = random_stream(job->options.fit.seed, 5);
    for (size_t i = 0; i < folds->members; i++) {
        struct member *m = &t->members[i];
        *m = (struct member){
            .rows = pool_copy(ctx, &ctx->scratch, folds->places[i], folds->count, sizeof *m->rows),
            .count = folds->sizes[i],
            .draws = random_bits(&random),
            .kept = SCRATCH(ctx, float, l->count)};
        TRY(learner_new(ctx, l, t->cells, m->rows, m->count, m->draws, t->work, &m->learner));
    }
    return RADIAL_OK;
}

static radial_status train_round(struct training *t, size_t round) {
    struct fit *fit = &t->job->fit;
    if (t->listed)
        TRY(load_rows(t, round));
    size_t batch = t->layout.batch, done = t->members[0].learner.steps;
    size_t left = min_size(max_size(ROUND_STEPS, t->members[0].count / batch), t->steps - done);
    size_t most = max_size(1, SLICE_COST / (3 * batch * t->layout.count));
    for (; left > 0 && !fit->stopped; left -= t->slice) {
        t->slice = min_size(left, most);
        parallel_for(t->threads, t->folds->members, train_slice, t);
        TRY(fit_poll(fit));
    }
    return RADIAL_OK;
}

/* Keeps the members' parameters, whose score becomes `kept`, unless their mean is worse than the
 * best so far by more than chance. A few wild rows would otherwise end the training early. */
static bool validate(struct training *t, size_t averaged, struct score *kept) {
    const struct view *rows = &t->folds->validation;
    parallel_for(t->threads, t->folds->members, validate_member, t);
    score_pair(&t->latest, t->outputs[0], t->outputs[1], averaged);
    if (t->latest.value < t->least.value) {
        t->least.value = t->latest.value;
        memcpy(t->least.outputs, t->latest.outputs, rows->rows * rows->targets * sizeof(double));
    } else if (!(score_margin(&t->least, &t->latest) < BY_CHANCE)) {
        return false;
    }
    struct score former = *kept;
    *kept = t->latest;
    t->latest = former;
    for (size_t m = 0; m < t->folds->members; m++)
        memcpy(t->members[m].kept, t->members[m].learner.adam.averages,
               t->layout.count * sizeof(float));
    return true;
}

radial_status train_warped(struct rbf_job *job, const struct folds *folds, struct warped_plan plan,
                           struct network *net, struct score *score) {
    radial_context *ctx = job->fit.ctx;
    struct training t = {job, folds};
    TRY(begin(&t, plan));
    TRY(score_new(ctx, t.layout.loss, &folds->validation, score));
    TRY(score_new(ctx, t.layout.loss, &folds->validation, &t.latest));
    TRY(score_new(ctx, t.layout.loss, &folds->validation, &t.least));
    t.least.value = INFINITY;
    if (!validate(&t, plan.averaged, score))
        return fail(ctx, RADIAL_NUMERIC, "the data's scale is too extreme to train on");
    size_t best = 0, round = 0;
    for (; t.members[0].learner.steps < t.steps && !job->fit.stopped &&
           (t.listed || round < best + best / 2 + PATIENCE);
         round++) {
        TRY(train_round(&t, round));
        best = validate(&t, plan.averaged, score) ? round + 1 : best;
    }
    float *values[MOST_MEMBERS];
    for (size_t m = 0; m < folds->members; m++)
        values[m] = t.members[m].kept;
    return learners_network(ctx, &t.layout, values, plan.averaged, net);
}
