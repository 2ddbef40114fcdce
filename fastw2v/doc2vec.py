"""Document vectors by PV-DM or PV-DBOW, with gensim 4's interface."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import numpy as np

from fastw2v.callbacks import CallbackAny2Vec
from fastw2v.corpus.documents import TaggedCorpus, TaggedDocument, TaggedLineDocument, distinct_tags
from fastw2v.corpus.encoded import Corpus, Sentences
from fastw2v.kernel.network import Combine, Matrix, Mode
from fastw2v.kernel.sampling import Purpose, random_stream
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model.feeding import Batcher, Encoded, keyed, tags_without_words
from fastw2v.model.run import PLAIN_RATE, Run
from fastw2v.model.settings import Switch, Whole
from fastw2v.model.vocabulary import BYTES_PER_KEY, Selection, TrimRule
from fastw2v.parallel import inference
from fastw2v.system.places import StrPath
from fastw2v.system.renamed import renamed
from fastw2v.vectors.search import unit
from fastw2v.vectors.table import MAX_VECTOR_SIZE, Key
from fastw2v.word2vec import Word2Vec

__all__ = ["Doc2Vec", "TaggedCorpus", "TaggedDocument", "TaggedLineDocument"]

_DBOW_WORDS = (
    "PV-DBOW trains only documents; use dv (--documents on the command line), or train with "
    "dbow_words=1 (--mode dbow-words)"
)


@renamed(sentences="documents", docvecs="dv", size="vector_size", iter="epochs")
class Doc2Vec(Word2Vec):
    """A doc2vec model, with a vector for each tag in `dv` and for each word in `wv`.

    `comment`, `trim_rule`, `callbacks`, `window`, `epochs`, `shrink_windows` and the other
    `options` are those of `Word2Vec`. `dv_mapfile` has no meaning here.

    Args:
        documents: `TaggedDocument`s in any iterable, or a `Corpus`, which is tagged 0, 1, 2...
        corpus_file: Instead, a file of one document a line, tagged with its number from 0.
        vector_size: The length of each vector.
        dm_mean: 1, the default, for the mean of PV-DM's tags and words; 0 for their sum.
        dm: 1 for PV-DM, 0 for PV-DBOW.
        dbow_words: 1 trains word vectors by skip-gram alongside PV-DBOW.
        dm_concat: 1 joins PV-DM's tags and words end to end. The model is then much larger.
        dm_tag_count: With `dm_concat`, the number of tags that every document must have.
        dv: A table of document vectors to start from and add to.

    >>> model = Doc2Vec([TaggedDocument(["cats", "chase", "mice"] * 5, ["hunt"])], vector_size=8)
    >>> model.dv["hunt"].shape, model.infer_vector(["cats", "sleep"]).shape
    ((8,), (8,))
    """

    dbow_words: Annotated[int, Switch()]
    dm_concat: Annotated[int, Switch()]
    dm_tag_count: Annotated[int, Whole(1)]

    _tables = ("wv", "dv")
    _managed = (*Word2Vec._managed, "_scanned_tags", "_scanned")
    _scanned_tags: Sequence[Any] = ()  # They wait here from `scan_vocab` to `prepare_weights`.
    _scanned: TaggedCorpus | None = None  # So does their text, which is never saved.

    def __init__(
        self,
        documents: Iterable[Any] | None = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: object = None,
        comment: Any = None,
        trim_rule: TrimRule | None = None,
        callbacks: Sequence[CallbackAny2Vec] | None = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **options: Any,
    ) -> None:
        if dm not in (0, 1):
            raise ValueError(f"dm must be 0 or 1; got {dm!r}")
        if options.get("comm") is not None:
            raise ValueError("only Word2Vec can be trained over MPI")
        if dm_mean is not None:
            options["cbow_mean"] = dm_mean
        self.dbow_words, self.dm_concat, self.dm_tag_count = dbow_words, dm_concat, dm_tag_count
        self.dv = (
            KeyedVectors(Whole(1, MAX_VECTOR_SIZE).of("vector_size", vector_size))
            if dv is None
            else dv
        )
        super().__init__(
            documents,
            corpus_file,
            vector_size,
            sg=1 - dm,
            comment=comment,
            trim_rule=trim_rule,
            callbacks=callbacks,
            window=window,
            epochs=epochs,
            shrink_windows=shrink_windows,
            **options,
        )

    @property
    def dm(self) -> bool:
        """Whether the model is PV-DM."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether the model is PV-DBOW."""
        return bool(self.sg)

    @property
    def docvecs(self) -> KeyedVectors:
        """The other name that gensim has for `dv`."""
        return self.dv

    def __repr__(self) -> str:
        combine = "concatenate" if self.dm_concat else "mean" if self.cbow_mean else "sum"
        mode = "dbow" if self.sg else f"dm/{combine}"
        return (
            f"{type(self).__name__}<{mode}, documents={len(self.dv)}, vocab={len(self.wv)}, "
            f"vector_size={self.vector_size}>"
        )

    def __getitem__(self, tag: Key | Iterable[Key]) -> Matrix:
        """Return the vector of a tag or else of a word, or a matrix for several."""
        if self.dv._is_one_key(tag) or self.wv._is_one_key(tag):
            is_word = tag in self.wv.key_to_index and tag not in self.dv.key_to_index
            return (self.wv if is_word else self.dv)[tag]
        return np.vstack([self[each] for each in tag])  # type: ignore[union-attr]

    def train(  # type: ignore[override]
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: StrPath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: object = None,
        queue_factor: object = None,
        report_delay: object = None,
        callbacks: Sequence[CallbackAny2Vec] | None = (),
        **options: Any,
    ) -> tuple[int, int]:
        """Train on documents, and return the words trained and read. See `Word2Vec`'s `train`.

        As in gensim, `callbacks` comes one place earlier here, and `compute_loss` is a keyword.
        """
        given = corpus_iterable, corpus_file, total_examples, total_words, epochs
        return super().train(*given, start_alpha, end_alpha, callbacks=callbacks, **options)

    @renamed(steps="epochs")
    def infer_vector(
        self,
        doc_words: Iterable[Key],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Matrix:
        """Return a vector for `doc_words`. See `infer_vectors` for the other arguments."""
        vector: Matrix = self.infer_vectors([doc_words], alpha, min_alpha, epochs)[0]
        return vector

    def infer_vectors(
        self,
        documents: Sentences,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Matrix:
        """Return a row for each of some new `documents`: lists of words, or a `Corpus`.

        A vector depends on the model, the text and the model's seed alone, and is zero if no word
        is known. The model is only read. `alpha`, `min_alpha` and `epochs` default to its own.
        """
        run = Run.checked(self.epochs if epochs is None else epochs, alpha, min_alpha)
        network = self._network()
        self.dv._check_trained()
        return inference.infer(
            network,
            keyed(Corpus(documents, workers=self.workers), self.wv),
            self.wv.key_to_index,
            random_stream(self.seed, Purpose.INFERENCE),
            run.stepped_rates(self.alpha, self.min_alpha),
            self.workers,
        )

    def similarity_unseen_docs(
        self,
        doc_words1: Iterable[Key],
        doc_words2: Iterable[Key],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> float:
        """Return the cosine of `doc_words1` and `doc_words2`. See `infer_vectors` for the rest."""
        first, second = unit(self.infer_vectors([doc_words1, doc_words2], alpha, min_alpha, epochs))
        return float(first @ second)

    def save_word2vec_format(
        self,
        fname: StrPath,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: StrPath | None = None,
        binary: bool = False,
    ) -> None:
        """Write the words' vectors if `word_vec`, and then the tags' if `doctag_vec`, to `fname`.

        `prefix` goes before each tag. `fvocab` and `binary` are as for `KeyedVectors`.
        """
        words, tags = (len(self.wv) if word_vec else 0), (len(self.dv) if doctag_vec else 0)
        table = KeyedVectors.from_arrays(
            self.wv.index_to_key[:words]
            + [f"{prefix}{tag}" for tag in self.dv.index_to_key[:tags]],
            np.concatenate([self.wv.vectors[:words], self.dv.vectors[:tags]]),
            np.pad(self.wv.expandos["count"][:words], (0, tags)),
        )
        table.save_word2vec_format(fname, fvocab, binary)

    def prepare_weights(self, update: bool = False) -> None:
        """Give rows to the scanned tags and the words that have none, whatever `update` is."""
        known = len(self.dv)
        self._add_keys(self.dv, self._scanned_tags, Purpose.TAGS)
        if self._scanned is not None:  # A random start that nothing trains would pass for a result.
            rows = map(self.dv.get_index, tags_without_words(self._scanned, self.wv))
            for row in rows:
                if row >= known:
                    self.dv.vectors[row] = 0
        self._scanned_tags, self._scanned = (), None
        super().prepare_weights(update)

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take a copy of the vocabulary and tags of `other_model`, with untrained vectors."""
        self._scanned_tags, self._scanned = (other_model._tags or self.dv).index_to_key, None
        super().reset_from(other_model)

    def estimated_lookup_memory(self) -> int:
        """Return the bytes that the tags take, roughly."""
        return len(self.dv) * BYTES_PER_KEY

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Return `report`, plus the bytes of each part for `vocab_size` words and their "total"."""
        tags = {
            "doctag_lookup": self.estimated_lookup_memory(),
            "doctag_syn0": self.dv.vectors.nbytes,
        }
        return super().estimate_memory(vocab_size, {**(report or {}), **tags})

    @property
    def _tags(self) -> KeyedVectors:
        return self.dv

    def _state(self) -> dict[str, Any]:
        return {**super()._state(), "scanned_tags": list(self._scanned_tags)}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._scanned_tags = list(state.get("scanned_tags") or state.get("_scanned_tags", ()))

    def _mode(self) -> Mode:
        mode = super()._mode()._replace(reads_tags=True)
        if self.sg:
            return mode if self.dbow_words else mode._replace(window=0)
        if not self.dm_concat:
            return mode
        width = mode.width * (int(self.dm_tag_count) + 2 * mode.window)
        if width > MAX_VECTOR_SIZE:
            raise ValueError(f"dm_concat makes rows of {width:,}; the limit is {MAX_VECTOR_SIZE:,}")
        return mode._replace(combine=Combine.CONCATENATE, shrink=False, width=width)

    def _needs_window(self) -> bool:
        return bool(self.sg and self.dbow_words)

    def _mark_untrained(self, has_begun: bool) -> None:
        super()._mark_untrained(has_begun)
        if self.sg and not self.dbow_words:
            self.wv._untrained = _DBOW_WORDS

    def _default_alpha(self) -> float:
        return PLAIN_RATE

    def _read(self, path: StrPath) -> Iterable[Any]:
        return TaggedLineDocument(path, tokenize=self.wv._tokenized)

    def _batcher(self) -> Batcher:
        return Batcher(self.wv, self.dv, self.dm_tag_count if self.dm and self.dm_concat else None)

    def _scan(self, encoded: Encoded) -> Corpus:
        assert isinstance(encoded, TaggedCorpus)
        self._scanned_tags, self._scanned = distinct_tags(encoded.tags.keys), encoded
        return encoded.corpus

    def _start_over(self, chosen: Selection) -> None:
        if self._weights.exist:
            self.dv = KeyedVectors(self.vector_size)
        super()._start_over(chosen)
