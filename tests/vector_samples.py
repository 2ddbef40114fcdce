"""Questions that are put alike to our vectors, to the oracle and to gensim.

After changing them, run data/gensim-4/make.py to record gensim's answers again.
"""

import numpy as np
from numpy.testing import assert_allclose

from fastw2v import KeyedVectors

QUERIES = {
    "weighted terms": lambda wv: wv.most_similar(
        ["w1", ("w2", 0.5), np.ones(20)], ["w3", ("w4", -2.0)]
    ),
    "clipped": lambda wv: wv.most_similar("w50", clip_start=40, clip_end=90),
    "restricted": lambda wv: wv.most_similar(3, restrict_vocab=6),
    "cosmul": lambda wv: wv.most_similar_cosmul(["w1", "w2"], "w3"),
    "by key": lambda wv: (wv.similar_by_key("w7", topn=3), wv.similar_by_word("w8", topn=3)),
    "by vector": lambda wv: wv.similar_by_vector(wv["w7"], topn=400),
    "mean": lambda wv: wv.get_mean_vector(["w1", "none", np.ones(20)], [1, 5, -2]),
    "unit mean": lambda wv: wv.get_mean_vector(["w1", "w2"], None, False, True),
    "n_similarity": lambda wv: wv.n_similarity(["w1", "w2"], ["w3", "none"]),
    "similarity": lambda wv: (wv.similarity("w1", "w2"), wv.distance("w1", "w2")),
    "cosines": lambda wv: wv.cosine_similarities(wv["w1"], np.array([wv["w2"], wv["w3"]])),
    "distances": lambda wv: (wv.distances("w1", ["w2", "w9"]), wv.distances("w1")),
    "closer_than": lambda wv: wv.closer_than("w1", "w2"),
    "rank": lambda wv: [wv.rank("w1", f"w{row}") for row in range(2, 9)],
    "centrality": lambda wv: wv.rank_by_centrality(["w1", "w2", "w3", "none"]),
    "doesnt_match": lambda wv: [
        wv.doesnt_match([f"w{first + step}" for step in range(3)]) for first in range(20)
    ],
    "given": lambda wv: [wv.most_similar_to_given(f"w{n}", ["w7", "w8", "w9"]) for n in range(7)],
    "relative": lambda wv: [wv.relative_cosine_similarity("w1", "w2", n) for n in (3, 10)],
    "normed": lambda wv: wv.get_normed_vectors(),
}
EVALUATIONS = {
    "defaults": {},
    "unknown is wrong": {"dummy4unknown": True},
    "restricted": {"restrict_vocab": 250},
    "exact case": {"case_insensitive": False},
}
DOCUMENTS = ["w1", "w1", "w2"], ["w3", "x", "w2"]


def table(count=300, size=20, dtype=np.float32):
    vectors = np.random.default_rng(size).normal(size=(count, size)).astype(dtype)
    return KeyedVectors.from_arrays([f"w{row}" for row in range(count)], vectors)


def assert_same(ours, expected):
    if isinstance(expected, list | tuple):
        for mine, other in zip(ours, expected, strict=True):
            assert_same(mine, other)
    elif isinstance(expected, str):
        assert ours == expected
    else:
        assert_allclose(ours, expected, rtol=1e-4, atol=1e-5)


def write_questions(folder, ask):
    """Write analogies whose answers are, in turn, the best and the second best that `ask` gives."""
    lines = [": first"]
    for number in range(60):
        a, b, c = (f"w{number + step}" for step in (0, 70, 140))
        answer = ask([b, c], [a])[number % 2][0]
        a = a if number % 3 else a.upper()
        lines += [f"{a} {b} {c} {answer}"] + [": second", "w1 w2 w3 none"] * (number == 9)
    (folder / "questions").write_text("\n".join(lines))
    return str(folder / "questions")


def write_pairs(folder):
    """Write rated pairs, of which some have a capital and some an unknown word."""
    lines = [f"w{n}\t{'wW'[n % 2]}{7 * n}\t{n % 9}" for n in range(50)]
    (folder / "pairs").write_text("\n".join(["# comment", "a\tb\tscore", *lines]))
    return str(folder / "pairs")
