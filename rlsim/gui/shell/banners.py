"""Messages that float over the canvas, so that nothing moves under the mouse when one comes or goes."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import label
from rlsim.gui.widgets.layouts import column, discard, row

BannerButtons = Mapping[str, Callable[[], object]]

BELLMAN_TOPIC = "working"  # this banner is read together with the canvas, so the canvas makes room for it

_NOTICE_MS = 8000
_MAX_WIDTH = 760
_MAX_CHARACTERS = 600


class Banner(QFrame):
    def __init__(self, text: str, wrong: bool, choices: BannerButtons, dismiss: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setProperty("role", "alarm" if wrong else "notice")
        self.text = text
        self.buttons = {title: button(title, slot=slot) for title, slot in choices.items()}
        message = label(text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}…", "sentence", wrap=True)
        close = button("", "mdi6.close", dismiss, "Dismiss")
        self.setLayout(row(message, *self.buttons.values(), close, stretch=[1], margins=(12, 7, 8, 7)))


class BannerStack(QWidget):
    """One message for each topic. `Session.tell` lasts until the user's next move, and a fault until it is fixed.

    The user needs the whole canvas to fix a world's faults, so those float over `fault_host` instead. A presentation
    is never covered: its messages go in `strip`, under the page, and those from before wait until it is over.
    """

    claimed = Signal(QWidget, int)  # the host widget, and the height at its bottom that it should leave empty

    def __init__(self, session: Session, host: QWidget, fault_host: QWidget) -> None:
        super().__init__(host)
        self.shown: dict[str, Banner] = {}
        self._session, self._host, self._default_host, self._fault_host = session, host, host, fault_host
        self.strip = QWidget(visible=False)
        self._trouble, self._presenting = "", False
        self._seen = session.view.layer, session.view.hidden
        self._stack = column(spacing=4)
        self.setLayout(self._stack)
        self._expiry = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        moves = session.document.changed, session.optionsChanged, session.selectionChanged, session.run.commanded
        for signal in self._expiry.timeout, *moves:
            signal.connect(self.clear_told)
        session.viewChanged.connect(self._follow_view)
        session.told.connect(self._tell)
        session.pipeline.analysed.connect(self._show_trouble)
        self.float_over(host)

    def text(self, topic: str) -> str:
        return self.shown[topic].text if topic in self.shown else ""

    def post(self, topic: str, text: str, wrong: bool = True, choices: BannerButtons | None = None) -> None:
        """Replace the topic's message; with no text, remove it."""
        if topic in self.shown:
            discard(self.shown.pop(topic))
        elif not text:
            return
        if text:
            self.shown[topic] = Banner(text, wrong, choices or {}, partial(self.post, topic, ""))
            self._stack.addWidget(self.shown[topic])
            self.shown[topic].show()
        self.float_over(self._default_host)

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self.clear_told()
        for topic, banner in self.shown.items():
            banner.setVisible(not presenting or topic in (BELLMAN_TOPIC, "trouble"))
        self.float_over(self._default_host)

    def float_over(self, host: QWidget) -> None:
        self._default_host, analysis = host, self._session.analysis
        if self._presenting and self._in_sight - {BELLMAN_TOPIC}:
            host = self.strip
        elif analysis.trouble and not analysis.fitting and self._fault_host.isVisible():
            host = self._fault_host
        self._host.removeEventFilter(self)
        self._host = host
        self.setParent(host)
        host.installEventFilter(self)
        self.strip.setVisible(host is self.strip)
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place()
        return False

    @property
    def _in_sight(self) -> set[str]:
        return {topic for topic, banner in self.shown.items() if not banner.isHidden()}

    def _place(self) -> None:
        self.setVisible(bool(self._in_sight))
        if self._in_sight:
            width = min(self._host.width() - 8, round(_MAX_WIDTH * self._session.theme.scale))
            height = self.heightForWidth(width)
            if self._host is self.strip:
                self.strip.setFixedHeight(height + 4)
            self.setGeometry((self._host.width() - width) // 2, self._host.height() - height - 2, width, height)
            self.raise_()
        self.claimed.emit(self._host, self.height() + 2 if BELLMAN_TOPIC in self.shown else 0)

    def _tell(self, text: str, wrong: bool) -> None:
        self.post("told", text, wrong)
        (self._expiry.stop if wrong else self._expiry.start)()

    def clear_told(self) -> None:
        self.post("told", "")

    def _follow_view(self) -> None:
        seen, self._seen = self._seen, (self._session.view.layer, self._session.view.hidden)
        if seen != self._seen:
            self.clear_told()

    def _show_trouble(self) -> None:
        if (trouble := self._session.analysis.trouble) != self._trouble:
            self._trouble = trouble
            self.post("trouble", trouble[:1].upper() + trouble[1:])
