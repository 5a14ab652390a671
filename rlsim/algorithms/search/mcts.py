"""Monte Carlo tree search with upper confidence bounds (Kocsis and Szepesvári, 2006; Sutton and Barto, section 8.11).

Before each move it grows a new tree from the present state, with the world's table as its simulator. A tick is one
phase of one simulation. The Q table only keeps what the latest search from each state found.
"""

import math
from typing import Annotated

from pydantic import Field

from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import argmax, pairs_of, random_action
from rlsim.algorithms.engine.agent import GREEDY, NONE
from rlsim.algorithms.search import defaults
from rlsim.algorithms.search.learned_model import record_planned
from rlsim.algorithms.search.mcts_explanation import explain
from rlsim.algorithms.search.tree import SearchPhase, Tree, add_node, allocate_tree, edges_of, find_child
from rlsim.core.arrays import Record
from rlsim.core.model import FrozenModel, Knob
from rlsim.core.subject import Capability
from rlsim.mdp.sampling import sample_outcome, sample_reward
from rlsim.numerics.jit import at
from rlsim.numerics.random_streams import random_index

PSEUDOCODE = (
    "Before each move:",
    "  The tree ← S alone",
    "  Repeat $simulations times:",
    "    Select, from the root,",
    "      by Q(s, a) + c √(ln N(s) / N(s, a))",
    "    Expand: add the first new state",
    "    Roll out ≤ $depth random steps",
    "    Back up the path's returns G:",
    "      N(s, a) ← N(s, a) + 1",
    "      Q(s, a) ← Q(s, a) + [G − Q(s, a)] / N(s, a)",
    "  Take the action with the highest Q(S, ·)",
)


class Parameters(FrozenModel):
    simulations: Annotated[int, Knob("", (1, 10_000), log=True, main=True)] = Field(
        default=100, ge=1, le=100_000, title="Simulations", description="How many are run before each move."
    )
    c: Annotated[float, Knob("c", (0.01, 100), log=True, main=True)] = Field(
        default=1.0,
        ge=0,
        le=1e50,
        title="Exploration",
        description="How much selection favours actions that it has seldom tried. It is in the units of the return.",
    )
    depth: Annotated[int, Knob("", (0, 200))] = Field(
        default=50, ge=0, le=100_000, title="Roll-out limit", description="A roll-out stops after this many steps."
    )


@rule
def select(table: Table, agent: AgentState[Tree]) -> None:
    """Go down from the root, drawing each action's outcome, until the episode ends or an outcome is not in the tree."""
    tree, search = agent.extra, agent.extra.search
    search.leaf = 0
    while not tree.nodes[at(search.leaf)].terminated:
        search.edge = _highest_bound(table, agent, tree.nodes[at(search.leaf)])
        search.outcome = sample_outcome(table, tree.edges[at(search.edge)].pair, agent.random)
        search.reward = sample_reward(table, search.outcome, agent.random)
        child = find_child(table, tree, search.edge, search.outcome)
        if child == 0:
            return
        search.leaf, tree.nodes[at(child)].reward = child, search.reward
    search.edge = NONE


@rule
def _highest_bound(table: Table, agent: AgentState[Tree], node: Record) -> int:
    """An untried action's bound is infinite. Ties are broken at random."""
    first, end = edges_of(table, node)
    bounds, log_visits = agent.probabilities, math.log(max(node.visits, 1))
    for action in range(end - first):
        edge = agent.extra.edges[at(first + action)]
        bounds[action] = edge.q + agent.settings.c * math.sqrt(log_visits / edge.visits) if edge.visits else math.inf
    return first + argmax(bounds, 0, end - first, agent.random)


@rule
def expand(table: Table, tree: Tree) -> None:
    search = tree.search
    if search.edge != NONE:
        child = add_node(table, tree, table.next_state[at(search.outcome)], table.ends[at(search.outcome)])
        node, edge = tree.nodes[at(child)], tree.edges[at(search.edge)]
        node.parent, node.edge, node.sibling, node.reward = search.leaf, search.edge, edge.child, search.reward
        edge.child = search.leaf = child


