"""A simulated judge. Of all of RLHF, only this reads the true reward."""

import numpy as np

from rlsim.algorithms.rlhf.rlhf import PreferenceQuery
from rlsim.algorithms.rlhf.segments import segment_returns
from rlsim.mdp.table import MDP
from rlsim.worlds.judgements import Judgement

_TIE = 1e-9


def simulated_judgement(mdp: MDP, question: PreferenceQuery, noise: float, random: np.random.Generator) -> Judgement:
    """Prefer the higher true return: always, or if there is noise with probability σ(difference / noise)."""
    left, right = (float(segment_returns(outcomes, mdp.table.reward, mdp.gamma)) for outcomes in question.outcomes)
    lead = left - right + random.logistic(scale=noise)
    tied = abs(lead) <= _TIE * max(abs(left), abs(right))
    return question.judged(**{"for_equal" if tied else "for_left" if lead > 0 else "for_right": 1})
