#include "io/csv/blocks.h"

#include "core/parallel.h"

enum { BLOCK_BYTES = 256 << 10, BLOCKS_PER_THREAD = 4 };

struct batch {
    struct rendering items;
    size_t first, block_items, block_size;
    char *bytes;
    size_t *sizes;
};

static void render_block(void *job, size_t block, size_t worker) {
    (void)worker;
    const struct batch *batch = job;
    size_t first = batch->first + block * batch->block_items;
    size_t count = min_size(batch->block_items, batch->items.count - first);
    char *to = batch->bytes + block * batch->block_size;
    batch->sizes[block] = (size_t)(batch->items.render(batch->items.job, first, count, to) - to);
}

/* Full blocks adjoin the next and go out with it, since the system takes long writes faster. */
static radial_status write_batch(radial_context *ctx, struct output *output,
                                 const struct batch *batch, size_t blocks, size_t *written) {
    for (size_t i = 0, start = 0; i < blocks; i++) {
        if (batch->sizes[i] == batch->block_size && i + 1 < blocks)
            continue;
        size_t size = i * batch->block_size + batch->sizes[i] - start;
        TRY(output_write(ctx, output, batch->bytes + start, size));
        if (written)
            *written += size;
        start = (i + 1) * batch->block_size;
    }
    return RADIAL_OK;
}

struct filling {
    struct batch batch;
    struct output *output;
    char *ready; /* the batch before */
    size_t ready_size, offset;
};

static void write_or_render(void *job, size_t task, size_t worker) {
    struct filling *filling = job;
    if (task == 0)
        output_fill(filling->output, filling->ready, filling->ready_size, filling->offset);
    else
        render_block(&filling->batch, task - 1, worker);
}

/* Where a batch is one run of bytes, a thread writes it while the others render the next. */
static radial_status fill_blocks(radial_context *ctx, struct filling filling, size_t left) {
    struct batch *batch = &filling.batch;
    size_t blocks = min_size(left, BLOCKS_PER_THREAD * ctx->threads);
    batch->bytes = pool_raw(ctx, &ctx->scratch, blocks, batch->block_size);
    filling.ready = pool_raw(ctx, &ctx->scratch, left > blocks ? blocks : 0, batch->block_size);
    batch->sizes = SCRATCH(ctx, size_t, blocks);
    for (; blocks > 0 && ctx->status == RADIAL_OK; left -= blocks) {
        blocks = min_size(blocks, left);
        parallel_for(ctx->threads, 1 + blocks, write_or_render, &filling);
        size_t count = min_size(blocks * batch->block_items, batch->items.count - batch->first);
        char *written = filling.ready;
        filling.offset += filling.ready_size;
        filling.ready = batch->bytes;
        filling.ready_size = count * batch->items.item_bytes;
        batch->bytes = written;
        batch->first += count;
        output_check(ctx, filling.output);
    }
    return ctx->status;
}

static radial_status write_in_order(radial_context *ctx, struct output *output, struct batch batch,
                                    size_t left, size_t *written) {
    size_t blocks = min_size(left, BLOCKS_PER_THREAD * ctx->threads);
    batch.bytes = pool_raw(ctx, &ctx->scratch, blocks, batch.block_size);
    batch.sizes = SCRATCH(ctx, size_t, blocks);
    TRY(ctx->status);
    for (; left > 0; left -= blocks, batch.first += blocks * batch.block_items) {
        blocks = min_size(blocks, left);
        parallel_for(ctx->threads, blocks, render_block, &batch);
        TRY(write_batch(ctx, output, &batch, blocks, written));
    }
    return RADIAL_OK;
}

radial_status write_blocks(radial_context *ctx, struct output *output, struct rendering items,
                           size_t *written) {
    struct pool mark = ctx->scratch;
    struct batch batch = {items};
    batch.block_items = max_size(1, min_size(items.count, BLOCK_BYTES / items.item_bytes));
    batch.block_size = batch.block_items * items.item_bytes;
    size_t left = (items.count + batch.block_items - 1) / batch.block_items;
    size_t offset = 0;
    if (items.even && !written && left > 1 &&
        output_reserve(output, items.count * items.item_bytes, &offset))
        fill_blocks(ctx, (struct filling){batch, output, .offset = offset}, left);
    else
        write_in_order(ctx, output, batch, left, written);
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}
