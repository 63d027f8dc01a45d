/*
 * A mixture's text columns, which are independent within each component:
 *
 *     P(level l | component j) = (1 - other) shares[j][l];    P(any level not listed) = other.
 *
 * So a new level lowers a row's density, and says nothing of its cluster.
 */
#ifndef MIXTURE_CATEGORIES_H
#define MIXTURE_CATEGORIES_H

#include "data/dataset.h"
#include "data/origin.h"
#include "kernels/categorical.h"
#include "radial/mixture.h"

/* The slot of a missing cell in any column. Each column then has one for each of its levels, and
 * one for all others. */
enum { MISSING_SLOT = 0 };

struct categories {
    size_t count;
    radial_category *columns;
    radial_field *fields;             /* for finding a level, even in another letter case */
    const struct dictionary **levels; /* for making columns */
    size_t *first_slots;              /* of each column, then the number of slots */
    size_t free_shares;               /* of one component */
    double *deviances;                /* -2 ln P, by slot and component */
};

/* Checks and copies those of the parameters. `inputs` lists the names that are taken. */
radial_status categories_prepare(radial_context *ctx, struct pool *pool,
                                 const radial_mixture_parameters *parameters,
                                 const char *const *inputs, struct categories *out);

/* The slot of a text, or of NULL for a missing one. */
uint32_t category_slot(const struct categories *categories, size_t column, const char *text);

/* The slots of the rows, one row after another and padded for the kernels, in scratch memory.
 * A NULL column is missing throughout. */
radial_status categories_encode(radial_context *ctx, const struct categories *categories,
                                const struct column *const *columns, size_t rows, uint32_t **out);

/* A cell as a level, whether the column was read as text or as numbers; NULL if it is missing. */
const char *cell_as_level(const struct column *column, size_t row, char buffer[SPELLING_BYTES]);

#endif
