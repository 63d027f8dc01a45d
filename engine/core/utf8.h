/* Users' text: whether it is UTF-8, and making it safe to show. */
#ifndef CORE_UTF8_H
#define CORE_UTF8_H

#include <stdbool.h>
#include <stddef.h>

/* UTF-8, with no NUL. */
bool utf8_is_valid(const char *text, size_t length);
/* radial_printable, for a text that ends in NUL. */
void make_printable(char *text);

#endif
