/* Kernels for a block of two to six inputs, which are bound by their multiplications. */
#include "block.h"

/* Six inputs and their six errors, or twelve sums, leave room in sixteen registers. */
#define BLOCK 6
/* The vectors of input that an update holds, beside as many of error. */
#define HELD (BLOCK * REGISTERS / 16)
/* The most vectors of a row in one pass. More would leave much of a short row to single ones. */
#define PASS_VECTORS 3

/* Run PASS(vectors, at, lanes) over a row, up to `most` vectors at a time. `lanes` leaves out the
 * tail's overlap. The tail goes first, so that its store has drained before the vector that it
 * overlaps is loaded. */
#define OVER_ROW(shape, most, PASS)                                          \
    do {                                                                     \
        const Mask all = ~(Mask){0};                                         \
        ptrdiff_t at = 0;                                                    \
        PASS(1, shape.tail, shape.tail_lanes);                               \
        for (; at + (most) * LANES <= shape.body; at += (most) * LANES) {    \
            PASS((most), at, all);                                           \
        }                                                                    \
        for (; (most) > 1 && at < shape.body; at += LANES) PASS(1, at, all); \
    } while (0)

INLINE void prefetch_row(Block *block, Shape shape) {
    if (!block->cold_count) return;
    block->cold_count--;
    const float *row = *block->cold++, *last = row + shape.tail + LANES - 1;
    for (; row < last; row += CACHE_LINE_FLOATS) prefetch_line(row, 1);
    prefetch_line(last, 1);
}

/* Vector j * m + i of `products` sums to x[i] . y[j], for m inputs and n outputs. */
INLINE void dot_products(const int m, const int n, float *const *x, float *const *y, Shape shape,
                         float *products) {
    Vector sum[2 * BLOCK];
    UNROLLED for (int i = 0; i < m; i++) {
        Vector input = keep(shape.tail_lanes, load(x[i] + shape.tail));
        UNROLLED for (int j = 0; j < n; j++) sum[j * m + i] = input * load(y[j] + shape.tail);
    }
    for (ptrdiff_t at = 0; at < shape.body; at += LANES) {
        /* Hold the shorter side in registers and stream the other past it. */
        const int held_count = m < n ? m : n, streamed_count = m < n ? n : m;
        Vector held[3];
        UNROLLED for (int h = 0; h < held_count; h++) {
            held[h] = in_register(load((m < n ? x : y)[h] + at));
        }
        UNROLLED for (int s = 0; s < streamed_count; s++) {
            Vector streamed = in_register(load((m < n ? y : x)[s] + at));
            UNROLLED for (int h = 0; h < held_count; h++) {
                sum[m < n ? s * m + h : h * m + s] += held[h] * streamed;
            }
        }
    }
    UNROLLED for (int p = 0; p < m * n; p++) store(products + p * LANES, sum[p]);
}

INLINE void score_block(const int m, const int fixed, Block *block, const Work *work) {
    const Tile *tile = block->tile;
    const int count = fixed ? fixed : tile->output_count;
    const int n = fixed == 2 ? 2 : m == 2 ? 6 : m <= 4 ? 3 : 2;
    float *signs = work->signs + block->first_pair;
    float *products = work->products + block->first_pair * LANES;
    for (int first = 0; first < count; first += n, products += n * m * LANES) {
        float *y[BLOCK];
        UNROLLED for (int j = 0; j < n; j++, signs += m) {
            /* The last few may lie past the outputs. Their pairs are the next block's, or none. */
            y[j] = tile->outputs[fixed || first + j < count ? first + j : 0];
            const Vector sign = splat(tile->signs[first + j]);
            UNROLLED for (int i = 0; i < m; i += LANES) store(signs + i, sign);
        }
        prefetch_row(block, work->shape);
        dot_products(m, n, block->inputs, y, work->shape, products);
    }
}

typedef struct {
    float *inputs[BLOCK], *const *sinks, *const *outputs;
    const float *gradients;
    int output_count;
} Update;

INLINE float *row_from(const int vectors, float *row, ptrdiff_t at) {
    return vectors > 1 ? rebased(row, at) : row + at;
}

INLINE void update_output(const int m, const int vectors, float *row, const float *gradients,
                          const Vector *input, Vector *error) {
    Vector gradient[BLOCK];
    UNROLLED for (int k = 0; k < vectors; k++) {
        Vector output = in_register(load(row + k * LANES)), updated = output;
        UNROLLED for (int i = 0; i < m; i++) {
            if (k == 0) gradient[i] = in_register(splat(gradients[i]));
            error[i * vectors + k] += gradient[i] * output;
            Vector change = gradient[i] * input[i * vectors + k];
            /* With four inputs or more, stores are too rare to hold anything up. */
            updated = m < 4 && i == m - 1 ? sum_to_store(updated, change) : updated + change;
        }
        store(row + k * LANES, updated);
    }
}

