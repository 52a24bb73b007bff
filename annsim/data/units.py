"""Units of measurement: finds them in cells and names, and tells whether two are the same."""

import re
import unicodedata
from collections.abc import Sequence

from annsim.data.cells import Cell, cell_text, evenly_spaced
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
