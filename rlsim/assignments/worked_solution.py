"""The answers to one worksheet. They come from real runs, so the working shown is what the updates recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

import numpy as np

from rlsim.algorithms.engine.agent import NONE
from rlsim.assignments.assignment import MAX_TRANSITIONS, ActionValues, Assignment, Values
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.initial_conditions import sweep_order
from rlsim.runs.options import RunOptions, TypedTransition
from rlsim.runs.run_to_end import run_to_end
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import AgentMove, Snapshot
from rlsim.runs.start import start_run
from rlsim.runs.tabular.typed_experience import experience_steps

MAX_ASKED_WHOLE, SAMPLE_ASKED = 64, 12  # states: of a larger world, only a sample is asked
_END = "end"  # the next state of an exit or a pull
_WALK_STEPS = 250  # steps, from which the transitions are taken


@dataclass(frozen=True, eq=False)
class WorkedSweeps:
    asked: Sequence[int]  # states, in the sweep's order
    backups: Sequence[Sequence[Explanation]]  # for each sweep, those of the asked states
    after: Sequence[Snapshot]  # each sweep


@dataclass(frozen=True, eq=False)
class WorkedUpdates:
    explanations: Sequence[Explanation]  # one for each transition
    after: Snapshot


@dataclass(frozen=True, eq=False)
class WorkedSolution:
    variant: int  # 0 where there are no variants
    assignment: Assignment  # as it is on this world: with its own transitions and starting tables
    problem: CompiledWorld
    sweeps: WorkedSweeps | None
    updates: WorkedUpdates | None

    @property
    def values(self) -> Values:
        if self.sweeps is None or (tables := self.sweeps.after[-1].tables) is None:
            return {}
        return {self.problem.mdp.states[state]: float(tables.values[state]) for state in self.sweeps.asked}

    @property
    def q(self) -> ActionValues:
        q: ActionValues = {}
        explanations = self.updates.explanations if self.updates else ()
        for step, working in zip(self.assignment.experience, explanations, strict=True):
            assert working.equation is not None
            q.setdefault(step.state, {})[step.action] = float(working.equation.result.value)
        return q

    @property
    def decision_states(self) -> list[str]:
        """The states for which a policy must give an action."""
        mdp = self.problem.mdp
        return [mdp.states[state] for state in np.flatnonzero(mdp.action_counts > 1).tolist()]


def solve_assignment(problem: CompiledWorld, assignment: Assignment, variant: int, random: Random) -> WorkedSolution:
    if len(assignment.experience) > MAX_TRANSITIONS:
        raise InputError(f"a worksheet has at most {MAX_TRANSITIONS} transitions, not {len(assignment.experience):,}.")
    if assignment.transitions and not assignment.experience:
        steps = _drawn_transitions(problem, assignment.transitions, random)
        assignment = assignment.changed(experience=steps, q=assignment.q or _drawn_table(problem, steps, random))
    sweeps = _sweep(problem, assignment, random) if assignment.sweeps else None
    updates = _update(problem, assignment) if assignment.experience else None
    return WorkedSolution(variant, assignment, problem, sweeps, updates)


def adapt_to_variant(assignment: Assignment, original: MDP, mdp: MDP) -> Assignment:
    """Adapt typed steps and tables to a variant. Raises an `InputError` if a typed step cannot happen there."""
    live = {name for name, is_live in zip(mdp.states, mdp.live.tolist(), strict=True) if is_live}
    steps = []
    before, after = (experience_steps(each, assignment.experience)["outcome"].tolist() for each in (original, mdp))
    for step, old, new in zip(assignment.experience, before, after, strict=True):
        if new == NONE != old:
            raise InputError(f"{step.action!r} in {step.state!r} no longer leads to {step.next_state!r}.")
        change = 0 if old == NONE else mdp.table.reward[new] - original.table.reward[old]
        steps.append(step.changed(reward=round_off_noise(step.reward + change)))
    return assignment.changed(
        experience=steps,
        order=[name for name in assignment.order if name in live],
        values={name: value for name, value in assignment.values.items() if name in live},
        q={name: row for name, row in assignment.q.items() if name in live},
    )


def round_off_noise(value: float) -> float:
    """Round away floating-point error, so that 0.30000000000000004 becomes 0.3."""
    return float(f"{value:.12g}")


def _sweep(problem: CompiledWorld, assignment: Assignment, random: Random) -> WorkedSweeps:
    # With a threshold of 0 it makes every sweep that is asked for, even where nothing changes any more.
    text = f"{assignment.planner}:sweep={assignment.sweep},theta=0"
    options = RunOptions(algorithms=(text,), policy="painted", values=assignment.values, order=assignment.order)
    run, order = start_run(RunSetup(problem, options)), sweep_order(problem.mdp, options).tolist()
    places = list(range(len(order)))
    if len(order) > MAX_ASKED_WHOLE:
        places = _sample_places(RunSetup(problem, options), order, assignment.sweeps, random)
    backups, after = [], []
    for sweep in range(assignment.sweeps):
        working = []
        for place in places:
            run.advance(RunLimit(ticks=sweep * len(order) + place + 1), Breakpoints())
            working.append(_explained(run.snapshot()))
        run.advance(RunLimit(sweeps=sweep + 1), Breakpoints())
        backups.append(working)
        after.append(run.snapshot())
    return WorkedSweeps([order[place] for place in places], backups, after)


def _sample_places(setup: RunSetup, order: list[int], sweeps: int, random: Random) -> list[int]:
    """Positions in the sweep order to ask about. Distinct values are preferred, since most states share one."""
    tables = run_to_end(setup, RunLimit(sweeps=sweeps)).tables
    assert tables is not None
    shuffled = random.sample(range(len(order)), len(order))
    distinct = {round(float(tables.values[order[place]]), 6): place for place in shuffled}
    return sorted(list(dict.fromkeys([*distinct.values(), *shuffled]))[:SAMPLE_ASKED])


def _update(problem: CompiledWorld, assignment: Assignment) -> WorkedUpdates:
    text = f"{assignment.learner}:alpha={assignment.alpha!r}"
    options = RunOptions(algorithms=(text,), experience=assignment.experience, q=assignment.q, seed=assignment.seed)
    run, working = start_run(RunSetup(problem, options), measured=False), []
    for step in range(len(assignment.experience)):
        run.advance(RunLimit(ticks=step + 1), Breakpoints())
        working.append(_explained(run.snapshot()))
    return WorkedUpdates(working, run.snapshot())


def _explained(snapshot: Snapshot) -> Explanation:
    if snapshot.explanation is None or snapshot.explanation.equation is None:
        raise InputError("the values grow too large to work with. Use smaller rewards and starting values.")
    return snapshot.explanation


def _drawn_transitions(problem: CompiledWorld, length: int, random: Random) -> list[TypedTransition]:
    """The last steps of a random agent's first long enough episode, which are likely to include a reward."""
    options = RunOptions(algorithms=("q-learning:epsilon=1",), seed=random.getrandbits(32))
    moves = run_to_end(RunSetup(problem, options), RunLimit(steps=_WALK_STEPS)).moves
    last = next((move.step for move in moves if move.terminated and move.step >= length - 1), length - 1)
    taken = moves[last + 1 - length : last + 1]
    numbers = dict(zip(dict.fromkeys(move.episode for move in taken), count(1), strict=False))
    return [_typed(problem.mdp, move, numbers[move.episode]) for move in taken]


