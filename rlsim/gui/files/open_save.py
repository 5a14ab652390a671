"""New, open and save for worlds, and the library of built-in ones."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence

from rlsim.core.subject import Subject
from rlsim.files.formats.builtin_worlds import (
    builtin,
    builtin_keywords,
    builtin_names,
    builtin_title,
    builtin_topics,
    library_title,
)
from rlsim.files.formats.world_file import KINDS, subject_class
from rlsim.gui.files.save_plugin import SavePlugin
from rlsim.gui.session.document import FileStamp
from rlsim.gui.workspace.library_tree import LibraryEntry


class WorldFilesPlugin(SavePlugin):
    noun = "world"

    def plug_in(self) -> None:
        self.model, keys = self.session.document, QKeySequence.StandardKey
        for kind in KINDS:
            title = "Racetrack" if kind == "recipe" else kind.capitalize()
            self.commands.add("File/New", f"new-{kind}", title, partial(self.new, kind))
        for topic, names in builtin_topics().items():
            self._add_to_library(topic, names)
        search = self.window.workspace.search_library
        self.commands.add("File", "search-library", "Search the library", search, [keys.Find])
        self.commands["new-grid"].setShortcut(keys.New)
        self.commands.add("File", "save", "&Save", self.save, [keys.Save])
        self.commands.add("File", "save-as", "Save &as…", self.save_as, ["Ctrl+Shift+S"])
        self.commands.menu("File").addSeparator()
        self.model.changed.connect(self._show_title)
        self.model.fileChanged.connect(self._show_title)
        self._show_title()

    def new(self, kind: str) -> None:
        self.switch_to(subject_class(kind).new())

    def open_builtin(self, name: str) -> None:
        self.switch_to(builtin(name))

    def switch_to(self, subject: Subject, origin: FileStamp | None = None, modified: bool = False) -> bool:
        """Open another subject, unless the user would rather keep unsaved work."""
        if not self.may_close():
            self._show_title()
            return False
        if modified or not self._just_saved(origin):
            self.session.load(subject, origin=origin, modified=modified)
        return True

    def _write(self, path: Path) -> bool:
        if (saved := super()._write(path)) and (note := self.session.document.subject.saving_note):
            self.session.tell(note, wrong=False)
        return saved

    def _add_to_library(self, topic: str, names: list[str]) -> None:
        entries = [
            LibraryEntry(library_title(name), partial(self.open_builtin, name), builtin_keywords(name))
            for name in names
        ]
        self.window.workspace.library.add_shelf(topic, entries)
        for entry in entries:
            self.commands.menu(f"File/Library/{topic}").addAction(entry.title, entry.open)

    def _show_title(self) -> None:
        document = self.session.document
        self.window.setWindowTitle(f"{document.title.replace('[*]', '')}[*] – rlsim")
        listed = (library_title(name) for name in builtin_names() if builtin_title(name) == document.subject.name)
        self.window.workspace.library.point_at("" if document.path else next(listed, ""))
