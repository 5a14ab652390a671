"""The judgements that a run of RLHF has heard, the newest first."""

from rlsim.core.explanation import TextTable
from rlsim.drawing.rlhf_boards import feedback_of
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.layouts import column
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.runs.rlhf.snapshot import ReceivedJudgement
from rlsim.worlds.judgements import Judgement
from rlsim.worlds.world import judgements_of


class JudgementsPanel(ThrottledPanel):
    """Lists the judgements that the run has received, the newest first."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ListingView("Judgements")
        tip = "Take back the selected judgement, unless it is simulated."
        self.remove = button("Remove", slot=self._remove, tip=tip)
        self._judgements: tuple[ReceivedJudgement, ...] = ()
        self.table.selectionModel().selectionChanged.connect(self._enable_remove)
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        feedback = feedback_of(self.session.board)
        self._judgements = feedback.heard[::-1] if feedback else ()
        rows = tuple(_row(len(self._judgements) - age, *each) for age, each in enumerate(self._judgements))
        self.table.show_listing(TextTable(("", "Better", "", "Left", "Right"), rows))
        self._enable_remove()

    def _selected(self) -> ReceivedJudgement | None:
        return next((self._judgements[index.row()] for index in self.table.selectionModel().selectedRows()), None)

    def _enable_remove(self) -> None:
        selected = self._selected()
        self.remove.setEnabled(selected is not None and not selected.simulated)

    def _remove(self) -> None:
        selected, world = self._selected(), self.session.document.subject
        if selected and selected.judgement in judgements_of(world):
            judgements = list(judgements_of(world))
            judgements.remove(selected.judgement)
            self.session.document.edit(world.changed(judgements=judgements), "Remove a judgement")


def _row(number: int, judgement: Judgement, simulated: bool) -> tuple[str, ...]:
    pair = judgement.left, judgement.right
    segments = (f"{each.states[0]}: {' '.join(each.actions)} → {each.states[-1]}" for each in pair)
    return str(number), judgement.verdict, "simulated" if simulated else "", *segments
