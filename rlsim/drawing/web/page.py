"""The HTML file of a lesson, a world or a run. It holds its style, script, fonts and recording, and loads nothing."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from html import escape
from operator import call
from string import Template

from PySide6.QtGui import QColor

from rlsim.core.offload import Offload
from rlsim.core.paths import RESOURCES
from rlsim.core.progress import CancelCheck, ProgressCallback
from rlsim.drawing.board import Board
from rlsim.drawing.documents.offscreen_scene import SceneRun
from rlsim.drawing.export.figure import ensure_qapplication
from rlsim.drawing.theme import DARK, LIGHT, Theme
from rlsim.drawing.web.fonts import font_faces
from rlsim.drawing.web.markup import prose
from rlsim.drawing.web.recording import Data, SceneRecorder, board_data, guarded
from rlsim.lessons.lesson import DamagedScene, Lesson, Scene, SceneControl
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.timeline.timeline import Timeline

# What the page of one world or run offers.
ALL_CONTROLS = (
    SceneControl.TRANSPORT,
    SceneControl.LAYERS,
    SceneControl.DETAILS,
    SceneControl.PSEUDOCODE,
    SceneControl.CURVE,
)

_SCENE_BUDGET, _ALONE_BUDGET = 5_000_000, 25_000_000  # letters of SVG; a small grid takes 40,000


def lesson_page(lesson: Lesson, answers: bool, progress: ProgressCallback, aside: Offload = call) -> str:
    """Without `answers`, nothing that a reveal would show is in the file."""
    ensure_qapplication()

    def record(scene: Scene, meanwhile: CancelCheck) -> Data:
        budget = max(_SCENE_BUDGET, _ALONE_BUDGET // len(lesson.scenes))
        return SceneRecorder(aside(partial(SceneRun, scene)), budget, answers, True, meanwhile, aside).record()

    def scenes() -> Iterator[Data]:
        for place, scene in enumerate(lesson.scenes):
            meanwhile = partial(progress, place / len(lesson.scenes))
            words = {"title": scene.title, "chapter": scene.chapter}
            if isinstance(scene, DamagedScene):  # its problem may quote an answer
                yield words | {"problem": f"This scene is damaged. {scene.problem if answers else ''}"}
            else:
                yield words | {"text": prose(scene.text)} | guarded(partial(record, scene, meanwhile))

    return _document(lesson.title or "Lesson", scenes(), aside)


def run_page(
    scene: Scene,
    timeline: Timeline | None,
    progress: ProgressCallback,
    aside: Offload = call,
    on_screen: Snapshot | None = None,
) -> str:
    """One world with its run, which is the `timeline` if one is given. A run that has not begun is played."""
    ensure_qapplication()
    run = aside(partial(SceneRun, scene, timeline, on_screen))
    recorder = SceneRecorder(run, _ALONE_BUDGET, True, not run.timeline.end, partial(progress, 0), aside)
    return _document(scene.title, [{"text": prose(scene.text)} | recorder.record()], aside)


def board_page(title: str, board: Board) -> str:
    """One picture, with no run behind it."""
    return _document(title, [board_data(board)], call)


def _document(title: str, scenes: Iterable[Data], aside: Offload) -> str:
    """Each scene is compressed alone, so that a page opens as soon as one is unpacked."""
    letters, contents, blocks = set(title), [], []
    for scene in scenes:
        text = json.dumps(scene, ensure_ascii=False, separators=(",", ":"))
        letters |= set(text)
        contents.append({key: scene.get(key, "") for key in ("title", "chapter")})
        packed = b64encode(aside(partial(gzip.compress, text.encode(errors="replace"), 6, mtime=0))).decode()
        blocks.append(f'<script type="application/gzip" class="scene">{packed}</script>')
    layout, style, script = (
        (RESOURCES / "web" / name).read_text("utf-8") for name in ("page.html", "page.css", "player.js")
    )
    colours = f"{_colours(LIGHT)}@media screen and (prefers-color-scheme:dark){{{_colours(DARK)}}}"
    fonts = aside(partial(font_faces, letters | set(layout + style + script)))
    return Template(layout).substitute(
        title=escape(title.encode(errors="replace").decode()),
        style=f"{fonts}{colours}\n{style}",
        contents=escape(json.dumps(contents)),
        scenes="\n".join(blocks),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _colours(theme: Theme) -> str:
    """A theme as CSS variables. The terms of a formula are recorded in the light one's colours, and get this one's."""
    named = (f"--{name}:{value.name()}" for name, value in vars(theme).items() if isinstance(value, QColor))
    terms = (f'[mathcolor="{LIGHT.role_colours[role]}"]{{color:{own}}}' for role, own in theme.role_colours.items())
    return f":root{{{';'.join(named).replace('_', '-')}}}{''.join(terms)}"
