"""The commands that save the lesson, or the world on screen with its run, as a web page."""

from collections.abc import Callable
from functools import partial

from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.gui.lessons.scene_controls import main_knobs
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.dialogs import ask_save_path
from rlsim.gui.widgets.progress_dialog import ProgressDialog, cancellable


class WebPagePlugin(Plugin):
    def plug_in(self) -> None:
        self._scenes = self.window.plugin(ScenesPlugin)
        add = partial(self.commands.add, "Lesson/Hand out")
        add("lesson-page", "Save as a web page…", partial(self.save_lesson, answers=True))
        add("lesson-page-blank", "Save as a web page without the answers…", partial(self.save_lesson, answers=False))
        self.commands.add("File/Figures", "run-page", "Save the run as a web page…", self.save_run)
        self._scenes.model.changed.connect(self._enable)
        self._enable()

    def save_lesson(self, answers: bool) -> None:
        from rlsim.drawing.web.page import lesson_page  # slow to load

        model = self._scenes.model
        self.session.run.pause()
        model.gathering.emit()  # so that the scene on screen is recorded with its edits
        if model.lesson:
            lesson = model.lesson.model_copy(update={"title": model.title})  # which may be the file's name
            name = model.title if answers else f"{model.title} questions"
            self._save(name, lambda waiting: lesson_page(lesson, answers, waiting.report, waiting.aside))

    def save_run(self) -> None:
        from rlsim.drawing.web.page import ALL_CONTROLS, run_page

        def record(waiting: ProgressDialog) -> str:
            snapshot = self.session.board.snapshot
            begun = snapshot if snapshot and snapshot.counts.ticks else None
            sliders = () if begun else main_knobs(self.session)
            scene, _ = self._scenes.capture({"title": title[:200], "controls": ALL_CONTROLS, "sliders": sliders})
            return run_page(scene, None, waiting.report, waiting.aside, begun)

        self.session.run.pause()
        title = self.session.document.title
        self._save(title, record)

    def _save(self, name: str, record: Callable[[ProgressDialog], str]) -> None:
        if path := ask_save_path(self.window, "Save the web page", f"{name}.html", "Web pages"):
            with self.session.reporting(), cancellable(self.window, "Recording the page…") as waiting:
                check_writable(path)
                html = record(waiting)
                waiting.report(1)  # Cancel may have been pressed since the last frame
                waiting.aside(partial(write_atomically, path, html))
                self.session.tell(f"Saved {path}.", wrong=False)

    def _enable(self) -> None:
        self.commands.enable(self._scenes.model.scenes, "lesson-page", "lesson-page-blank")
