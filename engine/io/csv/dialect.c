#include "io/csv/dialect.h"

#include "core/options.h"
#include "data/names.h"
#include "io/csv/layout.h"
#include "io/csv/separator.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    enum field_type type;
} types[] = {{"number", FIELD_NUMBER}, {"text", FIELD_TEXT}};

/* ---- Names ---- */

/* An empty name is x1, x2, ... and a repeated one gains its position, as in width_4. */
static radial_status add_name(radial_context *ctx, struct dialect *dialect,
                              const struct record *header, size_t place) {
    size_t column = dialect->names->count;
    struct cell cell = header && place < header->used ? header->cells[place] : (struct cell){""};
    if (!cell_is_text(cell))
        return fail_cell(ctx, header->start.line, place, NULL, cell, "");
    char *copy = SCRATCH(ctx, char, cell.length + 1);
    TRY(ctx->status);
    cell.text = memcpy(copy, cell.text, cell.length);
    cell = cell_unescape(cell);
    copy[cell.text - copy + cell.length] = '\0';
    dialect->row_names |= header && column == 0 && cell.length == 0 && dialect->count > 1;
    const char *name = cell.length > 0 ? cell.text
                       : column == 0 && dialect->row_names
                           ? ROW_NAMES
                           : pool_format(ctx, &ctx->scratch, "x%zu", column + 1);
    while (name && dictionary_find(dialect->names, name) >= 0)
        name = pool_format(ctx, &ctx->scratch, "%s_%zu", name, column + 1);
    if (name)
        dictionary_add(ctx, dialect->names, name, strlen(name));
    return ctx->status;
}

/* ---- Types ---- */

static radial_status declare(radial_context *ctx, struct field *field, const char *type) {
    size_t index = 0;
    TRY(CHOOSE(ctx, "type", type, types, &index));
    field->type = types[index].type;
    field->declared = true;
    return RADIAL_OK;
}

/* The column at the position, from 1, that the word is; SIZE_MAX if it is none, or is a name. */
static size_t position_in(const struct dialect *dialect, const char *word) {
    char *end = NULL;
    size_t column = strtoul(word, &end, 10) - 1;
    return *end || column >= dialect->count || dictionary_find(dialect->names, word) >= 0 ? SIZE_MAX
                                                                                          : column;
}

static radial_status declare_types(radial_context *ctx, const radial_read_options *options,
                                   struct dialect *dialect) {
    for (size_t i = 0; options->type && i < dialect->count; i++)
        TRY(declare(ctx, &dialect->fields[i], options->type));
    dialect->verbatim = options->type && dialect->fields[0].type == FIELD_TEXT;
    for (const char *const *pair = options->column_types; pair && pair[0] && pair[1]; pair += 2) {
        size_t column = position_in(dialect, pair[0]);
        if (column == SIZE_MAX)
            TRY(choose(ctx, "column in option 'types':", pair[0], dialect->names->texts,
                       dialect->count, sizeof(char *), &column));
        TRY(declare(ctx, &dialect->fields[column], pair[1]));
    }
    return RADIAL_OK;
}

/* By name, by position, or by its name in another letter case. NULL if there is none. */
static struct field *find_field(const struct dialect *dialect, const char *word) {
    int32_t code = dictionary_find(dialect->names, word);
    size_t column = code >= 0 ? (size_t)code : position_in(dialect, word);
    for (size_t i = 0; column == SIZE_MAX && i < dialect->count; i++)
        if (strcasecmp(dialect->names->texts[i], word) == 0)
            column = i;
    return column == SIZE_MAX ? NULL : &dialect->fields[column];
}

/* Returns whether any of the words stands for a column. */
static bool mark_use(struct dialect *dialect, const char *const *words, bool used) {
    bool found = false;
    for (; words && *words; words++) {
        struct field *field = find_field(dialect, *words);
        if (field)
            field->used = used;
        found |= field != NULL;
    }
    return found;
}

