"""DQN's bookkeeping: the replay buffer, one forward pass for a whole batch, and a cache of the target network's Q.

In a finite world, the network knows the inputs of every state. In a continuous one, the buffer keeps the observations
themselves, and those of a batch are lent the state numbers 0, 1, 2 and so on.
"""

import math

from rlsim.algorithms.dqn.state import DQNState
from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.features.scaled import scale
from rlsim.core.arrays import Floats, Record
from rlsim.numerics.jit import kernel
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.random_streams import random_index
from rlsim.optimization.networks.array_ops import copy
from rlsim.optimization.networks.mlp import Weights, add_to_batch, copy_weights, forward
from rlsim.optimization.optimizers.arithmetic import Vector

# A larger loss has diverged, and the weights would soon overflow their 32 bits.
MAX_LOSS = 1e15


@rule
def is_continuous(dqn: DQNState) -> bool:
    return len(dqn.replay_points) > 0


@rule
def store_transition(agent: AgentState[DQNState], step: Step) -> None:
    dqn = agent.extra
    place = dqn.counts.stored % len(dqn.replay_buffer)
    stored = dqn.replay_buffer[place]
    stored.state, stored.pair, stored.reward = step.state, step.pair, step.reward
    stored.next_state = NONE if step.terminated else step.next_state
    if is_continuous(dqn):
        stored.pair = dqn.action[step.pair]
        copy(agent.observations[step.state], dqn.replay_points[place, 0])
        copy(agent.observations[step.next_state], dqn.replay_points[place, 1])
    dqn.counts.stored += 1


@rule
def draw_batch(table: Table, agent: AgentState[DQNState]) -> int:
    """Fill the batch with random stored transitions, or without replay with the latest alone. Returns its size."""
    dqn, replay = agent.extra, agent.settings.replay
    held, latest = min(dqn.counts.stored, len(dqn.replay_buffer)), (dqn.counts.stored - 1) % len(dqn.replay_buffer)
    dqn.counts.drawn = min(len(dqn.batch), held) if replay else 1
    for each in dqn.batch[: dqn.counts.drawn]:
        each.place = random_index(agent.random, held) if replay else latest
        stored = dqn.replay_buffer[each.place]
        each.state, each.pair = stored.state, stored.pair
        each.reward, each.next_state = stored.reward, stored.next_state
    if is_continuous(dqn):
        for number in range(dqn.counts.drawn):
            _lend_states(table, dqn, dqn.batch[number], 2 * number)
    return int(dqn.counts.drawn)


@rule
def _lend_states(table: Table, dqn: DQNState, drawn: Record, state: int) -> None:
    """Let `state` and the one after it stand for the transition's two observations."""
    for side in range(2):
        scale(dqn.ranges, dqn.replay_points[drawn.place, side], dqn.network.features[state + side])
    drawn.state, drawn.pair = state, pairs_of(table, state)[0] + drawn.pair
    drawn.next_state = NONE if drawn.next_state == NONE else state + 1
    dqn.target_q_known[state + 1] = False


@rule
def forward_batch(table: Table, agent: AgentState[DQNState], batch: Record) -> tuple[Vector, Vector, int]:
    """Evaluate the networks wherever the batch needs them, with one row of outputs for each distinct state.

    Returns the online network's outputs, zeros for their gradients, and how many of the first rows are learned from.
    The target network's outputs go in `target_q`, and are computed only once between two copies.
    """
    dqn, settings, rows = agent.extra, agent.settings, 0
    if settings.target_network:
        _fill_target_q(table, dqn, batch)
    for each in batch:
        rows = add_to_batch(dqn.network, rows, each.state)
    learning_rows = rows
    for each in batch:
        if each.next_state != NONE and (settings.double or not settings.target_network):
            rows = add_to_batch(dqn.network, rows, each.next_state)
    outputs, gradients = forward(dqn.network, dqn.online, rows)
    return outputs, gradients, learning_rows


@rule
def _fill_target_q(table: Table, dqn: DQNState, batch: Record) -> None:
    """A finite world's states are mostly known already, so the few others are taken one at a time."""
    rows = 0
    for number in range(len(batch)):
        state = batch[number].next_state
        if state != NONE and not dqn.target_q_known[state]:
            rows, dqn.target_q_known[state] = add_to_batch(dqn.network, rows, state), True
        if rows > 0 and (number == len(batch) - 1 or not is_continuous(dqn)):
            _write_q(table, dqn, dqn.target_network, rows, dqn.target_q)
            rows = 0


@rule
def copy_to_target_network(dqn: DQNState) -> None:
    copy_weights(dqn.online, dqn.target_network)
    for state in range(len(dqn.target_q_known)):
        dqn.target_q_known[state] = False


@rule
def record_loss(agent: AgentState[DQNState], shown: Record, loss: float) -> None:
    """Keep what the explanation and the loss curve need, and tell the loop of divergence."""
    counts, last = agent.extra.counts, agent.last_update
    counts.loss, counts.losses, counts.updates = loss, counts.losses + loss, counts.updates + 1
    counts.values += shown.q
    last.state, last.pair, last.new = shown.state, shown.pair, shown.q if loss < MAX_LOSS else math.inf


@rule
def evaluate(table: Table, agent: AgentState[DQNState], state: int) -> None:
    """Write Q(state, ·; θ) into `agent.q`."""
    dqn = agent.extra
    if is_continuous(dqn):
        scale(dqn.ranges, agent.observations[state], dqn.network.features[state])
    _write_q(table, dqn, dqn.online, add_to_batch(dqn.network, 0, state), agent.q)


@rule
def _write_q(table: Table, dqn: DQNState, weights: Weights, rows: int, q: Floats) -> None:
    """The outputs for the states in the network's batch, and the actions that each offers."""
    outputs, _ = forward(dqn.network, weights, rows)
    for each in range(rows):
        first, end = pairs_of(table, dqn.network.members[each])
        for pair in range(first, end):
            q[pair] = outputs[each, dqn.action[pair]]


@kernel
def refresh(table: Table, agents: AgentState[DQNState]) -> None:
    """Write the network's outputs for every state into `agent.q`, in every run."""
    for run in range(len(agents.q)):
        agent = row(agents, run)
        for state in range(len(table.first_pair) - 1):
            evaluate(table, agent, state)
