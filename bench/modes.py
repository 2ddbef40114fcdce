"""The four ways to train word vectors, and pairs of models that are ready to train."""

from harness import count_words, sample_of, seconds, write_lines

import fastw2v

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
    corpus = fastw2v.Corpus(sentences)
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))


def gensim_epochs(model, sentences, path):
    """Give gensim's two ways to train one epoch."""
    words = count_words(sentences)
    return {
        "list": lambda: model.train(sentences, total_words=words, epochs=1),
        "corpus_file": lambda: model.train(corpus_file=str(path), total_words=words, epochs=1),
    }


def faster_gensim_input(model, sentences, folder, words):
    """Name the input that gensim trains faster from, by a trial that changes the model."""
    trial = sample_of(sentences, words)
    epochs = gensim_epochs(model, trial, write_lines(folder / "trial", trial))
    times = [(seconds(epochs[name]), name) for name in (*epochs, *reversed(epochs))]
    return min(times)[1]
