"""One row of a DQN batch, worked out."""

from rlsim.algorithms.agent import NONE
from rlsim.algorithms.facts import Facts
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Explanation, Listing, Role, Term, number
from rlsim.core.words import counted

_ROWS_LISTED = 64


def explain(facts: Facts) -> Explanation:
    brain, settings = facts.agent.own, facts.agent.settings
    batch = list(brain.batch[: brain.now.drawn])
    shown = batch[0]
    terms = {"target": Term("y", shown.target), "q": Term(r"Q(S, A; \theta)", shown.q, Role.UPDATED)}
    drawn = f"It draws {len(batch):,} of its {min(brain.now.stored, len(brain.stored)):,} stored steps; the first is"
    source = f"{drawn} {facts.name(shown.state, shown.pair)}." if settings.replay else "It learns from this step alone."
    loss = f"The batch's mean {'Huber' if settings.loss.huber else 'squared'} loss is {number(brain.now.loss)}."
    wait = -int(brain.training.steps[0]) % int(settings.copy_every)
    copy = f" The next copy to θ⁻ is {counted(wait, 'update')} away." if wait else " Now θ is copied to θ⁻."
    return Explanation(
        f"{facts.move()} {source}",
        line=7 if settings.target_network and not wait else 6,
        equation=Equation(Term(r"\delta", shown.error), "$target - $q", terms, assigns=False),
        working=(_target(facts, shown),),
        updated=facts.updated,
        before=float(shown.q),
        sources=() if shown.source == NONE else (facts.entry(shown.source),),
        marked=tuple(dict.fromkeys(facts.entry(each.pair) for each in batch)),
        listing=Listing(("S, A", "R", "S′", "y", "Q"), tuple(_row(facts, each) for each in batch[:_ROWS_LISTED]), 0),
        note=loss + copy * bool(settings.target_network),
    )


def _target(facts: Facts, row: Record) -> Equation:
    settings = facts.agent.settings
    future = r"\max_a Q(S', a; \theta^-)" if settings.target_network else r"\max_a Q(S', a; \theta)"
    if settings.target_network and settings.double:
        future = r"Q(S', \mathrm{argmax}_a Q(S', a; \theta); \theta^-)"
    terms = {
        "reward": Term(facts.reward.symbol, row.reward),
        "gamma": facts.gamma,
        "future": Term(future, row.future, Role.SOURCE),
    }
    return Equation(Term("y", row.target), "$reward + $gamma * $future", terms, assigns=False)


def _row(facts: Facts, row: Record) -> tuple[str, ...]:
    arrival = "end" if row.next_state == NONE else facts.name(row.next_state)
    return facts.name(row.state, row.pair), number(row.reward), arrival, number(row.target), number(row.q)
