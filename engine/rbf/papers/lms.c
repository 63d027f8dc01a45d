/*
 * The least-mean-square rule of Huang, Wang and Ma (eq 20): batch gradient descent on each unit's
 * weight, centre and width. With the option `rate` the three rates are that constant, as printed.
 * Otherwise they follow the data's scale, grow while the error falls, and halve when it does not.
 */
#include "kernels/lms.h"
#include "core/linalg.h"
#include "data/sweep.h"
#include "kernels/products.h"
#include "rbf/papers/lms_start.h"

#include <string.h>

enum { USUAL_EPOCHS = 2000, FEWEST_EPOCHS = 100, SAMPLE_ROWS = 8192, ROWS_PER_UNIT = 100 };
static const double FIRST_RATE = 0.5, RATE_GROWTH = 1.05;
static const double USUAL_WORK = 1e10; /* in multiply-adds: a large network gets fewer epochs */
/* Units alone cannot hold up a target whose mean is this many standard deviations from 0. */
static const double FAR_OFFSET = 5;

/* A network and the sums over the rows at it, where e = w (y - output). */
struct point {
    struct network net;
    double error;     /* the mean square, summed over the outputs */
    double *sums;     /* all of the following */
    double *weights;  /* units x outputs: e phi */
    double *geometry; /* units x (d + 1): see lms_kernels */
    double *slopes;   /* d x outputs: e x */
    double *bias;     /* outputs: e */
    double *squares;  /* outputs: e^2 / w */
};

static size_t sum_count(const struct network *n) {
    return n->units * (n->outputs + n->d + 1) + n->outputs * (n->d + 2);
}

static struct point point_over(const struct network *n, double *sums) {
    struct point p = {*n, .sums = sums, .weights = sums};
    p.geometry = p.weights + n->units * n->outputs;
    p.slopes = p.geometry + n->units * (n->d + 1);
    p.bias = p.slopes + n->d * n->outputs;
    p.squares = p.bias + n->outputs;
    return p;
}

struct gradient_job {
    const struct network *net;
    struct layer layer;
    enum isa isa;
};

static void gradient_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct gradient_job *g = job;
    const struct layer *layer = &g->layer;
    const struct products_kernels *products = products_kernels(g->isa);
    size_t units = layer->units, d = layer->d, outputs = layer->outputs, rows = tile->padded;
    struct point p = point_over(g->net, sums);
    double *phi = work;
    double *slope = phi + units * TILE_STRIDE;
    double *residual = slope + units * TILE_STRIDE;
    double *e = residual + outputs * TILE_STRIDE;
    double *pull = e + outputs * TILE_STRIDE;

    layer_activations(layer, g->isa, 0, units, tile, phi, slope);
    products->combine(outputs, units, layer->weights, units, rows, phi, false, residual);
    if (layer->tail == TAIL_LINEAR)
        products->combine(outputs, d, layer->slopes, d, rows, tile->x, true, residual);
    for (size_t o = 0; o < outputs; o++) {
        double *r = residual + o * TILE_STRIDE;
        double bias = layer->bias[o];
#pragma omp simd
        for (size_t t = 0; t < rows; t++)
            r[t] = tile->y[o * TILE_STRIDE + t] - r[t] - bias;
        products->weigh(1, rows, tile->w, r, e + o * TILE_STRIDE);
        products->gram(1, 1, rows, r, e + o * TILE_STRIDE, false, p.squares + o, 1);
    }
    products->gram(units, outputs, rows, phi, e, false, p.weights, outputs);
    if (layer->tail != TAIL_NONE)
        products->gram(1, outputs, rows, tile->w, residual, false, p.bias, outputs);
    if (layer->tail == TAIL_LINEAR)
        products->gram(d, outputs, rows, tile->x, e, false, p.slopes, outputs);
    for (size_t j = 0; j < units; j++) {
        products->combine(1, outputs, g->net->weights + j * outputs, outputs, rows, e, false, pull);
        lms_kernels(g->isa)->unit_sums(d, layer->scales + j * d, layer->offsets + j * d, rows,
                                       tile->x, pull, slope + j * TILE_STRIDE,
                                       p.geometry + j * (d + 1));
    }
}

