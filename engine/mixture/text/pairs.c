#include "mixture/text/pairs.h"

#include "core/argmax.h"
#include "core/random.h"

struct coded {
    uint16_t *codes; /* 0 where missing */
    size_t count;    /* of codes */
    double entropy;  /* over all rows, as are the other measures here */
};

struct screening {
    size_t rows;
    size_t *list, *permutation;
    double *weights;
    double *table, *margins; /* clear between uses */
};

/* Returns the sum of n ln n over the cells that the rows fall in, and clears them. */
static double drain(double *cells, const uint32_t *places, size_t count, size_t *filled) {
    double sum = 0;
    for (size_t t = 0; t < count; t++) {
        double n = cells[places[t]];
        if (n > 0) {
            sum += n * log(n);
            ++*filled;
            cells[places[t]] = 0;
        }
    }
    return sum;
}

/* Over the rows that have both cells; `order` permutes those of b. Sets the degrees of freedom. */
static double information(const struct screening *s, const struct coded *a, const struct coded *b,
                          const size_t *order, double *freedom) {
    uint32_t cells[MOST_SCREENED_ROWS];
    size_t count = 0;
    double total = 0;
    double *across = s->margins + a->count;
    for (size_t t = 0; t < s->rows; t++) {
        size_t first = a->codes[t];
        size_t second = b->codes[order ? order[t] : t];
        if (!first || !second)
            continue;
        cells[count] = (uint32_t)(first * b->count + second);
        s->table[cells[count++]] += s->weights[t];
        s->margins[first] += s->weights[t];
        across[second] += s->weights[t];
        total += s->weights[t];
    }
    size_t filled = 0;
    double sum = drain(s->table, cells, count, &filled) + (total > 0 ? total * log(total) : 0);
    *freedom = (double)filled + 1;
    for (double *n = s->margins; n < across + b->count; *n++ = 0)
        if (*n > 0) {
            sum -= *n * log(*n);
            --*freedom;
        }
    return sum;
}

struct pair {
    double excess; /* of information over chance */
    bool significant;
    double explained[2]; /* the part of each column's entropy beyond chance */
};

/* Under independence each of the two informations has variance freedom / 2. */
static struct pair measure_pair(const struct screening *s, const struct coded *a,
                                const struct coded *b) {
    double freedom = 0;
    double own = information(s, a, b, NULL, &freedom);
    double chance = information(s, a, b, s->permutation, &freedom);
    struct pair pair = {own - chance, own - chance > 2.5 * sqrt(fmax(freedom, 1)) + 2};
    pair.explained[0] = pair.significant ? pair.excess / (a->entropy - chance) : 0;
    pair.explained[1] = pair.significant ? pair.excess / (b->entropy - chance) : 0;
    return pair;
}

static void code_text(const struct screening *s, const struct mixed_rows *rows, size_t text,
                      struct coded *out) {
    double freedom = 0;
    out->count = rows->first_slots[text + 1] - rows->first_slots[text] + 1;
    for (size_t t = 0; t < s->rows; t++) {
        uint32_t slot = rows->slots[s->list[t] * rows->texts + text];
        out->codes[t] = (uint16_t)(slot == MISSING_SLOT ? 0 : slot - rows->first_slots[text] + 1);
    }
    out->entropy = information(s, out, out, NULL, &freedom);
}

static void code_number(const struct screening *s, const double *scores, size_t bins,
                        struct coded *out) {
    out->count = bins + 1;
    out->entropy = INFINITY;
    for (size_t t = 0; t < s->rows; t++) {
        double quantile = erfc(-scores[s->list[t]] * M_SQRT1_2) / 2;
        out->codes[t] = (uint16_t)(1 + min_size((size_t)(quantile * (double)bins), bins - 1));
    }
}

static radial_status screening_new(radial_context *ctx, const struct mixed_rows *rows, size_t texts,
                                   uint64_t seed, struct screening *s, struct coded **coded) {
    size_t affordable = CELL_BUDGET / (texts * (texts + 2 * rows->view.inputs));
    size_t n = min_size(rows->view.rows,
                        min_size(MOST_SCREENED_ROWS, max_size(LEAST_SCREENED_ROWS, affordable)));
    size_t widest = FINE_BINS + 1;
    for (size_t text = 0; text < texts; text++)
        widest = max_size(widest, rows->first_slots[text + 1] - rows->first_slots[text] + 1);
    *s = (struct screening){n,
                            SCRATCH(ctx, size_t, n),
                            SCRATCH(ctx, size_t, n),
                            SCRATCH(ctx, double, n),
                            SCRATCH(ctx, double, (widest * widest)),
                            SCRATCH(ctx, double, 2 * widest)};
    *coded = SCRATCH(ctx, struct coded, texts + 2);
    uint16_t *codes = SCRATCH(ctx, uint16_t, (texts + 2) * n);
    TRY(ctx->status);
    struct random random = random_stream(seed, n);
    random_order(&random, s->permutation, n);
    for (size_t t = 0; t < n; t++) {
        s->list[t] = t * rows->view.rows / n;
        s->weights[t] = gathered_weight(&rows->view, s->list[t]);
    }
    for (size_t i = 0; i < texts + 2; i++) {
        (*coded)[i].codes = codes + i * n;
        if (i < texts)
            code_text(s, rows, i, &(*coded)[i]);
    }
    return RADIAL_OK;
}

