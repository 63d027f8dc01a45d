#include "features/inputs.h"

#include "features/codes.h"
#include "features/cycles.h"
#include "features/effects.h"
#include "features/guard.h"
#include "features/levels.h"
#include "features/survey.h"

#include <stdio.h>

enum {
    FLAGS_FOR_ALL = 24,   /* levels; each flag costs a network as much as a column of numbers */
    ROWS_FOR_A_FLAG = 40, /* among more levels, one with this many rows and a 64th of all has one */
};

struct fitting {
    struct fit *fit;
    enum encoding_style style;
    struct training_table *table;
    struct survey *surveys;
    const char **names; /* room for a note's columns */
    size_t *responses;  /* of the additive model; 0 until one is needed */
};

static const struct column *input_column(const struct fitting *f, size_t i) {
    return role_column(f->table->data, RADIAL_INPUT, i);
}

static radial_status count_responses(const struct fitting *f) {
    return *f->responses > 0
               ? RADIAL_OK
               : additive_responses(f->fit->ctx, f->table->data, f->table->targets, f->responses);
}

/* Adds a term for each response, with effects that are 0 so far. */
static radial_status add_effects(const struct fitting *f, enum term_kind kind,
                                 const radial_field *field, struct radial_encoding *encoding) {
    TRY(count_responses(f));
    size_t count = *f->responses;
    encoding->effects = SCRATCH(f->fit->ctx, double, (count * field_effect_length(field)));
    for (size_t r = 0; r < count; r++)
        encoding_add(encoding, kind, (double)r);
    return f->fit->ctx->status;
}

static radial_status plan_effects(const struct fitting *f, size_t i, radial_field *field) {
    struct radial_encoding *encoding = encoding_open(f->fit->ctx, field);
    TRY(f->fit->ctx->status);
    encoding->count = 0;
    TRY(add_effects(f, TERM_EFFECT, field, encoding));
    size_t enough = max_size(ROWS_FOR_A_FLAG, 1 + f->table->data->rows / MOST_LEVEL_FLAGS);
    const struct dictionary *texts = input_column(f, i)->levels;
    bool *has_flag = SCRATCH(f->fit->ctx, bool, field->level_count);
    TRY(f->fit->ctx->status);
    for (size_t code = 0; code < texts->count; code++) {
        double level =
            f->surveys[i].counts[code] >= enough ? level_find(field, texts->texts[code]) : UNSEEN;
        if (level >= 0)
            has_flag[(size_t)level] = true;
    }
    for (size_t level = 0; level < field->level_count; level++)
        if (has_flag[level])
            encoding_add(encoding, TERM_LEVEL, (double)level);
    return RADIAL_OK;
}

static radial_status plan_levels(const struct fitting *f, size_t i, radial_field *field) {
    const struct survey *survey = &f->surveys[i];
    size_t most_flags = min_size(f->style == ENCODE_FREELY ? FLAGS_FOR_ALL : MOST_LEVEL_FLAGS,
                                 max_size(2, f->table->data->rows / 2));
    if (survey->levels <= most_flags || f->style != ENCODE_AS_GIVEN)
        TRY(levels_collect(f->fit->ctx, input_column(f, i), survey->counts,
                           f->style == ENCODE_FREELY, field));
    field->ignored = field->level_count == 0;
    return field->level_count > most_flags ? plan_effects(f, i, field) : RADIAL_OK;
}

/* The size of an identifier means nothing, so its effects stand in its place. */
static radial_status plan_codes(const struct fitting *f, size_t i, radial_field *field) {
    struct labels codes;
    TRY(labels_find(f->fit->ctx, input_column(f, i), f->table->data->rows, MAX_FIELD_LEVELS, false,
                    &codes));
    field->ignored = codes.count == 0;
    struct radial_encoding *encoding = field->ignored ? NULL : encoding_open(f->fit->ctx, field);
    if (!encoding)
        return f->fit->ctx->status;
    encoding->count = 0;
    encoding->codes = codes;
    return add_effects(f, TERM_CODE, field, encoding);
}

static radial_status plan_field(const struct fitting *f, size_t i, bool at_any_cost) {
    radial_field *field = &f->table->inputs.fields[i];
    const struct survey *survey = &f->surveys[i];
    bool is_useful = survey->kind <= COLUMN_CODES ||
                     (survey->kind == COLUMN_CONSTANT && f->style == ENCODE_FREELY &&
                      deserves_a_flag(f->table->data->rows, survey->missing));
    field->ignored = !is_useful && !at_any_cost;
    if (survey->kind == COLUMN_DATES)
        field_of_dates(&survey->dates, field);
    else if (survey->kind == COLUMN_CODES && f->style == ENCODE_FREELY)
        return plan_codes(f, i, field);
    else if (!field->ignored && input_column(f, i)->type == RADIAL_TEXT)
        return plan_levels(f, i, field);
    return RADIAL_OK;
}

/* A model needs one input, so an identifier stays if nothing else is left, and failing that a
 * constant. */
