"""The hook through which a long export keeps a window responsive."""

from collections.abc import Callable
from typing import Any

# Calls a job that paints nothing, and returns its result. A window runs it on another thread; `operator.call` will do.
Offload = Callable[[Callable[[], Any]], Any]
