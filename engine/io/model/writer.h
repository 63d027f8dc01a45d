/* Writing the members of a model file, and summing their checksum. `name` is NULL within an array.
 * A failure stays in the context. */
#ifndef IO_MODEL_WRITER_H
#define IO_MODEL_WRITER_H

#include "io/model/format.h"
#include "io/printer.h"

struct writer {
    struct printer printer;
    size_t depth, items;
    struct {
        uint64_t place;
        size_t count;
    } levels[MAX_DEPTH + 2]; /* the open arrays and objects */
    uint64_t checksum;
    char line_start[2 * MAX_DEPTH + 4];
};

/* `bracket` is "[" or "{", and then its partner. */
void write_begin(struct writer *w, const char *name, const char *bracket);
void write_end(struct writer *w, const char *bracket);

void write_text(struct writer *w, const char *name, const char *text);
void write_whole(struct writer *w, const char *name, long long value);
void write_number(struct writer *w, const char *name, double value);
void write_flag(struct writer *w, const char *name, bool flag);
/* One flat array of finite numbers, in lines of `shortest` to `longest`. NULL writes nothing. */
void write_array(struct writer *w, const char *name, const double *values, size_t count,
                 size_t shortest, size_t longest);
void write_matrix(struct writer *w, const char *name, const double *values, size_t rows,
                  size_t columns);
void write_report(struct writer *w, const char *name, const radial_value *value);

#endif
