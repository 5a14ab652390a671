"""What is built in: worlds, landscapes, lessons, and algorithms with their parameters."""

from argparse import ArgumentParser, Namespace
from textwrap import fill
from typing import Any

from rlsim.cli.common.console import print_json, print_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead")


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import format_report
    from rlsim.files.json_text import json_text

    sections = _sections()
    if arguments.json:
        print_json(json_text(sections))
    else:
        print_out("\n\n".join(format_report(title.capitalize(), _table(rows)) for title, rows in sections.items()))


def _sections() -> dict[str, list[dict[str, Any]]]:
    from rlsim.algorithms.catalogue import ALGORITHMS
    from rlsim.files.formats.builtin_worlds import builtin_names, builtin_title
    from rlsim.files.formats.lesson_file import lesson_names, lesson_title
    from rlsim.files.formats.textbook_examples import TEXTBOOK_EXAMPLES
    from rlsim.files.formats.world_file import KINDS

    names = [(name, kind) for kind in KINDS for name in builtin_names(kind)]
    rows = [{"name": name, "kind": kind, "title": builtin_title(name)} for name, kind in names]
    worlds = (row for row in rows if row["kind"] != "landscape")
    return {
        "worlds": [row | {"textbook": TEXTBOOK_EXAMPLES.get(row["name"], "")} for row in worlds],
        "landscapes": [row for row in rows if row["kind"] == "landscape"],
        "lessons": [{"name": name, "title": lesson_title(name)} for name in lesson_names()],
        "algorithms": [
            {"name": name, "family": algorithm.family, "parameters": algorithm.parameters().model_dump(mode="json")}
            for name, algorithm in ALGORITHMS.items()
        ],
    }


def _table(rows: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    return list(rows[0]), [list(map(_cell, row.values())) for row in rows]


def _cell(value: Any) -> str:
    """Parameters as `-a` takes them, with their standard values."""
    if not isinstance(value, dict):
        return str(value)
    return fill(", ".join(f"{key}={str(each).lower()}" for key, each in value.items()), 64, break_on_hyphens=False)
