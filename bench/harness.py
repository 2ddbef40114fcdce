"""Timing two things side by side, measuring memory, and making text to time them on."""

import gzip
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Row:
    """One line of the report. `ours` and `peer` are in `unit`; `ratio` above 1 is in our favour."""

    name: str
    unit: str = ""
    ours: float | None = None
    peer: float | None = None
    ratio: float | None = None
    note: str = ""

    def cells(self):
        ours, peer = ("" if value is None else f"{value:.3g}" for value in (self.ours, self.peer))
        ratio = "" if self.ratio is None else f"{self.ratio:.1f}x"
        return [self.name, ours, peer, self.unit, ratio, self.note]


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def side_by_side(name, our_times, peer_times, words=None, peer_words=None):
    """Summarise interleaved timings by their median ratio, as speeds if `words` is given."""
    scale = (words / peer_words) if peer_words else 1
    ratios = [scale * peer / ours for ours, peer in zip(our_times, peer_times, strict=True)]
    ours, peer, ratio = map(statistics.median, (our_times, peer_times, ratios))
    if words is None:
        return Row(name, "s", ours, peer, ratio)
    return Row(name, "M words/s", words / ours / 1e6, words / scale / peer / 1e6, ratio)


def run_python(*arguments):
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


def sample_of(sentences, words):
    """Take about `words` words, in stretches from all over the text."""
    step = max(count_words(sentences) / words, 1)
    starts = np.arange(0, len(sentences), 100 * step).astype(int)
    return [sentence for start in starts for sentence in sentences[start : start + 100]]
