#include "columns.h"

#include "handle.h"
#include "query.h"
#include "values.h"

#include <float.h>
#include <math.h>

void push_features(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    push_texts(scope->L, p.names, p.inputs);
}

void push_ranges(struct scope *scope, const void *net) {
    lua_State *L = scope->L;
    const double *range = radial_rbf_ranges(net);
    size_t outputs = radial_rbf_get(net).outputs;
    if (!range) {
        lua_pushnil(L);
        return;
    }
    push_array(L, outputs);
    for (size_t o = 0; o < outputs; o++, range += 2) {
        lua_createtable(L, 0, 2);
        set_number(L, "low", range[0] > -DBL_MAX ? range[0] : -INFINITY);
        set_number(L, "high", range[1] < DBL_MAX ? range[1] : INFINITY);
        lua_rawseti(L, -2, (lua_Integer)o + 1);
    }
}

static void push_row_slopes(lua_State *L, const radial_rbf_parameters *p, const double *slopes) {
    push_array(L, p->outputs);
    for (size_t o = 0; o < p->outputs; o++) {
        push_numbers(L, slopes + o * p->inputs, p->inputs);
        push_texts(L, p->names, p->inputs);
        alias_items(L);
        lua_rawseti(L, -2, (lua_Integer)o + 1);
    }
    if (p->outputs == 1)
        lua_rawgeti(L, -1, 1);
}

/* A column for each input, called "target/input" where there are several outputs. */
static void push_slope_columns(struct scope *scope, const radial_rbf_parameters *p,
                               const double *slopes, size_t rows) {
    lua_State *L = scope->L;
    size_t count = p->outputs * p->inputs;
    radial_column *columns = SCOPE_NEW(scope, radial_column, count, 1);
    for (size_t j = 0; j < count; j++) {
        const char *name = p->names[j % p->inputs];
        if (p->outputs > 1) {
            lua_pushfstring(L, "%s/%s", p->targets[j / p->inputs], name);
            name = read_text(scope, -1, "a name");
            lua_pop(L, 1);
        }
        columns[j] =
            (radial_column){name, RADIAL_FLOAT64, slopes + j, (ptrdiff_t)(count * sizeof *slopes)};
    }
    scope_check(scope, radial_dataset_copy(scope->ctx, rows, columns, count,
                                           push_handle(L, &dataset_type)));
}

/* Leaves one slope for each column, in place, and makes those the inputs of `p`. A text has NaN. */
static void narrow_slopes(struct scope *scope, const radial_field *fields, size_t count,
                          size_t rows, radial_rbf_parameters *p, double *slopes) {
    const char **names = SCOPE_NEW(scope, const char *, count, 1);
    bool has_text = false;
    p->names = names;
    p->inputs = 0;
    for (size_t j = 0; j < count; j++) {
        has_text |= fields[j].level_count > 0;
        if (!fields[j].ignored)
            names[p->inputs++] = fields[j].name;
    }
    const double *from = slopes;
    for (size_t i = 0; i < rows * p->outputs && has_text; i++)
        for (size_t j = 0; j < count; from += radial_field_width(&fields[j++]))
            if (!fields[j].ignored)
                *slopes++ = fields[j].level_count ? NAN : *from;
}

int rbf_gradient(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    size_t count;
    const radial_field *fields = radial_rbf_inputs(net, &count);
    const radial_dataset *data = read_query(scope, fields, count, ANSWER_VALUE);
    size_t rows = radial_row_count(data);
    radial_rbf_parameters p = radial_rbf_get(net);
    double *slopes = SCOPE_NEW(scope, double, rows, p.outputs *p.inputs);
    scope_check(scope, radial_rbf_gradient(scope->ctx, net, data, slopes));
    narrow_slopes(scope, fields, count, rows, &p, slopes);
    if (asks_about_one_row(L))
        push_row_slopes(L, &p, slopes);
    else
        push_slope_columns(scope, &p, slopes, rows);
    return 1;
}

typedef radial_status cell_counter(radial_context *ctx, const radial_field *fields, size_t count,
                                   const radial_dataset *data, size_t *counts);

static int push_counts(lua_State *L, cell_counter *counter) {
    struct scope *scope = scope_open(L, 2);
    size_t count;
    const radial_field *fields = radial_rbf_inputs(pin_object(scope, 1, &rbf_type), &count);
    const radial_dataset *data = read_query(scope, fields, count, ANSWER_VALUE);
    size_t *counts = SCOPE_NEW(scope, size_t, count, 1);
    scope_check(scope, counter(scope->ctx, fields, count, data, counts));
    lua_newtable(L);
    for (size_t j = 0; j < count; j++)
        if (counts[j] > 0) {
            lua_pushinteger(L, (lua_Integer)counts[j]);
            lua_setfield(L, -2, fields[j].name);
        }
    return 1;
}

int rbf_unseen(lua_State *L) {
    return push_counts(L, radial_fields_unseen);
}

int rbf_outlying(lua_State *L) {
    return push_counts(L, radial_fields_outlying);
}
