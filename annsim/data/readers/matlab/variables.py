"""Turns MATLAB variables, with samples in their rows or columns, into a table's columns.

Variables that have the same samples make one set. The user chooses a set as if it were a sheet of a
workbook.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from annsim.data.cells import AmbiguousTableError, Cells
from annsim.data.checks.check import Check
from annsim.data.column import Role
from annsim.data.readers import guesses
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.column_names import distinct_names
from annsim.data.readers.matlab.names import (
    INPUT_WORDS,
    PURPOSE_WORDS,
    TARGET_WORDS,
    guess_roles,
    words_of,
)
from annsim.data.readers.options import ReadOptions
from annsim.data.readers.sheet import Sheet
from annsim.data.readers.sheet_table import read_sheet
from annsim.data.table import check_cell_count
from annsim.errors import InputError
from annsim.i18n import _, listing

MOST_VARIABLES = 500


@dataclass(frozen=True)
class MatlabVariable:
    """A named MATLAB matrix, transposed if necessary so that each row is a sample."""

    name: str
    samples: np.ndarray  # a row for each sample
    is_transposed: bool  # whether the samples were the columns of the original matrix

    @property
    def width(self) -> int:
        return self.samples.shape[1]


class MatlabVariables:
    """The variables of a .mat file or a script, grouped into sets that each make a table."""

    def __init__(self, matrices: dict[str, np.ndarray], notes: list[str]) -> None:
        # The structures that mapminmax and mapstd return hold settings, and no samples.
        settings = {name.rpartition(".")[0] for name in matrices if name.endswith(".xrows")}
        # Nor does the record that train returns.
        records = {name.rpartition(".")[0] for name in matrices if name.endswith(".best_epoch")}
        passed_over, in_records = settings | records, tuple(f"{name}." for name in records)
        self._matrices = {
            name: matrix
            for name, matrix in matrices.items()
            if matrix.size > 1 and name.rpartition(".")[0] not in passed_over
        }
        self._notes = [note for note in notes if not note.startswith(in_records)]
        if settings and not self._matrices:
            message = _("There is no data, but only the settings of a scaling: {names}.")
            raise InputError(message.format(names=listing(sorted(settings))))
        if not self._matrices:
            raise InputError(notes[0] if notes else _("There is no matrix of data to read."))
        if len(self._matrices) > MOST_VARIABLES:
            message = _("There are more than {limit} variables; save only those with the data.")
            raise InputError(message.format(limit=MOST_VARIABLES))
        self._tables = {n: body for n, m in self._matrices.items() if (body := _headed_table(m))}
        for name, body in self._tables.items():
            self._matrices[name] = np.array(list(map(list, body.columns)), object).T
        # A table with a header is a set by itself: the num and txt from xlsread only repeat it.
        whole = [name for name in self._tables if not words_of(name) & (INPUT_WORDS | TARGET_WORDS)]
        sets = _sets({n: matrix for n, matrix in self._matrices.items() if n not in whole})
        for name in sorted(whole, key=lambda name: len(self._matrices[name])):
            table = MatlabVariable(name, self._matrices[name], False)
            sets.insert(0 if not sets or _is_likelier(table, sets[0]) else len(sets), [table])
        self._sets = {", ".join(v.name for v in found): found for found in sets}
        self.sheets = list(self._sets)

    def read(self, wanted: str | None, transpose: bool) -> tuple[str, UnparsedTable]:
        """The names and the columns of the `wanted` variables, or else of the likeliest set.

        `wanted` is the number of a set, or names of variables with commas between them.
        """
        chosen = self._chosen(wanted) if wanted else self._likeliest()
        if transpose:
            chosen = [MatlabVariable(v.name, v.samples.T, not v.is_transposed) for v in chosen]
        if len({len(variable.samples) for variable in chosen}) > 1:
            counts = listing(f"{v.name} ({len(v.samples)})" for v in chosen)
            message = _(
                "The variables differ in their number of samples: {counts}; "
                "make them agree, or choose which to read."
            )
            raise AmbiguousTableError(message.format(counts=counts))
        check_cell_count(sum(variable.samples.size for variable in chosen))
        samples = {variable.name: variable.samples for variable in chosen}
        roles = guess_roles(samples) if len(chosen) > 1 else {}
        body = self._body_of(chosen, roles)
        body.notes += self._notes
        body.guesses += self._passed_over(chosen, roles, is_guess=not wanted)
        if len(chosen) == 1 and chosen[0].is_transposed and chosen[0].width > 1 and not transpose:
            body.guesses.append(guesses.turned(undoing=True))  # only its shape suggests it
        elif [v.name.lower() for v in chosen] == ["p"] and chosen[0].width > 1 and not transpose:
            body.guesses.append(guesses.patterns_in_rows(chosen[0].name))
        return ", ".join(variable.name for variable in chosen), body

    def _passed_over(
        self, chosen: list[MatlabVariable], roles: dict[str, Role], is_guess: bool
    ) -> list[Check]:
        """A check if some variables are not used, which offers the other ways to use them."""
        names = [variable.name for variable in chosen]
        used = [name for name in names if roles.get(name) != "ignored"]
        if not (passed := [n for n in (self._matrices if is_guess else names) if n not in used]):
            return []
        others = [each for each in self._sets if is_guess and each != ", ".join(names)]
        inputs = [name for name in used if roles.get(name) == "input"]
        for variable in (each for each in chosen if each.name in passed):
            if words_of(variable.name) & TARGET_WORDS:
                others.insert(0, ", ".join([*inputs, variable.name]))
            elif variable.width > 1:  # it may be a table by itself, as `data` is
                others.append(variable.name)
        return [guesses.chosen_variables(used, passed, others)]

    def _body_of(self, chosen: list[MatlabVariable], roles: dict[str, Role]) -> UnparsedTable:
        not_transposed = [variable.name for variable in chosen if not variable.is_transposed]
        tables = {name: self._tables[name] for name in not_transposed if name in self._tables}
        if len(chosen) == len(tables) == 1:
            (table,) = tables.values()
            return replace(
                table, notes=list(table.notes), guesses=[g.but(remedies=()) for g in table.guesses]
            )
        return _as_body(chosen, roles, {name: table.names for name, table in tables.items()})

    def _likeliest(self) -> list[MatlabVariable]:
        """The set of variables to read when the user has named none.

        A lone input and a lone target of different lengths, such as P and T, are returned together.
        They are a mistake for `read` to report, and not two sets.
        """
        first, *others = self._sets.values()
        if len(first) == 1 and len(others) == 1 and len(others[0]) == 1:
            words = [words_of(variable.name) for variable in (*first, *others[0])]
            if all(any(each & role for each in words) for role in (INPUT_WORDS, TARGET_WORDS)):
                return first + others[0]
        return first

    def _chosen(self, wanted: str) -> list[MatlabVariable]:
        by_number = {str(number): name for number, name in enumerate(self.sheets, 1)}
        names = list(dict.fromkeys(re.findall(r"[^\s,]+", by_number.get(wanted, wanted))))
        if wanted in self._sets:
            return self._sets[wanted]
        if not names or not set(names) <= set(self._matrices):
            message = _("There is no variable {name}; the variables are {names}.")
            raise InputError(message.format(name=wanted, names=listing(self._matrices)))
        for found in self._sets.values():
            if set(names) <= {variable.name for variable in found}:
                return [variable for name in names for variable in found if variable.name == name]
        sets = _sets({name: self._matrices[name] for name in names})
        return [variable for found in sets for variable in found]


def _headed_table(matrix: np.ndarray) -> UnparsedTable | None:
    """Read a cell array as a worksheet, if it has names above or before its numbers."""
    if matrix.dtype != object or len(set(map(type, matrix.flat))) < 2:
        return None
    # A sheet's empty cells come as NaN.
    cells = np.where(matrix != matrix, "", matrix)
    height, width = cells.shape
    for grid in (cells, cells.T) if width > height else (cells,):
        with suppress(AmbiguousTableError):
            if (
                body := read_sheet(Sheet(grid.tolist()), ReadOptions(transpose=False))[0]
            ).has_names:
                return body
    return None


def _is_likelier(table: MatlabVariable, others: list[MatlabVariable]) -> bool:
    """Whether a cell array with a header is more likely to be the data than `others` are.

    It is not if it is far shorter, as a list of settings is, or if the others have the names of
    inputs and targets.
    """
    words = set().union(*(words_of(variable.name) for variable in others))
    are_named = bool(words & INPUT_WORDS and words & TARGET_WORDS)
    return not are_named and 2 * len(table.samples) > len(others[0].samples)


def _sets(matrices: dict[str, np.ndarray]) -> list[list[MatlabVariable]]:
    """Group matrices into sets with the same number of samples, the likeliest data first."""
    left, sets = dict(matrices), []
    widths: set[int] = set()  # of the variables so far; a matrix of new rows has such a width
    purposes = {name: frozenset(words_of(name) & PURPOSE_WORDS) for name in matrices}
    is_target = {name: bool(words_of(name) & TARGET_WORDS) for name in matrices}

    def rank(entry: tuple[tuple[int, frozenset[str]], list[str]]) -> tuple[int, ...]:
        (count, set_aside), names = entry
        own_widths = {left[name].size // count for name in names}
        has_both = len(names) > 1 and (any(is_target[n] for n in names) or 1 in own_widths)
        return not set_aside, has_both, bool(own_widths & widths), count * len(names), count

    while left:
        sharing: dict[tuple[int, frozenset[str]], list[str]] = {}
        for name, matrix in left.items():
            for count in set(matrix.shape) - {1}:
                sharing.setdefault((count, purposes[name]), []).append(name)
        (count, _purpose), names = max(sharing.items(), key=rank)
        sets.append(_oriented({name: left.pop(name) for name in names}, count))
        widths.update(variable.width for variable in sets[-1] if variable.width > 1)
    return sets


def _oriented(matrices: dict[str, np.ndarray], n_samples: int) -> list[MatlabVariable]:
    """The matrices as variables with `n_samples` rows, transposing each one that needs it."""
    # A square matrix is oriented like the others, or else as in MATLAB's toolbox: in columns.
    usually_in_columns = not any(m.shape[1] != n_samples for m in matrices.values())
    oriented = []
    for name, matrix in matrices.items():
        height, width = matrix.shape
        in_columns = usually_in_columns if height == width else width == n_samples
        oriented.append(MatlabVariable(name, matrix.T if in_columns else matrix, in_columns))
    return oriented


def _as_body(
    variables: list[MatlabVariable], roles: dict[str, Role], headings: dict[str, list[str]]
) -> UnparsedTable:
    """Lay variables side by side as the columns of one table, with the targets last."""
    names: list[str] = []
    columns: list[Cells] = []
    given: list[Role] = []
    notes = []
    for variable in sorted(variables, key=lambda each: roles.get(each.name) == "target"):
        name, samples, role = variable.name, variable.samples, roles.get(variable.name, "input")
        note = (
            _("{name}: each of its {count:,} columns is a sample.")
            if variable.is_transposed
            else _("{name}: each of its {count:,} rows is a sample.")
        )
        notes.append(note.format(name=name, count=len(samples)))
        if role == "target" and _is_one_hot(samples):
            notes.append(_("{name}: the place of the 1 is the class.").format(name=name))
            samples = np.array([[f"c{place + 1}"] for place in samples.argmax(axis=1)], object)
        width = samples.shape[1]
        numbered = [name] if width == 1 else [f"{name}_{i}" for i in range(1, width + 1)]
        names += headings.get(name, numbered)
        columns += [cells.tolist() if cells.dtype == object else cells for cells in samples.T]
        given += [role] * width
    rows = range(1, len(variables[0].samples) + 1)
    return UnparsedTable(
        distinct_names(names), columns, False, rows, notes, given if roles else None
    )


def _is_one_hot(samples: np.ndarray) -> bool:
    """Whether the samples are one-hot: a 1 among two or more 0s, as ind2vec codes classes."""
    if samples.dtype == object or samples.shape[1] < 3 or not np.isin(samples, (0, 1)).all():
        return False
    return bool((samples.sum(axis=1) == 1).all() and samples.any(axis=0).all())
