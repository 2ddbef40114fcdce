"""`patch_gensim`, in a process of its own because it cannot be undone."""

from importlib.util import find_spec

import pytest
from training_samples import run_python

PROGRAM = """
import pickle
import gensim.models.word2vec as imported_early
import fastw2v

fastw2v.patch_gensim()
fastw2v.patch_gensim()

import gensim
from gensim.models import Doc2Vec, FastText, KeyedVectors, Phrases, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.keyedvectors import Word2VecKeyedVectors
from gensim.models.phrases import Phraser
from gensim.models.poincare import PoincareModel
from gensim.models.word2vec import LineSentence

assert Word2Vec is imported_early.Word2Vec is gensim.models.word2vec.Word2Vec is fastw2v.Word2Vec
assert Doc2Vec is gensim.models.doc2vec.Doc2Vec is fastw2v.Doc2Vec
assert KeyedVectors is Word2VecKeyedVectors is fastw2v.KeyedVectors
assert (Phrases, Phraser) == (fastw2v.Phrases, fastw2v.FrozenPhrases)

with open("text", "w") as file:
    file.write("red green blue " * 4000)
lines = pickle.loads(pickle.dumps(LineSentence("text")))
assert isinstance(lines, fastw2v.LineSentence)
assert list(map(len, lines)) == [10000, 2000]  # FastText would ignore the end of a longer one.
assert len(Word2Vec(lines, epochs=1).wv) == 3
assert Doc2Vec([TaggedDocument(["a"] * 9, ["tag"])]).dv.index_to_key == ["tag"]

subwords = FastText(lines, vector_size=8, bucket=50, epochs=1)
assert subwords.syn1neg.any()
subwords.save("fasttext")
subwords.wv.save("vectors")
loaded = FastText.load("fasttext")
assert (loaded.wv["reddish"] == subwords.wv["reddish"]).all()
assert (type(loaded.wv).load("vectors")["reddish"] == subwords.wv["reddish"]).all()
loaded.build_vocab([["pink"] * 9], update=True)
loaded.train([["pink", "red"] * 9], total_examples=1, epochs=1)
assert len(loaded.wv.most_similar("pinkish")) == 4

hierarchy = PoincareModel([("a", "b"), ("c", "b"), ("d", "e")], size=2, negative=1)
hierarchy.train(epochs=1)
assert hierarchy.kv.distance("a", "b") > 0
print("done")
"""


@pytest.mark.skipif(find_spec("gensim") is None, reason="needs gensim")
def test_importers_get_our_classes_and_the_rest_of_gensim_still_works(tmp_path):
    assert run_python(PROGRAM, cwd=tmp_path) == "done\n"