static bool match_input(struct dialect *dialect, const radial_field *input) {
    int32_t column = name_find(dialect->names, input->name);
    if (column < 0)
        return false;
    struct field *field = &dialect->fields[column];
    field->used = !input->ignored || input->levels;
    if (!input->levels || field->declared)
        return true;
    field->type = FIELD_TEXT;
    field->declared = true;
    field->na = NA_IS_MISSING;
    for (size_t i = 0; i < input->level_count; i++)
        if (strcmp(input->levels[i], "NA") == 0)
            field->na = NA_IS_LEVEL;
    return true;
}

/* A model that finds none of its names takes the columns by position, so then all are used. */
static void find_used(const radial_read_options *options, struct dialect *dialect) {
    bool listed = mark_use(dialect, options->used, true) ||
                  (options->used && !*options->used && options->input_count == 0);
    for (size_t i = 0; i < options->input_count; i++)
        listed |= match_input(dialect, &options->inputs[i]);
    for (size_t i = dialect->row_names; !listed && i < dialect->count; i++)
        dialect->fields[i].used = true;
    mark_use(dialect, options->unused, false);
}

/* Empty in a record that does not fit the table. */
static struct cell cell_at(const struct layout *layout, size_t r, size_t column) {
    const struct record *record = &layout->sample.records[r];
    bool exists = column < record->used && record_fits(&layout->sample, record);
    return exists ? record->cells[column] : cell_of("");
}

/* Only a start: a column of numbers turns into text at its first word, and is judged as a whole. */
static enum field_type guess_type(const struct layout *layout, size_t column) {
    size_t numbers = 0;
    size_t words = 0;
    for (size_t r = layout->first; r < layout->sample.count; r++) {
        struct cell cell = cell_at(layout, r, column);
        numbers += cell.kind == NUMBER;
        words += cell.kind == WORD && !cell_is_missing(cell, true);
    }
    return numbers >= words ? FIELD_NUMBER : FIELD_TEXT;
}

/* That of the first number that is not a bare 0. */
static const char *guess_unit(const struct layout *layout, size_t column) {
    for (size_t r = layout->first; r < layout->sample.count; r++) {
        struct cell cell = cell_at(layout, r, column);
        if (cell.kind == NUMBER && (cell_unit(cell) || !cell_is_number_in(cell, "%")))
            return cell_unit(cell);
    }
    return NULL;
}

/* The fewest decimals among the first numbers, and the first mark of a missing cell. */
static struct usual_spelling guess_spelling(const struct layout *layout, size_t column,
                                            char point) {
    enum { ENOUGH = 32 };
    size_t decimals = SIZE_MAX;
    int marker = NO_MARKER;
    for (size_t r = layout->first; r < min_size(layout->sample.count, layout->first + ENOUGH);
         r++) {
        struct cell cell = cell_at(layout, r, column);
        if (cell.kind == NUMBER) {
            const char *mark = memrchr(cell.text, point, cell.length);
            decimals = min_size(decimals, mark ? (size_t)(cell.text + cell.length - mark) - 1 : 0);
        } else if (cell.kind != WORD && marker == NO_MARKER) {
            marker = cell_marker(cell);
        }
    }
    return (struct usual_spelling){decimals == SIZE_MAX ? 0 : min_size(decimals, EXACT_DIGITS),
                                   marker == NO_MARKER ? EMPTY_MARKER : marker};
}

/* Whether all its first cells are in quotes; if `needlessly`, with no comma to protect. */
static bool is_quoted(const struct layout *layout, size_t column, bool needlessly) {
    for (size_t r = layout->first; r < layout->sample.count; r++) {
        struct cell cell = cell_at(layout, r, column);
        if (cell.kind == EMPTY || (needlessly && cell.kind == MISSING))
            continue;
        if (!cell.quoted ||
            (needlessly && cell.kind == NUMBER && memchr(cell.text, ',', cell.length)))
            return false;
    }
    return true;
}

/* ---- Decimal marks ---- */

struct evidence {
    size_t points, commas;         /* numbers that allow only that mark */
    const struct record *doubtful; /* has a number, such as 1,234, that allows both */
};

