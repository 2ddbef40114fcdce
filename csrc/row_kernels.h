/* The functions of a backend that work on whole rows, outside any tile. tile.h describes them. */
#include "block.h"

INLINE float sum_lanes(Vector value) {
#if LANES > 8
    value += SHUFFLE(value, value, PARTNER, 8);
#endif
#if LANES > 4
    value += SHUFFLE(value, value, PARTNER, 4);
#endif
#if LANES > 1
    value += SHUFFLE(value, value, PARTNER, 2);
    value += SHUFFLE(value, value, PARTNER, 1);
#endif
    return value[0];
}

static void add_scaled(float *row, const float *change, float scale, int width) {
    const Shape shape = shape_of(width);
#define ADD(vectors, at, lanes) \
    store(row + at, load(row + at) + keep(lanes, scale * load(change + at)))
    OVER_ROW(shape, 1, ADD);
}

static float dot(const float *a, const float *b, int width) {
    const Shape shape = shape_of(width);
    Vector sum = {0};
#define MULTIPLY(vectors, at, lanes) sum += keep(lanes, load(a + at)) * load(b + at)
    OVER_ROW(shape, 1, MULTIPLY);
    return sum_lanes(sum);
}

static Agreement merge(float *row, const float *base, const float *copy, const float *axis,
                       float steep, float flat, int width) {
    const Shape shape = shape_of(width);
    Vector along = {0}, others_along = {0}, own = {0}, overlap = {0};
#define COMPARE(vectors, at, lanes)                                           \
    do {                                                                      \
        const Vector change = keep(lanes, load(copy + at) - load(base + at)); \
        const Vector others = keep(lanes, load(row + at) - load(base + at));  \
        along += change * load(axis + at);                                    \
        others_along += others * load(axis + at);                             \
        own += change * change;                                               \
        overlap += change * others;                                           \
    } while (0)
    OVER_ROW(shape, 1, COMPARE);
    const float length = sum_lanes(along), shift = (steep - flat) * length;
#define MERGED(at) \
    (load(row + at) + flat * (load(copy + at) - load(base + at)) + shift * load(axis + at))
    const Vector tail = MERGED(shape.tail); /* before the vector that it may overlap is written */
    for (ptrdiff_t at = 0; at < shape.body; at += LANES) store(row + at, MERGED(at));
    store(row + shape.tail, tail);
    return (Agreement){sum_lanes(own) - length * length,
                       sum_lanes(overlap) - length * sum_lanes(others_along)};
}
