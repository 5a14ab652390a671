"""The blackjack table: which hand is being played, and how its cards and its result are drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

import qtawesome
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QRawFont, QTransform

from rlsim.core.explanation import format_number
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.markers import draw_badge
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, painter_state, stroke_with
from rlsim.drawing.primitives.text import draw_text
from rlsim.drawing.theme import LIGHT, Theme, faded, mixed, pixel_font
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import AgentMove, Snapshot
from rlsim.worlds.blackjack.compiler import BUST, HAS_NATURAL, HAS_NO_NATURAL, UNPLAYED
from rlsim.worlds.blackjack.dealt_cards import Card, DealtCards, hand_of
from rlsim.worlds.blackjack.rules import HouseRules

ASPECT = 0.7

# A card is drawn on this face and then scaled. It is paper, and so keeps its colours in the dark.
_FACE = QRectF(0, 0, 100 * ASPECT, 100)
_PAPER, _EDGE, _BACK = LIGHT.panel, QColor("#b4bbc9"), LIGHT.wall
_INKS = (LIGHT.ink, LIGHT.bad)
_SUITS = "\U000f08d1\U000f08d0\U000f08ce\U000f08cf"  # spade, heart, club and diamond in the icon font


@dataclass(frozen=True)
class HandInPlay:
    deal: DealtCards
    state: int  # where the next decision is made, or where the last one was
    over: bool = False
    reward: float | None = None  # once it is over, unless it was cut short
    held: tuple[int, int] | None = None  # how many cards the dealer and the player had before the last move


def hand_in_play(board: Board) -> HandInPlay | None:
    """The run's hand, or between hands the last one. A run that plays no hands shows the selected state's."""
    rules, snapshot, mdp = board.subject, board.snapshot, board.mdp
    if mdp is None or not isinstance(rules, HouseRules):
        return None
    seed = snapshot.setup.options.seed if snapshot else 0
    if snapshot and (moves := _moves_of_hand(snapshot)):
        return _replayed(DealtCards(rules, moves[0].state, seed, moves[0].episode), mdp, moves)
    candidates = (snapshot.agent, snapshot.upcoming, board.selected) if snapshot else (board.selected,)
    state = next((each for each in candidates if each is not None), None)
    if state is None:
        return None
    return HandInPlay(DealtCards(rules, state, seed, snapshot.counts.episodes if snapshot else 0), state)


def _moves_of_hand(snapshot: Snapshot) -> list[AgentMove]:
    """A typed move that no card could produce has nothing to show, so the hand starts afresh after it."""
    if not snapshot.moves:
        return []
    episode = snapshot.moves[-1].episode if snapshot.agent is None else snapshot.counts.episodes
    return [*takewhile(lambda move: move.episode == episode and move.outcome >= 0, reversed(snapshot.moves))][::-1]


def _replayed(deal: DealtCards, mdp: MDP, moves: list[AgentMove]) -> HandInPlay:
    assert mdp.detail is not None
    for move in moves:
        held = len(deal.dealer), len(deal.player)
        deal.play(mdp.action[move.pair], mdp.detail[move.outcome])
    paid = float(mdp.unshaped.table.reward[move.outcome]) if mdp.unshaped else move.reward
    reward = paid if move.terminated else None
    return HandInPlay(deal, move.next_state, move.terminated or move.cut, reward, held)


def draw_card_table(qpainter: QPainter, rect: QRectF, play: HandInPlay | None, motion: float, theme: Theme) -> None:
    """The cards of the last move arrive as `motion` goes from 0 to 1."""
    fill_with(qpainter, mixed(theme.panel, theme.count, 0.13))
    qpainter.drawRoundedRect(rect, 10, 10)
    inner = inset(rect, min(10.0, 0.06 * rect.height()))
    size = min(15 * theme.scale, max(0.17 * rect.height(), 10), max(0.04 * rect.width(), 10))
    left = QRectF(inner.left(), inner.top(), 0.4 * inner.width(), inner.height())
    seats = left, left.translated(0.6 * inner.width(), 0)
    for index, (seat, caption) in enumerate(zip(seats, hand_captions(play), strict=True)):
        draw_text(qpainter, QRectF(seat.x(), seat.y(), seat.width(), 1.1 * size), caption, theme.ink, size, bold=True)
        room = seat.adjusted(0, 1.55 * size, 0, 0)
        if play is None:
            stroke_with(qpainter, mixed(theme.panel, theme.count, 0.5), 1.2, dashed=True)
            for place in _fan(room, 2):
                qpainter.drawRoundedRect(place, 6, 6)
        else:
            cards = (play.deal.dealer, play.deal.player)[index]
            _draw_cards(qpainter, room, cards, play.held[index] if play.held else len(cards), motion)
    _draw_result(qpainter, box_at(inner.center(), 0.2 * inner.width(), 1.5 * size), play, size, theme)


def hand_captions(play: HandInPlay | None) -> tuple[str, str]:
    """Over the dealer's cards and the player's."""
    if play is None:
        return "Dealer", "Player"
    hand = play.deal.hand
    return _dealer_caption(play.deal), f"Player busts: {hand.total}" if hand.bust else f"Player: {hand}"


def _dealer_caption(deal: DealtCards) -> str:
    total = hand_of(deal.dealer).total
    return {
        UNPLAYED: f"Dealer shows {'A' if total == 11 else total}",
        BUST: f"Dealer busts: {total}",
        HAS_NATURAL: "Dealer: natural",
        HAS_NO_NATURAL: "Dealer: no natural",
    }.get(deal.finish, f"Dealer: {total}")


def _fan(room: QRectF, cards: int) -> list[QRectF]:
    """Cards lie apart while there is room, then overlap, and shrink sooner than cover each other's rank."""
    width = max(1.0, min(ASPECT * room.height(), room.width() / (1 + 0.62 * (cards - 1))))
    step = min(1.1 * width, (room.width() - width) / (cards - 1))
    offsets = (QPointF((index - (cards - 1) / 2) * step, 0) for index in range(cards))
    return [box_at(room.center() + offset, width, width / ASPECT) for offset in offsets]


