"""Judging trajectory segments for RLHF. A judgement is an edit of the world, which the run takes as its next step."""

from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedLayout, QWidget

from rlsim.algorithms.rlhf.dpo import DPO
from rlsim.algorithms.rlhf.rlhf import RLHF
from rlsim.core.subject import Capability
from rlsim.drawing.rlhf_boards import REWARD_CAPTIONS, feedback_of
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.rlhf.panels import VERDICTS, JudgementsPanel, SegmentPairPanel, StagePanel
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.scene_state import ScenePart
from rlsim.gui.widgets.buttons import tab_bar
from rlsim.gui.widgets.labels import ElidedLabel
from rlsim.gui.widgets.layouts import card, column, container, row
from rlsim.worlds.world import judgements_of

# Titles, by the ids that scenes save. Only a text world has the first.
_PAGES = {"corpus": "Pre-train", "judge": "Judge", "rewards": "Reward model", "world": "World"}


class RLHFPlugin(Plugin):
    def plug_in(self) -> None:
        session, workspace = self.session, self.window.workspace
        self.segments = SegmentPairPanel(session, self.judge)
        self.rewards, self.list = StagePanel(session, "rewards", *REWARD_CAPTIONS), JudgementsPanel(session)
        self._pages = QStackedLayout()
        self._pages.addWidget(StagePanel(session, "corpus", "Pre-training"))
        self._pages.addWidget(self.segments)
        self._pages.addWidget(self.rewards)
        self._overlay = card(self._pages, margin=0)
        self._overlay.setStyleSheet("QFrame[role=card] { border: none; border-radius: 0 }")
        self._overlay.setParent(workspace.boards)
        workspace.boards.installEventFilter(self)
        workspace.boards.canvasChanged.connect(self._show_page)
        workspace.tabs.add("Judgements", self.list, needs_states=False, corner=self.list.remove, tab_id="judgements")

        self.bar = tab_bar("What human feedback shows")
        for title in _PAGES.values():
            self.bar.addTab(title)
        self._turn_to("judge")
        self.hint = ElidedLabel("note")
        self.hint.setText("Play asks a simulated judge")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # the tabs come first
        self._top = container(row(self.bar, self.hint, None, stretch=(0, 1)))
        canvas_column = cast(QBoxLayout, cast(QWidget, workspace.boards.parent()).layout())
        self._layers = container(column(workspace.layers))
        canvas_column.insertWidget(0, self._layers)
        canvas_column.insertWidget(0, self._top)

        self._actions = [
            self.commands.add("Run/Judge", f"judge-{key.lower()}", text, partial(self.judge, **hands), [f"Alt+{key}"])
            for text, (key, hands) in VERDICTS.items()
        ]
        self.window.scene_state.register("page", ScenePart(self._page_id, self._turn_to, needs_run=True))
        self._active: bool | None = None
        self.bar.currentChanged.connect(self._show_page)
        session.optionsChanged.connect(self._follow_algorithm)
        session.boardChanged.connect(self._follow_run)
        self._follow_algorithm()

    def judge(self, **hands: int) -> bool:
        """Judge the pair on screen. Returns False, and does nothing, while the run has yet to take the last one."""
        feedback, world = feedback_of(self.session.board), self.session.document.subject
        if feedback and feedback.setup.subject is world and not feedback.pending_count:
            with self.session.reporting():
                judgement = feedback.question.judged(**hands)
                judged = world.changed(judgements=(*judgements_of(world), judgement))
                self.session.document.edit(judged, f"Judge: {judgement.verdict}")
                return True
        return False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._overlay.resize(self.window.workspace.boards.size())
        elif event.type() == QEvent.Type.ChildPolished:  # a new canvas or a pinned board
            self._raise_overlay()
        return False

    def _page_id(self) -> str:
        return list(_PAGES)[self.bar.currentIndex()] if self.bar.isVisibleTo(self.window) else ""

    def _turn_to(self, page_id: str) -> None:
        if page_id in _PAGES and self.bar.isTabVisible(list(_PAGES).index(page_id)):
            self.bar.setCurrentIndex(list(_PAGES).index(page_id))

    def _follow_algorithm(self) -> None:
        choice = self.session.choices[0]
        active, is_text = choice.algorithm in (RLHF, DPO), self.session.subject.has(Capability.TEXT)
        self.hint.setVisible(choice.algorithm is RLHF and dict(choice.parameters)["queries"] > 0)
        self.bar.setTabVisible(0, is_text)
        titles = _PAGES | ({"world": "Tune"} if is_text else {})
        titles |= {"rewards": "Implicit reward"} if choice.algorithm is DPO else {}
        for index, title in enumerate(titles.values()):
            self.bar.setTabText(index, f"{index + 1}  {title}" if is_text else title)
        if active != self._active:
            self._active = active
            self._top.setVisible(active)
            self.commands.menu("Run/Judge").menuAction().setVisible(active)
            tabs = self.window.workspace.tabs
            tabs.set_tab_visible(self.list, active)
            tabs.withdraw(self.window.plugin(DetailsPlugin).experience, active)  # RLHF shows no single moves
            self._show_page()

    def _follow_run(self) -> None:
        snapshot, feedback = self.session.board.snapshot, feedback_of(self.session.board)
        at_end = snapshot is not None and snapshot.counts.ticks == snapshot.end
        if self._active and self._overlay.isHidden() == self._overlay_wanted:
            self._show_page()
        if snapshot and feedback:
            self.segments.controls.setEnabled(
                at_end or (feedback.setup.subject is self.session.document.subject and not feedback.pending_count)
            )
            if feedback.pending_count and at_end and self.session.run.settled and not snapshot.stop.final:
                self.session.run.step("ticks", feedback.pending_count)

    @property
    def _overlay_wanted(self) -> bool:
        """Whether a panel covers the canvas. A world with no run may have a fault to fix, so it stays visible."""
        wanted = self._active and self.bar.currentIndex() < self._pages.count()
        return bool(wanted and feedback_of(self.session.board))

    def _raise_overlay(self) -> None:
        self._overlay.raise_()
        self.window.banners.raise_()

    def _show_page(self) -> None:
        covered = self._overlay_wanted
        self._pages.setCurrentIndex(self.bar.currentIndex())
        self._overlay.setVisible(covered)
        self._raise_overlay()
        self._layers.setVisible(not covered)
        judging = covered and self._pages.currentWidget() is self.segments
        for action in self._actions:
            action.setEnabled(judging)
        self.window.workspace.boards.canvas.setFocusProxy(self.segments if judging else None)
        if judging:
            self.segments.setFocus()
