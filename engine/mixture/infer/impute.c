/* Filling each missing cell, given the rest of its row: a number with its mean under the mixture,
 * and a text with its likeliest level. */
#include "core/argmax.h"
#include "mixture/dates.h"
#include "mixture/infer/query.h"

#include <string.h>

struct imputation {
    /* Each is NULL for a column with nothing to fill. */
    double **numbers;
    int32_t **codes;
};

/* Adds up each missing cell's conditional means, weighed by the responsibilities. */
static void add_fills(const struct query *query, const struct scored_tile *scored) {
    const struct imputation *job = query->job;
    const struct density *density = &query->density;
    struct incomplete rows;
    missing_kernels(query->isa)->gather(density->d, &scored->tile, scored->work, &rows);
    for (size_t j = 0; j < density->k; j += MAX_LANES) {
        missing_kernels(query->isa)->complete(&density->missing, j, density->k, &rows, NULL);
        for (size_t i = 0; i < rows.count; i++)
            for (size_t m = rows.starts[i], t = rows.places[i]; m < rows.starts[i + 1]; m++) {
                double *cell = job->numbers[rows.inputs[m]] + scored->tile.first + t;
                double sum = j > 0 ? *cell : 0;
                for (size_t lane = 0; lane < MAX_LANES && j + lane < density->k; lane++)
                    sum +=
                        scored->q[(j + lane) * TILE_STRIDE + t] * rows.fills[m * MAX_LANES + lane];
                *cell = sum;
            }
    }
}

static void fill_numbers(const struct query *query, const struct scored_tile *scored) {
    const struct imputation *job = query->job;
    const struct tile *tile = &scored->tile;
    if (tile->has_missing)
        add_fills(query, scored);
    for (size_t a = 0; a < query->density.d; a++) {
        const struct feature *feature = &query->view.features[a];
        if (!job->numbers[a])
            continue;
        double *cells = job->numbers[a] + tile->first;
        column_read(feature->column, tile->first, tile->rows, scored->row);
        for (size_t t = 0; t < tile->rows; t++)
            cells[t] = isnan(scored->row[t]) ? cells[t] + feature->shift : scored->row[t];
    }
}

static size_t likeliest_level(const radial_category *column, size_t k, const double *r,
                              double *probabilities) {
    memset(probabilities, 0, column->level_count * sizeof *probabilities);
    for (size_t j = 0; j < k; j++)
        for (size_t l = 0; l < column->level_count; l++)
            probabilities[l] += r[j * TILE_STRIDE] * column->shares[j * column->level_count + l];
    return argmax(probabilities, column->level_count, 1);
}

static void impute_tile(const struct query *query, const struct scored_tile *scored) {
    const struct imputation *job = query->job;
    const struct categories *categories = &query->mix->categories;
    const struct tile *tile = &scored->tile;
    if (tile->has_missing || categories->count > 0)
        to_responsibilities(query, scored, query->density.k);
    fill_numbers(query, scored);
    for (size_t c = 0; c < categories->count; c++)
        for (size_t t = 0; job->codes[c] && t < tile->rows; t++)
            if (job->codes[c][tile->first + t] < 0)
                job->codes[c][tile->first + t] = (int32_t)likeliest_level(
                    &categories->columns[c], query->density.k, scored->q + t, scored->work);
}

static void size_imputation(const struct query *query, struct sweep *pass) {
    const struct categories *categories = &query->mix->categories;
    for (size_t c = 0; c < categories->count; c++)
        pass->work_count = max_size(pass->work_count, categories->columns[c].level_count);
}

static bool has_missing_cell(const struct column *column, size_t rows) {
    for (size_t t = 0; t < rows; t++)
        if (isnan(column_number(column, t)))
            return true;
    return false;
}

/* Replaces `column` by a copy whose first codes are the model's levels. */
static radial_status copy_text(radial_context *ctx, const struct query *query, size_t c,
                               struct column *column, int32_t **codes) {
    const struct categories *categories = &query->mix->categories;
    const radial_category *category = &categories->columns[c];
    struct dictionary *levels = dictionary_new(ctx);
    *codes = column_new(ctx, column->name, RADIAL_TEXT, query->view.rows, column);
    TRY(ctx->status);
    column->levels = levels;
    for (size_t l = 0; l < category->level_count; l++)
        dictionary_add(ctx, levels, category->levels[l], strlen(category->levels[l]));
    for (size_t t = 0; t < query->view.rows; t++) {
        char buffer[SPELLING_BYTES];
        size_t slot = query->slots[t * categories->count + c];
        const char *text = cell_as_level(query->texts[c], t, buffer);
        (*codes)[t] = text                   ? dictionary_add(ctx, levels, text, strlen(text))
                      : slot == MISSING_SLOT ? -1
                                             : (int32_t)(slot - categories->first_slots[c]);
    }
    return ctx->status;
}

static radial_status impute(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, radial_dataset **out) {
    struct query query;
    TRY(query_open(ctx, mix, data, 0, &query));
    mute_common_inputs(mix, &query.view);
    struct imputation job = {SCRATCH(ctx, double *, query.view.inputs),
                             SCRATCH(ctx, int32_t *, mix->categories.count)};
    struct column *columns =
        pool_copy(ctx, &ctx->scratch, data->columns, data->count, sizeof *columns);
    const struct column **sources = NULL;
    TRY(mixture_match(ctx, mix, data, &sources));
    for (size_t a = 0; a < query.view.inputs; a++) {
        const struct column *old = sources[a];
        struct column *filled = &columns[old - data->columns];
        if (!has_missing_cell(mix->fields[a]->is_date ? old : query.view.features[a].column,
                              data->rows))
            continue;
        job.numbers[a] = column_new(ctx, old->name, RADIAL_FLOAT64, data->rows, filled);
        filled->series = old->series;
        filled->offset = old->offset;
    }
    for (size_t c = 0; c < mix->categories.count; c++)
        if (query.texts[c] && has_missing_cell(query.texts[c], data->rows))
            TRY(copy_text(ctx, &query, c, &columns[query.texts[c] - data->columns], &job.codes[c]));
    TRY(ctx->status);
    TRY(query_sweep(ctx, &query, &(struct query_pass){impute_tile, &job, size_imputation, true},
                    NULL));
    for (size_t a = 0; a < query.view.inputs; a++)
        if (job.numbers[a] && mix->fields[a]->is_date)
            TRY(days_to_texts(ctx, mix, a, sources[a], data->rows,
                              &columns[sources[a] - data->columns]));
    *out = dataset_like(ctx, data, data->rows, columns, data->count);
    return ctx->status;
}

radial_status radial_mixture_impute(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, impute(ctx, mix, data, out));
}
