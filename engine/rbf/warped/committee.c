#include "rbf/warped/committee.h"

#include "core/parallel.h"
#include "core/random.h"
#include "rbf/warped/unwarp.h"

#include <string.h>

enum { SLICE_COST = 1 << 28 }; /* multiply-adds of a learner between two looks at the clock */

struct member {
    struct learner learner;
    uint32_t *rows; /* of the cells, shuffled anew for each pass */
    size_t count, next;
    uint64_t draws; /* the state of its shuffles */
    float *kept;    /* the parameters that validation has accepted last */
};

struct warped {
    struct rbf_job *job;
    const struct folds *folds;
    size_t averaged;
    struct layout layout;
    struct member members[MOST_MEMBERS];
    struct workspace work[MOST_MEMBERS]; /* for each thread */
    size_t threads;
    float *cells, *validation; /* packed rows */
    /* The rate falls to 0 over the last `cooling` steps before step `end`. */
    size_t end, cooling;
    size_t round;             /* the next of the stream */
    size_t slice, kept_steps; /* in the next call, and behind the kept parameters */
    struct score latest, least, kept;
    double *outputs[2]; /* of the two members that each validation row is held out from */
};

struct warped_plan plan_warped(const struct rbf_job *job, size_t members, size_t budget) {
    size_t units = UNITS_FOR_QUANTITIES, cells = CELLS_FOR_QUANTITIES;
    if (job->classifies) {
        size_t more = job->view.targets - 2;
        units = min_size(MOST_LEARNER_UNITS, UNITS_FOR_TWO_CLASSES + UNITS_FOR_A_CLASS * more);
        cells = more ? CELLS_FOR_MANY_CLASSES : CELLS_FOR_TWO_CLASSES;
    }
    units = min_size(units, max_size(2 * FEWEST_UNITS, cells / job->view.inputs));
    units = min_size(budget, min_size(units, max_size(FEWEST_UNITS, job->view.rows / members)));
    return (struct warped_plan){units, min_size(members, budget / units), .pauses = true};
}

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
    struct warped *t = job;
    struct member *m = &t->members[index];
    uint32_t rows[BATCH_ROWS];
    for (size_t step = 0; step < t->slice; step++) {
        for (size_t i = 0; i < t->layout.batch; i++) {
            if (m->next == m->count)
                shuffle(m);
            rows[i] = m->rows[m->next++];
            __builtin_prefetch(t->cells + rows[i] * t->layout.axes.width);
        }
        double factor = fmin(1, (double)(t->end - m->learner.steps) / (double)t->cooling);
        learner_step(&m->learner, t->cells, rows, factor, &t->work[worker]);
        if (factor == 1 && m->learner.steps % REVIVAL_STEPS == 0)
            learner_revive(&m->learner, t->cells, rows, &t->work[worker]);
    }
}

static void validate_member(void *job, size_t index, size_t worker) {
    struct warped *t = job;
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

/* Gives every member the first `count` rows of the cells. */
static void share_rows(struct warped *t, size_t count) {
    for (size_t m = 0; m < t->folds->members; m++) {
        t->members[m].next = t->members[m].count = count;
        for (size_t i = 0; i < count; i++)
            t->members[m].rows[i] = (uint32_t)i;
    }
}

/* The rounds that it takes to load every row once. */
static size_t rounds_in_a_pass(const struct warped *t) {
    return (t->job->view.rows + t->folds->count - 1) / t->folds->count;
}

/* Where the rows outnumber the sample, each round loads another row from each of its runs. */
static radial_status load_rows(struct warped *t, size_t round, size_t *listed) {
    const struct folds *folds = t->folds;
    size_t rows = t->job->view.rows, longest = rounds_in_a_pass(t), count = 0;
    for (size_t i = 0, start = 0, end = 0; i < folds->count; i++, start = end) {
        size_t row = start + (round + (scramble(i) >> 40)) % longest;
        end = run_start(rows, folds->count, i + 1);
        if (row < end && !(folds->is_held[i] && row == folds->rows[i]))
            listed[count++] = row;
    }
    share_rows(t, count);
    return axes_pack(t->job->fit.ctx, &t->layout.axes, &t->job->view, listed, count, t->cells);
}

static void set_offsets(const struct axes *axes, const double *offsets, size_t rows, float *cells) {
    for (size_t i = 0; i < rows * axes->offsets; i++)
        cells[(i / axes->offsets + 1) * axes->width - axes->offsets + i % axes->offsets] =
            (float)offsets[i];
}

static radial_status pack_rows(struct warped *t, const double *offsets) {
    radial_context *ctx = t->job->fit.ctx;
    const struct folds *folds = t->folds;
    const struct axes *axes = &t->layout.axes;
    size_t held = folds->validation.rows;
    t->cells = packed_rows_new(ctx, axes, folds->count);
    t->validation = packed_rows_new(ctx, axes, held);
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
    double steps = USUAL_STEPS * pow(fmax(1, (double)l->rows / USUAL_ROWS), ROWS_POWER);
    steps = fmin(MOST_EPOCHS * epoch, steps) *
            sqrt(fmin(1, USUAL_AXES / (double)(l->axes.d + l->outputs)));
    steps = fmax(LEAST_EPOCHS * epoch, steps);
    return max_size(FEWEST_STEPS, (size_t)steps);
}

static radial_status start_member(struct warped *t, struct member *m) {
    return learner_new(t->job->fit.ctx, &t->layout, t->cells, m->rows, m->count, m->draws, t->work,
                       &m->learner);
}

static radial_status begin(struct warped *t, struct warped_plan plan) {
    struct rbf_job *job = t->job;
    radial_context *ctx = job->fit.ctx;
    const struct folds *folds = t->folds;
    struct layout *l = &t->layout;
    size_t rows = job->view.rows - (folds->count - folds->sizes[0]);
    TRY(axes_new(job, plan.units > 0, plan.offsets != NULL, &l->axes));
    TRY(layout_finish(job, plan.units, rows, l));
    TRY(pack_rows(t, plan.offsets));
    TRY(score_new(ctx, l->loss, &folds->validation, &t->latest));
    TRY(score_new(ctx, l->loss, &folds->validation, &t->least));
    TRY(score_new(ctx, l->loss, &folds->validation, &t->kept));
    t->least.value = INFINITY;
    t->threads = min_size(ctx->threads, folds->members);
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
        TRY(start_member(t, m));
    }
    return RADIAL_OK;
}

