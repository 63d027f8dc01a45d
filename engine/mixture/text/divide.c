#include "mixture/text/divide.h"

#include "mixture/text/family.h"

#include <string.h>

static size_t member_count(const struct classes *c) {
    return c->k - c->gaussians.background;
}

size_t classes_cluster_count(const struct classes *c) {
    size_t count = 0;
    for (size_t j = 0; j < member_count(c); j++)
        count = max_size(count, c->gaussians.clusters[j] + 1);
    return count;
}

static void copy_gaussian(struct components *to, size_t j, const struct components *from,
                          size_t i) {
    to->weights[j] = from->weights[i];
    memcpy(to->means + j * to->d, from->means + i * to->d, to->d * sizeof(double));
    memcpy(covariance_of(to, j), covariance_of(from, i), covariance_size(to) * sizeof(double));
}

/* Sized like `like`, but for the number of components. */
static radial_status anchored_new(radial_context *ctx, const struct mixed_rows *rows, size_t k,
                                  const struct components *like, struct classes *out) {
    TRY(classes_new(ctx, rows, k, &anchored_family, like->diagonal, out));
    out->gaussians.background = like->background;
    out->gaussians.clusters = SCRATCH(ctx, size_t, k);
    out->tables = SCRATCH(ctx, size_t, k);
    out->moves = SCRATCH(ctx, bool, k);
    out->anchors = out->gaussians;
    return components_allocate(ctx, &ctx->scratch, &out->anchors);
}

radial_status classes_anchor(radial_context *ctx, const struct mixed_rows *rows,
                             const struct components *anchors, const double *floors, bool moving,
                             struct classes *out) {
    size_t k = anchors->k;
    size_t *numbers = SCRATCH(ctx, size_t, k); /* of the anchors' clusters here, from 1 */
    size_t *firsts = SCRATCH(ctx, size_t, k);
    TRY(anchored_new(ctx, rows, k, anchors, out));
    out->floors = floors;
    for (size_t j = 0, count = 0; j < k; j++) {
        copy_gaussian(&out->gaussians, j, anchors, j);
        copy_gaussian(&out->anchors, j, anchors, j);
        out->moves[j] = moving;
        out->tables[j] = j;
        if (j == member_count(out))
            break;
        size_t cluster = anchors->clusters ? anchors->clusters[j] : j;
        if (!numbers[cluster]) {
            numbers[cluster] = ++count;
            firsts[cluster] = j;
        }
        out->gaussians.clusters[j] = numbers[cluster] - 1;
        out->tables[j] = firsts[cluster];
    }
    return RADIAL_OK;
}

/* A cluster, or the background, and the classes found in its rows. */
struct part {
    size_t *list, count, gaussians;
    struct class_result found;
    size_t stride; /* of their responsibilities */
};

struct division {
    const struct classes *old;
    double *r; /* the responsibilities of its components */
    size_t part_count;
    struct part *parts;
};

static size_t part_of(const struct division *v, size_t j) {
    return j < member_count(v->old) ? v->old->gaussians.clusters[j] : v->part_count - 1;
}

static radial_status list_parts(radial_context *ctx, struct classes *c, struct division *v) {
    size_t stride = responsibility_stride(c->rows);
    size_t count = classes_cluster_count(c) + c->gaussians.background;
    *v = (struct division){c, SCRATCH(ctx, double, (c->k * stride)), count,
                           SCRATCH(ctx, struct part, count)};
    double *sums = SCRATCH(ctx, double, (count * stride));
    size_t *list = SCRATCH(ctx, size_t, stride);
    TRY(classes_expect(ctx, c, v->r));
    for (size_t j = 0; j < c->k; j++) {
        v->parts[part_of(v, j)].gaussians++;
        for (size_t t = 0; t < stride; t++)
            sums[part_of(v, j) * stride + t] += v->r[j * stride + t];
    }
    for (struct part *part = v->parts; part < v->parts + count; list += part++->count) {
        part->list = list;
        part->count = rows_of_class(c->rows, sums, count, (size_t)(part - v->parts), list);
        part->found.k = 1;
    }
    return RADIAL_OK;
}

/* About how many columns repeat the clusters: the numbers, and the text's evidence over H. */
static radial_status measure_redundancy(radial_context *ctx, struct classes *c, double *out) {
    struct classes pooled = *c;
    struct classes one;
    double *counts = SCRATCH(ctx, double, c->k);
    double apart = 0;
    double together = 0;
    TRY(classes_new(ctx, c->rows, 1, NULL, true, &one));
    TRY(classes_expect(ctx, &one, NULL));
    TRY(classes_log_evidence(ctx, &one, &together));
    pooled.strengths = one.strengths;
    TRY(classes_log_evidence(ctx, &pooled, &apart));
    for (size_t j = 0; j < c->k; j++)
        counts[c->tables[j]] += c->counts[j];
    pooled.counts = counts;
    *out = 1 + (apart - together) / classes_label_entropy(&pooled);
    return RADIAL_OK;
}

