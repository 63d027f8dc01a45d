/* Models from known parameters. */
#include "functions.h"
#include "handle.h"
#include "values.h"

#include <string.h>

static const struct options mixture_parameters = {
    NULL, {"weights", "means", "covariances", "names", "clusters"}};

static const radial_option rbf_table[] = {
    {"kernel", RADIAL_OPTION_TEXT, offsetof(radial_rbf_parameters, kernel)},
    {"tail", RADIAL_OPTION_TEXT, offsetof(radial_rbf_parameters, tail)},
    {0}};
static const struct options rbf_parameters = {
    rbf_table, {"centers", "widths", "weights", "bias", "slopes", "origin", "names", "targets"}};

static struct scope *open_parameters(lua_State *L, const struct options *options, void *into) {
    luaL_argcheck(L, lua_rawlen(L, 1) == 0, 1, "dataset expected; make one with radial.dataset");
    luaL_argcheck(L, lua_isnoneornil(L, 2), 2, "a model from parameters takes no options");
    struct scope *scope = scope_open(L, 1);
    read_options(scope, 1, options, into);
    return scope;
}

/* Pushes a parameter, and returns its name in quotes; or NULL if it is absent and optional. */
static const char *get_parameter(lua_State *L, const char *name, bool required) {
    const char *what = lua_pushfstring(L, "'%s'", name);
    if (get_field(L, 1, name) != LUA_TNIL)
        return what;
    if (required)
        raise_error(L, "a dataset, or parameters that include %s, expected", what);
    return NULL;
}

static void check_count(lua_State *L, const char *what, size_t found, size_t expected,
                        const char *each) {
    if (found != expected)
        raise_error(L, "%s has %I entries, expected %I (one per %s)", what, (lua_Integer)found,
                    (lua_Integer)expected, each);
}

static const char **read_names(struct scope *scope, const char *name, size_t expected,
                               const char *each) {
    const char *what = get_parameter(scope->L, name, false);
    if (!what)
        return NULL;
    size_t count;
    const char **names = read_texts(scope, -1, what, &count);
    check_count(scope->L, what, count, expected, each);
    return names;
}

/* The value on top: `count` numbers, or one for them all. */
static void read_spread(lua_State *L, const char *what, double *numbers, size_t count) {
    if (lua_type(L, -1) != LUA_TNUMBER)
        read_numbers(L, -1, what, numbers, count);
    else
        for (size_t j = 0; j < count; j++)
            numbers[j] = lua_tonumber(L, -1);
}

static const double *read_vector(struct scope *scope, const char *name, size_t count) {
    const char *what = get_parameter(scope->L, name, false);
    if (!what)
        return NULL;
    double *numbers = SCOPE_NEW(scope, double, count, 1);
    read_spread(scope->L, what, numbers, count);
    return numbers;
}

/* The value on top: one number for all, or an entry for each row that read_spread takes. */
static const double *read_spread_rows(struct scope *scope, const char *what, size_t rows,
                                      size_t columns, const char *each) {
    lua_State *L = scope->L;
    double *values = SCOPE_NEW(scope, double, rows, columns);
    if (lua_type(L, -1) == LUA_TNUMBER) {
        read_spread(L, what, values, rows * columns);
        return values;
    }
    check_count(L, what, read_length(L, -1, what), rows, each);
    for (size_t i = 0; i < rows; i++) {
        const char *entry = lua_pushfstring(L, "entry %I of %s", (lua_Integer)i + 1, what);
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        read_spread(L, entry, values + i * columns, columns);
        lua_pop(L, 2);
    }
    return values;
}

