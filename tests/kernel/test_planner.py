"""Windows, subsampling, negatives and the tree, against their definitions."""

import heapq
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import chisquare
from twin import path, text_of

from fastw2v import Corpus, Doc2Vec, TaggedDocument, Word2Vec
from fastw2v.kernel._planner import CHUNK_TOKENS, Planner
from fastw2v.kernel.huffman import Tree
from fastw2v.kernel.sampling import noise_probabilities

COUNTS = {word: 60_000 // (word + 1) ** 2 + 1 for word in range(40)}


def plan(sentences, counts=None, stream=5, **options):
    """List the examples of an epoch, in which each word is an integer and its own row."""
    corpus = Corpus(sentences)
    counts = counts or dict.fromkeys(range(max(corpus.words) + 1), 1)
    model = Word2Vec(**{"vector_size": 1, "min_count": 1, "sample": 0, "sorted_vocab": 0} | options)
    model.build_vocab_from_freq(counts)
    planner, total = Planner(text_of(corpus, model), model._network()), len(corpus.tokens)
    return [
        example
        for start in range(0, total, CHUNK_TOKENS)
        for example in planner.describe(start, min(start + CHUNK_TOKENS, total), stream)
    ]


@pytest.mark.parametrize("options", [{}, {"sample": 1e-6}], ids=["all", "subsampled"])
@pytest.mark.parametrize(
    "ends", [[25_003], [0, 3, 3, 4, 9_999, 10_000, 10_002, 19_998, 20_001, 25_003]]
)
def test_windows_cross_chunks_but_not_sentences(ends, options):
    sentences = [part.tolist() for part in np.split(np.arange(ends[-1]), ends[:-1])]
    known = 24_000
    examples = plan(
        sentences, dict.fromkeys(range(known), 1), window=4, shrink_windows=False, **options
    )
    kept = {word for _, word, *_ in examples}
    assert len(kept) == known if not options else 0 < len(kept) < known / 2
    wanted = []
    for number, sentence in enumerate(sentences):
        words = [word for word in sentence if word in kept]
        for at, word in enumerate(words):
            wanted.append((number, word, words[max(at - 4, 0) : at], words[at + 1 : at + 5]))
    assert sorted(example[:4] for example in examples) == wanted


def test_windows_reach_over_whole_chunks_of_unknown_words():
    examples = plan([[0, *[9] * 25_000, 1]], {0: 1, 1: 1})
    assert [example[1:4] for example in examples] == [(0, [], [1]), (1, [0], [])]


def test_the_radius_is_uniform_and_the_same_on_both_sides():
    inner = [e for e in plan([list(range(30_000))], window=6) if 6 <= e[1] < 29_994]
    assert all(len(left) == len(right) for _, _, left, right, *_ in inner)
    radii = Counter(len(left) for _, _, left, *_ in inner[::5])  # Five in a row share one.
    assert sorted(radii) == [1, 2, 3, 4, 5, 6]
    assert chisquare(list(radii.values())).pvalue > 1e-3


def test_words_are_kept_with_the_defined_probability():
    draws, counts = 4000, np.array(list(COUNTS.values()))
    examples = plan([list(range(10)) * draws], COUNTS, sample=5e-3, negative=1, window=1)
    threshold = 5e-3 * counts.sum()
    chance = np.minimum((np.sqrt(counts / threshold) + 1) * threshold / counts, 1)[:10]
    assert chance.min() < 0.2
    assert chance.max() == 1
    kept = np.bincount([word for _, word, *_ in examples])
    assert (np.abs(kept - draws * chance) <= 4 * np.sqrt(draws * chance * (1 - chance))).all()


@pytest.mark.parametrize(("negative", "exponent"), [(5, 0.75), (1, 0.75), (7, 0), (12, -0.5)])
def test_negatives_follow_a_power_of_the_counts(negative, exponent):
    examples = plan([[0] * 20_000], COUNTS, negative=negative, ns_exponent=exponent, window=1)
    drawn = np.bincount(np.ravel([example[4] for example in examples]), minlength=len(COUNTS))
    assert drawn.sum() == 20_000 * negative
    chance = np.array(list(COUNTS.values()), float) ** exponent
    wanted = drawn.sum() * chance / chance.sum()
    assert (np.abs(drawn - wanted) < 4 * np.sqrt(5 * wanted)).all()  # Each serves five times.


def test_overlapping_windows_have_negatives_of_their_own():
    negatives = {word: set(drawn) for _, word, _, _, drawn, _ in plan([list(range(10_000))])}
    shared = sum(len(negatives[at] & negatives[at + d]) for at in range(9_990) for d in range(1, 6))
    assert shared < 250  # Chance alone gives about 125.


def test_a_wide_window_is_cut_into_rings_with_negatives_of_their_own():
    examples = plan([list(range(3000))], sg=1, window=23, shrink_windows=False)
    rings = [example for example in examples if example[1] == 1500]
    inputs = [left + right for _, _, left, right, *_ in rings]
    assert sorted(np.concatenate(inputs)) == [*range(1477, 1500), *range(1501, 1524)]
    assert max(map(len, inputs)) == 10
    assert len({tuple(ring[4]) for ring in rings}) == len(rings)


def test_examples_of_one_long_document_share_no_negatives():
    model, corpus = Doc2Vec(dm=0, min_count=1, sample=0), Corpus([list(range(CHUNK_TOKENS))])
    model.build_vocab([TaggedDocument(list(range(CHUNK_TOKENS)), [0])])
    examples = Planner(text_of(corpus, model, [[0]]), model._network()).describe(0, CHUNK_TOKENS, 1)
    shared = sum(len({*one[4]} & {*other[4]}) for one, other in pairwise(examples))
    assert shared < 100  # Chance alone gives about 25.


def test_each_stream_draws_anew():
    first, again, other = (plan([list(range(500))], stream=stream) for stream in (1, 1, 2))
    assert first == again
    assert sum(a[4] == b[4] for a, b in zip(first, other, strict=True)) == 0


@pytest.mark.parametrize("exponent", [-100, 0, 100])
def test_a_word_that_was_never_seen_is_no_negative(exponent):
    assert noise_probabilities(np.array([10**9, 0, 10**9]), exponent).tolist() == [0.5, 0, 0.5]


def paths_of(tree):
    offsets, links = tree.paths
    paths = [[divmod(int(link), 2) for link in part] for part in np.split(links, offsets[1:-1])]
    assert paths == [path(tree.links, word) for word in range(len(tree))]
    # The leaves' probabilities sum to 1 when every node has two branches in use.
    assert {step for steps in paths for step in steps} == set(np.ndindex(len(tree) - 1, 2))
    assert sum(2.0 ** -len(steps) for steps in paths) == pytest.approx(1)
    return paths


@pytest.mark.parametrize(
    "counts",
    [[3], [1, 1], [0] * 300, [2**n for n in range(50)], np.random.default_rng(0).zipf(1.5, 500)],
    ids=["one", "two", "zeros", "deep", "zipf"],
)
def test_the_tree_is_optimal(counts):
    counts = np.array(counts, np.int64)
    heap, least = sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        least += merged
    assert counts @ list(map(len, paths_of(Tree.from_counts(counts)))) == least


@pytest.mark.parametrize(("old", "new"), [(1, 9), (20, 21), (20, 200)])
def test_a_grown_tree_keeps_every_old_decision(old, new):
    counts = np.random.default_rng(1).zipf(1.5, new)
    tree = Tree.from_counts(counts[:old])
    for before, after in zip(paths_of(tree), paths_of(tree.grown(counts)), strict=False):
        assert after[: len(before)] == before
        assert all(node >= old - 1 for node, _ in after[len(before) :])


def test_a_tree_stays_shallow_over_many_updates():
    tree = Tree.from_counts(np.ones(2, np.int64))
    for size in range(3, 513):
        tree = tree.grown(np.ones(size, np.int64))
    assert max(map(len, paths_of(tree))) == 9


@pytest.mark.parametrize("word", range(6))
def test_removing_a_leaf_removes_one_decision(word):
    tree = Tree.from_counts(np.array([50, 9, 8, 3, 2, 1]))
    smaller, rows = tree.without_leaf(word)
    paths = paths_of(tree)
    parent, _ = paths.pop(word)[-1]
    renumbered = [[(rows[node], branch) for node, branch in steps] for steps in paths_of(smaller)]
    assert renumbered == [[step for step in steps if step[0] != parent] for steps in paths]


@pytest.mark.parametrize(("side", "at", "link"), [(0, 0, 6), (1, 1, 2), (1, 0, 4), (1, 2, 99)])
def test_a_damaged_tree_is_refused(side, at, link):
    links = Tree.from_counts(np.arange(4)).links.copy()
    links[side, at] = link
    with pytest.raises(ValueError, match="damaged"):
        Tree(links)


def test_text_with_a_period_does_not_put_the_lanes_in_phase():
    """Examples that share a negative must not be copies of each other."""
    corpus = Corpus([list(range(40))] * 250)
    model = Word2Vec(min_count=1, sample=0)
    model.build_vocab(corpus)
    examples = Planner(text_of(corpus, model), model._network()).describe(0, CHUNK_TOKENS, 1)
    assert len({word for _, word, *_ in examples[:5]}) > 2
