/* Columns picked by name or position, and the options that give them roles. */
#ifndef BINDINGS_ROLES_H
#define BINDINGS_ROLES_H

#include "scope.h"

#define ROLE_OPTIONS "target", "inputs", "weights", "ignore", "dates"

size_t read_column_index(struct scope *scope, int index, const radial_dataset *data,
                         const char *what);
/* Pushes `data` with the roles that the options at `index` give, if there are any. */
void push_with_roles(struct scope *scope, const radial_dataset *data, int index);

#endif
