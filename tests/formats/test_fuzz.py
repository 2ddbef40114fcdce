"""Mutated and lying files load or raise cleanly, in a process with capped memory and time.

FASTW2V_FUZZ sets the number of inputs for each format.
"""

import logging
import os
import random
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from fastw2v import Corpus, DivergenceError, Doc2Vec, KeyedVectors, Word2Vec, load_vectors

DATA = Path(__file__).parents[1] / "data"
GENSIM = DATA / "gensim-4/tiny"
INPUTS = int(os.environ.get("FASTW2V_FUZZ", "400"))
SPLICES = [b" ", b"\n", b"\r", b"\0", b"-", b"e", b".", b"9" * 19, b"\xff" * 4, b"nan", b"[", b"0"]
PROSE = "Don’t stop\u2003now,\tsupercalifragilistic\n\nné 我爱\x85हिन्दी 😀\x1c a\rb \n"
SENTENCES = [list("abcab"), list("dea"), []]
LIES = [
    b"999999999999 1000000\na 1\n",
    b"1 2\na " + b"1 " * 1_000_000,
    (99_000_000).to_bytes(8, "little") + b"{}",
    (400_001).to_bytes(8, "little") + b'{"a":' + b"[" * 399_996,
    b"\x80\x04Nr\xff\xff\xff\x7f.",  # A memo of 16 GB.
    b"\x80\x04\x8e" + (1 << 40).to_bytes(8, "little"),  # A terabyte of bytes.
    b"\x80\x04})" + b"\x85" * 1_000_000 + b"Ns.",  # A key whose hash overflows the stack.
    b"\x80\x04})\x94" + b"".join(b"h%c\x86\x94" % n for n in range(45)) + b"Ns.",  # Or never ends.
]


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        new = rng.choice([rng.randbytes(1), rng.choice(SPLICES), data[other : other + 9], b""])
        data[at : at + rng.choice([len(new), len(new), 0, 1, 8])] = new
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.05 else data


def seeds(form, path):
    if form == "corpus":
        return [PROSE.encode(), b"\xef\xbb\xbf" + PROSE.replace("\n", "\r\n").encode() * 3]
    if form == "model":
        found = []
        for kind in Word2Vec, Doc2Vec:
            kind(Corpus(SENTENCES), vector_size=3, hs=1, min_count=1, epochs=1).save(path)
            found.append(path.read_bytes())
        return found
    if form == "gensim":
        return [(GENSIM / name).read_bytes() for name in ("vectors.kv", "word2vec.model")]
    if form == "npy":
        return [(GENSIM / "vectors.kv.vectors.npy").read_bytes()]
    if form == "native":
        Word2Vec.load(GENSIM / "word2vec.model").save(path)
        return [path.read_bytes(), (DATA / "format-1/vectors.kv").read_bytes()]
    vectors = np.float32([[1e-9, -2.5, 3], [0, 0.1, 7e20], [4, 5, 6]])
    found = []
    for dialect in "c", "gensim":
        wv = KeyedVectors.from_arrays(["a", "né", "7"], vectors)
        wv.save_word2vec_format(path, binary=form == "binary", dialect=dialect)
        found.append(path.read_bytes())
    return found


def loads(path, mmap=None):
    try:
        wv = load_vectors(path, mmap=mmap)
    except (ValueError, OSError) as error:
        message = str(error)
    else:
        assert wv.vectors.shape == (len(wv), wv.vector_size)
        if wv.key_to_index:
            assert len(wv.most_similar(wv.vectors[0], topn=2)) <= 2
        return True
    assert path.name in message
    return False


def reads_as_python_does(path, _):
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        with pytest.raises(ValueError, match="encoding="):
            Corpus.from_file(path)
        return False
    lines = text.removesuffix("\n").split("\n") if text else []
    assert list(Corpus.from_file(path)) == [line.split() for line in lines]
    assert len(Corpus.from_file(path, tokenize=True)) == len(lines)
    return True


def trains(path, mmap):
    """What a file holds reaches the kernels only when the model is used."""
    try:
        model = Word2Vec.load(path, mmap)
        model.train(Corpus(SENTENCES), epochs=1)
        if isinstance(model, Doc2Vec):
            model.infer_vector(SENTENCES[0], epochs=1)
    except DivergenceError, OSError, RuntimeError, ValueError:
        return False
    return True


def fuzz(form, folder):
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (20 + INPUTS // 100,) * 2)
    if "asan" not in os.environ.get("LD_PRELOAD", ""):  # The sanitiser maps terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2)
    warnings.simplefilter("ignore")
    logging.disable()
    sys.unraisablehook = lambda _: os.abort()  # How a debug build reports an index out of bounds.
    path, side = folder / "input", folder / "input.vectors.npy"
    side.write_bytes((GENSIM / "vectors.kv.vectors.npy").read_bytes())
    for lie in LIES if form == "text" else []:
        path.write_bytes(lie)
        assert not loads(path)
    originals, rng, loaded = seeds(form, path), random.Random(form), 0
    path.write_bytes((GENSIM / "vectors.kv").read_bytes())
    for _ in range(INPUTS):
        target = side if form == "npy" else path
        target.unlink()
        target.write_bytes(mutate(rng.choice(originals), rng))
        loaded += {"corpus": reads_as_python_does, "model": trains}.get(form, loads)(
            path, rng.choice([None, "r"])
        )
    print(f"{form}: {loaded} of {INPUTS} loaded")
    assert 0 < loaded < INPUTS


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
@pytest.mark.parametrize("form", ["text", "binary", "native", "gensim", "npy", "corpus", "model"])
def test_no_file_crashes_hangs_or_exhausts_memory(tmp_path, form):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    assert subprocess.call([sys.executable, __file__, form, tmp_path], env=environment) == 0


if __name__ == "__main__":
    fuzz(sys.argv[1], Path(sys.argv[2]))
