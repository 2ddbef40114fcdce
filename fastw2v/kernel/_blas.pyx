"""The tile of csrc/tile.h on SciPy's BLAS, for any compiler and CPU.

It uses level 1 calls on the rows where they lie. Gathering them for three calls to sgemm measured
up to twice as slow, as a tile is too small to repay the copies and BLAS's locks.
"""

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport expf, fabsf
from libc.string cimport memset
from scipy.linalg.cython_blas cimport blas_int, saxpy, sdot

from fastw2v.kernel._tile cimport (
    MARGIN_LIMIT,
    MAX_BLOCK_INPUTS,
    SCORE_LIMIT,
    Agreement,
    Backend,
    Step,
    Tile,
    likelihood_add,
)
from fastw2v.system._native cimport CACHE_LINE_FLOATS, prefetch


cdef void add_scaled(float *row, const float *change, float scale, int width) noexcept nogil:
    cdef blas_int length = width, stride = 1
    saxpy(&length, &scale, <float *>change, &stride, row, &stride)


cdef float dot(const float *a, const float *b, int width) noexcept nogil:
    cdef blas_int length = width, stride = 1
    return sdot(&length, <float *>a, &stride, <float *>b, &stride)


cdef Agreement merge(
    float *row, const float *base, const float *copy, const float *axis, float steep, float flat,
    int width,
) noexcept nogil:
    # Plain loops: BLAS could take the differences only after rounding the products.
    cdef float along = 0, others_along = 0, own = 0, overlap = 0, change
    cdef int at
    for at in range(width):
        change = copy[at] - base[at]
        along += change * axis[at]
        others_along += (row[at] - base[at]) * axis[at]
        own += change * change
        overlap += change * (row[at] - base[at])
    for at in range(width):
        row[at] += flat * (copy[at] - base[at]) + (steep - flat) * along * axis[at]
    return Agreement(own - along * along, overlap - along * others_along)


cdef bint scores_to_gradients(
    float *scores, int input_count, const Tile *tile, const Step *step
) noexcept nogil:
    """Turn scores into the entries of G, in place. Returns false if a score has diverged."""
    cdef int _, j
    cdef float sign, growth
    for _ in range(input_count):
        for j in range(tile.output_count):
            if not fabsf(scores[j]) < SCORE_LIMIT:
                return False
            sign = tile.signs[j]
            growth = expf(max(-MARGIN_LIMIT, min(sign * scores[j], MARGIN_LIMIT)))
            scores[j] = step.rate * sign / (1 + growth)
            if step.likelihood and sign != 0:
                likelihood_add(step.likelihood, 1 + 1 / growth)
        scores += tile.output_count
    return True


cdef bint learn_block(float **x, int m, const Tile *tile, const Step *step) noexcept nogil:
    """Update the outputs for m input rows, and leave the rows' errors at the start of scratch."""
    cdef int width = step.width, n = tile.output_count, i, j
    cdef blas_int length = width, stride = 1
    cdef float *errors = step.scratch
    cdef float *gradients = errors + (MAX_BLOCK_INPUTS + 1) * width
    for i in range(m):
        for j in range(n):
            gradients[i * n + j] = sdot(&length, x[i], &stride, tile.outputs[j], &stride)
    if not scores_to_gradients(gradients, m, tile, step):
        return False
    memset(errors, 0, m * width * sizeof(float))
    for j in range(n):
        for i in range(m):
            add_scaled(errors + i * width, tile.outputs[j], gradients[i * n + j], width)
        for i in range(m if step.outputs_learn else 0):
            add_scaled(tile.outputs[j], x[i], gradients[i * n + j], width)
    return True


cdef bint learn_pool(const Tile *tile, const Step *step) noexcept nogil:
    cdef float *pool = step.scratch + MAX_BLOCK_INPUTS * step.width
    cdef int at
    memset(pool, 0, step.width * sizeof(float))
    for at in range(tile.input_count):
        add_scaled(pool, tile.inputs[at], tile.input_scale, step.width)
    if not learn_block(&pool, 1, tile, step):
        return False
    for at in range(tile.sink_count):
        add_scaled(tile.sinks[at], step.scratch, tile.sink_scale, step.width)
    return True


cdef bint learn_each(const Tile *tile, const Step *step) noexcept nogil:
    cdef int first = 0, count, at
    while first < tile.input_count:
        count = min(<int>MAX_BLOCK_INPUTS, tile.input_count - first)
        if not learn_block(tile.inputs + first, count, tile, step):
            return False
        for at in range(count):
            add_scaled(tile.sinks[first + at], step.scratch + at * step.width, 1, step.width)
        first += count
    return True


cdef void prefetch_cold_rows(const Tile *tile, int width) noexcept nogil:
    cdef int row, line
    for row in range(tile.first_cold, tile.cold_end):
        for line in range((width - 1) // CACHE_LINE_FLOATS + 1):
            prefetch(tile.outputs[row] + line * CACHE_LINE_FLOATS)


cdef int run(const Step *step) noexcept nogil:
    cdef int at
    cdef const Tile *tile
    for at in range(step.tile_count):
        if at < step.upcoming_count:
            prefetch_cold_rows(&step.upcoming[at], step.width)
        tile = &step.tiles[at]
        if not (tile.input_count and tile.output_count):
            continue
        if not (learn_pool(tile, step) if step.pooled else learn_each(tile, step)):
            return False
    return True


cdef Backend backend = Backend(run, add_scaled, dot, merge)
TABLE = PyCapsule_New(&backend, "Backend", NULL)
