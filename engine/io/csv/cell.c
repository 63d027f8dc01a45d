#include "io/csv/cell.h"

#include "core/utf8.h"
#include "io/number.h"

#include <string.h>

#define NO_BREAK_SPACE "\u00a0"

static const char *const total_labels[] = {"total", "total:", "totals", "grand total", "sum"};
static const char *const minus_signs[] = {"-", "\u2212"};
static const char *const qualifiers[] = {"<=", ">=", "<", ">", "~", "\u2264", "\u2265"};
static const char *const amount_prefixes[] = {"$", "-$", "\u20ac", "\u00a3", "\u00a5", "("};
static const char *const amount_suffixes[] = {"%", " %", "\u20ac", " \u20ac", "-"};

static const char *const unit_signs[] = {"%", "$", "\u20ac", "\u00a3", "\u00a5", "\u20b9"};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Steps over the first of the `words` that the text starts with. */
#define SKIP_ANY(p, end, words) skip_any(p, end, words, COUNT_OF(words))
static bool skip_any(const char **p, const char *end, const char *const *words, size_t count) {
    for (size_t i = 0; i < count && *p < end; i++)
        if (**p == words[i][0] && strlen(words[i]) <= (size_t)(end - *p) &&
            memcmp(*p, words[i], strlen(words[i])) == 0) {
            *p += strlen(words[i]);
            return true;
        }
    return false;
}

/* ---- Finding the end ---- */

static enum ending scan_quoted(int separator, struct cursor *cursor, struct cell *cell) {
    const char *text = cell->text + 1;
    const char *quote = text;
    while ((quote = memchr(quote, '"', (size_t)(cursor->end - quote))) && quote[1] == '"')
        quote += 2;
    if (!quote)
        return QUOTE_UNCLOSED;
    *cell = (struct cell){text, (uint32_t)(quote - text), true};
    cursor->line += count_lines(text, quote);
    return cell_finish(separator, cursor, quote + 1);
}

enum ending cell_scan(int separator, struct cursor *cursor, struct cell *cell) {
    const char *p = skip_padding(separator, cursor->at);
    *cell = (struct cell){p};
    if (*p == '"')
        return scan_quoted(separator, cursor, cell);
    for (;; p++) {
        while ((unsigned char)*p > ' ' && *p != separator)
            p++;
        enum ending ending = cell_finish(separator, cursor, p);
        if (ending != TEXT_FOLLOWS) {
            cell->length = (uint32_t)(p - cell->text);
            return ending;
        }
        p = skip_padding(separator, p); /* to a byte that is part of the cell */
    }
}

void skip_line(struct cursor *cursor) {
    const char *p = cursor->at;
    while (!is_line_end(*p))
        p++;
    cell_finish(NO_SEPARATOR, cursor, p);
}

/* ---- Meaning ---- */

/* Setting bit 5 folds the case of ASCII letters, whatever the locale. */
static bool cell_equals(struct cell cell, const char *text, bool any_case) {
    uint32_t i = 0;
    while (i < cell.length && text[i] &&
           (cell.text[i] == text[i] ||
            (any_case && text[i] >= 'A' && (cell.text[i] | 32) == (text[i] | 32))))
        i++;
    return i == cell.length && !text[i];
}

bool cell_is_marked(struct cell cell, const struct markers *markers) {
    for (size_t i = 0; i < markers->count; i++)
        if (cell_equals(cell, markers->texts[i], false))
            return true;
    return false;
}

bool cell_is_missing(struct cell cell, bool any_case) {
    if (cell.length == 0 || cell.length > strlen("NULL"))
        return cell.length == 0;
    char first = cell.text[0];
    if ((first | 32) != 'n' && first != '#' && first != '<' && first != '?' && first != '-')
        return false;
    for (size_t i = 0; i < MARKER_COUNT; i++)
        if (cell_equals(cell, missing_markers[i], any_case))
            return true;
    return false;
}

