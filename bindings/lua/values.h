/*
 * Plain values to and from Lua. Tables are read raw. What is read is copied into the scope, and
 * `what` names it in an error.
 */
#ifndef BINDINGS_VALUES_H
#define BINDINGS_VALUES_H

#include "scope.h"

/* These set a field of the table on top. A NULL text or NaN sets none. */
void set_text(lua_State *L, const char *name, const char *text);
void set_count(lua_State *L, const char *name, size_t count);
void set_number(lua_State *L, const char *name, double number);

void push_array(lua_State *L, size_t count);
/* As an integer, if it is one. */
void push_whole(lua_State *L, double number);
void push_numbers(lua_State *L, const double *numbers, size_t count);
void push_wholes(lua_State *L, const double *numbers, size_t count);
void push_matrix(lua_State *L, const double *values, size_t rows, size_t columns);
void push_texts(lua_State *L, const char *const *texts, size_t count);
void push_field_names(lua_State *L, const radial_field *fields, size_t count);
void push_report(lua_State *L, const radial_value *value);
const char *method_of(const radial_value *report);
/* Pops a list of names, and lets the array under it be indexed by them as well. */
void alias_items(lua_State *L);
/* Replaces the list of names on top with text such as "a, b, c and 7 more". */
const char *abridge_names(lua_State *L);

/* Pushes a field of the table at `index`, or nil if that is not a table; returns its type. */
int get_field(lua_State *L, int index, const char *name);

_Noreturn void raise_expected(lua_State *L, int index, const char *what, const char *expected);
/* The length of an array. */
size_t read_length(lua_State *L, int index, const char *what);
lua_Integer read_integer(lua_State *L, int index, const char *what);
size_t read_size(lua_State *L, int index, const char *what, double least, double most);
const char *read_text(struct scope *scope, int index, const char *what);
/* One text or a list of them, with numbers taken as text. The result ends in NULL. */
const char **read_texts(struct scope *scope, int index, const char *what, size_t *count);
/* The keys of a table, which must be text, sorted. The result ends in NULL. */
const char **read_keys(struct scope *scope, int index, const char *what, size_t *count);
/* An array of exactly `count` numbers. */
void read_numbers(lua_State *L, int index, const char *what, double *numbers, size_t count);
/* An array of rows, or of numbers for one column. */
radial_matrix read_matrix(struct scope *scope, int index, const char *what);

#endif
