"""Converts between a matrix and text: spreadsheet cells, or MATLAB's or numpy's notation."""

import re
import unicodedata

import numpy as np

from annsim.data.cells import parse_number
from annsim.data.column import number_text
from annsim.data.readers.matlab.script import read_variables
from annsim.errors import InputError
from annsim.i18n import _

_NAME_IN_FRONT = re.compile(r"^[^=\n]{1,40}=")  # as in W = [1 2; 3 4], or net.IW{1} = …


def parse_matrix(text: str) -> np.ndarray:
    """Parse pasted spreadsheet cells, or a matrix as MATLAB or numpy prints it."""
    text = _NAME_IN_FRONT.sub("", unicodedata.normalize("NFKC", text).lstrip(" \r\n"))
    is_sheet = "\t" in text and "[" not in text
    if is_sheet or not re.search(r"[.\[(;]|,\s|,\d*,", text):  # here 0,5 is one number
        matrix = _from_cells(text, "\t" if is_sheet else None)
    else:
        matrix = _from_matlab(text)
    if not (matrix.size and np.isfinite(matrix).all()):
        raise InputError(_("There are no numbers to paste; copy cells, or text like [1 2; 3 4]."))
    return matrix


def _from_matlab(text: str) -> np.ndarray:
    if re.search(r"\[\s*\[", text) and ";" not in text:  # numpy's, whose long rows take two lines
        text = re.sub(r"\][\s,]*\[", "];[", " ".join(text.split()))
    variables, _notes = read_variables(f"W = [{text}]")
    return variables.get("W", np.zeros(0))


def _from_cells(text: str, separator: str | None) -> np.ndarray:
    rows = [line.split(separator) for line in text.splitlines() if line.strip()]
    if len(set(map(len, rows))) > 1:
        raise InputError(_("The rows are not all of one length; copy a whole rectangle."))
    return np.array([[_number(cell) for cell in cells] for cells in rows])


def _number(cell: str) -> float:
    if (number := parse_number(cell.replace(",", "."), ".")) is None:
        message = _("“{cell}” is not a number; give numbers only, with no headings or gaps.")
        raise InputError(message.format(cell=cell.strip()[:20]))
    return number


def as_cells(matrix: np.ndarray) -> str:
    """The matrix as tab-separated text, to paste into a spreadsheet."""
    return "\n".join("\t".join(map(number_text, row)) for row in matrix.tolist())


def as_matlab(matrix: np.ndarray) -> str:
    """The matrix in MATLAB's notation, such as [1 2; 3 4]."""
    return "[" + as_cells(matrix).replace("\t", " ").replace("\n", "; ") + "]"
