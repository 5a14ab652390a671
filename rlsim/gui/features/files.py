"""New, open and save, the library of built-in worlds, and the question before unsaved work is dropped."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox

from rlsim.core.paths import same_file
from rlsim.core.subject import Subject
from rlsim.files.kinds import KINDS, model_of
from rlsim.files.library import builtin, builtin_names, builtin_title
from rlsim.files.world_file import write_world
from rlsim.gui.features.feature import Feature
from rlsim.gui.home import change_settings, read_settings
from rlsim.gui.widgets.dialogs import ask_save_path, ask_to_save
from rlsim.gui.widgets.waiting import wait_for

_SHELVES = {
    "grid": "Gridworlds",
    "bandit": "Bandits",
    "blackjack": "Blackjack",
    "graph": "State graphs",
    "landscape": "Loss landscapes",
}
_MOST_RECENT = 10


class Files(Feature):
    def plug_in(self) -> None:
        keys = QKeySequence.StandardKey
        for kind in KINDS:
            self.commands.add("File/New", f"new-{kind}", kind.capitalize(), partial(self.new, kind))
            self._shelve(kind)
        self.commands["new-grid"].setShortcut(keys.New)
        self.commands.add("File", "save", "&Save", self.save, [keys.Save])
        self.commands.add("File", "save-as", "Save &as…", self.save_as, ["Ctrl+Shift+S"])
        self.commands.menu("File").addSeparator()
        self.session.document.changed.connect(self._show_title)
        self.session.document.refiled.connect(self._show_title)
        self.session.document.fileChanged.connect(self._show_title)
        self._show_title()

    def new(self, kind: str) -> None:
        self.switch_to(model_of(kind).new())

    def open_builtin(self, name: str) -> None:
        self.switch_to(builtin(name))

    def switch_to(self, subject: Subject, path: Path | None = None, modified: bool = False) -> bool:
        """Open another subject, unless the user would rather keep unsaved work."""
        document, was_unsaved = self.session.document, self.session.document.modified
        if not self.may_close():
            self._show_title()
            return False
        if was_unsaved and not document.modified and same_file(path, document.path):
            return True  # just saved over, so `subject` is out of date and the file holds what is on screen
        self.session.load(subject, path=path, modified=modified)
        return True

    def may_close(self) -> bool:
        document = self.session.document
        if not document.modified:
            return True
        self.session.run.pause()
        answer = ask_to_save(self.window, document.title)
        return (
            self.save() if answer == QMessageBox.StandardButton.Save else answer == QMessageBox.StandardButton.Discard
        )

    def save(self) -> bool:
        path = self.session.document.path
        return self._write(path) if path else self.save_as()

    def save_as(self) -> bool:
        document = self.session.document
        path = ask_save_path(self.window, "Save the world", document.path or f"{document.title}.json", "World files")
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        document = self.session.document
        with self.session.reporting():
            subject = document.subject
            wait_for(self.window, "Saving…", partial(write_world, path, document.filed))
            remember(path)
            if document.subject is subject:  # unless a file that was being read has opened meanwhile
                document.mark_saved(path)
                return True
        return False

    def _shelve(self, kind: str) -> None:
        shelf = _SHELVES.get(kind, kind.capitalize())
        entries = [(builtin_title(name), partial(self.open_builtin, name)) for name in builtin_names(kind)]
        self.window.workspace.library.add_shelf(shelf, entries)
        for title, opener in entries:
            self.commands.menu(f"File/Library/{shelf}").addAction(title, opener)

    def _show_title(self) -> None:
        document = self.session.document
        self.window.setWindowTitle(f"{document.title.replace('[*]', '')}[*] – rlsim")
        self.window.setWindowModified(document.modified)
        self.window.workspace.library.point_at("" if document.path else document.subject.name)


def remember(path: Path) -> None:
    """Put a file first among the recent ones."""
    recent = dict.fromkeys([str(path.absolute()), *read_settings().recent])
    change_settings(recent=list(recent)[:_MOST_RECENT])
