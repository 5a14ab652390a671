"""State graphs: any finite MDP, as a list of transitions."""

from rlsim.worlds.graph.model import Graph

__all__ = ["Graph"]
