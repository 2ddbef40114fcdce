"""Options and fixtures of the benchmarks. `pytest bench --help` lists the options."""

import dataclasses
import gc
import json
import statistics
from pathlib import Path

import pytest
from harness import seconds, side_by_side, write_lines, zipf_sentences
from modes import word_counts

from fastw2v import KeyedVectors

ROWS = pytest.StashKey[list]()
HEADER = ["Work", "fastw2v", "Peer", "Unit", "Ratio", "Note"]


def pytest_addoption(parser):
    add = parser.getgroup("fastw2v").addoption
    add("--corpus", type=Path, help="a sentence a line (default: 2M Zipf-distributed words)")
    add("--documents", type=Path, help="a label, a tab and a document on each line")
    add("--analogies", type=Path, help="questions in word2vec's format, to judge quality")
    add("--pairs", type=Path, help="two words and their similarity a line, to judge quality")
    add("--rounds", type=int, default=3, help="interleaved runs of each side (default: 3)")
    add("--workers", type=int, default=2, help="threads of each side (default: 2)")
    add("--report", type=Path, help="a JSON file to add the results to, for chart.py")


def pytest_configure(config):
    config.stash[ROWS] = []


def pytest_terminal_summary(terminalreporter, config):
    rows = config.stash[ROWS]
    terminalreporter.section("beside the peer")
    for cells in [HEADER, ["---"] * len(HEADER), *(row.cells() for row in rows)]:
        terminalreporter.line(f"| {' | '.join(cells)} |")
    if path := config.getoption("report"):
        earlier = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(earlier | {row.name: dataclasses.asdict(row) for row in rows}))


@pytest.fixture(scope="session")
def workers(pytestconfig):
    return pytestconfig.getoption("workers")


@pytest.fixture(scope="session")
def corpus_path(pytestconfig, tmp_path_factory):
    given = pytestconfig.getoption("corpus")
    return given or write_lines(tmp_path_factory.mktemp("zipf") / "text", zipf_sentences(2_000_000))


@pytest.fixture(scope="session")
def tenfold_path(corpus_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("tenfold") / "text"
    with open(path, "wb") as file:
        file.writelines([corpus_path.read_bytes()] * 10)
    yield path
    path.unlink()


@pytest.fixture(scope="session")
def sentences(corpus_path):
    with open(corpus_path, encoding="utf-8") as file:
        lists = [line.split() for line in file]
    gc.freeze()  # Collections would walk these millions of objects, in either side's time.
    return lists


@pytest.fixture
def report(pytestconfig):
    """Add a `Row` to the table that is printed at the end."""
    return pytestconfig.stash[ROWS].append


@pytest.fixture
def compare(benchmark, report, pytestconfig):
    """Time `ours` and `peer` in turn. The row that is returned may be given a note."""

    def run(name, ours, peer, words=None, peer_words=None, rounds=None):
        our_times, peer_times = [], []
        benchmark.pedantic(
            lambda: our_times.append(seconds(ours)),
            setup=lambda: peer_times.append(seconds(peer)),
            rounds=rounds or pytestconfig.getoption("rounds"),
        )
        row = side_by_side(name, our_times, peer_times, words, peer_words)
        report(row)
        return row

    return run


@pytest.fixture(scope="session")
def quality(pytestconfig):
    """Describe tables of vectors, ours or gensim's, by their mean scores on the given sets."""
    analogies, pairs = map(pytestconfig.getoption, ("analogies", "pairs"))

    def scores(table):
        wv = KeyedVectors.from_arrays(list(table.index_to_key), table.vectors)
        if analogies:
            yield wv.evaluate_word_analogies(analogies, restrict_vocab=30_000)[0]
        if pairs:
            yield wv.evaluate_word_pairs(pairs)[1][0]

    def describe(*tables):
        sets = zip(*map(scores, tables), strict=True)
        return " / ".join(f"{statistics.mean(each):.3f}" for each in sets)

    return describe


@pytest.fixture(scope="session")
def counts(sentences):
    return word_counts(sentences)
