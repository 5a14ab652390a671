"""Editing a loss landscape."""

from rlsim.core.progress import NEVER
from rlsim.gui.canvases.landscape.canvas import LandscapeCanvas
from rlsim.gui.canvases.landscape.palette import LandscapePalette
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.runs.race.learning_rate_search import default_racers, racer_text

EDITOR = EditorSpec(
    canvas=LandscapeCanvas,
    palette=LandscapePalette,
    algorithms=default_racers,
    new_racer=racer_text,
    filed=lambda options: {"racers": options.algorithms},
    head_start=NEVER,
    reruns_on_edit=True,
    speed=lambda landscape: max(5, round(landscape.steps / 15)),
    unused=lambda landscape: () if landscape.data else ("batch",),
)
