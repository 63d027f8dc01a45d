#include "rbf/train/ridge.h"

#include "core/linalg.h"
#include "data/sweep.h"
#include "kernels/products.h"

#include <string.h>

/* Relative to the sums, which are themselves no more exact than this. */
static const double ROUNDING = 4e-15;
static const double FIRST_PENALTY = 1e-5, LEAST_PENALTY = 1e-16, MOST_PENALTY = 1e3;
enum { EVIDENCE_STEPS = 8 };
/* In multiply-adds: what is done between two looks at the clock, which is also what may be done
 * after a limit of up to a second. A core takes about a tenth of a second over it. */
static const double MOMENT = 3e9, MOMENTS_IN_A_LIMIT = 5;

radial_status ridge_new(struct fit *fit, const struct view *view, const struct profile *inputs,
                        bool classifies, double amount, struct ridge *out) {
    radial_context *ctx = fit->ctx;
    *out = (struct ridge){fit, inputs, !isnan(amount), classifies ? view->targets : 1,
                          SCRATCH(ctx, struct penalty, view->targets)};
    TRY(ctx->status);
    for (size_t o = 0; o < view->targets; o++)
        out->penalties[o] = out->fixed ? (struct penalty){amount / view->weight}
                                       : (struct penalty){FIRST_PENALTY, FIRST_PENALTY};
    return RADIAL_OK;
}

void design_tile(const struct layer *layer, enum isa isa, const struct tile *tile, double *terms,
                 double *slopes) {
    layer_activations(layer, isa, 0, layer->units, tile, terms, slopes);
    double *tail = terms + layer->units * TILE_STRIDE;
    for (size_t t = 0; t < tile->padded && layer->tail >= TAIL_CONSTANT; t++)
        tail[t] = 1;
    if (layer->tail == TAIL_LINEAR)
        memcpy(tail + TILE_STRIDE, tile->x, layer->d * TILE_STRIDE * sizeof *tail);
}

void add_products(enum isa isa, const struct tile *tile, size_t count, double *columns,
                  double *sums) {
    double roots[TILE_ROWS];
    bool weighted = false;
    for (size_t t = 0; t < tile->padded; t++) {
        weighted |= tile->w[t] != 1;
        roots[t] = tile->w[t] == 1 ? 1 : sqrt(tile->w[t]);
    }
    if (weighted)
        products_kernels(isa)->weigh(count, tile->padded, roots, columns, columns);
    products_kernels(isa)->gram(count, count, tile->padded, columns, columns, true, sums, count);
}

struct summing {
    struct layer layer;
    enum isa isa;
    size_t terms;
    double *minus_prior; /* outputs x terms, or NULL */
};

static void sum_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct summing *s = job;
    double *targets = work + s->terms * TILE_STRIDE;
    design_tile(&s->layer, s->isa, tile, work, NULL);
    memcpy(targets, tile->y, s->layer.outputs * TILE_STRIDE * sizeof *targets);
    if (s->minus_prior)
        products_kernels(s->isa)->combine(s->layer.outputs, s->terms, s->minus_prior, s->terms,
                                          tile->padded, work, true, targets);
    add_products(s->isa, tile, s->terms + s->layer.outputs, work, sums);
}

