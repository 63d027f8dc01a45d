#include "io/csv/piece.h"

#include "io/csv/sample.h"
#include "io/number.h"

#include <math.h>
#include <string.h>

bool is_missing_number(const struct dialect *dialect, struct cell cell) {
    return cell_is_missing(cell, true) || cell_is_marked(cell, &dialect->markers);
}

static bool is_missing_text(const struct dialect *dialect, struct cell cell) {
    if (dialect->markers.count > 0 && cell_is_marked(cell, &dialect->markers))
        return true;
    if (dialect->verbatim)
        return cell_is_empty(cell);
    return (!cell.quoted || dialect->quotes_all) && cell_is_missing(cell, false);
}

static double unless_marked(const struct markers *markers, double value) {
    for (size_t i = 0; i < markers->count; i++)
        if (value == markers->values[i])
            return NAN;
    return value;
}

static enum fault store_cell(const struct dialect *dialect, struct field field, const char *base,
                             struct cell cell, union slot *slot) {
    if (field.type == FIELD_TEXT) {
        *slot = (union slot){.span = {(uint32_t)(cell.text - base), cell.length, cell.quoted,
                                      is_missing_text(dialect, cell)}};
        return NO_FAULT;
    }
    slot->number = NAN;
    if (is_missing_number(dialect, cell))
        return NO_FAULT;
    if (field.type == FIELD_UNSEEN)
        return FIRST_SEEN;
    if (!cell_number(cell, field.point, field.grouped, &slot->number))
        return NOT_A_NUMBER;
    slot->number = unless_marked(&dialect->markers, slot->number);
    return isinf(slot->number) ? INFINITE : NO_FAULT;
}

/* Nearly every cell: a bare number, read without first looking for its end. Else TEXT_FOLLOWS. */
static inline enum ending take_plain_number(const struct dialect *dialect, char point,
                                            struct cursor *cursor, double *value) {
    int separator = dialect->separator;
    const char *text = skip_padding(separator, cursor->at);
    const char *stop = number_parse(text, cursor->end, point, value);
    if (stop == text || point == separator || !isfinite(*value))
        return TEXT_FOLLOWS;
    if (dialect->markers.count > 0)
        *value = unless_marked(&dialect->markers, *value);
    return cell_finish(separator, cursor, stop);
}

/* Moves the piece's cursor past one row, unless that has a fault. */
static enum fault parse_row(const struct dialect *dialect, struct piece *piece) {
    struct cursor cursor = piece->cursor;
    union slot *slots = piece->slots + piece->rows * (dialect->count + 1);
    enum fault fault = NO_FAULT;
    enum ending ending = CELL_FOLLOWS;
    size_t width = 0;
    size_t used = 0;
    while (ending == CELL_FOLLOWS) {
        size_t i = width++;
        if (i < dialect->count && dialect->fields[i].type == FIELD_NUMBER) {
            ending =
                take_plain_number(dialect, dialect->fields[i].point, &cursor, &slots[i].number);
            if (ending != TEXT_FOLLOWS) {
                used = width;
                continue;
            }
        }
        struct cursor scanned = cursor; /* a copy, so that `cursor` can stay in registers */
        struct cell cell;
        ending = cell_scan(dialect->separator, &scanned, &cell);
        cursor = scanned;
        used = cell_is_empty(cell) ? used : width;
        if (i < dialect->count && !fault &&
            (fault = store_cell(dialect, dialect->fields[i], piece->base, cell, &slots[i]))) {
            piece->column = i;
            piece->cell = cell;
        }
    }
    if (ending != ROW_ENDS || used > dialect->count || (used > 0 && width < dialect->count)) {
        piece->column = width;
        piece->ending = ending;
        return BAD_ROW;
    }
    if (!fault) {
        slots[dialect->count].line = piece->cursor.line;
        piece->rows += used > 0;
        piece->cursor = cursor;
    }
    return fault;
}

/* Whether a line that starts with '#' is no row, rather than one with a bad cell. An open quote may
 * yet close in the next window, and #DIV/0!, #NAME? and #### are a spreadsheet's failed numbers. */
static bool failed_as_comment(const struct piece *piece) {
    if (piece->fault == BAD_ROW)
        return piece->ending != QUOTE_UNCLOSED;
    struct cell cell = piece->cell;
    return piece->fault == NOT_A_NUMBER && piece->column == 0 &&
           (!strchr("!?#", cell.text[cell.length - 1]) || memchr(cell.text, ' ', cell.length));
}

void piece_parse(const struct dialect *dialect, struct piece *shared, const char *start) {
    struct piece piece = *shared; /* its neighbours in memory belong to other threads */
    piece.start = piece.cursor.at = start;
    piece.cursor.line = piece.rows = 0;
    piece.fault = NO_FAULT;
    while (piece.cursor.at < piece.limit && !piece.fault) {
        const char *first = skip_padding(dialect->separator, piece.cursor.at);
        bool plain = is_plain_comment(first);
        if (!plain)
            piece.fault = parse_row(dialect, &piece);
        if (plain || (*first == '#' && failed_as_comment(&piece))) {
            piece.fault = NO_FAULT;
            skip_line(&piece.cursor);
        }
    }
    *shared = piece;
}
