/*
 * Before each exchange, and at exit, the ranks tell each other what they are about to do. One that
 * has failed or gone its own way is thus noticed, and ends the job instead of hanging it.
 */
#include "ranks.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Any other intent is the number of values to be summed. */
enum { SHARE = -1, SUCCEED = -2, FAIL = -3 };

/* Seconds that a failed rank waits for the others to fail likewise, before it ends them. */
static const double patience = 2;
/* Seconds after which a waiting rank sleeps between looks. */
static const double restless = 0.02;

enum { MOST_AT_ONCE = 1 << 27 };

static int own_rank;
static bool parted;
static char last_words[2048];

/* MPI_Wait would spin, and starve the awaited rank where there are more ranks than cores. */
static bool await(MPI_Request *request, double limit) {
    double started = MPI_Wtime();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        double waited = MPI_Wtime() - started;
        if (limit > 0 && waited > limit)
            return false;
        if (waited > restless)
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        else
            sched_yield();
    }
    return true;
}

struct intents {
    int64_t least, most;
    int64_t first_failed; /* rank; INT64_MAX if none */
};

static bool gather_intents(int64_t own, struct intents *all) {
    /* Static, since a request that is given up may still write here. */
    static int64_t lowest[3];
    lowest[0] = own;
    lowest[1] = -own;
    lowest[2] = own == FAIL ? own_rank : INT64_MAX;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, lowest, 3, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD, &request);
    bool answered = await(&request, own == FAIL ? patience : 0);
    *all = (struct intents){lowest[0], -lowest[1], lowest[2]};
    return answered;
}

static void say_last_words(void) {
    if (own_rank > 0)
        fprintf(stderr, "rank %d: %s", own_rank, *last_words ? last_words : "failed\n");
}

static void explain(const struct intents *all) {
    if (all->first_failed == own_rank)
        say_last_words();
    else if (all->first_failed == INT64_MAX && all->least != all->most && own_rank == 0)
        fputs(
            "radial: the ranks have parted ways: each must make the same calls on the same data\n",
            stderr);
}

static void agree_on(int64_t intent) {
    struct intents all;
    gather_intents(intent, &all);
    if (all.least == all.most)
        return;
    explain(&all);
    parted = true;
    exit(EXIT_FAILURE);
}

static void leave(int status, void *unused) {
    (void)unused;
    struct intents all;
    fflush(NULL);
    if (!parted && !gather_intents(status == 0 ? SUCCEED : FAIL, &all)) {
        say_last_words();
        MPI_Abort(MPI_COMM_WORLD, status);
    } else if (!parted) {
        explain(&all);
    }
    MPI_Finalize();
}

static int portion(size_t left) {
    return left < MOST_AT_ONCE ? (int)left : MOST_AT_ONCE;
}

static void all_reduce(void *user, double *values, size_t count) {
    (void)user;
    agree_on((int64_t)count);
    for (size_t done = 0; done < count; done += MOST_AT_ONCE) {
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, values + done, portion(count - done), MPI_DOUBLE, MPI_SUM,
                       MPI_COMM_WORLD, &request);
        await(&request, 0);
    }
}

void ranks_share_bytes(void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += MOST_AT_ONCE) {
        MPI_Request request;
        MPI_Ibcast((char *)bytes + done, portion(size - done), MPI_BYTE, 0, MPI_COMM_WORLD,
                   &request);
        await(&request, 0);
    }
}

size_t ranks_share_size(size_t size) {
    agree_on(SHARE);
    ranks_share_bytes(&size, sizeof size);
    return size;
}

void ranks_set_last_words(const char *text) {
    snprintf(last_words, sizeof last_words, "%s", text);
}

/* The mean, over the cores of this rank's affinity mask, of 1 / the ranks that may run there. */
static double share_of_cores(void) {
    static int users[CPU_SETSIZE];
    cpu_set_t own;
    bool known = sched_getaffinity(0, sizeof own, &own) == 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = !known || CPU_ISSET(core, &own);
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    MPI_Comm_free(&machine);
    double share = 0;
    for (int core = 0; known && core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &own) ? 1.0 / users[core] / CPU_COUNT(&own) : 0;
    return known ? share : 1.0 / users[0];
}

radial_ranks ranks_start(double *core_share) {
    int provided, count;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    *core_share = share_of_cores();
    on_exit(leave, NULL);
    return (radial_ranks){(size_t)own_rank, (size_t)count, all_reduce, NULL};
}
