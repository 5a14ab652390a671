"""The rules of a student's agent in the episode loop. They are compiled, and call back into Python.

So the agent meets the same world, draws and measures as a built-in one, and only its own code runs at Python's speed.
"""

from functools import cache
from typing import Any, NamedTuple

from numba import types
from numba.extending import intrinsic

from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import SAMPLED, AgentState, Step
from rlsim.algorithms.engine.episode_loop import EpisodeLoop, episode_loop, one_update
from rlsim.algorithms.engine.world_steps import ANY_WORLD
from rlsim.core.arrays import Ints
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

ACT, LEARN = range(2)


class CallbackAddresses(NamedTuple):
    addresses: Ints  # of the two C functions that `AgentAdapter` makes; they are known only in the child


@cache
def callback_loop(acts: bool, needs_next_action: bool) -> EpisodeLoop:
    rules = act if acts else follow_policy, one_update, update
    return episode_loop(*rules, needs_next_action, updates_many_states=True, is_bandit=False, world=ANY_WORLD)


@rule
def act(table: Table, agent: AgentState[CallbackAddresses], state: int) -> int:
    agent.progress.choice_kind = SAMPLED
    return int(_call(agent.extra.addresses[ACT], (float(state),)))


@rule
def update(table: Table, agent: AgentState[CallbackAddresses], step: Step) -> None:
    """Call the agent's `learn`, which returns the step's new table entry. A failure returns NaN, which stops the
    loop."""
    last, terminated, truncated = agent.last_update, 1.0 * step.terminated, 1.0 * step.truncated
    move = float(step.pair), step.reward, float(step.next_state), float(step.next_pair), terminated, truncated
    last.new = _call(agent.extra.addresses[LEARN], move)
    last.state, last.pair = step.state, step.pair
    if len(agent.q) > 0:
        agent.q[step.pair] = last.new
        agent.pair_visits[step.pair] += 1
    else:
        agent.visits[step.state] += 1


@intrinsic  # type: ignore[untyped-decorator]
def _call(context: Any, address: Any, numbers: Any) -> Any:
    """Call the C function of doubles at an address. numba's own way to do so would keep the loop uncached."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = types.ExternalFunctionPointer(types.float64(*numbers), get_pointer=id)
        function = builder.inttoptr(arguments[0], context.get_function_pointer_type(kind))
        return builder.call(function, [builder.extract_value(arguments[1], place) for place in range(len(numbers))])

    return types.float64(address, numbers), generate
