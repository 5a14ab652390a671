"""The name of every recipe. It is apart from them, so that listing the built-in worlds imports none."""

# Each is in the module of the same name, in `rlsim/worlds/recipes`.
RECIPES = (
    "access-control",
    "car-rental",
    "easy21",
    "fine-maze",
    "gambler",
    "racetrack",
    "random-walk-19",
    "random-walk-1000",
    "recycling-robot",
)
