/* Doubles to and from decimal text: exact, and the same in every locale. */
#ifndef IO_NUMBER_H
#define IO_NUMBER_H

#ifdef __cplusplus
extern "C" {
#endif

enum { LONGEST_NUMBER = 25 };

/* Reads the number that the text starts with and returns its end: `text` if there is none. */
const char *number_parse(const char *text, const char *end, char point, double *value);
/* Writes the fewest digits that read back as `value`, with no NUL, and returns their end. */
char *number_print(char *text, double value);

#ifdef __cplusplus
}
#endif
#endif
