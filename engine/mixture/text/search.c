/* Propose the best split of any class, refit, and go on while that pays; then merge back down. */
#include "mixture/text/search.h"

#include "core/argmax.h"
#include "core/linalg.h"
#include "core/random.h"
#include "mixture/em/expect.h"
#include "mixture/text/family.h"
#include "mixture/text/pairs.h"

#include <string.h>

struct record {
    struct classes classes;       /* k is 0 if the size has not been tried */
    double fit, labels, evidence; /* F, H and the evidence */
};

struct search {
    struct mixture_job *job;
    radial_context *ctx;
    const struct mixed_rows *rows;
    struct class_goal goal;
    struct random random;
    struct record *records; /* by size */
    size_t largest;
    double *r;      /* room for the responsibilities of one more than the most classes */
    double numbers; /* their log-likelihood with one class */
    bool arbitrary; /* no columns depend on each other, so EM would only blur the cuts for k */
};

size_t rows_of_class(const struct mixed_rows *rows, const double *responsibilities, size_t k,
                     size_t chosen, size_t *list) {
    size_t stride = responsibility_stride(rows);
    size_t count = 0;
    for (size_t t = 0; t < rows->view.rows; t++) {
        const double *r = responsibilities + t;
        if (r[chosen * stride] * (double)k > 0.99 && argmax(r, k, stride) == chosen)
            list[count++] = t;
    }
    return count;
}

/* Whether only `k` calls for more classes, which then get a single step of EM. */
static bool is_hasty(const struct search *s) {
    return s->arbitrary || s->job->fit.stopped;
}

static double *responsibilities_new(radial_context *ctx, const struct mixed_rows *rows, size_t k) {
    return SCRATCH(ctx, double, (k * responsibility_stride(rows)));
}

static radial_status refit(radial_context *ctx, const struct mixed_rows *rows, size_t k,
                           const double *responsibilities, size_t steps, struct classes *out) {
    TRY(classes_new(ctx, rows, k, &tied_family, false, out));
    TRY(classes_gather(ctx, out, responsibilities));
    return classes_iterate(ctx, out, steps, SEARCH_TOLERANCE);
}

/* The log-likelihood of the numbers alone. */
static radial_status measure_numbers(radial_context *ctx, const struct classes *c, double *out) {
    struct moments sums = {0};
    if (c->gaussians.d > 0)
        TRY(expect(ctx, &c->rows->view, &c->gaussians, (struct expect_options){.no_moments = true},
                   &sums));
    *out = sums.log_likelihood;
    return RADIAL_OK;
}

/* Sets F, without the numbers' own gain taken off, H and the evidence. */
static radial_status score(radial_context *ctx, struct record *record) {
    struct classes *c = &record->classes;
    TRY(classes_log_evidence(ctx, c, &record->fit));
    record->labels = classes_label_entropy(c);
    record->evidence = record->fit - record->labels + c->entropy -
                       (double)(c->k - 1) / 2 * log1p(c->rows->view.weight);
    return RADIAL_OK;
}

static radial_status fit_one_class(radial_context *ctx, const struct mixed_rows *rows,
                                   struct record *out) {
    TRY(classes_new(ctx, rows, 1, &tied_family, false, &out->classes));
    TRY(classes_expect(ctx, &out->classes, NULL));
    TRY(classes_estimate(ctx, &out->classes));
    return score(ctx, out);
}

