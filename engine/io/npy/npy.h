/* NumPy's .npy format, for arrays of one or two dimensions. */
#ifndef IO_NPY_NPY_H
#define IO_NPY_NPY_H

#include "data/dataset.h"
#include "io/input.h"

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_HEADER_SIZE = 128 };

/* The dataset's columns lie in a mapping of the file, unless that is small. */
radial_status npy_read(radial_context *ctx, struct input *input, const char *path,
                       radial_dataset **out);

/* The header of a matrix in C order. */
void npy_header(radial_type type, size_t rows, size_t columns, char header[NPY_HEADER_SIZE]);

#endif
