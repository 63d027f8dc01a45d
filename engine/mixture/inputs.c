#include "mixture/inputs.h"

#include "features/gross.h"
#include "features/survey.h"
#include "mixture/dates.h"

/* A cell this many times further out than find_gross requires, such as the fill value 1e37, would
 * cost the other rows their digits. The background takes any that are nearer. */
#define FAR_BEYOND 100.0

/* A warm start keeps its own inputs. */
static radial_status inherit_fields(struct mixture_job *job, const radial_dataset *data,
                                    radial_mixture *mix, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture *init = job->options.init;
    in->texts.count = job->plain ? 0 : init->categories.count;
    in->texts.columns = SCRATCH(ctx, const struct column *, in->texts.count);
    TRY(schema_copy(ctx, &mix->object.pool, init->inputs, &mix->inputs));
    for (size_t c = 0; c < in->texts.count; c++) {
        size_t place = 0;
        if (dataset_find(ctx, data, init->categories.columns[c].name, &place) != RADIAL_OK)
            return fail_within(ctx, "option 'init'");
        in->texts.columns[c] = &data->columns[place];
    }
    return RADIAL_OK;
}

/* Only the default method takes text and dates. Starting means are for every column of numbers. */
static radial_status choose_fields(struct mixture_job *job, const radial_dataset *data,
                                   radial_mixture *mix, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    bool has_means = job->options.init_means.values != NULL;
    TRY(schema_of_role(ctx, &mix->object.pool, data, RADIAL_INPUT, &mix->inputs));
    size_t count = mix->inputs.count;
    struct survey *surveys = SCRATCH(ctx, struct survey, count);
    in->texts.columns = SCRATCH(ctx, const struct column *, count);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++) {
        const struct column *column = role_column(data, RADIAL_INPUT, i);
        radial_field *field = &mix->inputs.fields[i];
        bool is_text = column->type == RADIAL_TEXT;
        TRY((job->plain || has_means ? column_survey_undated
                                     : column_survey)(ctx, column, data->rows, &surveys[i]));
        enum column_kind kind = surveys[i].kind;
        if (kind == COLUMN_DATES)
            field_of_dates(&surveys[i].dates, field);
        field->ignored =
            kind == COLUMN_EMPTY ||
            ((kind == COLUMN_IDENTIFIER || (kind == COLUMN_CODES && !job->plain)) && !has_means) ||
            (is_text && kind != COLUMN_DATES);
        if (!is_text || (kind != COLUMN_LEVELS && kind != COLUMN_CONSTANT))
            continue;
        surveys[i].kind = COLUMN_NUMBERS; /* for which note_left_out has no words */
        if (job->plain)
            fit_note(&job->fit, "column_left_out", column->name,
                     "column '%.100s' holds text and was left out", column->name);
        else
            in->texts.columns[in->texts.count++] = column;
    }
    note_left_out(&job->fit, mix->inputs.fields, surveys, count);
    return ctx->status;
}

static radial_status check_width(const struct mixture_job *job, size_t d, size_t texts) {
    if (d > RADIAL_MAX_INPUTS)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "a mixture needs from 1 to %d input columns of numbers, not %zu",
                    RADIAL_MAX_INPUTS, d);
    if (d + texts > 0)
        return RADIAL_OK;
    return fail(job->fit.ctx, RADIAL_INVALID,
                job->plain ? "a mixture needs input columns of numbers, if 'method', 'covariance' "
                             "or 'criterion' is given"
                           : "a mixture needs input columns of numbers, or of texts that repeat; "
                             "identifiers do not count unless option 'inputs' names them");
}

/* Finds the numeric inputs, and replaces *data by the same with days in place of their dates. */
static radial_status list_numbers(struct mixture_job *job, const radial_dataset **data,
                                  struct schema schema, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    const radial_dataset *given = *data;
    const struct column **sources = SCRATCH(ctx, const struct column *, schema.count);
    struct column *columns = NULL;
    in->columns = SCRATCH(ctx, size_t, schema.count);
    in->seen = SCRATCH(ctx, size_t, schema.count);
    TRY(ctx->status);
    TRY(schema_match(ctx, schema, given, RADIAL_INPUT, sources));
    size_t d = 0;
    for (size_t i = 0; i < schema.count; i++) {
        const struct column *column = sources[i];
        if (!column)
            continue;
        size_t place = in->columns[d++] = (size_t)(column - given->columns);
        if (schema.fields[i].is_date || field_has_far(&schema.fields[i])) {
            if (!columns)
                columns =
                    pool_copy(ctx, &ctx->scratch, given->columns, given->count, sizeof *columns);
            TRY(ctx->status);
            TRY(input_numbers(ctx, &schema.fields[i], column, given->rows, &columns[place]));
            column = &columns[place];
        }
        if (job->options.init &&
            (column->type == RADIAL_TEXT || column_is_empty(column, given->rows)))
            return fail(ctx, RADIAL_INVALID, "column '%.100s' holds %s, but 'init' needs it",
                        column->name, column->type == RADIAL_TEXT ? "text" : "no values");
    }
    TRY(check_width(job, d, in->texts.count));
    if (columns)
        *data = dataset_like(ctx, given, given->rows, columns, given->count);
    return view_new(ctx, given->rows, d, 0, &in->view);
}

