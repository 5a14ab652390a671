"""The explanation of a DQN update, worked out for the first transition of its batch."""

from dataclasses import replace

from rlsim.algorithms.dqn.batches import is_continuous
from rlsim.algorithms.dqn.state import DQNParameters
from rlsim.algorithms.engine import Explanation, UpdateRecord
from rlsim.algorithms.engine.agent import NONE
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Term, TermRole, TextTable, format_number
from rlsim.core.number_phrases import point_text
from rlsim.core.phrases import count_phrase

_ROWS_LISTED = 64


def next_value_text(settings: DQNParameters) -> str:
    """The value of S′ in the target, as pseudocode."""
    if not settings.target_network:
        return "max_{a} Q(S′, a; θ)"
    return "Q(S′, argmax_{a} Q(S′, a; θ); θ^{−})" if settings.double else "max_{a} Q(S′, a; θ^{−})"


def explain(record: UpdateRecord) -> Explanation:
    dqn, settings = record.agent.extra, record.agent.settings
    batch = list(dqn.batch[: dqn.counts.drawn])
    shown = batch[0]
    terms = {"target": Term("y", shown.target), "q": Term(r"Q(S, A; \theta)", shown.q, TermRole.UPDATED)}
    stored = min(dqn.counts.stored, len(dqn.replay_buffer))
    drawn = f"It samples {len(batch):,} of its {stored:,} stored transitions; the first is"
    source = f"{drawn} {_row(record, shown)[0]}." if settings.replay else "It learns from this step alone."
    loss = f"The batch's mean {'Huber' if settings.loss.huber else 'squared'} loss is {format_number(dqn.counts.loss)}."
    wait = -int(dqn.training.steps[0]) % int(settings.copy_every)
    copy = f" The next copy to θ⁻ is {count_phrase(wait, 'update')} away." if wait else " Now θ is copied to θ⁻."
    explanation = Explanation(
        f"{record.move()} {source}",
        line=8 if settings.target_network and not wait else 7,
        equation=Equation(Term(r"\delta", shown.error), "$target - $q", terms, assigns=False),
        working=(_target(record, shown),),
        before=float(shown.q),
        listing=TextTable(("S, A", "R", "S′", "y", "Q"), tuple(_row(record, each) for each in batch[:_ROWS_LISTED]), 0),
        note=loss + copy if settings.target_network else loss,
    )
    if is_continuous(dqn):  # its stored observations are no states on the board
        return explanation
    sources = () if shown.source == NONE else (record.entry(shown.source),)
    marked = tuple(dict.fromkeys(record.entry(each.pair) for each in batch))
    return replace(explanation, updated=record.updated, sources=sources, marked=marked)


def _target(record: UpdateRecord, row: Record) -> Equation:
    settings = record.agent.settings
    next_value = r"\max_a Q(S', a; \theta^-)" if settings.target_network else r"\max_a Q(S', a; \theta)"
    if settings.target_network and settings.double:
        next_value = r"Q(S', \mathrm{argmax}_a Q(S', a; \theta); \theta^-)"
    terms = {
        "reward": Term(record.reward.symbol, row.reward),
        "gamma": record.gamma,
        "next_value": Term(next_value, row.next_value, TermRole.SOURCE),
    }
    return Equation(Term("y", row.target), "$reward + $gamma * $next_value", terms, assigns=False)


def _row(record: UpdateRecord, row: Record) -> tuple[str, ...]:
    dqn = record.agent.extra
    if is_continuous(dqn):
        state, arrival = map(point_text, dqn.replay_points[row.place])
    else:
        state, arrival = (record.mdp.states[int(each)] for each in (row.state, max(row.next_state, 0)))
    reward, target, q = map(format_number, (row.reward, row.target, row.q))
    return (
        f"{state}, {record.mdp.action_name(int(row.pair))}",
        reward,
        "end" if row.next_state == NONE else arrival,
        target,
        q,
    )
