"""Every kind of subject that a world file can hold. Each model is imported when a file first needs it."""

from pkgutil import resolve_name

from rlsim.core.subject import Subject

KINDS = {
    "grid": "rlsim.worlds.grid:Grid",
    "bandit": "rlsim.worlds.bandit:Bandit",
    "blackjack": "rlsim.worlds.blackjack:Blackjack",
    "graph": "rlsim.worlds.graph:Graph",
    "landscape": "rlsim.optimization.landscape:Landscape",
}


def model_of(kind: str) -> type[Subject]:
    model: type[Subject] = resolve_name(KINDS[kind])
    return model
