#include "features/guard.h"

#include "features/gross.h"

enum {
    MISSING_FOR_A_FLAG = 10, /* or in a small table a twentieth of the rows, and at least 3 */
    NAMED_CELLS = 3,
    FAR_RANGES = 4 /* beyond the training rows, a new cell is more likely a slip than a fact */
};

static const double MOST_SKEW = 1e3; /* the range on one side of the mean, over that on the other */

bool deserves_a_flag(size_t rows, size_t missing) {
    return missing >= min_size(MISSING_FOR_A_FLAG, max_size(3, rows / 20));
}

/* The cells that count as missing although they are not, gathered into one note. */
struct suspects {
    const char *places, *column;
    size_t named, count;
};

static void suspect(radial_context *ctx, const struct column *column, size_t row, size_t count,
                    struct suspects *s) {
    s->column = s->count == 0 ? column->name : NULL;
    s->count += count;
    if (s->named == NAMED_CELLS || ctx->status != RADIAL_OK)
        return;
    s->places = pool_format(ctx, &ctx->scratch, "%s%s%s", s->named ? s->places : "",
                            s->named ? "; " : "", cell_place(ctx, column, row));
    s->named++;
}

static void note_suspects(struct fit *fit, const char *code, const char *why, struct suspects s) {
    if (s.places)
        fit_note(fit, code, s.column,
                 s.count > s.named ? "%s, and taken as missing: %s; and %zu more"
                                   : "%s, and taken as missing: %s",
                 why, s.places, s.count - s.named);
}

static radial_status find_gross_numbers(radial_context *ctx, const struct training_table *table,
                                        size_t i, struct profile profile, struct gross *out) {
    struct pool mark = ctx->scratch;
    struct view numbers = {table->data->rows, 1, 0, &table->numbers[i]};
    if (table->numbers[i].lookup)
        TRY(view_gather(ctx, &numbers, NULL, numbers.rows, &numbers));
    TRY(find_gross(ctx, numbers.features->column, numbers.rows, profile.min, profile.max, out));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status guard_fields(struct fit *fit, const struct training_table *table,
                           const struct survey *surveys, bool adds_flags, bool *changed) {
    radial_context *ctx = fit->ctx;
    struct suspects far = {0}, undated = {0};
    size_t d = table->view.inputs;
    for (size_t i = 0, a = 0; i < table->inputs.count;
         a += field_width(&table->inputs.fields[i++])) {
        radial_field *field = &table->inputs.fields[i];
        struct gross gross = {0};
        if (field->ignored)
            continue;
        const struct column *column =
            surveys ? role_column(table->data, RADIAL_INPUT, i) : table->numbers[i].column;
        struct profile profile = table->profiles[a];
        if (field_term(field, 0).kind == TERM_NUMBER && profile_varies(&profile))
            TRY(find_gross_numbers(ctx, table, i, profile, &gross));
        if (surveys && surveys[i].dates.unread > 0)
            suspect(ctx, column, surveys[i].dates.first_unread, surveys[i].dates.unread, &undated);
        bool gets_flag = adds_flags && d < RADIAL_MAX_INPUTS &&
                         deserves_a_flag(table->data->rows, profile.missing + gross.count);
        struct radial_encoding *encoding =
            gets_flag || gross.count ? encoding_open(ctx, field) : NULL;
        if (encoding && gross.count > 0) {
            encoding->low = fmax(encoding->low, gross.low);
            encoding->high = fmin(encoding->high, gross.high);
            suspect(ctx, column, gross.first_row, gross.count, &far);
        }
        if (gets_flag)
            encoding_add(encoding, TERM_MISSING, 0);
        d += gets_flag;
        *changed |= encoding != NULL;
    }
    note_suspects(fit, "gross_values", "far beyond all other values", far);
    note_suspects(fit, "not_dates", "not a date", undated);
    return ctx->status;
}

/* A long tail gets more room, since its next record may be many times its last. Rounded outwards,
 * so that a saved model gives no row's value away. */
radial_status mark_far(radial_context *ctx, const struct training_table *table, bool gives_reach) {
    for (struct walk w = walk_first(table->inputs); walk_goes_on(w); walk_next(&w)) {
        const struct profile *p = &table->profiles[w.first];
        if (w.field->ignored || field_term(w.field, 0).kind != TERM_NUMBER || !profile_varies(p) ||
            !isfinite(p->variance))
            continue;
        double range = p->max - p->min, step = ldexp(1, ilogb(range));
        double skew =
            sqrt(fmin(fmax((p->max - p->mean) / (p->mean - p->min), 1 / MOST_SKEW), MOST_SKEW));
        double below = step * floor((p->min - FAR_RANGES * range * fmax(1, 1 / skew)) / step);
        double above = step * ceil((p->max + FAR_RANGES * range * fmax(1, skew)) / step);
        bool is_marked = field_has_far(w.field); /* by the model that is continued */
        w.field->far_below = is_marked ? fmin(below, w.field->far_below) : below;
        w.field->far_above = is_marked ? fmax(above, w.field->far_above) : above;
        struct radial_encoding *encoding =
            gives_reach && field_has_far(w.field) ? encoding_open(ctx, w.field) : NULL;
        if (encoding)
            encoding->parameters[0] = REACH_OF_A_LINE;
    }
    return ctx->status;
}

bool set_reach(struct schema inputs, enum reach reach) {
    bool found = false;
    for (radial_field *field = inputs.fields; field < inputs.fields + inputs.count; field++) {
        struct radial_encoding *encoding = (struct radial_encoding *)field->encoding;
        if (encoding && encoding->kinds[0] == TERM_NUMBER && encoding->parameters[0] > 0) {
            encoding->parameters[0] = reach;
            found = true;
        }
    }
    return found;
}
