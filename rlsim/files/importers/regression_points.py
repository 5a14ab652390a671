"""Data points for a regression landscape, from a table."""

from pathlib import Path

from rlsim.core.errors import InputError, error_location
from rlsim.files.tables.reader import read_delimited
from rlsim.optimization.landscapes.model import MAX_POINTS, RegressionData

_HEADINGS = {"x": ("input", "feature"), "y": ("target", "label", "output", "class")}


def read_points(path: str | Path) -> RegressionData:
    """The columns x and y. Targets that are all 0 or 1 are classes, for logistic regression."""
    with error_location(path):
        sheet = read_delimited(path)
        if sheet.text.count("\n") > 2 * MAX_POINTS:
            raise InputError(f"a landscape can have at most {MAX_POINTS:,} points. Keep a sample of the rows.")
        columns = sheet.columns(_HEADINGS)
        inputs, targets = columns.numbers("x", beside="y").tolist(), columns.numbers("y", beside="x").tolist()
        model = "logistic" if set(targets) == {0, 1} else "linear"
        return RegressionData.checked({"model": model, "points": list(zip(inputs, targets, strict=True))})
