"""The judgements that a run of RLHF has heard, and its curve, as a scene holds them."""

import numpy as np
from pydantic import Field

from rlsim.core.arrays import Floats
from rlsim.core.model import Model
from rlsim.core.progress import Counts
from rlsim.runs.rlhf_showing import Heard
from rlsim.runs.saved import Saved
from rlsim.worlds.judgements import MOST_JUDGEMENTS, Judgement


class _Tables(Model):
    heard: list[tuple[Judgement, bool]] = Field(max_length=2 * MOST_JUDGEMENTS)
    earnings: list[tuple[float | None, float | None]]  # None where it is not finite


def to_saved(counts: Counts, heard: tuple[Heard, ...], earnings: Floats) -> Saved:
    listed = np.where(np.isfinite(earnings), earnings.astype(object), np.array(None)).tolist()
    tables = _Tables.checked({"heard": heard, "earnings": listed}).model_dump(mode="json", exclude_defaults=True)
    return Saved.checked({"counts": counts._asdict(), "tables": tables})


def from_saved(saved: Saved) -> tuple[tuple[Heard, ...], Floats]:
    tables = _Tables.checked(saved.tables, "the saved run")
    return tuple(Heard(*each) for each in tables.heard), np.array(tables.earnings, float).reshape(-1, 2)
