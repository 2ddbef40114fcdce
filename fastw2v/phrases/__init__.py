"""Learning phrases, and finding them and other multiword expressions with a trie."""

from fastw2v.phrases.models import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from fastw2v.phrases.scoring import npmi_scorer, original_scorer, word2phrase_scorer

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "FrozenPhrases",
    "Phraser",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
    "word2phrase_scorer",
]
