"""Seeded variants of an assignment. Each is solvable, has answers of its own, and is about as hard as the others."""

from bisect import insort
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from random import Random
from statistics import median_low
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import NONE
from rlsim.assignments.assignment import MAX_TRANSITIONS, Assignment, QuestionName, matches
from rlsim.assignments.questions.catalogue import QUESTIONS, set_question, with_questions
from rlsim.assignments.questions.policies import close_calls, decision_states
from rlsim.assignments.questions.question import Question, QuestionContext, round_off_noise
from rlsim.assignments.random_worlds import randomize_world, with_fixed_means
from rlsim.core.arrays import Flags, Ints
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability, Subject
from rlsim.mdp.look_ahead import look_ahead
from rlsim.mdp.policies import greedy_actions
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.tabular.typed_experience import experience_steps
from rlsim.worlds.world import policy_of

MAX_STATES = 2_500

_MAX_TRIES = 300
_TRIES_FOR_NO_FLAW = 25  # after these, the candidate with the least flaws is taken
_MAX_DRAWN = 60  # candidates for which all the questions are drawn
_SAMPLED = 9  # candidates that show what is usual for a world
_MAX_SWEEPS_COUNTED = 60
_EFFORT_FACTOR = 1.5


@dataclass(frozen=True, eq=False)
class Worksheet:
    variant: int  # 0 where there are no variants
    assignment: Assignment  # as it is on this world: typed transitions pay this variant's rewards
    problem: CompiledWorld
    questions: Mapping[QuestionName, Question]

    @property
    def uses_world(self) -> bool:
        return any(QUESTIONS[name].needs for name in self.questions)


class _Difficulty(NamedTuple):
    sizes: dict[QuestionName, int]  # the number of entries in each question
    close_calls: int  # states whose best action cannot be settled by hand
    effort: int  # the sweeps that value iteration takes to find the optimal policy
    guessable: dict[QuestionName, float]


def solve_variants(subject: Subject, assignment: Assignment) -> Iterator[Worksheet]:
    """Each variant with its worked answers. Variant n does not depend on how many are asked for."""
    assignment = with_questions(assignment, subject)
    if len(assignment.experience) > MAX_TRANSITIONS:
        raise InputError(f"a worksheet has at most {MAX_TRANSITIONS} transitions, not {len(assignment.experience):,}.")
    subject, random = _for_students(subject, assignment), Random(assignment.seed)
    original = _worksheet(CompiledWorld(with_fixed_means(subject, random)), assignment, 0, random, {})
    if not assignment.variants:
        yield original
        return
    if original.uses_world and not np.isfinite(original.problem.exact.values).all():
        raise InputError("some of this world's values are infinite, and a variant's must be finite. Lower its gamma.")
    sample = []
    for candidate in islice(_candidates(subject, original, 0), _SAMPLED):
        with suppress(InputError):
            sample.append(_worksheet(*candidate, {}))
    usual, earlier = _usual(list(map(_difficulty, sample or [original]))), list[Worksheet]()
    for variant in range(1, assignment.variants + 1):
        if not (sheet := _fairest(_candidates(subject, original, variant), usual, earlier)):
            raise InputError(
                f"this world gave only {variant - 1} solvable variants with different answers, not "
                f"{assignment.variants}. Ask for fewer, type fewer transitions, or give it more states and rewards."
            )
        earlier.append(sheet)
        yield sheet


def _for_students(subject: Subject, assignment: Assignment) -> Subject:
    """The world to hand out. A painted policy may be the answer, so it is removed unless the sheet evaluates it."""
    for name in assignment.questions or ():
        if not subject.has(QUESTIONS[name].needs):
            raise InputError(f"the question {name} needs a world with an exact answer, which this one lacks.")
    if not subject.has(Capability.TABLE):
        return subject
    if (mdp := CompiledWorld(subject).mdp).unshaped:
        raise InputError("a worksheet cannot state a world's reward shaping. Set shaping to none.")
    if (states := mdp.state_count) > MAX_STATES:
        raise InputError(f"a worksheet's world has at most {MAX_STATES:,} states, not {states:,}. Make it smaller.")
    evaluated = (
        "values" in (assignment.questions or ()) and assignment.sweeps and assignment.planner == "policy-evaluation"
    )
    return subject.changed(policy=policy_of(subject) if evaluated else {}, judgements=(), changes=(), opens_with=None)


