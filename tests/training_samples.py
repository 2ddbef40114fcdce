"""Small corpora, and ways to compare the models that are trained on them."""

import subprocess
import sys

import numpy as np
from twin import MATRICES

from fastw2v import CallbackAny2Vec, TaggedDocument

SMALL = {"vector_size": 16, "min_count": 1, "sample": 0, "workers": 1, "epochs": 2}


def topical(count, length=10, topics="abcd", words=12, seed=0):
    """Make sentences that each draw on one topic. A word's first letter names its topic."""
    draws = np.random.default_rng(seed).integers(words, size=(count, length)).tolist()
    return [[f"{topics[at % len(topics)]}{n}" for n in row] for at, row in enumerate(draws)]


def tagged(sentences, first=0):
    return [TaggedDocument(words, [tag]) for tag, words in enumerate(sentences, first)]


def agreement(vectors, labels):
    """Give the share of rows whose nearest other row, by cosine, has the same label."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (units @ units.T - 3 * np.eye(len(units))).argmax(axis=1)
    return (np.array(labels)[nearest] == np.array(labels)).mean()


def knows_topics(wv):
    return agreement(wv.vectors, [word[0] for word in wv.index_to_key]) > 0.95


def weights(model):
    """Return everything that a model has learned, in a form that `==` compares bit for bit."""
    network = model._network()
    return model.wv.index_to_key[:], [hash(getattr(network, n).tobytes()) for n in MATRICES]


class Reiterable:
    """An iterable that is nothing more, and counts its passes."""

    def __init__(self, items):
        self.items, self.passes = items, 0

    def __iter__(self):
        self.passes += 1
        return iter(self.items)


class On(CallbackAny2Vec):
    """A callback made of functions: `On(epoch_end=print)`."""

    def __init__(self, **events):
        vars(self).update({f"on_{event}": function for event, function in events.items()})


def run_python(code, *arguments, **options):
    """Run a program in a new interpreter, and return what it printed."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout
