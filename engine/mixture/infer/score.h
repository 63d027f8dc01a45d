/* Sweeping new data through a finished mixture. */
#ifndef MIXTURE_INFER_SCORE_H
#define MIXTURE_INFER_SCORE_H

#include "mixture/model.h"

struct scoring {
    const struct density *density;
    enum isa isa;
    const void *job;
};

/* `q` holds the tile's distances, a column for each component; `work` has two columns more than
 * was asked for. The visitor may overwrite both. */
typedef void score_visitor(const struct scoring *scoring, const struct tile *tile, double *q,
                           double *work);

/* Visits every row, on every rank. A tile may be visited twice. */
radial_status mixture_score(radial_context *ctx, const radial_mixture *mix, const struct view *view,
                            score_visitor *visit, const void *job, size_t work_count);

#endif
