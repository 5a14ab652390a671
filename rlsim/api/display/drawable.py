"""Answers that can draw themselves, in a file or in a notebook. Qt is loaded only when one does."""

from abc import abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Self

from rlsim.api.display.report import Report, Savable, TableData, html_table
from rlsim.core.errors import InputError

if TYPE_CHECKING:
    from rlsim.drawing.export.figure import Figure

IMAGE_EXTENSIONS = ".png", ".svg", ".pdf"

_NOTEBOOK_WIDTH = 640


@contextmanager
def qt_import_guard() -> Iterator[None]:
    """Around imports from `rlsim.drawing`. A server often lacks libraries that Qt needs even with no display."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"pictures need a library that is missing ({error}). Install the package that holds it "
            "(on Debian and Ubuntu, usually libegl1, libxkbcommon0 or libfontconfig1)."
        ) from None


class Drawable(Savable):
    @abstractmethod
    def figure(self) -> "Figure":
        """Import from `rlsim.drawing` in here, and no sooner."""

    def picture(self, extension: str = ".png") -> bytes:
        """What a file with one of the extensions `.png`, `.svg` and `.pdf` would hold."""
        with qt_import_guard():
            from rlsim.drawing.export.figure import FIGURE_FORMATS
        return FIGURE_FORMATS[extension](self.figure())

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return {extension: partial(cls.picture, extension=extension) for extension in IMAGE_EXTENSIONS}

    def _repr_png_(self) -> bytes | None:
        with suppress(InputError):  # the table is shown all the same
            return self.picture()
        return None

    def _html(self, title: str, table: TableData | str, notes: Sequence[str]) -> str:
        """A notebook prefers HTML to a picture, so the picture goes inside it."""
        png = self._repr_png_()
        source = f"data:image/png;base64,{b64encode(png or b'').decode()}"
        image = f'<img src="{source}" width="{_NOTEBOOK_WIDTH}" alt="{escape(title)}">' if png else ""
        return html_table(title, table, notes, image)


class DrawableReport(Drawable, Report):
    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return super(Drawable, cls).formats() | super().formats()

    def _repr_html_(self) -> str:
        return self._html(self.title, self.summary(), self.notes)
