"""A lesson is a list of scenes, and a scene is everything on screen. Both are plain data."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from rlsim.core.model import FrozenModel
from rlsim.lessons.poll import Poll
from rlsim.runs.compare.spec import ComparisonSpec
from rlsim.runs.options import RunOptions, SavedRun
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState

MAX_SCENES = 500
MAX_PINNED = 3

Title = Annotated[str, Field(max_length=200)]
Prose = Annotated[str, Field(max_length=2000, description="Plain text, with LaTeX between dollar signs.")]
Count = Annotated[int, Field(ge=0, lt=2**61)]


class SceneControl(StrEnum):
    """What a scene can offer while it is presented. At other times the whole window is there."""

    TRANSPORT = "transport"
    SPEED = "speed"
    TIMELINE = "timeline"
    LAYERS = "layers"
    DETAILS = "details"
    DETAILS_BESIDE = "details-beside"  # rather than under the canvas
    PALETTE = "palette"
    ALGORITHM = "algorithm"
    PSEUDOCODE = "pseudocode"
    CURVE = "curve"


DEFAULT_CONTROLS = SceneControl.TRANSPORT, SceneControl.LAYERS, SceneControl.DETAILS_BESIDE


class SavedBoard(FrozenModel):
    """One board: a world, a run on it, and how far that has got."""

    world: str | dict[str, Any] = Field(description="A built-in's name, or what a world file holds. Never a path.")
    changes: dict[str, Any] = Field(default={}, alias="set", description="Keys of the world to change, as by --set.")
    options: RunOptions
    run: SavedRun | None = None

    def with_algorithms(self, rewrite: Callable[[str], str]) -> Self:
        """A copy with the text of each algorithm that it can run rewritten."""
        return self.changed(options=self.options.changed(algorithms=tuple(map(rewrite, self.options.algorithms))))


class ClickerStep(FrozenModel):
    """What one press of the clicker does. A scene's last also shows all that is hidden, and the answer to its poll."""

    text: Prose = ""
    show: tuple[Hideable, ...] = Field(default=(), description="No longer hidden anywhere.")
    state: str | None = Field(default=None, description="A state where nothing is hidden any more.")
    layer: BoardLayer | None = None
    changes: dict[str, Any] = Field(default={}, alias="set", description="World keys or parameters to change.")
    run_to: dict[Literal["ticks", "steps", "episodes", "sweeps", "phases"], Count] = Field(default={}, max_length=1)
    panel: Title = Field(default="", description="The id of the tab under the canvas to turn to.")
    page: Title = Field(default="", description="The id of the page of human feedback to turn to.")
    compare: ComparisonSpec | None = Field(default=None, description="A comparison to turn to.")

    def seen(self, view: ViewState, last: bool) -> ViewState:
        """The view after this reveal."""
        if last:
            return view.changed(layer=self.layer or view.layer, hidden=frozenset(), revealed=())
        revealed = view.revealed if self.state in (None, *view.revealed) else (*view.revealed, self.state)
        return view.changed(layer=self.layer or view.layer, hidden=view.hidden - set(self.show), revealed=revealed)


class Scene(SavedBoard):
    title: Title = ""
    chapter: Title = Field(default="", description="Scenes with the same chapter are listed together.")
    text: Prose = ""
    question: Prose = ""
    view: ViewState = Field(default_factory=ViewState)
    selected: str | None = None
    predicting: bool = Field(default=False, description="The last update's result is held back.")
    pinned: tuple[SavedBoard, ...] = Field(default=(), max_length=MAX_PINNED)
    exact_beside: bool = False
    compare: ComparisonSpec | None = Field(
        default=None, description="A comparison or side-by-side boards, shown instead."
    )
    panel: Title = Field(default="", description="The id of the tab under the canvas, such as this-update or state.")
    page: Title = Field(default="", description="The page of human feedback: corpus, judge, rewards or world.")
    curve: Title = Field(default="", description="The metric of the first plot, such as rms-error.")
    controls: tuple[SceneControl, ...] = DEFAULT_CONTROLS
    sliders: tuple[Title, ...] = Field(default=(), max_length=20, description="Keys and parameters offered as sliders.")
    poll: Poll | None = None
    reveals: tuple[ClickerStep, ...] = Field(default=(), max_length=200)

    @property
    def algorithms(self) -> list[str]:
        """The text of every algorithm that the scene can run."""
        comparisons = filter(None, [self.compare, *(reveal.compare for reveal in self.reveals)])
        of_boards = [text for board in (self, *self.pinned) for text in board.options.algorithms]
        return of_boards + [text for comparison in comparisons for text in comparison.algorithms]

    def with_algorithms(self, rewrite: Callable[[str], str]) -> Self:
        def rewritten(spec: ComparisonSpec | None) -> ComparisonSpec | None:
            return spec and spec.with_algorithms(rewrite)

        pinned = [pin.with_algorithms(rewrite) for pin in self.pinned]
        reveals = [reveal.changed(compare=rewritten(reveal.compare)) for reveal in self.reveals]
        return super().with_algorithms(rewrite).changed(pinned=pinned, reveals=reveals, compare=rewritten(self.compare))

    @property
    def opening_view(self) -> ViewState:
        """The view that the scene opens with, which also hides whatever would answer its poll."""
        return self.view.changed(hidden=self.view.hidden | self.poll.secrets) if self.poll else self.view

    @property
    def clicks(self) -> tuple[ClickerStep, ...]:
        """The scene's reveals. There is at least one if the scene hides anything."""
        holds_back = self.view.hidden or self.poll or self.predicting
        return self.reveals or ((ClickerStep(),) if holds_back else ())

    @property
    def answer(self) -> str:
        """The text of all the scene's reveals."""
        return " ".join(reveal.text for reveal in self.reveals if reveal.text)


class DamagedScene(FrozenModel):
    """A scene that could not be read. Its data is kept as it was, to be written back."""

    data: Any
    problem: str
    chapter: ClassVar[str] = ""

    @property
    def title(self) -> str:
        title = self.data.get("title") if isinstance(self.data, dict) else None
        return title[:200] if isinstance(title, str) else "Damaged scene"


def chapters(scenes: Sequence[Scene | DamagedScene]) -> dict[str, list[int]]:
    """The places of each chapter's scenes, in the order in which the chapters begin. Those in none are under ""."""
    places: dict[str, list[int]] = {}
    for place, scene in enumerate(scenes):
        places.setdefault(scene.chapter, []).append(place)
    return places


class Lesson(FrozenModel):
    format: Literal["rlsim-lesson"] = "rlsim-lesson"
    version: Literal[2] = 2
    title: Title = ""
    scenes: tuple[Scene | SkipJsonSchema[DamagedScene], ...] = Field(default=(), max_length=MAX_SCENES)

    @property
    def problems(self) -> list[str]:
        return [scene.problem for scene in self.scenes if isinstance(scene, DamagedScene)]
