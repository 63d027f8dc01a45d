/* Gross values: a few cells that lie far beyond all others, as typos and codes like 99999 do. */
#ifndef FEATURES_GROSS_H
#define FEATURES_GROSS_H

#include "data/column.h"

#define MOST_GROSS 0.02 /* of the rows, unless they hold a code */

struct gross {
    size_t count, first_row;
    double low, high; /* the other cells lie between these, with room to spare */
    bool is_code;     /* among them is a code for "no data", in any share of the rows */
};

/* `min` and `max` are those of the column, and spare most columns a pass. */
radial_status find_gross(radial_context *ctx, const struct column *column, size_t rows, double min,
                         double max, struct gross *out);
/* Nines, also with decimals as in -999.25; the ends of 16 bits; or the fill value of floats. */
bool looks_like_a_code(double value);
/* The least or greatest cell, if that is a code for "no data" such as -999, 9999, -32768 or 1e37,
 * and lies well beyond all others; else NaN. */
double find_missing_code(const struct column *column, size_t rows);
/* "row 7, column 'a': 99999", with the row's line in its file if it has one. In scratch memory. */
const char *cell_place(radial_context *ctx, const struct column *column, size_t row);

#endif
