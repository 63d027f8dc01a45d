/* Bringing a table's text columns into its mixture. */
#ifndef MIXTURE_TEXT_TEXT_H
#define MIXTURE_TEXT_TEXT_H

#include "mixture/job.h"
#include "mixture/text/rows.h"

struct text_columns {
    size_t count;
    const struct column **columns;
    radial_category *categories; /* set by fit_text */
};

/* `c` is what the numbers alone gave, or the job's `init`, and becomes the result. */
radial_status fit_text(struct mixture_job *job, struct text_columns *texts, struct components *c);

#endif
