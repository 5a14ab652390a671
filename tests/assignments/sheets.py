"""Worksheets for tests, and their answers as plain dicts."""

from rlsim.assignments.assignment import Assignment
from rlsim.assignments.variants import solve_variants
from rlsim.files.formats.builtin_worlds import builtin


def variants(world, **settings):
    return list(solve_variants(builtin(world) if isinstance(world, str) else world, Assignment.checked(settings)))


def answers(sheet, question, mistake=None):
    """By state, or by a tuple where the path is longer. With `mistake`, what the one that holds those words gives."""

    def value(entry):
        return next(each for name, each in entry.mistakes.items() if mistake in name) if mistake else entry.answer

    return {e.path[0] if len(e.path) == 1 else e.path: value(e) for e in sheet.questions[question].entries}
