/* Doubles to and from decimal text: exact, and the same in every locale. */
#ifndef IO_NUMBER_H
#define IO_NUMBER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LONGEST_NUMBER = 25 };

/* Reads the number that the text starts with and returns its end: `text` if there is none. */
const char *number_parse(const char *text, const char *end, char point, double *value);
/* The double nearest to mantissa x 10^exponent. NaN in the rare case that needs number_parse. */
double number_compose(uint64_t mantissa, int exponent);
/* Writes the fewest digits that read back as `value`, with no NUL, and returns their end. */
char *number_print(char *text, double value);
char *whole_print(char *text, uint64_t value);

#ifdef __cplusplus
}
#endif
#endif
