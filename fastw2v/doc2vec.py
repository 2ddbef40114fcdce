"""Document vectors by PV-DM or PV-DBOW, with gensim 4's interface."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.callbacks import CallbackAny2Vec
from fastw2v.cores import resolve_workers
from fastw2v.files import StrPath
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model.base import ModelBase
from fastw2v.model.vocabulary import BYTES_PER_KEY
from fastw2v.text.corpus import Corpus
from fastw2v.text.documents import TaggedCorpus, TaggedDocument, TaggedLineDocument, distinct_tags
from fastw2v.text.vocabulary import Selection, TrimRule
from fastw2v.training import inference
from fastw2v.training.sampling import Purpose, random_stream
from fastw2v.training.sources import Encoded
from fastw2v.vectors.search import unit
from fastw2v.word2vec import Word2Vec

__all__ = ["Doc2Vec", "TaggedCorpus", "TaggedDocument", "TaggedLineDocument"]


class Doc2Vec(Word2Vec):
    """A doc2vec model, with a vector for each tag in `dv` and for each word in `wv`.

    Other arguments are those of `Word2Vec`. `dv_mapfile` has no meaning here.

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
    """

    _tagged = True
    _tables = ("wv", "dv")
    _scanned_tags: Sequence[Any] = ()  # They wait here from `scan_vocab` to `prepare_weights`.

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
        callbacks: Sequence[CallbackAny2Vec] = (),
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
        if dv is not None:
            self.dv = dv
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
        mode = "dbow" if self.sg else f"dm/{self._settings().combine.name.lower()}"
        return (
            f"{type(self).__name__}<{mode}, documents={len(self.dv)}, vocab={len(self.wv)}, "
            f"vector_size={self.vector_size}>"
        )

    def __getitem__(self, tag: Any) -> NDArray[Any]:
        """Return the vector of a tag or else of a word, or a matrix for several."""
        if isinstance(tag, str | int | np.integer):
            return (
                self.dv[tag] if tag in self.dv or tag not in self.wv.key_to_index else self.wv[tag]
            )
        return np.vstack([self[each] for each in tag])

    def infer_vector(
        self,
        doc_words: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> NDArray[np.float32]:
        """Embed one new document, a list of words. See `infer_vectors`."""
        vector: NDArray[np.float32] = self.infer_vectors([doc_words], alpha, min_alpha, epochs)[0]
        return vector

    def infer_vectors(
        self,
        documents: Iterable[Iterable[Any]],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> NDArray[np.float32]:
        """Embed new documents, lists of words or a `Corpus`, on all of the model's workers.

        A vector depends on the model, the text and the model's seed alone, and is zero if no word
        is known. The model is only read. The rates and epochs default to the model's own.
        """
        run = self._new_run(epochs, alpha, min_alpha)
        workers = resolve_workers(self.workers)
        return inference.infer(
            self._network(),
            Corpus(documents, workers=workers),
            self.wv.key_to_index,
            random_stream(self.seed, Purpose.INFERENCE),
            run.stepped_rates(self.alpha, self.min_alpha),
            workers,
        )

    def similarity_unseen_docs(
        self,
        doc_words1: Iterable[Any],
        doc_words2: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> float:
        """Give the cosine between the inferred vectors of two documents."""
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
        """Write word vectors, then document vectors with `prefix` before each tag, to one file."""
        words, tags = (len(self.wv) if word_vec else 0), (len(self.dv) if doctag_vec else 0)
        table = KeyedVectors.from_arrays(
            self.wv.index_to_key[:words]
            + [f"{prefix}{tag}" for tag in self.dv.index_to_key[:tags]],
            np.concatenate([self.wv.vectors[:words], self.dv.vectors[:tags]]),
            np.pad(self.wv.expandos["count"][:words], (0, tags)),
        )
        table.save_word2vec_format(fname, fvocab, binary)

    def prepare_weights(self, update: bool = False) -> None:
        """Give vectors to the scanned tags, and output weights to the words, that have none."""
        known = self.dv.key_to_index if len(self.dv) else {}
        self._add_keys(self.dv, [t for t in self._scanned_tags if t not in known], Purpose.TAGS)
        self._scanned_tags = ()
        super().prepare_weights(update)

    def reset_from(self, other_model: ModelBase) -> None:
        """Take a copy of another model's vocabulary and tags, with untrained vectors."""
        self._scanned_tags = (other_model._tags or self.dv).index_to_key
        super().reset_from(other_model)

    def estimated_lookup_memory(self) -> int:
        """Estimate the bytes that the tags take."""
        return len(self.dv) * BYTES_PER_KEY

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Estimate the bytes that each part of the model takes, and their "total"."""
        tags = {
            "doctag_lookup": self.estimated_lookup_memory(),
            "doctag_syn0": self.dv.vectors.nbytes,
        }
        return super().estimate_memory(vocab_size, {**(report or {}), **tags})

    @property
    def _tags(self) -> KeyedVectors:
        return self.dv

    def _state(self) -> dict[str, Any]:
        return {**super()._state(), "_scanned_tags": list(self._scanned_tags)}

    def _make_tables(self) -> None:
        super()._make_tables()
        vars(self).setdefault("dv", KeyedVectors(self.vector_size))

    def _file_reader(self, path: StrPath) -> Iterable[Any]:
        return TaggedLineDocument(path)

    def _scan(self, encoded: Encoded) -> Corpus:
        assert isinstance(encoded, TaggedCorpus)
        self._scanned_tags = distinct_tags(encoded.tags.keys)
        return encoded.corpus

    def _start_over(self, chosen: Selection) -> None:
        if self._weights.exist:
            self.dv = KeyedVectors(self.vector_size)
        super()._start_over(chosen)
