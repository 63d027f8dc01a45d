/* Reading and writing under limits and cancellation. */
#include "support.h"

#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

/* A file in memory: `head`, then `count` copies of `body`. The next call replaces it. */
static const char *file_of(const char *head, const char *body, size_t count) {
    static char path[32];
    static FILE *file;
    if (file)
        fclose(file);
    file = fdopen(memfd_create("table", 0), "w");
    fputs(head, file);
    for (size_t i = 0; i < count; i++)
        fputs(body, file);
    assert_int_equal(0, fflush(file));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    return path;
}

static void assert_refused(const char *path, const char *cause) {
    radial_context *ctx = radial_context_new(NULL);
    radial_set_memory_limit(ctx, 48 << 20);
    radial_dataset *data = NULL;
    assert_int_equal(RADIAL_INVALID, radial_read(ctx, path, NULL, &data));
    assert_non_null(strstr(radial_message(ctx), cause));
    assert_int_equal(0, radial_memory_used(ctx));
    radial_context_free(ctx);
}

static void input_past_the_limits_is_refused_in_little_memory(void **state) {
    (void)state;
    const char *line = "some words, and some more words, and yet more of them, and so on\n";
    assert_refused(file_of("", "1,", RADIAL_MAX_COLUMNS + 9), "limit of 65536 columns");
    assert_refused(file_of("a\n", "1234567890123456789012345678901234", 500000), "limit of 16 MB");
    assert_refused(file_of("a,b\n1,2\n1,2\n1,2\n\"", "# ", 9000000), "limit of 16 MB");
    assert_refused(file_of("a,b,c,d\n1,2,3,\"", line, 300000), "line 2");
    assert_refused("/dev/zero", "limit of 16 MB");
}

static void the_widest_table_is_read(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *data = NULL;
    assert_ok(ctx, radial_read(ctx, file_of("1", ",1", RADIAL_MAX_COLUMNS - 1), NULL, &data));
    assert_int_equal(RADIAL_MAX_COLUMNS, radial_column_count(data));
    radial_dataset_release(data);
    radial_context_free(ctx);
}

static void a_table_takes_less_than_twice_its_size_and_its_chunks_far_less(void **state) {
    (void)state;
    enum { ROWS = 600000, BYTES = ROWS * 8 * sizeof(double) };
    const char *path = file_of("", "1,2,3,4,5,6,7,8.5\n", ROWS);
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *data = NULL;
    radial_set_memory_limit(ctx, (size_t)BYTES * 3 / 2);
    assert_ok(ctx, radial_read(ctx, path, NULL, &data));
    radial_dataset_release(data);

    radial_reader *reader = NULL;
    size_t rows = 0;
    radial_set_memory_limit(ctx, 20 << 20);
    assert_ok(ctx, radial_reader_open(ctx, path, NULL, &reader));
    do {
        assert_ok(ctx, radial_reader_next(ctx, reader, &data));
        rows += data ? radial_row_count(data) : 0;
        radial_dataset_release(data);
    } while (data);
    assert_int_equal(ROWS, rows);
    radial_reader_release(reader);
    radial_context_free(ctx);
}

static void *cancel_soon(void *ctx) {
    usleep(20000);
    radial_cancel(ctx);
    return NULL;
}

static void a_stalled_pipe_can_be_cancelled_at_either_end(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    const char *table = file_of("", "1,2\n", 100000);
    for (int end = 0; end < 2; end++) {
        int ends[2];
        char path[32];
        pthread_t thread;
        radial_dataset *data = NULL;
        assert_int_equal(0, pipe(ends));
        snprintf(path, sizeof path, "/proc/self/fd/%d", ends[end]);
        if (end == 1)
            assert_ok(ctx, radial_read(ctx, table, NULL, &data));
        pthread_create(&thread, NULL, cancel_soon, ctx);
        assert_int_equal(RADIAL_CANCELLED, end == 0 ? radial_read(ctx, path, NULL, &data)
                                                    : radial_write(ctx, data, path));
        pthread_join(thread, NULL);
        radial_resume(ctx);
        radial_dataset_release(data);
        close(ends[0]);
        close(ends[1]);
    }
    radial_context_free(ctx);
}

static void replace(const char *path) {
    radial_context *ctx = radial_context_new(NULL);
    assert_ok(ctx, radial_write_bytes(ctx, path, "new", 3));
    radial_context_free(ctx);
}

static void a_replaced_file_keeps_its_acl_and_gains_none(void **state) {
    (void)state;
    const char *access = "system.posix_acl_access";
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } acl = {{POSIX_ACL_XATTR_VERSION},
             {{ACL_USER_OBJ, 6, ~0U},
              {ACL_USER, 6, 4321},
              {ACL_GROUP_OBJ, 0, ~0U},
              {ACL_MASK, 6, ~0U},
              {ACL_OTHER, 0, ~0U}}};
    char folder[] = "/tmp/radial-XXXXXX", path[64], kept[2 * sizeof acl];
    snprintf(path, sizeof path, "%s/file", mkdtemp(folder));
    replace(path);
    bool supported = setxattr(path, access, &acl, sizeof acl, 0) == 0;
    replace(path);
    ssize_t size = getxattr(path, access, kept, sizeof kept);
    removexattr(path, access);
    setxattr(folder, "system.posix_acl_default", &acl, sizeof acl, 0);
    replace(path);
    ssize_t inherited = getxattr(path, access, NULL, 0);
    unlink(path);
    rmdir(folder);
    if (!supported)
        skip();
    assert_int_equal(sizeof acl, size);
    assert_memory_equal(&acl, kept, sizeof acl);
    assert_int_equal(-1, inherited);
}

/* Only the superuser can play the other users. */
static void a_file_replaced_by_another_user_keeps_its_group_or_opens_to_no_other(void **state) {
    (void)state;
    enum { OWNER = 4321, WRITER = 4322, TEAM = 4323 };
    if (geteuid() != 0)
        skip();
    char folder[] = "/tmp/radial-XXXXXX", path[64];
    snprintf(path, sizeof path, "%s/file", mkdtemp(folder));
    chmod(folder, 0777);
    struct stat after[2];
    for (size_t in_team = 0; in_team < 2; in_team++) {
        replace(path);
        assert_int_equal(0, chown(path, in_team ? OWNER : WRITER, TEAM) | chmod(path, 0660));
        if (fork() == 0) {
            radial_context *ctx = radial_context_new(NULL);
            _exit(setgroups(in_team, (gid_t[]){TEAM}) || setgid(WRITER) || setuid(WRITER) ||
                  prctl(PR_SET_DUMPABLE, 1) || radial_write_bytes(ctx, path, "", 0));
        }
        int status = 0;
        wait(&status);
        assert_int_equal(0, status | stat(path, &after[in_team]));
    }
    unlink(path);
    rmdir(folder);
    assert_int_equal(0600, after[0].st_mode & 0777);
    assert_int_equal(0660, after[1].st_mode & 0777);
    assert_int_equal(TEAM, after[1].st_gid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_past_the_limits_is_refused_in_little_memory),
        cmocka_unit_test(a_replaced_file_keeps_its_acl_and_gains_none),
        cmocka_unit_test(a_file_replaced_by_another_user_keeps_its_group_or_opens_to_no_other),
        cmocka_unit_test(the_widest_table_is_read),
        cmocka_unit_test(a_table_takes_less_than_twice_its_size_and_its_chunks_far_less),
        cmocka_unit_test(a_stalled_pipe_can_be_cancelled_at_either_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
