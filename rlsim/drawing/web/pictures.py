"""A scene's pictures as SVG. Frames in a row share most of their shapes, so each shape is stored once."""

import re
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QSizeF

from rlsim.drawing.board import Board
from rlsim.drawing.export.figure import Figure, board_figure, svg_bytes
from rlsim.drawing.shared_scale import shared_limits
from rlsim.drawing.theme import LIGHT

_BOARD_SHARE = 0.82  # of a printed board's size, so that its labels are larger on a phone
_EMPTY_GROUP = re.compile(r"<g [^<>]*>\s*</g>\s*")
_SHAPE = re.compile(r"(?=<(?:g|path|text|rect|image|polyline|linearGradient|clipPath) )")
_RASTER_WEIGHT = 8  # pixels are slower to write than shapes, and do not compress


class PictureStore:
    def __init__(self) -> None:
        self._shapes: dict[str, int] = {}
        self._pictures: dict[tuple[int, ...], int] = {}
        self.cost = 0  # of all that has been drawn, in letters of SVG

    def add(self, figure: Figure, size: QSizeF | None = None) -> int:
        """Draw a figure in the window's colours, and return its number."""
        size = QSizeF((size or figure.size).toSize())
        svg = svg_bytes(Figure(size, lambda qpainter, rect, _: figure.paint(qpainter, rect, LIGHT))).decode()
        head = f'<svg viewBox="0 0 {size.width():g} {size.height():g}">'
        shapes = [head, *_SHAPE.split(_EMPTY_GROUP.sub("", svg[svg.index("<defs") :]))]
        self.cost += len(svg) + _RASTER_WEIGHT * sum(len(shape) for shape in shapes if shape.startswith("<image"))
        numbers = tuple(self._shapes.setdefault(shape, len(self._shapes)) for shape in shapes)
        return self._pictures.setdefault(numbers, len(self._pictures))

    def add_boards(self, boards: Sequence[Board]) -> list[int]:
        """Each is a picture of its own, so that a phone can stack them. They share a colour scale."""
        pairs = zip(boards, shared_limits(boards), strict=True)
        figures = (board_figure(replace(board, colour_limit=limit)) for board, limit in pairs)
        return [self.add(figure, figure.size * _BOARD_SHARE) for figure in figures]

    def data(self) -> dict[str, object]:
        return {"shapes": list(self._shapes), "pictures": list(self._pictures)}
