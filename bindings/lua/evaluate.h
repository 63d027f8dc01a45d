/* Judging and explaining models. */
#ifndef BINDINGS_EVALUATE_H
#define BINDINGS_EVALUATE_H

#include "options.h"

int rbf_evaluate(lua_State *L);
/* net:predict with options. */
int rbf_decide(lua_State *L);
int rbf_thresholds(lua_State *L);
int rbf_importance(lua_State *L);
int rbf_effect(lua_State *L);
int mixture_describe(lua_State *L);
/* For the Lua half: scorable(net, data); fold(data, index, options); and days(text), from 1970. */
int rbf_scorable(lua_State *L);
int validation_fold(lua_State *L);
int date_days(lua_State *L);

extern const struct options explain_options, describe_options;

#endif
