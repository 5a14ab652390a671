"""New, open and save for worlds, and the library of built-in ones."""

from functools import partial

from PySide6.QtGui import QKeySequence

from rlsim.core.subject import Subject
from rlsim.files.formats.builtin_worlds import builtin, builtin_names, builtin_title
from rlsim.files.formats.world_file import KINDS, subject_class
from rlsim.gui.files.save_plugin import SavePlugin
from rlsim.gui.session.document import FileStamp

_SHELVES = {
    "grid": "Gridworlds",
    "bandit": "Bandits",
    "blackjack": "Blackjack",
    "graph": "State graphs",
    "landscape": "Loss landscapes",
}


class WorldFilesPlugin(SavePlugin):
    noun = "world"

    def plug_in(self) -> None:
        self.model, keys = self.session.document, QKeySequence.StandardKey
        for kind in KINDS:
            self.commands.add("File/New", f"new-{kind}", kind.capitalize(), partial(self.new, kind))
            self._add_to_library(kind)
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

    def _add_to_library(self, kind: str) -> None:
        shelf = _SHELVES.get(kind, kind.capitalize())
        entries = [(builtin_title(name), partial(self.open_builtin, name)) for name in builtin_names(kind)]
        self.window.workspace.library.add_shelf(shelf, entries)
        for title, opener in entries:
            self.commands.menu(f"File/Library/{shelf}").addAction(title, opener)

    def _show_title(self) -> None:
        document = self.session.document
        self.window.setWindowTitle(f"{document.title.replace('[*]', '')}[*] – rlsim")
        self.window.workspace.library.point_at("" if document.path else document.subject.name)
