"""The commands that copy or save figures and tables, and that save a run as a GIF."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from rlsim.api.display.report import TableData
from rlsim.core.errors import InputError
from rlsim.drawing.charts.renderer import chart_data_figure
from rlsim.drawing.export.figure import Figure, board_figure, figure_image, save_figure
from rlsim.drawing.offscreen_board import blank_board
from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.files.tables.writer import csv_text, latex_text
from rlsim.gui.export.screen_export import main_figure, plots, run_frames, tables
from rlsim.gui.policies.board_policy import setup_on_screen
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.progress_dialog import cancellable
from rlsim.gui.workspace.curve_panel import CurvePanel
from rlsim.runs.snapshot import Snapshot

_PICTURES = {".svg": "SVG drawings", ".pdf": "PDF drawings"}


class ExportPlugin(Plugin):
    def plug_in(self) -> None:
        add = partial(self.commands.add, "File/Figures")
        picture = partial(main_figure, self.window)
        add("copy-picture", "Copy the picture", lambda: self.copy(picture), ["Ctrl+Shift+C"])
        add("save-picture", "Save the picture…", lambda: self.save(picture), ["Ctrl+Shift+E"])
        add("save-blank", "Save the blank figure…", lambda: self.save(self._blank, "blank"))
        add("save-gif", "Save the run as a GIF…", self.ask_gif)
        self.commands.menu("File/Figures").addSeparator()
        for title, find, act in (
            ("Copy a plot", plots, lambda make, _: self.copy(make)),
            ("Save a plot", plots, self.save),
            ("Save a table", tables, self.save_table),
        ):
            menu = self.commands.menu(f"File/Figures/{title}")
            menu.aboutToShow.connect(partial(self._fill_menu, menu, find, act))
        for panel in self.window.workspace.curves:
            self._add_context_menu(panel)

    def copy(self, make: Callable[[], Figure]) -> None:
        with self.session.reporting():
            QGuiApplication.clipboard().setImage(figure_image(make()))
            self.session.tell("Copied the picture.", wrong=False)

    def save(self, make: Callable[[], Figure], what: str = "") -> None:
        self.session.run.pause()
        with self.session.reporting():
            figure = make()
            if path := self._ask_path("Save the figure", what, ".png", "PNG images", _PICTURES):
                save_figure(figure, path)
                self._saved(f"the figure “{what}”" if what else "the picture", path)

    def save_table(self, make: Callable[[], TableData], what: str) -> None:
        self.session.run.pause()
        with self.session.reporting():
            columns, rows = make()
            if path := self._ask_path("Save the table", what, ".csv", "CSV tables", {".tex": "LaTeX tables"}):
                text_of = latex_text if path.suffix.lower() == ".tex" else csv_text
                with cancellable(self.window, "Writing the table…") as progress:
                    cells = list(progress.through(rows))  # on this thread, since they may come from a widget
                    text = progress.aside(lambda: text_of(columns, progress.through(cells)))
                    progress.aside(partial(write_atomically, path, text))
                    self._saved(f"the table “{what}”", path)

    def ask_gif(self) -> None:
        from rlsim.drawing.export.gif import frame_counts, gif_bytes  # slow to load

        self.session.run.pause()
        with self.session.reporting():
            self._run_to_record()
            if not (path := self._ask_path("Save the run as a GIF", "run", ".gif", "Animated GIFs", {})):
                return
            check_writable(path)
            snapshot = self._run_to_record()  # a pause or a reset may have taken effect meanwhile
            with cancellable(self.window, "Filming the run…") as progress:
                try:
                    frames = run_frames(self.window, frame_counts(snapshot.begin + 1, snapshot.end), progress.report)
                    gif = gif_bytes(frames, aside=progress.aside)
                    progress.report(1)  # Cancel may have been pressed since the last frame
                    progress.aside(partial(write_atomically, path, gif))
                finally:
                    self.session.run.seek(snapshot.counts.ticks)
                self._saved("the run", path)

    def _run_to_record(self) -> Snapshot:
        snapshot = self.session.board.snapshot
        if snapshot is None or snapshot.end == snapshot.begin or not self.window.workspace.boards.isVisible():
            raise InputError("A GIF shows the run on the canvas, as far as it has got. Press Play first.")
        return snapshot

    def _blank(self) -> Figure:
        view = self.session.view
        board = blank_board(setup_on_screen(self.session).problem, view.layer, view.form)
        return board_figure(replace(board, view=board.view.changed(hidden=board.view.hidden | view.hidden)))

    def _fill_menu(self, menu: QMenu, find: Callable[..., Mapping[str, Any]], act: Callable[..., None]) -> None:
        menu.clear()
        found = find(self.window)
        for title, make in found.items():
            menu.addAction(
                title.replace("&", "&&") + ("…" if "Save" in menu.title() else ""), partial(act, make, title)
            )
        if not found:
            menu.addAction("There is none in sight").setEnabled(False)

    def _add_context_menu(self, panel: CurvePanel) -> None:
        def make() -> Figure:
            if panel.chart is None:
                raise InputError("This plot is empty. Press Play first.")
            return chart_data_figure(panel.chart)

        panel.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        panel.addAction("Copy this plot").triggered.connect(lambda: self.copy(make))
        panel.addAction("Save it…").triggered.connect(lambda: self.save(make, "plot"))

    def _ask_path(self, title: str, what: str, extension: str, kind: str, others: Mapping[str, str]) -> Path | None:
        name = f"{self.session.document.title} {what}".strip() + extension
        return ask_save_path(self.window, title, name, kind, others)

    def _saved(self, what: str, path: Path) -> None:
        self.session.tell(f"Saved {what} as {path}.", wrong=False)
