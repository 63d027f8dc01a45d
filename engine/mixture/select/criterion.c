#include "mixture/select/criterion.h"

#include "core/options.h"

static const struct criterion criteria[] = {
    {"harmony", .seeks_clusters = true},
    {"bic", .per_parameter_log_rows = 0.5},
    {"aic", .per_parameter = 1},
    {"icl", .per_parameter_log_rows = 0.5, .per_entropy = 1},
};

radial_status criterion_choose(radial_context *ctx, const char *name,
                               const struct criterion **out) {
    size_t index = 0;
    if (name)
        TRY(CHOOSE(ctx, "criterion", name, criteria, &index));
    *out = &criteria[index];
    return RADIAL_OK;
}

double criterion_cost(const struct criterion *criterion, size_t parameters, double rows) {
    return (double)parameters *
           (criterion->per_parameter + criterion->per_parameter_log_rows * log(rows));
}

double criterion_report(const struct criterion *criterion, double score, double rows) {
    return criterion->seeks_clusters ? score / rows : -2 * score;
}
