"""Long lines from arrays, drawn fast enough to keep up with a drag."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from rlsim.core.arrays import Floats
from rlsim.drawing.primitives.pixmap_cache import is_raster

_FINEST = 1.5  # pixels; a path's points that are closer together than this are drawn as one
_MAX_POINTS = 4_000  # of those; with more, the first half as many are drawn, and an even sample of the rest


def draw_polyline(qpainter: QPainter, pixels: Floats, pen: QPen) -> None:
    """A line through many points, as a pyqtgraph curve that paints on whatever device `qpainter` has."""
    cells = np.floor(pixels / _FINEST).astype(np.int64) @ (1 << 16, 1)  # a number for each small square
    moves = np.ones(len(pixels), bool)
    moves[1:-1] = cells[1:-1] != cells[:-2]
    kept = np.flatnonzero(moves)
    if len(kept) > _MAX_POINTS:
        kept = np.append(kept[: _MAX_POINTS // 2], kept[_MAX_POINTS // 2 :][:: -2 * len(kept) // _MAX_POINTS][::-1])
    pixels, cells, joined = pixels[kept], cells[kept], np.ones(len(kept), bool)
    # Qt takes seconds to outline a thick line that keeps crossing itself, and no time over its square-ended pieces.
    in_pieces = is_raster(qpainter) and pen.style() == Qt.PenStyle.SolidLine
    if in_pieces:
        pen = QPen(pen.color(), pen.widthF(), c=Qt.PenCapStyle.SquareCap)
        # An optimizer that jitters round a minimum goes over the same few pieces a thousand times.
        joined[:] = False
        joined[np.unique((cells[:-1] << 32) + cells[1:], return_index=True)[1]] = True
    curve = pyqtgraph.PlotCurveItem(*pixels.T, connect=joined, pen=pen, antialias=True, skipFiniteCheck=True)
    curve.setSegmentedLineMode("on" if in_pieces else "off")
    curve.paint(qpainter, None, None)


def draw_segments(qpainter: QPainter, pixels: Floats, pen: QPen) -> None:
    """Separate lines, by segment, end and coordinate."""
    if len(pixels):
        qpainter.strokePath(pyqtgraph.arrayToQPath(*pixels.reshape(-1, 2).T, connect="pairs", finiteCheck=False), pen)
