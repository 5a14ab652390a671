"""Q-learning (Watkins, 1989; Sutton and Barto, section 6.5)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import best_value, explore, pairs_of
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
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Pick A, exploring, from Q(S, ·)",
    "    Do A; see R and S′",
    "    Move Q(S, A) toward R + γ max Q(S′, ·)",
    "    S ← S′",
)


class Parameters(Exploring):
    pass


@rule
def update(table: Table, agent: Agent[Own], step: Record) -> None:
    first, end = pairs_of(table, step.next_state)
    future = 0.0 if step.ended else best_value(agent.q, first, end)
    move_q_toward(agent, step.state, step.pair, td_target(agent, step.reward, future))


def explain(facts: Facts) -> Explanation:
    equation = facts.one_step("Q(S, A)", r"\max_a Q(S', a)")
    return facts.explanation(facts.move(), 6, equation, sources=facts.best_next())


Q_LEARNING = Learner(
    name="q-learning",
    title="Q-learning",
    family="TD control",
    summary="Learns the values of the best policy, whatever it does to explore.",
    parameters=Parameters,
    defaults=defaults.q_learning,
    pseudocode=PSEUDOCODE,
    act=explore,
    update=update,
    explain=explain,
    move_line=5,
)
