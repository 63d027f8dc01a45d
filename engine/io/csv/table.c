/*
 * Each round cuts the window into pieces at line ends and parses them in parallel, in the hope that
 * no cut falls within quotes. A piece that did not start where the one before it stopped is parsed
 * again. The rows are then appended to columns, which grow to the length that the file suggests.
 */
#include "io/csv/table.h"

#include "core/parallel.h"
#include "io/csv/judge.h"

enum { PIECES = 16, PIECE_BYTES = WINDOW_BYTES / PIECES };
enum { CHUNK_CELLS = 1 << 19, CHUNK_BYTES = 16 << 20 };
/* After a word among numbers, so many more rows show whether it was a stray. */
enum { ROWS_OF_DOUBT = 1 << 16 };

struct table {
    struct input *input;
    struct dialect dialect;
    struct piece pieces[PIECES];
    double above; /* bytes before the first row */
    bool crowded; /* a piece has filled up, so they are now cut half as long */
    bool retyped; /* a column has changed its type for the next row, which belongs in this chunk */
    bool settled; /* rows have been handed out, so no column that is used may change its type */
};

#define SPARE_ROWS 1.03    /* over what the file's size suggests, as rows differ in length */
#define LEAST_GROWTH 1.125 /* bounds the copying, where that falls short again and again */
#define MOST_GROWTH 32.0   /* the first rows may be the shortest by far */
#define PIPE_GROWTH 1.5    /* with no size to go by */

static double bytes_parsed(const struct input *input) {
    return (double)input->bytes_given - (double)(input->buffer + input->filled - input->at);
}

static size_t likely_rows(const struct table *table, size_t rows, bool all) {
    const struct input *input = table->input;
    if (input->drained && input->at == input->end)
        return rows;
    if (!all)
        return rows + max_size(rows / 2, CHUNK_CELLS / table->dialect.count);
    double size = (double)input->size * (double)input->bytes_given / (double)input->bytes_read;
    double growth = (size - table->above) / (bytes_parsed(input) - table->above) * SPARE_ROWS;
    return (size_t)((double)rows *
                    (growth < 1 ? PIPE_GROWTH : fmin(fmax(growth, LEAST_GROWTH), MOST_GROWTH)));
}

/* ---- Faults ---- */

/* A column with nothing in it so far takes the cell's unit, if it has one. */
static radial_status meet_word(radial_context *ctx, struct table *table, struct chunk *chunk,
                               size_t column, struct cell cell) {
    struct field *field = &table->dialect.fields[column];
    struct growing *growing = &chunk->columns[column];
    size_t line = table->input->line;
    bool is_first = !table->settled && column_is_empty(&growing->column, chunk->rows);
    if (is_first && !field->unit && (field->unit = cell_unit(cell)))
        return RADIAL_OK;
    if (field->declared || (table->settled && field->used))
        return fail_not_number(ctx, &table->dialect, line, column, cell);
    growing->word = pool_format(ctx, &ctx->scratch, "%.*s", (int)cell.length, cell.text);
    growing->word_line = line;
    growing->judged_at = is_first ? 0 : chunk->rows + ROWS_OF_DOUBT;
    return chunk_make_text(ctx, chunk, column);
}

static radial_status handle_fault(radial_context *ctx, struct table *table, struct chunk *chunk,
                                  const struct piece *piece) {
    struct input *input = table->input;
    table->retyped = piece->fault == NOT_A_NUMBER;
    if (piece->fault != BAD_ROW)
        return piece->fault ? meet_word(ctx, table, chunk, piece->column, piece->cell) : RADIAL_OK;
    if (piece->ending == QUOTE_UNCLOSED && !input->drained)
        return input_fill(ctx, input);
    return fail_row(ctx, input->line, piece->ending, piece->column, chunk->count);
}

/* ---- Rounds ---- */

static radial_status cut_pieces(radial_context *ctx, struct table *table, size_t *count) {
    const struct input *input = table->input;
    size_t size = (size_t)(input->end - input->at);
    size_t bytes = table->crowded ? PIECE_BYTES / 2 : PIECE_BYTES;
    size_t width = table->dialect.count;
    /* A row that has retyped one column may do so to more, and each time the rest is in vain. */
    *count = min_size(table->retyped ? 1 : PIECES, (size + bytes - 1) / bytes);
    for (size_t k = 0; k < *count; k++) {
        struct piece *piece = &table->pieces[k];
        if (!piece->slots) {
            /* A cell takes two bytes with its separator, or one if it is empty. */
            piece->capacity =
                min_size(input->drained ? size : SIZE_MAX, PIECE_BYTES / 2) / width + 2;
            size_t slots = piece->capacity * (width + 1);
            piece->slots = pool_raw(ctx, input->pool, slots, sizeof *piece->slots);
            piece->unions = pool_raw(ctx, input->pool, width + slots, sizeof *piece->unions);
            TRY(ctx->status);
            piece->spellings = piece->unions + width;
        }
        piece->base = input->at;
        piece->start = input->at + k * bytes;
        piece->limit = input->at + min_size(size, (k + 1) * bytes);
        piece->cursor.end = input->end;
    }
    return RADIAL_OK;
}

