#include "io/csv/layout.h"

#include <math.h>
#include <string.h>

enum {
    EARLIEST_YEAR = 1800,
    LATEST_YEAR = 2200,
    LONG_AXIS = 5 /* so many random numbers rise evenly about once in 4,000 rows */
};

/* What a record holds in the columns of numbers. */
struct tally {
    size_t numbers, words;
    size_t word;   /* the column of the last one */
    size_t filled; /* cells in any column but the first, which a title fills and R's header not */
};

static struct tally tally_of(const struct sample *sample, const struct record *record) {
    const struct record *last = &sample->records[sample->count - 1];
    struct tally tally = {0};
    for (size_t i = 0; i < record->used; i++) {
        enum kind kind = record->cells[i].kind;
        tally.filled += i > 0 && kind != EMPTY;
        if (!sample->numeric[i] || kind == EMPTY)
            continue;
        /* In quotes over bare numbers, "2024" is a name, unless the quotes protect a comma. */
        struct cell cell = record->cells[i];
        if (cell.quoted && kind_at(last, i) != EMPTY && !last->cells[i].quoted &&
            !memchr(cell.text, ',', cell.length))
            kind = WORD;
        tally.numbers += kind == NUMBER;
        tally.words += kind == WORD;
        tally.word = kind == WORD ? i : tally.word;
    }
    return tally;
}

static bool is_padded_title(const struct sample *sample, struct tally tally) {
    return tally.filled == 0 && tally.words == 1 && sample->used > 1;
}

const struct record *find_header(const struct sample *sample) {
    const struct record *header = NULL;
    size_t least = 0; /* cells that a record must fill to displace those above it */
    for (const struct record *record = sample->records; record < sample->records + sample->count;
         record++) {
        if (!record_fits(sample, record))
            continue;
        struct tally tally = tally_of(sample, record);
        bool full = 2 * tally.filled >= sample->used - 1;
        bool names = sample->any_numeric ? tally.words > 0 && tally.numbers == 0
                                         : count_kind(record, WORD) > 0;
        if (names && !is_padded_title(sample, tally) &&
            tally.filled + (header && record->after_gap) >= least)
            header = record;
        if (full && (tally.numbers > 0 || !sample->any_numeric))
            break;
        least = max_size(least, tally.filled + 1);
    }
    return header;
}

size_t first_fitting(const struct sample *sample) {
    size_t r = 0;
    while (r < sample->count && (!record_fits(sample, &sample->records[r]) ||
                                 is_padded_title(sample, tally_of(sample, &sample->records[r]))))
        r++;
    return r;
}

static bool is_whole(struct cell cell, double *value) {
    return cell_number(cell, '.', false, value) && *value == floor(*value);
}

/* R's write.table leaves out the cell over the row names, which are words or whole numbers. */
static bool is_short_header(const struct sample *sample, size_t first) {
    const struct record *above = first > 0 ? &sample->records[first - 1] : NULL;
    if (!above || above->ending != ROW_ENDS || above->width + 1 != sample->used ||
        count_kind(above, WORD) != above->width || above[1].after_gap ||
        (above->width == 1 && !above->cells[0].quoted))
        return false;
    double previous = -1;
    for (size_t r = first; r < sample->count; r++) {
        const struct record *record = &sample->records[r];
        double value = 0;
        if (record->used == 0 || record->cells[0].quoted || record->cells[0].kind == WORD)
            continue;
        if (!is_whole(record->cells[0], &value) || value <= previous)
            return false;
        previous = value;
    }
    return true;
}

/* How the numbers of a record go from column to column, if they rise as the names on an axis do. */
struct axis {
    size_t count; /* 0 if they do not rise */
    bool whole, years;
    bool even; /* no step differs from the one before by more than a half */
    double step;
};

