/* radial.forecast. */
#include "functions.h"
#include "handle.h"
#include "values.h"

const struct options series_options = {radial_forecast_option_table, {"future", "lags"}};

static void release_forecast(void *forecast) {
    radial_forecast_release(forecast);
}

static void read_lags(struct scope *scope, radial_forecast_options *options) {
    lua_State *L = scope->L;
    options->lag_count = read_length(L, -1, "option 'lags'");
    size_t *lags = SCOPE_NEW(scope, size_t, options->lag_count + 1, 1);
    for (size_t i = 0; i < options->lag_count; i++) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        lags[i] = read_size(L, -1, "a lag", 0, MAX_ROWS);
        lua_pop(L, 1);
    }
    options->lags = lags;
}

int make_forecast(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    radial_forecast_options options = radial_forecast_defaults();
    read_options(scope, 2, &series_options, &options);
    if (get_field(L, 2, "future") != LUA_TNIL) {
        if (!test_handle(L, -1, &dataset_type))
            raise_expected(L, -1, "option 'future'", "a dataset");
        options.future = pin_object(scope, -1, &dataset_type);
    }
    if (get_field(L, 2, "lags") != LUA_TNIL)
        read_lags(scope, &options);
    radial_forecast **forecast = scope_slot(scope, release_forecast);
    scope_check(scope, radial_forecast_make(scope->ctx, data, &options, forecast));
    push_object(L, &dataset_type, radial_forecast_rows(*forecast));
    push_report(L, radial_forecast_report(*forecast));
    push_object(L, &dataset_type, radial_forecast_history(*forecast));
    lua_setfield(L, -2, "history");
    push_object(L, &rbf_type, radial_forecast_model(*forecast));
    lua_setfield(L, -2, "model");
    return 2;
}
