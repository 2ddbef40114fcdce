/* Kernels for a block of one input: a pool, a document, or a lone word.
 *
 * Each output that is loaded serves one product, so these are bound by loads and stores. They hold
 * a long stretch of the input, or of its error, in registers, and stream the rows past it.
 */
#include "block.h"

/* The most vectors in a stretch. That leaves three of sixteen registers for the rows that pass. */
#define STRETCH 13
/* The turns in which a stretch of the cold rows is prefetched. */
#define PREFETCH_TURNS 3

/* Whole vectors from `at`, and then one that starts `last` floats further on and may be the tail.
 */
typedef struct {
    ptrdiff_t at, last;
} Stretch;

INLINE ptrdiff_t offset(const int k, const int vectors, Stretch stretch) {
    return k == vectors - 1 ? stretch.last : k * LANES;
}

#define EACH_VECTOR(k) UNROLLED for (int k = 0; k < vectors; k++)
#define VECTOR(row, k) ((row) + offset(k, vectors, stretch))

INLINE void prefetch_lines(const int vectors, Stretch stretch, const float *row,
                           const int for_writing) {
    UNROLLED for (int at = 0; at < vectors * LANES; at += CACHE_LINE_FLOATS) {
        prefetch_line(row + at, for_writing);
    }
    prefetch_line(row + stretch.last + LANES - 1, for_writing);
}

INLINE void prefetch_stretch(const int vectors, Stretch stretch, const Block *block,
                             const Work *work, int turn) {
    for (int i = turn; i < block->cold_count; i += PREFETCH_TURNS) {
        const float *row = rebased(block->cold[i], stretch.at);
        if (work->step->outputs_learn) {
            prefetch_lines(vectors, stretch, row, 1);
        } else {
            prefetch_lines(vectors, stretch, row, 0);
        }
    }
}

/* Make the one input, and leave a copy in the block's pool. */
INLINE void pool_inputs(const int vectors, Stretch stretch, const Block *block, int pooled,
                        Vector *input) {
    const float *row = rebased(block->inputs[0], stretch.at);
    EACH_VECTOR(k) input[k] = load(VECTOR(row, k));
    if (pooled) {
        for (int i = 1; i < block->tile->input_count; i++) {
            row = rebased(block->inputs[i], stretch.at);
            EACH_VECTOR(k) input[k] += load(VECTOR(row, k));
        }
        EACH_VECTOR(k) input[k] *= block->tile->input_scale;
    }
    float *pool = rebased(block->pool, stretch.at);
    EACH_VECTOR(k) store(VECTOR(pool, k), input[k]);
}

INLINE void score_stretch(const int vectors, Stretch stretch, const Block *block,
                          const Work *work) {
    Vector input[STRETCH];
    pool_inputs(vectors, stretch, block, work->step->pooled, input);
    if (stretch.at + stretch.last == work->shape.tail) {
        input[vectors - 1] = keep(work->shape.tail_lanes, input[vectors - 1]);
    }
    prefetch_stretch(vectors, stretch, block, work, 0);

    float *const *outputs = block->tile->outputs;
    float *products = work->products + block->first_pair * LANES;
    for (int j = 0, count = block->tile->output_count; j < count; j++, products += LANES) {
        const float *row = rebased(outputs[j], stretch.at);
        Vector sums[2]; /* Each addition waits for the one before it in its sum. */
        EACH_VECTOR(k) {
            Vector product = input[k] * load(VECTOR(row, k));
            sums[k % 2] = k < 2 ? product : sums[k % 2] + product;
        }
        Vector sum = vectors > 1 ? sums[0] + sums[1] : sums[0];
        store(products, stretch.at ? sum + load(products) : sum);
    }
    prefetch_stretch(vectors, stretch, block, work, 1);
}

/* error += gradient * row, and row += gradient * input. The last two vectors may overlap, so both
 * are read before either is written. They then agree on the floats that they share. */
