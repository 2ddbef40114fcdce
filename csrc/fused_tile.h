/* The step of tile.h, fused in registers. Each simd_*.c compiles it for one kind of CPU, after
 * defining LANES (floats in a vector) and BACKEND (the table's name).
 *
 * Tiles are cut into blocks of up to six inputs. A few blocks are scored, one sigmoid pass serves
 * them all, and then each is applied. Done block by block, the CPU would wait some 150 cycles for
 * each sigmoid, since the next block shares its negatives.
 *
 * A row must hold at least LANES floats. Its last vector, the tail, ends where the row ends and so
 * may overlap the vector before it; a mask leaves out the overlap. That needs no padding and none
 * of the masked stores that are slow on AMD.
 */
#include "tile.h"
#include "vector.h"

/* Six inputs and their six errors, or twelve sums, leave room in sixteen registers. */
#define BLOCK 6
/* Blocks are applied once this many inputs wait, which bounds how stale a score can be. */
#define WAITING_INPUTS 5
#define CACHE_LINE_FLOATS 16

_Static_assert(WAITING_INPUTS + BLOCK <= MAX_BLOCK_INPUTS, "the scratch must hold their scores");

typedef struct {
    float *const *inputs, *const *sinks;
    const Tile *tile;
    int input_count;
    int first_pair; /* pair (i, j) is entry first_pair + j * input_count + i */
} Block;

typedef struct {
    ptrdiff_t tail; /* where the last vector of a row starts */
    ptrdiff_t body; /* floats in the whole vectors before it */
    Mask tail_lanes;
} Shape;

typedef struct {
    Shape shape;
    const Step *step;
    float *const *upcoming, *const *upcoming_end;
    float *gradients, *signs; /* of the waiting pairs; the gradients start out as scores */
} Work;

INLINE Shape shape_of(unsigned width) {
    int body = (width - 1) / LANES * LANES;
    return (Shape){width - LANES, body, lanes_from(body - (width - LANES))};
}

/* Prefetches wait for each other once the CPU's miss buffers are full, so they are issued a row at
 * a time, between stretches of arithmetic. */
INLINE void prefetch_row(Work *work, const int for_writing) {
    if (work->upcoming == work->upcoming_end) return;
    const float *row = *work->upcoming++, *last = row + work->shape.tail + LANES - 1;
    for (; row < last; row += CACHE_LINE_FLOATS) prefetch_line(row, for_writing);
    prefetch_line(last, for_writing);
}

/* Run STRETCH(vectors, at, lanes) over a row, up to `most` vectors at a time. The tail goes first,
 * so that its store has drained before the vector that it overlaps is loaded. */
#define OVER_ROW(shape, most, STRETCH)                                          \
    do {                                                                        \
        const Mask all = ~(Mask){0};                                            \
        ptrdiff_t at = 0;                                                       \
        STRETCH(1, shape.tail, shape.tail_lanes);                               \
        for (; at + (most) * LANES <= shape.body; at += (most) * LANES) {       \
            STRETCH((most), at, all);                                           \
        }                                                                       \
        if ((most) > 3 && at + 3 * LANES <= shape.body) {                       \
            STRETCH(3, at, all);                                                \
            at += 3 * LANES;                                                    \
        }                                                                       \
        for (; (most) > 1 && at < shape.body; at += LANES) STRETCH(1, at, all); \
    } while (0)

INLINE void pool_stretch(const int vectors, ptrdiff_t at, const Tile *tile, float *pool) {
    Vector sum[2 * BLOCK];
    UNROLLED for (int k = 0; k < vectors; k++) sum[k] = load(tile->inputs[0] + at + k * LANES);
    for (int i = 1; i < tile->input_count; i++) {
        const float *row = tile->inputs[i] + at;
        UNROLLED for (int k = 0; k < vectors; k++) sum[k] += load(row + k * LANES);
    }
    const float scale = tile->input_scale;
    UNROLLED for (int k = 0; k < vectors; k++) store(pool + at + k * LANES, sum[k] * scale);
}

/* scores[j * m + i] = x[i] . y[j], for m inputs and n outputs. */
INLINE void dot_products(const int m, const int n, float *const *x, float *const *y, Shape shape,
                         float *scores) {
    Vector sum[2 * BLOCK] = {0};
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
            Vector streamed = load((m < n ? y : x)[s] + at);
            if (held_count > 1) streamed = in_register(streamed);
            UNROLLED for (int h = 0; h < held_count; h++) {
                sum[m < n ? s * m + h : h * m + s] += held[h] * streamed;
            }
        }
    }
    UNROLLED for (int p = 0; p < m * n; p += 4) {
        Quad sums = sum_each(sum[p], sum[p + 1], sum[p + 2], sum[p + 3]);
        memcpy(scores + p, &sums, sizeof sums);
    }
}

