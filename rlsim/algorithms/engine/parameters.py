"""The parameters that learners share."""

from typing import Annotated, Literal

from pydantic import Field

from rlsim.core.model import FrozenModel, Knob
from rlsim.numerics.schedules import Scheduled

MAX_STORED_STEPS = 5_000_000  # of one episode

StepSize = Annotated[
    float | str,
    Scheduled(most=1, by_visits=True),
    Field(title="Step size", description="How far an estimate moves toward its target. `average` is 1/n."),
    Knob("α", (0.001, 1), log=True, main=True),
]
_Exploration = Annotated[
    float | str,
    Field(title="Exploration", description="The chance of picking any action at random instead of a best one."),
    Knob("ε", (0, 1), main=True),
]
Epsilon = Annotated[_Exploration, Scheduled(most=1)]
TabularEpsilon = Annotated[_Exploration, Scheduled(most=1, by_state_visits=True)]
Initial = Annotated[
    float,
    Field(ge=-1e50, le=1e50, title="Initial value", description="What estimates start at. A high one is optimistic."),
    Knob("", (-10, 10)),
]
Lambda = Annotated[
    float,
    Field(
        alias="lambda", ge=0, le=1, title="Trace decay", description="How far back an error is shared. 0 is one step."
    ),
    Knob("λ", (0, 1), main=True),
]
TraceKind = Annotated[
    Literal["accumulating", "replacing"],
    Field(title="Traces", description="Whether another visit adds 1 to a trace, or sets it to 1."),
    Knob(),
]
Visits = Annotated[
    Literal["first", "every"],
    Field(title="Visits", description="Learn from only the first visit in each episode, or from every one."),
    Knob(main=True),
]
EpisodeLimit = Annotated[
    int,
    Field(
        ge=0,
        le=MAX_STORED_STEPS,
        title="Episode limit",
        description="Episodes are cut after this many steps, unless the run sets its longest episode.",
    ),
    Knob("", (0, 1000), zero="usual"),
]
Baseline = Annotated[
    bool,
    Field(title="Baseline", description="Judge a result against what is usual there, which lowers the noise."),
    Knob(main=True),
]


class LearningParameters(FrozenModel):
    alpha: StepSize = 0.1
    initial: Initial = 0


class ExplorationParameters(LearningParameters):
    epsilon: TabularEpsilon = 0.1
    exploration: Annotated[Literal["epsilon-greedy", "softmax"], Knob()] = Field(
        default="epsilon-greedy",
        title="Explore by",
        description="ε-greedy explores blindly; softmax favours actions with a high Q.",
    )
    temperature: Annotated[float | str, Scheduled(), Knob("τ", (0.01, 10), log=True, main=True)] = Field(
        default=1.0, title="Temperature", description="For softmax: near 0 it is greedy, and when high it is uniform."
    )

    def idle_knobs(self) -> dict[str, str]:
        if self.exploration == "softmax":
            return {"epsilon": "exploration=epsilon-greedy"}
        return {"temperature": "exploration=softmax"}
