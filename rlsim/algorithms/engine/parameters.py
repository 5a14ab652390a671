"""The parameters that learners share."""

from typing import Annotated, Literal

from pydantic import Field

from rlsim.core.model import FrozenModel, Knob
from rlsim.numerics.schedules import Scheduled

StepSize = Annotated[
    float | str,
    Scheduled(most=1, by_visits=True),
    Field(title="Step size", description="How far an estimate moves toward its target. `average` is 1/n."),
    Knob("α", (0.001, 1), log=True, main=True),
]
Epsilon = Annotated[
    float | str,
    Scheduled(most=1),
    Field(title="Exploration", description="The chance of picking any action at random instead of a best one."),
    Knob("ε", (0, 1), main=True),
]
Initial = Annotated[
    float,
    Field(ge=-1e50, le=1e50, title="Initial value", description="What estimates start at. A high one is optimistic."),
    Knob("", (-10, 10)),
]


class LearningParameters(FrozenModel):
    alpha: StepSize = 0.1
    initial: Initial = 0


class ExplorationParameters(LearningParameters):
    epsilon: Epsilon = 0.1
    exploration: Annotated[
        Literal["epsilon-greedy", "softmax"],
        Field(title="Explore by", description="ε-greedy explores blindly; softmax favours actions with a high Q."),
        Knob(),
    ] = "epsilon-greedy"
    temperature: Annotated[
        float | str,
        Scheduled(),
        Field(title="Temperature", description="For softmax: near 0 it is greedy, and when high it is uniform."),
        Knob("τ", (0.01, 10), log=True, main=True),
    ] = 1.0

    def idle_knobs(self) -> dict[str, str]:
        if self.exploration == "softmax":
            return {"epsilon": "exploration=epsilon-greedy"}
        return {"temperature": "exploration=softmax"}
