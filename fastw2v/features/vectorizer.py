"""Context vectors as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.features.context_sums import context_vectors, inferred_context_vectors
from fastw2v.features.weighting import Scheme
from fastw2v.phrases.mwe import MWEMatcher
from fastw2v.system.pickling import exported

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils import Tags
except ImportError as error:
    raise ImportError(
        "ContextVectorizer needs scikit-learn: install the `sklearn` extra"
    ) from error


@exported
class ContextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns `(tokens, focus)` pairs into rows of features. It learns nothing from them.

    Given word vectors or a `Word2Vec`, the rows are context sums. See `context_vectors` for the
    arguments. Given a `Doc2Vec`, they are its inferred vectors of each focus's "window" or of each
    sentence ("fullsent"), and `slope`, `mean` and `workers` have no meaning.
    """

    def __init__(
        self,
        wv: Any = None,
        scheme: Scheme = "pyramid",
        matcher: MWEMatcher | None = None,
        *,
        radius: int = 3,
        slope: float = 0.1,
        mean: bool = False,
        workers: int | None = None,
    ) -> None:
        self.wv = wv
        self.scheme = scheme
        self.matcher = matcher
        self.radius = radius
        self.slope = slope
        self.mean = mean
        self.workers = workers

    def fit(self, X: object = None, y: object = None) -> ContextVectorizer:
        """Check the settings, and return this transformer. `X` and `y` are not used."""
        self._rows([])
        return self

    def transform(self, X: Iterable[Any]) -> NDArray[np.float32]:
        """Return a row for each `(tokens, focus)` in `X`: a list, an array or a frame."""
        return self._rows(X.to_numpy() if hasattr(X, "to_numpy") else X)

    def _rows(self, instances: Iterable[Any]) -> NDArray[np.float32]:
        """Do the work of `transform`, which scikit-learn wraps in code that asks for the names."""
        sentences, foci = _columns(instances)
        whole = isinstance(self.scheme, str) and self.scheme == "fullsent"
        focus = None if whole and all(position is None for position in foci) else foci
        arguments = self.wv, sentences, focus, self.scheme, self.matcher
        if hasattr(self.wv, "infer_vectors"):
            return inferred_context_vectors(*arguments, radius=self.radius)
        return context_vectors(
            *arguments, radius=self.radius, slope=self.slope, mean=self.mean, workers=self.workers
        )

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the names of the result's columns, whatever `input_features` is."""
        prefix, width = type(self).__name__.lower(), self._rows([]).shape[1]
        return np.array([f"{prefix}{column}" for column in range(width)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        tags.transformer_tags.preserves_dtype = []  # The rows are float32, whatever goes in.
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> ContextVectorizer:
        # A search clones for every fit. The vectors are only read, so clones can share them.
        clone = type(self)(**self.get_params(deep=False))
        if hasattr(self, "_sklearn_output_config"):  # What `set_output` chose.
            clone._sklearn_output_config = dict(self._sklearn_output_config)
        return clone


def _columns(instances: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    sentences: list[Any] = []
    foci: list[Any] = []
    for instance in instances:
        try:
            tokens, focus = instance
        except TypeError, ValueError:
            raise TypeError(
                f"instance {len(foci)} must be a (tokens, focus) pair, not {repr(instance)[:60]}"
            ) from None
        sentences.append(tokens)
        foci.append(focus)
    return sentences, foci
