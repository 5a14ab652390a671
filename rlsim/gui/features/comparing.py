"""The Compare page: curves over many seeds, a parameter study, or boards side by side."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.drawing.board import Board
from rlsim.files.atomic import write_atomically
from rlsim.gui.features.feature import Feature
from rlsim.gui.models.background import refusable
from rlsim.gui.models.contests import Contests, Mode, mode_of
from rlsim.gui.models.tally import Tally
from rlsim.gui.panels.comparison import ComparisonPanel
from rlsim.gui.panels.entrants import MODE_TITLES, EntrantsPanel
from rlsim.gui.panels.rivals import Rivals
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.icons import set_glyph
from rlsim.gui.widgets.layouts import card, column
from rlsim.runs.comparison import Compared
from rlsim.runs.contest import Contest
from rlsim.runs.plotted import Plotted
from rlsim.worlds.world import World

_TRANSPORT = "transport", "speed", "run-to"


class Comparing(Feature):
    """Its panels are made when they are first shown, so that they cost the window's start nothing."""

    def plug_in(self) -> None:
        session, add = self.session, partial(self.commands.add, "Compare")
        self.contests = Contests(session, self)
        self.tally = Tally(session, self.contests, self)
        self._rivals = Rivals(session, self.contests, self.window.workspace.boards)
        self.centre: ComparisonPanel | None = None
        self.side: EntrantsPanel | None = None
        self._controls = self.window.regions["compare-controls"] = QWidget()
        self._inside = column(self._controls)
        self._card = card(self._inside)
        self._card.setParent(self.window.workspace)
        self._card.hide()
        self._mode = Mode.CURVES
        self._shown: Mode | None = None
        self._put_away: list[QWidget] = []
        tip = "Compare algorithms over many seeds, or side by side."
        switch = self.commands.add_switch(
            "Compare", "compare", "Compare", self._switch, ["Ctrl+K"], glyph="mdi6.chart-multiple", tip=tip
        )
        self.window.header.add_action(switch)
        self._openers = [switch]
        for mode, title in MODE_TITLES.items():
            self._openers.append(add(f"compare-{mode.name.lower()}", title, partial(self.contests.open, mode)))
        self.commands.menu("Compare").addSeparator()
        self._stop = add("compare-stop", "Stop", self._stop_or_restart, ["Ctrl+Shift+K"], tip="Stop, or run it again.")
        tip = "Save every point of the curves as CSV."
        self._export = add("compare-export", "Export CSV…", self._ask_export, glyph="mdi6.table-arrow-right", tip=tip)
        self._writer = session.background()
        self._writer.done.connect(lambda answer: session.tell(str(answer), isinstance(answer, InputError)))
        session.background().load_when_idle("scipy.special")  # for the width of the bands
        self.contests.changed.connect(self._show_page)
        for signal in self.tally.progressed, self.contests.changed, session.loaded, session.viewChanged:
            signal.connect(self._enable)
        self._enable()

    @property
    def plotted(self) -> Plotted | None:
        """What the plot shows."""
        return None if self.tally.trouble else self.tally.plotted

    @property
    def boards(self) -> list[tuple[str, Board]]:
        """The boards that are side by side, with their captions."""
        return self._rivals.captioned

    def capture(self) -> Contest | None:
        """What is on show now, so that `show` brings it back."""
        contest = self.contests.contest
        saved = self.session.run.saved() if contest and contest.boards else []
        if contest and saved and len(saved) == len(contest.boards):
            boards = [board.changed(saved=each) for board, each in zip(contest.boards, saved, strict=True)]
            return contest.changed(boards=boards)
        return contest

    def show(self, contest: Contest | None) -> None:
        """With None, close the page. An `InputError` changes nothing."""
        self.contests.show(contest)

    def export(self, path: Path) -> None:
        """Write the unsmoothed curves as far as they have got, as `rlsim compare` does."""
        if self.tally.latest:
            self._writer.request(partial(refusable, _write, path, self.session.document.subject, self.tally.latest))

    def close(self) -> None:
        self.tally.stop()

    def _switch(self, wanted: bool) -> None:
        if wanted:
            self.contests.open(self._mode)
        else:
            self.show(None)

    def _stop_or_restart(self) -> None:
        (self.tally.stop if self.tally.running else self.tally.restart)()

    def _ask_export(self) -> None:
        name = f"{self.session.document.title} comparison.csv"
        if path := ask_save_path(self.window, "Export the comparison", name, "Tables"):
            self.export(path)

    def _show_page(self) -> None:
        contest, workspace = self.contests.contest, self.window.workspace
        mode = mode_of(contest) if contest else None
        if mode == self._shown:
            return
        self._shown, self._mode = mode, self._mode if mode is None else mode
        plotting = mode in (Mode.CURVES, Mode.STUDY)
        if contest and not self.side:
            self.side = EntrantsPanel(self.session, self.contests)
        if plotting and not self.centre:
            actions = self._stop, self._export
            self.centre = ComparisonPanel(self.session, self.contests, self.tally, self._controls, *actions)
            self._inside.addWidget(self.centre)
        workspace.swap(self._card if plotting else None, self.side if contest else None)
        self.window.banners.float_over(self._card if plotting else workspace.boards)
        self._put_transport_away(plotting)

    def _put_transport_away(self, away: bool) -> None:
        """It moves one run, and has no say over many."""
        for widget in self._put_away:
            widget.show()
        regions = [self.window.regions[name] for name in _TRANSPORT]
        self._put_away = [widget for widget in regions if away and not widget.isHidden()]
        for widget in self._put_away:
            widget.hide()
        if away:
            self.session.run.pause()

    def _enable(self) -> None:
        contest, tally = self.contests.contest, self.tally
        for action in self._openers:
            action.setEnabled(isinstance(self.session.document.subject, World))
        self._openers[0].setChecked(contest is not None)
        self._stop.setEnabled(contest is not None and contest.comparison is not None)
        if self._stop.text() != (text := "Stop" if tally.running else "Run again"):
            self._stop.setText(text)
            set_glyph(self._stop, "mdi6.stop" if tally.running else "mdi6.restore")
        self._export.setEnabled(bool(tally.latest and tally.latest.bands and not tally.trouble))


def _write(path: Path, subject: Subject, compared: Compared) -> str:
    from rlsim.api.curves import Curves
    from rlsim.api.world import World as Loaded

    write_atomically(path, Curves(Loaded(subject), compared).to_csv())
    unfinished = "" if compared.progress == 1 else f", as it stood at {compared.progress:.0%}"
    return f"Exported the comparison to {path}{unfinished}."
