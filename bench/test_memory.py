"""Peak memory of whole processes, not counting mapped files, beside the size of their matrices."""

import pytest
from harness import Row, gzipped, run_python, sample_of, write_lines, zipf_sentences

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
open(result, "w").write(f"{{sum(table.nbytes for table in tables)}} {{speed}}")
"""
FROM_FILE = "Word2Vec(corpus_file=path, **settings)"
TRANSFORM = """
import sys
from fastw2v import ContextVectorizer, Word2Vec
path, workers = sys.argv[1], int(sys.argv[2])
model = Word2Vec(corpus_file=path, epochs=1, workers=workers)
instances = ((tokens, 0) for tokens in map(str.split, open(path, encoding="utf-8")) if tokens)
ContextVectorizer(model, workers=workers).transform(instances)
"""


@pytest.fixture
def measure(report, workers, tmp_path):
    def run(name, call, path):
        peak = run_python("-c", SCRIPT.format(call), path, workers, tmp_path / "result")
        matrices, speed = map(float, (tmp_path / "result").read_text().split())
        note = f"matrices {matrices / 1e6:.0f} MB; the whole call read {speed / 1e6:.1f}M words/s"
        report(Row(f"peak memory: {name}", "MB", peak, note=note))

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
    measure(name, call, corpus_path)


def test_compressed_file(measure, corpus_path, tmp_path):
    measure("a gzip file", FROM_FILE, gzipped(corpus_path, tmp_path))


def test_command_line(report, corpus_path, workers, tmp_path):
    flags = ["-train", corpus_path, "-threads", workers, "-output", tmp_path / "out", "-debug", 0]
    peak = run_python("-m", "fastw2v", "train", "-iter", 1, *flags)
    report(Row("peak memory: `fastw2v train`", "MB", peak))


def test_transformer(report, sentences, workers, tmp_path):
    path = write_lines(tmp_path / "text", sample_of(sentences, 1_000_000))
    peak = run_python("-c", TRANSFORM, path, workers)
    report(Row("peak memory: training on 1M words, then ContextVectorizer on them", "MB", peak))


def test_ten_times_the_corpus(measure, tenfold_path):
    measure("ten times the file", FROM_FILE, tenfold_path)


@pytest.mark.parametrize("hs", [0, 1])
def test_million_words(hs, measure, tmp_path):
    every_word = [[f"w{rank}" for rank in range(at, at + 20)] for at in range(0, 1_000_000, 20)]
    path = write_lines(tmp_path / "text", zipf_sentences(3_000_000, 1_000_000) + every_word)
    call = f"Word2Vec(corpus_file=path, min_count=1, hs={hs}, negative={5 - 5 * hs}, **settings)"
    measure(f"a million-word vocabulary{', hs' * hs}", call, path)


@pytest.mark.parametrize(
    ("name", "documents"),
    [
        ("a file", "corpus_file=path"),
        ("a generator", "(TaggedDocument(w, [n]) for n, w in enumerate(Lines()))"),
    ],
)
def test_million_documents(name, documents, measure, sentences, tmp_path):
    words = [word for sentence in sample_of(sentences, 10_000_000) for word in sentence]
    starts = (at * 10 % (len(words) - 10) for at in range(1_000_000))
    path = write_lines(tmp_path / "text", (words[at : at + 10] for at in starts))
    measure(f"a million 10-word documents from {name}", f"Doc2Vec({documents}, **settings)", path)
