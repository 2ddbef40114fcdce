"""Learning which neighbouring words form phrases, and joining them."""

import logging
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import numpy as np

from fastw2v.corpus.encoded import Corpus, Sentences
from fastw2v.corpus.keys import python_value
from fastw2v.corpus.sources import Source, check_sentences
from fastw2v.formats.saving import Saveable
from fastw2v.phrases import joining
from fastw2v.phrases._trie import Trie
from fastw2v.phrases.joining import PhrasedSentences
from fastw2v.phrases.pair_counts import PairCounts, Pairs
from fastw2v.phrases.scoring import (
    Scorer,
    least_count,
    npmi_scorer,
    original_scorer,
    resolve_scorer,
    score_pairs,
    scorer_name,
    word2phrase_scorer,
)
from fastw2v.phrases.views import CountsView, ScoresView, Spelling, Tokens
from fastw2v.system.pickling import exported
from fastw2v.system.places import PathOrFile, Place
from fastw2v.system.renamed import renamed
from fastw2v.system.threads import resolve_workers

logger = logging.getLogger(__name__)

_ARTICLES = ("a", "an", "the")
_PREPOSITIONS = ("at", "by", "for", "from", "in", "of", "on", "to", "with", "without")
ENGLISH_CONNECTOR_WORDS = frozenset((*_ARTICLES, *_PREPOSITIONS, "and", "or"))

_SETTINGS = ("min_count", "threshold", "delimiter", "connector_words")
_CACHES = ("_matcher", "_view")
_BATCH = 32768  # Sentences of a list that are joined at a time.
_SENTENCE_COST = 2000  # Scoring one sentence alone takes as long as this many pairs in bulk.


class _Matcher(NamedTuple):
    trie: Trie
    scores: list[float]


class PhraseModel(Saveable):
    """What live and frozen phrases share: all but where the scores come from."""

    min_count: float
    threshold: float
    delimiter: str
    connector_words: frozenset[Any]
    scoring: Scorer | None

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "scoring" and value is not None:
            value = resolve_scorer(value)
        elif name == "connector_words":
            if isinstance(value, str):
                raise TypeError(f"connector_words must be a collection: pass {value!r}.split()")
            value = frozenset(value)
        elif name == "delimiter" and not isinstance(value, str):
            raise TypeError(f"delimiter must be a str, not {type(value).__name__}")
        super().__setattr__(name, value)
        if name in _SETTINGS or name == "scoring":
            self._forget(*_CACHES)

    def __getstate__(self) -> dict[str, Any]:
        custom = {} if scorer_name(self.scoring) else {"scoring": self.scoring}
        return super().__getstate__() | custom  # Unlike a file, a pickle can name a function.

    def __getitem__(self, sentence: Any) -> Any:
        """Join the phrases of one sentence, or of many.

        A sentence gives a list and a `Corpus` gives a `Corpus`. Other sentences are joined as
        they are read, and can be read as often as the original.
        """
        if type(sentence) is list and (not sentence or type(sentence[0]) is str):
            return self._matcher_for(sentence).trie.merge(sentence)
        if isinstance(sentence, Corpus):
            return self.merge_corpus(sentence)
        if isinstance(sentence, Source):
            return PhrasedSentences(self, sentence)
        check_sentences(sentence)
        rest = iter(sentence)
        first = list(map(python_value, islice(rest, 1)))
        items = chain(first, rest)
        if not first or isinstance(first[0], str | bytes) or not isinstance(first[0], Iterable):
            tokens = list(map(python_value, items))
            return self._matcher_for(tokens).trie.merge(tokens)
        if rest is sentence:
            return self.merge_each(items)
        return PhrasedSentences(self, sentence, None if isinstance(sentence, list) else items)

    def merge_each(self, sentences: Sentences) -> Iterator[list[Any]]:
        """Return an iterator that joins the phrases of each of `sentences` as it is asked for."""
        check_sentences(sentences)
        trie = self._matcher.trie
        if type(sentences) is not list:
            return map(trie.merge, sentences)
        batches = (sentences[at : at + _BATCH] for at in range(0, len(sentences), _BATCH))
        return chain.from_iterable(map(trie.merge_all, batches))

    def merge_corpus(self, sentences: Sentences, *, workers: int | None = None) -> Corpus:
        """Return a `Corpus` of `sentences` with their phrases joined, on `workers` threads."""
        corpus = Corpus(sentences, workers=workers)
        return joining.merge_corpus(self._matcher.trie, corpus, resolve_workers(workers))

    def analyze_sentence(self, sentence: Iterable[Any]) -> Iterator[tuple[Any, float | None]]:
        """Yield each token of the phrased `sentence` with its score, None if it is no phrase."""
        tokens = sentence if isinstance(sentence, str) else list(sentence)
        trie, scores = self._matcher_for(tokens)
        done = 0
        for start, stop, number in trie.spans(tokens):
            yield from ((token, None) for token in tokens[done:start])
            yield trie.keys[number], scores[number]
            done = stop
        yield from ((token, None) for token in tokens[done:])

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        """Return the phrases that would be joined in `sentences`, with their scores."""
        corpus = Corpus(sentences)
        trie, scores = self._matcher
        found: dict[int, None] = {}
        for tokens, _, _ in joining.merged_pieces(trie, corpus, resolve_workers(None)):
            numbers = tokens[tokens >= len(corpus.words)] - len(corpus.words)
            found.update(dict.fromkeys(numbers.tolist()))
        return {trie.keys[number]: scores[number] for number in found}

    def score_candidate(
        self, word_a: Any, word_b: Any, in_between: Iterable[Any]
    ) -> tuple[str, float] | tuple[None, None]:
        """Return the phrase and score of `word_a`, `in_between` and `word_b`, or two Nones."""
        tokens = [word_a, *in_between, word_b]
        (key, score), *others = self.analyze_sentence(tokens)
        return (None, None) if others or score is None else (key, score)

    def export_phrases(self) -> dict[str, float]:
        """Return every phrase that scores above the threshold, with its score."""
        trie, scores = self._matcher
        return dict(zip(trie.keys, scores, strict=True))

    @classmethod
    def load(
        cls,
        fname: PathOrFile,
        mmap: str | None = None,
        *,
        scoring: str | Scorer | None = None,
    ) -> Self:
        """Return what `save` wrote to `fname`, here or in gensim 4. No code from the file is run.

        So a `Phrases` that was saved with a scoring function of your own needs it again, as
        `scoring`. Frozen phrases have their scores, and do not. `mmap` has no matrix to act on.
        """
        model = super().load(fname, mmap)
        if scoring is not None:
            model.scoring = resolve_scorer(scoring)
        elif isinstance(model, Phrases) and model.scoring is None:
            raise ValueError(f"{Place(fname)} was saved with a custom scorer: pass it as scoring=")
        return model

    def _accepted(self) -> dict[Tokens, float]:
        """Return the tokens and score of every phrase above the threshold."""
        raise NotImplementedError

    @cached_property
    def _matcher(self) -> _Matcher:
        return self._compile(self._accepted())

    def _matcher_for(self, tokens: Iterable[Any]) -> _Matcher:
        return self._matcher

    def _compile(self, scores: dict[Tokens, float]) -> _Matcher:
        keys = list(map(self._spelling.join, scores))
        return _Matcher(Trie(list(scores), keys, leftmost=True), list(scores.values()))

    @property
    def _spelling(self) -> Spelling:
        return Spelling(self.delimiter, self.connector_words)

    def _forget(self, *caches: str) -> None:
        for name in caches:
            vars(self).pop(name, None)

    def _state(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _SETTINGS},
            "connector_words": sorted(self.connector_words, key=repr),
            "scoring": scorer_name(self.scoring),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        for name in (*_SETTINGS, "scoring"):
            setattr(self, name, state[name])


