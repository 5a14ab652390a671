"""Round numbers, for settings and labels that people read."""


def significant(value: float, digits: int) -> float:
    """The value with this many significant digits."""
    return float(f"{value:.{digits}g}")
