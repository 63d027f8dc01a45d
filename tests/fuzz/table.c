/* The last byte chooses the options. A table that is read whole must read the same in chunks. */
#include "fuzz.h"

static radial_read_options options_of(unsigned choice) {
    static const char *const separators[] = {",", " ", "  ", "\t"};
    static const char *const missing[] = {"-999", "x", NULL};
    static const char *const types[] = {"1", "text", "2", "number", NULL};
    radial_read_options options = radial_read_defaults();
    if (choice < 128)
        return options;
    options.header = (int)(choice % 3) - 1;
    options.separator = choice & 1 ? separators[choice / 2 % 4] : NULL;
    options.decimal = choice & 8 ? "," : NULL;
    options.missing = choice & 16 ? missing : NULL;
    options.type = choice % 7 == 0 ? "text" : NULL;
    options.column_types = choice % 7 == 1 ? types : NULL;
    options.unused = choice % 5 == 0 ? types : NULL;
    options.encoding = choice % 11 == 0 ? "UTF-16" : choice % 11 == 1 ? "windows-1252" : NULL;
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    radial_context *ctx = fuzz_context();
    radial_read_options options = options_of(size > 0 ? bytes[--size] : 0);
    const char *path = fuzz_file(bytes, size);
    radial_dataset *data = NULL;
    if (radial_read(ctx, path, &options, &data) != RADIAL_OK)
        return 0;
    size_t rows = radial_row_count(data);
    fuzz_require(radial_write(ctx, data, "/dev/null") == RADIAL_OK);
    radial_dataset_release(data);

    radial_reader *reader = NULL;
    fuzz_require(radial_reader_open(ctx, path, &options, &reader) == RADIAL_OK);
    while (radial_reader_next(ctx, reader, &data) == RADIAL_OK && data) {
        rows -= radial_row_count(data);
        radial_dataset_release(data);
    }
    radial_reader_release(reader);
    fuzz_require(rows == 0);
    return 0;
}
