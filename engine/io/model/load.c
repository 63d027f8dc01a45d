/* From a model file's tree to a model. Sizes and kinds are checked here, values by the model. */
#include "core/linalg.h"
#include "core/options.h"
#include "core/value.h"
#include "io/input.h"
#include "io/model/document.h"
#include "io/model/format.h"
#include "mixture/model.h"
#include "radial/models.h"
#include "rbf/model.h"

#include <stdarg.h>
#include <string.h>

struct loader {
    radial_context *ctx;
    struct document document;
};

static radial_status unpack(const struct loader *l, json_t *node, const char *format, ...) {
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(node, &error, 0, format, arguments);
    va_end(arguments);
    return failed ? fail(l->ctx, RADIAL_INVALID, "the model is malformed: %s", error.text)
                  : l->ctx->status;
}

static long long whole(const struct loader *l, const json_t *parent, const char *name,
                       long long least, long long most) {
    const json_t *node = json_object_get(parent, name);
    long long value = json_integer_value(node);
    if (json_is_integer(node) && value >= least && value <= most)
        return value;
    fail(l->ctx, RADIAL_INVALID, "'%s' must be a whole number from %lld to %lld", name, least,
         most);
    return least;
}

static const double *numbers(const struct loader *l, const json_t *parent, const char *name,
                             size_t wanted) {
    size_t count = 0;
    const double *values = document_numbers(&l->document, json_object_get(parent, name), &count);
    if (!values || count != wanted)
        fail(l->ctx, RADIAL_INVALID, "'%s' must be an array of %zu numbers", name, wanted);
    return values;
}

static const double *numbers_if_any(const struct loader *l, const json_t *parent, const char *name,
                                    size_t wanted) {
    return json_object_get(parent, name) ? numbers(l, parent, name, wanted) : NULL;
}

static radial_status check_new(radial_context *ctx, struct dictionary *seen, const char *text) {
    TRY(ctx->status);
    if (!text)
        return fail(ctx, RADIAL_INVALID, "'levels' must be all texts or all numbers");
    if (dictionary_find(seen, text) >= 0)
        return fail(ctx, RADIAL_INVALID, "'%.100s' is named twice", text);
    dictionary_add(ctx, seen, text, strlen(text));
    return ctx->status;
}

static radial_status read_levels(const struct loader *l, const json_t *node, radial_field *field) {
    field->level_values = document_numbers(&l->document, node, &field->level_count);
    if (!field->level_values)
        field->level_count = json_array_size(node);
    if (field->level_count < 1 || field->level_count > RADIAL_MAX_INPUTS)
        return fail(l->ctx, RADIAL_INVALID, "'levels' must be an array of 1 to %d items",
                    RADIAL_MAX_INPUTS);
    if (field->level_values) {
        for (size_t i = 1; i < field->level_count; i++)
            if (field->level_values[i] <= field->level_values[i - 1])
                return fail(l->ctx, RADIAL_INVALID, "numbers in 'levels' must ascend");
        return RADIAL_OK;
    }
    const char **levels = SCRATCH(l->ctx, const char *, field->level_count);
    struct dictionary *seen = dictionary_new(l->ctx);
    for (size_t i = 0; levels && i < field->level_count; i++)
        TRY(check_new(l->ctx, seen, levels[i] = json_string_value(json_array_get(node, i))));
    field->levels = levels;
    return l->ctx->status;
}

static radial_status read_field(const struct loader *l, json_t *node, radial_field *field) {
    int ignored = false;
    json_t *levels = NULL;
    TRY(unpack(l, node, "{s:s, s?b, s?o, s?s}", "name", &field->name, "ignored", &ignored, "levels",
               &levels, "series", &field->series));
    field->ignored = ignored;
    if (field->series)
        field->offset = whole(l, node, "offset", -(long long)MAX_COUNT, (long long)MAX_COUNT);
    return levels ? read_levels(l, levels, field) : l->ctx->status;
}

static radial_status read_schema(const struct loader *l, const char *name, struct pool *pool,
                                 struct schema *out) {
    const json_t *list = json_object_get(l->document.root, name);
    struct schema schema = {.count = json_array_size(list)};
    if (schema.count < 1 || schema.count > RADIAL_MAX_COLUMNS)
        return fail(l->ctx, RADIAL_INVALID, "'%s' must be an array of 1 to %d columns", name,
                    RADIAL_MAX_COLUMNS);
    schema.fields = SCRATCH(l->ctx, radial_field, schema.count);
    struct dictionary *seen = dictionary_new(l->ctx);
    TRY(l->ctx->status);
    for (size_t i = 0; i < schema.count; i++)
        if (read_field(l, json_array_get(list, i), &schema.fields[i]) != RADIAL_OK ||
            check_new(l->ctx, seen, schema.fields[i].name) != RADIAL_OK)
            return fail_within(l->ctx, "item %zu of '%s'", i + 1, name);
    if (schema_width(schema) < 1 || schema_width(schema) > RADIAL_MAX_INPUTS)
        return fail(l->ctx, RADIAL_INVALID, "'%s' must make from 1 to %d numbers", name,
                    RADIAL_MAX_INPUTS);
    return schema_copy(l->ctx, pool, schema, out);
}

