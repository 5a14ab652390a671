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
from rlsim.runs.options import RunOptions
from rlsim.runs.view_state import ViewState
from rlsim.worlds.world import WorldSpec


@dataclass(frozen=True, kw_only=True)
class EditorSpec:
    canvas: Callable[[Any], Any]  # makes the canvas from the session
    palette: Callable[[Any], QWidget] | None = None  # made from the canvas; the subject's own form goes under it
    algorithms: tuple[str, ...] | Callable[[Any], tuple[str, ...]]  # what it opens with, as `-a` takes them
    new_racer: Callable[[Any, str], str] | None = None  # where several race: the `-a` text for one more, by its name
    filed: Callable[[RunOptions], dict[str, Any]] = lambda options: {}  # the options that its file holds, as its keys
    view: ViewState = field(default_factory=ViewState)
    head_start: int = 0  # ticks that a new run takes at once, so that it opens with something to see
    reruns_on_edit: bool = False  # an edit changes a run's past too, so it is run again rather than carried on
    speed: Callable[[Any], float] = lambda subject: DEFAULT_SPEED  # steps a second that suit a subject
    unused: Callable[[Any], Collection[str]] = lambda subject: ()  # algorithms' parameters that do nothing on it

    def options_for(self, subject: Subject) -> RunOptions:
        if isinstance(subject, WorldSpec) and subject.judgements:  # which are for this algorithm alone
            return RunOptions(algorithms=("rlhf",))
        texts = self.algorithms(subject) if callable(self.algorithms) else self.algorithms
        with suppress(InputError):  # a world with faults has no table
            mdp = subject.compile() if isinstance(subject, WorldSpec) else None
            texts = tuple(with_defaults(text, mdp) for text in texts)
        return RunOptions(algorithms=texts)


def editor_for(subject: Subject) -> EditorSpec:
    """The `EDITOR` of the module that is named after the subject's kind."""
    editor: EditorSpec = resolve_name(f"rlsim.gui.canvases.{subject.kind}:EDITOR")
    return editor
