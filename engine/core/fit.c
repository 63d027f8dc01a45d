#include "core/fit.h"

#include "core/ranks.h"
#include "core/utf8.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void announce_end(void *context) {
    radial_callback progress = ((radial_context *)context)->progress;
    if (progress.call)
        progress.call(progress.user, NULL);
}

static void report_begin(radial_context *ctx, struct pool *pool, const char *method,
                         struct fit *fit) {
    *fit = (struct fit){.ctx = ctx, .method = method, .report = branch_root(ctx, pool)};
    fit->candidates = add_list(fit->report, "candidates");
    fit->notes = add_list(fit->report, "notes");
    fit->note_codes = add_list(fit->report, "note_codes");
}

static radial_status report_end(struct fit *fit, double seconds) {
    add_text(fit->report, "method", fit->method);
    add_count(fit->report, "iterations", fit->iterations);
    add_flag(fit->report, "converged", fit->converged && !fit->stopped);
    add_number(fit->report, "seconds", seconds);
    add_numbers(fit->report, "history", fit->history, fit->history_count);
    return fit->ctx->status;
}

radial_status fit_begin(radial_context *ctx, struct pool *pool, const char *method,
                        const radial_fit_options *options, struct fit *fit) {
    report_begin(ctx, pool, method, fit);
    fit->options = *options;
    fit->started = radial_clock();
    pool_defer(ctx, &ctx->scratch, announce_end, ctx);
    TRY(ranks_check_arithmetic(ctx));
    return check_cancelled(ctx);
}

static double agreed_seconds(const struct fit *fit) {
    return ranks_agreed(&fit->ctx->ranks, radial_clock() - fit->started);
}

radial_status fit_end(struct fit *fit) {
    return report_end(fit, agreed_seconds(fit));
}

radial_status report_unfitted(radial_context *ctx, struct pool *pool, const char *method,
                              const radial_value **out) {
    struct fit fit;
    report_begin(ctx, pool, method, &fit);
    fit.converged = true;
    *out = fit.report.value;
    return report_end(&fit, 0);
}

static void announce_latest(const struct fit *fit) {
    radial_callback progress = fit->ctx->progress;
    if (!progress.call)
        return;
    radial_step step = fit->latest;
    step.method = fit->method;
    step.seconds = radial_clock() - fit->started;
    progress.call(progress.user, &step);
}

radial_status fit_poll(struct fit *fit) {
    announce_latest(fit);
    TRY(check_cancelled(fit->ctx));
    double limit = fit->options.time_limit;
    if (!fit->stopped && isfinite(limit) &&
        ranks_agreed(&fit->ctx->ranks, radial_clock() - fit->started >= limit) > 0) {
        fit->stopped = true;
        fit_note(fit, "time_limit", NULL, "stopped at the time limit");
    }
    return fit->ctx->status;
}

double fit_deadline(const struct fit *fit) {
    double limit = fit->options.time_limit;
    return isfinite(limit) && fit->ctx->ranks.count <= 1 ? fit->started + limit : 0;
}

static void lift_deadline(void *context) {
    ((radial_context *)context)->deadline = 0;
}

radial_status fit_enforce_limit(struct fit *fit) {
    radial_context *ctx = fit->ctx;
    if (fit_deadline(fit) == 0)
        return ctx->status;
    ctx->deadline = fit_deadline(fit) + fmax(fit->options.time_limit, 1) / 3;
    return pool_defer(ctx, &ctx->scratch, lift_deadline, ctx);
}

static radial_status record(struct fit *fit, double score) {
    if (fit->history_count == fit->history_capacity) {
        size_t capacity = max_size(64, 2 * fit->history_capacity);
        double *larger = NEW(fit->ctx, fit->report.pool, double, capacity);
        if (!larger)
            return fit->ctx->status;
        if (fit->history)
            memcpy(larger, fit->history, fit->history_count * sizeof *larger);
        fit->history = larger;
        fit->history_capacity = capacity;
    }
    fit->history[fit->history_count++] = score;
    return fit->ctx->status;
}

radial_status fit_step(struct fit *fit, size_t size, double score) {
    radial_context *ctx = fit->ctx;
    TRY(record(fit, score));
    radial_step step = fit->latest = (radial_step){fit->method, ++fit->iterations, size, score};
    radial_callback on_step = fit->options.on_step;
    if (on_step.call && !fit->stopped) {
        step.seconds = agreed_seconds(fit);
        radial_verdict verdict = on_step.call(on_step.user, &step);
        if (verdict == RADIAL_ABORT)
            return fail(ctx, RADIAL_CANCELLED, "cancelled by on_step");
        fit->stopped = ranks_agreed(&ctx->ranks, verdict == RADIAL_STOP) > 0;
    }
    return fit_poll(fit);
}

void fit_note(struct fit *fit, const char *code, const char *column, const char *format, ...) {
    char note[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    make_printable(note);
    add_text(fit->notes, NULL, note);
    struct branch entry = add_record(fit->note_codes, NULL);
    add_text(entry, "code", code);
    if (column)
        add_text(entry, "column", column);
}

size_t fit_iterations(const struct fit *fit, size_t usual) {
    return fit->options.iterations == SIZE_MAX ? usual : fit->options.iterations;
}

double fit_tolerance(const struct fit *fit, double usual) {
    return isnan(fit->options.tolerance) ? usual : fit->options.tolerance;
}

bool fit_scales(const struct fit *fit, bool usual) {
    return fit->options.scale < 0 ? usual : fit->options.scale != 0;
}