static struct axis axis_of(const struct sample *sample, const struct record *record) {
    struct axis axis = {0, true, true, true};
    double previous = 0;
    for (size_t i = 0; i < record->used; i++) {
        double value = NAN;
        if (!sample->numeric[i] || (i == 0 && record->cells[0].kind == EMPTY))
            continue;
        if (!cell_number(record->cells[i], '.', false, &value) ||
            (axis.count > 0 && !(value > previous)))
            return (struct axis){0};
        axis.whole &= value == floor(value);
        axis.years &= axis.whole && value >= EARLIEST_YEAR && value <= LATEST_YEAR;
        axis.even &= axis.count < 2 || fabs(value - previous - axis.step) < axis.step / 2;
        axis.step = value - previous;
        previous = value;
        axis.count++;
    }
    return axis;
}

/* Such as 0 1, or 10 20 30. */
static bool counts_up(struct axis axis) {
    return axis.whole && axis.even && (axis.count > 2 || (axis.count == 2 && axis.step == 1));
}

/* Years, or many wavelengths: what a row would seldom be by chance. */
static bool is_striking(struct axis axis) {
    return (axis.years && axis.count >= 2) || (axis.even && axis.count >= LONG_AXIS);
}

static bool mostly_fractions_below(const struct sample *sample, size_t first) {
    size_t fractions = 0;
    for (const struct record *record = sample->records + first + 1;
         record < sample->records + sample->count; record++) {
        double value = 0;
        size_t whole = 0;
        for (size_t i = 0; i < record->used; i++)
            whole += is_whole(record->cells[i], &value);
        fractions += 2 * whole < count_kind(record, NUMBER);
    }
    return fractions >= 5 && 2 * fractions > sample->count - first;
}

static bool may_be_numeric_names(const struct sample *sample, size_t first) {
    struct axis axis = axis_of(sample, &sample->records[first]);
    bool stands_out = is_striking(axis) && first + 1 < sample->count;
    for (size_t r = first + 1; stands_out && r < sample->count; r++)
        stands_out = !is_striking(axis_of(sample, &sample->records[r]));
    return stands_out || (counts_up(axis) && mostly_fractions_below(sample, first));
}

/* In a table of text alone, the column of a first cell that comes again below; else SIZE_MAX. */
static size_t find_repeated(const struct sample *sample, const struct record *top) {
    for (const struct record *record = top + 1; record < sample->records + sample->count; record++)
        for (size_t i = 0; i < min_size(top->used, record->used); i++)
            if (top->cells[i].kind == WORD && top->cells[i].length == record->cells[i].length &&
                memcmp(top->cells[i].text, record->cells[i].text, top->cells[i].length) == 0)
                return i;
    return SIZE_MAX;
}

static radial_status refuse_doubtful_header(radial_context *ctx, const struct layout *layout) {
    const struct sample *sample = &layout->sample;
    const struct record *top = layout->header ? layout->header : &sample->records[layout->first];
    struct tally tally = layout->header ? (struct tally){0} : tally_of(sample, top);
    size_t repeated = layout->header && !layout->header_is_short && !sample->any_numeric
                          ? find_repeated(sample, top)
                          : SIZE_MAX;
    /* Unless in quotes or between tabs, the words of a short header may as well be a title. */
    if (layout->header_is_short && !top->cells[0].quoted && sample->separator != '\t')
        return fail(ctx, RADIAL_INVALID,
                    "line %zu has a cell less than the rows: it may be a title, or a header over "
                    "row names; set option 'header'",
                    top->start.line);
    if (tally.words > 0)
        return fail_cell(ctx, top->start.line, tally.word, NULL, top->cells[tally.word],
                         "is not a number, though others on its line are; set option 'header' to "
                         "say whether they are names, or list it in option 'missing'");
    if (repeated != SIZE_MAX)
        return fail_cell(ctx, top->start.line, repeated, NULL, top->cells[repeated],
                         "may be a name or a value; set option 'header'");
    if (!layout->header && may_be_numeric_names(sample, layout->first))
        return fail(ctx, RADIAL_INVALID,
                    "line %zu may hold the columns' names or a row; set option 'header'",
                    top->start.line);
    return RADIAL_OK;
}

