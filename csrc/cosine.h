/* The cosine of one unit vector with each row of a matrix.
 *
 * Each row's length is measured in the same pass as its dot product. The pass is bound by memory,
 * so this costs no more than cached lengths would, and it is never out of date. */
#ifndef FASTW2V_COSINE_H
#define FASTW2V_COSINE_H

#include <math.h>
#include <stddef.h>
#include <string.h>

static inline float cosine_from(float dot, float square) {
    return square == 0 ? 0 : dot / sqrtf(square);
}

static void cosines_plain(const float *rows, size_t count, size_t size, const float *query,
                          float *out) {
    for (size_t r = 0; r < count; r++, rows += size) {
        float dot = 0, square = 0;
        for (size_t i = 0; i < size; i++) {
            dot += rows[i] * query[i];
            square += rows[i] * rows[i];
        }
        out[r] = cosine_from(dot, square);
    }
}

#if defined(__GNUC__)

typedef float cosine_lanes __attribute__((vector_size(32)));
typedef float cosine_half __attribute__((vector_size(16)));
enum { COSINE_LANES = 8, COSINE_ROWS = 4 };

#define COSINE_INLINE static inline __attribute__((always_inline))

/* Element r of the result is the sum of the lanes of sums[r]. */
COSINE_INLINE cosine_half cosine_totals(const cosine_lanes *sums) {
    cosine_half h[COSINE_ROWS];
    for (int r = 0; r < COSINE_ROWS; r++) {
        cosine_lanes s = sums[r];
        h[r] = (cosine_half){s[0], s[1], s[2], s[3]} + (cosine_half){s[4], s[5], s[6], s[7]};
    }
    cosine_half a = (cosine_half){h[0][0], h[0][2], h[1][0], h[1][2]} +
                    (cosine_half){h[0][1], h[0][3], h[1][1], h[1][3]};
    cosine_half b = (cosine_half){h[2][0], h[2][2], h[3][0], h[3][2]} +
                    (cosine_half){h[2][1], h[2][3], h[3][1], h[3][3]};
    return (cosine_half){a[0], a[2], b[0], b[2]} + (cosine_half){a[1], a[3], b[1], b[3]};
}

/* Needs size >= COSINE_LANES. Every row goes through the same arithmetic, so equal rows tie. */
COSINE_INLINE void cosines_in_lanes(const float *rows, size_t count, size_t size,
                                    const float *query, float *out) {
    /* A row's last load overlaps the one before; `fresh` cancels what was counted already. */
    static const float ramp[2 * COSINE_LANES] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    const size_t last = size - COSINE_LANES;
    cosine_lanes fresh, last_query;
    memcpy(&fresh, ramp + (size - 1) % COSINE_LANES + 1, sizeof fresh);
    memcpy(&last_query, query + last, sizeof last_query);

    /* Rows far apart make separate streams, which the CPU prefetches side by side. */
    const size_t stride = (count + COSINE_ROWS - 1) / COSINE_ROWS;
    for (size_t first = 0; first < stride; first++) {
        size_t index[COSINE_ROWS];
        cosine_lanes dots[COSINE_ROWS], squares[COSINE_ROWS], x, q;
        for (int r = 0; r < COSINE_ROWS; r++) {
            index[r] = first + r * stride < count ? first + r * stride : first;
            memcpy(&x, rows + index[r] * size + last, sizeof x);
            x *= fresh;
            dots[r] = x * last_query;
            squares[r] = x * x;
        }
        for (size_t i = 0; i < last; i += COSINE_LANES) {
            memcpy(&q, query + i, sizeof q);
            for (int r = 0; r < COSINE_ROWS; r++) {
                memcpy(&x, rows + index[r] * size + i, sizeof x);
                dots[r] += x * q;
                squares[r] += x * x;
            }
        }
        cosine_half dot = cosine_totals(dots), square = cosine_totals(squares);
        for (int r = 0; r < COSINE_ROWS; r++) out[index[r]] = cosine_from(dot[r], square[r]);
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2,fma"))) static void cosines_avx2(const float *rows, size_t count,
                                                             size_t size, const float *query,
                                                             float *out) {
    cosines_in_lanes(rows, count, size, query, out);
}
#endif

static void fastw2v_cosines(const float *rows, size_t count, size_t size, const float *query,
                            float *out) {
    if (size < COSINE_LANES) cosines_plain(rows, count, size, query, out);
#if defined(__x86_64__)
    else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        cosines_avx2(rows, count, size, query, out);
#endif
    else
        cosines_in_lanes(rows, count, size, query, out);
}

#else
#define fastw2v_cosines cosines_plain
#endif

#endif
