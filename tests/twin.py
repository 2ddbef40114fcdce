"""Training written plainly in float64, from the definitions, for the compiled code to match."""

import numpy as np

from fastw2v.corpus._lexicon import rows_of
from fastw2v.kernel._planner import Text

MATRICES = ("words", "tags", "padding", "sampled", "nodes")


def tile(x, y, signs):
    """Return the loss of inputs `x` against outputs `y`, and the way downhill for each."""
    margins = signs * (x @ y.T)
    g = signs / (1 + np.exp(margins))
    return np.logaddexp(0, -margins)[:, signs != 0].sum(), g @ y, g.T @ x


def path(links, word):
    """List (node, branch) from the root of a tree down to a word."""
    steps, link = [], links[0, word]
    while link >= 0:
        steps.append(divmod(int(link), 2))
        link = links[1, link // 2]
    return steps[::-1]


def text_of(corpus, model, tags=()):
    """Present a corpus to a planner, with the rows of each sentence's tags if it has any."""
    rows = rows_of(corpus.words, model.wv.key_to_index)
    if not any(map(len, tags)):
        return Text(corpus.tokens, corpus.offsets, rows)
    tag_rows, tag_offsets = np.concatenate(tags).astype(np.int32), np.cumsum([0, *map(len, tags)])
    return Text(corpus.tokens, corpus.offsets, rows, tag_rows, tag_offsets)


class Twin:
    """A copy of a model's weights, which learns one example at a time."""

    def __init__(self, model):
        self.model, network = model, model._network()
        self.weights = {name: getattr(network, name).astype(np.float64) for name in MATRICES}
        self.links = network.tree and network.tree.links
        self.is_tagged = hasattr(model, "dv")
        self.locks = {name: np.ones(len(matrix)) for name, matrix in self.weights.items()}
        self.locks["words"] *= model.wv.vectors_lockf
        self.locks["tags"] *= model.dv.vectors_lockf if self.is_tagged else 1
        self.loss = 0.0

    def freeze_around(self, document):
        """Make `document` tag 0, and the only row that learns."""
        self.weights["tags"] = document.astype(np.float64)[None]
        self.locks = {name: 0 * locks for name, locks in self.locks.items()} | {"tags": [1]}

    def inputs(self, tags, left, right):
        model = self.model
        rows = [("tags", tag) for tag in tags]
        if self.is_tagged and model.sg and not model.dbow_words:
            return rows
        words = [("words", word) for word in left + right]
        if self.is_tagged and model.dm_concat:
            pad = [("padding", 0)]
            words = pad * (model.window - len(left)) + words + pad * (model.window - len(right))
        return rows + words

    def outputs(self, word, negatives):
        rows = []
        if self.model.hs:
            rows += [("nodes", node, 1 - 2 * branch) for node, branch in path(self.links, word)]
        if negatives:
            rows += [("sampled", word, 1)]
            rows += [("sampled", other, 0 if other == word else -1) for other in negatives]
        return rows

    def learn(self, example, rate):
        """Take one step on an example of `Planner.describe`."""
        _, word, left, right, negatives, tags = example
        inputs, outputs = self.inputs(tags, left, right), self.outputs(word, negatives)
        if not (inputs and outputs):
            return
        x = np.array([self.weights[name][row] for name, row in inputs])
        y = np.array([self.weights[name][row] for name, row, _ in outputs])
        signs = np.array([sign for *_, sign in outputs])
        if self.model.sg:
            loss, dx, dy = tile(x, y, signs)
        elif self.is_tagged and self.model.dm_concat:
            loss, dx, dy = tile(x.reshape(1, -1), y, signs)
            dx = dx.reshape(x.shape)
        elif self.model.cbow_mean:  # Each input takes the whole error...
            loss, dx, dy = tile(x.mean(axis=0)[None], y, signs)
        else:  # ...and here its share of it.
            loss, dx, dy = tile(x.sum(axis=0)[None], y, signs)
            dx = dx / len(x)
        self.loss += loss
        changes = [*np.broadcast_to(dx, x.shape), *dy]
        for (name, row, *_), change in zip(inputs + outputs, changes, strict=True):
            self.weights[name][row] += rate * self.locks[name][row] * change

    def distance(self):
        """Give the largest difference between the twin's weights and its model's."""
        network = self.model._network()
        return max(
            np.abs(getattr(network, name) - matrix).max(initial=0)
            for name, matrix in self.weights.items()
        )
