"""Formulas and conditions that are typed with the names of a table's columns in them.

A name is written as it is, spaces and all, or in square brackets where that is clearer:
`water / cement`, `[fly ash] / (cement + [fly ash])`, `age > 90 and kiln = B`.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from annsim.data.column import Column, Spellings
from annsim.data.formula import FUNCTIONS, LONGEST_FORMULA, compile_formula
from annsim.errors import InputError
from annsim.i18n import _, short_listing

COMPARISONS = {
    "<=": np.less_equal,
    "≤": np.less_equal,
    ">=": np.greater_equal,
    "≥": np.greater_equal,
    "!=": np.not_equal,
    "<>": np.not_equal,
    "≠": np.not_equal,
    "==": np.equal,
    "=": np.equal,
    "<": np.less,
    ">": np.greater,
}
_COMPARISON = re.compile("({})".format("|".join(COMPARISONS)))
_OR = re.compile(r"\sor\s|或者?|\|\|?", re.IGNORECASE)
_AND = re.compile(r"\sand\s|并?且|&&?", re.IGNORECASE)
_QUOTED = r"""["“'‘][^"”'’]*["”'’]"""
# While a condition is split up, a character of Unicode's private area stands for each name and
# each quoted label, since those may hold "and", "<" or anything else.
_FIRST_STAND_IN = 0xF0000
_STAND_IN = re.compile("[\U000f0000-\U000fffff]")


def replace_names(text: str, names: Sequence[str], replacement: Callable[[str], str]) -> str:
    """The text with `replacement(name)` wherever one of `names` stands. The longest name wins."""
    spellings, folded = Spellings(names), text.casefold()
    present = sorted((n for n in names if n and n.casefold() in folded), key=len, reverse=True)
    if not present:
        return text
    any_name = "|".join(map(re.escape, present))
    # A column that is called 2020 or exp needs its brackets, or it is a number or a function.
    bare = "|".join(re.escape(n) for n in present if not re.fullmatch(r"[\d.]+", n)) or "(?!)"
    calls = "|".join(FUNCTIONS)
    pattern = (
        rf"[\[【]\s*({any_name})\s*[\]】]|(?<![A-Za-z0-9_.])(?!(?:{calls})\s*[(（])({bare})"
        rf"(?![A-Za-z0-9_])|{_QUOTED}"
    )

    def replaced(found: re.Match[str]) -> str:
        place = spellings.place_of(found[1] or found[2] or "")
        return found[0] if place is None else replacement(names[place])

    return re.sub(pattern, replaced, text, flags=re.IGNORECASE)


def names_in(text: str, names: Sequence[str]) -> tuple[str, ...]:
    """Those of `names` that a formula or a condition uses, in the order of their first use."""
    if len(text) > LONGEST_FORMULA:
        message = _("A formula holds at most {limit} characters; derive it in two steps.")
        raise InputError(message.format(limit=LONGEST_FORMULA))
    used: dict[str, str] = {}
    replace_names(text, names, lambda name: used.setdefault(name, name))
    return tuple(used)


def with_variables(formula: str, names: Sequence[str]) -> str:
    """The formula with c0, c1 and so on in place of the columns `names`."""
    return replace_names(formula, names, lambda name: f" c{names.index(name)} ")


def formula_values(formula: str, columns: Sequence[Column], n_rows: int) -> np.ndarray:
    """A formula's value in each row.

    It is missing where any of its `columns` is, and where any part is no finite number, as 1/0.
    """
    names = [column.name for column in columns]
    variables = {}
    for place, column in enumerate(columns):
        try:
            variables[f"c{place}"] = column.as_number().values
        except InputError:
            message = _("Column {name} holds text, so a formula cannot use it.")
            raise InputError(message.format(name=column.name)) from None
    text = with_variables(formula, names)
    work_out = compile_formula(text, formula, _("column names"), is_strict=True)
    values = np.broadcast_to(work_out(variables), n_rows)
    is_known = np.isfinite(values)
    for column in columns:
        is_known &= ~column.missing
    return np.where(is_known, values, np.nan)


def rows_where(condition: str, columns: Mapping[str, Column], n_rows: int) -> np.ndarray:
    """True for each row that meets a condition: comparisons joined by "and" and "or".

    A comparison with a missing cell is never met.
    """
    hidden: list[str] = []

    def hide(text: str) -> str:
        hidden.append(text)
        return chr(_FIRST_STAND_IN + len(hidden) - 1)

    def reveal(text: str) -> str:
        return _STAND_IN.sub(lambda found: hidden[ord(found[0]) - _FIRST_STAND_IN], text).strip()

    text = replace_names(_STAND_IN.sub("", condition), list(columns), lambda n: hide(f"[{n}]"))
    text = re.sub(_QUOTED, lambda found: hide(found[0][1:-1]), text)
    text = re.sub("[＜＞＝！]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    meets_any = np.zeros(n_rows, bool)
    for alternative in _OR.split(text):
        meets_all = np.ones(n_rows, bool)
        for comparison in _AND.split(alternative):
            parts = list(map(reveal, _COMPARISON.split(comparison)))
            if len(parts) < 3 or not all(parts):
                message = _("“{condition}” is no condition; write one such as age > 90.")
                raise InputError(message.format(condition=condition[:60]))
            for at in range(1, len(parts), 2):  # more than once for 3 < age < 28
                meets_all &= _compared(parts[at - 1], parts[at], parts[at + 1], columns, n_rows)
        meets_any |= meets_all
    return meets_any


def _compared(
    left: str, sign: str, right: str, columns: Mapping[str, Column], n_rows: int
) -> np.ndarray:
    compare, column = COMPARISONS[sign], columns.get(left[1:-1]) if left[0] == "[" else None
    if column is not None and column.is_text and compare in (np.equal, np.not_equal):
        labels = Spellings(column.labels)
        # A label may also be the name of a column, and then it has been put in brackets.
        code = labels.place_of(right if right in labels else right.strip("[]"))
        if code is None:
            message = _("Column {name} has no class “{word}”; its classes are {classes}.")
            classes = short_listing(column.labels)
            raise InputError(message.format(name=column.name, word=right, classes=classes))
        return compare(column.values, code) & ~column.missing
    first, second = (
        formula_values(side, [columns[name] for name in names_in(side, list(columns))], n_rows)
        for side in (left, right)
    )
    return compare(first, second) & ~np.isnan(first) & ~np.isnan(second)
