/* What a model remembers of its columns, and how it finds them in new data. */
#ifndef FEATURES_SCHEMA_H
#define FEATURES_SCHEMA_H

#include "data/view.h"
#include "features/terms.h"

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

static inline bool field_has_far(const radial_field *field) {
    return field->far_below < field->far_above;
}

static inline bool field_is_far(const radial_field *field, double value) {
    return field_has_far(field) && (value < field->far_below || value > field->far_above);
}

/* The numbers of a single row, and the features that are made of them. The features start with one
 * for each of those numbers; further ones, such as the cycles of a date, follow after all these. */
size_t schema_row_width(struct schema schema);
size_t schema_width(struct schema schema);

/* Goes through the fields, and keeps track of where their features are. */
struct walk {
    radial_field *field, *end;
    size_t first, further;
};

static inline struct walk walk_first(struct schema schema) {
    return (struct walk){schema.fields, schema.fields + schema.count, 0, schema_row_width(schema)};
}

static inline bool walk_goes_on(struct walk walk) {
    return walk.field < walk.end;
}

static inline void walk_next(struct walk *walk) {
    walk->first += field_width(walk->field);
    walk->further += field_term_count(walk->field) - field_width(walk->field);
    walk->field++;
}

static inline size_t walk_place(struct walk walk, size_t term) {
    size_t width = field_width(walk.field);
    return term < width ? walk.first + term : walk.further + term - width;
}

/* The features' names, such as "mass" and "sex=female", ending in NULL. NULL on failure. */
const char **schema_feature_names(radial_context *ctx, struct pool *pool, struct schema schema);

/* Finds the column of each field that is not ignored: by name, or where the model or the data
 * has no names, by position in the role. `columns` has a place for every field. */
radial_status schema_match(radial_context *ctx, struct schema schema, const radial_dataset *data,
                           radial_role role, const struct column **columns);
/* Matches, and sets schema_width features, neither shifted nor scaled. An input's level that the
 * field lacks packs as missing; a target's is an error. */
radial_status schema_features(radial_context *ctx, struct schema schema, const radial_dataset *data,
                              radial_role role, struct feature *features);
/* The same in two steps: for each field a feature that gives its number, in scratch memory; and
 * from those, the features of the terms. */
radial_status schema_numbers(radial_context *ctx, struct schema schema, const radial_dataset *data,
                             radial_role role, struct feature **numbers);
radial_status schema_expand(radial_context *ctx, struct schema schema,
                            const struct feature *numbers, struct feature *features);
/* A column as the field's numbers, in scratch memory: see radial_field_value. */
radial_status field_cells(radial_context *ctx, const radial_field *field,
                          const struct column *column, size_t rows, struct column *out);

/* False if each feature is just the number that a single row has in its place. */
bool schema_encodes(struct schema schema);
/* From schema_row_width numbers to schema_width features, NaN where missing. */
void schema_encode_row(struct schema schema, const double *row, double *features);
/* From rows x outputs x schema_width slopes to rows x outputs x schema_row_width, in which a date's
 * is by the day, and a text with many levels has NaN. */
radial_status schema_chain_slopes(radial_context *ctx, struct schema schema,
                                  const radial_dataset *data, size_t outputs, const double *slopes,
                                  double *out);

#endif
