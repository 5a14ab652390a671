"""Text, tables and figures set one under another on A4 pages. Text is only ever text: nothing in it is markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, count

from PySide6.QtCore import QLineF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from rlsim.drawing.export.figure import Figure, draw_figure, pdf_bytes
from rlsim.drawing.primitives.latex import draw_formula, formula_size
from rlsim.drawing.primitives.shapes import pen
from rlsim.drawing.primitives.text import CENTRE, LEFT, RIGHT, draw_text, elided, text_width, wrap_text
from rlsim.drawing.theme import PRINT, Theme

PAGE = QSizeF(794, 1123)
BODY = QRectF(62, 58, 670, 990)
TEXT_SIZE = 14

_LEADING = 1.38
_CELL_TEXT, _PADDING = 11, 6
_LEAST_SCALE = 0.75
_MAX_CELL_LINES = 40  # a row must fit on a page


@dataclass(frozen=True)
class PageBlock:
    """A strip across the page, which is never split."""

    height: float
    draw: Callable[[QPainter, QRectF], object]
    before: float = 0  # the space above it, except at the top of a page
    joined: bool = False  # it stays on one page with the next
    header: "PageBlock | None" = None  # repeated above it where it begins a page


def paragraph(text: str, size: int = TEXT_SIZE, bold: bool = False, colour: QColor = PRINT.ink) -> list[PageBlock]:
    """A paragraph, line by line."""
    lines = wrap_text(text, BODY.width(), size, bold)
    draws = (partial(_draw_lines, [line], size, bold, colour) for line in lines)
    return [PageBlock(size * _LEADING, draw, before=0 if index else 7) for index, draw in enumerate(draws)]


def heading(text: str, size: int = 17) -> list[PageBlock]:
    return [replace(line, before=line.before * 3.4, joined=True) for line in paragraph(text, size, bold=True)]


def keep_together(blocks: Iterable[PageBlock]) -> list[PageBlock]:
    """On one page with each other and with whatever follows, if they fit on one."""
    return [replace(block, joined=True) for block in blocks]


def formula(latex: str, size: int = 16) -> PageBlock:
    height = formula_size(latex, size, PRINT.ink).height()
    return PageBlock(height, partial(draw_formula, latex=latex, size=size, colour=PRINT.ink, align=CENTRE), 10)


def picture(figure: Figure, tallest: float = 400) -> PageBlock:
    """A large figure is laid out smaller rather than only scaled, so that its small print stays legible."""
    factor = min(1.0, BODY.width() / figure.size.width(), tallest / figure.size.height())
    fitted = replace(figure, size=figure.size * min(1.0, factor / _LEAST_SCALE))
    return PageBlock(figure.size.height() * factor, partial(draw_figure, figure=fitted), before=8)


def table(columns: Sequence[str], rows: Sequence[Sequence[str]], blanks: Sequence[int] = ()) -> list[PageBlock]:
    """The columns in `blanks` are left wide and the rows tall, to be written in."""
    widths = _column_widths(columns, rows, blanks)
    head = replace(_row(columns, widths, bold=True, least=0), before=10, joined=True)
    body = [replace(_row(row, widths, False, 28 if blanks else 0), header=head) for row in rows]
    is_short = _height([head, *body]) < BODY.height() / 4
    return [head, *keep_together(body[:-1]), *body[-1:]] if is_short else [head, *body]


def document_pdf(title: str, blocks: Iterable[PageBlock]) -> bytes:
    """A PDF. The blocks are taken one page at a time, so whatever makes them can report progress, or give up."""
    numbered = zip(count(1), _pages(blocks), strict=False)
    pages = (Figure(PAGE, partial(_draw_page, page, title, number), title) for number, page in numbered)
    return pdf_bytes(next(pages), pages)


def _column_widths(columns: Sequence[str], rows: Sequence[Sequence[str]], blanks: Sequence[int]) -> list[float]:
    """Narrow columns get what they need, and the wide ones share the rest."""
    needs = []
    for index, name in enumerate(columns):
        lines = [text_width(line) for row in rows for line in row[index].splitlines()]
        needs.append(max([text_width(name, True), *lines]) * _CELL_TEXT + 2 * _PADDING + 2)
        needs[-1] += BODY.width() if index in blanks else 0
    room, widths = BODY.width(), [0.0] * len(needs)
    for place, index in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        widths[index] = min(needs[index], room / (len(needs) - place))
        room -= widths[index]
    return [width + room / len(widths) for width in widths]


def _row(cells: Sequence[str], widths: Sequence[float], bold: bool, least: float) -> PageBlock:
    wrapped = (wrap_text(cell, room - 2 * _PADDING, _CELL_TEXT, bold) for cell, room in zip(cells, widths, strict=True))
    texts = [[*lines[:_MAX_CELL_LINES], "…"] if len(lines) > _MAX_CELL_LINES else lines for lines in wrapped]
    margins = max(8.0, least - _CELL_TEXT * _LEADING)

    def draw(qpainter: QPainter, rect: QRectF) -> None:
        for lines, right, width in zip(texts, accumulate(widths), widths, strict=True):
            cell = QRectF(rect.left() + right - width + _PADDING, rect.top() + margins / 2, width, 0)
            _draw_lines(lines, _CELL_TEXT, bold, PRINT.ink, qpainter, cell)
        qpainter.setPen(pen(PRINT.ink if bold else PRINT.border, 0.8))
        qpainter.drawLine(QLineF(rect.bottomLeft(), rect.bottomRight()))

    return PageBlock(max([1, *map(len, texts)]) * _CELL_TEXT * _LEADING + margins, draw)


def _draw_lines(lines: Sequence[str], size: int, bold: bool, colour: QColor, qpainter: QPainter, rect: QRectF) -> None:
    for index, line in enumerate(lines):
        strip = QRectF(rect.left(), rect.top() + index * size * _LEADING, rect.width() + size, size * _LEADING)
        draw_text(qpainter, strip, line, colour, size, bold, LEFT)


def _groups(blocks: Iterable[PageBlock]) -> Iterator[list[PageBlock]]:
    group: list[PageBlock] = []
    for block in blocks:
        if _height([*group, block]) > BODY.height():
            yield group
            group = []
        group.append(block)
        if not block.joined:
            yield group
            group = []
    yield group


def _pages(blocks: Iterable[PageBlock]) -> Iterator[list[PageBlock]]:
    page: list[PageBlock] = []
    for group in filter(None, _groups(blocks)):
        if page and _height(page + group) > BODY.height():
            yield page
            page = [group[0].header] if group[0].header else []
        page += group
    yield page


def _height(blocks: Sequence[PageBlock]) -> float:
    return sum(block.before + block.height for block in blocks) - blocks[0].before


def _draw_page(page: list[PageBlock], title: str, number: int, qpainter: QPainter, rect: QRectF, theme: Theme) -> None:
    top = BODY.top() - (page[0].before if page else 0)
    for block in page:
        block.draw(qpainter, QRectF(BODY.left(), top + block.before, BODY.width(), block.height))
        top += block.before + block.height
    foot = QRectF(BODY.left(), BODY.bottom() + 22, BODY.width(), 16)
    name = elided(" ".join(title.split()), foot.width() - 60, 11)
    draw_text(qpainter, foot, name, theme.muted, 11, align=LEFT)
    draw_text(qpainter, foot, str(number), theme.muted, 11, align=RIGHT)
