"""A worksheet and its answer key on paper. The two have the same questions, in the same words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.explanation import Explanation, number
from rlsim.core.words import counted
from rlsim.drawing.board import Board
from rlsim.drawing.figures import board_figure, start_drawing
from rlsim.drawing.paper import Block, document, formula, heading, picture, table, together, words
from rlsim.drawing.posing import blank, still
from rlsim.drawing.theme import PRINT
from rlsim.lessons.homework.assignment import entries
from rlsim.lessons.homework.rules import rules
from rlsim.lessons.homework.working import MOST_ASKED_WHOLE, Sweeps, Updates, Worked
from rlsim.runs.view import Layer
from rlsim.worlds.world import World

_MOST_SUMS = 8  # for one state; of more actions, the key shows the best
_MOST_TIES = 12


def worksheet_pdf(worked: Worked, solved: bool) -> bytes:
    """The worksheet, or with `solved` its answer key."""
    start_drawing()
    name = worked.problem.subject.name or "Worksheet"
    title = ": ".join(filter(None, ["Answer key" * solved, worked.assignment.title, name]))
    return document(title, _Sheet(worked, solved).blocks(title))


class _Sheet:
    def __init__(self, worked: Worked, solved: bool) -> None:
        self.worked, self.solved = worked, solved
        self.assignment, self.problem, self.mdp = worked.assignment, worked.problem, worked.problem.mdp
        self._questions = 0

    def blocks(self, title: str) -> Iterator[Block]:
        yield from heading(title, 22)
        if not self.solved:
            yield from words("Name: " + "_" * 44, colour=PRINT.muted)
        yield from self._world()
        if self.worked.sweeps:
            yield from self._sweeps(self.worked.sweeps)
        if self.worked.updates:
            yield from self._updates(self.worked.updates)
        if self.worked.choosing:
            yield from self._policy()

    def _question(self, title: str) -> list[Block]:
        self._questions += 1
        return heading(f"{self._questions}. {title}")

    def _world(self) -> Iterator[Block]:
        yield self._picture(blank(self.problem), 360)
        yield from words(" ".join(rules(cast(World, self.problem.subject))))
        if self.worked.sweeps or self.worked.updates:
            yield from words(f"A number counts as right if it is within {number(self.assignment.tolerance, 6)}.")

    def _sweeps(self, sweeps: Sweeps) -> Iterator[Block]:
        assignment, count = self.assignment, self.assignment.sweeps
        names = [self.mdp.states[state] for state in sweeps.asked]
        yield from self._question(f"{ALGORITHMS[assignment.planner].title}: V after {counted(count, 'sweep')}")
        yield from together(words(f"{self._starting_values()} {self._sweeping(names)}"))
        yield _rule(sweeps.backups[0][0])
        if assignment.planner == "policy-evaluation":
            yield from together(words("The policy π is drawn below. Where it gives no action, all are equally likely."))
            yield self._picture(blank(self.problem, Layer.POLICY), 280)
        if not self.solved:
            columns = "s", *(f"Sweep {sweep}" for sweep in range(1, count + 1))
            yield from table(columns, [(name, *[""] * count) for name in names], blanks=range(1, count + 1))
            return
        for sweep, (backups, after) in enumerate(zip(sweeps.backups, sweeps.after, strict=True), 1):
            yield from heading(f"Sweep {sweep}", 14)
            assert after.tables is not None
            rows = [self._backup(*each, after.tables.q) for each in zip(sweeps.asked, backups, strict=True)]
            yield from table(("s", "Each action’s sum", "V(s)"), rows)
        last = still(self.problem, sweeps.after[-1])
        yield self._picture(last, 300, f"V after {counted(count, 'sweep')}")

    def _starting_values(self) -> str:
        given = "; ".join(f"V({name}) = {number(value, 6)}" for name, value in self.assignment.values.items() if value)
        return f"Start from {given}, and 0 elsewhere." if given else "Start from V = 0 in every state."

    def _sweeping(self, names: Sequence[str]) -> str:
        sample = " Give only the states in the table." * (len(names) < int(self.mdp.live.sum()))
        if self.assignment.sweep == "synchronous":
            return f"Sweeps are synchronous: each reads only the values of the sweep before.{sample}"
        first = f"{'; '.join(self.assignment.order)}, then the others" if self.assignment.order else "the states"
        order = f"{first} in the order of the world file (a grid’s row by row)" if sample else "; ".join(names)
        return f"Sweeps are in place: a new value is used at once. Each takes, in this order: {order}.{sample}"

    def _backup(self, state: int, told: Explanation, q: np.ndarray | None) -> tuple[str, str, str]:
        assert told.listing is not None and told.equation is not None and q is not None  # noqa: PT018
        sums = [f"{action}: {working} = {value}" for action, working, value in told.listing.rows]
        if len(sums) > _MOST_SUMS:
            best = np.argsort(-q[self.mdp.pairs(state)][: len(sums)], kind="stable")[: _MOST_SUMS // 2]
            sums = [*(sums[place] for place in sorted(best)), f"and {len(self.mdp.pairs(state)) - len(best)} no higher"]
        result = number(told.equation.result.value)
        working = [told.equation.arithmetic() + f" = {result}"] * (len(sums) > 1)
        return self.mdp.states[state], "\n".join([*sums, *working]), result

    def _updates(self, updates: Updates) -> Iterator[Block]:
        assignment, steps = self.assignment, self.assignment.experience
        learner = ALGORITHMS[assignment.learner].title
        yield from self._question(f"{learner}: Q after {counted(len(steps), 'transition')}")
        start = "Q starts as in the first table, and at 0 elsewhere." if assignment.q else "Q starts at 0 everywhere."
        rule = f"Update it after each transition in turn, with α\u00a0=\u00a0{number(assignment.alpha, 6)}."
        yield from together(words(f"{start} {rule} Once an episode has ended, nothing more is earned."))
        yield _rule(updates.explanations[0])
        if assignment.q:
            yield from self._starting_q()
        looks_ahead = assignment.learner == "sarsa"
        columns = ["Episode", "S", "A", "R", "S′", *["A′"] * looks_ahead, "New Q(S, A)"]
        rows = []
        for step, told in zip(steps, updates.explanations, strict=True):
            assert told.equation is not None
            following = [self.mdp.action_name(entry.pair) for entry in told.sources if entry.pair is not None] or ["–"]
            answer = f"{told.equation.arithmetic()} = {number(told.equation.result.value)}" * self.solved
            given = step.episode, step.state, step.action, number(step.reward, 6), step.next_state
            rows.append((*given, *following[:looks_ahead], answer))
        yield from table(columns, rows, blanks=[] if self.solved else [len(columns) - 1])
        if self.solved:
            found = (f"Q({state}, {action}) = {number(q)}" for (state, action), q in entries(self.worked.q).items())
            yield from words("In the end: " + "; ".join(each.replace(" ", "\u00a0") for each in found) + ".", bold=True)

    def _starting_q(self) -> list[Block]:
        q = self.assignment.q
        actions = list(dict.fromkeys(action for row in q.values() for action in row))
        if len(actions) > _MOST_SUMS:
            listed = [(state, ", ".join(f"{a}: {number(v, 6)}" for a, v in row.items())) for state, row in q.items()]
            return table(("s", "Starting Q(s, a)"), listed)
        rows = [(state, *(number(row[a], 6) if a in row else "" for a in actions)) for state, row in q.items()]
        return table(("Starting Q", *actions), rows)

    def _policy(self) -> Iterator[Block]:
        yield from self._question("An optimal policy")
        asked = words("Give a best action for each state that offers a choice. Where several tie, any of them will do.")
        yield from together(asked)
        if not self.solved:
            yield self._picture(blank(self.problem), 300)
            return
        yield self._picture(still(self.problem), 360)
        if len(self.worked.choosing) <= MOST_ASKED_WHOLE:
            yield from table(("s", "Best actions", "V*(s)"), [self._best(name) for name in self.worked.choosing])

    def _best(self, name: str) -> tuple[str, str, str]:
        state, exact = self.mdp.state_named(name), self.problem.exact
        best = [self.mdp.action_name(pair) for pair in self.mdp.pairs(state) if exact.best[pair]]
        return name, ", ".join(best[:_MOST_TIES] + ["…"] * (len(best) > _MOST_TIES)), number(exact.values[state])

    def _picture(self, board: Board, tallest: float, caption: str = "") -> Block:
        return picture(board_figure(board, [caption] if caption else ()), tallest)


def _rule(told: Explanation) -> Block:
    assert told.equation is not None
    return replace(formula(told.equation.symbols({})), joined=True)
