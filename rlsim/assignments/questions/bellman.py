"""The sums of a Bellman backup, written out to a worksheet's precision."""

from collections.abc import Iterable

from rlsim.assignments.questions.question import QuestionContext
from rlsim.core.arrays import Floats

_MAX_SUMS = 8  # for one state; of more actions, the best half as many are shown
_MAX_TERMS = 6


def action_sums(context: QuestionContext, pairs: Iterable[int], values: Floats, q: Floats) -> list[str]:
    """A line for each action, such as "up: 0.8 × [−1 + 0.9 × 2] + … = 0.5"."""
    shown = listed = list(pairs)
    if len(listed) > _MAX_SUMS:
        shown = sorted(sorted(listed, key=lambda pair: -q[pair])[: _MAX_SUMS // 2])
    lines = [
        f"{context.mdp.action_name(pair)}: {_sum(context, pair, values)} = {context.number(q[pair])}" for pair in shown
    ]
    return lines if shown == listed else [*lines, f"and {len(listed) - len(shown)} no higher"]


def _sum(context: QuestionContext, pair: int, values: Floats) -> str:
    table, outcomes, number = context.mdp.table, context.mdp.outcomes(pair), context.number
    terms = []
    for outcome in outcomes[:_MAX_TERMS]:
        next_value = 0.0 if table.ends[outcome] else values[table.next_state[outcome]]
        term = f"{number(table.reward[outcome])} + {number(context.mdp.gamma)} × {context.factor(next_value)}"
        terms.append(term if len(outcomes) == 1 else f"{number(table.probability[outcome])} × [{term}]")
    return " + ".join([*terms, "…"] if len(outcomes) > _MAX_TERMS else terms)
