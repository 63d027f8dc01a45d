/* Finding a name in a list, and suggesting the nearest for one that is not there. */
#include "core/options.h"

#include <string.h>

enum { LONGEST_COMPARED = 64, LONGEST_LIST = 120 };

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Levenshtein's distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST_COMPARED);
    size_t b_length = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (lower_case(a[i - 1]) != lower_case(b[j - 1]));
            diagonal = row[j];
            row[j] = min_size(replaced, min_size(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

static const char *name_at(const char *const *names, size_t stride, size_t i) {
    return *(const char *const *)((const char *)names + i * stride);
}

/* As many as fit. A table of options repeats a name for each of its types. */
static void list_names(const char *const *names, size_t count, size_t stride,
                       char list[LONGEST_LIST + sizeof ", ..."]) {
    char *to = list;
    for (size_t i = 0; i < count; i++) {
        const char *name = name_at(names, stride, i);
        if (i > 0 && strcmp(name, name_at(names, stride, i - 1)) == 0)
            continue;
        to = stpcpy(to, i > 0 ? ", " : "");
        if ((size_t)(to - list) + strlen(name) > LONGEST_LIST) {
            stpcpy(to, "...");
            return;
        }
        to = stpcpy(to, name);
    }
}

radial_status choose(radial_context *ctx, const char *what, const char *name,
                     const char *const *names, size_t count, size_t stride, size_t *index) {
    for (*index = 0; *index < count; ++*index)
        if (strcmp(name, name_at(names, stride, *index)) == 0)
            return RADIAL_OK;
    *index = 0;
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(name, name_at(names, stride, i));
        if (distance < least) {
            least = distance;
            nearest = name_at(names, stride, i);
        }
    }
    if (!nearest)
        return fail_because(ctx, "unknown_name", name, "unknown %s '%.100s'", what, name);
    if (2 * least <= max_size(strlen(name), strlen(nearest)))
        return fail_because(ctx, "unknown_name", name,
                            "unknown %s '%.100s' (did you mean '%.100s'?)", what, name, nearest);
    char list[LONGEST_LIST + sizeof ", ..."];
    list_names(names, count, stride, list);
    return fail_because(ctx, "unknown_name", name,
                        "unknown %s '%.100s' (the nearest is '%.100s', among %s)", what, name,
                        nearest, list);
}

radial_status radial_choose(radial_context *ctx, const char *what, const char *name,
                            const char *const *names, size_t count, size_t stride, size_t *index) {
    return CALL(ctx, choose(ctx, what, name, names, count, stride, index));
}
