"""What a network's units do, over a map of states and in the present one, and which of them are worth drawing."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.network_view import NetworkView
from rlsim.algorithms.policy_gradient.function import row_softmax
from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import format_number
from rlsim.drawing.board import Board
from rlsim.drawing.network.state_map import state_map
from rlsim.optimization.networks.layers import layer_outputs
from rlsim.runs.view_state import Hideable

_FINEST, _PRODUCTS = 32, 2e7  # the cells along a map's side, and the multiplications that one picture may take


class Column(NamedTuple):
    """The units of one layer that are drawn."""

    title: str
    units: Ints
    maps: Floats  # [unit, row, column], from −1 to 1; NaN where there is no state
    present: Floats  # of every unit in the layer, drawn or not, on the same scales
    names: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    note: str = ""


class Activity:
    def __init__(self, board: Board, view: NetworkView) -> None:
        assert board.snapshot
        self.view, self._snapshot = view, board.snapshot
        products = sum(layer.weights.size for layer in view.layers[1:])
        self.map = states = state_map(board, int(np.clip((_PRODUCTS / products) ** 0.5, 6, _FINEST)))
        self._inputs = view.inputs(np.concatenate([states.present, states.spread, states.states]))
        self._mapped = slice(1 + len(states.spread), None)
        with np.errstate(invalid="ignore", over="ignore"):
            self._outputs = [
                np.nan_to_num(each, posinf=0, neginf=0) for each in layer_outputs(view.layers, self._inputs)
            ]
        hidden = {Hideable.VALUES, Hideable.ARROWS} if board.predicting else board.view.hidden
        self.shows_values = Hideable.VALUES not in hidden
        self.shows_policy = Hideable.ARROWS not in hidden and view.role != "value"

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._snapshot.setup.problem.dynamics.action_names

    @cached_property
    def results(self) -> Floats:
        """[state, output]: Q, probabilities or a value, with NaN for an action that is not offered. Row 0 is now."""
        outputs, problem, tables = self._outputs[-1], self._snapshot.setup.problem, self._snapshot.tables
        if self.view.role == "value" or (problem.simulator and self.view.role == "q"):
            return outputs
        if problem.simulator or tables is None:
            return row_softmax(outputs)
        results, mdp = np.full_like(outputs, np.nan), problem.mdp
        states = np.concatenate([self.map.present, self.map.spread, self.map.states])
        counts = mdp.action_counts[states].astype(int)
        rows = np.repeat(np.arange(len(states)), counts)
        pairs = mdp.table.first_pair[states][rows] + np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
        offered = rows, mdp.action[pairs]
        results[offered] = outputs[offered] if self.view.role == "q" else tables.policy[pairs]
        return results

    @cached_property
    def best(self) -> Ints:
        """For each row of `results`: its best action, or −1 where several tie."""
        tied = self.results == np.nanmax(self.results, axis=1, keepdims=True)
        return np.where(tied.sum(axis=1) == 1, tied.argmax(axis=1), -1)

    def on_map(self, numbers: Floats | Ints) -> Floats:
        """Numbers for each row of `results`, laid out as the map."""
        return self.map.spread_over(numbers[self._mapped].astype(float))

    def columns(self, most: int) -> list[Column]:
        hidden = (self._hidden(layer, most) for layer in range(len(self._outputs) - 1))
        return [self._input(most), *hidden, self._output(most)]

    def _input(self, most: int) -> Column:
        """Of many inputs, those that are on now come first."""
        names = self.view.input_names
        present = self._inputs[[0]].toarray()[0, : len(names) or None]
        evenly = np.linspace(0, len(present) - 1, min(most, len(present))).round().astype(int)
        on = np.flatnonzero(present)[:most] if len(present) > most else evenly
        for unit in np.setdiff1d(on, evenly).tolist():
            evenly[np.where(np.isin(evenly, on), np.inf, np.abs(evenly - unit)).argmin()] = unit
        units = np.sort(evenly)
        numbers, limit = self._inputs[:, units].toarray(), max(1.0, float(np.abs(self._inputs.data).max(initial=0)))
        titles = tuple(names[unit] if len(names) else f"feature {unit + 1}" for unit in units.tolist())
        now = tuple(format_number(number, 2) for number in present[units].round(2).tolist())
        if names is getattr(self._snapshot.setup.problem.dynamics, "states", None):  # one input for each state
            titles, now = tuple(f"in {title}" for title in titles), tuple("on" if text == "1" else "" for text in now)
        is_scaled = self.map.places is None and len(names) > 0 and not np.allclose(present, self.map.present[0])
        note = "scaled" if is_scaled else ""
        return Column("Inputs", units, self._maps(numbers / limit), present / limit, titles, now, note)

    def _hidden(self, layer: int, most: int) -> Column:
        """Of many units, those whose changes reach the next layer most strongly."""
        outputs, onward = self._outputs[layer], np.abs(np.nan_to_num(self.view.layers[layer + 1].weights))
        with np.errstate(over="ignore", invalid="ignore"):
            influence = outputs[1 : self._mapped.start].std(axis=0) * (onward.sum(axis=1) + 1e-9)
        units = np.sort(np.argsort(-influence, kind="stable")[:most])
        shares = outputs / outputs.max(axis=0).clip(min=1e-12)
        return Column(f"Layer {layer + 1}", units, self._maps(shares[:, units]), shares[0])

    def _output(self, most: int) -> Column:
        """Action values differ little beside their size, so each map shows one less their mean."""
        results, role = self.results, self.view.role
        units = np.sort(np.argsort(-results[0], kind="stable")[:most])
        shares = results - np.nanmean(results, axis=1, keepdims=True) if role == "q" else results
        if role != "policy":
            shares = shares / max(float(np.nanquantile(np.abs(shares), 0.9)), 1e-12)
        shown = self.shows_values if role == "value" else self.shows_policy
        shares = shares.clip(-1, 1) if shown else np.full_like(shares, np.nan)
        names = ("value",) if role == "value" else tuple(self.action_names[unit] for unit in units.tolist())
        numbers = tuple(map(self._text, results[0, units].tolist()))
        title = {"q": "Q", "policy": "π", "value": "V"}[role]
        return Column(f"Output {title}", units, self._maps(shares[:, units]), np.nan_to_num(shares[0]), names, numbers)

    def _text(self, number: float) -> str:
        if np.isnan(number):
            return "not offered"
        if self.view.role == "policy":
            return f"{number:.0%}" if self.shows_policy else "?"
        return format_number(number, 2 if abs(number) >= 10 else 3) if self.shows_values else "?"

    def _maps(self, numbers: Floats) -> Floats:
        return self.on_map(numbers).transpose(2, 0, 1)
