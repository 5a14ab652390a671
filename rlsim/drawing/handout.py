"""A whole lesson on paper: each scene's words and picture, with or without what it reveals."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import call
from string import ascii_uppercase

import numpy as np

from rlsim.core.aside import Aside
from rlsim.core.errors import InputError
from rlsim.drawing.figures import start_drawing
from rlsim.drawing.paper import BODY, TEXT, Block, document, heading, picture, together, words
from rlsim.drawing.prose import draw_prose, prose_height
from rlsim.drawing.scene import Meanwhile, staged
from rlsim.drawing.theme import PRINT
from rlsim.lessons.lesson import Control, Damaged, Lesson, Scene

_PICTURE_HEIGHTS = 280, 660  # two scenes to a page, unless one has boards above each other


def handout_pdf(lesson: Lesson, revealed: bool, progress: Callable[[float], None], aside: Aside = call) -> bytes:
    """A scene that cannot be drawn says so in its place, and stops nothing."""
    start_drawing()
    title = (lesson.title or "Lesson") + ", with the answers" * revealed

    def blocks() -> Iterator[Block]:
        yield from heading(title, 22)
        for place, scene in enumerate(lesson.scenes, 1):
            meanwhile = partial(progress, (place - 1) / len(lesson.scenes))
            meanwhile()
            *others, last = *heading(f"{place}. {scene.title}"), *_scene(scene, revealed, meanwhile, aside)
            yield from (*together(others), last)

    return document(title, blocks())


def _scene(scene: Scene | Damaged, revealed: bool, meanwhile: Meanwhile, aside: Aside) -> Iterator[Block]:
    if isinstance(scene, Damaged):
        yield from words(f"This scene is damaged. {scene.problem}", colour=PRINT.bad)
        return
    yield from _prose(scene.text)
    try:
        found = aside(partial(staged, scene, len(scene.clicks) * revealed, meanwhile))
        asked, figure = found.asked, aside(partial(found.figure, meanwhile))
        yield picture(figure, float(np.clip(figure.size.height() / 2, *_PICTURE_HEIGHTS)))
        if Control.CURVE in scene.controls and (curve := found.curve(scene.curve)):
            yield picture(curve, _PICTURE_HEIGHTS[0])
    except InputError as error:
        asked = None
        yield from words(f"This scene cannot be drawn: {error}", colour=PRINT.bad)
    yield from _prose(scene.question or (asked.question if asked else ""), bold=True)
    if asked:
        lettered = [f"({letter})\u00a0{choice}" for letter, choice in zip(ascii_uppercase, asked.choices, strict=False)]
        yield from _prose(" \u00a0 ".join(lettered))
        if revealed:
            yield from _prose(" ".join([*(f"{lettered[index]}." for index in asked.right), asked.reason]))
    if revealed:
        for reveal in scene.reveals:
            yield from _prose(reveal.text)


def _prose(text: str, bold: bool = False) -> Iterator[Block]:
    for paragraph in filter(str.strip, text.splitlines()):
        height = prose_height(paragraph, BODY.width(), TEXT, PRINT.ink, bold)
        yield Block(height, partial(draw_prose, text=paragraph, size=TEXT, colour=PRINT.ink, bold=bold), before=7)
