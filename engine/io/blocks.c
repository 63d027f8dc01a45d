#include "io/blocks.h"

#include "core/parallel.h"

enum {
    BLOCK_BYTES = 256 << 10, /* stays in a core's own cache until it is written */
    BLOCKS_PER_THREAD = 4,   /* that wait for their turn to be written */
    BLOCKS_BETWEEN_POLLS = 64
};

/* Blocks that are in hand together. */
struct batch {
    struct rendering items;
    size_t first; /* block */
    char *buffers;
    size_t room; /* in each buffer */

    size_t block_items, *sizes; /* in order */
    struct output *output;      /* in place */
    size_t start, end;          /* of the items in the file */
};

static void render_block(void *job, size_t index, size_t worker) {
    (void)worker;
    const struct batch *batch = job;
    size_t first = (batch->first + index) * batch->block_items;
    size_t count = min_size(batch->block_items, batch->items.count - first);
    char *to = batch->buffers + index * batch->room;
    batch->sizes[index] = (size_t)(batch->items.render(batch->items.job, first, count, to) - to);
}

static radial_status write_in_order(radial_context *ctx, struct output *output,
                                    struct rendering items, size_t *written) {
    struct batch batch = {items};
    batch.block_items = max_size(1, min_size(items.count, BLOCK_BYTES / items.item_bytes));
    batch.room = batch.block_items * items.item_bytes;
    size_t blocks = (items.count + batch.block_items - 1) / batch.block_items;
    size_t count = min_size(blocks, BLOCKS_PER_THREAD * ctx->threads);
    batch.buffers = pool_raw(ctx, &ctx->scratch, count, batch.room);
    batch.sizes = SCRATCH(ctx, size_t, count);
    TRY(ctx->status);
    for (; batch.first < blocks; batch.first += count) {
        count = min_size(count, blocks - batch.first);
        parallel_for(ctx->threads, count, render_block, &batch);
        for (size_t i = 0; i < count; i++) {
            TRY(output_write(ctx, output, batch.buffers + i * batch.room, batch.sizes[i]));
            if (written)
                *written += batch.sizes[i];
        }
    }
    return RADIAL_OK;
}

/* These blocks start at multiples of their size in the file, which the page cache takes fastest.
 * An item that lies across two is rendered for both. */
static void fill_block(void *job, size_t index, size_t worker) {
    const struct batch *batch = job;
    size_t size = batch->items.item_bytes;
    size_t from = max_size(batch->start, (batch->first + index) * BLOCK_BYTES) - batch->start;
    size_t to = min_size(batch->end, (batch->first + index + 1) * BLOCK_BYTES) - batch->start;
    char *buffer = batch->buffers + worker * batch->room;
    batch->items.render(batch->items.job, from / size, (to - 1) / size + 1 - from / size, buffer);
    output_fill(batch->output, buffer + from % size, to - from, batch->start + from);
}

static void write_in_place(radial_context *ctx, struct output *output, struct rendering items,
                           size_t start) {
    struct batch batch = {items, start / BLOCK_BYTES, .output = output, .start = start,
                          .end = start + items.count * items.item_bytes};
    size_t end = (batch.end - 1) / BLOCK_BYTES + 1;
    size_t threads = min_size(ctx->threads, end - batch.first);
    batch.room = (BLOCK_BYTES / items.item_bytes + 2) * items.item_bytes;
    batch.buffers = pool_raw(ctx, &ctx->scratch, threads, batch.room);
    for (; output_check(ctx, output) == RADIAL_OK && batch.first < end;
         batch.first += BLOCKS_BETWEEN_POLLS)
        parallel_for(threads, min_size(BLOCKS_BETWEEN_POLLS, end - batch.first), fill_block,
                     &batch);
}

radial_status write_blocks(radial_context *ctx, struct output *output, struct rendering items,
                           size_t *written) {
    struct pool mark = ctx->scratch;
    size_t size = items.count * items.item_bytes, start = 0;
    if (items.even && !written && size > BLOCK_BYTES && output_reserve(output, size, &start))
        write_in_place(ctx, output, items, start);
    else
        write_in_order(ctx, output, items, written);
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}
