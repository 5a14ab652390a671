"""The Compare page: curves over many seeds, a parameter study, or boards side by side."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rlsim.core.subject import Capability, Subject
from rlsim.drawing.board import Board
from rlsim.files.atomic_write import write_atomically
from rlsim.gui.compare.competitors_panel import MODE_TITLES, CompetitorsPanel
from rlsim.gui.compare.document import CompareMode, ComparisonDocument, mode_of
from rlsim.gui.compare.model import ComparisonModel
from rlsim.gui.compare.results_panel import ComparisonResultsPanel
from rlsim.gui.compare.side_by_side import SideBySideBoards
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.scene_state import ScenePart
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.layouts import card, column
from rlsim.runs.compare.plot_data import ComparisonPlot
from rlsim.runs.compare.spec import ComparisonResult, ComparisonSpec


class ComparePlugin(Plugin):
    """The panels are made when they are first shown, so that the window starts faster."""

    def plug_in(self) -> None:
        session, add = self.session, partial(self.commands.add, "Compare")
        self.comparisons = ComparisonDocument(session, self)
        self.results = ComparisonModel(session, self.comparisons, self)
        self._competitors = SideBySideBoards(session, self.comparisons, self.window.workspace.boards)
        self.centre: ComparisonResultsPanel | None = None
        self.side: CompetitorsPanel | None = None
        self._controls = self.window.regions["compare-controls"] = QWidget()
        self._inside = column(self._controls)
        self._card = card(self._inside)
        self._card.setParent(self.window.workspace)
        self._card.hide()
        self._mode = CompareMode.CURVES
        self._shown: CompareMode | None = None
        tip = "Compare algorithms over many seeds, or side by side."
        switch = self.commands.add_checkable(
            "Compare", "compare", "Compare", self._switch, ["Ctrl+K"], glyph="mdi6.chart-multiple", tip=tip
        )
        self.window.header.add_action(switch)
        self._openers = [switch]
        for mode, title in MODE_TITLES.items():
            self._openers.append(add(f"compare-{mode.name.lower()}", title, partial(self.comparisons.open, mode)))
        self.commands.menu("Compare").addSeparator()
        self._stop = add("compare-stop", "Stop", self._stop_or_restart, ["Ctrl+Shift+K"], tip="Stop, or run it again.")
        tip = "Save every point of the curves as CSV."
        self._export = add("compare-export", "Export CSV…", self._ask_export, glyph="mdi6.table-arrow-right", tip=tip)
        self._writer = session.background(partial(session.tell, wrong=False))
        session.background().load_when_idle("scipy.special")  # for the width of the bands
        self.comparisons.changed.connect(self._show_page)
        for signal in self.results.progressed, self.comparisons.changed, session.loaded, session.viewChanged:
            signal.connect(self._enable)
        part = ScenePart(self.capture, self.show, editable=lambda: self.comparisons.spec)
        self.window.scene_state.register("compare", part)
        self._enable()

    @property
    def plotted(self) -> ComparisonPlot | None:
        """What the plot shows."""
        return None if self.results.trouble else self.results.plotted

    @property
    def boards(self) -> list[tuple[str, Board]]:
        """The boards that are side by side, with their captions."""
        return self._competitors.captioned

    def capture(self) -> ComparisonSpec | None:
        """The comparison on show, with each board's position, in the form that `show` restores."""
        spec = self.comparisons.spec
        saved = self.session.run.saved() if spec and spec.boards else []
        if spec and saved and len(saved) == len(spec.boards):
            boards = [board.changed(saved=each) for board, each in zip(spec.boards, saved, strict=True)]
            return spec.changed(boards=boards)
        return spec

    def show(self, spec: ComparisonSpec | None) -> None:
        """Show a comparison, or close the page with None. An `InputError` changes nothing."""
        self.comparisons.show(spec)

    def export(self, path: Path) -> None:
        """Write the unsmoothed curves as far as they have got, as `rlsim compare` does."""
        if result := self.results.latest:
            self._writer.request(partial(_write, path, self.session.document.subject, result))

    def close(self) -> None:
        self.results.stop()

    def _switch(self, wanted: bool) -> None:
        if wanted:
            self.comparisons.open(self._mode)
        else:
            self.show(None)

    def _stop_or_restart(self) -> None:
        (self.results.stop if self.results.running else self.results.restart)()

    def _ask_export(self) -> None:
        name = f"{self.session.document.title} comparison.csv"
        if path := ask_save_path(self.window, "Export the comparison", name, "Tables"):
            self.export(path)

    def _show_page(self) -> None:
        spec, workspace = self.comparisons.spec, self.window.workspace
        mode = mode_of(spec) if spec else None
        if mode == self._shown:
            return
        self._shown, self._mode = mode, self._mode if mode is None else mode
        plotting = mode in (CompareMode.CURVES, CompareMode.STUDY)
        if spec and not self.side:
            self.side = CompetitorsPanel(self.session, self.comparisons)
        if plotting and not self.centre:
            actions = self._stop, self._export
            self.centre = ComparisonResultsPanel(self.session, self.comparisons, self.results, self._controls, *actions)
            self._inside.addWidget(self.centre)
        workspace.swap(self._card if plotting else None, self.side if spec else None)
        self.window.banners.float_over(self._card if plotting else workspace.boards)
        self.window.header.run_controls.setVisible(not plotting)  # they control only a single run
        if plotting:
            self.session.run.pause()

    def _enable(self) -> None:
        spec, results = self.comparisons.spec, self.results
        for action in self._openers:
            action.setEnabled(self.session.document.subject.has(Capability.EPISODES))
        self._openers[0].setChecked(spec is not None)
        self._stop.setEnabled(self.comparisons.comparison is not None)
        if self._stop.text() != (text := "Stop" if results.running else "Run again"):
            self._stop.setText(text)
            set_icon(self._stop, "mdi6.stop" if results.running else "mdi6.restore")
        self._export.setEnabled(bool(results.latest and results.latest.bands and not results.trouble))


def _write(path: Path, subject: Subject, result: ComparisonResult) -> str:
    from rlsim.api.compare import Curves
    from rlsim.api.world import World

    write_atomically(path, Curves(World(subject), result).to_csv())
    unfinished = "" if result.progress == 1 else f", as it stood at {result.progress:.0%}"
    return f"Exported the comparison to {path}{unfinished}."
