"""`rlsim.load`, and the `World` that it returns."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import Drawable
from rlsim.core.errors import InputError, error_location
from rlsim.core.names import name_of
from rlsim.core.subject import Capability, Subject
from rlsim.files.formats.world_file import subject_data, world_text
from rlsim.files.importers.open_subject import open_subject, open_text
from rlsim.files.importers.python_objects import frame_text, is_frame, open_object
from rlsim.files.importers.reading import Reading
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.outside.model import environment_of

if TYPE_CHECKING:
    from rlsim.drawing.export.figure import Figure

_LONGEST_SHOWN = 300


class World(Drawable):
    """A world or a landscape, made by `load`. It never changes, so its table and exact answer are computed once."""

    file_format = "world"

    def __init__(self, subject: Subject, origin: str = "", note: str | Callable[[Any], str] = "") -> None:
        self.subject = subject
        self.origin = origin  # the name or path that it was loaded by
        self.name = subject.name or Path(origin).name or subject.kind
        self._note = note  # a text, or what writes one about the subject
        self._problem = CompiledWorld(subject)

    @property
    def note(self) -> str:
        """How it was interpreted, if it was imported from another format. This allows for keys that were changed."""
        return self._note(self.subject) if callable(self._note) else self._note

    @property
    def states(self) -> list[str]:
        """Every state's name, in the order of the rows of all arrays."""
        return list(self.problem().mdp.numbering.states)

    @property
    def actions(self) -> list[str]:
        """Every action's name, in the order of the columns of all arrays. A state may offer only some."""
        problem = self.problem()
        return list(problem.simulator.action_names if problem.simulator else problem.mdp.numbering.actions)

    @property
    def gamma(self) -> float:
        return self.problem().dynamics.gamma

    def changed(self, /, **keys: Any) -> "World":
        """A copy with other values for some keys of its file, as in `changed(gamma=0.5)`."""
        if (start := keys.get("start")) is not None and self.subject.has(Capability.TABLE):
            keys["start"] = {name_of(key): start[key] for key in start} if isinstance(start, dict) else name_of(start)
        with error_location(self.origin):
            return World(self.subject.changed(**keys), self.origin, self._note) if keys else self

    def problem(self, seed: int = 0) -> CompiledWorld:
        """The compiled world. Its faults are raised here, with the name of its file."""
        if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
            raise InputError(f"seed: should be a whole number, at least 0 and under 2^63, not {seed!r:.60}.")
        with error_location(self.origin):
            problem = self._problem = self._problem.with_seed(int(seed))
            problem.dynamics  # noqa: B018 - compiles it
        return problem

    def table(self, seed: int = 0) -> MDP:
        """The compiled table, for what needs the probability of every outcome."""
        problem = self.problem(seed)
        with error_location(self.origin):
            problem.mdp.require_outcomes()
        return problem.mdp

    def arrays(self, seed: int = 0) -> dict[str, np.ndarray]:
        """`P[action, state, next state]` and `R[state, action]` as mdptoolbox takes them, and what they stand for."""
        from rlsim.files.importers.mdptoolbox import toolbox_arrays

        mdp = self.table(seed)
        with error_location(self.origin):
            return toolbox_arrays(mdp)

    def data(self) -> dict[str, Any]:
        """What its world file holds."""
        return subject_data(self.subject)

    @classmethod
    def formats(cls) -> dict[str, Callable[[Self], str | bytes]]:
        from rlsim.files.importers.mdptoolbox import npz_bytes

        return {
            ".json": lambda world: world_text(world.subject),
            ".npz": lambda world: npz_bytes(world.arrays()),
            **super().formats(),
        }

    def figure(self) -> "Figure":
        """The world without values or arrows. The result of `solve` draws those."""
        from rlsim.drawing.export.figure import board_figure
        from rlsim.drawing.offscreen_board import blank_board

        return board_figure(blank_board(self._problem))

    def __repr__(self) -> str:
        return f"<World: {self.name}, {'an' if self.subject.kind[0] in 'aeiou' else 'a'} {self.subject.kind}>"

    def _repr_html_(self) -> str:
        data = {"gamma": self.gamma} if environment_of(self.subject) else self.data()
        rows = [(key, _shortened(data[key])) for key in data if key not in ("format", "version", "name")]
        return self._html(self.name, (("key", "value"), rows), [self.note] if self.note else [])


WorldLike = World | Subject | str | Path | dict[Any, Any] | Any  # see `load` for the other objects


@checked_call
def load(
    world: WorldLike,
    /,
    *,
    symbols: Mapping[Any, str | float] | None = None,
    columns: Sequence[str] | None = None,
    estimate: bool = False,
    **keys: Any,
) -> World:
    """A world from a built-in name, a file or `"gymnasium:ID"`. Keywords change its keys: `gamma=0.9`.

    It also takes a Gymnasium environment or its `P`, a pair of arrays `(P, R)` as mdptoolbox has them, a DataFrame of
    transitions, and a world file's data.

    `symbols` says what a drawn map's symbols mean, as in `{"F": "goal"}`. `columns` names a table's columns in order,
    and `estimate` says that its rows are logged steps.
    """
    reading = Reading.checked({"symbols": symbols or {}, "columns": columns or (), "estimate": estimate})
    if isinstance(world, str | Path):
        opened = open_subject(world, reading)
        world = World(opened.subject, str(world), opened.describe or opened.note)
    elif is_frame(world):
        opened = open_text(frame_text(world, headings=not reading.columns), reading)
        world = World(opened.subject, "", opened.describe or opened.note)
    elif reading.is_given:
        raise InputError("symbols, columns and estimate say how to read a map or a table. Give its path.")
    elif isinstance(world, Subject):
        world = World(world)
    elif not isinstance(world, World):
        opened = open_object(world)
        world = World(opened.subject, "", opened.describe or opened.note)
    return world.changed(**keys)


def _shortened(value: Any) -> str:
    text = "\n".join(map(str, value[:_LONGEST_SHOWN])) if isinstance(value, list) else str(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"
