"""The files that a student fills in, as JSON and as a spreadsheet, and the list of questions that checks them."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rlsim.assignments.assignment import Assignment, QuestionList, QuestionName, Slot
from rlsim.assignments.variants import Worksheet
from rlsim.files.json_text import json_text

SHEET_TITLE = "Answers"
COLUMNS = "question", "asked", "answer"


def file_name(sheet: Worksheet, name: str) -> str:
    """The name of one of a variant's files, such as variant-07-answers.json."""
    return f"variant-{sheet.variant:0{len(str(sheet.assignment.variants))}}-{name}" if sheet.variant else name


def question_list(
    assignment: Assignment, variant: int, world: dict[str, Any], asked: Mapping[QuestionName, Sequence[Slot]]
) -> QuestionList:
    slots = {name: [Slot(path=e.path, label=e.label, actions=e.actions) for e in each] for name, each in asked.items()}
    algorithms = {assignment.planner: "values", assignment.learner: "q", "td-prediction": "td", "mc-prediction": "mc"}
    given = {"variant": variant, "sweeps": assignment.sweeps, "algorithms": algorithms, "slots": slots, "world": world}
    return QuestionList.checked(given)


def blank_json(sheet: Worksheet) -> str:
    """The form as JSON, with null in each slot."""
    instructions = ['Replace each null with a number such as -0.25, or an action in quotes such as "up".']
    instructions += [f"{name}: {title}" for name, title in _titles(sheet).items()]
    parts = {name: nested((each.path, None) for each in question.entries) for name, question in sheet.questions.items()}
    return json_text({"instructions": instructions} | ({"variant": sheet.variant} if sheet.variant else {}) | parts)


def blank_workbook(sheet: Worksheet) -> bytes:
    """The form as an .xlsx workbook, with a row for each slot."""
    from openpyxl import Workbook
    from openpyxl.styles import Font, PatternFill

    book = Workbook()
    page, titles = book.active, _titles(sheet)
    page.title = SHEET_TITLE
    page.append([*COLUMNS, "Fill in the shaded cells, and change nothing else."])
    if sheet.variant:
        page.append(["variant", "variant", sheet.variant])
    for name, question in sheet.questions.items():
        for place, entry in enumerate(question.entries):
            page.append([name, entry.label, None, None if place else titles[name]])
            answer = page.cell(page.max_row, len(COLUMNS))
            # In a cell with a format for numbers, 1/3 is a fraction and not a date.
            answer.fill, answer.number_format = PatternFill("solid", fgColor="FFF6D9"), "0.0#########"
    for cell in page[1]:
        cell.font = Font(bold=True)
    for letter, width in zip("ABCD", (16, 28, 14, 64), strict=True):
        page.column_dimensions[letter].width = width
    page.freeze_panes = "A2"
    book.save(data := io.BytesIO())
    return data.getvalue()


def nested(entries: Iterable[tuple[Sequence[str], Any]]) -> dict[str, Any]:
    """Dicts within dicts, from each value with its path of keys."""
    tree: dict[str, Any] = {}
    for (*keys, last), value in entries:
        branch = tree
        for key in keys:
            branch = branch.setdefault(key, {})
        branch[last] = value
    return tree


def _titles(sheet: Worksheet) -> dict[QuestionName, str]:
    return {name: f"Question {n}. {each.title}" for n, (name, each) in enumerate(sheet.questions.items(), 1)}
