#include "store/document.h"

#include "files/number.h"
#include "store/checksum.h"
#include "store/format.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_REFERENCE = 32, BYTES_PER_ITEM = 160 /* at most, in jansson */ };

/* The text that jansson is to see. With no room for it yet, it is only measured. */
struct skeleton {
    char *text;
    size_t size, items, numbers;
};

static const char *skip_space(const char *c, const char *end) {
    while (c < end && (*c == ' ' || *c == '\n' || *c == '\r' || *c == '\t'))
        c++;
    return c;
}

static const char *skip_string(const char *c, const char *end) {
    for (c++; c < end && *c != '"'; c++)
        c += *c == '\\' && c + 1 < end;
    return c + (c < end);
}

/* The closing bracket, if the array that opens at `c` starts with a number and holds no text,
 * array or object. */
static const char *end_of_numbers(const char *c, const char *end, size_t *count) {
    c = skip_space(c + 1, end);
    if (c == end || (*c != '-' && (*c < '0' || *c > '9')))
        return NULL;
    size_t length = strcspn(c, "]\"[{");
    size_t commas = 0;
#pragma omp simd reduction(+ : commas)
    for (size_t i = 0; i < length; i++)
        commas += c[i] == ',';
    *count = commas + 1;
    return c[length] == ']' ? c + length : NULL;
}

static bool parse_numbers(const char *c, const char *end, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        const char *start = skip_space(c + 1, end);
        c = number_parse(start, end, '.', &values[i]);
        if (c == start || !isfinite(values[i]))
            return false;
        c = skip_space(c, end);
        if (c < end && *c != ',')
            return false;
    }
    return true;
}

static void append(struct skeleton *skeleton, const char *text, size_t size) {
    if (skeleton->text)
        memcpy(skeleton->text + skeleton->size, text, size);
    skeleton->size += size;
}

static radial_status lift(radial_context *ctx, const char *text, const char *end, double *numbers,
                          struct skeleton *out) {
    size_t depth = 0;
    for (const char *c = text, *next; c < end; c = next) {
        size_t count = 0;
        const char *bracket = *c == '[' ? end_of_numbers(c, end, &count) : NULL;
        next = bracket ? bracket + 1 : *c == '"' ? skip_string(c, end) : c + 1;
        if (!bracket) {
            bool opens = *c == '[' || *c == '{';
            depth += opens;
            depth -= depth > 0 && (*c == ']' || *c == '}');
            out->items += opens || *c == ',';
            append(out, c, (size_t)(next - c));
        } else if (numbers && !parse_numbers(c, bracket, count, numbers + out->numbers)) {
            return fail(ctx, RADIAL_INVALID,
                        "the file is damaged: the array at byte %td holds a malformed number",
                        c - text + 1);
        } else {
            char reference[LONGEST_REFERENCE];
            append(out, reference,
                   (size_t)snprintf(reference, sizeof reference, "[%zu,%zu]", out->numbers, count));
            out->numbers += count;
        }
        if (depth > MAX_DEPTH || out->items > MAX_ITEMS)
            return fail(ctx, RADIAL_INVALID,
                        "not a model file: it nests deeper than %d or has more than %d items",
                        MAX_DEPTH, MAX_ITEMS);
    }
    return check_cancelled(ctx);
}

static void release(void *root) {
    json_decref(root);
}

static radial_status parse(radial_context *ctx, struct skeleton skeleton, json_t **root) {
    struct pool mark =
        ctx->scratch; /* jansson allocates for itself: see that it would be allowed */
    pool_raw(ctx, &ctx->scratch, skeleton.items * BYTES_PER_ITEM + 2 * skeleton.size, 1);
    pool_rewind(&ctx->scratch, mark);
    TRY(ctx->status);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t hosts = uselocale(plain);
    json_error_t error;
    *root = json_loadb(skeleton.text, skeleton.size, 0, &error);
    uselocale(hosts);
    freelocale(plain);
    if (*root)
        return pool_defer(ctx, &ctx->scratch, release, *root);
    if (json_error_code(&error) == json_error_premature_end_of_input ||
        (size_t)error.position >= skeleton.size)
        return fail(ctx, RADIAL_INVALID, "the file is truncated: it ends before the model does");
    return fail(ctx, RADIAL_INVALID, "the file is damaged: %s", error.text);
}

static radial_status check_seal(radial_context *ctx, const json_t *root, const char *text,
                                size_t size) {
    const char *format = json_string_value(json_object_get(root, "format"));
    const char *stated = json_string_value(json_object_get(root, "checksum"));
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (!format || strcmp(format, FORMAT_NAME) != 0 || version < 1)
        return fail(ctx, RADIAL_INVALID,
                    "not a model file: it lacks the format \"" FORMAT_NAME "\" and a version");
    if (version > FORMAT_VERSION)
        return fail(ctx, RADIAL_INVALID,
                    "the file has version %lld, which needs a newer radial: " RADIAL_VERSION
                    " reads up to version %d",
                    (long long)version, FORMAT_VERSION);
    char digits[CHECKSUM_DIGITS + 1];
    struct checksum sum = checksum_start();
    checksum_add(&sum, text, size);
    checksum_spell(sum.before_string, digits);
    if (!stated || strcmp(stated, digits) != 0)
        return fail(ctx, RADIAL_INVALID,
                    "the file was damaged, or altered since it was saved: its checksum is wrong");
    return RADIAL_OK;
}

radial_status document_read(radial_context *ctx, const char *text, size_t size,
                            struct document *out) {
    const char *end = text + size;
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) /* an editor's byte order mark */
        text += 3;
    const char *first = skip_space(text, end);
    if (first == end || *first != '{')
        return fail(ctx, RADIAL_INVALID, "not a model file: it is %s",
                    first == end ? "empty" : "not a JSON object in UTF-8");
    struct skeleton skeleton = {0};
    TRY(lift(ctx, text, end, NULL, &skeleton));
    *out =
        (struct document){.numbers = pool_raw(ctx, &ctx->scratch, skeleton.numbers, sizeof(double)),
                          .count = skeleton.numbers};
    skeleton = (struct skeleton){pool_raw(ctx, &ctx->scratch, skeleton.size, 1)};
    TRY(ctx->status);
    TRY(lift(ctx, text, end, out->numbers, &skeleton));
    TRY(parse(ctx, skeleton, &out->root));
    return check_seal(ctx, out->root, text, (size_t)(end - text));
}

const double *document_numbers(const struct document *document, const json_t *node, size_t *count) {
    *count = 0;
    if (json_is_array(node) && json_array_size(node) == 0)
        return document->numbers;
    if (json_array_size(node) != 2 || !json_is_integer(json_array_get(node, 0)) ||
        !json_is_integer(json_array_get(node, 1)))
        return NULL;
    *count = (size_t)json_integer_value(json_array_get(node, 1));
    return document->numbers + json_integer_value(json_array_get(node, 0));
}
