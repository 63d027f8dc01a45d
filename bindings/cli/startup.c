/* OpenBLAS maps a buffer for each core as it loads, and under `ulimit -v` would try for ever. This
 * runs before it, and so before the C library has set up its own state. */
#include <radial.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_BUFFERS = 128 };

static size_t count_buffers(char **environment) {
    static const char setting[] = "OMP_NUM_THREADS=";
    cpu_set_t mask;
    long cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
    for (; *environment; environment++)
        if (strncmp(*environment, setting, strlen(setting)) == 0) {
            long asked = strtol(*environment + strlen(setting), NULL, 10);
            cores = asked > 0 && asked < cores ? asked : cores;
        }
    return cores < MOST_BUFFERS ? (size_t)cores : MOST_BUFFERS;
}

static void check_address_space(int argc, char **argv, char **environment) {
    static const char complaint[] =
        "radial: out of memory: OpenBLAS needs 129 MB of address space for each core. "
        "Raise ulimit -v, or lower OMP_NUM_THREADS\n";
    struct rlimit limit;
    (void)argc, (void)argv;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    size_t size = count_buffers(environment) * RADIAL_BLAS_BUFFER_BYTES;
    void *probe = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (probe == MAP_FAILED) {
        (void)!write(STDERR_FILENO, complaint, strlen(complaint));
        _exit(EXIT_FAILURE);
    }
    munmap(probe, size);
}

#ifdef __GLIBC__
__attribute__((section(".preinit_array"), used))
#endif
static void (*const before_libraries)(int, char **, char **) = check_address_space;
