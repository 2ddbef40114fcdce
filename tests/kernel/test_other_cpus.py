"""The fused kernel's builds for CPUs that this machine may not be, against the twin."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from twin import tile

TESTS = Path(__file__).parent
BUILDS = {
    "the 512-bit source on narrower vectors": (["cc", "-DLANES=16"], []),
    "NEON under qemu": (["aarch64-linux-gnu-gcc", "-DLANES=4", "-static"], ["qemu-aarch64"]),
}
RATE, INPUT_SCALE, SINK_SCALE = 0.1, 0.5, 2  # As in the driver.


@pytest.fixture(scope="module", params=BUILDS)
def driver(request, tmp_path_factory):
    compiler, emulator = BUILDS[request.param]
    for program in (compiler[0], *emulator):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    binary = tmp_path_factory.mktemp("driver") / "driver"
    flags = [
        "-O1",
        "-ffp-contract=fast",
        "-Wno-psabi",
        f"-I{TESTS.parents[1] / 'csrc'}",
        "-o",
        binary,
    ]
    subprocess.run([*compiler, *flags, TESTS / "tile_driver.c", "-lm"], check=True)
    return [*emulator, binary]


@pytest.mark.parametrize(
    ("inputs", "pooled", "learns"),
    [*((count, 0, 1) for count in range(1, 7)), (7, 1, 1), (1, 0, 0), (3, 1, 0)],
)
def test_a_tile_matches_the_twin(driver, inputs, pooled, learns):
    rng = np.random.default_rng(inputs)
    for width, outputs in [(16, 6), (17, 2), (100, 6), (100, 13), (301, 2), (301, 1)]:
        x, y = (rng.normal(0, width**-0.25, (n, width)).astype("f4") for n in (inputs, outputs))
        signs = np.resize(np.float32([1, -1, 0, -1]), outputs)
        command = [*driver, *map(str, (width, inputs, outputs, pooled, learns))]
        result = np.frombuffer(
            subprocess.check_output(command, input=x.tobytes() + y.tobytes() + signs.tobytes()),
            "f4",
        )
        pool = INPUT_SCALE * x.sum(axis=0, keepdims=True)
        loss, dx, dy = tile((pool if pooled else x).astype(float), y, signs)
        rows = np.concatenate(
            [x + RATE * dx * (SINK_SCALE if pooled else 1), y + RATE * dy * learns]
        )
        np.testing.assert_allclose(result[:-1], rows.ravel(), atol=1e-5)
        assert result[-1] == pytest.approx(loss, rel=1e-4, abs=1e-5)
