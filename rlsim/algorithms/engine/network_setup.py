"""The parameters of a network, and the arrays that they call for."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.typing import DTypeLike
from pydantic import BeforeValidator, Field

from rlsim.algorithms.engine.allocator import Allocator
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel, Knob
from rlsim.optimization.networks.mlp import Network, OptimizerState, Weights
from rlsim.optimization.optimizers.arithmetic import Vector
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS

MAX_LAYERS, MAX_UNITS, MAX_WEIGHTS, MAX_BATCH = 6, 1_024, 1_000_000, 1_024


def check_hidden(given: Any) -> str:
    text = re.sub(r"\s*[x×]\s*", "x", str(given).strip().lower())
    if not re.fullmatch(r"[0-9]{1,18}(x[0-9]{1,18})*", text):
        raise ValueError(f"should be the hidden layers' sizes, such as 32 or 64x64, not {given!r:.60}.")
    sizes = [int(size) for size in text.split("x")]
    if len(sizes) > MAX_LAYERS or not all(1 <= size <= MAX_UNITS for size in sizes):
        raise ValueError(f"the limit is {MAX_LAYERS} layers of 1 to {MAX_UNITS:,} units each, not {given!r:.60}.")
    return text


if TYPE_CHECKING:
    _OptimizerNames = str
else:
    _OptimizerNames = Literal[*(each.name for each in OPTIMIZERS)]

Batch = Annotated[
    int,
    Field(ge=1, le=MAX_BATCH, title="Batch size", description="How many examples each gradient is the mean of."),
    Knob("B", (1, 128)),
]
OptimizerName = Annotated[
    _OptimizerNames,
    Field(title="Optimizer", description="The rule that moves the weights, as on a loss landscape."),
    Knob(),
]


class NetworkParameters(FrozenModel):
    hidden: Annotated[str, BeforeValidator(check_hidden), Knob()] = Field(
        default="64x64",
        title="Hidden layers",
        description="Their sizes, such as 32 or 64x64. A change starts a new network.",
    )
    optimizer: OptimizerName = "adam"
    batch: Batch = 32

    @property
    def has_network(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class NetworkShape:
    """The sizes of a network's layers. It allocates the network's arrays, with a row per run."""

    features: Floats  # [member, input]; with no columns, the inputs are one-hot
    widths: tuple[int, ...]
    real: DTypeLike = np.float32

    @staticmethod
    def of(features: Floats, hidden: str, outputs: int) -> "NetworkShape":
        shape = NetworkShape(features, (*map(int, hidden.split("x")), outputs))
        if (count := shape.inputs * shape.widths[0] + shape.rest) > MAX_WEIGHTS:
            raise InputError(
                f"hidden={hidden} with {shape.inputs:,} inputs makes {count:,} weights, "
                f"over the limit of {MAX_WEIGHTS:,}. Choose smaller layers."
            )
        return shape

    @property
    def one_hot(self) -> bool:
        return self.features.size == 0

    @property
    def inputs(self) -> int:
        return len(self.features if self.one_hot else self.features.T)

    @property
    def rest(self) -> int:
        return self.widths[0] + sum((below + 1) * width for below, width in pairwise(self.widths))

    def network(self, allocator: Allocator, rows: int) -> Network:
        """Allocate the working arrays for batches of this many members."""
        rows = min(rows, len(self.features))
        features = np.ones((self.inputs, 1)) if self.one_hot else self.features
        inputs = np.indices(features.shape, np.uint32)[0 if self.one_hot else 1]
        return self.network_on(
            allocator, allocator.given(features[None].astype(self.real)), allocator.given(inputs[None]), rows
        )

    def network_on(self, allocator: Allocator, features: Vector, inputs: Ints, rows: int) -> Network:
        """The same, for members whose inputs are listed in these arrays, as `Network` describes them."""
        room, (_, members, listed) = (len(self.widths), rows * max(self.widths)), features.shape
        is_dense = listed > 1 and self.inputs <= 4 * listed
        return Network(
            widths=allocator.given(np.array([self.widths])),
            features=features,
            inputs=inputs,
            members=allocator.buffer(rows, dtype=np.int64),
            row_of=allocator.buffer(members, dtype=np.int64),
            dense=allocator.buffer(rows * is_dense, self.inputs, dtype=self.real),
            activations=allocator.buffer(*room, dtype=self.real),
            gradients=allocator.buffer(*room, dtype=self.real),
        )

    def weights(self, allocator: Allocator, name: str, by_state: bool = False) -> Weights:
        """Zeros to be saved under this name. With `by_state`, an input's weights follow its state through an edit."""
        rows = () if by_state else (self.inputs,)
        make_first = allocator.per_state if by_state else allocator.kept
        first = make_first(f"{name}-first", *rows, self.widths[0], dtype=self.real)
        return Weights(first, allocator.kept(f"{name}-rest", self.rest, dtype=self.real))

    def training(self, allocator: Allocator, by_state: bool = False) -> OptimizerState:
        m, s = (self.weights(allocator, name, by_state) for name in ("optimizer-m", "optimizer-s"))
        gradient = Weights(*(allocator.buffer(*part.shape[1:], dtype=self.real) for part in m))
        return OptimizerState(gradient, m, s, allocator.kept("optimizer-steps", 1, dtype=np.int64))

    def randomise(self, weights: Weights, seeds: list[Any], spread: float, output: float = 0.0) -> None:
        """He initialisation, with the first layer scaled by `spread`. The last layer is 0, so that every output starts
        at `output`."""
        for run, seed in enumerate(seeds):
            normal = np.random.default_rng(seed).standard_normal
            active = self.features.shape[1] or 1
            parts = [normal(self.widths[0]) * (not self.one_hot)]  # random biases, or every ReLU would bend at 0
            for below, width in pairwise(self.widths[:-1]):
                parts += [normal(below * width) * np.sqrt(2 / below), np.zeros(width)]
            parts += [np.zeros(self.widths[-2] * self.widths[-1]), np.full(self.widths[-1], output)]
            weights.rest[run] = np.concatenate(parts)
            weights.first[run] = normal(weights.first.shape[1:], np.float32) * spread * np.sqrt(2 / active)
