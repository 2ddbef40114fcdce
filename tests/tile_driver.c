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
    float *data = malloc((row_floats + outputs) * sizeof(float));
    float **rows = malloc((inputs + outputs) * sizeof(float *));
    if (fread(data, sizeof(float), row_floats + outputs, stdin) != row_floats + outputs) return 2;
    for (int row = 0; row < inputs + outputs; row++) rows[row] = data + row * width;

    Likelihood likelihood = {0, 1};
    Step step = {
        .tiles = {{rows, rows, rows + inputs, data + row_floats, inputs, inputs, outputs, 0.5f, 2}},
        .tile_count = 1,
        .width = width,
        .pooled = atoi(argv[4]),
        .outputs_learn = atoi(argv[5]),
        .rate = 0.1f,
        .upcoming = rows,
        .upcoming_count = inputs,
        .likelihood = &likelihood,
        .max_outputs = outputs,
        .scratch = malloc(scratch_floats(width, outputs) * sizeof(float)),
    };
    if (!backend.run(&step)) return 1;
    data[row_floats] = likelihood_loss(&likelihood);
    return fwrite(data, sizeof(float), row_floats + 1, stdout) != row_floats + 1;
}
