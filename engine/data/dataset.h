/* A dataset: named columns of one length, each with a role. */
#ifndef DATA_DATASET_H
#define DATA_DATASET_H

#include "data/column.h"

struct role {
    size_t *columns;
    size_t count;
};

struct radial_dataset {
    struct object object;
    size_t rows, count;
    struct column *columns;
    struct dictionary *names; /* a name's code is its column's position */
    struct role roles[RADIAL_UNUSED];
};

/* A dataset of inputs. It copies the columns' names, of which a NULL one is x1, x2, ... by
 * position, and holds their objects. NULL on failure. */
radial_dataset *dataset_new(radial_context *ctx, size_t rows, const struct column *columns,
                            size_t count);
/* The same with the roles of `like`, whose columns come first; any further ones are inputs. */
radial_dataset *dataset_like(radial_context *ctx, const radial_dataset *like, size_t rows,
                             const struct column *columns, size_t count);
/* A dataset of new packed columns. `cells` receives each one's, for the caller to fill. */
radial_dataset *dataset_of_numbers(radial_context *ctx, size_t rows, const char *const *names,
                                   size_t count, double **cells);
/* While a dataset is still being made: takes a column out of its role and gives it another. */
void dataset_set_role(radial_dataset *data, size_t column, radial_role role);

/* x1, x2, ...: what a column is called when nobody has named it. */
bool is_default_name(const char *name);
radial_status dataset_find(radial_context *ctx, const radial_dataset *data, const char *name,
                           size_t *column);

static inline const struct column *role_column(const radial_dataset *data, radial_role role,
                                               size_t i) {
    return &data->columns[data->roles[role].columns[i]];
}

/* The given rows, which must exist, as a view. NULL on failure. */
radial_dataset *dataset_select(radial_context *ctx, const radial_dataset *data, const size_t *rows,
                               size_t count);
radial_dataset *dataset_slice(radial_context *ctx, const radial_dataset *data, size_t first,
                              size_t count);

/* Narrows `width` columns, in place, to the listed rows. */
radial_status columns_select(radial_context *ctx, struct column *columns, size_t width,
                             const size_t *rows, size_t count);

#endif
