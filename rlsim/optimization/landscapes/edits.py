"""Edits of a landscape, each of which returns a new one."""

from rlsim.core.errors import InputError
from rlsim.core.tuples import spliced
from rlsim.optimization.landscapes.model import Landscape, Point


def with_hill(landscape: Landscape, index: int, **keys: float) -> Landscape:
    """With some keys of one hill changed. It may have been undone in the middle of a drag."""
    changed = [hill.changed(**keys) for hill in landscape.hills[index : index + 1]]
    return landscape.changed(hills=spliced(landscape.hills, index, *changed))


def with_points(landscape: Landscape, index: int, *points: Point) -> Landscape:
    """With `points` spliced into the data. For logistic regression, each goes to the nearer class."""
    data = landscape.data
    if data is None:
        return landscape
    if data.model == "logistic":
        points = tuple((given, float(target > 0.5)) for given, target in points)
    if not (remaining := spliced(data.points, index, *points)):
        raise InputError("a regression needs at least one point. Add another before erasing this one.")
    return landscape.changed(data=data.changed(points=remaining))
