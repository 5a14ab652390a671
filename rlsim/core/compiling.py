"""The hook through which the window or the terminal says what is being compiled."""

from collections.abc import Callable

# Each is told what is about to be compiled, such as "the exact solver", and then "" when it is ready.
WATCHERS: list[Callable[[str], None]] = []

_TITLES = {
    "rlsim.mdp.solver": "the exact solver",
    "rlsim.mdp.exact": "the exact solver",
    "rlsim.mdp": "the simulator",
    "rlsim.worlds": "the simulator",
    "rlsim.optimization": "the optimizers",
    "rlsim.runs.compare": "the comparison",
}


def announce_compiling(module: str) -> None:
    """Tell the watchers that a kernel of this module has to be compiled."""
    _tell(next((title for package, title in _TITLES.items() if module.startswith(package)), "the algorithm"))


def announce_compiled() -> None:
    _tell("")


def waiting_message(title: str) -> str:
    return f"Compiling {title} for this computer. It takes a few seconds, and only the first time."


def _tell(title: str) -> None:
    for watcher in WATCHERS:
        watcher(title)
