"""The names and units of a table's columns, from the rows above its data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from annsim.data.cells import Cell, cell_text, is_blank
from annsim.i18n import _

NO_UNIT = {"-", "--", "–", "—", "/", "1"}
LONGEST_UNIT = 20  # anything longer describes the column
_BRACKETED = re.compile(r"[(\[（【]\s*(.*?)\s*[)\]）】]")
# Only units that could hardly be column names. A lone m, N or V may well be a name.
_SURELY_A_UNIT = re.compile(
    r"(wt\.?)?[%‰]|°[CF]?|℃|[kcm]?m[²³]|[kMG]?(Pa|Hz|Wh)|k[gmNJWV]|[cmnμµ]m|m[gLlsAV]|ppm"
    r"|[kcmμµ]?(g|m|N|J|W|mol)/[kcm]?(g|m|L|l|s|h|min)\^?[23²³]?"
)


def _is_surely_a_unit(cell: Cell) -> bool:
    text = cell_text(cell)
    return bool(_BRACKETED.fullmatch(text) or _SURELY_A_UNIT.fullmatch(text))


def _unit(cell: Cell) -> str:
    """The unit in a cell, without its brackets, or "" if the cell holds no unit."""
    text = " ".join(cell_text(cell).split())
    text = found[1] if (found := _BRACKETED.fullmatch(text)) else text
    return "" if text in NO_UNIT or not text.strip("-:") or len(text) > LONGEST_UNIT else text


def names_and_units(
    above: list[Cell], header: list[Cell], below: Sequence[list[Cell]]
) -> tuple[list[Cell], list[str]]:
    """The name and the unit of each column, from the header and the rows next to it.

    The row `above` may name groups of columns, and each row `below` holds units or more names.
    """
    names, units = _merged_header_rows(above, header)
    candidates = [units]
    for row in below:
        if any(is_blank(up) and not is_blank(down) for up, down in zip_longest(names, row)):
            names, row = _merged_header_rows(names, row)
        candidates.append(row)
    units = max(candidates, key=lambda row: (sum(map(_is_surely_a_unit, row)), any(row)))
    return names, list(map(_unit, units))


def _merged_header_rows(upper: list[Cell], lower: list[Cell]) -> tuple[list[Cell], list[Cell]]:
    """Merge two header rows into names and units.

    An upper name, such as Mix, may span several lower names, such as sand and cement.
    """
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    repeats = Counter(below for _above, below in pairs)
    names: list[Cell] = []
    units: list[Cell] = []
    group = ""
    for above, below in pairs:
        group = cell_text(above) or group
        is_unit = bool(group) and _is_surely_a_unit(below)
        units.append(below if is_unit else "")
        if is_unit or is_blank(below):
            names.append(group if is_unit else above)
        else:
            names.append(f"{group} {cell_text(below)}" if repeats[below] > 1 else below)
    return names, units


def distinct_names(names: list[str]) -> list[str]:
    """The names, with a made-up name for each blank and a suffix on each duplicate.

    Names that differ in letter case, as the diameters D and d do, are no duplicates.
    """
    taken: set[str] = set()
    distinct = []
    has_any = any(names)
    for position, given in enumerate(names, 1):
        name = stem = given or f"x{position}"
        if not given and has_any:
            name = stem = _("column {number}").format(number=position)
        while name in taken:
            name = f"{stem} ({position})" if name == stem else name + "'"
        taken.add(name)
        distinct.append(name)
    return distinct
