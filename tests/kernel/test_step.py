"""Every backend against the twin, and the twin against finite differences."""

from functools import partial

import numpy as np
import pytest
from twin import MATRICES, Twin, text_of, tile

from fastw2v import Corpus, Doc2Vec, TaggedDocument, Word2Vec
from fastw2v.kernel._planner import CHUNK_TOKENS, Planner, Text
from fastw2v.kernel._sampling import substream
from fastw2v.kernel._walker import Progress, Tickets, Walker
from fastw2v.kernel.backends import backend_names
from fastw2v.kernel.sampling import Purpose, random_stream
from fastw2v.parallel._hogwild import HotRowCopies, Worker
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel.hogwild import HotRows, Pace
from fastw2v.parallel.trainer import Batch, Schedule

WORD_MODES = {"skip-gram": {"sg": 1}, "cbow-mean": {}, "cbow-sum": {"cbow_mean": 0}}
DOCUMENT_MODES = {
    "dbow": {"dm": 0},
    "dbow-words": {"dm": 0, "dbow_words": 1},
    "dm-mean": {},
    "dm-sum": {"dm_mean": 0},
    "dm-concat": {"dm_concat": 1, "dm_tag_count": 2},
}
MODES = WORD_MODES | DOCUMENT_MODES
# Six outputs have kernels of their own.
OBJECTIVES = {
    "negative-5": {"negative": 5},
    "negative-1": {"negative": 1},
    "negative-13": {"negative": 13},
    "hs": {"hs": 1, "negative": 0},
    "both": {"hs": 1, "negative": 2},
}
SIZES = (1, 7, 100, 301)
TAGS = 8
# Low enough that the order of updates hardly matters, and high enough to rise above rounding.
RATE = 2e-4

every_mode = pytest.mark.parametrize("mode", MODES)
every_objective = pytest.mark.parametrize("objective", OBJECTIVES)


def random_model(mode, objective, size, words, spread=1.0, locks=False, **options):
    """Make a model of the words 0, 1, 2... whose rows are random, and about `spread` long."""
    kind = Word2Vec if mode in WORD_MODES else Doc2Vec
    settings = {"min_count": 1, "sample": 0, "workers": 1, **MODES[mode], **OBJECTIVES[objective]}
    model = kind(vector_size=size, **settings | options)
    text = [list(range(words))]
    model.build_vocab(text if kind is Word2Vec else [TaggedDocument(*text, range(TAGS))])
    generator = np.random.default_rng(size)
    for name in MATRICES:
        matrix = getattr(model._network(), name)
        matrix[:] = generator.uniform(-spread, spread, matrix.shape) * (3 / size) ** 0.5
    for table in (getattr(model, name) for name in model._tables if locks):
        table.vectors_lockf = np.resize(np.float32([0.5, 0, 1]), len(table))
    return model


def on_each_backend(model):
    """Put the model back as it was, on one backend after another."""
    start = Twin(model).weights
    for model.backend in backend_names():
        for name, matrix in start.items():
            getattr(model._network(), name)[:] = matrix
        model._epochs_trained = 0
        yield model.backend


