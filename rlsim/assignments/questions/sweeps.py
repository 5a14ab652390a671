"""V after some sweeps of value iteration or of policy evaluation."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

import numpy as np

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.assignments.assignment import Assignment
from rlsim.assignments.questions.bellman import action_sums
from rlsim.assignments.questions.question import (
    Numbers,
    Question,
    QuestionContext,
    given_number,
    number_entries,
    text_table,
)
from rlsim.core.arrays import Floats
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.mdp.look_ahead import look_ahead
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.initial_conditions import initial_values, sweep_order
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start_run

MAX_ASKED = 12

_OVER_ACTIONS = {"value-iteration": r"\max_a", "policy-evaluation": r"\sum_a \pi(a \mid s)"}
_OTHER_SWEEP = {
    "synchronous": ("in-place", "sweeps in place, where synchronous ones were asked for"),
    "in-place": ("synchronous", "synchronous sweeps, where sweeps in place were asked for"),
}
_OTHER_PLANNER = {
    "value-iteration": ("policy-evaluation", "the mean over the actions in place of the best"),
    "policy-evaluation": ("value-iteration", "the best action in place of the policy's"),
}


def sweeps_question(context: QuestionContext) -> Question:
    mdp, assignment, count = context.mdp, context.assignment, context.assignment.sweeps
    options, snapshots = _options(assignment), _run(context.problem, assignment, count + 1)
    values = [initial_values(mdp, options, 0), *map(_values, snapshots)]
    order = sweep_order(mdp, options).tolist()
    asked = _states_to_ask(context, order, values[count])

    def of_asked(table: Floats) -> Numbers:
        return {(mdp.states[state],): float(table[state]) for state in asked}

    def mistaken(problem: CompiledWorld = context.problem, **changes: str) -> Numbers:
        return of_asked(_values(_run(problem, assignment.changed(**changes), count)[-1]))

    sweep, sweep_mistake = _OTHER_SWEEP[assignment.sweep]
    planner, planner_mistake = _OTHER_PLANNER[assignment.planner]
    mistakes = context.discount_mistake(lambda: mistaken(CompiledWorld(context.problem.subject.changed(gamma=1))))
    mistakes |= {sweep_mistake: mistaken(sweep=sweep), planner_mistake: mistaken(planner=planner)}
    mistakes |= {"one sweep too few": of_asked(values[count - 1]), "one sweep too many": of_asked(values[count + 1])}
    *earlier, last = (_working(context, asked, order, values[k], values[k + 1]) for k in range(count))
    tables = [
        text_table(
            ("State", "Working", "V"),
            ((mdp.states[s], "\n".join(lines[mdp.states[s],]), context.number(values[k][s])) for s in asked),
        )
        for k, lines in enumerate(earlier, 1)
    ]
    over_actions = _OVER_ACTIONS[assignment.planner]
    evaluates = assignment.planner == "policy-evaluation"
    policy = " The policy π is drawn below. Where it gives no action, all are equally likely." if evaluates else ""
    only_last = f" Hand in only the values after sweep {count}." if count > 1 else ""
    return Question(
        f"{ALGORITHMS[assignment.planner].title}: V after {count_phrase(count, 'sweep')}",
        f"{_start(assignment)} {_sweeping(context, order, len(asked))}{policy}{only_last}",
        number_entries("V({})", of_asked(values[count]), last, mistakes),
        [rf"V(s) \leftarrow {over_actions} \sum_{{s', r}} p(s', r \mid s, a) \, [r + \gamma V(s')]"],
        earlier_sweeps=tables,
        shows_policy=evaluates,
        ends_at=snapshots[count - 1],
    )


def _options(assignment: Assignment) -> RunOptions:
    # With a threshold of 0 it makes every sweep that is asked for, even where nothing changes any more.
    text = f"{assignment.planner}:sweep={assignment.sweep},theta=0"
    return RunOptions(algorithms=(text,), policy="painted", values=assignment.values, order=assignment.order)


def _run(problem: CompiledWorld, assignment: Assignment, sweeps: int) -> list[Snapshot]:
    run, snapshots = start_run(RunSetup(problem, _options(assignment))), []
    for sweep in range(1, sweeps + 1):
        run.advance(RunLimit(sweeps=sweep), Breakpoints())
        snapshots.append(run.snapshot())
    return snapshots


def _values(snapshot: Snapshot) -> Floats:
    assert snapshot.tables is not None
    return snapshot.tables.values


def _states_to_ask(context: QuestionContext, order: list[int], values: Floats) -> list[int]:
    """All the states of a small world, unless most are still 0. Otherwise a sample with many different answers."""
    tolerance = context.assignment.tolerance
    is_mostly_zero = np.mean(np.abs(values[order]) <= tolerance) > 0.5
    if len(order) <= MAX_ASKED and not is_mostly_zero and context.size in (None, len(order)):
        return order
    alike: dict[float, list[int]] = {}
    for state in context.random.sample(order, len(order)):
        alike.setdefault(np.round(values[state] / tolerance / 2), []).append(state)
    zeros = alike.pop(0, [])[:1]
    in_turn = [state for state in chain(*zip_longest(*alike.values(), zeros)) if state is not None]
    # Stop before the commonest answer would make up more than about a third of them.
    most = max(1, max(1, len(in_turn) - max(map(len, alike.values()), default=0)) // 2)
    fair = len(zeros) + sum(min(len(states), most) for states in alike.values())
    chosen = set(in_turn[: min(fair, context.size or MAX_ASKED)])
    return [state for state in order if state in chosen]


def _working(
    context: QuestionContext, asked: Iterable[int], order: list[int], before: Floats, after: Floats
) -> dict[tuple[str, ...], list[str]]:
    """The backups of one sweep."""
    mdp, assignment, working = context.mdp, context.assignment, dict[tuple[str, ...], list[str]]()
    policy = context.problem.policy("painted") if assignment.planner == "policy-evaluation" else None
    for state in asked:
        read, done = before.copy(), order[: order.index(state)] if assignment.sweep == "in-place" else []
        read[done] = after[done]
        q, pairs = look_ahead(mdp, read), [pair for pair in mdp.pairs(state) if policy is None or policy[pair]]
        lines = action_sums(context, pairs, read, q)
        if len(pairs) > 1:
            combined = "The highest" if policy is None else "Their mean under π"
            lines.append(f"{combined} is {context.number(after[state])}")
        working[mdp.states[state],] = lines
    return working


def _start(assignment: Assignment) -> str:
    given = "; ".join(f"V({name}) = {given_number(value)}" for name, value in assignment.values.items() if value)
    return f"Start from {given}, and 0 elsewhere." if given else "Start from V = 0 in every state."


def _sweeping(context: QuestionContext, order: Sequence[int], asked: int) -> str:
    sample = " Every state is swept, but only those in the table are asked for." if asked < len(order) else ""
    if context.assignment.sweep == "synchronous":
        return f"Sweeps are synchronous: each reads only the values of the sweep before.{sample}"
    named = context.assignment.order
    states = "; ".join(context.mdp.states[state] for state in order)
    if len(order) > 2 * MAX_ASKED:
        first = f"{'; '.join(named)}, then the others" if named else "the states"
        states = f"{first} in the order of the world file (a grid’s row by row)"
    return f"Sweeps are in place: a new value is used at once. Each takes, in this order: {states}.{sample}"
