from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QPointF, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from rlsim.api.optimize import optimize
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.drawing.board import Board
from rlsim.drawing.landscape import PAINTER, race_paths
from rlsim.drawing.landscape.contour_map import LossGrid
from rlsim.drawing.landscape.layout import LandscapeLayout, RaceContext
from rlsim.drawing.painter import painter_for
from rlsim.drawing.theme import DARK, LIGHT, PRINT
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.race.run import RaceRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.view_state import ViewState

pytestmark = pytest.mark.usefixtures("qapp")

RECT = QRectF(0, 0, 720, 480)


def picture(board, theme=LIGHT, rect=RECT):
    image = QImage(rect.size().toSize(), QImage.Format.Format_RGB32)
    image.fill(theme.panel)
    with QPainter(image) as qpainter:
        PAINTER.paint(qpainter, rect, board, theme)
    return image


def pixels_of(image, colour):
    return int((np.frombuffer(image.constBits(), np.uint32) == colour.rgba()).sum())


def colour_at(board, point):
    place = LandscapeLayout.of(RECT, board, LIGHT).map.pixel(point)
    return picture(board).pixelColor(int(place.x()), int(place.y()))


def svg(board):
    generator, buffer = QSvgGenerator(), QBuffer()
    generator.setOutputDevice(buffer)
    with QPainter(generator) as qpainter:
        PAINTER.paint(qpainter, RECT, board, PRINT)
    return bytes(buffer.data()).decode()


def at_step(paths, step, **keys):
    race = RaceRun(paths.board.snapshot.setup)
    race.advance(RunLimit(steps=step), Breakpoints())
    return Board(paths.landscape, snapshot=race.snapshot(), **keys)


def test_contours_lie_on_their_levels_and_close():
    relief = LossGrid.of(LandscapeLoss.of(Landscape(formula="x^2 + y^2")), (-2, 2, -2, 2), 10_000, 10)
    segments = relief.contour(1)
    assert np.hypot(*segments.reshape(-1, 2).T) == pytest.approx(1, abs=1e-3)
    assert np.hypot(*(segments[:, 1] - segments[:, 0]).T).sum() == pytest.approx(2 * np.pi, rel=1e-3)
    assert np.diff(np.sqrt(relief.levels[:7])) == pytest.approx(0.22, abs=0.08)


def test_the_optimizer_that_a_saved_view_selects_is_the_one_that_the_picture_explains():
    board = optimize("ravine", ["sgd", "momentum", "adam"], steps=6).board
    assert RaceContext.of(replace(board, view=board.view.changed(selected_algorithm=2))).selected.label == "Adam"


def test_each_racer_is_drawn_where_it_stands():
    paths = optimize("ravine", steps=6)
    for index, path in enumerate(paths.values()):
        assert colour_at(paths.board, (path.x[-1], path.y[-1])) == LIGHT.series[index]


def test_undefined_points_are_blank():
    board = optimize("sqrt(x) + y^2", "sgd", steps=1).board
    assert colour_at(board, (-1, -1.5)) == LIGHT.panel
    assert colour_at(board, (2, -1.5)) != LIGHT.panel


def test_a_figure_is_vector_and_says_it_all_in_words():
    text = svg(at_step(optimize("ravine", ["momentum:lr=0.02", "sgd:lr=9"]), 20))
    assert all(f">{words}<" in text for words in ("Momentum", "SGD diverged at step 4", "−∇L", "−M", "start"))
    assert text.count("<image") == 1  # the shading


def test_the_batch_is_ringed_among_the_data():
    paths = optimize("linear-regression", "sgd:batch=5")
    assert "batch of 5" in svg(paths.board)
    assert pixels_of(picture(paths.board), LIGHT.source) > 50
    assert pixels_of(picture(optimize("linear-regression", "sgd").board), LIGHT.source) == 0


def test_predicting_shows_neither_the_step_nor_the_future():
    slow, fast = (at_step(optimize("ravine", f"sgd:lr={lr}"), 1) for lr in (0.01, 0.15))
    assert picture(slow) != picture(fast)
    assert picture(replace(slow, predicting=True)) == picture(replace(fast, predicting=True))


def test_the_surface_turns():
    board = replace(optimize("saddle").board, view=ViewState(form="surface"))
    assert picture(board) != picture(replace(board, view=ViewState(form="surface", camera={"azimuth": 60})))
    assert pixels_of(picture(board), LIGHT.series[0]) > 50


@pytest.mark.parametrize("name", builtin_names("landscape"))
def test_a_board_with_no_run_shows_the_landscapes_own_race(name):
    assert pixels_of(picture(Board(builtin(name)), DARK), DARK.series[0]) > 100


@pytest.mark.parametrize("form", PAINTER.forms)
@pytest.mark.parametrize(
    "formula",
    ["0", "log(-1 - x^2)", "1/x", "exp(exp(x^2))", "1e300*x", "1e-300*x", "1e15 + x", "sin(" * 30 + "x" + ")" * 30],
)
def test_awkward_losses_still_draw(formula, form):
    board = Board(Landscape(formula=formula, racers=("sgd",)), view=ViewState(form=form))
    assert pixels_of(picture(board), LIGHT.series[0]) > 20
    assert not picture(board, LIGHT.scaled(2), QRectF(0, 0, 60, 60)).isNull()


def test_a_pixel_and_its_point_agree_when_zoomed_and_panned():
    board = Board(Landscape(bounds=(-4, 2, -2, 2)), view=ViewState(camera={"zoom": 40, "x": 1, "y": -0.5}))
    frame = LandscapeLayout.of(RECT, board, LIGHT).map
    assert frame.point(frame.rect.center()) == (0, -0.5)
    assert (frame.pixel(frame.point(QPointF(200, 100))) - QPointF(200, 100)).manhattanLength() < 1


@pytest.mark.parametrize("form", PAINTER.forms)
def test_an_update_has_its_arrows_in_every_form(form):
    race = RaceRun(RunSetup(CompiledWorld(builtin("ravine")), RunOptions(algorithms=("momentum",))))

    def arrows():
        image = picture(Board(race.setup.subject, snapshot=race.snapshot(), view=ViewState(form=form)))
        return [pixels_of(image, colour) > 100 for colour in (LIGHT.source, LIGHT.updated)]

    assert arrows() == [False, False]
    race.advance(RunLimit(ticks=3), Breakpoints())
    assert arrows() == [True, True]


def test_an_enlarged_step_says_by_how_much(monkeypatch):
    drawn = []
    monkeypatch.setattr(race_paths, "_draw_arrows", lambda qpainter, tail, arrows, *rest: drawn.extend(arrows))
    board = optimize("x^2 + y^2", "sgd:lr=0.0001", steps=5).board
    board = replace(board, snapshot=replace(board.snapshot, extra=replace(board.snapshot.extra, step=2)))
    image = QImage(800, 500, QImage.Format.Format_RGB32)
    with QPainter(image) as qpainter:
        painter_for(board.subject).paint(qpainter, QRectF(image.rect()), board, LIGHT)
    places = RaceContext.of(board).selected.path.places(1, 3)[:, :2]
    tail, tip = LandscapeLayout.of(QRectF(image.rect()), board, LIGHT).map.pixels(places)
    times = np.hypot(*drawn[-1].along) / np.hypot(*(tip - tail))
    assert times > 100
    assert drawn[-1].name == f"step × {times:,.0f}"