static radial_status plan_fields(const struct fitting *f) {
    static const enum column_kind last_hopes[] = {COLUMN_IDENTIFIER, COLUMN_CONSTANT};
    radial_context *ctx = f->fit->ctx;
    struct schema inputs = f->table->inputs;
    for (size_t i = 0; i < inputs.count; i++) {
        TRY((f->style == ENCODE_AS_GIVEN ? column_survey_undated : column_survey)(
            ctx, input_column(f, i), f->table->data->rows, &f->surveys[i]));
        TRY(plan_field(f, i, false));
    }
    for (size_t hope = 0; hope < COUNT_OF(last_hopes) && schema_width(inputs) == 0; hope++)
        for (size_t i = inputs.count; i-- > 0 && schema_width(inputs) == 0;)
            if (f->surveys[i].kind == last_hopes[hope])
                TRY(plan_field(f, i, true));
    if (inputs.count > 0 && schema_width(inputs) == 0)
        return fail(ctx, RADIAL_INVALID, "no input is of use: column '%.100s' holds %s",
                    inputs.fields[inputs.count - 1].name,
                    f->surveys[inputs.count - 1].kind == COLUMN_EMPTY ? "no values"
                                                                      : "too many different texts");
    note_left_out(f->fit, inputs.fields, f->surveys, inputs.count);
    return ctx->status;
}

static radial_status make_view(radial_context *ctx, struct training_table *table) {
    const radial_dataset *data = table->data;
    struct view *view = &table->view;
    size_t d = schema_width(table->inputs);
    if (d < 1 || d > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID, "a network needs from 1 to %d inputs, not %zu",
                    RADIAL_MAX_INPUTS, d);
    TRY(view_new(ctx, data->rows, d, schema_width(table->targets), view));
    TRY(schema_expand(ctx, table->inputs, table->numbers, view->features));
    TRY(schema_expand(ctx, table->targets, table->target_numbers, view->features + d));
    return view_weigh(ctx, data, view);
}

static void note_missing(struct fit *fit, const struct training_table *table) {
    const char **names = SCRATCH(fit->ctx, const char *, table->inputs.count);
    size_t count = 0;
    size_t cells = 0;
    char what[80];
    for (struct walk w = walk_first(table->inputs); names && walk_goes_on(w); walk_next(&w))
        if (!w.field->ignored && table->profiles[w.first].missing > 0) {
            names[count++] = w.field->name;
            cells += table->profiles[w.first].missing;
        }
    snprintf(what, sizeof what, "%zu missing %s filled in", cells, cells == 1 ? "cell" : "cells");
    note_columns(fit, "missing_values", what, names, count);
}

static radial_status read_table(struct fit *fit, struct training_table *table) {
    TRY(schema_numbers(fit->ctx, table->inputs, table->data, RADIAL_INPUT, &table->numbers));
    TRY(schema_numbers(fit->ctx, table->targets, table->data, RADIAL_TARGET,
                       &table->target_numbers));
    TRY(make_view(fit->ctx, table));
    TRY(view_profile(fit->ctx, &table->view, &table->profiles));
    note_missing(fit, table);
    return fit->ctx->status;
}

static radial_status find_codes(const struct fitting *f, bool *found) {
    radial_context *ctx = f->fit->ctx;
    struct schema inputs = f->table->inputs;
    for (size_t i = 0, d = schema_width(inputs); i < inputs.count; i++) {
        radial_field *field = &inputs.fields[i];
        struct labels codes = {0};
        if (f->surveys[i].kind == COLUMN_NUMBERS && d + MOST_EFFECTS <= RADIAL_MAX_INPUTS)
            TRY(codes_find(ctx, &f->table->view, input_column(f, i), &codes));
        struct radial_encoding *encoding = codes.count ? encoding_open(ctx, field) : NULL;
        f->names[i] =
            encoding || (field->encoding && field->encoding->codes.count) ? field->name : NULL;
        if (!encoding)
            continue;
        encoding->codes = codes;
        TRY(add_effects(f, TERM_CODE, field, encoding));
        d += field_effect_count(field);
        *found = true;
    }
    note_columns(f->fit, "codes", "each value has an effect of its own, as codes do", f->names,
                 inputs.count);
    return ctx->status;
}

static radial_status find_times(const struct fitting *f, bool *found) {
    for (struct walk w = walk_first(f->table->inputs); walk_goes_on(w); walk_next(&w)) {
        size_t i = (size_t)(w.field - f->table->inputs.fields);
        bool is_number = f->style == ENCODE_FREELY && f->surveys[i].kind == COLUMN_NUMBERS;
        double day = w.field->is_date ? 1
                     : is_number      ? day_in_numbers(w.field->name, &f->table->profiles[w.first])
                                      : 0;
        struct radial_encoding *encoding = day > 0 ? encoding_open(f->fit->ctx, w.field) : NULL;
        if (encoding)
            encoding->day = day;
        *found |= encoding != NULL;
    }
    return f->fit->ctx->status;
}

