"""What a worksheet asks, and the answer key that marks it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from rlsim.core.errors import did_you_mean
from rlsim.core.model import FrozenModel, Knob
from rlsim.runs.options import Seed, TypedTransition

MAX_VARIANTS = 500
MAX_SWEEPS = 10
MAX_TRANSITIONS = 40

QuestionName = Literal["values", "q", "policy", "td", "mc", "policy-iteration", "return", "optimizer", "linear"]
QUESTION_NAMES: tuple[QuestionName, ...] = get_args(QuestionName)

Values = dict[str, float]
ActionValues = dict[str, dict[str, float]]

# The settings that each question uses.
_USED_BY = {
    "values": ("sweeps", "sweep", "planner"),
    "q": ("transitions", "learner", "alpha"),
    "td": ("episodes", "alpha"),
    "mc": ("episodes",),
    "optimizer": ("optimizer", "optimizer_steps"),
    "linear": ("alpha",),
}


class Assignment(FrozenModel):
    questions: tuple[QuestionName, ...] | None = Field(
        default=None, description="In the order of the sheet. By default, those that suit the world."
    )
    title: str = Field(default="", max_length=200)
    variants: Annotated[int, Knob("", (0, 60), main=True)] = Field(
        default=0,
        ge=0,
        le=MAX_VARIANTS,
        title="Variants",
        description="How many worlds to make from this one, with other layouts and rewards. With 0, all get this one.",
    )
    sweeps: Annotated[int, Knob("k", (0, MAX_SWEEPS), main=True)] = Field(
        default=2,
        ge=0,
        le=MAX_SWEEPS,
        title="Sweeps",
        description="Ask for the values after this many sweeps. With 0, that question is left out.",
    )
    sweep: Annotated[Literal["synchronous", "in-place"], Knob(main=True)] = Field(
        default="synchronous", title="Sweep", description="Read the last sweep's values, or use each new one at once."
    )
    planner: Annotated[Literal["value-iteration", "policy-evaluation"], Knob()] = Field(
        default="value-iteration",
        title="Planner",
        description="Policy evaluation takes the painted policy, and acts at random where none is painted.",
    )
    order: tuple[str, ...] = Field(default=(), description="The states that a sweep takes first, in this order.")
    values: Values = Field(default={}, description="What the sweeps start from. The others start at 0.")
    transitions: Annotated[int, Knob("", (0, 12), main=True)] = Field(
        default=4,
        ge=0,
        le=MAX_TRANSITIONS,
        title="Transitions",
        description="Ask for Q after this many, drawn from the seed, unless some are typed. With 0, none is drawn.",
    )
    learner: Annotated[Literal["q-learning", "sarsa"], Knob()] = Field(
        default="q-learning", title="Learner", description="The rule that updates Q after each transition."
    )
    alpha: Annotated[float, Knob("α", (0.05, 1))] = Field(
        default=0.5, gt=0, le=1, title="Step size", description="How far each update moves Q toward its target."
    )
    experience: tuple[TypedTransition, ...] = Field(
        default=(), description="Typed transitions, in place of drawn ones."
    )
    q: ActionValues = Field(default={}, description="What Q starts from. The others start at 0.")
    episodes: Annotated[int, Knob("", (1, 6))] = Field(
        default=3, ge=1, le=10, title="Episodes", description="How many are drawn for TD(0) and for Monte Carlo."
    )
    optimizer: Annotated[str, Knob()] = Field(
        default="momentum", title="Optimizer", description="Its name, with any parameters: adam, or sgd:lr=0.05."
    )
    optimizer_steps: Annotated[int, Knob("", (1, 5))] = Field(
        default=3, ge=1, le=10, title="Optimizer steps", description="Ask for both parameters after each of these."
    )
    tolerance: Annotated[float, Knob("", (1e-4, 1), log=True)] = Field(
        default=0.01, gt=0, title="Tolerance", description="A number is right if it is within this of the key's."
    )
    seed: Seed = 0

    @field_validator("questions", mode="before")
    @classmethod
    def _known_names(cls, given: Any) -> Any:
        """The names may come as a list, or as one text with commas between them."""
        if not isinstance(given, str | list | tuple):
            return given
        names = [str(name).strip().lower() for name in (given.split(",") if isinstance(given, str) else given)]
        for name in filter(None, names):
            if name not in QUESTION_NAMES:
                raise ValueError(f"there is no question {name!r:.40}. {did_you_mean(name, QUESTION_NAMES)}")
        return tuple(dict.fromkeys(filter(None, names)))

    def idle_knobs(self) -> Mapping[str, str]:
        used = {knob for name in self.questions or () for knob in _USED_BY.get(name, ())}
        return {knob: f"{name} is asked" for name, knobs in _USED_BY.items() for knob in knobs if knob not in used}


class Slot(FrozenModel):
    """A place for one answer, which is worth one mark."""

    path: tuple[str, ...] = Field(min_length=1, description="Its keys in the answer file, under the question's name.")
    label: str = Field(description="Its name on the worksheet and in the spreadsheet, such as V(2,0).")
    actions: tuple[str, ...] = Field(default=(), description="What the answer is chosen from. With none, a number.")


class Entry(Slot):
    """A slot with its right answer."""

    answer: float | tuple[str, ...] = Field(description="A number, or the actions that are right.")
    working: tuple[str, ...] = ()
    mistakes: dict[str, float | tuple[str, ...]] = Field(default={}, description="What each usual mistake gives.")


Answer = float | tuple[str, ...]  # a number, or the actions that were chosen


def matches(given: Answer, right: Answer, tolerance: float) -> bool:
    """Whether a number is within the tolerance of another, or all of some actions are among others."""
    if isinstance(given, tuple) or isinstance(right, tuple):
        return isinstance(given, tuple) and isinstance(right, tuple) and set(given) <= set(right)
    return abs(given - right) <= tolerance * (1 + 1e-9)  # 0.51 − 0.5 rounds to slightly more than 0.01


class VariantAnswers(FrozenModel):
    """One variant's answers. Those about the optimal policy are not stored, as they follow from `world`."""

    variant: int = Field(ge=0, description="0 where there are no variants.")
    world: dict[str, Any] = Field(description="As its own file holds it.")
    values: Values = Field(default={}, description="After the sweeps, for the states that are asked.")
    q: ActionValues = Field(default={}, description="After the transitions, for the entries that they update.")
    entries: dict[QuestionName, tuple[Entry, ...]] = Field(default={}, description="With their working, by question.")


class AnswerKey(FrozenModel):
    """All that is needed to mark an assignment, or to set it again."""

    format: Literal["rlsim-key"] = "rlsim-key"
    version: Literal[2] = 2
    assignment: Assignment
    world: dict[str, Any] = Field(description="The world that the variants were made from.")
    answers: tuple[VariantAnswers, ...] = Field(min_length=1, max_length=MAX_VARIANTS)


class QuestionList(FrozenModel):
    """What one variant asks, without the answers. Students check their files against it."""

    format: Literal["rlsim-questions"] = "rlsim-questions"
    version: Literal[1] = 1
    variant: int = Field(ge=0)
    sweeps: int = Field(ge=0)
    algorithms: dict[str, QuestionName] = Field(description="The question that an exported run of each answers.")
    slots: dict[QuestionName, tuple[Slot, ...]]
    world: dict[str, Any]
