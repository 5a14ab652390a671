"""REINFORCE, with or without a baseline (Williams, 1992; Sutton and Barto, sections 13.3 and 13.4)."""

from typing import Any

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.episode_returns import allocate_episode, store_step, visit_at
from rlsim.algorithms.engine.parameters import Baseline, EpisodeLimit
from rlsim.algorithms.engine.return_explanation import episode_listing
from rlsim.algorithms.policy_gradient import defaults
from rlsim.algorithms.policy_gradient.learner import StepwiseLearner
from rlsim.algorithms.policy_gradient.parameters import CriticStepSize, StepwiseParameters
from rlsim.algorithms.policy_gradient.softmax_policy import advantage_equation
from rlsim.algorithms.policy_gradient.stepwise import state_value, update_critic, update_policy
from rlsim.algorithms.policy_gradient.stepwise_explanation import critic_line, explain_step, first_line, policy_line
from rlsim.core.explanation import Term

PSEUDOCODE = (
    first_line,
    "For each episode:",
    "  Generate a trajectory with π",
    "  For each step t, first to last:",
    "    G ← the return from t",
    lambda settings: "    δ ← G − V(S), the baseline" if settings.baseline else "    δ ← G",
    lambda settings: f"    {critic_line(settings)}" if settings.baseline else "",
    lambda settings: f"    {policy_line(settings)}",
)


class Parameters(StepwiseParameters):
    baseline: Baseline = True
    value_alpha: CriticStepSize = 0.1
    episode_limit: EpisodeLimit = 0


@rule
def observe(table: Table, agent: AgentState[Any], step: Step) -> int:
    updates_due = store_step(agent.extra.own, step, step.state, agent.progress.steps)
    for time in range(updates_due - 1, -1, -1):
        visit = visit_at(agent.extra.own, time, step)
        visit.g = visit.reward + agent.settings.gamma * visit.next_g
    return updates_due


@rule
def update(table: Table, agent: AgentState[Any], step: Step) -> None:
    model, time = agent.extra, step.time - agent.progress.updates_due
    visit = model.own.visits[time]
    value = state_value(model, table, agent, visit.state)
    model.operands.baseline = baseline = value if agent.settings.baseline else 0.0
    update_critic(model, table, agent, visit.state, visit.g - value)
    update_policy(model, table, agent, visit, agent.settings.gamma**time, visit.g - baseline)


def explain(record: UpdateRecord) -> Explanation:
    episode, operands = record.agent.extra.own, record.agent.extra.operands
    time = int(record.step.time - record.agent.progress.updates_due)
    name = record.name(record.update.state, record.update.pair)
    baseline = Term("V(S)" if record.agent.settings.baseline else "0", operands.baseline)
    delta = advantage_equation(record, "$total", {"total": Term("G", episode.visits[time].g)}, baseline)
    sentence = f"At step {time} of the episode, {name} was followed by the return G."
    listing = episode_listing(record, episode, time, known_from=0)
    return explain_step(record, sentence, 7, working=(delta,), listing=listing)


REINFORCE = StepwiseLearner(
    name="reinforce",
    title="REINFORCE",
    summary="Makes each action of an episode more likely by how good the return after it was.",
    parameters=Parameters,
    defaults=default_parameters.reinforce,
    automatic=defaults.reinforce_steps,
    pseudocode=PSEUDOCODE,
    backup="state:S policy state action ... end",
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    allocate_own=lambda allocator, parameters: allocate_episode(allocator, allocator.mdp.state_count),
    whole_episodes=True,
)
