"""A poll's choices and its answer, from the world and the run as they now stand."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.explanation import TableEntry, distinguishing_digits, format_number
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Subject
from rlsim.lessons.poll import MAX_CHOICES, Poll, PollKind
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.policies import painted_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import BoardLayer, ViewState
from rlsim.worlds.world import WorldSpec

_MAX_FAULTS = 200
_MAX_LETTERS = 30  # in a label on the canvas


class PollContext(Protocol):
    """What is on screen. A board is one."""

    @property
    def subject(self) -> Subject: ...
    @property
    def mdp(self) -> MDP | None: ...
    @property
    def exact(self) -> Solution | None: ...
    @property
    def snapshot(self) -> Snapshot | None: ...
    @property
    def view(self) -> ViewState: ...


class AnswerMark(NamedTuple):
    """A part of the reason, to be drawn on the canvas."""

    entry: TableEntry
    text: str
    good: bool


@dataclass(frozen=True)
class PollQuestion:
    question: str
    choices: tuple[str, ...]
    right: tuple[int, ...]
    reason: str = ""
    pointers: tuple[AnswerMark, ...] = ()
    about: TableEntry | None = None  # what the question points at


def build_question(poll: Poll, standing: PollContext) -> PollQuestion:
    """An `InputError` says why this poll cannot be asked of what is on screen."""
    return _ASKERS[poll.kind](poll, standing)


def _is_it_optimal(poll: Poll, standing: PollContext) -> PollQuestion:
    mdp, exact = _solved(standing)
    world, snapshot = standing.subject, standing.snapshot
    if standing.view.layer is not BoardLayer.POLICY and snapshot and snapshot.tables and snapshot.counts.ticks:
        policy = snapshot.tables.policy
    elif isinstance(world, WorldSpec) and world.policy:
        policy = painted_policy(mdp, world.policy)[0]
    else:
        raise InputError("There is no policy to ask about. Paint one, or let an algorithm learn one.")
    verdict = check_optimality(mdp, policy, exact)
    pointers = tuple(
        AnswerMark(TableEntry(state, pair), f"loses {format_number(loss, 2)}", good=False)
        for state, pair, _, loss in verdict.mistakes[:_MAX_FAULTS]
    )
    errs = (
        "It is optimal in every state."
        if verdict.optimal
        else f"It errs in {count_phrase(len(verdict.mistakes), 'state')}."
    )
    reason = f"{errs} {verdict.from_the_start()}"
    return PollQuestion("Is this policy optimal?", ("Yes", "No"), (0 if verdict.optimal else 1,), reason, pointers)


def _which_action(poll: Poll, standing: PollContext) -> PollQuestion:
    mdp, exact = _solved(standing)
    state = int(np.argmax(mdp.start)) if poll.state is None else mdp.state_named(poll.state)
    pairs, name = mdp.pairs(state), mdp.states[state]
    if not 2 <= len(pairs) <= MAX_CHOICES:
        raise InputError(f"A poll needs 2 to {MAX_CHOICES} actions, and {name} has {len(pairs):,}. Select another.")
    best = [pair for pair in pairs if exact.best[pair]]
    verdict = f"{' or '.join(map(mdp.action_name, best))}: {format_number(exact.values[state])}"
    return PollQuestion(
        "Which arm is best?" if mdp.is_bandit else f"Which action is best in {name}?",
        tuple(map(mdp.action_name, pairs)),
        tuple(map(pairs.index, best)),
        "Q*: " + ", ".join(f"{mdp.action_name(pair)} {format_number(exact.q[pair])}" for pair in pairs) + ".",
        tuple(AnswerMark(TableEntry(state, pair), verdict if pair == best[0] else "", good=True) for pair in best),
        TableEntry(state),
    )


def _what_value(poll: Poll, standing: PollContext) -> PollQuestion:
    explanation = standing.snapshot.explanation if standing.snapshot else None
    if not (explanation and explanation.equation and explanation.updated):
        raise InputError("No value is being updated. Step to an update.")
    equation = explanation.equation
    after, before = equation.result.value, explanation.before or 0.0
    change = (after - before if np.isfinite(after - before) else 0) or 0.1 * max(abs(before), 1)
    # The wrong choices: no change, the wrong way, and too far or not far enough, by turns so that order tells nothing.
    turn = 2 if standing.snapshot and standing.snapshot.counts.ticks % 2 else 0.5
    values = sorted({after, before, before - change, before + turn * change})
    digits = distinguishing_digits(values, range(3, 12)) or 12
    choices, result = tuple(format_number(value, digits) for value in values), format_number(after, digits)
    pointer = AnswerMark(explanation.updated, f"{format_number(before, digits)} → {result}", good=True)
    reason = f"{equation.arithmetic()} = {result}"
    return PollQuestion("What is this value after the update?", choices, (values.index(after),), reason, (pointer,))


def _own(poll: Poll, standing: PollContext) -> PollQuestion:
    """The right choices are written on the state that it is about, for as long as the world has that state."""
    state = standing.mdp.states.find(poll.state) if standing.mdp and poll.state else None
    about, answer = (
        None if state is None else TableEntry(state),
        " or ".join(poll.choices[index] for index in poll.right),
    )
    pointers = (AnswerMark(about, textwrap.shorten(answer, _MAX_LETTERS, placeholder="…"), good=True),) if about else ()
    return PollQuestion(poll.question, poll.choices, poll.right, poll.reason, pointers, about)


def _solved(standing: PollContext) -> tuple[MDP, Solution]:
    if standing.mdp is None or standing.exact is None:
        raise InputError("This poll needs a world with an exact answer.")
    return standing.mdp, standing.exact


_ASKERS: dict[PollKind, Callable[[Poll, PollContext], PollQuestion]] = {
    PollKind.OPTIMAL: _is_it_optimal,
    PollKind.ACTION: _which_action,
    PollKind.UPDATE: _what_value,
    PollKind.OWN: _own,
}
