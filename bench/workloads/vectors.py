"""Files and queries of a table of vectors, whose keys are w0, w1 and so on."""


def table(library, vectors, keys=None):
    wv = library.KeyedVectors(vectors.shape[1])
    wv.add_vectors(keys or [f"w{row}" for row in range(len(vectors))], vectors)
    wv.fill_norms()
    return wv


def loading(library, path, binary):
    """The call returns the last vector."""
    load = library.KeyedVectors.load_word2vec_format
    return lambda: load(path, binary=binary).vectors[-1].tolist()


def saving(library, vectors, path, binary):
    wv = table(library, vectors)
    return lambda: wv.save_word2vec_format(path, binary=binary)


def queries(library, vectors, count, batched=False):
    """Ask for the neighbours of the first `count` keys. The call returns the last one's nearest."""
    wv = table(library, vectors)
    keys = wv.index_to_key[:count]

    def ask():
        answers = wv.most_similar_batch(keys) if batched else list(map(wv.most_similar, keys))
        return answers[-1][0][0]

    return ask


def analogies(library, vectors, path):
    """The call returns the accuracy."""
    wv = table(library, vectors)
    return lambda: wv.evaluate_word_analogies(path)[0]
