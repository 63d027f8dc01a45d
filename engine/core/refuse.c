#include "core/refuse.h"

#include <math.h>
#include <string.h>

static bool is_set(const radial_option *option, const void *field) {
    switch (option->type) {
    case RADIAL_OPTION_SIZE: return *(const size_t *)field != (size_t)(ptrdiff_t)option->initial;
    case RADIAL_OPTION_SEED: return *(const uint64_t *)field != (uint64_t)option->initial;
    case RADIAL_OPTION_NUMBER: return !isnan(*(const double *)field);
    case RADIAL_OPTION_FLAG: return *(const int *)field >= 0;
    default: return *(const void *const *)field != NULL; /* the others start with a pointer */
    }
}

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

radial_status options_accept(radial_context *ctx, const radial_option *table, const void *options,
                             const char *method, const char *accepted) {
    for (const radial_option *option = table; option->name; option++)
        if (is_set(option, (const char *)options + option->offset) &&
            !has_word(accepted, option->name))
            return fail_because(ctx, "option", option->name,
                                "option '%s' does not apply to method '%s'", option->name, method);
    return RADIAL_OK;
}
