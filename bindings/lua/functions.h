/* The functions that other files put into the module or a type, and the options that they take. */
#ifndef BINDINGS_FUNCTIONS_H
#define BINDINGS_FUNCTIONS_H

#include "options.h"

/* sources.c */
int make_dataset(lua_State *L);
int make_mackey_glass(lua_State *L);
int make_noisy_xor(lua_State *L);
int make_blobs(lua_State *L);
extern const struct options dataset_options, mackey_glass_options, blob_options;

/* derive.c */
int dataset_with(lua_State *L);
int dataset_add(lua_State *L);
int dataset_append(lua_State *L);
int dataset_lagged(lua_State *L);
extern const struct options with_options, lagged_options;

/* subsets.c */
int dataset_slice(lua_State *L);
int dataset_rows(lua_State *L);
int dataset_where(lua_State *L);
int dataset_split(lua_State *L);
int dataset_folds(lua_State *L);
extern const struct options split_options;

/* mixture.c and rbf.c */
int make_mixture(lua_State *L);
int make_rbf(lua_State *L);
extern const struct options mixture_options, sample_options, rbf_options, forecast_options;

/* series.c */
int make_forecast(lua_State *L);
extern const struct options series_options;

/* parameters.c */
int mixture_from_parameters(lua_State *L);
int rbf_from_parameters(lua_State *L);

/* files.c */
int file_read(lua_State *L);
int file_chunks(lua_State *L);
int file_writer(lua_State *L);
int file_write_bytes(lua_State *L);
int file_load(lua_State *L);
int dataset_write(lua_State *L);
int model_save(lua_State *L);
int model_export(lua_State *L);
extern const struct options file_options;

#endif
