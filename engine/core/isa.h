/* Instruction sets. Each file in kernels/ is compiled once for each, into a table of functions. */
#ifndef CORE_ISA_H
#define CORE_ISA_H

enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512 };

/* The widest that the processor has, or RADIAL_ISA if that is narrower at the first call. */
enum isa isa_detect(void);
const char *isa_name(enum isa isa);

#ifdef __x86_64__
#define KERNELS_FOR(name, isa)                                                                     \
    ((isa) == ISA_AVX512 ? &name##_avx512 : (isa) == ISA_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define KERNELS_FOR(name, isa) ((void)(isa), &name##_baseline)
#endif

/* Declares name_kernels(isa), which gives that instruction set's `struct name_kernels`. */
#define DECLARE_KERNELS(name)                                                                      \
    extern const struct name##_kernels name##_baseline, name##_avx2, name##_avx512;                \
    static inline const struct name##_kernels *name##_kernels(enum isa isa) {                      \
        return KERNELS_FOR(name, isa);                                                             \
    }

#endif
