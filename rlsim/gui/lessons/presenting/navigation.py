"""Next and Previous, a clicker's two keys: they go through a scene's reveals, and then to the neighbouring scene."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal

from rlsim.gui.lessons.contents import ContentsMenu
from rlsim.gui.lessons.polls import PollsPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.menus.view import RevealPlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.lessons.lesson import ClickerStep
from rlsim.runs.view_state import ViewState


class _StateBeforeReveal(NamedTuple):
    """The screen before a reveal, so that the reveal can be taken back."""

    view: ViewState
    revealed: dict[str, Any]
    tick: int
    predicting: bool
    parts: dict[str, Any]  # by their keys in `Scene`


class SceneNavigationPlugin(Plugin):
    clicked = Signal()

    def plug_in(self) -> None:
        self.count = 0  # how many of the scene's reveals have been made
        self._scenes, self._polls = self.window.plugin(ScenesPlugin), self.window.plugin(PollsPlugin)
        self._undo_reveals: list[Callable[[], object]] = []
        add = partial(self.commands.add, "Lesson")
        tip = "Take a reveal back, or go back a scene."
        add("previous", "Previous", self.backward, ["PgUp"], "mdi6.chevron-left", tip)
        add("next", "Next", self.forward, ["PgDown"], "mdi6.chevron-right", "Reveal, or go on to the next scene.")
        add("previous-scene", "Previous scene", partial(self._turn, -1), ["Ctrl+PgUp"])
        add("next-scene", "Next scene", partial(self._turn, 1), ["Ctrl+PgDown"])
        self.contents = ContentsMenu(self._scenes.model, self._scenes.go_to_scene, self.window)
        self.commands.menu("Lesson").addMenu(self.contents)
        self._scenes.opened.connect(self._begin)
        self._polls.answered.connect(self._finish)
        for signal in self._scenes.model.changed, self.session.boardChanged, self._polls.toggled:
            signal.connect(self._enable)
        self._enable()

    @property
    def remaining(self) -> tuple[ClickerStep, ...]:
        return self._scenes.scene.clicks[self.count :] if self._scenes.scene else ()

    def forward(self) -> None:
        """Make the next reveal. Anything else that is hidden, such as a poll's answer, comes before the next scene."""
        scene, polls = self._scenes.scene, self._polls
        if polls.waiting and not (scene and polls.poll == scene.poll and self.remaining):
            polls.reveal()
        elif remaining := self.remaining:
            self.count += 1
            self._scenes.when_ready(partial(self._reveal, remaining[0], len(remaining) == 1))
            self.clicked.emit()
        elif scene or not (self.session.composer.reveal() or self.window.plugin(RevealPlugin).reveal_all()):
            self._turn(1)

    def backward(self) -> None:
        if self.count:
            self.count -= 1
            self._scenes.when_ready(lambda: self._undo_reveals.pop()())
            self.clicked.emit()
        else:
            self._turn(-1)

    def _turn(self, step: int) -> None:
        self._scenes.go_to_scene(self._scenes.model.neighbour(step))

    def _enable(self) -> None:
        """With nothing to reveal and no scenes, Page Up and Page Down are left to lists and sliders."""
        board, has_scenes = self.session.board, bool(self._scenes.model.scenes)
        self.commands.enable(has_scenes or board.view.hidden or board.predicting or self._polls.poll, "next")
        self.commands.enable(has_scenes, "previous", "previous-scene", "next-scene")
        self.contents.setEnabled(has_scenes)

    def _begin(self) -> None:
        self.count, self._undo_reveals = 0, []
        self.clicked.emit()

    def _finish(self) -> None:
        """Make all the remaining reveals when the scene's own poll is answered."""
        if (scene := self._scenes.scene) and self._polls.poll == scene.poll:
            while self.remaining:
                self.forward()

    def _reveal(self, reveal: ClickerStep, last: bool) -> None:
        session, board = self.session, self.session.board
        keys = ("panel", "page", "compare") if reveal.compare else ("panel", "page")
        parts = {key: self._scenes.parts[key].capture() for key in keys}
        tick = board.snapshot.counts.ticks if board.snapshot else 0
        before = _StateBeforeReveal(session.view, self._scenes.revealed, tick, board.predicting, parts)
        self._undo_reveals.append(partial(self._take_back, reveal, before))
        wanted = {key: getattr(reveal, key) for key in keys}
        self._show(reveal.seen(session.view, last), before.revealed | reveal.changes, wanted)
        for unit, count in reveal.run_to.items():
            self._scenes.when_ready(partial(session.run.run_to, unit, count))
        if last:
            session.composer.reveal()
            self._polls.reveal()

    def _take_back(self, reveal: ClickerStep, before: _StateBeforeReveal) -> None:
        algorithm = self.session.choices[0].algorithm
        self._show(before.view, before.revealed, before.parts)
        if self.session.choices[0].algorithm is not algorithm:  # its run has begun again, as when sweeps become steps
            self._scenes.when_ready(partial(self.session.run.run_to, "ticks", before.tick))
        elif reveal.run_to:
            self.session.run.seek(before.tick)
        if before.predicting:
            self.session.composer.hold()
        self._polls.conceal()

    def _show(self, view: ViewState, world_keys: dict[str, Any], parts: dict[str, Any]) -> None:
        self.session.change_view(layer=view.layer, hidden=view.hidden, revealed=view.revealed)
        self._scenes.reveal(world_keys, parts)
