"""The recycling robot (Sutton and Barto, example 3.3). A state is the charge of its battery."""

from collections.abc import Iterator
from typing import Annotated

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

gamma = 0.9
start = "high"
states = ["high", "low"]


def transitions(
    battery: str,
    action: str,
    stay_high: Annotated[float, Slider("Stays high, α", 0, 1, "The chance that a search leaves it high.")] = 0.8,
    stay_low: Annotated[float, Slider("Stays low, β", 0, 1, "The chance that a search does not run it flat.")] = 0.6,
    search_reward: Annotated[float, Slider("Search reward", 0, 10, "The cans that a search finds.")] = 2.0,
    wait_reward: Annotated[float, Slider("Wait reward", 0, 10, "The cans that people bring meanwhile.")] = 1.0,
    rescue_reward: Annotated[float, Slider("Rescue reward", -20, 0, "What running flat pays.")] = -3.0,
) -> Iterator[Outcome]:
    if action == "recharge":
        yield 1, "high", 0, False
    elif action == "wait":
        yield 1, battery, wait_reward, False
    elif battery == "high":
        yield stay_high, "high", search_reward, False
        yield 1 - stay_high, "low", search_reward, False
    else:
        yield stay_low, "low", search_reward, False
        yield 1 - stay_low, "high", rescue_reward, False


def actions(battery: str) -> list[str]:
    return ["search", "wait"] if battery == "high" else ["search", "wait", "recharge"]