int cell_marker(struct cell cell) {
    for (int i = 0; i < MARKER_COUNT; i++)
        if (cell_equals(cell, missing_markers[i], false))
            return i;
    return NO_MARKER;
}

/* Capitals alone also spell LOW and HIGH, so some code must have two letters as NA has, or be one
 * of the regions that go with North America. */
bool levels_are_codes(const struct dictionary *levels) {
    enum { MOST_SEEN = 256, LONGEST_CODE = 5 };
    size_t seen = min_size(levels->count, MOST_SEEN);
    size_t codes = 0;
    bool like_na = false;
    for (size_t i = 0; i < seen; i++) {
        const char *text = levels->texts[i];
        size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (text[length] || length < 2 || length > LONGEST_CODE)
            continue;
        if (strcmp(text, "YES") == 0)
            return false;
        codes++;
        like_na |= (length == 2 && strcmp(text, "NA") != 0) || strcmp(text, "EMEA") == 0 ||
                   strcmp(text, "APAC") == 0;
    }
    return like_na && 2 * codes > seen;
}

bool cell_is_total(struct cell cell) {
    for (size_t i = 0; i < COUNT_OF(total_labels); i++)
        if (cell_equals(cell, total_labels[i], true))
            return true;
    return false;
}

static size_t count_digits(const char *p, const char *end) {
    size_t count = 0;
    while (p + count < end && is_digit(p[count]))
        count++;
    return count;
}

/* Copies digits without the marks between their thousands, or India's as in 12,34,567. Stops before
 * a mark out of place. */
static const char *copy_groups(const char *p, const char *end, char mark, char **to) {
    size_t count = count_digits(p, end);
    bool leads = count >= 1 && count <= 3 && *p != '0';
    bool indian = mark == ',' && count <= 2;
    *to = mempcpy(*to, p, count);
    for (p += count; leads && p < end;) {
        const char *group = p + (mark && *p == mark ? 1 : group_mark_length(p, (size_t)(end - p)));
        count = count_digits(group, end);
        indian &= count == 2 && *p == mark && group + count < end && group[count] == mark;
        if (count != 3 && !indian)
            break;
        *to = mempcpy(*to, group, count);
        p = group + count;
    }
    return p;
}

/* A letter, unless of inf or nan: most text is turned away by this alone. */
static bool cannot_start_number(char c) {
    int letter = c | 32;
    return letter >= 'a' && letter <= 'z' && letter != 'i' && letter != 'n';
}

bool cell_number(struct cell cell, char point, bool grouped, double *value) {
    const char *end = cell.text + cell.length;
    const char *p = skip_padding(NO_SEPARATOR, cell.text);
    while (end > p && end[-1] == ' ')
        end--;
    size_t gap = strlen(NO_BREAK_SPACE); /* pads numbers that were copied from a web page */
    while (end - p > (ptrdiff_t)gap && memcmp(p, NO_BREAK_SPACE, gap) == 0)
        p += gap;
    while (end - p > (ptrdiff_t)gap && memcmp(end - gap, NO_BREAK_SPACE, gap) == 0)
        end -= gap;
    if (p >= end || cannot_start_number(*p))
        return false;
    if (number_parse(p, end, point, value) == end)
        return true;
    char plain[64];
    char *to = plain;
    if ((size_t)(end - p) > sizeof plain)
        return false;
    if (SKIP_ANY(&p, end, minus_signs))
        *to++ = '-';
    else if (*p == '+' && p + 1 < end && p[1] != '-')
        p++;
    p = copy_groups(p, end, (char)(!grouped ? 0 : point == '.' ? ',' : '.'), &to);
    to = mempcpy(to, p, (size_t)(end - p));
    char *stop = (char *)number_parse(plain, to, point, value);
    if (to - stop > 2 && (*stop | 32) == 'd' && (stop[1] == '+' || stop[1] == '-')) {
        *stop = 'e'; /* Fortran's 1.5D+03 */
        return number_parse(plain, to, point, value) == to;
    }
    return stop == to && to > plain;
}

