"""A student's file as a `Learner`, so that it runs wherever a built-in algorithm does."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rlsim.algorithms.engine.episode_loop import EpisodeLoop
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.user_agent.callback_loop import CallbackAddresses, act, callback_loop, update
from rlsim.algorithms.user_agent.process_pool import AgentProcessPool
from rlsim.algorithms.user_agent.signature import AgentSignature, parameters_of
from rlsim.core.explanation import Equation, Explanation, Term, TermRole
from rlsim.mdp.table import MDP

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
    return UserLearner(
        name=name,
        title=title,
        family=FAMILY,
        summary=found.summary,
        parameters=parameters_of(found, forgiving),
        pseudocode=_pseudocode(found),
        predicts=not found.acts,
        takes_policy=not found.acts,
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
    took = f"In {record.name(step.state)} the agent took {record.mdp.action_name(int(step.pair))}{record.result()}."
    return record.explanation(f"{took} Your learn then changed this entry by Δ.", 5, equation)


def _why_unsupported(mdp: MDP) -> str:
    too_large = mdp.pair_count > MAX_PAIRS
    return f"an agent in Python takes at most {MAX_PAIRS:,} pairs of state and action" if too_large else ""
