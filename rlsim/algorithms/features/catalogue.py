"""Every kind of features, the parameters that choose one, and the kernel that works out whichever a number picks."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from rlsim.algorithms.features.fourier import FOURIER
from rlsim.algorithms.features.groups import GROUPS
from rlsim.algorithms.features.kind import EncodedState, FeatureKind, Sizes
from rlsim.algorithms.features.one_hot import ONE_HOT
from rlsim.algorithms.features.polynomial import POLYNOMIAL
from rlsim.algorithms.features.raw import RAW
from rlsim.algorithms.features.scaled import SCALED
from rlsim.algorithms.features.tiles import TILES
from rlsim.algorithms.features.world import WORLD
from rlsim.core.arrays import Floats, Ints
from rlsim.core.model import FrozenModel, Knob
from rlsim.numerics.dispatch import one_of
from rlsim.numerics.jit import kernel

FEATURES: dict[str, FeatureKind] = {
    "one-hot": ONE_HOT,
    "raw": RAW,
    "scaled": SCALED,
    "groups": GROUPS,
    "tiles": TILES,
    "polynomial": POLYNOMIAL,
    "fourier": FOURIER,
    "world": WORLD,
}

if TYPE_CHECKING:
    FeatureName = str
else:
    FeatureName = Literal[*FEATURES]

_active = one_of(*(kind.active for kind in FEATURES.values()))


class FeatureParameters(FrozenModel):
    features: Annotated[FeatureName, Knob(main=True)] = Field(
        default="one-hot", title="Features", description="How a state becomes the vector x that the weights multiply."
    )
    groups: Annotated[int, Knob("", (1, 100), main=True)] = Field(
        default=10, ge=1, le=10**7, title="Groups", description="How many equal parts each axis is cut into."
    )
    tilings: Annotated[int, Knob("", (1, 64), main=True)] = Field(
        default=8, ge=1, le=10**7, title="Tilings", description="How many shifted grids lie over the states."
    )
    tiles: Annotated[int, Knob("", (1, 32), main=True)] = Field(
        default=8, ge=1, le=10**7, title="Tiles", description="How many tiles of one grid span each axis."
    )
    degree: Annotated[int, Knob("", (0, 20), main=True)] = Field(
        default=3, ge=0, le=10**7, title="Degree", description="The highest power or frequency along each axis."
    )

    @property
    def sizes(self) -> Sizes:
        """The parameters of the chosen kind of features."""
        return {key: getattr(self, key) for key in FEATURES[self.features].keys}

    def idle_knobs(self) -> dict[str, str]:
        idle = {key for kind in FEATURES.values() for key in kind.keys} - self.sizes.keys()
        users = {key: [name for name, kind in FEATURES.items() if key in kind.keys] for key in sorted(idle)}
        return {**super().idle_knobs(), **{key: f"features={' or '.join(names)}" for key, names in users.items()}}


@kernel
def activate(
    kind: int, size: int, numbers: Floats, scaling: Floats, state: EncodedState, indices: Ints, values: Floats
) -> int:
    """List a state's active features, and return how many. `scaling` has the low end and the span of each axis.

    It is a kernel and not a rule, so that it is compiled once and not again with each learner.
    """
    for axis in range(len(state.unit)):
        scaled = (state.point[axis] - scaling[0, axis]) / scaling[1, axis]
        state.unit[axis] = min(scaled, 1.0) if scaled > 0 else 0.0
    length: int = _active(kind, (size, numbers, state, indices, values))
    return length
