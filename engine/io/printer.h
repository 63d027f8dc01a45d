/* Text on its way into a file or memory. After a failure, nothing is printed. */
#ifndef IO_PRINTER_H
#define IO_PRINTER_H

#include "io/output.h"

struct printer {
    radial_context *ctx;
    struct output *output;
    char *memory; /* without an output, the first `capacity` bytes go here */
    size_t capacity;
    char *buffer;
    size_t used, flushed;
};

radial_status printer_open(radial_context *ctx, const char *path, struct printer *out);
radial_status printer_open_memory(radial_context *ctx, void *memory, size_t capacity,
                                  struct printer *out);
/* Puts the file in place. */
radial_status printer_close(struct printer *printer);

void print(struct printer *printer, const char *text);
void print_format(struct printer *printer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* A finite number, with a point or an exponent, so that neither JSON nor C takes it for whole. */
void print_number(struct printer *printer, double value);

/* Lines hold from `shortest` to `longest` numbers in turn, and then start over. */
struct lines {
    size_t shortest, longest;
    const char *start; /* what goes before each line */
};

/* The numbers with commas between. */
void print_numbers(struct printer *printer, const double *values, size_t count, struct lines lines);

#endif
