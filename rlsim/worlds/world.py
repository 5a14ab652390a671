"""What every kind of world has, and typed access to what a subject's capabilities promise."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, cast

from pydantic import AfterValidator, Field, JsonValue

from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel, Knob
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Capability, Subject
from rlsim.mdp.table import MDP
from rlsim.worlds.changes import TimedChanges, stage_of
from rlsim.worlds.judgements import MAX_JUDGEMENTS, Judgement
from rlsim.worlds.shaping import MAX_POTENTIAL, Shaping, ShapingText, shaped

Discount = Annotated[
    float,
    Field(ge=0, le=1, title="Discount", description="How much a reward counts when it comes one step later."),
    Knob("γ", (0, 1), main=True),
]
ShapingKey = Annotated[
    str,
    ShapingText(),
    Field(title="Reward shaping", description="Extra rewards for progress, as in potential:distance:1."),
]
_FeatureList = Annotated[tuple[Annotated[float, Field(ge=-1e50, le=1e50)], ...], Field(min_length=1)]


def _names_no_file(text: str) -> str:
    if re.search(r"\.py", text, re.IGNORECASE):
        raise ValueError(f"a world names only rlsim's own algorithms, not {text!r:.60}.")
    return text


class OpensWith(FrozenModel):
    """What the window suggests for a world. The algorithms and comparisons are checked in full when they are used."""

    algorithm: Annotated[str, AfterValidator(_names_no_file)] | None = Field(
        default=None, description="One of rlsim's own algorithms, as `-a` takes it."
    )
    policy: Literal["uniform", "optimal", "painted"] | None = Field(
        default=None, description="What prediction evaluates, and where policy iteration starts."
    )
    speed: float | None = Field(default=None, ge=1, le=100_000, description="The steps a second that Play takes.")
    behaviour: Literal["uniform", "optimal", "painted", "world"] | None = Field(
        default=None, description="What acts while that policy is evaluated off-policy."
    )
    curves: dict[str, JsonValue] | None = Field(
        default=None, description="The learning curves to compare, written as under `compare` in a lesson's scene."
    )
    boards: dict[str, JsonValue] | None = Field(
        default=None, description="The boards to show side by side, written in the same way."
    )


class WorldSpec(Subject):
    """The description of a world. Each kind of world adds its own keys, `faults` and `_build`."""

    capabilities: ClassVar[Capability] = (
        Capability.EPISODES | Capability.STATES | Capability.TABLE | Capability.EXACT_ANSWER | Capability.POLICY
    )

    gamma: Discount = 0.9
    policy: dict[str, str | dict[str, float]] = Field(
        default={}, description="The policy painted on this world, by state. It has no effect on the table."
    )
    behaviour: dict[str, str | dict[str, float]] = Field(
        default={}, description="A policy that can act while another is evaluated: `--behaviour world`."
    )
    features: dict[
        str,
        _FeatureList
        | Annotated[tuple[_FeatureList, ...], Field(min_length=1)]
        | Annotated[dict[str, _FeatureList], Field(min_length=1)],
    ] = Field(default={}, description="For `features=world`: each state's list, or a list for each of its actions.")
    shaping: Annotated[ShapingKey, Knob()] = ""
    potentials: dict[str, Annotated[float, Field(ge=-MAX_POTENTIAL, le=MAX_POTENTIAL)]] = Field(
        default={}, description="For `shaping=potential:world`: each state's Φ. A state that is left out has 0."
    )
    judgements: tuple[Judgement, ...] = Field(
        default=(), max_length=MAX_JUDGEMENTS, description="What people said of pairs of segments, for rlhf."
    )
    changes: TimedChanges = Field(default=(), description="Keys that change during a run, each at some step.")
    opens_with: OpensWith | None = Field(default=None, description="Its default algorithm and comparisons.")

    def compile(self) -> MDP:
        """The world's table, or an `InputError` with its faults."""
        if faults := self.faults():
            others = f" It has {count_phrase(len(faults) - 1, 'more fault')}." if len(faults) > 1 else ""
            raise InputError(faults[0].message + others)
        for stage, change in enumerate(self.changes, 1):
            for fault in stage_of(self, stage).faults():
                raise InputError(f"{change.title}: {fault.message}")
        return self._completed(self._build())

    def _completed(self, mdp: MDP) -> MDP:
        """The table with what every kind of world may add: typed features, and shaping."""
        mdp = replace(mdp, typed_features=self.features) if self.features else mdp
        with error_location("shaping"):
            return shaped(mdp, Shaping.parse(self.shaping), self.potentials) if self.shaping else mdp

    @abstractmethod
    def _build(self) -> MDP:
        """The table of a world that has no faults."""


def table_of(subject: Subject) -> MDP | None:
    """The compiled table of a subject that has `Capability.STATES`. An `InputError` names its faults."""
    return cast(WorldSpec, subject).compile() if subject.has(Capability.STATES) else None


def policy_of(subject: Subject) -> dict[str, str | dict[str, float]]:
    """The policy painted on a subject, by state. It is empty without `Capability.POLICY`."""
    return cast(WorldSpec, subject).policy if subject.has(Capability.POLICY) else {}


def behaviour_of(subject: Subject) -> dict[str, str | dict[str, float]]:
    """The behaviour policy in a subject's file, by state. It is empty without `Capability.POLICY`."""
    return cast(WorldSpec, subject).behaviour if subject.has(Capability.POLICY) else {}


def features_of(subject: Subject) -> Mapping[str, object]:
    """The features in a subject's file, by state. It has none without `Capability.TABLE`."""
    return cast(WorldSpec, subject).features if subject.has(Capability.TABLE) else {}


def judgements_of(subject: Subject) -> tuple[Judgement, ...]:
    """The preferences that people have given on a subject. It has none without `Capability.TABLE`."""
    return cast(WorldSpec, subject).judgements if subject.has(Capability.TABLE) else ()


def opens_with(subject: Subject) -> OpensWith:
    """The defaults that a subject's file holds. It has none without `Capability.EPISODES`."""
    return (cast(WorldSpec, subject).opens_with if subject.has(Capability.EPISODES) else None) or OpensWith()
