"""Puts the subject, its exact answer and the run's latest frame together as one board."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from rlsim.core.progress import Breakpoints
from rlsim.drawing.board import Board, BoardMark
from rlsim.drawing.visibility import clear_visible_cache
from rlsim.gui.session.analysis import ExactAnalysis
from rlsim.gui.session.edit_pipeline import EditPipeline
from rlsim.gui.session.run_client import RunClient
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import ViewState

_WAIT_FOR_RUN_MS = 150


class BoardComposer(QObject):
    """The subject, answer and frame arrive at different times, and a board must never mix two worlds.

    So after an edit the old board stays until the run has caught up, which on most worlds takes less than a frame. If
    it takes longer, the edited world is shown without numbers, which are filled in as they arrive.
    """

    changed = Signal()

    def __init__(self, run: RunClient, pipeline: EditPipeline, parent: QObject) -> None:
        super().__init__(parent)
        self.board = Board(pipeline.problem.subject)
        self.competitors: list[Board] = []  # the boards that step side by side with the main one
        self.highlighted = 0  # 0 for the main board, and from 1 for its competitors
        self.view = ViewState()
        self.predict_first = False
        self.breakpoints = Breakpoints()
        self._run, self._pipeline = run, pipeline
        self._selected: str | None = None  # the state's name, since its number can change in an edit
        self._competitor_marks: dict[int, tuple[BoardMark, ...]] = {}
        self._sent_breakpoints = Breakpoints()
        self._run_is_behind = False  # the run has not yet reached the subject on the board
        self._wait_for_run = QTimer(self, singleShot=True, interval=_WAIT_FOR_RUN_MS)
        self._wait_for_run.timeout.connect(self._show_without_run)
        run.changed.connect(self._show_frame)
        pipeline.analysed.connect(self._show_analysis)

    @property
    def focus(self) -> Board:
        """The board that is exported, copied, judged and rolled out. Of side-by-side boards, the highlighted one."""
        if not 0 < self.highlighted <= len(self.competitors):
            return self.board
        competitor = self.competitors[self.highlighted - 1]
        return replace(competitor, selected=self._find_selected(competitor.mdp))

    def highlight(self, index: int) -> None:
        if index != self.highlighted:
            self.highlighted = index
            self.changed.emit()

    def open(self, view: ViewState) -> None:
        """Clear the board for the pipeline's new subject. The session emits the signals."""
        self.view, self._selected, self._run_is_behind = view, None, True
        self.board, self.competitors = Board(self._pipeline.problem.subject, view=view), []
        self._wait_for_run.stop()

    def expect_edit(self) -> None:
        if self.board.whole_subject is not self._pipeline.problem.subject and not self._wait_for_run.isActive():
            self._wait_for_run.start()

    def show(self, view: ViewState) -> None:
        self.view = view
        self._put(replace(self.board, view=view))

    def select(self, state: int | None) -> None:
        self._selected = None if state is None or not self.board.mdp else self.board.mdp.states[state]
        self._put(replace(self.board, selected=state))

    def mark(self, marks: Sequence[BoardMark], on_focus: bool = False) -> None:
        """Draw rings round some states, until the world is edited."""
        self._competitor_marks = {self.highlighted: tuple(marks)} if on_focus and self.focus is not self.board else {}
        self._put(replace(self.board, marks=() if self._competitor_marks else tuple(marks)))

    def set_breakpoints(self, on_update: bool, on_policy_change: bool) -> None:
        self.breakpoints = Breakpoints(-1, on_update, on_policy_change)
        self._send_breakpoints()

    def set_predict_first(self, wanted: bool) -> None:
        self.predict_first = wanted
        self.reveal()

    def hold(self) -> None:
        """Hide the result of the update on screen, and of later updates, so that the class can predict it."""
        self.predict_first = True
        self._put(replace(self.board, predicting=True))

    def reveal(self) -> bool:
        """Show a result that was hidden for the class to predict. Returns False if there is none."""
        held = self.board.predicting
        self._put(replace(self.board, predicting=False))
        return held

    def _show_frame(self) -> None:
        snapshot, newest = self._run.snapshot, self._pipeline.problem.subject
        if snapshot is None:
            if self._run.settled:
                self._show_without_run()
            return
        current = snapshot.setup.subject is newest
        in_the_past = snapshot.counts.ticks < snapshot.end and self._run.settled
        if self._run_is_behind and not current and not (in_the_past and self._pipeline.analysis.fitting):
            return
        self._run_is_behind = False
        self._wait_for_run.stop()
        if not current and self._pipeline.busy:
            self._wait_for_run.start()
        analysis = self._pipeline.analysis
        self._compose(analysis if analysis.problem is snapshot.setup.problem else self._run.frame.analyses[0], snapshot)
        if not current and not in_the_past and not self._pipeline.busy and self._run.settled:
            self._show_without_run()  # the run could not take the edit

    def _show_analysis(self) -> None:
        analysis, snapshot = self._pipeline.analysis, self.board.snapshot
        if snapshot and snapshot.setup.problem is analysis.problem:
            self._compose(analysis, snapshot)
        elif self._run_is_behind or not snapshot or not analysis.fitting:
            self._show_without_run()

    def _show_without_run(self) -> None:
        self._run_is_behind = True
        self._wait_for_run.stop()
        analysis, problem = self._pipeline.analysis, self._pipeline.problem
        self._compose(analysis if analysis.problem is problem else ExactAnalysis(problem), None)

    def _compose(self, analysis: ExactAnalysis, snapshot: Snapshot | None) -> None:
        subject, mdp = analysis.problem.subject, analysis.mdp
        selected, marks = self._find_selected(mdp), self.board.marks
        if subject is not self.board.subject:
            marks, self._competitor_marks = (), {}
        predicting = snapshot is not None and self._holds_back(snapshot)
        board = Board(subject, mdp, analysis.exact, snapshot, analysis.painted, self.view, selected, marks, predicting)
        self._put(replace(board, reference=analysis.problem.reference_so_far))

    def _find_selected(self, mdp: MDP | None) -> int | None:
        return mdp.states.find(self._selected) if mdp and self._selected is not None else None

    def _holds_back(self, snapshot: Snapshot) -> bool:
        shown, explanation = self.board.snapshot, snapshot.explanation
        if not self.predict_first or self._run.playing or not (shown and explanation and explanation.equation):
            return False
        return snapshot.counts.ticks > shown.counts.ticks or (snapshot.counts == shown.counts and self.board.predicting)

    def _put(self, board: Board) -> None:
        self.board, frame = board, self._run.frame
        if board.snapshot is None:
            self.competitors = []
        elif board.snapshot is self._run.snapshot:  # otherwise an edit is pending, and the old competitors stay
            pairs = zip(frame.analyses[1:], frame.snapshots[1:], strict=True)
            competitors = [
                Board(each.problem.subject, each.mdp, each.exact, snapshot, reference=each.problem.reference_so_far)
                for each, snapshot in pairs
            ]
            if any(new.mdp is not old.mdp for new, old in zip(competitors, self.competitors, strict=False)):
                self._competitor_marks = {}
            self.competitors = competitors
        self.competitors = [
            replace(each, view=board.view, predicting=board.predicting, marks=self._competitor_marks.get(index, ()))
            for index, each in enumerate(self.competitors, 1)
        ]
        if board.mdp is None:
            clear_visible_cache()
        self._send_breakpoints()
        self.changed.emit()

    def _send_breakpoints(self) -> None:
        breakpoints = self.breakpoints._replace(state=-1 if self.board.selected is None else self.board.selected)
        if breakpoints != self._sent_breakpoints:
            self._sent_breakpoints = breakpoints
            self._run.send(lambda playback: playback.set_breakpoints(breakpoints))
