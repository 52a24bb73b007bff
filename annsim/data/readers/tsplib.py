"""Reads the symmetric problems of TSPLIB (Reinelt, 1991): keywords, then sections of numbers."""

import re
from collections.abc import Callable

import numpy as np

from annsim.data.column import Column
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.limits import MAX_CITIES

SUFFIX = ".tsp"
DISTANCES = ("EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT")
LARGEST_NUMBER = 1e12  # so that a tour's length is still a whole number in a float
_SECTION = re.compile(r"^[ \t]*([A-Z_]+_SECTION|EOF)\b[ \t]*:?", re.MULTILINE | re.IGNORECASE)
_KEYWORD = re.compile(r"^[ \t]*([A-Z_]+)[ \t]*[: \t](.*)", re.MULTILINE | re.IGNORECASE)

# The cells that each format lists, row by row. The matrix is symmetric, so the columns of one
# triangle are the rows of the other.
_TRIANGLES: dict[str, Callable[[int], tuple[np.ndarray, ...]]] = {
    "UPPER_ROW": lambda n: np.triu_indices(n, 1),
    "LOWER_ROW": lambda n: np.tril_indices(n, -1),
    "UPPER_DIAG_ROW": np.triu_indices,
    "LOWER_DIAG_ROW": np.tril_indices,
    "UPPER_COL": lambda n: np.tril_indices(n, -1),
    "LOWER_COL": lambda n: np.triu_indices(n, 1),
    "UPPER_DIAG_COL": np.tril_indices,
    "LOWER_DIAG_COL": np.triu_indices,
}


def is_tsplib(text: str) -> bool:
    return bool(re.search(r"EDGE_WEIGHT_TYPE *:", text[:10_000], re.IGNORECASE))


def read_tsplib(text: str, name: str) -> Table:
    """Parse a TSPLIB file into a table with a row for each city.

    The columns hold the city's coordinates, or else its distance to every city.
    """
    head, *rest = _SECTION.split(re.sub(r"\r\n?", "\n", text))
    keywords = {key.upper(): value.strip().upper() for key, value in _KEYWORD.findall(head)}
    sections = {title.upper(): body for title, body in zip(rest[::2], rest[1::2], strict=True)}
    if not keywords.get("TYPE", "TSP").startswith("TSP") or "FIXED_EDGES_SECTION" in sections:
        raise InputError(_("Only files of TYPE TSP, with no fixed edges, can be read."))
    n_cities = _dimension(keywords)
    distance = _one_of(keywords, "EDGE_WEIGHT_TYPE", DISTANCES)
    if distance != "EXPLICIT":
        names = ("latitude", "longitude") if distance == "GEO" else ("x", "y")
        columns = _coordinates(sections, "NODE_COORD_SECTION", n_cities, names)
        return Table.checked(name=name, columns=tuple(columns), distance=distance)

    form = _one_of(keywords, "EDGE_WEIGHT_FORMAT", ("FULL_MATRIX", *_TRIANGLES))
    matrix = _matrix(sections, form, n_cities)
    columns = [Column(name=str(city), values=each) for city, each in enumerate(matrix.T, 1)]
    if titles := sections.keys() & {"DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"}:
        places = _coordinates(sections, min(titles), n_cities, ("x", "y"))  # for drawing only
        columns += [column.but(role="ignored") for column in places]
    return Table.checked(name=name, columns=tuple(columns), distance=distance)


def _dimension(keywords: dict[str, str]) -> int:
    found = re.fullmatch(r"0*([1-9][0-9]{0,17})", keywords.get("DIMENSION", ""))
    if found is None:
        raise InputError(_("A TSPLIB file needs a line such as DIMENSION: 14 to count its cities."))
    if int(found[1]) > MAX_CITIES:
        message = _("There are {count:,} cities, and the limit is {limit:,}; keep fewer.")
        raise InputError(message.format(count=int(found[1]), limit=MAX_CITIES))
    return int(found[1])


def _one_of(keywords: dict[str, str], keyword: str, choices: tuple[str, ...]) -> str:
    if keywords.get(keyword) not in choices:
        message = _("The file needs a line {keyword} that names one of {choices}.")
        raise InputError(message.format(keyword=keyword, choices=listing(choices)))
    return keywords[keyword]


def _numbers(sections: dict[str, str], title: str, count: int) -> np.ndarray:
    """The numbers in a section, which must hold exactly `count` of them."""
    if title not in sections:
        raise InputError(_("The file has no {section}; it may be cut short.").format(section=title))
    words = sections[title].split(maxsplit=count)
    numbers = np.array([_number(word, title) for word in words[:count]])
    if len(words) != count:
        message = (
            _("{section} has fewer than the {count:,} numbers that DIMENSION calls for.")
            if len(words) < count
            else _("{section} has more than the {count:,} numbers that DIMENSION calls for.")
        )
        raise InputError(message.format(section=title, count=count))
    return numbers


def _number(word: str, title: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = np.nan
    if not abs(number) <= LARGEST_NUMBER:
        message = _("In {section}, “{word}” is not a number between −10¹² and 10¹².")
        raise InputError(message.format(section=title, word=word[:40]))
    return number


def _coordinates(
    sections: dict[str, str], title: str, n_cities: int, names: tuple[str, str]
) -> list[Column]:
    rows = _numbers(sections, title, 3 * n_cities).reshape(n_cities, 3)
    rows = rows[rows[:, 0].argsort()]
    if rows[0, 0] not in (0, 1) or (np.diff(rows[:, 0]) != 1).any():
        message = _("Each line of {section} must begin with its own number, from 1 to {count:,}.")
        raise InputError(message.format(section=title, count=n_cities))
    return [Column(name=name, values=each) for name, each in zip(names, rows.T[1:], strict=True)]


def _matrix(sections: dict[str, str], form: str, n_cities: int) -> np.ndarray:
    if form == "FULL_MATRIX":
        matrix = _numbers(sections, "EDGE_WEIGHT_SECTION", n_cities**2).reshape(n_cities, -1)
    else:
        matrix, cells = np.zeros((n_cities, n_cities)), _TRIANGLES[form](n_cities)
        matrix[cells] = matrix.T[cells] = _numbers(sections, "EDGE_WEIGHT_SECTION", cells[0].size)
    np.fill_diagonal(matrix, 0)  # some files put a large number there, to forbid staying
    return matrix
