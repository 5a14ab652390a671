"""Puts a lesson's current scene on screen, and takes the screen down as a scene."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar

from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.scene import moment_board
from rlsim.files.lesson_file import scene_data, scene_from, subject_of
from rlsim.files.world_file import subject_data
from rlsim.gui.features.comparing import Comparing
from rlsim.gui.features.feature import Feature
from rlsim.gui.features.feedback import Judging
from rlsim.gui.features.files import Files
from rlsim.gui.features.policies import Policies
from rlsim.gui.features.polling import Polling
from rlsim.gui.models.background import refusable
from rlsim.gui.models.lesson import LessonModel
from rlsim.gui.models.session import Captured
from rlsim.gui.panels.desk import main_knobs
from rlsim.lessons.lesson import Moment, Scene

# A scene that differs from the one on screen only in these need not be loaded again.
_WORDS = {"title", "text", "question", "controls", "sliders", "reveals"}


class Scenes(Feature):
    opened = Signal()  # a scene begins afresh, or none is on screen any more

    def plug_in(self) -> None:
        self.model = LessonModel(self)
        self.scene: Scene | None = None
        self._loading = False
        self._waiting: list[Callable[[], object]] = []
        self._aside: Captured | None = None
        self._pinner = self.session.background()
        self._pinner.done.connect(self._pin)
        tip = "Put the scene back as it was saved."
        self.commands.add(
            "Lesson", "restore-scene", "Restore the scene", self.restore, ["F8"], "mdi6.backup-restore", tip
        )
        self.commands.add("Lesson", "bring-back", "Bring back my changes", self.bring_back).setEnabled(False)
        self.commands["restore-scene"].setEnabled(False)
        self.model.changed.connect(self._follow)
        self.session.loaded.connect(self._leave)
        for signal in self.session.boardChanged, self.session.runner.analysed, self.session.run.changed:
            signal.connect(self._catch_up)

    @property
    def settled(self) -> bool:
        return self.session.settled and not self._waiting and not self._pinner.busy

    def turn_to(self, place: int | None) -> None:
        """An unsaved world that is no scene's is asked about first."""
        if place is not None and (self.scene or self.window.feature(Files).may_close()):
            self.window.pages.setCurrentWidget(self.window.workspace)
            self.scene = None  # so that it opens afresh, however like the last one it is
            self.model.turn_to(place)

    def restore(self) -> None:
        if scene := self.model.current:
            self._load(scene)

    def bring_back(self) -> None:
        """The last edited world that a scene took the place of."""
        if aside := self._aside:
            self._set_aside()
            self.window.banners.post("aside", "")
            self._loading = self.scene is not None
            self.session.load(*aside, modified=True)
            self._loading = False
            self.window.feature(Comparing).show(None)
            self._waiting = []
            self.opened.emit()  # the reveals made so far were of another world, and cannot be taken back in this one

    def when_ready(self, action: Callable[[], object]) -> None:
        """Do it once the run has the world that is on screen."""
        self._waiting.append(action)
        self._catch_up()

    def capture(self, base: Scene | None = None) -> Scene:
        """What is on screen, with the words of `base`. From then on it counts as the scene that is showing."""
        session, workspace, board = self.session, self.window.workspace, self.session.board
        contest, captured = self.window.feature(Comparing).capture(), session.capture()
        poll = self.window.feature(Polling).poll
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
        usual = {"title": session.document.title[:200], "sliders": main_knobs(session)}
        words = {key: getattr(base, key) for key in _WORDS} if base else usual
        self.scene = scene_from(scene_data(Scene.checked(screen | words)))  # refuses what would not open again
        self.keep_world()
        return self.scene

    def keep_world(self) -> None:
        """The lesson holds the world as it now is, so there is nothing of it to ask about on closing."""
        if self.session.document.path is None:
            self.session.document.mark_saved(None)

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
        if panel and self.window.workspace.tabs.current is (rollouts := self.window.feature(Policies).rollouts):
            self.when_ready(rollouts.roll)

    @property
    def _bars(self) -> tuple[QTabBar, QTabBar]:
        return self.window.workspace.tabs.bar, self.window.feature(Judging).bar

    def _follow(self) -> None:
        old, new = self.scene, self.model.current
        self.commands["restore-scene"].setEnabled(new is not None)
        if new and not (
            old and all(getattr(old, key) == getattr(new, key) for key in Scene.model_fields.keys() - _WORDS)
        ):
            self._load(new)
        elif new is not old:
            self.scene = new
            if new is None:
                self.opened.emit()

    def _load(self, scene: Scene) -> None:
        session, boards = self.session, self.window.workspace.boards
        if self._set_aside():
            message = "Your changes to the world were set aside."
            self.window.banners.post("aside", message, wrong=False, choices={"Bring them back": self.bring_back})
        self.scene, self._waiting, self._loading = scene, [], True
        session.stage.predict_first = False
        boards.show_exact_beside(scene.exact_beside)
        session.load(subject_of(scene), scene.options, scene.opening_view, scene.run)
        self._loading = False
        self.commands["beside"].setChecked(scene.exact_beside)
        self.commands["predict"].setChecked(scene.predicting)
        self.window.workspace.curves[0].choose(scene.curve)
        with session.reporting():
            self.window.feature(Comparing).show(scene.contest)
        if scene.pinned:
            self._pinner.request(lambda: (scene.pinned, refusable(_pinned_boards, scene)))
        self.opened.emit()
        self.when_ready(partial(self._arrive, scene))

    def _arrive(self, scene: Scene) -> None:
        board = self.session.board
        if scene.predicting:
            self.session.stage.hold()
        if scene.selected and board.mdp:
            self.session.select(board.mdp.states.find(scene.selected))
        self.show_tabs(scene.panel, scene.page)
        if scene.poll:
            self.window.feature(Polling).open(scene.poll, worded=not scene.question)

    def _pin(self, answer: tuple[tuple[Moment, ...], list[Board] | InputError]) -> None:
        moments, found = answer
        if isinstance(found, InputError):
            self.session.tell(f"A pinned board cannot be shown: {found}")
        elif self.scene and self.scene.pinned == moments:
            self.window.workspace.boards.unpin_all()
            for moment, board in zip(moments, found, strict=True):
                self.window.workspace.boards.add_pinned(
                    board, Captured(board.subject, moment.options, board.view, moment.run)
                )

    def _set_aside(self) -> bool:
        self.window.banners.post("aside", "")
        if modified := self.session.document.modified:
            self._aside = self.session.capture()
            self.commands["bring-back"].setEnabled(True)
        return modified

    def _catch_up(self) -> None:
        session = self.session
        while self._waiting and not session.runner.busy and (session.board.snapshot or session.run.settled):
            self._waiting.pop(0)()

    def _leave(self) -> None:
        """Another world was opened. The lesson stays open, so that scenes can be made of that one too."""
        if not self._loading:
            self._waiting = []
            self.model.turn_to(None)


def _moment(captured: Captured) -> dict[str, Any]:
    """The whole world is written, not a built-in's name, so that the scene is the same next year."""
    return {"world": subject_data(captured.subject), "options": captured.options, "run": captured.saved}


def _pinned_boards(scene: Scene) -> list[Board]:
    return [moment_board(moment, scene.opening_view) for moment in scene.pinned]
