#include "data/npy.h"

#include <stdio.h>
#include <string.h>

static const char *const type_codes[] = {
    [RADIAL_FLOAT64] = "f8", [RADIAL_FLOAT32] = "f4", [RADIAL_INT8] = "i1",  [RADIAL_INT16] = "i2",
    [RADIAL_INT32] = "i4",   [RADIAL_INT64] = "i8",   [RADIAL_UINT8] = "u1", [RADIAL_UINT16] = "u2",
    [RADIAL_UINT32] = "u4",  [RADIAL_UINT64] = "u8"};

void npy_header(radial_type type, size_t rows, size_t columns, char header[NPY_HEADER_SIZE]) {
    int length = snprintf(header, NPY_HEADER_SIZE,
                          "\x93NUMPY%c%c%c%c{'descr': '<%s', 'fortran_order': False, "
                          "'shape': (%zu, %zu), }",
                          1, 0, NPY_HEADER_SIZE - 10, 0, type_codes[type], rows, columns);
    memset(header + length, ' ', NPY_HEADER_SIZE - (size_t)length);
    header[NPY_HEADER_SIZE - 1] = '\n';
}
