#include "io/model/reader.h"

#include "core/value.h"
#include "io/model/format.h"

#include <math.h>
#include <string.h>

const radial_value *member(const radial_value *parent, const char *name) {
    return parent ? radial_value_get(parent, name) : NULL;
}

static const radial_value *member_of_kind(radial_context *ctx, const radial_value *parent,
                                          const char *name, radial_value_kind kind,
                                          const char *what) {
    const radial_value *node = member(parent, name);
    if (node && node->kind == kind)
        return node;
    fail(ctx, RADIAL_INVALID, "the model is malformed: '%s' must be %s", name, what);
    return NULL;
}

static bool as_number(const radial_value *node, double *value) {
    const char *text = node ? node->text : NULL;
    if (text) {
        *value = *text == 'N' ? NAN : *text == '-' ? -INFINITY : INFINITY;
        return strcmp(text, NAN_TEXT) == 0 || strcmp(text + (*text == '-'), INFINITY_TEXT) == 0;
    }
    *value = node ? node->number : 0;
    return node && (node->kind == RADIAL_VALUE_NUMBER || node->kind == RADIAL_VALUE_COUNT);
}

long long member_whole(radial_context *ctx, const radial_value *parent, const char *name,
                       long long least, long long most) {
    double value = 0;
    if (as_number(member(parent, name), &value) && value == floor(value) &&
        value >= (double)least && value <= (double)most && value < 0x1p63)
        return (long long)value;
    fail(ctx, RADIAL_INVALID, "'%s' must be a whole number from %lld to %lld", name, least, most);
    return least;
}

double member_number(radial_context *ctx, const radial_value *parent, const char *name) {
    double value = 0;
    if (!as_number(member(parent, name), &value))
        fail(ctx, RADIAL_INVALID, "'%s' must be a number", name);
    return value;
}

bool member_flag(radial_context *ctx, const radial_value *parent, const char *name) {
    const radial_value *node =
        member_of_kind(ctx, parent, name, RADIAL_VALUE_FLAG, "true or false");
    return node && node->number != 0;
}

const char *member_text(radial_context *ctx, const radial_value *parent, const char *name) {
    const radial_value *node = member_of_kind(ctx, parent, name, RADIAL_VALUE_TEXT, "a text");
    return node ? node->text : NULL;
}

const double *member_numbers(radial_context *ctx, const radial_value *parent, const char *name,
                             size_t count) {
    const radial_value *node = member(parent, name);
    if (node && node->kind == RADIAL_VALUE_NUMBERS && node->count == count)
        return node->numbers;
    fail(ctx, RADIAL_INVALID, "'%s' must be an array of %zu numbers", name, count);
    return NULL;
}

const double *member_numbers_if_any(radial_context *ctx, const radial_value *parent,
                                    const char *name, size_t count) {
    return member(parent, name) ? member_numbers(ctx, parent, name, count) : NULL;
}

const radial_value *member_record(radial_context *ctx, const radial_value *parent,
                                  const char *name) {
    return member_of_kind(ctx, parent, name, RADIAL_VALUE_RECORD, "an object");
}

const radial_value *member_list(radial_context *ctx, const radial_value *parent, const char *name,
                                size_t least, size_t most) {
    const radial_value *node = member(parent, name);
    if (node && node->count >= least && node->count <= most &&
        node->kind == (node->count ? RADIAL_VALUE_LIST : RADIAL_VALUE_NUMBERS))
        return node;
    fail(ctx, RADIAL_INVALID, "'%s' must be an array of %zu to %zu items", name, least, most);
    return NULL;
}

/* The numbers of an array, among which some that are not finite may stand as texts. */
static const double *as_numbers(radial_context *ctx, const radial_value *node) {
    double value = 0;
    if (node->kind != RADIAL_VALUE_LIST)
        return node->numbers;
    for (const radial_value *item = node->first; item; item = item->next)
        if (!as_number(item, &value))
            return NULL;
    double *values = SCRATCH(ctx, double, node->count), *next = values;
    for (const radial_value *item = node->first; values && item; item = item->next)
        as_number(item, next++);
    return values;
}

static bool is_named(const radial_value *node, const char *name) {
    return node->name && strcmp(node->name, name) == 0;
}

/* JSON tools respell 0.0 as 0 and 2 as 2.0, so the members that every report has go by name. */
static bool is_count(const radial_value *node) {
    if (is_named(node, "iterations") && node->kind == RADIAL_VALUE_NUMBER)
        return node->number >= 0 && node->number <= 0x1p62 && node->number == floor(node->number);
    return node->kind == RADIAL_VALUE_COUNT && !is_named(node, "seconds");
}

static void copy_items(const radial_value *from, struct branch to) {
    for (const radial_value *node = from->first; node; node = node->next) {
        double number = 0;
        const double *numbers = as_numbers(to.ctx, node);
        if (numbers && (node->count > 0 || is_named(node, "history")))
            add_numbers(to, node->name, numbers, node->count);
        else if (numbers || node->kind == RADIAL_VALUE_LIST)
            copy_items(node, add_list(to, node->name));
        else if (node->kind == RADIAL_VALUE_RECORD)
            copy_items(node, add_record(to, node->name));
        else if (is_count(node))
            add_count(to, node->name, (size_t)node->number);
        else if (as_number(node, &number))
            add_number(to, node->name, number);
        else if (node->text)
            add_text(to, node->name, node->text);
        else
            add_flag(to, node->name, node->number != 0);
    }
}

radial_status member_report(radial_context *ctx, const radial_value *parent, struct pool *pool,
                            const radial_value **out) {
    static const struct {
        const char *name;
        radial_value_kind kind;
    } parts[] = {{"method", RADIAL_VALUE_TEXT},     {"iterations", RADIAL_VALUE_COUNT},
                 {"converged", RADIAL_VALUE_FLAG},  {"seconds", RADIAL_VALUE_NUMBER},
                 {"history", RADIAL_VALUE_NUMBERS}, {"candidates", RADIAL_VALUE_LIST},
                 {"notes", RADIAL_VALUE_LIST},      {"note_codes", RADIAL_VALUE_LIST}};
    const radial_value *stored = member_record(ctx, parent, "report");
    struct branch report = branch_root(ctx, pool);
    TRY(ctx->status);
    copy_items(stored, report);
    if (!member(stored, "note_codes")) /* as in version 1 */
        add_list(report, "note_codes");
    TRY(ctx->status);
    *out = report.value;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const radial_value *part = member(*out, parts[i].name);
        if (!part || part->kind != parts[i].kind)
            return fail(ctx, RADIAL_INVALID, "the report's '%s' is missing or malformed",
                        parts[i].name);
    }
    return RADIAL_OK;
}
