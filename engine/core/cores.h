/* How many threads this process can keep busy. */
#ifndef CORE_CORES_H
#define CORE_CORES_H

#include <stddef.h>

/* OMP_NUM_THREADS if it is set; else the cores of the affinity mask, within any cgroup's quota. */
size_t usable_cores(void);

/* The least quota, in cores, of the groups that the file `membership` lists (as /proc/self/cgroup
 * does) and of their parents, which are folders below `root`. INFINITY if there is none. */
double cgroup_quota(const char *membership, const char *root);

#endif
