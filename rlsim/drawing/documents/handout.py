"""A whole lesson on paper: each scene's words and picture, with or without what it reveals."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import call
from string import ascii_uppercase

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.offload import Offload
from rlsim.core.progress import CancelCheck
from rlsim.drawing.documents import pages
from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.drawing.documents.pages import BODY, TEXT_SIZE, PageBlock
from rlsim.drawing.export.figure import ensure_qapplication
from rlsim.drawing.primitives.math_text import draw_math_text, math_text_height
from rlsim.drawing.theme import PRINT
from rlsim.lessons.lesson import DamagedScene, Lesson, Scene, SceneControl

_PICTURE_HEIGHTS = 280, 660  # two scenes to a page, unless one has boards above each other


def handout_pdf(lesson: Lesson, revealed: bool, progress: Callable[[float], None], aside: Offload = call) -> bytes:
    """A scene that cannot be drawn says so in its place, and stops nothing."""
    ensure_qapplication()
    title = (lesson.title or "Lesson") + (", with the answers" if revealed else "")

    def blocks() -> Iterator[PageBlock]:
        yield from pages.heading(title, 22)
        for place, scene in enumerate(lesson.scenes, 1):
            meanwhile = partial(progress, (place - 1) / len(lesson.scenes))
            meanwhile()
            begins = scene.chapter and (place == 1 or scene.chapter != lesson.scenes[place - 2].chapter)
            yield from pages.heading(scene.chapter, 20) if begins else ()
            *others, last = *pages.heading(f"{place}. {scene.title}"), *_scene(scene, revealed, meanwhile, aside)
            yield from (*pages.keep_together(others), last)

    return pages.document_pdf(title, blocks())


def _scene(scene: Scene | DamagedScene, revealed: bool, meanwhile: CancelCheck, aside: Offload) -> Iterator[PageBlock]:
    if isinstance(scene, DamagedScene):
        yield from pages.paragraph(f"This scene is damaged. {scene.problem}", colour=PRINT.bad)
        return
    yield from _prose(scene.text)
    try:
        found = aside(partial(offscreen_scene, scene, len(scene.clicks) if revealed else 0, meanwhile))
        asked, figure = found.asked, aside(partial(found.figure, meanwhile))
        yield pages.picture(figure, float(np.clip(figure.size.height() / 2, *_PICTURE_HEIGHTS)))
        if SceneControl.CURVE in scene.controls and (curve := found.curve(scene.curve)):
            yield pages.picture(curve, _PICTURE_HEIGHTS[0])
    except InputError as error:
        asked = None
        yield from pages.paragraph(f"This scene cannot be drawn: {error}", colour=PRINT.bad)
    yield from _prose(scene.question or (asked.question if asked else ""), bold=True)
    if asked:
        lettered = [f"({letter})\u00a0{choice}" for letter, choice in zip(ascii_uppercase, asked.choices, strict=False)]
        yield from _prose(" \u00a0 ".join(lettered))
        if revealed:
            yield from _prose(" ".join([*(f"{lettered[index]}." for index in asked.right), asked.reason]))
    if revealed:
        for reveal in scene.reveals:
            yield from _prose(reveal.text)


def _prose(text: str, bold: bool = False) -> Iterator[PageBlock]:
    for paragraph in filter(str.strip, text.splitlines()):
        height = math_text_height(paragraph, BODY.width(), TEXT_SIZE, PRINT.ink, bold)
        draw = partial(draw_math_text, text=paragraph, size=TEXT_SIZE, colour=PRINT.ink, bold=bold)
        yield PageBlock(height, draw, before=7)
