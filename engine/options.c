/* Options structs that the engine makes and fills, for hosts that cannot lay out a C struct. */
#include "core/options.h"
#include "radial.h"

#include <stdalign.h>
#include <string.h>

static const struct kind {
    const char *name;
    const radial_option *table;
    size_t size;
} kinds[] = {
    {"blobs", radial_blob_option_table, sizeof(radial_blob_options)},
    {"describe", radial_describe_option_table, sizeof(radial_describe_options)},
    {"explain", radial_explain_option_table, sizeof(radial_explain_options)},
    {"fold", radial_fold_option_table, sizeof(radial_fold_options)},
    {"forecast", radial_forecast_option_table, sizeof(radial_forecast_options)},
    {"mackey_glass", radial_mackey_glass_option_table, sizeof(radial_mackey_glass_options)},
    {"mixture", radial_mixture_option_table, sizeof(radial_mixture_options)},
    {"rbf", radial_rbf_option_table, sizeof(radial_rbf_options)},
    {"read", radial_read_option_table, sizeof(radial_read_options)},
};

/* Its pool keeps what the fields point to. The host is given the address of `fields`. */
struct holder {
    struct object object;
    const radial_option *table;
    alignas(max_align_t) char fields[];
};

static struct holder *holder_of(void *options) {
    return (struct holder *)((char *)options - offsetof(struct holder, fields));
}

static radial_status make_holder(radial_context *ctx, const char *kind, struct holder **out) {
    size_t index = 0;
    TRY(CHOOSE(ctx, "kind of options", kind, kinds, &index));
    *out = object_new(ctx, sizeof **out + kinds[index].size);
    TRY(ctx->status);
    (*out)->table = kinds[index].table;
    options_reset((*out)->table, (*out)->fields);
    return RADIAL_OK;
}

radial_status radial_options_new(radial_context *ctx, const char *kind, void **out) {
    struct holder *holder = NULL;
    radial_status status = CALL_MAKING(ctx, &holder, make_holder(ctx, kind, &holder));
    *out = holder ? holder->fields : NULL;
    return status;
}

void radial_options_release(void *options) {
    object_release(options ? holder_of(options) : NULL);
}

#define TYPE(name) (1U << RADIAL_OPTION_##name)

/* The row of that name that has one of the `types`. NULL on failure. */
static const radial_option *find(radial_context *ctx, void *options, const char *name,
                                 unsigned types, const char *given) {
    const radial_option *table = holder_of(options)->table;
    size_t count = 0, index = 0;
    for (; table[count].name; count++)
        if (strcmp(table[count].name, name) == 0 && (types >> table[count].type & 1))
            return &table[count];
    choose(ctx, "option", name, &table->name, count, sizeof *table, &index);
    fail_because(ctx, "option", name, "option '%s' does not take %s", name, given);
    return NULL;
}

static radial_status store(radial_context *ctx, void *options, const radial_option *option,
                           const void *value, size_t size) {
    if (ctx->status == RADIAL_OK)
        memcpy((char *)options + option->offset, value, size);
    return ctx->status;
}

static radial_status set_matrix(radial_context *ctx, void *options, const char *name,
                                radial_matrix matrix) {
    const radial_option *option = find(ctx, options, name, TYPE(MATRIX), "a matrix");
    matrix.values = pool_copy(ctx, &holder_of(options)->object.pool, matrix.values, matrix.rows,
                              matrix.columns * sizeof(double));
    return store(ctx, options, option, &matrix, sizeof matrix);
}

static radial_status set_number(radial_context *ctx, void *options, const char *name,
                                double value) {
    unsigned types = TYPE(SIZE) | TYPE(SEED) | TYPE(NUMBER) | TYPE(FLAG);
    const radial_option *option = find(ctx, options, name, types, "a number");
    return option ? option_store_number(ctx, option, options, value) : ctx->status;
}

static radial_status set_text(radial_context *ctx, void *options, const char *name,
                              const char *text) {
    const radial_option *option = find(ctx, options, name, TYPE(TEXT), "a text");
    text = pool_text(ctx, &holder_of(options)->object.pool, text);
    return store(ctx, options, option, &text, sizeof text);
}

static radial_status set_texts(radial_context *ctx, void *options, const char *name,
                               const char *const *texts) {
    const radial_option *option = find(ctx, options, name, TYPE(TEXTS) | TYPE(PAIRS), "a list");
    struct pool *pool = &holder_of(options)->object.pool;
    size_t count = 0;
    while (texts[count])
        count++;
    const char **copies = NEW(ctx, pool, const char *, count + 2); /* ends a list of pairs too */
    for (size_t i = 0; copies && i < count; i++)
        copies[i] = pool_text(ctx, pool, texts[i]);
    if (option && option->type == RADIAL_OPTION_PAIRS && count % 2)
        fail_because(ctx, "option", name, "option '%s' takes pairs of texts", name);
    return store(ctx, options, option, &copies, sizeof copies);
}

static radial_status set_object(radial_context *ctx, void *options, const char *name, unsigned type,
                                const void *object) {
    const radial_option *option = find(ctx, options, name, type, "such an object");
    pool_hold(ctx, &holder_of(options)->object.pool, object);
    return store(ctx, options, option, &object, sizeof object);
}

radial_status radial_options_set_number(radial_context *ctx, void *options, const char *name,
                                        double value) {
    return CALL(ctx, set_number(ctx, options, name, value));
}

radial_status radial_options_set_text(radial_context *ctx, void *options, const char *name,
                                      const char *text) {
    return CALL(ctx, set_text(ctx, options, name, text));
}

radial_status radial_options_set_texts(radial_context *ctx, void *options, const char *name,
                                       const char *const *texts) {
    return CALL(ctx, set_texts(ctx, options, name, texts));
}

radial_status radial_options_set_matrix(radial_context *ctx, void *options, const char *name,
                                        const double *values, size_t rows, size_t columns) {
    return CALL(ctx, set_matrix(ctx, options, name, (radial_matrix){values, rows, columns}));
}

radial_status radial_options_set_mixture(radial_context *ctx, void *options, const char *name,
                                         const radial_mixture *mix) {
    return CALL(ctx, set_object(ctx, options, name, TYPE(MIXTURE), mix));
}

radial_status radial_options_set_rbf(radial_context *ctx, void *options, const char *name,
                                     const radial_rbf *net) {
    return CALL(ctx, set_object(ctx, options, name, TYPE(RBF), net));
}

radial_status radial_options_set_callback(radial_context *ctx, void *options, const char *name,
                                          radial_verdict (*call)(void *user,
                                                                 const radial_step *step),
                                          void *user) {
    radial_callback callback = {call, user};
    return CALL(ctx, store(ctx, options, find(ctx, options, name, TYPE(CALLBACK), "a function"),
                           &callback, sizeof callback));
}
