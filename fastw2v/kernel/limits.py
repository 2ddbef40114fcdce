"""How much of a tile may be scored before any of it is applied.

A backend scores several inputs against all their outputs at once. If a row stands `a` times among
the inputs and another `b` times among the outputs, their pair then takes `a b` steps where one at a
time it would have seen each step's effect. Where a few keys make up most of the text, that
overshoots, so tiles are cut into smaller parts.
"""

from typing import NamedTuple

from fastw2v.kernel.network import Combine, Network

# The inputs that a fused backend scores at once.
_WAITING_INPUTS = 6
# The largest rate, times its repeats, at which a pair is still trained as well as alone.
_LARGEST_STEP = 0.1


class TileLimits(NamedTuple):
    """The most inputs, and outputs, of one example that are scored together."""

    inputs: int
    outputs: int


def tile_limits(network: Network, rate: float) -> TileLimits | None:
    """Return the largest part that is safe at a rate, or None if tiles need not be cut."""
    sampler, mode = network.sampler, network.mode
    input_share = sampler.centres.max() / sampler.kept if mode.reads_words else 0
    output_share = sampler.noise.max() if mode.negative else 0
    if mode.combine != Combine.EACH:  # A word takes a step for each of its places in a pool.
        rate *= 1 + (mode.context - 1) * input_share

    def is_safe(inputs: int, outputs: int) -> bool:
        repeats = (1 + (inputs - 1) * input_share) * (1 + (outputs - 1) * output_share)
        return bool(rate * repeats <= _LARGEST_STEP)

    outputs = mode.negative + 1
    if is_safe(_WAITING_INPUTS, outputs) or not rate:
        return None
    for inputs in range(_WAITING_INPUTS - 1, 0, -1):
        if is_safe(inputs, outputs):
            return TileLimits(inputs, 2**30)
    repeats = max(_LARGEST_STEP / rate, 2)
    return TileLimits(1, int(min(1 + (repeats - 1) / max(output_share, 1e-9), 2**30)))
