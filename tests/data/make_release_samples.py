"""Store one object of every public class, as the installed release does: pass a new folder.

Run it once for each format, with the release that introduced it. Needs gensim and scikit-learn.
"""

import json
import os
import pickle
import sys
from pathlib import Path

import joblib

import fastw2v as f

TEXT = [["new", "york", "bank", "of", "england"], ["a", "b", "c", "a", "b"], [], ["rain"]] * 6
SMALL = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "epochs": 3}


class StopAfterOne(f.CallbackAny2Vec):
    def on_epoch_end(self, model):
        raise f.StopTraining


def build():
    documents = [f.TaggedDocument(words, [n % 3, "all"]) for n, words in enumerate(TEXT)]
    words = f.Word2Vec(TEXT, **SMALL, hs=1, compute_loss=True, callbacks=[StopAfterOne()])
    words.note, words.wv.note = {"mine": (1, 2)}, "ours"
    scanned = f.Doc2Vec(**SMALL)
    scanned.scan_vocab(documents)
    phrases = f.Phrases(TEXT, 1, 0.1, scoring="npmi", connector_words=["of"], workers=2)
    matcher = f.MWEMatcher(["new_york", ("a", "b")])
    f.patch_gensim()
    from gensim.models import word2vec as patched

    return {
        "Word2Vec": words,
        "Word2Vec, unbuilt": f.Word2Vec(**SMALL),
        "Doc2Vec": f.Doc2Vec(documents, **SMALL, dm_concat=1, dm_tag_count=2, window=1),
        "Doc2Vec, scanned": scanned,
        "KeyedVectors": words.wv,
        "Phrases": phrases,
        "FrozenPhrases": phrases.freeze(),
        "phrased view": phrases[TEXT],
        "scorers": [f.original_scorer, f.npmi_scorer, f.word2phrase_scorer],
        "MWEMatcher": matcher,
        "ContextVectorizer": f.ContextVectorizer(words.wv, "window", matcher, radius=1),
        "Corpus": f.Corpus(TEXT),
        "TaggedCorpus": f.TaggedCorpus(documents),
        "TaggedDocument": documents[0],
        "TaggedLineDocument": f.TaggedLineDocument("text/lines.txt", tokenize=True),
        "LineSentence": f.LineSentence("text/lines.txt", 2, encoding="cp1252", tokenize=True),
        "PathLineSentences": f.PathLineSentences("text", limit=1),
        "Text8Corpus": f.Text8Corpus("text/lines.txt", 3),
        "patched LineSentence": patched.LineSentence("text/lines.txt"),
        "patched PathLineSentences": patched.PathLineSentences("text"),
        "Checkpoint": f.Checkpoint("run.model"),
        "CallbackAny2Vec": f.CallbackAny2Vec(),
        "errors": [f.DivergenceError("diverged"), f.StopTraining()],
    }


def describe(thing):
    """Say what an object holds and does, as JSON can."""
    if isinstance(thing, f.Word2Vec):
        parts = [getattr(thing, name, None) for name in ("wv", "dv", "syn1", "syn1neg")]
        names = "alpha epochs hs window loss_history corpus_count train_count raw_vocab note"
        return [describe(parts), repr([getattr(thing, name, None) for name in names.split()])]
    if isinstance(thing, f.KeyedVectors):
        counts = thing.expandos.get("count")
        return describe([thing.index_to_key, thing.vectors, counts, getattr(thing, "note", None)])
    if isinstance(thing, f.Phrases | f.FrozenPhrases):
        counts = dict(getattr(thing, "vocab", {}))
        return [thing.export_phrases(), thing[TEXT[0]], thing.scoring.__name__, counts]
    if isinstance(thing, f.MWEMatcher):
        return [thing.merge(words) for words in TEXT[:2]]
    if isinstance(thing, f.ContextVectorizer):
        return thing.transform([(TEXT[0], 2), (TEXT[1], 2)]).round(6).tolist()
    if isinstance(thing, f.CallbackAny2Vec | Exception):
        return [type(thing).__name__, vars(thing), list(getattr(thing, "args", ()))]
    if isinstance(thing, str | int | float | None):
        return thing
    if hasattr(thing, "tolist"):
        return thing.tolist()
    return thing.__name__ if callable(thing) else list(map(describe, thing))


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    Path("text").mkdir(exist_ok=True)
    Path("text/lines.txt").write_text("One, two three\n\nfour five\n")
    samples = build()
    Path("all.pickle").write_bytes(pickle.dumps(samples))
    joblib.dump(samples, "all.joblib")
    for name, sample in samples.items():
        if hasattr(sample, "save"):
            sample.save(f"{name.replace(', ', '-')}.model")
    Path("described.json").write_text(json.dumps({n: describe(s) for n, s in samples.items()}))
