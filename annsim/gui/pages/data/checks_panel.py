"""The table's checks as cards, and under them the plain facts of how it was read."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QPushButton, QWidget

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.remedies import table_with_remedy, with_check_kept, with_remedy
from annsim.data.dataset import Dataset
from annsim.data.missing_notes import gap_counts
from annsim.formatting import without_options
from annsim.gui.dialogs.data.commands import DataCommands
from annsim.gui.pages.data.findings import Findings
from annsim.gui.pages.data.paint import Badge, badge_size
from annsim.gui.panels.data_panel import overruling_sentence
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Slot, boxed, button, column, heading, label, row, tip
from annsim.gui.widgets.flow import flowing, shortened
from annsim.i18n import _, listing
from annsim.project.edits.resize_to_data import with_fitted_data
from annsim.project.edits.rows import has_outgrown_coding
from annsim.project.project import Project
from annsim.stored_text import reworded

MOST_CARDS, MOST_NOTES = 30, 30
COLUMNS_IN_SIGHT, MOST_TARGETS_NAMED = 8, 3  # with more columns, a link leads to the targets
CARD_MARGIN, GAP = 11, 9


def wrapped(text: str, look: str) -> QLabel:
    """A label of several lines, which a long word cannot make wider than its panel."""
    made = label(text, look, wrap=True)
    made.setMinimumWidth(1)
    return made


class CheckCard(QFrame):
    """A badge, a title, a sentence and some buttons."""

    clicked = Signal()

    def __init__(
        self, number: int, title: str, sentence: str, buttons: QLayout | None = None
    ) -> None:
        super().__init__()
        self.setProperty("look", "well")
        self.setAccessibleName(title)
        self.setAccessibleDescription(sentence)
        words = column(wrapped(title, "strong"), wrapped(sentence, "muted"), spacing=3)
        if buttons is not None:
            words.addSpacing(4)
            words.addLayout(buttons)
        layout = row(column(Badge(number), None), spacing=GAP, margin=CARD_MARGIN)
        layout.addLayout(words, 1)
        self.setLayout(layout)

    def lead_to_a_place(self) -> None:
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(tip(_("Click to see it in the table.")))
        self.setStyleSheet(f"CheckCard:focus {{ background: {theme.current().border} }}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


class ChecksPanel(QWidget):
    """Shows the checks, and carries out the remedy that is chosen."""

    place_wanted = Signal(object)  # of this check
    column_wanted = Signal(str)

    def __init__(self, data: DataCommands, width: int) -> None:
        super().__init__()
        self._data = data
        self._room = width - 2 * CARD_MARGIN - badge_size() - 2 - GAP  # for a card's buttons
        self._is_current = False  # whether the cards are those of the project's present table
        self._shown: object = None
        self.cards: list[CheckCard] = []
        self.count, self._cards, self.notes = label(look="caption"), Slot(), Slot()
        top = row(heading(_("Checks")), None, self.count)
        self.setLayout(column(top, self._cards, self.notes, None, spacing=8))

    def await_checks(self, is_slow: bool, is_edit: bool) -> None:
        """After an edit, keep the cards until the next arrive, but let no button of theirs act."""
        self._is_current = False
        if not is_edit:
            self.cards, self._shown = [], None
            self._cards.hold(QWidget())
            self.notes.hold(QWidget())
        if is_slow or not self.cards:
            self.count.setText(_("Checking…"))

    def show_checks(self, data: Dataset, found: Findings) -> None:
        self._is_current, n_open = True, len(found.open_checks)
        self.count.setText(_("{count:,} to look at").format(count=n_open) if n_open else "")
        can_read = self._data.reading_at_hand() is not None
        self.notes.hold(self._notes(data, found, can_read))
        if self._shown == (shown := (found.checks, can_read, not data.table.n_rows)):
            return
        self._shown = shown
        numbered = [
            *enumerate(found.open_checks, 1),
            *((0, c) for c in found.checks if c.is_handled),
        ]
        self.cards = [self._card(*pair, can_read) for pair in numbered[:MOST_CARDS]]
        if not data.table.n_rows:
            sentence = _("Type or paste a row for each sample. Double-click a name to change it.")
            self.cards = [CheckCard(0, _("An empty table"), sentence)]
        elif not n_open:
            sentence = _("Look over the roles in the header, and then fit.")
            self.cards.insert(0, CheckCard(0, _("Nothing to look at"), sentence))
        layout = column(*self.cards, spacing=8)
        if (n_more := len(numbered) - MOST_CARDS) > 0:
            more = _("{count:,} more will follow as these are answered.").format(count=n_more)
            layout.addWidget(wrapped(more, "caption"))
        self._cards.hold(boxed(layout))

    def _card(self, number: int, check: Check, can_read: bool) -> CheckCard:
        remedies = [each for each in check.remedies if can_read or not each.reading]
        buttons = [
            self._button(each.label, partial(self._apply, each), bool(number) and not place)
            for place, each in enumerate(remedies)
        ]
        if number:
            buttons.append(self._button(_("Keep"), partial(self._keep, check), False))
        layout = flowing(buttons, self._room, 13) if buttons else None
        card = CheckCard(number, check.title, without_options(check.sentence), layout)
        if check.rows or check.columns:
            card.lead_to_a_place()
            card.clicked.connect(partial(self.place_wanted.emit, check))
        return card

    def _button(self, text: str, command: Callable[[], object], is_main: bool) -> QPushButton:
        short = shortened(text, self._room - (28 if is_main else 2))
        made = button(short, lambda: self._is_current and command(), "" if is_main else "link")
        made.setToolTip(tip(text if short != text else ""))
        if is_main:
            edge = f"QPushButton:!focus {{ border-color: {theme.current().faint} }}"
            made.setStyleSheet("QPushButton { padding: 4px 12px }" + edge)
        return made

    def _apply(self, remedy: Remedy) -> None:
        editor = self._data.editor
        if remedy.reading:
            self._data.read_again(remedy.reading)
        elif remedy.separates_repeats is None and remedy.is_reversed is None:
            editor.change(remedy.label, partial(table_with_remedy, remedy=remedy), is_slow=True)
        else:  # the rows must be dealt again
            editor.edit(
                remedy.label, lambda old: with_fitted_data(old, with_remedy(old.dataset, remedy))
            )

    def _keep(self, check: Check) -> None:
        self._data.editor.edit(
            _("Keep"), lambda old: old.but(data=with_check_kept(old.dataset, check))
        )

    def _notes(self, data: Dataset, found: Findings, can_read: bool) -> QWidget:
        table, editor = data.table, self._data.editor
        notes = [
            *gap_counts(table),
            *(without_options(reworded(n)) for n in table.notes[:MOST_NOTES]),
        ]
        if found.n_stray_repeats:
            note = _("Rows that repeat another's inputs, and are held out with it: {count:,}")
            notes.insert(0, note.format(count=found.n_stray_repeats))
        if data.adaptation is not None:
            notes.insert(0, overruling_sentence(self._data.document.project))
        layout = column(*(wrapped(note, "caption") for note in notes), spacing=4)

        def add_link(text: str, command: Callable[[], object]) -> None:
            link = button(text, command, "link")
            link.setProperty("small", True)
            layout.addLayout(row(link, None))

        if data.is_edited and has_outgrown_coding(data):
            note = _("Some training rows lie outside the range that the scaling was fitted on.")
            layout.addWidget(wrapped(note, "caption"))
            add_link(
                _("Split and scale again"), partial(editor.edit, _("Split again"), _prepared_again)
            )
        if len(table.columns) > COLUMNS_IN_SIGHT and (targets := table.targets):
            names = listing([each.name for each in targets], MOST_TARGETS_NAMED)
            text = _("{name}: {value}").format(name=_("Target"), value=names)
            add_link(shortened(text, self._room), partial(self.column_wanted.emit, targets[0].name))
        if table.kept_checks:
            text = _("Show the kept checks again")
            add_link(text, partial(editor.edit, text, _without_kept_checks))
        if can_read:
            add_link(_("How the file is read…"), self._data.ask_how_to_read)
        return boxed(layout)


def _prepared_again(project: Project) -> Project:
    return with_fitted_data(project, project.dataset.with_table(project.dataset.table))


def _without_kept_checks(project: Project) -> Project:
    data = project.dataset
    return project.but(data=data.but(table=data.table.but(kept_checks=())))
