"""A submission's answers, matched to the slots of one variant. What cannot be read costs only its own slot."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rlsim.assignments.assignment import Answer, QuestionList, QuestionName, Slot
from rlsim.assignments.marking.submission import Submission
from rlsim.assignments.questions.question import EntryPath
from rlsim.core.errors import InputError
from rlsim.files.formats.policy_file import parse_policy
from rlsim.files.name_matcher import MOVE_SIGNS, NameMatcher
from rlsim.files.number_parser import decimal_mark, parse_number
from rlsim.runs.compiled_world import CompiledWorld

_BLANKS = {"", "null", "none"}
_INITIALS = MOVE_SIGNS | dict(zip("urdlnesw", ["up", "right", "down", "left"] * 2, strict=True))
_MAX_DEPTH = 3


@dataclass
class QuestionReading:
    answers: dict[EntryPath, Answer] = field(default_factory=dict)
    weights: dict[EntryPath, dict[str, float]] = field(default_factory=dict)  # the probability of each chosen action
    unreadable: dict[EntryPath, str] = field(default_factory=dict)  # as they were typed
    unknown: list[str] = field(default_factory=list)  # names that are none of the world's


class AnswerReader:
    def __init__(self, questions: QuestionList, world: CompiledWorld) -> None:
        self.questions, self._world = questions, world
        self._by_path = {name: {slot.path: slot for slot in slots} for name, slots in questions.slots.items()}

    def read(self, submission: Submission) -> dict[QuestionName, QuestionReading]:
        """The questions for which the file holds anything."""
        parts = self._parts(submission)
        typed = {name: list(self._typed(name, parts.get(name), submission.labelled)) for name in self.questions.slots}
        for title in submission.labelled.keys() - typed.keys():  # a question whose name was changed or deleted
            for label, value in submission.labelled[title].items():
                fitting = [name for name in typed if _plain(label) in self._by_label[name]]
                name = fitting[0] if len(fitting) == 1 else next(iter(typed))
                slot = self._by_label[name][_plain(label)] if len(fitting) == 1 else f"{title} {label}".strip()
                typed[name].append((slot, value))
        mark = decimal_mark(value for found in typed.values() for _, value in found if isinstance(value, str))
        readings: dict[QuestionName, QuestionReading] = {}
        for name, found in typed.items():
            for slot, value in found:
                if value is not None and str(value).strip().lower() not in _BLANKS:
                    self._fill(readings.setdefault(name, QuestionReading()), name, slot, value, mark)
        return readings

    @cached_property
    def _matcher(self) -> NameMatcher:
        return NameMatcher(self._world.mdp)

    @cached_property
    def _by_label(self) -> dict[str, dict[str, Slot]]:
        return {name: {_plain(slot.label): slot for slot in slots} for name, slots in self.questions.slots.items()}

    def _parts(self, submission: Submission) -> dict[str, Any]:
        """An exported run holds V and Q, but they count only for the question about its own algorithm."""
        policy = submission.parts.get("policy")
        if drawing := json.dumps({"policy": policy}) if isinstance(policy, list) else submission.drawing:
            with suppress(InputError):
                return submission.parts | {"policy": parse_policy(drawing, self._world.mdp)}
            if submission.drawing:
                raise InputError("this is no answer file. Fill in the form that came with the worksheet.")
        if submission.algorithm is None:
            return submission.parts
        name = self.questions.algorithms.get(submission.algorithm, "")
        return {"policy": policy, name: submission.parts.get("q" if name == "q" else "values")}

    def _typed(
        self, name: QuestionName, part: Any, labelled: Mapping[str, Mapping[str, str]]
    ) -> Iterator[tuple[Slot | str, Any]]:
        """Each value with its slot, or else with the name that it was given under."""
        exact = {slot.label: slot for slot in self.questions.slots[name]} if name in labelled else {}
        for label, value in labelled.get(name, {}).items():
            yield exact.get(label) or self._by_label[name].get(_plain(label), label), value
        slots = self.questions.slots[name]
        if isinstance(part, list) and name in ("return", "linear") and len(part) == len(slots):
            yield from zip(slots, part, strict=True)
        else:
            yield from self._walk(name, (), part)

    def _walk(self, name: QuestionName, keys: EntryPath, value: Any) -> Iterator[tuple[Slot | str, Any]]:
        if keys and (slot := self._slot(name, keys)):
            yield slot, value
        elif isinstance(value, dict) and len(keys) < _MAX_DEPTH:
            for key, inner in value.items():
                yield from self._walk(name, (*keys, str(key)), inner)
        elif not (keys and self._is_in_world(keys)):  # a whole table may be handed in, of which only some is asked
            yield ", ".join(keys) or f"{value!r:.30}", value

    def _slot(self, name: QuestionName, keys: EntryPath) -> Slot | None:
        slots = self._by_path[name]
        if slot := slots.get(keys) or (len(keys) == 1 and self._by_label[name].get(_plain(keys[0]))):
            return slot
        if name in ("return", "optimizer", "linear"):
            return None
        if name == "policy-iteration":
            return slots.get((keys[0].strip().lower(), *self._in_world(keys[1:])))
        return slots.get(self._in_world(keys))

    def _in_world(self, keys: EntryPath) -> EntryPath:
        """A state, or a state and an action, in the world's own spelling."""
        mdp = self._world.mdp
        if len(keys) == 1 and mdp.states.find(self._state(keys[0])) is None:  # perhaps Python's ((2, 0), 'up')
            keys = tuple(re.sub(r"^\(|\)$|['\"]", "", keys[0].strip()).rsplit(",", 1))
        if not keys or (state := mdp.states.find(self._state(keys[0]))) is None:
            return keys
        return mdp.states[state], *(self._action(key, mdp.actions_of(state)) for key in keys[1:])

    def _is_in_world(self, keys: EntryPath) -> bool:
        with suppress(InputError):  # a landscape has no states
            name, *actions = self._in_world(keys)
            state = self._world.mdp.state_named(name)
            return not self._world.mdp.live[state] or set(actions) <= set(self._world.mdp.actions_of(state))
        return False

    def _state(self, text: str) -> str:
        with suppress(InputError):
            return self._matcher.state(text)
        return text

    def _action(self, text: str, offered: Sequence[str]) -> str:
        """The action that a name, a compass point or an initial stands for. Failing that, the text itself."""
        if text in offered:
            return text
        text = text.strip(" .'\"\ufe0f")  # the last follows an arrow that is an emoji
        with suppress(InputError):
            if (named := self._matcher.action(text)) in offered:
                return named
        direction = "-".join(_INITIALS.get(letter, "?") for letter in text.lower()[:3])
        begun = [action for action in offered if len(text) == 1 and action.lower().startswith(text.lower())]
        return direction if direction in offered else begun[0] if len(begun) == 1 and text.isalpha() else text

    def _fill(self, reading: QuestionReading, name: QuestionName, slot: Slot | str, value: Any, mark: str) -> None:
        if isinstance(slot, str):
            reading.unknown.append(slot)
            return
        if name == "values" and isinstance(value, list) and len(value) == self.questions.sweeps > 0:
            value = value[-1]  # a number for each sweep, as on the worksheet
        if slot.actions and (weights := self._choice(value, slot.actions)):
            reading.answers[slot.path], reading.weights[slot.path] = tuple(weights), weights
        elif not slot.actions and (number := _number(value, mark)) is not None:
            reading.answers[slot.path] = number
        else:
            shown = ", ".join(value) if isinstance(value, dict) else value
            reading.unreadable[slot.path] = f"{shown!s:.40}"

    def _choice(self, value: Any, offered: Sequence[str]) -> dict[str, float]:
        """The probability of each action, from one action, several that tie, or a table. Empty if it is unreadable."""
        if not isinstance(value, dict | list):
            whole = self._action(str(value), offered)
            value = [whole] if whole in offered else re.split(r"\s*(?:[,/|;&]|\bor\b|\band\b)\s*|\s+", whole.strip())
        given = value if isinstance(value, dict) else dict.fromkeys(map(str, value), "")
        weights = {self._action(str(key), offered): 1.0 if p == "" else _number(p, ",") for key, p in given.items()}
        chosen = {action: weight for action, weight in weights.items() if weight and weight > 0}
        if None in weights.values() or not chosen.keys() <= set(offered):
            return {}
        return {action: weight / sum(chosen.values()) for action, weight in chosen.items()}


def _number(value: Any, mark: str) -> float | None:
    """The number that was typed. Of a line of arithmetic such as "0.9 × 7 = 6.3", it is the result."""
    text = re.split("[=≈~]", str(value))[-1]
    with suppress(InputError):  # it could be either of two numbers
        return parse_number(text, mark if "," in text else "")
    return None


def _plain(label: str) -> str:
    return re.sub(r"[\s_'\"]", "", label).casefold()
