/* Reading comma-separated numbers under a header. */
#include "core/options.h"
#include "data/dataset.h"
#include "data/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

const radial_option radial_read_option_table[] = {
    OPTION(radial_read_options, TEXT, separator, 0),
    OPTION(radial_read_options, TEXT, decimal, 0),
    OPTION(radial_read_options, TEXT, encoding, 0),
    OPTION(radial_read_options, FLAG, header, -1),
    NAMED_OPTION("types", radial_read_options, TEXT, type, 0),
    NAMED_OPTION("types", radial_read_options, PAIRS, column_types, 0),
    OPTION(radial_read_options, TEXTS, missing, 0),
    {0}};

radial_read_options radial_read_defaults(void) {
    radial_read_options options = {0};
    options_reset(radial_read_option_table, &options);
    return options;
}

static radial_status read_whole(radial_context *ctx, const char *path, radial_dataset **out) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(ctx, RADIAL_IO, "cannot read '%s': %s", path, strerror(errno));
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file), count = 1, rows = 0;
    rewind(file);
    char *text = SCRATCH(ctx, char, size + 2);
    size = text ? fread(text, 1, size, file) : 0;
    fclose(file);
    TRY(ctx->status);
    if (size == 0 || text[size - 1] != '\n')
        text[size++] = '\n';
    char *header = text, *end = text + size;
    for (; *text != '\n'; text++)
        count += *text == ',';
    *text++ = '\0';
    for (const char *p = text; p < end; p++)
        rows += *p == '\n';
    const char **names = SCRATCH(ctx, const char *, count);
    double **cells = SCRATCH(ctx, double *, count);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++)
        names[i] = strsep(&header, ",");
    *out = dataset_of_numbers(ctx, rows, names, count, cells);
    TRY(ctx->status);
    const char *p = text;
    for (size_t t = 0; t < rows; t++)
        for (size_t i = 0; i < count; i++) {
            const char *stop = number_parse(p, end, '.', &cells[i][t]);
            if (stop == p || *stop != (i + 1 < count ? ',' : '\n'))
                return fail(ctx, RADIAL_INVALID, "%s: line %zu, column %zu: not a number", path,
                            t + 2, i + 1);
            p = stop + 1;
        }
    return RADIAL_OK;
}

radial_status radial_read(radial_context *ctx, const char *path, const radial_read_options *options,
                          radial_dataset **out) {
    (void)options;
    return CALL_MAKING(ctx, out, read_whole(ctx, path, out));
}
