"""File dialogs, the question about unsaved changes, and dialogs that show or take text."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPlainTextEdit, QWidget

from rlsim.core.errors import error_location
from rlsim.files.tables.reader import read_delimited
from rlsim.gui.widgets.keys import with_own_keys
from rlsim.gui.widgets.labels import ErrorLabel, accessible, note
from rlsim.gui.widgets.layouts import column, container


class LastFolder:
    """Where the user last chose a file, which is where the next dialog opens. The window keeps it between starts."""

    path = Path()

    @classmethod
    def remember(cls, name: str) -> Path | None:
        """Take a dialog's answer, which is empty if it was cancelled."""
        if not name:
            return None
        cls.path = Path(name).absolute().parent
        return Path(name)

    @classmethod
    def within(cls, name: Path | str = "") -> str:
        """Where a dialog should open, with a suggested name. A folder that has gone gives way to the current one."""
        return str((cls.path if os.path.isdir(cls.path) else Path()) / name)  # noqa: PTH112 - it raises no error


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return LastFolder.remember(QFileDialog.getExistingDirectory(parent, title, LastFolder.within()))


def ask_open_path(parent: QWidget, title: str, kinds: str) -> Path | None:
    """`kinds` is a filter such as "Tables (*.csv)"."""
    name, _ = QFileDialog.getOpenFileName(parent, title, LastFolder.within(), f"{kinds};;All files (*)")
    return LastFolder.remember(name)


def ask_save_path(
    parent: QWidget, title: str, suggested: Path | str, kind: str, others: Mapping[str, str] | None = None
) -> Path | None:
    """Ask where to save. A `suggested` string is turned into a safe file name, and its extension is the default.

    `others` maps more extensions to the names of their file types.
    """
    if isinstance(suggested, Path):
        path = suggested.absolute()
    else:
        path = Path(re.sub(r"[^\w.]+", "-", suggested.lower()).lstrip("-."))
    filters = {f"{name} (*{suffix})": suffix for suffix, name in {path.suffix: kind, **(others or {})}.items()}
    dialog = QFileDialog(parent, title, LastFolder.within(path), ";;".join(filters))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters.get(chosen, path.suffix)))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(path.suffix)
    chosen = LastFolder.remember(dialog.selectedFiles()[0] if dialog.exec() else "")
    dialog.deleteLater()
    return chosen


def lay_out_dialog(dialog: QDialog, title: str, *parts: QWidget, leave: str = "Cancel") -> QDialogButtonBox:
    """Stack some parts above a row of buttons, to which the caller adds the one that accepts."""
    buttons = QDialogButtonBox()
    buttons.addButton(leave, QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, buttons, spacing=10, margins=(14, 14, 14, 14)))
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return buttons


def show_text(parent: QWidget, title: str, text: str) -> QPlainTextEdit:
    dialog = QDialog(parent)
    page = accessible(QPlainTextEdit(plainText=text, readOnly=True), title)
    page.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    lay_out_dialog(dialog, title, page, leave="Close")
    dialog.resize(min(1000, parent.window().width()), 640)
    dialog.show()
    return page


class TextDialog(QDialog):
    """Passes typed text to `apply`. If that raises an `InputError`, the dialog shows it and stays open."""

    def __init__(self, parent: QWidget, title: str, help_text: str, text: str, apply: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._apply = apply
        self.editor = accessible(QPlainTextEdit(plainText=text, tabChangesFocus=True), title)
        self.editor.moveCursor(self.editor.textCursor().MoveOperation.End)
        self.problem = ErrorLabel()
        self._controls = column()
        self._buttons = lay_out_dialog(
            self, title, note(help_text), container(self._controls), self.editor, self.problem
        )
        applying = self._buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole)
        applying.setShortcut("Ctrl+Return")  # Return alone begins a new line
        applying.setToolTip(with_own_keys("Ctrl+Enter"))
        self.resize(480, 380)

    def add_control(self, control: QWidget) -> None:
        """Put it above the text."""
        self._controls.addWidget(control)

    def offer_file(self) -> None:
        self._buttons.addButton("Load a file…", QDialogButtonBox.ButtonRole.ResetRole).clicked.connect(self._load)

    def accept(self) -> None:
        with self.problem.reporting():
            self._apply(self.editor.toPlainText())
            super().accept()

    def _load(self) -> None:
        if path := ask_open_path(self, self.windowTitle(), "Tables (*.csv *.tsv *.txt *.xlsx *.json *.npy)"):
            with self.problem.reporting(), error_location(path):
                self.editor.setPlainText(read_delimited(path).text)
