"""A learner's network at one moment, with all that a picture of it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.state_names import StateNames
from rlsim.optimization.networks.layers import Layer

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Gauge(NamedTuple):
    """Something that fills up as it trains, such as a replay buffer."""

    title: str
    text: str
    share: float | None = None  # None if it is switched off


@dataclass(frozen=True, eq=False)
class NetworkView:
    """States are given by their numbers in a finite world, and as rows of observations in a continuous one."""

    role: Literal["q", "policy", "value"]  # its outputs are action values, action preferences, or one state value
    layers: tuple[Layer, ...]
    inputs: Callable[[Any], "csr_array"]  # [state, input], for some states
    input_names: (
        Sequence[str] | StateNames
    ) = ()  # any inputs beyond these are the constant 1. With no names, they are numbered
    batch: Floats | Ints | None = None  # the states that the last update learned from
    gauges: tuple[Gauge, ...] = ()
