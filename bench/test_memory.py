"""Peak memory of whole processes, not counting mapped files, beside the size of their matrices."""

import pytest
from harness import Row, gzipped, peak_megabytes, sample_of, write_lines, zipf_sentences
from modes import vocabulary_size, word_counts

from fastw2v import load_vectors

SCRIPT = """
import sys, time
from fastw2v import Doc2Vec, TaggedDocument, Word2Vec
path, workers, result = sys.argv[1:]
settings = dict(workers=int(workers), epochs=1)
class Lines:
    def __iter__(self):
        return map(str.split, open(path, encoding="utf-8"))
started = time.perf_counter()
model = {}
outputs = model.syn1 if model.hs else model.syn1neg
tables = [model.wv.vectors, outputs, *([model.dv.vectors] if hasattr(model, "dv") else [])]
speed = model.corpus_total_words / (time.perf_counter() - started)
open(result, "w").write(f"{{sum(table.nbytes for table in tables)}} {{speed}} {{len(model.wv)}}")
"""
# What streaming may take beyond the matrices: Python, NumPy and buffers, and then each word.
FIXED_MB, WORD_BYTES = 200, 400
FROM_FILE = "Word2Vec(corpus_file=path, **settings)"
TRANSFORM = """
import sys
from fastw2v import ContextVectorizer, Word2Vec
path, workers = sys.argv[1], int(sys.argv[2])
model = Word2Vec(corpus_file=path, epochs=1, workers=workers)
instances = ((tokens, 0) for tokens in map(str.split, open(path, encoding="utf-8")) if tokens)
features = ContextVectorizer(model, workers=workers).transform(instances)
assert len(features) == int(sys.argv[3])
"""


def allowance(array_bytes, words):
    return FIXED_MB + (array_bytes + WORD_BYTES * words) / 1e6


@pytest.fixture
def measure(report, workers, tmp_path):
    def run(name, call, path, streams=True):
        peak = peak_megabytes("-c", SCRIPT.format(call), path, workers, tmp_path / "result")
        matrices, speed, words = map(float, (tmp_path / "result").read_text().split())
        note = f"matrices {matrices / 1e6:.0f} MB; the whole call read {speed / 1e6:.1f}M words/s"
        report(Row(f"peak memory: {name}", "MB", peak, note=note))
        assert peak > matrices / 1e6, "the sampling missed the peak"
        assert not streams or peak < allowance(matrices, words)

    return run


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("a file", FROM_FILE),
        ("lists", "Word2Vec(list(Lines()), **settings)"),
        ("an iterable", "Word2Vec(Lines(), **settings)"),
        ("a generator", "Word2Vec(iter(Lines()), **settings)"),
    ],
)
def test_interface(name, call, measure, corpus_path):
    measure(name, call, corpus_path, streams=name != "lists")


def test_compressed_file(measure, corpus_path, tmp_path):
    measure("a gzip file", FROM_FILE, gzipped(corpus_path, tmp_path))


def test_command_line(report, corpus_path, workers, tmp_path):
    flags = ["-train", corpus_path, "-threads", workers, "-output", tmp_path / "out", "-debug", 0]
    peak = peak_megabytes("-m", "fastw2v", "train", "-iter", 1, *flags)
    report(Row("peak memory: `fastw2v train`", "MB", peak))
    wv = load_vectors(tmp_path / "out")
    assert peak < allowance(2 * wv.vectors.nbytes, len(wv))


def test_transformer(report, sentences, workers, scaled, tmp_path):
    sample = list(filter(None, sample_of(sentences, scaled(1_000_000))))
    path = write_lines(tmp_path / "text", sample)
    peak = peak_megabytes("-c", TRANSFORM, path, workers, len(sample))
    report(Row("peak memory: training on 1M words, then ContextVectorizer on them", "MB", peak))
    # Room for two matrices and two copies of the features, at 400 bytes a row.
    words = vocabulary_size(word_counts(sample))
    assert peak < allowance(2 * 400 * (words + len(sample)), words)


def test_ten_times_the_corpus(measure, tenfold_path):
    measure("ten times the file", FROM_FILE, tenfold_path)


@pytest.mark.parametrize("hs", [0, 1])
def test_million_words(hs, measure, scaled, tmp_path):
    size = scaled(1_000_000)
    every_word = [[f"w{rank}" for rank in range(at, at + 20)] for at in range(0, size, 20)]
    path = write_lines(tmp_path / "text", zipf_sentences(3 * size, size) + every_word)
    call = f"Word2Vec(corpus_file=path, min_count=1, hs={hs}, negative={5 - 5 * hs}, **settings)"
    measure(f"a million-word vocabulary{', hs' * hs}", call, path)


@pytest.mark.parametrize(
    ("name", "documents"),
    [
        ("a file", "corpus_file=path"),
        ("a generator", "(TaggedDocument(w, [n]) for n, w in enumerate(Lines()))"),
    ],
)
def test_million_documents(name, documents, measure, sentences, scaled, tmp_path):
    words = [word for sentence in sample_of(sentences, scaled(10_000_000)) for word in sentence]
    starts = (at * 10 % (len(words) - 10) for at in range(scaled(1_000_000)))
    path = write_lines(tmp_path / "text", (words[at : at + 10] for at in starts))
    measure(f"a million 10-word documents from {name}", f"Doc2Vec({documents}, **settings)", path)
