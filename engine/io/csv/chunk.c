#include "io/csv/chunk.h"

#include "core/parallel.h"

enum { ROWS_BETWEEN_POLLS = 1 << 16 };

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
        struct cell cell = cell_of(column_spelling(numbers, t, buffer));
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
    origin.keeps_comma = field->point == ',' && chunk->dialect->separator == ',';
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

/* Looks at the first cell of each level. */
static radial_status check_level(radial_context *ctx, struct chunk *chunk, size_t i,
                                 struct substring text, int32_t code, size_t line) {
    struct growing *growing = &chunk->columns[i];
    const struct field *field = &chunk->dialect->fields[i];
    struct cell cell = {text.start, (uint32_t)text.length};
    if (field->used ? !cell_is_text(cell) : memchr(cell.text, 0, cell.length) != NULL)
        return fail_cell(ctx, line, i, growing->column.name, cell, "");
    if (!growing->word && !cell_is_number_in(cell, field->unit)) {
        growing->word = growing->levels->texts[code];
        growing->word_line = line;
    }
    return RADIAL_OK;
}

/* These two take `count` rows of a piece, from its row `first`, in column `i`. */
static radial_status append_texts(radial_context *ctx, struct chunk *chunk,
                                  const struct piece *piece, size_t i, size_t first, size_t count) {
    struct growing *growing = &chunk->columns[i];
    struct substring texts[DICTIONARY_BATCH];
    size_t stride = chunk->count + 1;
    const union slot *slots = piece->slots + first * stride;
    for (size_t t = 0; t < count; t++) {
        union slot slot = slots[t * stride + i];
        struct cell cell = {piece->base + slot.span.offset, slot.span.length, slot.span.quoted};
        cell = slot.span.missing ? cell_of(NULL) : cell_unescape(cell);
        texts[t] = (struct substring){cell.text, cell.length};
        growing->any_quoted |= cell.quoted;
    }
    int32_t *codes = (int32_t *)growing->column.cells + piece->first_row + first;
    int32_t fresh = (int32_t)growing->levels->count;
    TRY(dictionary_add_batch(ctx, growing->levels, texts, count, codes));
    for (size_t t = 0; t < count; t++)
        if (codes[t] == fresh)
            TRY(check_level(ctx, chunk, i, texts[t], fresh++,
                            piece->first_line + slots[t * stride + chunk->count].line));
    return RADIAL_OK;
}

static radial_status keep_verbatim(radial_context *ctx, const struct chunk *chunk,
                                   const struct piece *piece, size_t i, size_t first,
                                   size_t count) {
    const struct column *column = &chunk->columns[i].column;
    union spelling *spellings = column->origin->spellings + piece->first_row + first;
    struct substring texts[DICTIONARY_BATCH] = {0};
    int32_t codes[DICTIONARY_BATCH] = {0};
    for (size_t t = 0; t < count; t++) {
        if (!spellings[t].verbatim)
            continue;
        struct cursor cursor = {piece->base + spellings[t].code, piece->cursor.end};
        struct cell cell;
        cell_scan(chunk->dialect->separator, &cursor, &cell);
        cell = cell_unescape(cell);
        texts[t] = (struct substring){cell.text, cell.length};
    }
    struct dictionary *kept = origin_texts(ctx, column);
    TRY(kept ? dictionary_add_batch(ctx, kept, texts, count, codes) : ctx->status);
    for (size_t t = 0; t < count; t++)
        if (texts[t].start)
            spellings[t] = verbatim_spelling(codes[t]);
    return RADIAL_OK;
}

/* What needs memory, and so one thread. */
static radial_status append_to_dictionaries(radial_context *ctx, struct chunk *chunk,
                                            const struct piece *piece, size_t i) {
    bool any_verbatim = piece->unions[i].verbatim, is_text = chunk->columns[i].levels;
    for (size_t t = 0; t < piece->rows && (any_verbatim || is_text); t += DICTIONARY_BATCH) {
        size_t count = min_size(DICTIONARY_BATCH, piece->rows - t);
        if (any_verbatim)
            TRY(keep_verbatim(ctx, chunk, piece, i, t, count));
        if (is_text)
            TRY(append_texts(ctx, chunk, piece, i, t, count));
    }
    return RADIAL_OK;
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
    }
    for (size_t i = 0; i < chunk->count; i++)
        for (const struct piece *piece = pieces; piece < end; piece++)
            TRY(append_to_dictionaries(ctx, chunk, piece, i));
    return RADIAL_OK;
}
