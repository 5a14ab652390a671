"""A learner's arrays as the tables that a snapshot shows."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.numerics.nested_arrays import row
from rlsim.runs.snapshot import LearnedTables
from rlsim.runs.tabular.greedy_policy import find_greedy_actions, learned_policies
from rlsim.runs.tabular.run_batch import RunBatch


def learned_tables(batch: RunBatch) -> LearnedTables:
    """Of a cohort's first run."""
    learner, agent = batch.learner, row(batch.memory.agent, 0)
    tables = _from_q(batch) if learner.learns is LearnedTable.Q else _from_values(batch)
    if learner.uncertainty:
        tables = replace(tables, uncertainty=learner.uncertainty(agent))
    if learner.traces and (traces := learner.traces(agent)).any():
        by_state = batch.mdp.per_state(np.maximum, traces) if learner.learns is LearnedTable.Q else traces.copy()
        tables = replace(tables, traces=by_state)
    return tables


def _from_q(batch: RunBatch) -> LearnedTables:
    mdp, agent, typed = batch.mdp, batch.memory.agent, batch.setup.options.q
    found = find_greedy_actions(mdp, agent.q, agent.pair_visits)
    known, pair_known = (found.visits[0] > 0) | ~mdp.live, agent.pair_visits[0] > 0
    for name, actions in typed.items():
        known[state := mdp.state_named(name)] = True
        pair_known[[mdp.pair_named(state, action) for action in actions]] = True
    return LearnedTables(
        values=found.values[0],
        known=known,
        visits=found.visits[0],
        policy=learned_policies(mdp, found)[0],
        arrows=found.tied[0].astype(float),
        q=agent.q[0].copy(),
        pair_known=pair_known,
        pair_visits=agent.pair_visits[0].copy(),
    )


def _from_values(batch: RunBatch) -> LearnedTables:
    mdp, agent = batch.mdp, row(batch.memory.agent, 0)
    known, policy = (agent.visits > 0) | ~mdp.live, agent.policy.copy()
    known[[mdp.state_named(name) for name in batch.setup.options.values]] = True
    pair_visits = agent.pair_visits.copy() if len(agent.pair_visits) else None
    return LearnedTables(agent.values.copy(), known, agent.visits.copy(), policy, policy, pair_visits=pair_visits)
