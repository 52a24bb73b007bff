"""The list of the table's steps, each of which can be removed."""

import html
import math
import re
from functools import partial

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QLayout, QPushButton, QWidget

from annsim.data.steps import kinds
from annsim.data.steps.apply import without_step
from annsim.data.table import Table
from annsim.gui.pages.data.checks_panel import wrapped
from annsim.gui.pages.data.paint import as_ink
from annsim.gui.state.data_changes import TableEditor
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Slot, boxed, button, column, heading, row, tip
from annsim.i18n import _, ngettext, short_listing

MOST_STEPS_LISTED = 50


class StepIcon(QWidget):
    """A tile with the sign of a kind of step."""

    def __init__(self, step: kinds.Step) -> None:
        super().__init__()
        self._step = step
        side = round(2.35 * theme.current().normal)
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, step, area = theme.current(), self._step, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.border))
            painter.setBrush(QColor(colours.well))
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setPen(QPen(QColor(colours.accent), 1.3))
            centre, radius = area.center(), 0.47 * colours.normal
            if isinstance(step, kinds.Exclusion):
                slant = QPointF(0.7, -0.7) * radius
                painter.drawEllipse(centre, radius, radius)
                painter.drawLine(centre - slant, centre + slant)
            elif isinstance(step, kinds.Correction):  # a pencil
                corners = (-1, 1), (-0.85, 0.35), (0.5, -1), (1, -0.5), (-0.35, 0.85)
                painter.drawPolygon([centre + QPointF(*each) * radius for each in corners])
            elif isinstance(step, kinds.Season):  # a wave
                across = (eighths / 8 for eighths in range(-8, 9))
                wave = (QPointF(1.2 * x, 0.6 * math.sin(math.pi * x)) for x in across)
                painter.drawPolyline([centre + point * radius for point in wave])
            else:
                sign = {"derivation": "ƒ", "differences": "Δ"}.get(step.kind, "?")
                if isinstance(step, kinds.Transformation):
                    sign = "√" if step.function == "sqrt" else _("log")
                font = theme.font(colours.small + (2 if len(sign) == 1 else 0))
                font.setItalic(sign == "ƒ")
                painter.setFont(font)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, sign)


def _title(step: kinds.Step) -> QLabel:
    """A step's sentence, with the column or the rows that it is about in bold."""
    subject = step.name if isinstance(step, kinds.Derivation) else getattr(step, "column", "")
    if isinstance(step, kinds.ExcludedRows):
        subject = kinds.row_listing(step.rows)
    text = step.sentence
    if isinstance(step, kinds.Derivation) and step.name == step.formula:
        text = _("Derive {formula}").format(formula=step.formula)
    made = wrapped(text, "")
    found = re.search(rf"(?<![A-Za-z]){re.escape(subject)}(?![A-Za-z])", text)
    if subject and found:
        parts = text[: found.start()], subject, text[found.end() :]
        made.setTextFormat(Qt.TextFormat.RichText)
        made.setText("{}<b>{}</b>{}".format(*map(html.escape, parts)))
    return made


def _remark(step: kinds.Step, table: Table) -> str:
    """The line under a step's sentence."""
    if isinstance(step, kinds.Exclusion) and step.reason:
        return _("“{reason}”").format(reason=step.reason)
    if isinstance(step, kinds.ExcludedWhere):
        count = int(step.excluded({c.name: c for c in table.columns}, table.n_rows).sum())
        return ngettext("{count:,} row", "{count:,} rows", count).format(count=count)
    if isinstance(step, kinds.Transformation):
        if unit := table.column(step.column).unit:
            return _("You still see and type it in {unit}").format(unit=unit)
        return _("You still see and type it as it is")
    if isinstance(step, kinds.Season):
        if step.series and not step.patterns.any():
            return _("No season shows in these rows, so this changes nothing")
        return _("Forecasts get the season back")
    if isinstance(step, kinds.Differences):
        return _("Forecasts add the changes up again")
    if isinstance(step, kinds.Correction):
        original = next(each for each in table.originals if each.name == step.column)
        cells = [original.text_at(row) for row in step.rows[:5]]
        if not any(cells):
            return _("The file has no usable value there")
        return _("The file has {cells}").format(cells=short_listing([c or "–" for c in cells], 4))
    return _("Also done for new rows") if step.applies_to_new_rows else ""


class StepsPanel(QWidget):
    """The steps in the order in which they were added, and a link that adds one."""

    menu_wanted = Signal(QPoint)  # for its top right corner

    def __init__(self, editor: TableEditor) -> None:
        super().__init__()
        self._editor, self._list = editor, Slot()
        self._shown: object = None
        self.removers: list[QPushButton] = []
        self.add = button(_("Add a step…"), self._offer_menu, "link")
        self.add.setProperty("small", True)
        self._footnote = wrapped("", "caption")
        self.top = row(heading(_("STEPS")), None, self.add)  # for a place that does not scroll
        self.setLayout(column(self._list, self._footnote, spacing=8))

    def _offer_menu(self) -> None:
        self.menu_wanted.emit(self.add.mapToGlobal(self.add.rect().bottomRight()))

    def show_steps(self, table: Table) -> None:
        steps = table.steps[-MOST_STEPS_LISTED:]
        remarks = [_remark(step, table) for step in steps]
        if self._shown == (shown := (table.steps, remarks)):
            return
        self._shown, self.removers = shown, []
        layout = column(*map(self._entry, steps, remarks), spacing=11)
        if (n_earlier := len(table.steps) - len(steps)) > 0:
            earlier = _("Earlier steps, which the report lists: {count:,}").format(count=n_earlier)
            layout.insertWidget(0, wrapped(earlier, "caption"))
        layout.setContentsMargins(0, 0, 0, 8)
        self._list.hold(boxed(layout))
        self._list.setVisible(bool(steps))
        self._footnote.setText(
            _("Your file is not changed. Steps are saved with the model and listed in the report.")
            if steps
            else _("Take a log, derive a column or exclude rows. Your file is not changed.")
        )

    def _entry(self, step: kinds.Step, remark: str) -> QLayout:
        words = column(_title(step), spacing=0)
        if remark:
            words.addWidget(wrapped(remark, "caption"))
        if count := len(step.seen_test_rows):
            disclosure = ngettext(
                "Made after a fit, on test row {rows}. The report says so.",
                "Made after a fit, on test rows {rows}. The report says so.",
                count,
            )
            warning = wrapped(
                disclosure.format(rows=kinds.row_listing(step.seen_test_rows)), "caption"
            )
            warning.setStyleSheet(f"color: {as_ink(theme.current().negative).name()}")
            words.addWidget(warning)
        remove = partial(self._editor.change, _("Remove a step"), partial(_without, step=step))
        remover = button("×", remove, "icon")
        remover.setStyleSheet(
            f"font-size: {theme.current().large}px; font-weight: 300; padding: 0 4px"
        )
        remover.setAccessibleName(
            _("{name}: {value}").format(name=_("Remove a step"), value=step.sentence)
        )
        remover.setToolTip(tip(_("Remove a step")))
        self.removers.append(remover)
        entry = row(StepIcon(step), remover, spacing=9)
        entry.insertLayout(1, words, 1)
        return entry


def _without(table: Table, step: kinds.Step) -> Table:
    return without_step(table, table.steps.index(step)) if step in table.steps else table
