#include "io/csv/chunk.h"

#include "core/parallel.h"

enum { LOOK_AHEAD = 8, ROWS_BETWEEN_POLLS = 1 << 16 };

static void release_columns(void *argument) {
    struct chunk *chunk = argument;
    for (size_t i = 0; i < chunk->count; i++)
        object_release((void *)chunk->columns[i].column.storage);
}

struct chunk *chunk_new(radial_context *ctx, struct dialect *dialect) {
    struct chunk *chunk = SCRATCH(ctx, struct chunk, 1);
    struct growing *columns = SCRATCH(ctx, struct growing, dialect->count);
    struct line_index *lines = object_new(ctx, sizeof *lines);
    if (!lines)
        return NULL;
    *chunk = (struct chunk){dialect, columns, dialect->count, .lines = lines};
    return pool_defer(ctx, &ctx->scratch, release_columns, chunk) == RADIAL_OK ? chunk : NULL;
}

/* Among numbers "Na" is missing; among text it is not. */
static radial_status spell_out(radial_context *ctx, const struct chunk *chunk,
                               const struct growing *growing, int32_t *codes) {
    const struct column *numbers = &growing->column;
    for (size_t t = 0; t < chunk->rows; t++) {
        char buffer[SPELLING_BYTES];
        const char *text = column_spelling(numbers, t, buffer);
        struct cell cell = {text, text ? (uint32_t)strlen(text) : 0};
        bool missing = isnan(column_number(numbers, t)) &&
                       (cell_is_missing(cell, false) || !cell_is_missing(cell, true) ||
                        cell_is_marked(cell, &chunk->dialect->markers));
        codes[t] = missing ? -1 : dictionary_add(ctx, growing->levels, cell.text, cell.length);
        TRY(t % ROWS_BETWEEN_POLLS ? ctx->status : check_cancelled(ctx));
    }
    return RADIAL_OK;
}

/* Gives a column new cells and frees its old ones at once, which keeps the peak low. */
static radial_status renew(radial_context *ctx, struct chunk *chunk, size_t i) {
    struct growing *growing = &chunk->columns[i];
    const struct field *field = &chunk->dialect->fields[i];
    radial_type type = field->type == FIELD_TEXT ? RADIAL_TEXT : RADIAL_FLOAT64;
    if (type == RADIAL_TEXT && !growing->levels)
        growing->levels = dictionary_new(ctx);
    struct pool mark = ctx->scratch;
    struct column old = growing->column;
    struct origin origin =
        old.origin
            ? *old.origin
            : (struct origin){.lines = chunk->lines, .usual = field->usual, .point = field->point};
    origin.capacity = chunk->capacity;
    /* In one block with the cells, which is then more often large enough for huge pages. */
    size_t extra =
        growing->itemised ? chunk->capacity * sizeof(union spelling) / type_size(type) : 0;
    struct column column;
    char *cells = column_new(ctx, chunk->dialect->names->texts[i], type,
                             chunk->capacity + extra + 1, &column);
    TRY(check_cancelled(ctx));
    if (growing->itemised) {
        void *room = cells + chunk->capacity * type_size(type);
        size_t size = chunk->rows * sizeof(union spelling);
        origin.spellings =
            origin.spellings ? memcpy(room, origin.spellings, size) : memset(room, 0, size);
    }
    origin_new(ctx, &column, origin);
    TRY(ctx->status);
    if (old.type != type)
        TRY(spell_out(ctx, chunk, growing, (int32_t *)cells));
    else if (chunk->rows > 0)
        memcpy(cells, old.cells, chunk->rows * type_size(type));
    column.levels = growing->levels;
    growing->column = column;
    object_retain(column.storage);
    object_release((void *)old.storage);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status chunk_resize(radial_context *ctx, struct chunk *chunk, size_t capacity) {
    chunk->capacity = capacity;
    for (size_t i = 0; i < chunk->count; i++)
        TRY(renew(ctx, chunk, i));
    return RADIAL_OK;
}

radial_status chunk_make_text(radial_context *ctx, struct chunk *chunk, size_t column) {
    chunk->dialect->fields[column].type = FIELD_TEXT;
    return chunk->capacity > 0 ? renew(ctx, chunk, column) : RADIAL_OK;
}

struct appending {
    const struct chunk *chunk;
    const struct piece *pieces;
};

/* Turns a piece's rows into columns, a tile at a time. */
static void append_numbers(void *argument, size_t index, size_t worker) {
    (void)worker;
    enum { TILE = 64 };
    const struct appending *job = argument;
    const struct piece *piece = &job->pieces[index];
    size_t stride = job->chunk->count + 1;
    size_t row = piece->first_row;
    for (size_t first = 0; first < piece->rows; first += TILE)
        for (size_t i = 0; i < job->chunk->count; i++) {
            const struct column *column = &job->chunk->columns[i].column;
            size_t last = min_size(first + TILE, piece->rows);
            union spelling *spellings = column->origin->spellings;
            if (spellings)
#pragma GCC unroll 4
                for (size_t t = first; t < last; t++)
                    spellings[row + t] = piece->spellings[t * stride + i];
            if (column->type != RADIAL_TEXT)
#pragma GCC unroll 4
                for (size_t t = first; t < last; t++)
                    ((double *)column->cells)[row + t] = piece->slots[t * stride + i].number;
        }
}

static radial_status append_texts(radial_context *ctx, struct chunk *chunk,
                                  const struct piece *piece, size_t i) {
    struct growing *growing = &chunk->columns[i];
    int32_t *codes = (int32_t *)growing->column.cells + piece->first_row;
    bool used = chunk->dialect->fields[i].used;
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
        size_t line = piece->first_line + row[chunk->count].line;
        if (!cell_is_text(cell) && (used || memchr(cell.text, 0, cell.length)))
            return fail_cell(ctx, line, i, growing->column.name, cell, "");
        codes[t] = dictionary_add(ctx, growing->levels, cell.text, cell.length);
        TRY(ctx->status);
        growing->any_quoted |= cell.quoted;
        if (!growing->word && !cell_is_number_in(cell, chunk->dialect->fields[i].unit)) {
            growing->word = growing->levels->texts[codes[t]];
            growing->word_line = line;
        }
    }
    return RADIAL_OK;
}

