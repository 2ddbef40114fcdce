"""Have gensim 4 save small models of our toy text, and record what it says about them.

Run `PYTHONPATH=tests python tests/data/gensim-4/make.py` where gensim and POT are installed. It
rewrites `tiny/`, and `saved.tar.xz`, which holds the other files and `values.json`. The texts are
among the values, as NumPy's random streams may change.
"""

import contextlib
import json
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import gensim
import numpy as np
from gensim.models import Doc2Vec, KeyedVectors, Phrases, Word2Vec
from text_oracles import zipf_text
from training_samples import SMALL, tagged, topical
from vector_samples import DOCUMENTS, EVALUATIONS, QUERIES, table, write_pairs, write_questions

WORD2VEC = {
    "skip-gram": {"sg": 1, "negative": 0},
    "unseeded": {"seed": None, "sample": None},
    "cbow-sum": {"cbow_mean": 0},
}
DOC2VEC = {
    "dbow": {"dm": 0},
    "dm-hs": {"hs": 1},
    "concat": {"dm_concat": 1},
    "concat-hs": {"dm_concat": 1, "hs": 1, "negative": 0},
}
CONNECTORS = {"plain": (), "connectors": ("of", "the")}
THRESHOLDS = {"default": 0.2, "npmi": 0.03}


def tiny():
    """Files of a few bytes, which the fuzzer also mutates."""
    wv = KeyedVectors(2)
    wv.add_vectors(["a", "b", 7], np.arange(6, dtype=np.float32).reshape(3, 2))
    for key, count in zip(wv.index_to_key, (5, 4, 3), strict=True):
        wv.set_vecattr(key, "count", count)
    wv.note = {"x"}
    wv.save("vectors.kv", separately=["vectors"])
    model = Word2Vec([["a", "b", "c", "a"]], vector_size=2, min_count=1, hs=1, workers=1)
    model.random = model.lifecycle_events = None  # Most mutations would land in these.
    model.save("word2vec.model")


def protocols():
    model = Word2Vec(vector_size=4, min_count=1, hs=1)
    model.build_vocab([["a", "b", np.str_("c"), "a"]])
    for protocol in 2, 3, 4, 5:
        for name, limit in ("whole", 10**7), ("split", 0), ("split.gz", 0):
            model.save(f"{protocol}-{name}", sep_limit=limit, pickle_protocol=protocol)
    return {"keys": model.wv.index_to_key, "vectors": model.wv.vectors}


def word2vec():
    text = topical(200, topics="abc")
    values = {"text": text}
    for name, options in WORD2VEC.items():
        model = Word2Vec(text, **SMALL | options, hs=1, alpha=0.01)
        model.save(f"{name}-whole")
        model.save(f"{name}-split", sep_limit=1)
        values[name] = {
            "keys": model.wv.index_to_key,
            "vectors": model.wv.vectors,
            "scores": model.score(text, len(text)),
            "nodes": model.syn1,
            "codes": list(model.wv.expandos["code"]),
            "points": list(model.wv.expandos["point"]),
        }
    return values


def doc2vec():
    text = topical(80, 30)
    values = {"text": text}
    for name, options in DOC2VEC.items():
        settings = SMALL | {"epochs": 20, "window": 1, "alpha": 0.05}
        model = Doc2Vec(tagged(text), **settings, **options)
        model.save(name, sep_limit=100)
        inferred = np.float64([model.infer_vector(words) for words in text])
        values[name] = {"vectors": model.dv.vectors, "inferred": inferred.round(3)}
    return values


def phrases():
    """What gensim learns from a text, and two generations of saved models."""
    text = zipf_text(600)
    values = {"text": text}
    for spelling, connectors in CONNECTORS.items():
        for scoring, threshold in THRESHOLDS.items():
            options = {"threshold": threshold, "scoring": scoring, "connector_words": connectors}
            model = Phrases(text, **options)
            values[f"{scoring}-{spelling}"] = {
                "options": options,
                "vocab": model.vocab,
                "phrases": model.export_phrases(),
                "joined": list(model[text]),
            }
        for state in "live", "frozen":
            generations = values[f"{spelling}-{state}"] = [text[:300]]
            for generation in 1, 2:
                model = Phrases(generations[-1], 2, 0.3, connector_words=connectors)
                model = model.freeze() if state == "frozen" else model
                model.save(f"{spelling}-{state}-{generation}")
                generations.append(list(model[generations[-1]]))
    return values


def vectors():
    """A table in word2vec's two formats, and gensim's answers to questions about it."""
    ours = table()
    wv = KeyedVectors(ours.vector_size)
    wv.add_vectors(ours.index_to_key, ours.vectors)
    wv.save_word2vec_format("table.bin", binary=True)
    wv.vectors_for_all(wv.index_to_key[:10]).save_word2vec_format("first-ten.txt")
    with tempfile.TemporaryDirectory() as folder:
        questions, pairs = write_questions(Path(folder), wv.most_similar), write_pairs(Path(folder))
        return {
            "queries": {name: ask(wv) for name, ask in QUERIES.items()},
            "wmdistance": wv.wmdistance(*DOCUMENTS),
            "analogies": {
                name: wv.evaluate_word_analogies(questions, **options)
                for name, options in EVALUATIONS.items()
            },
            "pairs": {
                name: wv.evaluate_word_pairs(pairs, **options)
                for name, options in EVALUATIONS.items()
            },
        }


def plain(array):
    """Turn an array into lists, with no more digits than its type needs."""
    return (array.astype(str).astype(float) if array.dtype.kind == "f" else array).tolist()


def run_in(folder, make):
    """gensim writes the name that it is given, and the platform, into each file."""
    folder.mkdir(exist_ok=True)
    with contextlib.chdir(folder), mock.patch("platform.platform", return_value="any"):
        return make()


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    here = Path(__file__).parent
    run_in(here / "tiny", tiny)
    with tempfile.TemporaryDirectory() as folder:
        values = {"gensim": gensim.__version__}
        for make in protocols, word2vec, doc2vec, phrases, vectors:
            values[make.__name__] = run_in(Path(folder, make.__name__), make)
        Path(folder, "values.json").write_text(json.dumps(values, default=plain, separators=",:"))
        with tarfile.open(here / "saved.tar.xz", "w:xz") as archive:
            archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    main()
