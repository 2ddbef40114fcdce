"""Options and fixtures of the benchmarks. `pytest bench --help` lists the options."""

import blas  # noqa: F401  It must run before NumPy is imported.

# isort: split
import dataclasses
import json
import time
from pathlib import Path

import pytest
from harness import describe, read_sentences, side_by_side, timed, write_lines, zipf_sentences
from judging import Judge
from modes import word_counts
from peers import Peer, PeerError
from threadpoolctl import threadpool_info

import fastw2v

ROWS = pytest.StashKey[list]()
PEERS = pytest.StashKey[dict]()  # Each is a `Peer`, or the reason why there is none.
HEADER = ["Work", "fastw2v", "Peer", "Unit", "Ratio", "Range", "Note"]


def pytest_addoption(parser):
    add = parser.getgroup("fastw2v").addoption
    add("--peer-python", metavar="COMMAND", help="a Python with gensim, and maybe ahocorasick-rs")
    add("--baseline-python", metavar="COMMAND", help="a Python with another version of fastw2v")
    add("--corpus", type=Path, help="a sentence a line (default: 2M Zipf-distributed words)")
    add("--documents", type=Path, help="a label, a tab and a document on each line")
    add("--analogies", type=Path, help="questions in word2vec's format, to judge quality")
    add("--pairs", type=Path, help="two words and their similarity a line, to judge quality")
    add("--rounds", type=int, default=3, help="interleaved runs of each side (default: 3)")
    add("--workers", type=int, default=2, help="threads of each side (default: 2)")
    add("--scale", type=float, default=1, help="of the inputs that are made; .01 for a quick try")
    add("--report", type=Path, help="a JSON file to add the results to, for chart.py")


def pytest_configure(config):
    config.stash[ROWS], config.stash[PEERS] = [], {}


def pytest_terminal_summary(terminalreporter, config):
    rows = config.stash[ROWS]
    # Asked last, as a library may load its BLAS late.
    sides = {"ours": describe(fastw2v, threadpool_info())}
    for name, peer in config.stash[PEERS].items():
        sides[name] = peer.describe() if _is_running(peer) else _absence(peer)
    terminalreporter.section("beside the peer")
    for name, description in sides.items():
        terminalreporter.line(f"{name}: {description}")
    if (scale := config.getoption("scale")) != 1:
        terminalreporter.line(f"--scale {scale}: inputs are not of the sizes that the names give")
    for cells in [HEADER, ["---"] * len(HEADER), *(row.cells() for row in rows)]:
        terminalreporter.line(f"| {' | '.join(cells)} |")
    if path := config.getoption("report"):
        earlier = json.loads(path.read_text()) if path.exists() else {}
        run = {"sides": sides, "scale": scale}
        path.write_text(json.dumps(earlier | {r.name: dataclasses.asdict(r) | run for r in rows}))


def _is_running(peer):
    return isinstance(peer, Peer) and peer.is_alive


def _absence(peer):
    return "its process ended early" if isinstance(peer, Peer) else f"no peer, as {peer}"


def _start(config, name, option, library, is_optional=False):
    """Return the peer that `option` names, or None. One that cannot start ends the session."""
    peers, interpreter = config.stash[PEERS], config.getoption(option)
    if not interpreter:
        peers[name] = f"{option} was not given"
        return None
    try:
        peers[name] = peer = Peer(interpreter, library)
    except (OSError, PeerError) as error:
        peers[name] = f"{option} cannot import {library}"
        if not is_optional:
            pytest.exit(f"{peers[name]}: {error}", pytest.ExitCode.USAGE_ERROR)
        return None
    config.add_cleanup(peer.close)
    return peer


@pytest.fixture(scope="session")
def gensim(pytestconfig):
    return _start(pytestconfig, "gensim", "--peer-python", "gensim.models")


@pytest.fixture(scope="session")
def ahocorasick(pytestconfig):
    return _start(pytestconfig, "ahocorasick-rs", "--peer-python", "ahocorasick_rs", True)


@pytest.fixture(scope="session")
def baseline(pytestconfig):
    return _start(pytestconfig, "baseline", "--baseline-python", "fastw2v")


@pytest.fixture(autouse=True)
def _free_the_peers_workloads(pytestconfig):
    yield
    for peer in filter(_is_running, pytestconfig.stash[PEERS].values()):
        peer.ask("clear")


@pytest.fixture
def both(gensim):
    """Set up a workload for fastw2v and for gensim. The second is None if there is no peer."""

    def prepare(workload, *arguments, **settings):
        theirs = gensim and gensim.prepare(workload, *arguments, **settings)
        return workload(fastw2v, *arguments, **settings), theirs

    return prepare


@pytest.fixture
def report(pytestconfig):
    """Add a `Row` to the table that is printed at the end."""
    return pytestconfig.stash[ROWS].append


@pytest.fixture
def compare(benchmark, report, pytestconfig):
    """Time `ours` and `peer`, unless that is None, in turn. Return the row, to be given a note.

    Every call must return `expect`, if that is given, and starts after `pause` seconds.
    """

    def run(name, ours, peer, words=None, peer_words=None, rounds=None, expect=None, pause=0):
        our_times, peer_times = [], []

        def take(call, times):
            took, result = timed(call)
            assert expect is None or result == expect, "ours" if call is ours else "the peer's"
            times.append(took)

        def peers_turn():
            if peer:
                time.sleep(pause)
                take(peer, peer_times)
            time.sleep(pause)

        rounds = rounds or pytestconfig.getoption("rounds")
        benchmark.pedantic(lambda: take(ours, our_times), setup=peers_turn, rounds=rounds)
        row = side_by_side(name, our_times, peer_times, words, peer_words)
        row.note = "" if peer else "(no peer)"
        report(row)
        return row

    return run


@pytest.fixture(scope="session")
def quality(pytestconfig):
    return Judge(*map(pytestconfig.getoption, ("analogies", "pairs")))


@pytest.fixture(scope="session")
def workers(pytestconfig):
    return pytestconfig.getoption("workers")


@pytest.fixture(scope="session")
def scaled(pytestconfig):
    """Apply --scale to the size of an input."""
    return lambda size: max(1, round(size * pytestconfig.getoption("scale")))


@pytest.fixture(scope="session")
def corpus_path(pytestconfig, scaled, tmp_path_factory):
    return pytestconfig.getoption("corpus") or write_lines(
        tmp_path_factory.mktemp("zipf") / "text", zipf_sentences(scaled(2_000_000))
    )


@pytest.fixture(scope="session")
def tenfold_path(corpus_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("tenfold") / "text"
    with open(path, "wb") as file:
        file.writelines([corpus_path.read_bytes()] * 10)
    yield path
    path.unlink()


@pytest.fixture(scope="session")
def sentences(corpus_path):
    return read_sentences(corpus_path)


@pytest.fixture(scope="session")
def counts(sentences):
    return word_counts(sentences)
