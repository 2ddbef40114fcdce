"""How well training uses the cores: against one worker, and against their peak arithmetic."""

import ctypes
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import sample_of, seconds, side_by_side
from modes import MODES, built

import fastw2v
from fastw2v.corpus._lexicon import rows_of
from fastw2v.kernel._planner import CHUNK_TOKENS, Planner, Text
from fastw2v.system.threads import resolve_workers

SCALING_ROUNDS = 15
HANDOVERS = 50_000
FAR_NANOSECONDS = 140  # Cores that share a last-level cache are nearer than this.
PEAK_MULTIPLICATIONS = 40 * 10**9


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    library = tmp_path_factory.mktemp("probes") / "probes.so"
    flags = ["-O2", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-o", library]
    subprocess.run(["cc", *flags, Path(__file__).with_name("probes.c")], check=True)
    return ctypes.CDLL(str(library))


@pytest.fixture(scope="module")
def corpus(sentences):
    return fastw2v.Corpus(sample_of(sentences, 6_000_000))


def epoch(model, corpus, workers):
    def train():
        model.workers = workers
        model.train(corpus, epochs=1)

    train()  # The first touch of each page is no part of the speed.
    return train


def on_threads(count, call):
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(call, range(count)))


def nanoseconds_apart(probes):
    """Time a cache line's trip from one core to another. A virtual machine's cores move about."""
    trips = ctypes.c_long(HANDOVERS)
    took = seconds(lambda: on_threads(2, lambda side: probes.hand_over(trips, side)))
    return took / (2 * HANDOVERS) * 1e9


@pytest.mark.skipif(resolve_workers() < 2, reason="needs two cores")
@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_two_workers_against_one(mode, deterministic, report, probes, counts, corpus, scaled):
    model = built(fastw2v, counts, deterministic=deterministic, **MODES[mode])
    one, two = epoch(model, corpus, 1), epoch(model, corpus, 2)
    times = defaultdict(list)
    for _ in range(scaled(SCALING_ROUNDS)):
        alone = seconds(one)
        was_far = nanoseconds_apart(probes) > FAR_NANOSECONDS
        took = seconds(two)
        trip = nanoseconds_apart(probes)
        if was_far == (trip > FAR_NANOSECONDS):
            times["far" if was_far else "near"].append((took, alone, trip))
    for distance, runs in sorted(times.items()):
        twos, ones, trips = zip(*runs, strict=True)
        name = f"{mode}{', deterministic' * deterministic}, 2 {distance} workers against 1"
        row = side_by_side(name, twos, ones, len(corpus.tokens))
        row.note = f"{len(runs)} runs, {np.median(trips):.0f} ns apart"
        report(row)


@pytest.mark.parametrize("mode", MODES)
def test_deterministic_against_hogwild(mode, compare, counts, corpus, workers):
    rounds, hogwild = (
        epoch(built(fastw2v, counts, deterministic=each, **MODES[mode]), corpus, workers)
        for each in (True, False)
    )
    compare(f"{mode}, deterministic against Hogwild", rounds, hogwild, len(corpus.tokens))


def multiplications(model, corpus):
    """Estimate an epoch's from a tenth of its chunks. A pair is scored, and updates two rows."""
    network = model._network()
    text = Text(corpus.tokens, corpus.offsets, rows_of(corpus.words, model.wv.key_to_index))
    planner, pairs = Planner(text, network), 0
    depths = np.diff(network.tree.paths[0]) if model.hs else np.zeros(len(model.wv))
    starts = range(0, len(corpus.tokens) - CHUNK_TOKENS, 10 * CHUNK_TOKENS)
    for start in starts:
        for _, word, left, right, negatives, _ in planner.describe(start, start + CHUNK_TOKENS, 0):
            inputs = len(left + right) if model.sg else bool(left + right)
            pairs += inputs * (depths[word] + len(negatives) + bool(negatives))
    return 3 * model.vector_size * pairs * len(corpus.tokens) / (len(starts) * CHUNK_TOKENS)


@pytest.mark.parametrize("mode", MODES)
def test_share_of_the_peak(mode, compare, probes, counts, corpus, workers):
    model = built(fastw2v, counts, **MODES[mode])
    arguments = ctypes.c_long(PEAK_MULTIPLICATIONS), ctypes.c_float(0.5)
    row = compare(
        f"{mode}, fused multiply-adds against the peak",
        epoch(model, corpus, workers),
        lambda: on_threads(workers, lambda _: probes.multiply(*arguments)),
        multiplications(model, corpus) / 1000,
        workers * PEAK_MULTIPLICATIONS / 1000,
    )
    row.unit, row.note = "G/s", f"{row.ratio:.0%}"
