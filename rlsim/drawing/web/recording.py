"""Records a scene as the data that a page's script plays.

A scene has a *stage* for how it opens and one after each reveal. A stage has *frames*: one for each recorded moment
of its run, and one for each recorded value of its sliders. A frame holds a set of pictures for each tab,
except that a slider's frames leave out the tabs of other forms.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSizeF

from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.offload import Offload
from rlsim.core.progress import CancelCheck, RunCounts
from rlsim.drawing.board import Board
from rlsim.drawing.charts.data import comparison_chart
from rlsim.drawing.charts.renderer import chart_data_figure
from rlsim.drawing.documents.offscreen_scene import OffscreenScene, SceneRun, run_chart
from rlsim.drawing.documents.poll_questions import PollQuestion
from rlsim.drawing.hiding import visible_curves
from rlsim.drawing.painter import painter_for
from rlsim.drawing.web import markup
from rlsim.drawing.web.details import experience_html, update_html, update_sketch
from rlsim.drawing.web.moments import run_ahead, seek, walk
from rlsim.drawing.web.pictures import PictureStore
from rlsim.drawing.web.sliders import PageSlider, page_sliders, varied
from rlsim.lessons.lesson import SceneControl
from rlsim.runs.compare.plot_data import comparison_plot
from rlsim.runs.metrics import progress_text
from rlsim.runs.view_state import LAYER_TITLES, BoardLayer, ViewState
from rlsim.worlds.world import policy_of

Data = dict[str, Any]

_FRAMES = 10, 100  # the fewest and the most moments of a stage, if its run is that long
_DEAREST_FRAME = 1_000_000  # a frame that takes more letters counts as this many, or too few would be left
_CURVE_SIZE = QSizeF(420, 290)
_PLOT_SHARE = 0.85  # of a printed plot's size, so that its labels are larger
_MOVES = {SceneControl.TRANSPORT, SceneControl.TIMELINE}
_DETAILS = {SceneControl.DETAILS, SceneControl.DETAILS_BESIDE}


class SceneRecorder:
    """`budget` is about how many letters of SVG the scene's moments may take, before they are compressed.

    Without `answers`, a scene that has reveals is recorded only up to how it opens. Unless it `runs_on`, a
    run's recording ends where the run has got to.
    """

    def __init__(
        self, run: SceneRun, budget: int, answers: bool, runs_on: bool, meanwhile: CancelCheck, aside: Offload
    ) -> None:
        self._run, self._scene, self._budget = run, run.scene, budget
        self._answers, self._runs_on = answers, runs_on
        self._meanwhile, self._aside = meanwhile, aside
        self._store, self._controls = PictureStore(), set(run.scene.controls)
        self._tabs: dict[str, ViewState] = {}
        self._comparisons: dict[object, Any] = {}

    def record(self) -> Data:
        run, scene = self._run, self._scene
        asked = self._aside(run.shown).asked
        stages = [self._stage("")]
        for reveal in scene.clicks if self._answers else ():
            self._aside(partial(run.reveal, self._meanwhile))
            stages.append(self._stage(reveal.text))
        return self._store.data() | {
            "question": markup.prose(scene.question or (asked.question if asked else "")),
            "poll": asked and self._poll(asked),
            "stages": stages,
        }

    def _poll(self, asked: PollQuestion) -> Data:
        answer = {"right": asked.right, "reason": markup.prose(asked.reason)} if self._answers else {}
        return {"choices": list(map(markup.prose, asked.choices)), **answer}

    @property
    def _withholds(self) -> bool:
        """Whether what the reveals would show must stay out of the file."""
        return not (self._answers or self._run.answered)

    def _stage(self, text: str) -> Data:
        run, before = self._run, self._store.cost
        shown = self._aside(run.shown)
        self._tabs = self._offered_tabs(shown.live)
        own = self._frame(run, asking=True)
        stages = len(self._scene.clicks) + 1 if self._answers else 1
        cost = min(self._store.cost - before, _DEAREST_FRAME)
        count = min(max(self._budget // stages // cost, _FRAMES[0]), _FRAMES[1])
        counts = run.timelines[0].counts
        past, future, last = self._moments(count)
        sliders = self._aside(lambda: list(self._offered_sliders(shown.live, cost == _DEAREST_FRAME)))
        recorded = (self._slider(each, counts if each.of_world or counts.ticks else last) for each in sliders)
        return {
            "text": markup.prose(text),
            "tabs": list(self._tabs),
            "tab": list(self._tabs.values()).index(run.view),
            "frames": [*past, own, *future],
            "at": len(past),
            "sliders": [each for each in recorded if len(each["values"]) > 1],
        }

    def _offered_tabs(self, board: Board) -> dict[str, ViewState]:
        """The painter's layers, and its other forms. The view that the scene opens with is one of them."""
        view, painter = self._run.view, painter_for(board.subject)
        if SceneControl.LAYERS not in self._controls or self._withholds or self._is_plot:
            return {"": view}
        forms = painter.offered_forms(board)
        layers = (each for each in painter.layers if each is not BoardLayer.POLICY or policy_of(board.subject))
        titles = LAYER_TITLES | {BoardLayer.EXACT: painter.exact_title}
        tabs = {titles[layer]: view.changed(layer=layer) for layer in layers}
        own_form = view.form or next(iter(forms), "")
        tabs[titles[view.layer] if len(tabs) > 1 or not own_form else _form_title(own_form)] = view
        tabs = {title: each for title, each in tabs.items() if each is view or each != view}
        return tabs | {_form_title(form): view.changed(form=form) for form in forms if form != own_form}

    def _offered_sliders(self, board: Board, is_dear: bool) -> Iterator[PageSlider]:
        revealed = {key for reveal in self._scene.reveals for key in reveal.changes} if self._withholds else set()
        sliders = () if board.predicting else page_sliders(self._run, board, is_dear)
        return (slider for slider in sliders if slider.key not in revealed)

    @property
    def _is_plot(self) -> bool:
        return bool(self._run.compare and self._run.compare.comparison)

    def _moments(self, count: int) -> tuple[list[Data], list[Data], RunCounts]:
        """The frames before and after the stage's own moment, and the counts at the last. The runs are put back."""
        run, timelines, scene = self._run, self._run.timelines, self._scene
        if self._is_plot or not self._controls & _MOVES:
            return [], [], timelines[0].counts
        own = [timeline.counts.ticks for timeline in timelines]
        begins = [timeline.snapshot().begin for timeline in timelines]
        is_asking = self._withholds or (not run.answered and (scene.poll or scene.predicting))
        if self._runs_on and not is_asking:
            self._aside(partial(run_ahead, timelines))
        ends, last = [timeline.counts.ticks for timeline in timelines], timelines[0].counts
        ahead = 0 if ends == own else max(count - (own[0] - begins[0]), 3 * count // 5)
        past: list[Data] = []
        self._aside(partial(seek, timelines, begins, self._meanwhile))
        if begins != own:
            past = [self._frame(run), *self._frames(walk(timelines, own, max(count - ahead, 4), self._meanwhile), own)]
        future = self._frames(walk(timelines, ends, ahead, self._meanwhile))
        self._aside(partial(seek, timelines, own, self._meanwhile))
        return past, future, last

    def _frames(self, stops: Iterator[None], but: list[int] | None = None) -> list[Data]:
        frames = []
        while self._aside(partial(next, stops, True)) is None:
            if [timeline.counts.ticks for timeline in self._run.timelines] != but:
                frames.append(self._frame(self._run))
        return frames

    def _slider(self, slider: PageSlider, counts: RunCounts) -> Data:
        frames: dict[float, Data | None] = {}
        for value in slider.stops():
            with suppress(InputError):  # the world or the algorithm refuses this value
                other = self._aside(partial(varied, self._run, slider, value, counts, self._meanwhile))
                frames[value] = self._frame(other, every_form=False)
        is_number = isinstance(slider.own, int | float)
        values: list[Data] = [
            {"text": format_number(value, 4), "flip": value in slider.flips, "frame": frames.get(value)}
            for value in sorted([*frames, slider.own] if is_number else frames)
        ]
        word = slider.own if isinstance(slider.own, str) else "as set"
        values = values if is_number else [{"text": word, "flip": False, "frame": None}, *values]
        return {"title": slider.title, "values": values, "own": [each["frame"] for each in values].index(None)}

    def _frame(self, run: SceneRun, asking: bool = False, every_form: bool = True) -> Data:
        self._meanwhile()
        views, form = list(self._tabs.values()), self._run.view.form
        shown = [
            self._aside(partial(run.shown, view, asking)) if every_form or view.form == form else None for view in views
        ]
        own = shown[views.index(self._run.view)]
        assert own
        if self._is_plot:
            return self._plot(own)
        frame: Data = {"tabs": [each and self._boards(each) for each in shown]}
        board = own.boards[0] if own.compare else own.live
        if snapshot := board.snapshot:
            frame |= {"progress": progress_text(snapshot), "tick": snapshot.counts.ticks}
            frame |= {"message": snapshot.message if not board.view.hidden else ""}
        return frame if own.compare else frame | self._panels(board)

    def _boards(self, shown: OffscreenScene) -> list[tuple[str, int]]:
        return list(zip(shown.captions or ("",), self._store.add_boards(shown.boards), strict=True))

    def _plot(self, shown: OffscreenScene) -> Data:
        """A reveal that only adds words does not run the comparison again."""
        assert shown.compare
        assert shown.live.snapshot
        setup = shown.live.snapshot.setup
        key = "".join(each.model_dump_json() for each in (shown.compare, setup.subject, setup.options))
        if key not in self._comparisons:
            self._comparisons[key] = self._aside(partial(shown.compared, self._meanwhile))
        plot = comparison_plot(self._comparisons[key], shown.compare, exact=not shown.live.view.hidden)
        chart = comparison_chart(plot)
        # Its small print is the page's own text, which a phone does not shrink with the picture.
        figure = chart_data_figure(replace(chart, conditions=(), notes=()))
        picture = self._store.add(figure, figure.size * _PLOT_SHARE)
        settings = "".join(markup.element("li", line) for line in chart.conditions)
        return {"tabs": [[["", picture]]], "message": " ".join(chart.notes), "algorithm": "Settings", "code": settings}

    def _panels(self, board: Board) -> Data:
        panels: Data = {}
        tab = [self._scene.panel, *(each.panel for each in self._scene.clicks[: self._run.clicks] if each.panel)][-1]
        if self._controls & _DETAILS and tab == "experience":
            panels |= {"heading": "Experience", "details": experience_html(board)}
        elif self._controls & (_DETAILS | _MOVES):
            heading = "This update" if board.explanation else "This value"
            panels |= {"heading": heading, "details": update_html(board)}
            panels |= {"sketch": self._store.add(sketch)} if (sketch := update_sketch(board)) else {}
        if (snapshot := board.snapshot) and SceneControl.PSEUDOCODE in self._controls:
            choice = snapshot.setup.choices[min(board.view.selected_algorithm, len(snapshot.setup.choices) - 1)]
            line = board.explanation.line if board.explanation else None
            panels |= {"algorithm": choice.algorithm.title, "code": markup.pseudocode(choice.pseudocode, line)}
        if snapshot and SceneControl.CURVE in self._controls and not board.predicting:
            curves = visible_curves(board)
            if curve := curves.get(self._scene.curve) or next(iter(curves.values()), None):
                chart = replace(run_chart(curve, snapshot), conditions=())
                panels["curve"] = self._store.add(chart_data_figure(chart), _CURVE_SIZE)
        return panels


def _form_title(form: str) -> str:
    return form.replace("-", " ").capitalize()


def board_data(board: Board) -> Data:
    """A scene that is one picture."""
    store = PictureStore()
    frame = {"tabs": [[["", *store.add_boards([board])]]], "heading": "This value", "details": update_html(board)}
    return store.data() | {"stages": [{"text": "", "tabs": [""], "tab": 0, "frames": [frame], "at": 0, "sliders": []}]}


def guarded(record: Callable[[], Data]) -> Data:
    """A scene that cannot be recorded says so in its place, and stops nothing."""
    try:
        return record()
    except InputError as error:
        return {"problem": f"This scene cannot be shown: {error}"}
