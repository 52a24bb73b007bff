"""The lessons, chapter by chapter, with a search field."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from annsim.gui.system import theme
from annsim.gui.widgets.basic import Card, FittedLineEdit, boxed, column, heading, label, row
from annsim.i18n import _
from annsim.project.lessons import catalogue
from annsim.project.values.words import in_current_language

ACROSS = 5
THUMBNAIL_HEIGHT = 8.5  # in units of the font size


class Thumbnail(QWidget):
    """A lesson's small picture, which is read from its file only when it comes into sight."""

    def __init__(self, lesson_id: str) -> None:
        super().__init__()
        self.setFixedHeight(int(THUMBNAIL_HEIGHT * theme.current().normal))
        self._path = catalogue.folder() / "thumbnails" / f"{lesson_id}.png"

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = QPixmap(str(self._path))  # which Qt caches
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, Qt.GlobalColor.white)
            if not picture.isNull():
                ratio = self.devicePixelRatioF()
                picture = picture.scaled(
                    self.size() * ratio,
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                picture.setDevicePixelRatio(ratio)
                spare = self.size() - picture.deviceIndependentSize().toSize()
                painter.setClipPath(outline)
                painter.drawPixmap(spare.width() // 2, spare.height() // 2, picture)


class Gallery(QWidget):
    """A card for each lesson that matches the search, grouped by chapter."""

    def __init__(self, open_lesson: Callable[[str], object]) -> None:
        super().__init__()
        self._open_lesson = open_lesson
        hint = _("Search by topic or MATLAB name, such as newff")
        self.search = FittedLineEdit(f"{hint} ✕ ")  # with room for the button that clears it
        self.search.setPlaceholderText(hint)
        self.search.setAccessibleName(_("Search the lessons"))
        self.search.setClearButtonEnabled(True)
        self.search.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.search.textChanged.connect(self._show_found)
        self.search.returnPressed.connect(self._open_first)
        self._nothing = label(_("No lesson has all of those words."), "muted")
        self.cards = {lesson_id: self._card(lesson_id) for lesson_id in catalogue.lessons()}
        self._grids: dict[str, QGridLayout] = {}
        self._chapters: dict[str, QWidget] = {}
        for chapter, title in catalogue.CHAPTERS.items():
            grid = self._grids[chapter] = QGridLayout()
            grid.setSpacing(10)
            for place in range(ACROSS):
                grid.setColumnStretch(place, 1)
            self._chapters[chapter] = boxed(column(6, heading(_(title)), grid))
        top = row(label(_("Lessons"), "figure"), None, self.search)
        self.setLayout(column(top, self._nothing, *self._chapters.values()))
        self._show_found()

    def _card(self, lesson_id: str) -> Card:
        lesson = catalogue.lesson_named(lesson_id)
        title = in_current_language(lesson.title)
        summary = label(in_current_language(lesson.summary), "caption", wrap=True)
        words = column(label(title, "strong", wrap=True), summary, None, spacing=1, margin=4)
        content = column(Thumbnail(lesson_id), words, spacing=2, margin=6)
        card = Card(title, content, partial(self._open_lesson, lesson_id))
        card.setParent(self)
        return card

    def _show_found(self) -> None:
        found = catalogue.search_lessons(self.search.text())
        for lesson_id, card in self.cards.items():
            self._grids[catalogue.lesson_named(lesson_id).chapter].removeWidget(card)
            card.hide()
        for lesson_id in found:
            grid = self._grids[catalogue.lesson_named(lesson_id).chapter]
            grid.addWidget(self.cards[lesson_id], *divmod(grid.count(), ACROSS))
            self.cards[lesson_id].show()
        for chapter, box in self._chapters.items():
            box.setVisible(self._grids[chapter].count() > 0)
        self._nothing.setVisible(not found)

    def _open_first(self) -> None:
        for lesson_id in catalogue.search_lessons(self.search.text())[:1]:
            self._open_lesson(lesson_id)