@exported
@renamed(common_terms="connector_words")
class Phrases(PhraseModel):
    """Counts neighbouring words, and joins the pairs that score above a threshold.

    Pairs are joined from left to right, without overlap. A second model, learned from the first
    one's output, gives phrases of up to four words.

    Args:
        sentences: Lists of tokens, a reader or a `Corpus`, to count at once.
        min_count: Pairs rarer than this are never joined by the built-in scorers.
        threshold: The score that a pair must exceed: positive, or -1 to 1 for "npmi".
        max_vocab_size: The most words and pairs to keep counts of; the rarest are forgotten.
        delimiter: What goes between the words of a phrase.
        progress_per: Has no meaning here.
        scoring: "default", "npmi", "word2phrase", or a function like `original_scorer`.
        connector_words: Words such as "of" that may stand within a phrase, but at neither end.
        workers: Threads for counting; by default, every core. The result does not depend on it.

    >>> phrases = Phrases([["new", "york"], ["rain"]] * 20, threshold=0.1)
    >>> phrases[["in", "new", "york"]]
    ['in', 'new_york']
    """

    _managed = ("_counts", "_uncompiled", "_type_surplus", *_CACHES)

    def __init__(
        self,
        sentences: Sentences | None = None,
        min_count: float = 5,
        threshold: float = 10.0,
        max_vocab_size: int | None = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[Any] = frozenset(),
        *,
        workers: int | None = None,
    ) -> None:
        self.scoring = resolve_scorer(scoring)
        if not min_count > 0:
            raise ValueError(f"min_count must be at least 1; got {min_count}")
        if self.scoring is npmi_scorer and not -1 <= threshold <= 1:
            raise ValueError(f"threshold must be from -1 to 1 for npmi scoring; got {threshold}")
        if self.scoring in (original_scorer, word2phrase_scorer) and not threshold > 0:
            raise ValueError(f"threshold must be positive; got {threshold}")
        if max_vocab_size is not None and not max_vocab_size >= 1:
            raise ValueError(f"max_vocab_size must be at least 1; got {max_vocab_size}")
        self.min_count = min_count
        self.threshold = threshold
        self.max_vocab_size = max_vocab_size
        self.delimiter = delimiter
        self.progress_per = progress_per
        self.connector_words = connector_words  # type: ignore[assignment]
        self.workers = workers
        self._counts = PairCounts(resolve_workers(workers))
        self._type_surplus = 0  # How many more types gensim had counted, if the model was its.
        self._uncompiled = 0  # Sentences scored alone since the counts last changed.
        if sentences is not None:
            self.add_vocab(sentences)

    def __str__(self) -> str:
        return (
            f"{type(self).__name__}<{self._types} vocab, min_count={self.min_count}, "
            f"threshold={self.threshold}, max_vocab_size={self.max_vocab_size}>"
        )

    @property
    def vocab(self) -> Mapping[Any, int]:
        """The counts of words and of joined pairs, read-only."""
        return self._view

    @property
    def corpus_word_count(self) -> int:
        """How many tokens have been counted."""
        return self._counts.total

    @property
    def min_reduce(self) -> int:
        """The count below which `max_vocab_size` has made the model forget; 1 if it never has."""
        return self._counts.floor

    def add_vocab(self, sentences: Sentences) -> None:
        """Count more `sentences`."""
        corpus = Corpus(sentences, workers=self.workers)
        self._uncompiled, floor = 0, self.min_reduce
        try:
            self._counts.add(corpus, self.connector_words, self.max_vocab_size)
        finally:
            self._forget(*_CACHES)
        if self.min_reduce > floor:
            message = "past max_vocab_size=%s, the counts below %d were forgotten"
            logger.warning(message, self.max_vocab_size, self.min_reduce)
        logger.info("counted %d tokens into %s", len(corpus.tokens), self)

    def freeze(self) -> FrozenPhrases:
        """Return a small model that joins the same phrases, and cannot learn more."""
        return FrozenPhrases(self)

    @property
    def _types(self) -> int:
        return self._counts.types + self._type_surplus

    @cached_property
    def _view(self) -> CountsView:
        return CountsView(self._counts, self._spelling)

    def _accepted(self, pairs: Pairs | None = None) -> dict[Tokens, float]:
        scorer, counts = resolve_scorer(self.scoring or ""), self._counts
        if pairs is None:
            pairs = counts.frequent(least_count(scorer, self.min_count, self.threshold))
        scores = score_pairs(scorer, pairs, self._types, self.min_count, counts.total)
        above = np.flatnonzero(scores > self.threshold)
        return dict(zip(counts.spell(pairs.keys[above]), scores[above].tolist(), strict=True))

    def _matcher_for(self, tokens: Iterable[Any]) -> _Matcher:
        # Every new count changes every score. A caller who alternates `add_vocab` and single
        # sentences must not pay for all pairs each time, so they are scored only once it pays.
        if "_matcher" in vars(self) or self._uncompiled * _SENTENCE_COST > self._types:
            return self._matcher
        self._uncompiled += 1
        return self._compile(self._accepted(self._counts.found_in([tokens], self.connector_words)))

    def _state(self) -> dict[str, Any]:
        return {
            **super()._state(),
            **self._counts.__getstate__(),
            "max_vocab_size": self.max_vocab_size,
            "progress_per": self.progress_per,
            "workers": self.workers,
            "type_surplus": self._type_surplus,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        limit, workers = state["max_vocab_size"], state["workers"]
        Phrases.__init__(
            self, max_vocab_size=limit, progress_per=state["progress_per"], workers=workers
        )
        super()._restore(state)
        self._counts.__setstate__(state | {"shards": resolve_workers(workers)})  # This machine's.
        self._type_surplus = int(state["type_surplus"])


@exported
class FrozenPhrases(PhraseModel):
    """The phrases of `phrases_model`, without its counts: small, and quick to load."""

    _managed = ("_scores", *_CACHES)

    def __init__(self, phrases_model: Phrases) -> None:
        for name in (*_SETTINGS, "scoring"):
            setattr(self, name, getattr(phrases_model, name))
        self._scores = phrases_model._accepted()

    def __str__(self) -> str:
        return (
            f"{type(self).__name__}<{len(self.phrasegrams)} phrases, "
            f"min_count={self.min_count}, threshold={self.threshold}>"
        )

    @property
    def phrasegrams(self) -> MutableMapping[str, float]:
        """The score of each phrase. Delete one to stop joining it; set one to join it."""
        return self._view

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        scores = dict(scores)
        self._scores = {}
        self._forget(*_CACHES)
        self._view.update(scores)

    @cached_property
    def _view(self) -> ScoresView:
        return ScoresView(self._scores, self._spelling, lambda: self._forget("_matcher"))

    def _accepted(self) -> dict[Tokens, float]:
        return {tokens: score for tokens, score in self._scores.items() if score > self.threshold}

    def _state(self) -> dict[str, Any]:
        return {
            **super()._state(),
            "tokens": list(chain.from_iterable(self._scores)),
            "lengths": np.array(list(map(len, self._scores)), np.int64),
            "scores": np.array(list(self._scores.values()), np.float64),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        tokens = iter(state["tokens"])
        phrases = (tuple(islice(tokens, length)) for length in state["lengths"].tolist())
        self._scores = dict(zip(phrases, state["scores"].tolist(), strict=True))


Phraser = FrozenPhrases
