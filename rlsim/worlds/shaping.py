"""Reward shaping (Ng, Harada and Russell, 1999): extra rewards that lead a learner toward the goal.

A world's `shaping` is a text such as `potential:distance:1`. It names a rule, a potential Φ, and a scale for that.
- `potential` adds γ Φ(S′) − Φ(S) to each reward, with Φ = 0 once an episode has ended. The terms cancel along any
  episode, so every Q*(s, a) changes by −Φ(s), and the best actions stay the same.
- `bonus` pays every rise in Φ, and charges for no fall. Going to and fro then earns rewards of its own.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError, error_location
from rlsim.mdp.table import MDP

RULES = "potential", "bonus"
POTENTIALS = "auto", "distance", "closeness", "optimal", "world"
MAX_POTENTIAL = 1e50


class Shaping(NamedTuple):
    rule: str
    potential: str = "auto"
    scale: float = 1.0

    @classmethod
    def parse(cls, text: str) -> "Shaping":
        """The potential and the scale may be left out."""
        rule, *rest = text.split(":")
        if len(rest) <= 2:
            shaping = cls(rule, rest[0] if rest else "auto", float(rest[1]) if len(rest) == 2 else 1.0)
            if rule in RULES and shaping.potential in POTENTIALS and abs(shaping.scale) <= MAX_POTENTIAL:
                return shaping
        raise ValueError(text)

    @property
    def text(self) -> str:
        return f"{self.rule}:{self.potential}:{repr(self.scale).removesuffix('.0')}"


@dataclass(frozen=True)
class ShapingText:
    """Marks the field that holds a `Shaping` as its text, which is empty for none."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Callable[[Any], Any]) -> Any:
        return handler(Annotated[source, BeforeValidator(self._check)])

    @staticmethod
    def _check(given: Any) -> str:
        text = str(given).strip().lower().replace("−", "-")
        try:
            return "" if text in ("", "none") else Shaping.parse(text).text
        except ValueError:
            raise ValueError(
                f"should be none, potential:WHAT:SCALE or bonus:WHAT:SCALE, where WHAT is one of "
                f"{', '.join(POTENTIALS)}, not {given!r:.60}. Try potential:distance:1."
            ) from None


def shaped(mdp: MDP, shaping: Shaping, potentials: Mapping[str, float]) -> MDP:
    """The world with its rewards shaped. `potentials` are the world's own, by state."""
    if mdp.why_no_table:
        raise InputError(f"it needs the world's table, and {mdp.why_no_table}.")
    name = _usual_potential(mdp, shaping.rule) if shaping.potential == "auto" else shaping.potential
    table, phi = mdp.table, shaping.scale * _potential(mdp, name, potentials)
    before, after = phi[_sources(mdp)], phi[table.next_state]
    if shaping.rule == "potential":
        extra = mdp.gamma * np.where(table.ends, 0.0, after) - before
    else:
        extra = np.maximum(after - before, 0.0)
    if drawn := mdp.unknown_means:
        means = drawn.distributions
        means = means._replace(reward=means.reward + extra[drawn.outcomes].repeat(np.diff(means.first_outcome)))
        drawn = drawn._replace(distributions=means)
    table = table._replace(reward=table.reward + extra)
    return replace(mdp, table=table, has_state_rewards=False, unknown_means=drawn, unshaped=mdp)


def steps_to_goal(mdp: MDP) -> Floats:
    """Per state: the fewest steps in which the goal can be reached, with luck.

    The goal is the best-paid way to end an episode, or the best-paid step of all in a world with no end. A state that
    cannot reach it counts as one step farther than any that can.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    table, goal = mdp.table, mdp.state_count
    candidates = table.ends if mdp.can_end else ~table.ends
    reaches = candidates & (table.reward == table.reward[candidates].max())
    used = reaches | ~table.ends
    backwards = np.where(reaches, goal, table.next_state)[used].astype(np.int32), _sources(mdp)[used]
    graph = csr_array((np.ones(used.sum()), backwards), shape=(goal + 1, goal + 1))
    steps = dijkstra(graph, indices=[goal], unweighted=True, min_only=True)[:goal]
    arrivals = table.next_state[reaches]
    steps[arrivals[~mdp.live[arrivals]]] = 0
    return np.where(np.isfinite(steps), steps, steps[np.isfinite(steps)].max() + 1)


def _usual_potential(mdp: MDP, rule: str) -> str:
    """A potential helps if it is like V*. Where steps are free, −distance is far below V*, and holds a learner back.

    The usual bonus pays the same for every step closer.
    """
    costly = mdp.table.reward[~mdp.table.ends] < 0
    return "closeness" if rule == "potential" and mdp.gamma < 1 and 2 * costly.sum() < len(costly) else "distance"


def _potential(mdp: MDP, name: str, potentials: Mapping[str, float]) -> Floats:
    if name == "distance":
        return -steps_to_goal(mdp)
    if name == "closeness":
        return mdp.gamma ** steps_to_goal(mdp)
    if name == "optimal":
        from rlsim.mdp.exact.solve import solve

        if not np.isfinite(values := solve(mdp).values).all():
            raise InputError("some optimal values are infinite, so they cannot be a potential. Lower γ.")
        return values
    if not potentials:
        raise InputError('this world has no potentials of its own. Give each state one, under "potentials".')
    phi = np.zeros(mdp.state_count)
    with error_location("potentials"):
        phi[[mdp.state_named(state) for state in potentials]] = list(potentials.values())
    return phi


def _sources(mdp: MDP) -> Ints:
    """Per outcome: the state that it leaves."""
    return mdp.state_of.repeat(mdp.outcome_counts)