def _worksheet(
    problem: CompiledWorld, assignment: Assignment, variant: int, random: Random, sizes: Mapping[QuestionName, int]
) -> Worksheet:
    left_out = {
        "values": lambda: not assignment.sweeps,
        "q": lambda: not (assignment.transitions or assignment.experience),
        "policy": lambda: not decision_states(problem.mdp),
    }
    names = [name for name in assignment.questions or () if not left_out.get(name, bool)()]
    if not names:
        raise InputError("there is nothing to ask. Choose other questions, or give some sweeps or transitions.")
    questions = {
        name: set_question(name, QuestionContext(problem, assignment, random, sizes.get(name))) for name in names
    }
    return Worksheet(variant, assignment, problem, questions)


_Candidate = tuple[CompiledWorld, Assignment, int, Random]


def _candidates(subject: Subject, original: Worksheet, variant: int) -> Iterator[_Candidate]:
    assignment, name = original.assignment, f"{subject.name or 'World'}, variant {variant}"
    kept = {name for step in assignment.experience for name in (step.state, step.next_state)}
    random = Random(f"{assignment.seed}/{variant}")
    for _ in range(_MAX_TRIES):
        with suppress(InputError):  # a fault, rewards with no total, or a typed step that cannot happen there
            problem = CompiledWorld(randomize_world(subject, random, kept).changed(name=name))
            if not original.uses_world:
                yield problem, assignment, variant, random
            elif _is_as_solvable(problem, original.problem):
                yield problem, _adapted(assignment, original.problem.mdp, problem.mdp), variant, random


def _fairest(candidates: Iterator[_Candidate], usual: _Difficulty, earlier: Sequence[Worksheet]) -> Worksheet | None:
    """The best candidate that has the usual total of marks, and whose answers cannot be copied from an earlier one."""
    for problem, assignment, variant, random in islice(_best_first(candidates, usual, earlier), _MAX_DRAWN):
        with suppress(InputError):
            sheet = _worksheet(problem, assignment, variant, random, usual.sizes)
            # A small world has few policies or returns to go round, so those may repeat where other answers differ.
            copied = _copyable(sheet.questions, earlier, assignment.tolerance)
            sizes = {name: len(question.entries) for name, question in sheet.questions.items()}
            if sizes == usual.sizes and not copied & {"values", "q"} and copied != set(sizes):
                return sheet
    return None


def _best_first(
    candidates: Iterator[_Candidate], usual: _Difficulty, earlier: Sequence[Worksheet]
) -> Iterator[_Candidate]:
    """A candidate with no flaw comes at once. The others wait, the longest if a best action is too close to call, or
    if one action is best everywhere."""
    waiting: list[tuple[tuple[int, ...], _Candidate]] = []
    useless: list[Subject] = []  # a small world comes up with the same few again and again
    for tries, candidate in enumerate(candidates, 1):
        with suppress(InputError):
            if (subject := candidate[0].subject) in useless:
                continue
            if (flaws := _flaws(candidate, usual, earlier)) is None:
                useless.append(subject)
            else:
                insort(waiting, (flaws, candidate), key=itemgetter(0))
        while waiting and (not any(least := waiting[0][0]) or tries >= _TRIES_FOR_NO_FLAW * (5 if least[0] else 1)):
            yield waiting.pop(0)[1]
    yield from map(itemgetter(1), waiting)


