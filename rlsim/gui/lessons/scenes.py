"""Shows a lesson's current scene, and captures the screen as a scene.

Edits made on screen belong to the scene. They are held as the lesson's draft, and go into the lesson before the scene
is left or saved. Other plugins add to what a scene saves through `MainWindow.scene_state`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoStack

from rlsim.core.errors import InputError, error_location
from rlsim.drawing.board import Board
from rlsim.drawing.documents.offscreen_scene import saved_board
from rlsim.files.formats.lesson_file import scene_data, scene_from_data, subject_of
from rlsim.files.formats.world_file import subject_data
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.lessons.polls import PollsPlugin
from rlsim.gui.lessons.scene_controls import main_knobs
from rlsim.gui.lessons.scene_edits import Draft, EditableState, edited_scene
from rlsim.gui.menus.edit import EditMenuPlugin
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.session import SessionState
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.scene_state import ScenePart
from rlsim.gui.widgets.keys import with_own_keys
from rlsim.lessons.lesson import MAX_SCENES, SavedBoard, Scene
from rlsim.lessons.reveal_keys import with_reveals
from rlsim.runs.options import RunOptions

# What a scene says and offers. A scene that differs only in these keys need not be loaded again.
_SCRIPT_KEYS = {"title", "chapter", "text", "question", "controls", "sliders", "reveals"}


class ScenesPlugin(Plugin):
    opened = Signal()  # a scene has been opened, or the last one has left the screen

    def plug_in(self) -> None:
        self.model = LessonDocument(self)
        self.parts, tabs = self.window.scene_state.parts, self.window.workspace.tabs
        self.window.scene_state.register("panel", ScenePart(lambda: tabs.current_id, tabs.show_id, needs_run=True))
        self.scene: Scene | None = None
        self._loading = False
        self._waiting: list[Callable[[], object]] = []
        self.revealed: dict[str, Any] = {}  # the world's keys and the parameters that its reveals have set so far
        self._kept = self._editable_state  # the state that the lesson holds, against which edits are found
        self._originals: list[tuple[RunOptions, Scene]] = []  # each edited scene's options and original
        self._pinned_loader = self.session.background(self._pin)
        tip = "Put the scene back as it was saved."
        add = partial(self.commands.add, "Lesson")
        add("restore-scene", "Restore the scene", self.restore, ["F8"], "mdi6.backup-restore", tip).setEnabled(False)
        self.model.changed.connect(self._follow)
        self.model.fileChanged.connect(lambda: self._originals.clear())
        self.session.unloading.connect(self._leave)
        self.session.document.undo_stack.indexChanged.connect(self._note_edits)
        for signal in self.model.gathering, self.session.document.gathering:
            signal.connect(self._keep_edits)
        self._edit_menu = self.window.plugin(EditMenuPlugin)
        self._edit_menu.follow(self.model.undo_stack)
        self._edit_menu.stepping.connect(self._before_step)
        for signal in self.session.boardChanged, self.session.pipeline.analysed, self.session.run.changed:
            signal.connect(self._run_waiting_actions)

    @property
    def settled(self) -> bool:
        return self.session.settled and not self._waiting and not self._pinned_loader.busy

    def may_leave(self) -> bool:
        """Whether a scene may replace the screen. The user is asked about an unsaved world that is not a scene's."""
        if allowed := self.window.plugin(WorldFilesPlugin).may_close():
            self.session.document.mark_saved(None)
        return allowed

    def go_to_scene(self, place: int | None) -> None:
        if place is not None and self.may_leave():
            self.window.pages.setCurrentWidget(self.window.workspace)
            self.scene = None  # so that the scene is loaded even if it equals the one on screen
            self.model.go_to_scene(place)

    def restore(self) -> None:
        """Put the scene back as it was saved. Undo brings the edits back."""
        if self.may_leave() and (scene := self.model.current) and self.model.place is not None:
            self.scene = self._original(scene).changed(**_script_of(scene))
            self.model.put(self.model.place, self.scene, "Restore the scene")
            self._load(self.model.current or scene)

    def add(self) -> None:
        """Add the screen as a scene. Only the new scene gets the edits; Undo returns them to the old one."""
        with self.session.reporting():
            if len(self.model.scenes) == MAX_SCENES:
                raise InputError(f"A lesson holds at most {MAX_SCENES} scenes. Begin another.")
            title = self.session.document.title[:200]
            chapter = self.model.current.chapter if self.model.current else ""
            scene, state = self.capture({"title": title, "chapter": chapter, "sliders": main_knobs(self.session)})
            scenes = self.model.scenes
            self._keep_edits()
            self.scene = scene
            self.model.add(scene, scenes)
            self._begin(scene, state)
            if note := state.subject.saving_note:
                self.session.tell(note, wrong=False)
            if self.model.draft:
                self.session.tell(
                    with_own_keys("The scene also keeps your later edits. F8 leaves them out."), wrong=False
                )

    def update(self) -> None:
        if (old := self.model.current) and (place := self.model.place) is not None:
            with self.session.reporting():
                scene, state = self.capture(_script_of(old))
                self._keep_edits()
                self.scene = scene
                self.model.put(place, scene, "Update scene")
                self._begin(self.model.current or scene, state)

    def reveal(self, keys: dict[str, Any], parts: dict[str, Any]) -> None:
        """Make these the revealed keys, and restore some registered parts. Neither counts as an edit."""
        self._keep_edits()
        with self.session.reporting():
            if self.scene and keys != self.revealed:
                session, original = self.session, (subject_of(self.scene), self.scene.options)
                now = session.document.subject, session.options
                subject, options = with_reveals(now, original, self.revealed, keys)
                session.document.edit(subject, "Reveal")
                if options is not now[1]:
                    session.change_options("Reveal", algorithms=options.algorithms)
                self.revealed = keys
            for key, value in parts.items():
                self._restore_part(key, value)
        self._kept = self._editable_state
        self._note_edits()

    def when_ready(self, action: Callable[[], object]) -> None:
        """Call `action` once the run has caught up with the world on screen."""
        self._waiting.append(action)
        self._run_waiting_actions()

    def _restore_part(self, key: str, value: Any) -> None:
        """Put back a part of the screen that a plugin has registered. Call it through `when_ready`."""
        self.parts[key].restore(value)
        if value:
            self._waiting.append(partial(self.window.scene_state.restored.emit, key))

    def capture(self, script: dict[str, Any]) -> tuple[Scene, EditableState]:
        """The screen as a scene. After a rewind, the screen may be from before the latest edits."""
        session, workspace, board = self.session, self.window.workspace, self.session.board
        captured = session.capture()
        screen = {
            **_saved_board_data(captured),
            "view": captured.view,
            "selected": board.selected_name,
            "predicting": board.predicting,
            "pinned": [_saved_board_data(framed.captured) for framed in workspace.boards.pinned],
            "exact_beside": workspace.boards.exact is not None,
            "curve": workspace.curves[0].chooser.currentData() or "",
            "poll": self.window.plugin(PollsPlugin).poll,
            **{key: part.capture() for key, part in self.parts.items()},
        }
        scene = scene_from_data(scene_data(Scene.checked(screen | script)))  # refuses what would not open again
        return scene, self._editable_state._replace(subject=captured.subject, options=captured.options)

    @property
    def _editable_state(self) -> EditableState:
        parts = {key: part.editable() for key, part in self.parts.items() if part.editable}
        return EditableState(self.session.document.subject, self.session.options, parts)

    def _begin(self, scene: Scene | None, state: EditableState) -> None:
        self.scene, self._kept, self.revealed = scene, state, {}
        self._note_edits()
        self.opened.emit()

    def _note_edits(self) -> None:
        if not self._loading and not self.session.closed:
            now, kept = self._editable_state, self._kept
            unedited = self.scene is None or (now.subject is kept.subject and now[1:] == kept[1:])
            self.model.set_draft(None if unedited else Draft(kept, now, self.revealed))
            self.session.document.set_in_scene(self.scene is not None)

    def _keep_edits(self) -> None:
        """Put the draft into the lesson. If no scene can hold the edits, the world leaves the lesson, unsaved."""
        model = self.model
        if not (model.draft and (old := model.current)) or model.place is None:
            return
        if isinstance(scene := result_or_error(edited_scene, old, *model.draft), InputError):
            self.session.tell(f"The scene cannot hold your edits, so they are now a world of their own: {scene}")
            model.go_to_scene(None)
            return
        self.scene, self._kept = scene, self._editable_state
        self._originals.append((scene.options, self._original(old)))
        model.put(model.place, scene, "Edit scene")
        self._note_edits()
        self._edit_menu.use(self.session.document.undo_stack)  # so that Undo still takes back one edit at a time

    def _original(self, scene: Scene) -> Scene:
        """The scene before its edits. It is found by its options object, which a change of text keeps."""
        return next((original for options, original in self._originals if options is scene.options), scene)

    def _before_step(self, stack: QUndoStack) -> None:
        if stack is self.model.undo_stack:
            self._keep_edits()

    def _follow(self) -> None:
        old, new = self.scene, self.model.current
        self.commands["restore-scene"].setEnabled(new is not None)
        screen_keys = Scene.model_fields.keys() - _SCRIPT_KEYS
        if not new or (old and all(getattr(old, key) == getattr(new, key) for key in screen_keys)):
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
        self._restore_parts(scene, with_run=False)
        if scene.pinned:
            self._pinned_loader.request(lambda: (scene.pinned, _pinned_boards(scene)))
        self._begin(scene, self._editable_state)
        self.when_ready(partial(self._finish_loading, scene))

    def _restore_parts(self, scene: Scene, with_run: bool) -> None:
        for key, part in self.parts.items():
            if part.needs_run == with_run:
                with self.session.reporting():
                    self._restore_part(key, getattr(scene, key))

    def _finish_loading(self, scene: Scene) -> None:
        board = self.session.board
        if scene.predicting:
            self.session.composer.hold()
        if scene.selected and board.mdp:
            self.session.select(board.mdp.states.find(scene.selected))
        self._restore_parts(scene, with_run=True)
        if scene.poll:
            self.window.plugin(PollsPlugin).open(scene.poll, show_question=not scene.question)

    def _pin(self, answer: tuple[tuple[SavedBoard, ...], list[Board]]) -> None:
        saved_boards, found = answer
        if self.scene and self.scene.pinned == saved_boards:
            self.window.workspace.boards.unpin_all()
            for pinned, board in zip(saved_boards, found, strict=True):
                state = SessionState(board.whole_subject, pinned.options, board.view, pinned.run)
                self.window.workspace.boards.add_pinned(board, state)

    def _run_waiting_actions(self) -> None:
        session = self.session
        while self._waiting and not session.pipeline.busy and (session.board.snapshot or session.run.settled):
            self._waiting.pop(0)()

    def _leave(self) -> None:
        """Another world is opening. The lesson stays open, so that scenes can be made of that one too."""
        if not self._loading:
            self._keep_edits()
            self._waiting = []
            self.model.go_to_scene(None)


def _script_of(scene: Scene) -> dict[str, Any]:
    return {key: getattr(scene, key) for key in _SCRIPT_KEYS}


def _saved_board_data(captured: SessionState) -> dict[str, Any]:
    """The whole world is saved instead of a built-in's name, so the scene survives a change to the built-in."""
    return {"world": subject_data(captured.subject), "options": captured.options, "run": captured.saved}


def _pinned_boards(scene: Scene) -> list[Board]:
    with error_location("A pinned board cannot be shown"):
        return [saved_board(pinned, scene.opening_view) for pinned in scene.pinned]
