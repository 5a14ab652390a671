import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from rlsim.gui.canvases.landscape import EDITOR
from rlsim.optimization.landscapes.model import Landscape

LEFT = Qt.MouseButton.LeftButton


class LandscapeHarness:
    """A real canvas and palette over a session, worked by mouse and keys."""

    def __init__(self, session, qtbot, settle):
        self.session, self._qtbot, self.settle = session, qtbot, lambda: settle(session)
        self.canvas = EDITOR.canvas(session)
        self.palette = EDITOR.palette(self.canvas)
        self.canvas.resize(900, 560)
        self.undo, self.told = session.document.undo_stack, []
        session.told.connect(lambda message, _: self.told.append(message))
        for widget in self.canvas, self.palette:
            qtbot.addWidget(widget)
            widget.show()

    @property
    def landscape(self):
        return self.session.document.subject

    @property
    def paths(self):
        return [lane.path for lane in self.session.board.snapshot.extra.result.lanes]

    def drag(self, tool, frame, *points):
        self.palette.tools.choose(tool)
        first, *others = (frame.pixel(point).toPoint() for point in points)
        self._qtbot.mousePress(self.canvas, LEFT, pos=first)
        for place in others:
            self._qtbot.mouseMove(self.canvas, place)
            self.settle()
        self._qtbot.mouseRelease(self.canvas, LEFT, pos=[first, *others][-1])
        self.settle()

    def type(self, field, text):
        field.selectAll()
        self._qtbot.keyClicks(field, text)
        self._qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()


@pytest.fixture
def bench(open_session, qtbot, settle):
    return lambda name: LandscapeHarness(open_session(name), qtbot, settle)


def test_dragging_the_start_redraws_whole_paths_as_one_edit(bench):
    ravine = bench("ravine")
    ravine.drag("move", ravine.canvas.parts.map, (-4.5, 1.2), (-3, 0), (-2, -1))
    assert [(path.x[0], path.y[0]) for path in ravine.paths] == [pytest.approx((-2, -1), abs=0.01)] * 4
    assert [path.steps for path in ravine.paths] == [ravine.session.board.snapshot.counts.steps] * 4 == [70] * 4
    ravine.undo.undo()
    assert ravine.landscape.start == (-4.5, 1.2)
    assert not ravine.undo.canUndo()


def test_the_start_moves_by_keys_and_by_typing(bench, qtbot):
    ravine = bench("ravine")
    ravine.type(ravine.palette.start, "-1, 0.5")
    qtbot.keyClick(ravine.canvas, Qt.Key.Key_Up)
    assert ravine.landscape.start == pytest.approx((-1, 0.53), abs=0.01)
    ravine.type(ravine.palette.start, "1")
    assert "two numbers" in ravine.told[0]


def test_each_roll_of_the_die_is_another_start(bench):
    ravine, starts = bench("ravine"), set()
    for _ in range(3):
        ravine.palette.dice.click()
        ravine.settle()
        starts.add(ravine.paths[0].x[0])
    assert len(starts) == ravine.undo.count() == 3


def test_a_well_is_dug_shaped_moved_and_erased(bench):
    ravine = bench("ravine")
    frame = ravine.canvas.parts.map
    ravine.drag("well", frame, (-2, 0), (-1.6, 0))
    assert ravine.paths[1].x[-1] < -1 or ravine.paths[2].x[-1] < -1
    pressed, released = (frame.pixel(point).toPoint().x() for point in [(-2, 0), (-1.6, 0)])  # in whole pixels
    assert (ravine.landscape.hills[0].width, ravine.undo.count()) == (
        round((released - pressed) / frame.scale[0], 2),
        1,
    )
    ravine.type(ravine.palette.hill_height.field, "7")
    ravine.drag("move", frame, (-2, 0), (-3, 1))
    hill = ravine.landscape.hills[0]
    assert (hill.x, hill.y, hill.height) == pytest.approx((-3, 1, -7), abs=0.01)
    ravine.drag("erase", frame, (-3, 1))
    assert ravine.landscape.hills == ()
    assert not ravine.palette.hill_height.isVisible()


