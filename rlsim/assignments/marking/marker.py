"""Marking the answers to one variant."""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from rlsim.assignments.answer_forms import question_list
from rlsim.assignments.assignment import Answer, Assignment, Entry, QuestionName, VariantAnswers, matches
from rlsim.assignments.marking.reading import AnswerReader, QuestionReading
from rlsim.assignments.questions.policies import decision_states, policy_question
from rlsim.assignments.questions.question import EntryPath, QuestionContext, scored_entries
from rlsim.core.errors import InputError, error_location
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.policies import named_choice
from rlsim.runs.compiled_world import CompiledWorld

# These keys do not change a world's table.
_HARMLESS_KEYS = {"policy", "name", "topic", "positions", "label_offsets", "judgements", "opens_with"}
_ENDLESS_LOOP = "actions that each tie for best, but together go round for ever without collecting the reward"


class MarkedEntry(NamedTuple):
    entry: Entry
    given: Answer | str | None  # text if it could not be read, and None if it was left blank
    right: bool
    mistake: str = ""  # the usual mistake that gives the same answer


@dataclass(frozen=True)
class MarkedQuestion:
    entries: Sequence[MarkedEntry]
    answered: bool
    columns: Mapping[str, Any]  # what an optimal policy adds to the marks
    scored: Set[EntryPath]  # the entries that carry a mark

    @property
    def score(self) -> int:
        return sum(each.right for each in self.entries if each.entry.path in self.scored)

    @property
    def right(self) -> int:
        return sum(each.right for each in self.entries)


class VariantMarker:
    """Its world is compiled and solved once, when it is first needed."""

    def __init__(self, answers: VariantAnswers, assignment: Assignment, key: str | Path) -> None:
        self._answers, self._assignment, self._place = answers, assignment, f"{key}, variant {answers.variant}"
        self.variant = answers.variant

    @cached_property
    def _world(self) -> CompiledWorld:
        with error_location(self._place):
            return CompiledWorld(subject_from_data(self._answers.world))

    @cached_property
    def asked(self) -> dict[QuestionName, Sequence[Entry]]:
        """The entries of each question, in the order of the sheet."""
        names, world = self._assignment.questions or (), self._world
        entries: dict[QuestionName, Sequence[Entry]] = dict(self._answers.entries)
        with error_location(self._place):
            if "policy" in names and decision_states(world.mdp):
                entries["policy"] = policy_question(QuestionContext(world, self._assignment, Random())).entries
        return {name: entries[name] for name in names if entries.get(name)}

    @cached_property
    def _scored(self) -> dict[QuestionName, set[EntryPath]]:
        return {name: {entry.path for entry in scored_entries(entries)} for name, entries in self.asked.items()}

    @property
    def out_of(self) -> int:
        return sum(map(len, self._scored.values()))

    @cached_property
    def reader(self) -> AnswerReader:
        return AnswerReader(question_list(self._assignment, self.variant, {}, self.asked), self._world)

    def mark(self, readings: Mapping[QuestionName, QuestionReading]) -> dict[QuestionName, MarkedQuestion]:
        marked = {}
        for name, entries in self.asked.items():
            reading = readings.get(name, QuestionReading())
            each = [self._mark_entry(entry, reading) for entry in entries]
            answered = bool(reading.answers or reading.unreadable)
            is_policy = name == "policy" and answered
            each, columns = self._judge_policy(each, reading) if is_policy else (each, {})
            marked[name] = MarkedQuestion(each, answered, columns, self._scored[name])
        return marked

    def is_altered(self, theirs: Any) -> bool:
        """Whether the world in a submission differs from the one that was set, in a way that changes its table."""
        if not isinstance(theirs, dict):
            return False
        own = subject_data(self._world.subject)
        with suppress(InputError):  # an earlier rlsim may have written the same world with other keys
            theirs = theirs if theirs == own else subject_data(subject_from_data(theirs))
        return any(own.get(key) != theirs.get(key) for key in (own.keys() | theirs.keys()) - _HARMLESS_KEYS)

    def _mark_entry(self, entry: Entry, reading: QuestionReading) -> MarkedEntry:
        tolerance = self._assignment.tolerance
        if (given := reading.answers.get(entry.path)) is None:
            return MarkedEntry(entry, reading.unreadable.get(entry.path), False)
        if matches(given, entry.answer, tolerance):
            return MarkedEntry(entry, given, True)
        mistakes = [name for name, wrong in entry.mistakes.items() if matches(given, wrong, tolerance)]
        if isinstance(given, float) and matches(-given, entry.answer, tolerance):
            mistakes.append("the wrong sign")
        return MarkedEntry(entry, given, False, ", or ".join(mistakes[:2]))

    def _judge_policy(
        self, entries: list[MarkedEntry], reading: QuestionReading
    ) -> tuple[list[MarkedEntry], dict[str, Any]]:
        """Judge the policy as a whole. A state with no answer counts as one mistake, and leaves it with no value."""
        mdp, exact = self._world.mdp, self._world.exact
        missing = [each.entry.path[0] for each in entries if each.entry.path not in reading.weights]
        policy = {name: named_choice(mdp, exact.policy, mdp.state_named(name)) for name in missing}
        policy |= {name: weights for (name,), weights in reading.weights.items()}
        judged = check_optimality(mdp, self._world.policy(policy), exact)
        looping = {(mdp.states[mistake.state],) for mistake in judged.mistakes if exact.best[mistake.pair]}
        entries = [
            each._replace(right=False, mistake=_ENDLESS_LOOP) if each.right and each.entry.path in looping else each
            for each in entries
        ]
        at_fault = {mdp.states[mistake.state] for mistake in judged.mistakes} | set(missing)
        columns: dict[str, Any] = {"optimal": not at_fault, "mistakes": len(at_fault)}
        if not missing:
            columns |= {"optimal_from_start": judged.optimal_from_start, "start_value": judged.start_value}
        return entries, columns
