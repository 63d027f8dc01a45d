#include "io/model/document.h"

#include "io/model/checksum.h"
#include "io/model/format.h"
#include "io/model/json.h"
#include "io/number.h"
#include "radial.h"

#include <math.h>
#include <string.h>

enum { NODES_AT_ONCE = 256, NUMBERS_BETWEEN_POLLS = 1 << 16 };

/* An open array or object. */
struct level {
    radial_value *node;
    uint64_t place;
};

struct builder {
    radial_context *ctx;
    struct level levels[MAX_DEPTH + 1]; /* the first is a list that holds the root */
    size_t depth, items;
    const char *name; /* of the member that comes next */
    radial_value *spare_nodes;
    double *spare_numbers;
    uint64_t checksum;
};

static bool past_limits(struct builder *b) {
    fail(b->ctx, RADIAL_INVALID,
         "not a model file: it nests deeper than %d or has more than %d items", MAX_DEPTH,
         MAX_ITEMS);
    return false;
}

static radial_value *append(struct builder *b, radial_value value) {
    if (b->items == MAX_ITEMS && !past_limits(b))
        return NULL;
    if (b->items++ % NODES_AT_ONCE == 0)
        b->spare_nodes = SCRATCH(b->ctx, radial_value, NODES_AT_ONCE);
    if (b->ctx->status != RADIAL_OK)
        return NULL;
    radial_value *parent = b->levels[b->depth].node, *node = b->spare_nodes++;
    *node = value;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->count++;
    return node;
}

/* In one loop at an array's end, which is quicker than one by one. */
static void sum_numbers(struct builder *b) {
    const struct level *level = &b->levels[b->depth];
    if (level->node->kind == RADIAL_VALUE_NUMBERS)
        b->checksum += checksum_numbers(level->place, level->node->numbers, level->node->count);
}

/* An array is taken to hold numbers until it shows something else. */
static radial_value *add(struct builder *b, radial_value value) {
    radial_value *parent = b->levels[b->depth].node;
    if (parent->kind == RADIAL_VALUE_NUMBERS) {
        sum_numbers(b);
        radial_value numbers = *parent;
        *parent = (radial_value){RADIAL_VALUE_LIST, parent->name};
        for (size_t i = 0; i < numbers.count; i++)
            if (!append(b, (radial_value){RADIAL_VALUE_NUMBER, .number = numbers.numbers[i]}))
                return NULL;
    }
    value.name = parent->kind == RADIAL_VALUE_RECORD ? b->name : NULL;
    return append(b, value);
}

static uint64_t next_place(const struct builder *b) {
    const struct level *level = &b->levels[b->depth];
    return b->depth == 0 ? 0
           : level->node->kind == RADIAL_VALUE_RECORD
               ? place_of_member(level->place, b->name)
               : place_of_item(level->place, level->node->count);
}

static bool on_number(void *builder, const char *digits, size_t length) {
    struct builder *b = builder;
    radial_value *parent = b->levels[b->depth].node;
    double value = NAN;
    number_parse(digits, digits + length, '.', &value);
    if (!isfinite(value))
        return false;
    if (parent->kind == RADIAL_VALUE_NUMBERS) {
        *b->spare_numbers++ = value;
        return ++parent->count % NUMBERS_BETWEEN_POLLS || check_cancelled(b->ctx) == RADIAL_OK;
    }
    b->checksum += checksum_number(next_place(b), value);
    bool is_count = strspn(digits, "0123456789") >= length && value <= 0x1p62;
    return add(
        b, (radial_value){is_count ? RADIAL_VALUE_COUNT : RADIAL_VALUE_NUMBER, .number = value});
}

static bool on_text(void *builder, const char *text, size_t length, bool is_name) {
    struct builder *b = builder;
    if (strlen(text) < length)
        return false;
    if (is_name) {
        b->name = text;
        return true;
    }
    if (b->depth != 1 || strcmp(b->name, "checksum") != 0)
        b->checksum += checksum_text(next_place(b), text);
    return add(b, (radial_value){RADIAL_VALUE_TEXT, .text = text});
}

