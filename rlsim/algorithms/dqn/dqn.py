"""Deep Q-learning (Mnih and others, 2015), with double DQN (van Hasselt, Guez and Silver, 2016).

The network is the only estimate. `agent.q` just holds its outputs, written for a state before they are read.
"""

import math

from rlsim.algorithms import default_parameters
from rlsim.algorithms.dqn.explanation import explain
from rlsim.algorithms.dqn.state import DQNParameters, DQNState, allocate, why_unsupported
from rlsim.algorithms.engine.action_selection import greedy_action, pairs_of, random_action
from rlsim.algorithms.engine.agent import NONE, AgentState
from rlsim.algorithms.engine.learner import Learner
from rlsim.core.arrays import Floats, Record
from rlsim.mdp.table import Table
from rlsim.numerics.jit import kernel, rule
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.random_streams import random_index, uniform
from rlsim.numerics.schedules import scheduled
from rlsim.optimization.networks.mlp import Weights, add_to_batch, backward, copy_weights, forward, optimizer_step
from rlsim.optimization.optimizers.base import Vector

PSEUDOCODE = (
    "Draw the weights θ at random; θ⁻ ← θ",
    "For each step of each episode:",
    "  Pick A, ε-greedy in Q(S, ·; θ)",
    "  Do A; store S, A, R and S′",
    "  Draw a batch of stored steps",
    "  For each: y ← R + γ max Q(S′, ·; θ⁻)",
    "  Move θ down the loss of y − Q(S, A; θ)",
    "  Every C updates: θ⁻ ← θ",
)

# A loss beyond this has run away, and soon would not fit in the weights' 32 bits.
_RUNAWAY = 1e15


class Parameters(DQNParameters):
    pass


@rule
def act(table: Table, agent: AgentState[DQNState], state: int) -> int:
    settings, now = agent.settings, agent.now
    epsilon = scheduled(settings.epsilon, now.episode)
    if now.steps < settings.anneal:
        epsilon += (1 - epsilon) * (1 - now.steps / settings.anneal)
    if uniform(agent.random) < epsilon:
        return random_action(table, agent, state)
    evaluate(table, agent.own, agent.own.online, state, agent.q)
    return greedy_action(table, agent, state)


@rule
def observe(table: Table, agent: AgentState[DQNState], step: Record) -> int:
    dqn = agent.own
    stored = dqn.stored[dqn.now.stored % len(dqn.stored)]
    stored.state, stored.pair, stored.reward = step.state, step.pair, step.reward
    stored.next_state = NONE if step.terminated else step.next_state
    dqn.now.stored += 1
    agent.pair_visits[step.pair] += 1
    return 1


@rule
def update(table: Table, agent: AgentState[DQNState], step: Record) -> None:
    dqn, settings = agent.own, agent.settings
    network, batch = dqn.network, dqn.batch[: draw_batch(agent)]
    if settings.target_network:
        consult_frozen(table, dqn, batch)

    # The batch's states take the first rows, which alone have a gradient.
    rows = 0
    for each in batch:
        rows = add_to_batch(network, rows, each.state)
    learning_rows = rows
    for each in batch:
        if each.next_state != NONE and (settings.double or not settings.target_network):
            rows = add_to_batch(network, rows, each.next_state)
    outputs, slopes = forward(network, dqn.online, rows)

    for each in batch:
        set_target(table, agent, outputs, each)
    loss = batch_loss(dqn, batch, outputs, settings.loss.huber, slopes)
    note(agent, batch[0], loss)
    if not loss < _RUNAWAY:
        return
    backward(network, dqn.online, learning_rows, dqn.training.gradient)
    optimizer_step(dqn.online, dqn.training, dqn.optimizer)

    if dqn.training.steps[0] % settings.copy_every == 0:
        copy_weights(dqn.online, dqn.frozen)
        for state in range(len(dqn.frozen_known)):
            dqn.frozen_known[state] = False


