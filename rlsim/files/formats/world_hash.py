"""What a policy file holds in the place of a world that has too many rows to be copied into it."""

from hashlib import sha256

import numpy as np
from pydantic import Field

from rlsim.core.model import FrozenModel
from rlsim.core.subject import Subject
from rlsim.mdp.table import MDP

MAX_STORED_OUTCOMES = 100_000


class WorldHash(FrozenModel):
    name: str = ""
    sha256: str = Field(description="Of the world's names, discount, start and outcomes.")

    @classmethod
    def in_place_of(cls, subject: Subject, mdp: MDP) -> "WorldHash | None":
        """None for a world that is small, or that is not saved as rows."""
        is_large = subject.is_saved_as_rows and len(mdp.table.reward) > MAX_STORED_OUTCOMES
        return cls(name=subject.name, sha256=_digest(mdp)) if is_large else None

    def matches(self, mdp: MDP) -> bool:
        return self.sha256 == _digest(mdp)

    @property
    def request(self) -> str:
        """What to tell a user who opens the policy file as if it held its world."""
        named = f", {self.name!r:.60}," if self.name else ""
        return (
            f"this policy's world{named} was too large to be stored with it. Open that world and import the policy, "
            "or name both, as in `rlsim evaluate WORLD POLICY` and `rlsim render WORLD --policy POLICY`."
        )


def _digest(mdp: MDP) -> str:
    """Numbers count to single precision, since reading a world's rows rounds its probabilities afresh."""
    digest = sha256(repr((list(mdp.states), mdp.action_names)).encode())
    for column in np.array([mdp.gamma]), mdp.start, mdp.action, *mdp.table:
        digest.update((column + 0).astype("<f4" if column.dtype == float else "<u4").data)  # + 0 makes −0 into 0
    return digest.hexdigest()
