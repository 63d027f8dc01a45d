/*
 * The separator is the first with the least
 *     cost = (2 x rows that do not fit + rows with leftovers) / rows - a credit.
 */
#include "io/csv/separator.h"

#include "io/csv/layout.h"

#include <math.h>
#include <string.h>

/* In order of trust. None outweighs leftovers in every row, which cost 1. */
#define HEADER_CREDIT 0.75       /* several columns under a header */
#define DECIMAL_COMMA_CREDIT 0.5 /* one column of numbers, whose commas the user calls decimal */
#define LONE_HEADER_CREDIT 0.25  /* one column of numbers under a header */
#define LAST_RESORT_COST 9.0     /* above any cost of rows, which is at most 3 */

/* In order of preference. Each is tried if its `sign` occurs. */
static const struct {
    int separator;
    const char *sign;
} candidates[] = {{'\t', "\t"},   {';', ";"},   {',', ","},   {'|', "|"},        {BLANKS, " "},
                  {BLANKS, "\t"}, {GAPS, "  "}, {GAPS, "\t"}, {NO_SEPARATOR, ""}};

/* 1 if a word holds another separator, 1/2 if it is numbers with spaces between, else 0. */
static double leftovers(const struct record *record) {
    double worst = 0;
    for (size_t i = 0; i < record->used; i++) {
        struct cell cell = record->cells[i];
        if (record->cells[i].kind != WORD || cell.quoted)
            continue;
        bool numbers = memchr(cell.text, ' ', cell.length);
        for (const char *p = cell.text; p < cell.text + cell.length; p++) {
            if (*p == ',' || *p == ';' || *p == '|' || *p == '\t')
                return 1;
            numbers = numbers && strchr("0123456789.+-eE?NAan ", *p);
        }
        worst = numbers ? 0.5 : worst;
    }
    return worst;
}

static double cost_of(const struct sample *sample, bool decimal_comma) {
    size_t first = first_fitting(sample);
    const struct record *header = sample->any_numeric ? find_header(sample) : NULL;
    double ragged = 0;
    double left = 0;
    for (size_t r = first; r < sample->count; r++) {
        ragged += !record_fits(sample, &sample->records[r]);
        left += leftovers(&sample->records[r]);
    }
    double cost = first < sample->count ? (2 * ragged + left) / (double)(sample->count - first)
                                        : LAST_RESORT_COST;
    if (sample->separator == NO_SEPARATOR) {
        bool headed =
            header && header + 1 < sample->records + sample->count && !header[1].after_gap;
        if (!sample->any_numeric || !(decimal_comma || headed))
            return cost + LAST_RESORT_COST;
        return cost - (decimal_comma ? DECIMAL_COMMA_CREDIT : LONE_HEADER_CREDIT);
    }
    bool spaced = sample->separator == BLANKS || sample->separator == GAPS;
    if (sample->width < 2 || (spaced && !sample->any_numeric && (first > 0 || ragged > 0)))
        return INFINITY;
    return header ? cost - HEADER_CREDIT : cost;
}

static radial_status choose_separator(radial_context *ctx, struct cursor text, bool decimal_comma,
                                      const struct markers *markers, struct sample *best) {
    double least = INFINITY;
    int separator = 0;
    for (size_t i = 0; i < COUNT_OF(candidates) && least > -HEADER_CREDIT; i++) {
        const char *sign = candidates[i].sign;
        if (candidates[i].separator == separator ||
            !memmem(text.at, (size_t)(text.end - text.at), sign, strlen(sign)))
            continue;
        separator = candidates[i].separator;
        struct pool mark = ctx->scratch;
        struct sample sample;
        TRY(sample_take(ctx, text, separator, markers, &sample));

        double cost = cost_of(&sample, decimal_comma);
        if (cost < least) {
            least = cost;
            *best = sample;
        } else {
            pool_rewind(&ctx->scratch, mark);
        }
    }
    return RADIAL_OK;
}

static radial_status parse_separator(radial_context *ctx, const char *text, int *separator) {
    unsigned char c = (unsigned char)text[0];
    *separator = strcmp(text, "  ") == 0 ? GAPS : c;
    if (*separator != GAPS && (c == 0 || text[1] || c > '~' || strchr("\r\n\".+-0123456789eE", c)))
        return fail(ctx, RADIAL_INVALID,
                    "option 'separator' must be one character that no number holds, such as "
                    "\",\", \";\", \"\\t\" or \" \"");
    return RADIAL_OK;
}

radial_status sample_separated(radial_context *ctx, struct cursor text,
                               const radial_read_options *options, const struct markers *markers,
                               struct sample *sample) {
    if (!options->separator)
        return choose_separator(ctx, text, options->decimal && *options->decimal == ',', markers,
                                sample);
    int separator = 0;
    TRY(parse_separator(ctx, options->separator, &separator));
    return sample_take(ctx, text, separator, markers, sample);
}