INLINE void update_row(const int vectors, Stretch stretch, float *row, Vector gradient,
                       const float *input, const Vector *held, Vector *error) {
    Vector updated[STRETCH];
    EACH_VECTOR(k) {
        /* Of sixteen registers none is left for the last two, so they are loaded for each use. */
        const int may_overlap = k >= vectors - 2, reload = may_overlap && REGISTERS == 16;
        Vector output = load(VECTOR(row, k));
        error[k] += gradient * (reload ? output : (output = in_register(output)));
        if (reload) output = load(VECTOR(row = rebased(row, 0), k));
        const Vector factor = REGISTERS == 16 ? load(VECTOR(input, k)) : held[k];
        updated[k] = sum_to_store(output, gradient * factor);
        if (!may_overlap) store(VECTOR(row, k), updated[k]);
    }
    EACH_VECTOR(k) if (k >= vectors - 2) store(VECTOR(row, k), updated[k]);
}

INLINE void add_to_sinks(const int vectors, Stretch stretch, const Block *block, int pooled,
                         Vector *error) {
    if (pooled && block->tile->sink_scale != 1) {
        EACH_VECTOR(k) error[k] *= block->tile->sink_scale;
    }
    float *const *sinks = block->sinks;
    for (int s = 0, count = pooled ? block->tile->sink_count : 1; s < count; s++) {
        float *row = rebased(sinks[s], stretch.at);
        const Vector last = load(row + stretch.last); /* before the vector that it may overlap */
        EACH_VECTOR(k) {
            store(VECTOR(row, k), (k == vectors - 1 ? last : load(VECTOR(row, k))) + error[k]);
        }
    }
}

INLINE void update_stretch(const int vectors, Stretch stretch, const Block *block,
                           const Work *work) {
    const float *input = rebased(block->pool, stretch.at);
    const float *gradients = work->gradients + block->first_pair;
    float *const *outputs = block->tile->outputs;
    const int count = block->tile->output_count;
    Vector error[STRETCH] = {0};
    if (work->step->outputs_learn) {
        Vector held[STRETCH]; /* the input, for CPUs with registers to spare */
        EACH_VECTOR(k) held[k] = load(VECTOR(input, k));
        for (int j = 0; j < count; j++) {
            float *row = rebased(outputs[j], stretch.at);
            update_row(vectors, stretch, row, splat(gradients[j]), input, held, error);
        }
    } else {
        for (int j = 0; j < count; j++) {
            const float *row = rebased(outputs[j], stretch.at);
            EACH_VECTOR(k) error[k] += gradients[j] * load(VECTOR(row, k));
        }
    }
    prefetch_stretch(vectors, stretch, block, work, 2);
    add_to_sinks(vectors, stretch, block, work->step->pooled, error);
}

typedef void StretchKernel(Stretch, const Block *, const Work *);

#define EACH_LENGTH(F) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13)
#define DEFINE_STRETCH(vectors)                                                                  \
    static void score_##vectors##_long(Stretch stretch, const Block *block, const Work *work) {  \
        score_stretch(vectors, stretch, block, work);                                            \
    }                                                                                            \
    static void update_##vectors##_long(Stretch stretch, const Block *block, const Work *work) { \
        update_stretch(vectors, stretch, block, work);                                           \
    }
#define SCORER(vectors) score_##vectors##_long,
#define UPDATER(vectors) update_##vectors##_long,

EACH_LENGTH(DEFINE_STRETCH)

INLINE void over_stretches(StretchKernel *const *kernels, const Block *block, const Work *work) {
    ptrdiff_t at = 0;
    int left = work->shape.body / LANES + 1;
    for (int vectors; (vectors = next_piece(left, STRETCH)) < left; left -= vectors) {
        kernels[vectors - 1]((Stretch){at, (vectors - 1) * LANES}, block, work);
        at += vectors * LANES;
    }
    kernels[left - 1]((Stretch){at, work->shape.tail - at}, block, work);
}

static void score_single(Block *block, const Work *work) {
    static StretchKernel *const kernels[STRETCH] = {EACH_LENGTH(SCORER)};
    const Tile *tile = block->tile;
    for (int j = 0; j < tile->output_count; j += LANES) {
        store(work->signs + block->first_pair + j, load(tile->signs + j));
    }
    over_stretches(kernels, block, work);
}

static void update_single(Block *block, const Work *work) {
    static StretchKernel *const kernels[STRETCH] = {EACH_LENGTH(UPDATER)};
    over_stretches(kernels, block, work);
}
