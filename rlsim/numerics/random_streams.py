"""Random streams whose whole state is one integer in an array, which a checkpoint can copy.

The generator is SplitMix64 (Steele, Lea and Flood, 2014); normals come from a ziggurat (Marsaglia and Tsang, 2000).
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlsim.core.arrays import Floats
from rlsim.numerics.jit import rarely, rule

RandomStream = NDArray[np.uint64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class StreamPurpose(IntEnum):
    """Each purpose has its own stream, so that drawing for one never changes the draws of another."""

    WORLD = 1
    AGENT = 2
    MEANS = 3
    BATCHES = 4
    JUDGE = 5


def random_streams(seeds: ArrayLike, purpose: StreamPurpose) -> RandomStream:
    """One stream, a row of one integer, for each seed. `random_streams(7, purpose)[0]` is a single stream."""
    column = np.asarray(seeds, np.uint64).reshape(-1, 1)
    return np.asarray(_scramble(_scramble(column + _GOLDEN) + np.uint64(purpose)))


@rule
def _scramble(bits: RandomStream) -> RandomStream:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@rule
def _next_bits(stream: RandomStream) -> RandomStream:
    stream[0] += _GOLDEN
    return _scramble(stream[0])


@rule
def uniform(stream: RandomStream) -> float:
    """A number in [0, 1)."""
    return float(np.int64(_next_bits(stream) >> np.uint64(11))) * 2.0**-53


@rule
def random_index(stream: RandomStream, count: int) -> int:
    """One of 0 to `count` − 1, each as likely."""
    return int(uniform(stream) * count)


def _ziggurat(layers: int = 256, tail: float = 3.654152885361009) -> tuple[Floats, Floats]:
    """The half-widths of boxes of equal area that cover the bell, from the base up, and its height at each."""
    area = tail * math.exp(-(tail**2) / 2) + math.sqrt(math.pi / 2) * math.erfc(tail / math.sqrt(2))
    widths = [area / math.exp(-(tail**2) / 2), tail]
    while len(widths) < layers:
        widths.append(math.sqrt(-2 * math.log(area / widths[-1] + math.exp(-(widths[-1] ** 2) / 2))))
    edges = np.array([*widths, 0.0])
    return edges, np.exp(-(edges**2) / 2)


_WIDTH, _HEIGHT = _ziggurat()
_GRAIN = _WIDTH * 2.0**-52


@rule
def normal(stream: RandomStream) -> float:
    """A draw from N(0, 1)."""
    while True:
        bits = np.int64(_next_bits(stream))
        layer = bits & 255
        x: float = (bits >> 11) * _GRAIN[layer]
        if rarely(abs(x) >= _WIDTH[layer + 1]):  # not surely under the bell
            if layer == 0:
                return math.copysign(_beyond(stream, _WIDTH[1]), x)
            if _HEIGHT[layer] + uniform(stream) * (_HEIGHT[layer + 1] - _HEIGHT[layer]) >= math.exp(-x * x / 2):
                continue
        return x


@rule
def _beyond(stream: RandomStream, edge: float) -> float:
    while True:
        excess = -math.log(1 - uniform(stream)) / edge
        if -2 * math.log(1 - uniform(stream)) > excess * excess:
            return edge + excess


@rule
def beta(stream: RandomStream, a: float, b: float) -> float:
    """A draw from Beta(a, b), for a and b of at least 1."""
    first = _gamma(stream, a)
    return first / (first + _gamma(stream, b))


@rule
def _gamma(stream: RandomStream, shape: float) -> float:
    d = shape - 1 / 3
    while True:
        x = normal(stream)
        v: float = (1 + x / math.sqrt(9 * d)) ** 3
        if v > 0 and math.log(1 - uniform(stream)) < x * x / 2 + d - d * v + d * math.log(v):
            return d * v
