#include "core/isa.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"baseline", "avx2", "avx512"};

static enum isa widest(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

static enum isa chosen;

static void choose_isa(void) {
    const char *wanted = getenv("RADIAL_ISA");
    chosen = widest();
    for (enum isa isa = ISA_BASELINE; wanted && isa < ISA_AVX512; isa++)
        if (isa < chosen && strcmp(wanted, names[isa]) == 0)
            chosen = isa;
}

enum isa isa_detect(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_isa);
    return chosen;
}

const char *isa_name(enum isa isa) {
    return names[isa];
}
