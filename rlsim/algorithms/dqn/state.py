"""What deep Q-learning is told, and what it remembers."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.network_setup import NetworkParameters, NetworkShape
from rlsim.algorithms.engine.parameters import Epsilon, Initial
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.mdp.table import MDP
from rlsim.optimization.networks.mlp import Network, OptimizerState, Weights
from rlsim.optimization.optimizers.base import LearningRate
from rlsim.optimization.optimizers.catalogue import optimizer_settings

MAX_STORED, MAX_STATES = 1_000_000, 40_000

TRANSITION = record_dtype(state=np.uint32, pair=np.uint32, reward=np.float32, next_state=np.int32)  # NONE at the end
# A row of the batch, with the operands of its error.
ROW = record_dtype(
    state=int, pair=int, reward=float, next_state=int, source=int, future=float, target=float, q=float, error=float
)


class DQNParameters(NetworkParameters):
    # At a constant rate, chance keeps shaking Q by more than the gaps between actions.
    lr: LearningRate = "linear:0.0005:0.00002:50000"
    epsilon: Epsilon = 0.1
    inputs: Annotated[
        Literal["one-hot", "features"],
        Field(
            title="Inputs",
            description="One input for each state, or the world's own features, from which a network can generalise.",
        ),
        Knob(main=True),
    ] = "one-hot"
    replay: Annotated[
        bool,
        Field(
            title="Replay buffer", description="Learn from a batch of stored steps. Without it, from the last alone."
        ),
        Knob(),
    ] = True
    target_network: Annotated[
        bool,
        Field(title="Target network", description="Take targets from a frozen copy, so that they hold still."),
        Knob(),
    ] = True
    double: Annotated[
        bool,
        Field(title="Double DQN", description="The network picks the next action, and its frozen copy values it."),
        Knob(),
    ] = True
    loss: Annotated[
        Literal["squared", "huber"],
        Field(title="Loss", description="Huber's is squared up to an error of 1, and grows in a straight line beyond."),
        Knob(),
    ] = "squared"
    buffer: Annotated[
        int,
        Field(ge=1, le=MAX_STORED, title="Buffer size", description="How many of the latest steps are stored."),
        Knob("", (10, 100_000), log=True),
    ] = 50_000
    copy_every: Annotated[
        int,
        Field(ge=1, lt=2**62, title="Copy every", description="Updates between copies to the target network."),
        Knob("C", (1, 10_000), log=True),
    ] = 250
    anneal: Annotated[
        int,
        Field(ge=0, lt=2**62, title="Annealing", description="Exploration falls from 1 to ε over this many steps."),
        Knob("", (0, 100_000)),
    ] = 25_000
    initial: Annotated[Initial, Field(ge=-1e9, le=1e9)] = 0


class DQNState(NamedTuple):
    network: Network
    online: Weights
    frozen: Weights  # the target network's
    training: OptimizerState
    optimizer: Record
    action: Ints  # per pair: its output. An action that a state does not offer has no pair, and so is never read
    frozen_q: Floats  # per pair: the target network's outputs, which change only at a copy
    frozen_known: Ints  # per state: whether those have been worked out since
    stored: Record  # the replay buffer, a ring
    batch: Record
    now: Record  # steps `stored` in all, how many were last `drawn` and their `loss`, and a running sum of losses


def allocate(blank: Allocator, settings: DQNParameters) -> DQNState:
    mdp = blank.mdp
    if np.any(blank.initial_q != settings.initial):
        raise InputError("a network cannot start from a table. Clear the starting table, or choose a tabular method.")
    shape = NetworkShape.of(_features(mdp, settings), settings.hidden, len(mdp.action_names))

    def weights() -> Weights:
        zeros = shape.zeros(blank.kept)
        by_state = blank.per_state(dtype=shape.real, each=shape.widths[:1]) if shape.one_hot else zeros.first
        return zeros._replace(first=by_state)

    online, frozen = weights(), weights()
    for each in online, frozen:
        shape.randomise(each, blank.seeds.tolist(), 1.0, settings.initial)
    return DQNState(
        network=shape.network(blank, 2 * settings.batch),
        online=online,
        frozen=frozen,
        training=shape.training(blank, weights),
        optimizer=blank.given(optimizer_settings(settings.optimizer, lr=settings.lr)),
        action=blank.given(mdp.action[None].astype(np.int64)),
        frozen_q=blank.buffer(mdp.pair_count),
        frozen_known=blank.buffer(mdp.state_count, dtype=bool),
        stored=blank.buffer(settings.buffer, dtype=TRANSITION),
        batch=blank.buffer(settings.batch, dtype=ROW),
        now=blank.buffer(dtype=record_dtype(stored=int, drawn=int, loss=float, losses=float, updates=int)),
    )


def why_unsupported(mdp: MDP) -> str:
    return f"its limit is {MAX_STATES:,} states" if mdp.state_count > MAX_STATES else ""


def _features(mdp: MDP, settings: DQNParameters) -> Floats:
    if settings.inputs == "one-hot":
        return np.zeros((mdp.state_count, 0))
    if mdp.features is None:
        raise InputError("inputs: this world's states have names but no features. Choose one-hot.")
    return mdp.features()
