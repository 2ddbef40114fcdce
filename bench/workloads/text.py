"""Reading text, through each interface that takes it."""

from harness import count_words, read_sentences

from workloads import module


class Restartable:
    def __init__(self, sentences):
        self.sentences = sentences

    def __iter__(self):
        yield from self.sentences


def given_as(library, source, path):
    """Return the text in a file as a model's arguments `sentences` and `corpus_file`."""
    return {
        "lists": lambda: (read_sentences(path), None),
        "an iterable": lambda: (Restartable(read_sentences(path)), None),
        "a file": lambda: (None, path),
        "a gzip file": lambda: (module(library, "word2vec").LineSentence(path), None),
    }[source]()


def constructor(library, source, path, **settings):
    text = given_as(library, source, path)
    return lambda: len(library.Word2Vec(*text, **settings).wv)


def vocabulary(library, source, path, **settings):
    text = given_as(library, source, path)

    def build():
        model = library.Word2Vec(**settings)
        model.build_vocab(*text)
        return len(model.wv)

    return build


def iteration(library, path):
    lines = module(library, "word2vec").LineSentence(path)
    return lambda: count_words(lines)