def test_a_bad_formula_is_refused_in_place_and_a_good_one_raced(bench):
    ravine = bench("ravine")
    ravine.type(ravine.palette.formula, "x^2 + z")
    assert ravine.palette.problem.text().startswith("At position 7")
    assert (ravine.palette.formula.text(), ravine.undo.count()) == ("x^2 + z", 0)
    ravine.type(ravine.palette.formula, "500*((x - 1)^2 + y^2)")
    assert not ravine.palette.problem.isVisible()
    assert ravine.paths[0].diverged
    ravine.palette.tune.click()
    ravine.settle()
    assert [path.x[-1] for path in ravine.paths] == pytest.approx([1] * 4, abs=0.3)


def test_the_outermost_point_stays_under_the_pointer(bench):
    line = bench("linear-regression")
    frame, last = line.canvas.parts.data, line.landscape.data.points[-1]
    line.drag("move", frame, last, (3.2, 0), (3.3, -1))
    assert line.landscape.data.points[-1] == pytest.approx((3.3, -1), abs=0.03)
    assert line.canvas.parts.data.bounds[1] > frame.bounds[1]
    assert line.undo.count() == 1


def test_points_are_added_erased_and_generated(bench):
    sigmoid = bench("logistic-regression")
    sigmoid.drag("point", sigmoid.canvas.parts.data, (0, 0.7))
    assert sigmoid.landscape.data.points[32] == pytest.approx((0, 1), abs=0.02)
    sigmoid.drag("erase", sigmoid.canvas.parts.data, (0, 1))
    assert len(sigmoid.landscape.data.points) == 32
    sigmoid.type(sigmoid.palette.points.field, "9")
    sigmoid.type(sigmoid.palette.points.field, "1e12")
    assert len(sigmoid.landscape.data.points) == 9
    assert "between 1 and 5,000" in sigmoid.told[0]


def test_loaded_points_get_a_race_that_fits_them_in_one_undo_step(bench, tmp_path):
    (tmp_path / "points.csv").write_text("x,y\n-10,-19\n0,1\n10,21\n")
    ravine = bench("ravine")
    before = ravine.landscape, ravine.session.options
    ravine.palette.load_points(tmp_path / "points.csv")
    ravine.settle()
    assert [path.x[-1] for path in ravine.paths] == pytest.approx([2] * 4, abs=0.1)
    ravine.undo.undo()
    assert (ravine.landscape, ravine.session.options) == before


def test_pretraining_adds_a_path_from_the_old_fit(bench):
    line = bench("linear-regression")
    fit = line.paths[2].trace.theta[-1]
    line.palette.pretrain.click()
    line.palette.generate.click()
    line.settle()
    assert len(line.paths) == 6
    assert line.paths[3].trace.theta[0] == pytest.approx(fit, abs=0.02)
    assert line.landscape.data.points != line.landscape.data.pretraining


def test_the_wheel_zooms_about_the_pointer_and_home_goes_back(bench, qtbot):
    ravine = bench("ravine")
    frame, place = ravine.canvas.parts.map, QPointF(200, 150)
    keys, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(ravine.canvas, QWheelEvent(place, place, QPoint(), QPoint(0, 600), LEFT, keys, phase, False))
    ravine.settle()
    assert ravine.canvas.parts.map.scale[0] > 2 * frame.scale[0]
    assert ravine.canvas.parts.map.point(place) == pytest.approx(frame.point(place), abs=0.002)
    qtbot.keyClick(ravine.canvas, Qt.Key.Key_Home)
    ravine.settle()
    assert ravine.canvas.parts.map == frame


def test_a_drag_on_the_surface_turns_it_and_edits_nothing(bench):
    ravine = bench("ravine")
    ravine.session.change_view(form="surface")
    ravine.settle()
    ravine.drag("move", ravine.canvas.parts.map, (-2, 0), (-1, 0))
    assert 0 < ravine.session.view.camera["azimuth"] < 30
    assert ravine.undo.count() == 0


def test_a_race_that_is_refused_leaves_the_canvas_quiet_until_it_is_mended(bench, qtbot):
    crowded = bench(Landscape(steps=10**6, racers=("sgd",) * 8))
    qtbot.mouseClick(crowded.canvas, LEFT)
    assert not crowded.canvas.grab().isNull()
    assert (crowded.session.board.snapshot, crowded.undo.count()) == (None, 0)
    crowded.canvas.change("Shorten", steps=10)
    crowded.settle()
    assert len(crowded.paths) == 8
