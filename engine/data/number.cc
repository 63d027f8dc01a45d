#include "data/number.h"

#include <cstdio>
#include <fast_float/fast_float.h>

const char *number_parse(const char *text, const char *end, char point, double *value) {
    fast_float::parse_options options(fast_float::chars_format::general, point);
    return fast_float::from_chars_advanced(text, end, *value, options).ptr;
}

char *number_print(char *text, double value) {
    return text + snprintf(text, LONGEST_NUMBER, "%.17g", value);
}
