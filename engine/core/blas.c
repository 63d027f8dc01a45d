#include "core/blas.h"

#include "radial/context.h"

#include <cblas.h>
#include <lapack.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* From the OpenMP runtime that OpenBLAS has brought, if any: the engine links none itself. */
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int count);

static int flavour;
static bool is_limited, has_room;

/* Calls share this where they may overlap. */
static pthread_rwlock_t turn = PTHREAD_RWLOCK_INITIALIZER;
static atomic_size_t callers;

/* The pthread flavour has one thread count for the process, which the last to leave restores. */
static pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;
static int count_holders, hosts_count;

static bool can_map(size_t buffers) {
    size_t size = buffers * RADIAL_BLAS_BUFFER_BYTES;
    void *probe = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return probe != MAP_FAILED && munmap(probe, size) == 0;
}

static bool has_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void claim_buffer(void) {
    flavour = openblas_get_parallel();
    is_limited = has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA);
    has_room = !is_limited || can_map(1);
    /* The OpenMP flavour starts with a buffer for each thread, and gives up those of idle ones. */
    if (!has_room && flavour == OPENBLAS_OPENMP && openblas_get_num_threads() > 1) {
        WITH_BLAS(openblas_set_num_threads(1));
        has_room = true;
    }
    double one = 1;
    lapack_int order = 1, info = 0;
    if (is_limited && has_room)
        WITH_BLAS(LAPACK_dpotrf("U", &order, &one, &order, &info));
}

bool blas_has_room(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, claim_buffer);
    return has_room;
}

static bool takes_turns(void) {
    return is_limited || flavour == OPENBLAS_SEQUENTIAL;
}

int blas_enter(void) {
    if (takes_turns()) {
        size_t others = callers++;
        bool overlaps = flavour != OPENBLAS_SEQUENTIAL && (others == 0 || can_map(others + 1));
        (overlaps ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&turn);
    }
    if (flavour == OPENBLAS_THREAD) {
        pthread_mutex_lock(&count_lock);
        if (count_holders++ == 0 && (hosts_count = openblas_get_num_threads()) > 1)
            openblas_set_num_threads(1);
        pthread_mutex_unlock(&count_lock);
    }
    if (flavour != OPENBLAS_OPENMP || !omp_get_max_threads)
        return 0;
    int hosts_setting = omp_get_max_threads(); /* each thread has its own */
    omp_set_num_threads(1);
    return hosts_setting;
}

void blas_leave(int entered) {
    if (entered)
        omp_set_num_threads(entered);
    if (flavour == OPENBLAS_THREAD) {
        pthread_mutex_lock(&count_lock);
        if (--count_holders == 0 && hosts_count > 1)
            openblas_set_num_threads(hosts_count);
        pthread_mutex_unlock(&count_lock);
    }
    if (takes_turns()) {
        pthread_rwlock_unlock(&turn);
        callers--;
    }
}
