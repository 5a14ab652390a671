"""Writing a command's result as a table for people, as JSON, or to a file."""

import io
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rlsim.api.display.report import Report, TableData, truncate_rows
from rlsim.cli.common.console import print_err, print_json, print_out, printable, progress
from rlsim.core.progress import ProgressCallback
from rlsim.files.tables.writer import CellValue, cell_text

_WIDEST = 10_000  # so that no column is ever squeezed or cut


def command_progress(label: str, arguments: Namespace, kind: type[Report]) -> AbstractContextManager[ProgressCallback]:
    """Show progress. The output path is checked first, so that a long run cannot end in a failed save."""
    if arguments.output:
        kind.check_path(arguments.output)
    return progress(label)


def output_report(report: Report, arguments: Namespace, note: str = "") -> None:
    """Save and print a result, with a `note` on how its world was read. It saves first, in case a pipe closes."""
    if arguments.output:
        report.save(arguments.output)
    if note:
        print_err(note)
    if arguments.json:
        print_json(report.to_json())
    else:
        print_out(format_report(report.title, report.summary(), report.notes))
    if arguments.output:
        print_err(f"Saved {arguments.output}")


def format_report(title: str, summary: TableData | str, notes: Sequence[str] = ()) -> str:
    if not isinstance(summary, str):
        rows, more = truncate_rows(summary[1])
        summary, notes = _table_text(summary[0], rows), [*more, *notes]
    return "\n\n".join(filter(None, [title, summary, "\n".join(notes)]))


def _table_text(columns: Sequence[str], rows: list[list[CellValue]]) -> str:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index, column in enumerate(columns):
        cells = [row[index] for row in rows]
        is_picture = all(isinstance(cell, str) and ("\n" in cell or cell == "…") for cell in cells)
        is_numbers = any(type(cell) in (int, float) for cell in cells)
        table.add_column(_text(column), justify="center" if is_picture else "right" if is_numbers else "left")
    for row in rows:
        table.add_row(*map(_text, row))
    text = io.StringIO()
    Console(file=text, width=_WIDEST, height=1, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).rstrip()


def _text(cell: CellValue) -> Text:
    return Text(printable(cell_text(cell))[:500])
