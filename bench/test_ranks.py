"""Training over MPI on one machine, beside one process. Each rank has one thread."""

import json
import shutil
import sys

import pytest
from harness import python, side_by_side
from modes import ALPHA, MODES

import fastw2v

EPOCHS = 5
SCRIPT = """
import json, sys, time
from mpi4py import MPI
from fastw2v import Word2Vec
path, settings, output = sys.argv[1:]
model = Word2Vec(**json.loads(settings), workers=1, comm=MPI.COMM_WORLD)
model.build_vocab(corpus_file=path)
started = time.perf_counter()
_, words = model.train(corpus_file=path)
if model.comm.rank == 0:
    print(json.dumps([time.perf_counter() - started, words]))
    model.wv.save(output)
"""

pytestmark = pytest.mark.skipif(not shutil.which("mpiexec"), reason="needs mpiexec")


@pytest.mark.parametrize("ranks", [2, 4, 8])
@pytest.mark.parametrize("mode", ["skip-gram", "CBOW"])
def test_ranks(mode, ranks, report, quality, counts, corpus_path, tmp_path, pytestconfig):
    def train(count):
        settings = json.dumps({"alpha": ALPHA, "epochs": EPOCHS, **MODES[mode]})
        command = ["mpiexec", "-n", str(count), sys.executable]
        run = python("-c", SCRIPT, corpus_path, settings, tmp_path / str(count), command=command)
        return json.loads(run())

    runs = [(train(ranks), train(1)) for _ in range(pytestconfig.getoption("rounds"))]
    together, alone = ([seconds for seconds, _ in side] for side in zip(*runs, strict=True))
    row = side_by_side(f"{mode}, {ranks} ranks against 1", together, alone, words=runs[0][0][1])
    report(row)
    words = sum(counts.values())
    assert {read for pair in runs for _, read in pair} == {EPOCHS * words}
    quality.hold(row, words, *([fastw2v.KeyedVectors.load(tmp_path / str(n))] for n in (ranks, 1)))