INLINE void score_block(const int m, const int fixed, const int learn, const Block *block,
                        Work *work) {
    const Tile *tile = block->tile;
    const int count = fixed ? fixed : tile->output_count;
    const int n = fixed == 2 ? 2 : m <= 2 ? 6 : m <= 4 ? 3 : 2;
    float *restrict signs = work->signs + block->first_pair;
    for (int j = 0; j < count; j++) {
        UNROLLED for (int i = 0; i < m; i++) signs[j * m + i] = tile->signs[j];
    }
    for (int first = 0; first < count; first += n) {
        float *y[BLOCK];
        UNROLLED for (int j = 0; j < n; j++) {
            y[j] = tile->outputs[fixed || first + j < count ? first + j : 0];
        }
        prefetch_row(work, learn);
        dot_products(m, n, block->inputs, y, work->shape,
                     work->gradients + block->first_pair + first * m);
    }
}

/* Turn scores into the entries of G, in place. Returns 0 if a score has diverged. */
INLINE int scores_to_gradients(int pairs, const Work *work, Likelihood *likelihood) {
    const float rate = work->step->rate;
    float *scores = work->gradients, *signs = work->signs;
    Mask healthy = ~(Mask){0};
    store(signs + pairs, splat(0));
    store(scores + pairs, splat(0));
    for (int p = 0; p < pairs; p += LANES) {
        Vector sign = load(signs + p), margin = sign * load(scores + p);
        healthy &= margin * margin < SCORE_LIMIT * SCORE_LIMIT;
        Vector growth = exponential(clamp(margin, MARGIN_LIMIT));
        store(scores + p, rate * sign / (1.0f + growth));
        if (likelihood) {
            Vector odds = 1.0f + keep(sign != 0, 1.0f / growth);
            for (int lane = 0; lane < LANES; lane++) likelihood_add(likelihood, odds[lane]);
        }
    }
    return !any(~healthy);
}

typedef struct {
    float *inputs[BLOCK], *const *sinks, *const *outputs;
    const float *gradients;
    int sink_count, output_count;
    float sink_scale;
} Update;

INLINE void update_output(const int m, const int vectors, const int learn, float *row,
                          const float *gradients, const Vector *input, Vector *error) {
    Vector gradient[BLOCK];
    UNROLLED for (int k = 0; k < vectors; k++) {
        Vector output = in_register(load(row + k * LANES)), updated = output;
        UNROLLED for (int i = 0; i < m; i++) {
            if (k == 0) gradient[i] = in_register(splat(gradients[i]));
            error[i * vectors + k] += gradient[i] * output;
            updated += gradient[i] * input[i * vectors + k];
        }
        if (learn) store(row + k * LANES, updated);
    }
}

/* One pass over a stretch of every row, which updates both sides of the block. */
INLINE void update_stretch(const int m, const int vectors, const int fixed, const int learn,
                           ptrdiff_t at, Mask lanes, const Update *update) {
    Vector input[BLOCK], error[BLOCK] = {0};
    UNROLLED for (int r = 0; r < m * vectors; r++) {
        input[r] = keep(lanes, load(update->inputs[r / vectors] + at + r % vectors * LANES));
    }
    const float *gradients = update->gradients;
    if (fixed) {
        UNROLLED for (int j = 0; j < fixed; j++) {
            update_output(m, vectors, learn, update->outputs[j] + at, gradients + j * m, input,
                          error);
        }
    } else {
        for (int j = 0; j < update->output_count; j++, gradients += m) {
            update_output(m, vectors, learn, update->outputs[j] + at, gradients, input, error);
        }
    }
    UNROLLED for (int r = 0; r < m * vectors; r++) {
        error[r] = keep(lanes, m == 1 ? in_register(error[r] * update->sink_scale) : error[r]);
    }
    UNROLLED for (int i = 0; i < m; i++) {
        for (int s = 0; s < (m == 1 ? update->sink_count : 1); s++) {
            float *sink = (fixed && m > 1 ? update->inputs : update->sinks)[i + s] + at;
            UNROLLED for (int k = 0; k < vectors; k++) {
                store(sink + k * LANES, load(sink + k * LANES) + error[i * vectors + k]);
            }
        }
    }
}

INLINE void update_block(const int m, const int fixed, const int learn, const Block *block,
                         Work *work) {
    /* Local copies, which the compiler knows that a store to a row cannot change. */
    const Tile *tile = block->tile;
    const Shape shape = work->shape;
    const int pooled = m == 1 && work->step->pooled;
    float *outputs[BLOCK];
    Update update = {{0},
                     block->sinks,
                     fixed ? outputs : tile->outputs,
                     work->gradients + block->first_pair,
                     pooled ? tile->sink_count : 1,
                     tile->output_count,
                     pooled ? tile->sink_scale : 1};
    UNROLLED for (int i = 0; i < m; i++) update.inputs[i] = block->inputs[i];
    UNROLLED for (int j = 0; j < fixed; j++) outputs[j] = tile->outputs[j];
    /* A fixed block needs few rows prefetched, and its inner loop has no register to spare. */
    const int prefetches_often = m == 1 || !fixed;
    if (!prefetches_often) prefetch_row(work, learn);
#define UPDATE(vectors, at, lanes)                            \
    (prefetches_often ? prefetch_row(work, learn) : (void)0), \
        update_stretch(m, vectors, fixed, learn, at, lanes, &update)
    OVER_ROW(shape, BLOCK / m, UPDATE);
}