radial_status sum_normal_equations(struct fit *fit, const struct view *view,
                                   const struct network *net, const double *prior,
                                   double afterwards, double *products, bool *finished) {
    radial_context *ctx = fit->ctx;
    struct pool mark = ctx->scratch;
    size_t terms = network_terms(net), n = terms + net->outputs;
    struct summing s = {
        .isa = ctx->isa, terms, prior ? SCRATCH(ctx, double, terms * net->outputs) : NULL};
    TRY(layer_prepare(ctx, &ctx->scratch, net, NULL, &s.layer));
    for (size_t i = 0; prior && i < terms * net->outputs; i++)
        s.minus_prior[i % net->outputs * terms + i / net->outputs] = -prior[i];
    struct sweep pass = {view,  sum_tile,        &s,
                         n * n, n * TILE_STRIDE, layer_cost(&s.layer) + n * n / 2};
    TRY(sweep_in_time(fit, pass, afterwards, products, finished));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

struct equations {
    const struct ridge *ridge;
    struct network *net;
    size_t terms, stride;
    double weight;
    double *products, *factor, *solution;
};

static double term_penalty(const struct ridge *ridge, const struct penalty *penalty, size_t units,
                           size_t term) {
    return term < units    ? penalty->units
           : term == units ? 0
                           : penalty->slopes * ridge->inputs[term - units - 1].variance;
}

bool ridge_factor(const struct ridge *ridge, const struct penalty *penalty,
                  const struct network *net, const double *products, size_t stride, double weight,
                  double *factor) {
    size_t terms = network_terms(net);
    for (int attempt = 0; attempt < 8; attempt++) {
        double jitter = ROUNDING * pow(10, attempt);
        for (size_t i = 0; i < terms; i++) {
            memcpy(factor + i * terms, products + i * stride, i * sizeof *factor);
            /* The floor gives no weight to a unit that is far from every row. */
            double diagonal = products[i * stride + i] + (i < net->units ? weight * 1e-24 : 0);
            factor[i * terms + i] = (diagonal > 0 ? diagonal : weight) * (1 + jitter) +
                                    weight * term_penalty(ridge, penalty, net->units, i);
        }
        if (terms == 0 || cholesky(terms, factor))
            return true;
    }
    return false;
}

/* Sums over the outputs that share a penalty. */
struct misfit {
    double errors, units, slopes; /* the squared errors, and the two penalties paid */
};

static bool solve_outputs(const struct equations *e, size_t first, struct misfit *misfit) {
    const struct ridge *ridge = e->ridge;
    const struct penalty *penalty = &ridge->penalties[first];
    size_t count = ridge->sharing;
    if (!ridge_factor(ridge, penalty, e->net, e->products, e->stride, e->weight, e->factor))
        return false;
    const double *targets = e->products + (e->terms + first) * e->stride;
    for (size_t i = 0; i < e->terms; i++)
        for (size_t o = 0; o < count; o++)
            e->solution[i * count + o] = targets[o * e->stride + i];
    if (e->terms > 0)
        cholesky_solve(e->terms, e->factor, count, e->solution);
    *misfit = (struct misfit){0};
    for (size_t o = 0; o < count; o++, targets += e->stride) {
        double total = targets[e->terms + first + o];
        double errors = total;
        for (size_t i = 0; i < e->terms; i++) {
            double w = e->solution[i * count + o];
            double paid = e->weight * term_penalty(ridge, penalty, e->net->units, i) * w * w;
            *(i < e->net->units ? &misfit->units : &misfit->slopes) += paid;
            errors -= w * targets[i] + paid;
            size_t cell = i * e->net->outputs + first + o;
            e->net->weights[cell] = w + (ridge->prior ? ridge->prior[cell] : 0);
        }
        misfit->errors += fmax(errors, ROUNDING * fmax(total, ROUNDING));
    }
    return isfinite(misfit->errors + misfit->units + misfit->slopes);
}

static bool rescale(double *penalty, double wanted, double paid) {
    double old = *penalty;
    if (paid > 0)
        *penalty = fmin(MOST_PENALTY, fmax(LEAST_PENALTY, old * wanted / paid));
    return fabs(log(*penalty / old)) > 0.3;
}

/* MacKay's rule: at the greatest evidence, each weight that the data determine pays one noise
 * variance in penalty. Spoils the factor. False once the penalties have settled. */
static bool raise_evidence(const struct equations *e, struct penalty *penalty,
                           struct misfit misfit) {
    double units = 0;
    double tail = 0;
    lower_invert(e->terms, e->factor);
    for (size_t i = 0; i < e->terms; i++) {
        double variance = 0;
        for (size_t k = i; k < e->terms; k++)
            variance += e->factor[k * e->terms + i] * e->factor[k * e->terms + i];
        *(i < e->net->units ? &units : &tail) +=
            1 - variance * e->weight * term_penalty(e->ridge, penalty, e->net->units, i);
    }
    double noise = misfit.errors / fmax(e->weight - units - tail, 0.5);
    bool moved = rescale(&penalty->units, noise * units, misfit.units);
    return rescale(&penalty->slopes, noise * (tail - 1), misfit.slopes) || moved;
}

static radial_status solve_equations(radial_context *ctx, const struct equations *e,
                                     struct ridge *ridge, bool tune) {
    ridge->objective = ridge->error = 0;
    for (size_t first = 0; first < e->net->outputs; first += ridge->sharing) {
        TRY(check_cancelled(ctx));
        struct penalty *penalty = &ridge->penalties[first];
        struct misfit misfit;
        /* From far above, the rule would take too many steps to come down. */
        penalty->units = tune ? fmin(penalty->units, 100 * FIRST_PENALTY) : penalty->units;
        bool solved = solve_outputs(e, first, &misfit);
        for (size_t step = 0; step < EVIDENCE_STEPS && solved && tune; step++) {
            if (pow((double)e->terms, 3) > MOMENT / 8) {
                TRY(fit_poll(ridge->fit));
                if (ridge->fit->stopped)
                    break;
            }
            bool moved = raise_evidence(e, penalty, misfit);
            solved = solve_outputs(e, first, &misfit);
            if (!moved)
                break;
        }
        if (!solved) {
            ridge->objective = ridge->error = INFINITY;
            return RADIAL_OK;
        }
        double cells = e->weight * (double)ridge->sharing;
        penalty->precision = cells / (misfit.errors + misfit.units + misfit.slopes);
        ridge->objective -= cells * log(penalty->precision);
        ridge->error += misfit.errors / e->weight / (double)e->net->outputs;
    }
    return RADIAL_OK;
}

radial_status sweep_in_time(struct fit *fit, struct sweep pass, double afterwards, double *sums,
                            bool *finished) {
    radial_context *ctx = fit->ctx;
    const struct view *view = pass.view;
    double cost = (double)pass.cost, limit = fit->options.time_limit;
    double allowed = isfinite(limit) ? MOMENT * fmax(1, limit) : INFINITY;
    size_t run = round_up((size_t)(MOMENT / (cost + 1)) + 1, 2 * TILE_ROWS);
    /* What follows cannot be interrupted, so it must fit into the limit by itself. */
    *finished = fit->stopped ? (double)view->rows * cost + afterwards <= allowed
                             : afterwards <= MOMENTS_IN_A_LIMIT * allowed;
    if (!*finished || view->rows <= run)
        return *finished ? sweep(ctx, &pass, sums) : ctx->status;
    double *more = pool_raw(ctx, &ctx->scratch, pass.sum_count, sizeof *more);
    struct view rows;
    pass.view = &rows;
    for (size_t first = 0; first < view->rows && *finished; first += run) {
        TRY(view_slice(ctx, view, first, min_size(run, view->rows - first), &rows));
        TRY(sweep(ctx, &pass, first ? more : sums));
        for (size_t i = 0; i < pass.sum_count && first > 0; i++)
            sums[i] += more[i];
        TRY(fit_poll(fit));
        *finished = !fit->stopped ||
                    (double)(view->rows - first - rows.rows) * cost + afterwards <= allowed;
    }
    return RADIAL_OK;
}

radial_status ridge_solve(radial_context *ctx, const struct view *view, struct ridge *ridge,
                          bool tune, struct network *net) {
    struct pool mark = ctx->scratch;
    size_t terms = network_terms(net);
    size_t stride = terms + net->outputs;
    struct equations e = {ridge,
                          net,
                          terms,
                          stride,
                          view->weight,
                          pool_raw(ctx, &ctx->scratch, stride * stride, sizeof(double)),
                          pool_raw(ctx, &ctx->scratch, terms * terms, sizeof(double)),
                          SCRATCH(ctx, double, terms * net->outputs)};
    bool finished = false;
    TRY(sum_normal_equations(ridge->fit, view, net, ridge->prior, pow((double)terms, 3) / 6,
                             e.products, &finished));
    ridge->gave_up = !finished;
    if (!finished && !ridge->has_solved)
        return fail_because(ctx, "time_limit", NULL,
                            "the time limit is too short to solve for %zu weights", terms);
    if (finished)
        TRY(solve_equations(ctx, &e, ridge, tune && !ridge->fixed && terms > 0));
    ridge->has_solved = true;
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
