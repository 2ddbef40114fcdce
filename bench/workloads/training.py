"""Training word vectors."""

from pathlib import Path
from types import SimpleNamespace

from harness import is_all_of, read_sentences
from modes import ALPHA, built
from planted import CASES


def table_of(model):
    """Give a model's vectors in a form that another process can read."""
    return SimpleNamespace(index_to_key=list(model.wv.index_to_key), vectors=model.wv.vectors)


class Epoch:
    """One call of `train`, on the text that `feed` gave. `vocabulary` is counts, or a file."""

    def __init__(self, library, vocabulary, **settings):
        if isinstance(vocabulary, dict):
            self.model = built(library, vocabulary, **settings)
        else:
            self.model = library.Word2Vec(alpha=ALPHA, **settings)
            self.model.build_vocab(corpus_file=vocabulary)

    def feed(self, words, source, text):
        """`source` is "corpus_file" or "list". `text` is a path, or for a list its sentences."""
        if source == "list" and isinstance(text, str | Path):
            text = read_sentences(text)
        self.words = words
        self.text = {"corpus_iterable" if source == "list" else source: text}

    def __call__(self):
        _, read = self.model.train(**self.text, total_words=self.words, epochs=1)
        assert is_all_of(read, self.words, self.model.workers)

    def table(self):
        return table_of(self.model)


def whole_run(library, text, **settings):
    """Make vectors from lists of words, or from a file that is first read into them."""
    sentences = text if isinstance(text, list) else read_sentences(text)
    return lambda: table_of(library.Word2Vec(sentences, alpha=ALPHA, **settings))


class Planted:
    """A whole run on one of the planted cases."""

    def __init__(self, library, name, **settings):
        self.case, self.settings = CASES[name], settings
        self.train = self.case.trainer(library)

    def __call__(self):
        self.model = self.train(**self.settings)

    def scores(self):
        return self.case.scores(self.model)
