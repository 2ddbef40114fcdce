"""Word sense disambiguation with context vectors, beside the usual baselines.

    python examples/wsd.py corpus.txt instances.tsv

The corpus has a sentence a line, with tokens parted by spaces. Each line of the TSV has a word,
its sense, its position in the sentence (from 0) and the sentence's tokens. Every word gets its own
classifier, scored by five-fold cross-validation. Needs scikit-learn.
"""

import argparse
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import fastw2v
from fastw2v.features.instances import read_instances

SCHEMES = ("fullsent", "window", "pyramid")
FOLDS = 5


class Task:
    """Labelled instances, and each word's folds."""

    def __init__(self, path: str) -> None:
        instances = list(read_instances(path))
        if not instances or len(instances[0].fields) != 4:
            raise ValueError(f"{path} must have four columns: word, sense, focus and tokens")
        self.pairs = [(instance.tokens, instance.focus) for instance in instances]
        self.senses = np.array([instance.fields[1] for instance in instances])
        by_word = defaultdict(list)
        for number, instance in enumerate(instances):
            by_word[instance.fields[0]].append(number)
        splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
        self.folds = []
        for word, numbers in by_word.items():
            rows = np.array(numbers)
            if max(Counter(self.senses[rows]).values()) < FOLDS:
                raise ValueError(f"{word!r} needs a sense with at least {FOLDS} instances")
            splits = splitter.split(rows, self.senses[rows])
            self.folds += [(rows[train], rows[test]) for train, test in splits]

    def accuracy(self, features: Any, classifier: Any = None) -> float:
        """Score a matrix of features, with a row for each instance, over all the folds."""
        if classifier is None:
            classifier = LogisticRegression(max_iter=200)
        correct = 0
        with threadpool_limits(1):  # These problems are too small for BLAS threads to help.
            for train, test in self.folds:
                model = classifier if len(set(self.senses[train])) > 1 else DummyClassifier()
                model.fit(features[train], self.senses[train])
                correct += np.sum(model.predict(features[test]) == self.senses[test])
        return correct / len(self.senses)


def baselines(task: Task) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield the rows that use no vectors."""
    contexts = {
        "fullsent": [tokens for tokens, _ in task.pairs],
        "window": [tokens[max(focus - 3, 0) : focus + 4] for tokens, focus in task.pairs],
    }
    bags = {name: CountVectorizer(analyzer=list).fit_transform(c) for name, c in contexts.items()}
    most_frequent = task.accuracy(bags["window"], DummyClassifier())
    yield "Most frequent sense", dict.fromkeys(SCHEMES, most_frequent)
    yield "Bag of words", {name: task.accuracy(bag) for name, bag in bags.items()}
    tfidf = make_pipeline(TfidfTransformer(), LogisticRegression(max_iter=200))
    yield "TF-IDF", {name: task.accuracy(bag, tfidf) for name, bag in bags.items()}


def embeddings(
    task: Task, corpus: fastw2v.Corpus, options: argparse.Namespace
) -> Iterator[tuple[str, dict[str, float]]]:
    """Train each model on the plain and on the phrased corpus, and yield its row."""
    phrased = corpus
    for _ in range(2):
        phrases = fastw2v.Phrases(phrased, threshold=options.threshold, scoring="word2phrase")
        phrased = phrases[phrased]
    names = ("window", "negative", "sample", "alpha", "epochs", "workers")
    settings = {name: getattr(options, name) for name in names}

    def row(train: Any, schemes: tuple[str, ...], **model_options: int) -> dict[str, float]:
        scores = {}
        for text, suffix in (corpus, ""), (phrased, " + MWEs"):
            model = train(text, **settings, **model_options)
            matcher = fastw2v.MWEMatcher.from_vectors(model.wv) if suffix else None
            for scheme in schemes:
                vectorizer = fastw2v.ContextVectorizer(
                    model, scheme, matcher, workers=options.workers
                )
                scores[scheme + suffix] = task.accuracy(vectorizer.transform(task.pairs))
        return scores

    for size in options.sizes:
        for name, sg in ("CBOW", 0), ("Skip-gram", 1):
            yield f"{name} {size}", row(fastw2v.Word2Vec, SCHEMES, vector_size=size, sg=sg)
    for size in options.doc2vec_sizes:
        for name, dm in ("DBOW", 0), ("DM", 1):
            scores = row(fastw2v.Doc2Vec, SCHEMES[:2], vector_size=size, dm=dm)
            yield f"doc2vec {name} {size}", scores


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpus")
    add("instances")
    add("--sizes", type=int, nargs="*", default=[50, 100, 200, 400])
    add("--doc2vec-sizes", type=int, nargs="*", default=[100])
    add("--threshold", type=float, default=100, help="of both passes of word2phrase's score")
    add("--window", type=int, default=5)
    add("--negative", type=int, default=5)
    add("--sample", type=float, default=1e-3)
    add("--alpha", type=float, default=0.025)
    add("--epochs", type=int, default=5)
    add("--workers", type=int)
    return parser.parse_args()


def main() -> None:
    """Print the table of accuracies in Markdown, each row as soon as it is known."""
    options = parse_arguments()
    # Raw sums are poorly scaled, so the solver often uses all of its 200 steps.
    warnings.simplefilter("ignore", ConvergenceWarning)
    task = Task(options.instances)
    corpus = fastw2v.Corpus.from_file(options.corpus, workers=options.workers)
    columns = [*SCHEMES, *(f"{scheme} + MWEs" for scheme in SCHEMES)]
    print(f"| Features | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for rows in baselines(task), embeddings(task, corpus, options):
        for name, scores in rows:
            cells = [f"{scores[c]:.3f}".lstrip("0") if c in scores else "" for c in columns]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"wsd.py: {error}")
