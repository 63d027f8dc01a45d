#include "data/view.h"

#include "core/random.h"
#include "kernels/pack.h"

#include <string.h>

radial_status view_new(radial_context *ctx, size_t rows, size_t inputs, size_t targets,
                       struct view *view) {
    *view = (struct view){.rows = rows,
                          .inputs = inputs,
                          .targets = targets,
                          .features = SCRATCH(ctx, struct feature, inputs + targets),
                          .weight_scale = 1,
                          .weight = (double)rows};
    return ctx->status;
}

radial_status view_weigh_by(radial_context *ctx, const struct column *column, struct view *view) {
    double largest = 0;
    for (size_t t = 0; t < view->rows; t++) {
        double w = column_number(column, t);
        if (!(w >= 0 && w < INFINITY) || column->type == RADIAL_TEXT)
            return fail(ctx, RADIAL_INVALID, "row %zu, column '%.100s': the weight is %s", t + 1,
                        column->name,
                        w < 0      ? "negative"
                        : isinf(w) ? "infinite"
                                   : "not a number");
        largest = w > largest ? w : largest;
    }
    if (!isfinite(1 / largest))
        return fail(ctx, RADIAL_INVALID, "column '%.100s': all the weights are 0", column->name);
    double sum = 0;
    double squares = 0;
    for (size_t t = 0; t < view->rows; t++) {
        double w = column_number(column, t) / largest;
        sum += w;
        squares += w * w;
    }
    view->weights = column;
    view->weight_scale = sum / squares / largest;
    view->weight = sum * sum / squares;
    return ctx->status;
}

radial_status view_weigh(radial_context *ctx, const radial_dataset *data, struct view *view) {
    if (data->roles[RADIAL_WEIGHTS].count == 0)
        return ctx->status;
    return view_weigh_by(ctx, role_column(data, RADIAL_WEIGHTS, 0), view);
}

static void look_up(const double *lookup, size_t count, double *cells) {
    for (size_t t = 0; lookup && t < count; t++)
        cells[t] = isnan(cells[t]) ? NAN : lookup[(int32_t)cells[t]];
}

static void cells_to_values(const struct feature *feature, size_t count, double *cells) {
    look_up(feature->lookup, count, cells);
    if (feature->transform)
        feature->transform(feature->term, count, cells, cells);
}

void feature_values(const struct feature *feature, size_t first, size_t count, double *out) {
    column_read(feature->column, first, count, out);
    cells_to_values(feature, count, out);
}

double feature_value(const struct feature *feature, size_t row) {
    double value = column_number(feature->column, row);
    cells_to_values(feature, 1, &value);
    return value;
}

/* Fills in the missing cells. False if one is infinite. */
static bool mend(double fill, size_t rows, double *cells, bool *has_missing) {
    bool finite = true;
    for (size_t t = 0; t < rows; t++) {
        finite &= !isinf(cells[t]);
        cells[t] = isnan(cells[t]) ? fill : cells[t];
    }
    *has_missing |= isnan(fill) != 0;
    return finite;
}

/* How many features from the first on lie side by side in a row-major matrix of reals. */
static size_t side_by_side(const struct feature *features, size_t count) {
    const struct column *first = features->column;
    size_t size = first->type == RADIAL_FLOAT32 ? sizeof(float) : sizeof(double);
    if ((first->type != RADIAL_FLOAT64 && first->type != RADIAL_FLOAT32) || first->rows ||
        first->stride <= (ptrdiff_t)size ||
        ((uintptr_t)first->cells | (uintptr_t)first->stride) & (size - 1))
        return 0;
    size_t run = 0;
    for (; run < count; run++) {
        const struct column *column = features[run].column;
        if (column->type != first->type || column->rows || column->stride != first->stride ||
            (uintptr_t)column->cells != (uintptr_t)first->cells + run * size)
            break;
    }
    return run;
}

