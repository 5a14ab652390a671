"""Data points for a regression landscape, from a table."""

from pathlib import Path

from rlsim.core.errors import InputError, located
from rlsim.files.tables import read_sheet
from rlsim.optimization.landscape import MOST_POINTS, Data

_HEADINGS = {"x": ("input", "feature"), "y": ("target", "label", "output", "class")}


def read_points(path: str | Path) -> Data:
    """The columns x and y. Targets that are all 0 or 1 are classes, for logistic regression."""
    with located(path):
        sheet = read_sheet(path)
        if sheet.text.count("\n") > 2 * MOST_POINTS:
            raise InputError(f"a landscape can have at most {MOST_POINTS:,} points. Keep a sample of the rows.")
        columns = sheet.columns(_HEADINGS)
        inputs, targets = columns.numbers("x", beside="y").tolist(), columns.numbers("y", beside="x").tolist()
        model = "logistic" if set(targets) == {0, 1} else "linear"
        return Data.checked({"model": model, "points": list(zip(inputs, targets, strict=True))})
