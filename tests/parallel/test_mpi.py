"""Real MPI jobs on this machine."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from fastw2v import KeyedVectors, Word2Vec

pytest.importorskip("mpi4py")
MPIEXEC = shutil.which(
    "mpiexec", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
)
pytestmark = pytest.mark.skipif(MPIEXEC is None, reason="needs mpiexec")

PREAMBLE = """
import os, signal, sys
import numpy as np
from mpi4py import MPI
from fastw2v import CallbackAny2Vec, StopTraining, Word2Vec
comm = MPI.COMM_WORLD
lines = [line.split() for line in open("text")]
"""
TOPICS, WORDS_EACH = 8, 25


@pytest.fixture(autouse=True)
def text(tmp_path, monkeypatch):
    """Each line keeps to one topic, and a topic's words are named after it."""
    if "PYTHONPATH" not in os.environ:  # The ranks must import the package that is under test.
        monkeypatch.setenv("PYTHONPATH", str(Path(sys.modules["fastw2v"].__file__).parents[1]))
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    lines = [
        [f"{topic}_{word}" for word in rng.integers(WORDS_EACH, size=10)]
        for topic in rng.integers(TOPICS, size=12_000)
    ]
    Path("text").write_text("".join(" ".join(line) + "\n" for line in lines))
    return lines


def job(ranks, *arguments):
    return [MPIEXEC, "-n", str(ranks), sys.executable, *map(str, arguments)]


def run(ranks, *arguments):
    return subprocess.run(job(ranks, *arguments), capture_output=True, text=True, timeout=60)


def script(ranks, code):
    return run(ranks, "-c", PREAMBLE + code)


def command(*flags):
    return ["-m", "fastw2v", "train", "--mpi", "-train", "text", "-size", 16, "-threads", 1, *flags]


def share_with_own_topic(wv):
    return np.mean([wv.most_similar(word, topn=1)[0][0][0] == word[0] for word in wv.index_to_key])


@pytest.mark.parametrize("flags", [["-cbow", 1], ["-cbow", 0, "-hs", 1]])
def test_command_shares_a_file_and_learns_its_topics(flags, text):
    result = run(3, *command("--save-model", "model", *flags))
    assert result.returncode == 0, result.stderr
    assert result.stderr == f"120,000 words, a vocabulary of {TOPICS * WORDS_EACH}\n"
    wv = Word2Vec.load("model").wv
    counts = Counter(word for line in text for word in line)
    assert {word: wv.get_vecattr(word, "count") for word in wv.index_to_key} == counts
    assert share_with_own_topic(wv) == 1


def test_uneven_and_empty_shares_end_with_one_model():
    """Each topic is on one rank only, so every rank's learning must reach the others."""
    result = script(
        3,
        """
own = [line for line in lines if (line[0][0] == "0") == comm.rank and comm.rank < 2]
model = Word2Vec(own, vector_size=16, seed=None, comm=comm, compute_loss=True)
model.wv.save(f"vectors{comm.rank}")
np.save(f"rest{comm.rank}", [*model.syn1neg.ravel(), *model.loss_history, model.corpus_count])
""",
    )
    assert result.returncode == 0, result.stderr
    first, *others = (KeyedVectors.load(f"vectors{rank}") for rank in range(3))
    for rank, other in enumerate(others, 1):
        assert other.index_to_key == first.index_to_key
        np.testing.assert_array_equal(other.vectors, first.vectors)
        np.testing.assert_array_equal(np.load(f"rest{rank}.npy"), np.load("rest0.npy"))
    assert np.load("rest0.npy")[-1] == 12_000
    assert share_with_own_topic(first) == 1


def test_more_ranks_than_lines():
    Path("text").write_text("a b c a b\nc d a\n")
    result = run(4, *command("-output", "vectors", "-min-count", 1))
    assert result.returncode == 0, result.stderr
    assert KeyedVectors.load_word2vec_format("vectors").index_to_key == ["a", "b", "c", "d"]


def test_an_iterable_is_read_each_epoch_and_one_rank_can_stop_all():
    result = script(
        2,
        """
class Text:
    readings = 0
    def __iter__(self):
        Text.readings += 1
        return iter(lines[comm.rank :: 2])
class Stop(CallbackAny2Vec):
    def on_epoch_end(self, model):
        if comm.rank == 1 and len(model.loss_history) == 3:
            raise StopTraining
model = Word2Vec(Text(), vector_size=8, epochs=50, comm=comm, compute_loss=True, callbacks=[Stop()])
assert (len(model.loss_history), Text.readings) == (3, 4), (model.loss_history, Text.readings)
""",
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise OSError('the disk is gone')", "the disk is gone"),
        ("os.kill(os.getpid(), signal.SIGINT); import time; time.sleep(30)", "KeyboardInterrupt"),
        ("os.kill(os.getpid(), signal.SIGKILL)", ""),
    ],
)
def test_a_fault_on_one_rank_ends_the_job(fault, message):
    result = script(
        3,
        f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
class Fault(CallbackAny2Vec):
    def on_epoch_end(self, model):
        if comm.rank == 1:
            open("reached", "w").close()
            {fault}
Word2Vec(lines, vector_size=8, epochs=10**6, comm=comm, callbacks=[Fault()])
""",
    )
    assert Path("reached").exists()
    assert result.returncode != 0
    assert message in result.stderr


def test_an_error_between_calls_ends_the_job():
    result = script(2, "model = Word2Vec(comm=comm)\n1 / comm.rank\nmodel.build_vocab(lines)")
    assert result.returncode != 0
    assert "ZeroDivisionError" in result.stderr


def test_ranks_that_disagree_are_refused():
    result = script(2, "Word2Vec(lines, window=2 + comm.rank, comm=comm)")
    assert result.returncode != 0
    assert "same settings" in result.stderr


def test_a_mistake_that_only_rank_zero_sees_ends_the_command():
    result = run(2, *command("-output", "missing/vectors"))
    assert result.returncode != 0
    assert "missing" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_killed_run_resumes_to_the_same_bits(ranks):
    flags = ["-iter", 40, "-binary", 1, "-debug", 0]
    assert run(ranks, *command(*flags, "-output", "unbroken")).returncode == 0

    resumable = command(*flags, "-output", "resumed", "--checkpoint", "checkpoint", "--resume")
    # Each rank kills itself as it starts its eighth epoch.
    Path("dying.py").write_text(
        "import itertools, os, runpy, fastw2v\n"
        "epochs = itertools.count(1)\n"
        "die = lambda *_: next(epochs) == 8 and os.kill(os.getpid(), 9)\n"
        "fastw2v.Checkpoint.on_epoch_begin = die\n"
        "runpy.run_module('fastw2v', run_name='__main__')\n"
    )
    assert run(ranks, "dying.py", *resumable[2:]).returncode != 0
    assert Path("checkpoint").exists()
    assert not Path("resumed").exists()

    result = run(ranks, *resumable)
    assert result.returncode == 0, result.stderr
    assert Path("resumed").read_bytes() == Path("unbroken").read_bytes()
