"""The clicker's two keys: forward through a scene's reveals and on to the next scene, and back."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal

from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.lessons.polls.plugin import PollsPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.menus.reveal import RevealPlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.lessons.lesson import Reveal
from rlsim.runs.compare.spec import ComparisonSpec
from rlsim.runs.view_state import ViewState


class _StateBeforeReveal(NamedTuple):
    """What a reveal found, so that it can be taken back."""

    view: ViewState
    revealed: dict[str, Any]
    tick: int
    predicting: bool
    tabs: tuple[str, str]
    contest: ComparisonSpec | None


class SceneNavigationPlugin(Plugin):
    clicked = Signal()

    def plug_in(self) -> None:
        self.count = 0  # of the scene's reveals that have been made
        self._scenes, self._polling = self.window.plugin(ScenesPlugin), self.window.plugin(PollsPlugin)
        self._before: list[Callable[[], object]] = []
        add = partial(self.commands.add, "Lesson")
        add(
            "previous",
            "Previous",
            self.backward,
            ["PgUp"],
            "mdi6.chevron-left",
            "Take a reveal back, or go back a scene.",
        )
        add("next", "Next", self.forward, ["PgDown"], "mdi6.chevron-right", "Reveal, or go on to the next scene.")
        add("previous-scene", "Previous scene", partial(self._turn, -1), ["Ctrl+PgUp"])
        add("next-scene", "Next scene", partial(self._turn, 1), ["Ctrl+PgDown"])
        self._scenes.opened.connect(self._begin)
        self._polling.answered.connect(self._finish)
        for signal in self._scenes.model.changed, self.session.boardChanged, self._polling.toggled:
            signal.connect(self._enable)
        self._enable()

    @property
    def remaining(self) -> tuple[Reveal, ...]:
        return self._scenes.scene.clicks[self.count :] if self._scenes.scene else ()

    def forward(self) -> None:
        """Whatever else is held back, such as a poll asked on the spot, is shown before the scene is left."""
        scene, polling = self._scenes.scene, self._polling
        if polling.waiting and not (scene and polling.poll == scene.poll and self.remaining):
            polling.reveal()
        elif remaining := self.remaining:
            self.count += 1
            self._scenes.when_ready(partial(self._reveal, remaining[0], len(remaining) == 1))
            self.clicked.emit()
        elif scene or not (self.session.composer.reveal() or self.window.plugin(RevealPlugin).reveal_all()):
            self._turn(1)

    def backward(self) -> None:
        if self.count:
            self.count -= 1
            self._scenes.when_ready(lambda: self._before.pop()())
            self.clicked.emit()
        else:
            self._turn(-1)

    def _turn(self, step: int) -> None:
        self._scenes.go_to_scene(self._scenes.model.neighbour(step))

    def _enable(self) -> None:
        """With nothing to turn or reveal, the keys are left to lists and sliders."""
        board, has_scenes = self.session.board, bool(self._scenes.model.scenes)
        self.commands["next"].setEnabled(
            has_scenes or bool(board.view.hidden or board.predicting or self._polling.poll)
        )
        for name in "previous", "previous-scene", "next-scene":
            self.commands[name].setEnabled(has_scenes)

    def _begin(self) -> None:
        self.count, self._before = 0, []
        self.clicked.emit()

    def _finish(self) -> None:
        """The answer to a scene's own poll is its last reveal."""
        if (scene := self._scenes.scene) and self._polling.poll == scene.poll:
            while self.remaining:
                self.forward()

    def _reveal(self, reveal: Reveal, last: bool) -> None:
        session, comparing = self.session, self.window.plugin(ComparePlugin)
        board, view = session.board, session.view
        contest = comparing.capture() if reveal.contest else None
        tick = board.snapshot.counts.ticks if board.snapshot else 0
        before = _StateBeforeReveal(view, self._scenes.revealed, tick, board.predicting, self._scenes.tabs, contest)
        self._before.append(partial(self._take_back, reveal, before))
        self._see(reveal.seen(view, last))
        self._scenes.show_tabs(reveal.panel, reveal.page)
        turn = partial(comparing.show, reveal.contest) if reveal.contest else None
        self._scenes.reveal(before.revealed | reveal.changes, turn)
        for unit, count in reveal.run_to.items():
            self._scenes.when_ready(partial(session.run.run_to, unit, count))
        if last:
            session.composer.reveal()
            self._polling.reveal()

    def _take_back(self, reveal: Reveal, before: _StateBeforeReveal) -> None:
        self._see(before.view)
        self._scenes.show_tabs(*before.tabs)
        turn = partial(self.window.plugin(ComparePlugin).show, before.contest) if reveal.contest else None
        self._scenes.reveal(before.revealed, turn)
        if reveal.run_to:
            self.session.run.seek(before.tick)
        if before.predicting:
            self.session.composer.hold()
        self._polling.conceal()

    def _see(self, view: ViewState) -> None:
        self.session.change_view(layer=view.layer, hidden=view.hidden, revealed=view.revealed)
