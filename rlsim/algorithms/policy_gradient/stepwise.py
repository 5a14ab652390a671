"""The plain gradient steps of REINFORCE and actor–critic: on tables, or on the weights of a `PolicyModel`."""

from typing import Any

import numpy as np

from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.policy_gradient.estimators import add_gradient, forward
from rlsim.algorithms.policy_gradient.model import (
    ModelAgent,
    PolicyModel,
    add_log_gradient,
    evaluate_policy,
)
from rlsim.algorithms.policy_gradient.softmax_policy import ActionPreferences, update_actor
from rlsim.numerics.dispatch import by_class
from rlsim.numerics.schedules import scheduled

TabularAgent = AgentState[ActionPreferences]


@rule
def _critic_step_size(agent: AgentState[Any], state: int) -> float:
    """Count one more update of V(state), and return the β that the schedule gives it."""
    agent.visits[state] += 1
    return scheduled(agent.settings.value_alpha, agent.progress.episode, agent.visits[state])


@rule
def _table_value(tables: ActionPreferences, table: Table, agent: TabularAgent, state: int) -> float:
    return float(agent.values[state])


@rule
def _table_critic(tables: ActionPreferences, table: Table, agent: TabularAgent, state: int, error: float) -> None:
    """V(S) ← V(S) + β δ."""
    agent.values[state] += _critic_step_size(agent, state) * error


@rule
def _table_policy(
    tables: ActionPreferences, table: Table, agent: TabularAgent, step: Step, weight: float, delta: float
) -> None:
    update_actor(table, agent, tables, step, weight, delta)


@rule
def _model_value(model: PolicyModel[Any], table: Table, agent: ModelAgent[Any], state: int) -> float:
    model.states[0] = state
    values, _ = forward(model.critic, table, agent, model.states[:1])
    return float(np.float64(values[0, 0]))


@rule
def _model_critic(model: PolicyModel[Any], table: Table, agent: ModelAgent[Any], state: int, error: float) -> None:
    """w ← w + β δ ∇V(S)."""
    model.states[0] = state
    _, gradients = forward(model.critic, table, agent, model.states[:1])
    gradients[0, 0] = _critic_step_size(agent, state) * error
    add_gradient(model.critic, table, agent, model.states[:1])


@rule
def _model_policy(
    model: PolicyModel[Any], table: Table, agent: ModelAgent[Any], step: Step, weight: float, delta: float
) -> None:
    """θ ← θ + α · weight · δ · ∇ ln π(A | S)."""
    alpha, gradients = step_size(agent, agent.pair_visits, step.pair), evaluate_policy(table, agent, step.state)[1][0]
    add_log_gradient(table, agent, step, alpha * weight * delta, gradients)
    add_gradient(model.actor, table, agent, model.states[:1])

    first, end = pairs_of(table, step.state)
    for pair in range(first, end):  # the explanation needs π(· | S) as it was
        agent.probabilities[pair - first] = agent.policy[pair]
    model.operands.probability, model.operands.weight = agent.policy[step.pair], weight
    record_update(agent, step, 0.0, gradients[model.action[step.pair]], alpha, delta)


state_value = by_class({ActionPreferences: _table_value, PolicyModel: _model_value})
update_critic = by_class({ActionPreferences: _table_critic, PolicyModel: _model_critic})
update_policy = by_class({ActionPreferences: _table_policy, PolicyModel: _model_policy})