/* What is known of a text column. */
struct standing {
    size_t twins; /* the texts that it restates, or that restate it */
    bool muted, related, is_band;
};

/* Of two texts of which one restates the other, the one that says more stays. But a division that
 * many repeat is a cluster. */
static void relate_texts(const struct screening *s, const struct coded *coded, size_t texts,
                         bool mute_derived, struct pair *pairs, struct standing *standings) {
    for (size_t a = 0; a < texts; a++)
        for (size_t b = 0; b < a; b++) {
            struct pair pair = pairs[a * texts + b] = measure_pair(s, &coded[a], &coded[b]);
            bool first = pair.explained[0] >= pair.explained[1];
            if (!(mute_derived && pair.explained[!first] > DERIVED))
                continue;
            standings[first ? a : b].muted |= !standings[first ? b : a].muted;
            standings[a].twins++;
            standings[b].twins++;
        }
    for (size_t a = 0; a < texts; a++)
        standings[a].muted &= standings[a].twins <= MOST_TWINS;
}

/* Returns the most that the number tells of any text that is not its band. `coded` ends with room
 * for it. */
static double relate_number(const struct screening *s, struct coded *coded, size_t texts,
                            const double *scores, bool mute_derived, struct standing *standings) {
    double most = 0;
    code_number(s, scores, COARSE_BINS, &coded[texts]);
    for (size_t text = 0; text < texts; text++) {
        struct pair pair = measure_pair(s, &coded[text], &coded[texts]);
        if (mute_derived && pair.explained[0] > DERIVED / 3) {
            code_number(s, scores, FINE_BINS, &coded[texts + 1]);
            standings[text].is_band |=
                measure_pair(s, &coded[text], &coded[texts + 1]).explained[0] > DERIVED;
            standings[text].muted |= standings[text].is_band;
        }
        if (pair.significant && !standings[text].muted) {
            standings[text].related = true;
            most = fmax(most, pair.excess);
        }
    }
    return most;
}

static void keep_numbers(struct view *view, double *informations) {
    size_t kept = 0;
    for (; kept < min_size(view->inputs, MOST_NUMBERS); kept++) {
        size_t best = kept + argmax(informations + kept, view->inputs - kept, 1);
        if (informations[best] == 0)
            break;
        struct feature feature = view->features[best];
        view->features[best] = view->features[kept];
        informations[best] = informations[kept];
        view->features[kept] = feature;
    }
    view->inputs = kept;
}

static struct dependence summarise(const struct screening *s, const struct pair *pairs,
                                   struct standing *standings, size_t texts) {
    struct dependence out = {0};
    double weight = 0;
    for (size_t t = 0; t < s->rows; t++)
        weight += s->weights[t];
    for (size_t a = 0; a < texts; a++)
        for (size_t b = 0; b < a; b++)
            if (pairs[a * texts + b].significant && !standings[a].muted && !standings[b].muted) {
                standings[a].related = standings[b].related = true;
                out.strongest = fmax(out.strongest, pairs[a * texts + b].excess / weight);
            }
    for (size_t text = 0; text < texts; text++)
        out.related_texts += standings[text].related && !standings[text].muted;
    return out;
}

radial_status screen_columns(radial_context *ctx, struct mixed_rows *rows, uint64_t seed,
                             enum muting muting, struct dependence *out) {
    bool mute_derived = muting != MUTE_NONE;
    struct pool mark = ctx->scratch;
    size_t texts = min_size(rows->texts, MOST_PAIRED);
    struct screening s;
    struct coded *coded = NULL;
    struct pair *pairs = SCRATCH(ctx, struct pair, (texts * texts));
    struct standing *standings = SCRATCH(ctx, struct standing, texts);
    double *informations = SCRATCH(ctx, double, rows->view.inputs);
    TRY(screening_new(ctx, rows, texts, seed, &s, &coded));
    relate_texts(&s, coded, texts, mute_derived, pairs, standings);
    for (size_t a = 0; a < rows->view.inputs && !ctx->cancelled; a++)
        informations[a] = relate_number(&s, coded, texts, gathered_cells(&rows->view, a),
                                        mute_derived, standings);
    keep_numbers(&rows->view, informations);
    *out = summarise(&s, pairs, standings, texts);
    if (muting == MUTE_UNLESS_ALONE && out->strongest < FAINT) {
        for (size_t text = 0; text < texts; text++)
            standings[text].muted = standings[text].is_band;
        *out = summarise(&s, pairs, standings, texts);
    }
    out->related_texts += rows->texts - texts;
    for (size_t text = 0; text < texts; text++) {
        for (size_t t = 0; standings[text].muted && t < rows->view.rows; t++)
            rows->slots[t * rows->texts + text] = MISSING_SLOT;
    }
    pool_rewind(&ctx->scratch, mark);
    return check_cancelled(ctx);
}
