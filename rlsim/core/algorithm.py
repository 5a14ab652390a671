"""What every algorithm says about itself, and one algorithm with its parameters chosen."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from string import Template
from typing import Any, Literal, TypeVar

from rlsim.core.backup_diagram import BackupTree, parse_backup
from rlsim.core.explanation import format_number
from rlsim.core.model import FrozenModel
from rlsim.core.progress import RunCounts
from rlsim.core.subject import Capability

LengthUnit = Literal["episodes", "steps", "sweeps"]
# Text that follows the settings: `$name` stands for a parameter's value, and a function is given the parameters.
SettingsText = str | Callable[[Any], str]
Kind = TypeVar("Kind", bound="Algorithm")


@dataclass(frozen=True, kw_only=True, eq=False)
class Algorithm:
    """The description of an algorithm, from which its form, its command line and its line in `rlsim list` are made."""

    name: str
    title: str
    family: str
    summary: str
    parameters: type[FrozenModel]
    pseudocode: tuple[SettingsText, ...]  # two leading spaces for each level; an empty line is not shown
    backup: SettingsText = ""  # its backup diagram, as `rlsim.core.backup_diagram` describes
    needs: Capability = Capability.EPISODES  # what a subject must have for it to run
    why_unfit: str = ""  # what to say of a subject that lacks it, if more than that
    from_experience: bool = False  # it learns from steps in the episode loop, for as long as it is run
    unit: LengthUnit = "episodes"  # what a run's length is counted in
    step_name: str = "step"  # what one of its steps is called on an axis
    true_scale: bool = True  # its values are in the units of the world's rewards, so they have an error
    differential: bool = False  # its values are relative to the average reward, and have no discount
    phases: tuple[str, ...] = ()  # parts that can be run one at a time, such as Evaluate and Improve
    predicts: bool = False  # it finds the values of a given policy, not a best policy
    takes_policy: bool = False  # it uses the given policy, to evaluate or to start from
    policy_title: str = "Policy"  # what the given policy is to it, such as a reference policy
    regularized: bool = False  # it maximises reward − β·log(π / reference), where β is its parameter `kl`
    takes_behaviour: bool = False  # it can evaluate that policy while another one acts
    exactly_repeatable: bool = True  # the same seed gives the same numbers on every processor
    # The present values of parameters that it changes itself, from its parameters, scheduled values and counts.
    annealed: Callable[[Any, dict[str, float], RunCounts], dict[str, float]] = lambda settings, values, counts: {}
    shortest_slice: float = 0  # in seconds, for an algorithm whose every call to `advance` has a fixed cost

    @property
    def plans(self) -> bool:
        """Whether it sweeps over a world's table, without acting in the world."""
        return self.unit == "sweeps"

    def with_settings(self, parameters: Any) -> "Algorithm":
        """The algorithm as these parameters make it. Some turn one that samples into one that sweeps."""
        return self

    def recast(self, kind: type[Kind], **changes: Any) -> Kind:
        """An algorithm of another class, with these changes to the fields that the two have in common."""
        shared = {field.name: getattr(self, field.name) for field in fields(kind) if hasattr(self, field.name)}
        return kind(**shared | changes)

    @property
    def source(self) -> Path:
        """The file that holds its parameters and rules."""
        return Path(inspect.getfile(self.parameters))


@dataclass(frozen=True)
class AlgorithmChoice:
    algorithm: Algorithm
    parameters: FrozenModel

    def __post_init__(self) -> None:
        object.__setattr__(self, "algorithm", self.algorithm.with_settings(self.parameters))

    @property
    def text(self) -> str:
        """The choice as `-a` takes it, with the parameters that differ from their defaults: `sarsa:alpha=0.5`."""
        return self.spelled_out(())

    @property
    def full_text(self) -> str:
        """The `text` with every parameter that has an effect, so that its meaning depends on no default."""
        values = self.parameters.model_dump(exclude_none=True)
        return self.spelled_out(values.keys() - self.parameters.idle_knobs().keys())

    @property
    def pseudocode(self) -> tuple[str, ...]:
        """The lines for these settings. One that does not apply is empty, so that the others keep their numbers."""
        return tuple(map(self._filled, self.algorithm.pseudocode))

    @property
    def backup(self) -> tuple[BackupTree, ...]:
        return parse_backup(self._filled(self.algorithm.backup))

    def _filled(self, text: SettingsText) -> str:
        template = Template(text if isinstance(text, str) else text(self.parameters))
        return template.safe_substitute(
            {name: _in_words(value) for name, value in self.parameters if f"${name}" in template.template}
        )

    def spelled_out(self, keys: Iterable[str]) -> str:
        """The `text`, listing these parameters even where they have their default values."""
        shown = {*keys, *self.parameters.model_dump(exclude_defaults=True)}
        values = self.parameters.model_dump().items()
        listed = ",".join(f"{key}={str(value).lower()}" for key, value in values if key in shown)
        return f"{self.algorithm.name}:{listed}" if listed else self.algorithm.name

    def changed(self, **parameters: Any) -> "AlgorithmChoice":
        return AlgorithmChoice(self.algorithm, self.parameters.changed(**parameters))


def _in_words(value: object) -> str:
    return format_number(value, 6) if isinstance(value, float) else str(value).replace("epsilon", "ε")
