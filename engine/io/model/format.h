/* What the writer and the reader of model files agree on. doc/model-files.md has the format. */
#ifndef IO_MODEL_FORMAT_H
#define IO_MODEL_FORMAT_H

#include <stddef.h>

#define FORMAT_NAME "radial model"
#define MAX_FILE_BYTES ((size_t)4000000000)

enum {
    FORMAT_VERSION = 2,
    MAX_DEPTH = 32,
    MAX_ITEMS = 2000000 /* an array of numbers counts as one */
};

/* JSON has no spelling for these numbers, so a report holds them as texts. */
#define NAN_TEXT "NaN"
#define INFINITY_TEXT "Infinity"

#endif