static radial_status view_inputs(radial_context *ctx, const radial_dataset *data,
                                 struct inputs *in) {
    for (size_t a = 0; a < in->view.inputs; a++)
        in->view.features[a] = plain_feature(&data->columns[in->columns[a]]);
    in->view.rows = data->rows;
    in->view.weight = (double)data->rows;
    TRY(view_weigh(ctx, data, &in->view));
    return view_profile(ctx, &in->view, &in->profiles);
}

/* A code such as -999 that is too frequent to be an accident stands for a missing cell. */
static radial_status blank_codes(struct mixture_job *job, const radial_dataset **data,
                                 struct schema schema, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    bool found = false;
    for (struct walk w = walk_first(schema); walk_goes_on(w); walk_next(&w)) {
        if (w.field->ignored || w.field->is_date)
            continue;
        const struct column *column = in->view.features[w.first].column;
        const struct profile *profile = &in->profiles[w.first];
        struct gross gross = {0};
        if (looks_like_a_code(profile->min) || looks_like_a_code(profile->max))
            TRY(find_gross(ctx, column, in->view.rows, profile->min, profile->max, &gross));
        if (!gross.is_code || (double)gross.count <= fmax(2, MOST_GROSS * (double)in->view.rows))
            continue;
        w.field->far_below = gross.low;
        w.field->far_above = gross.high;
        fit_note(&job->fit, "gross_values", column->name,
                 "%zu cells hold a code for no data, and were taken as missing, as in %s",
                 gross.count, cell_place(ctx, column, gross.first_row));
        found = true;
    }
    if (!found)
        return RADIAL_OK;
    TRY(list_numbers(job, data, schema, in));
    return view_inputs(ctx, *data, in);
}

/* Marks the rows whose cell in input `a` lies far beyond all others. */
static radial_status mark_gross_rows(struct mixture_job *job, const struct inputs *in, size_t a,
                                     bool **marks) {
    radial_context *ctx = job->fit.ctx;
    const struct column *column = in->view.features[a].column;
    const struct profile *profile = &in->profiles[a];
    struct gross gross;
    TRY(find_gross(ctx, column, in->view.rows, profile->min, profile->max, &gross));
    if (gross.count == 0 ||
        (!gross.is_code && profile->max - profile->min < FAR_BEYOND * (gross.high - gross.low)))
        return RADIAL_OK;
    *marks = *marks ? *marks : SCRATCH(ctx, bool, in->view.rows);
    TRY(ctx->status);
    for (size_t t = 0; t < in->view.rows; t++)
        (*marks)[t] |=
            column_number(column, t) < gross.low || column_number(column, t) > gross.high;
    fit_note(&job->fit, "gross_values", column->name,
             "%zu row%s left out for a value far beyond all others, as in %s", gross.count,
             gross.count == 1 ? " was" : "s were", cell_place(ctx, column, gross.first_row));
    return ctx->status;
}

static radial_status drop_gross_rows(struct mixture_job *job, const radial_dataset **data,
                                     struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    bool *marks = NULL;
    for (size_t a = 0; a < in->view.inputs; a++)
        TRY(mark_gross_rows(job, in, a, &marks));
    if (!marks)
        return RADIAL_OK;
    size_t *rows = SCRATCH(ctx, size_t, in->view.rows);
    struct column *texts = SCRATCH(ctx, struct column, in->texts.count);
    size_t count = 0;
    TRY(ctx->status);
    for (size_t t = 0; t < in->view.rows; t++)
        if (!marks[t])
            rows[count++] = t;
    if (count == 0)
        return fail(ctx, RADIAL_INVALID, "every row has a value far beyond the rest of its column");
    for (size_t c = 0; c < in->texts.count; c++) {
        texts[c] = *in->texts.columns[c];
        in->texts.columns[c] = &texts[c];
    }
    TRY(columns_select(ctx, texts, in->texts.count, rows, count));
    *data = dataset_select(ctx, *data, rows, count);
    TRY(ctx->status);
    return view_inputs(ctx, *data, in);
}

