"""A matrix of numbers as text: cells from a spreadsheet, or as MATLAB and numpy write one."""

import math
import re
import unicodedata

import numpy as np

from annsim.data.table import number_text
from annsim.errors import InputError
from annsim.i18n import _

_NAME_IN_FRONT = re.compile(r"^[^=\n]{1,40}=")  # as in W = [1 2; 3 4]


def parse_matrix(text: str) -> np.ndarray:
    text = _NAME_IN_FRONT.sub(
        "", unicodedata.normalize("NFKC", text).replace("−", "-").lstrip(" \r\n")
    )
    rows = _cells(text)
    if not rows:
        raise InputError(_("There are no numbers to paste; copy cells, or text like [1 2; 3 4]."))
    if len({len(cells) for cells in rows}) > 1:
        raise InputError(_("The rows are not all of one length; copy a whole rectangle."))
    return np.array([[_number(cell) for cell in cells] for cells in rows])


def _cells(text: str) -> list[list[str]]:
    if "\t" in text and "[" not in text:  # a spreadsheet's, in which a comma is a decimal mark
        return [line.split("\t") for line in text.splitlines() if line.strip()]
    if not re.search(r"[.\[;]|,\s|,\d*,", text):  # 0,5 is one number
        return [line.split() for line in text.splitlines() if line.strip()]
    if re.search(r"\[\s*\[", text):  # numpy's, which breaks a long row over several lines
        text = text.replace("\n", " ")
    rows = (re.findall(r"[^\s,\[]+", line) for line in re.split(r"[\];\r\n]", text))
    return [cells for cells in rows if cells]


def _number(cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        message = _("“{cell}” is not a number; give numbers only, with no headings or gaps.")
        raise InputError(message.format(cell=cell.strip()[:20]))
    return number


def as_cells(matrix: np.ndarray) -> str:
    return "\n".join("\t".join(map(number_text, row)) for row in matrix.tolist())


def as_matlab(matrix: np.ndarray) -> str:
    return "[" + as_cells(matrix).replace("\t", " ").replace("\n", "; ") + "]"
