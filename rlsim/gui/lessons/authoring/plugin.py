"""Making and arranging a lesson's scenes, each change an undo step."""

from functools import partial

from PySide6.QtCore import QEvent, QModelIndex
from PySide6.QtWidgets import QSizePolicy

from rlsim.algorithms.catalogue import choose
from rlsim.drawing.painter import painter_for
from rlsim.files.formats.lesson_file import subject_of
from rlsim.gui.compare.sliders import RUNS
from rlsim.gui.lessons.authoring.click_form import ClickChoices
from rlsim.gui.lessons.authoring.scene_dialog import SceneDialog
from rlsim.gui.lessons.authoring.scene_sorter import SceneSorter
from rlsim.gui.lessons.contents import ChapterList
from rlsim.gui.lessons.presenting.plugin import PresentationPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import action_button, button
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.gui.widgets.labels import note
from rlsim.gui.widgets.layouts import card, column, container, row
from rlsim.gui.workspace.option_models import SeedOptions
from rlsim.lessons.lesson import DamagedScene, Scene
from rlsim.runs.view_state import LAYER_TITLES

_SCENE_COMMANDS = "edit-scene", "scene-earlier", "scene-later", "delete-scene"


class AuthoringPlugin(Plugin):
    def plug_in(self) -> None:
        self._scenes = self.window.plugin(ScenesPlugin)
        self._model = self._scenes.model
        self.sorter = SceneSorter(self._model, self.session)
        self.chapters = ChapterList(self._model, self.sorter)
        self.sorter.doubleClicked.connect(self._open)
        self.sorter.activated.connect(self._open)
        self._add_commands()
        self._add_page()
        for signal in self._model.changed, self.window.pages.currentChanged:
            signal.connect(self._enable)
        self.sorter.selectionModel().currentChanged.connect(self._enable)
        self._enable()

    def edit(self) -> None:
        if (place := self._place) is None or not isinstance(scene := self._model.scenes[place], Scene):
            return
        models = subject_of(scene), *(choose(text).parameters for text in scene.algorithms), SeedOptions()
        knobs = {field.alias or name: field.title or name for model in models for name, field, _ in model.knobs()}
        if any(each and each.comparison for each in (scene.compare, *(reveal.compare for reveal in scene.reveals))):
            knobs[RUNS] = "Runs"
        apply = partial(self._model.put, place, text="Edit scene")
        SceneDialog(self.window, scene, knobs, self._click_choices(scene), apply).open()

    def _click_choices(self, scene: Scene) -> ClickChoices:
        subject, choice, bar = subject_of(scene), choose(scene.options.algorithms[0]), self.window.workspace.tabs.bar
        knobs = (each for model in (subject, choice.parameters) for each in model.knobs() if each[2].span)
        units = [choice.algorithm.unit, *([] if choice.algorithm.plans else ["steps"])]
        units += ["phases"] if choice.algorithm.phases else []
        return ClickChoices(
            numbers={field.alias or name: f"{field.title} {knob.symbol}".strip() for name, field, knob in knobs},
            units={unit: unit for unit in units} | {"ticks": "presses of Step"},
            layers={layer: LAYER_TITLES[layer] for layer in painter_for(subject).layers},
            hidden={part: self.commands[f"hide-{part}"].text() for part in sorted(scene.opening_view.hidden)},
            tabs={bar.tabData(index): bar.tabText(index) for index in range(bar.count())},
        )

    def delete(self) -> None:
        if (place := self._place) is not None:
            self._model.remove(place)

    def move(self, step: int) -> None:
        if (place := self._place) is not None:
            self.sorter.setCurrentIndex(self.sorter.scenes.index(place))
            self.sorter.move_current(place + step)

    def show_all(self, wanted: bool) -> None:
        self.window.pages.setCurrentWidget(self._page if wanted else self.window.workspace)
        if wanted:
            self.chapters.setCurrentRow(0)
            self.sorter.setCurrentIndex(self.sorter.scenes.index(self._model.place or 0))
            self.sorter.setFocus()

    @property
    def _place(self) -> int | None:
        """The index of the scene that commands act on: the one selected under All scenes, or else the current one."""
        if self.window.pages.currentWidget() is not self._page:
            return self._model.place
        return self.sorter.currentIndex().row() if self.sorter.currentIndex().isValid() else None

    def _add_commands(self) -> None:
        add = partial(self.commands.add, "Lesson")
        self.commands.menu("Lesson").addSeparator()
        tip = "Add the screen as a scene."
        add("add-scene", "Add scene", self._scenes.add, ["Ctrl+M"], "mdi6.plus-box-outline", tip)
        tip = "Make the scene what is on screen now. Its words stay."
        add("update-scene", "Update scene", self._scenes.update, ["Ctrl+Shift+M"], "mdi6.camera-outline", tip)
        add("edit-scene", "Edit scene…", self.edit, ["F4"], "mdi6.pencil-outline", "Its words, clicks and controls.")
        add = partial(self.commands.add, "Lesson/Arrange")
        add("scene-earlier", "Move earlier", partial(self.move, -1), ["Ctrl+Shift+PgUp"], "mdi6.arrow-left")
        add("scene-later", "Move later", partial(self.move, 1), ["Ctrl+Shift+PgDown"], "mdi6.arrow-right")
        add("delete-scene", "Delete scene", self.delete, glyph="mdi6.delete-outline")
        add("rename-lesson", "Rename the lesson…", self._ask_title)
        toggle = partial(self.commands.add_checkable, "Lesson")
        toggle("all-scenes", "All scenes", self.show_all, ["F6"], "mdi6.view-grid-outline")
        band = self.window.plugin(PresentationPlugin).band
        band.tools.addWidget(action_button(self.commands["all-scenes"]))
        for name in "add-scene", "update-scene", "edit-scene":
            band.tools.addWidget(band.icon_button(name))

    def _add_page(self) -> None:
        rename = button("Rename", slot=self._rename_scene)
        self.commands["edit-scene"].enabledChanged.connect(rename.setEnabled)
        hint = note("Double-click a scene to open it, or drag it onto another to move it.")
        top = row(*(action_button(self.commands[name]) for name in _SCENE_COMMANDS), rename, hint, spacing=10)
        top.setStretchFactor(hint, 1)
        self._page = container(
            row(card(column(top, row(self.chapters, self.sorter, stretch=(1, 4)))), margins=(10, 10, 10, 10))
        )
        self._page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.window.pages.addWidget(self._page)

    def _open(self, index: QModelIndex) -> None:
        if isinstance(scene := self._model.scenes[index.row()], DamagedScene):
            self.session.tell(scene.problem)
        else:
            self._scenes.go_to_scene(index.row())

    def _rename_scene(self) -> None:
        """Start renaming in place. Plain `edit(index)` would log a warning for a damaged scene or an open editor."""
        self.sorter.edit(self.sorter.currentIndex(), SceneSorter.EditTrigger.AllEditTriggers, QEvent(QEvent.Type.None_))

    def _ask_title(self) -> None:
        def rename(text: str) -> None:
            self._model.rename(" ".join(text.split()))

        TextDialog(self.window, "Rename", "What this lesson is called.", self._model.title, rename).open()

    def _enable(self) -> None:
        sorting = self.window.pages.currentWidget() is self._page
        self.commands.enable(self._place is not None, *_SCENE_COMMANDS)
        self.commands.enable(self._model.lesson is not None, "rename-lesson", "all-scenes")
        self.commands["update-scene"].setEnabled(self._model.current is not None)
        self.commands["all-scenes"].setChecked(sorting)
        if sorting and self._model.lesson is None:
            self.show_all(False)
