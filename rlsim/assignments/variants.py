"""Seeded variants of an assignment's world. Each is solvable, and has answers that differ from the others'."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import cast

import numpy as np

from rlsim.assignments.assignment import ActionValues, Assignment, Values, wrong_entries
from rlsim.assignments.random_worlds import randomize_world, with_fixed_means
from rlsim.assignments.worked_solution import WorkedSolution, adapt_to_variant, solve_assignment
from rlsim.core.arrays import Flags, Ints
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.world import WorldSpec, policy_of

MAX_STATES = 2_500

_MAX_TRIES = 300
_TRIES_FOR_A_POLICY = 12  # a bandit of three arms has only three optimal policies to go round

AnswerTables = tuple[Values, ActionValues]


def solve_variants(subject: Subject, assignment: Assignment) -> Iterator[WorkedSolution]:
    """The worked solution of each variant. Variant n does not depend on how many are asked for."""
    world = _for_students(subject, assignment)
    fixed = CompiledWorld(with_fixed_means(world, Random(assignment.seed)))
    original = solve_assignment(fixed, assignment, 0, Random(assignment.seed))
    if not np.isfinite(original.problem.exact.values).all() and assignment.variants:
        raise InputError("some of this world's values are infinite, and a variant's must be finite. Lower its gamma.")
    if not (original.sweeps or original.updates or original.decision_states):
        raise InputError("there is nothing to ask: no state offers a choice. Give some sweeps or transitions.")
    if not assignment.variants:
        yield original
    policies: set[frozenset[tuple[str, str]]] = set()
    earlier: list[AnswerTables] = []
    for variant in range(1, assignment.variants + 1):
        for tries, each in _candidates(world, original.problem, assignment, variant):
            policy = _best_actions(each.problem)
            if (policy not in policies or _may_share_policy(each, tries)) and _is_new(each, earlier):
                break
        else:
            raise InputError(
                f"this world gave only {variant - 1} solvable variants with different answers, not "
                f"{assignment.variants}. Ask for fewer, type fewer transitions, or give it more states and rewards."
            )
        policies.add(policy)
        earlier.append((each.values, each.q))
        yield each


def _for_students(subject: Subject, assignment: Assignment) -> WorldSpec:
    """The world to hand out. A painted policy may be the answer, so it is removed unless the sheet evaluates it."""
    states = CompiledWorld(subject).mdp.state_count
    if states > MAX_STATES:
        raise InputError(f"a worksheet's world has at most {MAX_STATES:,} states, not {states:,}. Make it smaller.")
    evaluated = assignment.sweeps and assignment.planner == "policy-evaluation"
    return cast(WorldSpec, subject).changed(
        policy=policy_of(subject) if evaluated else {}, judgements=(), opens_with=None
    )


def _candidates(
    world: WorldSpec, original: CompiledWorld, assignment: Assignment, variant: int
) -> Iterator[tuple[int, WorkedSolution]]:
    kept = {name for step in assignment.experience for name in (step.state, step.next_state)}
    random, name = Random(f"{assignment.seed}/{variant}"), f"{world.name or 'World'}, variant {variant}"
    for tries in range(_MAX_TRIES):
        with suppress(InputError):  # a fault, rewards with no total, or a typed step that cannot happen there
            problem = CompiledWorld(randomize_world(world, random, kept).changed(name=name))
            if _is_as_solvable(problem, original):
                adapted = adapt_to_variant(assignment, original.mdp, problem.mdp)
                yield tries, solve_assignment(problem, adapted, variant, random)


def _is_as_solvable(problem: CompiledWorld, original: CompiledWorld) -> bool:
    """Whether its values are finite, and it has no more unreachable states or dead ends than the original."""
    connected = np.less_equal(_cut_off(problem.mdp), _cut_off(original.mdp)).all()
    return bool(connected and np.isfinite(problem.exact.values).all())


def _cut_off(mdp: MDP) -> tuple[int, int]:
    table = mdp.table
    source = np.repeat(mdp.state_of, np.diff(table.first_outcome))
    ending = ~mdp.live
    ending[source[table.ends]] = True
    return _unreached(mdp.start > 0, source, table.next_state), _unreached(ending, table.next_state, source)


def _unreached(reached: Flags, tails: Ints, heads: Ints) -> int:
    while len(fresh := heads[reached[tails] & ~reached[heads]]):
        reached[fresh] = True
    return int((~reached).sum())


def _best_actions(problem: CompiledWorld) -> frozenset[tuple[str, str]]:
    mdp, best = problem.mdp, np.flatnonzero(problem.exact.best).tolist()
    return frozenset((mdp.states[mdp.state_of[pair]], mdp.action_name(pair)) for pair in best)


def _may_share_policy(each: WorkedSolution, tries: int) -> bool:
    """Whether a variant may repeat an earlier optimal policy, which needs other questions to tell them apart."""
    return bool(each.sweeps or each.updates) and (tries >= _TRIES_FOR_A_POLICY or not each.decision_states)


def _is_new(each: WorkedSolution, earlier: Sequence[AnswerTables]) -> bool:
    """Whether no table copied from an earlier variant would get full marks on this one, nor the other way round."""
    tolerance, mine = each.assignment.tolerance, (each.values, each.q)
    return all(
        wrong_entries(own, other, tolerance) and wrong_entries(other, own, tolerance)
        for theirs in earlier
        for own, other in zip(mine, theirs, strict=True)
        if own
    )
