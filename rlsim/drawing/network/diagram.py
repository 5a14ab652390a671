"""The layers of a network side by side. Each unit is a small map of its output, and each weight a line."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from rlsim.core.arrays import Floats
from rlsim.drawing.network.activity import Activity, Column
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, elided, text_width
from rlsim.drawing.theme import Theme, faded

_MOST_UNITS, _PITCH = 10, 44  # in a column, and the least room for each in pixels
_MOST_DOTS = 256
_THINNEST = 0.05  # of the largest weight; smaller ones are left out


class Diagram:
    def __init__(self, rect: QRectF, activity: Activity, theme: Theme) -> None:
        self._activity, self._theme = activity, theme
        self._size = size = float(np.clip(rect.width() / 42, 11, 16)) * theme.scale
        layers = activity.view.layers
        self._widths = [
            len(activity.view.input_names) or len(layers[0].weights),
            *(len(each.biases) for each in layers),
        ]
        most = int(np.clip((rect.height() - 5.5 * size) // (_PITCH * theme.scale), 3, _MOST_UNITS))
        if most < max(self._widths[1:-1]) <= min(_MOST_UNITS, rect.height() // (0.75 * _PITCH * theme.scale)):
            most = max(self._widths[1:-1])  # a small network is drawn whole
        self._columns = activity.columns(most)
        has_dots = max(self._widths[1:-1]) > most
        self._area = rect.adjusted(0, 2.7 * size, 0, -2.8 * size if has_dots else 0)
        left, right = (min(self._label_width(self._columns[end]), rect.width() / 4.5) for end in (0, -1))
        self._margins, inner = (left, right), rect.width() - left - right
        pitch = self._area.height() / max(len(column.units) for column in self._columns)
        self._side = max(4, min(0.82 * pitch, 0.42 * inner / len(self._columns), 7 * size))
        ends = rect.left() + left + self._side / 2, rect.right() - right - self._side / 2
        self._xs = np.linspace(*ends, len(self._columns)).tolist()

    def draw(self, qpainter: QPainter) -> None:
        tiles = [self._tiles(column, x) for column, x in zip(self._columns, self._xs, strict=True)]
        for layer, (below, above) in zip(self._activity.view.layers, pairwise(range(len(tiles))), strict=True):
            weights = layer.weights[np.ix_(self._columns[below].units, self._columns[above].units)]
            self._draw_weights(qpainter, np.nan_to_num(weights), self._columns[below], tiles[below], tiles[above])
        for number, column in enumerate(self._columns):
            self._draw_heading(qpainter, number)
            self._draw_units(qpainter, column, tiles[number])
            if 0 < number < len(tiles) - 1 and len(column.units) < len(column.present):
                self._draw_all_units(qpainter, column, self._xs[number])
        self._draw_labels(qpainter, tiles[0], tiles[-1])

    def _label_width(self, column: Column) -> float:
        widest = max(
            text_width(text, True) for text in ("−000.00", *(name.rpartition(" ")[2] for name in column.names))
        )
        return self._size * (max(widest, 0.85 * max(map(text_width, column.names))) + 0.9)

    def _tiles(self, column: Column, x: float) -> list[QRectF]:
        pitch = min(self._area.height() / len(column.units), 1.7 * self._side + self._size)
        offsets = (np.arange(len(column.units)) - (len(column.units) - 1) / 2) * pitch
        return [box_at(QPointF(x, self._area.center().y() + y), self._side, self._side) for y in offsets.tolist()]

    def _draw_weights(
        self, qpainter: QPainter, weights: Floats, below: Column, starts: list[QRectF], ends: list[QRectF]
    ) -> None:
        """A line is as thick as its weight is large, and bright where a signal is passing along it now."""
        theme, shares = self._theme, weights / max(float(np.abs(weights).max()), 1e-12)
        signals = np.abs(below.present[below.units]).clip(max=1) ** 0.5
        qpainter.setBrush(Qt.BrushStyle.NoBrush)
        for source in np.argsort(signals).tolist():
            start = QPointF(starts[source].right(), starts[source].center().y())
            for end, share in zip(ends, shares[source].tolist(), strict=True):
                if abs(share) >= _THINNEST or not shares.any():
                    colour = theme.positive if share > 0 else theme.negative if share < 0 else theme.muted
                    width = max(0.6, abs(share) * min(0.09 * self._side, 5))
                    qpainter.setPen(pen(faded(colour, 0.2 + 0.7 * signals[source]), width))
                    tip, path = QPointF(end.left(), end.center().y()), QPainterPath(start)
                    bend = QPointF((tip.x() - start.x()) / 2, 0)
                    path.cubicTo(start + bend, tip - bend, tip)
                    qpainter.drawPath(path)

    def _draw_units(self, qpainter: QPainter, column: Column, tiles: list[QRectF]) -> None:
        theme, states = self._theme, self._activity.map
        rows, columns = states.cells.shape
        [(row, place)] = states.places_of(states.present).tolist()
        pixels = np.ascontiguousarray(theme.value_pixels(column.maps[:, ::-1]))
        for tile, shades, present in zip(tiles, pixels, column.present[column.units].tolist(), strict=True):
            with painter_state(qpainter):
                qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, states.places is None)
                qpainter.drawImage(tile, QImage(shades.data, columns, rows, QImage.Format.Format_ARGB32))
            stroke_with(qpainter, theme.ink if present else faded(theme.muted, 0.45), 1.5 if present else 1)
            qpainter.drawRoundedRect(inset(tile, -0.5), 2, 2)
            dot = tile.bottomLeft() + QPointF((place + 0.5) / columns, -(row + 0.5) / rows) * self._side
            fill_with(qpainter, theme.ink, pen(theme.panel, 1))
            qpainter.drawEllipse(dot, *[1.2 + self._side / 30] * 2)

    def _draw_heading(self, qpainter: QPainter, number: int) -> None:
        column, size, count = self._columns[number], self._size, self._widths[number]
        is_hidden = 0 < number < len(self._columns) - 1
        line = box_at(QPointF(self._xs[number], self._area.top() - 2.1 * size), self._xs[1] - self._xs[0] - 4, size)
        draw_text(qpainter, line, column.title, self._theme.ink, size, bold=True)
        some = f"{len(column.units)} of {count:,}" if len(column.units) < count else f"{count}" if is_hidden else ""
        words = f"{some} {'unit' if count == 1 else 'units'}" if is_hidden else some or column.note
        draw_text(qpainter, line.translated(0, 1.2 * size), words, self._theme.muted, 0.9 * size)

    def _draw_all_units(self, qpainter: QPainter, column: Column, x: float) -> None:
        """Every unit of a layer as a dot, whose colour is its output now."""
        shown = column.present[:_MOST_DOTS]
        across = max(min(len(shown), 16), math.ceil(2 * math.sqrt(len(shown))))
        pitch = min(0.85 * (self._xs[1] - self._xs[0]) / across, 2.3 * self._size / math.ceil(len(shown) / across))
        corner = QPointF(x - pitch * across / 2, self._area.bottom() + 0.4 * self._size)
        for unit, share in enumerate(shown.tolist()):
            dot = QRectF(corner.x() + unit % across * pitch, corner.y() + unit // across * pitch, pitch, pitch)
            colour = faded(self._theme.positive, 0.3 + 0.7 * share) if share else self._theme.unknown
            qpainter.fillRect(inset(dot, 0.08 * pitch), colour)

    def _draw_labels(self, qpainter: QPainter, inputs: list[QRectF], outputs: list[QRectF]) -> None:
        theme, size, activity = self._theme, self._size, self._activity
        for column, tiles, align in (self._columns[0], inputs, RIGHT), (self._columns[-1], outputs, LEFT):
            width = self._margins[align == LEFT] - 0.6 * size
            for unit, tile, name, number in zip(column.units, tiles, column.names, column.numbers, strict=True):
                left = tile.right() + 0.6 * size if align == LEFT else tile.left() - 0.6 * size - width
                line = QRectF(left, tile.center().y() - 1.1 * size, width, 1.1 * size)
                is_best = align == LEFT and activity.shows_policy and bool(unit == activity.best[0])
                if is_best:
                    stroke_with(qpainter, theme.accent, 2.5)
                    qpainter.drawRoundedRect(inset(tile, -2.5), 4, 4)
                ink = theme.accent if is_best else theme.ink
                draw_text(qpainter, line, elided(name, width, 0.8 * size), ink, size, is_best, align)
                below = line.translated(0, 1.15 * size)
                draw_text(qpainter, below, number, ink if is_best else theme.muted, size, is_best, align)
