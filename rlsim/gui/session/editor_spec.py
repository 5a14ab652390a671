"""What the window needs to know of a kind of subject."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from PySide6.QtWidgets import QWidget

from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.gui.session.run_client import DEFAULT_SPEED
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.start import suggested_algorithms
from rlsim.runs.view_state import ViewState
from rlsim.worlds.world import opens_with


@dataclass(frozen=True, kw_only=True)
class EditorSpec:
    canvas: Callable[[Any], Any]  # makes the canvas from the session
    palette: Callable[[Any], QWidget] | None = None  # made from the canvas; the subject's own form goes under it
    algorithms: tuple[str, ...] | Callable[[Any], tuple[str, ...]]  # the default, in the form that `-a` takes
    new_racer: Callable[[Any, str], str] | None = None  # in a race: the `-a` text that adds the named optimizer
    filed: Callable[[RunOptions], dict[str, Any]] = lambda options: {}  # the options that its file stores, by key
    view: ViewState = field(default_factory=ViewState)
    head_start: int = 0  # ticks that a new run takes at once, so that it opens with something to see
    reruns_on_edit: bool = False  # an edit repeats the run from the start, instead of continuing it
    speed: Callable[[Any], float] = lambda subject: opens_with(subject).speed or DEFAULT_SPEED  # steps a second
    unused: Callable[[Any], Collection[str]] = lambda subject: ()  # algorithms' parameters that do nothing on it

    def usual_algorithms(self, subject: Subject) -> tuple[str, ...]:
        """The algorithms that a subject opens with: those that its file suggests, or else those of its kind."""
        return suggested_algorithms(subject) or (
            self.algorithms(subject) if callable(self.algorithms) else self.algorithms
        )

    def options_for(self, problem: CompiledWorld) -> RunOptions:
        texts = self.usual_algorithms(problem.subject)
        with suppress(InputError):  # a world with faults has no table
            world = problem.dynamics
            texts = tuple(with_defaults(text, world) for text in texts)
        suggested = opens_with(problem.subject)
        return RunOptions(algorithms=texts, policy=suggested.policy or "uniform", behaviour=suggested.behaviour)


def editor_for(subject: Subject) -> EditorSpec:
    """The `EDITOR` of the module that the subject is `drawn_as`."""
    editor: EditorSpec = resolve_name(f"rlsim.gui.canvases.{subject.drawn_as}:EDITOR")
    return editor