static const double *read_matrices(struct scope *scope, const char *what, size_t k, size_t d) {
    lua_State *L = scope->L;
    check_count(L, what, lua_rawlen(L, -1), k, "component");
    double *values = SCOPE_NEW(scope, double, k, d *d);
    for (size_t c = 0; c < k; c++) {
        const char *entry = lua_pushfstring(L, "entry %I of %s", (lua_Integer)c + 1, what);
        lua_rawgeti(L, -2, (lua_Integer)c + 1);
        radial_matrix matrix = read_matrix(scope, -1, entry);
        if (matrix.rows != d || matrix.columns != d)
            raise_error(L, "%s is %I by %I, expected %I by %I", entry, (lua_Integer)matrix.rows,
                        (lua_Integer)matrix.columns, (lua_Integer)d, (lua_Integer)d);
        memcpy(values + c * d * d, matrix.values, d * d * sizeof *values);
        lua_pop(L, 2);
    }
    return values;
}

/* How many tables deep the value on top goes, along its first entries, up to three. */
static int depth(lua_State *L) {
    int levels = 0;
    for (; levels < 3 && lua_istable(L, -1); levels++)
        lua_rawgeti(L, -1, 1);
    lua_pop(L, levels);
    return levels;
}

static radial_matrix read_points(struct scope *scope, const char *name) {
    const char *what = get_parameter(scope->L, name, true);
    radial_matrix points = read_matrix(scope, -1, what);
    if (points.rows > RADIAL_MAX_SIZE || points.columns > RADIAL_MAX_INPUTS)
        raise_error(scope->L, "%s may have at most %d rows of %d values", what, RADIAL_MAX_SIZE,
                    RADIAL_MAX_INPUTS);
    return points;
}

static const size_t *read_clusters(struct scope *scope, size_t k) {
    lua_State *L = scope->L;
    const char *what = get_parameter(L, "clusters", false);
    if (!what)
        return NULL;
    check_count(L, what, read_length(L, -1, what), k, "component");
    size_t *clusters = SCOPE_NEW(scope, size_t, k, 1);
    for (size_t j = 0; j < k; j++) {
        lua_rawgeti(L, -1, (lua_Integer)j + 1);
        clusters[j] = read_size(L, -1, "an entry of 'clusters'", 0, (double)k);
        lua_pop(L, 1);
    }
    return clusters;
}

int mixture_from_parameters(lua_State *L) {
    struct scope *scope = open_parameters(L, &mixture_parameters, NULL);
    radial_matrix means = read_points(scope, "means");
    radial_mixture_parameters p = {.k = means.rows, .inputs = means.columns, .means = means.values};
    p.names = read_names(scope, "names", p.inputs, "input");
    p.weights = read_vector(scope, "weights", p.k);
    p.clusters = read_clusters(scope, p.k);
    const char *what = get_parameter(L, "covariances", true);
    p.diagonal = depth(L) < 3;
    p.covariances = p.diagonal ? read_spread_rows(scope, what, p.k, p.inputs, "component")
                               : read_matrices(scope, what, p.k, p.inputs);
    scope_check(scope, radial_mixture_new(scope->ctx, &p, push_handle(L, &mixture_type)));
    return 1;
}

int rbf_from_parameters(lua_State *L) {
    radial_rbf_parameters p = {0};
    struct scope *scope = open_parameters(L, &rbf_parameters, &p);
    radial_matrix centers = read_points(scope, "centers");
    radial_matrix weights = read_points(scope, "weights");
    check_count(L, "'weights'", weights.rows, centers.rows, "unit");
    p.units = centers.rows;
    p.inputs = centers.columns;
    p.outputs = weights.columns;
    p.centers = centers.values;
    p.weights = weights.values;
    p.widths = read_spread_rows(scope, get_parameter(L, "widths", true), p.units, p.inputs, "unit");
    p.names = read_names(scope, "names", p.inputs, "input");
    p.targets = read_names(scope, "targets", p.outputs, "output");
    p.bias = read_vector(scope, "bias", p.outputs);
    p.origin = read_vector(scope, "origin", p.inputs);
    const char *what = get_parameter(L, "slopes", false);
    if (what)
        p.slopes = read_spread_rows(scope, what, p.inputs, p.outputs, "input");
    scope_check(scope, radial_rbf_new(scope->ctx, &p, push_handle(L, &rbf_type)));
    return 1;
}
