/* What a model remembers of its columns, and how it finds them in new data. */
#ifndef FEATURES_SCHEMA_H
#define FEATURES_SCHEMA_H

#include "data/view.h"
#include "radial/fields.h"

struct schema {
    radial_field *fields;
    size_t count;
};

/* A field of numbers for each column in the role. */
radial_status schema_of_role(radial_context *ctx, struct pool *pool, const radial_dataset *data,
                             radial_role role, struct schema *out);
/* Fields of numbers. Without names they are `stem` (if only one and not "x"), or stem1, ... */
radial_status schema_of_names(radial_context *ctx, struct pool *pool, const char *const *names,
                              size_t count, const char *stem, struct schema *out);
radial_status schema_copy(radial_context *ctx, struct pool *pool, struct schema from,
                          struct schema *out);

/* The features that a field makes: none if ignored, else one for each level or just one. */
static inline size_t field_width(const radial_field *field) {
    return field->ignored ? 0 : max_size(1, field->level_count);
}
size_t schema_width(struct schema schema);
/* The features' names, such as "mass" and "sex=female", ending in NULL. NULL on failure. */
const char **schema_feature_names(radial_context *ctx, struct pool *pool, struct schema schema);

/* Finds the column of each field that is not ignored: by name, or where the model or the data
 * has no names, by position in the role. `columns` has a place for every field. */
radial_status schema_match(radial_context *ctx, struct schema schema, const radial_dataset *data,
                           radial_role role, const struct column **columns);
/* Matches, and sets schema_width plain features. A level that the field lacks is an error. */
radial_status schema_features(radial_context *ctx, struct schema schema, const radial_dataset *data,
                              radial_role role, struct feature *features);

#endif
