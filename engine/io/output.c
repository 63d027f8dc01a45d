#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* How much to write, and how long to wait, between two looks at whether to cancel. */
enum { WRITE_BYTES = 8 << 20, PATIENCE_MILLISECONDS = 50 };

enum { LEAST_RESERVED = 256 << 10 };

struct output {
    int file;
    const char *path;   /* as the user gave it */
    const char *target; /* what the commit replaces; NULL when writing in place */
    const char *draft;  /* a name beside the target */
    bool named;         /* the file is at `draft` now */
    bool replaces;
    bool may_stall; /* a pipe that is ready takes PIPE_BUF bytes at once, but perhaps no more */
};

static radial_status fail_output(radial_context *ctx, const struct output *output) {
    return fail(ctx, RADIAL_IO, "cannot write '%.300s': %s", output->path, strerror(errno));
}

static void discard(void *argument) {
    struct output *output = argument;
    if (output->file >= 0)
        close(output->file);
    if (output->named)
        unlink(output->draft);
}

/* A file with no name vanishes if the process is killed, but not every file system has them. */
static void open_draft(struct output *output, const char *folder, mode_t mode) {
    if (access("/proc/self/fd", F_OK) == 0)
        output->file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (output->file < 0) {
        output->file = open(output->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        output->named = output->file >= 0;
    }
}

/* The new file takes the place, behind any link, and the owner and permissions of the `old`. */
static radial_status open_replacement(radial_context *ctx, struct pool *pool, struct output *output,
                                      const struct stat *old) {
    char resolved[PATH_MAX];
    uint64_t unique = 0;
    if (old && (access(output->path, W_OK) != 0 || !realpath(output->path, resolved)))
        return fail_output(ctx, output);
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return fail_output(ctx, output);
    output->replaces = old != NULL;
    output->target = pool_text(ctx, pool, old ? resolved : output->path);
    char *copy = pool_text(ctx, &ctx->scratch, output->target);
    TRY(ctx->status);
    const char *folder = dirname(copy);
    output->draft =
        pool_format(ctx, pool, "%s/.radial-%016llx", folder, (unsigned long long)unique);
    TRY(ctx->status);
    open_draft(output, folder, old ? old->st_mode & ACCESSPERMS : DEFFILEMODE);
    if (old && output->file >= 0) {
        (void)!fchown(output->file, old->st_uid, old->st_gid); /* not everyone may */
        fchmod(output->file, old->st_mode & ACCESSPERMS);
    }
    return RADIAL_OK;
}

/* The file behind it, such as a log that the shell appends to, is not ours to replace. */
static bool names_descriptor(const char *path) {
    return strcmp(path, "/dev/stderr") == 0 || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

struct output *output_open(radial_context *ctx, struct pool *pool, const char *path) {
    struct output *output = NEW(ctx, pool, struct output, 1);
    const char *name = pool_text(ctx, pool, path);
    if (ctx->status != RADIAL_OK)
        return NULL;
    *output = (struct output){.file = -1, .path = name};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        fflush(stdout);
        output->file = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path))) {
        output->file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        open_replacement(ctx, pool, output, exists ? &old : NULL);
    }
    if (output->file < 0)
        fail_output(ctx, output);
    else
        output->may_stall = lseek(output->file, 0, SEEK_CUR) < 0;
    return pool_defer(ctx, pool, discard, output) == RADIAL_OK ? output : NULL;
}

radial_status output_write(radial_context *ctx, struct output *output, const void *bytes,
                           size_t size) {
    for (size_t done = 0; done < size;) {
        TRY(check_cancelled(ctx));
        struct pollfd ready = {output->file, POLLOUT};
        if (output->may_stall && poll(&ready, 1, PATIENCE_MILLISECONDS) <= 0)
            continue;
        size_t most = output->may_stall ? PIPE_BUF : WRITE_BYTES;
        ssize_t written =
            write(output->file, (const char *)bytes + done, min_size(size - done, most));
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return fail_output(ctx, output);
        done += written < 0 ? 0 : (size_t)written;
    }
    return ctx->status;
}

void output_reserve(struct output *output, size_t size) {
    if (output->target && size >= LEAST_RESERVED)
        (void)!fallocate(output->file, FALLOC_FL_KEEP_SIZE, lseek(output->file, 0, SEEK_CUR),
                         (off_t)size);
}

radial_status output_rewind(radial_context *ctx, struct output *output) {
    return lseek(output->file, 0, SEEK_SET) < 0 ? fail_output(ctx, output) : ctx->status;
}

radial_status output_commit(radial_context *ctx, struct output *output) {
    TRY(check_cancelled(ctx));
    if (!output->target)
        return RADIAL_OK;
    /* Waiting for the disk is slow, and only an old file can be lost to a power cut. */
    if (output->replaces && fdatasync(output->file) != 0)
        return fail_output(ctx, output);
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", output->file);
    if (!output->named &&
        linkat(AT_FDCWD, nameless, AT_FDCWD, output->draft, AT_SYMLINK_FOLLOW) != 0)
        return fail_output(ctx, output);
    output->named = true;
    int closed = close(output->file);
    output->file = -1;
    if (closed != 0 || rename(output->draft, output->target) != 0)
        return fail_output(ctx, output);
    output->named = false;
    return RADIAL_OK;
}

static radial_status replace_file(radial_context *ctx, const char *path, const void *bytes,
                                  size_t size) {
    struct output *output = output_open(ctx, &ctx->scratch, path);
    TRY(ctx->status);
    TRY(output_write(ctx, output, bytes, size));
    return output_commit(ctx, output);
}

radial_status radial_write_bytes(radial_context *ctx, const char *path, const void *bytes,
                                 size_t size) {
    return CALL(ctx, replace_file(ctx, path, bytes, size));
}
