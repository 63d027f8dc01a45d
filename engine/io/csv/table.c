/*
 * Each round cuts the window into pieces at line ends and parses them in parallel, in the hope that
 * no cut falls within quotes. A piece that did not start where the one before it stopped is parsed
 * again. The rows are then appended to columns, which grow to the length that the file suggests.
 */
#include "io/csv/table.h"

#include "core/parallel.h"
#include "data/origin.h"
#include "io/csv/piece.h"

#include <string.h>

enum { PIECES = 16, PIECE_BYTES = WINDOW_BYTES / PIECES, LOOK_AHEAD = 8 };
enum { CHUNK_CELLS = 1 << 19, CHUNK_BYTES = 16 << 20 };

struct table {
    struct input *input;
    struct dialect dialect;
    union slot *slots[PIECES];
    bool settled; /* rows have been handed out, so no type may change */
};

struct growing {
    struct column column; /* holds a reference to its storage */
    struct dictionary *levels;
    size_t word, word_line; /* the first level that is no number; the line is 0 until then */
};

struct chunk {
    struct table *table;
    struct growing *columns;
    size_t count, rows, capacity;
    struct line_index *lines;
    bool all;
    struct piece pieces[PIECES];
    size_t first_rows[PIECES], first_lines[PIECES];
};

/* ---- Columns ---- */

static void release_columns(void *argument) {
    struct chunk *chunk = argument;
    for (size_t i = 0; i < chunk->count; i++)
        object_release((void *)chunk->columns[i].column.storage);
}