static void parse_piece(void *job, size_t index, size_t worker) {
    (void)worker;
    struct table *table = job;
    struct piece *piece = &table->pieces[index];
    struct cursor cursor = {piece->start, piece->cursor.end};
    if (index > 0) {
        cursor.at--;
        skip_line(&cursor);
    }
    piece_parse(&table->dialect, piece, cursor.at);
}

static radial_status read_round(radial_context *ctx, struct table *table, struct chunk *chunk,
                                bool all) {
    struct input *input = table->input;
    size_t count = 0;
    TRY(cut_pieces(ctx, table, &count));
    size_t threads = count > 2 ? ctx->threads : 1;
    parallel_for(threads, count, parse_piece, table);
    size_t rows = chunk->rows;
    size_t kept = 0;
    do {
        struct piece *piece = &table->pieces[kept];
        if (piece->start != input->at)
            piece_parse(&table->dialect, piece, input->at);
        piece->first_row = rows;
        piece->first_line = input->line;
        rows += piece->rows;
        table->crowded |= piece->rows == piece->capacity;
        input->at = piece->cursor.at;
        input->line += piece->cursor.line;
    } while (!table->pieces[kept++].fault && kept < count);
    size_t capacity = rows > chunk->capacity ? likely_rows(table, rows, all) : 0;
    TRY(chunk_append(ctx, chunk, table->pieces, kept, capacity, threads));
    for (size_t i = 0; i < chunk->count; i++)
        if (chunk->columns[i].judged_at > 0 && chunk->columns[i].judged_at <= rows) {
            chunk->columns[i].judged_at = 0;
            TRY(refuse_stray_words(ctx, chunk, i));
        }
    return handle_fault(ctx, table, chunk, &table->pieces[kept - 1]);
}

static radial_status finish_chunk(radial_context *ctx, struct table *table, struct chunk *chunk,
                                  radial_dataset **out) {
    struct column *columns = SCRATCH(ctx, struct column, chunk->count);
    TRY(ctx->status);
    if (table->input->drained && table->input->at == table->input->end)
        TRY(refuse_totals(ctx, chunk));
    for (size_t i = 0; i < chunk->count; i++) {
        columns[i] = chunk->columns[i].column;
        if (!columns[i].levels)
            continue;
        if (!table->settled)
            TRY(refuse_stray_words(ctx, chunk, i));
        TRY(restore_na_level(ctx, chunk, i));
    }
    table->settled = true;
    *out = dataset_new(ctx, chunk->rows, columns, chunk->count);
    if (*out && table->dialect.row_names)
        dataset_set_role(*out, 0, RADIAL_UNUSED);
    return ctx->status;
}

radial_status table_read(radial_context *ctx, struct table *table, bool all, radial_dataset **out) {
    struct input *input = table->input;
    struct chunk *chunk = chunk_new(ctx, &table->dialect);
    TRY(ctx->status);
    size_t enough = input->bytes_given + CHUNK_BYTES;
    while (input->at < input->end || !input->drained) {
        TRY(check_cancelled(ctx));
        TRY(input->at < input->end ? read_round(ctx, table, chunk, all) : input_fill(ctx, input));
        if (!all && chunk->rows > 0 && !table->retyped &&
            (chunk->rows * chunk->count >= CHUNK_CELLS || input->bytes_given >= enough))
            break;
    }
    *out = NULL;
    if (chunk->rows == 0)
        return table->settled ? RADIAL_OK
                              : fail(ctx, RADIAL_INVALID, "the table has a header but no rows");
    if (all && chunk->capacity > chunk->rows + chunk->rows / 4)
        TRY(chunk_resize(ctx, chunk, chunk->rows));
    return finish_chunk(ctx, table, chunk, out);
}

struct table *table_open(radial_context *ctx, struct input *input,
                         const radial_read_options *options) {
    struct table *table = NEW(ctx, input->pool, struct table, 1);
    if (!table)
        return NULL;
    table->input = input;
    struct pool mark = ctx->scratch;
    dialect_find(ctx, input->pool, input, options, &table->dialect);
    pool_rewind(&ctx->scratch, mark);
    table->above = ctx->status == RADIAL_OK ? bytes_parsed(input) : 0;
    return ctx->status == RADIAL_OK ? table : NULL;
}
