"""Judging clips for RLHF. A judgement is an edit of the world, which the run then hears as its next step."""

from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QBoxLayout, QStackedLayout, QWidget

from rlsim.algorithms.rlhf.rlhf import RLHF
from rlsim.drawing.rlhf_boards import feedback_of
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.rlhf.judgements_panel import JudgementsPanel
from rlsim.gui.rlhf.segment_and_reward_panels import VERDICTS, RewardModelPanel, SegmentPairPanel
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import tab_bar
from rlsim.gui.widgets.labels import label
from rlsim.gui.widgets.layouts import card, column, container, row
from rlsim.worlds.world import WorldSpec

_PAGES = "Judge", "Rewards", "World"


class RLHFPlugin(Plugin):
    def plug_in(self) -> None:
        session, workspace = self.session, self.window.workspace
        self.clips, self.rewards, self.list = (
            SegmentPairPanel(session, self.judge),
            RewardModelPanel(session),
            JudgementsPanel(session),
        )
        self._pages = QStackedLayout()
        self._pages.addWidget(self.clips)
        self._pages.addWidget(self.rewards)
        self._cover = card(self._pages, margin=0)
        self._cover.setStyleSheet("QFrame[role=card] { border: none; border-radius: 0 }")
        self._cover.setParent(workspace.boards)
        workspace.boards.installEventFilter(self)
        workspace.boards.canvasChanged.connect(self._turn)
        workspace.tabs.add("Judgements", self.list, needs_states=False, corner=self.list.remove)

        self.bar = tab_bar("What human feedback shows")
        for title in _PAGES:
            self.bar.addTab(title)
        self.hint = label("Play asks a simulated judge", "note")
        self._top = container(row(self.bar, None, self.hint))
        stage = cast(QBoxLayout, cast(QWidget, workspace.boards.parent()).layout())
        self._layers = container(column(workspace.layers))
        stage.insertWidget(0, self._layers)
        stage.insertWidget(0, self._top)

        self._actions = [
            self.commands.add("Run/Judge", f"judge-{key.lower()}", words, partial(self.judge, **hands), [f"Alt+{key}"])
            for words, (key, hands) in VERDICTS.items()
        ]
        self._active: bool | None = None
        self.bar.currentChanged.connect(self._turn)
        session.optionsChanged.connect(self._follow_algorithm)
        session.boardChanged.connect(self._follow_run)
        self._follow_algorithm()

    def judge(self, **hands: int) -> bool:
        """Judge the pair on show, and say whether that was done. It is not while the last verdict is on its way."""
        feedback, world = feedback_of(self.session.board), self.session.document.subject
        if feedback and feedback.setup.subject is world and not feedback.unheard and isinstance(world, WorldSpec):
            with self.session.reporting():
                judgement = feedback.fitted.question.judged(**hands)
                judged = world.changed(judgements=(*world.judgements, judgement))
                self.session.document.edit(judged, f"Judge: {judgement.verdict}")
                return True
        return False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._cover.resize(self.window.workspace.boards.size())
        elif event.type() == QEvent.Type.ChildPolished:  # a new canvas or a pinned board
            self._raise_cover()
        return False

    def _follow_algorithm(self) -> None:
        choice = self.session.choices[0]
        active = choice.algorithm is RLHF
        self.hint.setVisible(active and dict(choice.parameters)["queries"] > 0)
        if active != self._active:
            self._active = active
            self._top.setVisible(active)
            self.window.workspace.tabs.set_tab_visible(self.list, active)
            self.window.workspace.tabs.withdraw(
                self.window.plugin(DetailsPlugin).experience, active
            )  # it makes no moves
            self._turn()

    def _follow_run(self) -> None:
        snapshot, feedback = self.session.board.snapshot, feedback_of(self.session.board)
        at_end = snapshot is not None and snapshot.counts.ticks == snapshot.end
        if self._active and self._cover.isHidden() == self._covers:
            self._turn()
        if snapshot and feedback:
            self.clips.controls.setEnabled(
                at_end or (feedback.setup.subject is self.session.document.subject and not feedback.unheard)
            )
            if feedback.unheard and at_end and self.session.run.settled and not snapshot.stop.final:
                self.session.run.step("ticks", feedback.unheard)

    @property
    def _covers(self) -> bool:
        """A world that has no run, because of a fault perhaps, must be in sight to be mended."""
        wanted = self._active and self.bar.currentIndex() < self._pages.count()
        return bool(wanted and feedback_of(self.session.board))

    def _raise_cover(self) -> None:
        self._cover.raise_()
        self.window.banners.raise_()

    def _turn(self) -> None:
        covers = self._covers
        self._pages.setCurrentIndex(self.bar.currentIndex())
        self._cover.setVisible(covers)
        self._raise_cover()
        self._layers.setVisible(not covers)
        judging = covers and self._pages.currentWidget() is self.clips
        for action in self._actions:
            action.setEnabled(judging)
        if judging:
            self.clips.setFocus()
