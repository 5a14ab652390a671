"""A poll's choices and its answer, from the world and the run as they now stand."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.explanation import Entry, digits_apart, number
from rlsim.core.subject import Subject
from rlsim.core.words import counted
from rlsim.lessons.poll import MOST_CHOICES, Kind, Poll
from rlsim.mdp.policies import painted_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.mdp.verdict import judge
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view import Layer, View
from rlsim.worlds.world import World

_MOST_FAULTS = 200
_MOST_LETTERS = 30  # in a label on the canvas


class Standing(Protocol):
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
    def view(self) -> View: ...


class Pointer(NamedTuple):
    """A part of the reason, to be drawn on the canvas."""

    entry: Entry
    text: str
    good: bool


@dataclass(frozen=True)
class Asked:
    question: str
    choices: tuple[str, ...]
    right: tuple[int, ...]
    reason: str = ""
    pointers: tuple[Pointer, ...] = ()
    about: Entry | None = None  # what the question points at


def ask(poll: Poll, standing: Standing) -> Asked:
    """An `InputError` says why this poll cannot be asked of what is on screen."""
    return _ASKERS[poll.kind](poll, standing)


def _is_it_optimal(poll: Poll, standing: Standing) -> Asked:
    mdp, exact = _solved(standing)
    world, snapshot = standing.subject, standing.snapshot
    if standing.view.layer is not Layer.POLICY and snapshot and snapshot.tables and snapshot.counts.ticks:
        policy = snapshot.tables.policy
    elif isinstance(world, World) and world.policy:
        policy = painted_policy(mdp, world.policy)[0]
    else:
        raise InputError("There is no policy to ask about. Paint one, or let an algorithm learn one.")
    verdict = judge(mdp, policy, exact)
    pointers = tuple(
        Pointer(Entry(state, pair), f"loses {number(loss, 2)}", good=False)
        for state, pair, _, loss in verdict.mistakes[:_MOST_FAULTS]
    )
    errs = (
        "It is optimal in every state." if verdict.optimal else f"It errs in {counted(len(verdict.mistakes), 'state')}."
    )
    reason = f"{errs} {verdict.from_the_start()}"
    return Asked("Is this policy optimal?", ("Yes", "No"), (0 if verdict.optimal else 1,), reason, pointers)


def _which_action(poll: Poll, standing: Standing) -> Asked:
    mdp, exact = _solved(standing)
    state = int(np.argmax(mdp.start)) if poll.state is None else mdp.state_named(poll.state)
    pairs, name = mdp.pairs(state), mdp.states[state]
    if not 2 <= len(pairs) <= MOST_CHOICES:
        raise InputError(f"A poll needs 2 to {MOST_CHOICES} actions, and {name} has {len(pairs):,}. Select another.")
    best = [pair for pair in pairs if exact.best[pair]]
    verdict = f"{' or '.join(map(mdp.action_name, best))}: {number(exact.values[state])}"
    return Asked(
        "Which arm is best?" if mdp.is_bandit else f"Which action is best in {name}?",
        tuple(map(mdp.action_name, pairs)),
        tuple(map(pairs.index, best)),
        "Q*: " + ", ".join(f"{mdp.action_name(pair)} {number(exact.q[pair])}" for pair in pairs) + ".",
        tuple(Pointer(Entry(state, pair), verdict if pair == best[0] else "", good=True) for pair in best),
        Entry(state),
    )


def _what_value(poll: Poll, standing: Standing) -> Asked:
    explanation = standing.snapshot.explanation if standing.snapshot else None
    if not (explanation and explanation.equation and explanation.updated):
        raise InputError("No value is being updated. Step to an update.")
    equation = explanation.equation
    after, before = equation.result.value, explanation.before or 0.0
    change = (after - before if np.isfinite(after - before) else 0) or 0.1 * max(abs(before), 1)
    # The wrong choices: no change, the wrong way, and too far or not far enough, by turns so that order tells nothing.
    turn = 2 if standing.snapshot and standing.snapshot.counts.ticks % 2 else 0.5
    values = sorted({after, before, before - change, before + turn * change})
    digits = digits_apart(values, range(3, 12)) or 12
    choices, result = tuple(number(value, digits) for value in values), number(after, digits)
    pointer = Pointer(explanation.updated, f"{number(before, digits)} → {result}", good=True)
    reason = f"{equation.arithmetic()} = {result}"
    return Asked("What is this value after the update?", choices, (values.index(after),), reason, (pointer,))


def _own(poll: Poll, standing: Standing) -> Asked:
    """The right choices are written on the state that it is about, for as long as the world has that state."""
    state = standing.mdp.states.find(poll.state) if standing.mdp and poll.state else None
    about, answer = None if state is None else Entry(state), " or ".join(poll.choices[index] for index in poll.right)
    pointers = (Pointer(about, textwrap.shorten(answer, _MOST_LETTERS, placeholder="…"), good=True),) if about else ()
    return Asked(poll.question, poll.choices, poll.right, poll.reason, pointers, about)


def _solved(standing: Standing) -> tuple[MDP, Solution]:
    if standing.mdp is None or standing.exact is None:
        raise InputError("This poll needs a world with an exact answer.")
    return standing.mdp, standing.exact


_ASKERS: dict[Kind, Callable[[Poll, Standing], Asked]] = {
    Kind.OPTIMAL: _is_it_optimal,
    Kind.ACTION: _which_action,
    Kind.UPDATE: _what_value,
    Kind.OWN: _own,
}
