"""The check for inputs that give a target away, alone or together."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.exact_fit import CHANCE, SLIPS, formula_columns
from annsim.data.checks.remedies import ignoring
from annsim.data.checks.sampling import sample_of
from annsim.data.column import Column
from annsim.data.table import Table
from annsim.i18n import N_, _, ngettext, short_listing

FEWEST_ROWS, MOST_ROWS, FEWEST_ROWS_TO_CUT = 8, 400, 30
MOST_CELLS = 2_000_000  # that are searched, over all the targets
MOST_TARGETS, MOST_CHECKS, MOST_NAMED, MOST_OFFERED_SINGLY = 12, 4, 6, 3
MANY_VALUES, FEW_PATTERNS = 12, 26
FEWEST_VALUES_IN_ORDER = 25  # with fewer, an input that is merely good may be in order by luck
DERIVED = N_("{names} is derived from the target {target}, so it cannot be an input.")


class Leak(NamedTuple):
    """Some inputs that give a target away."""

    names: list[str]
    sentence: str  # with its fields unfilled
    remedies: tuple[Remedy, ...]


def leak_checks(table: Table, is_doubtful: np.ndarray) -> list[Check]:
    """The inputs that give a target away, judged without the rows that `is_doubtful` marks."""
    # Only a value of the same row can leak, so the past of a sequence is left out.
    inputs = [c for c in table.columns if c.role == "input" and 0 in table.lags_of(c)]
    usable = table.usable
    if 2 * np.count_nonzero(usable & is_doubtful) < np.count_nonzero(usable):
        usable = usable & ~is_doubtful
    rows = sample_of(np.flatnonzero(usable), MOST_ROWS)
    cells = np.array([c.values[rows] for c in inputs]).reshape(len(inputs), rows.size).T
    n_searched = min(MOST_TARGETS, max(MOST_CELLS // max(cells.size, 1), 1))
    checks: dict[tuple[str, ...], Check] = {}
    for place, target in enumerate(table.targets):
        leaks = list(_derived_from(table, target, inputs))
        if not leaks and place < n_searched and rows.size >= FEWEST_ROWS and len(inputs) > 1:
            leaks = list(_found_in_cells(inputs, cells, target, target.values[rows]))
        for leak in leaks:
            checks.setdefault(tuple(leak.names), _check(leak, target))
    return list(checks.values())[:MOST_CHECKS]


def _check(leak: Leak, target: Column) -> Check:
    names, sentence, remedies = leak
    shown = short_listing(names, MOST_NAMED)
    title = ngettext("{names} gives the target away", "{names} give the target away", len(names))
    return Check(
        kind="leak",
        title=title.format(names=short_listing(names, 3)),
        sentence=sentence.format(names=shown, target=target.name),
        columns=tuple(names),
        remedies=remedies,
    )


def _derived_from(table: Table, target: Column, inputs: list[Column]) -> Iterator[Leak]:
    for column in inputs if table.derivations else ():
        if _is_derived_from(table, column, target):
            yield Leak([column.name], _(DERIVED), (ignoring([column.name]),))


def _is_derived_from(table: Table, column: Column, target: Column) -> bool:
    return column.name in table.derivations and target.name in table.needed_for([column])


def without_derived_leaks(table: Table, names: Iterable[str]) -> Table:
    """The table with any of these new columns ignored that is an input derived from a target.

    In a sequence it stays, since its past values are no leak.
    """
    for column in () if table.is_sequence else table.named(list(names)):
        target = next((t for t in table.targets if _is_derived_from(table, column, t)), None)
        if column.role == "input" and target is not None:
            guess = Check(
                kind="ignored_column",
                title=ngettext("{name} is ignored", "{name} are ignored", 1).format(
                    name=column.name
                ),
                sentence=_(DERIVED).format(names=column.name, target=target.name),
                columns=(column.name,),
                is_handled=True,
            )
            table = table.with_roles(ignore=[column.name]).with_guesses([guess])
    return table


def _found_in_cells(
    inputs: list[Column], cells: np.ndarray, target: Column, wanted: np.ndarray
) -> Iterator[Leak]:
    """The leaks among some rows' inputs. Each is set aside, to look for another among the rest."""
    is_varied = np.fmin.reduce(cells) < np.fmax.reduce(cells)
    # A target that needs every input is no leak: it is a function that is there to be learned.
    n_varied = np.count_nonzero(is_varied)
    if n_varied < 2 or wanted.min() == wanted.max() or _is_truth_table(cells[:, is_varied]):
        return
    is_text = np.array([column.is_text for column in inputs])
    is_open = is_varied & ~is_text
    alone = _matching_alone(cells, is_text, is_varied, wanted, target.is_text)
    if len(alone) == n_varied:
        return
    if alone:
        sentence = ngettext(
            "{target} can be read off {names}; if you will not know that beforehand, it cannot be "
            "an input.",
            "{target} can be read off any one of {names}; if you will not know those beforehand, "
            "they cannot be inputs.",
            len(alone),
        )
        names = [inputs[place].name for place in alone]
        yield Leak(names, sentence, (ignoring(names),))
    is_open[alone], n_varied = False, n_varied - len(alone)
    if target.is_text and len(target.labels) > 2:
        if not target.holds_numbers:
            return
        wanted = np.array(target.labels, float)[wanted.astype(int)]
    for _search in range(MOST_CHECKS):
        rows, places = _complete_part(cells, np.flatnonzero(is_open))
        if not places.size:
            return
        places = places[formula_columns(cells[np.ix_(rows, places)], wanted[rows])]
        if places.size in (0, n_varied):
            return
        is_open[places], n_varied = False, n_varied - places.size
        sentence = ngettext(
            "{target} can be worked out from {names}; if you will not know that beforehand, it "
            "cannot be an input.",
            "{target} can be worked out from {names}; any of them that you will not know "
            "beforehand cannot be an input.",
            places.size,
        )
        names = [inputs[place].name for place in places]
        yield Leak(names, sentence, _formula_remedies(names, cells[np.ix_(rows, places)]))