static size_t steps_done(const struct warped *t) {
    return t->members[0].learner.steps;
}

static radial_status take_steps(struct warped *t, size_t steps) {
    struct fit *fit = &t->job->fit;
    size_t most = max_size(1, SLICE_COST / (3 * t->layout.batch * t->layout.count));
    for (steps = min_size(steps, t->end - steps_done(t)); steps > 0 && !fit->stopped;
         steps -= t->slice) {
        t->slice = min_size(steps, most);
        parallel_for(t->threads, t->folds->members, train_slice, t);
        TRY(fit_poll(fit));
    }
    return RADIAL_OK;
}

static void keep(struct warped *t) {
    t->kept_steps = steps_done(t);
    for (size_t m = 0; m < t->folds->members; m++)
        memcpy(t->members[m].kept, t->members[m].learner.adam.averages,
               t->layout.count * sizeof(float));
}

/* Keeps the members' parameters, unless their mean is worse than the best so far by more than
 * chance. A few wild rows would otherwise end the training early. */
static bool validate(struct warped *t) {
    const struct view *rows = &t->folds->validation;
    parallel_for(t->threads, t->folds->members, validate_member, t);
    score_pair(&t->latest, t->outputs[0], t->outputs[1], t->averaged);
    if (t->latest.value < t->least.value) {
        t->least.value = t->latest.value;
        memcpy(t->least.outputs, t->latest.outputs, rows->rows * rows->targets * sizeof(double));
    } else if (!(score_margin(&t->least, &t->latest) < BY_CHANCE)) {
        return false;
    }
    struct score former = t->kept;
    t->kept = t->latest;
    t->latest = former;
    keep(t);
    return true;
}

static radial_status train_on_sample(struct warped *t) {
    size_t round = max_size(ROUND_STEPS, t->folds->sizes[0] / t->layout.batch);
    while (steps_done(t) < min_size(t->end, t->kept_steps * 3 / 2 + SPARE_ROUNDS * round) &&
           !t->job->fit.stopped) {
        TRY(take_steps(t, round));
        validate(t);
    }
    return RADIAL_OK;
}

/* Loading a row costs about as much as a step on it, so each is loaded at most twice. */
static radial_status train_on_stream(struct warped *t, size_t until_step) {
    size_t *listed = SCRATCH(t->job->fit.ctx, size_t, t->folds->count);
    size_t epochs = t->end * t->layout.batch / t->layout.rows;
    size_t rounds = (epochs >= 2 ? 2 : 1) * rounds_in_a_pass(t);
    TRY(t->job->fit.ctx->status);
    while (t->round < rounds && steps_done(t) < until_step && !t->job->fit.stopped) {
        TRY(load_rows(t, t->round++, listed));
        TRY(take_steps(t, t->end / rounds + 1));
        validate(t);
    }
    return RADIAL_OK;
}

radial_status warped_search(struct rbf_job *job, const struct folds *folds, struct warped_plan plan,
                            struct warped **out) {
    radial_context *ctx = job->fit.ctx;
    struct warped *t = *out = SCRATCH(ctx, struct warped, 1);
    TRY(ctx->status);
    *t = (struct warped){job, folds, plan.averaged};
    TRY(begin(t, plan));
    if (!validate(t))
        return fail(ctx, RADIAL_NUMERIC, "the data's scale is too extreme to train on");
    t->end = count_steps(&t->layout);
    t->cooling = t->end / 2;
    if (rounds_in_a_pass(t) == 1)
        return train_on_sample(t);
    return train_on_stream(t, plan.pauses ? min_size(t->end / 2, (size_t)USUAL_STEPS) : SIZE_MAX);
}

radial_status warped_resume(struct warped *t) {
    return train_on_stream(t, SIZE_MAX);
}

radial_status warped_refit(struct warped *t) {
    size_t steps = (size_t)(REFIT_PART * (double)t->kept_steps);
    if (rounds_in_a_pass(t) > 1) /* it has streamed nearly all the rows */
        return RADIAL_OK;
    share_rows(t, t->folds->count);
    for (size_t i = 0; i < t->folds->members; i++) {
        struct member *m = &t->members[i];
        memcpy(m->learner.adam.values, m->kept, t->layout.count * sizeof(float));
        memcpy(m->learner.adam.averages, m->kept, t->layout.count * sizeof(float));
        shuffle(m);
        if (t->kept_steps == 0) /* nothing improved on the start, such as Fisher's discriminant */
            TRY(start_member(t, m));
    }
    t->end = steps_done(t) + steps;
    t->cooling = steps * 3 / 2;
    TRY(take_steps(t, steps));
    keep(t);
    return RADIAL_OK;
}

struct score warped_score(const struct warped *t) {
    return t->kept;
}

radial_status warped_network(const struct warped *t, struct network *out) {
    float *values[MOST_MEMBERS];
    for (size_t m = 0; m < t->folds->members; m++)
        values[m] = t->members[m].kept;
    return learners_network(t->job->fit.ctx, &t->layout, values, t->averaged, out);
}
