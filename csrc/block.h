/* What the fused kernels work on: a block of a tile, and the scratch for its pairs. */
#ifndef FASTW2V_BLOCK_H
#define FASTW2V_BLOCK_H

#include "tile.h"
#include "vector.h"

/* A row holds at least LANES floats. Its last vector, the tail, ends where the row ends and so may
 * overlap the vector before it. That needs no padding, and none of the masked stores that are slow
 * on AMD. */
typedef struct {
    ptrdiff_t tail;  /* where the last vector starts */
    ptrdiff_t body;  /* floats in the whole vectors before it */
    Mask tail_lanes; /* those that the body does not cover */
} Shape;

/* A few of a tile's inputs, or its pool, against all of its outputs. */
typedef struct {
    const Tile *tile;
    float *const *inputs, *const *sinks;
    int input_count;
    int first_pair; /* pair (i, j) is number first_pair + j * input_count + i */
    float *pool;    /* a row of scratch */
    /* Rows of a later tile. Prefetches wait for each other once the CPU's miss buffers are full,
     * so kernels issue them a few at a time, between stretches of arithmetic. */
    float *const *cold;
    int cold_count;
} Block;

typedef struct {
    Shape shape;
    const Step *step;
    /* For each pair that waits to be applied: */
    float *products; /* a vector, the sum of whose lanes is the score */
    float *signs, *gradients;
} Work;

typedef struct {
    void (*score)(Block *, const Work *);  /* writes the products and the signs */
    void (*update)(Block *, const Work *); /* reads the gradients */
} Kernels;

INLINE Shape shape_of(unsigned width) {
    int body = (width - 1) / LANES * LANES;
    return (Shape){width - LANES, body, lanes_from(body - (width - LANES))};
}

/* The size of the next piece to cut. The last two are made even, as a small one is wasteful. */
INLINE int next_piece(int left, int most) {
    return left <= most ? left : left < 2 * most ? left / 2 : most;
}

#endif
