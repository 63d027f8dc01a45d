/* The module inside a host's Lua states: short of memory, confined, and on several threads. */
#include "radial_lua.h"
#include "support.h"

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct ration {
    size_t asked, granted; /* requests to grow; those past the granted ones fail */
    size_t live_bytes;
};

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    struct ration *ration = user;
    old_size = block ? old_size : 0;
    if (size > old_size && ++ration->asked > ration->granted)
        return NULL;
    ration->live_bytes += size - old_size;
    if (size > 0)
        return realloc(block, size);
    free(block);
    return NULL;
}

static lua_State *open_state(struct ration *ration, lua_CFunction open_radial) {
    *ration = (struct ration){.granted = SIZE_MAX};
    lua_State *L = lua_newstate(allocate, ration);
    luaL_openlibs(L);
    luaL_requiref(L, "radial", open_radial, 1);
    radial_set_threads(radial_lua_context(L), 1);
    return L;
}

static void close_state(lua_State *L, const struct ration *ration) {
    lua_close(L);
    assert_int_equal(0, ration->live_bytes);
}

static void run(lua_State *L, const char *script) {
    if (luaL_dostring(L, script))
        assert_string_equal("no error", lua_tostring(L, -1));
}

static const char tour[] =
    "local data = radial.dataset({ { 1, 2, 'a' }, { 2, 1, 'b' }, { 4, 5, 'a' }, { 5, 7, 'b' } },\n"
    "    { names = { 'p', 'q', 'kind' }, target = 'kind', weights = { 1, 2, 1, 1 } })\n"
    "data = data:add{ r = function(row) return row.p % 2 end }:where(next)\n"
    "for train, test in data:folds(2, { shuffle = true }) do train:append(test):summary() end\n"
    "local mix = radial.mixture(data, { method = 'kmeans', init = { { 1, 2, 0 }, { 5, 7, 1 } },\n"
    "    on_step = function(step) return step.method end })\n"
    "local net = radial.rbf{ centers = mix.means, widths = 1, weights = { 1, 2 } }\n"
    "return mix.report, mix.covariances, mix:posterior{ p = 1, q = 2, r = 0 }, tostring(net),\n"
    "    net:gradient{ 1, 2, 3 }, mix:evaluate(data)";

static void each_failure_of_luas_allocator_unwinds(void **state) {
    (void)state;
    struct ration ration;
    lua_State *L = open_state(&ration, luaopen_radial);
    assert_int_equal(LUA_OK, luaL_loadstring(L, tour));
    int script = lua_gettop(L), status = LUA_ERRMEM;
    size_t allowed = 0;
    for (; status != LUA_OK; allowed++) {
        lua_pushvalue(L, script);
        ration.granted = ration.asked + allowed;
        status = lua_pcall(L, 0, 0, 0);
        ration.granted = SIZE_MAX;
        if (status != LUA_OK && !strstr(lua_tostring(L, -1), "memory"))
            assert_string_equal("no error", lua_tostring(L, -1));
        lua_settop(L, script);
        lua_gc(L, LUA_GCCOLLECT);
        assert_int_equal(0, radial_memory_used(radial_lua_context(L)));
    }
    assert_true(allowed > 100);
    close_state(L, &ration);
}

static void garbage_does_not_count_against_the_limit(void **state) {
    (void)state;
    struct ration ration;
    lua_State *L = open_state(&ration, luaopen_radial);
    radial_set_memory_limit(radial_lua_context(L), 500000);
    run(L, "for _ = 1, 200 do radial.mackey_glass{ n = 10000 } end\n"
           "local ok, message = pcall(radial.mackey_glass, { n = 100000 })\n"
           "assert(not ok and message:find 'limit', message)");
    close_state(L, &ration);
}

static void a_confined_state_touches_no_file(void **state) {
    (void)state;
    struct ration ration;
    lua_State *L = open_state(&ration, luaopen_radial_confined);
    run(L, "local data = radial.noisy_xor{ n = 20 }\n"
           "local mix = radial.mixture(data, { k = 1 })\n"
           "local net = radial.rbf(data, { units = 2, method = 'linear' })\n"
           "local path = os.tmpname()\n"
           "os.remove(path)\n"
           "for _, call in ipairs{ { radial.read, path }, { radial.load, path },\n"
           "    { data.write, data, path }, { mix.save, mix, path }, { mix.export, mix, path },\n"
           "    { net.save, net, path }, { net.export, net, path }, { radial.threads, 2 },\n"
           "    { radial.plot, data, { file = path .. '.svg' } } } do\n"
           "    local ok, message = pcall(table.unpack(call))\n"
           "    assert(not ok and message:find 'allow', message)\n"
           "end\n"
           "assert(not io.open(path) and not io.open(path .. '.svg'))");
    close_state(L, &ration);
}

/* The finalizers close whatever is in use at each step of an eager collector. */
static void finalizers_may_close_anything(void **state) {
    (void)state;
    struct ration ration;
    lua_State *L = open_state(&ration, luaopen_radial);
    run(L, "collectgarbage('incremental', 1, 1000, 1)\n"
           "local rows, closed = {}, 0\n"
           "for i = 1, 300 do rows[i] = { i, 'text' .. i } end\n"
           "for _ = 1, 30 do\n"
           "    local data, done = radial.dataset(rows), false\n"
           "    local column = data.column\n"
           "    setmetatable({}, { __gc = function()\n"
           "        data:close()\n"
           "        closed = closed + (done and 0 or 1)\n"
           "    end })\n"
           "    repeat\n"
           "        local ok, texts = pcall(column, data, 2)\n"
           "        assert(ok and texts[300] == 'text300' or texts:find 'closed')\n"
           "    until not ok\n"
           "end\n"
           "assert(closed == 30)\n"
           "late = setmetatable({}, { __gc = function() pcall(radial.threads) end })");
    close_state(L, &ration);
}

static void *cluster(void *result) {
    struct ration ration;
    lua_State *L = open_state(&ration, luaopen_radial);
    if (!luaL_dostring(L, "return radial.mixture(radial.noisy_xor{ n = 100 }, { k = 4 })"))
        *(radial_mixture **)result = radial_mixture_retain(radial_lua_check_mixture(L, -1));
    lua_close(L);
    return NULL;
}

static void states_run_at_once_and_their_models_outlive_them(void **state) {
    (void)state;
    enum { STATES = 8 };
    radial_mixture *mixes[STATES] = {0};
    pthread_t threads[STATES];
    for (int i = 0; i < STATES; i++)
        assert_int_equal(0, pthread_create(&threads[i], NULL, cluster, &mixes[i]));
    for (int i = 0; i < STATES; i++)
        pthread_join(threads[i], NULL);
    for (int i = STATES - 1; i >= 0; i--) {
        assert_non_null(mixes[i]);
        assert_memory_equal(radial_mixture_get(mixes[0]).means, radial_mixture_get(mixes[i]).means,
                            sizeof(double[4][2]));
        radial_mixture_release(mixes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_of_luas_allocator_unwinds),
        cmocka_unit_test(garbage_does_not_count_against_the_limit),
        cmocka_unit_test(a_confined_state_touches_no_file),
        cmocka_unit_test(finalizers_may_close_anything),
        cmocka_unit_test(states_run_at_once_and_their_models_outlive_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
