"""A poll's choices and its answer, from the world and the run as they now stand."""

import textwrap
from dataclasses import dataclass

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.explanation import TableEntry, TermRole, distinguishing_digits, format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board, BoardMark, MarkTone
from rlsim.lessons.poll import MAX_CHOICES, Poll, PollKind
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.policies import painted_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.world import policy_of

_MAX_FAULTS = 200
_MAX_LETTERS = 30  # in a label on the canvas


@dataclass(frozen=True)
class PollQuestion:
    question: str
    choices: tuple[str, ...]
    right: tuple[int, ...]
    reason: str = ""
    pointers: tuple[BoardMark, ...] = ()
    about: TableEntry | None = None  # what the question points at

    def marks(self, revealed: bool) -> tuple[BoardMark, ...]:
        """The reason, or until it is revealed a ring round what is being asked about."""
        return self.pointers if revealed else (BoardMark(self.about, "?"),) if self.about else ()


def build_question(poll: Poll, board: Board) -> PollQuestion:
    """The poll's question, choices and answer. An `InputError` says why it cannot be asked of this screen."""
    builders = {PollKind.OPTIMAL: _is_it_optimal, PollKind.ACTION: _which_action, PollKind.UPDATE: _what_value}
    return builders.get(poll.kind, _own)(poll, board)


def _is_it_optimal(poll: Poll, board: Board) -> PollQuestion:
    mdp, exact = _solved(board)
    snapshot = board.snapshot
    if board.view.layer is not BoardLayer.POLICY and snapshot and snapshot.tables and snapshot.counts.ticks:
        policy = snapshot.tables.policy
    elif painted := policy_of(board.subject):
        policy = painted_policy(mdp, painted)[0]
    else:
        raise InputError("There is no policy to ask about. Paint one, or let an algorithm learn one.")
    verdict = check_optimality(mdp, policy, exact)
    pointers = tuple(
        BoardMark(TableEntry(state, pair), f"loses {format_number(loss, 2)}", MarkTone.BAD)
        for state, pair, _, loss in verdict.mistakes[:_MAX_FAULTS]
    )
    states = count_phrase(len(verdict.mistakes), "state")
    summary = "It is optimal in every state." if verdict.optimal else f"It errs in {states}."
    reason = f"{summary} {verdict.from_the_start()}"
    return PollQuestion("Is this policy optimal?", ("Yes", "No"), (0 if verdict.optimal else 1,), reason, pointers)


def _which_action(poll: Poll, board: Board) -> PollQuestion:
    mdp, exact = _solved(board)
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
        tuple(BoardMark(TableEntry(state, pair), verdict if pair == best[0] else "", MarkTone.GOOD) for pair in best),
        TableEntry(state),
    )


def _what_value(poll: Poll, board: Board) -> PollQuestion:
    explanation = board.snapshot.explanation if board.snapshot else None
    if not (explanation and explanation.equation and explanation.updated):
        raise InputError("No value is being updated. Step to an update.")
    equation = explanation.equation
    in_formula = (term.value for term in equation.terms.values() if term.role is TermRole.UPDATED)
    known = next(in_formula, None) if explanation.before is None else explanation.before
    after, before = equation.result.value, known or 0.0
    change = (after - before if np.isfinite(after - before) else 0) or 0.1 * max(abs(before), 1)
    # Wrong choices: no change, the opposite change, and twice or half of it by turns, so order gives no hint.
    turn = 2 if board.snapshot and board.snapshot.counts.ticks % 2 else 0.5
    values = sorted({after, before, before - change, before + turn * change})
    digits = distinguishing_digits(values, range(3, 12)) or 12
    choices, result = tuple(format_number(value, digits) for value in values), format_number(after, digits)
    words = result if known is None else f"{format_number(before, digits)} → {result}"
    pointer = BoardMark(explanation.updated, words, MarkTone.GOOD)
    reason = f"{equation.arithmetic()} = {result}"
    return PollQuestion("What is this value after the update?", choices, (values.index(after),), reason, (pointer,))


def _own(poll: Poll, board: Board) -> PollQuestion:
    """A teacher's own poll. Its right choices are written on its state, if the world still has that state."""
    state = board.mdp.states.find(poll.state) if board.mdp and poll.state else None
    about = None if state is None else TableEntry(state)
    answer = " or ".join(poll.choices[index] for index in poll.right)
    words = "✓" if "$" in answer else textwrap.shorten(answer, _MAX_LETTERS, placeholder="…")  # a mark is not typeset
    pointers = (BoardMark(about, words, MarkTone.GOOD),) if about else ()
    return PollQuestion(poll.question, poll.choices, poll.right, poll.reason, pointers, about)


def _solved(board: Board) -> tuple[MDP, Solution]:
    if board.mdp is None or board.exact is None:
        raise InputError("This poll needs a world with an exact answer.")
    return board.mdp, board.exact
