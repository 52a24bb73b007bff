"""The project's table as the page shows it: each cell's text, look and explanation."""

import numpy as np

from annsim.data.column import Role
from annsim.data.dataset import Dataset
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.data.steps.kinds import ExcludedRows
from annsim.gui.pages.data.findings import Findings
from annsim.gui.pages.data.profile import ColumnProfile
from annsim.i18n import N_, _, listing, ngettext

ROLE_TITLES: dict[Role, str] = {
    "input": N_("input"),
    "target": N_("target"),
    "ignored": N_("ignored"),
    "group": N_("group"),
    "split": N_("test rows"),
}
TRANSFORM_TAGS = {"log": N_("log"), "log1p": N_("log 1+"), "sqrt": "√"}


class ShownTable:
    """A data set with its findings. A row is given by its index in the table, however sorted."""

    def __init__(self, data: Dataset, earlier: "ShownTable | None" = None) -> None:
        """What is still true of an `earlier` state of the same table is not worked out again."""
        self.data, self.table, self.columns = data, data.table, data.table.columns
        self.excluded = self.table.excluded
        self.originals = {column.name: column for column in self.table.originals}
        self.findings = Findings()
        self._profiles: dict[int, ColumnProfile] = {}  # by the id of the column
        if earlier is not None and earlier.table.n_rows == self.table.n_rows:
            self.findings = earlier.findings  # until the new ones arrive, so that nothing blinks
            if np.array_equal(earlier.excluded, self.excluded):
                kept = earlier._profiles.keys() & map(id, self.columns)
                self._profiles = {key: earlier._profiles[key] for key in kept}

    @property
    def is_typed(self) -> bool:
        """Whether no row came from a file, so that the columns are the user's to rearrange."""
        return self.table.read_rows[0] == self.table.read_rows[1]

    def profile(self, place: int) -> ColumnProfile:
        column = self.columns[place]
        if id(column) not in self._profiles:
            self._profiles[id(column)] = ColumnProfile(column, self.excluded)
        return self._profiles[id(column)]

    def text(self, row: int, place: int) -> str:
        return self.profile(place).text_of(float(self.columns[place].values[row]))

    def former_text(self, row: int, place: int) -> str | None:
        """What the file has in a cell that a step has changed, or None for any other cell."""
        column = self.columns[place]
        if (original := self.originals.get(column.name)) is None:
            return None
        return former if (former := original.text_at(row)) != column.text_at(row) else None

    def role_title(self, place: int) -> str:
        """A column's role in a word. The clock of a sequence is ignored only as an input."""
        column = self.columns[place]
        return _("time") if column.name in self.table.clock_names else _(ROLE_TITLES[column.role])

    def caption(self, place: int) -> str:
        """The line under a column's name: its unit, formula, transform or number of classes."""
        column = self.columns[place]
        derivation = self.table.derivations.get(column.name)
        if column.role == "group":
            count = self.profile(place).n_distinct
            return ngettext("{count:,} group", "{count:,} groups", count).format(count=count)
        if column.kind == "date":
            return _("dates")
        if column.is_text:
            count = len(column.labels)
            if column.role == "ignored" and count > self.table.n_rows / 2:
                return _("names")
            return ngettext("{count:,} class", "{count:,} classes", count).format(count=count)
        text = column.unit
        if derivation and not text:
            text = _("derived") if derivation.formula == column.name else derivation.formula
        tag = f"({_(TRANSFORM_TAGS[column.transform])})" if column.transform else ""
        return f"{text} {tag}".strip()

    def about_column(self, place: int) -> str:
        """A column in words, for its tooltip and for screen readers."""
        column, profile = self.columns[place], self.profile(place)
        facts = [self.role_title(place), self.caption(place)]
        if profile.ends and not column.is_text:
            low, high = map(profile.number_text, profile.ends)
            facts.append(_("from {low} to {high}").format(low=low, high=high))
        if n_missing := int(column.missing.sum()):
            facts.append(_("{count:,} missing").format(count=n_missing))
        check = self.findings.sentence_of(self.findings.columns.get(column.name, 0))
        return "\n".join(filter(None, [column.name, listing(filter(None, facts)), check]))

    def about_cell(self, row: int, place: int) -> str:
        """Whatever is special about a cell, for its tooltip."""
        column = self.columns[place]
        lines = [self.findings.sentence_of(self.findings.number_at(row, column.name))]
        if (former := self.former_text(row, place)) is not None:
            changed = _("Changed by a step; the file has {cell}.").format(cell=former)
            lines.append(
                changed if former else _("Filled in by a step; the file has no usable value.")
            )
        if derivation := self.table.derivations.get(column.name):
            lines.append(f"{derivation.formula} = {column.text_at(row) or '?'}")
        if self.excluded[row]:
            lines.append(self._why_excluded(row))
        elif column.missing_at(row) and column.role == "input":
            lines.append(_("Missing, and filled from the training rows."))
        elif column.missing_at(row) and column.role == "target":
            lines.append(_("This row lacks a target, and is left out."))
        return "\n".join(filter(None, lines))

    def about_row(self, row: int) -> str:
        if self.excluded[row]:
            return self._why_excluded(row)
        subset = _(SUBSET_TITLES[Subset(self.data.subsets[row]).name])
        use = subset if self.data.usable[row] else _("left out")
        check = self.findings.sentence_of(self.findings.rows.get(row, 0))
        return f"{_('Row {row}: {cells}').format(row=row + 1, cells=use)}\n{check}".strip()

    def _why_excluded(self, row: int) -> str:
        picked = (s for s in self.table.steps if isinstance(s, ExcludedRows) and row in s.rows)
        if reason := next((step.reason for step in picked if step.reason), ""):
            return _("This row is excluded: {reason}").format(reason=reason)
        return _("This row is excluded.")
