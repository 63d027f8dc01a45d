#include "core/options.h"

#include <stdio.h>
#include <string.h>

static size_t initial_size(const radial_option *option) {
    return option->initial < 0 ? SIZE_MAX : (size_t)option->initial;
}

static void store_number(const radial_option *option, void *field, double value) {
    if (option->type == RADIAL_OPTION_SIZE)
        *(size_t *)field = (size_t)(ptrdiff_t)value;
    else if (option->type == RADIAL_OPTION_SEED)
        *(uint64_t *)field = (uint64_t)(int64_t)value;
    else if (option->type == RADIAL_OPTION_NUMBER)
        *(double *)field = value;
    else if (option->type == RADIAL_OPTION_FLAG)
        *(int *)field = value < 0 ? -1 : value > 0;
}

void options_reset(const radial_option *table, void *options) {
    for (const radial_option *option = table; option->name; option++)
        store_number(option, (char *)options + option->offset, option->initial);
}

radial_status check_finite(radial_context *ctx, const char *what, const double *values,
                           size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return fail(ctx, RADIAL_INVALID, "%s must be finite, but value %zu is %s", what, i + 1,
                        isnan(values[i]) ? "missing" : "infinite");
    return RADIAL_OK;
}

static radial_status check_range(radial_context *ctx, const radial_option *option, double value) {
    if (value >= option->least && value <= option->most)
        return RADIAL_OK;
    if (!isfinite(value))
        return fail_because(ctx, "option", option->name, "option '%s' must be finite",
                            option->name);
    if (option->most < DBL_MAX)
        return fail_because(ctx, "option", option->name,
                            "option '%s' must be from %g to %g, not %g", option->name,
                            option->least, option->most, value);
    return fail_because(ctx, "option", option->name, "option '%s' must be at least %g, not %g",
                        option->name, option->least, value);
}

radial_status option_store_number(radial_context *ctx, const radial_option *option, void *options,
                                  double value) {
    void *field = (char *)options + option->offset;
    if (isnan(value))
        return fail_because(ctx, "option", option->name, "option '%s' must be a number, got NaN",
                            option->name);
    if (option->type != RADIAL_OPTION_NUMBER && (value != floor(value) || fabs(value) >= 0x1p63))
        return fail_because(ctx, "option", option->name,
                            "option '%s' must be a whole number, not %g", option->name, value);
    if (option->type == RADIAL_OPTION_NUMBER || option->type == RADIAL_OPTION_SIZE)
        TRY(check_range(ctx, option, value));
    store_number(option, field, value);
    return RADIAL_OK;
}

radial_status radial_option_store_number(radial_context *ctx, const radial_option *option,
                                         void *options, double value) {
    return CALL(ctx, option_store_number(ctx, option, options, value));
}

static radial_status check_option(radial_context *ctx, const radial_option *option,
                                  const void *field) {
    if (option->type == RADIAL_OPTION_SIZE) {
        size_t size = *(const size_t *)field;
        return size == initial_size(option) ? RADIAL_OK : check_range(ctx, option, (double)size);
    }
    if (option->type == RADIAL_OPTION_NUMBER) {
        double number = *(const double *)field;
        return isnan(number) && isnan(option->initial) ? RADIAL_OK
                                                       : check_range(ctx, option, number);
    }
    if (option->type == RADIAL_OPTION_MATRIX) {
        const radial_matrix *matrix = field;
        char what[64];
        snprintf(what, sizeof what, "option '%s'", option->name);
        if (matrix->values && (matrix->rows == 0 || matrix->columns == 0))
            return fail(ctx, RADIAL_INVALID, "%s is empty", what);
        if (matrix->values)
            return check_finite(ctx, what, matrix->values, matrix->rows * matrix->columns);
    }
    return RADIAL_OK;
}

radial_status options_check(radial_context *ctx, const radial_option *table, const void *options) {
    for (const radial_option *option = table; option->name; option++)
        TRY(check_option(ctx, option, (const char *)options + option->offset));
    return RADIAL_OK;
}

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