/* Gives a column new cells and frees its old ones at once, which keeps the peak low. */
static radial_status resize(radial_context *ctx, struct chunk *chunk, size_t i) {
    struct growing *growing = &chunk->columns[i];
    radial_type type =
        chunk->table->dialect.fields[i].type == FIELD_TEXT ? RADIAL_TEXT : RADIAL_FLOAT64;
    if (type == RADIAL_TEXT && !growing->levels)
        growing->levels = dictionary_new(ctx);
    struct pool mark = ctx->scratch;
    struct column old = growing->column;
    struct column column;
    void *cells =
        column_new(ctx, chunk->table->dialect.names->texts[i], type, chunk->capacity, &column);
    struct origin *origin = origin_new(ctx, &column);
    TRY(check_cancelled(ctx));
    origin->lines = chunk->lines;
    TRY(pool_hold(ctx, &((struct object *)column.storage)->pool, chunk->lines));
    if (old.type != type) /* it had only missing cells */
        memset(cells, -1, chunk->rows * sizeof(int32_t));
    else if (chunk->rows > 0)
        memcpy(cells, old.cells, chunk->rows * type_size(type));
    column.levels = growing->levels;
    growing->column = column;
    object_retain(column.storage);
    object_release((void *)old.storage);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static radial_status resize_all(radial_context *ctx, struct chunk *chunk, size_t capacity) {
    chunk->capacity = capacity;
    for (size_t i = 0; i < chunk->count; i++)
        TRY(resize(ctx, chunk, i));
    return RADIAL_OK;
}

/* Trusts the rate of rows per byte only so far, since the first rows may be the shortest. */
static size_t likely_rows(const struct chunk *chunk, size_t rows) {
    const struct input *input = chunk->table->input;
    if (input->drained && input->at == input->end)
        return rows;
    if (!chunk->all)
        return rows + max_size(rows / 2, CHUNK_CELLS / chunk->count);
    double rest = (double)input->size / (double)input->bytes_read * 1.03;
    return (size_t)((double)rows * (rest < 1 ? 1.5 : rest < 1.125 ? 1.125 : rest < 32 ? rest : 32));
}

static void append_numbers(void *job, size_t index, size_t worker) {
    (void)worker;
    enum { TILE = 64 };
    const struct chunk *chunk = job;
    const struct piece *piece = &chunk->pieces[index];
    size_t stride = chunk->count + 1;
    for (size_t first = 0; first < piece->rows; first += TILE)
        for (size_t i = 0; i < chunk->count; i++) {
            const struct column *column = &chunk->columns[i].column;
            if (column->type == RADIAL_TEXT)
                continue;
            double *cells = (double *)column->cells + chunk->first_rows[index];
            for (size_t t = first, last = min_size(first + TILE, piece->rows); t < last; t++)
                cells[t] = piece->slots[t * stride + i].number;
        }
}

static radial_status append_texts(radial_context *ctx, struct chunk *chunk, size_t index,
                                  size_t i) {
    const struct piece *piece = &chunk->pieces[index];
    struct growing *growing = &chunk->columns[i];
    int32_t *codes = (int32_t *)growing->column.cells + chunk->first_rows[index];
    for (size_t t = 0; t < piece->rows; t++) {
        const union slot *row = piece->slots + t * (chunk->count + 1);
        if (t + LOOK_AHEAD < piece->rows) {
            const union slot *ahead = &row[LOOK_AHEAD * (chunk->count + 1) + i];
            dictionary_expect(growing->levels, piece->base + ahead->span.offset,
                              ahead->span.length);
        }
        codes[t] = -1;
        if (row[i].span.missing)
            continue;
        struct cell cell = cell_unescape((struct cell){piece->base + row[i].span.offset,
                                                       row[i].span.length, row[i].span.quoted});
        size_t line = chunk->first_lines[index] + row[chunk->count].line;
        if (!cell_is_text(cell))
            return fail_cell(ctx, line, i, growing->column.name, cell, "");
        codes[t] = dictionary_add(ctx, growing->levels, cell.text, cell.length);
        TRY(ctx->status);
        if (growing->word_line == 0 && !cell_is_number(cell)) {
            growing->word = (size_t)codes[t];
            growing->word_line = line;
        }
    }
    return RADIAL_OK;
}

/* ---- Faults ---- */

static radial_status fail_not_number(radial_context *ctx, const struct chunk *chunk, size_t line,
                                     size_t column, struct cell cell) {
    return fail_cell(ctx, line, column, chunk->table->dialect.names->texts[column], cell,
                     cell_is_number(cell)
                         ? "has another decimal mark than the first rows; mend it, or set option "
                           "'decimal' or 'types'"
                         : "is not a number; list it in option 'missing', make the column "
                           "\"text\" in option 'types', or 'skip' the lines above the table");
}

/* The row at the cursor holds the first cells of some columns, which give them their types. */
static radial_status settle_types(radial_context *ctx, struct chunk *chunk, struct cursor cursor) {
    struct dialect *dialect = &chunk->table->dialect;
    for (size_t i = 0; i < dialect->count; i++) {
        struct cell cell;
        cell_scan(dialect->separator, &cursor, &cell);
        if (dialect->fields[i].type != FIELD_UNSEEN || is_missing_number(dialect, cell))
            continue;
        bool text = !chunk->table->settled && !cell_is_number(cell);
        dialect->fields[i].type = text ? FIELD_TEXT : FIELD_NUMBER;
        if (text && chunk->capacity > 0)
            TRY(resize(ctx, chunk, i));
    }
    return RADIAL_OK;
}

static radial_status handle_fault(radial_context *ctx, struct chunk *chunk,
                                  const struct piece *piece) {
    struct input *input = chunk->table->input;
    switch (piece->fault) {
    case FIRST_SEEN: return settle_types(ctx, chunk, piece->cursor);
    case NOT_A_NUMBER: return fail_not_number(ctx, chunk, input->line, piece->column, piece->cell);
    case INFINITE:
        return fail_cell(ctx, input->line, piece->column,
                         chunk->table->dialect.names->texts[piece->column], piece->cell,
                         "is infinite; list it in option 'missing' if it stands for no value");
    case BAD_ROW:
        if (piece->ending == QUOTE_UNCLOSED && !input->drained)
            return input_fill(ctx, input);
        return fail_row(ctx, input->line, piece->ending, piece->column, chunk->count);
    default: return RADIAL_OK;
    }
}

/* The first rows made it text, but taken whole it is mostly numbers, by cells or distinct ones. */
static radial_status refuse_hidden_numbers(radial_context *ctx, const struct chunk *chunk,
                                           size_t i) {
    const struct growing *growing = &chunk->columns[i];
    const struct dictionary *levels = growing->levels;
    bool *numeric = SCRATCH(ctx, bool, levels->count);
    TRY(ctx->status);
    size_t numbers = 0;
    for (size_t level = 0; level < levels->count; level++) {
        struct cell cell = {levels->texts[level], (uint32_t)strlen(levels->texts[level])};
        numbers += numeric[level] = cell_is_number(cell) || cell_is_amount(cell);
        if (level % 4096 == 0)
            TRY(check_cancelled(ctx));
    }
    ptrdiff_t lead = 0;
    const int32_t *codes = (const int32_t *)growing->column.cells;
    for (size_t t = 0; numbers > 0 && t < chunk->rows; t++)
        lead += codes[t] < 0 ? 0 : numeric[codes[t]] ? 1 : -1;
    if (numbers == 0 || growing->word_line == 0 || (lead < 0 && 2 * numbers <= levels->count))
        return RADIAL_OK;
    const char *word = levels->texts[growing->word];
    return fail_not_number(ctx, chunk, growing->word_line, i,
                           (struct cell){word, (uint32_t)strlen(word)});
}

/* A spreadsheet's line of totals would pass for a row. */
static radial_status refuse_totals(radial_context *ctx, const struct chunk *chunk) {
    const struct column *first = &chunk->columns[0].column;
    const char *label = column_text(first, chunk->rows - 1);
    struct cell cell = {label, label ? (uint32_t)strlen(label) : 0};
    if (chunk->count == 1 || chunk->table->dialect.fields[0].declared || !cell_is_total(cell))
        return RADIAL_OK;
    for (size_t t = 0; t + 1 < chunk->rows; t++)
        if (column_text(first, t) == label)
            return RADIAL_OK;
    return fail_cell(ctx, column_line(first, chunk->rows - 1), 0, first->name, cell,
                     "seems to sum up the rows; delete the line, or keep it by making the column "
                     "\"text\" in option 'types'");
}

/* ---- Rounds ---- */

static radial_status cut_pieces(radial_context *ctx, struct chunk *chunk, size_t *count) {
    struct table *table = chunk->table;
    const struct input *input = table->input;
    size_t size = (size_t)(input->end - input->at);
    *count = min_size(PIECES, (size + PIECE_BYTES - 1) / PIECE_BYTES);
    for (size_t k = 0; k < *count; k++) {
        if (!table->slots[k]) {
            size_t bytes = input->drained ? min_size(size, PIECE_BYTES) : PIECE_BYTES;
            table->slots[k] =
                pool_raw(ctx, input->pool, piece_slots(&table->dialect, bytes), sizeof(union slot));
        }
        chunk->pieces[k] =
            (struct piece){.base = input->at,
                           .start = input->at + k * PIECE_BYTES,
                           .limit = input->at + min_size(size, (k + 1) * PIECE_BYTES),
                           .cursor.end = input->end,
                           .slots = table->slots[k]};
    }
    return ctx->status;
}

static void parse_piece(void *job, size_t index, size_t worker) {
    (void)worker;
    struct chunk *chunk = job;
    struct piece *piece = &chunk->pieces[index];
    struct cursor cursor = {piece->start, piece->cursor.end};
    if (index > 0) {
        cursor.at--;
        skip_line(&cursor);
    }
    piece_parse(&chunk->table->dialect, piece, cursor.at);
}

static radial_status read_round(radial_context *ctx, struct chunk *chunk) {
    struct input *input = chunk->table->input;
    size_t count = 0;
    TRY(cut_pieces(ctx, chunk, &count));
    size_t threads = count > 2 ? ctx->threads : 1;
    parallel_for(threads, count, parse_piece, chunk);
    size_t rows = chunk->rows;
    size_t kept = 0;
    do {
        struct piece *piece = &chunk->pieces[kept];
        if (piece->start != input->at)
            piece_parse(&chunk->table->dialect, piece, input->at);
        chunk->first_rows[kept] = rows;
        chunk->first_lines[kept] = input->line;
        for (size_t t = 1; t <= piece->rows; t++)
            TRY(line_index_add(ctx, chunk->lines, rows++,
                               input->line + piece->slots[t * (chunk->count + 1) - 1].line));
        input->at = piece->cursor.at;
        input->line += piece->cursor.line;
    } while (!chunk->pieces[kept++].fault && kept < count);
    if (rows > chunk->capacity)
        TRY(resize_all(ctx, chunk, likely_rows(chunk, rows)));
    parallel_for(threads, kept, append_numbers, chunk);
    for (size_t k = 0; k < kept; k++)
        for (size_t i = 0; i < chunk->count && chunk->pieces[k].rows > 0; i++)
            if (chunk->columns[i].levels)
                TRY(append_texts(ctx, chunk, k, i));
    chunk->rows = rows;
    return handle_fault(ctx, chunk, &chunk->pieces[kept - 1]);
}

static radial_status finish_chunk(radial_context *ctx, struct chunk *chunk, radial_dataset **out) {
    struct table *table = chunk->table;
    if (chunk->all && chunk->capacity > chunk->rows + chunk->rows / 4)
        TRY(resize_all(ctx, chunk, chunk->rows));
    struct column *columns = SCRATCH(ctx, struct column, chunk->count);
    TRY(ctx->status);
    for (size_t i = 0; i < chunk->count; i++) {
        columns[i] = chunk->columns[i].column;
        if (columns[i].levels && !table->dialect.fields[i].declared && !table->settled)
            TRY(refuse_hidden_numbers(ctx, chunk, i));
    }
    if (table->input->drained && table->input->at == table->input->end)
        TRY(refuse_totals(ctx, chunk));
    table->settled = true;
    *out = dataset_new(ctx, chunk->rows, columns, chunk->count);
    if (*out && table->dialect.row_names)
        dataset_set_role(*out, 0, RADIAL_UNUSED);
    return ctx->status;
}

radial_status table_read(radial_context *ctx, struct table *table, bool all, radial_dataset **out) {
    struct input *input = table->input;
    struct chunk *chunk = SCRATCH(ctx, struct chunk, 1);
    struct growing *columns = SCRATCH(ctx, struct growing, table->dialect.count);
    struct line_index *lines = object_new(ctx, sizeof *lines);
    TRY(ctx->status);
    *chunk = (struct chunk){table, columns, table->dialect.count, .lines = lines, .all = all};
    TRY(pool_defer(ctx, &ctx->scratch, release_columns, chunk));
    size_t enough = input->bytes_read + CHUNK_BYTES;
    while (input->at < input->end || !input->drained) {
        TRY(check_cancelled(ctx));
        TRY(input->at < input->end ? read_round(ctx, chunk) : input_fill(ctx, input));
        if (!all && chunk->rows > 0 &&
            (chunk->rows * chunk->count >= CHUNK_CELLS || input->bytes_read >= enough))
            break;
    }
    *out = NULL;
    if (chunk->rows > 0)
        return finish_chunk(ctx, chunk, out);
    return table->settled ? RADIAL_OK
                          : fail(ctx, RADIAL_INVALID, "the table has a header but no rows");
}

struct table *table_open(radial_context *ctx, struct input *input,
                         const radial_read_options *options) {
    struct table *table = NEW(ctx, input->pool, struct table, 1);
    if (!table)
        return NULL;
    table->input = input;
    return dialect_find(ctx, input->pool, input, options, &table->dialect) == RADIAL_OK ? table
                                                                                        : NULL;
}