static radial_status search_parts(struct mixture_job *job, struct class_goal goal,
                                  const struct division *v, size_t *added) {
    size_t clusters = classes_cluster_count(v->old);
    size_t room = goal.clusters ? goal.most - clusters : SIZE_MAX - 1;
    *added = 0;
    for (struct part *part = v->parts; part < v->parts + clusters; part++) {
        struct mixed_rows rows;
        bool idle = part->count < LEAST_DIVIDED_ROWS || room == *added || job->fit.stopped ||
                    (!goal.clusters && part->gaussians > MOST_REFINED);
        if (idle && goal.least == 1)
            continue;
        goal.shaped = part->gaussians > 1;
        goal.most = min_size(room - *added + 1, goal.clusters ? MOST_CLASSES : MOST_SUBCLASSES);
        goal.most = max_size(goal.most, goal.least);
        TRY(mixed_rows_gather(job->fit.ctx, v->old->rows, part->list, part->count, &rows));
        TRY(search_classes(job, &rows, goal, &part->found));
        part->stride = responsibility_stride(&rows);
        *added += part->found.k - 1;
    }
    return RADIAL_OK;
}

/* Component j's responsibilities within one class of its cluster. Returns their weighted sum. */
static double cross(const struct division *v, size_t j, size_t class, double *out) {
    const struct mixed_rows *rows = v->old->rows;
    const struct part *part = &v->parts[part_of(v, j)];
    size_t stride = responsibility_stride(rows);
    const double *r = v->r + j * stride;
    double sum = 0;
    memcpy(out, r, stride * sizeof *out);
    if (part->found.k == 1)
        return v->old->counts[j];
    memset(out, 0, stride * sizeof *out);
    for (size_t i = 0; i < part->count; i++) {
        size_t t = part->list[i];
        out[t] = r[t] * part->found.responsibilities[class * part->stride + i];
        sum += out[t] * gathered_weight(&rows->view, t);
    }
    return sum;
}

/* A component of the divided mixture. */
struct piece {
    size_t gaussian, class, cluster, table;
    double rows;
};

/* Every class keeps at least its largest piece. */
static size_t list_pieces(const struct division *v, bool as_clusters, double *work,
                          struct piece *pieces) {
    size_t count = 0;
    for (size_t p = 0, cluster = 0; p < v->part_count; p++, cluster += !as_clusters)
        for (size_t class = 0; class < v->parts[p].found.k; class ++, cluster += as_clusters) {
            size_t first = count;
            struct piece largest = {.rows = -1};
            for (size_t j = 0; j < v->old->k; j++) {
                if (part_of(v, j) != p)
                    continue;
                struct piece piece = {j, class, cluster, first, cross(v, j, class, work)};
                largest = piece.rows > largest.rows ? piece : largest;
                if (v->parts[p].found.k == 1 || piece.rows >= LEAST_PIECE_ROWS)
                    pieces[count++] = piece;
            }
            if (count == first)
                pieces[count++] = largest;
        }
    return count;
}

static radial_status assemble(radial_context *ctx, const struct division *v, bool as_clusters,
                              bool supported, struct classes *out) {
    const struct classes *old = v->old;
    size_t stride = responsibility_stride(old->rows);
    size_t most = 0;
    for (size_t p = 0; p < v->part_count; p++)
        most += v->parts[p].gaussians * v->parts[p].found.k;
    struct piece *pieces = SCRATCH(ctx, struct piece, most);
    double *r = SCRATCH(ctx, double, stride);
    TRY(ctx->status);
    size_t k = list_pieces(v, as_clusters, r, pieces);
    r = SCRATCH(ctx, double, (k * stride));
    TRY(anchored_new(ctx, old->rows, k, &old->gaussians, out));
    out->floors = old->floors;
    double total = 0;
    for (size_t j = 0; j < k; j++) {
        size_t from = pieces[j].gaussian;
        bool divided = v->parts[part_of(v, from)].found.k > 1;
        copy_gaussian(&out->gaussians, j, &old->gaussians, from);
        copy_gaussian(&out->anchors, j, divided ? &old->gaussians : &old->anchors, from);
        cross(v, from, pieces[j].class, r + j * stride);
        out->moves[j] = divided || old->moves[from];
        out->tables[j] = pieces[j].table;
        out->gaussians.clusters[j] = pieces[j].cluster;
        if (divided)
            out->gaussians.weights[j] = fmax(pieces[j].rows, 1e-9) / old->rows->view.weight;
        total += out->gaussians.weights[j];
    }
    for (size_t j = 0; j < k; j++)
        out->gaussians.weights[j] /= total;
    double evidence = 0;
    TRY(classes_gather(ctx, out, r));
    if (supported) /* or every column would be found irrelevant, and the classes alike */
        TRY(classes_log_evidence(ctx, out, &evidence));
    return classes_estimate(ctx, out);
}

radial_status classes_divide(struct mixture_job *job, struct class_goal goal, struct classes *c,
                             bool *supported) {
    radial_context *ctx = job->fit.ctx;
    struct division v;
    struct classes divided;
    size_t added = 0;
    TRY(list_parts(ctx, c, &v));
    if (goal.clusters && classes_cluster_count(c) > 1)
        TRY(measure_redundancy(ctx, c, &goal.redundancy));
    TRY(search_parts(job, goal, &v, &added));
    *supported = false;
    for (size_t p = 0; p < v.part_count; p++)
        *supported |= v.parts[p].found.supported;
    if (added == 0)
        return RADIAL_OK;
    TRY(assemble(ctx, &v, goal.clusters, *supported, &divided));
    *c = divided;
    return RADIAL_OK;
}
