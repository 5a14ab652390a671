"""Sarsa (Rummery and Niranjan, 1994; Sutton and Barto, section 6.4)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore
from rlsim.algorithms.agent import Agent, Own, move_q_toward, td_target
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.parameters import Exploring
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Start in S, and pick A from Q(S, ·)",
    "  Until S is terminal:",
    "    Do A; see R and S′",
    "    Pick A′, exploring, from Q(S′, ·)",
    "    Move Q(S, A) toward R + γ Q(S′, A′)",
    "    S ← S′ and A ← A′",
)


class Parameters(Exploring):
    pass


@rule
def update(table: Table, agent: Agent[Own], step: Record) -> None:
    future = 0.0 if step.ended else agent.q[step.next_pair]
    move_q_toward(agent, step.state, step.pair, td_target(agent, step.reward, future, step.next_pair))


def explain(facts: Facts) -> Explanation:
    return facts.explanation(facts.move() + facts.next_action(), 6, facts.one_step("Q(S, A)", "Q(S', A')"))


SARSA = Learner(
    name="sarsa",
    title="Sarsa",
    family="TD control",
    summary="Learns the values of the policy that it follows, exploration included.",
    parameters=Parameters,
    defaults=defaults.sarsa,
    pseudocode=PSEUDOCODE,
    act=explore,
    update=update,
    explain=explain,
    move_line=4,
    looks_ahead=True,
    on_policy=True,
)
