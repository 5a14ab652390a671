"""Editing what a scene says, what it offers and what each click reveals."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QTableView,
    QWidget,
)

from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import lay_out_dialog
from rlsim.gui.widgets.labels import ErrorLabel, accessible, note
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.lessons.lesson import Reveal, Scene, SceneControl

_HELP = "Write formulas between dollar signs, as in $\\gamma^t r_t$. The last click also shows all that is hidden."
_COLUMNS = 3
_CONTROLS = {
    SceneControl.TRANSPORT: "Play and Step",
    SceneControl.SPEED: "Speed",
    SceneControl.TIMELINE: "Timeline",
    SceneControl.LAYERS: "Values, Q-values, …",
    SceneControl.DETAILS: "The tabs, under the canvas",
    SceneControl.DETAILS_BESIDE: "The tabs, beside it",
    SceneControl.PALETTE: "Tools and the world",
    SceneControl.ALGORITHM: "The algorithm's column",
    SceneControl.PSEUDOCODE: "Pseudocode",
    SceneControl.CURVE: "A curve",
}


class SceneDialog(QDialog):
    """Edits one scene. `knobs` holds the title of each slider that it could offer, by key."""

    def __init__(self, parent: QWidget, scene: Scene, knobs: Mapping[str, str], apply: Callable[[Scene], None]) -> None:
        super().__init__(parent)
        self._scene, self._apply = scene, apply
        self.title, self.question = QLineEdit(scene.title), QLineEdit(scene.question)
        self.text = QPlainTextEdit(scene.text, tabChangesFocus=True)
        self.text.setMaximumHeight(90)
        self.controls = {each: _check_box(_CONTROLS[each], each in scene.controls) for each in SceneControl}
        self.knobs = {key: _check_box(title, key in scene.sliders) for key, title in knobs.items()}
        self.reveals, self.problem = QStandardItemModel(0, 2, self), ErrorLabel()
        self.reveals.setHorizontalHeaderLabels(["State to reveal", "What the click says"])
        for reveal in scene.reveals or (Reveal(),):
            self._append(reveal)
        self._table = accessible(QTableView(), "Clicks")
        self._table.setTabKeyNavigation(False)
        self._table.setModel(self.reveals)
        self._table.horizontalHeader().setStretchLastSection(True)
        self._table.resizeColumnToContents(0)
        add, remove = button("Add a click", slot=lambda: self._append(Reveal())), button("Remove", slot=self._remove)
        form = QFormLayout()
        form.addRow("&Title", self.title)
        form.addRow("Te&xt", self.text)
        form.addRow("&Question", self.question)
        form.addRow("Reveals", column(self._table, row(add, remove, None)))
        form.addRow("Under F5", _grid_of(list(self.controls.values())))
        form.addRow("Sliders", _grid_of(list(self.knobs.values())))
        buttons = lay_out_dialog(self, "Edit the scene", container(form), note(_HELP), self.problem)
        buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        self.resize(760, 620)

    def accept(self) -> None:
        self._table.setCurrentIndex(self.reveals.index(-1, -1))  # commits a cell that is still being edited
        with self.problem.reporting():
            reveals = [self._reveal(place) for place in range(self.reveals.rowCount())]
            self._apply(
                self._scene.changed(
                    title=self.title.text().strip(),
                    text=self.text.toPlainText().strip(),
                    question=self.question.text().strip(),
                    controls=[each for each, box in self.controls.items() if box.isChecked()],
                    sliders=[key for key, box in self.knobs.items() if box.isChecked()],
                    reveals=[] if reveals == [Reveal()] else reveals,
                )
            )
            super().accept()

    def _append(self, reveal: Reveal) -> None:
        """Add a row. It stores the whole reveal, which may have more keys than the two columns show."""
        state, text = QStandardItem(reveal.state or ""), QStandardItem(reveal.text)
        state.setData(reveal.model_dump_json(), Qt.ItemDataRole.UserRole)
        self.reveals.appendRow([state, text])

    def _remove(self) -> None:
        self.reveals.removeRow(self._table.currentIndex().row())

    def _reveal(self, place: int) -> Reveal:
        state, text = self.reveals.item(place, 0), self.reveals.item(place, 1)
        reveal = Reveal.model_validate_json(state.data(Qt.ItemDataRole.UserRole))
        return reveal.changed(state=state.text().strip() or None, text=text.text().strip())


def _check_box(title: str, checked: bool) -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(checked)
    return box


def _grid_of(boxes: list[QCheckBox]) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 4, 0, 10)
    for index, box in enumerate(boxes):
        grid.addWidget(box, *divmod(index, _COLUMNS))
    return grid
