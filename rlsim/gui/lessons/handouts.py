"""The open lesson as a PDF."""

from functools import partial

from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.progress_dialog import cancellable


class HandoutsPlugin(Plugin):
    def plug_in(self) -> None:
        self._model, add = self.window.plugin(LessonFilesPlugin).model, partial(self.commands.add, "Lesson")
        self._actions = [
            add("handout", "Save a handout…", partial(self.save, revealed=False)),
            add("handout-answers", "Save a handout with the answers…", partial(self.save, revealed=True)),
        ]
        self._model.changed.connect(self._enable)
        self._enable()

    def save(self, revealed: bool) -> None:
        from rlsim.drawing.documents.handout import handout_pdf

        self.session.run.pause()
        self._model.gathering.emit()  # so that the scene on screen is printed with its edits
        lesson, name = self._model.lesson, f"{self._model.title} {'answers' if revealed else 'handout'}.pdf"
        if lesson and (path := ask_save_path(self.window, "Save the handout", name, "PDF files")):
            with self.session.reporting(), cancellable(self.window, "Drawing the scenes…") as waiting:
                check_writable(path)
                handout = handout_pdf(lesson, revealed, waiting.report, waiting.aside)
                waiting.report(1)  # Cancel may have been pressed during the last scene
                waiting.aside(partial(write_atomically, path, handout))
                self.session.tell(f"Saved {path}.", wrong=False)

    def _enable(self) -> None:
        for action in self._actions:
            action.setEnabled(bool(self._model.lesson and self._model.lesson.scenes))
