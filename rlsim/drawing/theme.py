"""Every colour and font, for the screen in light and dark and for paper."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtGui import QColor, QFont

from rlsim.core.arrays import Flags
from rlsim.core.explanation import Colours, TermRole
from rlsim.drawing.board import MarkTone
from rlsim.drawing.fonts import TEXT_FAMILY, load_fonts

Pixels = NDArray[np.uint32]  # 0xAARRGGBB, as `QImage` and `QColor.fromRgba` take them

_SHADES = 255  # on each side of 0
_DARK_INK, _LIGHT_INK = QColor("#1b2130"), QColor("#ffffff")


@dataclass(frozen=True, eq=False, kw_only=True)
class Theme:
    """Sizes are in pixels at `scale` 1. The colours are shared: use `faded` or `mixed` rather than changing one."""

    name: str
    dark: bool
    window: QColor  # behind the panels
    panel: QColor  # behind a canvas, a plot or a form
    border: QColor  # hairlines, grid lines, a slider's groove
    ink: QColor  # text and arrows
    muted: QColor  # captions and axes
    accent: QColor  # what can be pressed or is selected
    accent_soft: QColor  # behind what is selected
    on_accent: QColor
    updated: QColor  # the number being updated, in the formula and on the canvas
    updated_soft: QColor  # behind the current line of pseudocode
    source: QColor  # the number that it is computed from
    good: QColor
    bad: QColor
    bad_soft: QColor  # behind an error
    flash: QColor  # behind an arrow that an edit has just changed
    wall: QColor
    hazard: QColor  # a cliff or a pit, which must not be mistaken for a low value
    unknown: QColor  # a state with no value to show
    negative: QColor
    zero: QColor
    positive: QColor
    count: QColor  # the full end of the scale for visits, which are not values
    series: tuple[QColor, ...]  # curves and racers, in order
    scale: float = 1.0  # of all text

    def scaled(self, scale: float) -> "Theme":
        return replace(self, scale=scale)

    def font(self, size: float = 14, bold: bool = False) -> QFont:
        """The text font, `size` pixels high before `scale`."""
        return pixel_font(size * self.scale, bold)

    def role(self, role: TermRole) -> QColor:
        return {TermRole.UPDATED: self.updated, TermRole.SOURCE: self.source}[role]

    @property
    def role_colours(self) -> Colours:
        """As `Equation.symbols` and `Equation.numbers` take them."""
        return {role: self.role(role).name() for role in TermRole}

    def tone(self, tone: MarkTone) -> QColor:
        return {MarkTone.GOOD: self.good, MarkTone.BAD: self.bad, MarkTone.PLAIN: self.accent}[tone]

    def series_colour(self, index: int) -> QColor:
        return self.series[index % len(self.series)]

    def value_colour(self, share: float, counts: bool = False) -> QColor:
        """The colour at `share` of the scale, from −1 to 1. NaN is unknown; `counts` picks the scale for visits."""
        return QColor.fromRgba(int(self.value_pixels(share, counts)))

    def value_pixels(self, shares: ArrayLike, counts: bool = False) -> Pixels:
        """`value_colour` for a whole array."""
        # fmin turns NaN into the one index past the shades, where `unknown` is kept.
        shade = np.fmin(np.clip(shares, -1, 1) * _SHADES + (_SHADES + 0.5), 2 * _SHADES + 1).astype(np.intp)
        return np.asarray(self._shades[counts][shade])

    @cached_property
    def _shades(self) -> tuple[Pixels, Pixels]:
        """The lookup tables for values and for counts."""
        return self._shades_up_to(self.positive), self._shades_up_to(self.count)

    def _shades_up_to(self, top: QColor) -> Pixels:
        shares = np.linspace(-1, 1, 2 * _SHADES + 1).tolist()
        # The power lifts small values clear of the colour of 0, so that their sign shows.
        shades = [mixed(self.zero, top if share > 0 else self.negative, abs(share) ** 0.85) for share in shares]
        return np.array([colour.rgba() for colour in (*shades, self.unknown)], np.uint32)


def pixel_font(size: float, bold: bool = False) -> QFont:
    """The text font at a size that a shape dictates, whatever the theme's scale."""
    load_fonts()
    font = QFont(TEXT_FAMILY)
    font.setPixelSize(max(1, round(size)))
    font.setBold(bold)
    return font