@rule
def draw_batch(agent: AgentState[DQNState]) -> int:
    """Fill the batch with stored steps, or without replay with the latest alone, and give its size."""
    dqn = agent.own
    held, latest = min(dqn.now.stored, len(dqn.stored)), (dqn.now.stored - 1) % len(dqn.stored)
    dqn.now.drawn = min(len(dqn.batch), held) if agent.settings.replay else 1
    for each in dqn.batch[: dqn.now.drawn]:
        stored = dqn.stored[random_index(agent.random, held) if agent.settings.replay else latest]
        each.state, each.pair, each.reward, each.next_state = (
            stored.state,
            stored.pair,
            stored.reward,
            stored.next_state,
        )
    return int(dqn.now.drawn)


@rule
def consult_frozen(table: Table, dqn: DQNState, batch: Record) -> None:
    """Have the target network's Q ready for each next state. It is worked out once between two copies."""
    for each in batch:
        if each.next_state != NONE and not dqn.frozen_known[each.next_state]:
            evaluate(table, dqn, dqn.frozen, each.next_state, dqn.frozen_q)
            dqn.frozen_known[each.next_state] = True


@rule
def set_target(table: Table, agent: AgentState[DQNState], outputs: Vector, each: Record) -> None:
    """y = R + γ Q(S′, a), where one network picks the best a and one values it. They differ only in double DQN."""
    dqn, settings = agent.own, agent.settings
    each.source, each.future = NONE, 0.0
    if each.next_state != NONE:
        first, end = pairs_of(table, each.next_state)
        online_picks, best = settings.double or not settings.target_network, -math.inf
        row, source = dqn.network.row_of[each.next_state], first
        for pair in range(first, end):
            value = outputs[row, dqn.action[pair]] if online_picks else dqn.frozen_q[pair]
            source, best = pair if value > best else source, max(value, best)
        each.source, each.future = source, dqn.frozen_q[source] if settings.target_network else best
    each.target = each.reward + settings.gamma * each.future


@rule
def batch_loss(dqn: DQNState, batch: Record, outputs: Vector, huber: bool, slopes: Vector) -> float:
    """The mean loss of each row's error against its own target. Its slope at each output is added to `slopes`."""
    total = 0.0
    for each in batch:
        row, action = dqn.network.row_of[each.state], dqn.action[each.pair]
        each.q = outputs[row, action]
        each.error = each.target - each.q
        pull = min(max(each.error, -1.0), 1.0) if huber else each.error
        total += pull * (each.error - pull / 2)  # δ²/2, or beyond Huber's bend |δ| − ½
        slopes[row, action] -= pull / len(batch)
    return total / len(batch)


@rule
def note(agent: AgentState[DQNState], shown: Record, loss: float) -> None:
    """Keep what the explanation and the loss curve need, and tell the loop of divergence."""
    now, last = agent.own.now, agent.last
    now.loss, now.losses, now.updates = loss, now.losses + loss, now.updates + 1
    last.state, last.pair, last.new = shown.state, shown.pair, shown.q if loss < _RUNAWAY else math.inf


@rule
def evaluate(table: Table, dqn: DQNState, weights: Weights, state: int, q: Floats) -> None:
    """Write Q(state, ·) into `q`, for the actions that the state offers."""
    outputs, _ = forward(dqn.network, weights, add_to_batch(dqn.network, 0, state))
    first, end = pairs_of(table, state)
    for pair in range(first, end):
        q[pair] = outputs[0, dqn.action[pair]]


@kernel
def refresh(table: Table, agents: AgentState[DQNState]) -> None:
    """The network's Q in every state, of every run."""
    for run in range(len(agents.q)):
        agent = row(agents, run)
        for state in range(len(table.first_pair) - 1):
            evaluate(table, agent.own, agent.own.online, state, agent.q)


DQN = Learner(
    name="dqn",
    title="Deep Q-learning",
    family="With a network",
    summary="Q-learning with a network in place of the table, steadied by a replay buffer and a target network.",
    parameters=Parameters,
    defaults=default_parameters.dqn,
    pseudocode=PSEUDOCODE,
    act=act,
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    allocate=allocate,
    why_unsupported=why_unsupported,
    refresh=refresh,
    run="rlsim.runs.tabular.dqn_run:DQNRun",
)