def _formula_remedies(names: list[str], cells: np.ndarray) -> tuple[Remedy, ...]:
    """Ways to break a formula, of which the first keeps the settings that are part of it.

    A removal rate follows from the initial and the final concentration, but only the final one
    leaks. It was measured and not set, so it has far more distinct values.
    """
    counts = [np.unique(column).size for column in cells.T]
    measured = [name for name, n in zip(names, counts, strict=True) if 2 * n > max(counts)]
    singles = [(name,) for name in names if len(names) <= MOST_OFFERED_SINGLY]
    return tuple(map(ignoring, dict.fromkeys([tuple(measured), *singles])))


def _is_truth_table(cells: np.ndarray) -> bool:
    """Whether the inputs have two values each, in every combination or in just a few patterns."""
    if not ((cells == cells.min(axis=0)) | (cells == cells.max(axis=0))).all():
        return False
    return len(cells) <= FEW_PATTERNS or len(np.unique(cells, axis=0)) == 2 ** cells.shape[1]


def _complete_part(cells: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns with no missing cell: as many columns as leave a third of the rows."""
    missing = np.isnan(cells)[:, places]
    order = np.argsort(missing.sum(axis=0), kind="stable")
    n_complete = (~np.logical_or.accumulate(missing[:, order], axis=1)).sum(axis=0)
    kept = np.sort(order[n_complete >= max(len(cells) / 3, FEWEST_ROWS)])
    return np.flatnonzero(~missing[:, kept].any(axis=1)), places[kept]


def _matching_alone(
    cells: np.ndarray,
    is_text: np.ndarray,
    is_varied: np.ndarray,
    wanted: np.ndarray,
    is_class: bool,
) -> list[int]:
    """The columns that rename a target's classes, or rise or fall with it without exception."""
    order = np.argsort(wanted, kind="stable")
    ordered = cells[order]
    # A quick sieve: with the rows in the target's order, the first and the last few of such a
    # column lie apart. That does not hold for classes, whose order means nothing.
    if is_class:
        starts = np.flatnonzero(np.diff(wanted[order], prepend=-1))
        lows, highs = np.fmin.reduceat(ordered, starts), np.fmax.reduceat(ordered, starts)
        lows, highs = np.sort(lows, axis=0), np.sort(highs, axis=0)
        is_likely = is_text | ~(lows[1:] <= highs[:-1]).any(axis=0)
    else:
        first, last = ordered[: len(order) // 4], ordered[-(len(order) // 4) :]
        is_likely = np.fmax.reduce(first) <= np.fmin.reduce(last)
        is_likely |= np.fmin.reduce(first) >= np.fmax.reduce(last)
    found = []
    for place in np.flatnonzero(is_likely & is_varied)[:200].tolist():
        is_present = ~np.isnan(cells[:, place])
        given, known = cells[is_present, place], wanted[is_present]
        if 2 * given.size < wanted.size:
            continue
        if is_class:
            is_leak = _renames(given, known, cells.shape[1]) or (
                not is_text[place] and _is_cut_from(given, known)
            )
        elif is_text[place]:
            is_leak = _is_cut_from(known, given)
        else:
            is_leak = _is_monotone(given, known) or _is_cut_from(known, given)
        found += [place] if is_leak else []
    return found


def _renames(given: np.ndarray, classes: np.ndarray, n_inputs: int) -> bool:
    """Whether each of a column's few values goes with one class, bar a slip, and not by chance."""
    levels, level_of = np.unique(given, return_inverse=True)
    shares = np.unique(classes, return_counts=True)[1] / classes.size
    if levels.size > 2 * shares.size:
        return False
    by_level = (classes[level_of == level].astype(int) for level in range(levels.size))
    n_slips = sum(each.size - np.bincount(each).max() for each in by_level)
    if n_slips > SLIPS * classes.size * (1 - shares.max()):
        return False
    # The rows can be dealt to the classes in this many ways, of which only a few would match.
    log_ways = -classes.size * (shares @ np.log(shares)) - levels.size * math.log(shares.size)
    return bool(math.log(n_inputs) - log_ways < math.log(CHANCE))


def _is_monotone(given: np.ndarray, wanted: np.ndarray) -> bool:
    """Whether two columns of many values put the rows in the same order, or in opposite orders."""
    if min(np.unique(given).size, np.unique(wanted).size) < FEWEST_VALUES_IN_ORDER:
        return False
    steps = np.diff(wanted)
    if (steps >= 0).all() or (steps <= 0).all():  # any two things that grow with time would pass
        return False
    orders = (np.lexsort([wanted, sign * given]) for sign in (1, -1))
    return any((np.diff(wanted[order]) >= 0).all() for order in orders)


def _is_cut_from(numbers: np.ndarray, classes: np.ndarray) -> bool:
    """Whether some classes are ranges of a number, as grades are of a mark.

    Classes that merely differ a lot leave wide gaps between them, where cuts leave none.
    """
    order = np.lexsort([classes, numbers])
    numbers, sizes = numbers[order], np.unique(classes, return_counts=True)[1]
    cuts = np.flatnonzero(np.diff(classes[order]))
    if not (1 < sizes.size == cuts.size + 1 <= MANY_VALUES and numbers.size >= FEWEST_ROWS_TO_CUT):
        return False
    spacings = np.diff(np.unique(numbers))
    if spacings.size < MANY_VALUES or numbers.size - sizes.max() < FEWEST_ROWS:
        return False
    gaps = numbers[cuts + 1] - numbers[cuts]
    return bool(gaps.min() > 0 and np.median(gaps) <= 3 * spacings.mean())
