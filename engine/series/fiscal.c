#include "series/fiscal.h"

#include "data/dictionary.h"
#include "features/date_text.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

struct period {
    int year, quarter; /* 0 for none */
    bool is_fiscal;    /* it says FY, or has two years */
};

static bool is_quarter_digit(char c) {
    return c >= '1' && c <= '4';
}

/* A second year must follow the first, which names the period. */
static bool read_year(const char **at, struct period *p) {
    int digits = 0, year = date_number(at, &digits);
    if (p->year) {
        p->is_fiscal = true;
        return year == (digits == 2 ? (p->year + 1) % 100 : p->year + 1);
    }
    p->year = digits == 4 ? year : year + (year < 69 ? 2000 : 1900); /* as in dates */
    return digits == 2 || (digits == 4 && year >= 1600 && year < 2200);
}

static bool read_period(const char *at, struct period *p) {
    *p = (struct period){0};
    while (*at) {
        bool leads = (at[0] | 32) == 'q' && is_quarter_digit(at[1]);
        if (!p->quarter && (leads || (is_quarter_digit(at[0]) && (at[1] | 32) == 'q'))) {
            p->quarter = at[leads] - '0';
            at += 2;
        } else if (strncasecmp(at, "FY", 2) == 0) {
            p->is_fiscal = true;
            at += 2;
        } else if (date_is_digit(*at) ? !read_year(&at, p) : !strchr(" -/'_", *at++)) {
            return false;
        }
    }
    return p->year && (p->quarter || p->is_fiscal);
}

radial_status respell_fiscal(radial_context *ctx, const struct column *column, size_t rows,
                             const struct column **out) {
    const char *first = NULL;
    struct period p = {0};
    bool is_sure = false; /* one text alone, such as 2002-03, may as well be a month */
    *out = column;
    for (size_t row = 0; row < rows && column->type == RADIAL_TEXT; row++) {
        const char *text = column_text(column, row);
        bool had_quarter = p.quarter;
        if (text && (!read_period(text, &p) || (first && had_quarter != (p.quarter > 0))))
            return RADIAL_OK;
        first = first ? first : text;
        is_sure |= text && (text != first || strpbrk(text, "FfQq/"));
    }
    if (!is_sure)
        return RADIAL_OK;
    bool has_quarters = p.quarter;
    struct column *plain = SCRATCH(ctx, struct column, 1);
    struct dictionary *texts = dictionary_new(ctx);
    TRY(ctx->status);
    void *cells =
        column_new(ctx, column->name, has_quarters ? RADIAL_TEXT : RADIAL_FLOAT64, rows, plain);
    plain->levels = has_quarters ? texts : NULL;
    for (size_t row = 0; row < rows && ctx->status == RADIAL_OK; row++) {
        const char *text = column_text(column, row);
        char iso[32];
        bool is_read = text && read_period(text, &p);
        if (!has_quarters) {
            ((double *)cells)[row] = is_read ? (double)p.year : NAN;
            continue;
        }
        int length = is_read ? snprintf(iso, sizeof iso, "%d-Q%d", p.year, p.quarter) : 0;
        ((int32_t *)cells)[row] = is_read ? dictionary_add(ctx, texts, iso, (size_t)length) : -1;
    }
    *out = plain;
    return ctx->status;
}
