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

BELLMAN_TOPIC = "working"  # a topic that is read together with the canvas, and so must cover none of it

_NOTICE_MS = 8000
_WIDEST = 760
_LONGEST = 600  # characters


class Banner(QFrame):
    def __init__(self, text: str, wrong: bool, choices: BannerButtons, dismiss: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setProperty("role", "alarm" if wrong else "notice")
        self.text = text
        self.buttons = {title: button(title, slot=slot) for title, slot in choices.items()}
        words = label(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…", "sentence", wrap=True)
        line = row(words, *self.buttons.values(), button("", "mdi6.close", dismiss, "Dismiss"))
        line.setContentsMargins(12, 7, 8, 7)
        line.setStretch(0, 1)
        self.setLayout(line)


class BannerStack(QWidget):
    """One message for each topic. What the session tells lasts until the next edit; a fault, until it is mended.

    A world with faults cannot run, and all its canvas is needed to mend them, so they float over `idle` instead.
    """

    claimed = Signal(QWidget, int)  # the host, and the height at its foot in which it should draw nothing

    def __init__(self, session: Session, host: QWidget, idle: QWidget) -> None:
        super().__init__(host)
        self.shown: dict[str, Banner] = {}
        self._session, self._host, self._usual_host, self._idle = session, host, host, idle
        self._trouble = ""
        self._stack = column(spacing=4)
        self.setLayout(self._stack)
        self._fading = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        for signal in self._fading.timeout, session.document.changed, session.optionsChanged:
            signal.connect(self._forget)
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
        self._usual_host, analysis = host, self._session.analysis
        self._host.removeEventFilter(self)
        self._host = self._idle if analysis.trouble and not analysis.fitting and self._idle.isVisible() else host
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
            width = min(self._host.width() - 8, round(_WIDEST * self._session.theme.scale))
            height = self.heightForWidth(width)
            self.setGeometry((self._host.width() - width) // 2, self._host.height() - height - 2, width, height)
            self.raise_()
        self.claimed.emit(self._host, self.height() + 2 if BELLMAN_TOPIC in self.shown else 0)

    def _tell(self, text: str, wrong: bool) -> None:
        self.post("told", text, wrong)
        (self._fading.stop if wrong else self._fading.start)()

    def _forget(self) -> None:
        self.post("told", "")

    def _show_trouble(self) -> None:
        if (trouble := self._session.analysis.trouble) != self._trouble:
            self._trouble = trouble
            self.post("trouble", trouble[:1].upper() + trouble[1:])
            self.float_over(self._usual_host)
