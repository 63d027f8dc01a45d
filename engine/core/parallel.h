/* The engine's only source of threads. */
#ifndef CORE_PARALLEL_H
#define CORE_PARALLEL_H

#include <stddef.h>

/* Runs tasks 0 .. count - 1 in any order. `worker` is below `threads`, and no two tasks that run
 * at once have the same. A task must not allocate or record a failure in the caller's context.
 * Where no more threads can be had, as within a task, the caller does their share. */
void parallel_for(size_t threads, size_t count,
                  void (*task)(void *job, size_t index, size_t worker), void *job);

#endif
