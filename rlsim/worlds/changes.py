"""Timed changes: keys of a world that take other values once a run has made some number of steps.

A world's *stage* k is the world with its first k changes made. Stage 0 is the world as it begins.
"""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, JsonValue, field_validator

from rlsim.core.errors import error_location
from rlsim.core.model import FrozenModel
from rlsim.core.progress import NEVER
from rlsim.core.subject import Subject

AnySubject = TypeVar("AnySubject", bound=Subject)

MAX_CHANGES = 100
PLANS_FOR_THE_START = "A planner takes no steps, so it plans for the world as it begins."
# These say what a world is, or are notes on it. They hold for a whole run.
_LASTING = frozenset(
    {*Subject.model_fields, "recipe", "system", "changes", "opens_with", "policy", "behaviour", "judgements"}
)


class TimedChange(FrozenModel):
    at_step: int = Field(ge=1, lt=NEVER, description="How many steps a run makes before the change.")
    set: dict[str, JsonValue] = Field(description="The keys of the world that change, with their new values.")

    @field_validator("set")
    @classmethod
    def _check_keys(cls, keys: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in sorted(keys.keys() & _LASTING):
            raise ValueError(f"{key!r} cannot change during a run.")
        return keys

    @property
    def title(self) -> str:
        return f"the change at step {self.at_step:,}"


TimedChanges = Annotated[
    tuple[TimedChange, ...],
    Field(max_length=MAX_CHANGES),
    AfterValidator(lambda changes: tuple(sorted(changes, key=lambda change: change.at_step))),
]


def changes_of(subject: Subject) -> tuple[TimedChange, ...]:
    """A subject's timed changes, in order. A landscape has none."""
    return getattr(subject, "changes", ())


def varies(subject: Subject) -> bool:
    """Whether it changes or drifts during a run."""
    return bool(changes_of(subject) or getattr(subject, "drift", 0.0))


def stage_name(subject: Subject, stage: int = 0) -> str:
    """A phrase such as "before the change at step 1,000". It is empty for a world with no changes."""
    if not (changes := changes_of(subject)):
        return ""
    return f"after {changes[stage - 1].title}" if stage else f"before {changes[0].title}"


def stage_at(subject: Subject, step: int) -> int:
    """The stage in which a run makes this step, counted from 1."""
    return bisect_left(changes_of(subject), step, key=lambda change: change.at_step)


def stage_of(world: AnySubject, stage: int) -> AnySubject:
    """The world with its first few changes made. Past stage 0 it has no changes of its own."""
    if stage == 0:
        return world
    changes = changes_of(world)[:stage]
    keys = {key: getattr(world, key) for key in world.model_fields_set - {"changes"}}
    with error_location(changes[-1].title):
        return world.checked(keys | {key: value for change in changes for key, value in change.set.items()})


def with_stage(world: AnySubject, stage: int, edited: AnySubject, sliders_last: bool = False) -> AnySubject:
    """The world, with the change that begins a stage rewritten so that the stage is `edited`.

    With `sliders_last`, a slider that no change has touched so far is moved for the whole run instead.
    """
    changes, before, now = changes_of(world), stage_of(world, stage - 1), stage_of(world, stage)
    timed = {key for change in changes[:stage] for key in change.set}
    lasting = _LASTING | ({key for key, _, _ in world.knobs()} - timed if sliders_last else frozenset())
    moved = _differing(now, edited, type(world).model_fields.keys() - {"changes"})
    keys = _differing(before, edited, moved - lasting | changes[stage - 1].set.keys())
    change = changes[stage - 1].changed(set=edited.model_dump(mode="json", include=keys, exclude_unset=False))
    whole_run: dict[str, Any] = {key: getattr(edited, key) for key in moved & lasting}
    return world.changed(**whole_run, changes=(*changes[: stage - 1], change, *changes[stage:]))


def _differing(one: Subject, other: Subject, keys: Iterable[str]) -> set[str]:
    return {key for key in keys if getattr(one, key) != getattr(other, key)}
