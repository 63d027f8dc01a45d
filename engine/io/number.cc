#include "io/number.h"

#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

__attribute__((flatten)) const char *number_parse(const char *text, const char *end, char point,
                                                  double *value) {
    fast_float::parse_options options(fast_float::chars_format::general, point);
    return fast_float::from_chars_advanced(text, end, *value, options).ptr;
}

__attribute__((flatten)) double number_compose(uint64_t mantissa, int exponent) {
    auto binary = fast_float::compute_float<fast_float::binary_format<double>>(exponent, mantissa);
    double value = NAN;
    if (binary.power2 >= 0)
        fast_float::to_float(false, binary, value);
    return value;
}

char *number_print(char *text, double value) {
    /* Counts and labels are common, and 100000 should not come out as 1e+05. */
    if (value != 0 && std::fabs(value) < 1e15 && value == (double)(long long)value)
        return std::to_chars(text, text + LONGEST_NUMBER, (long long)value).ptr;
    return std::to_chars(text, text + LONGEST_NUMBER, value).ptr;
}

char *whole_print(char *text, uint64_t value) {
    return std::to_chars(text, text + LONGEST_NUMBER - 1, value).ptr;
}