static radial_status measure(radial_context *ctx, const struct view *view, struct point *p) {
    struct pool mark = ctx->scratch;
    struct gradient_job job = {&p->net, .isa = ctx->isa};
    TRY(layer_prepare(ctx, &ctx->scratch, &p->net, NULL, &job.layer));
    struct sweep pass = {view,
                         gradient_tile,
                         &job,
                         .sum_count = sum_count(&p->net),
                         .work_count = (2 * (p->net.units + p->net.outputs) + 1) * TILE_STRIDE,
                         .cost = 2 * layer_cost(&job.layer)};
    TRY(sweep(ctx, &pass, p->sums));
    p->error = 0;
    for (size_t o = 0; o < p->net.outputs; o++)
        p->error += p->squares[o] / view->weight;
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

struct descent {
    struct view view;
    struct point now, next;
    bool as_printed;
    double rate; /* of the weights, for the mean over the rows */
    /* The other rates, as multiples of it. */
    double centre_rate, width_rate, slope_rate;
};

static void add_scaled(size_t count, const double *from, double rate, const double *sums,
                       double *to) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] + rate * sums[i];
}

/* A unit's sigma is the root mean square of its widths, which change in proportion. */
static void take_step(struct descent *s) {
    const struct network *from = &s->now.net;
    struct network *to = &s->next.net;
    size_t d = from->d;
    double eta = s->rate / s->view.weight;
    add_scaled(from->units * from->outputs, from->weights, eta, s->now.weights, to->weights);
    add_scaled(from->outputs, from->bias, eta, s->now.bias, to->bias);
    add_scaled(d * from->outputs, from->slopes, eta * s->slope_rate, s->now.slopes, to->slopes);
    for (size_t j = 0; j < from->units; j++) {
        const double *sums = s->now.geometry + j * (d + 1);
        const double *widths = from->widths + j * d;
        double sigma_square = dot(d, widths, widths) / (double)d;
        double stretch = fabs(1 - 2 * eta * s->width_rate * sums[d] / sigma_square);
        for (size_t a = 0, i = j * d; a < d; a++, i++) {
            to->centers[i] = from->centers[i] - 2 * eta * s->centre_rate * sums[a] / widths[a];
            to->widths[i] = widths[a] * stretch;
        }
    }
}

/* Chooses the tail, and the units in which the targets are fitted. */
static void prepare_targets(struct rbf_job *job, bool as_printed, struct network *net) {
    struct feature *targets = job->view.features + net->d;
    bool far = false;
    for (size_t o = 0; o < net->outputs; o++)
        far |= fabs(targets[o].shift) * targets[o].scale > FAR_OFFSET;
    net->tail = job->tail != TAIL_COUNT ? job->tail : far ? TAIL_CONSTANT : TAIL_NONE;
    if (far && job->tail == TAIL_COUNT)
        fit_note(&job->fit, "bias_added", NULL,
                 "the target is far from 0, so the network has a bias");
    for (size_t o = 0; o < net->outputs; o++) {
        targets[o].shift = net->tail == TAIL_NONE ? 0 : targets[o].shift;
        targets[o].scale = as_printed ? 1 : targets[o].scale;
    }
}

/* Sets rates that suit any scale. The mixture's weights know nothing of the targets' size, so they
 * give way to zeros where those fit better. */
static radial_status suit_rates(struct rbf_job *job, struct descent *s) {
    const struct network *net = &s->now.net;
    size_t cells = net->units * net->d;
    s->rate = s->centre_rate = s->width_rate = 0;
    take_step(s);
    memset(s->next.net.weights, 0, net->units * net->outputs * sizeof(double));
    TRY(measure(job->fit.ctx, &s->view, &s->next));
    double size = s->next.error > 0 ? s->next.error : 1;
    s->rate = FIRST_RATE;
    s->width_rate = dot(cells, net->widths, net->widths) / (double)cells / size;
    s->centre_rate = 4 * s->width_rate; /* the error curves less along a centre than a width */
    s->slope_rate = 1 / total_variance(job->profiles, net->d);
    if (!(s->now.error <= s->next.error)) {
        struct point worse = s->now;
        s->now = s->next;
        s->next = worse;
    }
    return RADIAL_OK;
}

