"""Fast word2vec and doc2vec, with phrases, multiword expressions and context features."""

import sys

from fastw2v.system.pickling import MovedModules
lazy from fastw2v import callbacks, doc2vec, keyedvectors, phrases, word2vec  # noqa: F401
lazy from fastw2v.callbacks import CallbackAny2Vec, Checkpoint, StopTraining
lazy from fastw2v.corpus.documents import TaggedCorpus, TaggedDocument, TaggedLineDocument
lazy from fastw2v.corpus.encoded import Corpus
lazy from fastw2v.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
lazy from fastw2v.doc2vec import Doc2Vec
lazy from fastw2v.features.context_sums import (
    context_vectors,
    inferred_context_vectors,
    token_context_vectors,
)
lazy from fastw2v.features.vectorizer import ContextVectorizer as ContextVectorizer
lazy from fastw2v.gensim_compat.patching import patch_gensim
lazy from fastw2v.keyedvectors import KeyedVectors, load_vectors
lazy from fastw2v.model.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
lazy from fastw2v.parallel.trainer import DivergenceError
lazy from fastw2v.phrases.models import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
lazy from fastw2v.phrases.mwe import MWEMatcher
lazy from fastw2v.phrases.scoring import npmi_scorer, original_scorer, word2phrase_scorer
lazy from fastw2v.plotting import plot_loss, plot_words
lazy from fastw2v.word2vec import Word2Vec

__version__ = "0.2.0"
# ContextVectorizer is left out, so that `import *` works without scikit-learn.
__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "Checkpoint",
    "Corpus",
    "DivergenceError",
    "Doc2Vec",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "MWEMatcher",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "StopTraining",
    "TaggedCorpus",
    "TaggedDocument",
    "TaggedLineDocument",
    "Text8Corpus",
    "Word2Vec",
    "context_vectors",
    "inferred_context_vectors",
    "load_vectors",
    "npmi_scorer",
    "original_scorer",
    "patch_gensim",
    "plot_loss",
    "plot_words",
    "token_context_vectors",
    "word2phrase_scorer",
]

sys.meta_path.append(MovedModules())
