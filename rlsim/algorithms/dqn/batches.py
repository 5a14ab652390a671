"""DQN's bookkeeping: the replay buffer, one forward pass for a whole batch, and a cache of the target network's Q."""

import math

from rlsim.algorithms.dqn.state import DQNState
from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.agent import NONE
from rlsim.core.arrays import Floats, Record
from rlsim.numerics.jit import kernel
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.random_streams import random_index
from rlsim.optimization.networks.mlp import Weights, add_to_batch, copy_weights, forward
from rlsim.optimization.optimizers.arithmetic import Vector

# A larger loss has diverged, and the weights would soon overflow their 32 bits.
MAX_LOSS = 1e15


@rule
def store_transition(dqn: DQNState, step: Step) -> None:
    stored = dqn.replay_buffer[dqn.counts.stored % len(dqn.replay_buffer)]
    stored.state, stored.pair, stored.reward = step.state, step.pair, step.reward
    stored.next_state = NONE if step.terminated else step.next_state
    dqn.counts.stored += 1


@rule
def draw_batch(agent: AgentState[DQNState]) -> int:
    """Fill the batch with random stored transitions, or without replay with the latest alone. Returns its size."""
    dqn, replay = agent.extra, agent.settings.replay
    held, latest = min(dqn.counts.stored, len(dqn.replay_buffer)), (dqn.counts.stored - 1) % len(dqn.replay_buffer)
    dqn.counts.drawn = min(len(dqn.batch), held) if replay else 1
    for each in dqn.batch[: dqn.counts.drawn]:
        stored = dqn.replay_buffer[random_index(agent.random, held) if replay else latest]
        each.state, each.pair = stored.state, stored.pair
        each.reward, each.next_state = stored.reward, stored.next_state
    return int(dqn.counts.drawn)


@rule
def forward_batch(table: Table, agent: AgentState[DQNState], batch: Record) -> tuple[Vector, Vector, int]:
    """Evaluate the networks wherever the batch needs them, with one row of outputs for each distinct state.

    Returns the online network's outputs, zeros for their gradients, and how many of the first rows are learned from.
    The target network's outputs go in `target_q`, and are computed only once between two copies.
    """
    dqn, settings, rows = agent.extra, agent.settings, 0
    if settings.target_network:
        for each in batch:
            if each.next_state != NONE and not dqn.target_q_known[each.next_state]:
                evaluate(table, dqn, dqn.target_network, each.next_state, dqn.target_q)
                dqn.target_q_known[each.next_state] = True
    for each in batch:
        rows = add_to_batch(dqn.network, rows, each.state)
    learning_rows = rows
    for each in batch:
        if each.next_state != NONE and (settings.double or not settings.target_network):
            rows = add_to_batch(dqn.network, rows, each.next_state)
    outputs, gradients = forward(dqn.network, dqn.online, rows)
    return outputs, gradients, learning_rows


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
    last.state, last.pair, last.new = shown.state, shown.pair, shown.q if loss < MAX_LOSS else math.inf


@rule
def evaluate(table: Table, dqn: DQNState, weights: Weights, state: int, q: Floats) -> None:
    """Write Q(state, ·) into `q`, for the actions that the state offers."""
    outputs, _ = forward(dqn.network, weights, add_to_batch(dqn.network, 0, state))
    first, end = pairs_of(table, state)
    for pair in range(first, end):
        q[pair] = outputs[0, dqn.action[pair]]


@kernel
def refresh(table: Table, agents: AgentState[DQNState]) -> None:
    """Write the network's outputs for every state into `agent.q`, in every run."""
    for run in range(len(agents.q)):
        agent = row(agents, run)
        for state in range(len(table.first_pair) - 1):
            evaluate(table, agent.extra, agent.extra.online, state, agent.q)
