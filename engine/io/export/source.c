#include "io/export/source.h"
#include "radial.h"

#include <string.h>

static const char NAMING[] =
    " *\n"
    " * x holds MODEL_INPUTS numbers, in the order of model_inputs; NAN is a missing one.\n"
    " * To link several models, give each a prefix: -D'MODEL(name)=other_##name'.\n"
    " */\n"
    "#include <math.h>\n"
    "\n"
    "#ifndef MODEL\n"
    "#define MODEL(name) model_##name\n"
    "#endif\n"
    "\n";

/* Octal escapes have a fixed length, and leave no quote, trigraph or line end. */
static void print_literal(struct printer *printer, const char *text) {
    print(printer, "\"");
    for (const char *c = text; *c; c++) {
        bool plain = *c >= ' ' && *c <= '~' && !strchr("\"\\?/", *c);
        print_format(printer, plain ? "%c" : "\\%03o", (unsigned char)*c);
    }
    print(printer, "\"");
}

void source_constant(struct printer *printer, const char *name, size_t value) {
    print_format(printer, "enum { %s = %zu };\n", name, value);
}

void source_numbers(struct printer *printer, const char *name, const double *values, size_t count) {
    print_format(printer, "static const double %s[] = {%s", name, count ? "" : "0");
    print_numbers(printer, values, count, (struct lines){4, 4, "\n    "});
    print(printer, "};\n");
}

void source_texts(struct printer *printer, const char *declaration, const char *const *texts,
                  size_t count) {
    print_format(printer, "%s[] = {\n    ", declaration);
    for (size_t i = 0; i < count; i++) {
        print_literal(printer, texts[i]);
        print(printer, ",\n    ");
    }
    print(printer, "0};\n");
}

radial_status source_begin(radial_context *ctx, const char *path, const char *usage,
                           struct schema inputs, struct printer *out) {
    const char **names = SCRATCH(ctx, const char *, inputs.count);
    TRY(printer_open(ctx, path, out));
    size_t count = 0;
    for (size_t i = 0; i < inputs.count; i++)
        if (!inputs.fields[i].ignored)
            names[count++] = inputs.fields[i].name;
    print(out,
          "/*\n * Exported by radial " RADIAL_VERSION ". C99, with no heap; link with -lm.\n *\n");
    print(out, usage);
    print(out, NAMING);
    source_constant(out, "MODEL_INPUTS", count);
    source_texts(out, "const char *const MODEL(inputs)", names, count);
    return ctx->status;
}
