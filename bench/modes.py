"""The four ways to train word vectors, and models that are ready to train."""

from collections import Counter
from itertools import chain

MODES = {
    "skip-gram": {"sg": 1},
    "CBOW": {"sg": 0},
    "skip-gram hs": {"sg": 1, "hs": 1, "negative": 0},
    "CBOW hs": {"sg": 0, "hs": 1, "negative": 0},
}
# gensim's rate, which is not fastw2v's default for CBOW.
ALPHA = 0.025


def built(library, counts, **settings):
    """Make a model of either library with this vocabulary."""
    model = library.Word2Vec(alpha=ALPHA, **settings)
    model.build_vocab_from_freq(dict(counts))
    return model


def word_counts(sentences):
    return dict(Counter(chain.from_iterable(sentences)))


def vocabulary_size(counts):
    """Count the words that the default `min_count` keeps."""
    return sum(count >= 5 for count in counts.values())
