"""Expected Sarsa (Sutton and Barto, section 6.6)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore, pairs_of, set_exploring_chances
from rlsim.algorithms.agent import Agent, Own, move_q_toward, td_target
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.parameters import Exploring
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation, Listing, number
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Draw A from the exploring policy π",
    "    Do A; see R and S′",
    "    Move Q(S, A) toward R + γ Σ π Q(S′, ·)",
    "    S ← S′",
)


class Parameters(Exploring):
    pass


@rule
def update(table: Table, agent: Agent[Own], step: Record) -> None:
    future = 0.0
    if not step.ended:
        first, end = pairs_of(table, step.next_state)
        set_exploring_chances(table, agent, step.next_state)
        for pair in range(first, end):
            future += agent.chances[pair - first] * agent.q[pair]
    move_q_toward(agent, step.state, step.pair, td_target(agent, step.reward, future))


def explain(facts: Facts) -> Explanation:
    next_q = facts.next_q()
    rows = tuple(
        (facts.mdp.action_name(pair), number(chance), number(value))
        for (pair, value), chance in zip(next_q.items(), facts.agent.chances, strict=False)
    )
    return facts.explanation(
        facts.move(),
        6,
        facts.one_step("Q(S, A)", r"\sum_a \pi(a \mid S') Q(S', a)"),
        sources=tuple(map(facts.entry, next_q)),
        listing=Listing(("a", "π(a | S′)", "Q(S′, a)"), rows) if rows else None,
    )


EXPECTED_SARSA = Learner(
    name="expected-sarsa",
    title="Expected Sarsa",
    family="TD control",
    summary="Sarsa with the next action averaged over, which takes its noise out of the update.",
    parameters=Parameters,
    defaults=defaults.sarsa,
    pseudocode=PSEUDOCODE,
    act=explore,
    update=update,
    explain=explain,
    move_line=5,
    on_policy=True,
)
