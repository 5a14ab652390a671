"""The band across the top of a lesson: the scene's title and words, and the buttons that stay in the hall."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.lessons.presenting.scene_text import SceneTextView
from rlsim.gui.session.session import Session
from rlsim.gui.shell.commands import CommandRegistry
from rlsim.gui.shell.run_controls import SpeedControl
from rlsim.gui.widgets.buttons import action_button, hide_labels_to_fit
from rlsim.gui.widgets.labels import ElidedLabel, label
from rlsim.gui.widgets.layouts import column, container, measured_width, row


class SceneBar(QFrame):
    def __init__(self, session: Session, commands: CommandRegistry) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.setProperty("role", "header")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.title, self.counter, self.script = ElidedLabel("title"), label(role="note"), SceneTextView(session)
        self.lesson, self._lesson_name = ElidedLabel("note"), ""
        self.tools = row(action_button(commands["all-panels"]), spacing=2)  # for editing
        self._tools, self.speed = container(self.tools), SpeedControl(session.run)
        self.speed.caption.hide()
        run_buttons = [action_button(commands[name]) for name in ("step", "stride", "phase-0", "phase-1", "play")]
        self.transport = container(row(self.icon_button("reset"), self.icon_button("back"), *run_buttons, spacing=2))
        self._pen, restore, back, forward = map(self.icon_button, ("pen", "restore-scene", "previous", "next"))
        self._pager = container(row(restore, back, self.counter, forward, spacing=4))
        top = row(self.title, self.lesson, self.speed, self.transport, self._tools, self._pen, self._pager, spacing=4)
        top.insertSpacing(1, 8)
        top.setStretchFactor(self.lesson, 1)
        self.setLayout(layout := column(top, self.script, spacing=4))
        layout.setContentsMargins(20, 6, 14, 6)
        self._shrinkable = run_buttons[1], run_buttons[0]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def fit(self) -> None:
        """If the bar is too narrow, hide the lesson's name, and then the buttons' labels, to keep the title."""
        self.lesson.setText(self._lesson_name)
        if measured_width(self) > self.width():
            self.lesson.clear()
        hide_labels_to_fit(self._shrinkable, lambda: measured_width(self) <= self.width())

    def icon_button(self, command: str) -> QToolButton:
        button = action_button(self._commands[command])
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or it would take Space from Play; each has a key of its own
        return button

    def show_lesson(self, model: LessonDocument, clicks: int, presenting: bool) -> None:
        scene, lesson = model.current, f"{model.title} (edited)" if model.modified else model.title
        self.title.setText(scene.title if scene else self._session.document.title if presenting else lesson)
        self._lesson_name = lesson if scene and not presenting else ""
        self.counter.setText(f"{'–' if model.place is None else model.place + 1} / {len(model.scenes)}")
        self.script.show_scene(scene, clicks)
        self._tools.setVisible(not presenting)
        self._pen.setVisible(presenting)
        self._pager.setVisible(model.lesson is not None)
        self.setVisible(presenting or model.lesson is not None)
