"""Where the states of a Gymnasium environment lie, so that its world can be drawn as maps."""

from typing import Any

_TAXI = "gymnasium.envs.toy_text.taxi"
_TAXI_AXES = "taxi row", "taxi column", "passenger", "destination"
_TAXI_ACTIONS = "south", "north", "east", "west", "pick up", "drop off"


def coordinate_keys(env: Any) -> dict[str, Any]:
    """The keys to add to its graph. Taxi packs four numbers into each state, and has a method that unpacks them."""
    if type(env).__module__ != _TAXI:
        return {}
    coordinates = {str(state): tuple(env.decode(state)) for state in env.P}
    labels = {str(number): label for number, label in enumerate(_TAXI_ACTIONS)}
    return {"axes": _TAXI_AXES, "coordinates": coordinates, "action_labels": labels}
