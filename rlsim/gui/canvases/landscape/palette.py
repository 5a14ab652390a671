"""The landscape's tools, its formula and start, and its data."""

import math
from pathlib import Path

from PySide6.QtWidgets import QWidget

from rlsim.core.errors import InputError
from rlsim.files.importers.regression_points import read_points
from rlsim.files.number_parser import require_number
from rlsim.gui.canvases.landscape.canvas import LandscapeCanvas
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.dialogs import ask_open_path
from rlsim.gui.widgets.labels import ErrorLabel, heading, label, plain_tooltip
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.gui.widgets.slider import LineEdit, NumberSlider
from rlsim.gui.widgets.tool_palette import Tool, ToolPalette
from rlsim.optimization.formulas.parser import FUNCTIONS, parse_formula
from rlsim.optimization.landscapes.edits import with_hill
from rlsim.optimization.landscapes.model import Landscape, RegressionData
from rlsim.optimization.landscapes.regression import generate_points, landscape_for_data, with_new_points
from rlsim.runs.race.learning_rate_search import with_tuned_rate

TOOLS = (
    Tool("move", "Move", "mdi6.cursor-default-outline", "Drag the start, a hill, a well or a data point."),
    Tool("hill", "Hill", "mdi6.chart-bell-curve", "Click to add a hill; drag to set its width."),
    Tool("well", "Well", "mdi6.tray-arrow-down", "Click to add a well; drag to set its width."),
    Tool("pan", "Pan", "mdi6.hand-back-right-outline", "Drag the view. The wheel zooms, and Home shows it all again."),
    Tool("point", "Point", "mdi6.chart-scatter-plot", "Click among the data to add a point."),
    Tool("erase", "Erase", "mdi6.eraser", "Click a hill, a well or a data point to remove it."),
)
_LOSSES = {"": "A formula", "linear": "Linear regression", "logistic": "Logistic regression"}
_DEFAULT_POINTS = 32


