"""Opens a world that is a Python file, and runs it again each time that the file is saved."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QTimer

from rlsim.core.errors import InputError, error_location
from rlsim.files.importers.open_subject import open_subject
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.files.save_plugin import add_recent_file
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.document import FILE_POLL_MS, FileStamp
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_open_path
from rlsim.worlds.function.model import UserWorld
from rlsim.worlds.function.python_file import with_edits_of

_Loaded = tuple[FileStamp, UserWorld | InputError]


class PythonWorldPlugin(Plugin):
    """Loading any other world or a scene ends the watch, so only a file that the user has named is ever run."""

    def plug_in(self) -> None:
        self._read: FileStamp | None = None  # the open world's file, as it was when it was last run
        self._opener, self._reloader = self.session.background(self._show), self.session.background(self._replace)
        self._poll = QTimer(self, interval=FILE_POLL_MS)
        self._poll.timeout.connect(self._reload_if_saved)
        self.session.unloading.connect(self.close)
        self.window.plugin(ImportPlugin).openers.append(self.open)
        action = self.commands.add("File", "open-python", "Open and run a world in Python…", self.ask)
        self.commands.menu("File").insertAction(self.commands["save"], action)

    def ask(self) -> None:
        if path := ask_open_path(self.window, "Open and run a world", "Python files (*.py)"):
            self.window.plugin(ImportPlugin).open(path)

    def open(self, path: Path) -> bool:
        if is_python := path.suffix.lower() == ".py":
            self._opener.request(lambda: (FileStamp.of(path.absolute()), result_or_error(_world_in, path)))
        return is_python

    def close(self) -> None:
        self._read = None
        self._poll.stop()
        self.window.banners.post("reload", "")

    def _show(self, loaded: _Loaded) -> None:
        read, world = loaded
        if isinstance(world, InputError):
            self.session.tell(str(world))
        elif self.window.plugin(WorldFilesPlugin).switch_to(world):  # with no path, so Save cannot replace the code
            self.window.pages.setCurrentWidget(self.window.workspace)
            add_recent_file(read.path)
            self._read = read
            self._poll.start()

    def _reload_if_saved(self) -> None:
        old = self.session.document.subject
        if self._read and self._read.changed_elsewhere and isinstance(old, UserWorld):
            self._read = read = FileStamp.of(self._read.path)
            job = partial(result_or_error, _world_in, read.path, old)
            self._reloader.request(lambda: (read, job()))

    def _replace(self, loaded: _Loaded) -> None:
        (read, world), document = loaded, self.session.document
        if read is not self._read or not isinstance(document.subject, UserWorld):
            return
        self.window.banners.post(
            "reload", f"{world} The world stays as it was." if isinstance(world, InputError) else ""
        )
        if isinstance(world, UserWorld):
            is_all_in_its_file = not document.modified and document.path is None
            document.edit(with_edits_of(document.subject, world), f"Reload {read.path.name}")
            if is_all_in_its_file:
                document.mark_saved(None)


def _world_in(path: Path, old: UserWorld | None = None) -> UserWorld:
    """The file's world. The table that will be shown is built here, so that a mistake in the file is raised."""
    world = cast(UserWorld, open_subject(path).subject)
    with error_location(path):
        (with_edits_of(old, world) if old else world).compile()
    return world