/* Halves the rows across a random direction, which tends to lie along their principal axis. */
static radial_status cut_at_random(struct search *s, const struct mixed_rows *rows, double *r) {
    size_t n = rows->view.rows;
    double *by_slot = SCRATCH(s->ctx, double, slot_count(rows));
    double *other = r + responsibility_stride(rows);
    TRY(s->ctx->status);
    for (size_t slot = MISSING_SLOT + 1; slot < slot_count(rows); slot++)
        by_slot[slot] = random_normal(&s->random);
    memset(r, 0, n * sizeof *r);
    for (size_t a = 0; a < rows->view.inputs; a++) {
        double slope = random_normal(&s->random) * M_SQRT1_2;
        for (size_t t = 0; t < n; t++)
            r[t] += slope * gathered_cells(&rows->view, a)[t];
    }
    double mean = 0;
    for (size_t t = 0; t < n; t++) {
        for (size_t text = 0; text < rows->texts; text++)
            r[t] += by_slot[rows->slots[t * rows->texts + text]];
        mean += r[t] / (double)n;
    }
    for (size_t t = 0; t < n; t++) {
        double start = is_hasty(s) ? 1 : FIRST_RESPONSIBILITY;
        r[t] = r[t] > mean ? start : 1 - start;
        other[t] = 1 - r[t];
    }
    return RADIAL_OK;
}

/* Gives the gain of the best split of the listed rows, and each one's part in the first half. */
static radial_status propose_split(struct search *s, const size_t *list, size_t count,
                                   size_t starts, double *parts, double *gain) {
    radial_context *ctx = s->ctx;
    struct pool mark = ctx->scratch;
    struct mixed_rows rows;
    struct record one;
    struct record two = {.classes.log_likelihood = -INFINITY};
    TRY(mixed_rows_gather(ctx, s->rows, list, count, &rows));
    double *r = responsibilities_new(ctx, &rows, 2);
    TRY(fit_one_class(ctx, &rows, &one));
    for (size_t i = 0; i < starts; i++) {
        struct classes halves;
        TRY(cut_at_random(s, &rows, r));
        TRY(refit(ctx, &rows, 2, r, is_hasty(s) ? 1 : SPLIT_STEPS, &halves));
        if (i == 0 || halves.log_likelihood > two.classes.log_likelihood)
            two.classes = halves;
    }
    TRY(classes_expect(ctx, &two.classes, r));
    TRY(score(ctx, &two));
    /* Where no split has any evidence, the best is the one that parts the most rows. */
    *gain = s->arbitrary ? two.labels : two.evidence - one.evidence + 1e-3 * two.labels;
    for (size_t t = 0; t < count; t++)
        parts[list[t]] = r[t];
    pool_rewind(&ctx->scratch, mark);
    return fit_poll(&s->job->fit);
}

/* Refits from the responsibilities, and keeps the result if it is the best of its size. */
static radial_status try_size(struct search *s, size_t k, const double *responsibilities) {
    radial_context *ctx = s->ctx;
    struct record record;
    double numbers = 0;
    TRY(refit(ctx, s->rows, k, responsibilities, is_hasty(s) ? 1 : CLASS_STEPS, &record.classes));
    TRY(score(ctx, &record)); /* which leaves the irrelevant columns out of the last steps */
    TRY(classes_iterate(ctx, &record.classes, is_hasty(s) ? 0 : CLASS_STEPS, SEARCH_TOLERANCE));
    TRY(score(ctx, &record));
    TRY(measure_numbers(ctx, &record.classes, &numbers));
    record.fit -= fmax(0, numbers - s->numbers);
    record.evidence -= fmax(0, numbers - s->numbers);
    if (!s->records[k].classes.k || record.evidence > s->records[k].evidence)
        s->records[k] = record;
    s->largest = max_size(s->largest, k);
    return fit_poll(&s->job->fit);
}

