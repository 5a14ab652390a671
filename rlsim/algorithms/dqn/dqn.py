"""Deep Q-learning (Mnih and others, 2015), with double DQN (van Hasselt, Guez and Silver, 2016).

The network is the only estimate. `agent.q` holds a state's outputs, written just before they are read.
"""

import math

from rlsim.algorithms import default_parameters
from rlsim.algorithms.dqn.batches import (
    MAX_LOSS,
    copy_to_target_network,
    draw_batch,
    evaluate,
    forward_batch,
    record_loss,
    refresh,
    store_transition,
)
from rlsim.algorithms.dqn.explanation import explain, next_value_text
from rlsim.algorithms.dqn.state import DQNParameters, DQNState, allocate, continuous_defaults, why_unsupported
from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import greedy_action, pairs_of, random_action
from rlsim.algorithms.engine.agent import NONE
from rlsim.core.arrays import Record
from rlsim.core.progress import RunCounts
from rlsim.core.subject import Capability
from rlsim.numerics.random_streams import uniform
from rlsim.numerics.schedules import scheduled
from rlsim.optimization.networks.mlp import backward, optimizer_step
from rlsim.optimization.optimizers.arithmetic import Vector

PSEUDOCODE = (
    lambda settings: "θ ← random; θ^{−} ← θ" if settings.target_network else "θ ← random weights",
    "For each step of each episode:",
    "  Choose A, ε-greedy in Q(S, ·; θ)",
    "  Take A; observe R and S′",
    lambda settings: "  Store the transition; sample $batch from the replay buffer" if settings.replay else "",
    lambda settings: f"  y ← R + γ {next_value_text(settings)}",
    lambda settings: f"  L ← mean {'Huber(y − Q(S, A; θ))' if settings.loss == 'huber' else '½ (y − Q(S, A; θ))²'}",
    lambda settings: "  θ ← θ − lr ∇L" if settings.optimizer == "sgd" else "  θ ← $optimizer(θ, ∇L)",
    lambda settings: "  Every $copy_every updates: θ^{−} ← θ" if settings.target_network else "",
)


@rule
def act(table: Table, agent: AgentState[DQNState], state: int) -> int:
    settings, progress = agent.settings, agent.progress
    epsilon = scheduled(settings.epsilon, progress.episode)
    if progress.steps < settings.anneal:
        epsilon += (1 - epsilon) * (1 - progress.steps / settings.anneal)
    if uniform(agent.random) < epsilon:
        return random_action(table, agent, state)
    evaluate(table, agent, state)
    return greedy_action(table, agent, state)


@rule
def observe(table: Table, agent: AgentState[DQNState], step: Step) -> int:
    store_transition(agent, step)
    agent.pair_visits[step.pair] += 1
    return 1


@rule
def update(table: Table, agent: AgentState[DQNState], step: Step) -> None:
    dqn, settings = agent.extra, agent.settings
    batch = dqn.batch[: draw_batch(table, agent)]
    outputs, gradients, rows = forward_batch(table, agent, batch)
    for each in batch:
        each.source, each.next_value = best_next_action(table, agent, outputs, each.next_state)
        each.target = each.reward + settings.gamma * each.next_value
    loss = batch_loss(dqn, batch, outputs, settings.loss.huber, gradients)
    record_loss(agent, batch[0], loss)
    if loss < MAX_LOSS:
        backward(dqn.network, dqn.online, rows, dqn.training.gradient)
        optimizer_step(dqn.online, dqn.training, dqn.optimizer)
        if dqn.training.steps[0] % settings.copy_every == 0:
            copy_to_target_network(dqn)


@rule
def best_next_action(table: Table, agent: AgentState[DQNState], outputs: Vector, state: int) -> tuple[int, float]:
    """The best pair in S′ and its value. In double DQN, the online network picks and the target network values."""
    if state == NONE:
        return NONE, 0.0
    dqn, settings = agent.extra, agent.settings
    first, end = pairs_of(table, state)
    online_picks, row = settings.double or not settings.target_network, dqn.network.row_of[state]
    best, best_value = first, -math.inf
    for pair in range(first, end):
        value = outputs[row, dqn.action[pair]] if online_picks else dqn.target_q[pair]
        best, best_value = pair if value > best_value else best, max(value, best_value)
    return best, dqn.target_q[best] if settings.target_network else best_value


@rule
def batch_loss(dqn: DQNState, batch: Record, outputs: Vector, huber: bool, gradients: Vector) -> float:
    """The mean loss of the errors δ = y − Q(S, A; θ). Its derivative by each output is added to `gradients`."""
    total = 0.0
    for each in batch:
        row, action = dqn.network.row_of[each.state], dqn.action[each.pair]
        each.q = outputs[row, action]
        each.error = each.target - each.q
        clipped = min(max(each.error, -1.0), 1.0) if huber else each.error
        total += clipped * (each.error - clipped / 2)  # δ²/2, or in the Huber loss |δ| − ½ once |δ| > 1
        gradients[row, action] -= clipped / len(batch)
    return total / len(batch)


def annealed(settings: DQNParameters, values: dict[str, float], counts: RunCounts) -> dict[str, float]:
    """The ε that `act` uses now."""
    epsilon = values["epsilon"] if isinstance(settings.epsilon, str) else settings.epsilon
    left = max(1 - counts.steps / max(settings.anneal, 1), 0)
    return {"epsilon": epsilon + (1 - epsilon) * left} if settings.anneal else {}


DQN = Learner(
    name="dqn",
    title="Deep Q-learning",
    family="With a network",
    summary="Q-learning with a network in place of the table, steadied by a replay buffer and a target network.",
    parameters=DQNParameters,
    defaults=default_parameters.dqn,
    continuous_defaults=continuous_defaults,
    needs=Capability.EPISODES,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ max",
    act=act,
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    allocate=allocate,
    memory=lambda parameters: parameters.batch,
    why_unsupported=why_unsupported,
    refresh=refresh,
    annealed=annealed,
    exactly_repeatable=False,
    run="rlsim.runs.tabular.dqn_run:DQNRun",
)
