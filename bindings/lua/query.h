/* A model's method that takes a dataset or one row, and answers in kind. */
#ifndef BINDINGS_QUERY_H
#define BINDINGS_QUERY_H

#include "scope.h"

/* The form that the answer for one row takes. */
enum answer {
    ANSWER_VALUE, /* one value, or an array of several */
    ANSWER_ARRAY,
    ANSWER_NAMED, /* an array that can also be indexed by column name */
    ANSWER_ROW    /* like the row that was asked about, which may leave names out */
};

/* The second argument, as a dataset. */
const radial_dataset *read_query(struct scope *scope, const radial_field *fields, size_t count,
                                 enum answer form);
bool asks_about_one_row(lua_State *L);
int push_answer(lua_State *L, const radial_dataset *result, enum answer form);

#endif
