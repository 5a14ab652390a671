"""Typing the corpus, the prompts and the hidden scores. Each takes effect as it is typed."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, QTimer
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit, QStackedLayout, QWidget

from rlsim.core.errors import InputError
from rlsim.drawing.fonts import TEXT_FAMILY
from rlsim.drawing.text.samples import SAMPLE
from rlsim.files.number_parser import parse_number
from rlsim.gui.canvases.text.canvas import TextCanvas
from rlsim.gui.widgets.buttons import button, combo_box, set_items
from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.labels import ErrorLabel, accessible, note
from rlsim.gui.widgets.layouts import column, row
from rlsim.runs.view_state import HIDING_MODEL, Hideable
from rlsim.worlds.text import TextWorld

_REST_MS = 500
_LINES = 9
# For each key of the world: its title, and how it is typed.
_PARTS = {
    "corpus": ("Corpus", "One sentence a line."),
    "prompts": ("Prompts", "One prompt a line."),
    "scores": ("Scores", "A word and its score on each line."),
}


def read_lines(text: str) -> tuple[str, ...]:
    return tuple(" ".join(line.split()) for line in text.splitlines() if line.strip())


def read_scores(text: str) -> dict[str, float]:
    scores = {}
    for line in read_lines(text):
        word, _, number = line.partition(" ")
        if (score := parse_number(number)) is None:
            raise InputError(f"{line!r:.60} should be a word and a number, as in: good 1")
        if word in scores:
            raise InputError(f"{word!r:.60} has two scores. Keep one.")
        scores[word] = score
    return scores


class _LinesEdit(QPlainTextEdit):
    """Commits when typing rests, and when the focus leaves. One visit to it makes one undo step."""

    def __init__(self, name: str, read: Callable[[str], Any], commit: Callable[["_LinesEdit"], None]) -> None:
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        accessible(self, name)
        self.setStyleSheet(f'font-family: "{TEXT_FAMILY}"')
        self.read, self.gesture = read, object()
        self.value: Any = None  # what it last showed or committed
        self.rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._commit = commit
        self.rest.timeout.connect(self._finish)
        self.textChanged.connect(self.rest.start)

    def sizeHint(self) -> QSize:
        return QSize(1, _LINES * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def show_value(self, value: Any, lines: list[str]) -> None:
        if value != self.value:
            self.value = value
            self.rest.stop()
            with QSignalBlocker(self):
                self.setPlainText("\n".join(lines))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self.rest.isActive():
            self._finish()
        self.gesture = object()
        super().focusOutEvent(event)

    def _finish(self) -> None:
        self.rest.stop()
        self._commit(self)


class TextPalette(QWidget):
    def __init__(self, canvas: TextCanvas) -> None:
        super().__init__()
        self._canvas, self._session = canvas, canvas.session
        self.part, self.problem, self._hint = combo_box("Part of the world to edit"), ErrorLabel(), note()
        self.fields = {
            key: _LinesEdit(title, read_scores if key == "scores" else read_lines, self._commit)
            for key, (title, _) in _PARTS.items()
        }
        self._stack = QStackedLayout()
        for field in self.fields.values():
            self._stack.addWidget(field)
        self.reveal = button("", "mdi6.eye-off-outline", self._toggle_taste, "Hide or show the scores")
        self.resample = button("", "mdi6.dice-5-outline", self._resample, "Sample other responses")
        top = row(self.part, self.reveal, self.resample, spacing=0, stretch=[1])
        self.setLayout(column(top, self._stack, self.problem, self._hint))
        self.part.activated.connect(self._follow)
        self._session.subjectChanged.connect(self._follow)
        self._session.viewChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if not isinstance(world := self._session.subject, TextWorld):  # another kind's palette is taking over
            return
        is_hidden = bool(self._session.view.hidden & HIDING_MODEL)
        titles = {key: title for key, (title, _) in _PARTS.items() if key != "scores" or not is_hidden}
        key = self.part.currentData() if self.part.currentData() in titles else "corpus"
        set_items(self.part, titles, key)
        self._stack.setCurrentWidget(self.fields[key])
        self._hint.setText(_PARTS[key][1])
        set_icon(self.reveal, "mdi6.eye-outline" if is_hidden else "mdi6.eye-off-outline")
        self.fields["corpus"].show_value(world.corpus, list(world.corpus))
        self.fields["prompts"].show_value(world.prompts, list(world.prompts))
        self.fields["scores"].show_value(world.scores, [f"{word} {score:.15g}" for word, score in world.scores.items()])

    def _commit(self, field: _LinesEdit) -> None:
        key = next(key for key, each in self.fields.items() if each is field)
        self.problem.say("")
        with self.problem.reporting():
            world = self._canvas.subject.changed(**{key: field.read(field.toPlainText())})
            if (value := getattr(world, key)) != field.value:
                field.value = value
                self._session.document.edit(world, f"Change the {key}", field.gesture)

    def _toggle_taste(self) -> None:
        hidden = self._session.view.hidden
        self._session.change_view(hidden=hidden - HIDING_MODEL if hidden & HIDING_MODEL else hidden | {Hideable.MEANS})

    def _resample(self) -> None:
        self._canvas.move_camera(**{SAMPLE: self._session.view.camera.get(SAMPLE, 0) + 1})
