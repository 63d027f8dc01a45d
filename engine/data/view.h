/* A view: the columns that a method reads, and how each becomes a column of a tile. */
#ifndef DATA_VIEW_H
#define DATA_VIEW_H

#include "data/dataset.h"
#include "kernels/tile.h"

#include <math.h>

struct term;

/* Packs as (value - shift) scale. The value is the cell, after any lookup and transform. */
struct feature {
    const struct column *column;
    double shift, scale;
    double fill;          /* what a missing cell packs as; NaN leaves it missing */
    bool indicator;       /* the value is 0 or 1 */
    const double *lookup; /* a number for each code of a text */
    void (*transform)(const struct term *term, size_t count, const double *from, double *to);
    const struct term *term;
};

struct view {
    size_t rows, inputs, targets;
    struct feature *features;     /* the inputs, then the targets */
    const struct column *weights; /* NULL: all 1 */
    double weight_scale;
    /* The sum of the packed weights, scaled to be the effective rows: (sum w)^2 / sum w^2. */
    double weight;
    bool has_missing; /* some cell may pack as NaN */
};

static inline struct feature plain_feature(const struct column *column) {
    return (struct feature){.column = column, .scale = 1, .fill = NAN};
}

/* Before the shift and scale; NaN if missing. */
double feature_value(const struct feature *feature, size_t row);
void feature_values(const struct feature *feature, size_t first, size_t count, double *out);

/* An unweighted view in scratch memory, whose features are for the caller to set. */
radial_status view_new(radial_context *ctx, size_t rows, size_t inputs, size_t targets,
                       struct view *view);
/* Checks a column of weights, and takes it. */
radial_status view_weigh_by(radial_context *ctx, const struct column *column, struct view *view);
/* The same with the dataset's weights, if it has any. */
radial_status view_weigh(radial_context *ctx, const radial_dataset *data, struct view *view);

/* Columns in a packed tile: the inputs, the targets and the weights. */
static inline size_t view_width(const struct view *view) {
    return view->inputs + view->targets + 1;
}

/* Packs up to TILE_ROWS rows into view_width x TILE_STRIDE `cells`. False if one is infinite. */
bool view_pack(const struct view *view, enum isa isa, size_t first, size_t rows, double *cells,
               struct tile *tile);
/* Names the first cell that is infinite, or too large to pack. */
radial_status view_fail_infinite(radial_context *ctx, const struct view *view);
double view_weight(const struct view *view, size_t row);
/* One row's packed inputs and targets. Returns its weight. */
double view_row(const struct view *view, size_t row, double *values);

/* Some consecutive rows. Their `weight` is in the units of the whole view. */
radial_status view_slice(radial_context *ctx, const struct view *view, size_t first, size_t count,
                         struct view *out);
/* Copies the packed cells of the given rows (NULL: the first `count`) to scratch memory, from
 * where they are the fastest to sweep. Here too the weights keep their units. */
radial_status view_gather(radial_context *ctx, const struct view *view, const size_t *rows,
                          size_t count, struct view *out);
/* `count` of `all` rows, drawn at random from each of as many equal runs. NULL on failure. */
size_t *sample_rows(radial_context *ctx, size_t all, size_t count, uint64_t seed);
/* Gathers at most `count` such rows. */
radial_status view_sample(radial_context *ctx, const struct view *view, size_t count, uint64_t seed,
                          struct view *out);
/* The cells of a feature of a gathered view. */
static inline const double *gathered_cells(const struct view *view, size_t feature) {
    return (const double *)view->features[feature].column->cells;
}

static inline double gathered_weight(const struct view *view, size_t row) {
    return view->weights ? ((const double *)view->weights->cells)[row] : 1;
}

#endif