static void transpose_run(const struct pack_kernels *pack, struct column first, size_t run,
                          size_t rows, double *to) {
    size_t stride = (size_t)first.stride;
    if (first.type == RADIAL_FLOAT32)
        pack->floats_to_columns(run, rows, (const float *)first.cells, stride / sizeof(float), to);
    else
        pack->to_columns(run, rows, (const double *)first.cells, stride / sizeof(double), to);
}

bool view_pack(const struct view *view, enum isa isa, size_t first, size_t rows, double *cells,
               struct tile *tile) {
    const struct pack_kernels *pack = pack_kernels(isa);
    size_t count = view->inputs + view->targets;
    double *w = cells + count * TILE_STRIDE;
    *tile = (struct tile){
        first, rows, round_up(rows, TILE_PADDING), cells, cells + view->inputs * TILE_STRIDE,
        w,     false};
    bool finite = true;
    double texts[TILE_ROWS]; /* looked up once for all the features of a column */
    for (size_t a = 0, transposed = 0; a < count; a++) {
        const struct feature *feature = &view->features[a];
        const struct column *column = feature->column;
        double *to = cells + a * TILE_STRIDE;
        const double *from = to;
        if (a >= transposed && (transposed = a + side_by_side(feature, count - a)) > a)
            transpose_run(pack, column_from(*column, first), transposed - a, rows, to);
        if (feature->lookup && (a == 0 || feature[-1].lookup != feature->lookup)) {
            column_read(column, first, rows, texts);
            look_up(feature->lookup, rows, texts);
        }
        if (feature->lookup)
            from = texts;
        else if (column_is_packed(column))
            from = (const double *)column->cells + first;
        else if (a >= transposed)
            column_read(column, first, rows, to);
        if (feature->transform)
            feature->transform(feature->term, rows, from, to);
        if (!pack->standardise(rows, feature->transform ? to : from, feature->shift, feature->scale,
                               to))
            finite &= mend(feature->fill, rows, to, &tile->has_missing);
    }
    if (view->weights) {
        column_read(view->weights, first, rows, w);
        pack->standardise(rows, w, 0, view->weight_scale, w);
    } else {
        for (size_t t = 0; t < TILE_ROWS; t++)
            w[t] = 1;
    }
    for (size_t a = 0; a <= count && rows < tile->padded; a++)
        memset(cells + a * TILE_STRIDE + rows, 0, (tile->padded - rows) * sizeof *cells);
    return finite;
}

static inline double packed(const struct feature *feature, double value) {
    value = (value - feature->shift) * feature->scale;
    return isnan(value) ? feature->fill : value;
}

static double packed_cell(const struct feature *feature, size_t row) {
    return packed(feature, feature_value(feature, row));
}

double view_weight(const struct view *view, size_t row) {
    return view->weights ? column_number(view->weights, row) * view->weight_scale : 1;
}

radial_status view_fail_infinite(radial_context *ctx, const struct view *view) {
    for (size_t t = 0; t < view->rows; t++)
        for (size_t a = 0; a < view->inputs + view->targets; a++) {
            const struct column *column = view->features[a].column;
            if (isinf(column_number(column, t)))
                return fail_infinite(ctx, column->name, t);
            if (isinf(packed_cell(&view->features[a], t)))
                return fail(ctx, RADIAL_INVALID, "row %zu, column '%.100s': the value is too large",
                            t + 1, column->name);
        }
    return fail(ctx, RADIAL_INVALID, "the data changed while in use");
}

double view_row(const struct view *view, size_t row, double *values) {
    for (size_t a = 0; a < view->inputs + view->targets; a++)
        values[a] = packed_cell(&view->features[a], row);
    return view_weight(view, row);
}