/* Chooses cycles and estimates effects, which both need the target. */
static radial_status learn_terms(const struct fitting *f, double **held_out) {
    radial_context *ctx = f->fit->ctx;
    struct training_table *table = f->table;
    struct additive model;
    bool wants_effects = false;
    size_t d = schema_width(table->inputs);
    TRY(make_view(ctx, table));
    TRY(count_responses(f));
    TRY(additive_fit(ctx, table->inputs, &table->view, *f->responses, &model));
    for (struct walk w = walk_first(table->inputs); walk_goes_on(w); walk_next(&w)) {
        wants_effects |= field_effect_count(w.field) > 0;
        if (field_is_time(w.field))
            TRY(cycles_choose(ctx, &model, &model.view.features[w.first], w.field));
    }
    if (wants_effects && schema_width(table->inputs) > d) {
        TRY(make_view(ctx, table));
        TRY(additive_fit(ctx, table->inputs, &table->view, *f->responses, &model));
    }
    return effects_fit(ctx, &model, table->inputs, held_out);
}

static radial_status use_held_out(radial_context *ctx, struct training_table *table,
                                  double *const *held_out) {
    for (struct walk w = walk_first(table->inputs); walk_goes_on(w); walk_next(&w), held_out++)
        for (size_t i = 0, r = 0; w.field->encoding && i < field_term_count(w.field); i++) {
            if (!has_effects(w.field->encoding->kinds[i]))
                continue;
            struct column *column = SCRATCH(ctx, struct column, 1);
            TRY(ctx->status);
            *column = (struct column){w.field->name, .stride = sizeof(double),
                                      .cells = (const char *)(*held_out + r++ * table->view.rows)};
            table->view.features[walk_place(w, i)] = plain_feature(column);
        }
    return RADIAL_OK;
}

static void note_kinds(const struct fitting *f) {
    struct schema inputs = f->table->inputs;
    for (size_t i = 0; i < inputs.count; i++)
        f->names[i] = inputs.fields[i].level_count > 0 ? inputs.fields[i].name : NULL;
    note_columns(f->fit, "levels", "text, taken as levels", f->names, inputs.count);
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.fields[i].level_count == f->surveys[i].levels ||
            f->surveys[i].levels > MAX_FIELD_LEVELS)
            f->names[i] = NULL;
    note_columns(f->fit, "spellings", SPELLINGS_NOTE, f->names, inputs.count);
    for (size_t i = 0; i < inputs.count; i++)
        f->names[i] = inputs.fields[i].is_date ? inputs.fields[i].name : NULL;
    note_columns(f->fit, "dates", "taken as dates or times", f->names, inputs.count);
}

radial_status inputs_fit(struct fit *fit, struct pool *pool, enum encoding_style style,
                         struct training_table *table) {
    radial_context *ctx = fit->ctx;
    size_t count = table->data->roles[RADIAL_INPUT].count;
    struct fitting f = {fit,
                        style,
                        table,
                        SCRATCH(ctx, struct survey, count),
                        SCRATCH(ctx, const char *, count),
                        &(size_t){0}};
    double **held_out = SCRATCH(ctx, double *, count);
    TRY(schema_of_role(ctx, &ctx->scratch, table->data, RADIAL_INPUT, &table->inputs));
    TRY(plan_fields(&f));
    note_kinds(&f);
    TRY(read_table(fit, table));
    bool learns = schema_encodes(table->inputs), changed = false;
    TRY(find_times(&f, &learns));
    if (style != ENCODE_AS_GIVEN)
        TRY(guard_fields(fit, table, f.surveys, style == ENCODE_FREELY, &changed));
    if (style == ENCODE_FREELY)
        TRY(find_codes(&f, &learns));
    if (learns)
        TRY(learn_terms(&f, held_out));
    if (learns || changed) {
        TRY(make_view(ctx, table));
        TRY(use_held_out(ctx, table, held_out));
        TRY(view_profile(ctx, &table->view, &table->profiles));
    }
    TRY(mark_far(ctx, table, style == ENCODE_FREELY));
    return schema_copy(ctx, pool, table->inputs, &table->inputs);
}

/* The new rows may well lie far from the old ones, so they are guarded on their own evidence. */
radial_status inputs_reuse(struct fit *fit, struct training_table *table) {
    struct schema kept = table->inputs;
    bool changed = false;
    TRY(schema_copy(fit->ctx, &fit->ctx->scratch, kept, &table->inputs));
    bool had_reach = set_reach(table->inputs, REACH_OF_A_LAW);
    TRY(read_table(fit, table));
    if (had_reach)
        TRY(guard_fields(fit, table, NULL, false, &changed));
    if (changed) {
        TRY(make_view(fit->ctx, table));
        TRY(view_profile(fit->ctx, &table->view, &table->profiles));
    }
    table->inputs = kept;
    return mark_far(fit->ctx, table, false);
}
