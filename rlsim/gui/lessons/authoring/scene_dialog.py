"""Editing what a scene says, what it offers and what each click reveals."""

from collections.abc import Callable, Mapping
from typing import cast

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QTabWidget,
    QWidget,
)

from rlsim.core.errors import error_location
from rlsim.files.formats.lesson_file import subject_of
from rlsim.gui.lessons.authoring.click_form import ClickChoices, ClickForm
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import lay_out_dialog
from rlsim.gui.widgets.keys import with_own_keys
from rlsim.gui.widgets.labels import ErrorLabel, accessible, note
from rlsim.gui.widgets.layouts import container, row, scroll_area
from rlsim.lessons.lesson import ClickerStep, Scene, SceneControl
from rlsim.lessons.reveal_keys import with_reveals
from rlsim.worlds.world import table_of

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

    def __init__(
        self,
        parent: QWidget,
        scene: Scene,
        knobs: Mapping[str, str],
        choices: ClickChoices,
        apply: Callable[[Scene], None],
    ) -> None:
        super().__init__(parent)
        self._scene, self._choices, self._apply = scene, choices, apply
        self.title, self.question = QLineEdit(scene.title), QLineEdit(scene.question)
        self.chapter = QLineEdit(scene.chapter, placeholderText="None")
        self.text = QPlainTextEdit(scene.text, tabChangesFocus=True)
        self.text.setFixedHeight(64)
        self.controls = {each: _check_box(_CONTROLS[each], each in scene.controls) for each in SceneControl}
        self.knobs = {key: _check_box(title, key in scene.sliders) for key, title in knobs.items()}
        self.tabs, self.problem = accessible(QTabWidget(movable=True, documentMode=True), "Clicks"), ErrorLabel()
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().tabMoved.connect(self._number_tabs)
        add = button(
            "Add a click", slot=lambda: self._insert(ClickerStep()), tip="It comes after the one that is open."
        )
        remove = button("Remove", slot=self._remove, tip="Remove the click that is open. Drag a tab to move its click.")
        for each in add, remove:
            each.setAutoDefault(False)
        self.tabs.setCornerWidget(container(row(add, remove)))
        for reveal in scene.reveals or (ClickerStep(),):
            self._insert(reveal)
        self.tabs.setCurrentIndex(0)
        form = QFormLayout()
        form.addRow("&Title", self.title)
        form.addRow("C&hapter", self.chapter)
        form.addRow("Te&xt", self.text)
        form.addRow("&Question", self.question)
        form.addRow("Clicks", self.tabs)
        form.addRow(with_own_keys("Under F5"), _grid_of(list(self.controls.values())))
        form.addRow("Sliders", _grid_of(list(self.knobs.values())))
        buttons = lay_out_dialog(self, "Edit the scene", scroll_area(form), note(_HELP), self.problem)
        buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        self.resize(800, min(700, parent.screen().availableSize().height() - 40))

    @property
    def clicks(self) -> list[ClickForm]:
        return [cast(ClickForm, self.tabs.widget(place)) for place in range(self.tabs.count())]

    def accept(self) -> None:
        with self.problem.reporting():
            edited = self._scene.changed(
                title=self.title.text().strip(),
                chapter=self.chapter.text().strip(),
                text=self.text.toPlainText().strip(),
                question=self.question.text().strip(),
                controls=[each for each, box in self.controls.items() if box.isChecked()],
                sliders=[key for key, box in self.knobs.items() if box.isChecked()],
                reveals=self._reveals(),
            )
            self._apply(edited)
            super().accept()

    def _reveals(self) -> list[ClickerStep]:
        """The clicks, each tried on the scene. The first that is wrong is opened, and raises an `InputError`."""
        reveals, setting = [], (subject_of(self._scene), self._scene.options)
        for place, form in enumerate(self.clicks):
            self.tabs.setCurrentIndex(place)
            with error_location(f"Click {place + 1}"):
                reveals.append(reveal := form.reveal())
                setting = with_reveals(setting, setting, {}, reveal.changes)
                if reveal.state and not setting[0].faults() and (mdp := table_of(setting[0])):
                    mdp.state_named(reveal.state)
        return [] if reveals == [ClickerStep()] else reveals

    def _insert(self, reveal: ClickerStep) -> None:
        place = self.tabs.insertTab(self.tabs.currentIndex() + 1, ClickForm(reveal, self._choices), "")
        self.tabs.setCurrentIndex(place)
        self._number_tabs()

    def _remove(self) -> None:
        """The only click is emptied instead, which leaves the scene with none."""
        form = self.clicks[self.tabs.currentIndex()]
        if self.tabs.count() == 1:
            self._insert(ClickerStep())
        self.tabs.removeTab(self.tabs.indexOf(form))
        form.deleteLater()
        self._number_tabs()

    def _number_tabs(self) -> None:
        for place in range(self.tabs.count()):
            self.tabs.setTabText(place, f"Click {place + 1}")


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
