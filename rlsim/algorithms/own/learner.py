"""A student's file as an algorithm like any other."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rlsim.algorithms.episode_loop import Loop
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner, Learns
from rlsim.algorithms.own.outline import Outline, outline, parameters_of
from rlsim.algorithms.own.process import Program
from rlsim.algorithms.own.rules import Hooks, act, own_loop, update
from rlsim.core.explanation import Equation, Explanation, Role, Term
from rlsim.mdp.table import MDP

FAMILY = "Your own"
MOST_PAIRS = 100_000


@dataclass(frozen=True, kw_only=True, eq=False)
class OwnLearner(Learner):
    program: Program
    outline: Outline

    @property
    def source(self) -> Path:
        return self.program.path

    @cached_property
    def loop(self) -> Loop:
        return own_loop(self.outline.acts, self.looks_ahead)


def own_learner(name: str, program: Program, forgiving: bool) -> OwnLearner:
    found = outline(program.source, program.path.name)
    return OwnLearner(
        name=name,
        title=program.path.name,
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
        learns=Learns.Q if found.acts else Learns.VALUES,
        remember=lambda blank, parameters: Hooks(blank.buffer(2, dtype=np.int64)),
        looks_ahead="next_action" in found.learn_takes,
        misfit=_misfit,
        run="rlsim.runs.own_run:OwnRun",
        program=program,
        outline=found,
    )


def _pseudocode(found: Outline) -> tuple[str, ...]:
    pick = "agent.act({})" if found.acts else "a draw from the policy in {}"
    ahead = "next_action" in found.learn_takes
    return (
        f"agent = Agent({', '.join([*found.init_takes, *found.defaults])})",
        "For each episode, until it is over:",
        f"  action = {'next_action, or at first ' * ahead}{pick.format('state')}",
        "  Do it; see reward and next_state",
        f"  next_action = {pick.format('next_state')}" if ahead else "  done = whether the episode has ended",
        f"  agent.learn({', '.join(found.learn_takes)})",
    )


def _explain(facts: Facts) -> Explanation:
    """What `learn` did to the entry that the step was taken from. How it did so, only its source can say."""
    step, last = facts.step, facts.last
    symbol = "Q(S, A)" if len(facts.agent.q) else "V(S)"
    terms = {"old": Term(symbol, last.old, Role.UPDATED), "change": Term(r"\Delta", last.new - last.old)}
    equation = Equation(Term(symbol, last.new, Role.UPDATED), "$old + $change", terms)
    took = f"In {facts.name(step.state)} the agent took {facts.mdp.action_name(int(step.pair))}{facts.result()}."
    return facts.explanation(f"{took} Your learn then changed this entry by Δ.", 5, equation)


def _misfit(mdp: MDP) -> str:
    return f"an agent in Python takes at most {MOST_PAIRS:,} pairs of state and action" * (mdp.pair_count > MOST_PAIRS)
