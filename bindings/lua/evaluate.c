#include "evaluate.h"

#include "functions.h"
#include "handle.h"
#include "query.h"
#include "roles.h"
#include "values.h"

#include <math.h>
#include <string.h>

static const radial_option threshold_table[] = {
    {"threshold", RADIAL_OPTION_NUMBER, offsetof(radial_decision, threshold), NAN, 0, 1}, {0}};
static const struct options decision_options = {threshold_table, {"class"}};
static const struct options class_options = {NULL, {"class"}};
static const struct options fold_options = {radial_fold_option_table};
const struct options explain_options = {radial_explain_option_table};
const struct options describe_options = {radial_describe_option_table, {"fit"}};

static const radial_field *first_target(const radial_rbf *net) {
    size_t count;
    return radial_rbf_targets(net, &count);
}

static void push_class(lua_State *L, const radial_field *target, size_t place) {
    if (target->levels)
        lua_pushstring(L, target->levels[place]);
    else
        push_whole(L, target->level_values[place]);
}

/* From the third argument. */
static radial_decision read_decision(struct scope *scope, const radial_rbf *net,
                                     const struct options *options) {
    lua_State *L = scope->L;
    radial_decision decision = {RADIAL_NO_CLASS, NAN};
    read_options(scope, 3, options, &decision);
    if (get_field(L, 3, "class") != LUA_TNIL) {
        if (!lua_tostring(L, -1))
            raise_expected(L, -1, "option 'class'", "a string or a number");
        const char *name = read_text(scope, -1, "option 'class'");
        scope_check(scope, radial_rbf_class(scope->ctx, net, name, &decision.positive));
    }
    lua_pop(L, 1);
    return decision;
}

static void push_scores(lua_State *L, radial_rbf_scores scores) {
    lua_createtable(L, 0, 12);
    set_number(L, "mse", scores.mse);
    set_number(L, "rmse", scores.rmse);
    set_number(L, "mae", scores.mae);
    set_number(L, "r2", scores.r2);
    set_number(L, "accuracy", scores.accuracy);
    set_number(L, "log_loss", scores.log_loss);
    set_number(L, "auc", scores.auc);
    set_number(L, "average_precision", scores.average_precision);
    set_number(L, "precision", scores.precision);
    set_number(L, "recall", scores.recall);
}

static void set_confusion(lua_State *L, const radial_field *target, const double *counts) {
    size_t classes = target->level_count;
    push_array(L, classes);
    push_array(L, classes);
    for (size_t c = 0; c < classes; c++) {
        push_class(L, target, c);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
        push_wholes(L, counts + c * classes, classes);
        lua_rawseti(L, -3, (lua_Integer)c + 1);
    }
    lua_setfield(L, -3, "classes");
    lua_setfield(L, -2, "confusion");
}

int rbf_evaluate(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    radial_decision decision = read_decision(scope, net, &decision_options);
    const radial_field *target = first_target(net);
    size_t classes = target->level_count;
    double *counts = classes ? SCOPE_NEW(scope, double, classes, classes) : NULL;
    radial_assessment found;
    scope_check(scope, radial_rbf_assess(scope->ctx, net, data, &decision, &found, counts));
    push_scores(L, found.model);
    push_scores(L, found.baseline);
    lua_setfield(L, -2, "baseline");
    set_count(L, "rows", found.rows);
    if (counts)
        set_confusion(L, target, counts);
    if (found.positive != RADIAL_NO_CLASS) {
        push_class(L, target, found.positive);
        lua_setfield(L, -2, "class");
    }
    return 1;
}

int rbf_decide(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    radial_decision decision = read_decision(scope, net, &decision_options);
    size_t count;
    const radial_field *inputs = radial_rbf_inputs(net, &count);
    const radial_dataset *data = read_query(scope, inputs, count, ANSWER_VALUE);
    radial_dataset **result = temporary(scope, &dataset_type);
    if (decision.positive == RADIAL_NO_CLASS && isnan(decision.threshold))
        scope_check(scope, radial_rbf_predict(scope->ctx, net, data, result));
    else
        scope_check(scope, radial_rbf_decide(scope->ctx, net, data, decision, result));
    return push_answer(L, *result, ANSWER_VALUE);
}

int rbf_thresholds(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    size_t positive = read_decision(scope, net, &class_options).positive;
    scope_check(scope, radial_rbf_thresholds(scope->ctx, net, data, positive,
                                             push_handle(L, &dataset_type)));
    return 1;
}

int rbf_scorable(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    scope_check(scope, radial_rbf_scorable(scope->ctx, net, data, push_handle(L, &dataset_type)));
    return 1;
}

int validation_fold(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    size_t index = read_size(L, 2, "the fold", 1, MAX_ROWS) - 1;
    radial_fold_options options = radial_fold_defaults();
    read_options(scope, 3, &fold_options, &options);
    radial_dataset **train = push_handle(L, &dataset_type);
    radial_dataset **test = push_handle(L, &dataset_type);
    scope_check(scope, radial_validation_fold(scope->ctx, data, &options, index, train, test));
    return 2;
}

int rbf_importance(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    radial_explain_options options = radial_explain_defaults();
    read_options(scope, 3, &explain_options, &options);
    size_t count;
    radial_rbf_inputs(net, &count);
    radial_importance *found = SCOPE_NEW(scope, radial_importance, count, 1);
    scope_check(scope, radial_rbf_importance(scope->ctx, net, data, &options, found));
    push_array(L, count);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 3);
        set_text(L, "name", found[i].name);
        set_number(L, "importance", found[i].importance);
        set_number(L, "sd", found[i].sd);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int rbf_effect(lua_State *L) {
    struct scope *scope = scope_open(L, 4);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    const char *column =
        lua_type(L, 3) == LUA_TSTRING
            ? read_text(scope, 3, "the column")
            : radial_column_name(data, read_column_index(scope, 3, data, "the column"));
    radial_explain_options options = radial_explain_defaults();
    read_options(scope, 4, &explain_options, &options);
    radial_dataset **effect = push_handle(L, &dataset_type);
    scope_check(scope, radial_rbf_effect(scope->ctx, net, data, column, &options, effect));
    size_t count;
    const radial_field *inputs = radial_rbf_inputs(net, &count);
    const char *kind = radial_column_type(*effect, 0) == RADIAL_TEXT ? "levels" : "numbers";
    for (size_t i = 0; i < count; i++)
        if (inputs[i].is_date && strcmp(inputs[i].name, column) == 0)
            kind = "dates";
    lua_pushstring(L, kind);
    return 2;
}

static void release_description(void *description) {
    radial_description_release(description);
}

int mixture_describe(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    radial_describe_options options = radial_describe_defaults();
    radial_mixture_options fit = radial_mixture_defaults();
    read_options(scope, 3, &describe_options, &options);
    if (get_field(L, 3, "fit") != LUA_TNIL) {
        read_options(scope, lua_gettop(L), &mixture_options, &fit);
        options.fit = &fit;
    }
    radial_description **found = scope_slot(scope, release_description);
    scope_check(scope, radial_mixture_describe(scope->ctx, mix, data, &options, found));
    push_report(L, radial_value_get(radial_description_get(*found), "clusters"));
    push_report(L, radial_value_get(radial_description_get(*found), "overall"));
    lua_setfield(L, -2, "overall");
    return 1;
}

int date_days(lua_State *L) {
    lua_pushnumber(L, radial_field_value(&(radial_field){.is_date = true}, luaL_checkstring(L, 1)));
    return 1;
}
