"""Clicks that choose an action: to paint it into the policy, or to have the agent take it."""

from typing import cast

from rlsim.core.errors import InputError
from rlsim.core.explanation import TableEntry
from rlsim.gui.canvases.canvas import next_action
from rlsim.gui.session.session import Session
from rlsim.mdp.table import MDP
from rlsim.worlds.world import WorldSpec


def paint_policy(session: Session, entry: TableEntry) -> None:
    """An action becomes its state's choice, or stops being it. A click on a state moves on to its next action."""
    mdp, world = cast(MDP, session.board.mdp), cast(WorldSpec, session.subject)
    state, offered = mdp.states[entry.state], mdp.actions_of(entry.state)
    if not offered:
        return
    policy = dict(world.policy)
    old = policy.pop(state, None)
    if entry.pair is None:
        policy[state] = next_action(offered, old)
    elif (action := mdp.action_name(entry.pair)) != old:
        policy[state] = action
    session.document.edit(world.changed(policy=policy), "Paint the policy")


def drive_toward(session: Session, entry: TableEntry) -> None:
    """Take the action that was clicked, or the one most likely to lead to the state that was clicked."""
    mdp, snapshot = cast(MDP, session.board.mdp), session.board.snapshot
    if snapshot is None:
        return
    pair = entry.pair
    if pair is None and snapshot.upcoming is not None:
        pair = _likeliest_way(mdp, snapshot.upcoming, entry.state)
    if pair is None:
        raise InputError("choose an algorithm that learns from experience, and then drive its agent.")
    state = int(mdp.state_of[pair])
    if snapshot.agent not in (None, state):
        raise InputError(f"the agent is in state {mdp.states[snapshot.agent]!r}. Click one of that state's actions.")
    session.run.drive(mdp.action_name(pair), mdp.states[state])


def _likeliest_way(mdp: MDP, state: int, target: int) -> int:
    table = mdp.table
    probabilities = {
        pair: sum(table.probability[outcome] for outcome in mdp.outcomes(pair) if table.next_state[outcome] == target)
        for pair in mdp.pairs(state)
    }
    if not any(probabilities.values()):
        raise InputError(f"no action leads from {mdp.states[state]!r} to {mdp.states[target]!r}. Click an action.")
    return max(probabilities, key=probabilities.__getitem__)
