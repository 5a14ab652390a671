"""What every answer can do: show itself to people, and save itself in the format that an extension names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

from rlsim.core.errors import InputError
from rlsim.core.explanation import number
from rlsim.files.atomic import write_atomically
from rlsim.files.json_text import json_text
from rlsim.files.tables import Cell, csv_text

Rows = tuple[Sequence[str], Iterable[Sequence[Cell]]]  # the names of the columns, then the rows
Progress = Callable[[float], None]  # is told the share of the work that is done

MOST_ROWS_SHOWN = 200


class Savable(ABC):
    @abstractmethod
    def formats(self) -> dict[str, Callable[[], str | bytes]]:
        """For each extension, what makes the file's contents. A new format is one more entry."""

    def save(self, path: str | Path) -> None:
        """Write a file, in the format that its extension names."""
        formats = self.formats()
        check_extension(path, formats)
        write_atomically(path, formats[Path(path).suffix.lower()]())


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
    def table(self) -> Rows:
        """Everything, as a CSV file holds it."""

    def summary(self) -> Rows:
        """The table for people."""
        return self.table()

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """Everything, as strict JSON holds it."""

    def to_json(self) -> str:
        return json_text(self.data())

    def to_csv(self) -> str:
        return csv_text(*self.table())

    def formats(self) -> dict[str, Callable[[], str | bytes]]:
        return {".json": self.to_json, ".csv": self.to_csv}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}>"

    def _repr_html_(self) -> str:
        return html_table(self.title, self.summary(), self.notes)


def check_extension(path: str | Path, extensions: Iterable[str]) -> None:
    if Path(path).suffix.lower() not in extensions:
        raise InputError(f"{path}: the extension picks the format. End the name with {' or '.join(extensions)}.")


def shown_rows(rows: Iterable[Sequence[Cell]]) -> tuple[list[list[str]], bool]:
    """The first rows as text for people, and whether there are more."""
    first = [[cell_text(cell) for cell in row] for row in islice(rows, MOST_ROWS_SHOWN + 1)]
    return first[:MOST_ROWS_SHOWN], len(first) > MOST_ROWS_SHOWN


def cell_text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return number(cell, 4) if isinstance(cell, float) else "" if cell is None else str(cell)


def html_table(title: str, table: Rows, notes: Sequence[str] = ()) -> str:
    """For a notebook. Names stay text: they are escaped, and the class keeps MathJax from reading them."""
    columns, (rows, more) = table[0], shown_rows(table[1])
    head = "".join(f"<th>{escape(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    notes = [f"These are the first {MOST_ROWS_SHOWN} rows.", *notes] if more else notes
    below = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{below}</div>"
    )
