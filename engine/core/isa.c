#include "core/isa.h"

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

enum isa isa_detect(void) {
    const char *wanted = getenv("RADIAL_ISA");
    enum isa available = widest();
    for (enum isa isa = ISA_BASELINE; wanted && isa < ISA_AVX512; isa++)
        if (isa < available && strcmp(wanted, names[isa]) == 0)
            return isa;
    return available;
}

const char *isa_name(enum isa isa) {
    return names[isa];
}
