/* Writing a model file. */
#include "core/linalg.h"
#include "io/model/checksum.h"
#include "io/model/format.h"
#include "io/printer.h"
#include "mixture/model.h"
#include "radial/models.h"
#include "rbf/model.h"
#include "rbf/widths.h"

#include <jansson.h>
#include <string.h>

/* An open array or object. */
struct level {
    uint64_t place;
    size_t count;
};

struct writer {
    struct printer printer;
    size_t depth, items;
    struct level levels[MAX_DEPTH + 2];
    uint64_t checksum;
    char line_start[2 * MAX_DEPTH + 4];
};

static void indent(struct writer *w, size_t depth) {
    w->depth = depth;
    memset(w->line_start, ' ', sizeof w->line_start);
    w->line_start[0] = '\n';
    w->line_start[1 + 2 * min_size(depth, MAX_DEPTH)] = '\0';
}

/* False if the text is not UTF-8. */
static bool quote(struct writer *w, const char *text) {
    radial_context *ctx = w->printer.ctx;
    struct pool mark = ctx->scratch;
    size_t most = 6 * strlen(text) + 2;
    char *quoted = SCRATCH(ctx, char, most + 1);
    json_t *string = quoted ? json_string(text) : NULL;
    bool valid = string && json_dumpb(string, quoted, most, JSON_ENCODE_ANY) > 0;
    if (valid)
        print(&w->printer, quoted);
    json_decref(string);
    pool_rewind(&ctx->scratch, mark);
    return valid;
}

/* A note may have cut a long name short within a character, which is no reason to lose a model.
 * Returns the text as it was written. */
static const char *quote_loosely(struct writer *w, const char *text) {
    if (quote(w, text))
        return text;
    char *plain = pool_text(w->printer.ctx, &w->printer.ctx->scratch, text);
    for (char *c = plain; c && *c; c++)
        *c = (char)(*c & 0x80 ? '?' : *c);
    return plain && quote(w, plain) ? plain : "";
}

/* `name` is NULL within an array. Returns the item's place. */
static uint64_t begin_item(struct writer *w, const char *name) {
    struct level *level = &w->levels[w->depth];
    print(&w->printer, level->count++ ? "," : "");
    print(&w->printer, w->line_start);
    w->items++;
    if (!name)
        return w->depth ? place_of_item(level->place, level->count - 1) : 0;
    name = quote_loosely(w, name);
    print(&w->printer, ": ");
    return place_of_member(level->place, name);
}

static void begin(struct writer *w, const char *name, const char *bracket) {
    uint64_t place = begin_item(w, name);
    w->checksum += checksum_other(place, *bracket);
    print(&w->printer, bracket);
    indent(w, w->depth + 1);
    w->levels[w->depth] = (struct level){place};
    w->items++;
}

static void end(struct writer *w, const char *bracket) {
    bool empty = w->levels[w->depth].count == 0;
    indent(w, w->depth - 1);
    print(&w->printer, empty ? "" : w->line_start);
    print(&w->printer, bracket);
}

static void write_text(struct writer *w, const char *name, const char *text) {
    w->checksum += checksum_text(begin_item(w, name), text);
    if (!quote(w, text))
        fail(w->printer.ctx, RADIAL_INVALID, "cannot save the name '%.100s': it is not UTF-8",
             text);
}

static void write_whole(struct writer *w, const char *name, long long value) {
    w->checksum += checksum_number(begin_item(w, name), (double)value);
    print_format(&w->printer, "%lld", value);
}

static void write_flag(struct writer *w, const char *name, bool flag) {
    const char *word = flag ? "true" : "false";
    w->checksum += checksum_other(begin_item(w, name), *word);
    print(&w->printer, word);
}

/* One flat array, in lines of `shortest` to `longest` numbers. Nothing is written for NULL. */
static void write_array(struct writer *w, const char *name, const double *values, size_t count,
                        size_t shortest, size_t longest) {
    if (!values)
        return;
    begin(w, name, "[");
    w->levels[w->depth].count = count;
    w->checksum += checksum_numbers(w->levels[w->depth].place, values, count);
    print_numbers(&w->printer, values, count, (struct lines){shortest, longest, w->line_start});
    end(w, "]");
}

static void write_matrix(struct writer *w, const char *name, const double *values, size_t rows,
                         size_t columns) {
    write_array(w, name, values, rows * columns, columns, columns);
}

static void write_number(struct writer *w, const char *name, double value) {
    if (isfinite(value)) {
        w->checksum += checksum_number(begin_item(w, name), value);
        print_number(&w->printer, value);
    } else {
        write_text(w, name,
                   isnan(value) ? NAN_TEXT
                   : value > 0  ? INFINITY_TEXT
                                : "-" INFINITY_TEXT);
    }
}

/* The paths that centres took start on training rows, which a model file must not give away. */
static bool is_trace(const radial_value *item) {
    return item->name && strncmp(item->name, "trace", strlen("trace")) == 0;
}

