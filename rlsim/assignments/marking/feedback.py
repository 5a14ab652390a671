"""A page of feedback for each student, as HTML that stands alone."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from rlsim.assignments.assignment import Answer
from rlsim.assignments.marking.gradebook import MarkedWork
from rlsim.assignments.marking.marker import MarkedEntry, MarkedQuestion
from rlsim.assignments.questions.catalogue import QUESTIONS
from rlsim.assignments.questions.question import digits_for
from rlsim.core.explanation import format_number

_MAX_EXPLAINED = 40  # wrong entries in one question
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1d2330; background: #fff; max-width: 46em; margin: 2em auto;
       padding: 0 1em }
h1 { font-size: 1.5em; margin-bottom: 0 }
h2 { font-size: 1.1em; margin: 1.6em 0 0.4em; padding-bottom: 0.2em; border-bottom: 1px solid #d5d9e0 }
h2 span { float: right; font-weight: normal }
p { margin: 0.25em 0 }
.score { font-size: 1.25em; margin: 0.3em 0 }
.entry { margin: 0.9em 0; page-break-inside: avoid }
.mistake { color: #9a3d00 }
.working { margin: 0.3em 0; padding: 0.4em 0.8em; background: #f3f5f8; font-size: 0.88em; white-space: pre-wrap }
.small { color: #5a6272; font-size: 0.88em }
"""


def feedback_pages(works: Sequence[MarkedWork], title: str, tolerance: float) -> Iterator[tuple[str, str]]:
    """The name and the text of a page for each student who handed something in."""
    taken: set[str] = set()
    for work in works:
        if work.grade.student and work.grade.file:
            stem = name = re.sub(r"[^\w\u0300-\u0dff]+", "-", work.grade.student).strip("-")[:60] or "student"
            copies = 1
            while name.casefold() in taken:
                name = f"{stem}-{(copies := copies + 1)}"
            taken.add(name.casefold())
            yield f"{name}-feedback.html", _page(work, title, tolerance)


def _page(work: MarkedWork, title: str, tolerance: float) -> str:
    grade = work.grade
    heading = escape(f"{title}, variant {grade.variant}" if grade.variant else title)
    parts = [
        f"<h1>{heading}</h1>",
        f'<p class="score">{escape(grade.student)}: <b>{grade.score} of {grade.out_of}</b></p>',
    ]
    parts.append(_paragraph(f"Marked from {grade.file}. A number is right if it is within {tolerance:g}.", "small"))
    if grade.status == "double":
        parts.append(_paragraph("You handed in more than once, and the latest answers were marked.", "small"))
    if grade.error:
        parts.append(_paragraph(f"Not all of your file could be marked: {grade.error}", "mistake"))
    for number, (name, question) in enumerate(work.questions.items(), 1):
        share = f"{question.score} of {len(question.scored)}"
        parts += [f"<h2>{number}. {QUESTIONS[name].title} <span>{share}</span></h2>", *_question(question, tolerance)]
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{heading}</title>'
    return "\n".join(['<!doctype html>\n<html lang="en">', head, f"<style>{_STYLE}</style>", *parts, "</html>\n"])


def _question(question: MarkedQuestion, tolerance: float) -> list[str]:
    wrong = [each for each in question.entries if not each.right]
    parts = [_entry(each, digits_for(tolerance)) for each in wrong[:_MAX_EXPLAINED]]
    if others := [f"{each.entry.label}: {_shown(each.entry.answer, 6)}" for each in wrong[_MAX_EXPLAINED:]]:
        parts.append(_paragraph(f"The other right answers are {'; '.join(others)}."))
    return parts or [_paragraph("All right.")]


def _entry(marked: MarkedEntry, digits: int) -> str:
    entry, given = marked.entry, marked.given
    if isinstance(given, str):
        yours = f"You wrote “{given}”, which could not be read as {'an action' if entry.actions else 'a number'}."
    else:
        yours = "You gave no answer." if given is None else f"You gave {_shown(given, digits + 2)}."
    parts = [f"<p><b>{escape(entry.label)}</b> is <b>{escape(_shown(entry.answer, digits))}</b>. {escape(yours)}</p>"]
    if marked.mistake:
        parts.append(_paragraph(f"That is what you get with {marked.mistake}.", "mistake"))
    if entry.working:
        parts.append(_paragraph("\n".join(entry.working), "working"))
    return f'<div class="entry">{"".join(parts)}</div>'


def _shown(answer: Answer, digits: int) -> str:
    return " or ".join(answer) if isinstance(answer, tuple) else format_number(answer, digits)


def _paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'