/* A line that is passed over as a title must not look like a damaged row or header. */
static radial_status refuse_lost_rows(radial_context *ctx, const struct layout *layout) {
    const struct sample *sample = &layout->sample;
    size_t top = layout->first - (layout->header && layout->header != &sample->comment);
    for (size_t r = 0; r < top; r++) {
        const struct record *record = &sample->records[r];
        size_t numbers = count_kind(record, NUMBER);
        size_t words = count_kind(record, WORD);
        bool touches = r + 1 == sample->count || (r + 1 == layout->first && !record[1].after_gap);
        bool spaced = sample->separator == BLANKS;
        if (numbers > 0 && words == 0 && record_fits(sample, record))
            return fail(ctx, RADIAL_INVALID,
                        "line %zu holds numbers, yet lies above the header; set option 'skip'",
                        record->start.line);
        if ((numbers > 0 && words == 0) ||
            (touches &&
             (record->ending != ROW_ENDS || (spaced ? numbers >= words : numbers + words > 1))))
            return fail_row(ctx, record->start.line, record->ending, record->width, sample->used);
    }
    return RADIAL_OK;
}

static radial_status place_table(radial_context *ctx, int has_header, struct layout *layout) {
    const struct sample *sample = &layout->sample;
    const struct record *records = sample->records;
    size_t first = first_fitting(sample);
    if (first == sample->count) {
        const struct record *last = &records[first - 1];
        return fail_row(ctx, last->start.line, last->ending, last->width, sample->used);
    }
    const struct record *header = has_header ? find_header(sample) : NULL;
    if (has_header && (!header || !sample->any_numeric) && is_short_header(sample, first)) {
        header = &records[first - 1];
        layout->header_is_short = true;
    }
    bool pandas_names = records[first].cells[0].kind == EMPTY &&
                        counts_up(axis_of(sample, &records[first])) &&
                        records[first].cells[1].text[0] == '0';
    const struct record *comment = &sample->comment;
    bool commented_names =
        first == 0 && comment->used > 0 && record_fits(sample, comment) &&
        count_kind(comment, WORD) + (comment->cells[0].kind == EMPTY) == sample->used;
    if (!header && has_header && (pandas_names || (has_header > 0 && !commented_names)))
        header = &records[first];
    layout->first = header ? (size_t)(header - records) + 1 : first;
    layout->rows = layout->first > 0 ? records[layout->first - 1].next : sample->start;
    layout->header = header;
    TRY(refuse_lost_rows(ctx, layout));
    if (has_header < 0)
        TRY(refuse_doubtful_header(ctx, layout));
    if (!header && has_header && commented_names) {
        layout->header = comment;
        layout->rows = comment->next;
    }
    return RADIAL_OK;
}

/* Under one word, 1,5 is a decimal or two columns, unless some row has no comma or reads 1,05. */
static radial_status refuse_doubtful_commas(radial_context *ctx, const struct layout *layout) {
    const struct sample *sample = &layout->sample;
    if (sample->separator != NO_SEPARATOR || layout->first == sample->count)
        return RADIAL_OK;
    for (size_t r = layout->first; r < sample->count; r++) {
        struct cell cell = sample->records[r].cells[0];
        const char *comma = memchr(cell.text, ',', cell.length);
        if (!comma || cell.quoted ||
            (comma[1] == '0' && comma + 2 < cell.text + cell.length && comma[2] >= '0' &&
             comma[2] <= '9'))
            return RADIAL_OK;
    }
    const struct record *row = &sample->records[layout->first];
    return fail_cell(ctx, row->start.line, 0, NULL, row->cells[0],
                     "may be one cell or several; set option 'decimal' or 'separator' to \",\"");
}

radial_status layout_find(radial_context *ctx, const radial_read_options *options,
                          struct layout *layout) {
    const struct sample *sample = &layout->sample;
    if (sample->count == 0)
        return fail(ctx, RADIAL_INVALID, "there is no table: the file has no rows");
    if (sample->width > RADIAL_MAX_COLUMNS)
        return fail(ctx, RADIAL_INVALID, "line %zu has more cells than the limit of %d columns",
                    sample->records[sample->count - 1].start.line, RADIAL_MAX_COLUMNS);
    TRY(place_table(ctx, options->header, layout));
    return options->decimal ? RADIAL_OK : refuse_doubtful_commas(ctx, layout);
}