/* Four digits after a point are no group of thousands. */
static bool has_plain_fraction(struct cell cell) {
    const char *point = memchr(cell.text, '.', cell.length);
    return point && cell.text + cell.length - point > 4 && point[4] >= '0' && point[4] <= '9';
}

static struct evidence weigh_marks(const struct layout *layout, size_t column, char unusual) {
    enum { ENOUGH = 10 };
    struct evidence evidence = {0};
    for (size_t r = layout->first;
         r < layout->sample.count && evidence.points + evidence.commas < ENOUGH; r++) {
        struct cell cell = cell_at(layout, r, column);
        if (cell.kind != NUMBER ||
            (!memchr(cell.text, '.', cell.length) && !memchr(cell.text, ',', cell.length)))
            continue;
        if (has_plain_fraction(cell)) {
            evidence.points++;
            continue;
        }
        const char *unit = cell_unit(cell);
        double value = 0;
        /* Dollars, pounds, yen and rupees go with a point, so $1,000 is a thousand. */
        bool is_english = unit && unusual == ',' && !strstr("%\u20ac", unit) &&
                          cell_number_in(cell, unit, '.', true, &value);
        bool comma = !is_english && cell_number_in(cell, unit, ',', true, &value);
        bool point = !comma || cell_number_in(cell, unit, '.', true, &value);
        evidence.points += !comma;
        evidence.commas += !point;
        if (point && comma && !evidence.doubtful && memchr(cell.text, unusual, cell.length))
            evidence.doubtful = &layout->sample.records[r];
    }
    return evidence;
}

/* A column's own numbers decide, else the other columns', else the custom for the separator. */
static radial_status guess_marks(radial_context *ctx, const struct layout *layout,
                                 struct dialect *dialect) {
    char usual = dialect->separator == ';' ? ',' : '.';
    struct evidence *own = SCRATCH(ctx, struct evidence, dialect->count);
    TRY(ctx->status);
    struct evidence all = {0};
    for (size_t i = 0; i < dialect->count; i++) {
        if (dialect->fields[i].type == FIELD_NUMBER)
            own[i] = weigh_marks(layout, i, usual == '.' ? ',' : '.');
        all.points += own[i].points > own[i].commas;
        all.commas += own[i].points < own[i].commas;
    }
    bool agreed = (all.points > 0) != (all.commas > 0);
    for (size_t i = 0; i < dialect->count; i++) {
        struct field *field = &dialect->fields[i];
        bool decided = own[i].points != own[i].commas;
        struct evidence evidence = decided ? own[i] : all;
        field->grouped = decided || agreed;
        field->point = (char)(!field->grouped                     ? usual
                              : evidence.points > evidence.commas ? '.'
                                                                  : ',');
        if (!field->grouped && own[i].doubtful && !field->used && !field->declared)
            field->type = FIELD_TEXT;
        else if (!field->grouped && own[i].doubtful)
            return fail_cell(ctx, own[i].doubtful->start.line, i, dialect->names->texts[i],
                             own[i].doubtful->cells[i],
                             "may have decimals or thousands; set option 'decimal'");
    }
    return RADIAL_OK;
}

/* ---- The whole ---- */

static radial_status copy_markers(radial_context *ctx, struct pool *pool, const char *const *texts,
                                  struct markers *markers) {
    while (texts && texts[markers->count])
        markers->count++;
    markers->texts = NEW(ctx, pool, const char *, markers->count);
    markers->values = NEW(ctx, pool, double, markers->count);
    for (size_t i = 0; texts && i < markers->count && ctx->status == RADIAL_OK; i++) {
        markers->texts[i] = pool_text(ctx, pool, texts[i]);
        struct cell cell = cell_of(texts[i]);
        if (!cell_number(cell, '.', false, &markers->values[i]) &&
            !cell_number(cell, ',', false, &markers->values[i]))
            markers->values[i] = NAN;
    }
    return ctx->status;
}

