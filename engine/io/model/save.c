/* Saving a model to a file or to memory. */
#include "io/model/checksum.h"
#include "io/model/models.h"
#include "radial/mixture.h"
#include "radial/models.h"
#include "radial/rbf.h"

/* Writes whichever of the two is not NULL. */
static radial_status write_model(struct writer *w, const radial_mixture *mix,
                                 const radial_rbf *net) {
    char digits[CHECKSUM_DIGITS + 1];
    write_begin(w, NULL, "{");
    write_text(w, "format", FORMAT_NAME);
    write_whole(w, "version", FORMAT_VERSION);
    write_text(w, "kind", mix ? "mixture" : "rbf");
    if (mix)
        write_mixture(w, mix);
    else
        write_rbf(w, net);
    write_report(w, "report", mix ? radial_mixture_report(mix) : radial_rbf_report(net));
    checksum_spell(w->checksum, digits);
    write_text(w, "checksum", digits);
    write_end(w, "}\n");
    if (w->items > MAX_ITEMS || w->printer.flushed + w->printer.used > MAX_FILE_BYTES)
        return fail(w->printer.ctx, RADIAL_INVALID,
                    "the model is too large to save: a file may have %zu bytes and %d items",
                    MAX_FILE_BYTES, MAX_ITEMS);
    return printer_close(&w->printer);
}

static radial_status save(radial_context *ctx, const radial_mixture *mix, const radial_rbf *net,
                          const char *path) {
    struct writer w = {0};
    TRY(printer_open(ctx, path, &w.printer));
    return write_model(&w, mix, net);
}

static radial_status to_memory(radial_context *ctx, const radial_mixture *mix,
                               const radial_rbf *net, void *bytes, size_t capacity, size_t *size) {
    struct writer w = {0};
    *size = 0;
    TRY(printer_open_memory(ctx, bytes, bytes ? capacity : 0, &w.printer));
    TRY(write_model(&w, mix, net));
    *size = w.printer.flushed;
    if (bytes && *size > capacity)
        return fail(ctx, RADIAL_INVALID, "the model takes %zu bytes, but there is room for %zu",
                    *size, capacity);
    return RADIAL_OK;
}

radial_status radial_mixture_save(radial_context *ctx, const radial_mixture *mix,
                                  const char *path) {
    return CALL(ctx, save(ctx, mix, NULL, path));
}

radial_status radial_rbf_save(radial_context *ctx, const radial_rbf *net, const char *path) {
    return CALL(ctx, save(ctx, NULL, net, path));
}

radial_status radial_mixture_to_memory(radial_context *ctx, const radial_mixture *mix, void *bytes,
                                       size_t capacity, size_t *size) {
    return CALL(ctx, to_memory(ctx, mix, NULL, bytes, capacity, size));
}

radial_status radial_rbf_to_memory(radial_context *ctx, const radial_rbf *net, void *bytes,
                                   size_t capacity, size_t *size) {
    return CALL(ctx, to_memory(ctx, NULL, net, bytes, capacity, size));
}
