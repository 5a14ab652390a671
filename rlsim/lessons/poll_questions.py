"""A poll's choices and its answer, from the world and the run as they now stand."""

import textwrap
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
from rlsim.worlds.world import policy_of

_MAX_FAULTS = 200
_MAX_LETTERS = 30  # in a label on the canvas


class PollContext(Protocol):
    """What a poll needs to know of the screen. A `Board` provides it."""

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


def build_question(poll: Poll, context: PollContext) -> PollQuestion:
    """The poll's question, choices and answer. An `InputError` says why it cannot be asked of this screen."""
    builders = {PollKind.OPTIMAL: _is_it_optimal, PollKind.ACTION: _which_action, PollKind.UPDATE: _what_value}
    return builders.get(poll.kind, _own)(poll, context)


def _is_it_optimal(poll: Poll, context: PollContext) -> PollQuestion:
    mdp, exact = _solved(context)
    snapshot = context.snapshot
    if context.view.layer is not BoardLayer.POLICY and snapshot and snapshot.tables and snapshot.counts.ticks:
        policy = snapshot.tables.policy
    elif painted := policy_of(context.subject):
        policy = painted_policy(mdp, painted)[0]
    else:
        raise InputError("There is no policy to ask about. Paint one, or let an algorithm learn one.")
    verdict = check_optimality(mdp, policy, exact)
    pointers = tuple(
        AnswerMark(TableEntry(state, pair), f"loses {format_number(loss, 2)}", good=False)
        for state, pair, _, loss in verdict.mistakes[:_MAX_FAULTS]
    )
    states = count_phrase(len(verdict.mistakes), "state")
    summary = "It is optimal in every state." if verdict.optimal else f"It errs in {states}."
    reason = f"{summary} {verdict.from_the_start()}"
    return PollQuestion("Is this policy optimal?", ("Yes", "No"), (0 if verdict.optimal else 1,), reason, pointers)


def _which_action(poll: Poll, context: PollContext) -> PollQuestion:
    mdp, exact = _solved(context)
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


def _what_value(poll: Poll, context: PollContext) -> PollQuestion:
    explanation = context.snapshot.explanation if context.snapshot else None
    if not (explanation and explanation.equation and explanation.updated):
        raise InputError("No value is being updated. Step to an update.")
    equation = explanation.equation
    after, before = equation.result.value, explanation.before or 0.0
    change = (after - before if np.isfinite(after - before) else 0) or 0.1 * max(abs(before), 1)
    # Wrong choices: no change, the opposite change, and twice or half of it by turns, so order gives no hint.
    turn = 2 if context.snapshot and context.snapshot.counts.ticks % 2 else 0.5
    values = sorted({after, before, before - change, before + turn * change})
    digits = distinguishing_digits(values, range(3, 12)) or 12
    choices, result = tuple(format_number(value, digits) for value in values), format_number(after, digits)
    pointer = AnswerMark(explanation.updated, f"{format_number(before, digits)} → {result}", good=True)
    reason = f"{equation.arithmetic()} = {result}"
    return PollQuestion("What is this value after the update?", choices, (values.index(after),), reason, (pointer,))


def _own(poll: Poll, context: PollContext) -> PollQuestion:
    """A teacher's own poll. Its right choices are written on its state, if the world still has that state."""
    state = context.mdp.states.find(poll.state) if context.mdp and poll.state else None
    about = None if state is None else TableEntry(state)
    answer = " or ".join(poll.choices[index] for index in poll.right)
    pointers = (AnswerMark(about, textwrap.shorten(answer, _MAX_LETTERS, placeholder="…"), good=True),) if about else ()
    return PollQuestion(poll.question, poll.choices, poll.right, poll.reason, pointers, about)


def _solved(context: PollContext) -> tuple[MDP, Solution]:
    if context.mdp is None or context.exact is None:
        raise InputError("This poll needs a world with an exact answer.")
    return context.mdp, context.exact