/* Returns how many it passed, which may be fewer at the end of the text. */
static size_t skip_lines(struct cursor *cursor, size_t count) {
    size_t passed = 0;
    for (; passed < count && cursor->at < cursor->end; passed++)
        skip_line(cursor);
    return passed;
}

/* Fills the window with several lines, however long they are, after the first `skip`. */
static radial_status first_lines(radial_context *ctx, struct input *input, size_t skip,
                                 struct cursor *text) {
    enum { LEAST_LINES = 8, CHECKED_BYTES = 4096 };
    struct cursor ahead;
    do {
        TRY(input_fill(ctx, input));
        *text = (struct cursor){input->at, input->end, input->line};
        skip -= skip_lines(text, skip);
        input->at = text->at;
        input->line = text->line;
        ahead = *text;
    } while (skip_lines(&ahead, LEAST_LINES) < LEAST_LINES && !input->drained &&
             (input->capacity < MAX_ROW_BYTES || input->at > input->buffer));
    size_t size = (size_t)(text->end - text->at);
    const char *zero = memchr(text->at, 0, min_size(size, CHECKED_BYTES));
    if (zero)
        return fail(ctx, RADIAL_INVALID,
                    "line %zu: this is not UTF-8 text; save the table as CSV, or set option "
                    "'encoding', such as to \"UTF-16\"",
                    text->line + count_lines(text->at, zero));
    if (size > 3 && memcmp(text->at, "\ufeff", 3) == 0)
        text->at += 3;
    return RADIAL_OK;
}

static radial_status describe_fields(radial_context *ctx, const struct layout *layout,
                                     const radial_read_options *options, struct dialect *dialect) {
    dialect->quotes_all = true;
    for (size_t i = 0; i < dialect->count; i++)
        dialect->quotes_all &= is_quoted(layout, i, false);
    for (size_t i = 0; i < dialect->count; i++) {
        TRY(add_name(ctx, dialect, layout->header, i - layout->header_is_short));
        dialect->fields[i] =
            (struct field){.type = guess_type(layout, i),
                           .quoted = !dialect->quotes_all && is_quoted(layout, i, true),
                           .unit = guess_unit(layout, i),
                           .point = *(options->decimal ? options->decimal : "."),
                           .grouped = true};
    }
    TRY(declare_types(ctx, options, dialect));
    find_used(options, dialect);
    if (!options->decimal)
        TRY(guess_marks(ctx, layout, dialect));
    for (size_t i = 0; i < dialect->count; i++)
        dialect->fields[i].usual = guess_spelling(layout, i, dialect->fields[i].point);
    return RADIAL_OK;
}

radial_status dialect_find(radial_context *ctx, struct pool *pool, struct input *input,
                           const radial_read_options *options, struct dialect *dialect) {
    if (options->decimal && strcmp(options->decimal, ".") != 0 &&
        strcmp(options->decimal, ",") != 0)
        return fail(ctx, RADIAL_INVALID, "option 'decimal' must be \".\" or \",\"");
    struct cursor text;
    struct layout layout = {0};
    TRY(copy_markers(ctx, pool, options->missing, &dialect->markers));
    TRY(first_lines(ctx, input, options->skip, &text));
    TRY(sample_separated(ctx, text, options, &dialect->markers, &layout.sample));
    if (layout.sample.count == 0 && !input->drained)
        return fail(ctx, RADIAL_INVALID,
                    "there are no rows within the limit of 1 MB; option 'skip' passes over more");
    TRY(layout_find(ctx, options, &layout));
    dialect->separator = layout.sample.separator;
    dialect->numbered = layout.sample.numeric[0];
    dialect->count = max_size(layout.sample.used, layout.header ? layout.header->used : 0);
    dialect->fields = NEW(ctx, pool, struct field, dialect->count);
    dialect->names = dictionary_new(ctx);
    TRY(pool_hold(ctx, pool, dialect->names));
    input->at = layout.rows.at;
    input->line = layout.rows.line;
    return describe_fields(ctx, &layout, options, dialect);
}
