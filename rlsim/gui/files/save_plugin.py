"""Saving, and the question before unsaved work is dropped, for worlds and lessons alike."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from rlsim.core.paths import same_file
from rlsim.gui.session.document import FileDocument, FileStamp
from rlsim.gui.shell.main_window import MainWindow
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.settings import change_settings, read_settings
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.progress_dialog import wait_for

Answer = QMessageBox.StandardButton

_MAX_RECENT = 10


class SavePlugin(Plugin):
    noun: str
    model: FileDocument

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.model.statusChanged.connect(self._mark_title)

    def may_close(self) -> bool:
        self.model.gathering.emit()
        if not self.model.modified:
            return True
        self.session.run.pause()
        answer = ask_to_save(self.window, self.model.title)
        return self.save() if answer == Answer.Save else answer == Answer.Discard

    def save(self) -> bool:
        origin = self.model.origin
        if origin and origin.changed_elsewhere:
            answer = ask_to_replace(self.window, origin.path)
            if answer != Answer.Yes:
                return answer == Answer.Save and self.save_as()
        return self._write(origin.path) if origin and origin is self.model.origin else self.save_as()

    def save_as(self) -> bool:
        suggested = self.model.path or f"{self.model.title}.json"
        path = ask_save_path(self.window, f"Save the {self.noun}", suggested, f"{self.noun.capitalize()} files")
        return path is not None and self._write(path)

    def _mark_title(self) -> None:
        savers = (each for each in self.window.plugins if isinstance(each, SavePlugin))
        self.window.setWindowModified(any(each.model.modified for each in savers))

    def _just_saved(self, origin: FileStamp | None) -> bool:
        """Whether this window saved the file after `origin` was read, so that what was read is out of date."""
        own = self.model.origin
        if not (origin and own and same_file(origin.path, own.path)):
            return False
        return origin.changed_elsewhere and not own.changed_elsewhere and not self.model.modified

    def _write(self, path: Path) -> bool:
        self.model.gathering.emit()
        with self.session.reporting():
            contents = self.model.contents
            wait_for(self.window, "Saving…", partial(self.model.writer(), path))
            add_recent_file(path)
            if self.model.contents is contents:  # unless a file that was being read has opened meanwhile
                self.model.mark_saved(path)
                return True
        return False


def ask_to_save(parent: QWidget, title: str) -> int:
    """Ask about unsaved work. Returns Save, Discard or Cancel."""
    return _ask(parent, "Unsaved changes", f"Save your changes to {title}?", Answer.Discard, {})


def ask_to_replace(parent: QWidget, path: Path) -> int:
    """Ask about a file that changed on disk. Returns Save for another name, Yes to replace it, or Cancel."""
    text = f"Another window or program has changed {path.name}. Saving over it would lose those changes."
    return _ask(parent, "The file has changed", text, Answer.Yes, {Answer.Save: "Save as…", Answer.Yes: "Replace it"})


def _ask(parent: QWidget, title: str, text: str, other: Answer, labels: dict[Answer, str]) -> int:
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setStandardButtons(Answer.Save | other | Answer.Cancel)
    for button, label in labels.items():
        box.button(button).setText(label)
    box.setDefaultButton(Answer.Save)
    answer = box.exec()
    box.deleteLater()
    return answer


def add_recent_file(path: Path) -> None:
    """Put a file first among the recent ones."""
    recent = dict.fromkeys([str(path.absolute()), *read_settings().recent])
    change_settings(recent=list(recent)[:_MAX_RECENT])
