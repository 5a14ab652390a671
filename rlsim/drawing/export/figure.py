"""Figures: anything that can paint itself into a rectangle, and the files that hold one. No display is needed."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from rlsim.core.errors import InputError
from rlsim.core.paths import extension_of
from rlsim.drawing.board import Board
from rlsim.drawing.fonts import load_fonts
from rlsim.drawing.painter import painter_for
from rlsim.drawing.primitives.shapes import inset, painter_state
from rlsim.drawing.primitives.text import draw_text, elided
from rlsim.drawing.run_forms import shown_run_form
from rlsim.drawing.shared_scale import shared_limits
from rlsim.drawing.theme import PRINT, Theme
from rlsim.files.atomic_write import write_atomically

PIXELS_PER_INCH = 96  # of a figure's own size
PNG_PIXEL_RATIO = 2  # a PNG's pixels for each of those
WIDTHS = range(16, 8001)  # of an image

_NOT_XML = rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"  # Qt passes these on from a name
_UNSMOOTHED = b' image-rendering="optimizeSpeed"'
_EVERYWHERE = 1e5
_BOARD_AREA = 800 * 560
_CAPTION_HEIGHT, _MARGIN = 28, 8


@dataclass(frozen=True, eq=False)
class Figure:
    """`paint` fills any rectangle, on a ground of `theme.panel`. At `size`, its text is in good proportion."""

    size: QSizeF
    paint: Callable[[QPainter, QRectF, Theme], None]
    title: str = ""


def ensure_qapplication() -> None:
    """Qt can measure no text until an application exists. Only Linux needs telling that there may be no display."""
    if QApplication.instance() is None:
        QApplication(["rlsim", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    load_fonts()


def board_figure(boards: Board | Sequence[Board], captions: Sequence[str] = ()) -> Figure:
    """One board, or several in rows, each under its caption. They share a colour scale."""
    ensure_qapplication()
    each = [boards] if isinstance(boards, Board) else list(boards)
    each = [replace(board, colour_limit=limit) for board, limit in zip(each, shared_limits(each), strict=True)]
    form = shown_run_form(each[0])
    aspect = form.aspect if form else painter_for(each[0].subject).aspect(each[0])
    # The boards of a group are a little smaller than one alone, and go in rows that suit a slide.
    width = math.sqrt(_BOARD_AREA * aspect * (1 if len(each) == 1 else 0.7))
    shapes = [columns for columns in range(1, len(each) + 1) if len(each) % columns == 0 or len(each) > 4]
    columns = min(shapes, key=lambda count: abs(math.log(count * aspect / math.ceil(len(each) / count) / 1.9)))
    rows = math.ceil(len(each) / columns)

    def paint(qpainter: QPainter, rect: QRectF, theme: Theme) -> None:
        across, down = rect.width() / columns, rect.height() / rows
        for index, board in enumerate(each):
            cell = QRectF(rect.left() + index % columns * across, rect.top() + index // columns * down, across, down)
            _draw_captioned(qpainter, inset(cell, _MARGIN), board, captions[index] if captions else None, theme)

    height = width / aspect + _CAPTION_HEIGHT * bool(captions)
    return Figure(QSizeF(round(width) * columns, round(height) * rows), paint, each[0].subject.name)


def _draw_captioned(qpainter: QPainter, rect: QRectF, board: Board, caption: str | None, theme: Theme) -> None:
    if caption is not None:
        line = QRectF(rect.left(), rect.top(), rect.width(), _CAPTION_HEIGHT * theme.scale)
        text = elided(" ".join(caption.split()), line.width() * 0.85, 11 * theme.scale)
        draw_text(qpainter, line, text, theme.ink, 15 * theme.scale, bold=True)
        rect = rect.adjusted(0, line.height(), 0, 0)
    painter_for(board.subject).paint(qpainter, rect, board, theme)


def draw_figure(qpainter: QPainter, rect: QRectF, figure: Figure, theme: Theme = PRINT) -> None:
    """Laid out at its own size, then scaled, text and all, to fit the middle of `rect`."""
    factor = min(rect.width() / figure.size.width(), rect.height() / figure.size.height())
    with painter_state(qpainter):
        qpainter.translate(rect.center())
        qpainter.scale(factor, factor)
        qpainter.translate(-figure.size.width() / 2, -figure.size.height() / 2)
        figure.paint(qpainter, QRectF(0, 0, figure.size.width(), figure.size.height()), theme)


def figure_image(figure: Figure, width: int | None = None, theme: Theme = PRINT) -> QImage:
    ensure_qapplication()
    width = round(figure.size.width() * PNG_PIXEL_RATIO) if width is None else width
    if width not in WIDTHS:
        raise InputError(f"width: should be from {WIDTHS[0]} to {WIDTHS[-1]:,} pixels, not {width}.")
    image = QImage(width, math.ceil(width * figure.size.height() / figure.size.width()), QImage.Format.Format_RGB32)
    image.fill(theme.panel)
    with QPainter(image) as qpainter:
        draw_figure(qpainter, QRectF(image.rect()), figure, theme)
    return image


def png_bytes(figure: Figure, width: int | None = None) -> bytes:
    buffer = _buffer()
    figure_image(figure, width).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


class _SvgPainter(QPainter):
    def restore(self) -> None:
        """Qt's SVG writer would go on clipping to whatever was set last."""
        super().restore()
        if self.hasClipping():
            self.setClipRect(self.clipBoundingRect())
        else:
            self.setClipRect(QRectF(-_EVERYWHERE, -_EVERYWHERE, 2 * _EVERYWHERE, 2 * _EVERYWHERE))


