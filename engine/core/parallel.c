#include "core/parallel.h"

#include <omp.h>
#include <pthread.h>

/* A forked child inherits libgomp's record of its workers but not the workers, and would wait for
 * them for ever. Dismissed before the fork, they are started again by whoever needs them. */
static void dismiss_workers(void) {
    omp_pause_resource_all(omp_pause_hard);
}

static void watch_for_fork(void) {
    pthread_atfork(dismiss_workers, NULL, NULL);
}

void parallel_for(size_t threads, size_t count,
                  void (*task)(void *job, size_t index, size_t worker), void *job) {
    if (threads < 2 || count < 2) {
        for (size_t i = 0; i < count; i++)
            task(job, i, 0);
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
#pragma omp parallel for schedule(dynamic) num_threads(threads < count ? threads : count)
    for (size_t i = 0; i < count; i++)
        task(job, i, (size_t)omp_get_thread_num());
}
