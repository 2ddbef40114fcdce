import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastw2v

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from fastw2v import ContextVectorizer, KeyedVectors, MWEMatcher, context_vectors

WV = KeyedVectors.from_arrays(["bank", "river", "money", "river_bank"], np.eye(4, dtype="f"))
MATCHER = MWEMatcher.from_vectors(WV)
# Only the word beside the focus tells the sense.
X = [(["river", "bank", *"....", "money"], 1), (["river", *"....", "money", "bank"], 6)] * 6
Y = ["shore", "firm"] * 6


@pytest.mark.parametrize("options", [{}, {"matcher": MATCHER}, {"scheme": [1, 2], "mean": True}])
def test_rows_are_those_of_context_vectors(options):
    expected = context_vectors(WV, *zip(*X, strict=True), **options)
    vectorizer = ContextVectorizer(WV, **options)
    assert_array_equal(vectorizer.transform(X), expected)
    assert_array_equal(clone(vectorizer).fit_transform(np.array(X, object)), expected)
    assert len(vectorizer.get_feature_names_out()) == 4


def test_clones_share_the_vectors():
    assert clone(make_pipeline(ContextVectorizer(WV)))[0].wv is WV


def test_a_search_in_other_processes_finds_the_scheme_that_works():
    pipeline = make_pipeline(ContextVectorizer(WV), LogisticRegression())
    grid = [
        {"contextvectorizer__scheme": ["fullsent"]},
        {"contextvectorizer__scheme": ["window"], "contextvectorizer__matcher": [MATCHER]},
    ]
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(X, Y)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1.0]
    assert search.predict(X).tolist() == Y


def test_a_bad_instance_is_named():
    with pytest.raises(TypeError, match="instance 1 must be a"):
        ContextVectorizer(WV).transform([X[0], ["river", "bank", "now"]])


def test_a_doc2vec_infers_the_window_or_the_sentence():
    documents = [fastw2v.TaggedDocument([*t, "river_bank"], [n]) for n, (t, _) in enumerate(X)]
    model = fastw2v.Doc2Vec(documents, vector_size=8, min_count=1, sample=0, workers=1)
    window = ContextVectorizer(model, "window", MATCHER, radius=1).fit_transform(X[:2])
    assert_array_equal(window, model.infer_vectors([["river_bank", "."], ["money", "bank"]]))
    whole = ContextVectorizer(model, "fullsent").transform([(X[0][0], None)])
    assert_array_equal(whole, model.infer_vectors([X[0][0]]))
    with pytest.raises(ValueError, match='scheme="window"'):
        ContextVectorizer(model).fit(X)
