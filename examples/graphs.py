"""Run node2vec and karateclub, unedited, on gensim and then under `patch_gensim`.

Prints the accuracy of classifying each embedding, and the seconds spent in the model's constructor.
Install gensim and scikit-learn, and then the clients without their pins:

    pip install networkx pandas python-louvain pygsp Levenshtein
    pip install --no-deps node2vec karateclub
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator
from statistics import mean, median
from typing import Any
from unittest.mock import patch

import gensim
import networkx as nx
import numpy as np
from node2vec import Node2Vec
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import fastw2v

Task = tuple[str, Callable[[Any, int], Any], list[Any]]


def communities(count: int, size: int, inside: float, outside: float) -> tuple[Any, list[int]]:
    """Plant communities. `inside` and `outside` are a node's expected edges of each kind."""
    graph = nx.planted_partition_graph(count, size, inside / size, outside / size / (count - 1), 0)
    return graph, [node // size for node in range(count * size)]


def node_tasks(graph: Any, labels: list[Any], walks: int, length: int, epochs: int) -> list[Task]:
    """Embed a graph's nodes by node2vec and by DeepWalk."""
    walked = Node2Vec(graph, num_walks=walks, walk_length=length, quiet=True, seed=0)

    def node2vec(_: Any, seed: int) -> Any:
        model = walked.fit(window=10, min_count=1, epochs=epochs, workers=2, seed=seed)
        return model.wv[[str(node) for node in range(len(graph))]]

    def deepwalk(karateclub: Any, seed: int) -> Any:
        model = karateclub.DeepWalk(walks, length, epochs=epochs, workers=2, seed=seed)
        model.fit(graph.copy())
        return model.get_embedding()

    return [("node2vec", node2vec, labels), ("DeepWalk", deepwalk, labels)]


def tasks(name: str) -> list[Task]:
    """Make the graphs of one experiment."""
    if name == "large":
        return node_tasks(*communities(10, 1000, 5, 4), walks=3, length=20, epochs=3)
    if name == "dense":
        return node_tasks(*communities(4, 50, 16, 24), walks=30, length=40, epochs=2)
    if name == "karate":
        graph = nx.karate_club_graph()
        return node_tasks(graph, [club for _, club in graph.nodes("club")], 10, 80, epochs=5)
    graphs = [
        nx.connected_watts_strogatz_graph(50, 4, 0.2 + n % 2 / 5, seed=n) for n in range(1000)
    ]

    def graph2vec(karateclub: Any, seed: int) -> Any:
        model = karateclub.Graph2Vec(workers=2, epochs=50, seed=seed)
        model.fit([graph.copy() for graph in graphs])
        return model.get_embedding()

    return [("Graph2Vec", graph2vec, [n % 2 for n in range(1000)])]


def measure(chosen: list[Task], seeds: int) -> Iterator[tuple[float, float]]:
    """Yield each task's mean accuracy and median seconds, with the classes that gensim now has."""
    for module in [name for name in sys.modules if name.startswith("karateclub")]:
        del sys.modules[module]  # It took gensim's classes when it was imported.
    import karateclub

    construct, seconds = gensim.models.Word2Vec.__init__, []

    def timed(*arguments: Any, **options: Any) -> None:
        started = time.perf_counter()
        construct(*arguments, **options)
        seconds.append(time.perf_counter() - started)

    classifier = LogisticRegression(max_iter=200)
    with patch.object(gensim.models.Word2Vec, "__init__", timed):
        for _, embed, labels in chosen:
            random.seed(0)
            runs = [np.asarray(embed(karateclub, seed)) for seed in range(seeds)]
            scores = [cross_val_score(classifier, run, labels, cv=3).mean() for run in runs]
            yield mean(scores), median(seconds[-seeds:])


def main() -> None:
    """Run one experiment."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["large", "dense", "karate", "graphs"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    chosen = tasks(arguments.experiment)
    theirs = list(measure(chosen, arguments.seeds))
    fastw2v.patch_gensim()
    ours = list(measure(chosen, arguments.seeds))
    for (name, *_), before, after in zip(chosen, theirs, ours, strict=True):
        print(
            f"{name}: gensim {before[0]:.3f} in {before[1]:.3f} s, "
            f"fastw2v {after[0]:.3f} in {after[1]:.3f} s, {before[1] / after[1]:.1f}x"
        )


if __name__ == "__main__":
    main()
