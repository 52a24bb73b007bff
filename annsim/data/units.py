"""Units of measurement: finds them in cells and names, and tells whether two are the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from annsim.data.cells import Cell, cell_text, evenly_spaced, looks_like_number
from annsim.data.column import Column
from annsim.errors import InputError
from annsim.i18n import _

_WITH_UNIT = re.compile(
    r"(?P<number>(?:[<>≤≥＜＞]=? ?)?[-+−]?[\d.,]*\d)\s?"
    r"(?P<unit>(?:[^\W\d]|[°℃])[^\d\s]{0,11}[23]?|[%％])"
)
_IN_NAME = re.compile(r"(.+?)\s*(?:[(\[（【]\s*(.+?)\s*[)\]）】]|/\s*(.+))")
_MILLI_OR_MEGA = re.compile(r"[mM](Pa|Wh?|V|J|N|Hz|Ω)")  # where letter case is all that counts
_OTHER_SPELLINGS = {
    "mm": "millimet(re|er)s?|毫米",
    "cm": "centimet(re|er)s?|厘米",
    "m": "met(re|er)s?|米",
    "km": "kilomet(re|er)s?|千米|公里",
    "g": "grams?|克",
    "kg": "kgs|kilograms?|千克|公斤",
    "s": "sec(ond)?s?|秒",
    "min": "min(ute)?s?|分钟",
    "h": "hrs?|hours?|小时",
    "d": "days?|天",
    "c": "degc|oc|摄氏度",
    "mpa": "n/mm2|兆帕",
    "%": "percent|pct",
}
# The sizes of units that can be converted into each other, by their usual spellings.
_SIZES: tuple[dict[str, float], ...] = (
    {"nm": 1e-9, "um": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3},
    {"ug": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3},
    {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400},
    {"ul": 1e-6, "ml": 1e-3, "l": 1},
)


def same_unit(first: str, second: str) -> bool:
    """Whether two texts spell one unit, as kg/m³ and Kg/m^3 do. But mW is not MW."""
    if _MILLI_OR_MEGA.fullmatch(first) and _MILLI_OR_MEGA.fullmatch(second):
        return first == second
    return _usual_spelling(first) == _usual_spelling(second)


def _usual_spelling(unit: str) -> str:
    text = re.sub(r"[\s^.·*°]", "", unicodedata.normalize("NFKC", unit).casefold())
    spelled = (usual for usual, other in _OTHER_SPELLINGS.items() if re.fullmatch(other, text))
    return next(spelled, text.replace("μ", "u"))


def name_and_unit(column: Column) -> tuple[str, str]:
    """A column's name without any unit, and its unit: its own, or as in "len (mm)" or "len/mm"."""
    if found := _IN_NAME.fullmatch(column.name):
        return found[1], column.unit or found[2] or found[3]
    return column.name, column.unit


def check_unit(expected: Column, unit: str) -> None:
    """Refuse numbers in a `unit` that is not that of the model's column, if both are known."""
    name, own = name_and_unit(expected)
    if unit and own and not expected.is_text and not same_unit(own, unit):
        message = _(
            "Column {name} is in {unit} here, but the model was trained on {own}; "
            "convert it to {own}."
        )
        raise InputError(message.format(name=name, unit=unit, own=own))


def unit_in(cell: Cell) -> str:
    """The unit after the number in a cell, or ""."""
    return found["unit"] if (found := _WITH_UNIT.fullmatch(cell_text(cell))) else ""


def without_unit(cells: Sequence[Cell], expected: str = "") -> tuple[Sequence[Cell], str]:
    """The cells without their unit, and the unit: 12.5 mm becomes 12.5 and mm.

    The unit is the `expected` one, or else one that most of the cells have and no cell differs in.
    """
    if not expected and not any(unit_in(cell) not in "%％" for cell in evenly_spaced(cells)):
        return cells, ""
    texts = (cell for cell in dict.fromkeys(cells) if isinstance(cell, str))
    parts = {cell: found for cell in texts if (found := _WITH_UNIT.fullmatch(cell_text(cell)))}
    units: dict[str, None] = dict.fromkeys(found["unit"] for found in parts.values())
    unit = expected or next(iter(units), "")
    alike = {each for each in units if same_unit(each, unit)}
    bare: dict[Cell, str] = {
        cell: found["number"] for cell, found in parts.items() if found["unit"] in alike
    }
    if not expected:
        # A rare suffix among plain numbers, as in 3k among 2500 and 4000, may not be their unit.
        is_usual = sum(cell in bare for cell in cells) > len(cells) / 2
        if len(alike) < len(units) or not is_usual or len(bare) < 2:
            return cells, ""
    return [bare.get(cell, cell) for cell in cells], unit if bare else ""


class MixedUnits(NamedTuple):
    """Cells such as 12 mm and 3 cm: their bare numbers, and the factors that give them one unit."""

    bare: list[Cell]
    factors: list[float]
    unit: str


def mixed_units(cells: Sequence[Cell], expected: str = "") -> MixedUnits | None:
    """The cells' units, if every number has one and they are several measures of one quantity.

    They are brought to the `expected` unit, or else to the commonest.
    """
    if not any(unit_in(cell) not in "%％" for cell in evenly_spaced(cells)):
        return None
    parts = {cell: _WITH_UNIT.fullmatch(cell_text(cell)) for cell in set(cells)}
    if any(looks_like_number(cell) for cell, found in parts.items() if not found):
        return None
    counts = Counter(found["unit"] for cell in cells if (found := parts[cell]))
    unit = expected or counts.most_common(1)[0][0]
    usual = {each: _usual_spelling(each) for each in (*counts, unit)}
    # A capital may make another unit, as in mM or 3D, but for that of the litre.
    if len({usual[each] for each in counts}) < 2 or any(re.search("[A-KM-Z]", u) for u in usual):
        return None
    if (sizes := next((each for each in _SIZES if each.keys() >= {*usual.values()}), None)) is None:
        return None
    factors = {each: sizes[usual[each]] / sizes[usual[unit]] for each in counts}
    return MixedUnits(
        [found["number"] if (found := parts[cell]) else cell for cell in cells],
        [factors[found["unit"]] if (found := parts[cell]) else 1 for cell in cells],
        unit,
    )