bool cell_is_number(struct cell cell) {
    return cell_is_number_in(cell, NULL);
}

const char *cell_unit(struct cell cell) {
    const char *end = cell.text + cell.length;
    for (const char *p = cell.text; p < end && !cannot_start_number(*p); p++)
        for (size_t i = 0; i < COUNT_OF(unit_signs) && (*p < '+' || *p > '9'); i++)
            if (skip_any(&p, end, &unit_signs[i], 1))
                return unit_signs[i];
    return NULL;
}

bool cell_number_in(struct cell cell, const char *unit, char point, bool grouped, double *value) {
    const char *p = cell.text, *end = p + cell.length;
    const char *sign = unit ? memmem(p, cell.length, unit, strlen(unit)) : NULL;
    if (!sign && cell_number(cell, point, grouped, value))
        return !unit || *unit != '%' || *value == 0; /* 0.05 may be 5% or 0.05% */
    char plain[64];
    if (!unit || cell.length < 2 || cell.length > sizeof plain)
        return false;
    char *to = plain;
    if (*p == '(' && end[-1] == ')') /* an accountant's minus */
        *to++ = '-', p++, end--;
    else if (SKIP_ANY(&p, end, minus_signs))
        *to++ = '-';
    if (sign == p && *unit != '%')
        p += strlen(unit);
    else if (sign && sign + strlen(unit) == end)
        end = sign;
    while (p < end && *p == ' ')
        p++;
    to = mempcpy(to, p, (size_t)(end - p));
    return (sign || *unit != '%') &&
           cell_number((struct cell){plain, (uint32_t)(to - plain)}, point, grouped, value);
}

bool cell_is_number_in(struct cell cell, const char *unit) {
    double value = 0;
    return cell_number_in(cell, unit, '.', true, &value) ||
           cell_number_in(cell, unit, ',', true, &value);
}

bool cell_is_amount(struct cell cell) {
    if (cell_is_number_in(cell, cell_unit(cell)))
        return true;
    const char *p = cell.text;
    const char *end = p + cell.length;
    bool marked = SKIP_ANY(&p, end, amount_prefixes);
    SKIP_ANY(&p, end, minus_signs);
    const char *digits = p;
    while (p < end && (is_digit(*p) || *p == '.' || *p == ','))
        p++;
    struct cell number = {digits, (uint32_t)(p - digits)};
    for (const char *rest = p; rest < end; rest++)
        if (is_digit(*rest))
            return false;
    /* 1.5kg and 2 kg are amounts; 1st, 2 May and 36 months are labels. */
    marked |= end - p > 1 && end - p <= 4 && p[0] == ' ' && p[1] >= 'a';
    for (; digits + 1 < p; digits++)
        marked |= !is_digit(*digits);
    return (marked || (SKIP_ANY(&p, end, amount_suffixes) && p == end)) && cell_is_number(number);
}

bool cell_is_qualified(struct cell cell) {
    const char *p = cell.text;
    const char *end = p + cell.length;
    SKIP_ANY(&p, end, qualifiers);
    while (end > p && (end[-1] == '*' || end[-1] == '?' || end[-1] == '+'))
        end--;
    return cell_is_number((struct cell){p, (uint32_t)(end - p)});
}

bool cell_is_text(struct cell cell) {
    return utf8_is_valid(cell.text, cell.length);
}

/* ---- Escaping ---- */

static bool is_among(char c, const char *characters) {
    return c && strchr(characters, c);
}

/* A spreadsheet would run this text, or it is such a text behind guards already. A sign runs
 * nothing before a number, a telephone number or mere punctuation. */
