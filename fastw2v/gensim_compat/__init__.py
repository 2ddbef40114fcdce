"""Everything about gensim: reading what it saved, and standing in for its classes."""

lazy from fastw2v.gensim_compat.patching import LineSentence, PathLineSentences

__all__ = ["LineSentence", "PathLineSentences"]  # Pickles of the patched readers name them here.
