/*
 * What sets each cluster's rows apart from the other rows. A trait's score is, for numbers,
 *   (the cluster's mean - the others' mean) / the standard deviation of all,
 * with the outermost values drawn in first, since one stray would hide every difference;
 * for a level with the shares p and q, Cohen's h = 2 asin sqrt p - 2 asin sqrt q. By chance,
 * either has the variance 1 / n + 1 / m, for n rows in the cluster and m others.
 */
#include "core/options.h"
#include "core/sort.h"
#include "core/value.h"
#include "evaluate/stability.h"
#include "features/schema.h"

enum {
    BATCH_ROWS = 1 << 18,
    MOST_LEVELS = 1024, /* a column with more holds names, which set no cluster apart */
    MOST_TRAITS = 8,
    SAMPLED_ROWS = 2048, /* in which to find... */
    CLIPPED_PART = 100   /* ...the part of the values that is drawn in at each end */
};
#define SMALLEST_TRAIT 0.3 /* between Cohen's small and medium */
#define FEWEST_ERRORS 3.0  /* by which a trait must stand out from chance */

const radial_option radial_describe_option_table[] = {
    OPTION(radial_describe_options, SIZE, resamples, 3, 0, 1000),
    OPTION(radial_describe_options, SEED, seed, 1),
    {0}};

radial_describe_options radial_describe_defaults(void) {
    radial_describe_options options = {0};
    options_reset(radial_describe_option_table, &options);
    return options;
}

struct radial_description {
    struct object object;
    const radial_value *value;
};

/* A column's sums for each cluster, and then for all: the weight of its cells, followed by that
 * of each level, or by sums of its numbers less `origin`: as they are, then clipped. */
enum { WEIGHT, SUM, CLIPPED, SQUARES, FIRST_LEVEL = 1 };
struct census {
    const struct column *column;
    size_t width;
    double *sums;
    bool is_date; /* its numbers are days from 1970 */
    double origin, low, high;
};

struct survey {
    size_t k, count;
    struct census *columns;
    size_t *rows;    /* k + 1 */
    double *weights; /* k + 1 */
};

struct trait {
    const struct census *census;
    const char *level;
    double value, overall, score;
};

/* NULL unless the mixture has the column among its numbers and dates. */
static const radial_field *field_named(const radial_mixture *mix, const char *name) {
    size_t count = 0;
    const radial_field *fields = radial_mixture_inputs(mix, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(fields[i].name, name) == 0)
            return &fields[i];
    return NULL;
}

