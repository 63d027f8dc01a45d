#include "data/origin.h"

#include "data/dataset.h"

#include <string.h>

radial_status line_index_start_run(radial_context *ctx, struct line_index *index, size_t row,
                                   size_t line) {
    if (index->count == index->capacity) {
        size_t capacity = 2 * index->capacity + 4;
        struct line_run *runs = pool_raw(ctx, &index->object.pool, capacity, sizeof *runs);
        TRY(ctx->status);
        if (index->count > 0)
            memcpy(runs, index->runs, index->count * sizeof *runs);
        index->runs = runs;
        index->capacity = capacity;
    }
    index->runs[index->count++] = (struct line_run){row, line};
    return RADIAL_OK;
}

struct origin *origin_new(radial_context *ctx, struct column *column) {
    struct object *storage = (struct object *)column->storage;
    struct origin *origin = storage ? NEW(ctx, &storage->pool, struct origin, 1) : NULL;
    if (origin)
        origin->cells = column->cells;
    column->origin = origin;
    return origin;
}

size_t column_line(const struct column *column, size_t row) {
    if (!column->origin || !column->origin->lines)
        return 0;
    size_t place = origin_place(column, row);
    const struct line_run *run = column->origin->lines->runs;
    for (size_t count = column->origin->lines->count; count > 1; count -= count / 2)
        run += run[count / 2].row <= place ? count / 2 : 0;
    return run->line + place - run->row;
}

size_t radial_row_line(const radial_dataset *data, size_t row) {
    size_t line = 0;
    for (size_t i = 0; i < data->count && line == 0; i++)
        line = column_line(&data->columns[i], row);
    return line;
}
