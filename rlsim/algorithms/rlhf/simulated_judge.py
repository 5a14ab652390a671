"""A simulated judge of trajectories, and its parameters. Of all of RLHF, only a judge reads the true reward."""

from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.rlhf.segments import PreferenceQuery, segment_returns
from rlsim.core.model import Knob
from rlsim.mdp.table import MDP
from rlsim.worlds.judgements import Judgement

MAX_QUERIES = 1_000_000  # they belong to a run, and so do not count toward the judgements that a world may hold
TIE = 1e-9

Queries = Annotated[
    int,
    Field(ge=0, le=MAX_QUERIES, title="Queries", description="How many pairs the simulated judge answers."),
    Knob("", (1, 100_000), log=True, main=True),
]
Noise = Annotated[
    float,
    Field(ge=0, le=1e50, title="Judge's noise", description="A lead this large is preferred only 73% of the time."),
    Knob("", (0, 2), main=True),
]


def simulated_judgement(mdp: MDP, question: PreferenceQuery, noise: float, random: np.random.Generator) -> Judgement:
    """Prefer the higher true return: always, or if there is noise with probability σ(difference / noise)."""
    left, right = (float(segment_returns(outcomes, mdp.table.reward, mdp.gamma)) for outcomes in question.outcomes)
    lead = left - right + random.logistic(scale=noise)
    tied = abs(lead) <= TIE * max(abs(left), abs(right))
    return question.judged(**{"for_equal" if tied else "for_left" if lead > 0 else "for_right": 1})
