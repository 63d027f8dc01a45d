/* Writing out an array that was read touches its every cell. */
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    radial_context *ctx = fuzz_context();
    if (size < 6 || memcmp(bytes, "\x93NUMPY", 6) != 0)
        return 0;
    radial_dataset *data = NULL;
    if (radial_read(ctx, fuzz_file(bytes, size), NULL, &data) == RADIAL_OK)
        fuzz_require(radial_write(ctx, data, "/dev/null") == RADIAL_OK);
    radial_dataset_release(data);
    return 0;
}
