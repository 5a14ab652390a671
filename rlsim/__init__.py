"""rlsim: a simulator for teaching reinforcement learning.

world = rlsim.load("cliff-walking")
result = rlsim.run(world, "sarsa", episodes=500, alpha=0.5)
rlsim.evaluate(world, result.policy).optimal
"""

import lazy_loader

__version__ = "2.0.0"

# The public names are listed in __init__.pyi. Each is imported on first use, so `rlsim --help` need not wait for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
