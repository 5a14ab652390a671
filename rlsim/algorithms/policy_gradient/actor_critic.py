"""One-step actor–critic (Sutton and Barto, section 13.5)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import follow_policy
from rlsim.algorithms.agent import Agent, td_target
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner, Learns
from rlsim.algorithms.parameters import Learning
from rlsim.algorithms.preferences import (
    Preferences,
    ValueStepSize,
    advantage,
    chance_note,
    climb,
    climbed,
    criticise,
    no_preferences,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Entry, Explanation, Role, Term
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every preference H(s, a) to 0",
    "For each step t of each episode:",
    "  Draw A from π = softmax(H(S, ·))",
    "  Do A; see R and S′",
    "  δ ← R + γ V(S′) − V(S)",
    "  Critic: move V(S) by β δ",
    "  Actor: move H(S, ·) by α γᵗ δ ∇ ln π(A | S)",
    "  S ← S′",
)


class Parameters(Learning):
    value_alpha: ValueStepSize = 0.1


@rule
def update(table: Table, agent: Agent[Preferences], step: Record) -> None:
    target = td_target(agent, step.reward, 0.0 if step.ended else agent.values[step.next_state])
    expected = criticise(agent, step.state, target)
    climb(table, agent, agent.own, step, target, expected, agent.settings.gamma**step.time)


def explain(facts: Facts) -> Explanation:
    own = facts.agent.own
    terms = {"reward": facts.reward, "gamma": facts.gamma, "future": Term("V(S')", facts.last.future, Role.SOURCE)}
    return facts.explanation(
        facts.move(),
        6,
        climbed(facts, own),
        working=(advantage(own, "$reward + $gamma * $future", terms, "V(S)"),),
        sources=() if facts.step.ended else (Entry(int(facts.step.next_state)),),
        before=None,
        note=chance_note(facts, own),
    )


ACTOR_CRITIC = Learner(
    name="actor-critic",
    title="Actor–critic",
    family="Policy gradient",
    summary="A critic learns state values by TD; the actor favours actions that turn out better than it expected.",
    parameters=Parameters,
    defaults=defaults.actor_critic,
    pseudocode=PSEUDOCODE,
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=3,
    learns=Learns.POLICY,
    remember=no_preferences,
)
