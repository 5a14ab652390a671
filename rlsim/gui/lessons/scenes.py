"""Puts a lesson's current scene on screen, and takes the screen down as a scene.

Edits on screen belong to the scene. They are the lesson's draft, and go into it before the scene is left or saved.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoStack
from PySide6.QtWidgets import QTabBar

from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.documents.offscreen_scene import saved_board
from rlsim.files.formats.lesson_file import scene_data, scene_from_data, subject_of
from rlsim.files.formats.world_file import subject_data
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.lessons.polls.plugin import PollsPlugin
from rlsim.gui.lessons.scene_controls import main_knobs
from rlsim.gui.lessons.scene_edits import EditableState, edited_scene, with_reveals
from rlsim.gui.menus.edit import EditMenuPlugin
from rlsim.gui.policies.plugin import PoliciesPlugin
from rlsim.gui.rlhf.plugin import RLHFPlugin
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.session import SessionState
from rlsim.gui.shell.plugin import Plugin
from rlsim.lessons.lesson import MAX_SCENES, SavedBoard, Scene
from rlsim.runs.options import RunOptions

# A scene that differs from the one on screen only in these need not be loaded again.
_WORDS = {"title", "text", "question", "controls", "sliders", "reveals"}


class ScenesPlugin(Plugin):
    opened = Signal()  # a scene begins afresh, or none is on screen any more

    def plug_in(self) -> None:
        self.model = LessonDocument(self)
        self.scene: Scene | None = None
        self._loading = False
        self._waiting: list[Callable[[], object]] = []
        self.revealed: dict[str, Any] = {}  # the keys of the world that its reveals have set so far
        self._kept = self._setting  # the screen as the lesson has it
        self._originals: list[tuple[RunOptions, Scene]] = []  # edited scenes by their options, and how each was saved
        self._pinner = self.session.background()
        self._pinner.done.connect(self._pin)
        tip = "Put the scene back as it was saved."
        self.commands.add(
            "Lesson", "restore-scene", "Restore the scene", self.restore, ["F8"], "mdi6.backup-restore", tip
        )
        self.commands["restore-scene"].setEnabled(False)
        self.model.changed.connect(self._follow)
        self.model.fileChanged.connect(lambda: self._originals.clear())
        self.session.unloading.connect(self._leave)
        self.session.document.undo_stack.indexChanged.connect(self._note_edits)
        for signal in self.model.gathering, self.session.document.gathering:
            signal.connect(self._keep_edits)
        self._editing = self.window.plugin(EditMenuPlugin)
        self._editing.follow(self.model.undo_stack)
        self._editing.stepping.connect(self._before_step)
        for signal in self.session.boardChanged, self.session.pipeline.analysed, self.session.run.changed:
            signal.connect(self._catch_up)

    @property
    def settled(self) -> bool:
        return self.session.settled and not self._waiting and not self._pinner.busy

    def may_leave(self) -> bool:
        """Before a scene takes the screen. A scene's edits stay in it, and any other unsaved world is asked about."""
        if allowed := self.window.plugin(WorldFilesPlugin).may_close():
            self.session.document.mark_saved(None)
        return allowed

    def go_to_scene(self, place: int | None) -> None:
        if place is not None and self.may_leave():
            self.window.pages.setCurrentWidget(self.window.workspace)
            self.scene = None  # so that it opens afresh, however like the last one it is
            self.model.go_to_scene(place)

    def restore(self) -> None:
        """Undo brings the edits back."""
        if self.may_leave() and (scene := self.model.current) and self.model.place is not None:
            self.scene = self._original(scene).changed(**_words(scene))
            self.model.put(self.model.place, self.scene, "Restore the scene")
            self._load(self.model.current or scene)

    def add(self) -> None:
        """The edits on screen go to the new scene alone. Undo hands them back to the one that they were made in."""
        with self.session.reporting():
            if len(self.model.scenes) == MAX_SCENES:
                raise InputError(f"A lesson holds at most {MAX_SCENES} scenes. Begin another.")
            scene, setting = self._capture(
                {"title": self.session.document.title[:200], "sliders": main_knobs(self.session)}
            )
            scenes = self.model.scenes
            self._keep_edits()
            self.scene = scene
            self.model.add(scene, scenes)
            self._begin(scene, setting)
            if self.model.draft:
                self.session.tell("The scene also keeps your later edits. F8 leaves them out.", wrong=False)

    def update(self) -> None:
        if (old := self.model.current) and (place := self.model.place) is not None:
            with self.session.reporting():
                scene, setting = self._capture(_words(old))
                self._keep_edits()
                self.scene = scene
                self.model.put(place, scene, "Update scene")
                self._begin(self.model.current or scene, setting)

    def reveal(self, keys: dict[str, Any], turn: Callable[[], object] | None) -> None:
        """Have reveals set these keys of the world and no others, and `turn` to a contest. Neither is an edit."""
        self._keep_edits()
        with self.session.reporting():
            if self.scene and keys != self.revealed:
                document = self.session.document
                document.edit(with_reveals(document.subject, subject_of(self.scene), self.revealed, keys), "Reveal")
                self.revealed = keys
            if turn:
                turn()
        self._kept = self._setting
        self._note_edits()

    def when_ready(self, action: Callable[[], object]) -> None:
        """Do it once the run has the world that is on screen."""
        self._waiting.append(action)
        self._catch_up()

    @property
    def tabs(self) -> tuple[str, str]:
        """The titles of the tab under the canvas, and of the page of human feedback."""
        panel, page = (bar.tabText(bar.currentIndex()) for bar in self._bars)
        return panel, page if self._bars[1].isVisibleTo(self.window) else ""

    def show_tabs(self, panel: str, page: str) -> None:
        """An empty title leaves its tabs as they are."""
        for bar, title in zip(self._bars, (panel, page), strict=True):
            for index in range(bar.count()):
                if bar.tabText(index) == title and bar.isTabVisible(index):
                    bar.setCurrentIndex(index)
        if panel and self.window.workspace.tabs.current is (rollouts := self.window.plugin(PoliciesPlugin).rollouts):
            self.when_ready(rollouts.roll)

    @property
    def _bars(self) -> tuple[QTabBar, QTabBar]:
        return self.window.workspace.tabs.bar, self.window.plugin(RLHFPlugin).bar

    def _capture(self, words: dict[str, Any]) -> tuple[Scene, EditableState]:
        """What is on screen. After a rewind, that may be from before the latest edits."""
        session, workspace, board = self.session, self.window.workspace, self.session.board
        contest, captured = self.window.plugin(ComparePlugin).capture(), session.capture()
        poll = self.window.plugin(PollsPlugin).poll
        screen = {
            **_moment(captured),
            "view": captured.view,
            "selected": board.selected_name,
            "predicting": board.predicting,
            "pinned": [_moment(framed.captured) for framed in workspace.boards.pinned],
            "exact_beside": workspace.boards.exact is not None,
            "contest": contest,
            "panel": self.tabs[0],
            "page": self.tabs[1],
            "curve": workspace.curves[0].chooser.currentData() or "",
            "poll": poll,
        }
        scene = scene_from_data(scene_data(Scene.checked(screen | words)))  # refuses what would not open again
        return scene, self._setting._replace(subject=captured.subject, options=captured.options)

    @property
    def _setting(self) -> EditableState:
        return EditableState(
            self.session.document.subject, self.session.options, self.window.plugin(ComparePlugin).comparisons.contest
        )

    def _begin(self, scene: Scene | None, setting: EditableState) -> None:
        self.scene, self._kept, self.revealed = scene, setting, {}
        self._note_edits()
        self.opened.emit()

    def _note_edits(self) -> None:
        if not self._loading and not self.session.closed:
            now, kept = self._setting, self._kept
            unedited = self.scene is None or (now.subject is kept.subject and now[1:] == kept[1:])
            self.model.set_draft(
                None if unedited else partial(edited_scene, kept=kept, now=now, revealed=self.revealed)
            )
            self.session.document.set_in_scene(self.scene is not None)

    def _keep_edits(self) -> None:
        """Edits that no scene can hold make the world one of its own again, which is then asked about."""
        model = self.model
        if not (model.draft and (old := model.current)) or model.place is None:
            return
        if isinstance(scene := result_or_error(model.draft, old), InputError):
            self.session.tell(f"The scene cannot hold your edits, so they are now a world of their own: {scene}")
            model.go_to_scene(None)
            return
        self.scene, self._kept = scene, self._setting
        self._originals.append((scene.options, self._original(old)))
        model.put(model.place, scene, "Edit scene")
        self._note_edits()
        self._editing.use(self.session.document.undo_stack)  # so that Undo still takes back one edit at a time

    def _original(self, scene: Scene) -> Scene:
        """As it was before its edits. Each edited scene has an options object of its own, which rewording keeps."""
        return next((original for options, original in self._originals if options is scene.options), scene)

    def _before_step(self, stack: QUndoStack) -> None:
        if stack is self.model.undo_stack:
            self._keep_edits()

    def _follow(self) -> None:
        old, new = self.scene, self.model.current
        self.commands["restore-scene"].setEnabled(new is not None)
        if not new or (
            old and all(getattr(old, key) == getattr(new, key) for key in Scene.model_fields.keys() - _WORDS)
        ):
            self.scene = new
            if old and not new:
                self._begin(None, self._kept)
        elif self.session.document.modified:  # Undo and Redo never take an unsaved world off the screen
            self.model.go_to_scene(None)
        else:
            self._load(new)

    def _load(self, scene: Scene) -> None:
        session, boards = self.session, self.window.workspace.boards
        self.scene, self._waiting, self._loading = scene, [], True
        session.composer.predict_first = False
        boards.show_exact_beside(scene.exact_beside)
        session.load(subject_of(scene), scene.options, scene.opening_view, scene.run)
        self._loading = False
        self.commands["beside"].setChecked(scene.exact_beside)
        self.commands["predict"].setChecked(scene.predicting)
        self.window.workspace.curves[0].choose(scene.curve)
        with session.reporting():
            self.window.plugin(ComparePlugin).show(scene.contest)
        if scene.pinned:
            self._pinner.request(lambda: (scene.pinned, result_or_error(_pinned_boards, scene)))
        self._begin(scene, self._setting)
        self.when_ready(partial(self._arrive, scene))

    def _arrive(self, scene: Scene) -> None:
        board = self.session.board
        if scene.predicting:
            self.session.composer.hold()
        if scene.selected and board.mdp:
            self.session.select(board.mdp.states.find(scene.selected))
        self.show_tabs(scene.panel, scene.page)
        if scene.poll:
            self.window.plugin(PollsPlugin).open(scene.poll, worded=not scene.question)

    def _pin(self, answer: tuple[tuple[SavedBoard, ...], list[Board] | InputError]) -> None:
        moments, found = answer
        if isinstance(found, InputError):
            self.session.tell(f"A pinned board cannot be shown: {found}")
        elif self.scene and self.scene.pinned == moments:
            self.window.workspace.boards.unpin_all()
            for moment, board in zip(moments, found, strict=True):
                self.window.workspace.boards.add_pinned(
                    board, SessionState(board.subject, moment.options, board.view, moment.run)
                )

    def _catch_up(self) -> None:
        session = self.session
        while self._waiting and not session.pipeline.busy and (session.board.snapshot or session.run.settled):
            self._waiting.pop(0)()

    def _leave(self) -> None:
        """Another world is opening. The lesson stays open, so that scenes can be made of that one too."""
        if not self._loading:
            self._keep_edits()
            self._waiting = []
            self.model.go_to_scene(None)


def _words(scene: Scene) -> dict[str, Any]:
    return {key: getattr(scene, key) for key in _WORDS}


def _moment(captured: SessionState) -> dict[str, Any]:
    """The whole world is written, not a built-in's name, so that the scene is the same next year."""
    return {"world": subject_data(captured.subject), "options": captured.options, "run": captured.saved}


def _pinned_boards(scene: Scene) -> list[Board]:
    return [saved_board(moment, scene.opening_view) for moment in scene.pinned]
