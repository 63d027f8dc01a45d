/* The E-step. */
#ifndef MIXTURE_EXPECT_H
#define MIXTURE_EXPECT_H

#include "data/view.h"
#include "mixture/moments.h"

/* One sweep: shares the rows among the components, and fills `out`, made by moments_new. */
radial_status expect(radial_context *ctx, const struct view *view, const struct components *c,
                     struct moments *out);

#endif
