#include "features/survey.h"

#include "core/hash_table.h"
#include "core/random.h"
#include "data/origin.h"
#include "features/levels.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COMPARED_ROWS = 65536, LISTED_BYTES = 240 };
/* Of its rows, a column of identifiers has this share distinct: a few records may come twice. */
static const double LEAST_DISTINCT = 0.9;
/* The share of rows with a text of their own is the chance that a new row has a new text (Good
 * 1953). Above this, little can be learnt. */
static const double MOST_UNIQUE = 0.8;

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

/* The next word of a name such as "customerID" or "Row no.", in lower case. False after the last.
 */
static bool next_word(const char **name, char word[16]) {
    const char *at = *name;
    size_t length = 0;
    while (*at && !date_is_letter(*at))
        at++;
    for (; date_is_letter(*at) && !(length > 0 && is_upper(*at) && !is_upper(at[-1])); at++)
        if (length < 15)
            word[length++] = (char)(is_upper(*at) ? *at + 32 : *at);
    word[length] = '\0';
    *name = at;
    return length > 0;
}

static bool is_listed(const char *word, const char *list) {
    return date_word_in(list, word, SIZE_MAX) > 0;
}

bool is_named_like_a_time(const char *name) {
    char word[16];
    while (next_word(&name, word))
        if (is_listed(word,
                      "t time timestamp date datetime year quarter month week day hour minute "
                      "second period step frame tick cycle epoch "))
            return true;
    return false;
}

/* What gets numbered. */
static const char THINGS[] = "row record case obs observation line user customer client member "
                             "account patient subject participant respondent student employee "
                             "person passenger household order invoice ticket transaction "
                             "booking policy claim loan item product store shop ";

/* "id", "uuid" or "patientid". */
static bool is_an_id_word(char word[16]) {
    size_t length = strlen(word);
    if (is_listed(word, "id ids uid uuid guid sku "))
        return true;
    if (length < 3 || strcmp(word + length - 2, "id") != 0)
        return false;
    word[length - 2] = '\0';
    return is_listed(word, THINGS);
}

enum naming {
    NAMED_OTHERWISE, /* "time_id", "price_index", "no_of_rooms" */
    NAMED_NUMBER,    /* "order_no", "Unnamed: 0", "patient": these may also be ranks or counts */
    NAMED_ID         /* "id", "customerID" */
};

static enum naming naming_of(const char *name) {
    char word[16];
    bool ends_so = strcmp(name, "#") == 0, all_so = true;
    size_t words = 0;
    if (is_named_like_a_time(name))
        return NAMED_OTHERWISE;
    for (; next_word(&name, word); words++) {
        if (is_an_id_word(word))
            return NAMED_ID;
        ends_so = is_listed(word, "no nr number key serial ref reference code ");
        all_so &=
            is_listed(word, THINGS) ||
            is_listed(word, "rows rownames rownum rownumber names name index idx unnamed num ");
    }
    return ends_so || (all_so && words > 0) ? NAMED_NUMBER : NAMED_OTHERWISE;
}

/* Exact where a double is not, as for an account number of 19 digits. */
static uint64_t hash_of_cell(const struct column *column, size_t row) {
    double cell = column_number(column, row);
    uint64_t magnitude = 0;
    if (fabs(cell) >= 0x1p53)
        column_magnitude(column, row, &magnitude);
    return hash_number(scramble(magnitude), cell);
}

static enum column_kind survey_labels(radial_context *ctx, const struct column *column, size_t rows,
                                      enum naming naming) {
    struct pool mark = ctx->scratch;
    struct hash_tally tally = {0};
    size_t present = 0;
    bool whole = hash_tally_new(ctx, min_size(rows, COMPARED_ROWS), &tally) == RADIAL_OK;
    for (size_t t = 0; whole && t < min_size(rows, COMPARED_ROWS); t++) {
        double cell = column_number(column, t);
        whole = !(cell > floor(cell));
        if (!isnan(cell)) {
            hash_tally_add(&tally, hash_of_cell(column, t));
            present++;
        }
    }
    pool_rewind(&ctx->scratch, mark);
    if (whole && present > 1 && (double)tally.distinct >= LEAST_DISTINCT * (double)present)
        return COLUMN_IDENTIFIER;
    return whole && naming == NAMED_ID && tally.distinct >= FEWEST_CODES ? COLUMN_CODES
                                                                         : COLUMN_NUMBERS;
}

