"""The lecturer's own lessons and then the course's, chapter by chapter, with a search field."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from annsim.gui.jobs.jobs import Job, Jobs, Queue
from annsim.gui.system import theme
from annsim.gui.system.preferences import lessons_folder, set_lessons_folder, usual_folder
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import (
    Card,
    FittedLineEdit,
    ShortLabel,
    boxed,
    button,
    column,
    heading,
    label,
    row,
    tip,
)
from annsim.gui.widgets.pictures import decoded
from annsim.i18n import N_, _
from annsim.project.lessons import catalogue, own_folder
from annsim.project.lessons.own_folder import ListedLesson
from annsim.project.lessons.search import matches
from annsim.project.values.lesson import Lesson
from annsim.project.values.words import in_current_language

ACROSS = 5
OWN = "own"  # the lecturer's lessons, as a chapter
MOST_OWN_LESSONS = 200
LONGEST_TITLE, LONGEST_SUMMARY = 60, 120  # characters
THUMBNAIL_HEIGHT = 8.5  # in units of the font size


class Thumbnail(QWidget):
    """A lesson's small picture, which is read only when it comes into sight."""

    def __init__(self, read: Callable[[], QImage | None], stand_in: str) -> None:
        """`stand_in` is a text to show if there is no picture."""
        super().__init__()
        self.setFixedHeight(int(THUMBNAIL_HEIGHT * theme.current().normal))
        self._read, self._stand_in = cache(read), stand_in

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._read()
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if picture is None or picture.isNull():
                painter.fillPath(outline, QColor(theme.current().track))
                painter.setPen(QColor(theme.current().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWrapAnywhere
                painter.drawText(self.rect().adjusted(8, 0, -8, 0), flags, self._stand_in)
            else:
                painter.fillPath(outline, Qt.GlobalColor.white)
                ratio = self.devicePixelRatioF()
                picture = picture.scaled(
                    self.size() * ratio,
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                picture.setDevicePixelRatio(ratio)
                spare = self.size() - picture.deviceIndependentSize().toSize()
                painter.setClipPath(outline)
                painter.drawImage(spare.width() // 2, spare.height() // 2, picture)


class Gallery(QWidget):
    """A card for each lesson that matches the search, grouped by chapter."""

    def __init__(self, open_lesson: Callable[[str | Path], object], jobs: Jobs) -> None:
        super().__init__()
        self._open_lesson, self._jobs = open_lesson, jobs
        self._own: list[ListedLesson] = []
        self._listing = Job()
        hint = _("Search by topic or MATLAB name, such as newff")
        self.search = FittedLineEdit(f"{hint} ✕ ")  # with room for the button that clears it
        self.search.setPlaceholderText(hint)
        self.search.setAccessibleName(_("Search the lessons"))
        self.search.setClearButtonEnabled(True)
        self.search.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.search.textChanged.connect(self._show_found)
        self.search.returnPressed.connect(self._open_first)
        self._nothing = label(_("No lesson has all of those words."), "muted")
        self.folder_button = button(_("Folder of my lessons…"), self._choose_folder, "link")
        self.folder_line = ShortLabel(look="caption")
        self.cards: dict[str | Path, Card] = {}  # by a lesson's id or file
        for lesson_id, lesson in catalogue.lessons().items():
            path = catalogue.folder() / "thumbnails" / f"{lesson_id}.png"
            self._add_card(lesson_id, lesson, partial(QImage, str(path)))
        self._grids: dict[str, QGridLayout] = {}
        self._chapters: dict[str, QWidget] = {}
        for chapter, title in ({OWN: N_("My lessons")} | catalogue.CHAPTERS).items():
            grid = self._grids[chapter] = QGridLayout()
            grid.setSpacing(10)
            for place in range(ACROSS):
                grid.setColumnStretch(place, 1)
                grid.setColumnMinimumWidth(place, 1)  # or an empty column would have no gap
            self._chapters[chapter] = boxed(column(6, heading(_(title)), grid))
        top = row(label(_("Lessons"), "figure"), 10, self.folder_button, self.search)
        top.insertWidget(3, self.folder_line, 1)
        self.setLayout(column(top, self._nothing, *self._chapters.values()))
        self._show_found()
        self._list_folder()

    def _add_card(
        self, key: str | Path, lesson: Lesson, read_picture: Callable[[], QImage | None]
    ) -> None:
        title = _cut(in_current_language(lesson.title), LONGEST_TITLE)
        summary = _cut(in_current_language(lesson.summary), LONGEST_SUMMARY)
        words = label(title, "strong", wrap=True), label(summary, "caption", wrap=True)
        stand_in = _cut(Path(key).name, LONGEST_TITLE)
        content = column(
            Thumbnail(read_picture, stand_in),
            column(*words, None, spacing=1, margin=4),
            spacing=2,
            margin=6,
        )
        self.cards[key] = Card(title, content, partial(self._open_lesson, key))
        self.cards[key].setParent(self)

    def _choose_folder(self) -> None:
        def take(folder: Path) -> None:
            set_lessons_folder(folder)
            self._list_folder(is_new=True)

        start = lessons_folder() if self._own else usual_folder()
        dialogs.choose_folder(self, _("Folder of my lessons"), take, start)

    def _list_folder(self, is_new: bool = False) -> None:
        folder = lessons_folder()

        def read() -> tuple[list[ListedLesson], int]:
            paths = own_folder.lesson_files(folder)
            return list(map(own_folder.listed, paths[:MOST_OWN_LESSONS])), len(paths)

        def arrive(found: tuple[list[ListedLesson], int]) -> None:
            own, n_files = found
            if n_files > len(own):
                line = _("{folder}: only the first {count} files are shown.")
            else:
                line = "{folder}" if own else _("{folder} has no lessons yet.") if is_new else ""
            self.folder_line.setText(line.format(folder=folder, count=len(own)))
            self._show_own(own)

        self._listing.cancel()
        self._listing = self._jobs.start(read, arrive, queue=Queue.PREVIEWS, owner=self)

    def _show_own(self, own: list[ListedLesson]) -> None:
        for old in self._own:
            self._grids[OWN].removeWidget(self.cards[old.path])
            self.cards.pop(old.path).deleteLater()
        self._own = own
        for each in own:
            lesson = each.lesson or Lesson(summary={"en": _("This file cannot be read.")})
            lesson = lesson.but(title=lesson.title or {"en": each.path.stem})
            self._add_card(each.path, lesson, partial(decoded, lesson.thumbnail or ""))
            self.cards[each.path].setToolTip(tip(each.path.name))
        self._show_found()

    def _found(self) -> dict[str | Path, str]:
        """The lessons that match the search, in order, each with its chapter."""
        query = self.search.text()
        found: dict[str | Path, str] = {
            each.path: OWN for each in self._own if matches(query, each.words)
        }
        for lesson_id in catalogue.search_lessons(query):
            found[lesson_id] = catalogue.lesson_named(lesson_id).chapter
        return found

    def _show_found(self) -> None:
        found = self._found()
        for chapter, grid in self._grids.items():
            self._chapters[chapter].hide()  # or Qt would lay it out again for every card
            while grid.count():
                grid.takeAt(0)
        for key, chapter in found.items():
            grid = self._grids[chapter]
            grid.addWidget(self.cards[key], *divmod(grid.count(), ACROSS))
        for key, card in self.cards.items():
            card.setVisible(key in found)
        for chapter, box in self._chapters.items():
            box.setVisible(self._grids[chapter].count() > 0)
        self._nothing.setVisible(not found)

    def _open_first(self) -> None:
        for key in list(self._found())[:1]:
            self._open_lesson(key)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