def svg_bytes(figure: Figure) -> bytes:
    buffer, rect = _buffer(), QRectF(0, 0, figure.size.width(), figure.size.height())
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the usual version has no clipping
    svg.setOutputDevice(buffer)
    svg.setResolution(PIXELS_PER_INCH)
    svg.setSize(figure.size.toSize())
    svg.setViewBox(rect)
    svg.setTitle(figure.title or "rlsim")
    svg.setDescription("Drawn by rlsim")
    with _SvgPainter(svg) as qpainter:
        qpainter.fillRect(rect, PRINT.panel)
        draw_figure(qpainter, rect, figure)
    # A reader that lacks the font gets one of about the same width.
    families = "font-family=\"'DejaVu Sans', Verdana, sans-serif\""
    text = re.sub(rb'font-family="[^"]*"', families.encode(), bytes(buffer.data().data()))
    # Browsers blur a map of cells unless they are told in CSS's words too.
    text = text.replace(_UNSMOOTHED, _UNSMOOTHED + b' style="image-rendering:pixelated"')
    return re.sub(_NOT_XML, b" ", text)


def pdf_bytes(first: Figure, others: Iterable[Figure] = ()) -> bytes:
    """A page for each figure, all of the first one's size."""
    buffer, rect = _buffer(), QRectF(0, 0, first.size.width(), first.size.height())
    pdf = QPdfWriter(buffer)
    pdf.setResolution(PIXELS_PER_INCH)
    points = first.size * (72 / PIXELS_PER_INCH)
    pdf.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(first.title)
    pdf.setCreator("rlsim")
    with QPainter(pdf) as qpainter:
        qpainter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        qpainter.fillRect(rect, Qt.GlobalColor.white)
        draw_figure(qpainter, rect, first)
        for page in others:
            pdf.newPage()
            draw_figure(qpainter, rect, page)
    return bytes(buffer.data().data())


FIGURE_FORMATS: dict[str, Callable[[Figure], bytes]] = {".png": png_bytes, ".svg": svg_bytes, ".pdf": pdf_bytes}


def save_figure(figure: Figure, path: str | Path) -> None:
    """On white, in the format that the extension names."""
    write_atomically(path, FIGURE_FORMATS[extension_of(path, FIGURE_FORMATS)](figure))


def _buffer() -> QBuffer:
    ensure_qapplication()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer
