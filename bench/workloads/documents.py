"""Training and inferring the vectors of documents."""

import numpy as np
from harness import count_words, is_all_of

from workloads import module


class Documents:
    """A model with the vocabulary of `texts`. A call trains it on them, or on their file."""

    def __init__(self, library, texts, path=None, **settings):
        tagged = module(library, "doc2vec").TaggedDocument
        documents = [tagged(words, [tag]) for tag, words in enumerate(texts)]
        self.model = library.Doc2Vec(min_count=2, **settings)
        self.model.build_vocab(documents)
        self.text = {"corpus_file": path} if path else {"corpus_iterable": documents}
        self.totals = {"total_examples": len(texts), "total_words": count_words(texts)}

    def __call__(self):
        epochs, words = self.model.epochs, self.totals["total_words"]
        counts = self.model.train(**self.text, **self.totals, epochs=epochs)
        if counts:  # gensim's Doc2Vec returns none.
            assert is_all_of(counts[1] / epochs, words, self.model.workers)

    def infer(self, texts, epochs=None):
        """Infer in the library's quickest way."""
        if hasattr(self.model, "infer_vectors"):
            return self.model.infer_vectors(texts, epochs=epochs)
        return [self.model.infer_vector(text, epochs=epochs) for text in texts]

    def vectors(self, unseen):
        """Return the trained vectors, followed by those inferred for the texts `unseen`."""
        return np.array([*self.model.dv.vectors, *(self.infer(unseen) if unseen else ())])


def inference(library, seen, unseen, epochs, **settings):
    """How well a model is trained makes little difference to the time, so one epoch will do."""
    documents = Documents(library, seen, epochs=1, **settings)
    documents()
    return lambda: len(documents.infer(unseen, epochs))
