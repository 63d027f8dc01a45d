#include "io/model/writer.h"

#include "core/linalg.h"
#include "io/model/checksum.h"
#include "io/model/json.h"

#include <math.h>
#include <string.h>

static void indent(struct writer *w, size_t depth) {
    w->depth = depth;
    memset(w->line_start, ' ', sizeof w->line_start);
    w->line_start[0] = '\n';
    w->line_start[1 + 2 * min_size(depth, MAX_DEPTH)] = '\0';
}

static void quote(struct writer *w, const char *text) {
    radial_context *ctx = w->printer.ctx;
    struct pool mark = ctx->scratch;
    size_t length = strlen(text);
    char *padded = SCRATCH(ctx, char, length + 4);
    char *quoted = SCRATCH(ctx, char, 6 * length + 3);
    if (quoted && json_quote(memcpy(padded, text, length + 1), quoted))
        print(&w->printer, quoted);
    else
        fail(ctx, RADIAL_INVALID, "cannot save the name '%.100s': it is not UTF-8", text);
    pool_rewind(&ctx->scratch, mark);
}

/* Returns the item's place. */
static uint64_t begin_item(struct writer *w, const char *name) {
    uint64_t parent = w->levels[w->depth].place;
    size_t index = w->levels[w->depth].count++;
    print(&w->printer, index ? "," : "");
    print(&w->printer, w->line_start);
    w->items++;
    if (!name)
        return w->depth ? place_of_item(parent, index) : 0;
    quote(w, name);
    print(&w->printer, ": ");
    return place_of_member(parent, name);
}

void write_begin(struct writer *w, const char *name, const char *bracket) {
    uint64_t place = begin_item(w, name);
    w->checksum += checksum_other(place, *bracket);
    print(&w->printer, bracket);
    indent(w, w->depth + 1);
    w->levels[w->depth].place = place;
    w->levels[w->depth].count = 0;
}

void write_end(struct writer *w, const char *bracket) {
    bool empty = w->levels[w->depth].count == 0;
    indent(w, w->depth - 1);
    print(&w->printer, empty ? "" : w->line_start);
    print(&w->printer, bracket);
}

void write_text(struct writer *w, const char *name, const char *text) {
    w->checksum += checksum_text(begin_item(w, name), text);
    quote(w, text);
}

void write_whole(struct writer *w, const char *name, long long value) {
    w->checksum += checksum_number(begin_item(w, name), (double)value);
    print_format(&w->printer, "%lld", value);
}

void write_flag(struct writer *w, const char *name, bool flag) {
    const char *word = flag ? "true" : "false";
    w->checksum += checksum_other(begin_item(w, name), *word);
    print(&w->printer, word);
}

void write_array(struct writer *w, const char *name, const double *values, size_t count,
                 size_t shortest, size_t longest) {
    if (!values)
        return;
    write_begin(w, name, "[");
    w->levels[w->depth].count = count;
    w->checksum += checksum_numbers(w->levels[w->depth].place, values, count);
    print_numbers(&w->printer, values, count, (struct lines){shortest, longest, w->line_start});
    write_end(w, "]");
}

void write_matrix(struct writer *w, const char *name, const double *values, size_t rows,
                  size_t columns) {
    write_array(w, name, values, rows * columns, columns, columns);
}

void write_number(struct writer *w, const char *name, double value) {
    if (isfinite(value)) {
        w->checksum += checksum_number(begin_item(w, name), value);
        print_number(&w->printer, value);
    } else {
        write_text(w, name,
                   isnan(value) ? NAN_TEXT
                   : value > 0  ? INFINITY_TEXT
                                : "-" INFINITY_TEXT);
    }
}

/* The paths that centres took start on training rows, which a model file must not give away. */
static bool is_trace(const radial_value *item) {
    return item->name && strncmp(item->name, "trace", strlen("trace")) == 0;
}

/* Times are written as 0, so that the same fit always gives the same file. */
void write_report(struct writer *w, const char *name, const radial_value *value) {
    bool is_record = value->kind == RADIAL_VALUE_RECORD;
    if (value->kind == RADIAL_VALUE_NUMBER) {
        write_number(w, name, name && strcmp(name, "seconds") == 0 ? 0 : value->number);
    } else if (value->kind == RADIAL_VALUE_COUNT) {
        write_whole(w, name, (long long)fmin(value->number, 0x1p62));
    } else if (value->kind == RADIAL_VALUE_FLAG) {
        write_flag(w, name, value->number != 0);
    } else if (value->kind == RADIAL_VALUE_TEXT) {
        write_text(w, name, value->text);
    } else if (value->kind == RADIAL_VALUE_NUMBERS && all_finite(value->count, value->numbers)) {
        write_matrix(w, name, value->numbers, 1, value->count);
    } else {
        write_begin(w, name, is_record ? "{" : "[");
        for (size_t i = 0; value->kind == RADIAL_VALUE_NUMBERS && i < value->count; i++)
            write_number(w, NULL, value->numbers[i]);
        for (const radial_value *item = value->first; item; item = item->next)
            if (!is_trace(item))
                write_report(w, item->name, item);
        write_end(w, is_record ? "}" : "]");
    }
}
