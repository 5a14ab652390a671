"""The preview of an import: the world as it was read, beside its symbols or columns, whose meanings can be changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.theme import Theme
from rlsim.files.importers.reading import COLUMNS, GAP, MEANINGS, SKIP, SPACE, FileParts, OpenQuestion, Reading
from rlsim.files.number_parser import looks_like_number
from rlsim.files.read import ImportResult
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.session.analysis import ExactAnalysis, analyse
from rlsim.gui.session.background import BackgroundWorker, result_or_error
from rlsim.gui.widgets.dialogs import lay_out_dialog
from rlsim.gui.widgets.labels import ErrorLabel, accessible, heading, label, note
from rlsim.gui.widgets.layouts import column, container, discard, row, scroll_area
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.grid import Grid

Reader = Callable[[Reading], ImportResult]

_MAX_LISTED = 40
_SKIPPED = "left out"
_SYMBOLS_TIP = "Choose a meaning, or type a reward that ends the episode."


class MeaningsForm(QWidget):
    """A row for each symbol or column, with a box in which to choose what it means."""

    changed = Signal(dict)  # some keys of a `Reading`

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str | int, QComboBox] = {}  # by symbol, or by the column's index
        self._title, self._tip, self._rows = heading(""), note(), QWidget()
        self._place = column(self._rows)
        self.estimate = QCheckBox("The rows are logged steps")
        self.estimate.setToolTip("Estimate the probabilities and the mean rewards from how often each step occurs.")
        self.estimate.clicked.connect(lambda checked: self.changed.emit({"estimate": checked}))
        self.as_table = QCheckBox("This is a table, not a map")
        self.as_table.clicked.connect(self._kind_chosen)
        self.setLayout(
            column(self._title, self._tip, self._place, self.estimate, self.as_table, None, margins=(0, 0, 8, 0))
        )

    def show_parts(self, parts: FileParts, reading: Reading) -> None:
        symbols = dict(list(parts.symbols.items())[:_MAX_LISTED])
        if list(self.boxes) != [*symbols, *range(len(parts.columns))]:
            self._make_rows(list(symbols), [text for text, _ in parts.columns])
        for symbol, meaning in symbols.items():
            self.boxes[symbol].setCurrentText(f"{meaning:.12g}" if isinstance(meaning, float) else meaning or "")
        for index, (_, name) in enumerate(parts.columns):
            self.boxes[index].setCurrentText(_SKIPPED if name == SKIP else name)
        self._title.setText("Columns" if parts.columns else "Symbols")
        self._tip.setText("Choose what each holds." if parts.columns else _SYMBOLS_TIP)
        self.estimate.setVisible(bool(parts.columns))
        self.estimate.setChecked(reading.estimate)
        is_numbers = bool(symbols) and all(looks_like_number(symbol) or symbol == SPACE for symbol in symbols)
        self.as_table.setVisible(is_numbers or self.as_table.isChecked())

    def finish_typing(self) -> None:
        for symbol, box in list(self.boxes.items()):
            if isinstance(symbol, str) and (field := box.lineEdit()):
                self._symbol_typed(symbol, field)

    def _make_rows(self, symbols: list[str], headings: list[str]) -> None:
        discard(self._rows)
        self.boxes, form = {}, QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for symbol in symbols:
            box = self.boxes[symbol] = accessible(QComboBox(editable=True), f"The meaning of {symbol}")
            box.addItems([*MEANINGS, GAP] if symbol == SPACE else list(MEANINGS))
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.activated.connect(partial(self._symbol_chosen, symbol))
            if field := box.lineEdit():
                field.setPlaceholderText("Choose…")
                field.editingFinished.connect(partial(self._symbol_typed, symbol, field))
            form.addRow(label(f"{symbol:.14}"), box)
        for index, text in enumerate(headings):
            box = self.boxes[index] = accessible(QComboBox(), f"What column {index + 1} holds")
            box.addItems([*COLUMNS, _SKIPPED])
            box.activated.connect(self._column_chosen)
            form.addRow(label(f"{text:.14}" or f"column {index + 1}"), box)
        self._rows = container(form)
        self._place.addWidget(self._rows)

    def _kind_chosen(self, is_table: bool) -> None:
        self.changed.emit({"symbols": {}, "columns": [SKIP] if is_table else [], "estimate": False})

    def _symbol_typed(self, symbol: str, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self._symbol_chosen(symbol)

    def _symbol_chosen(self, symbol: str, *_: object) -> None:
        self.changed.emit({"symbols": {symbol: self.boxes[symbol].currentText()}})

    def _column_chosen(self) -> None:
        self.changed.emit({"columns": [box.currentText().replace(_SKIPPED, SKIP) for box in self.boxes.values()]})


class ImportPreviewDialog(QDialog):
    """Reads the file again whenever a meaning is changed. Where the file leaves a question, it tries likely answers."""

    chosen = Signal(object)  # the `ImportResult`

    def __init__(
        self,
        first: ImportResult | OpenQuestion,
        read: Reader,
        workers: tuple[BackgroundWorker, BackgroundWorker],
        theme: Theme,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.reading, self._read, (self._reader, self._solver) = Reading(), read, workers
        self._opened: ImportResult | None = None
        self.note, self.guessed, self.problem = label(wrap=True), label(role="heading", wrap=True), ErrorLabel()
        self.picture, self.form = BoardView(Board(Grid.new()), theme), MeaningsForm()
        policy = self.picture.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.picture.setSizePolicy(policy)
        side = scroll_area(column(self.form))
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 34)
        middle = container(row(side, self.picture, spacing=12))
        buttons = lay_out_dialog(self, "Is this what you meant?", self.note, self.guessed, middle, self.problem)
        self.open_button = buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        side.setVisible(first.parts is not None)
        self.guessed.hide()
        self.form.changed.connect(self._change)
        self._reader.done.connect(self._receive)
        self._solver.done.connect(self._show_analysis)
        self.resize(860, 540)
        self._receive((self.reading, first))

    def accept(self) -> None:
        self.form.finish_typing()  # a meaning that was still being typed must be previewed first
        if opened := self._opened:  # a box that loses the focus as the dialog closes begins another reading
            super().accept()
            self.chosen.emit(opened)

    def _change(self, keys: dict[str, Any]) -> None:
        if keys.get("symbols"):
            keys["symbols"] = self.reading.symbols | keys["symbols"]
        self._set_result(None)
        self.problem.say("")
        with self.problem.reporting():
            reading = self.reading = self.reading.changed(**keys)
            read = self._read
            self._reader.request(lambda: (reading, result_or_error(read, reading)))

    def _receive(self, answer: tuple[Reading, ImportResult | InputError]) -> None:
        reading, opened = answer
        if reading is not self.reading:  # another meaning has been chosen meanwhile
            return
        if isinstance(opened, ImportResult | OpenQuestion) and opened.parts:
            self.form.show_parts(opened.parts, reading)
        if isinstance(opened, ImportResult):
            self._show_result(opened)
            return
        self._show_problem(opened.cause if isinstance(opened, OpenQuestion) else str(opened))
        if isinstance(opened, OpenQuestion) and opened.likely.is_given and self.guessed.isHidden():
            guesses = "  ".join(opened.likely.symbols) or ("the columns" if opened.likely.columns else "logged steps")
            self.guessed.setText(f"Check what rlsim had to guess:  {guesses}")
            self.guessed.show()
            self._change(opened.likely.model_dump(exclude_defaults=True))

    def _show_result(self, opened: ImportResult) -> None:
        self._set_result(opened)
        self.note.setText(opened.note)
        self.problem.say("")
        self.picture.show_board(Board(opened.subject), self.picture.theme)
        self.picture.show()
        self._solver.request(partial(analyse, CompiledWorld(opened.subject)))

    def _show_problem(self, cause: str) -> None:
        self._set_result(None)
        self.note.setText("It cannot be read this way yet.")
        self.problem.say(cause)
        self.picture.hide()

    def _set_result(self, opened: ImportResult | None) -> None:
        self._opened = opened
        self.open_button.setEnabled(opened is not None)

    def _show_analysis(self, analysis: ExactAnalysis) -> None:
        if self._opened and analysis.problem.subject is self._opened.subject:
            self.picture.show_board(Board(analysis.problem.subject, analysis.mdp, analysis.exact), self.picture.theme)
            self.problem.say(analysis.trouble)