static radial_status prepare_view(struct mixture_job *job, struct input_needs needs,
                                  const radial_dataset *data, struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    size_t d = in->view.inputs;
    size_t missing = 0;
    if (!job->plain)
        TRY(drop_gross_rows(job, &data, in));
    for (size_t a = 0; a < d; a++)
        missing += in->profiles[a].missing;
    if (missing > 0 && !needs.takes_missing) {
        TRY(usable_rows(ctx, data, in->columns, d, &data, &missing));
        fit_note(&job->fit, "rows_skipped", NULL, "%zu rows with missing values were skipped",
                 missing);
        TRY(view_inputs(ctx, data, in));
    } else if (missing > 0) {
        fit_note(&job->fit, "missing_values", NULL,
                 "%zu missing values: their rows count with the values that they have", missing);
    }
    job->view = in->view;
    job->view.inputs = 0;
    job->view.has_missing = missing > 0 && needs.takes_missing;
    job->view.features = SCRATCH(ctx, struct feature, d);
    job->profiles = SCRATCH(ctx, struct profile, d);
    TRY(ctx->status);
    for (size_t a = 0; a < d; a++) {
        struct feature *feature = &in->view.features[a];
        TRY(feature_standardise(ctx, feature, &in->profiles[a],
                                fit_scales(&job->fit, !needs.places_centres)));
        bool dropped = !profile_varies(&in->profiles[a]) && !needs.places_centres;
        job->log_jacobian +=
            log(dropped ? 1 / sqrt(2 * M_PI * constant_variance(feature->shift)) : feature->scale) *
            (in->profiles[a].missing ? in->profiles[a].weight / in->view.weight : 1);
        if (dropped) {
            fit_note(&job->fit, "column_constant", feature->column->name,
                     "column '%.100s' is constant", feature->column->name);
            continue;
        }
        in->seen[job->view.inputs] = a;
        job->profiles[job->view.inputs] = in->profiles[a];
        job->view.features[job->view.inputs++] = *feature;
    }
    return ctx->status;
}

static radial_status prepare_init(struct mixture_job *job, const struct inputs *in) {
    radial_context *ctx = job->fit.ctx;
    radial_matrix means = job->options.init_means;
    const radial_mixture *mix = job->options.init;
    struct components given =
        mix ? (job->plain ? mix->clusters : mix->components)
            : (struct components){means.rows, means.columns, .means = (double *)means.values,
                                  .diagonal = true};
    if (!given.means)
        return RADIAL_OK;
    if (given.d != in->view.inputs)
        return fail(ctx, RADIAL_INVALID,
                    "option 'init' has %zu columns, but the data has %zu inputs", given.d,
                    in->view.inputs);
    size_t clusters = mix ? mix->clusters.k : given.k;
    if (given.k > RADIAL_MAX_SIZE || (job->k && job->k != clusters))
        return fail(ctx, RADIAL_INVALID, "option 'init' has %zu means, but k is %s%zu", clusters,
                    job->k ? "" : "at most ", job->k ? job->k : RADIAL_MAX_SIZE);
    struct components *init = &job->init;
    const struct feature *features = job->view.features;
    size_t d = job->view.inputs;
    *init = (struct components){job->k = given.k, d, .shared = given.shared,
                                .diagonal = given.diagonal};
    TRY(components_allocate(ctx, &ctx->scratch, init));
    init->covariances = given.covariances ? init->covariances : NULL;
    for (size_t j = 0; j < init->k; j++) {
        init->weights[j] = given.weights ? given.weights[j] : 1 / (double)init->k;
        for (size_t a = 0; a < d; a++) {
            init->means[j * d + a] =
                (given.means[j * given.d + in->seen[a]] - features[a].shift) * features[a].scale;
            for (size_t b = 0; b < d && init->covariances && j < covariance_count(init); b++)
                if (!init->diagonal || a == b)
                    covariance_of(init, j)[init->diagonal ? a : a * d + b] =
                        covariance_entry(&given, j, in->seen[a], in->seen[b]) * features[a].scale *
                        features[b].scale;
        }
    }
    return RADIAL_OK;
}

radial_status prepare_inputs(struct mixture_job *job, struct input_needs needs,
                             const radial_dataset *data, radial_mixture *mix, struct inputs *out) {
    TRY(job->options.init ? inherit_fields(job, data, mix, out)
                          : choose_fields(job, data, mix, out));
    TRY(list_numbers(job, &data, mix->inputs, out));
    TRY(view_inputs(job->fit.ctx, data, out));
    if (!job->plain)
        TRY(blank_codes(job, &data, mix->inputs, out));
    TRY(prepare_view(job, needs, data, out));
    return prepare_init(job, out);
}

radial_status to_data_units(const struct mixture_job *job, const struct inputs *in,
                            const struct components *found, const size_t *order,
                            struct components *out) {
    radial_context *ctx = job->fit.ctx;
    size_t d = in->view.inputs;
    *out = (struct components){found->k, d, .shared = found->shared, .diagonal = found->diagonal,
                               .free_parameters = components_free_parameters(found)};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    for (size_t j = 0; j < out->k; j++) {
        size_t from = order[j];
        double *covariance = covariance_of(out, j);
        out->weights[j] = found->weights[from];
        for (size_t a = 0; a < d; a++) {
            double value = out->means[j * d + a] = in->view.features[a].shift;
            covariance[out->diagonal ? a : a * d + a] = constant_variance(value);
        }
        for (size_t a = 0; a < found->d; a++) {
            const struct feature *features = job->view.features;
            out->means[j * d + in->seen[a]] +=
                found->means[from * found->d + a] / features[a].scale;
            for (size_t b = out->diagonal ? a : 0; b < (out->diagonal ? a + 1 : found->d); b++)
                covariance[out->diagonal ? in->seen[a] : in->seen[a] * d + in->seen[b]] =
                    covariance_entry(found, from, a, b) / (features[a].scale * features[b].scale);
        }
    }
    return RADIAL_OK;
}
