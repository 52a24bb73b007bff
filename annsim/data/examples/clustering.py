"""Data sets for networks that cluster."""

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.patterns import parse_images, pattern_data, unsplit
from annsim.data.table import Table
from annsim.i18n import _

LETTERS = """
    ##### #.... .###. ##### ##### .#### #...# ##### #...# #...# ####. #...#
    ..#.. #.... #...# ..#.. #.... #.... .#.#. #.... #...# .#.#. #...# #...#
    ..#.. #.... #...# ..#.. ####. #.... ..#.. ####. #...# ..#.. ####. #####
    ..#.. #.... #...# ..#.. #.... #.... .#.#. #.... #...# ..#.. #.... #...#
    ..#.. ##### .###. ##### ##### .#### #...# #.... .###. ..#.. #.... #...#
"""


def letters() -> Dataset:
    """Twelve letters as 5 × 5 binary images. Several are nearly subsets of others."""
    return pattern_data(_("Letters"), "TLOIECXFUYPH", 1.0 * (parse_images(LETTERS) > 0))


def square(rows: int = 400) -> Dataset:
    """Points scattered evenly over the unit square."""
    points = np.random.default_rng(1).uniform(0, 1, (2, rows))
    columns = tuple(Column(name=f"x{number}", values=x) for number, x in enumerate(points, 1))
    return unsplit(Table(name=_("Even square"), columns=columns), "mapminmax")
