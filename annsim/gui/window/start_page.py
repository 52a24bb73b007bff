"""The start page, which the window shows before a project is open."""

from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QApplication, QLayout, QScrollArea, QWidget

from annsim.gui.files.projects import FileCommands, Then
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.system import theme
from annsim.gui.system.preferences import recent_files
from annsim.gui.widgets.basic import Card, ShortLabel, boxed, button, column, label, row, tip
from annsim.gui.widgets.scrolling import keep_room_for_scroll_bar
from annsim.gui.window.lesson_gallery import Gallery
from annsim.i18n import _

WIDTH = 90  # in units of the font size

# Pictures in a box of 120 × 64, in the theme's colours.
FIT_PICTURE = """
<path d="M6 52C26 52 30 12 52 14S80 50 96 40 110 18 114 12" stroke="{negative}" stroke-width="3"/>
<path d="M12 47h0M24 44h0M31 26h0M44 20h0M56 10h0M65 27h0M76 30h0M86 47h0M101 40h0M107 19h0"
      stroke="{accent}" stroke-width="6.5"/>"""
DRAW_PICTURE = """
<path d="M22 20C40 20 40 10 60 10M22 44C40 44 40 32 60 32M60 54C80 54 80 32 98 32
         M22 20C40 20 40 54 60 54"
      stroke="{positive}" stroke-width="2.5"/>
<path d="M22 20C40 20 40 32 60 32M22 44C40 44 40 54 60 54M60 10C80 10 80 32 98 32M60 32H98"
      stroke="{negative}" stroke-width="2"/>
<path d="M22 20h0M22 44h0M60 10h0M60 32h0M60 54h0M98 32h0" stroke="{accent}" stroke-width="14"/>"""

CONTROL_PICTURE = """
<path d="M6 54H22V22H114" stroke="{negative}" stroke-width="2.5" stroke-dasharray="5 6"/>
<path d="M6 54H22C34 54 36 8 48 8S62 29 72 29 84 19 94 20 106 22 114 22"
      stroke="{accent}" stroke-width="3.5"/>"""


def _picture(paths: str) -> QWidget:
    shapes = paths.format_map(vars(theme.current())).replace("h0", "h0.01")
    picture = QSvgWidget()
    svg = f'<svg viewBox="0 0 120 64"><g fill="none" stroke-linecap="round">{shapes}</g></svg>'
    picture.load(QByteArray(svg.encode()))
    picture.setFixedSize(90, 48)
    return picture


def _large_card(title: str, summary: str, picture: str, on_click: Then) -> Card:
    words = column(label(title, "figure"), label(summary, "muted", wrap=True), None, spacing=3)
    content = row(_picture(picture), spacing=14, margin=16)
    content.addLayout(words, 1)
    return Card(title, content, on_click)


class StartPage(QScrollArea):
    """The ways to begin: fit a table, draw a network, control a plant, or open something."""

    def __init__(
        self,
        jobs: Jobs,
        files: FileCommands,
        fit: Then,
        paste: Then,
        control: Then,
        go_back: Then | None,
    ) -> None:
        """`paste` loads the clipboard's table, and `go_back` returns to any open project."""
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        keep_room_for_scroll_bar(self)
        self._files, self._paste = files, paste
        self.fit = _large_card(
            _("Fit my data"),
            _(
                "Choose a spreadsheet and the column to predict. Dates and values, such as "
                "monthly sales, give a forecast."
            ),
            FIT_PICTURE,
            fit,
        )
        self.draw = _large_card(
            _("Draw a network"),
            _("Start from an empty canvas. Drag layers from the palette and join them."),
            DRAW_PICTURE,
            files.new,
        )
        self.control = _large_card(
            _("Control a plant"),
            _(
                "Close the loop on an equation or a model, and race neural controllers against a "
                "well-tuned PID."
            ),
            CONTROL_PICTURE,
            control,
        )
        title = row(label("annsim", "title"), None)
        if go_back is not None:
            title.addWidget(button(_("Back to the open project"), go_back, "primary"))
            QShortcut(Qt.Key.Key_Escape, self, go_back)
        subtitle = label(_("Draw a neural network, give it data, and watch it learn."), "muted")
        self.gallery = Gallery(files.open_lesson, jobs)
        self.gallery.search.installEventFilter(self)
        cards = row(self.fit, self.draw, self.control, spacing=14)
        page = boxed(column(title, subtitle, 10, cards, 6, self._recent(), 14, self.gallery, None))
        page.setMaximumWidth(WIDTH * theme.current().normal)
        centred = row(None, None, margin=20)
        centred.insertWidget(1, page, 100)
        self.setWidget(boxed(centred, "page"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Paste a table as data, although the lesson search has the focus."""
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if is_paste and event.type() == QEvent.Type.KeyPress:
            text = QApplication.clipboard().text().strip()
            if "\n" in text or "\t" in text:
                self._paste()
                return True
        return super().eventFilter(watched, event)

    def _recent(self) -> QLayout:
        """A row with a link that opens a project, and a card for each recent project."""
        layout = row(button(_("Open a project…"), self._files.choose_and_open, "link"), 8)
        self.recent: list[Card] = []
        for path in recent_files()[:5]:
            content = column(
                ShortLabel(path.stem, "strong"), ShortLabel(str(path.parent), "caption"), spacing=0
            )
            content.setContentsMargins(12, 6, 12, 6)
            self.recent.append(Card(path.stem, content, partial(self._files.open, path)))
            self.recent[-1].setToolTip(tip(str(path)))
            layout.addWidget(self.recent[-1], 1)
        if not self.recent:
            layout.addWidget(label(_("Projects that you save appear here."), "caption"))
        layout.addStretch(5 - len(self.recent))
        return layout
