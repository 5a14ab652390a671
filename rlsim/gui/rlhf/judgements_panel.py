"""The judgements that a run of RLHF has heard, the newest first."""

from rlsim.core.explanation import TextTable
from rlsim.drawing.rlhf_boards import feedback_of
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.layouts import column
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.runs.rlhf.snapshot import ReceivedJudgement
from rlsim.worlds.judgements import Segment
from rlsim.worlds.world import WorldSpec


class JudgementsPanel(ThrottledPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ListingView("Judgements")
        self.remove = button(
            "Remove", slot=self._remove, tip="Take back the selected judgement, unless it is simulated."
        )
        self._heard: tuple[ReceivedJudgement, ...] = ()
        self.table.selectionModel().selectionChanged.connect(self._offer_removal)
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        feedback = feedback_of(self.session.board)
        self._heard = feedback.heard[::-1] if feedback else ()
        rows = tuple(
            (
                str(len(self._heard) - age),
                each.verdict,
                "simulated" * simulated,
                _segment_text(each.left),
                _segment_text(each.right),
            )
            for age, (each, simulated) in enumerate(self._heard)
        )
        self.table.show_listing(TextTable(("", "Better", "", "Left", "Right"), rows))
        self._offer_removal()

    def _selected(self) -> ReceivedJudgement | None:
        return next((self._heard[index.row()] for index in self.table.selectionModel().selectedRows()), None)

    def _offer_removal(self) -> None:
        selected = self._selected()
        self.remove.setEnabled(selected is not None and not selected.simulated)

    def _remove(self) -> None:
        selected, world = self._selected(), self.session.document.subject
        if selected and isinstance(world, WorldSpec) and selected.judgement in world.judgements:
            judgements = list(world.judgements)
            judgements.remove(selected.judgement)
            self.session.document.edit(world.changed(judgements=judgements), "Remove a judgement")


def _segment_text(clip: Segment) -> str:
    return f"{clip.states[0]}: {' '.join(clip.actions)} → {clip.states[-1]}"