/* Where nearly all values are one, the few others are the point, and nothing is clipped. */
static radial_status find_limits(radial_context *ctx, size_t rows, struct census *census) {
    struct pool mark = ctx->scratch;
    size_t sampled = min_size(rows, SAMPLED_ROWS);
    struct keyed *values = SCRATCH(ctx, struct keyed, sampled);
    size_t count = 0;
    TRY(ctx->status);
    for (size_t run = 0; run < sampled; run++) {
        values[count].key = column_number(census->column, sampled_row(rows, sampled, run, 0));
        count += isfinite(values[count].key) != 0;
    }
    TRY(sort_keyed(ctx, values, count));
    size_t outer = count / CLIPPED_PART;
    bool clips = outer > 0 && values[outer].key < values[count - 1 - outer].key;
    census->origin = count > 0 ? values[count / 2].key : 0;
    census->low = clips ? values[outer].key - census->origin : -INFINITY;
    census->high = clips ? values[count - 1 - outer].key - census->origin : INFINITY;
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

/* Texts describe a cluster even where they took no part in finding it. */
static radial_status survey_new(radial_context *ctx, const radial_mixture *mix,
                                const radial_dataset *data, struct survey *out) {
    size_t k = radial_mixture_get(mix).k;
    size_t inputs = data->roles[RADIAL_INPUT].count;
    *out = (struct survey){k, 0, SCRATCH(ctx, struct census, inputs), SCRATCH(ctx, size_t, k + 1),
                           SCRATCH(ctx, double, k + 1)};
    for (size_t i = 0; i < inputs && ctx->status == RADIAL_OK; i++) {
        const struct column *column = role_column(data, RADIAL_INPUT, i);
        const radial_field *field = field_named(mix, column->name);
        bool is_date = field && field->is_date && !field->ignored;
        if (is_date) {
            struct column *days = SCRATCH(ctx, struct column, 1);
            TRY(ctx->status);
            TRY(field_cells(ctx, field, column, data->rows, days));
            column = days;
        }
        bool is_text = column->type == RADIAL_TEXT;
        if (is_text ? column->levels->count > MOST_LEVELS : field && field->ignored)
            continue;
        size_t width = is_text ? FIRST_LEVEL + column->levels->count : SQUARES + 1;
        struct census *census = &out->columns[out->count++];
        *census = (struct census){column, width, SCRATCH(ctx, double, (k + 1) * width), is_date};
        if (!is_text)
            TRY(find_limits(ctx, data->rows, census));
    }
    return ctx->status;
}

static void add_cells(struct census *census, size_t first, size_t count, const size_t *clusters,
                      const double *weights) {
    double cells[TILE_ROWS];
    column_read(census->column, first, count, cells);
    bool is_text = census->column->type == RADIAL_TEXT;
    for (size_t t = 0; t < count; t++) {
        if (!isfinite(cells[t]))
            continue;
        double *sums = census->sums + clusters[t] * census->width;
        double value = cells[t] - census->origin;
        sums[WEIGHT] += weights[t];
        if (is_text) {
            sums[FIRST_LEVEL + (size_t)cells[t]] += weights[t];
        } else {
            sums[SUM] += weights[t] * value;
            value = value < census->low ? census->low : value > census->high ? census->high : value;
            sums[CLIPPED] += weights[t] * value;
            sums[SQUARES] += weights[t] * value * value;
        }
    }
}

static radial_status survey_rows(radial_context *ctx, const radial_mixture *mix,
                                 const radial_dataset *data, struct survey *survey) {
    struct view weighed;
    size_t k = survey->k;
    size_t *assigned = SCRATCH(ctx, size_t, min_size(BATCH_ROWS, data->rows));
    TRY(rows_weigh(ctx, data, &weighed));
    for (size_t first = 0; first < data->rows; first += TILE_ROWS) {
        if (first % BATCH_ROWS == 0)
            TRY(assign_rows(ctx, mix, data, first, min_size(BATCH_ROWS, data->rows - first),
                            assigned));
        const size_t *clusters = assigned + first % BATCH_ROWS;
        size_t count = min_size(TILE_ROWS, data->rows - first);
        double weights[TILE_ROWS];
        rows_weights(&weighed, first, count, weights);
        for (size_t t = 0; t < count; t++) {
            survey->rows[clusters[t]]++;
            survey->weights[clusters[t]] += weights[t];
        }
        for (size_t i = 0; i < survey->count; i++)
            add_cells(&survey->columns[i], first, count, clusters, weights);
        TRY(check_cancelled(ctx));
    }
    survey->rows[k] = data->rows;
    for (size_t j = 0; j < k; j++) {
        survey->weights[k] += survey->weights[j];
        for (struct census *c = survey->columns; c < survey->columns + survey->count; c++)
            for (size_t i = 0; i < c->width; i++)
                c->sums[k * c->width + i] += c->sums[j * c->width + i];
    }
    return RADIAL_OK;
}

static double arcsine_scale(double share) {
    return 2 * asin(sqrt(fmin(fmax(share, 0), 1)));
}

/* Of a text column, the level that the cluster has most in excess. The score is 0 if too weak. */
static struct trait find_trait(const struct census *census, size_t cluster, size_t k) {
    const double *own = census->sums + cluster * census->width;
    const double *all = census->sums + k * census->width;
    double others = all[WEIGHT] - own[WEIGHT];
    struct trait trait = {census};
    if (own[WEIGHT] <= 0 || others <= 0)
        return trait;
    if (census->column->type != RADIAL_TEXT) {
        double mean = all[CLIPPED] / all[WEIGHT];
        double sd = sqrt(all[SQUARES] / all[WEIGHT] - mean * mean);
        trait.value = census->origin + own[SUM] / own[WEIGHT];
        trait.overall = census->origin + all[SUM] / all[WEIGHT];
        double difference = own[CLIPPED] / own[WEIGHT] - (all[CLIPPED] - own[CLIPPED]) / others;
        trait.score = sd > 0 ? difference / sd : 0;
    }
    for (size_t i = FIRST_LEVEL; census->column->type == RADIAL_TEXT && i < census->width; i++) {
        double share = own[i] / own[WEIGHT];
        double score = arcsine_scale(share) - arcsine_scale((all[i] - own[i]) / others);
        if (score > trait.score)
            trait = (struct trait){census, census->column->levels->texts[i - FIRST_LEVEL], share,
                                   all[i] / all[WEIGHT], score};
    }
    double by_chance = sqrt(1 / own[WEIGHT] + 1 / others);
    if (!(fabs(trait.score) >= fmax(SMALLEST_TRAIT, FEWEST_ERRORS * by_chance)))
        trait.score = 0;
    return trait;
}

static radial_status add_traits(struct branch list, const struct survey *survey, size_t cluster) {
    radial_context *ctx = list.ctx;
    struct pool mark = ctx->scratch;
    struct keyed *order = SCRATCH(ctx, struct keyed, survey->count);
    TRY(ctx->status);
    for (size_t i = 0; i < survey->count; i++) {
        double score = find_trait(&survey->columns[i], cluster, survey->k).score;
        order[i] = (struct keyed){-fabs(score), .index = i};
    }
    TRY(sort_keyed(ctx, order, survey->count));
    for (size_t i = 0; i < min_size(survey->count, MOST_TRAITS) && order[i].key < 0; i++) {
        struct trait trait = find_trait(&survey->columns[order[i].index], cluster, survey->k);
        struct branch record = add_record(list, NULL);
        add_text(record, "column", trait.census->column->name);
        if (trait.level)
            add_text(record, "level", trait.level);
        if (trait.census->is_date)
            add_flag(record, "is_date", true);
        add_number(record, "value", trait.value);
        add_number(record, "overall", trait.overall);
        add_number(record, "score", trait.score);
    }
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}

/* Cluster k stands for all the rows. */
static void add_summary(struct branch record, const struct survey *survey, size_t cluster) {
    add_count(record, "rows", survey->rows[cluster]);
    add_number(record, "share", survey->weights[cluster] / survey->weights[survey->k]);
    struct branch means = add_record(record, "means");
    for (const struct census *c = survey->columns; c < survey->columns + survey->count; c++) {
        const double *sums = c->sums + cluster * c->width;
        if (c->column->type != RADIAL_TEXT && !c->is_date && sums[WEIGHT] > 0)
            add_number(means, c->column->name, c->origin + sums[SUM] / sums[WEIGHT]);
    }
}

static radial_status describe(radial_context *ctx, const radial_mixture *mix,
                              const radial_dataset *data, radial_describe_options options,
                              radial_description **out) {
    struct survey survey;
    TRY(options_check(ctx, radial_describe_option_table, &options));
    TRY(survey_new(ctx, mix, data, &survey));
    double *stability = SCRATCH(ctx, double, survey.k);
    radial_description *description = *out = object_new(ctx, sizeof *description);
    TRY(survey_rows(ctx, mix, data, &survey));
    TRY(find_stability(ctx, mix, data, options, stability));
    struct branch root = branch_root(ctx, &description->object.pool);
    struct branch clusters = add_list(root, "clusters");
    for (size_t j = 0; j < survey.k; j++) {
        struct branch record = add_record(clusters, NULL);
        add_count(record, "cluster", j + 1);
        add_summary(record, &survey, j);
        if (!isnan(stability[j]))
            add_number(record, "stability", stability[j]);
        TRY(add_traits(add_list(record, "traits"), &survey, j));
    }
    add_summary(add_record(root, "overall"), &survey, survey.k);
    description->value = root.value;
    return ctx->status;
}

radial_status radial_mixture_describe(radial_context *ctx, const radial_mixture *mix,
                                      const radial_dataset *data,
                                      const radial_describe_options *options,
                                      radial_description **out) {
    radial_describe_options chosen = options ? *options : radial_describe_defaults();
    return CALL_MAKING(ctx, out, describe(ctx, mix, data, chosen, out));
}

const radial_value *radial_description_get(const radial_description *description) {
    return description->value;
}

void radial_description_release(radial_description *description) {
    object_release(description);
}
