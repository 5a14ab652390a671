"""Opening, dropping and pasting. Anything but a world file is first shown in a preview, with how it was read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication, QKeySequence

from rlsim.core.errors import InputError
from rlsim.core.paths import expand_home
from rlsim.files.formats.builtin_worlds import builtin_names
from rlsim.files.importers.open_subject import ImportResult, open_subject, open_text
from rlsim.files.importers.reading import NO_READING, OpenQuestion
from rlsim.gui.files.import_preview import ImportPreviewDialog, Reader
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.files.save_plugin import add_recent_file
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.document import FileStamp
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.settings import read_settings
from rlsim.gui.widgets.dialogs import ask_open_path
from rlsim.worlds.outside.model import environment_of

_FILE_FILTER = "Worlds, maps and tables (*.json *.txt *.csv *.tsv *.xlsx *.npz *.npy)"


class ImportPlugin(Plugin):
    def plug_in(self) -> None:
        # These are tried on a path before it is read as a world. One that returns True has opened it.
        self.openers: list[Callable[[Path], bool]] = []
        keys, menu = QKeySequence.StandardKey, self.commands.menu("File")
        opening = self.commands.add("File", "open", "&Open…", self.ask, [keys.Open])
        self._recent = self.commands.menu("File/Open recent")
        self._recent.aboutToShow.connect(self._list_recent)
        menu.insertActions(self.commands["save"], [opening, self._recent.menuAction()])
        self.commands.add("File", "paste", "&Paste a map or table", self.paste, [keys.Paste])
        self._reader = self.session.background(self._receive)
        self._workers = self.session.background(), self.session.background()  # for a preview to read and to solve
        self.window.setAcceptDrops(True)
        self.window.installEventFilter(self)

    def ask(self) -> None:
        if path := ask_open_path(self.window, "Open", _FILE_FILTER):
            self.open(path)

    def open(self, name: str | Path) -> None:
        """Open a file or a built-in world. A large one takes seconds, so it is read in the background."""
        path = None if name in builtin_names() else expand_home(name)
        if not (path and any(opener(path) for opener in self.openers)):
            self._read(partial(open_subject, name), path)

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData())

    def take(self, data: QMimeData | None) -> None:
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        if files:
            self.open(Path(files[0]))
        elif data and (text := data.text()):
            self._read(partial(open_text, text), None)
        else:
            self.session.tell("There is nothing to paste. Copy a map, or some cells of a spreadsheet, first.")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the source delete its original
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())
        if event.type() == QEvent.Type.Drop:
            self.take(event.mimeData())
        return True

    def _read(self, read: Reader, path: Path | None) -> None:
        self._reader.request(lambda: (read, path and FileStamp.of(path), result_or_error(read, NO_READING)))

    def _receive(self, answer: tuple[Reader, FileStamp | None, ImportResult | InputError]) -> None:
        read, origin, opened = answer
        if isinstance(opened, ImportResult) and environment_of(opened.subject):
            self.session.tell("This environment has only reset and step, so it cannot be drawn. Use `rlsim run` on it.")
        elif isinstance(opened, ImportResult) and opened.native:
            self._accept(opened, origin)
        elif isinstance(opened, ImportResult | OpenQuestion):
            preview = ImportPreviewDialog(opened, read, self._workers, self.session.theme, self.window)
            preview.chosen.connect(lambda result: self._accept(result, origin))
            preview.open()
        else:
            self.session.tell(str(opened))

    def _accept(self, opened: ImportResult, origin: FileStamp | None) -> None:
        # An import gets no path, so that Save can never write a world file over the user's own.
        if self.window.plugin(WorldFilesPlugin).switch_to(opened.subject, origin if opened.native else None):
            self.window.pages.setCurrentWidget(self.window.workspace)
            if origin and origin.path.exists():
                add_recent_file(origin.path)

    def _list_recent(self) -> None:
        self._recent.clear()
        for name in read_settings().recent:
            self._recent.addAction(name.replace("&", "&&"), partial(self.open, Path(name)))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)
