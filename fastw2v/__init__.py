"""Fast word2vec and doc2vec, with phrases, multiword expressions and context features."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each module is imported when one of its names is first used. __init__.pyi repeats the list.
_EXPORTS = {
    "callbacks": ["CallbackAny2Vec", "Checkpoint", "StopTraining"],
    "doc2vec": ["Doc2Vec", "TaggedCorpus", "TaggedDocument", "TaggedLineDocument"],
    "features": ["context_vectors", "inferred_context_vectors", "token_context_vectors"],
    "keyedvectors": ["KeyedVectors", "load_vectors"],
    "mwe": ["MWEMatcher"],
    "patching": ["patch_gensim"],
    "phrases": [
        "ENGLISH_CONNECTOR_WORDS",
        "FrozenPhrases",
        "Phraser",
        "Phrases",
        "npmi_scorer",
        "original_scorer",
        "word2phrase_scorer",
    ],
    "plotting": ["plot_loss", "plot_words"],
    "text.corpus": ["Corpus"],
    "text.readers": ["LineSentence", "PathLineSentences", "Text8Corpus"],
    "text.vocabulary": ["RULE_DEFAULT", "RULE_DISCARD", "RULE_KEEP"],
    "training.trainer": ["DivergenceError"],
    "vectorizer": ["ContextVectorizer"],
    "word2vec": ["Word2Vec"],
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}
# `import *` must work without scikit-learn.
__all__ = [name for name in _HOME if name != "ContextVectorizer"]


def __getattr__(name: str) -> Any:
    if name in _HOME:
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    if name in _EXPORTS:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOME})
