"""Vectors by key, with similarity queries, evaluation and files."""

import numpy as np

from fastw2v.files import open_binary
from fastw2v.formats.atomic import atomic_write
from fastw2v.persistence import Saveable
from fastw2v.vectors.search import unit
from fastw2v.vectors.table import VectorTable


class KeyedVectors(VectorTable, Saveable):
    """A vector for each key."""

    _managed = ("_keys", "_integer_keys", "_spare", "key_to_index", "vector_size")

    def _state(self):
        names = ("index_to_key", "vectors", "vectors_lockf", "expandos")
        return {name: getattr(self, name) for name in names}

    def _restore(self, state):
        self._adopt(state["index_to_key"], state["vectors"])
        self.vectors_lockf, self.expandos = state["vectors_lockf"], state["expandos"]

    def similarity(self, w1, w2):
        return unit(self[w1]) @ unit(self[w2])

    def most_similar(self, positive=(), negative=(), topn=10):
        positive = [positive] if isinstance(positive, str | int) else list(positive)
        query = unit(self[positive]).sum(0) - unit(self[negative]).sum(0)
        scores = unit(self.vectors) @ unit(query)
        scores[self._rows([*positive, *negative])] = -2
        return [(self.index_to_key[i], float(scores[i])) for i in np.argsort(-scores)[:topn]]

    def save_word2vec_format(self, fname, fvocab=None, binary=False, *, dialect="gensim"):
        with atomic_write(fname) as file:
            file.write(b"%d %d\n" % self.vectors.shape)
            for key, row in zip(self.index_to_key, self.vectors, strict=True):
                data = row.tobytes() if binary else " ".join(map(str, row)).encode()
                file.write(f"{key} ".encode() + data + b"\n")

    @classmethod
    def load_word2vec_format(cls, fname, fvocab=None, binary=False):
        with open_binary(fname) as file:
            vectors = np.empty(tuple(map(int, file.readline().split())), np.float32)
            keys = []
            for row in vectors:
                keys.append(b"".join(iter(lambda: file.read(1), b" ")).strip().decode())
                data = file.read(row.nbytes) if binary else file.readline()
                row[:] = np.frombuffer(data, np.float32) if binary else data.split()
        return cls.from_arrays(keys, vectors)
