#include "rbf/interpolate/deadline.h"

#include <math.h>

/* The share leaves time to free the memory within 1.5 times the limit. The seconds let a small
 * problem be solved once, whatever the limit. */
static const double GRACE_SHARE = 0.3, GRACE_SECONDS = 0.25;

static bool is_late(const struct fit *fit, double seconds_ahead) {
    double limit = fit->options.time_limit;
    return isfinite(limit) && radial_clock() + seconds_ahead - fit->started >
                                  limit + fmax(GRACE_SHARE * limit, GRACE_SECONDS);
}

bool deadline_passed(const struct fit *fit) {
    return fit->ctx->cancelled || is_late(fit, 0);
}

radial_status deadline_reserve(struct fit *fit, double seconds) {
    const radial_ranks *ranks = &fit->ctx->ranks;
    TRY(fit_poll(fit));
    double late = is_late(fit, seconds);
    if (ranks->count > 1 && isfinite(fit->options.time_limit))
        ranks->all_reduce(ranks->user, &late, 1);
    if (late > 0)
        return fail_because(
            fit->ctx, "time_limit", NULL,
            "option 'time_limit' leaves too little time to put a unit on every row: "
            "raise it, or fit to fewer rows");
    return RADIAL_OK;
}

radial_status deadline_poll(struct fit *fit) {
    return deadline_reserve(fit, 0);
}

bool choosing_is_over(const struct fit *fit) {
    return fit->stopped || fit->iterations >= fit_iterations(fit, SIZE_MAX);
}
