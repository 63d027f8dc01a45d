/* Loading a model from a file or from memory. */
#include "core/options.h"
#include "io/input.h"
#include "io/model/document.h"
#include "io/model/models.h"
#include "radial/models.h"

#include <string.h>

static radial_status read_model(radial_context *ctx, char *text, size_t size, radial_mixture **mix,
                                radial_rbf **net) {
    static const struct { const char *name; } kinds[] = {{"mixture"}, {"rbf"}};
    const radial_value *root = NULL;
    size_t is_rbf = 0;
    TRY(document_read(ctx, text, size, &root));
    member_whole(ctx, root, "version", 1, FORMAT_VERSION);
    const char *kind = member_text(ctx, root, "kind");
    TRY(ctx->status);
    TRY(CHOOSE(ctx, "kind of model", kind, kinds, &is_rbf));
    if ((is_rbf ? read_rbf(ctx, root, net) : read_mixture(ctx, root, mix)) == RADIAL_NUMERIC)
        ctx->status = RADIAL_INVALID; /* a covariance: here the file is at fault */
    return ctx->status;
}

static radial_status load(radial_context *ctx, const char *path, radial_mixture **mix,
                          radial_rbf **net) {
    char *text = NULL;
    size_t size = 0;
    TRY(read_file(ctx, path, MAX_FILE_BYTES, &text, &size));
    return read_model(ctx, text, size, mix, net) == RADIAL_OK ? RADIAL_OK
                                                              : fail_within(ctx, "%s", path);
}

static radial_status load_copy(radial_context *ctx, const void *bytes, size_t size,
                               radial_mixture **mix, radial_rbf **net) {
    if (size > MAX_FILE_BYTES)
        return fail(ctx, RADIAL_INVALID, "a model may have %zu bytes", MAX_FILE_BYTES);
    char *text = pool_raw(ctx, &ctx->scratch, size + FILE_PADDING, 1);
    TRY(ctx->status);
    memset(mempcpy(text, bytes, size), 0, FILE_PADDING);
    return read_model(ctx, text, size, mix, net);
}

static void begin_loading(radial_context *ctx, radial_mixture **mix, radial_rbf **net) {
    call_begin(ctx);
    *mix = NULL;
    *net = NULL;
}

static radial_status end_loading(radial_context *ctx, radial_mixture **mix, radial_rbf **net) {
    *mix = call_keep(ctx, *mix);
    *net = call_keep(ctx, *net);
    return call_end(ctx);
}

radial_status radial_load(radial_context *ctx, const char *path, radial_mixture **mix,
                          radial_rbf **net) {
    begin_loading(ctx, mix, net);
    load(ctx, path, mix, net);
    return end_loading(ctx, mix, net);
}

radial_status radial_from_memory(radial_context *ctx, const void *bytes, size_t size,
                                 radial_mixture **mix, radial_rbf **net) {
    begin_loading(ctx, mix, net);
    load_copy(ctx, size ? bytes : "", size, mix, net);
    return end_loading(ctx, mix, net);
}
