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
    """Shows one message for each topic. `Session.tell` lasts until the next edit, and a fault until it is fixed.

    The user needs the whole canvas to fix a world's faults, so those float over `fault_host` instead.
    """

    claimed = Signal(QWidget, int)  # the host widget, and the height at its bottom that it should leave empty

    def __init__(self, session: Session, host: QWidget, fault_host: QWidget) -> None:
        super().__init__(host)
        self.shown: dict[str, Banner] = {}
        self._session, self._host, self._default_host, self._fault_host = session, host, host, fault_host
        self._trouble = ""
        self._stack = column(spacing=4)
        self.setLayout(self._stack)
        self._expiry = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        for signal in self._expiry.timeout, session.document.changed, session.optionsChanged:
            signal.connect(self._clear_told)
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
        self._place()

    def float_over(self, host: QWidget) -> None:
        self._default_host, analysis = host, self._session.analysis
        self._host.removeEventFilter(self)
        has_faults = analysis.trouble and not analysis.fitting
        self._host = self._fault_host if has_faults and self._fault_host.isVisible() else host
        self.setParent(self._host)
        self._host.installEventFilter(self)
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place()
        return False

    def _place(self) -> None:
        self.setVisible(bool(self.shown))
        if self.shown:
            width = min(self._host.width() - 8, round(_MAX_WIDTH * self._session.theme.scale))
            height = self.heightForWidth(width)
            self.setGeometry((self._host.width() - width) // 2, self._host.height() - height - 2, width, height)
            self.raise_()
        self.claimed.emit(self._host, self.height() + 2 if BELLMAN_TOPIC in self.shown else 0)

    def _tell(self, text: str, wrong: bool) -> None:
        self.post("told", text, wrong)
        (self._expiry.stop if wrong else self._expiry.start)()

    def _clear_told(self) -> None:
        self.post("told", "")

    def _show_trouble(self) -> None:
        if (trouble := self._session.analysis.trouble) != self._trouble:
            self._trouble = trouble
            self.post("trouble", trouble[:1].upper() + trouble[1:])
            self.float_over(self._default_host)
