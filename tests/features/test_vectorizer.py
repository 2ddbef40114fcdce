import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import fastw2v

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks, get_tags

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


def test_pandas_output_is_a_frame_with_the_inputs_index():
    frame = pd.DataFrame(X, columns=["tokens", "focus"], index=range(100, 112))
    vectorizer = clone(ContextVectorizer(WV).set_output(transform="pandas"))
    rows = vectorizer.fit_transform(frame)
    assert rows.index.equals(frame.index)
    assert list(rows.columns) == [f"contextvectorizer{column}" for column in range(4)]
    assert_array_equal(rows, ContextVectorizer(WV).transform(X))
    assert_array_equal(vectorizer.transform(X), rows)


def test_the_tags_are_true():
    tags = get_tags(ContextVectorizer(WV))
    assert (tags.requires_fit, tags.input_tags.two_d_array) == (False, False)
    assert "float64" not in tags.transformer_tags.preserves_dtype


@pytest.mark.parametrize(
    "check",
    [
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_get_params_invariance",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_set_params",
        "check_valid_tag_types",
    ],
)
def test_scikit_learns_checks_that_need_no_matrix(check):
    """Its other checks feed an estimator numbers. The next test asks the same of text."""
    assert getattr(estimator_checks, check)("ContextVectorizer", ContextVectorizer(WV)) is None


def test_a_row_depends_on_its_instance_alone():
    vectorizer = ContextVectorizer(WV, matcher=MATCHER)
    before, rows = vars(vectorizer).copy(), vectorizer.transform(X)
    assert vectorizer.fit(X, Y) is vectorizer
    assert_array_equal(vectorizer.fit_transform(X[::-1]), rows[::-1])
    assert_array_equal(vectorizer.transform(X[1:2]), rows[1:2])
    assert_array_equal(pickle.loads(pickle.dumps(vectorizer)).transform(X), rows)
    assert vars(vectorizer) == before


@pytest.mark.parametrize("kind", [fastw2v.Word2Vec, fastw2v.Doc2Vec])
@pytest.mark.parametrize("has_vocabulary", [False, True])
def test_an_untrained_model_is_an_error(kind, has_vocabulary):
    model = kind(vector_size=4, min_count=1)
    if has_vocabulary:
        model.build_vocab(fastw2v.Corpus(tokens for tokens, _ in X))
    for vectors in model, model.wv:
        with pytest.raises(RuntimeError, match=r"train|build_vocab"):
            ContextVectorizer(vectors, "window").fit(X)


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
