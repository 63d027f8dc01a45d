/* Surfaces of patches: what the tree promises, every instruction set, bad files, and no memory. */
#include "support.h"

#include "core/random.h"
#include "rbf/interpolate/surface.h"
#include "rbf/model.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 400, TRACKS = 5 };

static double cells[ROWS * 3];

/* Wavy tracks, in two units, with noise on those of the lower half. */
static int make_cells(void **state) {
    struct random random = random_stream(1, 0);
    (void)state;
    for (size_t t = 0; t < ROWS; t++) {
        double x = random_uniform(&random);
        double y = (double)(t % TRACKS) / TRACKS + 0.02 * sin(9 * x);
        cells[3 * t] = 1000 * x;
        cells[3 * t + 1] = y;
        cells[3 * t + 2] = sin(3 * x) + y * y + (y < 0.5 ? 0.3 : 0.001) * random_normal(&random);
    }
    return 0;
}

/* Also asks for intervals. The network is NULL after a failure. */
static radial_status fit(radial_context *ctx, const char *kernel, radial_rbf **net) {
    radial_rbf_options options = radial_rbf_defaults();
    radial_dataset *plain = NULL, *data = NULL, *bounds = NULL;
    options.center_rule = "all";
    options.kernel = kernel;
    *net = NULL;
    radial_status status = radial_dataset_wrap_matrix(ctx, (radial_matrix){cells, ROWS, 3},
                                                      (const char *[]){"x", "y", "z"}, &plain);
    if (status == RADIAL_OK)
        status =
            radial_dataset_with(ctx, plain, (radial_roles){(const char *[]){"z", NULL}}, &data);
    if (status == RADIAL_OK)
        status = radial_rbf_fit(ctx, data, &options, net);
    if (status == RADIAL_OK)
        status = radial_rbf_interval(ctx, *net, data, 0.9, &bounds);
    radial_dataset_release(plain);
    radial_dataset_release(data);
    radial_dataset_release(bounds);
    return status;
}

struct membership {
    const struct surface *surface;
    size_t site, visits;
};

static void check_member(void *user, size_t patch, double weight, const double *slopes) {
    struct membership *m = user;
    bool is_member = false;
    (void)slopes;
    for (size_t i = 0; i < m->surface->size; i++)
        is_member |= m->surface->members[patch * m->surface->size + i] == m->site;
    assert_true(is_member && weight > 0);
    m->visits++;
}

static void patches_hold_the_sites_that_they_weigh(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    radial_rbf *net = NULL;
    (void)state;
    assert_ok(ctx, fit(ctx, NULL, &net));
    const struct surface *s = net->layer.surface;
    assert_true(s->partition.cell_count > 10);
    for (size_t site = 0; site < s->site_count; site++) {
        struct membership m = {s, site};
        partition_visit(&s->partition, s->sites + site * s->d, check_member, &m);
        assert_true(m.visits > 0);
    }
    radial_rbf_release(net);
    radial_context_free(ctx);
}

static void instruction_sets_agree(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    double expected[ROWS];
    (void)state;
    for (int isa = ctx->isa, widest = isa; isa >= ISA_BASELINE; isa--) {
        radial_rbf *net = NULL;
        ctx->isa = (enum isa)isa;
        assert_ok(ctx, fit(ctx, "matern", &net));
        for (size_t t = 0; t < ROWS; t++) {
            double value = 0;
            radial_rbf_predict_row(net, (double[]){cells[3 * t], cells[3 * t + 1] + 0.05}, &value);
            expected[t] = isa == widest ? value : expected[t];
            assert_close(expected[t], value, 1e-6);
        }
        radial_rbf_release(net);
    }
    radial_context_free(ctx);
}

/* Saves the network with one part changed, so that the checksum is right, and loads it. */
static void check_refused(radial_context *ctx, const radial_rbf *net, void *part, const void *wrong,
                          size_t bytes, const char *message) {
    enum { CAPACITY = 1 << 20 };
    char before[sizeof(double)];
    char *file = malloc(CAPACITY);
    size_t size = 0;
    radial_mixture *mix = NULL;
    radial_rbf *loaded = NULL;
    memcpy(before, part, bytes);
    memcpy(part, wrong, bytes);
    assert_ok(ctx, radial_rbf_to_memory(ctx, net, file, CAPACITY, &size));
    memcpy(part, before, bytes);
    assert_int_equal(RADIAL_INVALID, radial_from_memory(ctx, file, size, &mix, &loaded));
    assert_non_null(strstr(radial_message(ctx), message));
    free(file);
}

#define CHECK_REFUSED(part, wrong, message)                                                        \
    check_refused(ctx, net, &(part), &(__typeof__(part)){wrong}, sizeof(part), message)

static void files_are_checked(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    radial_rbf *net = NULL;
    (void)state;
    assert_ok(ctx, fit(ctx, "matern", &net));
    struct surface *s = (struct surface *)net->layer.surface;
    CHECK_REFUSED(s->members[7], ROWS, "not a site");
    CHECK_REFUSED(s->partition.nodes[0].cut, 1e9, "'tree'");
    CHECK_REFUSED(s->partition.nodes[0].axis, 2, "'tree'");
    CHECK_REFUSED(s->partition.overlap, 0, "'overlap'");
    CHECK_REFUSED(s->patches[1].basis, BASIS_COUNT, "patch 2");
    CHECK_REFUSED(s->patches[1].width, 0, "patch 2");
    CHECK_REFUSED(s->patches[1].ridge, -1, "'settings'");
    CHECK_REFUSED(s->site_weights[0], 0, "'site_weights'");
    CHECK_REFUSED(s->scales[0], 0, "'scales'");
    CHECK_REFUSED(s->inflation, -1, "'inflation'");
    CHECK_REFUSED(s->size, 40, "'patch_size'");
    radial_rbf_release(net);
    radial_context_free(ctx);
}

struct ration {
    size_t left, held;
};

static void *allocate(void *user, size_t size) {
    struct ration *ration = user;
    if (ration->left == 0)
        return NULL;
    ration->left--;
    ration->held++;
    return malloc(size);
}

static void release(void *user, void *block) {
    ((struct ration *)user)->held--;
    free(block);
}

static void any_allocation_may_fail(void **state) {
    radial_status status = RADIAL_NO_MEMORY;
    (void)state;
    for (size_t allowed = 2; status != RADIAL_OK; allowed += 1 + allowed / 10) {
        struct ration ration = {allowed};
        radial_context *ctx = radial_context_new(&(radial_allocator){allocate, release, &ration});
        radial_rbf *net = NULL;
        if (!ctx)
            continue;
        assert_ok(ctx, radial_set_threads(ctx, 1));
        status = fit(ctx, "matern", &net);
        assert_true(status == RADIAL_OK || status == RADIAL_NO_MEMORY);
        radial_rbf_release(net);
        radial_context_free(ctx);
        assert_int_equal(0, ration.held);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(patches_hold_the_sites_that_they_weigh),
                                       cmocka_unit_test(instruction_sets_agree),
                                       cmocka_unit_test(files_are_checked),
                                       cmocka_unit_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, make_cells, NULL);
}
