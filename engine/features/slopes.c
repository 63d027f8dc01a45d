/* The chain rule, from slopes along the features to slopes along the columns. */
#include "features/schema.h"

radial_status schema_chain_slopes(radial_context *ctx, struct schema schema,
                                  const radial_dataset *data, size_t outputs, const double *slopes,
                                  double *out) {
    size_t d = schema_width(schema), width = schema_row_width(schema);
    struct feature *features = SCRATCH(ctx, struct feature, d);
    TRY(ctx->status);
    TRY(schema_features(ctx, schema, data, RADIAL_INPUT, features));
    for (size_t i = 0; i < data->rows * outputs; i++)
        for (size_t a = 0; a < width; a++)
            out[i * width + a] = slopes[i * d + a];
    for (struct walk w = walk_first(schema); walk_goes_on(w); walk_next(&w))
        for (size_t i = 0; w.field->encoding && i < field_term_count(w.field); i++) {
            struct term term = field_term(w.field, i);
            bool has_none = i == 0 && has_effects(term.kind);
            if (!has_none && (i == 0 || !term_rows[term.kind].slope))
                continue;
            for (size_t t = 0; t < data->rows; t++) {
                double factor =
                    has_none
                        ? NAN
                        : term_rows[term.kind].slope(&term, feature_value(&features[w.first], t));
                for (size_t cell = t * outputs; cell < (t + 1) * outputs; cell++)
                    out[cell * width + w.first] += factor * slopes[cell * d + walk_place(w, i)];
            }
        }
    return check_cancelled(ctx);
}
