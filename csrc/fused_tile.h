/* The step of tile.h, fused in registers. Each simd_*.c compiles it for one kind of CPU, after
 * defining LANES (floats in a vector) and BACKEND (the table's name).
 *
 * Tiles are cut into blocks of up to six inputs. A few blocks are scored, one sigmoid pass serves
 * them all, and then each is applied. The CPU finds little else to do while it waits some 100
 * cycles for a sigmoid, so it should wait seldom.
 */
#include "block_kernels.h"
#include "row_kernels.h"
#include "single_kernels.h"

/* Blocks are applied once this many inputs wait, which bounds how stale a score can be, or once
 * their rows hold this many floats, so that they are still in the first-level cache. */
#define WAITING_INPUTS 5
#define WAITING_FLOATS 2500
/* Tiles between prefetching a row and using it. */
#define PREFETCH_LEAD 3
/* The last of a tile's cold rows, whose pages are asked for a whole step ahead. */
#define COLDEST_ROWS 3

_Static_assert(WAITING_INPUTS + BLOCK <= MAX_BLOCK_INPUTS, "the scratch must hold their pairs");

typedef struct {
    int blocks, inputs, pairs;
    size_t rows;
} Waiting;

/* Work out the entries of G. Returns 0 if a score has diverged. Two loops with short chains of
 * dependent instructions overlap their iterations far better than one with a long chain. */
INLINE int find_gradients(int pairs, const Work *work, Likelihood *likelihood) {
    const float rate = work->step->rate, *products = work->products;
    float *signs = work->signs, *gradients = work->gradients;
    Mask healthy = ~(Mask){0};
    for (int p = 0; p < pairs; p += LANES) {
        const Mask real = ~lanes_from(pairs - p);
        Vector sign = keep(real, load(signs + p));
        Vector margin = sign * keep(real, sum_each(products + p * LANES));
        healthy &= margin * margin < SCORE_LIMIT * SCORE_LIMIT;
        store(signs + p, sign);
        store(gradients + p, clamp(margin, MARGIN_LIMIT));
    }
    for (int p = 0; p < pairs; p += LANES) {
        Vector sign = load(signs + p), growth = exponential(load(gradients + p));
        store(gradients + p, rate * sign / (1.0f + growth));
        if (likelihood) {
            Vector odds = 1.0f + keep(sign != 0, 1.0f / growth);
            for (int lane = 0; lane < LANES; lane++) likelihood_add(likelihood, odds[lane]);
        }
    }
    return !any(~healthy);
}

INLINE Kernels kernels_for(const Block *block) {
    return block->input_count == 1 ? (Kernels){score_single, update_single} : block_kernels(block);
}

static int apply(Block *blocks, int count, int pairs, const Work *work) {
    Likelihood *likelihood = work->step->likelihood;
    if (!(likelihood ? find_gradients(pairs, work, likelihood)
                     : find_gradients(pairs, work, NULL))) {
        return 0;
    }
    for (int b = 0; b < count; b++) kernels_for(&blocks[b]).update(&blocks[b], work);
    return 1;
}

/* A cold row is usually on a page that the TLB has lost, and even a prefetch waits for that. Asked
 * for together, the pages are looked up together. */
INLINE void prefetch_pages(const Step *step) {
    for (int t = 0; t < step->upcoming_count; t++) {
        const Tile *tile = &step->upcoming[t];
        for (int j = tile->cold_end - 1;
             j >= tile->first_cold && j >= tile->cold_end - COLDEST_ROWS; j--) {
            prefetch_line(tile->outputs[j], step->outputs_learn);
        }
    }
}

/* Tile number `at`, counting on into the next step, or NULL. */
INLINE const Tile *tile_at(const Step *step, int at) {
    if (at < step->tile_count) return &step->tiles[at];
    at -= step->tile_count;
    return at < step->upcoming_count ? &step->upcoming[at] : NULL;
}

static int run(const Step *step) {
    const size_t most_pairs = pair_capacity(step->max_outputs),
                 pool_floats = (step->width + CACHE_LINE_FLOATS - 1) & -CACHE_LINE_FLOATS;
    const Work work = {.shape = shape_of(step->width),
                       .step = step,
                       .signs = step->scratch,
                       .gradients = step->scratch + most_pairs,
                       .products = step->scratch + 2 * most_pairs + WAITING_INPUTS * pool_floats};
    const int most_inputs = step->outputs_learn ? BLOCK : 1;
    Block blocks[WAITING_INPUTS];
    Waiting waiting = {0};

    prefetch_pages(step);
    for (int t = 0; t < step->tile_count; t++) {
        const Tile *tile = &step->tiles[t];
        const Tile *later = tile_at(step, t + (step->tile_count > 1 ? PREFETCH_LEAD : 1));
        if (!tile->input_count || !tile->output_count) continue;
        const int inputs = step->pooled ? 1 : tile->input_count;
        for (int done = 0, m; done < inputs; done += m) {
            m = next_piece(inputs - done, most_inputs);
            Block *block = &blocks[waiting.blocks];
            *block = (Block){.tile = tile,
                             .inputs = tile->inputs + done,
                             .sinks = tile->sinks + done,
                             .input_count = m,
                             .first_pair = waiting.pairs,
                             .pool = step->scratch + 2 * most_pairs + waiting.blocks * pool_floats};
            if (later && !done) {
                block->cold = later->outputs + later->first_cold;
                block->cold_count = later->cold_end - later->first_cold;
            }
            kernels_for(block).score(block, &work);
            waiting.blocks++;
            waiting.inputs += m;
            waiting.pairs += m * tile->output_count;
            waiting.rows += tile->output_count + (step->pooled ? tile->input_count : m);
            if (waiting.inputs >= WAITING_INPUTS || waiting.rows * step->width >= WAITING_FLOATS) {
                if (!apply(blocks, waiting.blocks, waiting.pairs, &work)) return 0;
                waiting = (Waiting){0};
            }
        }
    }
    return !waiting.blocks || apply(blocks, waiting.blocks, waiting.pairs, &work);
}

const Backend BACKEND = {run, add_scaled, dot, merge};
