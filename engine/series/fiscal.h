/* Fiscal years and quarters, which are no dates of the calendar but follow each other as those do.
 */
#ifndef SERIES_FISCAL_H
#define SERIES_FISCAL_H

#include "data/column.h"

/* Respells a column of quarters such as FY2019 Q1 or 1Q19 as 2019-Q1, or one of years such as FY19
 * or 2019/20 as numbers. Any other column comes back as it is. In scratch memory. */
radial_status respell_fiscal(radial_context *ctx, const struct column *column, size_t rows,
                             const struct column **out);

#endif
