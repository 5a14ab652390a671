"""Feature vectors inside the episode loop, and the arithmetic on them, whose cost is the number of active features."""

from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.features.catalogue import activate
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import EncodedState
from rlsim.core.arrays import Floats, Ints, Reals, Record
from rlsim.numerics.jit import at, rule
from rlsim.optimization.networks.array_ops import reshape_view

_LAYOUT = record_dtype(kind=int, kind_size=int, by_action=bool, ring_mask=int)
_SLOT = record_dtype(key=int, length=int)  # an empty slot has the key 0
_MAX_CACHED = 1 << 15  # active features


class FeatureVector(NamedTuple):
    """x, whose entry `offset + indices[k]` is `values[k]`, and whose other entries are 0."""

    indices: Ints
    values: Floats
    offset: int


class Features(NamedTuple):
    """A `FeatureMap` as arrays, with a cache of the latest states' vectors."""

    layout: Record
    numbers: Floats
    scaling: Floats
    offsets: Ints  # per pair: where its action's weights begin
    unit: Floats  # room for a scaled point
    slots: Record  # their number is a power of two
    indices: Ints  # per slot, as is `values`
    values: Floats
    latest: Record  # the `slot` that was last asked for


def allocate_features(allocator: Allocator, features: FeatureMap) -> Features:
    mdp = allocator.mdp
    ring_mask = mdp.state_count - 1 if allocator.simulator else -1
    rows = 2 if allocator.simulator else mdp.pair_count if features.by_action else mdp.state_count
    slots = 2 << max(1, min(rows - 1, _MAX_CACHED // features.width // 4)).bit_length()
    offsets = mdp.action.astype(np.uint32) * np.uint32(features.count if len(features.shape) > 1 else 0)
    return Features(
        layout=allocator.given(np.array([(features.kind, features.size, features.by_action, ring_mask)], _LAYOUT)),
        numbers=allocator.given(features.numbers[None]),
        scaling=allocator.given(features.scaling[None]),
        offsets=allocator.given(offsets[None]),
        unit=allocator.buffer(len(features.space.axes)),
        slots=allocator.buffer(slots, dtype=_SLOT),
        indices=allocator.buffer(slots, features.width, dtype=np.uint32),
        values=allocator.buffer(slots, features.width),
        latest=allocator.record(slot=int),
    )


@rule
def state_features(agent: AgentState[Any], state: int) -> FeatureVector:
    """x(s), for a learner that keeps its `Features` in `agent.extra.features`. The last two vectors stay valid."""
    return _vector(agent, int(np.int64(state)), state, 0)


@rule
def pair_features(agent: AgentState[Any], state: int, pair: int) -> FeatureVector:
    """x(s, a)."""
    features = agent.extra.features
    row = int(np.int64(pair if features.layout.by_action else state))
    return _vector(agent, row, state, int(np.int64(features.offsets[at(pair)])))


@rule
def _vector(agent: AgentState[Any], row: int, state: int, offset: int) -> FeatureVector:
    """Each row has two slots in the cache, and is never put in the one that was last asked for."""
    features, observed = agent.extra.features, agent.progress.observed
    key = 1 + observed - ((observed - 1 - row) & features.layout.ring_mask)  # a ring's row has a new key on each lap
    slot = (2 * row) & (len(features.slots) - 1)
    if features.slots[at(slot)].key != key:
        slot += features.slots[at(slot + 1)].key == key or slot == features.latest.slot
        if features.slots[at(slot)].key != key:
            encoded = EncodedState(row, agent.observations[at(state)], features.unit)
            features.slots[at(slot)].key = key
            features.slots[at(slot)].length = activate(
                features.layout.kind,
                features.layout.kind_size,
                features.numbers,
                features.scaling,
                encoded,
                features.indices[at(slot)],
                features.values[at(slot)],
            )
    features.latest.slot, shape = slot, (features.slots[at(slot)].length,)
    indices, values = features.indices[at(slot)], features.values[at(slot)]
    return FeatureVector(reshape_view(indices, shape), reshape_view(values, shape), offset)


@rule
def dot(weights: Reals, x: FeatureVector) -> float:
    """wᵀx."""
    total = 0.0
    for active in range(len(x.indices)):
        total += weights[at(x.offset + x.indices[active])] * x.values[active]
    return total


@rule
def add(weights: Floats, amount: float, x: FeatureVector) -> None:
    """w ← w + amount · x."""
    for active in range(len(x.indices)):
        weights[at(x.offset + x.indices[active])] += amount * x.values[active]