static bool needs_guard(const char *p, const char *end) {
    while (p < end && (*p == '\'' || *p == ' ' || *p == '\t' || is_line_end(*p)))
        p++;
    if (end - p < 2 || (*p != '=' && *p != '@' && *p != '+' && *p != '-'))
        return false;
    bool only_digits = *p == '+' || *p == '-';
    bool only_signs = only_digits;
    struct cell cell = {p, (uint32_t)(end - p)};
    if (only_digits && cell_is_number_in(cell, cell_unit(cell)))
        return false;
    for (p++; p < end; p++) {
        only_digits &= is_digit(*p) || is_among(*p, " .,-()%");
        only_signs &= is_among(*p, " .+-/");
    }
    return !only_digits && !only_signs;
}

struct cell cell_unescape(struct cell cell) {
    const char *end = cell.text + cell.length;
    if (cell.length > 0 && cell.text[0] == '\'' && needs_guard(cell.text + 1, end))
        cell.text++;
    char *to = cell.quoted ? memchr(cell.text, '"', (size_t)(end - cell.text)) : NULL;
    for (const char *from = to; from && from < end; from += 1 + (to[-1] == '"'))
        *to++ = *from;
    cell.length = (uint32_t)((to ? to : end) - cell.text);
    return cell;
}

size_t cell_print_size(size_t length) {
    return 2 * length + strlen("\"'\"");
}

char *cell_print(char *to, const char *text, unsigned place) {
    struct cell cell = cell_of(text);
    double value = 0;
    bool quoted =
        (cell_is_missing(cell, false) && !(place & AMONG_CODES && strcmp(text, "NA") == 0)) ||
        text[0] == ' ' || text[cell.length - 1] == ' ' ||
        strpbrk(text, place & ALONE_IN_ROW ? ",;|\t\"\r\n " : ",;|\t\"\r\n") ||
        (place & FIRST_IN_ROW && text[0] == '#') ||
        (place & IN_HEADER && (is_among(text[0], "%/") || strncmp(text, "\ufeff", 3) == 0 ||
                               cell_number(cell, '.', false, &value)));
    if (quoted)
        *to++ = '"';
    if (needs_guard(text, text + cell.length))
        *to++ = '\'';
    for (; *text; *to++ = *text++)
        if (*text == '"')
            *to++ = '"';
    if (quoted)
        *to++ = '"';
    return to;
}

/* ---- Errors ---- */

radial_status fail_cell(radial_context *ctx, size_t line, size_t column, const char *name,
                        struct cell cell, const char *cause) {
    enum { LONGEST_SHOWN = 40 };
    int shown = (int)min_size(cell.length, LONGEST_SHOWN);
    while (shown < (int)cell.length && shown > 0 && (cell.text[shown] & 0xc0) == 0x80)
        shown--;
    if (cell_is_text(cell))
        fail(ctx, RADIAL_INVALID, "'%.*s' %s", shown, cell.text, cause);
    else
        fail(ctx, RADIAL_INVALID,
             "this is not UTF-8 text; set option 'encoding', such as to \"windows-1252\"");
    return name ? fail_within(ctx, "line %zu, column %zu ('%.60s')", line, column + 1, name)
                : fail_within(ctx, "line %zu, column %zu", line, column + 1);
}

radial_status fail_row(radial_context *ctx, size_t line, enum ending ending, size_t width,
                       size_t expected) {
    if (ending == QUOTE_UNCLOSED || ending == TEXT_FOLLOWS)
        return fail(ctx, RADIAL_INVALID, "line %zu, column %zu: %s", line, width,
                    ending == QUOTE_UNCLOSED
                        ? "the quote is never closed"
                        : "text follows the closing quote; a quote within quotes is written twice");
    return fail(ctx, RADIAL_INVALID,
                "line %zu has %zu cell%s, but the table has %zu column%s; mend the line, or set "
                "option 'separator', or option 'skip' if it is a title",
                line, width, width == 1 ? "" : "s", expected, expected == 1 ? "" : "s");
}
