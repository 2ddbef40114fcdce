cdef extern from "tile.h" nogil:
    const float MARGIN_LIMIT
    const float SCORE_LIMIT
    enum:
        MAX_TILES
        MAX_BLOCK_INPUTS
        MAX_LANES

    ctypedef struct Likelihood:
        double log_part
        double product

    ctypedef struct Tile:
        float **inputs
        float **sinks
        float **outputs
        float *signs
        int input_count
        int sink_count
        int output_count
        float input_scale
        float sink_scale
        int first_cold
        int cold_end

    ctypedef struct Step:
        const Tile *tiles
        int tile_count
        int width
        bint pooled
        bint outputs_learn
        float rate
        const Tile *upcoming
        int upcoming_count
        Likelihood *likelihood
        int max_outputs
        float *scratch

    ctypedef struct Agreement:
        float own
        float overlap

    ctypedef struct Backend:
        int (*run)(const Step *step) noexcept nogil
        void (*add_scaled)(float *row, const float *change, float scale, int width) noexcept nogil
        float (*dot)(const float *a, const float *b, int width) noexcept nogil
        Agreement (*merge)(
            float *row, const float *base, const float *copy, const float *axis, float steep,
            float flat, int width,
        ) noexcept nogil

    size_t scratch_floats(size_t width, size_t max_outputs)
    void likelihood_add(Likelihood *likelihood, float odds)
    double likelihood_loss(const Likelihood *likelihood)