def _flaws(candidate: _Candidate, usual: _Difficulty, earlier: Sequence[Worksheet]) -> tuple[int, ...] | None:
    """What is amiss in the questions that the world alone decides, the worst first. None if it cannot be used."""
    problem, assignment, _, random = candidate
    close, effort = _policy_difficulty(problem, assignment) if "policy" in usual.sizes else (0, 0)
    is_uneven = not usual.effort / _EFFORT_FACTOR - 1 <= effort <= usual.effort * _EFFORT_FACTOR + 1
    questions = {
        name: set_question(name, QuestionContext(problem, assignment, random, size))
        for name, size in usual.sizes.items()
        if QUESTIONS[name].draws == 1
    }
    copied = _copyable(questions, earlier, assignment.tolerance)
    if "values" in copied or any(len(each.entries) != usual.sizes[name] for name, each in questions.items()):
        return None
    shares = {name: each.guessable_share(assignment.tolerance) for name, each in questions.items()}
    guessable = sum(share > max(usual.guessable[name], 0.5) for name, share in shares.items())
    is_free = shares.get("policy") == 1 and usual.sizes["policy"] > 1
    return max(0, close - usual.close_calls) + is_free, is_uneven, guessable, len(copied)


def _difficulty(sheet: Worksheet) -> _Difficulty:
    close, effort = _policy_difficulty(sheet.problem, sheet.assignment) if "policy" in sheet.questions else (0, 0)
    sizes = {name: len(question.entries) for name, question in sheet.questions.items()}
    guessable = {name: each.guessable_share(sheet.assignment.tolerance) for name, each in sheet.questions.items()}
    return _Difficulty(sizes, close, effort, guessable)


def _usual(sample: Sequence[_Difficulty]) -> _Difficulty:
    return _Difficulty(
        {name: median_low(each.sizes[name] for each in sample) for name in sample[0].sizes},
        min(each.close_calls for each in sample),
        median_low(each.effort for each in sample),
        {name: sorted(each.guessable[name] for each in sample)[len(sample) // 3] for name in sample[0].sizes},
    )


def _policy_difficulty(problem: CompiledWorld, assignment: Assignment) -> tuple[int, int]:
    mdp, exact, sweeps = problem.mdp, problem.exact, 1
    q = look_ahead(mdp, np.zeros(mdp.state_count))
    while sweeps < _MAX_SWEEPS_COUNTED and (greedy_actions(mdp, q, 1e-9) & ~exact.best).any():
        q, sweeps = look_ahead(mdp, mdp.per_state(np.maximum, q)), sweeps + 1
    return int(close_calls(mdp, exact, assignment.tolerance).sum()), sweeps


def _copyable(
    questions: Mapping[QuestionName, Question], earlier: Sequence[Worksheet], tolerance: float
) -> set[QuestionName]:
    """The questions in which an earlier variant's answers would get full marks, with 0 for any that they lack."""

    def is_same(own: Question, other: Question) -> bool:
        theirs = {entry.path: entry.answer for entry in other.entries}
        return all(matches(theirs.get(entry.path, 0.0), entry.answer, tolerance) for entry in own.entries)

    return {name for name, own in questions.items() if any(is_same(own, each.questions[name]) for each in earlier)}


def _adapted(assignment: Assignment, original: MDP, mdp: MDP) -> Assignment:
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


def _is_as_solvable(problem: CompiledWorld, original: CompiledWorld) -> bool:
    """Whether its values are finite, and it has no more unreachable states or dead ends than the original."""
    connected = np.less_equal(_cut_off(problem.mdp), _cut_off(original.mdp)).all()
    return bool(connected and np.isfinite(problem.exact.values).all())


def _cut_off(mdp: MDP) -> tuple[int, int]:
    table = mdp.table
    source = np.repeat(mdp.state_of, mdp.outcome_counts)
    ending = ~mdp.live
    ending[source[table.ends]] = True
    return _unreached(mdp.start > 0, source, table.next_state), _unreached(ending, table.next_state, source)


def _unreached(reached: Flags, tails: Ints, heads: Ints) -> int:
    while len(fresh := heads[reached[tails] & ~reached[heads]]):
        reached[fresh] = True
    return int((~reached).sum())
