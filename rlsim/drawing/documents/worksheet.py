"""A worksheet and its answer key on paper. The two have the same questions, in the same words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from rlsim.assignments.answer_forms import file_name
from rlsim.assignments.assignment import Entry, QuestionName
from rlsim.assignments.questions.policies import MAX_WORKED
from rlsim.assignments.questions.question import Question, given_number, printed_number, scored_entries
from rlsim.assignments.variants import Worksheet
from rlsim.assignments.world_description import describe_world
from rlsim.core.explanation import TextTable
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Capability
from rlsim.drawing.board import Board
from rlsim.drawing.documents import pages
from rlsim.drawing.documents.pages import PageBlock
from rlsim.drawing.export.figure import board_figure, ensure_qapplication
from rlsim.drawing.offscreen_board import blank_board, solved_board
from rlsim.drawing.primitives.text import shortened_list
from rlsim.drawing.theme import PRINT
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.world import WorldSpec

_MAX_TIES = 12
_SLOTS_ACROSS = 3


def worksheet_pdf(sheet: Worksheet, solved: bool) -> bytes:
    """The worksheet, or with `solved` its answer key."""
    ensure_qapplication()
    name = sheet.problem.subject.name or "Worksheet"
    title = ": ".join(filter(None, ["Answer key" if solved else "", sheet.assignment.title, name]))
    return pages.document_pdf(title, _blocks(sheet, solved, title))


def _blocks(sheet: Worksheet, solved: bool, title: str) -> Iterator[PageBlock]:
    yield from pages.heading(title, 22)
    if not solved:
        yield from pages.paragraph("Name: " + "_" * 44, colour=PRINT.muted)
        yield from pages.paragraph(_how_to_hand_in(sheet))
    marks = count_phrase(sum(len(scored_entries(question.entries)) for question in sheet.questions.values()), "mark")
    tolerance = given_number(sheet.assignment.tolerance)
    yield from pages.paragraph(
        f"There are {marks}, one for each answer. A number is right if it is within {tolerance}."
    )
    if sheet.uses_world:
        yield _picture(blank_board(sheet.problem), 290)
        yield from pages.paragraph(" ".join(describe_world(cast(WorldSpec, sheet.problem.subject))))
    for number, (name, question) in enumerate(sheet.questions.items(), 1):
        asked = list(_asked(sheet, number, name, question))
        if solved:
            yield from (*asked, *_solution(sheet, name, question))
        else:
            *others, last = *asked, *_blanks(sheet, name, question)
            is_short = sum(block.before + block.height for block in others) < pages.BODY.height() / 2
            yield from (*(pages.keep_together(others) if is_short and number > 1 else others), last)


def _asked(sheet: Worksheet, number: int, name: QuestionName, question: Question) -> Iterator[PageBlock]:
    yield from pages.heading(f"{number}. {question.title}")
    yield from pages.keep_together(pages.paragraph(f"{question.text} In the answer file, this is “{name}”."))
    yield from (replace(pages.formula(latex), joined=True) for latex in question.formulas)
    if question.shows_policy:
        yield _picture(blank_board(sheet.problem, BoardLayer.POLICY), 280)
    for table in question.givens:
        yield from _table(table)


def _how_to_hand_in(sheet: Worksheet) -> str:
    workbook, text = file_name(sheet, "answers.xlsx"), file_name(sheet, "answers.json")
    return (
        f"Work on this sheet. Then copy your answers into the spreadsheet {workbook}, or into {text}, and hand in "
        f"that one file. To check first that it can be read, keep it beside {file_name(sheet, 'questions.json')} and "
        f"run “rlsim answers {workbook}”, or choose File\u00a0▸ Homework\u00a0▸ Check my answer file."
    )


def _blanks(sheet: Worksheet, name: QuestionName, question: Question) -> Iterator[PageBlock]:
    labels = [entry.label for entry in question.entries]
    if name == "policy" and (sheet.problem.subject.has(Capability.MAP) or len(labels) > MAX_WORKED):
        yield _picture(blank_board(sheet.problem), 260)
    if earlier := len(question.earlier_sweeps):
        sweeps = [*(f"Sweep {k}" for k in range(1, earlier + 1)), f"Sweep {earlier + 1}: hand in"]
        rows = [(label, *[""] * len(sweeps)) for label in labels]
        yield from pages.table(("Asked", *sweeps), rows, blanks=range(1, len(sweeps) + 1))
    elif len(labels) <= MAX_WORKED:
        across = min(
            len(labels), 2 if len(labels) == 4 or name == "optimizer" or max(map(len, labels)) > 18 else _SLOTS_ACROSS
        )
        cells = [cell for label in labels for cell in (label, "")] + [""] * (-2 * len(labels) % (2 * across))
        rows = [tuple(cells[first : first + 2 * across]) for first in range(0, len(cells), 2 * across)]
        yield from pages.table(("Asked", "Answer") * across, rows, blanks=range(1, 2 * across, 2))


def _solution(sheet: Worksheet, name: QuestionName, question: Question) -> Iterator[PageBlock]:
    for sweep, table in enumerate(question.earlier_sweeps, 1):
        yield from (*pages.heading(f"Sweep {sweep}", 14), *_table(table))
    if question.earlier_sweeps:
        yield from pages.heading(f"Sweep {len(question.earlier_sweeps) + 1}, which is handed in", 14)
    if name == "policy":
        yield _picture(solved_board(sheet.problem), 320, "The optimal policy, with its values rounded")
    if len(question.entries) <= MAX_WORKED or name != "policy":
        yield from pages.table(("Asked", "Working", "Answer"), _rows(question.entries, sheet.assignment.tolerance))
    if question.ends_at:
        yield _picture(solved_board(sheet.problem, question.ends_at), 280, "The same, rounded")


def _rows(entries: Sequence[Entry], tolerance: float) -> list[tuple[str, str, str]]:
    def shown(answer: float | tuple[str, ...]) -> str:
        return shortened_list([*answer], _MAX_TIES) if isinstance(answer, tuple) else printed_number(answer, tolerance)

    return [(entry.label, "\n".join(entry.working), shown(entry.answer)) for entry in entries]


def _table(table: TextTable) -> list[PageBlock]:
    return pages.table(table.columns, table.rows)


def _picture(board: Board, tallest: float, caption: str = "") -> PageBlock:
    return pages.picture(board_figure(board, [caption] if caption else ()), tallest)
