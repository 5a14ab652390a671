"""A worksheet and its answer key on paper. The two have the same questions, in the same words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.assignments.assignment import flatten_table
from rlsim.assignments.worked_solution import MAX_ASKED_WHOLE, WorkedSolution, WorkedSweeps, WorkedUpdates
from rlsim.assignments.world_description import describe_world
from rlsim.core.explanation import Explanation, format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.documents import pages
from rlsim.drawing.documents.pages import PageBlock
from rlsim.drawing.export.figure import board_figure, ensure_qapplication
from rlsim.drawing.offscreen_board import blank_board, solved_board
from rlsim.drawing.primitives.text import shortened_list
from rlsim.drawing.theme import PRINT
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.world import WorldSpec

_MAX_SUMS = 8  # for one state; of more actions, the key shows the best
_MAX_TIES = 12


def worksheet_pdf(worked: WorkedSolution, solved: bool) -> bytes:
    """The worksheet, or with `solved` its answer key."""
    ensure_qapplication()
    name = worked.problem.subject.name or "Worksheet"
    title = ": ".join(filter(None, ["Answer key" if solved else "", worked.assignment.title, name]))
    return pages.document_pdf(title, _WorksheetBuilder(worked, solved).blocks(title))


class _WorksheetBuilder:
    def __init__(self, worked: WorkedSolution, solved: bool) -> None:
        self.worked, self.solved = worked, solved
        self.assignment, self.problem, self.mdp = worked.assignment, worked.problem, worked.problem.mdp
        self._questions = 0

    def blocks(self, title: str) -> Iterator[PageBlock]:
        yield from pages.heading(title, 22)
        if not self.solved:
            yield from pages.paragraph("Name: " + "_" * 44, colour=PRINT.muted)
        yield from self._world()
        if self.worked.sweeps:
            yield from self._sweeps(self.worked.sweeps)
        if self.worked.updates:
            yield from self._updates(self.worked.updates)
        if self.worked.decision_states:
            yield from self._policy()

    def _question(self, title: str) -> list[PageBlock]:
        self._questions += 1
        return pages.heading(f"{self._questions}. {title}")

    def _world(self) -> Iterator[PageBlock]:
        yield self._picture(blank_board(self.problem), 360)
        yield from pages.paragraph(" ".join(describe_world(cast(WorldSpec, self.problem.subject))))
        if self.worked.sweeps or self.worked.updates:
            tolerance = format_number(self.assignment.tolerance, 6)
            yield from pages.paragraph(f"A number counts as right if it is within {tolerance}.")

    def _sweeps(self, sweeps: WorkedSweeps) -> Iterator[PageBlock]:
        assignment, count = self.assignment, self.assignment.sweeps
        names = [self.mdp.states[state] for state in sweeps.asked]
        yield from self._question(f"{ALGORITHMS[assignment.planner].title}: V after {count_phrase(count, 'sweep')}")
        yield from _lead_in(f"{self._starting_values()} {self._sweeping(names)}")
        yield _rule(sweeps.backups[0][0])
        if assignment.planner == "policy-evaluation":
            yield from _lead_in("The policy π is drawn below. Where it gives no action, all are equally likely.")
            yield self._picture(blank_board(self.problem, BoardLayer.POLICY), 280)
        if not self.solved:
            columns = "s", *(f"Sweep {sweep}" for sweep in range(1, count + 1))
            yield from pages.table(columns, [(name, *[""] * count) for name in names], blanks=range(1, count + 1))
            return
        for sweep, (backups, after) in enumerate(zip(sweeps.backups, sweeps.after, strict=True), 1):
            yield from pages.heading(f"Sweep {sweep}", 14)
            assert after.tables is not None
            rows = [self._backup(*each, after.tables.q) for each in zip(sweeps.asked, backups, strict=True)]
            yield from pages.table(("s", "Each action’s sum", "V(s)"), rows)
        last = solved_board(self.problem, sweeps.after[-1])
        yield self._picture(last, 300, f"V after {count_phrase(count, 'sweep')}")

    def _starting_values(self) -> str:
        values = self.assignment.values
        given = "; ".join(f"V({name}) = {format_number(value, 6)}" for name, value in values.items() if value)
        return f"Start from {given}, and 0 elsewhere." if given else "Start from V = 0 in every state."

    def _sweeping(self, names: Sequence[str]) -> str:
        sample = " Give only the states in the table." if len(names) < self.mdp.live.sum() else ""
        if self.assignment.sweep == "synchronous":
            return f"Sweeps are synchronous: each reads only the values of the sweep before.{sample}"
        first = f"{'; '.join(self.assignment.order)}, then the others" if self.assignment.order else "the states"
        order = f"{first} in the order of the world file (a grid’s row by row)" if sample else "; ".join(names)
        return f"Sweeps are in place: a new value is used at once. Each takes, in this order: {order}.{sample}"

    def _backup(self, state: int, explanation: Explanation, q: np.ndarray | None) -> tuple[str, str, str]:
        assert explanation.listing is not None and explanation.equation is not None and q is not None  # noqa: PT018
        sums = [f"{action}: {working} = {value}" for action, working, value in explanation.listing.rows]
        if len(sums) > _MAX_SUMS:
            best = np.argsort(-q[self.mdp.pairs(state)][: len(sums)], kind="stable")[: _MAX_SUMS // 2]
            sums = [*(sums[place] for place in sorted(best)), f"and {len(self.mdp.pairs(state)) - len(best)} no higher"]
        result = format_number(explanation.equation.result.value)
        working = [f"{explanation.equation.arithmetic()} = {result}"] if len(sums) > 1 else []
        return self.mdp.states[state], "\n".join([*sums, *working]), result

    def _updates(self, updates: WorkedUpdates) -> Iterator[PageBlock]:
        assignment, steps = self.assignment, self.assignment.experience
        learner = ALGORITHMS[assignment.learner].title
        yield from self._question(f"{learner}: Q after {count_phrase(len(steps), 'transition')}")
        start = "Q starts as in the first table, and at 0 elsewhere." if assignment.q else "Q starts at 0 everywhere."
        rule = f"Update it after each transition in turn, with α\u00a0=\u00a0{format_number(assignment.alpha, 6)}."
        yield from _lead_in(f"{start} {rule} Once an episode has ended, nothing more is earned.")
        yield _rule(updates.explanations[0])
        if assignment.q:
            yield from self._starting_q()
        needs_next_action = assignment.learner == "sarsa"
        columns = ["Episode", "S", "A", "R", "S′", *(["A′"] if needs_next_action else []), "New Q(S, A)"]
        rows = []
        for step, explanation in zip(steps, updates.explanations, strict=True):
            equation, sources = explanation.equation, explanation.sources
            assert equation is not None
            following = [self.mdp.action_name(entry.pair) for entry in sources if entry.pair is not None] or ["–"]
            answer = f"{equation.arithmetic()} = {format_number(equation.result.value)}" if self.solved else ""
            given = step.episode, step.state, step.action, format_number(step.reward, 6), step.next_state
            rows.append((*given, *(following[:1] if needs_next_action else []), answer))
        yield from pages.table(columns, rows, blanks=[] if self.solved else [len(columns) - 1])
        if self.solved:
            final = flatten_table(self.worked.q).items()
            found = (f"Q({s}, {a}) = {format_number(q)}".replace(" ", "\u00a0") for (s, a), q in final)
            yield from pages.paragraph(f"In the end: {'; '.join(found)}.", bold=True)

    def _starting_q(self) -> list[PageBlock]:
        q = self.assignment.q
        actions = list(dict.fromkeys(action for row in q.values() for action in row))
        if len(actions) > _MAX_SUMS:
            listed = (", ".join(f"{action}: {format_number(row[action], 6)}" for action in row) for row in q.values())
            return pages.table(("s", "Starting Q(s, a)"), list(zip(q, listed, strict=True)))
        rows = [(state, *(format_number(row[a], 6) if a in row else "" for a in actions)) for state, row in q.items()]
        return pages.table(("Starting Q", *actions), rows)

    def _policy(self) -> Iterator[PageBlock]:
        yield from self._question("An optimal policy")
        ties = "Where several tie, any of them will do."
        yield from _lead_in(f"Give a best action for each state that offers a choice. {ties}")
        if not self.solved:
            yield self._picture(blank_board(self.problem), 300)
            return
        yield self._picture(solved_board(self.problem), 360)
        if len(self.worked.decision_states) <= MAX_ASKED_WHOLE:
            rows = [self._best(name) for name in self.worked.decision_states]
            yield from pages.table(("s", "Best actions", "V*(s)"), rows)

    def _best(self, name: str) -> tuple[str, str, str]:
        state, exact = self.mdp.state_named(name), self.problem.exact
        best = [self.mdp.action_name(pair) for pair in self.mdp.pairs(state) if exact.best[pair]]
        return name, shortened_list(best, _MAX_TIES), format_number(exact.values[state])

    def _picture(self, board: Board, tallest: float, caption: str = "") -> PageBlock:
        return pages.picture(board_figure(board, [caption] if caption else ()), tallest)


def _lead_in(text: str) -> list[PageBlock]:
    return pages.keep_together(pages.paragraph(text))


def _rule(explanation: Explanation) -> PageBlock:
    assert explanation.equation is not None
    return replace(pages.formula(explanation.equation.symbols({})), joined=True)
