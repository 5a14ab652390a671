"""Where the shipped worlds, lessons and schemas are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# A wheel holds the folder inside the package; a checkout holds it beside.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
