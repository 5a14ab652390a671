"""The base classes of results. A result shows itself as text, HTML or a picture, and saves itself to a file.

Qt is imported only when a picture is drawn.
"""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from importlib.util import find_spec
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from rlsim.core.errors import InputError
from rlsim.core.paths import extension_of
from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.files.json_text import json_text
from rlsim.files.tables.writer import CellValue, cell_text, csv_text, latex_text

if TYPE_CHECKING:
    from pandas import DataFrame

    from rlsim.drawing.export.figure import Figure

Entry = TypeVar("Entry")
TableData = tuple[Sequence[str], Iterable[Sequence[CellValue]]]  # the names of the columns, then the rows

MAX_ROWS_SHOWN = 300
IMAGE_EXTENSIONS = ".png", ".svg", ".pdf"
_NOTEBOOK_WIDTH = 640


class Savable:
    file_format: ClassVar[str] = ""  # which of rlsim's own formats it saves, if any: see `overwrite_guard.format_of`

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        """For each extension, the function that makes the file's contents."""
        return {}

    @classmethod
    def check_path(cls, path: str | Path) -> None:
        """Refuse a path that `save` is sure to fail on."""
        if not isinstance(path, str | PathLike):
            raise InputError(f"path: should be a path, not {path!r:.60}.")
        extension_of(path, cls.formats())
        check_writable(path, cls.file_format)

    def save(self, path: str | Path) -> None:
        """Write a file, in the format that its extension names."""
        self.check_path(path)
        write_atomically(path, self.formats()[Path(path).suffix.lower()](self))


class Report(Savable, ABC):
    @property
    @abstractmethod
    def title(self) -> str:
        """One line that says what this is."""

    @property
    def notes(self) -> Sequence[str]:
        """What a reader must know besides the numbers: divergence, episodes cut short."""
        return ()

    @abstractmethod
    def table(self) -> TableData:
        """All of the results, as the table that a CSV file holds."""

    def summary(self) -> TableData | str:
        """A shorter form for people to read: a table, or text that is already laid out."""
        return self.table()

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """All of the results, as data for a JSON file."""

    def to_frame(self) -> "DataFrame":
        """The table that a CSV file holds, as a pandas DataFrame."""
        columns, rows = self.table()
        return data_frame(columns, list(rows))

    def to_json(self) -> str:
        return json_text(self.data())

    def to_csv(self) -> str:
        return csv_text(*self.table())

    def to_latex(self) -> str:
        return latex_text(*self.table())

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return {".json": cls.to_json, ".csv": cls.to_csv, ".tex": cls.to_latex} | super().formats()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}>"

    def _repr_html_(self) -> str:
        return html_table(self.title, self.summary(), self.notes)


def data_frame(columns: Sequence[str], rows: Any) -> "DataFrame":
    if find_spec("pandas") is None:
        raise InputError("this needs pandas, which is not installed. Run: pip install pandas")
    from pandas import DataFrame

    return DataFrame(rows, columns=list(columns))


def truncate_rows(rows: Iterable[Sequence[CellValue]]) -> tuple[list[list[CellValue]], list[str]]:
    """The first rows, and a note if there are more."""
    first = [list(row) for row in islice(rows, MAX_ROWS_SHOWN + 1)]
    more = [f"These are the first {MAX_ROWS_SHOWN} rows. A saved .csv has them all."]
    return first[:MAX_ROWS_SHOWN], more if len(first) > MAX_ROWS_SHOWN else []


def html_table(title: str, table: TableData | str, notes: Sequence[str] = (), picture: str = "") -> str:
    """A table for a notebook, folded under the `picture` if one is given. MathJax is told to leave its text alone."""
    if isinstance(table, str):
        body = f"<pre>{escape(table)}</pre>"
    else:
        rows, more = truncate_rows(table[1])
        body = f"<table>{_html_row(table[0], 'th')}{''.join(_html_row(row, 'td') for row in rows)}</table>"
        notes = [*more, *notes]
    body = f"{picture}<details><summary>As a table</summary>{body}</details>" if picture else body
    below = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>{body}{below}</div>'


def _html_row(cells: Sequence[CellValue], tag: str) -> str:
    texts = (escape(cell_text(cell)).replace("\n", "<br>") for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


@contextmanager
def qt_import_guard() -> Iterator[None]:
    """Wrap imports from `rlsim.drawing`, to explain the failure on a server that lacks Qt's system libraries."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"pictures need a library that is missing ({error}). Install the package that holds it "
            "(on Debian and Ubuntu, usually libegl1, libxkbcommon0 or libfontconfig1)."
        ) from None


class Drawable(Savable, ABC):
    @abstractmethod
    def figure(self) -> "Figure":
        """The picture. Import `rlsim.drawing` inside this method, so that Qt is loaded only when it is needed."""

    def picture(self, extension: str = ".png") -> bytes:
        """The contents of a `.png`, `.svg` or `.pdf` file of the figure."""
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


class DrawableReport(Report, Drawable):
    def _repr_html_(self) -> str:
        return self._html(self.title, self.summary(), self.notes)


class PerAlgorithmReport(DrawableReport, Mapping[str, Entry]):
    """A report that is also a dictionary, whose keys are the algorithms as they were typed."""

    _entries: dict[str, Entry]

    def __getitem__(self, text: str) -> Entry:
        return self._entries[text]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
