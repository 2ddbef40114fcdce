"""How hard training pulls on each row, and so how long workers may train apart.

Wherever workers train copies, a *round* is the text that all of them together train before they see
each other's work.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel._planner import STRAND_COUNT, Text
from fastw2v.kernel.network import Combine, Network
from fastw2v.parallel.trainer import Schedule

type Values = NDArray[np.float64]

# The slope of the sigmoid at a node of the tree, which splits its words about evenly.
_NODE_SLOPE = 0.2
# Vectors grow from their small start by feeding on each other, and a lag of one round slows that. A
# run with at least this many rounds does not notice.
_FEWEST_ROUNDS = 512
# A word's effort is the rate, times its pull, times the tokens trained. Until a typical word has
# had the first of these, the rows are still settling on the axis that they will share. Workers
# would each pick their own, so a round is held to the second. After that it may have the third.
_YOUTH = 20.0
_YOUNG_ROUND = 0.125
_GROWN_ROUND = 1.0
# Where such rounds leave each worker too little, longer ones cost less than fewer workers would.
_GENTLE_ROUND = 4.0
_WINDOWS_A_PART = 4


class Load(NamedTuple):
    """For each row of a matrix and each token of text: how often it is fetched, and its pull.

    The pull is the sum of the sigmoid's slope over the pairs that the row takes part in.
    """

    fetches: Values = np.empty(0)
    pulls: Values = np.empty(0)


class Loads(NamedTuple):
    """The load on each of `Network.trained`. That of `tags` is on a tag that every document has."""

    words: Load
    tags: Load
    padding: Load
    sampled: Load
    nodes: Load


def loads_of(network: Network, text: Text) -> Loads:
    """Estimate the loads from the vocabulary's counts."""
    sampler, mode = network.sampler, network.mode
    centres, inputs, slopes = sampler.centres, _inputs(network, text), _slopes(network)
    sampled = nodes = words = Load()
    if mode.negative:
        drawn = mode.negative * sampler.kept * sampler.noise
        slope = mode.negative / (mode.negative + 1) ** 2
        sampled = Load(centres + drawn / STRAND_COUNT, (centres + drawn) * (inputs * slope))
    if network.tree is not None:
        fetches = network.tree.node_totals(centres)
        nodes = Load(fetches, fetches * (inputs * _NODE_SLOPE))
    if mode.reads_words:
        words = Load(centres, centres * (inputs * slopes))
    in_every_example = Load(np.array([sampler.kept]), np.array([sampler.kept * slopes]))
    return Loads(words, in_every_example, in_every_example, sampled, nodes)


class Stage(NamedTuple):
    """Positions in an epoch, and limits on the tokens in each of their rounds."""

    tokens: range
    is_young: bool
    longest_round: float  # at which training is as good as one worker's
    gentle_round: float  # past which even a typical word's changes must be scaled far down
    shortest_part: float  # of a round, for one worker: less would be a few windows, and too lumpy


def stages(
    network: Network, text: Text, tokens: range, epoch_tokens: float, schedule: Schedule
) -> Iterator[Stage]:
    """Split some of an epoch where the model's youth ends, if it ends there."""
    pull = network.sampler.typical_share * _inputs(network, text) * _slopes(network)
    effort = max(schedule.peak_rate * pull, 1e-15)  # of a token
    longest = min(schedule.epochs * epoch_tokens / _FEWEST_ROUNDS, _GROWN_ROUND / effort)
    youth = _YOUTH / effort - schedule.age * epoch_tokens
    young = int(np.clip(youth - tokens.start, 0, len(tokens)))
    for part, is_young in (tokens[:young], True), (tokens[young:], False):
        if part:
            most = min(longest, _YOUNG_ROUND / effort) if is_young else longest
            shortest = _WINDOWS_A_PART * _context(network, text)
            yield Stage(part, is_young, most, _GENTLE_ROUND / effort, shortest)


def _context(network: Network, text: Text) -> float:
    """Give the usual number of words in a window, which sentences may cut short."""
    return min(network.mode.context, text.usual_length - 1)


def _inputs(network: Network, text: Text) -> float:
    """Count the inputs that an example scores. A pool is one."""
    is_pooled = network.mode.combine != Combine.EACH
    return 1 if is_pooled else max(_context(network, text) + network.mode.reads_tags, 1)


def _slopes(network: Network) -> float:
    """Sum the sigmoid's slope over the outputs of one input."""
    # A model that knows nothing yet gives each sampled pair the chance 1 / (negative + 1).
    slopes = network.mode.negative / (network.mode.negative + 1)
    if network.tree is None:
        return slopes
    depth = float((network.tree.depths * network.sampler.centres).sum()) / network.sampler.kept
    return slopes + _NODE_SLOPE * depth
