/* Runs one tile through the fused kernel, built for LANES floats a vector, outside Python.
 *
 * Arguments: width, inputs, outputs, pooled, outputs_learn. Standard input holds the inputs' rows,
 * the outputs' rows and the signs, as float32. The rows are written back, and then the loss.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leave out the hints about x86 registers, which fit no vector wider than the CPU's. */
#undef __x86_64__
#define BACKEND backend
#include "fused_tile.h"

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    const int width = atoi(argv[1]), inputs = atoi(argv[2]), outputs = atoi(argv[3]);
    const size_t row_floats = (size_t)(inputs + outputs) * width;
    float *data = calloc(row_floats + outputs + MAX_LANES, sizeof(float));
    float **rows = malloc((inputs + outputs) * sizeof(float *));
    if (fread(data, sizeof(float), row_floats + outputs, stdin) != row_floats + outputs) return 2;
    for (int row = 0; row < inputs + outputs; row++) rows[row] = data + row * width;

    Likelihood likelihood = {0, 1};
    const Tile tile = {
        .inputs = rows,
        .sinks = rows,
        .outputs = rows + inputs,
        .signs = data + row_floats,
        .input_count = inputs,
        .sink_count = inputs,
        .output_count = outputs,
        .input_scale = 0.5f,
        .sink_scale = 2,
        .cold_end = outputs,
    };
    const Step step = {
        .tiles = &tile,
        .tile_count = 1,
        .width = width,
        .pooled = atoi(argv[4]),
        .outputs_learn = atoi(argv[5]),
        .rate = 0.1f,
        .upcoming = &tile,
        .upcoming_count = 1,
        .likelihood = &likelihood,
        .max_outputs = outputs,
        .scratch = aligned_alloc(64, (scratch_floats(width, outputs) / 16 + 1) * 64),
    };
    if (!backend.run(&step)) return 1;
    data[row_floats] = likelihood_loss(&likelihood);
    return fwrite(data, sizeof(float), row_floats + 1, stdout) != row_floats + 1;
}
