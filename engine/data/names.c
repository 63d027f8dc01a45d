#include "data/names.h"

#include <string.h>

enum { FEWEST_LETTERS = 3 };

static int next_letter(const char **name) {
    *name += strspn(*name, " _");
    int c = **name ? (unsigned char)*(*name)++ : 0;
    return c >= 'A' && c <= 'Z' ? c + 32 : c;
}

bool names_agree(const char *a, const char *b) {
    bool are_equal = strcmp(a, b) == 0;
    for (size_t letters = 0;; letters++) {
        int letter = next_letter(&a);
        if (letter != next_letter(&b))
            return false;
        if (letter == 0)
            return are_equal || letters >= FEWEST_LETTERS;
    }
}

int32_t name_find(const struct dictionary *names, const char *name) {
    int32_t found = dictionary_find(names, name);
    if (found >= 0)
        return found;
    size_t agreeing = 0;
    for (size_t code = 0; code < names->count; code++)
        if (names_agree(names->texts[code], name)) {
            found = (int32_t)code;
            agreeing++;
        }
    return agreeing == 1 ? found : -1;
}
