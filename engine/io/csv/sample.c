#include "io/csv/sample.h"

#include <string.h>

enum {
    SAMPLE_RECORDS = 200, /* half of them may be titles */
    SAMPLE_CELLS = 20000, /* a wide table's sample ends sooner, to bound the time */
    LEAST_RECORDS = 8,    /* but not before these */
    CONVINCING_RUN = 16   /* plain rows that end it too, which halves the time for a small file */
};

struct sampler {
    struct sample *sample;
    const struct markers *markers;
    struct cell *spare;
    size_t spare_count;
};

static enum kind classify(struct cell cell, const struct markers *markers) {
    if (cell.length == 0)
        return EMPTY;
    if (cell_is_missing(cell, false) || cell_is_marked(cell, markers))
        return MISSING;
    return cell_is_number(cell) || cell_is_number_in(cell, cell_unit(cell)) ? NUMBER : WORD;
}

size_t count_kind(const struct record *record, enum kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < record->used; i++)
        count += record->cells[i].kind == kind;
    return count;
}

/* A record that is broken, or too wide to be a row, ends with its first line. */
static radial_status scan_record(radial_context *ctx, struct sampler *sampler, struct cursor start,
                                 struct record *record) {
    size_t widest = min_size((size_t)(start.end - start.at), RADIAL_MAX_COLUMNS) + 1;
    if (sampler->spare_count < widest) {
        sampler->spare_count = widest + min_size(widest, SAMPLE_CELLS);
        sampler->spare = pool_raw(ctx, &ctx->scratch, sampler->spare_count, sizeof(struct cell));
        TRY(ctx->status);
    }
    *record = (struct record){start, start, sampler->spare, .ending = CELL_FOLLOWS};
    while (record->ending == CELL_FOLLOWS && record->width <= RADIAL_MAX_COLUMNS) {
        struct cell *cell = &record->cells[record->width++];
        record->ending = cell_scan(sampler->sample->separator, &record->next, cell);
        if (!cell_is_empty(*cell) || record->ending > ROW_ENDS)
            record->used = record->width;
    }
    if (record->ending != ROW_ENDS) {
        record->next = start;
        skip_line(&record->next);
    }
    sampler->spare += record->used;
    sampler->spare_count -= record->used;
    for (size_t i = 0; i < record->used; i++)
        record->cells[i].kind = classify(record->cells[i], sampler->markers);
    return RADIAL_OK;
}

/* Numbers between commas leave no doubt of the separator or the decimal mark. */
static bool is_plain_row(const struct sample *sample, const struct record *record) {
    return sample->separator == ',' && record > sample->records &&
           record->width == record[-1].width &&
           count_kind(record, NUMBER) > count_kind(record, WORD);
}

/* The length of "% " or "//", which start a comment only above the table; else 0. */
static size_t foreign_comment_mark(const char *p) {
    return p[0] == '%' && (unsigned char)p[1] <= ' ' ? 1 : p[0] == '/' && p[1] == '/' ? 2 : 0;
}

static radial_status scan_records(radial_context *ctx, struct sampler *sampler, bool with_hashes) {
    struct sample *sample = sampler->sample;
    struct cursor cursor = sample->start;
    struct cursor comment = {0};
    size_t cells = 0;
    size_t run = 0;
    bool after_gap = false;
    for (sample->count = 0; cursor.at < cursor.end && sample->count < SAMPLE_RECORDS &&
                            (cells < SAMPLE_CELLS || sample->count < LEAST_RECORDS);) {
        TRY(check_cancelled(ctx));
        const char *first = skip_padding(sample->separator, cursor.at);
        size_t mark = sample->count == 0 ? foreign_comment_mark(first) : 0;
        if (mark > 0 || (with_hashes ? is_plain_comment(first) : *first == '#')) {
            if (sample->count == 0)
                comment = (struct cursor){first + max_size(mark, 1), cursor.end, cursor.line};
            skip_line(&cursor);
            if (mark > 0)
                sample->start = cursor;
            continue;
        }
        struct record *record = &sample->records[sample->count];
        TRY(scan_record(ctx, sampler, cursor, record));
        record->after_gap = after_gap;
        after_gap = record->used == 0;
        sample->count += !after_gap;
        cells += record->used;
        cursor = record->next;
        run = is_plain_row(sample, record) ? run + 1 : 0;
        if (run >= CONVINCING_RUN && 2 * run > sample->count)
            break;
    }
    sample->comment = (struct record){0};
    return comment.at ? scan_record(ctx, sampler, comment, &sample->comment) : RADIAL_OK;
}

/* The lower half of the records is taken to be clear of titles; the upper only breaks ties. */
static void find_width(struct sample *sample) {
    const struct record *end = sample->records + sample->count;
    size_t most = 0;
    const struct record *middle = sample->records + sample->count / 2;
    for (const struct record *a = middle; a < end; a++) {
        size_t alike = 0;
        for (const struct record *b = sample->records; b < end && a->width != sample->width; b++)
            if (b->width == a->width && b->ending <= ROW_ENDS)
                alike += b < middle ? 1 : sample->count;
        if (alike > most) {
            most = alike;
            sample->width = a->width;
        }
    }
    for (const struct record *record = sample->records; record < end; record++)
        if (record->width == sample->width)
            sample->used = max_size(sample->used, record->used);
}

static radial_status find_numeric(radial_context *ctx, struct sample *sample) {
    sample->numeric = SCRATCH(ctx, bool, sample->width);
    TRY(ctx->status);
    for (size_t i = 0; i < sample->used; i++) {
        size_t counts[WORD + 1] = {0};
        for (size_t r = sample->count; r-- > 0;) {
            if (record_fits(sample, &sample->records[r]))
                counts[kind_at(&sample->records[r], i)]++;
            if (r <= sample->count / 2 && counts[NUMBER] + counts[WORD] > 0)
                break;
        }
        sample->numeric[i] = counts[NUMBER] > 0 && counts[NUMBER] >= counts[WORD];
        sample->any_numeric |= sample->numeric[i];
    }
    return RADIAL_OK;
}

radial_status sample_take(radial_context *ctx, struct cursor text, int separator,
                          const struct markers *markers, struct sample *sample) {
    *sample = (struct sample){.separator = separator, .start = text};
    sample->records = pool_raw(ctx, &ctx->scratch, SAMPLE_RECORDS, sizeof *sample->records);
    struct sampler sampler = {sample, markers};
    TRY(ctx->status);
    TRY(scan_records(ctx, &sampler, false));
    if (sample->count == 0 || (sample->count == 1 && !count_kind(sample->records, NUMBER)))
        TRY(scan_records(ctx, &sampler, true));
    find_width(sample);
    return find_numeric(ctx, sample);
}
