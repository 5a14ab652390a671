"""Everything that one window shows, as the one object that its canvases and panels observe."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from operator import call
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from rlsim.algorithms.catalogue import choose
from rlsim.core.algorithm import AlgorithmChoice
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation
from rlsim.core.model import FrozenModel
from rlsim.core.offload import Offload
from rlsim.core.subject import Subject
from rlsim.core.tuples import spliced
from rlsim.core.world_cache import clear_world_caches
from rlsim.drawing.board import Board
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.gui.session.analysis import ExactAnalysis
from rlsim.gui.session.background import BackgroundWorker
from rlsim.gui.session.board_composer import BoardComposer
from rlsim.gui.session.document import Document, FileStamp, ReplaceCommand
from rlsim.gui.session.edit_pipeline import EditPipeline
from rlsim.gui.session.editor_spec import editor_for
from rlsim.gui.session.run_client import RunClient
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions, SavedRun
from rlsim.runs.present_values import present_values
from rlsim.runs.setup import RunSetup
from rlsim.runs.view_state import ViewState
from rlsim.worlds.changes import stage_at, with_stage


class SessionState(NamedTuple):
    """All that `Session.load` needs to bring a screen back."""

    subject: Subject
    options: RunOptions
    view: ViewState
    saved: SavedRun | None


class Session(QObject):
    """The models behind one window. It owns threads, so it must be closed with `close`."""

    unloading = Signal()  # another subject is about to be loaded
    loaded = Signal()  # another subject has been loaded, perhaps of another kind
    subjectChanged = Signal()  # by an edit, or by rewinding the timeline past one
    boardChanged = Signal()
    optionsChanged = Signal()
    viewChanged = Signal()
    selectionChanged = Signal()
    themeChanged = Signal()
    told = Signal(str, bool)  # a message for the banner, and whether it reports an error

    def __init__(
        self, subject: Subject, theme: Theme = LIGHT, parent: QObject | None = None, aside: Offload = call
    ) -> None:
        super().__init__(parent)
        self.aside = aside  # calls a function that is seldom slow, and keeps the window responsive meanwhile
        self.theme = theme
        self.closed = False
        self.editor = editor_for(subject)
        self.options = self.editor.options_for(CompiledWorld(subject))
        self.document = Document(subject, self)
        self.run = RunClient(self, aside)
        self.pipeline = EditPipeline(self.run, subject, self.options, self.editor, self)
        self.composer = BoardComposer(self.run, self.pipeline, self)
        self.composer.changed.connect(self.boardChanged)
        self._past: RunSetup | None = None  # the setup on screen, while the timeline is rewound past an edit
        self._steps = 0  # on the board, which say how many of the world's timed changes have been made
        self.composer.changed.connect(self._follow_stage)
        self.document.completed = self._with_all_stages
        self.document.changed.connect(self._follow_edit)
        self.run.changed.connect(self._follow_timeline)
        self.run.driven.connect(self._leave_past)
        self.run.refused.connect(self.tell)
        self._loading = False
        self._default_speed = self.run.speed
        self.load(subject, self.options)

    @property
    def explanation(self) -> Explanation | None:
        """The explanation of the last update. Where optimizers race, it is the selected one's."""
        board = self.composer.focus
        if (snapshot := board.snapshot) is None:
            return None
        explanations: tuple[Explanation | None, ...] = getattr(snapshot.extra, "explanations", (board.explanation,))
        return explanations[min(self.selected_algorithm, len(explanations) - 1)]

    @property
    def present_values(self) -> dict[str, float]:
        """The values that the selected algorithm's scheduled parameters have now."""
        snapshot, index = self.board.snapshot, self.selected_algorithm
        return present_values(snapshot, index) if snapshot and index < len(snapshot.setup.choices) else {}

    @property
    def board(self) -> Board:
        return self.composer.board

    @property
    def view(self) -> ViewState:
        return self.composer.view

    @property
    def analysis(self) -> ExactAnalysis:
        return self.pipeline.analysis

    @property
    def subject(self) -> Subject:
        """The subject that forms show and edits start from: `whole_subject`, with the timed changes made so far."""
        if self.stage:
            with suppress(InputError):
                return (
                    self._past.at_step(self._steps).problem if self._past else self.pipeline.problem.stage(self.stage)
                ).subject
        return self.whole_subject

    @property
    def whole_subject(self) -> Subject:
        """The subject as a file would hold it. After a rewind past an edit, it is the earlier one."""
        return self._past.subject if self._past else self.document.subject

    @property
    def stage(self) -> int:
        """How many of the world's timed changes the run on the board has passed."""
        return stage_at(self.whole_subject, self._steps)

    @property
    def shown_options(self) -> RunOptions:
        return self._past.options if self._past else self.options

    @property
    def choices(self) -> list[AlgorithmChoice]:
        return [choose(text) for text in self.shown_options.algorithms]

    @property
    def selected_algorithm(self) -> int:
        """The index of the algorithm that is being edited and explained. Only a race of optimizers has several."""
        return min(self.view.selected_algorithm, len(self.options.algorithms) - 1)

    @property
    def settled(self) -> bool:
        """Whether the board shows the result of everything asked so far."""
        return not self.pipeline.busy and self.run.settled

    def load(
        self,
        subject: Subject,
        options: RunOptions | None = None,
        view: ViewState | None = None,
        saved: SavedRun | None = None,
        *,
        origin: FileStamp | None = None,
        modified: bool = False,
    ) -> None:
        """Replace everything. An argument that is left out takes the default for this subject."""
        if type(subject) is not type(self.document.subject):  # otherwise it may need the same table again
            clear_world_caches()
        editor, problem = editor_for(subject), CompiledWorld(subject, options.seed if options else 0)
        options = _validated(options or self.aside(partial(editor.options_for, problem)))  # may tune learning rates
        self.unloading.emit()
        if (speed := editor.speed(subject)) != self._default_speed:  # otherwise the user's own speed stays
            self._default_speed = speed
            self.run.set_speed(speed)
        self.editor, self.options, self._past, self._steps = editor, options, None, 0
        self.pipeline.open(problem, options, saved, editor)
        self.composer.open(view or editor.view)
        self.pipeline.prepare_for(self.view)
        self._loading = True
        self.document.set_extra_keys(editor.filed(options))
        with QSignalBlocker(self.composer):  # until `loaded` there is no canvas to show a board on
            self.document.replace(subject, origin, modified)
        self._loading = False
        for signal in self.loaded, self.optionsChanged, self.viewChanged, self.selectionChanged, self.boardChanged:
            signal.emit()

    def capture(self) -> SessionState:
        """What is on screen now, as the arguments with which `load` shows it again."""
        saved, snapshot = self.run.saved(), self.board.snapshot
        if saved and snapshot:
            return SessionState(snapshot.setup.subject, snapshot.setup.options, self.view, saved[0])
        return SessionState(self.document.subject, self.options, self.view, None)

    def change_options(self, text: str, gesture: object = None, **changes: Any) -> None:
        """Change the run's options as one undo step, like `Document.edit`. An `InputError` changes nothing."""
        options = _validated(self.shown_options.changed(**changes))
        if options != self.shown_options:
            self._leave_past()
            ReplaceCommand(text, self.put_options, self.options, options, gesture).push_onto(self.document.undo_stack)

    def change_parameters(self, parameters: FrozenModel, text: str, gesture: object) -> None:
        """Replace the selected algorithm's parameters with those from its form."""
        index = self.selected_algorithm
        chosen = AlgorithmChoice(self.choices[index].algorithm, parameters).text
        self.change_options(text, gesture, algorithms=spliced(self.shown_options.algorithms, index, chosen))

    def merge_options(self, options: FrozenModel, text: str, gesture: object) -> None:
        """Apply a form that holds some of the run's options."""
        self.change_options(text, gesture, **options.model_dump())

    def change_view(self, **changes: Any) -> None:
        self.composer.show(self.view.changed(**changes))
        self.pipeline.prepare_for(self.view)
        self.viewChanged.emit()

    def select(self, state: int | None) -> None:
        """Select a state of the board's table. It stays selected through edits, for as long as it exists."""
        if state != self.board.selected:
            self.composer.select(state)
            self.selectionChanged.emit()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.themeChanged.emit()

    def tell(self, message: str, wrong: bool = True) -> None:
        self.told.emit(message, wrong)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an `InputError` in the banner instead of raising it."""
        try:
            yield
        except InputError as error:
            self.tell(str(error))

    def background(self, on_done: Callable[[Any], object] | None = None) -> BackgroundWorker:
        """A thread for slow work, which closes with the session. `on_done` gets results, and the banner errors."""
        return BackgroundWorker(self, on_done, self.tell)

    def close(self) -> None:
        self.closed = True
        for background in self.findChildren(BackgroundWorker):
            background.close()
        self.run.close()

    def put_options(self, options: RunOptions) -> None:
        """Set the options without an undo step, for callers that make their own."""
        self.options = options
        self._follow()
        self._set_past(None)
        self.optionsChanged.emit()

    def _follow_timeline(self) -> None:
        if self.run.up_to_date and not self.pipeline.busy:
            then = self.run.snapshot
            earlier = then is not None and then.counts.ticks < then.end
            same = then is None or (then.setup.subject is self.document.subject and then.setup.options is self.options)
            self._set_past(then.setup if then and earlier and not same else None)

    def _follow_stage(self) -> None:
        if snapshot := self.board.snapshot:
            stage, self._steps = self.stage, snapshot.counts.steps if snapshot.setup.stage else 0
            if stage != self.stage:
                self.subjectChanged.emit()

    def _with_all_stages(self, edited: Subject) -> Subject:
        """An edit of the world as it is after a timed change goes into that change. Such a world lists no changes."""
        if not self.stage or "changes" in edited.model_fields_set or type(edited) is not type(self.whole_subject):
            return edited
        if edited is self.subject:
            return self.whole_subject
        return with_stage(self.whole_subject, self.stage, edited, sliders_last=True)

    def _set_past(self, past: RunSetup | None) -> None:
        if past is not self._past:
            self._past = past
            self.subjectChanged.emit()
            self.optionsChanged.emit()

    def _leave_past(self) -> None:
        """Make the rewound world and options the current ones. Undo brings the later edits back."""
        if past := self._past:
            self.document.edit(past.subject, "Return to the earlier world")
            self.put_options(past.options)

    def _follow_edit(self) -> None:
        self.options = self.shown_options
        self._follow()
        self._set_past(None)
        self.subjectChanged.emit()

    def _follow(self) -> None:
        if not self._loading:
            self.document.set_extra_keys(self.editor.filed(self.options))
            self.pipeline.follow(self.document.subject, self.options)
            self.composer.expect_edit()


def _validated(options: RunOptions) -> RunOptions:
    for text in options.algorithms:
        choose(text)
    return options