/* Splits the most promising classes of the largest model. Does nothing if none has the rows. */
static radial_status grow(struct search *s) {
    radial_context *ctx = s->ctx;
    size_t k = s->largest;
    size_t n = s->rows->view.rows;
    size_t stride = responsibility_stride(s->rows);
    size_t wanted = min_size(s->goal.most, k + max_size(1, is_hasty(s) ? k : k / SPLITS_TOGETHER));
    size_t starts = is_hasty(s)                  ? 1
                    : s->job->options.starts     ? s->job->options.starts
                    : k == 1 && s->goal.clusters ? FIRST_STARTS
                                                 : STARTS;
    double *r = memset(s->r, 0, (wanted + 1) * stride * sizeof *r);
    double *gains = SCRATCH(ctx, double, k);
    size_t *list = SCRATCH(ctx, size_t, n + k + 1);
    TRY(classes_expect(ctx, &s->records[k].classes, r));
    double *parts = r + wanted * stride;
    size_t *ends = list + n + 1;
    for (size_t j = 0; j < k; j++) {
        size_t count = rows_of_class(s->rows, r, k, j, list + (j ? ends[j - 1] : 0));
        ends[j] = (j ? ends[j - 1] : 0) + count;
        gains[j] = -INFINITY;
        if (s->job->fit.stopped && k >= s->goal.least)
            return RADIAL_OK;
        if (count >= (k < s->goal.least ? 2 : LEAST_SPLIT_ROWS))
            TRY(propose_split(s, list + ends[j] - count, count, starts, parts, &gains[j]));
    }
    size_t made = k;
    for (; made < wanted; made++) {
        size_t best = argmax(gains, k, 1);
        if (isinf(gains[best]))
            break;
        gains[best] = -INFINITY;
        for (size_t i = best ? ends[best - 1] : 0; i < ends[best]; i++) {
            double *own = r + best * stride + list[i];
            r[made * stride + list[i]] = *own * parts[list[i]];
            *own *= 1 - parts[list[i]];
        }
    }
    return made > k ? try_size(s, made, r) : RADIAL_OK;
}

/* Joins the two of k classes whose responsibilities are most alike. */
static radial_status shrink(struct search *s, size_t k) {
    size_t stride = responsibility_stride(s->rows);
    size_t n = s->rows->view.rows;
    double *r = s->r;
    double *norms = SCRATCH(s->ctx, double, k);
    TRY(classes_expect(s->ctx, &s->records[k].classes, r));
    size_t kept = 0;
    size_t dropped = 1;
    double most = -1;
    for (size_t a = 0; a < k; a++) {
        norms[a] = sqrt(dot(n, r + a * stride, r + a * stride)) + 1e-100;
        for (size_t b = 0; b < a; b++) {
            double cosine = dot(n, r + a * stride, r + b * stride) / (norms[a] * norms[b]);
            if (cosine > most) {
                most = cosine;
                kept = b;
                dropped = a;
            }
        }
    }
    for (size_t t = 0; t < n; t++) {
        r[kept * stride + t] += r[dropped * stride + t];
        r[dropped * stride + t] = r[(k - 1) * stride + t];
    }
    return try_size(s, k - 1, r);
}

static size_t densest_size(const struct search *s) {
    size_t best = 1;
    for (size_t k = 2; k <= s->largest; k++)
        if (s->records[k].classes.k && s->records[k].evidence > s->records[best].evidence)
            best = k;
    return best;
}

static size_t best_size(const struct search *s, double price, double overlap_price) {
    const struct record *records = s->records;
    size_t densest = densest_size(s);
    if (!s->goal.clusters)
        return densest;
    double redundancy = s->goal.redundancy;
    for (size_t k = 2; k <= densest; k++)
        if (records[k].classes.k && records[k].evidence > records[1].evidence)
            redundancy = fmax(redundancy, (records[k].fit - records[1].fit) / records[k].labels);
    const struct record *best = &records[1];
    for (const struct record *next = best + 1; next <= records + densest; next++) {
        double labels = next->labels - best->labels;
        /* One class has no entropy to compare with. */
        double overlap =
            best > records + 1 ? fmax(next->classes.entropy - best->classes.entropy, 0) : 0;
        if (next->classes.k &&
            next->fit - best->fit > redundancy * (price * labels + overlap_price * overlap) &&
            next->evidence - best->evidence > LEAST_GAIN * labels)
            best = next;
    }
    return (size_t)(best - records);
}

/* Where the columns are independent within the classes, the evidence peaks at about their number.
 */
static size_t choose_size(const struct search *s) {
    size_t best = best_size(s, PRICE, 0);
    return densest_size(s) >= best + PATIENCE ? best_size(s, DIFFUSE_PRICE, OVERLAP_PRICE) : best;
}