def walk(text, network, tokens, schedule, pace=Pace(1)):  # noqa: B008
    """Train the first tokens as one worker does, and return the loss."""
    views = map(HotRowCopies, network.trained, pace.hot_rows, strict=True)
    walker = Walker(text, network, views, Progress(), learns=True, keeps_loss=True)
    todo, batch = Tickets(range(-(-tokens // CHUNK_TOKENS))), Batch(text, range(tokens), tokens)
    Worker(walker, Curvatures(network), todo, pace, batch, schedule, 0).train()
    return walker.loss


def random_sentences(lengths, words):
    generator = np.random.default_rng(len(lengths))
    return [generator.integers(words, size=length).tolist() for length in lengths]


@pytest.mark.parametrize("objective", ["negative-5", "both"])
@every_mode
def test_the_twin_goes_down_the_gradient_of_its_loss(mode, objective):
    model = random_model(mode, objective, size=3, words=6, window=2)
    tags = [0, 1] if mode in DOCUMENT_MODES else []
    example = (0, 2, [3], [3, 4], [1, 2, 1], tags)
    start, stepped = Twin(model).weights, Twin(model)
    stepped.learn(example, rate=1)
    # The pooled modes scale their inputs' step, as word2vec.c and gensim do.
    inputs = len(tags) + 3
    scale = inputs if "mean" in mode else 1 / inputs if "sum" in mode else 1

    def loss(name, index, nudge):
        twin = Twin(model)
        twin.weights[name][index] += nudge
        twin.learn(example, rate=0)
        return twin.loss

    for name, matrix in start.items():
        for index in np.ndindex(matrix.shape):
            slope = (loss(name, index, 1e-5) - loss(name, index, -1e-5)) / 2e-5
            wanted = -slope * (scale if name in ("words", "tags") else 1)
            assert stepped.weights[name][index] - matrix[index] == pytest.approx(wanted, abs=1e-7)


def test_the_loss_is_the_logistic_one():
    loss, _, _ = tile(np.array([[np.log(3)]]), np.ones((3, 1)), np.array([1, -1, 0]))
    assert loss == pytest.approx(-np.log(3 / 4) - np.log(1 / 4))


def check_one_tile(mode, objective, size, window):
    tags = [5, 2] if mode in DOCUMENT_MODES else []
    corpus = Corpus([list(range(7, 20))])
    options = {"window": window, "shrink_windows": False, "locks": window == 3}
    model = random_model(mode, objective, size, 64, spread=size**0.25, **options)
    rows = np.array(corpus.words, np.int32), np.int32(tags), np.int64([0, len(tags)])
    # Only the first token lies in chunk 0.
    text = Text(corpus.tokens, corpus.offsets, *rows, origin=CHUNK_TOKENS - 1)
    planner = Planner(text, model._network())
    stream, rings = next(
        (stream, rings)
        for stream, rings in enumerate(map(partial(planner.describe, 0, 1), range(1000)))
        if all(len(set(ring[4])) == len(ring[4]) for ring in rings)
    )
    twin = Twin(model)
    for ring in rings:
        twin.learn(ring, 0.1)
    for backend in on_each_backend(model):
        loss = walk(text, model._network(to_train=True), CHUNK_TOKENS, Schedule(stream, 0.1, 0.1))
        assert twin.distance() < 3e-6, (backend, size, window)
        assert loss == pytest.approx(twin.loss, rel=1e-5)


@every_objective
@every_mode
def test_one_tile_of_distinct_rows_is_exact(mode, objective):
    most = 4 if mode in DOCUMENT_MODES else 6
    for number, size in enumerate(SIZES):
        # Blocks of one to six inputs each have a kernel.
        for window in range(1 + number % 2, most + 1, 2 if size < 100 else 1):
            check_one_tile(mode, objective, size, window)


@pytest.mark.parametrize(
    ("mode", "objective", "window"),
    [("cbow-mean", "negative-5", 4), ("skip-gram", "negative-5", 2), ("skip-gram", "hs", 5)],
)
def test_rows_of_every_length(mode, objective, window):
    # Each number of vectors in a stretch has a kernel, and a row's tail may have any length.
    for size in (*range(1, 34), *range(35, 450, 7)):
        check_one_tile(mode, objective, size, window)


def replay(mode, objective, size, lengths, words=9, spoil=lambda plan: plan, **options):
    """Train an epoch through `train`. Give each backend's error, in units of one update."""
    model = random_model(mode, objective, size, words, **options)
    text = sentences = random_sentences(lengths, words)
    tags = [[] for _ in sentences]
    if mode in DOCUMENT_MODES:  # From none to nine, of which some are repeated.
        counts = [2 if mode == "dm-concat" else (1, 9, 0, 3)[at % 4] for at in range(len(lengths))]
        tags = random_sentences(counts, TAGS)
        text = list(map(TaggedDocument, sentences, tags, strict=False))
    planner = Planner(text_of(Corpus(sentences), model, tags), model._network())
    twin = Twin(model)
    for example in spoil(planner.describe(0, sum(lengths), random_stream(1, Purpose.EPOCHS))):
        twin.learn(example, RATE)
    errors, losses = {}, {}
    for backend in on_each_backend(model):
        model.train(text, epochs=1, start_alpha=RATE, end_alpha=RATE, compute_loss=True)
        errors[backend] = twin.distance() / (RATE / size**0.5)
        losses[backend] = abs(model.loss_history[-1] / twin.loss - 1)
    return errors, losses


# Enough words for the planner to interleave, and so few distinct ones that rows repeat in a tile.
LENGTHS = (40, 1, 0, 2, 70, 5, 3, 46)
TOLERANCE = 0.1


@every_objective
@every_mode
def test_a_walk_agrees_to_first_order(mode, objective):
    # Over the objectives, each mode meets each size with and without locks.
    shift = list(OBJECTIVES).index(objective)
    words = 40 if objective == "negative-13" else 16
    for number, size in enumerate(SIZES):
        locks = (number + shift) % 3 == 2
        errors, losses = replay(mode, objective, size, LENGTHS, words, window=4, locks=locks)
        assert max(errors.values()) < TOLERANCE, (size, errors)
        assert max(losses.values()) < 1e-3


@pytest.mark.parametrize("locks", [False, True])
@pytest.mark.parametrize("objective", ["negative-5", "both"])
@every_mode
def test_wide_windows(mode, objective, locks):
    options = {"words": 60, "spread": 0.5, "window": 20, "locks": locks}
    errors, _ = replay(mode, objective, 20, (45, 9), **options)
    assert max(errors.values()) < TOLERANCE, errors


def without_a_negative(plan):
    """A negative that equals its target is skipped anyway, so lose one that does not."""
    _, word, _, _, negatives, _ = plan[0]
    negatives.remove(next(other for other in negatives if other != word))
    return plan


@pytest.mark.parametrize(
    "spoil",
    [
        lambda plan: plan[1:],
        lambda plan: plan + plan[:1],
        without_a_negative,
    ],
    ids=["a lost example", "a repeated example", "a lost negative"],
)
@every_mode
def test_the_tolerance_is_below_one_update(mode, spoil):
    errors, _ = replay(mode, "negative-5", 100, LENGTHS, spoil=spoil, window=4)
    assert min(errors.values()) > TOLERANCE


@every_objective
@pytest.mark.parametrize("mode", DOCUMENT_MODES)
def test_inference_follows_the_twin_and_writes_nothing(mode, objective):
    [document] = random_sentences([14], 9)
    rates = [RATE / 4, RATE / 8]
    stream = random_stream(1, Purpose.INFERENCE)
    for word in document:
        stream = substream(stream, word + 1)
    for size in SIZES:
        model = random_model(mode, objective, size, 9, window=3)
        start = model.infer_vector(document, 0, 0)
        assert 0 < np.abs(start).max() <= 1 / size
        twin, untouched = Twin(model), Twin(model)
        twin.freeze_around(start)
        planner = Planner(text_of(Corpus([document]), model), model._network())
        for epoch, rate in enumerate(rates):
            for example in planner.describe(0, len(document), substream(stream, epoch), 1):
                twin.learn((*example[:5], [0] * model.dm_tag_count), rate)
        for backend in on_each_backend(model):
            error = model.infer_vector(document, *rates, epochs=2) - twin.weights["tags"][0]
            assert np.abs(error).max() < TOLERANCE * rates[0] / size**0.5, (backend, size)
            assert untouched.distance() == 0


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("mode", WORD_MODES)
def test_score_is_the_log_likelihood_of_whole_windows(mode, size):
    model = random_model(mode, "both", size, 9, window=10, sample=1e-3)
    sentences = random_sentences([30, 0, 1, 4], 12)
    wanted = []
    for sentence in sentences:
        known, twin = [word for word in sentence if word < 9], Twin(model)
        for at, word in enumerate(known):
            twin.learn((0, word, known[:at][-10:], known[at + 1 :][:10], [], []), 0)
        wanted.append(-twin.loss)
    untouched = Twin(model)
    for _ in on_each_backend(model):
        assert model.score(sentences) == pytest.approx(wanted, rel=1e-5)
        assert untouched.distance() == 0


@pytest.mark.parametrize("period", [1, 2, 4])
def test_a_lone_worker_learns_the_same_through_copies(period):
    model = random_model("skip-gram", "both", 20, 9)
    text, schedule = text_of(Corpus(random_sentences([35] * 1000, 9)), model), Schedule(0, 1e-3, 0)
    hot = HotRows(np.int32([7, 0, 3]), np.int32([1, period, period]), np.ones(3, np.float32))
    for _ in on_each_backend(model):
        start = Twin(model)
        walk(text, model._network(), len(text), schedule, Pace(1, 2500))
        wanted = Twin(model)
        assert start.distance() > 0.1
        for name, matrix in start.weights.items():
            getattr(model._network(), name)[:] = matrix
        copied = Pace(1, 2500, (hot, HotRows(), HotRows(), hot, hot))
        walk(text, model._network(), len(text), schedule, copied)
        assert wanted.distance() < 1e-4