static radial_status keep_verbatim(radial_context *ctx, const struct chunk *chunk,
                                   const struct piece *piece, size_t i) {
    const struct column *column = &chunk->columns[i].column;
    union spelling *spellings = column->origin->spellings + piece->first_row;
    for (size_t t = 0; t < piece->rows; t++) {
        if (!spellings[t].verbatim)
            continue;
        struct cursor cursor = {piece->base + spellings[t].code, piece->cursor.end};
        struct cell cell;
        cell_scan(chunk->dialect->separator, &cursor, &cell);
        cell = cell_unescape(cell);
        spellings[t] = origin_keep(ctx, column, cell.text, cell.length);
    }
    return ctx->status;
}

static radial_status append_lines(radial_context *ctx, const struct chunk *chunk,
                                  const struct piece *piece) {
    bool consecutive = piece->cursor.line == piece->rows;
    for (size_t t = 0; t < piece->rows && (t == 0 || !consecutive); t++)
        TRY(line_index_add(ctx, chunk->lines, piece->first_row + t,
                           piece->first_line +
                               piece->slots[t * (chunk->count + 1) + chunk->count].line));
    return RADIAL_OK;
}

radial_status chunk_append(radial_context *ctx, struct chunk *chunk, const struct piece *pieces,
                           size_t count, size_t capacity, size_t threads) {
    const struct piece *end = pieces + count;
    for (const struct piece *piece = pieces; piece < end; piece++)
        for (size_t i = 0; i < chunk->count && piece->rows > 0; i++)
            chunk->columns[i].itemised |= piece->unions[i].bits != 0;
    if (capacity > chunk->capacity)
        TRY(chunk_resize(ctx, chunk, capacity));
    for (size_t i = 0; i < chunk->count; i++)
        if (chunk->columns[i].itemised)
            TRY(origin_itemise(ctx, &chunk->columns[i].column, chunk->rows));
    parallel_for(threads, count, append_numbers, &(struct appending){chunk, pieces});
    for (const struct piece *piece = pieces; piece < end; piece++) {
        TRY(append_lines(ctx, chunk, piece));
        chunk->rows += piece->rows;
        for (size_t i = 0; i < chunk->count && piece->rows > 0; i++) {
            if (piece->unions[i].verbatim)
                TRY(keep_verbatim(ctx, chunk, piece, i));
            if (chunk->columns[i].levels)
                TRY(append_texts(ctx, chunk, piece, i));
        }
    }
    return RADIAL_OK;
}
