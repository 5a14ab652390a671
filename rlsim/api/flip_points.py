"""`rlsim.flip_points`: where the optimal policy changes as one number of a world moves."""

from math import isfinite

from rlsim.api.checked_call import checked_call
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import InputError, did_you_mean
from rlsim.mdp.exact import policy_flips
from rlsim.mdp.table import MDP


@checked_call
def flip_points(world: WorldLike, key: str, low: float | None = None, high: float | None = None) -> list[float]:
    """The values of a key, such as `"step_reward"`, at which some state must change its action, in order and to 1e-6.

    The search runs from `low` to `high`, which by default are the ends of the key's slider in the window.
    """
    world = load(world)
    own, subject = world.table(), world.subject
    spans = {
        name: knob.span for name, _, knob in subject.knobs() if knob.span and type(getattr(subject, name)) is float
    }
    if not isinstance(key, str) or (key not in spans and None in (low, high)):
        raise InputError(f"key: this world has no slider for a number {key!r:.60}. {did_you_mean(str(key), spans)}")
    first, last = spans[key][0] if low is None else float(low), spans[key][1] if high is None else float(high)
    if not (first < last and isfinite(last - first)):
        raise InputError(f"low should be less than high, and both finite, not {first:g} and {last:g}.")

    def table_at(value: float) -> MDP:
        mdp = world.changed(**{key: value}).table()
        if (mdp.state_count, mdp.pair_count) != (own.state_count, own.pair_count):
            raise InputError(f"{key} = {value:g} changes the states or actions, so policies cannot be compared.")
        return mdp

    return policy_flips.flip_points(table_at, first, last)