@rule
def roll_out(table: Table, agent: AgentState[Tree]) -> None:
    tree, search, leaf = agent.extra, agent.extra.search, agent.extra.nodes[at(agent.extra.search.leaf)]
    state, terminated, total, discount, steps = leaf.state, leaf.terminated, 0.0, 1.0, 0
    while not terminated and steps < agent.settings.depth:
        first, end = pairs_of(table, state)
        outcome = sample_outcome(table, first + random_index(agent.random, end - first), agent.random)
        total += discount * sample_reward(table, outcome, agent.random)
        state, terminated = table.next_state[at(outcome)], table.ends[at(outcome)]
        if steps < len(tree.roll_out):
            tree.roll_out[at(steps)] = state
        discount, steps = discount * agent.settings.gamma, steps + 1
    search.roll_out_return, search.roll_out_steps, search.roll_out_ended = total, steps, terminated


@rule
def back_up(agent: AgentState[Tree]) -> None:
    tree, search = agent.extra, agent.extra.search
    number, g, pair, alpha = search.leaf, search.roll_out_return, 0, 1.0
    while number != 0:
        node = tree.nodes[at(number)]
        edge, g = tree.edges[at(node.edge)], node.reward + agent.settings.gamma * g
        node.visits += 1
        edge.visits += 1
        edge.q += (g - edge.q) / edge.visits
        number, pair, alpha = node.parent, edge.pair, 1 / edge.visits
    tree.nodes[0].visits += 1
    search.simulations += 1

    old, agent.q[at(pair)] = agent.q[at(pair)], tree.edges[at(pair - tree.edges[0].pair)].q
    agent.pair_visits[at(pair)] += 1
    record_planned(agent, tree.nodes[0].state, pair, old, alpha, g, search.roll_out_return)


@rule
def act(table: Table, agent: AgentState[Tree], state: int) -> int:
    """The tried action with the highest mean return."""
    first, end = pairs_of(table, state)
    tree, means = agent.extra, agent.probabilities
    if tree.search.node_count == 0 or tree.nodes[0].state != state:
        return random_action(table, agent, state)
    for action in range(end - first):
        means[action] = tree.edges[action].q if tree.edges[action].visits else -math.inf
    agent.progress.choice_kind = GREEDY
    return first + argmax(means, 0, end - first, agent.random)


@rule
def observe(table: Table, agent: AgentState[Tree], step: Step) -> int:
    """The move has a tick to itself, and the search for the next move follows."""
    agent.extra.search.phase = NONE
    return 1 + 4 * int(agent.settings.simulations)


@rule
def update(table: Table, agent: AgentState[Tree], step: Step) -> None:
    tree, search = agent.extra, agent.extra.search
    if search.phase == SearchPhase.WAITING:
        search.simulations = search.node_count = search.edge_count = 0
        add_node(table, tree, agent.progress.state, False)
    search.phase = SearchPhase.SELECTION.value if search.phase == SearchPhase.BACKUP else search.phase + 1
    agent.last_update.state = NONE
    if search.phase == SearchPhase.SELECTION:
        select(table, agent)
    elif search.phase == SearchPhase.EXPANSION:
        expand(table, tree)
    elif search.phase == SearchPhase.ROLL_OUT:
        roll_out(table, agent)
    elif search.phase == SearchPhase.BACKUP:
        back_up(agent)


MCTS = Learner(
    name="mcts",
    title="Monte Carlo tree search",
    family="Planning and search",
    summary="Before each move, grows a tree of simulated futures that reaches deepest along the best actions.",
    parameters=Parameters,
    defaults=defaults.mcts,
    pseudocode=PSEUDOCODE,
    backup="state:S max states action ... end",
    needs=Capability.EPISODES | Capability.STATES | Capability.TABLE,
    run="rlsim.runs.search.runs:TreeSearchRun",
    act=act,
    observe=observe,
    update=update,
    explain=explain,
    move_line=10,
    caveat=lambda agent: "Its values are means over random roll-outs, so they are low, and its moves can be poor.",
    allocate=lambda allocator, parameters: allocate_tree(allocator, parameters.simulations),
)
