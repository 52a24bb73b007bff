"""Data sets for networks that cluster."""

import numpy as np

from annsim.data.dataset import NO_SPLIT, Dataset, Split
from annsim.data.table import Column, Table
from annsim.i18n import _

LETTERS = {
    "T": "##### ..#.. ..#.. ..#.. ..#..",
    "L": "#.... #.... #.... #.... #####",
    "O": ".###. #...# #...# #...# .###.",
    "I": "##### ..#.. ..#.. ..#.. #####",
    "E": "##### #.... ####. #.... #####",
    "C": ".#### #.... #.... #.... .####",
    "X": "#...# .#.#. ..#.. .#.#. #...#",
    "F": "##### #.... ####. #.... #....",
    "U": "#...# #...# #...# #...# .###.",
    "Y": "#...# .#.#. ..#.. ..#.. ..#..",
    "P": "####. #...# ####. #.... #....",
    "H": "#...# #...# ##### #...# #...#",
}


def letters() -> Dataset:
    """Binary pictures, of which several are nearly parts of others."""
    pixels = np.array([[dot == "#" for dot in rows if dot != " "] for rows in LETTERS.values()])
    columns = [Column(name=f"p{number}", values=dots) for number, dots in enumerate(pixels.T, 1)]
    names = Column(
        name=_("letter"),
        kind="category",
        role="target",
        labels=tuple(LETTERS),
        values=np.arange(len(LETTERS)),
    )
    table = Table(name=_("Letters"), columns=(*columns, names))
    return Dataset.prepare(table, Split.checked(**NO_SPLIT), "none")


def square(rows: int = 400) -> Dataset:
    """Points scattered evenly over the unit square."""
    points = np.random.default_rng(1).uniform(0, 1, (2, rows))
    columns = tuple(Column(name=f"x{number}", values=x) for number, x in enumerate(points, 1))
    return Dataset.prepare(Table(name=_("Even square"), columns=columns), Split.checked(**NO_SPLIT))
