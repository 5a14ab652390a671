"""DQN's parameters, and the arrays that it keeps."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.dqn.inputs import observation_inputs, state_inputs
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.network_setup import NetworkParameters, NetworkShape
from rlsim.algorithms.engine.parameters import Epsilon, Initial
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.mdp.table import MDP
from rlsim.optimization.networks.mlp import Network, OptimizerState, Weights
from rlsim.optimization.optimizers.arithmetic import Vector
from rlsim.optimization.optimizers.base import LearningRate
from rlsim.optimization.optimizers.catalogue import optimizer_settings
from rlsim.worlds.continuous.simulator import Simulator

MAX_STORED, MAX_STATES = 1_000_000, 40_000
MAX_STORED_NUMBERS = 20_000_000  # the size of the buffer, times the numbers in an observation

TRANSITION = record_dtype(state=np.uint32, pair=np.uint32, reward=np.float32, next_state=np.int32)  # NONE at the end
# A row of the batch, with the operands of its error.
ROW = record_dtype(
    place=int,  # in the replay buffer
    state=int,
    pair=int,
    reward=float,
    next_state=int,
    source=int,
    next_value=float,
    target=float,
    q=float,
    error=float,
)


class DQNParameters(NetworkParameters):
    # At a constant rate, Q keeps fluctuating by more than the differences between actions.
    lr: LearningRate = "linear:0.0005:0.00002:50000"
    epsilon: Epsilon = 0.1
    inputs: Annotated[Literal["one-hot", "features"], Knob(main=True)] = Field(
        default="one-hot",
        title="Inputs",
        description="One input for each state, or the world's features or coordinates, from which it can generalise.",
    )
    replay: Annotated[bool, Knob()] = Field(
        default=True,
        title="Replay buffer",
        description="Learn from a batch of stored steps. Without it, from the last alone.",
    )
    target_network: Annotated[bool, Knob()] = Field(
        default=True, title="Target network", description="Take targets from a frozen copy, so that they hold still."
    )
    double: Annotated[bool, Knob()] = Field(
        default=True,
        title="Double DQN",
        description="The network picks the next action, and its frozen copy values it.",
    )
    loss: Annotated[Literal["squared", "huber"], Knob()] = Field(
        default="squared",
        title="Loss",
        description="Huber's is squared up to an error of 1, and grows in a straight line beyond.",
    )
    buffer: Annotated[int, Knob("", (10, 100_000), log=True)] = Field(
        default=50_000, ge=1, le=MAX_STORED, title="Buffer size", description="How many of the latest steps are stored."
    )
    copy_every: Annotated[int, Knob("C", (1, 10_000), log=True)] = Field(
        default=250, ge=1, lt=2**62, title="Copy every", description="Updates between copies to the target network."
    )
    anneal: Annotated[
        int,
        Field(ge=0, lt=2**62, title="Annealing", description="Exploration falls from 1 to ε over this many steps."),
        Knob("", (0, 100_000)),
    ] = 25_000
    initial: Annotated[Initial, Field(ge=-1e9, le=1e9)] = 0


class DQNState(NamedTuple):
    network: Network
    online: Weights
    target_network: Weights
    training: OptimizerState
    optimizer: Record
    action: Ints  # per pair: its output. An action that a state does not offer has no pair, and so is never read
    target_q: Floats  # per pair: the target network's outputs, which change only at a copy
    target_q_known: Ints  # per state: whether they have been computed since the last copy
    replay_buffer: Record  # a ring
    replay_points: Vector  # [place in that ring, S or S′, axis], in a continuous world; otherwise empty
    ranges: Floats  # that a continuous world's observations are scaled from
    batch: Record
    counts: (
        Record  # steps `stored` in all, how many were last `drawn` and their `loss`, and running sums for the curves
    )


def allocate(allocator: Allocator, settings: DQNParameters) -> DQNState:
    mdp = allocator.mdp
    if np.any(allocator.initial_q != settings.initial):
        raise InputError("a network cannot start from a table. Clear the starting table, or choose a tabular method.")
    world, axes = allocator.simulator, len(allocator.simulator.axes) if allocator.simulator else 0
    if settings.buffer * axes > MAX_STORED_NUMBERS:
        most = MAX_STORED_NUMBERS // axes
        raise InputError(f"buffer: with {axes:,} numbers in an observation, it can hold at most {most:,} steps.")
    ranges = observation_inputs(world, settings.inputs).numbers if world else np.zeros((2, 0))
    inputs = np.zeros((mdp.state_count, axes + 1)) if world else state_inputs(mdp, settings.inputs).rows
    shape = NetworkShape.of(inputs, settings.hidden, len(mdp.action_names))
    network = shape.network(allocator, 2 * settings.batch)
    if world:  # each run writes its own inputs, just before it needs them
        network = network._replace(features=allocator.buffer(*inputs.shape, dtype=shape.real))

    online, target_network = (shape.weights(allocator, name, by_state=shape.one_hot) for name in ("online", "target"))
    for each in online, target_network:
        shape.randomise(each, allocator.seeds.tolist(), 1.0, settings.initial)
    return DQNState(
        network=network,
        online=online,
        target_network=target_network,
        training=shape.training(allocator, by_state=shape.one_hot),
        optimizer=allocator.given(optimizer_settings(settings.optimizer, lr=settings.lr)),
        action=allocator.given(mdp.action[None].astype(np.int64)),
        target_q=allocator.buffer(mdp.pair_count),
        target_q_known=allocator.buffer(mdp.state_count, dtype=bool),
        replay_buffer=allocator.buffer(settings.buffer, dtype=TRANSITION),
        replay_points=allocator.buffer(settings.buffer if world else 0, 2, axes, dtype=shape.real),
        ranges=allocator.given(ranges[None]),
        batch=allocator.buffer(settings.batch, dtype=ROW),
        counts=allocator.record(stored=int, drawn=int, loss=float, losses=float, values=float, updates=int),
    )


def why_unsupported(mdp: MDP) -> str:
    return f"its limit is {MAX_STATES:,} states" if mdp.state_count > MAX_STATES else ""


def continuous_defaults(world: Simulator) -> dict[str, Any]:
    """A buffer that still holds the early failures keeps a network that has learned from forgetting why."""
    buffer = min(100_000, MAX_STORED_NUMBERS // len(world.axes))
    return {"inputs": "features", "buffer": buffer, "lr": "linear:0.001:0.00001:100000"}
