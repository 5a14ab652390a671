"""The small form that opens beside a state, an action or an outcome, to edit it in place."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QGraphicsDropShadowEffect, QWidget

from rlsim.drawing.graph.diagram_layout import GraphElement
from rlsim.files.number_parser import require_number
from rlsim.gui.canvases.canvas import ENTER, Key
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import ErrorLabel, plain_tooltip
from rlsim.gui.widgets.slider import LineEdit
from rlsim.runs.view_state import HIDING_MODEL
from rlsim.worlds.graph import Graph, edits
from rlsim.worlds.reward_text import REWARD_FORMS, parse_reward, reward_text

_SHADOW = QColor(0, 0, 0, 70)
_ENDS_TIP = "The episode ends with this transition, even though the state that it leads to is not terminal."


class GraphPopupEditor(QFrame):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.hide()
        self.setAccessibleName("Edit in place")
        self.setProperty("role", "card")
        self.setFixedWidth(20 * self.fontMetrics().averageCharWidth() + 120)
        self.setGraphicsEffect(QGraphicsDropShadowEffect(self, blurRadius=24, yOffset=4, xOffset=0, color=_SHADOW))
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._session, self._canvas, self._part = session, parent, GraphElement("")
        self._row: int | None = None
        self._editing = False
        self._typed: set[tuple[object, ...]] = set()  # the state, action, next state and probability of each typed row
        self.name, self.caption = LineEdit("Name"), LineEdit("Caption")
        self.probability, self.reward = LineEdit("Probability"), LineEdit("Reward")
        self.ends, self.problem = QCheckBox("Ends the episode"), ErrorLabel()
        self.ends.setToolTip(plain_tooltip(_ENDS_TIP))
        self.reward.setToolTip(plain_tooltip(f"For example {REWARD_FORMS}"))
        self.probability.setToolTip(
            plain_tooltip("Probabilities that you have typed are kept. The others share what is left.")
        )
        self._lines = QFormLayout(self)
        for field in self.name, self.caption, self.probability, self.reward:
            self._lines.addRow(field.accessibleName(), field)
        self._lines.addRow(self.ends)
        self._lines.addRow(self.problem)

        self.name.typed.connect(self._rename)
        self.caption.typed.connect(self._set_caption)
        self.probability.typed.connect(self._set_probability)
        self.reward.typed.connect(self._set_reward)
        self.ends.clicked.connect(self._set_ends)
        session.subjectChanged.connect(self._close_if_stale)

    def open(self, part: GraphElement, beside: QRectF) -> None:
        graph, view = self._graph, self._session.view
        rows = [] if part.action is None else edits.rows_of(graph, part.state, part.action)
        secret = view.hidden & HIDING_MODEL and part.state not in view.revealed
        self._part, self._row = part, None if secret else rows[0] if len(rows) == 1 else part.row
        self.name.show_text(part.state if part.action is None else part.action)
        self.caption.show_text(graph.captions.get(part.state, ""))
        if self._row is not None:
            transition = graph.transitions[self._row]
            self.probability.show_text(f"{transition.p:.12g}")
            self.reward.show_text(reward_text(transition.reward))
            self.ends.setChecked(transition.ends)
        has_probability = self._row is not None and (len(rows) > 1 or graph.transitions[self._row].p != 1)
        self._lines.setRowVisible(self.probability, has_probability)
        self._lines.setRowVisible(self.caption, part.action is None)
        self._lines.setRowVisible(self.reward, self._row is not None)
        self._lines.setRowVisible(self.ends, self._row is not None)
        self.problem.say("")
        self._show_beside(beside)
        first = self.name if part.row is None or secret else self.probability
        first.setFocus()
        first.selectAll()

    def typed_rows(self) -> list[int]:
        """The outcomes whose probabilities were typed here, which no other edit may change."""
        return [row for row, transition in enumerate(self._graph.transitions) if transition[:4] in self._typed]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter keeps what was typed, and Escape drops it. No key goes on to drive the agent."""
        entered = event.key() in ENTER and not self.problem.text()
        if entered or event.key() == Key.Key_Escape:
            self._close()

    @property
    def _graph(self) -> Graph:
        return cast(Graph, self._session.subject)

    def _show_beside(self, box: QRectF) -> None:
        self._lines.activate()
        self.adjustSize()
        room = self._canvas.rect()
        below = box.bottom() + 8 + self.height() <= room.height()
        left = min(box.center().x() - self.width() / 2, room.width() - self.width())
        self.move(max(round(left), 0), max(round(box.bottom() + 8 if below else box.top() - 8 - self.height()), 0))
        self.show()

    def _close(self) -> None:
        for field in self.findChildren(LineEdit):
            field.setModified(False)
        if self.isVisible():
            self._canvas.setFocus()
        self.hide()

    def _close_if_stale(self) -> None:
        """After an undo, say, its part may be gone."""
        if not self._editing:
            self._close()

    def _edit(self, field: QWidget, text: str, edit: Callable[[Graph], Graph]) -> bool:
        self.problem.say("")
        self._editing = True
        with self.problem.reporting():
            edited, typed = edit(self._graph), self.typed_rows()
            typed += [cast(int, self._row)] if field is self.probability else []
            self._typed.update(edited.transitions[row][:4] for row in typed)  # under their new names, too
            self._session.document.edit(edited, text)
        self._editing = False
        if self.problem.text():
            QTimer.singleShot(0, field, field.setFocus)
        self.adjustSize()
        return not self.problem.text()

    def _rename(self, typed: str) -> None:
        state, action, _ = self._part
        if action is None:
            if self._edit(self.name, "Rename a state", lambda graph: edits.rename_state(graph, state, typed)):
                self._part = GraphElement(typed.strip())
        elif self._edit(self.name, "Rename an action", lambda graph: edits.rename_action(graph, state, action, typed)):
            self._part = self._part._replace(action=typed.strip())

    def _set_caption(self, typed: str) -> None:
        captions = self._graph.captions | {self._part.state: typed.strip()}
        captions = {name: text for name, text in captions.items() if text}
        self._edit(self.caption, "Change a caption", lambda graph: graph.changed(captions=captions))

    def _edit_row(self, field: QWidget, text: str, edit: Callable[[Graph, int], Graph]) -> None:
        self._edit(field, text, lambda graph: edit(graph, cast(int, self._row)))

    def _set_probability(self, typed: str) -> None:
        def edit(graph: Graph, row: int) -> Graph:
            return edits.set_probability(graph, row, require_number(typed), self.typed_rows())

        self._edit_row(self.probability, "Change a probability", edit)

    def _set_reward(self, typed: str) -> None:
        text = "Change a reward"
        self._edit_row(self.reward, text, lambda graph, row: edits.change_row(graph, row, reward=parse_reward(typed)))

    def _set_ends(self, ends: bool) -> None:
        self._edit_row(self.ends, "Change an ending", lambda graph, row: edits.change_row(graph, row, ends=ends))
