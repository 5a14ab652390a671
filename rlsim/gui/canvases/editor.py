"""What the window needs to know of a kind of subject."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.gui.models.run import USUAL_SPEED
from rlsim.runs.options import Options
from rlsim.runs.view import View
from rlsim.worlds.world import World

if TYPE_CHECKING:
    from rlsim.gui.canvases.canvas import Canvas
    from rlsim.gui.models.session import Session


@dataclass(frozen=True, kw_only=True)
class Editor:
    canvas: Callable[["Session"], "Canvas"]
    palette: Callable[[Any], QWidget] | None = None  # made from the canvas; the subject's own form goes under it
    algorithms: tuple[str, ...] | Callable[[Any], tuple[str, ...]]  # what it opens with, as `-a` takes them
    added: Callable[[Any, str], str] | None = None  # where several race: the `-a` text for one more, by its name
    filed: Callable[[Options], dict[str, Any]] = lambda options: {}  # the options that its file holds, as its keys
    view: View = field(default_factory=View)
    head_start: int = 0  # ticks that a new run takes at once, so that it opens with something to see
    redraws: bool = False  # an edit changes a run's past too, so it is run again rather than carried on
    speed: Callable[[Any], float] = lambda subject: USUAL_SPEED  # steps a second that suit a subject
    unused: Callable[[Any], Collection[str]] = lambda subject: ()  # algorithms' parameters that do nothing on it

    def options_for(self, subject: Subject) -> Options:
        if isinstance(subject, World) and subject.judgements:  # which are for this algorithm alone
            return Options(algorithms=("rlhf",))
        texts = self.algorithms(subject) if callable(self.algorithms) else self.algorithms
        with suppress(InputError):  # a world with faults has no table
            mdp = subject.compile() if isinstance(subject, World) else None
            texts = tuple(with_defaults(text, mdp) for text in texts)
        return Options(algorithms=texts)


def editor_for(subject: Subject) -> Editor:
    """The `EDITOR` of the module that is named after the subject's kind."""
    editor: Editor = resolve_name(f"rlsim.gui.canvases.{subject.kind}:EDITOR")
    return editor
