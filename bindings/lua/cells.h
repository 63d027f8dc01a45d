/* The cells of datasets to and from Lua. A missing cell is NaN, in a column of text too. */
#ifndef BINDINGS_CELLS_H
#define BINDINGS_CELLS_H

#include "scope.h"

/* A dataset of one column, which lasts as long as the scope, from an array of `rows` cells. */
const radial_dataset *read_column(struct scope *scope, int index, const char *name, size_t rows);
/* From an array of rows, each an array or keyed by name, or of cells. `names` may be NULL. */
const radial_dataset *read_rows(struct scope *scope, int index, const char **names, size_t count);
/* One row for a model's fields, by position or by name. If `partial`, a name that the row lacks
 * is a missing cell rather than an error. */
const radial_dataset *read_model_row(struct scope *scope, int index, const radial_field *fields,
                                     size_t count, bool partial);

void push_cell(lua_State *L, const radial_dataset *data, size_t column, size_t row);
void push_row(lua_State *L, const radial_dataset *data, size_t row);
void push_column(lua_State *L, const radial_dataset *data, size_t column);
void push_column_names(lua_State *L, const radial_dataset *data);
/* A row keyed by the list of names at `names`, and also by position if `positions`. */
void push_record(lua_State *L, const radial_dataset *data, size_t row, int names, bool positions);
/* Calls the Lua function at `function` with such a row and its number, and leaves one result. */
void call_with_row(struct scope *scope, int function, const radial_dataset *data, size_t row,
                   int names);

#endif
