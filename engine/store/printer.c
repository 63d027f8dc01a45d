#include "store/printer.h"

#include "files/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { BUFFER_SIZE = 1 << 16, LONGEST_FORMATTED = 256 };

radial_status printer_open(radial_context *ctx, const char *path, struct printer *out) {
    *out = (struct printer){ctx, .buffer = pool_raw(ctx, &ctx->scratch, BUFFER_SIZE, 1),
                            .checksum = checksum_start()};
    TRY(ctx->status);
    out->output = output_open(ctx, &ctx->scratch, path);
    return ctx->status;
}

void printer_flush(struct printer *printer) {
    checksum_add(&printer->checksum, printer->buffer, printer->used);
    if (check_cancelled(printer->ctx) == RADIAL_OK)
        output_write(printer->ctx, printer->output, printer->buffer, printer->used);
    printer->flushed += printer->used;
    printer->used = 0;
}

radial_status printer_close(struct printer *printer) {
    printer_flush(printer);
    TRY(printer->ctx->status);
    return output_commit(printer->ctx, printer->output);
}

static char *room_for(struct printer *printer, size_t size) {
    if (printer->used + size > BUFFER_SIZE)
        printer_flush(printer);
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

void print_number(struct printer *printer, double value) {
    char *start = room_for(printer, LONGEST_NUMBER);
    char *end = number_print(start, value);
    printer->used += (size_t)(end - start);
    while (start < end && *start != '.' && *start != 'e')
        start++;
    if (start == end)
        print(printer, ".0");
}

void print_numbers(struct printer *printer, const double *values, size_t count, size_t per_line,
                   const char *line_start) {
    for (size_t i = 0, left = per_line; i < count && printer->ctx->status == RADIAL_OK; i++) {
        print_number(printer, values[i]);
        if (i + 1 == count)
            break;
        print(printer, ",");
        print(printer, --left ? " " : line_start);
        left = left ? left : per_line;
    }
}
