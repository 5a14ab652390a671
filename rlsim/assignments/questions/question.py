"""A question on a worksheet, and what is needed to set one."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from rlsim.assignments.assignment import Assignment, Entry, matches
from rlsim.core.errors import InputError
from rlsim.core.explanation import TextTable, format_factor, format_number
from rlsim.core.rounding import significant
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.snapshot import Snapshot

# Mistakes are named so as to complete "That is what you get with …".
NO_DISCOUNT = "a forgotten discount"
NO_UPDATE = "no update at all"

MAX_SCORED_CHOICES = 12

EntryPath = tuple[str, ...]  # the keys that lead to an answer in the JSON form, such as a state and an action
Numbers = Mapping[EntryPath, float]


@dataclass(frozen=True, eq=False)
class Question:
    title: str
    text: str
    entries: Sequence[Entry]
    formulas: Sequence[str] = ()  # in LaTeX
    givens: Sequence[TextTable] = ()
    earlier_sweeps: Sequence[TextTable] = ()  # their working, which is not handed in
    shows_policy: bool = False  # the sheet draws the policy that is painted on the world
    ends_at: Snapshot | None = None  # a run for the key to draw

    def guessable_share(self, tolerance: float) -> float:
        """The most that one answer scores, if it is written in every slot."""
        guesses: Counter[object] = Counter()
        for entry in (scored := scored_entries(self.entries)):
            guesses.update(entry.answer if isinstance(entry.answer, tuple) else [round(entry.answer / tolerance / 2)])
        return max(guesses.values()) / len(scored)

    def weaknesses(self, tolerance: float) -> int:
        """The entries that are right with no work or repeat another, and the usual mistakes that would cost nothing."""
        free = sum(
            any(matches(lazy, entry.answer, tolerance) for lazy in (0.0, entry.mistakes.get(NO_UPDATE, 0.0)))
            for entry in self.entries
        )
        mistakes = [(name, given, entry.answer) for entry in self.entries for name, given in entry.mistakes.items()]
        caught = {name for name, given, right in mistakes if not matches(given, right, 2 * tolerance)}
        numbers = [entry.answer for entry in self.entries if not entry.actions]
        return free + len(numbers) - len(set(numbers)) + len({name for name, *_ in mistakes} - caught)


@dataclass(frozen=True, eq=False)
class QuestionContext:
    problem: CompiledWorld
    assignment: Assignment
    random: Random
    size: int | None = None  # the number of entries that the question has in every variant

    @property
    def mdp(self) -> MDP:
        return self.problem.mdp

    @property
    def digits(self) -> int:
        return digits_for(self.assignment.tolerance)

    def number(self, value: float) -> str:
        return printed_number(value, self.assignment.tolerance)

    def factor(self, value: float) -> str:
        """A number that follows an operator."""
        return format_factor(value, self.digits)

    def round_number(self) -> float:
        """A starting value that is easy to work with, on the scale of the world's rewards."""
        unit = 0.1 if abs(self.mdp.table.reward).max() < 2 else 1
        return round_off_noise(unit * self.random.randint(-4, 9))

    def discount_mistake(self, work: Callable[[], Numbers]) -> dict[str, Numbers]:
        """What `work` gives, as the result of a forgotten discount. With γ = 1 there is none to forget."""
        return {NO_DISCOUNT: work()} if self.mdp.gamma < 1 else {}


def scored_entries(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Those that carry a mark. In a large world one action is best in most states, so of many choices only some
    count, and they are picked to have different answers."""
    left = [(entry, entry.answer) for entry in entries if isinstance(entry.answer, tuple)]
    if len(left) < len(entries) or len(left) <= MAX_SCORED_CHOICES:
        return entries
    Random(0).shuffle(left)
    picked, times = [], Counter[str]()
    for _ in range(MAX_SCORED_CHOICES):
        commonness = [(max(times[action] for action in best), len(best)) for _, best in left]
        entry, best = left.pop(commonness.index(min(commonness)))
        picked.append(entry)
        times.update(best)
    return picked


def number_entries(
    label: str, answers: Numbers, working: Mapping[EntryPath, Sequence[str]], mistakes: Mapping[str, Numbers]
) -> list[Entry]:
    """An entry for each answer. `label` is a pattern such as "V({})", which is filled in with its path."""
    if not all(abs(value) < 1e100 for value in answers.values()):
        raise InputError("the values grow too large to work with. Use smaller rewards and starting values.")
    return [
        Entry(
            path=path,
            label=label.format(*path),
            answer=round_off_noise(value),
            working=tuple(working[path]),
            mistakes={
                name: table[path] for name, table in mistakes.items() if math.isfinite(table.get(path, math.nan))
            },
        )
        for path, value in answers.items()
    ]


def digits_for(tolerance: float) -> int:
    """Enough decimals for a printed number to be well within the tolerance."""
    return min(15, max(3, math.ceil(1 - math.log10(tolerance) - 1e-9)))


def printed_number(value: float, tolerance: float) -> str:
    return format_number(value, digits_for(tolerance) if abs(value) < 1e9 else 17)


def given_number(value: float) -> str:
    """A number that the sheet gives, which must not be rounded."""
    return format_number(value, 10)


def text_table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> TextTable:
    return TextTable(tuple(columns), tuple(map(tuple, rows)))


def round_off_noise(value: float) -> float:
    """Round away floating-point error, so that 0.30000000000000004 becomes 0.3."""
    return significant(value, 12)
