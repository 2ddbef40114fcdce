"""Pictures: a map of words with their neighbours, and a model's loss by epoch."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure
lazy from matplotlib.text import Annotation

from fastw2v.keyedvectors import KeyedVectors
from fastw2v.vectors.search import Array, unit
from fastw2v.vectors.table import Key

MAX_POINTS = 500
_LAYOUT_STEPS = 100
_DIRECTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]


def plot_words(
    vectors: KeyedVectors, words: Iterable[Key], topn: int = 8, ax: Axes | None = None
) -> Axes:
    """Draw `words` and the `topn` neighbours of each in `vectors`, similar words close together.

    Return the axes, which are new unless `ax` is given; `axes.figure.savefig(path)` saves them.
    """
    chosen = [words] if isinstance(words, str) else list(dict.fromkeys(words))
    if not chosen or len(chosen) * (1 + min(max(topn, 0), len(vectors))) > MAX_POINTS:
        raise ValueError(f"a map holds 1 to {MAX_POINTS} words, neighbours included")
    groups = {word: group for group, word in enumerate(chosen)}
    for group, neighbours in enumerate(vectors.most_similar_batch(chosen, topn)):
        for word, _ in neighbours:
            groups.setdefault(word, group)
    points = _layout(unit(vectors[list(groups)].astype(np.float64)))
    ax = ax or _new_axes(9, 7)
    sizes = [70 if word in chosen else 20 for word in groups]
    ax.scatter(
        points[:, 0], points[:, 1], s=sizes, c=[f"C{group % 10}" for group in groups.values()]
    )
    ax.set(xticks=[], yticks=[])
    ax.margins(0.12)
    ax.set_aspect("equal", adjustable="datalim")
    labels = [
        ax.annotate(
            str(word),
            point,
            xytext=(0, 0),
            textcoords="offset points",
            fontweight="bold" if word in chosen else "normal",
            parse_math=False,
            usetex=False,
            in_layout=False,
        )
        for word, point in zip(groups, points, strict=True)
    ]
    _spread(ax, labels, points)
    return ax


def plot_loss(model: object, ax: Axes | None = None) -> Axes:
    """Draw the loss of `model` by epoch, and return the axes, which are new or `ax`."""
    losses = getattr(model, "loss_history", None)
    if not losses:
        raise ValueError("there is no loss to draw: train a model with compute_loss=True")
    ax = ax or _new_axes(7, 4.5)
    ax.plot(range(1, len(losses) + 1), losses, marker="o")
    ax.set(xlabel="epoch", ylabel="loss in the epoch")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.grid(alpha=0.3)
    return ax


def _new_axes(width: float, height: float) -> Axes:
    if find_spec("matplotlib") is None:
        raise ImportError("plots need matplotlib: install the `plot` extra")
    figure = Figure((width, height), dpi=120, layout="constrained")
    FigureCanvasAgg(figure)  # Not through pyplot, which would look for a display.
    return figure.add_subplot()


def _layout(vectors: Array) -> Array:
    """Place unit vectors in the plane at about their cosine distances (SMACOF, started by PCA).

    PCA alone would pile each word's neighbours on one spot.
    """
    if not np.isfinite(vectors).all():
        raise ValueError("cannot draw a vector that holds NaN or infinity")
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points: Array = np.pad(left * spread, ((0, 0), (0, 1)))[:, :2]
    wanted = 1 - vectors @ vectors.T
    for _ in range(_LAYOUT_STEPS):
        offsets = points[:, None] - points
        ratios = wanted / np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), 1e-9)
        points = np.einsum("ij,ijk->ik", ratios, offsets) / len(points)
    return points


def _spread(ax: Axes, labels: list[Annotation], points: Array) -> None:
    """Move each label to the side of its point where it covers least of the others."""
    figure: Any = ax.figure
    figure.draw_without_rendering()
    pixels = figure.dpi / 72
    centres = ax.transData.transform(points)
    taken = np.stack([centres - 3 * pixels, centres + 3 * pixels], axis=1)  # Pairs of corners.
    for label, centre in zip(labels, centres, strict=True):
        half = np.array(label.get_window_extent().size) / 2
        shifts = np.array(_DIRECTIONS) * (half + 5 * pixels)
        boxes = centre + np.stack([shifts - half, shifts + half], axis=1)
        lows = np.maximum(boxes[:, None, 0], taken[:, 0])
        highs = np.minimum(boxes[:, None, 1], taken[:, 1])
        side = np.maximum(highs - lows, 0).prod(axis=2).sum(axis=1).argmin()
        label.set(position=shifts[side] / pixels, ha="center", va="center")
        taken = np.concatenate([taken, boxes[side][None]])