/* Times are written as 0, so that the same fit always gives the same file. */
static void write_report(struct writer *w, const char *name, const radial_value *value) {
    bool is_record = value->kind == RADIAL_VALUE_RECORD;
    if (value->kind == RADIAL_VALUE_NUMBER) {
        write_number(w, name, name && strcmp(name, "seconds") == 0 ? 0 : value->number);
    } else if (value->kind == RADIAL_VALUE_COUNT) {
        write_whole(w, name, (long long)fmin(value->number, 0x1p62));
    } else if (value->kind == RADIAL_VALUE_FLAG) {
        write_flag(w, name, value->number != 0);
    } else if (value->kind == RADIAL_VALUE_TEXT) {
        uint64_t place = begin_item(w, name);
        w->checksum += checksum_text(place, quote_loosely(w, value->text));
    } else if (value->kind == RADIAL_VALUE_NUMBERS && all_finite(value->count, value->numbers)) {
        write_matrix(w, name, value->numbers, 1, value->count);
    } else {
        begin(w, name, is_record ? "{" : "[");
        for (size_t i = 0; value->kind == RADIAL_VALUE_NUMBERS && i < value->count; i++)
            write_number(w, NULL, value->numbers[i]);
        for (const radial_value *item = value->first; item; item = item->next)
            if (!is_trace(item))
                write_report(w, item->name, item);
        end(w, is_record ? "}" : "]");
    }
}

static void write_schema(struct writer *w, const char *name, struct schema schema) {
    begin(w, name, "[");
    for (const radial_field *field = schema.fields; field < schema.fields + schema.count; field++) {
        begin(w, NULL, "{");
        write_text(w, "name", field->name);
        if (field->ignored)
            write_flag(w, "ignored", true);
        if (field->levels) {
            begin(w, "levels", "[");
            for (size_t i = 0; i < field->level_count; i++)
                write_text(w, NULL, field->levels[i]);
            end(w, "]");
        }
        write_matrix(w, "levels", field->level_values, 1, field->level_count);
        if (field->series) {
            write_text(w, "series", field->series);
            write_whole(w, "offset", field->offset);
        }
        end(w, "}");
    }
    end(w, "]");
}

static radial_status begin_model(radial_context *ctx, const char *path, const char *kind,
                                 struct schema inputs, struct writer *w) {
    *w = (struct writer){0};
    TRY(printer_open(ctx, path, &w->printer));
    begin(w, NULL, "{");
    write_text(w, "format", FORMAT_NAME);
    write_whole(w, "version", FORMAT_VERSION);
    write_text(w, "kind", kind);
    write_schema(w, "inputs", inputs);
    return ctx->status;
}

static radial_status end_model(struct writer *w, const radial_value *report) {
    char digits[CHECKSUM_DIGITS + 1];
    write_report(w, "report", report);
    checksum_spell(w->checksum, digits);
    write_text(w, "checksum", digits);
    end(w, "}\n");
    if (w->items > MAX_ITEMS || w->printer.flushed + w->printer.used > MAX_FILE_BYTES)
        return fail(w->printer.ctx, RADIAL_INVALID,
                    "the model is too large to save: a file may have %zu bytes and %d items",
                    MAX_FILE_BYTES, MAX_ITEMS);
    return printer_close(&w->printer);
}

static void write_lower_triangles(struct writer *w, const struct components *c) {
    size_t count = covariance_count(c) * c->d * (c->d + 1) / 2;
    double *packed = pool_raw(w->printer.ctx, &w->printer.ctx->scratch, count, sizeof *packed);
    double *to = packed;
    for (size_t row = 0; packed && row < covariance_count(c) * c->d; row++)
        to = mempcpy(to, c->covariances + row * c->d, (row % c->d + 1) * sizeof *to);
    write_array(w, "covariances", packed, count, 1, c->d);
}

static radial_status save_mixture(radial_context *ctx, const radial_mixture *mix,
                                  const char *path) {
    const struct components *c = &mix->components;
    struct writer w;
    TRY(begin_model(ctx, path, "mixture", mix->inputs, &w));
    write_whole(&w, "k", (long long)c->k);
    write_flag(&w, "shared", c->shared);
    write_flag(&w, "diagonal", c->diagonal);
    write_whole(&w, "free_parameters", (long long)components_free_parameters(c));
    write_matrix(&w, "weights", c->weights, 1, c->k);
    write_matrix(&w, "means", c->means, c->k, c->d);
    if (c->diagonal)
        write_matrix(&w, "covariances", c->covariances, covariance_count(c), c->d);
    else
        write_lower_triangles(&w, c);
    return end_model(&w, mix->report);
}

static void write_network(struct writer *w, const struct network *n) {
    radial_rbf_parameters p = network_parameters(n);
    write_text(w, "kernel", p.kernel);
    write_text(w, "tail", p.tail);
    write_whole(w, "units", (long long)p.units);
    write_matrix(w, "centers", p.centers, p.units, p.inputs);
    write_matrix(w, "widths", p.widths, shares_widths(n) ? 1 : p.units, p.inputs);
    write_matrix(w, "weights", p.weights, p.units, p.outputs);
    write_matrix(w, "bias", p.bias, 1, p.outputs);
    write_matrix(w, "slopes", p.slopes, p.inputs, p.outputs);
}

static radial_status save_rbf(radial_context *ctx, const radial_rbf *net, const char *path) {
    struct writer w;
    TRY(begin_model(ctx, path, "rbf", net->inputs, &w));
    write_schema(&w, "targets", net->targets);
    write_network(&w, &net->network);
    write_matrix(&w, "origin", net->origin, 1, net->network.d);
    if (net->spread.outputs > 0) {
        begin(&w, "spread", "{");
        write_network(&w, &net->spread);
        write_matrix(&w, "powers", net->powers, 1, net->network.outputs);
        end(&w, "}");
    }
    return end_model(&w, net->report);
}

radial_status radial_mixture_save(radial_context *ctx, const radial_mixture *mix,
                                  const char *path) {
    return CALL(ctx, save_mixture(ctx, mix, path));
}

radial_status radial_rbf_save(radial_context *ctx, const radial_rbf *net, const char *path) {
    return CALL(ctx, save_rbf(ctx, net, path));
}
