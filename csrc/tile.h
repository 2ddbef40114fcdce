/* The training step that every mode reduces to, and the table through which a backend offers it.
 *
 * A tile scores M input rows X against N output rows Y. Output j has a sign s_j: +1 if it should
 * fire, -1 if it should not, 0 to leave it out. A pair's margin is m = s * (x . y) and its loss is
 * -log sigmoid(m), whose derivative in x . y is -s * sigmoid(-m). One step of descent is therefore
 *
 *     G = rate * s * sigmoid(-m);    sinks += G Y;    Y += G' X.
 *
 * A step is a few tiles. A backend may cut them into blocks and score several blocks before it
 * applies any, and rows may repeat. Backends agree to first order in the rate, and lose no update.
 *
 * Rows are shared between threads without locks (Hogwild). That race is deliberate: a lost or
 * stale float is noise that gradient descent absorbs, and no address depends on a row's contents.
 */
#ifndef FASTW2V_TILE_H
#define FASTW2V_TILE_H

#include <math.h>
#include <stddef.h>

#include "portable.h"

/* Beyond this margin the sigmoid is flat in float32; clamping there keeps denormals away. */
#define MARGIN_LIMIT 30.0f
/* Healthy scores stay below about 100. One past this, or a NaN, means that training diverged. */
#define SCORE_LIMIT 1e4f
/* The most tiles in one step. */
#define MAX_TILES 5
/* The most inputs that a backend takes in one block. */
#define MAX_BLOCK_INPUTS 16
/* Floats in the widest vector. A backend may read that far past a tile's last sign. */
#define MAX_LANES 16

/* The log-likelihood, kept as a running product so that a logarithm is rarely needed. */
typedef struct {
    double log_part;
    double product;
} Likelihood;

typedef struct {
    float **inputs;
    /* Where the inputs' error is added: usually the inputs themselves. A pooled tile adds its one
     * error to every sink; any other has one sink for each input. */
    float **sinks;
    float **outputs;
    float *signs;
    int input_count, sink_count, output_count;
    /* Of a pooled tile: X is the sum of the inputs times input_scale, and sinks take the error
     * times sink_scale. */
    float input_scale, sink_scale;
    /* The entries of `outputs` that are worth prefetching. They may run on past the outputs. */
    int first_cold, cold_end;
} Tile;

typedef struct {
    const Tile *tiles; /* one without inputs or without outputs is skipped */
    int tile_count;
    int width; /* floats in a row */
    int pooled;
    int outputs_learn; /* 0 during inference, when they may be read-only memory */
    float rate;

    /* The next step's tiles, for the backend to prefetch as it works. */
    const Tile *upcoming;
    int upcoming_count;

    Likelihood *likelihood; /* NULL unless the loss is wanted */
    int max_outputs;        /* in any tile */
    float *scratch;         /* scratch_floats() of them, aligned to a cache line */
} Step;

/* Across the axis: a change's squared length, and its dot product with the others' changes. */
typedef struct {
    float own, overlap;
} Agreement;

typedef struct {
    /* Returns 0, without applying the offending block, if a score is past SCORE_LIMIT. */
    int (*run)(const Step *step);
    /* row += scale * change */
    void (*add_scaled)(float *row, const float *change, float scale, int width);
    float (*dot)(const float *a, const float *b, int width);
    /* Add to `row` the change from `base` to `copy`, times `steep` along the unit vector `axis` and
     * `flat` across it. Others' changes are those that took `base` to `row`. `copy` may be `row`.
     */
    Agreement (*merge)(float *row, const float *base, const float *copy, const float *axis,
                       float steep, float flat, int width);
} Backend;

/* The most pairs that a backend has in hand, with room for whole vectors. */
static inline size_t pair_capacity(size_t max_outputs) {
    return MAX_BLOCK_INPUTS * (max_outputs + MAX_LANES);
}

/* Room for a block's errors or pools, and for each pair's sign, gradient and vector of products. */
static inline size_t scratch_floats(size_t width, size_t max_outputs) {
    return (MAX_BLOCK_INPUTS + 1) * (width + MAX_LANES) +
           (2 + MAX_LANES) * pair_capacity(max_outputs);
}

/* Count one pair, to whose right answer the model gave the probability 1 / odds. */
static inline void likelihood_add(Likelihood *likelihood, float odds) {
    likelihood->product *= odds;
    if (likelihood->product > 1e250) {
        likelihood->log_part += log(likelihood->product);
        likelihood->product = 1;
    }
}

static inline double likelihood_loss(const Likelihood *likelihood) {
    return likelihood->log_part + log(likelihood->product);
}

#endif
