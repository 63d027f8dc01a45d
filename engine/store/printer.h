/* Text on its way into a file. After a failure, which stays in the context, nothing is printed. */
#ifndef STORE_PRINTER_H
#define STORE_PRINTER_H

#include "files/output.h"
#include "store/checksum.h"

struct printer {
    radial_context *ctx;
    struct output *output;
    char *buffer;
    size_t used, flushed;
    struct checksum checksum; /* of what has been flushed */
};

radial_status printer_open(radial_context *ctx, const char *path, struct printer *out);
void printer_flush(struct printer *printer);
/* Puts the file in place. */
radial_status printer_close(struct printer *printer);

void print(struct printer *printer, const char *text);
void print_format(struct printer *printer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* A finite number, with a point or an exponent, so that neither JSON nor C takes it for whole. */
void print_number(struct printer *printer, double value);
/* The numbers with commas between, and `line_start` after every `per_line` but the last. */
void print_numbers(struct printer *printer, const double *values, size_t count, size_t per_line,
                   const char *line_start);

#endif
