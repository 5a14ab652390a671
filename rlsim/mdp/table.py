"""The finite MDP that every world compiles to: state → its (state, action) pairs → their outcomes.

States are numbers. Their names are made on demand, so a million states need no million strings.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError, did_you_mean
from rlsim.mdp.coordinates import Coordinates
from rlsim.mdp.numbering import Numbering, NumberOrder
from rlsim.mdp.responses import Responses
from rlsim.mdp.state_names import StateNames

# One state's features: a list, or a list for each of its actions, by name or in order.
TypedFeatures = Sequence[float] | Sequence[Sequence[float]] | Mapping[str, Sequence[float]]


class Table(NamedTuple):
    """Compressed rows, as kernels read them. Make one with `Table.of`, and never write to it.

    A terminal state has no pairs. Every pair has outcomes, with probabilities above 0 that sum to 1. An outcome that
    ends the episode without moving, such as an exit or a bandit's pull, has its own state as the next state.
    """

    first_pair: NDArray[np.uint32]  # per state, and one more: where its pairs begin
    first_outcome: NDArray[np.uint32]  # per pair, and one more: where its outcomes begin
    probability: Floats  # per outcome, as are the rest
    next_state: NDArray[np.uint32]
    reward: Floats  # the mean
    spread: Floats  # the standard deviation of a normal reward; a discrete one is several outcomes
    ends: Flags  # the episode terminates with this outcome

    @staticmethod
    def of(*columns: ArrayLike) -> "Table":
        """A table from its columns, in the order above, converted to the types that the kernels are compiled for."""
        kinds = np.uint32, np.uint32, float, np.uint32, float, float, bool
        return Table._make(np.require(column, kind, ["C", "W"]) for column, kind in zip(columns, kinds, strict=True))


class UnknownMeans(NamedTuple):
    """Rewards whose means each run draws afresh from its seed, as in the ten-armed testbed."""

    outcomes: Ints
    distributions: Table  # the reward of its pair i is the mean of `outcomes[i]`


@dataclass(frozen=True, eq=False)
class MDP:
    """A table with its discount, its start and its names. A policy is an array of one probability per pair."""

    table: Table
    gamma: float
    start: Floats  # per state: the probability that an episode begins there
    states: StateNames
    action_names: tuple[str, ...]
    action: Ints  # per pair: its index in `action_names`
    has_state_rewards: bool = False  # the reward is R(s), whatever the action and outcome
    is_map: bool = False  # the states are the cells of a map, so a reward can belong to a place
    detail: Ints | None = None  # per outcome: what the world's canvas must know of it (which slip, which card)
    features: Callable[[], Floats] | None = None  # a network's inputs: a row per state, in about [−1, 1]
    feature_names: tuple[str, ...] = ()
    typed_features: Mapping[str, TypedFeatures] = field(default_factory=dict)  # see `rlsim.mdp.typed_features`
    unknown_means: UnknownMeans | None = None  # see `rlsim.mdp.sampling.mdp_for_seed`
    unshaped: "MDP | None" = None  # if its rewards are shaped: the world as it was before
    why_no_table: str = ""  # if set, the table only lays out the pairs, and its outcomes are placeholders
    order: NumberOrder = field(default_factory=NumberOrder)  # of users' arrays, where it is not the table's
    coordinates: Coordinates | None = None  # where the states are numbers, or tuples of numbers
    reference: Floats | None = None  # per pair: the world's own reference policy, such as a pre-trained model
    responses: Responses | None = None  # in a text world: every episode that it can have

    @property
    def state_count(self) -> int:
        return len(self.table.first_pair) - 1

    @property
    def pair_count(self) -> int:
        return len(self.table.first_outcome) - 1

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.states, self.action_names, self.order)

    @cached_property
    def action_counts(self) -> Ints:
        """Per state: how many actions it offers."""
        return np.diff(self.table.first_pair).astype(np.intp)

    @cached_property
    def live(self) -> Flags:
        """Per state: whether it has actions, and so is not terminal."""
        return self.action_counts > 0

    @cached_property
    def state_of(self) -> Ints:
        """Per pair: its state."""
        return np.repeat(np.arange(self.state_count, dtype=np.int32), self.action_counts)

    @property
    def outcome_counts(self) -> Ints:
        """Per pair: how many outcomes it has."""
        return np.diff(self.table.first_outcome)

    @property
    def pair_of(self) -> Ints:
        """Per outcome: its pair. It is as long as the table, so it is not kept."""
        return np.arange(self.pair_count).repeat(self.outcome_counts)

    @property
    def time_limit(self) -> int:
        """Episodes are cut after this many steps, unless a run says otherwise."""
        return max(10_000, 100 * self.state_count)

    @cached_property
    def can_end(self) -> bool:
        return bool(self.table.ends.any())

    @cached_property
    def is_bandit(self) -> bool:
        """Whether there is one choice to make, with nothing after it."""
        return int(self.live.sum()) == 1 and bool(self.table.ends.all()) and not self.why_no_table

    def require_outcomes(self) -> None:
        """Refuse to work anything out from outcomes that are only placeholders."""
        if self.why_no_table:
            raise InputError(
                f"there is no exact answer, since {self.why_no_table}. "
                "Learn it with `run` or `compare`, and judge a policy by its returns in `rlsim.rollout`."
            )

    def pairs(self, state: int) -> range:
        return range(self.table.first_pair[state], self.table.first_pair[state + 1])

    def outcomes(self, pair: int) -> range:
        return range(self.table.first_outcome[pair], self.table.first_outcome[pair + 1])

    def action_name(self, pair: int) -> str:
        return self.action_names[int(self.action[pair])]

    def quoted(self, name: str) -> str:
        """A state's or an action's name, to stand in a sentence. In a text world it is words, and so is quoted."""
        return name if self.responses is None else f"“{name}”"

    def actions_of(self, state: int) -> list[str]:
        return [self.action_name(pair) for pair in self.pairs(state)]

    def state_named(self, name: str) -> int:
        """The state with this name, or an `InputError`."""
        state = self.states.find(name)
        if state is None:
            raise InputError(f"this world has no state {name!r}. {did_you_mean(name, self.states)}")
        return state

    def pair_named(self, state: int, action: str) -> int:
        """The state's pair for this action, or an `InputError`."""
        for pair in self.pairs(state):
            if self.action_name(pair) == action:
                return pair
        offered = did_you_mean(action, self.actions_of(state)) if self.live[state] else "It is terminal."
        raise InputError(f"state {self.states[state]!r} has no action {action!r}. {offered}")

    def per_state(self, combine: np.ufunc, per_pair: NDArray[np.generic]) -> Floats:
        """Each state's pairs combined along the last axis, with `np.add` or `np.maximum`, say. 0 where terminal."""
        result = np.zeros((*per_pair.shape[:-1], self.state_count))
        if self.pair_count:
            result[..., self.live] = combine.reduceat(per_pair, self.table.first_pair[:-1][self.live], -1, float)
        return result
