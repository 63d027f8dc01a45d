#ifndef RBF_WIDTHS_H
#define RBF_WIDTHS_H

#include "rbf/network.h"

#include <string.h>

/* Whether there are several units, all with the same row of widths. */
static inline bool shares_widths(const struct network *net) {
    return net->units > 1 && memcmp(net->widths, net->widths + net->d,
                                    (net->units - 1) * net->d * sizeof(double)) == 0;
}

#endif
