"""A student's file as a `Learner`, so that it runs wherever a built-in algorithm does."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rlsim.algorithms.engine.episode_loop import EpisodeLoop
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.linear.defaults import continuous_features
from rlsim.algorithms.user_agent.callback_loop import CallbackAddresses, act, callback_loop, update
from rlsim.algorithms.user_agent.process_pool import AgentProcessPool
from rlsim.algorithms.user_agent.signature import FOR_CONTINUOUS, AgentSignature, parameters_of
from rlsim.core.explanation import Equation, Explanation, Term, TermRole
from rlsim.core.subject import Capability
from rlsim.mdp.table import MDP
from rlsim.worlds.continuous.simulator import Simulator

FAMILY = "Your own"
MAX_PAIRS = 100_000


@dataclass(frozen=True, kw_only=True, eq=False)
class UserLearner(Learner):
    program: AgentProcessPool
    signature: AgentSignature

    @property
    def source(self) -> Path:
        return self.program.path

    @cached_property
    def loop(self) -> EpisodeLoop:
        return callback_loop(self.signature.acts, self.needs_next_action)


def user_learner(
    name: str, title: str, program: AgentProcessPool, found: AgentSignature, forgiving: bool
) -> UserLearner:
    needs, why_unfit = _needs(found)
    return UserLearner(
        name=name,
        title=title,
        family=FAMILY,
        summary=found.summary,
        parameters=parameters_of(found, forgiving),
        pseudocode=_pseudocode(found),
        predicts=not found.acts,
        takes_policy=not found.acts,
        needs=needs,
        why_unfit=why_unfit,
        continuous_defaults=lambda world: _features_for(world, found),
        shortest_slice=0.025,
        act=act,
        update=update,
        explain=_explain,
        move_line=4,
        learns=LearnedTable.Q if found.acts else LearnedTable.VALUES,
        allocate=lambda allocator, parameters: CallbackAddresses(allocator.buffer(2, dtype=np.int64)),
        needs_next_action="next_action" in found.learn_takes,
        why_unsupported=_why_unsupported,
        run="rlsim.runs.user_agent.run:UserAgentRun",
        program=program,
        signature=found,
    )


def _needs(found: AgentSignature) -> tuple[Capability, str]:
    """What a world must have for this agent, and what to say of one that has not."""
    if asked := [name for name in found.init_takes if name in FOR_CONTINUOUS]:
        return Capability.OBSERVATIONS, f"it asks for {asked[0]}, so it needs a continuous world, such as mountain-car"
    if found.estimates:
        return Capability.EPISODES, ""
    method = "action_values" if found.acts else "value"
    return Capability.STATES, (
        f"its table needs finitely many states. For a continuous world, it needs a method {method}(self, state): "
        "`rlsim agent new FILE --linear` writes such an agent"
    )


def _features_for(world: Simulator, found: AgentSignature) -> dict[str, Any]:
    suited = continuous_features(world) if "features" in found.init_takes else {}
    return {key: value for key, value in suited.items() if key not in found.defaults}


def _pseudocode(found: AgentSignature) -> tuple[str, ...]:
    pick = "agent.act({})" if found.acts else "a draw from the policy in {}"
    ahead = "next_action" in found.learn_takes
    return (
        f"agent = Agent({', '.join([*found.init_takes, *found.defaults])})",
        "For each episode, until it is over:",
        f"  action = {'next_action, or at first ' if ahead else ''}{pick.format('state')}",
        "  Do it; see reward and next_state",
        f"  next_action = {pick.format('next_state')}" if ahead else "  done = whether the episode has ended",
        f"  agent.learn({', '.join(found.learn_takes)})",
    )


def _explain(record: UpdateRecord) -> Explanation:
    """What `learn` did to the entry that the step was taken from. How it did so, only its source can say."""
    step, last = record.step, record.update
    symbol = "Q(S, A)" if len(record.agent.q) else "V(S)"
    terms = {"old": Term(symbol, last.old, TermRole.UPDATED), "change": Term(r"\Delta", last.new - last.old)}
    equation = Equation(Term(symbol, last.new, TermRole.UPDATED), "$old + $change", terms)
    took = f"In {record.name(step.state)} the agent took {record.action(step.pair)}{record.result()}."
    if len(record.agent.observations):  # a continuous world has no entry to mark
        return Explanation(f"{took} Your learn then changed this estimate by Δ.", 5, equation)
    return record.explanation(f"{took} Your learn then changed this entry by Δ.", 5, equation)


def _why_unsupported(mdp: MDP) -> str:
    too_large = mdp.pair_count > MAX_PAIRS
    return f"an agent in Python takes at most {MAX_PAIRS:,} pairs of state and action" if too_large else ""
