"""Answers that can draw themselves, in a file or in a notebook. Qt is loaded only when one does."""

from abc import abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Self

from rlsim.api.report import Report, Rows, Savable, html_table
from rlsim.core.errors import InputError

if TYPE_CHECKING:
    from rlsim.drawing.figures import Figure

PICTURES = ".png", ".svg", ".pdf"

_NOTEBOOK_WIDTH = 640


@contextmanager
def loading_qt() -> Iterator[None]:
    """Around imports from `rlsim.drawing`. A server often lacks libraries that Qt needs even with no display."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"pictures need a library that is missing ({error}). Install the package that holds it "
            "(on Debian and Ubuntu, usually libegl1, libxkbcommon0 or libfontconfig1)."
        ) from None


class Pictured(Savable):
    @abstractmethod
    def figure(self) -> "Figure":
        """Import from `rlsim.drawing` in here, and no sooner."""

    def picture(self, extension: str = ".png") -> bytes:
        """What a file with one of the extensions `.png`, `.svg` and `.pdf` would hold."""
        with loading_qt():
            from rlsim.drawing.figures import FORMATS
        return FORMATS[extension](self.figure())

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return {extension: partial(cls.picture, extension=extension) for extension in PICTURES}

    def _repr_png_(self) -> bytes | None:
        with suppress(InputError):  # the table is shown all the same
            return self.picture()
        return None

    def _html(self, title: str, table: Rows | str, notes: Sequence[str]) -> str:
        """A notebook prefers HTML to a picture, so the picture goes inside it."""
        png = self._repr_png_()
        source = f"data:image/png;base64,{b64encode(png or b'').decode()}"
        image = f'<img src="{source}" width="{_NOTEBOOK_WIDTH}" alt="{escape(title)}">' if png else ""
        return html_table(title, table, notes, image)


class PicturedReport(Pictured, Report):
    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return super(Pictured, cls).formats() | super().formats()

    def _repr_html_(self) -> str:
        return self._html(self.title, self.summary(), self.notes)
