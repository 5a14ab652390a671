"""What a worksheet asks, the answer key that marks it, and the key's file with the class roster beside it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rlsim.core.model import FrozenModel, Knob
from rlsim.runs.options import Seed, TypedTransition

MAX_VARIANTS = 500
MAX_SWEEPS = 10
MAX_TRANSITIONS = 40

Values = dict[str, float]
ActionValues = dict[str, dict[str, float]]
AnswerTable = Values | ActionValues


class Assignment(FrozenModel):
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
    tolerance: Annotated[float, Knob("", (1e-4, 1), log=True)] = Field(
        default=0.01, gt=0, title="Tolerance", description="A number is right if it is within this of the key's."
    )
    seed: Seed = 0


class VariantAnswers(FrozenModel):
    """One variant's. A policy is marked against the exact answer of `world`, so that any tied action is right."""

    variant: int = Field(ge=0, description="0 where there are no variants.")
    world: dict[str, Any] = Field(description="As its own file holds it.")
    values: Values = Field(default={}, description="After the sweeps, for the states that are asked.")
    q: ActionValues = Field(default={}, description="After the transitions, for the entries that they update.")


class AnswerKey(FrozenModel):
    """All that is needed to mark an assignment, or to set it again."""

    format: Literal["rlsim-key"] = "rlsim-key"
    version: Literal[1] = 1
    assignment: Assignment
    world: dict[str, Any] = Field(description="The world that the variants were made from.")
    answers: tuple[VariantAnswers, ...] = Field(min_length=1, max_length=MAX_VARIANTS)


def flatten_table(table: AnswerTable) -> dict[tuple[str, ...], float]:
    """A table of V or of Q, keyed by `(state,)` or by `(state, action)`."""
    flat: dict[tuple[str, ...], float] = {}
    for state, row in table.items():
        flat |= {(state, action): row[action] for action in row} if isinstance(row, dict) else {(state,): row}
    return flat


def wrong_entries(given: AnswerTable, right: AnswerTable, tolerance: float) -> list[tuple[str, ...]]:
    """The entries of `right` that are not given, or not within the tolerance."""
    found = flatten_table(given)
    slack = tolerance * (1 + 1e-9)  # 0.51 − 0.5 rounds to slightly more than 0.01
    return [key for key, value in flatten_table(right).items() if key not in found or abs(found[key] - value) > slack]