static bool as_number(const json_t *node, double *value) {
    const char *text = json_string_value(node);
    *value = !text          ? json_number_value(node)
             : *text == 'N' ? NAN
             : *text == '-' ? -INFINITY
                            : INFINITY;
    return text ? strcmp(text, NAN_TEXT) == 0 || strcmp(text + (*text == '-'), INFINITY_TEXT) == 0
                : json_is_number(node);
}

/* An array of numbers of which some are not finite, and so were not lifted out. */
static const double *spelled_numbers(radial_context *ctx, const json_t *node, size_t *count) {
    *count = json_array_size(node);
    double *values = *count ? SCRATCH(ctx, double, *count) : NULL;
    for (size_t i = 0; values && i < *count; i++)
        if (!as_number(json_array_get(node, i), &values[i]))
            return NULL;
    return values;
}

/* A JSON tool may have respelled the 0.0 seconds as 0. */
static bool is_count(const char *name, const json_t *node) {
    return json_is_integer(node) && json_integer_value(node) >= 0 &&
           json_integer_value(node) <= 1LL << 62 && !(name && strcmp(name, "seconds") == 0);
}

static void read_value(const struct loader *l, const char *name, json_t *node,
                       struct branch parent);

static void read_members(const struct loader *l, json_t *node, struct branch record) {
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach(node, name, member) {
        read_value(l, name, member, record);
    }
}

static void read_value(const struct loader *l, const char *name, json_t *node,
                       struct branch parent) {
    double number = 0;
    size_t count = 0;
    const double *values = document_numbers(&l->document, node, &count);
    values = values ? values : spelled_numbers(l->ctx, node, &count);
    if (values && (count > 0 || (name && strcmp(name, "history") == 0))) {
        add_numbers(parent, name, values, count);
    } else if (json_is_array(node)) {
        struct branch list = add_list(parent, name);
        for (size_t i = 0; i < count; i++)
            read_value(l, NULL, json_array_get(node, i), list);
    } else if (json_is_object(node)) {
        read_members(l, node, add_record(parent, name));
    } else if (is_count(name, node)) {
        add_count(parent, name, (size_t)json_integer_value(node));
    } else if (as_number(node, &number)) {
        add_number(parent, name, number);
    } else if (json_is_string(node)) {
        add_text(parent, name, json_string_value(node));
    } else {
        add_flag(parent, name, json_is_true(node));
    }
}

static radial_status read_report(const struct loader *l, struct pool *pool,
                                 const radial_value **out) {
    static const struct {
        const char *name;
        radial_value_kind kind;
    } parts[] = {{"method", RADIAL_VALUE_TEXT},     {"iterations", RADIAL_VALUE_COUNT},
                 {"converged", RADIAL_VALUE_FLAG},  {"seconds", RADIAL_VALUE_NUMBER},
                 {"history", RADIAL_VALUE_NUMBERS}, {"candidates", RADIAL_VALUE_LIST},
                 {"notes", RADIAL_VALUE_LIST}};
    struct branch report = branch_root(l->ctx, pool);
    read_members(l, json_object_get(l->document.root, "report"), report);
    TRY(l->ctx->status);
    *out = report.value;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const radial_value *part = radial_value_get(*out, parts[i].name);
        if (!part || part->kind != parts[i].kind)
            return fail(l->ctx, RADIAL_INVALID, "the report's '%s' is missing or malformed",
                        parts[i].name);
    }
    return RADIAL_OK;
}

/* The file has only their lower triangles. */
static const double *read_full_covariances(const struct loader *l, size_t count, size_t d) {
    const double *from = numbers(l, l->document.root, "covariances", count * d * (d + 1) / 2);
    double *full = pool_raw(l->ctx, &l->ctx->scratch, count * d * d, sizeof *full);
    for (size_t j = 0; full && j < count; j++) {
        for (size_t a = 0; a < d; from += ++a)
            memcpy(full + (j * d + a) * d, from, (a + 1) * sizeof *full);
        mirror_lower(d, full + j * d * d);
    }
    return full;
}

static radial_status read_mixture(const struct loader *l, radial_mixture **out) {
    json_t *root = l->document.root;
    radial_mixture *mix = *out = object_new(l->ctx, sizeof *mix);
    int shared = false;
    int diagonal = false;
    TRY(unpack(l, root, "{s:b, s:b}", "shared", &shared, "diagonal", &diagonal));
    TRY(read_schema(l, "inputs", &mix->object.pool, &mix->inputs));
    TRY(read_report(l, &mix->object.pool, &mix->report));
    for (size_t i = 0; i < mix->inputs.count; i++)
        if (mix->inputs.fields[i].level_count > 0)
            return fail(l->ctx, RADIAL_INVALID, "a mixture's inputs cannot have 'levels'");
    radial_mixture_parameters p = {(size_t)whole(l, root, "k", 1, RADIAL_MAX_SIZE),
                                   schema_width(mix->inputs), .shared = shared,
                                   .diagonal = diagonal};
    size_t count = shared ? 1 : p.k;
    p.free_parameters = (size_t)whole(l, root, "free_parameters", 0, (long long)MAX_COUNT);
    p.weights = numbers(l, root, "weights", p.k);
    p.means = numbers(l, root, "means", p.k * p.inputs);
    p.covariances = diagonal ? numbers(l, root, "covariances", count * p.inputs)
                             : read_full_covariances(l, count, p.inputs);
    TRY(l->ctx->status);
    return mixture_finish(l->ctx, mix, &p);
}

