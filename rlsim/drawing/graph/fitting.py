"""Chooses how far a diagram's states are spread, and how large its text is, so that it fills a canvas."""

import math

import numpy as np

from rlsim.drawing.graph.edge_routing import MAX_REFINED_ROWS, route_edges
from rlsim.drawing.graph.label_text import DiagramStyle
from rlsim.drawing.graph.obstacles import corners_of
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import state_positions

MAX_STRETCH = 2.5
_EM_RANGE = 0.055, 0.115  # as shares of a typical edge
_LEAST_TEXT, _CROWDED_EM = 11.5, 0.18  # sooner than have fewer pixels, text takes up to this share
_ROOM_FOR_ROW = 70  # square ems. With less, a large graph's labels would be pushed out past its states.


def fitted_style(graph: Graph, style: DiagramStyle, room: complex, text_size: float) -> DiagramStyle:
    """The style whose text is as near `text_size` as leaves the edges room. `room` and `text_size` are in pixels."""
    places = {name: complex(*at) for name, at in state_positions(graph).items()}
    near, far = corners_of(np.array(list(places.values()), complex))
    lengths = [abs(places[row.target] - places[row.source]) for row in graph.transitions]
    edge, span = max(float(np.median([each for each in lengths if each] or [1.5])), 0.6), far - near
    is_large = len(graph.transitions) > MAX_REFINED_ROWS

    def leaving(margin: complex) -> DiagramStyle:
        """With that much room round the states. Its numbers are rounded, so that a resize tries few layouts."""
        spare = room.real / room.imag * (span + margin).imag - margin.real
        stretch = min(max(int(4 * spare / span.real) / 4, 1), MAX_STRETCH) if span.real else 1
        unit = min(room.real / (span.real * stretch + margin.real), room.imag / (span + margin).imag)
        em = min(max(text_size / unit, _EM_RANGE[0] * edge), _EM_RANGE[1] * edge * stretch**0.15)
        em = max(em, min(_LEAST_TEXT / unit, _CROWDED_EM * edge))
        if is_large:
            em = min(em, math.sqrt((span.real * stretch + edge) * (span.imag + edge) / len(lengths) / _ROOM_FOR_ROW))
        return style._replace(em=round(1.1 ** round(math.log(em, 1.1)), 4), stretch=stretch)

    guess = leaving(0.8 * edge * (1 + 1j))
    if is_large:
        return guess
    near, far = route_edges(graph, guess).corners
    return leaving(far - near - complex(span.real * guess.stretch, span.imag))
