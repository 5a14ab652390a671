"""The bar above a lesson: the scene's title and text, and the buttons that stay while presenting."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QToolButton, QWidget

from rlsim.drawing.primitives.math_text import draw_math_text, math_text_height
from rlsim.gui.lessons.document import LessonDocument
from rlsim.gui.menus.run import SpeedControl
from rlsim.gui.session.session import Session
from rlsim.gui.shell.commands import CommandRegistry
from rlsim.gui.widgets.buttons import action_button, hide_labels_to_fit
from rlsim.gui.widgets.keys import with_own_keys
from rlsim.gui.widgets.labels import ElidedLabel, accessible, with_role
from rlsim.gui.widgets.layouts import column, container, measured_width, row
from rlsim.lessons.lesson import Scene

Paragraph = tuple[str, QColor, bool]  # the text, its colour, and whether it is bold

_SIZE, _MIN_SIZE, _GAP = 14.5, 9, 4
_MAX_SHARE_OF_WINDOW = 0.26
_OVERHANG = 2  # the ink of a last letter such as y reaches past its advance


class SceneTextView(QWidget):
    """A scene's text, question and reveals. It is as tall as the longest needs, so the canvas never moves."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="The scene's text")
        self._session = session
        self._scene: Scene | None = None
        self._clicks = 0
        self.text_size = _SIZE
        session.themeChanged.connect(self._fit)

    @property
    def text(self) -> str:
        return "\n".join(text for text, _, _ in self._paragraphs(self._clicks))

    def show_scene(self, scene: Scene | None, clicks: int) -> None:
        self._scene, self._clicks = scene, clicks
        self.setAccessibleDescription(self.text)
        self.setVisible(bool(scene and (scene.text or scene.question or scene.answer)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect())
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for text, colour, bold in self._paragraphs(self._clicks):
                room.setTop(room.top() + draw_math_text(qpainter, room, text, self.text_size, colour, bold) + _GAP)

    def _paragraphs(self, clicks: int) -> list[Paragraph]:
        """The paragraphs after this many clicks. The latest reveal's text replaces the scene's text."""
        if (scene := self._scene) is None:
            return []
        theme, texts = self._session.theme, [reveal.text for reveal in scene.clicks[:clicks] if reveal.text]
        question = scene.question, theme.accent, True
        paragraphs = [question, (texts[-1], theme.ink, False)] if texts else [(scene.text, theme.ink, False), question]
        return [(with_own_keys(text, function_keys=False), colour, bold) for text, colour, bold in paragraphs if text]

    def _fit(self) -> None:
        if self._scene is None or not self.isVisible():
            return
        max_height = self.window().height() * _MAX_SHARE_OF_WINDOW
        self.text_size = round(_SIZE * self._session.theme.scale)
        while (height := self._height(self._scene)) > max_height and self.text_size > _MIN_SIZE:
            self.text_size -= max(1, self.text_size // 12)
        self.setFixedHeight(math.ceil(min(height, max_height)))
        self.update()

    def _height(self, scene: Scene) -> float:
        def height(text: str, colour: QColor, bold: bool) -> float:
            return math_text_height(text, self.width(), self.text_size, colour, bold) + _GAP

        return max(sum(height(*each) for each in self._paragraphs(clicks)) for clicks in range(len(scene.clicks) + 1))


def _counter(contents: QMenu) -> QToolButton:
    """The scene's number, which opens the menu of all the scenes."""
    made = accessible(with_role(QToolButton(), "note"), "Go to scene", "Go to another scene.")
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.clicked.connect(lambda: contents.popup(made.mapToGlobal(made.rect().bottomLeft())))
    return made


class SceneBar(QFrame):
    def __init__(self, session: Session, commands: CommandRegistry, contents: QMenu) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.setProperty("role", "header")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.title, self.counter, self.script = ElidedLabel("title"), _counter(contents), SceneTextView(session)
        self.lesson, self._lesson_name = ElidedLabel("note"), ""
        self._titles = [""]
        self.title.setContentsMargins(0, 0, _OVERHANG, 0)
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
        self.setLayout(column(top, self.script, spacing=4, margins=(20, 4, 14, 4)))
        self._shrinkable, self._play = (run_buttons[1], run_buttons[0]), run_buttons[-1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def fit(self) -> None:
        """If the bar is too narrow, hide the lesson's name, and then the buttons' labels, to keep the title."""
        self.title.setMinimumHeight(self._play.sizeHint().height())  # so the text stays put when the buttons go
        self.lesson.setText(self._lesson_name)
        if measured_width(self) > self.width():
            self.lesson.clear()
        longest = max(map(self.title.fontMetrics().horizontalAdvance, self._titles))  # so that no title moves a button
        room = self.width() - longest + self.title.fontMetrics().horizontalAdvance(self.title.text())
        play = self._play.fontMetrics().horizontalAdvance  # nor does "Pause", which is longer
        room += play(self._play.text()) - play("Play")
        count = str(len(self._titles))
        advance = self.counter.fontMetrics().horizontalAdvance
        padding = self.counter.sizeHint().width() - advance(self.counter.text())
        self.counter.setFixedWidth(advance(f"{count} / {count}") + padding)
        hide_labels_to_fit(self._shrinkable, lambda: measured_width(self) <= room)

    def icon_button(self, command: str) -> QToolButton:
        button = action_button(self._commands[command])
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or it would take Space from Play; each has a key of its own
        return button

    def show_lesson(self, model: LessonDocument, clicks: int, presenting: bool) -> None:
        scene, lesson = model.current, f"{model.title} (edited)" if model.modified else model.title
        self.title.setText(scene.title if scene else self._session.document.title if presenting else lesson)
        self._titles = [each.title for each in model.scenes] or [""]
        self._lesson_name = " · ".join(filter(None, [lesson, scene.chapter])) if scene and not presenting else ""
        self.counter.setText(f"{'–' if model.place is None else model.place + 1} / {len(model.scenes)}")
        self.script.show_scene(scene, clicks)
        self._tools.setVisible(not presenting)
        self._pen.setVisible(presenting)
        self._pager.setVisible(model.lesson is not None)
        self.setVisible(presenting or model.lesson is not None)
