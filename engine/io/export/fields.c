#include "io/export/fields.h"

#include "features/date_text.h"
#include "features/folded_text.h"

#include <float.h>
#include <string.h>

/* The engine's own headers, as text. Including them above makes them prerequisites. */
#define HEADER_AS_TEXT(name)                                                                       \
    __asm__(".pushsection .rodata\n"                                                               \
            ".global " #name "_source\n"                                                           \
            ".hidden " #name "_source\n" #name "_source: .incbin \"features/" #name ".h\"\n"       \
            ".byte 0\n"                                                                            \
            ".popsection");                                                                        \
    extern const char name##_source[] __attribute__((visibility("hidden")))
HEADER_AS_TEXT(date_text);
HEADER_AS_TEXT(folded_text);

/* A date may be given as its days, or as a number such as 20200331. */
static const char DATE_CODE[] =
    "\n"
    "#define text_days(text, a) date_text_days(text, (enum date_order)date_orders[a], zones[a])\n"
    "#define number_days(v) ((v) > 1e7 ? date_number_days(v) : (v))\n";
static const char NO_DATE_CODE[] = "\n"
                                   "#define text_days(text, a) zones[a]\n"
                                   "#define number_days(v) (v)\n";

static const char LEVEL_CODE[] =
    "\n"
    "double MODEL(level)(int input, const char *text);\n"
    "double MODEL(level)(int input, const char *text) {\n"
    "    if (!text || input < 0 || input >= (int)(sizeof zones / sizeof *zones))\n"
    "        return text ? -1 : NAN;\n"
    "    if (date_orders[input] >= 0)\n"
    "        return text_days(text, input);\n"
    "    long first = (long)first_levels[input], end = (long)first_levels[input + 1];\n"
    "    long i = find_folded(levels + first, 0, end - first, text);\n"
    "    return i < 0 ? -1 : level_places[first + i];\n"
    "}\n";

static const char ENCODE_START[] =
    "\n"
    "/* The table holds its length, the codes, and then their effects. */\n"
    "static double code_effect(const double *table, double v) {\n"
    "    long count = (long)*table++, first = 0;\n"
    "    for (long left = count; left > 1; left -= left / 2)\n"
    "        first += table[first + left / 2 - 1] < v ? left / 2 : 0;\n"
    "    return table[first] < v || table[first] > v ? NAN : table[count + first];\n"
    "}\n"
    "\n"
    "static void encode(const double *x, double *z) {\n"
    "    for (long a = 0; a < FEATURES; a++) {\n"
    "        const double *term = terms + 8 * a, *effect = effects + (long)term[5];\n"
    "        double v = x[(long)term[0]], p = term[2];\n"
    "        v = date_orders[(long)term[0]] >= 0 ? number_days(v) : v;\n"
    "        int known = v >= term[3] && v <= term[4];\n"
    "        switch ((int)term[1]) {\n";

radial_status source_levels(struct printer *printer, struct schema inputs) {
    radial_context *ctx = printer->ctx;
    size_t total = 0;
    for (size_t i = 0; i < inputs.count; i++)
        total += inputs.fields[i].level_count;
    const char **levels = SCRATCH(ctx, const char *, total);
    double *places = SCRATCH(ctx, double, total);
    double *firsts = SCRATCH(ctx, double, inputs.count + 1);
    double *orders = SCRATCH(ctx, double, inputs.count);
    double *zones = SCRATCH(ctx, double, inputs.count);
    TRY(ctx->status);
    size_t used = 0, count = 0;
    bool has_dates = false;
    for (const radial_field *field = inputs.fields; field < inputs.fields + inputs.count; field++) {
        if (field->ignored)
            continue;
        for (size_t i = 0; field->levels && i < field->level_count; i++, count++) {
            levels[count] = field->levels[field->level_order[i]];
            places[count] = field->level_order[i];
        }
        has_dates |= field->is_date;
        orders[used] = field->is_date ? (double)field->date_order : -1;
        zones[used] = field->zone;
        firsts[++used] = (double)count;
    }
    print(printer,
          "\n/* Each input's levels, sorted for searching; and -1 unless it is a date. */\n");
    source_texts(printer, "static const char *const levels", levels, count);
    source_numbers(printer, "level_places", places, count);
    source_numbers(printer, "first_levels", firsts, used + 1);
    source_numbers(printer, "date_orders", orders, used);
    source_numbers(printer, "zones", zones, used);
    print(printer, has_dates ? "\n" : "");
    print(printer, has_dates ? date_text_source : "");
    print(printer, has_dates ? DATE_CODE : NO_DATE_CODE);
    print(printer, "\n");
    print(printer, folded_text_source);
    print(printer, LEVEL_CODE);
    return ctx->status;
}

void source_far(struct printer *printer, struct schema inputs) {
    double *far = SCRATCH(printer->ctx, double, 2 * inputs.count);
    for (size_t i = 0; far && i < inputs.count; i++) {
        far[2 * i] = field_has_far(&inputs.fields[i]) ? inputs.fields[i].far_below : -DBL_MAX;
        far[2 * i + 1] = field_has_far(&inputs.fields[i]) ? inputs.fields[i].far_above : DBL_MAX;
    }
    print(printer, "/* A number outside its input's pair is a code for a missing one. */\n");
    source_numbers(printer, "known", far, far ? 2 * inputs.count : 0);
}

static radial_status print_terms(struct printer *printer, struct schema inputs) {
    radial_context *ctx = printer->ctx;
    size_t d = schema_width(inputs);
    size_t total = 0, count = 0, input = 0;
    for (size_t i = 0; i < inputs.count; i++)
        total += field_effect_count(&inputs.fields[i]) *
                 (1 + 2 * field_effect_length(&inputs.fields[i]));
    double *terms = SCRATCH(ctx, double, 8 * d);
    double *effects = SCRATCH(ctx, double, total);
    TRY(ctx->status);
    for (struct walk w = walk_first(inputs); walk_goes_on(w);
         input += !w.field->ignored, walk_next(&w))
        for (size_t i = 0; i < field_term_count(w.field); i++) {
            struct term term = field_term(w.field, i);
            double row[8] = {(double)input, term.kind, term.parameter, term.low,
                             term.high,     0,         term.far_below, term.far_above};
            size_t length = term.effects ? field_effect_length(w.field) : 0;
            row[5] = length ? (double)count : 0;
            if (term.kind == TERM_CODE)
                effects[count++] = (double)length;
            for (size_t j = 0; term.kind == TERM_CODE && j < length; j++)
                effects[count++] = term.codes.values[j];
            for (size_t j = 0; j < length; j++)
                effects[count++] = term.effects[j];
            memcpy(terms + 8 * walk_place(w, i), row, sizeof row);
        }
    print(printer, "\n");
    source_constant(printer, "FEATURES", d);
    print(printer,
          "/* Each feature's input, kind, parameter, bounds, first effect and far bounds. */\n");
    source_numbers(printer, "terms", terms, 8 * d);
    source_numbers(printer, "effects", effects, count);
    print(printer, ENCODE_START);
    for (int kind = 0; kind < TERM_KINDS; kind++)
        print_format(
            printer, "        case %d: z[a] = known ? (double)(%s) : %s; break; /* %s */\n", kind,
            term_rows[kind].source, kind == TERM_MISSING ? "1" : "NAN", term_rows[kind].name);
    print(printer, "        }\n    }\n}\n");
    return ctx->status;
}

radial_status source_fields(struct printer *printer, struct schema inputs) {
    TRY(source_levels(printer, inputs));
    return print_terms(printer, inputs);
}