static bool is_supported(const struct search *s, size_t k, struct dependence dependence) {
    const struct record *record = &s->records[k];
    double gain = record->evidence - s->records[1].evidence;
    size_t relevant = 0;
    for (size_t text = 0; text < s->rows->texts; text++)
        relevant += !isinf(record->classes.strengths[text]);
    if (!s->goal.clusters)
        return gain > 0;
    if (relevant < 2)
        return !s->goal.shaped && !s->goal.among_others && gain > LEAST_LONE_GAIN * record->labels;
    return gain > LEAST_GAIN * record->labels &&
           (!s->goal.among_others ||
            gain > PAIR_MARGIN * dependence.strongest * s->rows->view.weight);
}

static radial_status explore(struct search *s) {
    struct fit *fit = &s->job->fit;
    size_t limit = fit_iterations(fit, SIZE_MAX);
    for (size_t before = 0; before < s->largest && s->largest < s->goal.most;) {
        size_t best = best_size(s, PRICE, 0);
        bool enough = s->largest >= best + (s->goal.clusters ? PATIENCE + best / 4 : 1) ||
                      fit->stopped || fit->iterations >= limit;
        if (enough && s->largest >= s->goal.least)
            break;
        before = s->largest;
        TRY(grow(s));
        if (s->goal.whole && fit->iterations < limit)
            TRY(fit_step(fit, s->largest,
                         s->records[s->largest].classes.log_likelihood / s->rows->view.weight));
    }
    for (size_t k = s->largest;
         k > 2 && k > s->goal.least && k >= best_size(s, PRICE, 0) && !fit->stopped; k--)
        TRY(shrink(s, k));
    return RADIAL_OK;
}

static void report_candidates(const struct search *s) {
    for (size_t k = s->goal.least; k <= s->largest; k++) {
        const struct record *record = &s->records[k];
        if (!record->classes.k)
            continue;
        struct branch candidate = add_record(s->job->fit.candidates, NULL);
        add_count(candidate, "k", k);
        add_number(candidate, "score", record->evidence / s->rows->view.weight);
        add_number(candidate, "redundancy",
                   record->labels > 0 ? (record->fit - s->records[1].fit) / record->labels : 0);
    }
}

radial_status search_classes(struct mixture_job *job, struct mixed_rows *rows,
                             struct class_goal goal, struct class_result *out) {
    radial_context *ctx = job->fit.ctx;
    uint64_t seed = job->options.fit.seed;
    struct dependence dependence;
    *out = (struct class_result){1};
    TRY(mixed_rows_rank(ctx, rows, seed));
    enum muting muting = !goal.clusters                     ? MUTE_NONE
                         : goal.among_others || goal.shaped ? MUTE_ALL
                                                            : MUTE_UNLESS_ALONE;
    TRY(screen_columns(ctx, rows, seed, muting, &dependence));
    goal.most = dependence.related_texts > 0 ? goal.most : goal.least;
    struct search s = {job,
                       ctx,
                       rows,
                       goal,
                       random_stream(seed, rows->view.rows),
                       SCRATCH(ctx, struct record, goal.most + 1),
                       1,
                       .arbitrary = dependence.related_texts == 0};
    s.r = pool_raw(ctx, &ctx->scratch, (goal.most + 1) * responsibility_stride(rows), sizeof *s.r);
    TRY(ctx->status);
    TRY(fit_one_class(ctx, rows, &s.records[1]));
    TRY(measure_numbers(ctx, &s.records[1].classes, &s.numbers));
    TRY(explore(&s));
    if (goal.whole)
        report_candidates(&s);
    size_t k = max_size(choose_size(&s), min_size(goal.least, s.largest));
    out->supported = k > 1 && !s.arbitrary && is_supported(&s, k, dependence);
    if (k == 1 || (!out->supported && goal.least == 1))
        return ctx->status;
    out->k = k;
    out->responsibilities = s.r;
    return classes_expect(ctx, &s.records[k].classes, out->responsibilities);
}
