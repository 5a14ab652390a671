"""Real-time dynamic programming (Barto, Bradtke and Singh, 1995; Sutton and Barto, section 8.7).

It is value iteration that backs up only the states on its own path. V(s) is kept as the highest of the state's Q.
"""

from typing import NamedTuple

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import argmax, max_value, pairs_of
from rlsim.algorithms.engine.agent import GIVEN, GREEDY, record_update
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.bellman_backup import BellmanEquation
from rlsim.algorithms.engine.parameters import Initial
from rlsim.algorithms.search import defaults
from rlsim.core.arrays import Floats
from rlsim.core.explanation import TableEntry
from rlsim.core.model import FrozenModel
from rlsim.core.subject import Capability
from rlsim.numerics.jit import at, rarely

PSEUDOCODE = (
    "V(s) ← $initial for all s",
    "For each episode:",
    "  S ← a start state",
    "  Until S is terminal:",
    "    Q(S, a) ← Σ p(s′, r | S, a) [r + γ V(s′)] for all a",
    "    V(S) ← max_{a} Q(S, a)",
    "    Take the best action; S ← the next state",
)


class Parameters(FrozenModel):
    initial: Initial = 0


class LookAhead(NamedTuple):
    q: Floats  # for each action of the present state


def allocate(allocator: Allocator, parameters: Parameters) -> LookAhead:
    return LookAhead(allocator.buffer(int(allocator.mdp.action_counts.max())))


@rule
def look_ahead(table: Table, agent: AgentState[LookAhead], state: int) -> None:
    """Σ p(s′, r | s, a) [r + γ V(s′)] for each action, from the world's own probabilities."""
    first, end = pairs_of(table, state)
    for pair in range(first, end):
        expected = 0.0
        for outcome in range(table.first_outcome[at(pair)], table.first_outcome[at(pair + 1)]):
            next_first, next_end = pairs_of(table, table.next_state[outcome])
            next_value = 0.0 if table.ends[outcome] else max_value(agent.q, next_first, next_end)
            expected += table.probability[outcome] * (table.reward[outcome] + agent.settings.gamma * next_value)
        agent.extra.q[at(pair - first)] = expected


@rule
def act(table: Table, agent: AgentState[LookAhead], state: int) -> int:
    first, end = pairs_of(table, state)
    look_ahead(table, agent, state)
    agent.progress.choice_kind = GREEDY
    return first + argmax(agent.extra.q, 0, end - first, agent.random)


@rule
def update(table: Table, agent: AgentState[LookAhead], step: Step) -> None:
    if rarely(step.choice_kind == GIVEN):  # otherwise `act` has just looked ahead
        look_ahead(table, agent, step.state)
    first, end = pairs_of(table, step.state)
    old = max_value(agent.q, first, end)
    for pair in range(first, end):
        agent.q[at(pair)] = agent.extra.q[at(pair - first)]
    new = max_value(agent.q, first, end)
    agent.pair_visits[step.pair] += 1
    record_update(agent, step, old, new, 1.0, new)


def explain(record: UpdateRecord) -> Explanation:
    mdp, q, state, table = record.mdp, record.agent.q, int(record.update.state), record.mdp.table

    def value_of(other: int) -> float:
        return float(record.update.old if other == state else q[mdp.pairs(other)].max())

    bellman = BellmanEquation(mdp, state, q, record.agent.policy, record.update.new, value_of)
    best = [pair for pair in bellman.pairs if q[pair] == record.update.new]
    read = (table.next_state[outcome] for pair in best for outcome in mdp.outcomes(pair) if not table.ends[outcome])
    return record.explanation(
        f"{record.move()} It backs up {bellman.name} over every outcome, and not only the one that came.",
        5,
        bellman.maximum(),
        updated=TableEntry(state),
        sources=tuple(TableEntry(int(each)) for each in dict.fromkeys(read)),
        listing=bellman.listing(best),
    )


RTDP = Learner(
    name="rtdp",
    title="Real-time DP",
    family="Planning and search",
    summary="Value iteration on only the states that it meets while acting greedily. Its values start optimistic.",
    parameters=Parameters,
    defaults=defaults.rtdp,
    pseudocode=PSEUDOCODE,
    backup="state:S max states:s′",
    needs=Capability.EPISODES | Capability.STATES | Capability.TABLE,
    run="rlsim.runs.search.runs:RTDPRun",
    act=act,
    update=update,
    explain=explain,
    move_line=6,
    allocate=allocate,
)
