"""Making an installed gensim hand out fastw2v's classes."""

from importlib import import_module
from types import ModuleType
from typing import Any

from fastw2v.corpus import readers
from fastw2v.doc2vec import Doc2Vec, TaggedLineDocument
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.phrases import FrozenPhrases, Phrases
from fastw2v.word2vec import Word2Vec

# gensim's FastText ignores the rest of a longer sentence, and relies on its readers to cut them.
_GENSIM_LONGEST_SENTENCE = 10000


class _CutLikeGensim(readers.TextFiles):
    def __init__(
        self,
        source: Any,
        max_sentence_length: int | None = _GENSIM_LONGEST_SENTENCE,
        limit: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(source, max_sentence_length, limit, **options)


class LineSentence(_CutLikeGensim, readers.LineSentence):
    """`fastw2v.LineSentence`, with gensim's default for `max_sentence_length`."""

    __module__ = __package__


class PathLineSentences(_CutLikeGensim, readers.PathLineSentences):
    """`fastw2v.PathLineSentences`, with gensim's default for `max_sentence_length`."""

    __module__ = __package__


_REPLACEMENTS: dict[str, list[type]] = {
    "gensim.models.word2vec": [
        Word2Vec,
        LineSentence,
        PathLineSentences,
        readers.Text8Corpus,
    ],
    "gensim.models.doc2vec": [Doc2Vec, TaggedLineDocument],
    "gensim.models.keyedvectors": [KeyedVectors],
    "gensim.models.phrases": [Phrases, FrozenPhrases],
}
_BY_HOME = {(home, ours.__name__): ours for home, all_ in _REPLACEMENTS.items() for ours in all_}


class _PatchedModule(ModuleType):
    """Gives importers our classes, while the module's own code still finds gensim's.

    Assigning to the names would break that code's `super(Word2Vec, self)`, and FastText with it.
    """

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if isinstance(value, type):
            return _BY_HOME.get((value.__module__, value.__name__), value)
        return value


def patch_gensim() -> None:
    """Swap Word2Vec, Doc2Vec, KeyedVectors, Phrases and their file readers into gensim.

    Call it before importing the packages that use gensim, and before making any gensim model.
    The rest of gensim, such as FastText, goes on using gensim's own classes.
    """
    import_module("gensim.models.poincare")  # It must derive from gensim's own KeyedVectors.
    for name in ("gensim.models", *_REPLACEMENTS):
        import_module(name).__class__ = _PatchedModule
