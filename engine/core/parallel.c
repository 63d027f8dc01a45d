#include "core/parallel.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <time.h>

/* A forked child inherits libgomp's record of its workers but not the workers, and would wait for
 * them for ever. Dismissed before the fork, they are started again by whoever needs them. */
static void dismiss_workers(void) {
    omp_pause_resource_all(omp_pause_hard);
}

static void watch_for_fork(void) {
    pthread_atfork(dismiss_workers, NULL, NULL);
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A region ends only when every worker has had a turn on a core, which on a busy machine can take
 * a whole time slice. A caller that has lost time that way works alone for a while. */
static _Thread_local double alone_until;
#define NOTICEABLE_LOSS 3e-4
#define LONGEST_ALONE 0.2
enum { ALONE_PER_LOSS = 30 };

void parallel_for(size_t threads, size_t count,
                  void (*task)(void *job, size_t index, size_t worker), void *job) {
    double started = threads > 1 && count > 1 ? seconds_on(CLOCK_MONOTONIC) : 0;
    if (started <= alone_until) {
        for (size_t i = 0; i < count; i++)
            task(job, i, 0);
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    double work = 0;
#pragma omp parallel num_threads(threads < count ? threads : count) reduction(+ : work)
    {
        work -= seconds_on(CLOCK_THREAD_CPUTIME_ID);
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < count; i++)
            task(job, i, (size_t)omp_get_thread_num());
        work += seconds_on(CLOCK_THREAD_CPUTIME_ID);
    }
    double ended = seconds_on(CLOCK_MONOTONIC);
    double loss = ended - started - work;
    if (loss > NOTICEABLE_LOSS)
        alone_until = ended + fmin(ALONE_PER_LOSS * loss, LONGEST_ALONE);
}