def _typed(mdp: MDP, move: AgentMove, episode: int) -> TypedTransition:
    goes_nowhere = move.terminated and mdp.live[move.next_state] and mdp.states.find(_END) is None
    return TypedTransition(
        episode=str(episode),
        state=mdp.states[move.state],
        action=mdp.action_name(move.pair),
        reward=round(move.reward, 1) if mdp.table.spread[move.outcome] else move.reward,
        next_state=_END if goes_nowhere else mdp.states[move.next_state],
    )


def _drawn_table(problem: CompiledWorld, steps: Sequence[TypedTransition], random: Random) -> ActionValues:
    """Round starting values of Q for the visited states. With zeros, most updates would be trivial."""
    mdp = problem.mdp
    unit = 0.1 if np.abs(mdp.table.reward).max() < 2 else 1
    names = dict.fromkeys(name for step in steps for name in (step.state, step.next_state))
    states = [state for state in map(mdp.states.find, names) if state is not None and mdp.live[state]]
    taken = {(step.state, step.action) for step in steps}
    return {
        mdp.states[state]: {
            action: round_off_noise(unit * random.randint(-4, 9))
            for place, action in enumerate(mdp.actions_of(state))
            if place < 4 or (mdp.states[state], action) in taken
        }
        for state in states
    }
