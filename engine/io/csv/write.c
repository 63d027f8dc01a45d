/* Writing CSV and TSV. A cell that was read from text is written as it was spelt there. */
#include "io/write.h"

#include "data/origin.h"
#include "io/csv/dialect.h"
#include "io/number.h"

static unsigned place_of(const radial_dataset *data, size_t column) {
    return (column == 0 ? FIRST_IN_ROW : 0) | (data->count == 1 ? ALONE_IN_ROW : 0);
}

/* Under an empty name, they are row names again when read back. */
static bool has_row_names(const radial_dataset *data) {
    for (const struct role *role = data->roles; role < data->roles + RADIAL_UNUSED; role++)
        for (size_t i = 0; i < role->count; i++)
            if (role->columns[i] == 0)
                return false;
    return data->count > 1 && strcmp(data->columns[0].name, ROW_NAMES) == 0;
}

static radial_status csv_begin(radial_context *ctx, radial_writer *writer,
                               const radial_dataset *data) {
    size_t size = 0;
    for (size_t i = 0; i < data->count; i++)
        size += cell_print_size(strlen(data->columns[i].name)) + 1;
    char *line = SCRATCH(ctx, char, size);
    TRY(ctx->status);
    char *to = line;
    for (size_t i = 0; i < data->count; i++) {
        if (i > 0 || !has_row_names(data))
            to = cell_print(to, data->columns[i].name, IN_HEADER | place_of(data, i));
        *to++ = writer->format->separator;
    }
    to[-1] = '\n';
    return output_write(ctx, writer->output, line, (size_t)(to - line));
}

static size_t longest_cell(const struct column *column) {
    const struct dictionary *verbatim = column->origin ? column->origin->texts : NULL;
    size_t text =
        max_size(column->levels ? column->levels->longest : 0, verbatim ? verbatim->longest : 0);
    return max_size(cell_print_size(text),
                    column->origin ? SPELLING_BYTES + strlen("\"\"") : LONGEST_NUMBER);
}

static radial_status csv_measure(radial_context *ctx, radial_writer *writer,
                                 const radial_dataset *data, size_t *bytes) {
    unsigned *places = SCRATCH(ctx, unsigned, data->count);
    writer->places = places;
    *bytes = 0;
    TRY(ctx->status);
    for (size_t i = 0; i < data->count; i++) {
        const struct column *column = &data->columns[i];
        bool codes = column->type == RADIAL_TEXT && levels_are_codes(column->levels);
        places[i] = place_of(data, i) | (codes ? AMONG_CODES : 0);
        *bytes += longest_cell(column) + 1;
    }
    return RADIAL_OK;
}

static char *print_verbatim(char *to, const struct column *column, const char *text, double value,
                            unsigned place) {
    if (has_decimal_comma(column, text, value))
        return use_decimal_point(to, text);
    bool usual_marker = cell_is_missing(cell_of(text), false);
    return usual_marker ? stpcpy(to, text) : cell_print(to, text, place);
}

static char *print_cell(char *to, const struct column *column, size_t row, unsigned place) {
    double value = 0;
    if (column->type == RADIAL_FLOAT64)
        memcpy(&value, column_cell(column, row), sizeof value);
    else
        value = column_number(column, row);
    uint64_t magnitude = 0;
    if (column->type == RADIAL_TEXT && !isnan(value))
        return cell_print(to, column->levels->texts[(size_t)value],
                          column->origin ? place : place & ~AMONG_CODES);
    if (column->origin && !isnan(value) && column->origin->keeps_comma)
        return cell_print(to, column_spelling(column, row, (char[SPELLING_BYTES]){0}), place);
    if (column->origin && !isnan(value) && stored_spelling(column, row).bits == 0)
        return spelling_print_usual(to, column->origin->usual, value);
    if (is_wide_integer(column->type) && column_magnitude(column, row, &magnitude)) {
        *to = '-';
        return whole_print(to + (value < 0), magnitude);
    }
    union spelling spelling = origin_spelling(column, row, value);
    if (is_numeral(spelling))
        return spelling_print(to, spelling, value, '.');
    if (spelling.verbatim)
        return print_verbatim(to, column, column->origin->texts->texts[spelling.code], value,
                              place);
    if (!isnan(value))
        return number_print(to, value);
    int marker = spelling.place == NO_MARKER ? NA_MARKER : spelling.place;
    return stpcpy(
        to, missing_markers[marker == NA_MARKER && place & AMONG_CODES ? EMPTY_MARKER : marker]);
}

static char *csv_render(const void *job, size_t first, size_t count, char *to) {
    const radial_writer *writer = job;
    const radial_dataset *data = writer->chunk;
    char separator = writer->format->separator;
    for (size_t t = first; t < first + count; t++) {
        char *start = to;
        for (size_t i = 0; i < data->count; i++) {
            to = print_cell(to, &data->columns[i], t, writer->places[i]);
            *to++ = separator;
        }
        if ((size_t)(to - start) == data->count) { /* a reader would skip an empty row */
            to = stpcpy(start, writer->places[0] & AMONG_CODES ? "N/A" : "NA");
            to = (char *)memset(to, separator, data->count) + data->count;
        }
        to[-1] = '\n';
    }
    return to;
}

const struct format csv_format = {csv_begin, csv_measure, csv_render, .separator = ','};
const struct format tsv_format = {csv_begin, csv_measure, csv_render, .separator = '\t'};
