"""Figures and tables out of the window: to the clipboard, to files, and a run as a GIF."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu

from rlsim.core.errors import InputError
from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.gui.policies.shown_policy import setup_on_screen
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.progress_dialog import cancellable
from rlsim.gui.workspace.curve_panel import CurvePanel
from rlsim.runs.metrics import progress_text
from rlsim.runs.snapshot import Snapshot

if TYPE_CHECKING:
    from rlsim.api.display.report import TableData
    from rlsim.drawing.export.figure import Figure

_PICTURES = {".svg": "SVG drawings", ".pdf": "PDF drawings"}


class ExportPlugin(Plugin):
    """What it draws with is imported on first use, so that it costs the window's start nothing."""

    def plug_in(self) -> None:
        add = partial(self.commands.add, "File/Figures")
        add("copy-picture", "Copy the picture", lambda: self.copy(self._picture), ["Ctrl+Shift+C"])
        add("save-picture", "Save the picture…", lambda: self.save(self._picture), ["Ctrl+Shift+E"])
        add("save-blank", "Save the blank figure…", lambda: self.save(self._blank, "blank"))
        add("save-gif", "Save the run as a GIF…", self.ask_gif)
        self.commands.menu("File/Figures").addSeparator()
        for title, kind, act in (
            ("Copy a plot", "plots", lambda make, _: self.copy(make)),
            ("Save a plot", "plots", self.save),
            ("Save a table", "tables", self.save_table),
        ):
            menu = self.commands.menu(f"File/Figures/{title}")
            menu.aboutToShow.connect(partial(self._list, menu, kind, act))
        for panel in self.window.workspace.curves:
            self._offer_on(panel)

    def copy(self, make: Callable[[], "Figure"]) -> None:
        from rlsim.drawing.export.figure import figure_image

        with self.session.reporting():
            QGuiApplication.clipboard().setImage(figure_image(make()))
            self.session.tell("Copied the picture.", wrong=False)

    def save(self, make: Callable[[], "Figure"], what: str = "") -> None:
        from rlsim.drawing.export.figure import save_figure

        self.session.run.pause()
        with self.session.reporting():
            figure = make()
            if path := self._ask("Save the figure", what, ".png", "PNG images", _PICTURES):
                save_figure(figure, path)
                self._saved(f"the figure “{what}”" if what else "the picture", path)

    def save_table(self, make: Callable[[], "TableData"], what: str) -> None:
        from rlsim.files.tables.writer import csv_text, latex_text

        self.session.run.pause()
        with self.session.reporting():
            columns, rows = make()
            if path := self._ask("Save the table", what, ".csv", "CSV tables", {".tex": "LaTeX tables"}):
                text_of = latex_text if path.suffix.lower() == ".tex" else csv_text
                with cancellable(self.window, "Writing the table…") as waiting:
                    cells = list(waiting.through(rows))  # on this thread, since they may come from a widget
                    text = waiting.aside(lambda: text_of(columns, waiting.through(cells)))
                    waiting.aside(partial(write_atomically, path, text))
                    self._saved(f"the table “{what}”", path)

    def ask_gif(self) -> None:
        from rlsim.drawing.export.gif import gif_bytes

        self.session.run.pause()
        with self.session.reporting():
            self._to_film()
            if not (path := self._ask("Save the run as a GIF", "run", ".gif", "Animated GIFs", {})):
                return
            check_writable(path)
            snapshot = self._to_film()  # a pause or a reset may have landed meanwhile
            with cancellable(self.window, "Filming the run…") as waiting:
                try:
                    film = gif_bytes(self._frames(snapshot.begin, snapshot.end, waiting.report), aside=waiting.aside)
                    waiting.report(1)  # Cancel may have been pressed since the last frame
                    waiting.aside(partial(write_atomically, path, film))
                finally:
                    self.session.run.seek(snapshot.counts.ticks)
                self._saved("the run", path)

    def _to_film(self) -> Snapshot:
        snapshot = self.session.board.snapshot
        if snapshot is None or snapshot.end == snapshot.begin or not self.window.workspace.boards.isVisible():
            raise InputError("A GIF shows the run on the canvas, as far as it has got. Press Play first.")
        return snapshot

    def _frames(self, begin: int, end: int, report: Callable[[float], None]) -> Iterator["Figure"]:
        """The window's own timeline is played again, so edits and moves made by hand are in the film."""
        from rlsim.drawing.export.figure import board_figure
        from rlsim.drawing.export.gif import frame_counts

        ticks = frame_counts(begin + 1, end)
        for frame, tick in enumerate(ticks):
            self.session.run.seek(tick)
            while not self.session.settled:
                time.sleep(0.002)
                report(frame / len(ticks))
            board = replace(self.session.board, selected=None, predicting=False)
            alone = len(self.window.workspace.boards.frames) == 1 and board.snapshot
            yield board_figure(board, [progress_text(alone)]) if alone else self._picture()

    def _picture(self) -> "Figure":
        from rlsim.gui.export.screen_export import main_figure

        return main_figure(self.window)

    def _blank(self) -> "Figure":
        from rlsim.drawing.export.figure import board_figure
        from rlsim.drawing.offscreen_board import blank_board

        view = self.session.view
        board = blank_board(setup_on_screen(self.session).problem, view.layer, view.form)
        return board_figure(replace(board, view=board.view.changed(hidden=board.view.hidden | view.hidden)))

    def _list(self, menu: QMenu, kind: str, act: Callable[..., None]) -> None:
        from rlsim.gui.export import screen_export

        menu.clear()
        found: Mapping[str, Any] = getattr(screen_export, kind)(self.window)
        for title, make in found.items():
            menu.addAction(title.replace("&", "&&") + "…" * ("Save" in menu.title()), partial(act, make, title))
        if not found:
            menu.addAction("There is none in sight").setEnabled(False)

    def _offer_on(self, panel: CurvePanel) -> None:
        def make() -> "Figure":
            from rlsim.drawing.charts.renderer import chart_data_figure

            if panel.chart is None:
                raise InputError("This plot is empty. Press Play first.")
            return chart_data_figure(panel.chart)

        panel.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, act in ("Copy this plot", lambda: self.copy(make)), ("Save it…", lambda: self.save(make, "plot")):
            action = QAction(text, panel)
            action.triggered.connect(act)
            panel.addAction(action)

    def _ask(self, title: str, what: str, extension: str, kind: str, others: Mapping[str, str]) -> Path | None:
        name = f"{self.session.document.title} {what}".strip() + extension
        return ask_save_path(self.window, title, name, kind, others)

    def _saved(self, what: str, path: Path) -> None:
        self.session.tell(f"Saved {what} as {path}.", wrong=False)