static bool on_mark(void *builder, char mark) {
    struct builder *b = builder;
    if (mark == ']' || mark == '}') {
        sum_numbers(b);
        b->depth--;
        return true;
    }
    uint64_t place = next_place(b);
    b->checksum += checksum_other(place, mark);
    if (mark != '[' && mark != '{')
        return add(b, (radial_value){RADIAL_VALUE_FLAG, .number = mark == 't'});
    if (b->depth == MAX_DEPTH)
        return past_limits(b);
    radial_value *node =
        add(b, mark == '[' ? (radial_value){RADIAL_VALUE_NUMBERS, .numbers = b->spare_numbers}
                           : (radial_value){RADIAL_VALUE_RECORD});
    b->levels[++b->depth] = (struct level){node, place};
    return node;
}

/* Each number of an array is followed by a comma or a bracket, unless the file ends there. */
static size_t most_numbers(const char *text, size_t size) {
    enum { SPAN = 240 }; /* its count fits a byte, and a vector holds many of those */
    size_t count = 1;
    for (size_t first = 0; first < size; first += SPAN) {
        const char *span = text + first;
        size_t length = min_size(SPAN, size - first);
        uint8_t some = 0;
#pragma omp simd reduction(+ : some)
        for (size_t i = 0; i < length; i++)
            some += (span[i] == ',') | (span[i] == ']');
        count += some;
    }
    return count;
}

static const char *text_of(const radial_value *root, const char *name) {
    const radial_value *member = radial_value_get(root, name);
    return member && member->text ? member->text : "";
}

static radial_status check_seal(radial_context *ctx, const radial_value *root, uint64_t checksum) {
    const radial_value *version = radial_value_get(root, "version");
    if (strcmp(text_of(root, "format"), FORMAT_NAME) != 0 || !version || version->number < 1)
        return fail(ctx, RADIAL_INVALID,
                    "not a model file: it lacks the format \"" FORMAT_NAME "\" and a version");
    if (version->number > FORMAT_VERSION)
        return fail(ctx, RADIAL_INVALID,
                    "the file has version %g, which needs a newer radial: " RADIAL_VERSION
                    " reads up to version %d",
                    version->number, FORMAT_VERSION);
    char digits[CHECKSUM_DIGITS + 1];
    checksum_spell(checksum, digits);
#ifndef FUZZING /* the checksum would stop nearly every input */
    if (strcmp(text_of(root, "checksum"), digits) != 0)
        return fail(ctx, RADIAL_INVALID,
                    "the file was damaged, or altered since it was saved: its checksum is wrong");
#endif
    return RADIAL_OK;
}

radial_status document_read(radial_context *ctx, char *text, size_t size,
                            const radial_value **root) {
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; /* of byte order */
    size_t first = mark + strspn(text + mark, " \t\r\n");
    if (text[first] != '{')
        return fail(ctx, RADIAL_INVALID, "not a model file: it is %s",
                    first == size ? "empty" : "not a JSON object in UTF-8");
    radial_value top = {RADIAL_VALUE_LIST};
    struct builder b = {ctx, {{&top}}, .name = ""};
    b.spare_numbers = pool_raw(ctx, &ctx->scratch, most_numbers(text, size), sizeof(double));
    TRY(ctx->status);
    struct json_fault fault = json_parse(text + mark, size - mark,
                                         &(struct json_events){on_number, on_text, on_mark, &b});
    TRY(ctx->status);
    size_t byte = mark + fault.offset;
    if (fault.cause && byte >= size)
        return fail(ctx, RADIAL_INVALID, "the file is truncated: it ends before the model does");
    if (fault.cause)
        return fail(ctx, RADIAL_INVALID, "the file is damaged at byte %zu: %s", byte + 1,
                    fault.cause);
    *root = top.first;
    return check_seal(ctx, *root, b.checksum);
}
