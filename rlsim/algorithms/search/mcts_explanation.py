"""Each phase of Monte Carlo tree search, in words and numbers."""

import math
from collections.abc import Callable
from dataclasses import replace

from rlsim.algorithms.engine import Explanation, UpdateRecord
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.search.tree import SearchPhase, Tree, path_to
from rlsim.core.explanation import Equation, TableEntry, Term, TermRole, TextTable, format_number
from rlsim.core.phrases import count_phrase

_MOST_NAMED = 4  # of a path's actions
_MOST_LISTED = 60  # of the root's actions


def explain(record: UpdateRecord) -> Explanation:
    tree: Tree = record.agent.extra
    if tree.search.phase == SearchPhase.WAITING:
        return Explanation(record.move(), 10)
    return _PHASES[SearchPhase(tree.search.phase)](record, tree)


def _selection(record: UpdateRecord, tree: Tree) -> Explanation:
    search, path = tree.search, path_to(tree.nodes, int(tree.search.leaf))
    actions = [record.action(tree.edges[tree.nodes[node].edge].pair) for node in path[1:]]
    named = ", ".join([*actions[:_MOST_NAMED], "…"] if len(actions) > _MOST_NAMED else actions)
    root, leaf = (record.name(tree.nodes[node].state) for node in (0, search.leaf))
    went = f"the highest bounds lead from {root} by {named} to {leaf}" if actions else f"it starts at the root, {root}"
    if search.edge == NONE:
        found = "That ends the episode."
    else:
        edge = tree.edges[search.edge]
        action = record.action(edge.pair)
        found = f"There {action} " + ("draws an outcome that is new to the tree." if edge.visits else "is untried.")
    return Explanation(
        f"Selection: {went}. {found}", 3, marked=_states(tree, path), listing=_bounds(record, tree, path)
    )


def _bounds(record: UpdateRecord, tree: Tree, path: list[int]) -> TextTable:
    """What the choice at the root was made by."""
    root, rows = tree.nodes[0], []
    for edge in tree.edges[: min(len(record.mdp.pairs(root.state)), _MOST_LISTED)]:
        bonus = record.agent.settings.c * math.sqrt(math.log(root.visits) / edge.visits) if edge.visits else math.inf
        mean = format_number(edge.q) if edge.visits else ""
        rows.append((record.mdp.action_name(edge.pair), str(edge.visits), mean, format_number(edge.q + bonus)))
    chosen = int(tree.nodes[path[1]].edge if len(path) > 1 else tree.search.edge)
    return TextTable(("a", "N(S, a)", "Q(S, a)", "Bound"), tuple(rows), chosen if chosen < len(rows) else None)


def _expansion(record: UpdateRecord, tree: Tree) -> Explanation:
    leaf, marked = tree.nodes[tree.search.leaf], _states(tree, [tree.search.leaf])
    if tree.search.edge == NONE:
        return Explanation("Expansion: the path has reached the episode's end, so there is nothing to add.", 5)
    action, parent = record.action(tree.edges[leaf.edge].pair), record.name(tree.nodes[leaf.parent].state)
    result = "ends the episode" if leaf.terminated else f"leads to {record.name(leaf.state)}"
    sentence = f"Expansion: {action} in {parent} pays {format_number(leaf.reward)} and {result}. That joins the tree."
    return Explanation(sentence, 5, marked=marked)


def _roll_out(record: UpdateRecord, tree: Tree) -> Explanation:
    search, leaf = tree.search, tree.nodes[tree.search.leaf]
    if leaf.terminated:
        return Explanation("Roll-out: the episode is already over, so the rest of its return is 0.", 6)
    steps = count_phrase(int(search.roll_out_steps), "random step")
    until = "the episode ends" if search.roll_out_ended else "it is cut off"
    earned = f"with a return of {format_number(search.roll_out_return)}"
    marked = tuple(TableEntry(state) for state in dict.fromkeys(tree.roll_out[: search.roll_out_steps].tolist()))
    return Explanation(f"Roll-out: after {steps} from {record.name(leaf.state)} {until}, {earned}.", 6, marked=marked)


def _backup(record: UpdateRecord, tree: Tree) -> Explanation:
    path, last = path_to(tree.nodes, int(tree.search.leaf)), record.update
    gamma, g = record.agent.settings.gamma, Term("G", last.target, TermRole.SOURCE)
    rest = Term("G'", last.next_value)
    for node in path[:1:-1]:
        rest = replace(rest, value=tree.nodes[node].reward + gamma * rest.value)
    terms = {"reward": Term("R", tree.nodes[path[1]].reward), "gamma": record.gamma, "rest": rest}
    working = Equation(g, "$reward + $gamma * $rest", terms, assigns=False)
    visits = Term("N(S, A)", round(1 / last.alpha))
    old = Term("Q(S, A)", last.old, TermRole.UPDATED)
    equation = Equation(replace(old, value=last.new), "$old + [$g - $old] / $n", {"old": old, "g": g, "n": visits})
    sentence = (
        f"Backup: the return goes up {count_phrase(len(path) - 1, 'action')} to the root, "
        f"where it counts for {record.action(last.pair)}."
    )
    return record.explanation(sentence, 9, equation, working=(working,), marked=_states(tree, path[1:]))


def _states(tree: Tree, nodes: list[int]) -> tuple[TableEntry, ...]:
    return tuple(map(TableEntry, dict.fromkeys(tree.nodes["state"][nodes].tolist())))


_PHASES: dict[SearchPhase, Callable[[UpdateRecord, Tree], Explanation]] = {
    SearchPhase.SELECTION: _selection,
    SearchPhase.EXPANSION: _expansion,
    SearchPhase.ROLL_OUT: _roll_out,
    SearchPhase.BACKUP: _backup,
}