/* Units that all have the same widths share one row of them. */
static const double *read_widths(const struct loader *l, const json_t *node, size_t units,
                                 size_t d) {
    size_t count = 0;
    const double *row = document_numbers(&l->document, json_object_get(node, "widths"), &count);
    if (count != d)
        return numbers(l, node, "widths", units * d);
    double *widths = pool_raw(l->ctx, &l->ctx->scratch, units * d, sizeof *widths);
    for (size_t j = 0; widths && j < units; j++)
        memcpy(widths + j * d, row, d * sizeof *row);
    return widths;
}

static radial_status read_network(const struct loader *l, json_t *node, size_t d, size_t outputs,
                                  radial_rbf_parameters *p) {
    *p = (radial_rbf_parameters){(size_t)whole(l, node, "units", 0, RADIAL_MAX_SIZE), d, outputs};
    TRY(unpack(l, node, "{s:s, s:s}", "kernel", &p->kernel, "tail", &p->tail));
    p->centers = numbers(l, node, "centers", p->units * d);
    p->widths = read_widths(l, node, p->units, d);
    p->weights = numbers(l, node, "weights", p->units * outputs);
    p->bias = numbers_if_any(l, node, "bias", outputs);
    p->slopes = numbers_if_any(l, node, "slopes", d * outputs);
    p->origin = numbers_if_any(l, node, "origin", d);
    return l->ctx->status;
}

static radial_status read_rbf(const struct loader *l, radial_rbf **out) {
    radial_rbf *net = *out = object_new(l->ctx, sizeof *net);
    TRY(l->ctx->status);
    TRY(read_schema(l, "inputs", &net->object.pool, &net->inputs));
    TRY(read_schema(l, "targets", &net->object.pool, &net->targets));
    TRY(read_report(l, &net->object.pool, &net->report));
    for (size_t i = 0; i < net->targets.count; i++) {
        const radial_field *target = &net->targets.fields[i];
        if (target->ignored || (target->level_count > 0 && net->targets.count > 1))
            return fail(l->ctx, RADIAL_INVALID,
                        "'targets' must be quantities or one column of classes, none ignored");
    }
    radial_rbf_parameters p;
    TRY(read_network(l, l->document.root, schema_width(net->inputs), schema_width(net->targets),
                     &p));
    TRY(rbf_finish(l->ctx, net, &p));
    json_t *spread = json_object_get(l->document.root, "spread");
    const double *powers = spread ? numbers(l, spread, "powers", p.outputs) : NULL;
    if (spread && (read_network(l, spread, p.inputs, 2 * p.outputs, &p) != RADIAL_OK ||
                   rbf_set_spread(l->ctx, net, &p, powers) != RADIAL_OK))
        return fail_within(l->ctx, "'spread'");
    return RADIAL_OK;
}

static radial_status read_model(radial_context *ctx, const char *text, size_t size,
                                radial_mixture **mix, radial_rbf **net) {
    static const struct { const char *name; } kinds[] = {{"mixture"}, {"rbf"}};
    struct loader l = {ctx};
    const char *kind = NULL;
    size_t is_rbf = 0;
    TRY(document_read(ctx, text, size, &l.document));
    TRY(unpack(&l, l.document.root, "{s:s}", "kind", &kind));
    TRY(CHOOSE(ctx, "kind of model", kind, kinds, &is_rbf));
    return is_rbf ? read_rbf(&l, net) : read_mixture(&l, mix);
}

static radial_status load(radial_context *ctx, const char *path, radial_mixture **mix,
                          radial_rbf **net) {
    const char *text = NULL;
    size_t size = 0;
    TRY(read_file(ctx, path, MAX_FILE_BYTES, &text, &size));
    if (read_model(ctx, text, size, mix, net) == RADIAL_OK)
        return RADIAL_OK;
    if (ctx->status == RADIAL_NUMERIC) /* a covariance: here the file is at fault */
        ctx->status = RADIAL_INVALID;
    return fail_within(ctx, "%s", path);
}

radial_status radial_load(radial_context *ctx, const char *path, radial_mixture **mix,
                          radial_rbf **net) {
    call_begin(ctx);
    *mix = NULL;
    *net = NULL;
    load(ctx, path, mix, net);
    *mix = call_keep(ctx, *mix);
    *net = call_keep(ctx, *net);
    return call_end(ctx);
}