def text_colour_on(fill: QColor | int) -> QColor:
    """Dark or white, whichever reads better on a colour or a pixel."""
    return _DARK_INK if _is_bright(fill if isinstance(fill, int) else fill.rgba()) else _LIGHT_INK


def text_pixels_on(fills: Pixels) -> Pixels:
    """`text_colour_on` for a whole array."""
    return np.where(_is_bright(fills), np.uint32(_DARK_INK.rgba()), np.uint32(_LIGHT_INK.rgba()))


def _is_bright(pixel: int | Pixels) -> bool | Flags:
    return 0.299 * (pixel >> 16 & 255) + 0.587 * (pixel >> 8 & 255) + 0.114 * (pixel & 255) > 140


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * min(max(opacity, 0), 1)))


def mixed(first: QColor, second: QColor, share: float) -> QColor:
    """The colour `share` of the way from `first` to `second`."""
    ends = (first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue())
    return QColor(*[round(start + (end - start) * share) for start, end in ends])


LIGHT = Theme(
    name="light",
    dark=False,
    window=QColor("#f3f4f7"),
    panel=QColor("#ffffff"),
    border=QColor("#dfe3ea"),
    ink=_DARK_INK,
    muted=QColor("#626c84"),
    accent=QColor("#2158d6"),
    accent_soft=QColor("#e6edfc"),
    on_accent=QColor("#ffffff"),
    updated=QColor("#0a7d38"),
    updated_soft=QColor("#e1f4e8"),
    source=QColor("#7a35ec"),
    good=QColor("#0a7d38"),
    bad=QColor("#c81e3a"),
    bad_soft=QColor("#fdebee"),
    flash=QColor("#ffd21f"),
    wall=QColor("#475063"),
    hazard=QColor("#6d1633"),
    unknown=QColor("#e6e8ed"),
    negative=QColor("#dd6b24"),
    zero=QColor("#fafaf9"),
    positive=QColor("#2380bf"),
    count=QColor("#0f766e"),
    series=tuple(map(QColor, ["#2158d6", "#e0701a", "#0f9488", "#c7338a", "#7a35ec", "#8a7400", "#475063", "#1ba0d7"])),
)

DARK = Theme(
    name="dark",
    dark=True,
    window=QColor("#101319"),
    panel=QColor("#191d26"),
    border=QColor("#303746"),
    ink=QColor("#e9ecf3"),
    muted=QColor("#9aa4ba"),
    accent=QColor("#6c9bff"),
    accent_soft=QColor("#232f4d"),
    on_accent=QColor("#0c1222"),
    updated=QColor("#4ade80"),
    updated_soft=QColor("#173324"),
    source=QColor("#c9a3ff"),
    good=QColor("#4ade80"),
    bad=QColor("#ff7088"),
    bad_soft=QColor("#3d1d26"),
    flash=QColor("#e0b100"),
    wall=QColor("#78839b"),
    hazard=QColor("#86193f"),
    unknown=QColor("#272d3a"),
    negative=QColor("#f5842c"),
    zero=QColor("#383b43"),
    positive=QColor("#2f93e0"),
    count=QColor("#14968a"),
    series=tuple(map(QColor, ["#6c9bff", "#ffa057", "#35d0c0", "#f777bd", "#c9a3ff", "#dcc64a", "#b5bdcf", "#62cdf5"])),
)

# On paper the two ends of the scale differ in lightness too, so that they can be told apart in greyscale.
PRINT = replace(
    LIGHT,
    name="print",
    window=QColor("#ffffff"),
    border=QColor("#b9bfcb"),
    muted=QColor("#454d60"),
    wall=QColor("#2b3140"),
    unknown=QColor("#f1f2f5"),
    negative=QColor("#f29a55"),
    zero=QColor("#ffffff"),
    positive=QColor("#1d6fae"),
)
