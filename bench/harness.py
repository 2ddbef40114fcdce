"""Timing two things side by side, measuring memory, and making text to time them on."""

import functools
import gc
import gzip
import platform
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NOISE = 0.05  # The share by which one round may be slower than an equal peer's.


@dataclass
class Row:
    """One line of the report. `ours` and `peer` are in `unit`; `ratio` above 1 is in our favour.

    `ratio` is the median of the rounds' ratios, which run from `lowest` to `highest`.
    """

    name: str
    unit: str = ""
    ours: float | None = None
    peer: float | None = None
    ratio: float | None = None
    note: str = ""
    lowest: float | None = None
    highest: float | None = None

    def cells(self):
        ours, peer = ("" if value is None else f"{value:.3g}" for value in (self.ours, self.peer))
        ratio = "" if self.ratio is None else f"{self.ratio:.3g}x"
        spread = "" if self.lowest == self.highest else f"{self.lowest:.3g} to {self.highest:.3g}"
        return [self.name, ours, peer, self.unit, ratio, spread, self.note]

    @property
    def is_slower(self):
        """Whether the peer won every round, by more than noise."""
        return self.highest is not None and self.highest < 1 - NOISE


def timed(call):
    """Return a call's seconds and its result. A peer's workload is timed in its own process."""
    if hasattr(call, "timed"):
        return call.timed()
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def seconds(call):
    return timed(call)[0]


def side_by_side(name, our_times, peer_times, words=None, peer_words=None):
    """Summarise interleaved timings, as speeds if `words` is given. The peer may have none."""

    def figure(times, count):
        return count / statistics.median(times) / 1e6 if count else statistics.median(times)

    row = Row(name, "M words/s" if words else "s", figure(our_times, words))
    if peer_times:
        scale = words / peer_words if peer_words else 1
        ratios = [scale * peer / ours for ours, peer in zip(our_times, peer_times, strict=True)]
        row.peer, row.ratio = figure(peer_times, peer_words or words), statistics.median(ratios)
        row.lowest, row.highest = min(ratios), max(ratios)
    return row


def describe(library, pools):
    """Say what ran in this process. `pools` is the result of threadpoolctl's `threadpool_info`."""
    package = sys.modules[library.__name__.partition(".")[0]]
    kernels = {
        f"{pool['internal_api']} {pool.get('architecture', pool['version'])}"
        for pool in pools
        if pool["user_api"] == "blas"
    }
    name = f"{package.__name__} {getattr(package, '__version__', '')}".strip()
    blas = " and ".join(sorted(kernels)) or "unknown"
    folder = Path(package.__file__).parent
    return f"{name} in {folder}; Python {platform.python_version()}; BLAS kernel: {blas}"


def python(*arguments, command=(sys.executable,), env=None):
    """Return a call that runs a fresh interpreter, and gives what it printed."""
    return lambda: subprocess.check_output([*command, *map(str, arguments)], env=env, text=True)


def peak_megabytes(*arguments):
    """Run a fresh interpreter, and return its peak megabytes, not counting mapped files.

    Linux keeps no peak of that figure, so it is sampled.
    """
    peak = 0
    with subprocess.Popen([sys.executable, *map(str, arguments)]) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            for line in status.read_text().splitlines():
                if line.startswith("RssAnon:"):
                    peak = max(peak, int(line.split()[1]))
            time.sleep(0.005)
    assert process.returncode == 0
    return peak * 1024 / 1e6


def zipf_sentences(words, vocabulary=100_000, length=20, seed=0):
    """Make text in which the word of rank r has a share in proportion to 1 / r."""
    shares = 1 / np.arange(1, vocabulary + 1)
    ids = np.random.default_rng(seed).choice(
        vocabulary, (words // length, length), p=shares / shares.sum()
    )
    return np.array([f"w{rank}" for rank in range(vocabulary)], object)[ids].tolist()


@functools.cache
def read_sentences(path):
    """Read the corpus into lists, once in each process."""
    with open(path, encoding="utf-8") as file:
        lists = [line.split() for line in file]
    gc.freeze()  # Collections would walk these millions of objects, in either side's time.
    return lists


def write_lines(path, sentences):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
    return path


def gzipped(path, folder):
    packed = folder / "text.gz"
    packed.write_bytes(gzip.compress(path.read_bytes(), compresslevel=1))
    return str(packed)


def count_words(sentences):
    return sum(map(len, sentences))


def is_all_of(read, words, workers):
    """Tell whether an epoch read the `words` from which its speed is reckoned.

    gensim's workers divide a file only roughly, and each may overrun by a batch of 10,000 words.
    """
    return 0.95 * words <= read <= 1.05 * words + 10_000 * workers


def sample_of(sentences, words):
    """Take about `words` words, in stretches from all over the text."""
    step = max(count_words(sentences) / words, 1)
    starts = np.arange(0, len(sentences), 100 * step).astype(int)
    return [sentence for start in starts for sentence in sentences[start : start + 100]]
