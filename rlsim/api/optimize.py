"""`rlsim.optimize`: the paths that optimizers take down a loss landscape."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import PerAlgorithmReport, TableData
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.progress import Breakpoints, ProgressCallback, RunLimit
from rlsim.core.subject import Capability, Subject
from rlsim.drawing.board import Board
from rlsim.files.formats.builtin_worlds import builtin_names
from rlsim.files.formats.world_file import subject_data
from rlsim.files.importers.regression_points import read_points
from rlsim.optimization.formulas.parser import CONSTANTS, VARIABLES
from rlsim.optimization.landscapes.descent import DescentPath
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.landscapes.regression import landscape_for_data
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.race.learning_rate_search import default_racers
from rlsim.runs.race.run import RaceRun
from rlsim.runs.setup import RunSetup

if TYPE_CHECKING:
    from rlsim.api.web_page import WebPage
    from rlsim.drawing.export.figure import Figure

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")


class Paths(PerAlgorithmReport[DescentPath]):
    """Each optimizer's path by its `-a` text, with `x`, `y` and `loss` by step; step 0 is the start.

    Where the landscape has pre-training, the paths from its best fit follow, as "`-a` text (pre-trained)".
    """

    def __init__(self, race: RaceRun) -> None:
        self._race, self.landscape = race, race.result.landscape
        texts = race.setup.options.algorithms
        suffixes = {False: "", True: " (pre-trained)"}
        self._entries = {texts[lane.racer] + suffixes[lane.pretrained]: lane.path for lane in race.result.lanes}

    @property
    def board(self) -> Board:
        """The finished race, for a painter."""
        return Board(self.landscape, snapshot=self._race.snapshot())

    @property
    def title(self) -> str:
        x, y = self._race.result.start
        return f"{self.landscape.name or self.landscape.formula} from ({x:g}, {y:g})"

    @property
    def notes(self) -> Sequence[str]:
        return [f"{text} {path.outcome}." for text, path in self.items() if path.ending]

    def table(self) -> TableData:
        rows = (
            (text, step, x, y, loss)
            for text, path in self.items()
            for step, (x, y, loss) in enumerate(np.column_stack([path.x, path.y, path.loss]).tolist())
        )
        return ("algorithm", "step", "x", "y", "loss"), rows

    def summary(self) -> TableData:
        rows = [(text, path.steps, path.x[-1], path.y[-1], path.loss[-1]) for text, path in self.items()]
        return ("algorithm", "steps", "x", "y", "loss"), rows

    def player(self) -> "WebPage":
        """A recording to step and scrub through, in Jupyter or Colab. It can also be saved as `.html`."""
        from rlsim.api.render import page_of

        return page_of(self)

    def figure(self) -> "Figure":
        from rlsim.drawing.export.figure import board_figure

        return board_figure(self.board)

    def data(self) -> dict[str, Any]:
        paths = {
            text: {"outcome": path.outcome, "diverged": path.diverged}
            | {"x": path.x.tolist(), "y": path.y.tolist(), "loss": path.loss.tolist()}
            for text, path in self.items()
        }
        return {"landscape": subject_data(self.landscape), "seed": self._race.setup.options.seed, "paths": paths}


@checked_call
def optimize(
    landscape: WorldLike,
    algorithms: str | Sequence[str] = (),
    *,
    start: Sequence[float] | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: ProgressCallback | None = None,
    **keys: Any,
) -> Paths:
    """Race optimizers such as `"adam:lr=0.1"` from one start. With none given, the landscape's own race is run.

    `landscape` is a built-in name, a landscape file, a table of points, or a formula in x and y. Keywords change its
    keys, as in `noise=0.5`.
    """
    given = {"start": start, "steps": steps}
    subject = _landscape(landscape).changed(**keys | {key: value for key, value in given.items() if value is not None})
    subject = subject.with_start_in_view()
    is_list = isinstance(algorithms, Iterable) and not isinstance(algorithms, str)
    texts = (list(algorithms) or default_racers(subject)) if is_list else [algorithms]
    race = RaceRun(RunSetup(CompiledWorld(subject), RunOptions.checked({"algorithms": texts, "seed": seed})), progress)
    if not np.isfinite(race.result.lanes[0].path.loss[0]):
        x, y = race.result.start
        raise InputError(f"start: the loss is undefined at ({x:g}, {y:g}). Start somewhere else.")
    race.advance(RunLimit(), Breakpoints())
    return Paths(race)


def _landscape(given: WorldLike) -> Landscape:
    subject = _named(given) if isinstance(given, str | Path) else load(given).subject
    if not subject.has(Capability.LOSS):
        listed = ", ".join(builtin_names("landscape"))
        raise InputError(f"optimizers need a landscape, not a {subject.kind}. Give a formula or one of {listed}.")
    return cast(Landscape, subject)


def _named(name: str | Path) -> Subject:
    if str(name).lower().endswith(_TABLES):
        return landscape_for_data(Landscape(name=Path(name).stem), read_points(name))
    if isinstance(name, Path) or name in builtin_names() or name.lower().endswith(".json"):
        return load(name).subject
    if re.fullmatch(r"[A-Za-z-]{4,}", name) and not set(name.split("-")) <= {"", *VARIABLES, *CONSTANTS}:
        raise InputError(f"there is no landscape {name!r:.60}. {did_you_mean(name, builtin_names('landscape'))}")
    return Landscape.checked({"formula": name})
