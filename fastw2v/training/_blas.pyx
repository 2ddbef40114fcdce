"""The tile of csrc/tile.h on SciPy's BLAS, for any compiler and CPU."""

from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport expf, fabsf
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport saxpy, sdot, sgemm

from fastw2v.training._tile cimport (
    MARGIN_LIMIT,
    MAX_BLOCK_INPUTS,
    SCORE_LIMIT,
    Backend,
    Step,
    Tile,
    likelihood_add,
    prefetch,
)

cdef enum:
    CACHE_LINE_FLOATS = 16


cdef void add_scaled(float *row, const float *change, float scale, int width) noexcept nogil:
    cdef int stride = 1
    saxpy(&width, &scale, <float *>change, &stride, row, &stride)


cdef inline void multiply(
    bint transpose_a, bint transpose_b, int rows, int columns, int inner,
    float *a, float *b, float *product,
) noexcept nogil:
    """product = a @ b in row-major order, which column-major BLAS sees as b' a'."""
    cdef char a_form = b"T" if transpose_a else b"N"
    cdef char b_form = b"T" if transpose_b else b"N"
    cdef int a_stride = rows if transpose_a else inner
    cdef int b_stride = inner if transpose_b else columns
    cdef float one = 1, zero = 0
    sgemm(
        &b_form, &a_form, &columns, &rows, &inner,
        &one, b, &b_stride, a, &a_stride, &zero, product, &columns,
    )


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


cdef bint learn_one(const Tile *tile, const Step *step) noexcept nogil:
    """One input row, or a pool: level 1 BLAS on the rows where they lie."""
    cdef int width = step.width, stride = 1, at
    cdef float *x = step.scratch if step.pooled else tile.inputs[0]
    cdef float *error = step.scratch + width
    cdef float *gradients = error + width
    memset(step.scratch, 0, 2 * width * sizeof(float))
    if step.pooled:
        for at in range(tile.input_count):
            add_scaled(x, tile.inputs[at], tile.input_scale, width)
    for at in range(tile.output_count):
        gradients[at] = sdot(&width, x, &stride, tile.outputs[at], &stride)
    if not scores_to_gradients(gradients, 1, tile, step):
        return False
    for at in range(tile.output_count):
        add_scaled(error, tile.outputs[at], gradients[at], width)
        if step.outputs_learn:
            add_scaled(tile.outputs[at], x, gradients[at], width)
    for at in range(tile.sink_count):
        add_scaled(tile.sinks[at], error, tile.sink_scale if step.pooled else 1, width)
    return True


cdef bint learn_block(const Tile *tile, int first, int m, const Step *step) noexcept nogil:
    """Several input rows: gather both sides, take three matrix products, and scatter."""
    cdef int n = tile.output_count, at
    cdef Py_ssize_t width = step.width
    cdef float *x = step.scratch
    cdef float *y = x + m * width
    cdef float *x_change = y + n * width
    cdef float *y_change = x_change + m * width
    cdef float *gradients = y_change + n * width
    for at in range(m):
        memcpy(x + at * width, tile.inputs[first + at], width * sizeof(float))
    for at in range(n):
        memcpy(y + at * width, tile.outputs[at], width * sizeof(float))
    multiply(False, True, m, n, width, x, y, gradients)
    if not scores_to_gradients(gradients, m, tile, step):
        return False
    multiply(False, False, m, width, n, gradients, y, x_change)
    for at in range(m):
        add_scaled(tile.sinks[first + at], x_change + at * width, 1, width)
    if step.outputs_learn:
        multiply(True, False, n, width, m, gradients, x, y_change)
        for at in range(n):
            add_scaled(tile.outputs[at], y_change + at * width, 1, width)
    return True


cdef bint learn_tile(const Tile *tile, const Step *step) noexcept nogil:
    if step.pooled or tile.input_count == 1:
        return learn_one(tile, step)
    cdef int first = 0, count
    while first < tile.input_count:
        count = min(<int>MAX_BLOCK_INPUTS, tile.input_count - first)
        if not learn_block(tile, first, count, step):
            return False
        first += count
    return True


cdef int run(const Step *step) noexcept nogil:
    cdef int at, row = 0, line
    for at in range(step.tile_count):
        while row * step.tile_count < (at + 1) * step.upcoming_count:
            for line in range((step.width - 1) // CACHE_LINE_FLOATS + 1):
                prefetch(step.upcoming[row] + line * CACHE_LINE_FLOATS)
            row += 1
        if not learn_tile(&step.tiles[at], step):
            return False
    return True


cdef Backend backend = Backend(run, add_scaled)
TABLE = PyCapsule_New(&backend, "Backend", NULL)
