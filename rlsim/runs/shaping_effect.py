"""What shaping does to a world's best policy, found by solving the world with it and without it."""

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.sampling import mdp_for_seed
from rlsim.runs.compiled_world import CompiledWorld


def shaping_effect(problem: CompiledWorld) -> str:
    """A sentence or two, or nothing if the world is not shaped."""
    mdp = problem.mdp
    if mdp.unshaped is None:
        return ""
    plain = mdp_for_seed(mdp.unshaped, problem.seed)
    try:
        before, after = solve(plain), problem.exact
        earned = evaluate(plain, after.policy).start_value
    except InputError as error:
        return f"The best policies with and without shaping cannot be compared: {error}"
    changed = np.count_nonzero(mdp.per_state(np.maximum, before.best != after.best))
    if not changed:
        return "Shaping leaves the best actions unchanged in every state."
    return (
        f"Shaping changes the best actions in {changed:,} of {count_phrase(int(mdp.live.sum()), 'state')}. "
        f"In the world's own rewards, the new policy is worth {format_number(earned)}, "
        f"where the best is {format_number(before.start_value)}."
    )
