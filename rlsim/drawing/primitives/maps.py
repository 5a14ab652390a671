"""Heat maps and policy maps of plain arrays, which have a row for each y from the bottom up."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.explanation import format_number
from rlsim.drawing.colour_scale import ColourScale, strip_leading_zero
from rlsim.drawing.primitives.axis_ticks import round_step
from rlsim.drawing.primitives.plane import TEXT_SIZE, Plane
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, pen, polygon_of
from rlsim.drawing.primitives.text import LEFT, LEGIBLE_TEXT, draw_text, text_width
from rlsim.drawing.theme import Theme, faded, mixed, text_colour_on

UNDECIDED, ABSENT = -1, -2  # in a policy map: a state with no action to show, and a cell that is no state

_ARROWS = dict(zip(["up", "down", "left", "right", "north", "south", "west", "east"], "↑↓←→↑↓←→", strict=True))
_CONTOURS = 8
_MAX_FRONTIERS = 5_000
_MAX_KEYS = 12


class ActionStyle(NamedTuple):
    name: str
    colour: QColor

    @property
    def label(self) -> str:
        return _ARROWS.get(self.name, self.name[:1].replace("-", "−") + self.name[1:])


def action_styles(names: Sequence[str], theme: Theme, amounts: bool = False) -> list[ActionStyle]:
    """A colour for each action. Numbers that are `amounts` deepen away from 0, in other colours than values have."""
    if not amounts:
        colours = [theme.series_colour(index) for index in (2, 3, 5, 4, 6, 0, 1, 7)]
        return [
            ActionStyle(name, mixed(theme.panel, colours[at % 8], 0.42 + at // 8 % 2 * 0.4))
            for at, name in enumerate(names)
        ]
    shares = np.array(names, float) / (np.abs(np.array(names, float)).max() or 1)
    ends = theme.series_colour(3), theme.series_colour(2)
    return [
        ActionStyle(name, mixed(theme.zero, ends[share > 0], 0.9 * abs(share) ** 0.8))
        for name, share in zip(names, shares.tolist(), strict=True)
    ]


def draw_heat_map(
    qpainter: QPainter, plane: Plane, values: Floats, scale: ColourScale, present: Flags | bool = True
) -> None:
    """Colours with their numbers, or with contours where those have no room. NaN is unknown."""
    pixels, known = np.where(present, scale.pixels(values, plane.theme), 0), present & ~np.isnan(values)
    plane.fill(qpainter, pixels)
    if not known.any():
        return
    ends = values[known].min(), values[known].max()
    widest = max(text_width(strip_leading_zero(scale.text(value))) for value in ends)
    size = min(0.85 * plane.cell_width / widest, 0.8 * plane.cell_height, 18 * plane.theme.scale)
    if size < LEGIBLE_TEXT:
        _draw_contours(qpainter, plane, np.where(known & np.isfinite(values), values, np.nan), scale)
        return
    for row, column in np.argwhere(known).tolist():
        text, ink = scale.text(values[row, column]), text_colour_on(int(pixels[row, column]))
        text = text if size * text_width(text) < 0.9 * plane.cell_width else strip_leading_zero(text)
        draw_text(qpainter, plane.cell(row, column), text, ink, size)


def draw_policy_map(
    qpainter: QPainter,
    plane: Plane,
    actions: Ints,
    styles: Sequence[ActionStyle],
    mixtures: Mapping[tuple[int, int], Mapping[int, float]] | None = None,
) -> None:
    """Each cell in the colour of its action. Tied or random actions share a cell, by their weights in `mixtures`."""
    theme, mixtures = plane.theme, mixtures or {}
    plane.fill(qpainter, np.array([*(each.colour.rgba() for each in styles), 0, theme.unknown.rgba()])[actions])
    widest = max((text_width(styles[each].label) for each in np.unique(actions[actions >= 0])), default=0)
    size = min(0.7 * plane.cell_height, 0.7 * plane.cell_width / (widest or 1), 16 * theme.scale)
    every_cell = size >= LEGIBLE_TEXT * theme.scale
    alone = actions.copy()
    for cell, weights in mixtures.items():
        part, total, alone[cell] = plane.cell(*cell), sum(weights.values()), UNDECIDED
        for action, weight in weights.items():
            part.setWidth(plane.cell_width * weight / total)
            qpainter.fillRect(part, styles[action].colour)
            if every_cell:
                _write_action(qpainter, part, styles[action], size)
            part.moveLeft(part.right())
    _draw_frontiers(qpainter, plane, actions, faded(theme.ink, 0.55))
    if every_cell:
        for row, column in np.argwhere(alone >= 0).tolist():
            _write_action(qpainter, inset(plane.cell(row, column), 1), styles[alone[row, column]], size)
    else:
        labels = {int(each): (styles[each].label, styles[each].colour) for each in np.unique(alone[alone >= 0])}
        _label_regions(qpainter, plane, {each: (alone == each, *labels[each]) for each in labels})


def draw_action_key(qpainter: QPainter, line: QRectF, styles: Sequence[ActionStyle], theme: Theme) -> None:
    """A swatch and a name for each action, centred on one line, if they fit."""
    widths = [text_width(style.name) + 2.1 for style in styles[:_MAX_KEYS]]
    size = min(TEXT_SIZE * theme.scale, line.width() / sum(widths))
    if len(styles) > _MAX_KEYS or size < LEGIBLE_TEXT - 1:
        return
    left = line.center().x() - size * sum(widths) / 2
    for style, width in zip(styles, widths, strict=True):
        fill_with(qpainter, style.colour, pen(theme.border))
        qpainter.drawRoundedRect(QRectF(left, line.center().y() - size / 2, size, size), 2, 2)
        words = QRectF(left + 1.3 * size, line.top(), size * width, line.height())
        draw_text(qpainter, words, style.name, theme.muted, size, align=LEFT)
        left += size * width


def _write_action(qpainter: QPainter, box: QRectF, style: ActionStyle, size: float) -> None:
    draw_text(qpainter, box, style.label, text_colour_on(style.colour), size)


def _draw_contours(qpainter: QPainter, plane: Plane, values: Floats, scale: ColourScale) -> None:
    """Lines between cells where the values pass a round number. They show what shades of one colour cannot."""
    known = ~np.isnan(values)
    if scale.counts or not known.any() or (spread := np.ptp(values[known])) < 1e-6 * scale.limit:
        return
    step = round_step(spread / _CONTOURS)
    lowest = math.floor(values[known].min() / step)
    levels = np.where(known, np.floor(np.nan_to_num(values) / step) - lowest, UNDECIDED).astype(int)
    if _draw_frontiers(
        qpainter, plane, levels, faded(plane.theme.ink, 0.4), most=min(0.6 * known.sum(), _MAX_FRONTIERS)
    ):
        rising = np.zeros(levels.shape, bool)  # the cells just past a contour
        rising[1:] |= (levels[1:] > levels[:-1]) & known[:-1]
        rising[:-1] |= (levels[:-1] > levels[1:]) & known[1:]
        rising[:, 1:] |= (levels[:, 1:] > levels[:, :-1]) & known[:, :-1]
        rising[:, :-1] |= (levels[:, :-1] > levels[:, 1:]) & known[:, 1:]
        marked = {int(level): (level + lowest) * step for level in np.unique(levels[rising])}
        regions = {
            level: (rising & (levels == level), format_number(value), scale.colour(value, plane.theme))
            for level, value in marked.items()
        }
        _label_regions(qpainter, plane, regions)


def _draw_frontiers(
    qpainter: QPainter, plane: Plane, kinds: Ints, colour: QColor, most: float = _MAX_FRONTIERS
) -> bool:
    """A line between neighbours of different kinds. Returns False, having drawn none, if they would be a tangle."""
    above = np.argwhere((kinds[1:] != kinds[:-1]) & (np.minimum(kinds[1:], kinds[:-1]) >= 0))
    beside = np.argwhere((kinds[:, 1:] != kinds[:, :-1]) & (np.minimum(kinds[:, 1:], kinds[:, :-1]) >= 0))
    if len(above) + len(beside) > most:
        return False
    starts = np.r_[above + np.array([0.5, -0.5]), beside + np.array([-0.5, 0.5])]
    corners = np.stack([starts, np.r_[above, beside] + 0.5], 1)
    qpainter.setPen(pen(colour, 1))
    if len(corners):
        qpainter.drawLines(polygon_of(plane.centres(corners[..., 0], corners[..., 1])).toList())
    return True


def _label_regions(qpainter: QPainter, plane: Plane, regions: Mapping[int, tuple[Flags, str, QColor]]) -> None:
    """One label for each region of cells, on its own colour, as near its middle as the other labels allow."""
    size, room, taken = 11 * plane.theme.scale, inset(plane.area, -3), list[QRectF]()
    for cells, text, fill in regions.values():
        places = np.argwhere(cells)
        nearest = np.abs(places - np.sort(places, 0)[len(places) // 2]).sum(1).argsort()
        for place in places[nearest[:: math.ceil(len(nearest) / 24)]].tolist():
            box = box_at(plane.cell(*place).center(), size * (text_width(text, True) + 0.2), size)
            if room.contains(box) and not any(map(box.intersects, taken)):
                fill_with(qpainter, fill, Qt.PenStyle.NoPen)
                qpainter.drawRoundedRect(box, 3, 3)
                draw_text(qpainter, box, text, text_colour_on(fill), size, bold=True)
                taken.append(box)
                break
