"""The word vectors of a model that gensim 3 or older saved. The rest of it is not read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastw2v.gensim_compat.pickles import Record
from fastw2v.keyedvectors import KeyedVectors

_KEY_LISTS = ("index2word", "index2entity")
_MATRICES = ("vectors", "syn0")


def is_old(saved: Record) -> bool:
    """Tell whether a model lacks what gensim 4 adds to every one that it opens."""
    names = _words_of(saved).fields.keys()
    if names & {"vocab", "phrasegrams"} and "threshold" in names:
        return "connector_words" not in names
    return "index_to_key" not in names and not names.isdisjoint(_KEY_LISTS)


def old_vectors(saved: Record, side_file: Callable[[str], Any]) -> KeyedVectors | None:
    """Return a model's word vectors, or None if it has none. `side_file` reads one by its name."""
    words = _words_of(saved)
    fields, prefix = words.fields, "" if words is saved else "wv."
    keys = next((fields[name] for name in _KEY_LISTS if name in fields), None)
    name = next((n for n in _MATRICES if n in fields or n in fields.get("__numpys", ())), None)
    if keys is None or name is None:
        return None
    vectors = fields[name] if name in fields else side_file(prefix + name)
    if not isinstance(vectors, np.ndarray) or vectors.dtype.kind != "f":
        raise ValueError("its vectors are not numbers")
    vocab = fields.get("vocab", {})
    counts = [vocab[key].fields.get("count", 0) if key in vocab else 0 for key in keys]
    return KeyedVectors.from_arrays(list(map(_text, keys)), vectors, np.array(counts))


def _words_of(saved: Record) -> Record:
    """Find what holds the vectors. Before gensim 0.13.4 it was the model itself."""
    words = saved.fields.get("wv")
    return words if isinstance(words, Record) else saved


def _text(key: Any) -> Any:
    """Decode a string of Python 2, which was bytes."""
    if not isinstance(key, bytes):
        return key
    try:
        return key.decode()
    except UnicodeDecodeError:
        return key.decode("latin-1")  # As gensim reads them all.
