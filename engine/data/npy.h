/* NumPy's .npy format, for arrays of one or two dimensions. */
#ifndef DATA_NPY_H
#define DATA_NPY_H

#include "data/dataset.h"

enum { NPY_HEADER_SIZE = 128 };

/* The header of a matrix in C order. */
void npy_header(radial_type type, size_t rows, size_t columns, char header[NPY_HEADER_SIZE]);

#endif