class LandscapePalette(QWidget):
    def __init__(self, canvas: LandscapeCanvas) -> None:
        super().__init__()
        self._canvas, self._session, self._seed = canvas, canvas.session, 0
        self.tools = ToolPalette(TOOLS)
        self.tools.chosen.connect(canvas.set_tool)
        self.loss = combo_box("Loss", "A typed formula, or a model's error on data points.")
        self.loss.addItems(list(_LOSSES.values()))
        self.loss.activated.connect(self._choose_loss)
        self.formula, self.problem = LineEdit("Formula"), ErrorLabel()
        self.formula.setToolTip(plain_tooltip(f"In x and y, with + - * / ^, pi, e and {', '.join(FUNCTIONS)}."))
        self.formula.typed.connect(self._type_formula)
        self.start = LineEdit("Start")
        self.start.setToolTip(plain_tooltip("Two numbers, such as -1, 2.5, or random."))
        self.start.typed.connect(self._type_start)
        self.dice = button("", "mdi6.dice-5-outline", self._roll_start, "Start at random")
        self.tune = button("Tune rates", "mdi6.auto-fix", self._tune, "Find a learning rate that suits each optimizer.")
        self._hill_part, self._data_part = self._make_hill_part(), self._make_data_part()
        loss = heading("Loss"), self.loss, self.formula, self.problem, self._data_part
        start = row(label("Start"), self.start, self.dice, spacing=3)
        start.setStretch(1, 1)
        self.setLayout(column(heading("Tools"), self.tools, self._hill_part, *loss, start, self.tune, spacing=4))
        self._session.document.changed.connect(self._show)
        canvas.hillChosen.connect(self._show)
        self._show()

    def load_points(self, path: Path) -> None:
        with self._session.reporting():
            self._replace(landscape_for_data(self._canvas.subject, read_points(path)), "Load points")

    def _make_hill_part(self) -> QWidget:
        self.hill_height = NumberSlider("Height", (0.01, 1000), log=True, tip="Of the hill or well last touched.")
        self.hill_width = NumberSlider("Width", (0.03, 10), log=True, tip="Of the hill or well last touched.")
        self.hill_height.edited.connect(self._set_height)
        self.hill_width.edited.connect(lambda width, gesture: self._shape_hill(gesture, width=width))
        return container(column(self.hill_height, self.hill_width))

    def _make_data_part(self) -> QWidget:
        self.points = NumberSlider("Points", (2, 200), whole=True, tip="How many data points to generate.")
        self.points.put_on_one_line()
        self.points.edited.connect(self._generate)
        self.generate = button("New", "mdi6.refresh", self._generate_another, "Generate other points.")
        tip = "Load a table with columns x and y."
        self.load = button("CSV…", "mdi6.folder-open-outline", self._ask_for_points, tip)
        tip = "Fit these points first. Then change them, and race from that fit as well as from the start."
        self.pretrain = button("Pre-train on these", "", self._toggle_pretraining, tip)
        return container(column(self.points, row(self.generate, self.load), self.pretrain, spacing=4))

    def _show(self) -> None:
        landscape = self._canvas.subject
        if not isinstance(landscape, Landscape):  # another kind's palette is taking over
            return
        data, start, index = landscape.data, landscape.start, self._canvas.hill
        self.loss.setCurrentText(_LOSSES[data.model if data else ""])
        self.formula.show_text(landscape.formula)
        self.formula.setVisible(not data or landscape.formula != "0")
        self.problem.say("")
        self.start.show_text(start if isinstance(start, str) else f"{start[0]:g}, {start[1]:g}")
        self.tools.buttons["point"].setEnabled(data is not None)
        self._hill_part.setVisible(index is not None)
        self._data_part.setVisible(data is not None)
        if index is not None:
            self.hill_height.set_value(abs(landscape.hills[index].height))
            self.hill_width.set_value(landscape.hills[index].width)
        if data:
            self.points.set_value(len(data.points))
            self.pretrain.setText("Drop pre-training" if data.pretraining else "Pre-train on these")

    def _type_formula(self, text: str) -> None:
        try:
            parse_formula(text)
        except InputError as error:
            self.problem.say(f"At {error}")
        else:
            # The learning rates that the landscape lists were chosen for the old formula.
            self._canvas.change("Type formula", formula=text, racers=())

    def _type_start(self, text: str) -> None:
        with self._session.reporting():
            parts = text.strip("() ").replace(",", " ").split()
            if parts != ["random"] and len(parts) != 2:
                raise InputError("the start is two numbers, such as -1, 2.5, or random.")
            start = "random" if parts == ["random"] else tuple(map(require_number, parts))
            self._canvas.edit(self._canvas.subject.changed(start=start).with_start_in_view(), "Move start")

    def _roll_start(self) -> None:
        with self._session.document.one_step("Start at random"):
            self._canvas.change("", start="random")
            self._session.change_options("", seed=(self._session.options.seed + 1) % 2**63)

    def _set_height(self, size: float, gesture: object) -> None:
        sign = self._canvas.subject.hills[self._canvas.hill].height
        self._shape_hill(gesture, height=size * math.copysign(1, sign))

    def _shape_hill(self, gesture: object, **keys: float) -> None:
        with self._session.reporting():
            shaped = with_hill(self._canvas.subject, self._canvas.hill or 0, **keys)
            self._session.document.edit(shaped, "Shape hill", gesture)

    def _choose_loss(self, index: int) -> None:
        model, landscape = list(_LOSSES)[index], self._canvas.subject
        if model == (landscape.data.model if landscape.data else ""):
            return
        if model:
            points = generate_points(model, _DEFAULT_POINTS, self._seed)
            data = RegressionData.checked({"model": model, "points": points})
            self._replace(landscape_for_data(landscape, data), "Change loss")
        else:
            self._replace(Landscape.new().changed(name=landscape.name), "Change loss")

    def _generate(self, points: int, gesture: object) -> None:
        """The seed stays, so that the slider changes how many points there are and not what they follow."""
        landscape = self._canvas.subject
        with self._session.reporting():
            data = with_new_points(landscape.data, points, self._seed)
            self._session.document.edit(landscape.changed(data=data), "Generate points", gesture)

    def _generate_another(self) -> None:
        self._seed += 1
        self._generate(len(self._canvas.subject.data.points), None)

    def _ask_for_points(self) -> None:
        if path := ask_open_path(self, "Load points", "Tables (*.csv *.tsv *.txt *.xlsx)"):
            self.load_points(path)

    def _toggle_pretraining(self) -> None:
        data = self._canvas.subject.data
        pretraining = () if data.pretraining else data.points
        self._canvas.change(self.pretrain.text(), data=data.changed(pretraining=pretraining))

    def _replace(self, landscape: Landscape, text: str) -> None:
        """Another loss altogether, which needs learning rates of its own."""
        with self._session.document.one_step(text):
            self._canvas.edit(landscape, text)
            self._tune()
        self._canvas.show_all()

    def _tune(self) -> None:
        texts = tuple(with_tuned_rate(self._canvas.subject, choice).text for choice in self._session.choices)
        self._session.change_options("Tune learning rates", algorithms=texts)
