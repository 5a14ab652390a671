"""Where the window keeps its settings, its log and recovery copies."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from platformdirs import user_state_path
from pydantic import Field

from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.files.atomic_write import write_atomically

MIN_TEXT_SCALE, MAX_TEXT_SCALE = 0.8, 2.0


def user_folder() -> Path:
    """The per-user folder, or `RLSIM_HOME`. If it cannot be made, the error comes when a file is written there."""
    folder = Path(os.environ.get("RLSIM_HOME") or user_state_path("rlsim", appauthor=False))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


class WindowSettings(FrozenModel):
    theme: Literal["system", "light", "dark"] = "system"
    text_scale: float = Field(default=1.0, ge=MIN_TEXT_SCALE, le=MAX_TEXT_SCALE)
    recent: tuple[str, ...] = ()
    folder: str = ""  # where file dialogs open
    geometry: str = Field(default="", pattern="^[0-9a-f]*$")


def read_settings() -> WindowSettings:
    """The saved settings, or the defaults if the file is missing or damaged."""
    try:
        return WindowSettings.model_validate_json((user_folder() / "settings.json").read_bytes())
    except (OSError, ValueError):
        return WindowSettings()


def change_settings(**changes: object) -> None:
    """Change some settings, keeping what other windows have changed. A failure to write is ignored."""
    with suppress(InputError):
        text = read_settings().changed(**changes).model_dump_json(indent=2)
        write_atomically(user_folder() / "settings.json", text, durable=False)