/* A view like `view` of `rows` rows, over `columns` that are for the caller to set. */
static struct column *view_like(radial_context *ctx, const struct view *view, size_t rows,
                                struct view *out) {
    size_t count = view->inputs + view->targets;
    struct column *columns = SCRATCH(ctx, struct column, count + 1);
    if (view_new(ctx, rows, view->inputs, view->targets, out) != RADIAL_OK)
        return NULL;
    for (size_t a = 0; a < count; a++)
        out->features[a] = plain_feature(&columns[a]);
    out->weights = view->weights ? &columns[count] : NULL;
    out->has_missing = view->has_missing;
    return columns;
}

static void total_weights(struct view *view) {
    view->weight = view->weights ? 0 : (double)view->rows;
    for (size_t t = 0; view->weights && t < view->rows; t++)
        view->weight += view_weight(view, t);
}

radial_status view_slice(radial_context *ctx, const struct view *view, size_t first, size_t count,
                         struct view *out) {
    struct view whole = *view;
    struct column *columns = view_like(ctx, &whole, count, out);
    TRY(ctx->status);
    for (size_t a = 0; a < whole.inputs + whole.targets; a++) {
        columns[a] = column_from(*whole.features[a].column, first);
        out->features[a] = whole.features[a];
        out->features[a].column = &columns[a];
    }
    if (whole.weights)
        columns[view_width(&whole) - 1] = column_from(*whole.weights, first);
    out->weight_scale = whole.weight_scale;
    total_weights(out);
    return RADIAL_OK;
}

/* Up to TILE_ROWS of the listed rows, from the list's `first` on. */
static void gather_cells(const struct feature *feature, const size_t *rows, size_t first,
                         size_t count, double *out) {
    struct feature local = *feature;
    struct column column = *feature->column;
    size_t places[TILE_ROWS];
    for (size_t t = 0; rows && t < count; t++)
        places[t] = column.rows ? column.rows[rows[first + t]] : rows[first + t];
    column.rows = rows ? places : column.rows;
    column_read(&column, rows ? 0 : first, count, out);
    cells_to_values(feature, count, out);
    for (size_t t = 0; t < count; t++)
        out[t] = packed(&local, out[t]);
}

radial_status view_gather(radial_context *ctx, const struct view *view, const size_t *rows,
                          size_t count, struct view *out) {
    struct view whole = *view;
    size_t features = whole.inputs + whole.targets;
    size_t width = features + (whole.weights != NULL);
    size_t stride = round_up(count, MAX_LANES);
    struct column *columns = view_like(ctx, &whole, count, out);
    double *cells = pool_raw(ctx, &ctx->scratch, width * stride, sizeof *cells);
    TRY(ctx->status);
    struct feature weights = {whole.weights, .scale = whole.weight_scale};
    for (size_t first = 0; first < count && !ctx->cancelled; first += TILE_ROWS)
        for (size_t a = 0; a < width; a++)
            gather_cells(a < features ? &whole.features[a] : &weights, rows, first,
                         min_size(TILE_ROWS, count - first), cells + a * stride + first);
    for (size_t a = 0; a < width; a++)
        columns[a] =
            (struct column){.name = (a < features ? whole.features[a].column : whole.weights)->name,
                            .cells = (const char *)(cells + a * stride),
                            .stride = sizeof(double)};
    total_weights(out);
    return check_cancelled(ctx);
}

size_t *sample_rows(radial_context *ctx, size_t all, size_t count, uint64_t seed) {
    size_t *rows = pool_raw(ctx, &ctx->scratch, count, sizeof *rows);
    struct random random = random_stream(seed, count);
    double run = (double)all / (double)count;
    for (size_t i = 0, start = 0; rows && i < count; i++) {
        size_t end = i + 1 < count ? max_size(start + 1, (size_t)(run * (double)(i + 1))) : all;
        rows[i] = start + random_below(&random, end - start);
        start = end;
    }
    return rows;
}

radial_status view_sample(radial_context *ctx, const struct view *view, size_t count, uint64_t seed,
                          struct view *out) {
    const size_t *rows = count < view->rows ? sample_rows(ctx, view->rows, count, seed) : NULL;
    return view_gather(ctx, view, rows, min_size(count, view->rows), out);
}
