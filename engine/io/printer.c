#include "io/printer.h"

#include "io/blocks.h"
#include "io/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { BUFFER_SIZE = 1 << 16, LONGEST_FORMATTED = 256, LONGEST_REAL = LONGEST_NUMBER + 2 };

radial_status printer_open_memory(radial_context *ctx, void *memory, size_t capacity,
                                  struct printer *out) {
    *out =
        (struct printer){ctx, NULL, memory, capacity, pool_raw(ctx, &ctx->scratch, BUFFER_SIZE, 1)};
    return ctx->status;
}

radial_status printer_open(radial_context *ctx, const char *path, struct printer *out) {
    TRY(printer_open_memory(ctx, NULL, 0, out));
    out->output = output_open(ctx, &ctx->scratch, path);
    return ctx->status;
}

static void flush(struct printer *printer) {
    if (check_cancelled(printer->ctx) == RADIAL_OK && printer->output)
        output_write(printer->ctx, printer->output, printer->buffer, printer->used);
    else if (printer->memory && printer->flushed + printer->used <= printer->capacity)
        memcpy(printer->memory + printer->flushed, printer->buffer, printer->used);
    printer->flushed += printer->used;
    printer->used = 0;
}

radial_status printer_close(struct printer *printer) {
    flush(printer);
    TRY(printer->ctx->status);
    return printer->output ? output_commit(printer->ctx, printer->output) : RADIAL_OK;
}

static char *room_for(struct printer *printer, size_t size) {
    if (printer->used + size > BUFFER_SIZE)
        flush(printer);
    return printer->buffer + printer->used;
}

void print(struct printer *printer, const char *text) {
    for (; *text; text++, printer->used++)
        *room_for(printer, 1) = *text;
}

void print_format(struct printer *printer, const char *format, ...) {
    char text[LONGEST_FORMATTED];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print(printer, text);
}

static char *render_real(char *to, double value) {
    char *end = number_print(to, value);
    while (to < end && *to != '.' && *to != 'e')
        to++;
    return to < end ? end : mempcpy(end, ".0", 2);
}

void print_number(struct printer *printer, double value) {
    printer->used = (size_t)(render_real(room_for(printer, LONGEST_REAL), value) - printer->buffer);
}

struct listing {
    const double *values;
    struct lines lines;
};

static char *render_numbers(const void *job, size_t first, size_t count, char *to) {
    const struct listing *listing = job;
    size_t shortest = listing->lines.shortest, longest = listing->lines.longest;
    size_t length = shortest;
    size_t column = first % ((shortest + longest) * (longest - shortest + 1) / 2);
    while (column >= length)
        column -= length++;
    for (size_t i = first; i < first + count; i++) {
        if (i > 0)
            *to++ = ',';
        if (column > 0)
            *to++ = ' ';
        else
            to = stpcpy(to, listing->lines.start);
        to = render_real(to, listing->values[i]);
        if (++column == length) {
            column = 0;
            length = length < longest ? length + 1 : shortest;
        }
    }
    return to;
}

void print_numbers(struct printer *printer, const double *values, size_t count,
                   struct lines lines) {
    struct listing listing = {values, lines};
    size_t item_bytes = LONGEST_REAL + 2 + strlen(lines.start);
    size_t at_once = BUFFER_SIZE / item_bytes;
    if (count > at_once && printer->output) {
        flush(printer);
        write_blocks(printer->ctx, printer->output,
                     (struct rendering){count, item_bytes, render_numbers, &listing},
                     &printer->flushed);
        return;
    }
    for (size_t first = 0; first < count && printer->ctx->status == RADIAL_OK; first += at_once) {
        size_t some = min_size(at_once, count - first);
        char *end = render_numbers(&listing, first, some, room_for(printer, some * item_bytes));
        printer->used = (size_t)(end - printer->buffer);
    }
}
