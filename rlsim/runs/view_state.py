"""The settings of a view. They are plain data, so that a scene can store them."""

from enum import StrEnum

from pydantic import Field

from rlsim.core.model import FrozenModel


class BoardLayer(StrEnum):
    VALUES = "values"
    Q = "q"
    VISITS = "visits"
    EXACT = "exact"
    ERROR = "error"
    POLICY = "policy"  # the painted one


LAYER_TITLES = {
    BoardLayer.VALUES: "Values",
    BoardLayer.Q: "Q-values",
    BoardLayer.VISITS: "Visits",
    BoardLayer.EXACT: "Exact answer",
    BoardLayer.ERROR: "Error",
    BoardLayer.POLICY: "My policy",
}


class Hideable(StrEnum):
    """What a teacher can hide. No colour, tooltip or plot may then give it away."""

    VALUES = "values"
    ARROWS = "arrows"
    MODEL = "model"
    MEANS = "means"
    EXACT = "exact"


HIDING_MODEL = frozenset({Hideable.MODEL, Hideable.MEANS})
HIDING_EXACT = HIDING_MODEL | {Hideable.EXACT}  # the exact answer gives the model and the true means away


class SweepBeside(StrEnum):
    """What stands beside a planner's values."""

    NOTHING = "nothing"
    PREVIOUS = "previous"  # the values that the sweep began with
    GREEDY = "greedy"  # the policy that is greedy in them


class ViewState(FrozenModel):
    layer: BoardLayer = BoardLayer.VALUES
    answer_first: bool = True  # until a run begins, show the exact answer in place of its initial values
    sweep_beside: SweepBeside = SweepBeside.NOTHING
    form: str = ""  # one of the painter's forms, such as "surface"; empty for its usual one
    hidden: frozenset[Hideable] = frozenset()
    revealed: tuple[str, ...] = ()  # states where nothing is hidden, in the order that they were revealed
    steps_left: int | None = Field(default=None, ge=1)  # exact values are shown for this finite horizon
    camera: dict[str, float] = {}  # noqa: RUF012 - zoom, pan or rotation, under names that the painter chooses
    trajectories: int = Field(default=0, ge=0, le=100)  # how many episodes of the policy to draw on a map
    selected_algorithm: int = Field(default=0, ge=0)  # which one is in focus, where several run at once
