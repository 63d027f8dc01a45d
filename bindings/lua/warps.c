#include "warps.h"

#include "values.h"

/* An array for each input, of its part of `values`. */
static void push_by_knot(lua_State *L, const radial_rbf_parameters *p, const double *values) {
    const size_t *starts = p->warps.starts;
    push_array(L, p->inputs);
    for (size_t a = 0; a < p->inputs; a++) {
        push_numbers(L, values + starts[a], starts[a + 1] - starts[a]);
        lua_rawseti(L, -2, (lua_Integer)a + 1);
    }
}

static void push_warp(lua_State *L, const radial_rbf_parameters *p, size_t index) {
    const radial_rbf_warps *warps = &p->warps;
    const double *slopes = warps->slopes + index * p->inputs * p->outputs;
    lua_createtable(L, 0, 5);
    lua_pushinteger(L, (lua_Integer)warps->ends[index] + 1);
    lua_setfield(L, -2, "first");
    lua_pushinteger(L, (lua_Integer)warps->ends[index + 1]);
    lua_setfield(L, -2, "last");
    push_by_knot(L, p, warps->knots);
    lua_setfield(L, -2, "knots");
    push_by_knot(L, p, warps->shifts + index * warps->starts[p->inputs]);
    lua_setfield(L, -2, "shifts");
    if (p->outputs == 1)
        push_numbers(L, slopes, p->inputs);
    else
        push_matrix(L, slopes, p->inputs, p->outputs);
    lua_setfield(L, -2, "slopes");
}

void push_warps(struct scope *scope, const void *net) {
    lua_State *L = scope->L;
    radial_rbf_parameters p = radial_rbf_get(net);
    if (p.warps.count == 0) {
        lua_pushnil(L);
        return;
    }
    push_array(L, p.warps.count);
    for (size_t i = 0; i < p.warps.count; i++) {
        push_warp(L, &p, i);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}
