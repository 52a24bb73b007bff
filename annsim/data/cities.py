"""Treats a table as the cities of a travelling salesman, and computes their distances.

Each row is a city. The inputs are its coordinates or, if `Table.distance` is EXPLICIT, its distance
to every city.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annsim.data.column import Column, plain
from annsim.data.dataset import Dataset
from annsim.data.patterns import unsplit
from annsim.data.readers import tsplib
from annsim.data.readers.delimited_text import decode
from annsim.data.readers.read import read
from annsim.data.readers.source import TEXT_SUFFIXES, DataFile, ReadOptions
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.files import read_bytes
from annsim.i18n import _, short_listing

FEWEST_CITIES = 3
EARTH_RADIUS = 6371.0088  # km, the mean
TSPLIB_RADIUS, TSPLIB_PI = 6378.388, 3.141592  # the published optima depend on exactly these digits
_UNIT = r"( ?[(\[/].*|坐标)?"
_LATITUDE, _LONGITUDE = "(lat|latitude|纬度)", "(lon|lng|long|longitude|经度)"
_X, _Y, _Z = "(x|横)", "(y|纵)", "z"


def read_cities(path: Path, reading: ReadOptions, ignore: Sequence[str] = ()) -> Table:
    """Read a TSPLIB file, or any table of coordinates or of distances."""
    raw, suffix = read_bytes(path), path.suffix.lower()
    if suffix in (tsplib.SUFFIX, ".atsp", *TEXT_SUFFIXES):
        text, _encoding = decode(raw, path.name, reading.encoding)
        if tsplib.is_tsplib(text) or (
            suffix == tsplib.SUFFIX and re.search("DIMENSION|_SECTION", text)
        ):
            return tsplib.read_tsplib(text, path.stem)
    table = _with_city_roles(
        read(DataFile(path.name, raw), reading).table.with_roles(ignore=ignore)
    )
    if (
        table.distance == "euclidean"
        and len(table.inputs) > 2
        and not _columns_matching(table, _X, _Y)
    ):
        message = _(
            "Any of {names} could be the coordinates; name two columns x and y, "
            "or leave out the others (--ignore)."
        )
        raise InputError(message.format(names=short_listing([c.name for c in table.inputs])))
    return table


def as_cities(table: Table) -> Dataset:
    """A data set in which each row of the table is a city.

    Every city must be visited, so no row is held out, and there is no target.
    """
    table = table.but(lags=None)
    table = table.without_targets() if table.distance else _with_city_roles(table)
    return unsplit(table)


def _with_city_roles(table: Table) -> Table:
    """Guess the kind of distance, and keep as inputs only the coordinates or the distances."""
    table = table.without_targets()
    numeric = [column for column in table.inputs if not column.is_text]
    if len(numeric) > 2 and (np.diff(numeric[0].values) == 1).all():
        numeric = numeric[1:]  # the first column only numbers the cities
    if places := _columns_matching(table, _LATITUDE, _LONGITUDE):
        distance = "sphere"
    elif places := _columns_matching(table, _X, _Y, _Z) or _columns_matching(table, _X, _Y):
        distance = "euclidean"
    else:
        is_square = len(numeric) == table.n_rows >= FEWEST_CITIES
        is_matrix = is_square and not any(each.values[i] > 0 for i, each in enumerate(numeric))
        places, distance = numeric, "EXPLICIT" if is_matrix else "euclidean"
    names = {column.name for column in places}
    others = [column.but(role="ignored") for column in table.inputs if column.name not in names]
    return table.with_columns(others).but(distance=distance)


def _columns_matching(table: Table, *patterns: str) -> list[Column]:
    """The first numeric column whose name matches each pattern, or [] if a pattern has none."""
    found = []
    for pattern in patterns:
        fitting = [c for c in table.columns if re.fullmatch(pattern + _UNIT, plain(c.name))]
        # Beside a matrix of distances, the coordinates are ignored columns, used only for drawing.
        used = [c for c in fitting if c.is_modelled or table.distance == "EXPLICIT"]
        found += [column for column in used if not column.is_text][:1]
    return found if len(found) == len(patterns) else []


def fault_of(table: Table) -> str | None:
    """The reason why the rows cannot be used as cities, or None if they can."""
    columns = table.inputs
    if table.n_rows < FEWEST_CITIES:
        sentence = _("A tour needs at least three cities, not {count}; add some.")
        return sentence.format(count=table.n_rows)
    if table.excluded.any():
        sentence = _("A tour visits every city, but row {row} is excluded; remove that step.")
        return sentence.format(row=table.excluded.argmax() + 1)
    if not table.distance or table.targets or len(columns) < 2 or any(c.is_text for c in columns):
        return _("Each city needs two coordinates, as inputs that are numbers, and no target.")
    for column in columns:
        if column.missing.any():
            sentence = _(
                "City {city} has no number in column {name}; fill it in or delete the row."
            )
            return sentence.format(city=column.missing.argmax() + 1, name=column.name)
    if table.distance == "EXPLICIT":
        return _fault_of_matrix(_values(columns))
    if table.distance in ("GEO", "sphere") and not _columns_matching(table, _LATITUDE, _LONGITUDE):
        return _("These cities need a latitude and a longitude; mark both as inputs.")
    if (
        table.distance == "sphere"
        and np.abs(_columns_matching(table, _LATITUDE)[0].values).max() > 90
    ):
        return _("A latitude is beyond ±90°; the latitudes and longitudes may be swapped.")
    return None


def _fault_of_matrix(matrix: np.ndarray) -> str | None:
    """The reason why a matrix is not a symmetric table of distances, or None if it is."""
    if matrix.shape[0] != matrix.shape[1]:
        return _("A table of distances needs one input column for each city.")
    if (matrix < 0).any() or matrix.diagonal().any():
        return _("No distance may be negative, and that from a city to itself must be 0.")
    if (unequal := np.argwhere(matrix != matrix.T)).size:
        sentence = _("The distance from city {one} to city {other} differs from the distance back.")
        return sentence.format(one=unequal[0, 0] + 1, other=unequal[0, 1] + 1)
    return None


def _values(columns: Sequence[Column]) -> np.ndarray:
    return np.column_stack([column.values for column in columns])


def distances(table: Table) -> np.ndarray:
    """The matrix of distances between the cities, for a table that passes `fault_of`.

    TSPLIB's distance functions round to whole numbers.
    """
    if table.distance == "EXPLICIT":
        return _values(table.inputs)
    if table.distance in ("GEO", "sphere"):
        degrees = _values(_columns_matching(table, _LATITUDE, _LONGITUDE))
        if table.distance == "sphere":
            return EARTH_RADIUS * _central_angles(np.radians(degrees))
        whole = np.trunc(degrees)  # 16.47 means 16° 47′
        radians = TSPLIB_PI * (whole + 5 * (degrees - whole) / 3) / 180
        return np.floor(TSPLIB_RADIUS * _central_angles(radians) + 1) * (1 - np.eye(table.n_rows))
    squares = sum(np.subtract.outer(column.values, column.values) ** 2 for column in table.inputs)
    if table.distance == "ATT":
        return np.ceil(np.sqrt(squares / 10))
    if table.distance == "CEIL_2D":
        return np.ceil(np.sqrt(squares))
    return np.floor(np.sqrt(squares) + 0.5) if table.distance == "EUC_2D" else np.sqrt(squares)


def _central_angles(radians: np.ndarray) -> np.ndarray:
    """The angle at the earth's centre between every two rows of (latitude, longitude).

    This is the haversine formula.
    """
    across = np.sin(np.abs(radians[:, None] - radians) / 2) ** 2
    cosines = np.cos(radians[:, 0])
    haversines = across[..., 0] + np.outer(cosines, cosines) * across[..., 1]
    return 2 * np.arcsin(np.sqrt(np.clip(haversines, 0, 1)))


def map_columns(table: Table) -> list[Column]:
    """The columns for the horizontal and vertical axes of a map, or [] if there are none."""
    if table.distance == "EXPLICIT":
        return _columns_matching(table, _X, _Y)
    named = _columns_matching(table, _LONGITUDE, _LATITUDE) or _columns_matching(table, _X, _Y)
    numeric = [column for column in table.inputs if not column.is_text]
    return named or (numeric[:2] if len(numeric) > 1 else [])


def places(table: Table) -> np.ndarray:
    """The (x, y) at which to draw each city.

    If the table has only distances, classical multidimensional scaling finds the coordinates.
    """
    if columns := map_columns(table):
        return _values(columns)
    if fault_of(table):
        return np.zeros((0, 2))
    squares = distances(table) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    spreads, directions = np.linalg.eigh(-centred / 2)
    return directions[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0))
