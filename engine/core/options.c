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

static bool is_set(const radial_option *option, const void *field) {
    switch (option->type) {
    case RADIAL_OPTION_SIZE: return *(const size_t *)field != initial_size(option);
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
