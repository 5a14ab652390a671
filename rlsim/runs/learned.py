"""A learner's arrays as the tables that a snapshot shows."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.learner import Learns
from rlsim.numerics.rows import row
from rlsim.runs.cohort import Cohort
from rlsim.runs.readout import greedy, learned_policies
from rlsim.runs.snapshot import Tables


def learned_tables(cohort: Cohort) -> Tables:
    """Of a cohort's first run."""
    learner, agent = cohort.learner, row(cohort.memory.agent, 0)
    tables = _from_q(cohort) if learner.learns is Learns.Q else _from_values(cohort)
    if learner.uncertainty:
        tables = replace(tables, uncertainty=learner.uncertainty(agent))
    if learner.traces and (traces := learner.traces(agent)).any():
        by_state = cohort.mdp.per_state(np.maximum, traces) if learner.learns is Learns.Q else traces.copy()
        tables = replace(tables, traces=by_state)
    return tables


def _from_q(cohort: Cohort) -> Tables:
    mdp, agent, typed = cohort.mdp, cohort.memory.agent, cohort.setup.options.q
    found = greedy(mdp, agent.q, agent.pair_visits)
    known, pair_known = (found.visits[0] > 0) | ~mdp.live, agent.pair_visits[0] > 0
    for name, actions in typed.items():
        known[state := mdp.state_named(name)] = True
        pair_known[[mdp.pair_named(state, action) for action in actions]] = True
    return Tables(
        values=found.values[0],
        known=known,
        visits=found.visits[0],
        policy=learned_policies(mdp, found)[0],
        arrows=found.tied[0].astype(float),
        q=agent.q[0].copy(),
        pair_known=pair_known,
        pair_visits=agent.pair_visits[0].copy(),
    )


def _from_values(cohort: Cohort) -> Tables:
    mdp, agent = cohort.mdp, row(cohort.memory.agent, 0)
    known, policy = (agent.visits > 0) | ~mdp.live, agent.policy.copy()
    known[[mdp.state_named(name) for name in cohort.setup.options.values]] = True
    pair_visits = agent.pair_visits.copy() if len(agent.pair_visits) else None
    return Tables(agent.values.copy(), known, agent.visits.copy(), policy, policy, pair_visits=pair_visits)
