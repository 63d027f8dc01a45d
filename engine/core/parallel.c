/*
 * Each calling thread has a team of workers, started when first needed. They are plain POSIX
 * threads because OpenMP's runtime ends the process when it cannot start one, and survives a fork
 * only at the cost of the host's own OpenMP state. A loop waits just for the workers that have
 * joined it, so a busy machine costs no more than their help.
 */
#include "core/parallel.h"

#include "core/context.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

/* Seconds for which a thread looks for news before it sleeps: several times what waking costs. */
#define SPIN_SECONDS 3e-4

struct team {
    void (*task)(void *job, size_t index, size_t worker);
    void *job;
    size_t count;
    atomic_size_t next;
    atomic_long seats;     /* how many more workers may join; each takes its number from this */
    atomic_long working;   /* those that have joined, or are trying to */
    atomic_bool disbanded; /* the calling thread has ended */

    pthread_mutex_t lock;
    pthread_cond_t needed, finished;
    size_t size;
    pthread_t workers[RADIAL_MAX_THREADS];
};

static pthread_key_t own_team;
static bool has_key;
static _Thread_local bool in_task;

static bool is_needed(const struct team *team) {
    return team->seats > 0 || team->disbanded;
}

static bool is_finished(const struct team *team) {
    return team->working == 0;
}

static void await(struct team *team, bool (*holds)(const struct team *), pthread_cond_t *news) {
    for (double until = radial_clock() + SPIN_SECONDS; !holds(team); sched_yield())
        if (radial_clock() > until) {
            pthread_mutex_lock(&team->lock);
            while (!holds(team))
                pthread_cond_wait(news, &team->lock);
            pthread_mutex_unlock(&team->lock);
            return;
        }
}

static void announce(struct team *team, pthread_cond_t *news) {
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(news);
    pthread_mutex_unlock(&team->lock);
}

static void take_tasks(struct team *team, size_t worker) {
    for (size_t i = team->next++; i < team->count; i = team->next++)
        team->task(team->job, i, worker);
    team->seats = 0;
}

static void *serve(void *argument) {
    struct team *team = argument;
    in_task = true;
    while (await(team, is_needed, &team->needed), !team->disbanded) {
        team->working++;
        long seat = team->seats--;
        if (seat > 0)
            take_tasks(team, (size_t)seat);
        if (--team->working == 0)
            announce(team, &team->finished);
    }
    return NULL;
}

static void disband(void *argument) {
    struct team *team = argument;
    team->disbanded = true;
    announce(team, &team->needed);
    for (size_t i = 0; i < team->size; i++)
        pthread_join(team->workers[i], NULL);
    free(team);
}

/* A forked child has none of the workers, and starts its own. */
static void forget_team(void) {
    free(pthread_getspecific(own_team));
    pthread_setspecific(own_team, NULL);
}

static void make_key(void) {
    has_key =
        pthread_key_create(&own_team, disband) == 0 && pthread_atfork(NULL, NULL, forget_team) == 0;
}

static struct team *find_team(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    struct team *team = has_key ? pthread_getspecific(own_team) : NULL;
    if (team || !has_key || !(team = malloc(sizeof *team)))
        return team;
    *team = (struct team){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .needed = PTHREAD_COND_INITIALIZER,
                          .finished = PTHREAD_COND_INITIALIZER};
    if (pthread_setspecific(own_team, team) == 0)
        return team;
    free(team);
    return NULL;
}

/* Workers block the signals that are sent to a process, which are the host's to hear. */
static void recruit(struct team *team, size_t size) {
    sigset_t blocked, hosts;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &blocked, &hosts);
    while (team->size < size && pthread_create(&team->workers[team->size], NULL, serve, team) == 0)
        team->size++;
    pthread_sigmask(SIG_SETMASK, &hosts, NULL);
}

void parallel_for(size_t threads, size_t count,
                  void (*task)(void *job, size_t index, size_t worker), void *job) {
    threads = min_size(min_size(threads, count), RADIAL_MAX_THREADS);
    struct team *team = threads > 1 && !in_task ? find_team() : NULL;
    if (!team) {
        for (size_t i = 0; i < count; i++)
            task(job, i, 0);
        return;
    }
    if (team->size < threads - 1)
        recruit(team, threads - 1);
    team->task = task;
    team->job = job;
    team->count = count;
    team->next = 0;
    team->seats = (long)threads - 1;
    announce(team, &team->needed);
    in_task = true;
    take_tasks(team, 0);
    in_task = false;
    await(team, is_finished, &team->finished);
}