static double mean_square_error(const struct rbf_job *job, const struct descent *s) {
    const struct feature *targets = job->view.features + job->view.inputs;
    double sum = 0;
    for (size_t o = 0; o < job->view.targets; o++)
        sum += s->now.squares[o] / targets[o].scale / targets[o].scale;
    return sum / s->view.weight / (double)job->view.targets;
}

static radial_status descend(struct rbf_job *job, struct descent *s) {
    struct fit *fit = &job->fit;
    double tolerance = fit_tolerance(fit, 1e-9);
    double first_error = s->now.error;
    const struct network *net = &s->now.net;
    double cost = (double)(s->view.rows * net->units) * (double)(net->d + net->outputs + 8);
    size_t epochs =
        fit_iterations(fit, (size_t)fmax(FEWEST_EPOCHS, fmin(USUAL_EPOCHS, USUAL_WORK / cost)));
    while (fit->iterations < epochs && !fit->converged && !fit->stopped) {
        take_step(s);
        TRY(measure(fit->ctx, &s->view, &s->next));
        double gain = s->now.error - s->next.error;
        if (s->as_printed && !(s->next.error <= first_error))
            return fail(fit->ctx, RADIAL_NUMERIC,
                        "method 'lms' diverged in iteration %zu: lower 'rate' from %g, or leave "
                        "it out",
                        fit->iterations + 1, s->rate);
        fit->converged = tolerance > 0 && gain >= 0 && gain <= tolerance * s->now.error;
        if (s->as_printed || gain >= 0) {
            struct point old = s->now;
            s->now = s->next;
            s->next = old;
        }
        if (!s->as_printed)
            s->rate *= gain > 0 ? RATE_GROWTH : 0.5;
        TRY(fit_step(fit, s->now.net.units, mean_square_error(job, s)));
    }
    return RADIAL_OK;
}

static radial_status choose_rows(struct rbf_job *job, size_t units, struct view *out) {
    size_t rows = max_size(SAMPLE_ROWS, ROWS_PER_UNIT * units);
    *out = job->view;
    if (rows >= out->rows || job->options.fit.iterations != SIZE_MAX)
        return RADIAL_OK;
    fit_note(&job->fit, "sampled", NULL,
             "trained on a sample of %zu rows; set 'iterations' to use them all", rows);
    return view_sample(job->fit.ctx, &job->view, rows, job->options.fit.seed, out);
}

radial_status train_lms(struct rbf_job *job, struct network *out) {
    radial_context *ctx = job->fit.ctx;
    const radial_rbf_options *o = &job->options;
    if (o->init && (job->centers.means || o->units || job->width))
        return fail_because(ctx, "option", "init",
                            "with 'init', options 'centers', 'units' and 'width' do not apply to "
                            "method 'lms'");
    struct descent s = {.as_printed = !isnan(job->options.rate), job->options.rate, 1, 1, 1};
    struct network net = {0, job->view.inputs, job->view.targets, job->basis};
    if (job->options.init) {
        net = job->init;
        s.centre_rate = s.width_rate = job->error_scale; /* as if the targets were not scaled */
    } else {
        prepare_targets(job, s.as_printed, &net);
        TRY(lms_start(job, &net));
    }
    TRY(choose_rows(job, net.units, &s.view));
    double *sums = SCRATCH(ctx, double, 2 * sum_count(&net));
    TRY(ctx->status);
    s.now = point_over(&net, sums);
    s.next = point_over(&net, sums + sum_count(&net));
    TRY(network_allocate(ctx, &ctx->scratch, &s.next.net));
    TRY(measure(ctx, &s.view, &s.now));
    if (!s.as_printed && job->options.fit.iterations > 0)
        TRY(suit_rates(job, &s));
    if (job->width || !basis_rows[net.basis].has_width)
        s.width_rate = 0;
    TRY(descend(job, &s));
    *out = s.now.net;
    return RADIAL_OK;
}
