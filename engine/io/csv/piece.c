#include "io/csv/piece.h"

#include "io/csv/numeral.h"
#include "io/csv/sample.h"

#include <math.h>
#include <string.h>

static bool is_missing_text(const struct dialect *dialect, struct cell cell) {
    if (dialect->verbatim)
        return cell_is_empty(cell);
    return (!cell.quoted || dialect->quotes_all) && cell_is_missing(cell, false);
}

static bool is_marked_value(const struct markers *markers, double value) {
    for (size_t i = 0; i < markers->count; i++)
        if (value == markers->values[i])
            return true;
    return false;
}

static union spelling verbatim(const char *base, struct cell cell) {
    return verbatim_spelling(cell.text - cell.quoted - base);
}

/* The user's own markers would read back as values, so only a column that is not used keeps them.
 */
static union spelling spell_missing(const struct field *field, const char *base, struct cell cell,
                                    bool marked) {
    if (marked && cell.length > 0)
        return field->used ? marker_spelling(NO_MARKER) : verbatim(base, cell);
    int marker = cell_marker(cell);
    return marker == NO_MARKER             ? verbatim(base, cell)
           : marker == field->usual.marker ? (union spelling){0}
                                           : marker_spelling(marker);
}

static bool read_number(const struct field *field, const char *base, struct cell cell,
                        double *value, union spelling *spelling) {
    if (!field->unit && numeral_read(cell.text, field->point, field->usual.decimals, value,
                                     spelling) == cell.text + cell.length)
        return true;
    *spelling = verbatim(base, cell);
    return cell_number_in(cell, field->unit, field->point, field->grouped, value);
}

static enum fault store_cell(const struct dialect *dialect, const struct field *field,
                             const char *base, struct cell cell, union slot *slot,
                             union spelling *spelling) {
    bool is_text = field->type == FIELD_TEXT;
    bool marked = dialect->markers.count > 0 && cell_is_marked(cell, &dialect->markers);
    bool missing =
        marked || (is_text ? is_missing_text(dialect, cell) : cell_is_missing(cell, true));
    *spelling = (union spelling){0};
    if (!missing && !is_text) {
        if (!read_number(field, base, cell, &slot->number, spelling))
            return NOT_A_NUMBER;
        missing = marked = is_marked_value(&dialect->markers, slot->number);
        if (!missing && !isfinite(slot->number))
            return NOT_A_NUMBER;
    }
    if (is_text)
        *slot =
            (union slot){.span = {(uint32_t)(cell.text - base), cell.length, cell.quoted, missing}};
    else if (missing)
        slot->number = NAN;
    if (missing)
        *spelling = spell_missing(field, base, cell, marked);
    return NO_FAULT;
}

/* Nearly every cell is a bare number, which is read without first looking for its end. Takes as
 * many as follow from field `i`, and returns the field after them. */
static inline size_t take_numbers(const struct dialect *dialect, const struct piece *piece,
                                  size_t i, struct cursor *cursor, enum ending *ending,
                                  size_t *used) {
    const struct field *fields = dialect->fields;
    size_t count = dialect->count;
    union slot *slots = piece->slots + piece->rows * (count + 1);
    union spelling *spellings = piece->spellings + piece->rows * (count + 1);
    union spelling *unions = piece->unions;
    int separator = dialect->separator;
    bool any_markers = dialect->markers.count > 0;
    bool may_count = !any_markers && separator != BLANKS;
    for (const char *p = cursor->at;
         i < count && fields[i].type == FIELD_NUMBER && !fields[i].unit;) {
        double value = 0;
        union spelling spelling;
        p = *p > ' ' ? p : skip_padding(separator, p);
        if (*p == separator && fields[i].usual.marker == EMPTY_MARKER) { /* an empty cell */
            slots[i].number = NAN;
            spellings[i++].bits = 0;
            cursor->at = ++p;
            continue;
        }
        const char *stop =
            may_count && fields[i].usual.decimals == 0 ? count_read(p, separator, &value) : NULL;
        if (stop) {
            slots[i].number = value;
            spellings[i++].bits = 0;
            *used = i;
            cursor->at = p = stop + 1;
            continue;
        }
        stop = numeral_read(p, fields[i].point, fields[i].usual.decimals, &value, &spelling);
        if (!stop || fields[i].point == separator ||
            (any_markers && is_marked_value(&dialect->markers, value)))
            break;
        bool adjoins = *stop == separator && separator != BLANKS;
        enum ending next = adjoins ? CELL_FOLLOWS : cell_finish(separator, cursor, stop);
        if (next == TEXT_FOLLOWS)
            break;
        cursor->at = p = adjoins ? stop + 1 : cursor->at;
        slots[i].number = value;
        spellings[i] = spelling;
        unions[i++].bits |= spelling.bits;
        *used = i;
        if (next == ROW_ENDS) {
            *ending = ROW_ENDS;
            break;
        }
    }
    return i;
}

/* Moves the piece's cursor past one row, unless that has a fault. */
static enum fault parse_row(const struct dialect *dialect, struct piece *piece) {
    struct cursor cursor = piece->cursor;
    union slot *slots = piece->slots + piece->rows * (dialect->count + 1);
    union spelling *spellings = piece->spellings + piece->rows * (dialect->count + 1);
    enum fault fault = NO_FAULT;
    enum ending ending = CELL_FOLLOWS;
    size_t width = 0;
    size_t used = 0;
    while (ending == CELL_FOLLOWS) {
        size_t i = take_numbers(dialect, piece, width, &cursor, &ending, &used);
        width = i + (ending == CELL_FOLLOWS);
        if (ending != CELL_FOLLOWS)
            break;
        struct cursor scanned = cursor; /* a copy, so that `cursor` can stay in registers */
        struct cell cell;
        ending = cell_scan(dialect->separator, &scanned, &cell);
        cursor = scanned;
        used = cell_is_empty(cell) ? used : width;
        if (i >= dialect->count || fault)
            continue;
        fault =
            store_cell(dialect, &dialect->fields[i], piece->base, cell, &slots[i], &spellings[i]);
        piece->unions[i].bits |= spellings[i].bits;
        if (fault) {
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
static bool failed_as_comment(const struct dialect *dialect, const struct piece *piece) {
    if (piece->fault == BAD_ROW)
        return piece->ending != QUOTE_UNCLOSED;
    struct cell cell = piece->cell;
    return piece->fault == NOT_A_NUMBER && piece->column == 0 && dialect->numbered &&
           (!strchr("!?#", cell.text[cell.length - 1]) || memchr(cell.text, ' ', cell.length));
}

void piece_parse(const struct dialect *dialect, struct piece *shared, const char *start) {
    struct piece piece = *shared; /* its neighbours in memory belong to other threads */
    piece.start = piece.cursor.at = start;
    piece.cursor.line = piece.rows = 0;
    piece.fault = NO_FAULT;
    memset(piece.unions, 0, dialect->count * sizeof *piece.unions);
    while (piece.cursor.at < piece.limit && !piece.fault && piece.rows < piece.capacity) {
        const char *first = skip_padding(dialect->separator, piece.cursor.at);
        bool plain = is_plain_comment(first);
        if (!plain)
            piece.fault = parse_row(dialect, &piece);
        if (plain || (*first == '#' && failed_as_comment(dialect, &piece))) {
            piece.fault = NO_FAULT;
            skip_line(&piece.cursor);
        }
    }
    *shared = piece;
}