static enum column_kind survey_numbers(radial_context *ctx, const struct column *column,
                                       size_t rows, struct survey *out) {
    double first = NAN;
    bool varies = false;
    for (size_t t = 0; t < rows && !varies; t++) {
        double cell = column_number(column, t);
        out->missing += isnan(cell) != 0;
        first = isnan(first) ? cell : first;
        varies = cell < first || cell > first;
    }
    enum naming naming = naming_of(column->name);
    bool is_suspect = naming != NAMED_OTHERWISE && !column->named && !column->series;
    enum column_kind kind = is_suspect ? survey_labels(ctx, column, rows, naming) : COLUMN_NUMBERS;
    if (kind != COLUMN_NUMBERS)
        return kind;
    return varies ? COLUMN_NUMBERS : isnan(first) ? COLUMN_EMPTY : COLUMN_CONSTANT;
}

static enum column_kind survey_texts(radial_context *ctx, const struct column *column, size_t rows,
                                     struct survey *out) {
    size_t unique = 0;
    out->counts = level_counts_new(ctx, column, rows);
    out->missing = rows;
    for (size_t code = 0; out->counts && code < column->levels->count; code++) {
        out->levels += out->counts[code] > 0;
        out->missing -= out->counts[code];
        unique += out->counts[code] == 1;
    }
    if (out->levels < 2)
        return out->levels ? COLUMN_CONSTANT : COLUMN_EMPTY;
    bool is_free = out->levels > 2 && (double)unique > MOST_UNIQUE * (double)(rows - out->missing);
    return is_free ? COLUMN_FREE_TEXT : COLUMN_LEVELS;
}

radial_status column_survey_undated(radial_context *ctx, const struct column *column, size_t rows,
                                    struct survey *out) {
    *out = (struct survey){0};
    out->kind = column->type == RADIAL_TEXT ? survey_texts(ctx, column, rows, out)
                                            : survey_numbers(ctx, column, rows, out);
    return check_cancelled(ctx);
}

radial_status column_survey(radial_context *ctx, const struct column *column, size_t rows,
                            struct survey *out) {
    TRY(column_survey_undated(ctx, column, rows, out));
    if (out->kind != COLUMN_EMPTY && out->kind != COLUMN_CONSTANT)
        TRY(dates_read(ctx, column, rows, &out->dates));
    out->kind = out->dates.column ? COLUMN_DATES : out->kind;
    return RADIAL_OK;
}

void note_columns(struct fit *fit, const char *code, const char *what, const char *const *names,
                  size_t count) {
    char list[LISTED_BYTES + 128];
    const char *only = NULL;
    size_t length = 0;
    size_t more = 0;
    for (size_t i = 0; i < count; i++) {
        if (!names[i])
            continue;
        only = length == 0 ? names[i] : NULL;
        if (length > LISTED_BYTES)
            more++;
        else
            length += (size_t)snprintf(list + length, sizeof list - length, "%s'%.100s'",
                                       length ? ", " : "", names[i]);
    }
    if (length > 0)
        fit_note(fit, code, only, more ? "%s: %s and %zu more" : "%s: %s", what, list, more);
}

void note_left_out(struct fit *fit, const radial_field *fields, const struct survey *surveys,
                   size_t count) {
    static const char *const reasons[] = {
        [COLUMN_LEVELS] = "left out, with too many different texts",
        [COLUMN_CODES] =
            "left out as identifiers that repeat (name it in option 'inputs' to keep it)",
        [COLUMN_EMPTY] = "left out, with no values",
        [COLUMN_CONSTANT] = "left out as constant",
        [COLUMN_IDENTIFIER] = "left out as an identifier (name it in option 'inputs' to keep it)",
        [COLUMN_FREE_TEXT] = "left out, as nearly every row has a text of its own"};
    const char **names = SCRATCH(fit->ctx, const char *, count);
    for (size_t kind = 0; names && kind < COUNT_OF(reasons); kind++) {
        for (size_t i = 0; i < count; i++)
            names[i] = fields[i].ignored && surveys[i].kind == kind ? fields[i].name : NULL;
        if (reasons[kind])
            note_columns(fit, "column_left_out", reasons[kind], names, count);
    }
}
