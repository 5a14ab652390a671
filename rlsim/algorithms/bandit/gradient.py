"""The gradient bandit (Sutton and Barto, section 2.8)."""

from rlsim.algorithms.actions import follow_policy
from rlsim.algorithms.agent import Agent
from rlsim.algorithms.bandit.arms import needs_a_bandit
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner, Learns
from rlsim.algorithms.parameters import StepSize
from rlsim.algorithms.preferences import Baseline, Preferences, advantage, chance_note, climb, climbed, no_preferences
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation
from rlsim.core.model import Model
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every preference H(a) to 0",
    "For each pull:",
    "  Draw A from π = softmax(H); see R",
    "  Average R into the mean reward",
    "  δ ← R − the mean reward",
    "  Move H(A) by δ, and the others against it",
)


class Parameters(Model):
    alpha: StepSize = 0.1
    baseline: Baseline = True


@rule
def update(table: Table, agent: Agent[Preferences], step: Record) -> None:
    mean_reward, state = agent.values, step.state
    agent.visits[state] += 1
    mean_reward[state] += (step.reward - mean_reward[state]) / agent.visits[state]
    climb(table, agent, agent.own, step, step.reward, mean_reward[state] if agent.settings.baseline else 0.0, 1.0)


def explain(facts: Facts) -> Explanation:
    own = facts.agent.own
    working = advantage(own, "$reward", {"reward": facts.reward}, r"\bar{R}" if facts.agent.settings.baseline else "0")
    equation, note = climbed(facts, own, discounts=False), chance_note(facts, own)
    return facts.explanation(facts.move(), 5, equation, working=(working,), sources=(), before=None, note=note)


GRADIENT_BANDIT = Learner(
    name="gradient-bandit",
    title="Gradient bandit",
    family="Bandit",
    summary="Keeps no estimates of the arms: it makes those that pay more than usual more likely.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    unit="steps",
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=2,
    learns=Learns.POLICY,
    remember=no_preferences,
    misfit=needs_a_bandit,
)
