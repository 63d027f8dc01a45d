#include "core/cores.h"

#include "core/context.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The word at `place` of a file as a count of microseconds; NaN for "max", -1 or no file. */
static double microseconds(const char *folder, const char *name, int place) {
    char path[2 * PATH_MAX], words[2][32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NAN;
    bool has_word = fscanf(file, "%31s %31s", words[0], words[1]) > place;
    fclose(file);
    long long value = has_word ? strtoll(words[place], NULL, 10) : 0;
    return value > 0 ? (double)value : NAN;
}

static double quota_of(const char *folder, bool unified) {
    return unified ? microseconds(folder, "cpu.max", 0) / microseconds(folder, "cpu.max", 1)
                   : microseconds(folder, "cpu.cfs_quota_us", 0) /
                         microseconds(folder, "cpu.cfs_period_us", 0);
}

double cgroup_quota(const char *membership, const char *root) {
    double least = INFINITY;
    char line[PATH_MAX / 2], folder[PATH_MAX];
    FILE *file = fopen(membership, "re");
    while (file && fgets(line, sizeof line, file)) { /* id:controllers:path */
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        path[strcspn(path, "\n")] = '\0';
        if (*controllers && !strstr(controllers, "cpu"))
            continue;
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%.1000s/%.1000s%s", root, controllers, path);
            least = fmin(least, quota_of(folder, !*controllers));
        }
    }
    if (file)
        fclose(file);
    return least;
}

static double own_quota;

static void read_own_quota(void) {
    own_quota = cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

size_t usable_cores(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *setting = getenv("OMP_NUM_THREADS");
    long cores = setting ? strtol(setting, NULL, 10) : 0;
    if (cores < 1) {
        cpu_set_t mask;
        pthread_once(&once, read_own_quota);
        cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask)
                                                              : sysconf(_SC_NPROCESSORS_ONLN);
        cores = (long)fmax(1, fmin((double)cores, ceil(own_quota)));
    }
    return min_size((size_t)cores, RADIAL_MAX_THREADS);
}