typedef struct {
    void (*score)(const Block *, Work *);
    void (*update)(const Block *, Work *);
} BlockKernels;

/* `fixed` is the number of outputs, or 0 for any. A fixed number keeps every row's address in a
 * register, which pays for a target with five negatives, the default, and with one. */
#define DEFINE_KERNELS(name, m, fixed, learn)                   \
    static void score_##name(const Block *block, Work *work) {  \
        score_block(m, fixed, learn, block, work);              \
    }                                                           \
    static void update_##name(const Block *block, Work *work) { \
        update_block(m, fixed, learn, block, work);             \
    }
#define DEFINE_LEARNERS(m)              \
    DEFINE_KERNELS(m##_by_any, m, 0, 1) \
    DEFINE_KERNELS(m##_by_2, m, 2, 1)   \
    DEFINE_KERNELS(m##_by_6, m, 6, 1)
#define KERNELS(name) {score_##name, update_##name}
#define LEARNERS(m) {KERNELS(m##_by_any), KERNELS(m##_by_2), KERNELS(m##_by_6)}

DEFINE_KERNELS(frozen, 1, 0, 0)
DEFINE_LEARNERS(1)
DEFINE_LEARNERS(2)
DEFINE_LEARNERS(3)
DEFINE_LEARNERS(4)
DEFINE_LEARNERS(5)
DEFINE_LEARNERS(6)

INLINE const BlockKernels *kernels_for(const Block *block, const Step *step) {
    static const BlockKernels frozen = KERNELS(frozen);
    static const BlockKernels learners[BLOCK][3] = {LEARNERS(1), LEARNERS(2), LEARNERS(3),
                                                    LEARNERS(4), LEARNERS(5), LEARNERS(6)};
    const Tile *tile = block->tile;
    int variant = (tile->output_count == 2) + 2 * (tile->output_count == 6);
    if (tile->sinks != tile->inputs) variant = 0; /* The fixed kernels update inputs in place. */
    return step->outputs_learn ? &learners[block->input_count - 1][variant] : &frozen;
}

static int apply(const Block *blocks, int count, int pairs, Work *work) {
    Likelihood *likelihood = work->step->likelihood;
    if (!(likelihood ? scores_to_gradients(pairs, work, likelihood)
                     : scores_to_gradients(pairs, work, NULL))) {
        return 0;
    }
    for (int b = 0; b < count; b++) kernels_for(&blocks[b], work->step)->update(&blocks[b], work);
    return 1;
}

static int run(const Step *step) {
    const size_t pool_floats = (step->width + 15) & ~15;
    const size_t pair_floats = MAX_BLOCK_INPUTS * (size_t)(step->max_outputs + 16);
    Work work = {shape_of(step->width), step,
                 step->upcoming,        step->upcoming + step->upcoming_count,
                 step->scratch,         step->scratch + pair_floats};
    float *pools[MAX_TILES];
    Block blocks[WAITING_INPUTS];
    int count = 0, inputs = 0, pairs = 0;

    for (int t = 0; step->pooled && t < step->tile_count; t++) {
        const Tile *tile = &step->tiles[t];
        float *pool = pools[t] = step->scratch + 2 * pair_floats + t * pool_floats;
        const Shape shape = work.shape;
        prefetch_row(&work, step->outputs_learn);
#define POOL(vectors, at, lanes) (void)lanes, pool_stretch(vectors, at, tile, pool)
        OVER_ROW(shape, BLOCK, POOL);
    }
    for (int t = 0; t < step->tile_count; t++) {
        const Tile *tile = &step->tiles[t];
        const int rows = step->pooled ? 1 : tile->input_count,
                  most = step->outputs_learn ? BLOCK : 1;
        for (int done = 0, m; done < rows; done += m) {
            /* The last two blocks are made even: a small block wastes most of its loads. */
            int left = rows - done;
            m = left <= most ? left : left < 2 * most ? left / 2 : most;
            Block *block = &blocks[count++];
            *block = (Block){step->pooled ? &pools[t] : tile->inputs + done, tile->sinks + done,
                             tile, m, pairs};
            kernels_for(block, step)->score(block, &work);
            pairs += m * tile->output_count;
            if ((inputs += m) >= WAITING_INPUTS) {
                if (!apply(blocks, count, pairs, &work)) return 0;
                count = inputs = pairs = 0;
            }
        }
    }
    if (count && !apply(blocks, count, pairs, &work)) return 0;
    while (work.upcoming != work.upcoming_end) prefetch_row(&work, step->outputs_learn);
    return 1;
}

static void add_scaled(float *row, const float *change, float scale, int width) {
    const Shape shape = shape_of(width);
#define ADD(vectors, at, lanes) \
    store(row + at, load(row + at) + keep(lanes, scale * load(change + at)))
    OVER_ROW(shape, 1, ADD);
}

const Backend BACKEND = {run, add_scaled};
