#include "core/ranks.h"

#include "core/random.h"

#include <cblas.h>
#include <pthread.h>

/* Two builds of a libm function round about one argument in a thousand differently. */
enum { LIBM_SAMPLES = 20000 };

double ranks_agreed(const radial_ranks *ranks, double own) {
    double value = ranks->rank == 0 ? own : 0;
    if (ranks->count > 1)
        ranks->all_reduce(ranks->user, &value, 1);
    return value;
}

static uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    while (*text)
        hash = scramble(hash ^ (unsigned char)*text++);
    return hash;
}

static uint64_t hash_libm(void) {
    uint64_t hash = 0;
    for (int i = 1; i <= LIBM_SAMPLES; i++) {
        double x = i / 997.0;
        double results[] = {exp(-x), log(x), pow(x, 0.7), sin(x), cos(x), log1p(x), erfc(x / 5)};
        for (size_t j = 0; j < COUNT_OF(results); j++)
            hash = hash_number(hash, results[j]);
    }
    return hash;
}

static uint64_t blas_hash, libm_hash;

/* Only once, since OpenBLAS spells its configuration anew into one static buffer. */
static void hash_libraries(void) {
    blas_hash = hash_text(openblas_get_corename()) ^ hash_text(openblas_get_config());
    libm_hash = hash_libm();
}

/* What differs between any two ranks; "" if nothing does. */
static const char *compare_arithmetic(const radial_context *ctx) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hash_libraries);
    const struct {
        const char *remedy;
        uint64_t hash;
    } parts[] = {
        {"instruction sets: give all the same RADIAL_ISA", ctx->isa},
        {"BLAS kernels: give all the same OpenBLAS and OPENBLAS_CORETYPE", blas_hash},
        {"exp and log: give all the same C library, on processors that all have FMA or all lack it",
         libm_hash}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double own = (uint32_t)parts[i].hash;
        double differing = ranks_agreed(&ctx->ranks, own) != own;
        ctx->ranks.all_reduce(ctx->ranks.user, &differing, 1);
        if (differing > 0)
            return parts[i].remedy;
    }
    return "";
}

radial_status ranks_check_arithmetic(radial_context *ctx) {
    if (ctx->ranks.count < 2)
        return ctx->status;
    if (!ctx->ranks_differ)
        ctx->ranks_differ = compare_arithmetic(ctx);
    if (*ctx->ranks_differ)
        return fail(ctx, RADIAL_INVALID, "the ranks would disagree, since they have different %s",
                    ctx->ranks_differ);
    return ctx->status;
}