def _draw_cards(qpainter: QPainter, room: QRectF, cards: Sequence[Card], held: int, motion: float) -> None:
    """The first `held` cards were there already, and shift to make room. A lone card has the hole card beside it."""
    faces = [*cards, None] if len(cards) == 1 else cards
    before, eased = _fan(room, max(held, 2)), 1 - (1 - motion) ** 2
    for index, (card, place) in enumerate(zip(faces, _fan(room, len(faces)), strict=True)):
        start = before[index] if index < len(before) else place.translated(0, -0.2 * place.height())
        place.translate((start.center() - place.center()) * (1 - eased))
        with painter_state(qpainter):
            if card and index >= held and motion < 1:
                if index < len(before):
                    draw_card(qpainter, place, None)
                qpainter.setOpacity(eased)
            draw_card(qpainter, place, card)


def _draw_result(qpainter: QPainter, line: QRectF, play: HandInPlay | None, size: float, theme: Theme) -> None:
    if play is None or play.reward is None:
        words = "No hand" if play is None else "Cut short" if play.over else "To play"
        draw_text(qpainter, line, words, theme.muted, size)
        return
    verdict = "Win" if play.reward > 0 else "Lose" if play.reward < 0 else "Draw"
    draw_text(qpainter, line.translated(0, -0.7 * size), verdict, theme.ink, size)
    colour = theme.value_colour(math.copysign(1, play.reward)) if play.reward else theme.wall
    paid = ("+" if play.reward > 0 else "") + format_number(play.reward)
    draw_badge(qpainter, line.center() + QPointF(0, 1.2 * size), paid, colour, min(1.4 * size, 0.28 * line.width()))


def draw_card(qpainter: QPainter, rect: QRectF, card: Card | None) -> None:
    """None lies face down. The index is large, so that it reads from the back row and under the next card."""
    with painter_state(qpainter):
        qpainter.translate(rect.topLeft())
        qpainter.scale(rect.height() / 100, rect.height() / 100)
        fill_with(qpainter, faded(LIGHT.ink, 0.14))
        qpainter.drawRoundedRect(_FACE.adjusted(-1.5, 1, 1, 3), 9, 9)
        fill_with(qpainter, _PAPER, QPen(_EDGE, 1))
        qpainter.drawRoundedRect(_FACE, 8, 8)
        if card is None:
            fill_with(qpainter, _BACK)
            qpainter.drawRoundedRect(_FACE.adjusted(5, 5, -5, -5), 4, 4)
            qpainter.fillPath(_lattice(), faded(_PAPER, 0.28))
        else:
            ink = _INKS[card.suit % 2]
            qpainter.setPen(ink)
            qpainter.setFont(pixel_font(25, bold=True))
            qpainter.drawText(QRectF(5, 3, 60, 30), Qt.AlignmentFlag.AlignVCenter, card.rank)
            qpainter.fillPath(_placed(card.suit, 14, 42, 8), ink)
            qpainter.fillPath(_placed(card.suit, 43, 72, 20), ink)


@cache
def _lattice() -> QPainterPath:
    path = QPainterPath()
    for row in range(5):
        for column in range(4):
            path.addPath(_placed(3, 15.5 + 13 * column, 17 + 16.5 * row, 7.5))
    return path


def _placed(suit: int, x: float, y: float, radius: float) -> QPainterPath:
    shape = _suit_shape(suit)
    box = shape.boundingRect()
    scale = 2 * radius / box.height()
    return QTransform(scale, 0, 0, scale, x, y).map(shape.translated(-box.center()))


@cache
def _suit_shape(suit: int) -> QPainterPath:
    font = QRawFont(str(next(Path(qtawesome.get_fonts_info()[0]).glob("materialdesignicons6-*.ttf"))), 200)
    return font.pathForGlyph(font.glyphIndexesForString(_SUITS)[suit])
