import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.drawing.primitives.surface3d import OrbitCamera, Surface, SurfaceAxis, SurfaceRenderer
from rlsim.drawing.theme import LIGHT

pytestmark = pytest.mark.usefixtures("qapp")

RECT = QRectF(0, 0, 400, 300)
RED, BLUE = 0xFFFF0000, 0xFF0000FF


def stage_of(heights, camera, colours=RED):
    rows, columns = heights.shape
    axes = (
        SurfaceAxis("x", 0, columns - 1, {0: "0"}),
        SurfaceAxis("y", 0, rows - 1, {0: "0"}),
        SurfaceAxis("z", 0, 1, {0: "0", 1: "1"}),
    )
    return SurfaceRenderer(
        Surface(*axes, heights, np.broadcast_to(np.uint32(colours), heights.shape)), camera, RECT, LIGHT
    )


def colour_at(stage, *point):
    image = QImage(RECT.size().toSize(), QImage.Format.Format_RGB32)
    image.fill(LIGHT.panel)
    with QPainter(image) as qpainter:
        stage.paint(qpainter)
    return image.pixelColor(QPointF(*stage.project(*point)).toPoint())


def test_from_the_front_x_runs_right_and_y_and_z_run_up():
    stage = stage_of(np.zeros((2, 2)), OrbitCamera(0, 30))
    origin, *others = stage.project([0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1])
    assert np.sign(others - origin).tolist() == [[1, 0], [0, -1], [0, -1]]


@given(st.floats(-720, 720), st.floats(-100, 200))
def test_the_box_stays_inside_its_rectangle(azimuth, elevation):
    stage = stage_of(np.zeros((2, 2)), OrbitCamera.of({"azimuth": azimuth, "elevation": elevation}))
    assert all(
        RECT.contains(*at) for at in stage.project(*np.meshgrid([0, 1], [0, 1], [-np.inf, np.inf])).reshape(-1, 2)
    )


@pytest.mark.parametrize("size", [9, 49])
@pytest.mark.parametrize(("azimuth", "red"), [(0, True), (180, False)])
def test_the_near_slope_of_a_ridge_hides_the_far_one(size, azimuth, red):
    y = np.linspace(-1, 1, size)[:, None] * np.ones(size)
    stage = stage_of(1 - np.abs(y), OrbitCamera(azimuth, 5), np.where(y < 0, RED, BLUE))
    middle = size // 2
    colour = colour_at(stage, middle + 0.5, middle, 0.6)
    assert (colour.red() > colour.blue()) == red
    row, _ = stage.point_at(QPointF(*stage.project(middle + 0.5, middle, 0.6)))
    assert (row < middle) == red


def test_a_hole_shows_the_floor():
    heights = np.full((7, 7), 0.5)
    heights[3, 3] = np.nan
    stage = stage_of(heights, OrbitCamera(0, 90))
    assert colour_at(stage, 3.5, 3.5, 0.5).blue() > 200
    assert colour_at(stage, 0.5, 0.5, 0.5).blue() < 50
    assert stage.point_at(QPointF(*stage.project(3.5, 3.5, 0.5))) is None
    assert stage.point_at(QPointF(*stage.project(0.9, 5.1, 0.5))) == (5, 1)


def test_the_near_side_follows_a_drag():
    before, after = (
        stage_of(np.zeros((2, 2)), camera) for camera in (OrbitCamera(), OrbitCamera().dragged(QPointF(20, 20)))
    )
    assert (after.project(1, 0, 0.5) > before.project(1, 0, 0.5)).all()
