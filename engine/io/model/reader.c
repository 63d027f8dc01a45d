#include "io/model/document.h"
#include "radial.h"

#include "core/parallel.h"
#include "io/input.h"
#include "io/model/checksum.h"
#include "io/model/format.h"
#include "io/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_REFERENCE = 32, BYTES_PER_ITEM = 160 /* at most, in jansson */ };

enum { PIECE_BYTES = WINDOW_BYTES / 32, NUMBERS_PER_THREAD = 4096 };

/* A run of numbers, from the bracket or comma before it to the one after. */
struct piece {
    const char *start, *end;
    size_t first, count;
    const char *fault; /* where it holds no finite number */
};

/* The text that jansson is to see, and the numbers taken out of it. With no room for them yet, they
 * are only measured, generously. */
struct skeleton {
    char *text;
    struct piece *pieces;
    size_t size, piece_count, items, count;
    double *numbers;
};

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static const char *skip_space(const char *c, const char *end) {
    while (c < end && is_space(*c))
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
static const char *end_of_numbers(const char *c, const char *end) {
    c = skip_space(c + 1, end);
    if (c == end || (*c != '-' && (*c < '0' || *c > '9')))
        return NULL;
    c += strcspn(c, "]\"[{");
    return *c == ']' ? c : NULL;
}

static void append(struct skeleton *skeleton, const char *text, size_t size) {
    if (skeleton->text)
        memcpy(skeleton->text + skeleton->size, text, size);
    skeleton->size += size;
}

static size_t count_commas(const char *text, size_t size) {
    _Static_assert(PIECE_BYTES <= UINT16_MAX, "a narrow count gives many lanes");
    uint16_t commas = 0;
#pragma omp simd reduction(+ : commas)
    for (size_t i = 0; i < size; i++)
        commas += text[i] == ',';
    return commas;
}

static void lift_array(const char *c, const char *bracket, struct skeleton *out) {
    if (!out->text) {
        out->piece_count += (size_t)(bracket - c) / PIECE_BYTES + 1;
        out->size += LONGEST_REFERENCE;
        return;
    }
    size_t first = out->count;
    while (c < bracket) {
        size_t least = min_size((size_t)(bracket - c), PIECE_BYTES);
        size_t count = count_commas(c + 1, least - 1) + 1;
        const char *stop = c + least + strcspn(c + least, ",]");
        out->pieces[out->piece_count++] = (struct piece){c, stop, out->count, count};
        out->count += count;
        c = stop;
    }
    out->size += (size_t)snprintf(out->text + out->size, LONGEST_REFERENCE, "[%zu,%zu]", first,
                                  out->count - first);
}

static radial_status lift(radial_context *ctx, const char *text, const char *end,
                          struct skeleton *out) {
    size_t depth = 0;
    for (const char *c = text, *next; c < end; c = skip_space(next, end)) {
        const char *bracket = *c == '[' ? end_of_numbers(c, end) : NULL;
        if (bracket) {
            lift_array(c, bracket, out);
            next = bracket + 1;
        } else {
            bool opens = *c == '[' || *c == '{';
            depth += opens;
            depth -= depth > 0 && (*c == ']' || *c == '}');
            out->items += opens || *c == ',';
            next = *c == '"' ? skip_string(c, end) : c + 1;
            next += is_space(*next); /* one is enough to part two words */
            append(out, c, (size_t)(next - c));
        }
        if (depth > MAX_DEPTH || out->items > MAX_ITEMS)
            return fail(ctx, RADIAL_INVALID,
                        "not a model file: it nests deeper than %d or has more than %d items",
                        MAX_DEPTH, MAX_ITEMS);
    }
    return check_cancelled(ctx);
}

static void parse_piece(void *job, size_t index, size_t worker) {
    (void)worker;
    const struct skeleton *skeleton = job;
    struct piece *piece = &skeleton->pieces[index];
    double *values = skeleton->numbers + piece->first;
    const char *c = piece->start, *end = piece->end;
    for (size_t i = 0; i < piece->count; i++) {
        const char *start = skip_space(c + 1, end);
        const char *stop = number_parse(start, end, '.', &values[i]);
        c = skip_space(stop, end);
        if (stop == start || !isfinite(values[i]) || (c < end && *c != ',')) {
            piece->fault = start;
            return;
        }
    }
}

static radial_status parse_numbers(radial_context *ctx, const char *text,
                                   struct skeleton *skeleton) {
    skeleton->numbers = pool_raw(ctx, &ctx->scratch, skeleton->count, sizeof(double));
    TRY(ctx->status);
    parallel_for(min_size(ctx->threads, 1 + skeleton->count / NUMBERS_PER_THREAD),
                 skeleton->piece_count, parse_piece, skeleton);
    for (size_t i = 0; i < skeleton->piece_count; i++)
        if (skeleton->pieces[i].fault)
            return fail(ctx, RADIAL_INVALID, "the file is damaged: a malformed number at byte %td",
                        skeleton->pieces[i].fault - text + 1);
    return check_cancelled(ctx);
}

static void release(void *root) {
    json_decref(root);
}

static radial_status parse_tree(radial_context *ctx, struct skeleton skeleton, json_t **root) {
    /* jansson allocates for itself: see that it would be allowed. */
    struct pool mark = ctx->scratch;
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

static uint64_t checksum_tree(const struct document *document, json_t *node, uint64_t place) {
    if (json_is_number(node))
        return checksum_number(place, json_number_value(node));
    if (json_is_string(node))
        return checksum_text(place, json_string_value(node));
    if (!json_is_array(node) && !json_is_object(node))
        return checksum_other(place, *(json_is_null(node) ? "n" : json_is_true(node) ? "t" : "f"));
    uint64_t sum = checksum_other(place, json_is_array(node) ? '[' : '{');
    size_t count = 0;
    const double *numbers = document_numbers(document, node, &count);
    if (numbers)
        return sum + checksum_numbers(place, numbers, count);
    for (size_t i = 0; i < json_array_size(node); i++)
        sum += checksum_tree(document, json_array_get(node, i), place_of_item(place, i));
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach(node, name, member) {
        if (node != document->root || strcmp(name, "checksum") != 0)
            sum += checksum_tree(document, member, place_of_member(place, name));
    }
    return sum;
}

static radial_status check_seal(radial_context *ctx, const struct document *document) {
    json_t *root = document->root;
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
    checksum_spell(checksum_tree(document, root, 0), digits);
#ifdef FUZZING /* the checksum would stop nearly every input */
    stated = stated ? digits : NULL;
#endif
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
    struct skeleton measured = {0};
    TRY(lift(ctx, text, end, &measured));
    struct skeleton skeleton = {pool_raw(ctx, &ctx->scratch, measured.size, 1),
                                SCRATCH(ctx, struct piece, measured.piece_count)};
    TRY(ctx->status);
    TRY(lift(ctx, text, end, &skeleton));
    TRY(parse_numbers(ctx, text, &skeleton));
    out->numbers = skeleton.numbers;
    TRY(parse_tree(ctx, skeleton, &out->root));
    return check_seal(ctx, out);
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