/* One pass over a few vectors of every row, which updates both sides of the block. */
INLINE void update_pass(const int m, const int vectors, const int fixed, ptrdiff_t at, Mask lanes,
                        const Update *update) {
    Vector input[HELD], error[HELD] = {0};
    UNROLLED for (int i = 0; i < m; i++) {
        const float *row = row_from(vectors, update->inputs[i], at);
        UNROLLED for (int k = 0; k < vectors; k++) {
            input[i * vectors + k] = keep(lanes, load(row + k * LANES));
        }
    }
    if (fixed) {
        UNROLLED for (int j = 0; j < fixed; j++) {
            float *row = row_from(vectors, update->outputs[j], at);
            update_output(m, vectors, row, update->gradients + j * m, input, error);
        }
    } else {
        const float *gradients = update->gradients;
        for (int j = 0; j < update->output_count; j++, gradients += m) {
            float *row = row_from(vectors, update->outputs[j], at);
            update_output(m, vectors, row, gradients, input, error);
        }
    }
    UNROLLED for (int i = 0; i < m; i++) {
        float *sink = row_from(vectors, (fixed ? update->inputs : update->sinks)[i], at);
        UNROLLED for (int k = 0; k < vectors; k++) {
            store(sink + k * LANES, load(sink + k * LANES) + keep(lanes, error[i * vectors + k]));
        }
    }
}

INLINE void update_block(const int m, const int fixed, Block *block, const Work *work) {
    /* Local copies, which the compiler knows that a store to a row cannot change. */
    const Tile *tile = block->tile;
    const Shape shape = work->shape;
    float *outputs[BLOCK];
    Update update = {.sinks = block->sinks,
                     .outputs = fixed ? outputs : tile->outputs,
                     .gradients = work->gradients + block->first_pair,
                     .output_count = tile->output_count};
    UNROLLED for (int i = 0; i < m; i++) update.inputs[i] = block->inputs[i];
    UNROLLED for (int j = 0; j < fixed; j++) outputs[j] = tile->outputs[j];
    /* A fixed block needs few rows prefetched, and its inner loop has no register to spare. */
    if (fixed) prefetch_row(block, shape);
#define UPDATE_PASS(vectors, at, lanes)             \
    (fixed ? (void)0 : prefetch_row(block, shape)), \
        update_pass(m, vectors, fixed, at, lanes, &update)
    OVER_ROW(shape, HELD / m < PASS_VECTORS ? HELD / m : PASS_VECTORS, UPDATE_PASS);
    while (block->cold_count) prefetch_row(block, shape);
}

/* `fixed` is the number of outputs, or 0 for any. A fixed number keeps every row's address in a
 * register, which pays for a target with five negatives, the default, and with one. */
#define DEFINE_KERNELS(name, m, fixed)                          \
    static void score_##name(Block *block, const Work *work) {  \
        score_block(m, fixed, block, work);                     \
    }                                                           \
    static void update_##name(Block *block, const Work *work) { \
        update_block(m, fixed, block, work);                    \
    }
#define DEFINE_VARIANTS(m)           \
    DEFINE_KERNELS(m##_by_any, m, 0) \
    DEFINE_KERNELS(m##_by_2, m, 2)   \
    DEFINE_KERNELS(m##_by_6, m, 6)
#define KERNELS(name) {score_##name, update_##name}
#define VARIANTS(m) {KERNELS(m##_by_any), KERNELS(m##_by_2), KERNELS(m##_by_6)}

DEFINE_VARIANTS(2)
DEFINE_VARIANTS(3)
DEFINE_VARIANTS(4)
DEFINE_VARIANTS(5)
DEFINE_VARIANTS(6)

INLINE Kernels block_kernels(const Block *block) {
    static const Kernels kernels[BLOCK - 1][3] = {VARIANTS(2), VARIANTS(3), VARIANTS(4),
                                                  VARIANTS(5), VARIANTS(6)};
    const Tile *tile = block->tile;
    int variant = (tile->output_count == 2) + 2 * (tile->output_count == 6);
    if (tile->sinks != tile->inputs) variant = 0; /* The fixed kernels update inputs in place. */
    return kernels[block->input_count - 2][variant];
}
