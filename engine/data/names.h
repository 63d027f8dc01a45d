/* Finding a model's column under another spelling of its name. */
#ifndef DATA_NAMES_H
#define DATA_NAMES_H

#include "data/dictionary.h"

/* Whether they are equal, or differ only as "Signed Up" and "signed_up" do. Names of under three
 * letters, such as "t" and "T", must be equal. */
bool names_agree(const char *a, const char *b);
/* The code of the name; else of the only one that agrees with it; else -1. */
int32_t name_find(const struct dictionary *names, const char *name);

#endif
