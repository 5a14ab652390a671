"""n-step tree backup, with a greedy target policy (Sutton and Barto, section 7.5).

It is off-policy without importance sampling. At each level of the tree, the action that was taken is backed up by what
followed it, and every other action by its estimate, each weighted by its probability under π.
"""

from typing import NamedTuple

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import epsilon_soft, exploring_action, max_value, pairs_of
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.engine.waiting_steps import (
    MAX_STEPS,
    StepCount,
    WaitingSteps,
    add_step,
    allocate_steps,
    step_at,
    steps_used,
    take_oldest,
    taught_sentence,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Term, TermRole, TextTable, format_number
from rlsim.numerics.jit import at

PSEUDOCODE = (
    "Q(s, a) ← $initial; π is greedy in Q",
    "For each episode:",
    "  For t = 0, 1, …, until τ = T − 1:",
    "    Take A, $exploration; observe R, S′",
    "    τ ← t − n + 1; wait if τ < 0",
    "    G ← R + γ Σ_{a} π(a | S′) Q(S′, a)",
    "    For k = t, …, τ + 1:",
    "      G ← R_{k} + γ [π(A_{k} | S_{k}) G + Σ_{a≠A} π(a | S_{k}) Q(S_{k}, a)]",
    "    Q(S_{τ}, A_{τ}) ← Q(S_{τ}, A_{τ}) + α [G − Q(S_{τ}, A_{τ})]",
)

# At one state of the tree: Σ π Q over the actions not taken, π of the one taken, and the return that followed that.
_LEVEL = record_dtype(others=float, taken=float, g=float)
_LEVELS_LISTED = 40


class Parameters(ExplorationParameters):
    n: StepCount = 4


class BackupLevels(NamedTuple):
    waiting: WaitingSteps
    levels: Record  # of the last update, by the number of steps after τ


def allocate(allocator: Allocator, parameters: Parameters) -> BackupLevels:
    return BackupLevels(allocate_steps(allocator), allocator.buffer(MAX_STEPS, dtype=_LEVEL))


@rule
def observe(table: Table, agent: AgentState[BackupLevels], step: Step) -> int:
    return add_step(agent.extra.waiting, step, agent.settings.n)


@rule
def update(table: Table, agent: AgentState[BackupLevels], latest: Step) -> None:
    (waiting, levels), q, pi, gamma = agent.extra, agent.q, agent.probabilities, agent.settings.gamma
    step, next_value = take_oldest(waiting), 0.0
    if not latest.terminated:
        first, end = pairs_of(table, latest.next_state)
        next_value = max_value(q, first, end)
    g = latest.reward + gamma * next_value
    for time in range(latest.time, step.time, -1):
        later = step_at(waiting, time)
        first, end = pairs_of(table, later.state)
        epsilon_soft(q[first:end], 0.0, pi)
        others, taken = 0.0, pi[at(later.pair - first)]
        for pair in range(first, end):
            others += 0.0 if pair == later.pair else pi[at(pair - first)] * q[at(pair)]
        level = levels[at(time - step.time)]
        level.others, level.taken, level.g = others, taken, g
        g = step_at(waiting, time - 1).reward + gamma * (others + taken * g)
    old, alpha = q[step.pair], step_size(agent, agent.pair_visits, step.pair)
    q[step.pair] += alpha * (g - old)
    record_td_update(agent, step, old, q[step.pair], alpha, g, next_value)


def explain(record: UpdateRecord) -> Explanation:
    used = steps_used(record.agent.extra.waiting, record.step)
    below = list(zip(used[1:], record.agent.extra.levels[1:], strict=False))
    target = Term("G", record.update.target, TermRole.SOURCE)
    rows = tuple(
        (f"τ+{k}", record.name(step.state, step.pair), *map(format_number, (level.taken, level.others, level.g)))
        for k, (step, level) in enumerate(below[:_LEVELS_LISTED], 1)
    )
    stray = next((step for step, level in below if level.taken == 0), None)
    return record.explanation(
        taught_sentence(record, len(used)),
        8,
        record.moved(r"Q(S_\tau, A_\tau)", "$target", {"target": target}),
        working=(_top_of_tree(record, used, target),),
        sources=tuple(map(record.entry, record.mdp.pairs(int(used[1].state)))) if below else record.best_next(),
        marked=tuple(record.entry(step.pair) for step in used[2:]),
        listing=TextTable(("k", "S, A", "π(A)", "Σ π Q", "G"), rows) if rows else None,
        note="" if stray is None else f"The tree ends at {record.name(stray.state, stray.pair)}, which is not greedy.",
    )


def _top_of_tree(record: UpdateRecord, used: list[Step], target: Term) -> Equation:
    if len(used) == 1:
        terms = record.target_terms(r"\max_a Q(S', a)")
        return Equation(target, "$reward + $gamma * $next_value", terms, assigns=False)
    level = record.agent.extra.levels[1]
    terms = {
        "reward": Term(r"R_{\tau+1}", used[0].reward),
        "gamma": record.gamma,
        "others": Term(r"\sum_{a \neq A} \pi(a) Q(S_{\tau+1}, a)", level.others, TermRole.SOURCE),
        "taken": Term(r"\pi(A)", level.taken),
        "later": Term(r"G_{\tau+1}", level.g),
    }
    return Equation(target, "$reward + $gamma * [$others + $taken * $later]", terms, assigns=False)


TREE_BACKUP = Learner(
    name="tree-backup",
    title="Tree backup",
    family="TD control",
    summary="Q-learning over n steps: it follows the rewards for as long as the actions taken were greedy.",
    parameters=Parameters,
    defaults=default_parameters.tree_backup,
    pseudocode=PSEUDOCODE,
    backup="action:S,A (state actions)*$n",
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    allocate=allocate,
)
