#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    WRITE_BYTES = 8 << 20,      /* between two looks at whether to cancel */
    PATIENCE_MILLISECONDS = 50, /* the same, while a pipe is full */
    SPOOL_BLOCK = 256 << 10,
    MOST_LINKS = 40,             /* as many as Linux follows */
    LEAST_PREALLOCATED = 2 << 20 /* from here on ext4 saves more on filling than reserving costs */
};

struct output {
    int file;
    const char *path;   /* as the user gave it */
    const char *target; /* what the commit replaces; NULL when writing in place */
    const char *draft;  /* a name beside the target */
    bool named;         /* the file is at `draft` now */
    bool replaces;
    atomic_int fill_error;
    FILE *spool;    /* holds the bytes until the commit, if they cannot be taken back from `file` */
    bool may_stall; /* a pipe that is ready takes PIPE_BUF bytes at once, but perhaps no more */
};

static radial_status fail_output(radial_context *ctx, const struct output *output) {
    return fail(ctx, RADIAL_IO, "cannot write '%.300s': %s", output->path, strerror(errno));
}

static void discard(void *argument) {
    struct output *output = argument;
    if (output->file >= 0)
        close(output->file);
    if (output->spool)
        fclose(output->spool);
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

/* Nobody gains access. Where the group cannot be kept, the new one gets no more than others had. */
static radial_status copy_access(radial_context *ctx, const struct output *output,
                                 const struct stat *old) {
    static const char acl_name[] = "system.posix_acl_access";
    mode_t mode = old->st_mode & 0777;
    if (fchown(output->file, old->st_uid, old->st_gid) != 0 &&
        fchown(output->file, (uid_t)-1, old->st_gid) != 0)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
    char *acl = pool_raw(ctx, &ctx->scratch, XATTR_SIZE_MAX, 1);
    TRY(ctx->status);
    ssize_t size = getxattr(output->target, acl_name, acl, XATTR_SIZE_MAX);
    if (size <= 0)
        fremovexattr(output->file, acl_name); /* the folder may have passed one on */
    else if (fsetxattr(output->file, acl_name, acl, (size_t)size, 0) != 0)
        return fail_output(ctx, output);
    fchmod(output->file, mode);
    return RADIAL_OK;
}

static const char *folder_of(radial_context *ctx, const char *path) {
    char *copy = pool_text(ctx, &ctx->scratch, path);
    return copy ? dirname(copy) : "";
}

/* The new file takes the place of `target`, and the owner and permissions of the `old` one. */
static radial_status open_replacement(radial_context *ctx, struct pool *pool, struct output *output,
                                      const char *target, const struct stat *old) {
    uint64_t unique = 0;
    if ((old && access(target, W_OK) != 0) || getrandom(&unique, sizeof unique, 0) < 0)
        return fail_output(ctx, output);
    const char *folder = folder_of(ctx, target);
    output->replaces = old != NULL;
    output->target = pool_text(ctx, pool, target);
    output->draft =
        pool_format(ctx, pool, "%s/.radial-%016llx", folder, (unsigned long long)unique);
    TRY(ctx->status);
    open_draft(output, folder, old ? S_IRUSR | S_IWUSR : 0666);
    return old && output->file >= 0 ? copy_access(ctx, output, old) : RADIAL_OK;
}

/* Follows links to a file, which need not exist, or to a link in /proc. That one stands for an open
 * descriptor, and the file behind it, such as a log that the shell appends to, is not ours to
 * replace. */
static const char *follow_links(radial_context *ctx, const char *path, bool *is_descriptor) {
    char link[PATH_MAX];
    for (int hops = 0; hops < MOST_LINKS && ctx->status == RADIAL_OK; hops++) {
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        const char *folder = folder_of(ctx, path);
        struct statfs system;
        if ((*is_descriptor = statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC))
            break;
        path = link[0] == '/' ? pool_text(ctx, &ctx->scratch, link)
                              : pool_format(ctx, &ctx->scratch, "%s/%s", folder, link);
    }
    return path;
}

/* One of our own is shared rather than opened again, so that both writers keep one position. */
static int open_descriptor(radial_context *ctx, const char *link) {
    struct stat folder, own;
    if (stat(folder_of(ctx, link), &folder) != 0 || stat("/proc/self/fd", &own) != 0 ||
        folder.st_dev != own.st_dev || folder.st_ino != own.st_ino)
        return open(link, O_WRONLY | O_APPEND | O_CLOEXEC);
    const char *slash = strrchr(link, '/');
    fflush(stdout);
    return fcntl((int)strtol(slash ? slash + 1 : link, NULL, 10), F_DUPFD_CLOEXEC, 0);
}

static radial_status open_path(radial_context *ctx, struct pool *pool, struct output *output) {
    struct stat old;
    bool exists = stat(output->path, &old) == 0;
    if (!exists && errno != ENOENT) /* such as a link that the system forbids following */
        return fail_output(ctx, output);
    bool is_descriptor = false;
    const char *target = follow_links(ctx, output->path, &is_descriptor);
    TRY(ctx->status);
    if (is_descriptor)
        output->file = open_descriptor(ctx, target);
    else if (exists && !S_ISREG(old.st_mode))
        output->file = open(target, O_WRONLY | O_APPEND | O_CLOEXEC);
    else
        return open_replacement(ctx, pool, output, target, exists ? &old : NULL);
    return RADIAL_OK;
}

struct output *output_open(radial_context *ctx, struct pool *pool, const char *path) {
    struct output *output = NEW(ctx, pool, struct output, 1);
    const char *name = pool_text(ctx, pool, path);
    if (ctx->status != RADIAL_OK)
        return NULL;
    *output = (struct output){.file = -1, .path = name};
    if (strcmp(path, "-") == 0) {
        fflush(stdout);
        output->file = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else {
        open_path(ctx, pool, output);
    }
    if (output->file < 0)
        fail_output(ctx, output);
    else
        output->may_stall = !output->target && lseek(output->file, 0, SEEK_CUR) < 0;
    return pool_defer(ctx, pool, discard, output) == RADIAL_OK ? output : NULL;
}

static radial_status write_all(radial_context *ctx, struct output *output, const void *bytes,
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

radial_status output_write(radial_context *ctx, struct output *output, const void *bytes,
                           size_t size) {
    if (!output->spool)
        return write_all(ctx, output, bytes, size);
    return fwrite(bytes, 1, size, output->spool) == size ? check_cancelled(ctx)
                                                         : fail_output(ctx, output);
}

bool output_reserve(struct output *output, size_t size, size_t *offset) {
    off_t end = output->target ? lseek(output->file, (off_t)size, SEEK_CUR) : -1;
    if (end < 0)
        return false;
    *offset = (size_t)end - size;
    if (size >= LEAST_PREALLOCATED)
        (void)!fallocate(output->file, FALLOC_FL_KEEP_SIZE, (off_t)*offset, (off_t)size);
    return true;
}

void output_fill(struct output *output, const void *bytes, size_t size, size_t offset) {
    for (size_t done = 0; done < size && !output->fill_error;) {
        ssize_t written =
            pwrite(output->file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            output->fill_error = errno;
        done += written < 0 ? 0 : (size_t)written;
    }
}

radial_status output_check(radial_context *ctx, const struct output *output) {
    errno = output->fill_error;
    return output->fill_error ? fail_output(ctx, output) : check_cancelled(ctx);
}

radial_status output_allow_rewind(radial_context *ctx, struct output *output) {
    return output->target || (output->spool = tmpfile()) ? ctx->status : fail_output(ctx, output);
}

radial_status output_rewind(radial_context *ctx, struct output *output) {
    off_t result =
        output->spool ? fseek(output->spool, 0, SEEK_SET) : lseek(output->file, 0, SEEK_SET);
    return result < 0 ? fail_output(ctx, output) : ctx->status;
}

static radial_status send_spool(radial_context *ctx, struct output *output) {
    char *block = pool_raw(ctx, &ctx->scratch, SPOOL_BLOCK, 1);
    TRY(output_rewind(ctx, output));
    for (size_t size = SPOOL_BLOCK; size == SPOOL_BLOCK;) {
        size = fread(block, 1, SPOOL_BLOCK, output->spool);
        TRY(ferror(output->spool) ? fail_output(ctx, output) : write_all(ctx, output, block, size));
    }
    return RADIAL_OK;
}

radial_status output_commit(radial_context *ctx, struct output *output) {
    TRY(check_cancelled(ctx));
    if (!output->target)
        return output->spool ? send_spool(ctx, output) : RADIAL_OK;
    /* Waiting for the disk is slow, and only an old file can be lost to a power cut. */
    if (output->replaces && fdatasync(output->file) != 0)
        return fail_output(ctx, output);
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", output->file);
    if (!output->named && !output->replaces &&
        linkat(AT_FDCWD, nameless, AT_FDCWD, output->target, AT_SYMLINK_FOLLOW) == 0)
        return RADIAL_OK;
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
