"""What every answer can do: show itself to people, and save itself in the format that an extension names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from rlsim.core.paths import extension_of
from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.files.json_text import json_text
from rlsim.files.tables.writer import CellValue, cell_text, csv_text, latex_text

TableData = tuple[Sequence[str], Iterable[Sequence[CellValue]]]  # the names of the columns, then the rows

MAX_ROWS_SHOWN = 300


class Savable(ABC):
    file_format: ClassVar[str] = ""  # which of rlsim's own formats it saves, if any: see `overwrite_guard.format_of`

    @classmethod
    @abstractmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        """For each extension, what makes the file's contents. A new format is one more entry."""

    @classmethod
    def check_path(cls, path: str | Path) -> None:
        """Refuse a path that `save` is sure to fail on."""
        extension_of(path, cls.formats())
        check_writable(path, cls.file_format)

    def save(self, path: str | Path) -> None:
        """Write a file, in the format that its extension names."""
        self.check_path(path)
        write_atomically(path, self.formats()[Path(path).suffix.lower()](self))


class Report(Savable):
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
        """Everything, as a CSV file holds it."""

    def summary(self) -> TableData | str:
        """For people: a table, or text that is laid out already."""
        return self.table()

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """Everything, as strict JSON holds it."""

    def to_json(self) -> str:
        return json_text(self.data())

    def to_csv(self) -> str:
        return csv_text(*self.table())

    def to_latex(self) -> str:
        return latex_text(*self.table())

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        return {".json": cls.to_json, ".csv": cls.to_csv, ".tex": cls.to_latex}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}>"

    def _repr_html_(self) -> str:
        return html_table(self.title, self.summary(), self.notes)


def truncate_rows(rows: Iterable[Sequence[CellValue]]) -> tuple[list[list[CellValue]], list[str]]:
    """The first rows, and a note if there are more."""
    first = [list(row) for row in islice(rows, MAX_ROWS_SHOWN + 1)]
    more = [f"These are the first {MAX_ROWS_SHOWN} rows. A saved .csv has them all."]
    return first[:MAX_ROWS_SHOWN], more if len(first) > MAX_ROWS_SHOWN else []


def html_table(title: str, table: TableData | str, notes: Sequence[str] = (), picture: str = "") -> str:
    """For a notebook. Names stay text: they are escaped, and the classes keep MathJax from reading them.

    Under the HTML of a `picture`, the table is folded away.
    """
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
